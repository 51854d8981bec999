"""Measuring a population: whether the 95% intervals hold, and what a classifier is worth.

Each draw is a new population of 5,000 real authors, in which one class has a set share, with a
random sample labelled. A setting is a model, a share and a number of labels. A row sums up several
settings: how often the interval holds in the worst and on average, and its greatest mean width as a
multiple of that from the labels alone. Nothing is counted for a draw that gives no figure.

shares: the share of the class. "worth" is the number of labels that one label is worth, which is
    the squared ratio of the widths, with 150 labels at a share of .3 and of .5.

groups: a difference between two groups' shares, and the share among everyone. "unequal" groups have
    90% and 10% of the authors and equal parts of the sample. "overlapping" ones have half of
    their authors in common.

means: the class's mean of a number, and its difference from the next class's.

peer: ppi-python on the same draws, with the mean distance between its estimate and ours.

randomness: how often a sample is refused, for a random one and for several that are not.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
from harness import make_parser
from populations import N_AUTHORS, TARGET, Pool, draw_population, load_pools

from microtc_cli.arrays import Indices
from microtc_cli.evaluation.population.inputs import Population
from microtc_cli.evaluation.population.measure import measure
from microtc_cli.evaluation.population.randomness import find_departure
from microtc_cli.evaluation.population.results import Figure
from microtc_cli.tabular import format_table

SHARES = (0.05, 0.1, 0.3, 0.5)
SAMPLE_SIZES = (30, 75, 150, 300)
GROUP_SHARES = ((0.05, 0.1), (0.2, 0.5))
SUMMARY_HEADER = ["settings", "holds, worst", "on average", "width, worst"]

# A setting that gives a figure in a smaller part of its draws has too few to be judged.
MIN_ANSWERED = 0.25


@dataclass
class Tally:
    """The intervals of one setting."""

    held: list[bool] = field(default_factory=list)
    width: float = 0.0
    labels_width: float = 0.0

    def add(self, truth: float, estimate: Figure | None, from_labels: Figure | None) -> None:
        """Count a draw, if it gave a figure."""
        if estimate is None or from_labels is None:
            return
        self.held.append(estimate.low <= truth <= estimate.high)
        self.width += estimate.high - estimate.low
        self.labels_width += from_labels.high - from_labels.low

    @property
    def width_ratio(self) -> float:
        """The mean width, as a multiple of that from the labels alone."""
        return self.width / self.labels_width


def summarise(tallies: Sequence[Tally], n_draws: int) -> list[object]:
    """Return the cells under `SUMMARY_HEADER`."""
    judged = [tally for tally in tallies if len(tally.held) >= MIN_ANSWERED * n_draws]
    coverages = [fmean(tally.held) for tally in judged]
    widest = max(tally.width_ratio for tally in judged)
    return [len(judged), min(coverages), fmean(coverages), widest]


def without_classifier(population: Population) -> Population:
    """Give everyone the same probabilities."""
    return replace(population, probabilities=np.ones_like(population.probabilities))


def tally_shares(pool: Pool, share: float, n_labelled: int, n_draws: int) -> Tally:
    """Simulate the target class's share."""
    generator = np.random.default_rng(n_labelled)
    tally = Tally()
    for _ in range(n_draws):
        population, _ = draw_population(pool, share, n_labelled, generator)
        figure = measure(population).shares[TARGET]
        tally.add(share, figure.estimate, figure.from_labels)
    return tally


def check_shares(pools: Sequence[Pool], n_draws: int) -> str:
    """Tabulate the shares for each model."""
    rows = []
    for pool in pools:
        tallies = {
            (share, n_labelled): tally_shares(pool, share, n_labelled, n_draws)
            for share, n_labelled in product(SHARES, SAMPLE_SIZES)
        }
        worths = [tallies[share, 150].width_ratio ** -2 for share in (0.3, 0.5)]
        rows.append([pool.name, *summarise(list(tallies.values()), n_draws), *worths])
    return format_table(["model", *SUMMARY_HEADER, "worth at .3", "at .5"], rows)


def draw_unequal_groups(
    pool: Pool, shares: tuple[float, float], n_labelled: int, generator: np.random.Generator
) -> tuple[Population, float, float]:
    """Draw a large and a small group. Return the true overall share and difference too."""
    sizes = (N_AUTHORS * 9 // 10, N_AUTHORS // 10)
    parts = [pool.draw(share, size, generator) for share, size in zip(shares, sizes, strict=True)]
    groups = {"large": np.arange(sizes[0]), "small": np.arange(sizes[0], N_AUTHORS)}
    quota = n_labelled // 2
    samples = [generator.choice(rows, quota, replace=False) for rows in groups.values()]
    population = pool.population(np.concatenate(parts), np.concatenate(samples))
    population = replace(population, groups=groups, weights=np.repeat(sizes, quota) / quota)
    return population, float(np.average(shares, weights=sizes)), shares[1] - shares[0]


def draw_overlapping_groups(
    pool: Pool, shares: tuple[float, float], n_labelled: int, generator: np.random.Generator
) -> tuple[Population, float, float]:
    """Draw two groups that both hold the middle third. Return the two true figures too."""
    third = N_AUTHORS // 3
    part_shares = (shares[0], fmean(shares), shares[1])
    rows = np.concatenate([pool.draw(share, third, generator) for share in part_shares])
    population = pool.population(rows, generator.choice(len(rows), n_labelled, replace=False))
    groups = {"early": np.arange(2 * third), "late": np.arange(third, 3 * third)}
    return replace(population, groups=groups), fmean(shares), (shares[1] - shares[0]) / 2


def check_groups(pools: Sequence[Pool], n_draws: int) -> str:
    """Tabulate the differences between groups, and the share among everyone."""
    rows = []
    for kind, draw in [("unequal", draw_unequal_groups), ("overlapping", draw_overlapping_groups)]:
        differences = []
        overall = []
        for pool, shares, n_labelled in product(pools, GROUP_SHARES, (30, 100, 300)):
            generator = np.random.default_rng(n_labelled)
            differences.append(Tally())
            overall.append(Tally())
            for _ in range(n_draws):
                population, share, difference = draw(pool, shares, n_labelled, generator)
                combined = measure(population)
                alone = measure(without_classifier(population))
                overall[-1].add(
                    share, combined.shares[TARGET].estimate, alone.shares[TARGET].estimate
                )
                differences[-1].add(
                    difference,
                    combined.share_differences[TARGET].estimate,
                    alone.share_differences[TARGET].estimate,
                )
        rows.append([kind, "difference", *summarise(differences, n_draws)])
        rows.append([kind, "everyone", *summarise(overall, n_draws)])
    return format_table(["groups", "figure", *SUMMARY_HEADER], rows)


def tally_means(
    pool: Pool, number: str, share: float, n_labelled: int, n_draws: int
) -> tuple[Tally, Tally]:
    """Simulate the target class's mean, and its difference from the next class's."""
    values = pool.numbers[number]
    true_mean = values[pool.labels == TARGET].mean()
    true_difference = values[pool.labels == TARGET + 1].mean() - true_mean
    generator = np.random.default_rng(n_labelled)
    means = Tally()
    differences = Tally()
    for _ in range(n_draws):
        population, rows = draw_population(pool, share, n_labelled, generator)
        population = replace(population, numbers=values[rows])
        combined = measure(population)
        means.add(true_mean, combined.means[TARGET].estimate, combined.means[TARGET].from_labels)
        if combined.means[TARGET].estimate and combined.means[TARGET + 1].estimate:
            alone = measure(without_classifier(population))
            differences.add(
                true_difference,
                combined.mean_differences[0].estimate,
                alone.mean_differences[0].estimate,
            )
    return means, differences


def check_means(pools: Sequence[Pool], n_draws: int) -> str:
    """Tabulate the means for each number."""
    rows = []
    settings = [(0.5, 30), (0.05, 150), (0.3, 100), (0.5, 300)]
    for number in pools[0].numbers:
        tallies = [
            tally_means(pool, number, share, n_labelled, n_draws)
            for pool, (share, n_labelled) in product(pools, settings)
        ]
        means, differences = zip(*tallies, strict=True)
        rows.append([number, "mean", *summarise(means, n_draws)])
        rows.append([number, "difference", *summarise(differences, n_draws)])
    return format_table(["number", "figure", *SUMMARY_HEADER], rows)


def peer_figure(population: Population) -> Figure:
    """Return ppi-python's figure for the target class, with its tuned weight."""
    from ppi_py import ppi_mean_ci  # only this check needs it

    probabilities = population.probabilities[:, TARGET]
    in_class = (population.labels == TARGET).astype(float)
    unlabelled = np.delete(probabilities, population.sample)
    low, high = ppi_mean_ci(in_class, probabilities[population.sample], unlabelled, alpha=0.05)
    return Figure((low.item() + high.item()) / 2, low.item(), high.item())


def check_peer(pools: Sequence[Pool], n_draws: int) -> str:
    """Tabulate our figures beside ppi-python's, for the first two models."""
    rows = []
    for pool, share, n_labelled in product(pools[:2], (0.05, 0.3), (30, 150)):
        generator = np.random.default_rng(n_labelled)
        ours = Tally()
        theirs = Tally()
        distances = []
        for _ in range(n_draws):
            population, _ = draw_population(pool, share, n_labelled, generator)
            figure = measure(population).shares[TARGET]
            assert figure.estimate is not None
            peer = peer_figure(population)
            ours.add(share, figure.estimate, figure.from_labels)
            theirs.add(share, peer, figure.from_labels)
            distances.append(abs(figure.estimate.value - peer.value))
        coverages = [fmean(ours.held), fmean(theirs.held)]
        widths = [ours.width / n_draws, theirs.width / n_draws]
        rows.append([pool.name, share, n_labelled, fmean(distances), *coverages, *widths])
    header = ["model", "share", "labels", "distance", "holds", "peer's", "width", "peer's"]
    return format_table(header, rows)


def ways_to_sample(
    pool: Pool, rows: Indices, n_labelled: int, generator: np.random.Generator
) -> Iterator[tuple[str, Indices]]:
    """Yield a random sample of a population, and then those that should be refused."""
    yield "random", generator.choice(N_AUTHORS, n_labelled, replace=False)
    yield "first rows", np.arange(n_labelled)
    longest = pool.numbers["post length"][rows].argsort()[-N_AUTHORS // 4 :]
    yield "longest quarter", generator.choice(longest, n_labelled, replace=False)
    surest = pool.probabilities[rows].max(axis=1).argsort()[-N_AUTHORS // 4 :]
    yield "surest quarter", generator.choice(surest, n_labelled, replace=False)
    in_class = pool.labels[rows] == TARGET
    halves = [
        generator.choice(np.flatnonzero(side), n_labelled // 2, replace=False)
        for side in (in_class, ~in_class)
    ]
    yield "50/50 of 10/90", np.concatenate(halves)


def check_randomness(pools: Sequence[Pool], n_draws: int) -> str:
    """Tabulate how often each kind of sample is refused, with the first model."""
    pool = pools[0]
    generator = np.random.default_rng(0)
    rows = pool.draw(0.1, N_AUTHORS, generator)
    properties = {
        "probability": pool.probabilities[rows, TARGET],
        "confidence": pool.probabilities[rows].max(axis=1),
        "length": pool.numbers["post length"][rows],
        "position": np.arange(N_AUTHORS, dtype=float),
    }
    refusals: dict[str, dict[int, int]] = {}
    for n_labelled, _ in product(SAMPLE_SIZES, range(n_draws)):
        for kind, sample in ways_to_sample(pool, rows, n_labelled, generator):
            counts = refusals.setdefault(kind, dict.fromkeys(SAMPLE_SIZES, 0))
            if find_departure(properties, sample, np.ones(len(sample))):
                counts[n_labelled] += 1
    table = [
        [kind, *(count / n_draws for count in counts.values())] for kind, counts in refusals.items()
    ]
    return format_table(["sample", *(f"{size} labels" for size in SAMPLE_SIZES)], table)


CHECKS: dict[str, Callable[[Sequence[Pool], int], str]] = {
    "shares": check_shares,
    "groups": check_groups,
    "means": check_means,
    "peer": check_peer,
    "randomness": check_randomness,
}


def main() -> None:
    """Train the models once, and run the checks that the command line names."""
    parser = make_parser(__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--check", action="append", choices=CHECKS, help="default: all")
    parser.add_argument("--draws", type=int, default=1000, help="for each setting (default: 1000)")
    options = parser.parse_args()

    pools = load_pools(options.data)
    for name in options.check or CHECKS:
        print(CHECKS[name](pools, options.draws), end="\n\n", flush=True)


if __name__ == "__main__":
    main()

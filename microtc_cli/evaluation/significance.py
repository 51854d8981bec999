"""Paired approximate randomisation between runs."""

import math
from collections.abc import Mapping
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from microtc_cli.evaluation import metrics
from microtc_cli.evaluation.matching import Matched
from microtc_cli.evaluation.metrics import ACCURACY, Ints
from microtc_cli.evaluation.results import Comparison, Interval

SHUFFLES = 100_000


@lru_cache(1024)
def _shuffles_reaching(disagreements: tuple[int, ...], seed: int) -> Ints:
    """For each lead in answers, how many shuffles give either run at least that lead.

    A shuffle swaps each author's answers with probability 1/2. Only authors on whom one run leads matter:
    `disagreements` counts those where it leads by one answer, by two, and so on. So a shuffle is one binomial draw
    for each size, and pairs with equally many such authors share the draws.
    """
    generator, leads, most = (
        np.random.default_rng([seed, *disagreements]),
        np.zeros(SHUFFLES, np.intp),
        0,
    )
    for size, authors in enumerate(disagreements, 1):
        leads += size * (2 * generator.binomial(authors, 0.5, SHUFFLES) - authors)
        most += size * authors
    return np.bincount(abs(leads), minlength=most + 1)[::-1].cumsum()[::-1]


def _leads(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> Ints:
    return np.asarray(np.atleast_2d(first).sum(0) - np.atleast_2d(second).sum(0))


def p_value(first: NDArray[np.bool_], second: NDArray[np.bool_], seed: int) -> float:
    """Two-sided, for the difference in accuracy."""
    leads = _leads(first, second)
    reaching = _shuffles_reaching(tuple(np.bincount(abs(leads), minlength=2)[1:].tolist()), seed)
    return (int(reaching[abs(leads.sum())]) + 1) / (SHUFFLES + 1)


def difference(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> tuple[float, Interval]:
    """In accuracy, with its paired 95% interval. Agresti and Min's two imagined authors keep it from being empty."""
    leads = _leads(first, second) / len(np.atleast_2d(first))
    size = len(leads) + 2
    centre = float(leads.sum()) / size
    half = 1.96 * math.sqrt(((float((leads**2).sum()) + 1) / size - centre**2) / size)
    return float(leads.mean()), (max(centre - half, -1), min(centre + half, 1))


def symbol(p: float | None) -> str:
    return "-" if p is None else "*" * sum(p < level for level in (0.05, 0.01, 0.001)) or "="


def shuffles(metric: str) -> int:
    return SHUFFLES if metric == ACCURACY else SHUFFLES // 10


def macro_test(
    metric: str, truth: Ints, first: Ints, second: Ints, seed: int
) -> tuple[float, Interval, float]:
    """The difference in a macro score, its paired bootstrap interval, and the p-value."""
    sizes, (ours, theirs) = metrics.kinds_of_author(truth, first, second)
    totals, generator = (
        [np.tensordot(sizes, own, 1) for own in (ours, theirs)],
        np.random.default_rng(seed),
    )
    lead, reaching = float(metrics.scores(metric, totals[0]) - metrics.scores(metric, totals[1])), 1
    for _ in range(100):
        swapped = np.tensordot(
            generator.binomial(sizes, 0.5, (shuffles(metric) // 100, len(sizes))), theirs - ours, 1
        )
        leads = metrics.scores(metric, totals[0] + swapped) - metrics.scores(
            metric, totals[1] - swapped
        )
        reaching += int((abs(leads) >= abs(lead) - 1e-12).sum())
    low, high = np.quantile(
        np.subtract(*metrics.bootstrap(metric, truth, [first, second], seed)), [0.025, 0.975]
    )
    return lead, (float(low), float(high)), reaching / (shuffles(metric) + 1)


def _test(
    ours: Matched, theirs: Matched, metric: str, seed: int
) -> tuple[float, Interval, float | None, str]:
    if metric == ACCURACY or not ours.column.trait:
        lead, interval, p = (
            *difference(ours.right, theirs.right),
            p_value(ours.right, theirs.right, seed),
        )
    else:
        lead, interval, p = macro_test(
            metric, ours.column.truth, ours.answers, theirs.answers, seed
        )
    found = p if ours.attempted and theirs.attempted else None
    return lead, interval, found, symbol(found)


def compare(
    runs: Mapping[str, Mapping[str, Mapping[str, Matched]]], metric: str, seed: int
) -> list[Comparison]:
    return [
        Comparison(lang, measure, (first, second), *_test(own, theirs[lang][measure], metric, seed))
        for (first, ours), (second, theirs) in combinations(runs.items(), 2)
        for lang in ours
        for measure, own in ours[lang].items()
        if own.column.classes
    ]

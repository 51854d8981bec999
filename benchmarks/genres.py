"""Another genre: whether it is noticed, whether probabilities hold, and what adapting gains.

Each check trains the default config on one corpus, predicts another, and prints a table.

adapting: three tasks with a shift between training and test, and four without.
    The scores are without adapting, with it in `predict`, in `train`, and in both. Adapting should
    gain with a shift, and cost little without. "time to train" is that of `train --adapt` as a
    multiple of the ordinary time.

pairs: English gender, on the suite's pairs of tweets, blogs and reviews.
    noticed           1 if the drift detector fired, as it should
    mean probability  that of the answers, which should be close to the accuracy
    prior estimate    the accuracy with prior="estimate"
    adapted           the accuracy with adapt=True
    interval misses   1 if the first class's true share is outside its 95% interval

noticing: a model of English tweets meets 100 random samples of each kind of run.
    "noticed" counts the samples in which the drift detector fired. It should be near 100 for other
    genres and languages, and near 0 for parts of the model's own corpus. The last column is the
    share of the authors who were taken to write another language.
"""

import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from authors import (
    TRAIT,
    Authors,
    Split,
    load_authors,
    load_english_gender,
    load_pan17,
    load_texts,
)
from checks import run_checks
from metrics import METRICS
from tasks import TARGETS_BY_SOURCE_GENRE, load_source_genre

from microtc_cli import Profiler, train
from microtc_cli.api.predictions import Predictions
from microtc_cli.tabular import format_table

N_DRAWS = 100


def train_default(authors: Authors) -> Profiler:
    """Train the default config on one core."""
    return train(authors.to_dataset(), estimate=False, jobs=1)


def score_run(run: Predictions, test: Authors, metric: str = "accuracy") -> float:
    """Score a run's answers against the labels of its authors."""
    return METRICS[metric](test.labels, run.labels[TRAIT].tolist())


class AdaptingTask(NamedTuple):
    """A row of the table of adapting."""

    name: str
    split: Split
    metric: str = "accuracy"
    prior: dict[str, int] | None = None  # the test authors' class sizes, if the model is told them


def adapting_tasks(corpora: Path) -> Iterator[AdaptingTask]:
    """Yield the tasks with a shift, and then those without, whose class sizes are stated."""
    yield AdaptingTask("gdi2018, macro-F1", load_texts(corpora, "gdi2018"), metric="macro-f1")
    for name, source, trait in [
        ("pan16-twitter to pan14-blogs, age", "pan16-twitter", "age"),
        ("pan17-30 to pan14-blogs", "pan17-30", "gender"),
    ]:
        tweets = load_authors(corpora / source / "en", trait)
        blogs = load_authors(corpora / "pan14-blogs/en", trait)
        yield AdaptingTask(name, Split(tweets, blogs))

    unshifted = {
        "pan17/en gender": load_pan17(corpora, "en", "gender"),
        "pan17/en variety": load_pan17(corpora, "en", "variety"),
        "sst2": load_texts(corpora, "sst2"),
        "trec": load_texts(corpora, "trec"),
    }
    for name, split in unshifted.items():
        class_sizes = dict(Counter(split.test.labels))
        yield AdaptingTask(f"no shift: {name}", split, prior=class_sizes)


def adapting_row(task: AdaptingTask) -> list[object]:
    """Score a task with and without adapting in `train` and in `predict`."""
    train_data = task.split.train.to_dataset()
    test_data = task.split.test.to_dataset()

    start = time.perf_counter()
    ordinary_model = train(train_data, estimate=False, jobs=1)
    ordinary_seconds = time.perf_counter() - start

    start = time.perf_counter()
    adapted_model = train(train_data, adapt=test_data, prior=task.prior, estimate=False, jobs=1)
    adapted_seconds = time.perf_counter() - start

    runs = []
    for model in (ordinary_model, adapted_model):
        runs.append(model.predict(test_data))
        runs.append(model.predict(test_data, adapt=True, prior=task.prior))
    scores = [score_run(run, task.split.test, task.metric) for run in runs]
    return [task.name, *scores, adapted_seconds / ordinary_seconds]


def check_adapting(corpora: Path) -> str:
    """Tabulate what adapting gains with a shift, and what it costs without one."""
    header = ["task", "as it is", "predict --adapt", "train --adapt", "both", "time to train"]
    return format_table(header, [adapting_row(task) for task in adapting_tasks(corpora)])


def interval_misses(run: Predictions, test: Authors) -> bool:
    """Tell whether the run gives an interval for the first class's share, and it is wrong."""
    estimate = run.shares[0]
    if estimate.low is None or estimate.high is None:
        return False
    true_share = test.labels.count(estimate.label) / test.size
    return not estimate.low <= true_share <= estimate.high


class PairFigures(NamedTuple):
    """How a model fares on another genre. The fields are the headings of the table of pairs."""

    noticed: int
    accuracy: float
    mean_probability: float
    prior_estimate: float
    adapted: float
    interval_misses: int


def pair_figures(model: Profiler, test: Authors) -> PairFigures:
    """Predict the authors of another genre in each way, and score the runs."""
    test_data = test.to_dataset()
    ordinary_run = model.predict(test_data)
    run_with_shares = model.predict(test_data, shares=True)
    run_with_estimated_prior = model.predict(test_data, prior="estimate")
    adapted_run = model.predict(test_data, adapt=True)
    return PairFigures(
        noticed=len(run_with_shares.shifted),
        accuracy=score_run(ordinary_run, test),
        mean_probability=run_with_shares.probabilities[TRAIT].mean(),
        prior_estimate=score_run(run_with_estimated_prior, test),
        adapted=score_run(adapted_run, test),
        interval_misses=int(interval_misses(run_with_shares, test)),
    )


def check_pairs(corpora: Path) -> str:
    """Tabulate each pair of genres, and the mean of the pairs."""
    rows: list[list[object]] = []
    all_figures = []
    for source, targets in TARGETS_BY_SOURCE_GENRE.items():
        model = train_default(load_source_genre(corpora, source))
        for target in targets:
            test = load_english_gender(corpora, target)
            figures = pair_figures(model, test)
            all_figures.append(figures)
            rows.append([source, target, *figures])
    means = np.mean(all_figures, axis=0)
    rows.append(["mean", "", *means])
    headings = [field.replace("_", " ") for field in PairFigures._fields]
    return format_table(["from", "to", *headings], rows)


class RunKind(NamedTuple):
    """A population, and the size of the runs that are drawn from it."""

    name: str
    population: Authors
    n_authors: int
    n_posts: int | None = None  # None keeps all of an author's posts


def run_kinds(corpora: Path) -> Iterator[RunKind]:
    """Yield the runs that a model of pan17-30's English should notice, then those it should not."""
    yield RunKind("blogs", load_english_gender(corpora, "pan14-blogs"), n_authors=50)
    yield RunKind("reviews", load_english_gender(corpora, "pan14-reviews"), n_authors=50)
    spanish = load_authors(corpora / "pan17-30/es", "gender")
    yield RunKind("Spanish", spanish, n_authors=50)
    yield RunKind("Spanish, ten posts", spanish, n_authors=50, n_posts=10)

    english = load_english_gender(corpora, "pan17-70")
    for n_authors, n_posts in [(20, 100), (50, 100), (100, 3), (50, 1), (1000, 1)]:
        name = f"its own corpus, {n_authors} of {n_posts} post(s)"
        yield RunKind(name, english, n_authors, n_posts)
    yield RunKind("its women", english.take(english.rows_with("female")), n_authors=200)
    # These are the same authors in the same order, with another trait.
    varieties = load_authors(corpora / "pan17-70/en", "variety")
    yield RunKind("its Irish", english.take(varieties.rows_with("ireland")), n_authors=200)


def noticing_row(model: Profiler, kind: RunKind) -> list[object]:
    """Predict many random runs of one kind, and count what the model noticed."""
    n_noticed = 0
    foreign_counts = []
    for seed in range(N_DRAWS):
        rows = kind.population.random_rows(kind.n_authors, seed)
        sample = kind.population.take(rows).sample_posts(kind.n_posts, seed=rows[0])
        run = model.predict(sample.to_dataset())
        n_noticed += len(run.shifted)
        foreign_counts.append(len(run.foreign))
    return [kind.name, kind.n_authors, n_noticed, fmean(foreign_counts) / kind.n_authors]


def check_noticing(corpora: Path) -> str:
    """Tabulate how often a model of English tweets notices each kind of run."""
    model = train_default(load_english_gender(corpora, "pan17-30"))
    rows = [noticing_row(model, kind) for kind in run_kinds(corpora)]
    return format_table(["run", "authors", "noticed", "share in another language"], rows)


CHECKS = {"adapting": check_adapting, "pairs": check_pairs, "noticing": check_noticing}

if __name__ == "__main__":
    run_checks(__doc__, CHECKS)

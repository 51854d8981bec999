"""Another genre: whether it is noticed, whether probabilities hold, and what adapting gains.

Each check trains the default config on one corpus, predicts another, and prints a table.

adapting: three tasks with a shift between training and test, and four without.
    The scores are without adapting, with it in `predict`, in `train`, and in both. Adapting should
    gain with a shift, and cost little without. "too sure" is the mean probability less the
    accuracy, before and after `train --adapt`, and "time to train" is that of `train --adapt` as a
    multiple of the ordinary time.

drift: the drift correction, on the runs of drift_runs.py, each with three mixes of the classes.
    The first table has the mean log-loss and the mean gap between probability and accuracy, without
    and with the correction. It should add little on innocent runs, and save much in another genre.
    It also says how often a share estimate was given, and how far off the given ones were.
    The second table has single runs with their own mix, where the gap has its sign.

pairs: English gender, on the suite's pairs of tweets, blogs and reviews.
    noticed           1 if the run counts as shifted, as it should
    mean probability  that of the answers, which should be close to the accuracy
    adapted           the accuracy with adapt=True

noticing: a model of English tweets meets 100 random samples of each kind of run.
    "noticed" counts the samples in which the drift detector fired. It should be near 100 for other
    genres and languages, and near 0 for parts of the model's own corpus. "lowered by" is the mean
    size of the drift correction, and the last column is the share of authors taken for foreign.
"""

import time
from collections import Counter, defaultdict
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
from drift_runs import families, mixes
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


def overconfidence(run: Predictions, test: Authors) -> float:
    """Return the answers' mean probability less their accuracy."""
    return float(run.probabilities[TRAIT].mean()) - score_run(run, test)


def log_loss(run: Predictions, test: Authors) -> float:
    """Return the mean log-loss of the authors whose class the model knows."""
    [scores] = run.scores
    column_of = {label: column for column, label in enumerate(scores.classes)}
    rows = [row for row, label in enumerate(test.labels) if label in column_of]
    columns = [column_of[test.labels[row]] for row in rows]
    return float(-np.log(np.asarray(scores.probabilities)[rows, columns]).mean())


def share_error(run: Predictions, test: Authors) -> float | None:
    """Return the largest error of any class's share estimate, or None if they are left blank."""
    errors = [
        abs(estimate.share - test.labels.count(estimate.label) / test.size)
        for estimate in run.shares
        if estimate.share is not None
    ]
    return max(errors, default=None)


class DriftFigures(NamedTuple):
    """How the correction fares on one run."""

    loss_without: float
    loss_with: float
    gap_without: float
    gap_with: float
    share_error: float | None


def drift_figures(model: Profiler, test: Authors) -> DriftFigures:
    """Predict a run without and with the correction."""
    plain = model.predict(test.to_dataset(), no_drift_check=True)
    corrected = model.predict(test.to_dataset(), shares=True)
    return DriftFigures(
        loss_without=log_loss(plain, test),
        loss_with=log_loss(corrected, test),
        gap_without=overconfidence(plain, test),
        gap_with=overconfidence(corrected, test),
        share_error=share_error(corrected, test),
    )


def drift_summary(kind: str, runs: list[DriftFigures]) -> list[object]:
    """Average the figures of one kind of run."""
    errors = [run.share_error for run in runs if run.share_error is not None]
    return [
        kind,
        len(runs),
        fmean(run.loss_without for run in runs),
        fmean(run.loss_with for run in runs),
        fmean(abs(run.gap_without) for run in runs),
        fmean(abs(run.gap_with) for run in runs),
        len(errors),
        max(errors, default=None),
    ]


def check_drift(corpora: Path) -> str:
    """Tabulate the correction by the kind of run, and for single runs."""
    by_kind: dict[str, list[DriftFigures]] = defaultdict(list)
    single_runs = []
    for family in families(corpora):
        model = train_default(family.train)
        for run in family.runs:
            figures = [drift_figures(model, authors) for _, authors in mixes(run.authors)]
            by_kind[run.kind] += figures
            single_runs.append([family.name, run.name, *figures[0]])

    figure_names = ["log-loss without", "with", "gap without", "with"]
    summary_header = ["kind", "runs", *figure_names, "shares given", "their worst error"]
    summary = [drift_summary(kind, runs) for kind, runs in by_kind.items()]
    single_header = ["model", "run", *figure_names, "error of the shares"]
    return format_table(summary_header, summary) + "\n\n" + format_table(single_header, single_runs)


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
    gaps = [overconfidence(run, task.split.test) for run in (runs[0], runs[2])]
    return [task.name, *scores, *gaps, adapted_seconds / ordinary_seconds]


def check_adapting(corpora: Path) -> str:
    """Tabulate what adapting gains with a shift, and what it costs without one."""
    header = ["task", "as it is", "predict --adapt", "train --adapt", "both"]
    header += ["too sure before", "after", "time to train"]
    return format_table(header, [adapting_row(task) for task in adapting_tasks(corpora)])


class PairFigures(NamedTuple):
    """How a model fares on another genre. The fields are the headings of the table of pairs."""

    noticed: int
    accuracy: float
    mean_probability: float
    adapted: float


def pair_figures(model: Profiler, test: Authors) -> PairFigures:
    """Predict the authors of another genre in each way, and score the runs."""
    test_data = test.to_dataset()
    ordinary_run = model.predict(test_data)
    adapted_run = model.predict(test_data, adapt=True)
    return PairFigures(
        noticed=len(ordinary_run.shifted),
        accuracy=score_run(ordinary_run, test),
        mean_probability=ordinary_run.probabilities[TRAIT].mean(),
        adapted=score_run(adapted_run, test),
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
    for n_authors, n_posts in [
        (2, 100),
        (5, 100),
        (20, 100),
        (50, 100),
        (100, 3),
        (50, 1),
        (1000, 1),
    ]:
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
    corrections = []
    for seed in range(N_DRAWS):
        rows = kind.population.random_rows(kind.n_authors, seed)
        sample = kind.population.take(rows).sample_posts(kind.n_posts, seed=rows[0])
        run = model.predict(sample.to_dataset())
        plain = model.predict(sample.to_dataset(), no_drift_check=True)
        corrections.append(plain.probabilities[TRAIT].mean() - run.probabilities[TRAIT].mean())
        n_noticed += len(run.shifted)
        foreign_counts.append(len(run.foreign))
    foreign_share = fmean(foreign_counts) / kind.n_authors
    return [kind.name, kind.n_authors, n_noticed, fmean(corrections), foreign_share]


def check_noticing(corpora: Path) -> str:
    """Tabulate how often a model of English tweets notices each kind of run."""
    model = train_default(load_english_gender(corpora, "pan17-30"))
    rows = [noticing_row(model, kind) for kind in run_kinds(corpora)]
    return format_table(["run", "authors", "noticed", "lowered by", "foreign"], rows)


CHECKS = {
    "drift": check_drift,
    "adapting": check_adapting,
    "pairs": check_pairs,
    "noticing": check_noticing,
}

if __name__ == "__main__":
    run_checks(__doc__, CHECKS)

"""What to expect of a model, from its answers for authors that it had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from microtc_cli.evaluation import grouped, metrics
from microtc_cli.evaluation.metrics import ACCURACY, Floats, Ints
from microtc_cli.evaluation.results import Interval, NumberScores

# Classes count as unequal if the largest is this many times the smallest. From there on, accuracy
# can hide a poor recall of the small ones.
UNEQUAL = 1.5


@dataclass(frozen=True)
class ExpectedAccuracy:
    """The expected accuracy of a classifier. Model files store these fields by name.

    Attributes:
        authors: The number of authors that it was tested on.
        accuracy: The share of them that it got right.
        interval: The 95% interval of the accuracy.
        majority: The accuracy of always answering with the largest class.
        recalls: Each class's recall if the classes are unequal, and otherwise empty.
        groups: The number of groups that the interval counts, or None if it counts authors.
        untested: The classes that lie in one group. The other fields leave out their authors.
    """

    authors: int
    accuracy: float
    interval: Interval
    majority: float
    recalls: dict[str, float]
    groups: int | None = None
    untested: tuple[str, ...] = ()


def expected_accuracy(
    classes: Sequence[str],
    truth: Ints,
    answers: Ints,
    groups: Ints | None = None,
    untested: tuple[str, ...] = (),
) -> ExpectedAccuracy:
    """Score out-of-fold answers.

    Args:
        classes: The names of all classes.
        truth: Each tested author's class, as an index into `classes`.
        answers: The answer for each of them, in the same form.
        groups: The group of each of them, if the user named groups.
        untested: The classes whose authors could not be tested.
    """
    matrix = metrics.confusion(truth, answers, len(classes))
    tallies = metrics.tallies(matrix)
    tested = [code for code, name in enumerate(classes) if name not in untested]
    class_sizes = matrix.sum(axis=1)[tested].tolist()

    recalls = {}
    if max(class_sizes) >= UNEQUAL * min(class_sizes):
        all_recalls = metrics.recall(tallies).tolist()
        recalls = {classes[code]: all_recalls[code] for code in tested}

    return ExpectedAccuracy(
        authors=len(truth),
        accuracy=float(metrics.scores(ACCURACY, tallies)),
        interval=grouped.out_of_fold_interval(ACCURACY, truth, answers, seed=0, groups=groups),
        majority=max(class_sizes) / len(truth),
        recalls=recalls,
        groups=None if groups is None else len(np.unique(groups)),
        untested=untested,
    )


def number_scores(truth: Floats, answers: Floats) -> NumberScores:
    """Score the answers for a numeric trait, of shape (authors,) or (repeats, authors)."""
    squared_errors = (answers - truth) ** 2
    return NumberScores(
        authors=len(truth),
        rmse=float(np.sqrt(squared_errors.mean())),
        correlation=_correlation(truth, answers),
        baseline_rmse=float(truth.std()),
    )


def _correlation(truth: Floats, answers: Floats) -> float:
    """Compute Pearson's correlation over all repeats, or 0 if either side is constant."""
    truth_sd = float(truth.std())
    if truth_sd == 0 or np.ptp(answers) == 0:
        return 0.0
    centred_truth = truth - truth.mean()
    centred_answers = answers - answers.mean()
    covariance = float((centred_answers * centred_truth).mean())
    return covariance / (truth_sd * float(centred_answers.std()))

"""What to expect of a model, from its answers for authors that it had not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from microtc_cli.evaluation import metrics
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
    """

    authors: int
    accuracy: float
    interval: Interval
    majority: float
    recalls: dict[str, float]


def expected_accuracy(classes: Sequence[str], truth: Ints, answers: Ints) -> ExpectedAccuracy:
    """Score out-of-fold answers. `truth` and `answers` hold indices into `classes`."""
    matrix = metrics.confusion(truth, answers, len(classes))
    tallies = metrics.tallies(matrix)
    class_sizes = matrix.sum(axis=1).tolist()

    recalls = {}
    if max(class_sizes) >= UNEQUAL * min(class_sizes):
        recalls = dict(zip(classes, metrics.recall(tallies).tolist(), strict=True))

    return ExpectedAccuracy(
        authors=len(truth),
        accuracy=float(metrics.scores(ACCURACY, tallies)),
        interval=metrics.interval(ACCURACY, truth, answers, seed=0),
        majority=max(class_sizes) / len(truth),
        recalls=recalls,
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

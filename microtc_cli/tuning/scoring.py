"""How a search scores answers, for each kind of trait.

An author's answer is a class number, or in a multi-label trait a row with a yes or no for each
label. `answers` have the shape of the truth, or one more axis in front for repeated folds.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Floats, Indices, Mask
from microtc_cli.evaluation import clusters, grouped, metrics
from microtc_cli.evaluation.results import Interval

Answers = NDArray[Any]

_SMALLEST_PROBABILITY = 1e-9  # so that one sure mistake cannot make a log-loss infinite


@dataclass(frozen=True)
class ClassScoring:
    """Scores a trait in which each author has one class.

    Attributes:
        metric: The name of the score.
    """

    metric: str

    def answers(self, scores: NDArray[np.floating]) -> Answers:
        """Choose each author's class, from scores of shape (authors, classes)."""
        return np.asarray(scores.argmax(axis=1))

    def majority_answers(self, truth: Indices) -> Answers:
        """Give everyone the commonest class."""
        return np.full_like(truth, np.bincount(truth).argmax())

    def score(self, truth: Indices, answers: Answers) -> float:
        """Compute the metric."""
        return metrics.score(self.metric, truth, answers)

    def log_losses(self, truth: Indices, probabilities: Floats) -> Floats:
        """Return each author's log-loss."""
        return _log_loss(probabilities[np.arange(len(truth)), truth])

    def interval(
        self, truth: Indices, answers: Answers, seed: int, groups: Indices | None
    ) -> Interval:
        """Compute the metric's 95% interval."""
        return grouped.interval(self.metric, truth, answers, seed, groups)

    def error_of_difference(
        self, truth: Indices, first: Answers, second: Answers, seed: int, groups: Indices | None
    ) -> float:
        """Estimate the standard error of the difference of two scores, by a paired bootstrap.

        Where the authors come in groups, the error over groups counts if it is larger.
        """
        first_draws, second_draws = metrics.bootstrap(self.metric, truth, [first, second], seed)
        error = float(np.std(first_draws - second_draws))
        if groups is None:
            return error
        return max(error, grouped.error_of_difference(self.metric, truth, first, second, groups))


@dataclass(frozen=True)
class LabelSetScoring:
    """Scores a multi-label trait. Its standard errors come from the jackknife, and need no seed.

    Attributes:
        metric: The name of the score, which is a mean over the labels that any author has.
    """

    metric: str = metrics.MACRO_F1

    def answers(self, scores: NDArray[np.floating]) -> Answers:
        """Give each author the labels that reach their threshold."""
        return np.asarray(scores >= 0)

    def majority_answers(self, truth: Mask) -> Answers:
        """Give everyone the commonest set of labels."""
        label_sets, sizes = np.unique(truth, axis=0, return_counts=True)
        return np.broadcast_to(label_sets[sizes.argmax()], truth.shape)

    def score(self, truth: Mask, answers: Answers) -> float:
        """Compute the metric."""
        return float(metrics.scores(self.metric, _tallies_by_author(truth, answers).sum(axis=0)))

    def log_losses(self, truth: Mask, probabilities: Floats) -> Floats:
        """Return each author's mean log-loss over the labels."""
        of_the_truth = np.where(truth, probabilities, 1 - probabilities)
        return np.asarray(_log_loss(of_the_truth).mean(axis=1))

    def interval(
        self, truth: Mask, answers: Answers, seed: int, groups: Indices | None
    ) -> Interval:
        """Compute Wilson's 95% interval, for as many authors as the standard error implies."""
        score = self.score(truth, answers)
        units = np.arange(len(truth)) if groups is None else groups
        error = _jackknife_error(self._scores_without_each(units, truth, answers), units)
        if np.isinf(error):
            return 0.0, 1.0
        n_effective = float(len(np.unique(units)))
        if error > 0 and 0 < score < 1:
            n_effective = score * (1 - score) / error**2
        return metrics.wilson_interval(score * n_effective, n_effective)

    def error_of_difference(
        self, truth: Mask, first: Answers, second: Answers, seed: int, groups: Indices | None
    ) -> float:
        """Estimate the standard error of the difference of two scores.

        Where the authors come in groups, the error over groups counts if it is larger.
        """
        errors = []
        for units in (np.arange(len(truth)), groups):
            if units is not None:
                first_scores = self._scores_without_each(units, truth, first)
                second_scores = self._scores_without_each(units, truth, second)
                errors.append(_jackknife_error(first_scores - second_scores, units))
        return max(errors)

    def _scores_without_each(self, units: Indices, truth: Mask, answers: Answers) -> Floats:
        """Leave out each unit in turn, which is an author or a group, and score the others."""
        by_author = _tallies_by_author(truth, answers)
        codes, unit_of_author = np.unique(units, return_inverse=True)
        by_unit = np.zeros((len(codes), *by_author.shape[1:]), np.intp)
        np.add.at(by_unit, unit_of_author, by_author)
        return metrics.scores(self.metric, by_unit.sum(axis=0) - by_unit)


Scoring = ClassScoring | LabelSetScoring


def _log_loss(probabilities_of_the_truth: Floats) -> Floats:
    """Return the negative logarithms."""
    return np.asarray(-np.log(np.maximum(probabilities_of_the_truth, _SMALLEST_PROBABILITY)))


def _tallies_by_author(truth: Mask, answers: Answers) -> metrics.Tallies:
    """Count each author's right, given and true labels, shape (authors, 3, labels)."""
    repeats = answers.reshape(-1, *truth.shape)
    n_given = repeats.sum(axis=0)
    return np.stack([n_given * truth, n_given, len(repeats) * truth], axis=1)


def _jackknife_error(values_without_unit: Floats, units: Indices) -> float:
    """Estimate a standard error, widened for few units. A single unit gives infinity."""
    _, sizes = np.unique(units, return_counts=True)
    if len(sizes) < 2:
        return np.inf
    variance = (len(sizes) - 1) * values_without_unit.var()
    return float(np.sqrt(variance)) * clusters.student_quantile(sizes) / metrics.Z_95

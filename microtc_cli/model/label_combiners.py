"""The combiners of a multi-label trait, which answer yes or no for each label.

An author gets every label whose score is at least 0.
"""

from dataclasses import dataclass

import numpy as np

from microtc_cli.arrays import Floats
from microtc_cli.model.combiners import Calibrator, WeightedMean
from microtc_cli.model.config import Prior
from microtc_cli.model.scores import ClassScores, MemberScores, by_class

YES = 0  # the two classes of one label's calibrator
NO = 1


def yes_or_no(members: MemberScores, label: int) -> MemberScores:
    """Return the members' scores for one label, as those of the two classes YES and NO."""
    outputs = members.scores[:, label, :, None]
    return members._replace(scores=by_class(outputs, 2).transpose(0, 2, 1))


def log_odds(calibrator: Calibrator, members: MemberScores) -> Floats:
    """Return the log-odds of YES, from scores of the classes YES and NO: shape (n_authors,)."""
    log_probabilities = calibrator.combine(members)
    return log_probabilities[:, YES] - log_probabilities[:, NO]


def probability_of(log_odds: Floats) -> Floats:
    """Apply the logistic function, in a form that cannot overflow."""
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


def with_a_label(scores: Floats, preference: Floats) -> Floats:
    """Give an author who has no label the one that is preferred most, by raising its score to 0."""
    without_label = np.flatnonzero((scores < 0).all(axis=1))
    raised = scores.copy()
    raised[without_label, preference[without_label].argmax(axis=1)] = 0
    return raised


@dataclass(frozen=True)
class LabelMargins(WeightedMean):
    """Answers with the margins of a plain SVM, without probabilities.

    Attributes:
        needs_a_label: Whether every answer has a label, as every training author had.
    """

    needs_a_label: bool = False

    def conclude(self, combined: Floats, prior: Prior | Floats) -> ClassScores:
        """Return the margins as the scores. A prior has no effect."""
        scores = with_a_label(combined, combined) if self.needs_a_label else combined
        return ClassScores(scores, None)


@dataclass(frozen=True, eq=False)
class LabelCalibrators:
    """Gives each label a probability of its own, and compares that with the label's threshold.

    Attributes:
        calibrators: For each label, a calibrator of the classes YES and NO.
        thresholds: For each label, the log-odds from which it is given.
        needs_a_label: Whether every answer has a label, as every training author had.
    """

    calibrators: tuple[Calibrator, ...]
    thresholds: Floats
    needs_a_label: bool

    def member_weights_by_label(self, members: MemberScores) -> Floats:
        """Return each member's weight in the log-odds, shape (n_authors, n_labels, n_members).

        A member's score counts twice: once for YES, and once against NO.
        """
        weights = [calibrator.member_weights(members) for calibrator in self.calibrators]
        return 2 * np.stack(weights, axis=1)

    def combine(self, members: MemberScores) -> Floats:
        """Return each label's log-odds, shape (n_authors, n_labels)."""
        columns = [
            log_odds(calibrator, yes_or_no(members, label))
            for label, calibrator in enumerate(self.calibrators)
        ]
        return np.column_stack(columns)

    def conclude(self, combined: Floats, prior: Prior | Floats) -> ClassScores:
        """Return how far the log-odds exceed the thresholds, and the probabilities.

        A prior has no effect, since the thresholds already allow for each label's share.
        """
        scores = combined - self.thresholds
        if self.needs_a_label:
            scores = with_a_label(scores, preference=combined)
        return ClassScores(scores, probability_of(combined))

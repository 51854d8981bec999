"""Fitting a calibrator and a threshold for each label, on the members' out-of-fold scores."""

from collections.abc import Sequence

import numpy as np

from microtc_cli.arrays import Floats, Indices, Mask
from microtc_cli.model.calibrator import fit_calibrator, modest_weights, smoothed_shares
from microtc_cli.model.combiners import Calibrator
from microtc_cli.model.label_combiners import (
    NO,
    YES,
    LabelCalibrators,
    log_odds,
    probability_of,
    yes_or_no,
)
from microtc_cli.model.plan import MIN_CLASS_SIZE_TO_CALIBRATE, TrainingPlan
from microtc_cli.model.scores import MemberScores

_EVEN_ODDS = 0.0  # the threshold of a label that is too rare to choose one for


def fit_label_calibrators(
    plan: TrainingPlan,
    scores_by_amount: Sequence[MemberScores],
    has_label: Mask,
    training_labels: Mask,
    groups: Indices | None,
) -> LabelCalibrators:
    """Fit each label's calibrator and threshold.

    Args:
        plan: Names the members.
        scores_by_amount: Out-of-fold scores of the same authors: first for all of their text,
            and then for ever shorter excerpts.
        has_label: Those authors' labels, shape (n_authors, n_labels).
        training_labels: The labels of all who may be learned from, whether scored or not.
        groups: Each scored author's group, if the user named groups.
    """
    prior_weights = [spec.prior_weight for spec in plan.members]
    calibrators = []
    thresholds = []
    for label in range(has_label.shape[1]):
        answers = np.where(has_label[:, label], YES, NO)
        n_yes = training_labels[:, label].sum()
        shares = smoothed_shares(np.array([n_yes, len(training_labels) - n_yes]))
        scores = [yes_or_no(members, label) for members in scores_by_amount]

        rarer_answer = np.bincount(answers, minlength=2).min()
        if plan.has_enough_authors and rarer_answer >= MIN_CLASS_SIZE_TO_CALIBRATE:
            calibrator = fit_calibrator(scores, answers, shares, prior_weights, groups)
            threshold = best_f1_threshold(log_odds(calibrator, scores[0]))
        else:
            weights = modest_weights(scores[0].scores, answers, plan.uncalibrated_weights)
            calibrator = Calibrator.with_fixed_weights(shares, weights)
            threshold = _EVEN_ODDS
        calibrators.append(calibrator)
        thresholds.append(threshold)

    needs_a_label = bool(training_labels.any(axis=1).all())
    return LabelCalibrators(tuple(calibrators), np.array(thresholds), needs_a_label)


def best_f1_threshold(log_odds: Floats) -> float:
    """Return the log-odds from which a label should be given, for the highest expected F1.

    If the k likeliest authors get the label, the expected F1 is twice the sum of their
    probabilities, over k plus the sum of everyone's. At the best k, a further author pays only if
    their probability exceeds half of that F1 (Lipton, Elkan and Naryanaswamy, 2014). Probabilities
    give a far steadier threshold than the labels themselves would.
    """
    probabilities = np.sort(probability_of(log_odds))[::-1]
    n_given = np.arange(1, len(probabilities) + 1)
    expected_f1 = 2 * probabilities.cumsum() / (n_given + probabilities.sum())
    threshold = expected_f1.max() / 2
    return float(np.log(threshold / (1 - threshold)))

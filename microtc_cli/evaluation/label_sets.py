"""The scores of a multi-label trait, in which an author has any number of the labels."""

from collections.abc import Sequence

import numpy as np

from microtc_cli.evaluation import metrics
from microtc_cli.evaluation.metrics import MACRO_F1, Ints, Mask
from microtc_cli.evaluation.results import ClassMetrics, LabelSetScores

__all__ = ["LabelSetScores", "label_set_scores"]


def label_set_scores(
    labels: Sequence[str], truth: Mask, answers: Mask, n_unknown: Ints | int = 0
) -> LabelSetScores:
    """Score sets of labels, as scikit-learn scores indicator matrices.

    Args:
        labels: The name of each column of the matrices.
        truth: Whether each author has each label, in shape (authors, labels).
        answers: The answers in the same form, or in shape (repeats, authors, labels).
        n_unknown: How many further labels each answer has, which are not among `labels`.
    """
    n_shared = (answers & truth).sum(axis=-1)
    n_in_either = (answers | truth).sum(axis=-1) + n_unknown
    n_in_both_counted_twice = n_in_either + n_shared
    jaccards = n_shared / np.maximum(n_in_either, 1)
    tallies = metrics.label_tallies(truth, answers)
    return LabelSetScores(
        authors=len(truth),
        macro_f1=float(metrics.scores(MACRO_F1, tallies)),
        micro_f1=float(2 * n_shared.sum() / max(n_in_both_counted_twice.sum(), 1)),
        jaccard=float(jaccards.mean()),
        accuracy=float((n_shared == n_in_either).mean()),
        labels=_scores_by_label(labels, tallies, sizes=truth.sum(axis=0).tolist()),
    )


def _scores_by_label(
    labels: Sequence[str], tallies: metrics.Tallies, sizes: Sequence[int]
) -> dict[str, ClassMetrics]:
    """Compute the precision, recall and F1 of each label."""
    precisions = metrics.precision(tallies).tolist()
    recalls = metrics.recall(tallies).tolist()
    f1s = metrics.f1(tallies).tolist()
    return {
        label: ClassMetrics(precisions[code], recalls[code], f1s[code], sizes[code])
        for code, label in enumerate(labels)
    }

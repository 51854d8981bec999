"""How well the probabilities of some answers hold."""

import numpy as np

from microtc_cli.evaluation.metrics import Floats, Ints, Mask
from microtc_cli.evaluation.results import Bin, Calibration, Threshold

_N_BINS = 10  # the usual number for the expected calibration error
_N_THRESHOLDS = 20  # one for every 5% of the answers


def calibration(probabilities: Floats, right: Mask) -> Calibration | None:
    """Compare the probabilities of some answers with how often they are right.

    Args:
        probabilities: The probability of each answer, or NaN where it has none.
        right: Whether each answer is right, in the same shape.

    Returns:
        The calibration of the answers that have a probability, or None if none has.
    """
    has_probability = ~np.isnan(probabilities)
    if not has_probability.any():
        return None
    order = probabilities[has_probability].argsort()
    ascending = probabilities[has_probability][order]
    hits = right[has_probability][order]
    # Tied answers share a rank and so stay together. Then the order of the authors cannot matter.
    ranks = ascending.searchsorted(ascending)

    bins = _equal_bins(ascending, hits, ranks)
    error = sum(point.share * abs(point.probability - point.accuracy) for point in bins)
    thresholds = _thresholds(ascending, hits, ranks, n_authors=right.size)
    return Calibration(error, bins, thresholds)


def _equal_bins(ascending: Floats, hits: Mask, ranks: Ints) -> list[Bin]:
    """Cut the sorted answers into bins of equal size, as far as ties allow."""
    bin_of_answer = ranks * _N_BINS // len(ranks)
    bins = []
    for index in np.unique(bin_of_answer):
        in_bin = bin_of_answer == index
        bins.append(
            Bin(
                probability=float(ascending[in_bin].mean()),
                accuracy=float(hits[in_bin].mean()),
                share=float(in_bin.mean()),
            )
        )
    return bins


def _thresholds(ascending: Floats, hits: Mask, ranks: Ints, n_authors: int) -> list[Threshold]:
    """Drop more and more of the least probable answers, and score the rest."""
    n_answers = len(ranks)
    even_cuts = np.arange(_N_THRESHOLDS) * n_answers // _N_THRESHOLDS
    cuts = np.unique(ranks[even_cuts])
    return [
        Threshold(
            probability=float(ascending[cut]),
            kept=(n_answers - cut) / n_authors,
            accuracy=float(hits[cut:].mean()),
        )
        for cut in cuts.tolist()
    ]

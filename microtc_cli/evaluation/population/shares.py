"""The share of each class in a group of authors."""

import numpy as np

from microtc_cli.arrays import Floats
from microtc_cli.evaluation.population.correction import Estimate, Sample, fit_correction
from microtc_cli.evaluation.population.intervals import student_quantile, wilson_interval

# The sample is taken to have missed this many authors on whom the classifier is wholly wrong.
UNSEEN_MISTAKES = 0.5


def estimate_shares(sample: Sample, n_classes: int, probabilities: Floats | None) -> list[Estimate]:
    """Estimate each class's share. The shares add to 1.

    Args:
        sample: The group's labelled authors, at least one.
        n_classes: The number of classes.
        probabilities: The group's, shape (n_authors, n_classes), or None to use the labels alone.
    """
    variance_floor = UNSEEN_MISTAKES / sample.size
    shares = np.zeros(n_classes)
    corrections = []
    for label in range(n_classes):
        in_class = (sample.labels == label).astype(np.float64)
        predictor = None if probabilities is None else probabilities[:, label]
        correction = fit_correction(sample, in_class, predictor, variance_floor)
        corrections.append(correction)
        shares[label] = sample.mean(in_class) + correction.shift

    # A class that was seen has at least its labelled members, whatever the correction says.
    if probabilities is not None:
        n_seen = np.bincount(sample.labels, minlength=n_classes)
        was_lowered = [correction.shift < 0 for correction in corrections]
        shares = np.maximum(shares, np.where(was_lowered, n_seen / len(probabilities), 0.0))
    shares /= shares.sum()

    quantile = student_quantile(sample.size)
    estimates = []
    for share, correction in zip(shares.tolist(), corrections, strict=True):
        figure = wilson_interval(share, sample.size * correction.worth, quantile)
        estimates.append(Estimate(figure, correction.errors))
    return estimates

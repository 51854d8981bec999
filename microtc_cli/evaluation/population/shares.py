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
    variances = np.zeros(n_classes)
    corrections = []
    for label in range(n_classes):
        in_class = (sample.labels == label).astype(np.float64)
        predictor = None if probabilities is None else probabilities[:, label]
        correction = fit_correction(sample, in_class, predictor, variance_floor)
        corrections.append(correction)
        shares[label] = sample.mean(in_class) + correction.shift
        variances[label] = (sample.variance(in_class) + variance_floor) / correction.worth

    if probabilities is not None and any(correction.weight for correction in corrections):
        # Each class has its own weight, so the shares miss 1. The least certain make up for it.
        shares -= (shares.sum() - 1) * variances / variances.sum()
        # A class has at least its labelled members, whatever the correction says.
        n_seen = np.bincount(sample.labels, minlength=n_classes)
        shares = np.maximum(shares, n_seen / len(probabilities))
    shares /= shares.sum()

    quantile = student_quantile(sample.size)
    estimates = []
    for share, correction in zip(shares.tolist(), corrections, strict=True):
        figure = wilson_interval(share, sample.size * correction.worth, quantile)
        standard_error = float(np.linalg.norm(correction.errors))
        estimates.append(Estimate(figure, correction.errors, standard_error))
    return estimates

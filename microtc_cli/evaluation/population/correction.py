"""Prediction-powered inference with a tuned weight (PPI++), for the mean of any outcome.

The outcome is known for the labelled authors, and a predictor of it for everyone. The labelled
authors' mean is corrected by as much as their predictor differs from everyone's.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from microtc_cli.arrays import Floats, Indices, Mask
from microtc_cli.evaluation.population.results import Figure

# With fewer labels, a fitted weight adds more noise than the predictor takes away.
MIN_SIZE_FOR_WEIGHT = 10

# A predictor whose standard deviation is a smaller part of its mean varies only by rounding.
ROUNDING_ERROR = 1e-9


@dataclass(frozen=True, eq=False)
class Sample:
    """The labelled authors of a group.

    Attributes:
        places: Their places in the whole sample, by which two groups' authors are matched.
        rows: Their rows among the group's authors.
        labels: Their classes.
        weights: Their sampling weights, which add to 1.
    """

    places: Indices
    rows: Indices
    labels: Indices
    weights: Floats

    @cached_property
    def size(self) -> float:
        """The number of equally weighted authors that the sample is worth."""
        return kish_size(self.weights)

    def mean(self, values: Floats) -> float:
        """Return the weighted mean of a value for each labelled author."""
        return float(self.weights @ values)

    def variance(self, values: Floats) -> float:
        """Return the weighted variance of a value for each labelled author."""
        return self.mean((values - self.mean(values)) ** 2)

    def within(self, kept: Mask) -> "Sample":
        """Return the sample of a part of the group, given a mask of shape (n_authors,)."""
        stays = kept[self.rows]
        new_rows = np.cumsum(kept) - 1
        weights = self.weights[stays]
        return Sample(
            places=self.places[stays],
            rows=new_rows[self.rows[stays]],
            labels=self.labels[stays],
            weights=weights / weights.sum(),
        )


class Correction(NamedTuple):
    """What a predictor does for the mean of an outcome."""

    weight: float  # the predictor's
    shift: float  # what to add to the labelled authors' mean
    worth: float  # how many labels one label is worth, at least 1
    errors: Floats  # each labelled author's part in the error of the corrected mean


class Estimate(NamedTuple):
    """A figure, with each labelled author's part in its error."""

    figure: Figure
    errors: Floats
    standard_error: float  # on the scale of `errors`, and at least their norm


def kish_size(weights: Floats) -> float:
    """Return Kish's effective sample size, rounded so that equal weights give a whole number."""
    return round(float(weights.sum() ** 2 / (weights @ weights)), 6)


def fit_correction(
    sample: Sample, outcome: Floats, predictor: Floats | None, variance_floor: float
) -> Correction:
    """Fit the predictor's weight, and work out what it gains.

    Args:
        sample: The labelled authors.
        outcome: Their values, shape (n_labelled,).
        predictor: Everyone's values, shape (n_authors,), or None to use the labels alone.
        variance_floor: A variance for the errors that the sample may have missed. It keeps a
            predictor that happens to fit a few labels from being taken for perfect.
    """
    centred = outcome - sample.mean(outcome)
    weight = 0.0
    if predictor is not None:
        weight = _tuned_weight(sample, centred, predictor)
    if predictor is None or weight == 0:
        return Correction(weight=0.0, shift=0.0, worth=1.0, errors=sample.weights * centred)

    labelled_predictor = predictor[sample.rows]
    labelled_mean = sample.mean(labelled_predictor)
    residuals = centred - weight * (labelled_predictor - labelled_mean)

    # Fitting the weight makes the residuals look smaller, and adds an error of its own.
    fitting_penalty = (sample.size - 1) / (sample.size - 3)
    unexplained = sample.variance(residuals) * fitting_penalty + variance_floor
    total = sample.variance(outcome) + variance_floor
    # The explained part is measured on everyone, who are not infinitely many either.
    labelled_fraction = sample.size / len(predictor)
    remaining = unexplained + (total - unexplained) * labelled_fraction
    return Correction(
        weight=weight,
        shift=weight * (float(predictor.mean()) - labelled_mean),
        worth=max(total / remaining, 1.0),
        errors=sample.weights * residuals,
    )


def _tuned_weight(sample: Sample, centred_outcome: Floats, predictor: Floats) -> float:
    """Return the slope of the outcome on the predictor, or 0 if the predictor is of no use."""
    if sample.size < MIN_SIZE_FOR_WEIGHT:
        return 0.0
    labelled_predictor = predictor[sample.rows]
    labelled_mean = sample.mean(labelled_predictor)
    labelled_variance = sample.variance(labelled_predictor)
    if math.sqrt(labelled_variance) <= ROUNDING_ERROR * abs(labelled_mean):
        return 0.0
    covariance = sample.mean(centred_outcome * (labelled_predictor - labelled_mean))
    # A sample that missed the predictor's large values must not extrapolate a steep slope to them.
    variance = max(labelled_variance, float(predictor.var()))
    return max(covariance / variance, 0.0)


def error_correlation(
    first_sample: Sample, first: Estimate, second_sample: Sample, second: Estimate
) -> float:
    """Return the correlation of two estimates' errors, which comes from their common authors."""
    _, in_first, in_second = np.intersect1d(
        first_sample.places, second_sample.places, assume_unique=True, return_indices=True
    )
    scale = first.standard_error * second.standard_error
    if scale == 0:
        return 0.0
    return float(first.errors[in_first] @ second.errors[in_second]) / scale

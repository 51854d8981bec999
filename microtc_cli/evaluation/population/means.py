"""The mean of a number in each true class, where the number is known for everyone."""

import numpy as np

from microtc_cli.arrays import Floats
from microtc_cli.evaluation.population.correction import (
    Estimate,
    Sample,
    fit_correction,
    kish_size,
)
from microtc_cli.evaluation.population.intervals import score_margin, student_quantile
from microtc_cli.evaluation.population.results import Figure

# Fewer labelled members of a class say too little about the spread of its numbers.
MIN_CLASS_SIZE = 5

# The sample is taken to have missed this many members of the class whom the classifier misses too.
UNSEEN_MEMBERS = 2.0

# Johnson's correction for skew moves a 95% interval three quarters as far as a score interval does.
SKEW_ALLOWANCE = 0.75

# So much of each tail is winsorised to measure skew, or one author in a million would decide it.
TAIL_FRACTION = 0.002

# A correction may take a class's share down to this part of the labelled share. The mean is a
# ratio with that share below the line, so it would explode near 0.
MIN_SHARE_RATIO = 0.5


class ClassMeans:
    """Estimates the classes' means of a number in one group."""

    def __init__(self, sample: Sample, numbers: Floats) -> None:
        """Take the group's labelled authors, and everyone's number, with none missing."""
        self._sample = sample
        self._numbers = numbers
        self._lowest = float(numbers.min())
        self._highest = float(numbers.max())
        self._winsorised = _winsorise(numbers)

    def estimate(self, label: int, probabilities: Floats | None) -> Estimate | None:
        """Estimate a class's mean, or return None if it has too few labelled members.

        Args:
            label: The class.
            probabilities: Everyone's probability of it, or None to use the labels alone.
        """
        sample = self._sample
        in_class = sample.labels == label
        if in_class.sum() < MIN_CLASS_SIZE:
            return None
        class_weights = sample.weights[in_class]
        class_size = kish_size(class_weights)
        share = float(class_weights.sum())
        labelled_numbers = self._numbers[sample.rows]
        mean = float(class_weights @ labelled_numbers[in_class]) / share

        # The class's true mean is the one from which its members' deviations add to 0.
        deviations = np.where(in_class, labelled_numbers - mean, 0.0)
        deviation_variance = sample.variance(deviations)
        predictor = None
        if probabilities is not None:
            predictor = probabilities * (self._numbers - mean)
        variance_floor = deviation_variance * UNSEEN_MEMBERS / class_size
        correction = fit_correction(sample, deviations, predictor, variance_floor)
        if probabilities is not None:
            probability_gap = float(probabilities.mean()) - sample.mean(probabilities[sample.rows])
            corrected_share = share + correction.weight * probability_gap
            mean += correction.shift / max(corrected_share, MIN_SHARE_RATIO * share)

        variance = deviation_variance / share * class_size / max(class_size - 1, 1)
        figure = self._interval(mean, variance, class_size, correction.worth)
        # What the interval adds for unseen members is no error that two classes have in common.
        padded_error = np.linalg.norm(sample.weights * deviations) / np.sqrt(correction.worth)
        standard_error = float(max(padded_error, np.linalg.norm(correction.errors)))
        return Estimate(figure, correction.errors, standard_error)

    def _interval(self, mean: float, variance: float, class_size: float, worth: float) -> Figure:
        """Put Student's interval around a mean, stretched towards the numbers' long tail.

        A sample that misses the tail has too small a mean and too small a variance at once, so it
        cannot tell. Everyone's numbers show the tail.
        """
        slope = SKEW_ALLOWANCE * self._variance_slope(mean)
        quantile = student_quantile(class_size)
        effective_size = class_size * worth
        below = score_margin(variance, max(-slope, 0.0), effective_size, quantile)
        above = score_margin(variance, max(slope, 0.0), effective_size, quantile)
        mean = min(max(mean, self._lowest), self._highest)
        return Figure(mean, max(mean - below, self._lowest), min(mean + above, self._highest))

    def _variance_slope(self, mean: float) -> float:
        """Return how fast a variance grows with its mean: the third moment over the second."""
        deviations = self._winsorised - mean
        squares = deviations**2
        if not squares.any():
            return 0.0
        return float(squares @ deviations / squares.sum())


def _winsorise(numbers: Floats) -> Floats:
    """Pull in the most extreme numbers, unless they are all that varies."""
    low, high = np.quantile(numbers, [TAIL_FRACTION, 1 - TAIL_FRACTION])
    if low == high:
        return numbers
    return np.asarray(numbers.clip(low, high))

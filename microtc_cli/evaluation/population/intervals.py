"""The 95% intervals of shares, of means, and of the differences between two of them."""

import math

from microtc_cli.evaluation.population.results import Figure
from microtc_cli.processes import late_import

UPPER_PROBABILITY = 0.975  # a 95% interval leaves out 2.5% on each side


def student_quantile(size: float) -> float:
    """Return how many standard errors a 95% interval spans on each side, for a sample's size."""
    degrees_of_freedom = max(size - 1, 1)
    return float(late_import("scipy.special").stdtrit(degrees_of_freedom, UPPER_PROBABILITY))


def wilson_interval(share: float, effective_size: float, quantile: float) -> Figure:
    """Put Wilson's score interval around a share."""
    pseudo_share = quantile**2 / effective_size
    centre = (share + pseudo_share / 2) / (1 + pseudo_share)
    spread = pseudo_share * (share * (1 - share) + pseudo_share / 4)
    half_width = math.sqrt(spread) / (1 + pseudo_share)
    # Rounding must not put an end on the wrong side of a share of 0 or 1.
    low = min(centre - half_width, share)
    high = max(centre + half_width, share)
    return Figure(share, max(low, 0.0), min(high, 1.0))


def expected_half_width(n_labelled: int) -> float:
    """Return half the width of the interval from so many labels alone, at a share of .5."""
    if n_labelled < 1:
        return 0.5
    interval = wilson_interval(0.5, n_labelled, student_quantile(n_labelled))
    return interval.high - interval.value


def score_margin(variance: float, slope: float, effective_size: float, quantile: float) -> float:
    """Return the distance from a mean to one end of its score interval.

    Args:
        variance: That of a single value, as the sample shows it.
        slope: How fast the variance grows as the mean moves towards this end. With 0, the margin
            is Student's.
        effective_size: The number of independent values that the mean is worth.
        quantile: The number of standard errors.
    """
    scale = quantile**2 / effective_size
    shift = scale * slope / 2
    return shift + math.sqrt(shift**2 + scale * variance)


def difference_interval(first: Figure, second: Figure, correlation: float) -> Figure:
    """Subtract the first figure from the second, and combine their intervals by MOVER.

    Newcombe's method of variance estimates recovery keeps the asymmetry of both intervals.
    """
    difference = second.value - first.value
    below = _combined_margin(second.value - second.low, first.high - first.value, correlation)
    above = _combined_margin(second.high - second.value, first.value - first.low, correlation)
    return Figure(difference, difference - below, difference + above)


def limit_width(figure: Figure, max_width: float) -> Figure:
    """Shrink an interval towards its estimate, if it is wider than this."""
    width = figure.high - figure.low
    if width <= max_width:
        return figure
    scale = max_width / width
    below = scale * (figure.value - figure.low)
    above = scale * (figure.high - figure.value)
    return Figure(figure.value, figure.value - below, figure.value + above)


def _combined_margin(first: float, second: float, correlation: float) -> float:
    """Return the margin of a difference, from the margins of its two terms."""
    square = first**2 + second**2 - 2 * correlation * first * second
    return math.sqrt(max(square, 0.0))

"""Noticing a labelled sample that was clearly not drawn at random."""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from microtc_cli.arrays import Floats, Indices

# How often a random sample may be refused, over all its properties together.
FALSE_ALARM_RATE = 2e-4

# Each property is tested on its values and on its ranks, and each of those in both directions.
TESTS_PER_PROPERTY = 4


class Departure(NamedTuple):
    """A property in which a sample differs from everyone by more than luck explains."""

    name: str
    sample_mean: float
    population_mean: float


def find_departure(
    properties: Mapping[str, Floats], sample: Indices, weights: Floats
) -> Departure | None:
    """Return the property that shows most clearly that a sample is not random, if any does.

    Ranks show a departure in a property with a heavy tail, such as the length of a text. Values
    show one in a property that is high for few authors, such as the probability of a rare class.

    Args:
        properties: Each property's finite value for every author, shape (n_authors,).
        sample: The rows of the labelled authors.
        weights: How many authors each of them stands for. Only the ratios matter.
    """
    if len(sample) == 0 or not properties:
        return None
    weights = weights / weights.sum()
    tail_probability = FALSE_ALARM_RATE / (TESTS_PER_PROPERTY * len(properties))
    quantile = -NormalDist().inv_cdf(tail_probability)

    clearest = None
    largest_excess = 1.0
    for name, values in properties.items():
        distinct_values, counts = np.unique(values, return_counts=True)
        if len(distinct_values) < 2:
            continue
        sampled = distinct_values.searchsorted(values[sample])
        midranks = np.cumsum(counts) - counts / 2
        for scores in (distinct_values, midranks):
            excess = _excess(scores, counts, sampled, weights, quantile)
            if excess > largest_excess:
                largest_excess = excess
                clearest = Departure(name, float(weights @ values[sample]), float(values.mean()))
    return clearest


def _excess(
    scores: Floats, counts: Indices, sampled: Indices, weights: Floats, quantile: float
) -> float:
    """Return the gap between the sample's mean and everyone's, as a multiple of what luck allows.

    Args:
        scores: The distinct values of a property, or their ranks.
        counts: How many authors have each of them.
        sampled: Each labelled author's score, as an index into `scores`.
        weights: The labelled authors' weights, which add to 1.
        quantile: The number of standard errors that luck allows a normal mean.
    """
    n_authors = int(counts.sum())
    deviations = scores - np.average(scores, weights=counts)
    deviations /= np.abs(deviations).max()  # so that their cubes neither overflow nor vanish
    squares = deviations**2
    variance = float(counts @ squares) / (n_authors - 1)
    third_moment = float(counts @ (squares * np.abs(deviations))) / (n_authors - 1)

    # The largest weight bounds the error, however the variance is spread over the sampled groups.
    # An author who stands only for themselves adds no error.
    largest_weight = float(weights.max())
    standard_error = math.sqrt(variance * max(largest_weight - 1 / n_authors, 0.0))
    # Cornish and Fisher's term for skew allows for a few authors with rare, extreme values.
    skew_allowance = (quantile**2 - 1) / 6 * largest_weight * third_moment / variance

    gap = abs(float(weights @ deviations[sampled]))
    return gap / (quantile * standard_error + skew_allowance)

"""Limiting wild values of a numeric trait, such as an age of 999."""

import math

import numpy as np

from microtc_cli.arrays import Floats

_FEWEST_NUMBERS = 10  # fewer do not show what is usual
_RANGES_AWAY = 3


def winsorised(numbers: Floats) -> Floats:
    """Replace each outlier by the nearest value that is not one.

    An outlier lies outside the middle 90% of the numbers by more than three times their range.
    """
    if len(numbers) < _FEWEST_NUMBERS:
        return numbers
    ordered = np.sort(numbers)
    n_in_tail = math.ceil(len(numbers) / 20)
    low = ordered[n_in_tail]
    high = ordered[-1 - n_in_tail]
    if low == high:
        return numbers
    margin = _RANGES_AWAY * (high - low)
    inliers = ordered[(ordered >= low - margin) & (ordered <= high + margin)]
    return numbers.clip(inliers[0], inliers[-1])

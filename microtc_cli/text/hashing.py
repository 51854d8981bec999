"""64-bit hashes of many sequences at once.

A sequence's hash is the sum of its elements, each times a pseudo-random key for its position. Unlike the powers of
a polynomial hash, the keys share no structure, so long patterns such as Thue-Morse words do not collide.
"""

import numpy as np
from numpy.typing import NDArray

from microtc_cli.text.characters import Codes

Hashes = NDArray[np.uint64]


def _mix(values: Hashes) -> Hashes:
    """SplitMix64's finaliser: one-to-one, and every input bit reaches every output bit."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def _keys(count: int) -> Hashes:
    return _mix(np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)) | np.uint64(1)


_KEYS = _keys(1024)


def hash_spans(codes: Codes, starts: Codes) -> Hashes:
    """One hash for each span, which runs from its start to the next. The first starts at 0."""
    lengths = np.append(starts[1:], len(codes)) - starts
    longest = int(lengths.max())
    keys = _KEYS if longest <= len(_KEYS) else _keys(longest)
    products = keys.take(np.arange(len(codes)) - starts.repeat(lengths))
    products *= codes.view(np.uint64)
    sums = products.cumsum().take(starts + lengths - 1)
    sums[1:] -= sums[:-1].copy()
    return _mix(sums)


def hash_windows(units: Hashes, size: int, step: int) -> Hashes:
    """One hash for each window of `size` units that lie `step` apart."""
    count = max(len(units) - (size - 1) * step, 0)
    hashes: Hashes = units[:count] * _KEYS[0]
    for place in range(1, size):
        hashes += units[place * step : place * step + count] * _KEYS[place]
    return hashes

"""A random sample of a stream of authors, which does not depend on their order."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from microtc_cli.arrays import Indices


class SampleUpdate(NamedTuple):
    """How to bring an array with one entry for each sampled author up to date.

    Append the entries of `candidates` to it, and then take the entries at `kept`.

    Attributes:
        candidates: Those of the new authors who may enter the sample.
        kept: Indices into the old sample followed by the candidates.
    """

    candidates: Indices
    kept: Indices


class BottomKSample:
    """Keeps the k authors whose ids have the smallest hashes.

    A hash is as good as a random number, so this is a random sample. Unlike a reservoir sample, it
    is the same in whatever order or batches the authors arrive.
    """

    def __init__(self, size: int) -> None:
        """Start an empty sample of at most `size` authors."""
        self._size = size
        self._sorted_hashes = np.empty(0, int)

    def add(self, ids: Iterable[str]) -> SampleUpdate:
        """Offer more authors to the sample."""
        hashes = np.array([zlib.crc32(name.encode(errors="replace")) for name in ids], int)
        candidates = np.arange(len(hashes))
        if len(self._sorted_hashes) == self._size:
            candidates = np.flatnonzero(hashes <= self._sorted_hashes[-1])
        joined = np.concatenate([self._sorted_hashes, hashes[candidates]])
        kept = joined.argsort(kind="stable")[: self._size]
        self._sorted_hashes = joined[kept]
        return SampleUpdate(candidates, kept)

"""Finding the column of a term hash."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli.text.hashing import Hashes

Indices = NDArray[np.intp]

_END = np.array([2**64 - 1], np.uint64)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    terms: Hashes  # ascending, then _END, which stops every scan
    columns: NDArray[np.int32]  # several terms may share one

    @classmethod
    def of(cls, terms: Hashes, columns: NDArray[np.int32]) -> Self:
        return cls(np.concatenate([terms, _END]), columns)

    @cached_property
    def _buckets(self) -> tuple[np.uint64, NDArray[np.int32]]:
        """Hashes are uniform, so their top bits say where to start looking: many times faster than bisection."""
        bits = min(len(self.terms).bit_length() + 1, 23)
        shift = np.uint64(64 - bits)
        sizes = np.bincount((self.terms >> shift).view(np.int64))
        return shift, (sizes.cumsum() - sizes).astype(np.int32)

    @cached_property
    def _one_to_one(self) -> bool:
        return np.array_equal(self.columns, np.arange(len(self.columns), dtype=np.int32))

    def columns_at(self, places: Indices) -> Indices:
        return places if self._one_to_one else self.columns.take(places).astype(np.intp)

    def locate(self, terms: Hashes) -> tuple[Indices, NDArray[np.bool_]]:
        """Where each term is or would be among ours, and whether it is there."""
        shift, starts = self._buckets
        places = starts.take((terms >> shift).view(np.int64)).astype(np.intp)
        places += self.terms.take(places) < terms
        found = self.terms.take(places)
        behind = (found < terms).nonzero()[0]
        while len(behind):
            places[behind] += 1
            found[behind] = further = self.terms.take(places[behind])
            behind = behind[further < terms[behind]]
        return places, found == terms

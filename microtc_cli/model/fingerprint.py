"""Recognising the authors that a model was trained on, whatever they are called now."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Indices, Mask
from microtc_cli.data import Posts, in_batches
from microtc_cli.text.characters import all_composed

_LINES_KEPT = 3  # of each training author
_LINES_NEEDED = 2  # since two people may well have posted one line, such as a headline
_SHORTEST_LINE = 16  # in bytes. Anyone might write a shorter one


class _Lines(NamedTuple):
    """The lines of some authors' posts that are long enough to tell an author by.

    Attributes:
        hashes: Each line's length in the upper 32 bits, and its CRC-32 in the lower.
        authors: The index of each line's author, in ascending order.
    """

    hashes: NDArray[np.uint64]
    authors: Indices

    @classmethod
    def of(cls, texts: Sequence[Posts]) -> Self:
        """Hash the lines. They are the same whether an author's posts are apart or joined."""
        joined = all_composed(map("\n".join, texts))
        line_counts = [text.count("\n") + 1 for text in joined]
        lines = list(map(bytes.strip, "\n".join(joined).encode(errors="replace").split(b"\n")))
        lengths = np.fromiter(map(len, lines), np.uint64, len(lines))
        checksums = np.fromiter(map(zlib.crc32, lines), np.uint64, len(lines))
        is_long = lengths >= _SHORTEST_LINE
        hashes = lengths << np.uint64(32) | checksums
        return cls(hashes[is_long], np.repeat(np.arange(len(texts)), line_counts)[is_long])

    def longest(self, count: int) -> NDArray[np.uint64]:
        """Return the hashes of each author's longest lines."""
        order = np.lexsort([~self.hashes, self.authors])
        rank_within_author = np.arange(len(order)) - self.authors.searchsorted(self.authors)
        return self.hashes[order[rank_within_author < count]]


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """The hashes of each training author's longest lines.

    Attributes:
        hashes: The hashes, sorted. They do not say which belong to one author.
    """

    hashes: NDArray[np.uint64]

    @classmethod
    def of(cls, texts: Sequence[Posts]) -> Self:
        """Take the fingerprint of the training authors."""
        parts = [_Lines.of(batch).longest(_LINES_KEPT) for batch in in_batches(texts) if batch]
        return cls(np.unique(np.concatenate(parts)))

    def recognises(self, texts: Sequence[Posts]) -> Mask:
        """Tell for each author whether they have two of the lines, or their only line is one."""
        if not texts or not len(self.hashes):
            return np.zeros(len(texts), bool)
        lines = _Lines.of(texts)
        nearest = self.hashes.take(self.hashes.searchsorted(lines.hashes), mode="clip")
        is_known = nearest == lines.hashes
        n_lines = np.bincount(lines.authors, minlength=len(texts))
        n_known = np.bincount(lines.authors[is_known], minlength=len(texts))
        return np.asarray(n_known >= n_lines.clip(1, _LINES_NEEDED))

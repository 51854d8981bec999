"""Recognising the authors that a model was trained on, whatever they are called now."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli import kernel
from microtc_cli.arrays import Indices, Mask
from microtc_cli.data import Posts
from microtc_cli.processes import lazy
from microtc_cli.text.tokens import Batch, batches

_LINES_KEPT = 3  # of each training author
_LINES_NEEDED = 2  # since two people may well have posted one line, such as a headline
_SHORTEST_LINE = 16  # in bytes. Anyone might write a shorter one
_N_ENDINGS = 2**20


class _Lines(NamedTuple):
    """The lines of some authors' posts that are long enough to tell an author by.

    Attributes:
        hashes: Each line's length in the upper 32 bits, and its hash in the lower.
        authors: The index of each line's author, in ascending order.
    """

    hashes: NDArray[np.uint64]
    authors: Indices

    @classmethod
    def of(cls, batch: Batch) -> Self:
        """Hash the lines. They are the same whether an author's posts are apart or joined."""
        hashes, breaks_before = kernel.hash_lines(batch.text())
        is_long = hashes >> np.uint64(32) >= _SHORTEST_LINE
        posts = breaks_before[is_long] - 1  # the text starts with a break
        post_counts = list(map(len, batch.authors))
        author_of_post = np.repeat(np.arange(len(post_counts)), post_counts)
        return cls(hashes[is_long], author_of_post[posts])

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
        parts = [_Lines.of(batch).longest(_LINES_KEPT) for batch in batches(texts)]
        return cls(np.unique(np.concatenate(parts)))

    @lazy
    def _has_ending(self) -> Mask:
        """For each possible ending of a hash, whether one of ours has it."""
        has_ending = np.zeros(_N_ENDINGS, bool)
        has_ending[self.hashes % _N_ENDINGS] = True
        return has_ending

    def recognises(self, batch: Batch) -> Mask:
        """Tell for each author whether they have two of the lines, or their only line is one."""
        n_authors = len(batch.authors)
        lines = _Lines.of(batch)
        # One look at the table rules out most lines, which saves a binary search for each.
        is_known = self._has_ending[lines.hashes % _N_ENDINGS]
        candidates = lines.hashes[is_known]
        nearest = self.hashes.take(self.hashes.searchsorted(candidates), mode="clip")
        is_known[is_known] = nearest == candidates
        n_lines = np.bincount(lines.authors, minlength=n_authors)
        n_known = np.bincount(lines.authors[is_known], minlength=n_authors)
        return np.asarray(n_known >= n_lines.clip(1, _LINES_NEEDED))

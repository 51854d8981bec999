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
_CANDIDATE_LINES = 100  # their longest, from which those are chosen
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

    def longest(self, count: int) -> "_Lines":
        """Keep each author's longest distinct lines."""
        order = np.lexsort([~self.hashes, self.authors])
        hashes = self.hashes[order]
        is_first = np.ones(len(hashes), bool)
        is_first[1:] = (np.diff(hashes) != 0) | (np.diff(self.authors) != 0)
        return _Lines(hashes[is_first], self.authors[is_first]).first(count)

    def least_shared(self, count: int) -> "_Lines":
        """Keep each author's lines that the fewest others have, and of equals the first."""
        _, line_codes, n_authors = np.unique(self.hashes, return_inverse=True, return_counts=True)
        order = np.lexsort([n_authors[line_codes], self.authors])
        return _Lines(self.hashes[order], self.authors).first(count)

    def first(self, count: int) -> "_Lines":
        """Keep each author's first lines."""
        rank_within_author = np.arange(len(self.authors)) - self.authors.searchsorted(self.authors)
        is_kept = rank_within_author < count
        return _Lines(self.hashes[is_kept], self.authors[is_kept])


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """The hashes of a few long lines of each training author.

    Attributes:
        hashes: The hashes, sorted. They do not say which belong to one author.
    """

    hashes: NDArray[np.uint64]

    @classmethod
    def of(cls, texts: Sequence[Posts]) -> Self:
        """Take the fingerprint of the training authors.

        Apps post the same long lines for many people, so lines that others have too come last.
        """
        hashes = []
        authors = []
        first_author = 0
        for batch in batches(texts):
            lines = _Lines.of(batch).longest(_CANDIDATE_LINES)
            hashes.append(lines.hashes)
            authors.append(first_author + lines.authors)
            first_author += len(batch.authors)
        candidates = _Lines(np.concatenate(hashes), np.concatenate(authors))
        return cls(np.unique(candidates.least_shared(_LINES_KEPT).hashes))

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

"""Finding authors who are near copies of each other, in linear time and memory."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from microtc_cli import kernel
from microtc_cli.data import Posts
from microtc_cli.processes import late_import
from microtc_cli.text.characters import folding

Indices = NDArray[np.intp]

_RUN, _HASHES = 14, 128  # letters behind a hash, and hashes kept for an author
_FEW_USERS, _LEAST_SHARED = 5, 8
_MOST_OF_THE_TEXT, _RARE_OF_THE_SMALLER, _RARE_OF_THE_LARGER = 0.7, 0.3, 0.1


def _joined(posts: Posts) -> str:
    return chr(kernel.BREAK).join(
        [post[3:].partition(" ")[2] if post[:4] == "RT @" else post for post in posts]
    )


def _neighbours(
    hashes: NDArray[np.uint32], owners: NDArray[np.uint32], authors: int
) -> tuple[Indices, ...]:
    """Each user of a hash meets the next one. Gives the pairs, how often they met, and how often on a rare hash."""
    entries = hashes.astype(np.uint64) << np.uint64(32) | owners
    entries.sort()
    hashes, owners = (entries >> np.uint64(32)).astype(np.uint32), entries.astype(np.uint32)
    met = (hashes[1:] == hashes[:-1]).nonzero()[0]
    _, meetings = np.unique(hashes[met], return_counts=True)
    # A phrase that a quarter of the authors use is the corpus's own template.
    rare, telling = (
        np.repeat(meetings < most, meetings) for most in (_FEW_USERS, max(20, authors // 4))
    )
    pairs = owners[met].astype(np.intp) * authors + owners[met + 1]
    found, shared = np.unique(pairs[telling], return_counts=True)
    rarely = np.bincount(found.searchsorted(np.sort(pairs[rare])), minlength=len(found))
    return found // authors, found % authors, shared, rarely


def _pairs(texts: Sequence[Posts]) -> tuple[Indices, Indices]:
    """Pairs of authors who have most of their text in common, or a good part that few others have.

    Case, spaces, punctuation, accents and a retweet's prefix make no difference. Chains of pairs stand for a group.
    """
    hashes, sizes = kernel.sketches(map(_joined, texts), folding(True, True, True), _RUN, _HASHES)
    if not len(hashes):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    ends = sizes.cumsum()
    digests = np.diff(
        np.concatenate([np.zeros(1, np.uint64), (hashes.astype(np.uint64) ** 2).cumsum()])[
            [0, *ends]
        ]
    )
    order = np.lexsort(
        [digests, sizes]
    )  # so that the same texts are neighbours, and like ones often
    first, second, shared, rarely = _neighbours(
        hashes, order.argsort().astype(np.uint32).repeat(sizes), len(texts)
    )
    first, second = order[first], order[second]

    # A full sketch holds only the hashes up to some limit, so a pair is compared below the lower of its limits.
    limits = np.where(sizes == _HASHES, hashes[ends - 1] + 1.0, 2**31)
    seen = [
        sizes[own] * np.minimum(limits[first], limits[second]) / limits[own]
        for own in (first, second)
    ]
    smaller, larger = np.minimum(*seen), np.maximum(*seen)
    needed = np.maximum(
        np.maximum(_RARE_OF_THE_SMALLER * smaller, _RARE_OF_THE_LARGER * larger), _LEAST_SHARED
    )
    near = (shared >= _MOST_OF_THE_TEXT * larger) | (rarely >= needed)
    same = (digests[order[1:]] == digests[order[:-1]]) & (sizes[order[:-1]] > 0)
    return np.concatenate([first[near], order[:-1][same]]), np.concatenate(
        [second[near], order[1:][same]]
    )


def find_copies(texts: Sequence[Posts]) -> Indices:
    """For each author, the first of those who are near copies of each other."""
    sparse, csgraph = late_import("scipy.sparse"), late_import("scipy.sparse.csgraph")
    first, second = _pairs(texts)
    links = sparse.coo_array((np.ones(len(first), bool), (first, second)), (len(texts),) * 2)
    return renumbered(csgraph.connected_components(links, directed=False)[1])


def renumbered(values: Indices) -> Indices:
    """Each value's first place in the list: the same grouping, whatever the groups were called."""
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    return first[inverse]

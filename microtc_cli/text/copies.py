"""Finding authors who are near copies of each other, without comparing all pairs.

Copies must share a cross-validation fold, or a model would be tested on text that it has learned.
They are found in four steps:

1. *Shingling.* An author's text becomes a set of hashes: of its runs of 14 letters, and of each
   whole post. Case, spaces, punctuation, accents and a retweet's prefix make no difference.
2. *Bottom-k sketches* (MinHash with one hash function). Only each author's smallest hashes are
   kept. They are a random sample of the text, and like texts get like samples.
3. *An inverted index* lists the authors who have each hash. Each of them is paired only with the
   next in the list, so there are no more pairs than hashes. A pair that shares enough is linked.
4. *Connected components* turn the chains of links into groups.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli import kernel
from microtc_cli.arrays import Floats, Indices
from microtc_cli.data import Posts
from microtc_cli.processes import late_import
from microtc_cli.text.characters import folding_table
from microtc_cli.text.items import POST_BREAK

_SHINGLE_LENGTH = 14  # in letters: about three words, which strangers seldom have in common
_SKETCH_SIZE = 128  # hashes for each author, which measure an overlap to within a few percent
_HASH_RANGE = 2**31  # the kernel's hashes lie below this

# A hash is rare if at most this many authors have it.
_MAX_AUTHORS_OF_RARE_HASH = 5

# A phrase that over a quarter of the authors use is the corpus's own template, and is ignored.
# In a small corpus, so few authors could well be copies, so a template also needs more than 20.
_TEMPLATE_SHARE = 0.25
_MIN_TEMPLATE_AUTHORS = 20

# Two authors are near copies if they have most of the larger text in common ...
_MIN_SHARE_OF_LARGER = 0.7
# ... or if the rare hashes that they have in common reach all three of these.
_MIN_RARE_SHARE_OF_SMALLER = 0.3
_MIN_RARE_SHARE_OF_LARGER = 0.1  # so that quoting a short text does not make a copy of it
_MIN_RARE_HASHES = 8  # so that a phrase in common does not join two short texts

_RETWEET_PREFIX = "RT @"


class _Sketches(NamedTuple):
    """The bottom-k sketches of all authors.

    Attributes:
        hashes: Each author's hashes in ascending order, one author after another.
        sizes: How many hashes each author has, with shape (n_authors,).
    """

    hashes: NDArray[np.uint32]
    sizes: Indices


class _Pairs(NamedTuple):
    """Pairs of authors, as two arrays of row numbers with shape (n_pairs,)."""

    first: Indices
    second: Indices


class _Overlaps(NamedTuple):
    """Pairs of authors who are neighbours in the inverted index.

    Attributes:
        pairs: The pairs.
        n_shared: For each pair, on how many hashes they are neighbours, templates aside.
        n_rare: How many of those hashes are rare.
    """

    pairs: _Pairs
    n_shared: Indices
    n_rare: Indices


def find_copies(texts: Sequence[Posts]) -> Indices:
    """Group the authors who are near copies of each other.

    Args:
        texts: Each author's posts.

    Returns:
        For each author, the row of the first author in their group, with shape (n_authors,).
        An author without a copy has their own row.
    """
    links = _link_copies(_sketch(texts))
    return first_occurrences(_connected_components(links, len(texts)))


def first_occurrences(values: Indices) -> Indices:
    """Replace each value by the place where it first occurs: [7, 3, 7, 5] gives [0, 1, 0, 3].

    So one grouping always gets the same numbers, whatever its groups were called.
    """
    _, first_places, inverse = np.unique(values, return_index=True, return_inverse=True)
    return first_places[inverse]


def _without_retweet_prefix(post: str) -> str:
    """Turn "RT @name: text" into "text"."""
    _name, _space, text = post.removeprefix(_RETWEET_PREFIX).partition(" ")
    return text


def _text_to_sketch(posts: Posts) -> str:
    """Join an author's posts, with each retweet as its original was written."""
    originals = [
        _without_retweet_prefix(post) if post.startswith(_RETWEET_PREFIX) else post
        for post in posts
    ]
    return POST_BREAK.join(originals)


def _sketch(texts: Sequence[Posts]) -> _Sketches:
    """Shingle each author's text, and keep the smallest hashes."""
    fold = folding_table(lowercase=True, strip_diacritics=True, strip_punctuation=True)
    joined_texts = map(_text_to_sketch, texts)
    hashes, sizes = kernel.sketches(joined_texts, fold, _SHINGLE_LENGTH, _SKETCH_SIZE)
    return _Sketches(hashes, sizes)


def _link_copies(sketches: _Sketches) -> _Pairs:
    """Find enough pairs of copies that every group is held together by a chain of them."""
    if len(sketches.hashes) == 0:
        nobody = np.empty(0, np.intp)
        return _Pairs(nobody, nobody)

    # In this order, identical sketches are neighbours, and like ones often are.
    fingerprints = _fingerprints(sketches)
    order = np.lexsort([fingerprints, sketches.sizes])

    near = _near_pairs(sketches, _count_overlaps(sketches, order))
    identical = _identical_pairs(sketches, fingerprints, order)
    return _Pairs(
        first=np.concatenate([near.first, identical.first]),
        second=np.concatenate([near.second, identical.second]),
    )


def _fingerprints(sketches: _Sketches) -> NDArray[np.uint64]:
    """Reduce each sketch to one number: the sum of the squares of its hashes, modulo 2⁶⁴."""
    running_sums = np.zeros(len(sketches.hashes) + 1, np.uint64)
    squares = sketches.hashes.astype(np.uint64) ** 2
    np.cumsum(squares, out=running_sums[1:])
    ends = sketches.sizes.cumsum()
    starts = ends - sketches.sizes
    return np.asarray(running_sums[ends] - running_sums[starts])


def _identical_pairs(
    sketches: _Sketches, fingerprints: NDArray[np.uint64], order: Indices
) -> _Pairs:
    """Pair the neighbours in `order` who have the same sketch, unless it is empty.

    This also finds a text that is repeated so often that it passes for a template.
    """
    first = order[:-1]
    second = order[1:]
    is_identical = fingerprints[first] == fingerprints[second]
    is_identical &= sketches.sizes[first] > 0
    return _Pairs(first[is_identical], second[is_identical])


def _inverted_index(
    sketches: _Sketches, order: Indices
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """List every hash of every author, sorted by hash and then by the author's rank in `order`.

    Returns:
        The hash and the author's rank for each entry, both with the shape of `sketches.hashes`.
    """
    rank_of_author = order.argsort().astype(np.uint32)
    # With the hash in the upper half of a 64-bit number and the rank in the lower, one plain sort
    # orders by both.
    half = np.uint64(32)
    entries = sketches.hashes.astype(np.uint64) << half
    entries |= rank_of_author.repeat(sketches.sizes)
    entries.sort()
    hashes = (entries >> half).astype(np.uint32)
    ranks = entries.astype(np.uint32)
    return hashes, ranks


def _count_overlaps(sketches: _Sketches, order: Indices) -> _Overlaps:
    """Pair each author who has a hash with the next who has it, and count each pair's meetings."""
    n_authors = len(order)
    hashes, ranks = _inverted_index(sketches, order)

    # A meeting is an entry with the same hash as the next. A hash of n authors has n - 1 of them.
    meetings = np.flatnonzero(hashes[:-1] == hashes[1:])
    _, meetings_per_hash = np.unique(hashes[meetings], return_counts=True)
    authors_per_hash = meetings_per_hash + 1
    template_limit = max(_MIN_TEMPLATE_AUTHORS, int(_TEMPLATE_SHARE * n_authors))
    is_template = np.repeat(authors_per_hash > template_limit, meetings_per_hash)
    is_rare = np.repeat(authors_per_hash <= _MAX_AUTHORS_OF_RARE_HASH, meetings_per_hash)

    # A pair of ranks is coded as one number, so that `unique` can count the pairs.
    pair_of_meeting = ranks[meetings].astype(np.intp) * n_authors + ranks[meetings + 1]
    pair_codes, n_shared = np.unique(pair_of_meeting[~is_template], return_counts=True)
    rare_codes = np.sort(pair_of_meeting[is_rare])  # sorted keys are looked up much faster
    n_rare = np.bincount(pair_codes.searchsorted(rare_codes), minlength=len(pair_codes))

    first_ranks, second_ranks = np.divmod(pair_codes, n_authors)
    pairs = _Pairs(order[first_ranks], order[second_ranks])
    return _Overlaps(pairs, n_shared, n_rare)


def _comparable_sizes(sketches: _Sketches, pairs: _Pairs) -> tuple[Floats, Floats]:
    """Estimate how many of each author's hashes could show up in their partner's sketch.

    A full sketch holds only the hashes below some limit, which is lower the longer the text is.
    So a pair can be compared only below the lower of its two limits.

    Returns:
        The smaller and the larger of each pair's two estimates, both with shape (n_pairs,).
    """
    sizes = sketches.sizes
    largest_hashes = sketches.hashes[sizes.cumsum() - 1]
    limits = np.where(sizes == _SKETCH_SIZE, largest_hashes + 1.0, _HASH_RANGE)

    first, second = pairs
    common_limits = np.minimum(limits[first], limits[second])
    first_sizes = sizes[first] * common_limits / limits[first]
    second_sizes = sizes[second] * common_limits / limits[second]
    return np.minimum(first_sizes, second_sizes), np.maximum(first_sizes, second_sizes)


def _near_pairs(sketches: _Sketches, overlaps: _Overlaps) -> _Pairs:
    """Keep the pairs who share most of their text, or a good part that few others have."""
    pairs, n_shared, n_rare = overlaps
    smaller, larger = _comparable_sizes(sketches, pairs)
    shares_most = n_shared >= _MIN_SHARE_OF_LARGER * larger
    shares_rare_text = (
        (n_rare >= _MIN_RARE_SHARE_OF_SMALLER * smaller)
        & (n_rare >= _MIN_RARE_SHARE_OF_LARGER * larger)
        & (n_rare >= _MIN_RARE_HASHES)
    )
    is_near = shares_most | shares_rare_text
    return _Pairs(pairs.first[is_near], pairs.second[is_near])


def _connected_components(links: _Pairs, n_authors: int) -> Indices:
    """Give all authors who are joined by a chain of links one number, with shape (n_authors,)."""
    sparse = late_import("scipy.sparse")
    csgraph = late_import("scipy.sparse.csgraph")
    edges = np.ones(len(links.first), bool)
    graph = sparse.coo_array((edges, (links.first, links.second)), shape=(n_authors, n_authors))
    _, component_of_author = csgraph.connected_components(graph, directed=False)
    return np.asarray(component_of_author)

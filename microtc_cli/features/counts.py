"""The author-by-term matrix of one tokenizer."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from microtc_cli.features.vocabulary import Vocabulary
from microtc_cli.text.hashing import Hashes
from microtc_cli.text.items import Marked
from microtc_cli.text.normalise import Normalisation, normalise
from microtc_cli.text.tokens import Bag, Tokenizer, Tokens


@dataclass(frozen=True, eq=False)
class Counts:
    """Terms that one author alone uses, equally often, would have identical columns, so they share one.

    Scaling that column by the root of its size keeps every length and inner product, and so the SVM's solution.
    """

    matrix: csr_array
    sizes: NDArray[np.float32]  # how many terms each column stands for

    @property
    def nbytes(self) -> int:
        return int(self.matrix.data.nbytes + self.matrix.indices.nbytes + self.sizes.nbytes)


class Bags:
    """Many authors' bags, end to end in two buffers. Thousands of small arrays would pin their memory in the heap."""

    def __init__(self) -> None:
        self._terms, self._counts, self._ends = bytearray(), bytearray(), [0]

    def append(self, bag: Bag) -> None:
        self._terms += bag.terms.data
        self._counts += bag.counts.data
        self._ends.append(self._ends[-1] + len(bag.terms))

    @property
    def terms(self) -> Hashes:
        return np.frombuffer(self._terms, np.uint64)

    def __iter__(self) -> Iterator[Bag]:
        terms, counts = self.terms, np.frombuffer(self._counts, np.float32)
        return (Bag(terms[start:end], counts[start:end]) for start, end in pairwise(self._ends))


def collect_bags(
    authors: Iterable[Marked], options: Normalisation, tokenizers: Collection[Tokenizer]
) -> dict[Tokenizer, Bags]:
    bags = {tokenizer: Bags() for tokenizer in tokenizers}
    for author in authors:
        tokens = Tokens(normalise(author, options))
        for tokenizer, collected in bags.items():
            collected.append(tokens.bag(tokenizer))
    return bags


def _used_by(bags: Bags, authors: int) -> Vocabulary:
    """The terms in at least so many bags."""
    pool = np.sort(bags.terms)
    heads = pool[: max(len(pool) - authors + 1, 0)]
    wanted = heads == pool[authors - 1 :]
    wanted[1:] &= heads[1:] != heads[:-1]
    terms = heads.compress(wanted)
    return Vocabulary.of(terms, np.arange(len(terms), dtype=np.int32))


class Tally:
    """Builds the counts, and on request the vocabulary behind them."""

    def __init__(self, bags: Bags, min_authors: int) -> None:
        self._shared = _used_by(bags, max(min_authors, 2))
        width = len(self._shared.columns)
        self._private: list[tuple[Hashes, NDArray[np.float32], NDArray[np.float32], int]] = []
        columns, data = np.empty(len(bags.terms), np.int32), np.empty(len(bags.terms), np.float32)
        sizes, ends = [np.ones(width, np.float32)], [0]
        for terms, counts in bags:
            places, known = self._shared.locate(terms)
            at = known.nonzero()[0]
            start, end = ends[-1], ends[-1] + len(at)
            columns[start:end], data[start:end] = places.take(at), counts.take(at)
            if min_authors == 1:
                at = (~known).nonzero()[0]
                own = counts.take(at)
                histogram = np.bincount(own.astype(np.intp))
                values = histogram.nonzero()[0]
                start, end = end, end + len(values)
                columns[start:end], data[start:end] = np.arange(width, width + len(values)), values
                sizes.append(histogram[values].astype(np.float32))
                self._private.append((terms.take(at), own, values.astype(np.float32), width))
                width += len(values)
            ends.append(end)
        columns.resize(ends[-1], refcheck=False)
        data.resize(ends[-1], refcheck=False)
        pointers = np.array(ends, np.int32 if ends[-1] < 2**31 else np.int64)
        self.counts = Counts(csr_array((data, columns, pointers), shape=(len(ends) - 1, width)), np.concatenate(sizes))

    def vocabulary(self) -> Vocabulary:
        terms, columns = [self._shared.terms[:-1]], [self._shared.columns]
        for own_terms, counts, values, first in self._private:
            terms.append(own_terms)
            columns.append((first + values.searchsorted(counts)).astype(np.int32))
        merged = np.concatenate(terms)
        order = merged.argsort()
        return Vocabulary.of(merged[order], np.concatenate(columns)[order])

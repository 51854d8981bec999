"""The author-by-term matrix of one tokenizer."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from microtc_cli.model.vocabulary import Vocabulary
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


def collect_bags(
    authors: Iterable[Marked], options: Normalisation, tokenizers: Collection[Tokenizer]
) -> dict[Tokenizer, list[Bag]]:
    bags: dict[Tokenizer, list[Bag]] = {tokenizer: [] for tokenizer in tokenizers}
    for author in authors:
        tokens = Tokens(normalise(author, options))
        for tokenizer, collected in bags.items():
            collected.append(tokens.bag(tokenizer))
    return bags


def _used_by(bags: list[Bag], authors: int) -> Hashes:
    """The terms in at least so many bags."""
    pool = np.concatenate([bag.terms for bag in bags])
    pool.sort()
    heads = pool[: max(len(pool) - authors + 1, 0)]
    wanted = heads == pool[authors - 1 :]
    wanted[1:] &= heads[1:] != heads[:-1]
    return np.compress(wanted, heads)


class Tally:
    """Builds the counts, and on request the vocabulary behind them."""

    def __init__(self, bags: list[Bag], min_authors: int) -> None:
        shared = _used_by(bags, max(min_authors, 2))
        width = len(shared)
        self._shared = Vocabulary.of(shared, np.arange(width, dtype=np.int32))
        self._private: list[tuple[Hashes, NDArray[np.float32], NDArray[np.float32], int]] = []
        room = sum(len(bag.terms) for bag in bags)
        columns, data = np.empty(room, np.int32), np.empty(room, np.float32)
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
        self.counts = Counts(csr_array((data, columns, pointers), shape=(len(bags), width)), np.concatenate(sizes))

    def vocabulary(self) -> Vocabulary:
        terms, columns = [self._shared.terms[:-1]], [self._shared.columns]
        for own_terms, counts, values, first in self._private:
            terms.append(own_terms)
            columns.append((first + values.searchsorted(counts)).astype(np.int32))
        merged = np.concatenate(terms)
        order = merged.argsort()
        return Vocabulary.of(merged[order], np.concatenate(columns)[order])

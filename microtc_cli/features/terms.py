"""Counts of terms: those of the training authors, and other authors' in the vocabulary that a model knows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.features.specs import Arrays, FittedFeatures
from microtc_cli.kernel import Counter, Counts, Lookup
from microtc_cli.processes import lazy
from microtc_cli.text.normalise import Normalisation
from microtc_cli.text.tokens import BATCH_SIZE, Batch, Tokenizer


@dataclass(frozen=True, eq=False)
class Vocabulary:
    terms: NDArray[np.uint64]
    columns: NDArray[np.int32]  # several terms may share one
    width: int

    @lazy
    def lookup(self) -> Lookup:
        return Lookup(self.terms, self.columns, self.width)

    def features(self, batch: Batch, source: "TermSpec") -> Counts:
        return self.lookup.count(batch.tokens(source.text), source.tokenizer.window)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """The first terms have the columns 0, 1, 2 and so on, and those are left out."""
        first_other = np.r_[self.columns != np.arange(len(self.columns)), True].argmax()
        return {"terms": self.terms, "columns": self.columns[first_other:]}

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.terms, self.columns, self.width)


class _Counting:
    def __init__(self, source: "TermSpec", for_search: bool) -> None:
        self._source, self._for_search, self._counter = (
            source,
            for_search,
            Counter(source.tokenizer.window),
        )

    def add(self, batch: Batch) -> None:
        self._counter.add(batch.tokens(self._source.text))

    def finish(self) -> FittedFeatures:
        counts, terms, columns = self._counter.finish(min(self._source.min_authors, 2**31))
        if self._for_search:  # a term that one author alone uses can never score another
            shared = counts.width - len(counts.shared_sizes())
            terms, columns = terms[:shared].copy(), columns[:shared].copy()
        return FittedFeatures(
            counts, Vocabulary(terms, columns, counts.width), 6 * counts.entries + 28 * len(terms)
        )


class TermSpec(NamedTuple):
    """A source: all that a set of terms depends on."""

    text: Normalisation
    tokenizer: Tokenizer
    min_authors: int

    @property
    def batch_size(self) -> int:
        return BATCH_SIZE

    def learning(self, for_search: bool) -> _Counting:
        return _Counting(self, for_search)

    def load(self, arrays: Arrays, width: int) -> Vocabulary:
        terms, last = arrays("terms", np.uint64), arrays("columns", np.int32)
        if len(terms) < width:
            raise ValueError("a column has no term")
        vocabulary = Vocabulary(
            terms, np.r_[np.arange(len(terms) - len(last), dtype=np.int32), last], width
        )
        _ = vocabulary.lookup  # which checks the columns
        return vocabulary

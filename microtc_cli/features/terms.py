"""Counts of terms, as a kind of feature (see `specs.py`).

A *term* is a distinct token, known by its 64-bit hash. Most terms are used by one training author
alone. Those that the same author uses equally often would have identical columns, so they are
merged into one. These *merged columns* come last, and `Counts.shared_sizes` says how many terms
each stands for.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.features.specs import Arrays, FittedFeatures
from microtc_cli.kernel import Counter, Counts, Lookup
from microtc_cli.processes import lazy
from microtc_cli.text.normalise import TextForm
from microtc_cli.text.tokens import BATCH_SIZE, Batch, Tokenizer

_MAX_MIN_AUTHORS = 2**31  # a config may ask for any number, and the kernel takes 32 bits

_BYTES_PER_COUNT = 6  # a column of 4 bytes, and a level of 2
_BYTES_PER_TERM = 28  # a hash of 8 bytes, a column of 4, and about 16 in the look-up table


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The terms that a model knows: the featuriser of a `TermSpec`.

    Attributes:
        terms: The hash of each term, with shape (n_terms,).
        columns: The column of each term, with shape (n_terms,). Several terms may share one.
        width: The number of columns.
    """

    terms: NDArray[np.uint64]
    columns: NDArray[np.int32]
    width: int

    @lazy
    def lookup(self) -> Lookup:
        """Build the kernel's hash table of the terms. It refuses a column that is out of range."""
        return Lookup(self.terms, self.columns, self.width)

    def features(self, batch: Batch, spec: "TermSpec") -> Counts:
        """Count each author's known terms. Other terms are ignored."""
        tokens = batch.tokens(spec.text)
        return self.lookup.count(tokens, spec.tokenizer.window)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays to save. The leading columns 0, 1, 2 and so on are left out."""
        is_in_sequence = self.columns == np.arange(len(self.columns))
        n_implied = len(self.columns) if is_in_sequence.all() else int(is_in_sequence.argmin())
        return {"terms": self.terms, "columns": self.columns[n_implied:]}

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the arrays without the hash table, which is built again when it is needed."""
        return Vocabulary, (self.terms, self.columns, self.width)


class _TermFitter:
    """Counts the terms of the training authors, and learns the vocabulary on the way."""

    def __init__(self, spec: "TermSpec", *, for_search: bool) -> None:
        """Start with no authors."""
        self._spec = spec
        self._for_search = for_search
        self._counter = Counter(spec.tokenizer.window)

    def add(self, batch: Batch) -> None:
        """Count the terms of the next authors."""
        self._counter.add(batch.tokens(self._spec.text))

    def finish(self) -> FittedFeatures:
        """Drop the terms that too few authors use, and return the counts and the vocabulary."""
        min_authors = min(self._spec.min_authors, _MAX_MIN_AUTHORS)
        counts, terms, columns = self._counter.finish(min_authors)
        if self._for_search:
            # A term that one author alone uses can never score a held-out author. Copying the
            # other terms lets the long arrays be freed.
            n_unmerged = counts.width - len(counts.shared_sizes())
            terms = terms[:n_unmerged].copy()
            columns = columns[:n_unmerged].copy()
        vocabulary = Vocabulary(terms, columns, counts.width)
        nbytes = _BYTES_PER_COUNT * counts.entries + _BYTES_PER_TERM * len(terms)
        return FittedFeatures(counts, vocabulary, nbytes)


class TermSpec(NamedTuple):
    """The feature spec for the counts of one tokenizer's terms.

    Attributes:
        text: How the posts are normalised.
        tokenizer: How they are cut into tokens.
        min_authors: A term is kept if at least this many training authors use it.
    """

    text: TextForm
    tokenizer: Tokenizer
    min_authors: int

    @property
    def batch_size(self) -> int:
        """How many characters a batch should have."""
        return BATCH_SIZE

    def new_fitter(self, for_search: bool) -> _TermFitter:
        """Start counting the training authors' terms."""
        return _TermFitter(self, for_search=for_search)

    def load(self, arrays: Arrays, width: int) -> Vocabulary:
        """Rebuild a vocabulary from what `Vocabulary.arrays` gave, or raise ValueError."""
        terms = arrays("terms", np.uint64)
        saved_columns = arrays("columns", np.int32)
        if len(terms) < width:
            raise ValueError("a column has no term")
        implied_columns = np.arange(len(terms) - len(saved_columns), dtype=np.int32)
        columns = np.concatenate([implied_columns, saved_columns])
        vocabulary = Vocabulary(terms, columns, width)
        _ = vocabulary.lookup  # built at once, so that bad columns are reported as a bad file
        return vocabulary

"""The weightings, which turn counts of terms into the vectors that an SVM reads.

A coordinate of an author's vector is the product of three factors:

    local value     from how often this author uses the term      `Weighting.local`
    term weight     from the training authors                     `Weighting.fit`
    scale           from the length of the author's vector        `Weighting.norm`

The kernel multiplies them as it goes, so the vectors are never stored. It keeps each count as a
*level*: a 16-bit index into the table `Counts.levels()`, which for a small count is the count
itself. Nothing is lost. A `View` reads some rows of the counts with another value for each level.
`docs/method.md` has the formulas.
"""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from microtc_cli import kernel
from microtc_cli.arrays import Floats, Indices, Mask, Values
from microtc_cli.kernel import Counts, View
from microtc_cli.processes import lazy

# As in "entropy+3" or "blend+0.5". The digits are limited, so that a name reads back as written.
_SMOOTHED_NAME = r"(?P<scheme>entropy|blend)\+(?P<smoothing>[0-9]{1,9}(?:\.[0-9]{1,4})?)"

# A count below this is its own level. Most batches have no higher one, and share a single table.
_N_SMALL_COUNTS = 256


def presence(counts: Counts, rows: Indices) -> View:
    """View these rows with a 1 wherever an author uses a term, however often."""
    return View(counts, rows, np.ones_like(counts.levels()))


def column_sizes(counts: Counts) -> Values:
    """Return how many terms each column stands for (see `terms.py`), with shape (width,)."""
    shared_sizes = counts.shared_sizes()
    single_terms = np.ones(counts.width - len(shared_sizes), np.float32)
    return np.concatenate([single_terms, shared_sizes])


def memberships(rows: Indices, labels: Indices | Mask) -> tuple[Indices, Indices]:
    """Return an author's row and a class's code, for each time that an author is in a class.

    With an indicator matrix, each label is a class, and the authors without any form a last one.
    """
    if labels.ndim == 1:
        return rows, np.asarray(labels, np.intp)
    has_none = ~labels.any(axis=1)
    authors, classes = np.nonzero(np.column_stack([labels, has_none]))
    return rows[authors], classes


class Scheme(StrEnum):
    """A family of weightings. `freq`, `tfidf` and `entropy` are those of the µTC paper."""

    FREQ = "freq"  # the count
    TFIDF = "tfidf"  # the count, times ln(N / df)
    IDF = "idf"  # 1 + ln(count), times a smoothed idf
    ENTROPY = "entropy"  # how unevenly the classes use the term, whatever the count
    BLEND = "blend"  # 1 + ln(count), times a mix of the idf and the entropy weight


# These take the logarithm of a count, and scale each tokenizer's block to the same length.
_SUBLINEAR_SCHEMES = (Scheme.IDF, Scheme.BLEND)


@dataclass(frozen=True)
class Weighting:
    """A way to weight counts.

    Attributes:
        scheme: Its family.
        smoothing: For `entropy` and `blend`, what is added to a term's count in each class.
    """

    scheme: Scheme
    smoothing: float | None = None

    @classmethod
    def parse(cls, name: str) -> Self:
        """Read a name such as `tfidf` or `entropy+3`, or raise ValueError."""
        if match := re.fullmatch(_SMOOTHED_NAME, name):
            return cls(Scheme(match["scheme"]), float(match["smoothing"]))
        if name not in (Scheme.FREQ, Scheme.TFIDF, Scheme.IDF):
            raise ValueError(name)
        return cls(Scheme(name))

    def __str__(self) -> str:
        """Return the name that `parse` reads."""
        if self.smoothing is None:
            return self.scheme.value
        return f"{self.scheme}+{self.smoothing:.13g}"

    def local(self, counts: Values) -> Values:
        """Return the local value of each of these counts, which are at least 1.

        The paper's `tfidf` also divides by the author's largest count. That is left out, because
        scaling the vector to unit length undoes it.
        """
        if self.scheme == Scheme.ENTROPY:
            return np.ones_like(counts)
        if self.scheme in _SUBLINEAR_SCHEMES:
            return np.log(counts) + np.float32(1)
        return counts

    @lazy
    def _values_of_small_counts(self) -> Values:
        """Tabulate the local values of the small counts. Level 0 is unused, and is given 1."""
        small_counts = np.arange(_N_SMALL_COUNTS, dtype=np.float32)
        return self.local(small_counts.clip(min=1))

    def values(self, counts: Counts) -> Values:
        """Return the local value of each level of these counts."""
        if counts.highest < _N_SMALL_COUNTS:
            return self._values_of_small_counts
        return self.local(counts.levels())

    @lazy
    def norm(self) -> int:
        """Return the kernel's code for how an author's vector is scaled."""
        if self.scheme == Scheme.ENTROPY:
            return kernel.NO_NORM
        if self.scheme in _SUBLINEAR_SCHEMES:
            return kernel.OWN_LENGTH  # each tokenizer's block is scaled by its own length
        return kernel.JOINT_LENGTH  # all blocks together are scaled to unit length

    def view(self, counts: Counts, rows: Indices) -> View:
        """View these rows with local values in place of the counts."""
        return View(counts, rows, self.values(counts))

    def fit(
        self, counts: Counts, rows: Indices, labels: Indices | Mask, min_authors: float
    ) -> Values:
        """Learn the term weights from some training authors.

        Args:
            counts: The counts of one tokenizer's terms.
            rows: The authors to learn from, with shape (n_authors,).
            labels: The code of each of those authors' class, with shape (n_authors,). Or an
                indicator matrix of their labels, with shape (n_authors, n_labels).
            min_authors: A term that fewer of those authors use gets the weight 0.

        Returns:
            The weight of each column, with shape (width,).
        """
        # For each column: how many authors use it, and the sum of their squared local values.
        document_frequency, sum_of_squares = self.view(counts, rows).usage().T
        is_kept = document_frequency >= min_authors

        match self.scheme:
            case Scheme.FREQ:
                return np.asarray(is_kept, np.float32)
            case Scheme.TFIDF:
                weights = _plain_idf(document_frequency, len(rows))
            case Scheme.IDF:
                weights = _smoothed_idf(document_frequency, len(rows))
            case Scheme.ENTROPY:
                member_rows, classes = memberships(rows, labels)
                raw_counts = View(counts, member_rows, counts.levels())
                weights = self._entropy_weights(raw_counts, classes)
            case Scheme.BLEND:
                idf = _smoothed_idf(document_frequency, len(rows))
                member_rows, classes = memberships(rows, labels)
                entropy_weights = self._entropy_weights(presence(counts, member_rows), classes)
                energy = sum_of_squares * is_kept * column_sizes(counts)
                weights = _blend(idf, entropy_weights, energy)
        return np.asarray(is_kept * weights, np.float32)

    def _entropy_weights(self, view: View, labels: Indices) -> Floats:
        """Measure how unevenly each column's sum is spread over the classes, in bits."""
        n_classes = int(labels.max()) + 1
        return view.entropy_weights(labels, n_classes, self.smoothing or 0)


def _plain_idf(document_frequency: Values, n_authors: int) -> Floats:
    """Compute ln(N / df). A term that nobody uses counts as used once, to keep it finite."""
    at_least_one = np.maximum(document_frequency, 1, dtype=np.float64)
    return np.asarray(np.log(n_authors / at_least_one))


def _smoothed_idf(document_frequency: Values, n_authors: int) -> Floats:
    """Compute 1 + ln((1 + N) / (1 + df)), as scikit-learn's `smooth_idf` does."""
    ratio = (1 + n_authors) / (1 + document_frequency.astype(np.float64))
    return 1 + np.log(ratio)


def _blend(idf: Floats, entropy_weights: Floats, energy: Values) -> Floats:
    """Compute √(idf² / A + H / B), where A and B give both halves the same total.

    Args:
        idf: The smoothed idf of each column.
        entropy_weights: H for each column.
        energy: The sum of each column's squared local values over the training matrix.
    """
    squared_weights = np.zeros(len(idf))
    for half in (idf**2, entropy_weights):
        total = (energy * half).sum()
        if total > 0:  # it is 0 if no term is kept, or if none leans towards a class
            squared_weights += half / total
    return np.sqrt(squared_weights)

"""The weightings. A coordinate is a local value of the count, times the term's weight, times the block's scale."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli.features.vocabulary import Indices

if TYPE_CHECKING:
    from microtc_cli.features.counts import Counts

Values = NDArray[np.float32]
Floats = NDArray[np.float64]


class Scheme(StrEnum):
    FREQ = "freq"
    TFIDF = "tfidf"
    ENTROPY = "entropy"
    BLEND = "blend"


@dataclass(frozen=True)
class Weighting:
    scheme: Scheme
    smoothing: float | None = None

    @classmethod
    def parse(cls, name: str) -> Self:
        if match := re.fullmatch(r"(entropy|blend)\+([0-9]{1,9}(?:\.[0-9]{1,4})?)", name):
            return cls(Scheme(match[1]), float(match[2]))
        if name not in (Scheme.FREQ, Scheme.TFIDF):
            raise ValueError(name)
        return cls(Scheme(name))

    def __str__(self) -> str:
        return self.scheme.value if self.smoothing is None else f"{self.scheme}+{self.smoothing:.13g}"

    def local(self, counts: Values) -> Values:
        """tfidf's division by the author's largest count is left out: scaling to unit length undoes it."""
        if self.scheme == Scheme.ENTROPY:
            return np.ones_like(counts)
        return np.log(counts) + np.float32(1) if self.scheme == Scheme.BLEND else counts

    def scales(self, squares: Floats) -> Floats:
        """Each block's factor, from the blocks' squared lengths along the first axis."""
        if self.scheme == Scheme.ENTROPY:
            return np.ones_like(squares)
        totals = squares * len(squares) if self.scheme == Scheme.BLEND else np.full_like(squares, squares.sum(0))
        return 1 / np.sqrt(np.where(totals > 0, totals, 1))

    def fit(self, counts: "Counts", labels: Indices, min_authors: int) -> Values:
        """Each column's weight, from the authors whose label is not negative. A term left out weighs 0."""
        width = len(counts.sizes)
        users, energy, by_class = np.zeros(width), np.zeros(width), []
        for label in np.unique(labels[labels >= 0]):
            rows = counts.matrix[(labels == label).nonzero()[0]]
            columns = rows.indices.astype(np.intp)
            frequency = np.bincount(columns, minlength=width)
            users += frequency
            if self.scheme == Scheme.ENTROPY:
                by_class.append(np.bincount(columns, rows.data, width).astype(np.float32))
            elif self.scheme == Scheme.BLEND:
                by_class.append(frequency.astype(np.float32))
                energy += np.bincount(columns, self.local(rows.data) ** 2, width)

        kept = (users >= min_authors).nonzero()[0]
        authors, users = np.count_nonzero(labels >= 0), users[kept]
        weights = np.zeros(width, np.float32)
        if self.scheme == Scheme.FREQ:
            weights[kept] = 1
        elif self.scheme == Scheme.TFIDF:
            weights[kept] = np.log(authors / users)
        elif self.scheme == Scheme.ENTROPY:
            weights[kept] = self._entropy([row.take(kept) for row in by_class])
        else:
            energy = energy[kept] * counts.sizes[kept]
            idf = 1 + np.log((1 + authors) / (1 + users))
            parts = idf**2, self._entropy([row.take(kept) for row in by_class])
            weights[kept] = np.sqrt(sum(part / total for part in parts if (total := energy @ part) > 0))
        return weights

    def _entropy(self, by_class: list[Values]) -> Floats:
        """log2|C| + sum of p·log2 p, written as the sum of p·log2(p·|C|): an even spread then gives exactly 0."""
        smoothing, classes = np.float64(self.smoothing), len(by_class)
        total = np.sum(by_class, axis=0, dtype=np.float64) + smoothing * classes
        weights = np.zeros_like(total)
        for frequency in by_class:
            ratio = (frequency + smoothing) * classes / total
            weights += ratio * np.log2(np.maximum(ratio, 1e-300))
        return np.maximum(weights / classes, 0)

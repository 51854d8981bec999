"""The weightings. A coordinate is a local value of the count, times the term's weight, times the block's scale."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from microtc_cli import kernel
from microtc_cli.arrays import Indices, Values
from microtc_cli.kernel import Counts, View
from microtc_cli.processes import lazy


def presence(counts: Counts, rows: Indices) -> View:
    return View(counts, rows, np.ones_like(counts.levels()))


def column_sizes(counts: Counts) -> Values:
    """How many terms each column stands for."""
    shared = counts.shared_sizes()
    return np.concatenate([np.ones(counts.width - len(shared), np.float32), shared])


class Scheme(StrEnum):
    FREQ = "freq"
    TFIDF = "tfidf"
    IDF = "idf"
    ENTROPY = "entropy"
    BLEND = "blend"


_DAMPED = (
    Scheme.IDF,
    Scheme.BLEND,
)  # these take the logarithm of a count, and give each block the same length


@dataclass(frozen=True)
class Weighting:
    scheme: Scheme
    smoothing: float | None = None

    @classmethod
    def parse(cls, name: str) -> Self:
        if match := re.fullmatch(r"(entropy|blend)\+([0-9]{1,9}(?:\.[0-9]{1,4})?)", name):
            return cls(Scheme(match[1]), float(match[2]))
        if name not in (Scheme.FREQ, Scheme.TFIDF, Scheme.IDF):
            raise ValueError(name)
        return cls(Scheme(name))

    def __str__(self) -> str:
        return (
            self.scheme.value if self.smoothing is None else f"{self.scheme}+{self.smoothing:.13g}"
        )

    def local(self, counts: Values) -> Values:
        """tfidf's division by the author's largest count is left out: scaling to unit length undoes it."""
        if self.scheme == Scheme.ENTROPY:
            return np.ones_like(counts)
        return np.log(counts) + np.float32(1) if self.scheme in _DAMPED else counts

    @lazy
    def _small_values(self) -> Values:
        return self.local(np.arange(256, dtype=np.float32).clip(1))

    def values(self, counts: Counts) -> Values:
        """The local value of each level."""
        return self._small_values if counts.highest < 256 else self.local(counts.levels())

    @lazy
    def norm(self) -> int:
        """How an author's vector is scaled."""
        if self.scheme == Scheme.ENTROPY:
            return kernel.NO_NORM
        return kernel.OWN_LENGTH if self.scheme in _DAMPED else kernel.JOINT_LENGTH

    def view(self, counts: Counts, rows: Indices) -> View:
        return View(counts, rows, self.values(counts))

    def fit(self, counts: Counts, rows: Indices, labels: Indices, min_authors: float) -> Values:
        """Each column's weight, from these authors. A term left out weighs 0."""
        users, energy = self.view(counts, rows).usage().T
        kept = users >= min_authors
        if self.scheme == Scheme.FREQ:
            return np.asarray(kept, np.float32)
        if self.scheme == Scheme.TFIDF:
            return np.asarray(
                kept * np.log(len(rows) / np.maximum(users, 1, dtype=np.float64)), np.float32
            )
        idf = 1 + np.log((1 + len(rows)) / (1 + users.astype(np.float64)))
        if self.scheme == Scheme.IDF:
            return np.asarray(kept * idf, np.float32)
        by_class = (
            View(counts, rows, counts.levels())
            if self.scheme == Scheme.ENTROPY
            else presence(counts, rows)
        )
        entropy = by_class.entropy_weights(labels, int(labels.max()) + 1, self.smoothing or 0)
        if self.scheme == Scheme.ENTROPY:
            return np.asarray(kept * entropy, np.float32)
        energy = energy * kept * column_sizes(counts)
        halves = [
            part / total for part in (idf**2, entropy) if (total := (energy * part).sum()) > 0
        ]
        return np.asarray(kept * np.sqrt(sum(halves)), np.float32)

"""What a model learns: which authors have a label, and what their labels are.

Each kind of trait has its own subclass of `Target`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Floats, Indices, Mask
from microtc_cli.data import Label, LabelSet
from microtc_cli.outliers import winsorised

_NUMBER_STRATA = 10


def count_outputs(n_classes: int) -> int:
    """Return how many scores a member gives for an author.

    Two classes need one score, since the second class's is its negative. A number, which has no
    classes, needs one too.
    """
    return n_classes if n_classes > 2 else 1


@dataclass(frozen=True, eq=False)
class Target(ABC):
    """The labelled authors of one trait.

    Attributes:
        rows: Each author's row in the feature store, shape (n_authors,).
        values: Each author's label, in the form that the subclass describes.
        classes: The names of the classes in alphabetical order. A number has none.
    """

    rows: Indices
    values: NDArray[Any]
    classes: tuple[str, ...] = ()

    def __len__(self) -> int:
        """Return the number of authors."""
        return len(self.rows)

    def subset(self, chosen: Mask | Indices) -> Self:
        """Return some of the authors. Every class stays, even one that none of them has."""
        return replace(self, rows=self.rows[chosen], values=self.values[chosen])

    @property
    def n_outputs(self) -> int:
        """How many scores a member gives for an author."""
        return count_outputs(len(self.classes))

    @property
    def sizes(self) -> Indices:
        """The number of authors in each class, or in each decile of a number."""
        return np.bincount(self.strata, minlength=len(self.classes))

    @property
    @abstractmethod
    def strata(self) -> Indices:
        """For each author, the code of a stratum that folds should spread evenly."""

    @abstractmethod
    def regression_targets(self) -> Floats:
        """Return what a linear model should output, shape (n_authors, n_outputs)."""


class SignTarget(Target):
    """A trait that an SVM can learn: each output has authors who belong to it, and others."""

    @abstractmethod
    def signs(self, outputs: Sequence[int]) -> NDArray[np.float32]:
        """Return +1 where an author belongs to an output, and -1 elsewhere."""

    def regression_targets(self) -> Floats:
        """Return the signs of all outputs."""
        return self.signs(range(self.n_outputs)).astype(np.float64)


class ClassTarget(SignTarget):
    """A trait in which each author has one class. `values` are indices into `classes`."""

    @classmethod
    def from_labels(cls, labels: Sequence[Label | None]) -> Self:
        """Encode one label for each row of the store. A row whose label is None is left out."""
        label_by_row = {row: str(label) for row, label in enumerate(labels) if label is not None}
        classes = _alphabetical(label_by_row.values())
        code_by_name = {name: code for code, name in enumerate(classes)}
        codes = [code_by_name[name] for name in label_by_row.values()]
        rows = np.array(list(label_by_row), np.intp)
        return cls(rows, np.array(codes, np.intp), classes)

    @property
    def strata(self) -> Indices:
        """Each author's class."""
        return self.values

    def signs(self, outputs: Sequence[int]) -> NDArray[np.float32]:
        """Return +1 where an author is in an output's class, and -1 elsewhere."""
        in_class = self.values[:, None] == outputs
        return np.where(in_class, np.float32(1), np.float32(-1))


class MultiLabelTarget(SignTarget):
    """A trait in which each author has any number of labels.

    `classes` are the labels, and `values` is an indicator matrix, shape (n_authors, n_labels).
    """

    @classmethod
    def from_labels(cls, labels: Sequence[Label | None]) -> Self:
        """Encode one LabelSet for each row of the store. A row without one is left out."""
        set_by_row = {row: label for row, label in enumerate(labels) if isinstance(label, LabelSet)}
        distinct_sets = list(dict.fromkeys(set_by_row.values()))
        classes = _alphabetical(name for label_set in distinct_sets for name in label_set.labels)
        indicators = np.array([np.isin(classes, label_set.labels) for label_set in distinct_sets])
        code_by_set = {label_set: code for code, label_set in enumerate(distinct_sets)}
        codes = [code_by_set[label_set] for label_set in set_by_row.values()]
        return cls(np.array(list(set_by_row), np.intp), indicators[codes], classes)

    @property
    def n_outputs(self) -> int:
        """One for each label, even if there are just two."""
        return len(self.classes)

    @property
    def sizes(self) -> Indices:
        """The number of authors who have each label."""
        return np.asarray(self.values.sum(axis=0))

    @property
    def strata(self) -> Indices:
        """The code of each author's combination of labels."""
        return np.unique(np.packbits(self.values, axis=1), axis=0, return_inverse=True)[1]

    def signs(self, outputs: Sequence[int]) -> NDArray[np.float32]:
        """Return +1 where an author has an output's label, and -1 elsewhere."""
        has_label = self.values.take(outputs, axis=1)
        return np.where(has_label, np.float32(1), np.float32(-1))


class NumberTarget(Target):
    """A trait in which each author has a number, such as an age in years."""

    @classmethod
    def from_labels(cls, labels: Sequence[Label | None]) -> Self:
        """Take one number for each row of the store. A row without a number is left out."""
        rows = [row for row, label in enumerate(labels) if isinstance(label, float)]
        numbers = [labels[row] for row in rows]
        return cls(np.array(rows, np.intp), np.array(numbers, np.float64))

    @property
    def strata(self) -> Indices:
        """The decile of each author's number."""
        ranks = np.sort(self.values).searchsorted(self.values)
        return ranks * _NUMBER_STRATA // len(self)

    def regression_targets(self) -> Floats:
        """Return the numbers, with outliers winsorised."""
        return winsorised(self.values)[:, None]


def make_target(labels: Sequence[Label | None]) -> Target:
    """Choose the kind of target from the type of the labels: float, LabelSet or plain string."""
    first_label = next((label for label in labels if label is not None), None)
    if isinstance(first_label, float):
        return NumberTarget.from_labels(labels)
    if isinstance(first_label, LabelSet):
        return MultiLabelTarget.from_labels(labels)
    return ClassTarget.from_labels(labels)


def _alphabetical(names: Iterable[str]) -> tuple[str, ...]:
    """Sort the distinct names, whatever their case."""
    return tuple(sorted(set(names), key=lambda name: (name.casefold(), name)))

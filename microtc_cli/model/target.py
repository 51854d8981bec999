"""What is to be learned: which authors, and their labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Indices
from microtc_cli.data import Label

DIRECTIONS = (
    "higher",
    "lower",
)  # a number's classes: its score is the first one's, as with any two classes


@dataclass(frozen=True, eq=False)
class Target:
    classes: tuple[str, ...]  # in alphabetical order
    rows: Indices  # of the counts: the authors who have a label
    values: NDArray[Any]  # for each of them, the place of their class, or their number

    @classmethod
    def of(cls, labels: Sequence[Label | None]) -> Self:
        """Floats are numbers, and anything else names a class."""
        if numbers := {row: label for row, label in enumerate(labels) if isinstance(label, float)}:
            return cls(
                DIRECTIONS, np.array(list(numbers), np.intp), np.array(list(numbers.values()))
            )
        given = {row: str(label) for row, label in enumerate(labels) if label is not None}
        classes = sorted(set(given.values()), key=lambda label: (label.casefold(), label))
        places = {label: place for place, label in enumerate(classes)}
        values = np.array([places[label] for label in given.values()], np.intp)
        return cls(tuple(classes), np.array(list(given), np.intp), values)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: NDArray[np.bool_] | Indices) -> Self:
        """Some of the authors. All classes stay, even one that none of them has."""
        return replace(self, rows=self.rows[chosen], values=self.values[chosen])

    @property
    def numeric(self) -> bool:
        return self.values.dtype.kind == "f"

    @property
    def strata(self) -> Indices:
        """What folds should spread evenly: the classes, or the tenths of the numbers."""
        return (
            np.sort(self.values).searchsorted(self.values) * 10 // len(self)
            if self.numeric
            else self.values
        )

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.strata, minlength=len(self.classes))

"""What is to be learned: which authors, and their labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import Label
from microtc_cli.features.weighting import Indices


@dataclass(frozen=True, eq=False)
class Target:
    classes: tuple[str, ...]  # in alphabetical order
    rows: Indices  # of the counts: the authors who have a label
    values: NDArray[Any]  # for each of them, the place of their class

    @classmethod
    def of(cls, labels: Sequence[Label | None]) -> Self:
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
    def sizes(self) -> Indices:
        return np.bincount(self.values, minlength=len(self.classes))

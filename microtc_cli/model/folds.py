"""The one way to split authors, for `train`, `cv` and `search`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Indices
from microtc_cli.model.target import Target
from microtc_cli.text.copies import renumbered


def copy_notes(copies: Indices) -> list[str]:
    found = len(copies) - len(np.unique(copies))
    return (
        [f"{found} author(s) have the same text as another, or nearly. They never test each other."]
        if found
        else []
    )


def grouped(copies: Indices, values: Sequence[object] | None) -> Indices:
    """Authors with one value are a group. So are near copies who have none."""
    if values is None:
        return copies
    first: dict[object, int] = {}
    found = [
        copies[row] if own is None else first.setdefault(own, len(copies) + row)
        for row, own in enumerate(values)
    ]
    return np.array(found)


def unrelated(copies: Indices, held: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Who may be trained on: neither those held out, nor their near copies in other groups."""
    return ~np.isin(copies, copies[held])


def stratum(target: Target, authors: int) -> Indices:
    """Each author's class. Those without a label are a stratum of their own."""
    classes = np.full(authors, max(len(target.classes), target.strata.max() + 1))
    classes[target.rows] = target.strata
    return classes


def shuffle_within(strata: Sequence[Indices], generator: np.random.Generator) -> Indices:
    """The authors by stratum, the last one first, and at random within them."""
    return np.lexsort([generator.random(len(strata[0])), *strata])


def split(
    strata: Sequence[Indices], groups: Indices, folds: int, generator: np.random.Generator
) -> Indices:
    """Each author's fold. The folds have like shares of the strata, and authors of one group share a fold."""
    groups = renumbered(groups)
    firsts, dealt, sizes = np.unique(groups), np.empty(len(groups), np.intp), np.bincount(groups)
    order = firsts[shuffle_within([column[firsts] for column in strata], generator)]
    dealt[order] = np.arange(len(firsts)) % folds
    if (
        filled := np.bincount(dealt[groups])
    ).max() > 1.5 * filled.min() + 1:  # then the largest groups go first
        filled[:] = 0
        for first in order[np.argsort(-sizes[order], kind="stable")].tolist():
            dealt[first] = filled.argmin()
            filled[dealt[first]] += sizes[first]
    return dealt[groups]

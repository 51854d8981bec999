"""Splitting authors into folds, for `train`, `cv` and `search` alike.

A *group* is a set of authors who must share a fold: near copies of one another, or authors with
the same value in the column that the user named. Groups are given as one integer for each author.
"""

from collections.abc import Sequence

import numpy as np

from microtc_cli.arrays import Indices, Mask
from microtc_cli.model.targets import Target
from microtc_cli.text.copies import first_occurrences

_UNEVEN_FOLDS = 1.5  # the largest fold over the smallest


def copy_notes(copies: Indices) -> list[str]:
    """Tell the user how many authors are near copies of another, if any are."""
    n_copies = len(copies) - len(np.unique(copies))
    if not n_copies:
        return []
    return [
        f"{n_copies} author(s) have the same text as another, or nearly. They are kept in the "
        "same cross-validation fold, so that they cannot inflate the accuracy."
    ]


def group_codes(copies: Indices, values: Sequence[object] | None) -> Indices:
    """Return each author's group, from their value in the user's column.

    An author without a value is grouped with their near copies.
    """
    if values is None:
        return copies
    code_by_value: dict[object, int] = {}
    codes = []
    for row, value in enumerate(values):
        if value is None:
            codes.append(copies[row])
        else:
            unused_code = len(copies) + row
            codes.append(code_by_value.setdefault(value, unused_code))
    return np.array(codes)


def trainable(copies: Indices, held_out: Mask) -> Mask:
    """Return who may be trained on: neither the held-out authors, nor their near copies."""
    return ~np.isin(copies, copies[held_out])


def strata_of(target: Target, n_rows: int) -> Indices:
    """Return the stratum of every row of the store. Unlabelled rows are a stratum of their own."""
    unlabelled = max(len(target.classes), target.strata.max() + 1)
    strata = np.full(n_rows, unlabelled)
    strata[target.rows] = target.strata
    return strata


def shuffle_within(strata: Sequence[Indices], generator: np.random.Generator) -> Indices:
    """Order the authors by stratum, and at random within each.

    `strata` has one array for each trait. The last is the primary sort key.
    """
    tie_breakers = generator.random(len(strata[0]))
    return np.lexsort([tie_breakers, *strata])


def assign_folds(
    strata: Sequence[Indices], groups: Indices, n_folds: int, generator: np.random.Generator
) -> Indices:
    """Return each author's fold, like scikit-learn's `StratifiedGroupKFold` for several traits.

    The groups are dealt out in turn, in the order of their first author's strata. If that leaves
    the folds uneven, they are packed by size instead.
    """
    first_of_group = first_occurrences(groups)
    firsts = np.unique(first_of_group)
    order = firsts[shuffle_within([column[firsts] for column in strata], generator)]

    fold_of_first = np.empty(len(groups), np.intp)
    fold_of_first[order] = np.arange(len(firsts)) % n_folds
    fold_sizes = np.bincount(fold_of_first[first_of_group])

    if fold_sizes.max() > _UNEVEN_FOLDS * fold_sizes.min() + 1:
        group_sizes = np.bincount(first_of_group)[order]
        fold_of_first[order] = _pack_by_size(group_sizes, len(fold_sizes))
    return fold_of_first[first_of_group]


def _pack_by_size(group_sizes: Indices, n_folds: int) -> Indices:
    """Return each group's fold, putting the largest group left into the emptiest fold."""
    folds = np.empty(len(group_sizes), np.intp)
    fold_sizes = np.zeros(n_folds, np.intp)
    for group in np.argsort(-group_sizes, kind="stable").tolist():
        emptiest = fold_sizes.argmin()
        folds[group] = emptiest
        fold_sizes[emptiest] += group_sizes[group]
    return folds

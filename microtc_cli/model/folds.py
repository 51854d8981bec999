"""Splitting authors into folds, for `train`, `cv` and `search` alike.

A *group* is a set of authors who must share a fold: near copies of one another, or authors with
the same value in the column that the user named. Groups are given as one integer for each author.
One person who occurs in several pooled corpora counts as a set of near copies.
"""

from collections.abc import Sequence

import numpy as np

from microtc_cli.arrays import Indices, Mask
from microtc_cli.model.targets import ClassTarget, Target
from microtc_cli.processes import late_import
from microtc_cli.text.copies import first_occurrences
from microtc_cli.wording import counted

_UNEVEN_FOLDS = 1.5  # the largest fold over the smallest


def person_codes(ids: Sequence[object] | None) -> Indices | None:
    """Return a code that the authors with one id share, or None if no two share an id."""
    if ids is None:
        return None
    codes = first_occurrences(group_codes(np.arange(len(ids)), ids))
    return codes if _count_repeats(codes) else None


def join_persons(copies: Indices, persons: Indices | None) -> Indices:
    """Return each author's first near copy, counting the same person as a near copy too.

    Both arrays give, for each author, the row of an author who must share their fold.
    """
    if persons is None:
        return copies
    n_authors = len(copies)
    links = (np.tile(np.arange(n_authors), 2), np.concatenate([copies, persons]))
    edges = np.ones(2 * n_authors, bool)
    graph = late_import("scipy.sparse").coo_array((edges, links), shape=(n_authors, n_authors))
    _, components = late_import("scipy.sparse.csgraph").connected_components(graph, directed=False)
    return first_occurrences(components)


def copy_notes(copies: Indices, persons: Indices | None, unit: str) -> list[str]:
    """Tell the user how many authors are the same person as another, or a near copy of one."""
    n_same_persons = 0 if persons is None else _count_repeats(persons)
    n_copies = _count_repeats(copies) - n_same_persons
    remedy = (
        "They are kept in the same cross-validation fold, so that they cannot inflate the accuracy."
    )
    notes = []
    if n_same_persons:
        notes.append(
            f"{n_same_persons} author(s) have the same id as one in another corpus, and may be the "
            f"same person. {remedy}"
        )
    if n_copies:
        notes.append(
            f"{counted(n_copies, unit)} have the same text as another, or nearly. {remedy}"
        )
    return notes


def _count_repeats(codes: Indices) -> int:
    """Count the authors whose code an earlier author has too."""
    return len(codes) - len(np.unique(codes))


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


def learnable_without(target: Target, copies: Indices, held_out: Mask) -> Mask:
    """Return whose label can still be learned when some authors are held out.

    A class needs an author who may be trained on. For other traits, any such author will do.
    """
    is_trainable = trainable(copies, held_out)
    if not isinstance(target, ClassTarget):
        return np.full(len(target), is_trainable.any())
    return np.isin(target.values, target.values[is_trainable])


def testable_authors(target: Target, groups: Indices) -> Mask:
    """Return the authors whose class occurs in two groups or more.

    Any other class is unknown to a model that was trained without its group. If fewer than two
    classes are left, there is nothing to tell apart, and no author can be tested.
    """
    if not isinstance(target, ClassTarget):
        return np.full(len(target), np.ptp(groups) > 0)
    class_of_pair, _ = np.unique(np.stack([target.values, groups]), axis=1)
    is_testable = np.bincount(class_of_pair) > 1
    if is_testable.sum() < 2:
        return np.zeros(len(target), bool)
    return np.asarray(is_testable[target.values])


def classes_among(target: Target, authors: Mask) -> tuple[str, ...]:
    """Return the names of these authors' classes. Only a ClassTarget has any."""
    if not isinstance(target, ClassTarget):
        return ()
    return tuple(target.classes[code] for code in np.unique(target.values[authors]))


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


def balanced_folds(
    strata: Indices, groups: Indices, n_folds: int, generator: np.random.Generator
) -> Indices:
    """Return each author's fold, giving all folds about the same number from each stratum.

    With few groups, a fold that is rich in one class leaves the others poor in it. A model of those
    then leans against that class, and does worse than chance. So the largest group left goes into
    the fold that has the fewest authors of its strata, or else the fewest of all.
    """
    group_of_author = np.unique(first_occurrences(groups), return_inverse=True)[1]
    stratum_of_author = np.unique(strata, return_inverse=True)[1]
    counts = np.zeros((group_of_author.max() + 1, stratum_of_author.max() + 1))
    np.add.at(counts, (group_of_author, stratum_of_author), 1)

    fold_of_group = np.empty(len(counts), np.intp)
    counts_by_fold = np.zeros((n_folds, counts.shape[1]))
    for group in shuffle_within([-counts.sum(axis=1).astype(np.intp)], generator):
        overlaps = counts_by_fold @ counts[group]
        fold = np.lexsort([counts_by_fold.sum(axis=1), overlaps])[0]
        fold_of_group[group] = fold
        counts_by_fold[fold] += counts[group]
    return fold_of_group[group_of_author]


def _pack_by_size(group_sizes: Indices, n_folds: int) -> Indices:
    """Return each group's fold, putting the largest group left into the emptiest fold."""
    folds = np.empty(len(group_sizes), np.intp)
    fold_sizes = np.zeros(n_folds, np.intp)
    for group in np.argsort(-group_sizes, kind="stable").tolist():
        emptiest = fold_sizes.argmin()
        folds[group] = emptiest
        fold_sizes[emptiest] += group_sizes[group]
    return folds

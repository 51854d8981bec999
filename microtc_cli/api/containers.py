"""Posts and labels from the lists, arrays and Series that an estimator is given."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from microtc_cli.arrays import Mask
from microtc_cli.data import Posts, number
from microtc_cli.errors import abridged
from microtc_cli.formats.markup import visible_text
from microtc_cli.formats.nested import as_cell

Texts = Iterable[str | Iterable[str]]  # for each author, one post or several


def as_authors(texts: Texts) -> list[Posts]:
    """Return each author's posts, without any HTML markup."""
    return [
        [visible_text(author)] if type(author) is str else _posts(row, author)
        for row, author in enumerate(_as_list(texts, "texts"))
    ]


def as_classes(labels: Any, n_authors: int) -> list[str | int | None]:
    """Return each author's class as a string or an integer, or None where it is missing."""
    # pandas turns integers into floats when one is missing.
    classes = [
        int(label) if isinstance(label, float) and label.is_integer() else label
        for label in _as_labels(labels, n_authors)
    ]
    types = {type(label) for label in classes if label is not None}
    are_strings = all(issubclass(kind, str) for kind in types)
    if not are_strings and types not in ({int}, {bool}):
        type_names = abridged(sorted(kind.__name__ for kind in types))
        raise ValueError(
            f"Labels must be all strings or all integers, not {type_names}. "
            "To learn a continuous number, use MicroTCRegressor."
        )
    return classes


def as_numbers(labels: Any, n_authors: int) -> list[float | None]:
    """Return each author's number, or None where it is missing."""
    numbers = []
    for row, label in enumerate(_as_labels(labels, n_authors)):
        value = None if label is None else number(str(label).strip())
        if value is None and label is not None:
            raise ValueError(f"The label of author {row} is {label!r}, which is no finite number.")
        numbers.append(value)
    return numbers


def _as_list(given: Any, what: str) -> list[Any]:
    """Return the items of a list, an array, a Series or a table of one column."""
    if type(given) is list:
        return given
    if isinstance(given, str | bytes | Mapping | Set) or not isinstance(given, Iterable):
        raise TypeError(
            f"{what} must be a list, array or Series with one item for each author, "
            f"not {type(given).__name__}."
        )
    if not hasattr(given, "columns"):
        return list(given)

    frame: Any = given  # iterating over it would give its headings
    if len(frame.columns) != 1:
        raise TypeError(
            f"{what} is a table with the columns {abridged(frame.columns)}. Pass one column."
        )
    return list(frame.to_numpy()[:, 0])


def _posts(row: int, author: Any) -> Posts:
    """Return the posts of an author who is no plain string. A missing value is no post."""
    has_several = isinstance(author, Iterable) and not isinstance(author, str | bytes | Mapping)
    posts = []
    for post in author if has_several else [author]:
        if isinstance(post, str):
            posts.append(visible_text(post))
        elif as_cell(post) != "":
            raise TypeError(
                f"texts[{row}] holds {type(post).__name__}. "
                "An author is a string, or a list of strings."
            )
    return posts


def _as_labels(labels: Any, n_authors: int) -> list[Any]:
    """Return one label for each author in Python's own types, with None for a missing one."""
    if labels is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None.")
    given = _as_list(labels, "labels")
    if len(given) != n_authors:
        raise ValueError(
            f"There are {n_authors} authors, but {len(given)} labels. "
            "Give one label for each author."
        )
    return [_plain_label(label) for label in given]


def _plain_label(label: Any) -> Any:
    """Unwrap a row of a column vector and a numpy scalar, and turn a blank or NaN into None."""
    if isinstance(label, list | np.ndarray) and len(label) == 1:
        label = label[0]
    if isinstance(label, np.generic):
        label = label.item()
    return label if str(as_cell(label)).strip() else None


def is_indicator_matrix(labels: Any) -> bool:
    """Tell whether labels are a table of several columns: an array, a frame or a list of rows."""
    if isinstance(labels, list | tuple):
        return bool(labels) and np.ndim(labels[0]) == 1 and len(labels[0]) > 1
    shape: tuple[int, ...] = getattr(labels, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def as_indicators(labels: Any, n_authors: int) -> Mask:
    """Check a matrix of 0 and 1 with a row for each author, which may be sparse."""
    matrix = np.asarray(labels.toarray() if hasattr(labels, "toarray") else labels, object)
    if matrix.ndim != 2 or len(matrix) != n_authors or not np.isin(matrix, (0, 1)).all():
        raise ValueError(
            "Several labels must be a matrix of 0 and 1 with a row for each author. "
            "scikit-learn's MultiLabelBinarizer makes one."
        )
    return matrix.astype(bool)

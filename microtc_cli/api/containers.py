"""Posts and labels from the lists, arrays and Series that an estimator is given."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from microtc_cli.data import Posts, number
from microtc_cli.errors import abridged
from microtc_cli.formats.markup import visible_text
from microtc_cli.formats.nested import as_cell

Texts = Iterable[str | Iterable[str]]


def _column(given: Any, what: str) -> list[Any]:
    if type(given) is list:
        return given
    if isinstance(given, str | bytes | Mapping | Set) or not isinstance(given, Iterable):
        raise TypeError(
            f"{what} must be a list, array or Series with one item for each author, not {type(given).__name__}."
        )
    if hasattr(given, "columns"):  # iterating over a DataFrame would give its headings
        if len(given.columns) != 1:
            raise TypeError(
                f"{what} is a table with the columns {abridged(given.columns)}. Pass one column."
            )
        return list(given.to_numpy()[:, 0])  # type: ignore[attr-defined]
    return list(given)


def _posts(row: int, author: Any) -> Posts:
    given = (
        author
        if isinstance(author, Iterable) and not isinstance(author, str | bytes | Mapping)
        else [author]
    )
    posts = [post for post in given if isinstance(post, str) or as_cell(post) != ""]
    if strange := [type(post).__name__ for post in posts if not isinstance(post, str)]:
        raise TypeError(
            f"texts[{row}] holds {strange[0]}. An author is a string, or a list of strings."
        )
    return list(map(visible_text, posts))


def as_authors(texts: Texts) -> list[Posts]:
    rows = enumerate(_column(texts, "texts"))
    return [[visible_text(own)] if type(own) is str else _posts(row, own) for row, own in rows]


def as_values(labels: Any, authors: int) -> list[Any]:
    """Python's own strings and numbers, and None for a missing label."""
    if labels is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None.")
    given = _column(labels, "labels")
    column = (
        own[0] if isinstance(own, list | np.ndarray) and len(own) == 1 else own for own in given
    )
    values = [label.item() if isinstance(label, np.generic) else label for label in column]
    if len(values) != authors:
        raise ValueError(
            f"There are {authors} authors, but {len(values)} labels. Give one label for each author."
        )
    return [value if str(as_cell(value)).strip() else None for value in values]


def as_classes(labels: Any, authors: int) -> list[str | int | None]:
    """Whole numbers are integers: pandas turns them into floats beside a missing one."""
    values = [
        int(one) if isinstance(one, float) and one.is_integer() else one
        for one in as_values(labels, authors)
    ]
    kinds = {type(value) for value in values if value is not None}
    if not (all(issubclass(kind, str) for kind in kinds) or kinds in ({int}, {bool})):
        raise ValueError(
            f"Labels must be all strings or all integers, not {abridged(sorted(one.__name__ for one in kinds))}. "
            "To learn a continuous number, use MicroTCRegressor."
        )
    return values


def as_numbers(labels: Any, authors: int) -> list[float | None]:
    values = as_values(labels, authors)
    numbers = [None if value is None else number(str(value).strip()) for value in values]
    if wrong := [
        row for row, value in enumerate(values) if value is not None and numbers[row] is None
    ]:
        raise ValueError(
            f"The label of author {wrong[0]} is {values[wrong[0]]!r}, which is no finite number."
        )
    return numbers

"""Posts and labels for the API: from files, and from whatever container a notebook has them in."""

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from microtc_cli.data import Dataset, Label, Posts, number
from microtc_cli.errors import UsageError, some
from microtc_cli.formats.corpus import open_corpus
from microtc_cli.formats.dataset import read_datasets
from microtc_cli.formats.markup import visible_texts
from microtc_cli.formats.selection import Selection

PathLike = str | os.PathLike[str]
Texts = Iterable[str | Iterable[str]]


class _Labels(list[Label | None]):
    """Has a name as a pandas Series does, so that a model fitted on it knows its trait."""

    name = ""


def _names(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def read(
    path: PathLike,
    *,
    id: str | None = None,
    text: str | None = None,
    trait: str | Sequence[str] = (),
    numeric: str | Sequence[str] = (),
    truth: PathLike | None = None,
    lang: str | None = None,
    folders: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """One language of a table or folder, with whatever labels it has. The keywords are the command line's options."""
    selection = Selection(
        langs=[lang] if lang else [],
        traits=_names(trait),
        numeric=_names(numeric),
        truth=None if truth is None else Path(truth),
        id=id,
        text=text,
        folders=folders,
        encoding=encoding,
        any_labels=not trait,
    )
    os.stat(path)  # a missing file is a FileNotFoundError, as everywhere in Python
    _, datasets, _ = read_datasets(open_corpus(Path(path), selection))
    if len(datasets) > 1:
        raise UsageError(f"{path} has several languages. Choose lang= from {some(one.lang for one in datasets)}.")
    labels = {}
    for name, column in datasets[0].labels.items():
        if not selection.traits or name in selection.named:
            labels[name] = _Labels(column)
            labels[name].name = name
    return replace(datasets[0], labels=labels)


def _is_missing(value: object) -> bool:
    return value is None or type(value).__name__ == "NAType" or (isinstance(value, Real) and value != value)


def _column(given: Any, what: str) -> list[Any]:
    if isinstance(given, str | bytes | Mapping | Set) or not isinstance(given, Iterable):
        raise TypeError(
            f"{what} must be a list, array or Series with one item for each author, not {type(given).__name__}."
        )
    if hasattr(given, "columns"):  # iterating over a DataFrame would give its headings
        if len(given.columns) != 1:
            raise TypeError(f"{what} is a table with the columns {some(given.columns)}. Pass one column.")
        return list(given.to_numpy()[:, 0])  # type: ignore[attr-defined]
    return list(given)


def as_authors(texts: Texts) -> list[Posts]:
    authors: list[Posts] = []
    for row, author in enumerate(_column(texts, "texts")):
        is_list = isinstance(author, Iterable) and not isinstance(author, str | bytes | Mapping)
        posts = [post for post in (author if is_list else [author]) if isinstance(post, str) or not _is_missing(post)]
        if strange := [type(post).__name__ for post in posts if not isinstance(post, str)]:
            raise TypeError(f"texts[{row}] holds {strange[0]}. An author is a string, or a list of strings.")
        authors.append(visible_texts(posts))
    return authors


def as_values(labels: Any, authors: int) -> list[Any]:
    """Python's own strings and numbers, and None for a missing label."""
    values = [label.item() if isinstance(label, np.generic) else label for label in _column(labels, "labels")]
    if len(values) != authors:
        raise ValueError(f"There are {authors} authors, but {len(values)} labels. Give one label for each author.")
    return [None if _is_missing(value) or (isinstance(value, str) and not value.strip()) else value for value in values]


def as_classes(labels: Any, authors: int) -> list[str | int | None]:
    """Whole numbers are integers: pandas turns them into floats beside a missing one."""
    values = [int(one) if isinstance(one, float) and one.is_integer() else one for one in as_values(labels, authors)]
    kinds = {type(value) for value in values if value is not None}
    if not (all(issubclass(kind, str) for kind in kinds) or kinds in ({int}, {bool})):
        raise ValueError(
            f"Labels must be all strings or all integers, not {some(sorted(one.__name__ for one in kinds))}. "
            "To learn a number, use MicroTCRegressor."
        )
    return values


def as_numbers(labels: Any, authors: int) -> list[float | None]:
    values = as_values(labels, authors)
    numbers = [None if value is None else number(str(value).strip()) for value in values]
    if wrong := [row for row, value in enumerate(values) if value is not None and numbers[row] is None]:
        raise ValueError(f"The label of author {wrong[0]} is {values[wrong[0]]!r}, which is no finite number.")
    return numbers

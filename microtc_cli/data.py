"""The table of authors that every corpus is read into."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from microtc_cli.editions import Edition
from microtc_cli.errors import DataError, Problem, UsageError, abridged

Posts = Sequence[str]
Label = str | float  # a class, or a number
Task = tuple[str, str]  # language and trait

NO_LANGUAGE = "und"  # ISO 639's "undetermined": for posts whose language nobody named

# Columns that a reader adds. No heading becomes a name with a dot.
FILE, GENRE, WRITTEN_ID, PLACE, CORPUS = ".file", ".genre", ".id", ".place", "corpus"


def has_text(posts: Iterable[str]) -> bool:
    return any(map(str.strip, posts))


def count_posts(posts: Iterable[str]) -> int:
    return len(list(filter(str.strip, posts)))


def no_text(what: object) -> DataError:
    return DataError(
        f"{what} has no text: every post is empty. Check --text for a table. Some PAN corpora were released as "
        "links only; get a copy with the posts downloaded."
    )


def duplicates(
    ids: Sequence[str], langs: Sequence[str | None], files: Sequence[str]
) -> dict[int, Problem]:
    """The rows of authors who share their language and id with another."""
    rows = (
        row for own in rows_by(zip(ids, langs, strict=True)).values() if len(own) > 1 for row in own
    )
    return {
        row: Problem(files[row], f"duplicate id ({ids[row]!r})", ids[row], langs[row])
        for row in rows
    }


def number(text: str) -> float | None:
    """A decimal comma is read."""
    if not re.fullmatch(r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?", text):
        return None
    value = float(text.replace(",", ".").replace("−", "-"))
    return value if math.isfinite(value) else None


def looks_numeric(labels: Collection[Label | None]) -> bool:
    """Whether these are many different numbers as text, and no mere numbering from 0 or 1."""
    numbers = {number(label) if isinstance(label, str) else None for label in labels}
    return len(numbers) > 20 and None not in numbers and not numbers <= set(range(len(numbers) + 1))


def clean_label(cell: str) -> str:
    label = unicodedata.normalize("NFC", " ".join(cell.split()))
    return (
        label[:-2] if re.fullmatch(r"-?[0-9]+\.0", label) else label
    )  # pandas saves 1 as 1.0 beside a blank


def spellings(uses: Counter[str]) -> dict[str, str]:
    """Labels that differ only in case are one, in the commonest spelling."""
    usual = {
        label.casefold(): label for label in sorted(uses, key=lambda label: (uses[label], label))
    }
    return {label: usual[label.casefold()] for label in uses}


def in_parts(
    items: Iterable[Any], posts: Callable[[Any], Posts] | None = None, size: int = 1_000_000
) -> Iterator[list[Any]]:
    """Authors, or items that have `posts`, in lists of about so many characters. The last may be empty."""
    part, filled = [], 0
    for item in items:
        part.append(item)
        if (filled := filled + 100 + sum(map(len, posts(item) if posts else item))) >= size:
            yield part
            part, filled = [], 0
    yield part


def rows_by(values: Iterable[Any]) -> dict[Any, list[int]]:
    rows = defaultdict(list)
    for row, value in enumerate(values):
        rows[value].append(row)
    return dict(rows)


@dataclass(frozen=True)
class Layout:
    """Where a corpus keeps its ids, posts and classes. A model remembers that of its training corpus."""

    id: str | None = None
    text: str | None = None
    folders: str | None = None  # the trait whose classes are folders
    split: str | None = None  # between the posts of a cell
    not_ids: tuple[str, ...] = ()  # headings that might pass for the authors', and were not

    def __str__(self) -> str:
        ids = f"ids from {self.id!r}" if self.id else "no id column, so each row is an author"
        return f"Columns: {ids}, posts from {self.text!r}" if self.text else ""


@dataclass(frozen=True, repr=False)
class Dataset:
    """Authors, in step: `langs[i]`, `texts[i]`, `labels[trait][i]` and `columns[name][i]` belong to `ids[i]`."""

    ids: Sequence[str]
    langs: Sequence[str]
    texts: Sequence[Posts]  # empty where only the truth was read
    labels: Mapping[str, Sequence[Label | None]] = field(
        default_factory=dict
    )  # None for an author without one
    columns: Mapping[str, Sequence[Any]] = field(
        default_factory=dict
    )  # all else that describes them
    edition: Edition = field(default_factory=lambda: Edition.custom([]))
    layout: Layout = Layout()
    name: str = "the data"  # for messages
    files: Collection[Path | str] = ()  # that it came from
    problems: Sequence[Problem] = ()  # of authors who could not be read
    other_langs: Collection[str] = ()  # that the corpus has, and that were not asked for
    named: Collection[str] = ()  # the traits that were asked for
    categorical: Collection[str] = ()  # those whose numbers name classes
    unchosen_traits: Collection[str] = ()  # columns that are labels only because none was chosen
    official: bool = (
        False  # the truth has PAN's own form, so that XML answers are held to PAN's spelling
    )

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"Dataset({len(self)} authors; {abridged(sorted(set(self.langs)))}; traits: {abridged(self.labels) or 'none'})"

    @property
    def lang(self) -> str:
        if len(langs := sorted(set(self.langs))) > 1:
            raise UsageError(
                f"{self.name} has several languages. Choose --lang from {abridged(langs)}."
            )
        return langs[0]

    @property
    def truth(self) -> dict[str, Sequence[Label | None]]:
        """The labels, with those of the traits that were not asked for."""
        known = {**self.columns, **self.labels}
        return {name: known[name] for name in self.edition.names or self.labels if name in known}

    def column(self, name: str, option: str) -> Sequence[Any]:
        known = {"lang": self.langs, **self.columns, **self.labels}
        if name not in known:
            raise UsageError(
                f"{self.name} has no column {name!r} with one value for each author. Check {option}."
            )
        return known[name]

    def take(self, rows: Sequence[int]) -> Self:
        """Some authors, without the columns that are empty for them."""

        def picked(column: Sequence[Any]) -> list[Any]:
            return [column[row] for row in rows] if column else []

        def filled(columns: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
            found = {name: picked(column) for name, column in columns.items()}
            return {
                name: column for name, column in found.items() if column.count(None) < len(rows)
            }

        ids, langs, texts = map(picked, (self.ids, self.langs, self.texts))
        return replace(
            self,
            ids=ids,
            langs=langs,
            texts=texts,
            labels=filled(self.labels),
            columns=filled(self.columns),
        )

    def in_order(self) -> Self:
        by_id = sorted(range(len(self)), key=self.ids.__getitem__)
        return self.take(sorted(by_id, key=self.langs.__getitem__))

    def by_language(self) -> dict[str, Self]:
        if len(set(self.langs)) == 1:
            return {self.langs[0]: self}
        return {lang: self.take(rows) for lang, rows in sorted(rows_by(self.langs).items())}


def stacked(
    tables: Sequence[Mapping[str, Sequence[Any]]], sizes: Iterable[int]
) -> dict[str, list[Any]]:
    """Columns one below the other, with None where a table lacks one."""
    found: dict[str, list[Any]] = {name: [] for table in tables for name in table}
    for table, size in zip(tables, sizes, strict=True):
        for name, column in found.items():
            column.extend(table.get(name, [None] * size))
    return found


def concatenate(parts: Sequence[Dataset]) -> Dataset:
    lists = "ids", "langs", "texts", "files", "problems", "unchosen_traits"
    joined: dict[str, Any] = {
        name: [item for part in parts for item in getattr(part, name)] for name in lists
    }
    for name in ("labels", "columns"):
        joined[name] = stacked([getattr(part, name) for part in parts], map(len, parts))
    return replace(parts[0], **joined)

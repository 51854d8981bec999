"""PAN's truth files: where they lie, and their rows."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from microtc_cli.editions import TRAIT_NAMES
from microtc_cli.errors import DataError, itemise
from microtc_cli.files import read_text
from microtc_cli.formats.columns import IDS
from microtc_cli.formats.languages import language_folder
from microtc_cli.formats.selection import Selection, clean_id, trait_name
from microtc_cli.formats.tables import DELIMITED, JSON, heading_key

_SEPARATORS = (":::", ";", "\t", ",")
_MISSING = ("na", "n/a", "#n/a", "nan", "<na>", "null")
_NAMES = [f"{stem}{suffix}" for stem in ("truth", "labels") for suffix in (".txt", *DELIMITED, *JSON)]


class Row(NamedTuple):
    where: str
    id: str
    labels: tuple[str, ...]  # empty where none is given


@dataclass(frozen=True)
class Sheet:
    """One source of truth, before its labels are understood."""

    path: Path
    names: Sequence[str]  # of the traits, if it has a header
    rows: Sequence[Row]

    @property
    def width(self) -> int:
        return len(self.rows[0].labels)


def clean_label(cell: str, missing: Collection[str] = _MISSING) -> str:
    label = unicodedata.normalize("NFC", " ".join(cell.split()))
    if label.casefold() in missing:
        return ""
    return label[:-2] if re.fullmatch(r"-?[0-9]+\.0", label) else label  # pandas saves 1 as 1.0 beside a blank


def refuse(problems: Sequence[str], remedy: str) -> None:
    if problems:
        more = [f"and {len(problems) - 20} more"] if len(problems) > 20 else []
        raise DataError(itemise(f"The truth has bad rows. {remedy}", [*problems[:20], *more]))


def truth_beside(folder: Path, lang: str | None) -> Path | None:
    """The truth of the authors in `folder`."""
    if not folder.is_dir():
        return None
    home = language_folder(folder)
    paths = [folder / "truth.txt", home / "truth.txt"]
    if lang:
        paths += [place / f"{lang}.txt" for place in (folder, home, home.parent)]
    if found := next((path for path in paths if path.is_file()), None):
        return found
    present = {path.name.lower(): path for path in folder.glob("[TtLl]*") if path.is_file()}
    return next((present[name] for name in _NAMES if name in present), None)


def _cells(line: str, usual: str) -> list[str]:
    separator = next((mark for mark in (usual, *_SEPARATORS[:2]) if mark in line), usual)
    if separator != ":::":
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(separator)


def _lines(path: Path, encoding: str | None) -> list[Row]:
    """Rows with their cells as they are."""
    text = read_text(path, encoding)
    usual = next((mark for mark in _SEPARATORS if mark in text), ":::")
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            name, *labels = _cells(line.replace("\ufeff", ""), usual) or [""]
        except csv.Error as error:
            raise DataError(f"{path}, line {number}: {error}. A row is id:::label:::label.") from None
        if "".join([name, *labels]).strip():
            rows.append(Row(f"{path}, line {number}", clean_id(name), tuple(label.strip() for label in labels)))
    return rows


def _is_header(first: Row, others: Sequence[Row], selection: Selection) -> bool:
    own = [trait.name for trait in selection.edition.traits] if selection.edition else []
    headings = {*TRAIT_NAMES, *selection.named, *own, "class", "label", "sex"}
    cells = set(map(trait_name, first.labels)) - {""}
    used = {label for row in others if row.id != first.id for label in row.labels}
    is_id = heading_key(first.id) in {heading_key(selection.id or "id")}.union(*IDS)
    return bool(is_id or cells & headings) and not cells & set(map(trait_name, used))


def _width(row: Row) -> int:
    return max((place for place, label in enumerate(row.labels, 1) if label), default=0)


def read_sheet(path: Path, selection: Selection) -> Sheet:
    rows, names = _lines(path, selection.encoding), []
    if rows and _is_header(rows[0], rows[1:], selection):
        header, *rows = rows
        names = [trait_name(name) for name in header.labels[: _width(header)]]
        rows = [row for row in rows if row[1:] != header[1:]]
    if not rows:
        raise DataError(f"{path} is empty. The truth has one row for each author: id:::label:::label.")
    # Blank labels at a row's end are missing ones, unless few rows have a label there.
    widths = Counter(map(_width, rows))
    width = len(names) or max((size for size in widths if widths[size] >= len(rows) / 10), default=max(widths)) or 1
    refuse(
        [
            f"{row.where}: {':::'.join([row.id, *row.labels])[:100]!r}"
            for row in rows
            if not row.id or not _width(row) <= width <= len(row.labels)
        ],
        f"Each needs an id and {width} label{'s' * (width > 1)}, parted by :::. Leave an unknown label blank.",
    )
    return Sheet(path, names, [row._replace(labels=tuple(map(clean_label, row.labels[:width]))) for row in rows])

"""The one reader of rows, for a corpus, a truth or a run, whatever kind of table holds them."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from microtc_cli.errors import DataError
from microtc_cli.files import first_bytes
from microtc_cli.formats import delimited, nested
from microtc_cli.formats.delimited import Rows
from microtc_cli.formats.headings import ANY_ID, ANY_TEXT, heading_key
from microtc_cli.formats.selection import Selection

DELIMITED, JSON = (".csv", ".tsv"), (".jsonl", ".ndjson", ".json")
_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
_SPREADSHEET_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Places = Sequence[int | None]


class Table(NamedTuple):
    name: str
    headings: Sequence[str]
    rows: Callable[
        [Places], Rows
    ]  # reads anew, and gives the cells at two or more places. None gives an empty one


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_table(path: Path) -> bool:
    """By its name. As an input, any other file is one too."""
    return suffix(path) in (*DELIMITED, *JSON, ".parquet", *_SPREADSHEETS) and not path.is_dir()


def _delimited(path: Path, selection: Selection, familiar: Collection[str]) -> Table:
    header = list(selection.headings(selection.remembered.text))
    dialect = delimited.sniff(
        path, selection.encoding, familiar, len(header), suffix(path) == ".csv"
    )
    records = partial(delimited.records, path, selection.encoding, dialect)
    first = next((cells for _, cells in records() if any(map(str.strip, cells))), [""])
    if dialect.delimiter == delimited.FASTTEXT:
        header = ["text", "label"]
    has_header = not header or list(map(heading_key, first)) == list(map(heading_key, header))
    header = first if has_header else header

    def rows(places: Places) -> Rows:
        pick = itemgetter(*(len(header) if place is None else place for place in places))
        for line, cells in delimited.whole_rows(path, islice(records(), has_header, None), header):
            cells.append("")
            yield line, pick(cells)

    return Table(str(path), [cell.strip() for cell in header], rows)


def _nested(
    name: str, objects: nested.Objects, named: Collection[str], familiar: Collection[str]
) -> Table:
    if not (paths := nested.find_paths(objects, named, familiar)):
        raise DataError(f"{name} is empty. A table has a row for each post or author.")

    def rows(places: Places) -> Rows:
        return nested.cells_at(
            objects, [None if place is None else paths[place] for place in places]
        )

    return Table(name, [".".join(path).strip() for path in paths], rows)


def open_table(source: Path | Any, selection: Selection) -> Table:
    """A file, or a data frame."""
    names = selection.id, selection.text, *selection.named_traits, *(selection.answered or ())
    named = {heading_key(name) for name in names if name}
    remembered = {
        heading_key(name) for name in (selection.remembered.id, selection.remembered.text) if name
    }
    familiar = named | remembered | ANY_ID | ANY_TEXT
    if not isinstance(source, Path):
        return _nested("the frame", partial(nested.frame_objects, source), named, familiar)
    if suffix(source) in _SPREADSHEETS or first_bytes(source, 4) in _SPREADSHEET_STARTS:
        raise DataError(f"{source} is a spreadsheet file. Save it as CSV (UTF-8), and name that.")
    if suffix(source) == ".parquet":
        return _nested(str(source), partial(nested.parquet_objects, source), named, familiar)
    if suffix(source) in JSON:
        return _nested(
            str(source), partial(nested.json_objects, source, selection.encoding), named, familiar
        )
    return _delimited(source, selection, familiar)

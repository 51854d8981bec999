"""The one reader of rows, for a corpus, a truth or a run, whatever kind of table holds them."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from microtc_cli.data import NO_LAYOUT, Layout
from microtc_cli.errors import DataError
from microtc_cli.files import first_bytes
from microtc_cli.formats import delimited, nested
from microtc_cli.formats.blocks import DelimitedRows
from microtc_cli.formats.delimited import Rows
from microtc_cli.formats.headings import ANY_ID, ANY_TEXT, heading_key, trait_name
from microtc_cli.formats.options import ReadOptions, heading_keys

DELIMITED = (".csv", ".tsv")
JSON = (".jsonl", ".ndjson", ".json")

# Spreadsheets cannot be read. They are recognised so that the user can be told what to do.
_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
_SPREADSHEET_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a ZIP file, and Excel's old format

FRAME_NAME = "the frame"  # what messages call a data frame

# The positions of the columns to read. None stands for a column of empty cells.
Positions = Sequence[int | None]


class RawTable(NamedTuple):
    """A table whose columns have no meaning yet.

    Attributes:
        name: What messages call the table.
        headings: The heading of each column.
        rows: Reads the table from its start. It takes two or more positions of columns, and
            yields each row's line number with its cells in those columns.
    """

    name: str
    headings: Sequence[str]
    rows: Callable[[Positions], Rows]


def suffix(path: Path) -> str:
    """Return a file's extension in lower case. That of `posts.CSV.gz` is `.csv`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_table(path: Path) -> bool:
    """Tell whether a file is named like a table. An input with any other name may be one too."""
    return suffix(path) in (*DELIMITED, *JSON, ".parquet", *_SPREADSHEETS) and not path.is_dir()


def open_table(
    location: Path | Any,
    options: ReadOptions,
    remembered_layout: Layout = NO_LAYOUT,
    answered_traits: Sequence[str] = (),
) -> RawTable:
    """Find the format and the headings of a table.

    Args:
        location: A file or a data frame.
        options: The read options.
        remembered_layout: The layout of a model's training corpus, or of a run.
        answered_traits: The traits of the runs whose truth this is.
    """
    # A named heading is searched for in all rows of JSON. A familiar one helps to find the header.
    named = heading_keys([options.id, *options.text, *options.named_traits, *answered_traits])
    remembered = heading_keys([remembered_layout.id, *remembered_layout.text_headings])
    familiar = named | remembered | ANY_ID | ANY_TEXT

    if not isinstance(location, Path):
        objects = partial(nested.frame_objects, location)
        return _open_nested(FRAME_NAME, objects, named, familiar, options.multi_label)
    if suffix(location) in _SPREADSHEETS or first_bytes(location, 4) in _SPREADSHEET_STARTS:
        raise DataError(f"{location} is a spreadsheet file. Save it as CSV (UTF-8), and name that.")
    if suffix(location) == ".parquet":
        objects = partial(nested.parquet_objects, location)
        return _open_nested(str(location), objects, named, familiar, options.multi_label)
    if suffix(location) in JSON:
        objects = partial(nested.json_objects, location, options.encoding)
        return _open_nested(str(location), objects, named, familiar, options.multi_label)
    stated_headings = options.headings(remembered_layout.text)
    return _open_delimited(location, options.encoding, stated_headings, familiar)


def _open_delimited(
    path: Path, encoding: str | None, stated_headings: Sequence[str], familiar: Collection[str]
) -> RawTable:
    """Open a table of lines with separators, which has a header unless its headings are stated."""
    is_csv = suffix(path) == ".csv"
    dialect = delimited.sniff(path, encoding, familiar, len(stated_headings), is_csv)
    if dialect.delimiter == delimited.FASTTEXT:
        stated_headings = ["text", "label"]

    first_row = _first_filled_row(delimited.records(path, encoding, dialect))
    has_header = not stated_headings or _same_headings(first_row, stated_headings)
    header = first_row if has_header else list(stated_headings)

    rows = DelimitedRows(path, encoding, dialect, header, has_header)
    headings = [cell.strip() for cell in header]
    return RawTable(str(path), headings, rows)


def _first_filled_row(rows: Rows) -> list[str]:
    """Return the cells of the first row that is not blank."""
    for _, cells in rows:
        if any(cell.strip() for cell in cells):
            return list(cells)
    return [""]


def _same_headings(first: Sequence[str], second: Sequence[str]) -> bool:
    """Compare two headers, whatever their case, spaces and punctuation."""
    return list(map(heading_key, first)) == list(map(heading_key, second))


def _open_nested(
    name: str,
    objects: nested.Objects,
    named: Collection[str],
    familiar: Collection[str],
    multi_label_traits: Collection[str],
) -> RawTable:
    """Open a table whose rows are objects. Its headings are dotted paths, such as `user.id`."""
    paths = nested.find_paths(objects, named, familiar)
    if not paths:
        raise DataError(f"{name} is empty. A table has a row for each post or author.")
    multi_label_paths = {path for path in paths if trait_name(".".join(path)) in multi_label_traits}

    def rows(positions: Positions) -> Rows:
        wanted = [None if position is None else paths[position] for position in positions]
        return nested.cells_at(objects, wanted, multi_label_paths)

    headings = [".".join(path).strip() for path in paths]
    return RawTable(name, headings, rows)

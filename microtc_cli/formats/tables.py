"""The one reader of rows, for a corpus, a truth or a run, whatever kind of table holds them."""

import zipfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from microtc_cli.data import NO_LAYOUT, Layout
from microtc_cli.errors import DataError, warn
from microtc_cli.files import compression_of, first_bytes
from microtc_cli.formats import delimited, excel, nested, typed_tables
from microtc_cli.formats.blocks import DelimitedRows
from microtc_cli.formats.delimited import Rows
from microtc_cli.formats.headings import ANY_ID, ANY_TEXT, heading_key, trait_name
from microtc_cli.formats.json_stream import holds_json
from microtc_cli.formats.options import ReadOptions, heading_keys
from microtc_cli.formats.sniffing import count_filled, find_header

DELIMITED = (".csv", ".tsv")
JSON = (".jsonl", ".ndjson", ".json")

_ARROW = (".arrow", ".arrows", ".feather")
_WORKBOOKS = (".xlsx", ".xlsm")
BINARY = (".parquet", *_ARROW, *_WORKBOOKS)

# These cannot be read. They are recognised so that the user can be told what to do.
_OTHER_SPREADSHEETS = (".xlsb", ".xls", ".ods", ".numbers")
_ARCHIVES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".7z", ".rar")
_ZIP_START = b"PK\x03\x04"
_OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"

_SHEET_ROWS_SNIFFED = 200  # enough to tell a title from the header

FRAME_NAME = "the frame"  # what messages call a data frame

# The positions of the columns to read. None stands for a column of empty cells.
Positions = Sequence[int | None]


class EmptyTableError(DataError):
    """A table has no rows, and so no headings either."""

    @classmethod
    def of(cls, name: str) -> Self:
        """Make the error for the table of this name."""
        return cls(f"{name} is empty. A table has a row for each post or author.")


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


class CompoundTable(ABC):
    """A table that is made of several files."""

    @abstractmethod
    def open(self, open_file: Callable[[Path], RawTable]) -> RawTable:
        """Open the whole table, with a function that opens one of its files."""


def suffix(path: Path) -> str:
    """Return a file's extension in lower case. That of `posts.CSV.gz` is `.csv`."""
    return without_compression(path).suffix.lower()


def without_compression(path: Path) -> Path:
    """Return the name that a file would have once it is decompressed."""
    return path.with_suffix("") if compression_of(path) else path


def is_table(path: Path) -> bool:
    """Tell whether a file is named like a table. An input with any other name may be one too."""
    return suffix(path) in (*DELIMITED, *JSON, *BINARY, *_OTHER_SPREADSHEETS) and not path.is_dir()


def open_table(
    location: Path | Any,
    options: ReadOptions,
    remembered_layout: Layout = NO_LAYOUT,
    answered_traits: Sequence[str] = (),
) -> RawTable:
    """Find the format and the headings of a table.

    Args:
        location: A file, a `CompoundTable` or a data frame.
        options: The read options.
        remembered_layout: The layout of a model's training corpus, or of a run.
        answered_traits: The traits of the runs whose truth this is.
    """
    if isinstance(location, CompoundTable):
        return location.open(
            lambda path: open_table(path, options, remembered_layout, answered_traits)
        )

    # A named heading is searched for in all rows of JSON. A familiar one helps to find the header.
    named = heading_keys([options.id, *options.text, *options.named_traits, *answered_traits])
    remembered = heading_keys([remembered_layout.id, *remembered_layout.text_headings])
    familiar = named | remembered | ANY_ID | ANY_TEXT

    if not isinstance(location, Path):
        objects = partial(typed_tables.frame_objects, location)
        return _open_nested(FRAME_NAME, objects, named, familiar, options.multi_label)
    stated_headings = options.headings(remembered_layout.text)
    start = first_bytes(location)
    if start.startswith(_ZIP_START) and excel.is_workbook(location):
        return _open_workbook(location, stated_headings, familiar)
    _check_is_readable(location, start)

    read_objects: nested.Objects | None = None
    if suffix(location) == ".parquet":
        read_objects = partial(typed_tables.parquet_objects, location)
    elif suffix(location) in _ARROW or start.startswith(typed_tables.ARROW_FILE_START):
        read_objects = partial(typed_tables.arrow_objects, location)
    elif suffix(location) in JSON or (
        not stated_headings and holds_json(location, options.encoding)
    ):
        read_objects = partial(nested.json_objects, location, options.encoding)
    if read_objects:
        return _open_nested(str(location), read_objects, named, familiar, options.multi_label)
    return _open_delimited(location, options.encoding, stated_headings, familiar)


def _check_is_readable(path: Path, start: bytes) -> None:
    """Refuse an archive, and a spreadsheet that is no `.xlsx` workbook, given its first bytes."""
    is_named_as_spreadsheet = suffix(path) in (*_WORKBOOKS, *_OTHER_SPREADSHEETS)
    if suffix(path) in _ARCHIVES or (
        start.startswith(_ZIP_START) and not is_named_as_spreadsheet and zipfile.is_zipfile(path)
    ):
        raise DataError(f"{path} is an archive. Unpack it, and name the table or folder inside.")
    if suffix(path) in BINARY and compression_of(path):
        raise DataError(f"{path} cannot be read while it is compressed. Unpack it, and name that.")
    if is_named_as_spreadsheet or start.startswith((_ZIP_START, _OLD_EXCEL_START)):
        raise DataError(
            f"{path} is a spreadsheet file, but no whole .xlsx workbook. "
            "Save it as CSV (UTF-8), and name that."
        )


def _open_workbook(
    path: Path, stated_headings: Sequence[str], familiar: Collection[str]
) -> RawTable:
    """Open the first sheet of a workbook, which has a header unless its headings are stated."""
    filled_rows = (row for row in excel.sheet_records(path) if count_filled(row[1]))
    first_rows = dict(islice(filled_rows, _SHEET_ROWS_SNIFFED))
    if not first_rows:
        raise EmptyTableError.of(f"The first sheet of {path}")
    header_line = min(first_rows) if stated_headings else find_header(first_rows, familiar)
    header = first_rows[header_line]
    if stated_headings and not _same_headings(header, stated_headings):
        header = list(stated_headings)
        header_line = 0

    def rows(positions: Positions) -> Rows:
        """Read the rows below the header. Blank rows and repeated headers are passed over."""
        for line, cells in islice(excel.sheet_records(path), header_line, None):
            if count_filled(cells) and (cells != header or len(header) == 1):
                cell_at: dict[int | None, str] = dict(enumerate(cells))
                yield line, [cell_at.get(position, "") for position in positions]

    return RawTable(str(path), [cell.strip() for cell in header], rows)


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
        raise EmptyTableError.of(name)
    multi_label_paths = {path for path in paths if trait_name(".".join(path)) in multi_label_traits}

    @cache  # the rows are read several times, and one warning is enough
    def warn_of_blank_rows(n_rows: int, first_line: int) -> None:
        """Count the rows that give nothing, as those do whose keys are nested in another way."""
        warn(
            f"{n_rows} row(s) of {name} have neither an id nor a text in the columns that are "
            f"read, and give no post. The first is at line {first_line}."
        )

    def rows(positions: Positions) -> Rows:
        """Read the cells at these positions. In a corpus the first two are the id and the text."""
        wanted = [None if position is None else paths[position] for position in positions]
        n_blank_rows = 0
        first_blank_line = 0
        for line, cells in nested.cells_at(objects, wanted, multi_label_paths):
            if not cells[0] and not cells[1]:
                n_blank_rows += 1
                first_blank_line = first_blank_line or line
            yield line, cells
        # In a table without ids such a row is an author, who is reported as having no text.
        if n_blank_rows and None not in positions[:2]:
            warn_of_blank_rows(n_blank_rows, first_blank_line)

    headings = [".".join(path).strip() for path in paths]
    return RawTable(name, headings, rows)

"""Rows from CSV, TSV and JSON-lines files, as people save them."""

import csv
import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from microtc_cli.errors import DataError
from microtc_cli.files import misencoded

Rows = Iterator[tuple[int, list[Any]]]  # each with its first line. Cells are strings, or JSON's lists and objects

DELIMITED, JSON = (".csv", ".tsv"), (".jsonl", ".ndjson", ".json")
_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
_SPREADSHEET_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DELIMITERS = ",;\t|"

csv.field_size_limit(2**31 - 1)


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_table(path: Path) -> bool:
    return suffix(path) in (*DELIMITED, *JSON, *_SPREADSHEETS) and not path.is_dir()


def heading_key(heading: str) -> str:
    """Headings match whatever their case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", heading.casefold())


@dataclass(frozen=True)
class TableFile:
    path: Path
    headings: Sequence[str]
    rows: Callable[[], Rows]  # reads the file anew. Each row has a cell for every heading


@contextmanager
def _open(path: Path, encoding: str | None) -> Iterator[TextIO]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding or "utf-8", newline="") as file:
            start = file.read(4)
            if "\0" in start:
                raise UnicodeError
            file.seek(0)
            file.read(start.startswith("\ufeff"))
            yield file
    except UnicodeError:
        raise misencoded(path, encoding) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"{path} is not a whole gzip file ({error}). Copy it again.") from None


def _filled(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _header(lines: list[str], delimiter: str, familiar: Collection[str]) -> tuple[tuple[bool, bool, float], int]:
    """How well this delimiter suits the first lines, and the line that the header begins on, counted from 0."""
    reader, records, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), {}, 0
    with suppress(csv.Error):
        for cells in reader:
            if _filled(cells):
                records[start] = cells
            start = reader.line_num
    if not records:
        return (False, False, 0), 0
    [(width, agreeing)] = Counter(map(len, reversed(records.values()))).most_common(1)
    [(used, _)] = Counter(map(_filled, reversed(records.values()))).most_common(1)
    fit = width > 1, agreeing / len(records)
    for start, cells in islice(records.items(), 20):
        below = [other for line, other in records.items() if line > start and other != cells]
        for column, cell in enumerate(cells):
            recurs = any(other[column : column + 1] == [cell] for other in below)  # then it is a label
            wide = _filled(cells) >= min(used, 2) and len(cells) >= used
            if heading_key(cell) in familiar and ((wide and not recurs) or len(cells) >= width == 1):
                return (True, *fit), start
    full = (start for start, cells in records.items() if _filled(cells) + (not cells[0].strip()) >= used)
    return (False, *fit), next(full)


def _records(path: Path, encoding: str | None, delimiter: str, skip: int) -> Rows:
    with _open(path, encoding) as file:
        lines = islice(file, skip, None)
        reader, line = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True), skip + 1
        try:
            for cells in reader:
                yield line, cells
                line = skip + 1 + reader.line_num
        except csv.Error as error:
            raise DataError(
                f"{path}, line {line}: a quote is not closed, or has text after it ({error}). "
                'Put the whole cell in quotes, and write each quote inside it twice: "a ""b"" c".'
            ) from None


def _delimited_rows(path: Path, records: Callable[[], Rows]) -> Rows:
    rows = records()
    _, header = next(rows)
    width = len(header)
    named = max(place for place, heading in enumerate(header, 1) if heading.strip())
    for line, cells in rows:
        if not any(map(str.strip, cells)) or cells == header:  # tables that were joined repeat their header
            continue
        if len(cells) != width:
            if len(cells) < named or _filled(cells[named:]):
                raise DataError(
                    f"{path}, line {line} has {len(cells)} cells, but the header has {named}. "
                    "Put a cell that holds the separator or a line break in quotes."
                )
            cells = [*cells, *[""] * width][:width]
        yield line, cells


def _delimited(path: Path, encoding: str | None, familiar: Collection[str]) -> TableFile:
    with _open(path, encoding) as file:
        lines = list(islice(file, 200))
    if not _filled(line.strip(_DELIMITERS + '"\r\n') for line in lines):
        raise DataError(f"{path} is empty. A table has a header, and then a row for each post or author.")
    found = {delimiter: _header(lines, delimiter, familiar) for delimiter in _DELIMITERS}
    delimiter = max(found, key=lambda mark: (found[mark][0], (mark == "\t") == (suffix(path) == ".tsv")))
    records = partial(_records, path, encoding, delimiter, found[delimiter][1])
    return TableFile(path, [cell.strip() for cell in next(records())[1]], partial(_delimited_rows, path, records))


# Numbers stay as they are written, so that an id keeps every digit.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None, strict=False).decode
_JSON_CELLS = {None: "", True: "true", False: "false"}


def _objects(path: Path, encoding: str | None) -> Iterator[tuple[int, dict[str, Any]]]:
    with _open(path, encoding) as file:
        for line, text in enumerate(file, 1):
            if not (text := text.lstrip("\ufeff")).strip():
                continue
            is_array = text.lstrip().startswith("[") and line == 1  # as pandas and most programs save `.json`
            try:
                found = _decode(text + file.read()) if is_array else [_decode(text)]
            except (json.JSONDecodeError, RecursionError) as error:
                place = getattr(error, "lineno", 1) if is_array else line
                cause = getattr(error, "msg", "nested too deeply")
                raise DataError(f"{path}, line {place} is not JSON ({cause}). Write one object on each line.") from None
            for number, row in enumerate(found, line):
                if not isinstance(row, dict):
                    raise DataError(f'{path}, line {number} is no JSON object. A row is {{"id": ..., "text": ...}}.')
                yield number, row


def _json(path: Path, encoding: str | None) -> TableFile:
    keys = list(dict.fromkeys(key for _, row in _objects(path, encoding) for key in row))
    if not keys:
        raise DataError(f"{path} is empty. Write one JSON object on each line.")

    def rows() -> Rows:
        for line, row in _objects(path, encoding):
            if row:
                cells = map(row.get, keys)
                yield line, [cell if isinstance(cell, str | list | dict) else _JSON_CELLS[cell] for cell in cells]

    return TableFile(path, [key.strip() for key in keys], rows)


def open_table(path: Path, encoding: str | None, familiar: Collection[str]) -> TableFile:
    """`familiar` are the keys of headings that help to find the header, below a title."""
    with path.open("rb") as file:
        if suffix(path) in _SPREADSHEETS or file.read(4) in _SPREADSHEET_STARTS:
            raise DataError(f"{path} is a spreadsheet file. Save it as CSV (UTF-8), and name that.")
    return _json(path, encoding) if suffix(path) in JSON else _delimited(path, encoding, familiar)

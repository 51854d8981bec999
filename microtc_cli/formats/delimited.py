"""Rows from lines with separators: CSV, TSV, PAN's `:::` and fastText's, as people save them."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib.util import find_spec, module_from_spec
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from microtc_cli.errors import DataError
from microtc_cli.files import open_text
from microtc_cli.formats.headings import heading_key

Rows = Iterator[tuple[int, Any]]  # each with its first line

LONGEST_ROW = 20_000_000  # in characters
PAN, FASTTEXT = ":::", "__label__"

_DELIMITERS = ",;\t|"
_QUOTED_CELL = r'(?: *"(?:[^"\t]|"")*+"|[^"\t]*+)'
_AS_QUOTED = re.compile(rf"(?:{_QUOTED_CELL}\t)*+{_QUOTED_CELL}[\r\n]*")

# The limit on a cell belongs to the module, so ours is a copy, and that of the user's program stays as it is.
_spec: Any = find_spec("_csv")
_spec.loader.exec_module(_csv := module_from_spec(_spec))
_csv.field_size_limit(LONGEST_ROW)


class Dialect(NamedTuple):
    delimiter: str
    quoted: bool = True  # else a quote is a character like any other
    skip: int = 0  # lines above the header


def too_long(path: Path, line: int) -> DataError:
    return DataError(
        f"{path}, line {line} is over the limit of {LONGEST_ROW:,} characters. Give each post a row."
    )


def lines_of(path: Path, encoding: str | None) -> Iterator[str]:
    """Without byte-order marks, which joined files have in their middle too."""
    with open_text(path, encoding) as file:
        for number, line in enumerate(iter(partial(file.readline, LONGEST_ROW + 1), ""), 1):
            if len(line) > LONGEST_ROW:
                raise too_long(path, number)
            yield line.lstrip("\ufeff")


def first_lines(path: Path, encoding: str | None) -> list[str]:
    return [line[:100_000] for line in islice(lines_of(path, encoding), 200)]


def _plain_cells(line: str, delimiter: str) -> list[str]:
    line = line.rstrip("\r\n")
    if delimiter == FASTTEXT:
        labels = re.findall(rf"(?<!\S){FASTTEXT}(\S+)", line)
        return (
            [re.sub(rf"(?<!\S){FASTTEXT}\S+ ?", "", line), *(labels or [""])]
            if line.strip()
            else []
        )
    return line.split(";" if delimiter == PAN and PAN not in line else delimiter)


def records(path: Path, encoding: str | None, dialect: Dialect) -> Rows:
    lines, line = islice(lines_of(path, encoding), dialect.skip, None), dialect.skip + 1
    if not dialect.quoted:
        yield from enumerate((_plain_cells(text, dialect.delimiter) for text in lines), line)
        return
    reader = _csv.reader(lines, delimiter=dialect.delimiter, strict=True, skipinitialspace=True)
    try:
        for cells in reader:
            yield line, cells
            line = dialect.skip + 1 + reader.line_num
    except _csv.Error as error:
        raise DataError(
            f"{path}, line {line}: a quote is not closed, or has text after it ({error}). "
            'Put the whole cell in quotes, and write each quote inside it twice: "a ""b"" c".'
        ) from None


def _filled(cells: Iterable[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _fit(
    lines: list[str], delimiter: str, familiar: Collection[str], columns: int
) -> tuple[tuple[Any, ...], int]:
    """How well this delimiter suits the first lines, and the line that the header begins on, counted from 0."""
    plain = (
        delimiter == "\t"
        and all("\t" in line for line in lines if line.strip())
        and '"' not in lines[0]
    )
    reader = csv.reader(
        lines, delimiter=delimiter, skipinitialspace=True, quotechar=None if plain else '"'
    )
    found, start = {}, 0
    with suppress(csv.Error):
        for cells in reader:
            if _filled(cells):
                found[start] = cells
            start = reader.line_num
    if not found:
        return (False, False, 0), 0
    [(width, agreeing)] = Counter(map(len, reversed(found.values()))).most_common(1)
    [(used, _)] = Counter(map(_filled, reversed(found.values()))).most_common(1)
    fit = width > 1, agreeing / len(found)
    if columns:
        return (width == columns, *fit), 0
    for start, cells in islice(found.items(), 20):
        below = [other for line, other in found.items() if line > start and other != cells]
        wide = _filled(cells) >= min(used, 2) and len(cells) >= used
        for column, cell in enumerate(cells):
            if heading_key(cell) in familiar:
                recurs = any(
                    other[column : column + 1] == [cell] for other in below
                )  # then it is a label
                if (wide and not recurs) or len(cells) >= width == 1:
                    return (True, *fit), start
    full = (
        start for start, cells in found.items() if _filled(cells) + (not cells[0].strip()) >= used
    )
    return (False, *fit), next(full)


def _is_plain(lines: Iterator[str], columns: int) -> bool:
    """Whether every line of a TSV is a whole row, and its quotes are not all as a spreadsheet would write them."""
    widths, stray = {columns - 1} if columns else set(), False
    for line in lines:
        if not line.isspace():
            if not widths and '"' in line:  # the header is quoted
                return False
            widths.add(line.count("\t"))
            stray = stray or ('"' in line and not _AS_QUOTED.fullmatch(line))
            if len(widths) > 1:
                return False
    return stray


def sniff(
    path: Path, encoding: str | None, familiar: Collection[str], columns: int, is_csv: bool
) -> Dialect:
    """`familiar` are the keys of headings that help to find the header. A table without one has so many `columns`."""
    lines = first_lines(path, encoding)
    if not _filled(line.strip(_DELIMITERS + '"\r\n') for line in lines):
        raise DataError(
            f"{path} is empty. A table has a header, and then a row for each post or author."
        )
    if not is_csv and sum(FASTTEXT in line for line in lines) > _filled(lines) / 2:
        return Dialect(FASTTEXT, quoted=False)
    if columns == 1 and not is_csv:
        return Dialect("\n", quoted=False)
    found = {delimiter: _fit(lines, delimiter, familiar, columns) for delimiter in _DELIMITERS}
    delimiter = max(found, key=lambda mark: (found[mark][0], (mark == "\t") != is_csv))
    skip = found[delimiter][1]
    plain = delimiter == "\t" and _is_plain(islice(lines_of(path, encoding), skip, None), columns)
    return Dialect(delimiter, not plain, skip)


def whole_rows(path: Path, rows: Rows, header: Sequence[str]) -> Rows:
    """With a cell for every heading. As in pandas, a blank line is no row, and one of empty cells is."""
    width, empty = len(header), list[tuple[int, list[str]]]()
    named = max(place for place, heading in enumerate(header, 1) if heading.strip())
    for line, cells in rows:
        if len(cells) != width or not cells[0].strip():
            if not _filled(cells) and (width > 1 or not cells):
                empty += [(line, [""] * width)] * (len(cells) > 1 and len(empty) < 2**20)
                continue
            if len(cells) < named or (len(cells) != width and _filled(cells[named:])):
                raise DataError(
                    f"{path}, line {line} has {len(cells)} cells, but the table has {named} columns. Put a cell that "
                    "holds the separator or a line break in quotes, and give a row one label for each trait."
                )
            cells = [*cells, *[""] * width][:width]
        if empty:  # those at the end are only a spreadsheet's padding
            yield from empty
            empty.clear()
        if cells != header or width == 1:  # tables that were joined repeat their header
            yield line, cells

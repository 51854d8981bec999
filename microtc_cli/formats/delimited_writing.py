"""Writing CSV and TSV, a block of rows at a time.

A block is handled by column. One look at a whole column nearly always shows that none of its
cells needs a quote or an apostrophe, which saves a call for each of millions of cells.
"""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any, TextIO

from microtc_cli.data import LabelSet
from microtc_cli.tabular import SIX_DECIMALS, SMALLEST_WITH_DECIMALS, number_text, spreadsheet_text

_ROWS_IN_A_BLOCK = 2000  # few enough to stay in the processor's cache
_LINE_END = "\r\n"

# Where a cell may start like a formula, in cells that each have a line break before them.
_SUSPECT_START = re.compile(r"\n\W")


def write_delimited(
    file: TextIO,
    delimiter: str,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    escape_formulas: bool,
) -> set[str]:
    """Write the header and the rows, and return the cells that had to be escaped."""
    escaped: set[str] | None = set() if escape_formulas else None
    remaining_rows = iter(rows)
    block: list[Sequence[Any]] = [header]
    while block:
        columns = [_column_as_text(cells, escaped) for cells in zip(*block, strict=True)]
        _write_block(file, delimiter, columns)
        block = list(islice(remaining_rows, _ROWS_IN_A_BLOCK))
    return escaped or set()


def _column_as_text(cells: Sequence[Any], escaped: set[str] | None) -> Sequence[str]:
    """Do what `cell_as_text` does to each cell, by a quicker way for the usual columns."""
    types = set(map(type, cells))
    if types == {int}:
        return list(map(str, cells))
    if types == {float} and min(map(abs, cells)) >= SMALLEST_WITH_DECIMALS:
        return list(map(SIX_DECIMALS.__mod__, cells))
    if types == {str} and not _SUSPECT_START.search("\n" + "\n".join(cells)):
        return cells
    return [cell_as_text(cell, escaped) for cell in cells]


def cell_as_text(cell: Any, escaped: set[str] | None) -> str:
    """Write one cell. If `escaped` is a set, a formula gets an apostrophe, and is added to it."""
    if cell is None:
        return ""
    if isinstance(cell, float):
        return number_text(cell)
    if escaped is None or type(cell) not in (str, LabelSet):
        return str(cell)
    safe_cell = spreadsheet_text(cell)
    if safe_cell != cell:
        escaped.add(cell)
    return safe_cell


def _write_block(file: TextIO, delimiter: str, columns: Sequence[Sequence[str]]) -> None:
    """Write these columns as rows. Where no cell needs quotes, joining them is quicker than csv."""
    all_text = "".join(chain.from_iterable(columns))
    has_special_character = any(character in all_text for character in (delimiter, *'"\r\n'))
    rows = zip(*columns, strict=True)
    if has_special_character or len(columns) == 1:  # a lone empty cell is written as ""
        csv.writer(file, delimiter=delimiter, lineterminator=_LINE_END).writerows(rows)
    else:
        file.write(_LINE_END.join(map(delimiter.join, rows)) + _LINE_END)

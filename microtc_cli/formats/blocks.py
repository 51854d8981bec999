"""Reading a delimited table by blocks of columns, which spares Python a step for each row.

`delimited` defines how a table is read, and has all messages. This module only speeds up the part
of a file that is regular: UTF-8, as a CSV writer saves it, and with the same number of cells in
every row. From the first block that is not, `delimited` reads the rest.
"""

import codecs
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.files import open_text
from microtc_cli.formats.delimited import Dialect, Rows, records, whole_rows
from microtc_cli.formats.sniffing import DELIMITERS, count_filled

# The positions of the columns to read. None stands for a column of empty cells.
Positions = Sequence[int | None]

_Bytes = NDArray[np.uint8]
_Offsets = NDArray[np.intp]

# Small enough to stay in the processor's cache. A longer row is left to `delimited`.
_BLOCK_BYTES = 2**18

_SAMPLED_CELLS = 100  # enough to tell whether the cells of a column repeat

_QUOTE = ord('"')
_SPACE = ord(" ")
_CARRIAGE_RETURN = ord("\r")
_LINE_FEED = ord("\n")

# Two bytes that no regular text has, and that can therefore mark places in it.
_CELL_END = 0x00
_DROPPED = 0xFF


class Block(NamedTuple):
    """Consecutive rows of a table, whose cells are all text.

    Attributes:
        lines: The number of each row's first line.
        columns: The cells, with a list for each column.
    """

    lines: list[int]
    columns: list[list[str]]

    def rows(self) -> Rows:
        """Iterate over the rows, as `RawTable.rows` does."""
        return zip(self.lines, zip(*self.columns, strict=True), strict=True)


class _SplitText(NamedTuple):
    """The whole rows at the start of some text, and how many bytes and lines they take."""

    block: Block
    n_bytes: int
    n_lines: int


@dataclass(frozen=True)
class DelimitedRows:
    """The `rows` of a `RawTable` whose lines have separators.

    Attributes:
        path: The file.
        encoding: Its encoding, or None for UTF-8.
        dialect: How its lines are split.
        header: The heading of each column.
        has_header: Whether those headings are the file's first row.
    """

    path: Path
    encoding: str | None
    dialect: Dialect
    header: list[str]
    has_header: bool

    def __call__(self, positions: Positions) -> Rows:
        """Yield each row's line number with its cells in two or more columns."""
        return self._rows_after(self.dialect.skip, positions)

    def parts(self, positions: Positions) -> Iterator[Block | Rows]:
        """Yield blocks for as long as the file is regular, and then an iterator of the rest."""
        if not self._may_be_regular():
            yield self(positions)
            return

        n_lines = 0
        with open_text(self.path, self.encoding) as file:
            text = file.buffer.read(_BLOCK_BYTES).removeprefix(codecs.BOM_UTF8)
            while text:
                split = _split_text(text, self.dialect, len(self.header), n_lines + 1)
                if split is None:
                    break
                block = split.block
                if self.has_header and n_lines == 0:
                    block = Block(block.lines[1:], [column[1:] for column in block.columns])
                if _has_special_row(block, self.header):
                    break
                if block.lines:
                    yield _select(block, positions)
                n_lines += split.n_lines
                unfinished_row = text[split.n_bytes :]
                further_text = file.buffer.read(_BLOCK_BYTES)
                if unfinished_row and not further_text:
                    further_text = b"\n"  # the last line may lack its line break
                text = unfinished_row + further_text
        if text:
            yield self._rows_after(n_lines, positions)

    def _may_be_regular(self) -> bool:
        """Tell whether the encoding and the dialect allow reading by blocks."""
        has_usual_delimiter = self.dialect.delimiter in list(DELIMITERS)
        return self.encoding is None and self.dialect.skip == 0 and has_usual_delimiter

    def _rows_after(self, n_lines: int, positions: Positions) -> Rows:
        """Read row by row, after some lines that end where a row does."""
        # Each row gets an empty cell at its end, which serves for the position None.
        empty_cell = len(self.header)
        pick = itemgetter(*(empty_cell if position is None else position for position in positions))
        body = records(self.path, self.encoding, self.dialect._replace(skip=n_lines))
        if self.has_header and n_lines == self.dialect.skip:
            body = islice(body, 1, None)
        for line, cells in whole_rows(self.path, body, self.header):
            cells.append("")
            yield line, pick(cells)


def read_parts(rows: Callable[[Positions], Rows], positions: Positions) -> Iterator[Block | Rows]:
    """Read any table from its `RawTable.rows`: by blocks where it allows that, and else by rows."""
    if isinstance(rows, DelimitedRows):
        yield from rows.parts(positions)
    else:
        yield rows(positions)


def share_equal_cells(column: list[str]) -> list[str]:
    """Let a column with few values, such as one of labels, hold each of them only once.

    That saves memory, and makes every later pass over the column quicker.
    """
    sample = column[:_SAMPLED_CELLS]
    if 2 * len(set(sample)) > len(sample):
        return column
    shared: dict[str, str] = {}
    return list(map(shared.setdefault, column, column))


def _select(block: Block, positions: Positions) -> Block:
    """Keep the columns at these positions."""
    empty = [""] * len(block.lines)
    columns = [empty if position is None else block.columns[position] for position in positions]
    return Block(block.lines, columns)


def _has_special_row(block: Block, header: list[str]) -> bool:
    """Tell whether a row is empty or repeats the header, for which `whole_rows` has rules."""
    first_cells = block.columns[0]
    if all(map(str.strip, first_cells)) and header[0] not in first_cells:
        return False
    rows = map(list, zip(*block.columns, strict=True))
    return any(row == header or count_filled(row) == 0 for row in rows)


def _split_text(text: bytes, dialect: Dialect, width: int, first_line: int) -> _SplitText | None:
    """Split the whole rows at the start of a text. Return None if there are none, or any is odd."""
    if _CELL_END in text or _DROPPED in text:
        return None
    data = np.frombuffer(text, np.uint8)
    delimiter = ord(dialect.delimiter)
    quotes = np.flatnonzero(data == _QUOTE) if dialect.quoted else np.empty(0, np.intp)
    line_ends = _find_line_ends(data)
    last_line_of_row = np.flatnonzero(_is_outside(quotes, line_ends))
    if len(last_line_of_row) == 0:
        return None

    row_ends = line_ends[last_line_of_row]
    n_bytes = int(row_ends[-1]) + 1
    data = data[:n_bytes]
    quotes = quotes[quotes < n_bytes]
    delimiters = np.flatnonzero(data == delimiter)
    delimiters = delimiters[_is_outside(quotes, delimiters)]
    delimiters_so_far = delimiters.searchsorted(row_ends)
    if np.any(np.diff(delimiters_so_far, prepend=0) != width - 1):
        return None
    if not _quotes_enclose_cells(data, quotes, delimiter) or _has_marked_line(text, line_ends):
        return None

    try:
        cells = _cut_cells(data, quotes, delimiters, row_ends)
    except UnicodeDecodeError:
        return None
    if dialect.quoted:
        _strip_initial_spaces(cells, data, delimiters, row_ends)
    lines = first_line + np.append(0, last_line_of_row[:-1] + 1)
    columns = [cells[position::width] for position in range(width)]
    return _SplitText(Block(lines.tolist(), columns), n_bytes, int(last_line_of_row[-1]) + 1)


def _find_line_ends(data: _Bytes) -> _Offsets:
    """Find the last byte of each line break. A return at the very end may be half of one."""
    is_line_end = data == _LINE_FEED
    returns = np.flatnonzero(data[:-1] == _CARRIAGE_RETURN)
    is_line_end[returns] = ~is_line_end[returns + 1]
    return np.flatnonzero(is_line_end)


def _is_outside(quotes: _Offsets, offsets: _Offsets) -> NDArray[np.bool_]:
    """Tell which bytes lie outside of quotes: those with an even number of quotes before them."""
    return np.asarray(quotes.searchsorted(offsets) & 1 == 0)


def _quotes_enclose_cells(data: _Bytes, quotes: _Offsets, delimiter: int) -> bool:
    """Tell whether each quote starts a cell, ends one, or is doubled inside one."""
    may_adjoin = np.zeros(256, bool)
    may_adjoin[[delimiter, _QUOTE, _CARRIAGE_RETURN, _LINE_FEED]] = True
    before_opening = data[quotes[0::2] - 1]  # before the first byte is the last, a line break
    after_closing = data[quotes[1::2] + 1]
    return bool(may_adjoin[before_opening].all() and may_adjoin[after_closing].all())


def _has_marked_line(text: bytes, line_ends: _Offsets) -> bool:
    """Tell whether a line starts with a byte-order mark, as one does in files that were joined."""
    starts = np.append(0, line_ends + 1)
    starts = starts[starts < len(text)]
    suspects = starts[np.frombuffer(text, np.uint8)[starts] == codecs.BOM_UTF8[0]]
    return any(text.startswith(codecs.BOM_UTF8, start) for start in suspects.tolist())


def _cut_cells(
    data: _Bytes, quotes: _Offsets, delimiters: _Offsets, row_ends: _Offsets
) -> list[str]:
    """List the cells of all rows, one row after the other, without their enclosing quotes."""
    marked = data.copy()
    marked[delimiters] = _CELL_END
    marked[row_ends] = _CELL_END
    before_row_ends = row_ends - 1
    marked[before_row_ends[marked[before_row_ends] == _CARRIAGE_RETURN]] = _DROPPED

    opening = quotes[0::2]
    is_second_of_pair = data[opening - 1] == _QUOTE
    marked[opening[~is_second_of_pair]] = _DROPPED
    marked[quotes[1::2]] = _DROPPED

    content = marked[:-1].tobytes().replace(bytes([_DROPPED]), b"")
    return content.decode().split(chr(_CELL_END))


def _strip_initial_spaces(
    cells: list[str], data: _Bytes, delimiters: _Offsets, row_ends: _Offsets
) -> None:
    """Drop the spaces that start a cell without quotes, as the row reader does."""
    cell_ends = np.sort(np.concatenate([delimiters, row_ends]), kind="stable")
    cell_starts = np.append(0, cell_ends[:-1] + 1)
    for cell in np.flatnonzero(data[cell_starts] == _SPACE).tolist():
        cells[cell] = cells[cell].lstrip(" ")

"""Guessing from a table's lines how its cells are separated, and where its header is.

`csv.Sniffer` counts characters, and posts are full of commas and quotes. So each possible
delimiter is tried here, and the one that gives the most table-like rows wins.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from microtc_cli.formats.headings import heading_key

RowsByLine = dict[int, list[str]]  # the cells of each row, by its first line, counted from 0

DELIMITERS = ",;\t|"  # where several fit equally well, the first is taken

# A title or some notes may stand above the header, but not pages of them.
_ROWS_SEARCHED_FOR_HEADER = 20

_SPREADSHEET_CELL = r"""
    (?:
        [ ]* " (?: [^"\t] | "" )*+ "   # in quotes, with each quote inside it doubled
      | [^"\t]*+                       # or without any quote
    )
"""
_SPREADSHEET_LINE = re.compile(
    rf"(?: {_SPREADSHEET_CELL} \t )*+ {_SPREADSHEET_CELL} [\r\n]*", re.VERBOSE
)


class _Score(NamedTuple):
    """How well a delimiter suits a table. Scores compare field by field, and higher is better."""

    has_expected_columns: bool  # a familiar heading, or as many columns as the user has named
    has_several_columns: bool
    regularity: float  # the share of the rows that have the usual number of cells


class DelimiterGuess(NamedTuple):
    """What a table looks like if it is split at a delimiter."""

    delimiter: str
    header_line: int  # counted from 0
    score: _Score


def count_filled(cells: Iterable[str]) -> int:
    """Count the cells that hold more than white space."""
    return sum(bool(cell.strip()) for cell in cells)


def guess_delimiter(
    lines: Sequence[str], familiar: Collection[str], n_columns: int, *, is_csv: bool
) -> DelimiterGuess:
    """Choose the delimiter that suits a table's first lines best.

    Args:
        lines: The first lines of the file.
        familiar: The keys of the headings by which a header is known.
        n_columns: The number of columns of a table without a header, or else 0.
        is_csv: Whether the file is named as a CSV file. This only breaks ties.
    """

    def rank(guess: DelimiterGuess) -> tuple[_Score, bool]:
        """Rank by score, and then by whether the file's name suggests the delimiter."""
        is_tab = guess.delimiter == "\t"
        suits_name = not is_tab if is_csv else is_tab
        return guess.score, suits_name

    guesses = [_try_delimiter(lines, delimiter, familiar, n_columns) for delimiter in DELIMITERS]
    return max(guesses, key=rank)


def _try_delimiter(
    lines: Sequence[str], delimiter: str, familiar: Collection[str], n_columns: int
) -> DelimiterGuess:
    """Split the lines at a delimiter, find the header, and score the result."""
    rows = _split_rows(lines, delimiter)
    if not rows:
        worst = _Score(has_expected_columns=False, has_several_columns=False, regularity=0)
        return DelimiterGuess(delimiter, 0, worst)

    widths = [len(cells) for cells in rows.values()]
    usual_width = _commonest(widths)
    if n_columns:
        has_expected_columns = usual_width == n_columns
        header_line = 0
    else:
        usual_filled = _commonest([count_filled(cells) for cells in rows.values()])
        familiar_line = _find_familiar_header(rows, familiar, usual_width, usual_filled)
        has_expected_columns = familiar_line is not None
        if familiar_line is None:
            header_line = _find_first_full_row(rows, usual_filled)
        else:
            header_line = familiar_line

    score = _Score(
        has_expected_columns=has_expected_columns,
        has_several_columns=usual_width > 1,
        regularity=widths.count(usual_width) / len(widths),
    )
    return DelimiterGuess(delimiter, header_line, score)


def find_header(rows: RowsByLine, familiar: Collection[str]) -> int:
    """Return the line of the header, among filled rows that are split into cells already."""
    usual_width = _commonest([len(cells) for cells in rows.values()])
    usual_filled = _commonest([count_filled(cells) for cells in rows.values()])
    familiar_line = _find_familiar_header(rows, familiar, usual_width, usual_filled)
    return _find_first_full_row(rows, usual_filled) if familiar_line is None else familiar_line


def _split_rows(lines: Sequence[str], delimiter: str) -> RowsByLine:
    """Split lines into rows, as far as they can be parsed. Empty rows are left out."""
    rows = _parse_rows(lines, delimiter, quote='"')
    if delimiter != "\t" or not _may_be_unquoted_tsv(lines):
        return rows
    unquoted_rows = _parse_rows(lines, delimiter, quote=None)
    quotes_hold_tabs = _have_one_width(rows) and not _have_one_width(unquoted_rows)
    return rows if quotes_hold_tabs else unquoted_rows


def _have_one_width(rows: RowsByLine) -> bool:
    """Tell whether all rows have the same number of cells."""
    return len({len(cells) for cells in rows.values()}) == 1


def _parse_rows(lines: Sequence[str], delimiter: str, quote: str | None) -> RowsByLine:
    """Parse the filled rows, up to the first fault. Without `quote`, no cell is in quotes."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quotechar=quote)
    rows = {}
    first_line = 0
    with suppress(csv.Error):
        for cells in reader:
            if count_filled(cells):
                rows[first_line] = cells
            first_line = reader.line_num
    return rows


def _may_be_unquoted_tsv(lines: Sequence[str]) -> bool:
    """Tell whether the first line has no quote, and every line has a tab.

    A post of such a file may open a quote that it never closes, which would swallow later rows.
    """
    if '"' in lines[0]:
        return False
    return all("\t" in line for line in lines if line.strip())


def _commonest(counts: Sequence[int]) -> int:
    """Return the commonest count. A tie goes to the later one, because titles come first."""
    [(commonest, _)] = Counter(reversed(counts)).most_common(1)
    return commonest


def _find_familiar_header(
    rows: RowsByLine, familiar: Collection[str], usual_width: int, usual_filled: int
) -> int | None:
    """Return the line of the first row that has a familiar heading, and can be the header."""
    for line, cells in islice(rows.items(), _ROWS_SEARCHED_FOR_HEADER):
        for column, cell in enumerate(cells):
            if heading_key(cell) not in familiar:
                continue
            if usual_width == 1:  # nothing else tells the header of one column from a post
                return line
            if not _is_title(cells, usual_filled) and not _recurs_below(rows, line, column):
                return line
    return None


def _is_title(cells: Sequence[str], usual_filled: int) -> bool:
    """Tell whether a row is too narrow for a header, as the title `Tweets` above a table is."""
    if len(cells) < usual_filled:
        return True
    return count_filled(cells) < min(usual_filled, 2)


def _recurs_below(rows: RowsByLine, line: int, column: int) -> bool:
    """Tell whether a cell comes again in its column. Then a word such as `review` is a label.

    Copies of the whole row do not count, because tables that were joined repeat their header.
    """
    cells = rows[line]
    for other_line, other_cells in rows.items():
        if other_line <= line or other_cells == cells:
            continue
        if column < len(other_cells) and other_cells[column] == cells[column]:
            return True
    return False


def _find_first_full_row(rows: RowsByLine, usual_filled: int) -> int:
    """Return the line of the first row that has as many filled cells as most rows have."""

    def is_full(cells: list[str]) -> bool:
        """Count the first cell even if it is blank, since pandas gives its index no heading."""
        return 1 + count_filled(cells[1:]) >= usual_filled

    return next(line for line, cells in rows.items() if is_full(cells))


def is_unquoted_tsv(lines: Iterable[str], n_columns: int) -> bool:
    """Tell whether the quotes in a TSV file are part of its text.

    They are if every line is a whole row, and some quote is not as a spreadsheet would write it.

    Args:
        lines: All lines from the header on, since the first stray quote may come late.
        n_columns: The number of columns of a table without a header, or else 0.
    """
    expected_tabs = n_columns - 1 if n_columns else None
    has_stray_quote = False
    for line in lines:
        if line.isspace():
            continue
        if expected_tabs is None:  # this is the header
            if '"' in line:
                return False
            expected_tabs = line.count("\t")
        elif line.count("\t") != expected_tabs:
            return False
        if not has_stray_quote and '"' in line:
            has_stray_quote = not _SPREADSHEET_LINE.fullmatch(line)
    return has_stray_quote

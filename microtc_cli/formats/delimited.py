"""Rows from lines with separators: CSV, TSV, PAN's `:::` and fastText's, as people save them.

A table is read in three steps. `sniff` finds its dialect, `records` splits its lines into cells,
and `whole_rows` checks the cells against the header.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from importlib.util import find_spec, module_from_spec
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from microtc_cli.errors import DataError
from microtc_cli.files import BYTE_ORDER_MARK, open_text
from microtc_cli.formats.label_lists import list_as_text
from microtc_cli.formats.sniffing import DELIMITERS, count_filled, guess_delimiter, is_unquoted_tsv

Rows = Iterator[tuple[int, Any]]  # each row, after the number of its first line

# In characters. A longer row is refused, so that a file without line breaks cannot fill the memory.
LONGEST_ROW = 20_000_000

# Two formats that stand in a dialect in place of a delimiter.
PAN = ":::"  # `id:::female:::canada`
FASTTEXT = "__label__"  # `__label__female some text`

_NO_DELIMITER = "\n"  # no line has this inside it, so each line is one cell

# Enough of a file to guess its dialect, in little memory whatever the file holds.
_SNIFFED_LINES = 200
_SNIFFED_LINE_LENGTH = 100_000

# A spreadsheet has at most this many rows, so no run of its empty rows is longer.
_MOST_EMPTY_ROWS = 2**20

_FASTTEXT_LABEL = re.compile(
    rf"""
    (?<!\S) {FASTTEXT}   # at the start of a word
    (\S+)                # the label
    [ ]?                 # the space after it, which is no part of the text
    """,
    re.VERBOSE,
)

# A label that runs into its text seems to be many: one for each word that a text starts with.
_MOST_ENDINGS_PER_LABEL = 3


def _load_private_csv() -> Any:
    """Load a copy of the module behind `csv`, with room for our longest cell.

    The limit on a cell belongs to the module. With a copy, the user's program keeps its own limit.
    """
    spec: Any = find_spec("_csv")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(LONGEST_ROW)
    return module


_private_csv = _load_private_csv()


class Dialect(NamedTuple):
    """How a file's lines are split into cells.

    Attributes:
        delimiter: The character between cells, or `PAN` or `FASTTEXT`.
        quoted: Whether a cell may be in quotes. If not, a quote is a character like any other.
        skip: The number of lines above the header.
    """

    delimiter: str
    quoted: bool = True
    skip: int = 0


def too_long(path: Path, line: int) -> DataError:
    """Make the error for a row that is longer than `LONGEST_ROW`."""
    return DataError(
        f"{path}, line {line} is over the limit of {LONGEST_ROW:,} characters. "
        "Give each post a row."
    )


def _read_lines(path: Path, encoding: str | None, skip: int = 0) -> Iterator[str]:
    """Iterate over a file's lines with their line breaks, after the first `skip`."""
    return islice(_read_all_lines(path, encoding), skip, None)


def _read_all_lines(path: Path, encoding: str | None) -> Iterator[str]:
    """Yield the lines without byte-order marks, which joined files have in their middle too."""
    with open_text(path, encoding) as file:
        read_line = partial(file.readline, LONGEST_ROW + 1)
        for number, line in enumerate(iter(read_line, ""), 1):
            if len(line) > LONGEST_ROW:
                raise too_long(path, number)
            yield line.lstrip(BYTE_ORDER_MARK)


def first_lines(path: Path, encoding: str | None) -> list[str]:
    """Read enough of a file to guess its format. Very long lines are cut short."""
    lines = islice(_read_lines(path, encoding), _SNIFFED_LINES)
    return [line[:_SNIFFED_LINE_LENGTH] for line in lines]


def sniff(
    path: Path, encoding: str | None, familiar: Collection[str], columns: int, is_csv: bool
) -> Dialect:
    """Guess the dialect of a table.

    Args:
        path: The file.
        encoding: Its encoding, or None for UTF-8.
        familiar: The keys of the headings by which a header is known.
        columns: The number of columns of a table without a header, or else 0.
        is_csv: Whether the file is named as a CSV file.

    Raises:
        DataError: If the file is empty.
    """
    lines = first_lines(path, encoding)
    if not any(map(_has_content, lines)):
        raise DataError(
            f"{path} is empty. A table has a header, and then a row for each post or author."
        )
    if not is_csv and _is_fasttext(lines):
        _check_labels_end_in_spaces(path, lines)
        return Dialect(FASTTEXT, quoted=False)
    if not is_csv and columns == 1:  # a list of posts, whose commas and quotes are text
        return Dialect(_NO_DELIMITER, quoted=False)

    guess = guess_delimiter(lines, familiar, columns, is_csv=is_csv)
    quoted = True
    if guess.delimiter == "\t":
        table_lines = _read_lines(path, encoding, skip=guess.header_line)
        quoted = not is_unquoted_tsv(table_lines, columns)
    return Dialect(guess.delimiter, quoted=quoted, skip=guess.header_line)


def _has_content(line: str) -> bool:
    """Tell whether a line holds more than the delimiters and quotes of empty cells."""
    content = line.strip(DELIMITERS + '"\r\n')
    return bool(content.strip())


def _is_fasttext(lines: Sequence[str]) -> bool:
    """Tell whether most lines have a label in fastText's form."""
    n_labelled = sum(FASTTEXT in line for line in lines)
    return n_labelled > count_filled(lines) / 2


def _check_labels_end_in_spaces(path: Path, lines: Sequence[str]) -> None:
    """Refuse lines such as `__label__coast,a wave`, whose first words would pass for classes."""
    labels = [label for line in lines for label in _FASTTEXT_LABEL.findall(line)]
    with_comma = [label for label in labels if "," in label]
    starts = {label.partition(",")[0] for label in with_comma}
    has_many_endings = len(set(with_comma)) > _MOST_ENDINGS_PER_LABEL * len(starts)
    if has_many_endings and len(with_comma) == len(labels):
        raise DataError(
            f"{path}: every label runs on after a comma, as in {FASTTEXT + with_comma[0]!r}. Put a "
            f"space between a label and its text, and give each label a {FASTTEXT} of its own."
        )


def records(path: Path, encoding: str | None, dialect: Dialect) -> Rows:
    """Yield the cells of each row from the header on, however many they are."""
    lines = _read_lines(path, encoding, skip=dialect.skip)
    first_line = dialect.skip + 1
    if not dialect.quoted:
        for line, text in enumerate(lines, first_line):
            yield line, _split_unquoted(text, dialect.delimiter)
        return

    reader = _private_csv.reader(
        lines, delimiter=dialect.delimiter, strict=True, skipinitialspace=True
    )
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except _private_csv.Error as error:
        raise DataError(
            f"{path}, line {line}: a quote is not closed, or has text after it ({error}). "
            'Put the whole cell in quotes, and write each quote inside it twice: "a ""b"" c".'
        ) from None


def _split_unquoted(line: str, delimiter: str) -> list[str]:
    """Split a line whose quotes have no special meaning."""
    line = line.rstrip("\r\n")
    if delimiter == FASTTEXT:
        return _split_fasttext(line)
    if delimiter == PAN and PAN not in line:  # some truth files have semicolons instead
        return line.split(";")
    return line.split(delimiter)


def _split_fasttext(line: str) -> list[str]:
    """Split a line into its text and a cell for its labels, which is a list if it has several."""
    if not line.strip():
        return []
    labels = sorted(set(_FASTTEXT_LABEL.findall(line))) or [""]
    text = _FASTTEXT_LABEL.sub("", line)
    return [text, list_as_text(labels) if len(labels) > 1 else labels[0]]


def whole_rows(path: Path, rows: Rows, header: Sequence[str]) -> Rows:
    """Yield the rows below a header, each with one cell for every heading.

    As in pandas, a blank line is no row, and a line of empty cells is one. But empty rows at the
    end are only a spreadsheet's padding, so they are held back until a filled row follows.

    Raises:
        DataError: If a row lacks a cell, or has text beyond the last column.
    """
    width = len(header)
    n_named = _count_named_columns(header)
    empty_rows: list[tuple[int, list[str]]] = []
    for line, cells in rows:
        is_ordinary = len(cells) == width and cells[0].strip()  # quick, and true of most rows
        if not is_ordinary:
            if _is_empty_row(cells, width):
                is_blank_line = len(cells) <= 1
                if not is_blank_line and len(empty_rows) < _MOST_EMPTY_ROWS:
                    empty_rows.append((line, [""] * width))
                continue
            if len(cells) != width:
                _check_width(path, line, cells, n_named)
                cells = _pad_or_cut(cells, width)
        if empty_rows:
            yield from empty_rows
            empty_rows.clear()
        # Tables that were joined repeat their header. In a lone column, that word may be a post.
        if cells != header or width == 1:
            yield line, cells


def _count_named_columns(header: Sequence[str]) -> int:
    """Count the columns up to the last heading. A spreadsheet may save empty ones after it."""
    return max(number for number, heading in enumerate(header, 1) if heading.strip())


def _is_empty_row(cells: Sequence[str], width: int) -> bool:
    """Tell whether a row has nothing in it. In a table of one column, `""` is an empty post."""
    if width == 1:
        return not cells
    return count_filled(cells) == 0


def _check_width(path: Path, line: int, cells: Sequence[str], n_named: int) -> None:
    """Fail unless a row has a cell for each named column, and only empty cells after those."""
    if len(cells) < n_named or count_filled(cells[n_named:]):
        raise DataError(
            f"{path}, line {line} has {len(cells)} cells, but the table has {n_named} columns. "
            "Put a cell that holds the separator or a line break in quotes, "
            "and give a row one label for each trait."
        )


def _pad_or_cut(cells: list[str], width: int) -> list[str]:
    """Give a row exactly `width` cells, by adding or dropping empty ones at its end."""
    padding = [""] * (width - len(cells))
    return cells[:width] + padding

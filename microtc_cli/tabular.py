"""Writing tables, numbers and users' text safely: for terminals, papers, spreadsheets and pages."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple


class Table(NamedTuple):
    """A header and rows of cells, which are not yet formatted."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]


_UNPRINTABLE = [
    *range(0x20),  # control characters, such as a line break and the escape
    *range(0x7F, 0xA0),  # more control characters
    *range(0x2028, 0x202F),  # line separators, and overrides of the writing direction
    *range(0x2066, 0x206A),  # isolates of the writing direction
    *range(0xD800, 0xE000),  # lone surrogates, which cannot be encoded
]
_BACKSLASH_ESCAPES = {code: ascii(chr(code)).strip("'") for code in _UNPRINTABLE}

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet may run a cell that starts so

# Cells that start like a formula, and have nothing to compute.
_NO_FORMULA = re.compile(
    r"""
      [-+] (?: \d+ [.,]? \d* | [.,] \d+ ) (?: [eE] [-+]? \d+ )?     # a number
    | [-+]+                                                         # a label such as `-` or `++`
    | @ [\w.@-]*                                                    # `@ann` or `@ann@host.example`
    """,
    re.VERBOSE,
)

_LATEX_ESCAPES = {
    **{char: "\\" + char for char in "&%$#_{}"},
    # After a row's `\\`, these would be read as its options. Two backticks would be a quote.
    **{char: "{" + char + "}" for char in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "≥": r"$\geq$",
    '"': r"\texttt{\char34}",
}
_MARKDOWN_ESCAPES = {
    **{char: "\\" + char for char in "\\`*_[]|~$#!"},
    "<": "&lt;",
    ">": "&gt;",
    "&": "&amp;",
}

SIX_DECIMALS = "%.6f"
SMALLEST_WITH_DECIMALS = 1e-3  # a smaller number would lose its digits in six decimals


class _Style(NamedTuple):
    """A style's name in the `tabulate` package, and the characters that it must escape."""

    tabulate_format: str
    escapes: Mapping[int, str]


_STYLES = {
    "text": _Style("plain", {}),
    "markdown": _Style("pipe", str.maketrans(_MARKDOWN_ESCAPES)),
    "latex": _Style("latex_raw", str.maketrans(_LATEX_ESCAPES)),
}


def printable(text: str) -> str:
    """Replace each character that could steer a terminal with its backslash escape."""
    return text.translate(_BACKSLASH_ESCAPES)


def escape(text: str, style: str = "text") -> str:
    """Make a text show as it is in the style "text", "markdown" or "latex"."""
    return printable(text).translate(_STYLES[style].escapes)


def number_text(number: float) -> str:
    """Write a number for a file: with six decimals, or with four digits if it is tiny."""
    if number == 0 or abs(number) >= SMALLEST_WITH_DECIMALS:
        return SIX_DECIMALS % number
    return f"{number:.4g}"


def span(interval: tuple[float, float] | None) -> str | None:
    """Write an interval as in "0.7817-0.9713". None stays None."""
    if interval is None:
        return None
    low, high = interval
    return f"{low:.4f}-{high:.4f}"


def is_formula(cell: str) -> bool:
    """Tell whether a spreadsheet would compute something from a cell, even after trimming it."""
    text = cell.strip()
    return text.startswith(_FORMULA_STARTS) and not _NO_FORMULA.fullmatch(text)


def spreadsheet_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run as a formula.

    A formula that already starts with apostrophes gets one more, so that this can be undone.
    """
    if cell.lstrip("'").startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell


def from_spreadsheet_text(cell: str) -> str:
    """Undo `spreadsheet_text`."""
    rest = cell[1:]
    return rest if spreadsheet_text(rest) == cell else cell


def format_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], style: str = "text"
) -> str:
    """Write a table in the style "text", "markdown", "latex" or "csv".

    Except in CSV, a float gets four decimals, None becomes a dash, and a column with any number
    is aligned to the right.
    """
    rows = list(rows)
    if style == "csv":
        return _format_csv([header, *rows])

    from tabulate import tabulate  # slow to import, and `predict` seldom prints a table

    alignments = None  # tabulate refuses to align a table without rows
    if rows:
        alignments = [_alignment(row[column] for row in rows) for column in range(len(header))]
    return tabulate(
        [[_format_cell(value, style) for value in row] for row in rows],
        headers=[_format_cell(heading, style) for heading in header],
        tablefmt=_STYLES[style].tabulate_format,
        disable_numparse=True,
        colalign=alignments,
    )


def _alignment(column: Iterable[object]) -> str:
    """Choose the side that a column's cells are aligned to."""
    has_number = any(isinstance(value, int | float) for value in column)
    return "right" if has_number else "left"


def _format_cell(value: object, style: str) -> str:
    """Write one cell of a table that people read."""
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.4f}"
    return escape(str(value), style)


def _format_csv(rows: Iterable[Sequence[object]]) -> str:
    """Write rows as CSV, with numbers in full, and text that is safe to print and to open."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in rows:
        writer.writerow(
            spreadsheet_text(printable(cell)) if isinstance(cell, str) else cell for cell in row
        )
    return text.getvalue().rstrip("\n")


def page(folder: str, name: str, **variables: Any) -> str:
    """Fill the template `FOLDER/NAME.html.j2` of this package. Every variable is escaped."""
    import jinja2  # from the `report` extra

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("microtc_cli", folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template(f"{name}.html.j2").render(variables)

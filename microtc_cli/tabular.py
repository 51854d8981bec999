"""Tables to print, and pages."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple


class Table(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]


def printable(text: str) -> str:
    """Users' text, with nothing left in it that steers a terminal."""
    return text.translate(_ESCAPES)


_STEERING = [
    *range(0x20),
    *range(0x7F, 0xA0),
    *range(0x2028, 0x202F),
    *range(0x2066, 0x206A),
    *range(0xD800, 0xE000),
]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _STEERING}


def number_text(number: float) -> str:
    return f"{number:.6f}" if abs(number) >= 1e-3 or not number else f"{number:.4g}"


def span(interval: tuple[float, float] | None) -> str | None:
    return interval and "{:.4f}-{:.4f}".format(*interval)


def spreadsheet_text(cell: str) -> str:
    """Keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip("'").startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def from_spreadsheet_text(cell: str) -> str:
    return cell[1:] if spreadsheet_text(cell[1:]) == cell else cell


_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {char: f"{{{char}}}" for char in "[]*`"}
_LATEX |= {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "≥": r"$\geq$", '"': r"\texttt{\char34}"}
_MARKDOWN = {char: f"\\{char}" for char in "\\`*_[]|~$#!"} | {
    "<": "&lt;",
    ">": "&gt;",
    "&": "&amp;",
}
_STYLES = {"text": ("plain", {}), "markdown": ("pipe", _MARKDOWN), "latex": ("latex_raw", _LATEX)}


def page(folder: str, name: str, **content: Any) -> str:
    """From a template in this folder of the package. Whatever it is given stays text."""
    import jinja2

    loader, strict = jinja2.PackageLoader("microtc_cli", folder), jinja2.StrictUndefined
    templates = jinja2.Environment(
        loader=loader, autoescape=True, undefined=strict, trim_blocks=True
    )
    return templates.get_template(f"{name}.html.j2").render(content)


def escape(text: str, style: str = "text") -> str:
    return printable(text).translate(str.maketrans(_STYLES[style][1]))


def format_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], style: str = "text"
) -> str:
    """As text, markdown, latex or csv."""
    rows = list(rows)
    if style == "csv":
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerows(
            [spreadsheet_text(printable(cell)) if isinstance(cell, str) else cell for cell in row]
            for row in [header, *rows]
        )
        return text.getvalue().rstrip("\n")

    from tabulate import tabulate

    def cell(value: object) -> str:
        return (
            "-"
            if value is None
            else f"{value:.4f}"
            if isinstance(value, float)
            else escape(str(value), style)
        )

    numeric = [
        any(isinstance(row[column], int | float) for row in rows) for column in range(len(header))
    ]
    align = ["right" if right else "left" for right in numeric] if rows else None
    cells = [list(map(cell, row)) for row in rows]
    return tabulate(
        cells, list(map(cell, header)), _STYLES[style][0], disable_numparse=True, colalign=align
    )

"""Tables to print."""

from collections.abc import Sequence
from typing import NamedTuple

from tabulate import tabulate


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def printable(text: str) -> str:
    """Users' text, with nothing left in it that steers a terminal."""
    return text.translate(_ESCAPES)


_STEERING = [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A), *range(0xD800, 0xE000)]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _STEERING}


def spreadsheet_text(cell: str) -> str:
    """Keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.lstrip("'").startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def from_spreadsheet_text(cell: str) -> str:
    return cell[1:] if spreadsheet_text(cell[1:]) == cell else cell


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.4f}" if isinstance(value, float) else printable(str(value))


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Text to the left, numbers to the right."""
    numeric = [any(isinstance(row[column], int | float) for row in rows) for column in range(len(header))]
    cells = [[_cell(value) for value in row] for row in rows]
    align = ["right" if right else "left" for right in numeric] if rows else None
    return tabulate(cells, list(map(_cell, header)), "plain", disable_numparse=True, colalign=align)

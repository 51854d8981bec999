"""The user's columns in `estimate_shares`: the groups of `by`, and the numbers of `mean`."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from microtc_cli.arrays import Floats, Indices
from microtc_cli.data import AuthorCell, VaryingCells, number
from microtc_cli.errors import DataError, Option
from microtc_cli.evaluation.ordering import sort_by_value
from microtc_cli.evaluation.spelling import in_commonest_spelling
from microtc_cli.formats.headings import MISSING

# More groups than this cannot each have enough of a sample. The column is probably a mistake.
_MAX_GROUPS = 200

_MONTH_NAMES = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_MONTHS = {
    spelling: month
    for month, name in enumerate(_MONTH_NAMES, start=1)
    for spelling in (name, name[:3])
}


def group_rows(cells: Sequence[AuthorCell], column: str) -> dict[str, Indices]:
    """Return each group's rows. An author is in every group that one of their posts is in."""
    rows = []
    values = []
    for row, cell in enumerate(cells):
        for value in dict.fromkeys(cell) if isinstance(cell, VaryingCells) else [cell]:
            rows.append(row)
            values.append(value)

    rows_by_group: dict[str, list[int]] = defaultdict(list)
    for row, group in zip(rows, in_commonest_spelling(values), strict=True):
        if group is not None:
            rows_by_group[str(group)].append(row)
    if len(rows_by_group) > _MAX_GROUPS:
        raise DataError(
            f"{column} has {len(rows_by_group)} different values, too many to compare. Give ",
            Option("by"),
            " a coarser column, such as the month in place of the date.",
        )
    return {group: np.unique(rows_by_group[group]) for group in _in_order(list(rows_by_group))}


def _in_order(groups: list[str]) -> list[str]:
    """Order months by the calendar, and anything else by its value and then by its name."""
    month_numbers = [_MONTHS.get(group.casefold()) for group in groups]
    if all(month_numbers):
        return sorted(groups, key=lambda group: _MONTHS[group.casefold()])
    return sort_by_value(sorted(groups, key=str.casefold))


def numbers_of(cells: Sequence[AuthorCell], column: str) -> Floats:
    """Return each author's number, or the mean over their posts, with NaN where there is none."""
    parsed: dict[str, float | None] = {}

    def parse(cell: str) -> float | None:
        if cell not in parsed:
            parsed[cell] = _parse_number(cell, column)
        return parsed[cell]

    numbers = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        values = map(parse, cell if isinstance(cell, VaryingCells) else [cell])
        present = [value for value in values if value is not None]
        if present:
            numbers[row] = fmean(present)
    return numbers


def _parse_number(cell: str, column: str) -> float | None:
    """Read one cell as a number. A blank or NA is none, and anything else is an error."""
    text = cell.strip()
    if not text or text.casefold() in MISSING:
        return None
    value = number(text)
    may_have_thousands = text[-4:-3] == "," and not text.startswith(("0,", "-0,"))
    if value is None or may_have_thousands:
        advice = "Write it without a comma." if value is not None else "Give a column of numbers."
        raise DataError(f"{column} has {text!r}, which ", Option("mean"), f" cannot read. {advice}")
    return value


def varies_within_authors(cells: Sequence[AuthorCell]) -> bool:
    """Tell whether any author's posts have different values."""
    return any(isinstance(cell, VaryingCells) for cell in cells)

"""The order of labels that are numbers or ranges, such as `8`, `8-11`, `65+` and `under 18`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_LEADING_NUMBER = re.compile(
    r"""
    (?: (?P<below> <=? | ≤ | under | below ) | (?P<above> >=? | ≥ | over | above ) )? \s*
    (?P<sign> [-+−] )?
    (?:
        (?P<thousands> [1-9]\d{0,2} (?: ,\d{3} )+ (?!\d) )  # as in 10,000
      | (?P<decimal> \d* [.,]? \d+ )                        # as in 8, 1.5 and 1,5
    )
    """,
    re.VERBOSE | re.IGNORECASE,
)


class _Position(NamedTuple):
    """Where a label lies on the number line."""

    value: float
    side: int  # -1 for `<18`, 0 for `18` and `18-24`, and 1 for `>18`


_AFTER_ALL_NUMBERS = _Position(float("inf"), 0)


def has_value(label: str) -> bool:
    """Tell whether a label starts with a number, or with a bound such as `<18`."""
    return _LEADING_NUMBER.match(label) is not None


def sort_by_value(labels: Iterable[str]) -> list[str]:
    """Put numbers and ranges first, by value. The other labels follow in the order given."""
    return sorted(labels, key=_position)


def _position(label: str) -> _Position:
    """Place a label by the number that it starts with."""
    match = _LEADING_NUMBER.match(label)
    if match is None:
        return _AFTER_ALL_NUMBERS

    if match["thousands"]:
        value = float(match["thousands"].replace(",", ""))
    else:
        value = float(match["decimal"].replace(",", "."))
    if match["sign"] in ("-", "−"):
        value = -value

    if match["below"]:
        return _Position(value, side=-1)
    if match["above"]:
        return _Position(value, side=1)
    return _Position(value, side=0)

"""Cells that list several labels, as those of a multi-label trait do."""

import ast
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from microtc_cli.data import Dataset, LabelSet, clean_label, number, spellings
from microtc_cli.errors import DataError, Option
from microtc_cli.formats.headings import MISSING

# The cell of a multi-label trait where JSON, Parquet or a frame has null, or no value at all. It
# cannot be blank as in other columns, because here a blank cell means "none of them".
NULL_CELL = "\0"

NONE_OF_THEM = "none"  # the word for the empty set, where it is all that a cell holds

_SEPARATOR = re.compile("[,;|]")

# NumPy prints an array without commas, `['a' 'b']`, and pandas saves it to CSV like that.
_QUOTED_ITEM = re.compile(r"""'[^'\\]*'|"[^"\\]*" """, re.VERBOSE)
_NUMPY_LIST = re.compile(rf"\[(?:\s*(?:{_QUOTED_ITEM.pattern}|\d+\b))+\s*\]", re.VERBOSE)
_NUMPY_ITEM = re.compile(rf"{_QUOTED_ITEM.pattern}|\d+", re.VERBOSE)

_LABELS_IN_BRACKETS = re.compile(r"\[[^\[\]]*\](?:\s*[,;|]\s*\[[^\[\]]*\])+")  # `[a],[b]`
_LIST_OF_STRINGS = re.compile(r"""\[\s*['"].*['"]\s*\]""")


class BadListError(ValueError):
    """A cell is no list of labels. The text says why, and follows the cell in a message."""


def list_as_text(items: Iterable[Any]) -> str:
    """Write a list as the text of a cell, which `split_labels` reads back."""
    return json.dumps(list(items), ensure_ascii=False, default=str)


def split_labels(cell: str) -> list[str]:
    """List the labels in a cell such as `a, b`, `a;b`, `a|b` or `['a', 'b']`.

    A blank cell, `[]` and the word `none` have no labels.

    Raises:
        BadListError: If an item of a list has a comma, or is no single value. Also if `none`
            stands beside other labels.
    """
    text = cell.strip()
    items = _list_items(text) if _is_in_brackets(text) else _SEPARATOR.split(text)
    labels = [label for label in map(clean_label, items) if label]
    for label in labels:
        if "," in label:
            raise BadListError(
                f"has a comma inside the label {label!r}. Commas part the labels of an answer, so "
                "rename that label"
            )
    distinct_labels = {label.casefold() for label in labels}
    if NONE_OF_THEM not in distinct_labels:
        return labels
    if len(distinct_labels) > 1:
        raise BadListError(f"has other labels beside `{NONE_OF_THEM}`, which means none of them")
    return []


def _is_in_brackets(text: str) -> bool:
    """Tell whether a text is one list. `[a],[b]` is two labels that have brackets."""
    is_enclosed = text.startswith("[") and text.endswith("]")
    return is_enclosed and not _LABELS_IN_BRACKETS.fullmatch(text)


def _list_items(text: str) -> list[str]:
    """Read a list as JSON, NumPy or Python prints it, or else one without quotes: `[a, b]`."""
    if _NUMPY_LIST.fullmatch(text):
        return [_without_quotes(item) for item in _NUMPY_ITEM.findall(text)]
    for parse in (json.loads, ast.literal_eval):
        try:
            items = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        if any(isinstance(item, list | tuple | dict | set) for item in items):
            raise BadListError("has a list or an object inside its list")
        return [str(item) for item in items if item is not None]
    return _SEPARATOR.split(text[1:-1])


def _without_quotes(item: str) -> str:
    """Take the quotes off an item of a list. A number has none."""
    return item if item.isdigit() else item[1:-1]


def parse_label_sets(uses: Counter[str]) -> tuple[dict[str, LabelSet], dict[str, str]]:
    """Read the distinct cells of a column. Labels that differ in case get the commonest spelling.

    Args:
        uses: How many rows have each cell.

    Returns:
        The label set of each sound cell, and what is wrong with each of the others.
    """
    labels_of_cell = {}
    faults = {}
    label_uses: Counter[str] = Counter()
    for cell, n_rows in uses.items():
        try:
            labels_of_cell[cell] = split_labels(cell)
        except BadListError as error:
            faults[cell] = str(error)
            continue
        label_uses.update(dict.fromkeys(labels_of_cell[cell], n_rows))

    spelling = spellings(label_uses)
    label_sets = {
        cell: LabelSet.of(spelling[label] for label in labels)
        for cell, labels in labels_of_cell.items()
    }
    return label_sets, faults


def is_unlabelled(cell: str, *, keep_na: bool) -> bool:
    """Tell whether a cell of a multi-label trait is null, or a mark such as `NA`."""
    return cell == NULL_CELL or (not keep_na and cell.strip().casefold() in MISSING)


def check_classes_are_no_lists(data: Dataset) -> None:
    """Ask what is meant if a trait's cells list several labels, and no option has said so.

    Raises:
        DataError: If each combination of labels would silently become a class.
    """
    for trait, column in data.labels.items():
        if trait in data.categorical or trait in data.edition.multi_label:
            continue
        example = _listing_class(set(column))
        if example:
            raise DataError(
                f"{trait} has cells that list labels, such as {example!r}, and each combination "
                "would be a class. If an author can have several labels, use ",
                Option("multi_label", trait),
                ". If each cell does name one class, use ",
                Option("categorical", trait),
                ".",
            )


def _listing_class(classes: Collection[object]) -> str | None:
    """Find a class that is clearly a list of labels, or return None if there is none.

    That is a list in brackets and quotes, or a class whose parts are all classes themselves, as in
    `EN-GB,EN-US`. Where labels seldom occur alone, two classes with the same parts in another order
    give it away. `Portland, Oregon`, the interval `[18, 25]` and the grade `1,5` are no lists.
    """
    texts = sorted(label for label in classes if type(label) is str)
    known = {_without_brackets(text).casefold() for text in texts}
    # Among numbers, `1,5` is a decimal unless another cell, such as `1,2,5`, cannot be one.
    if all(number(text) is not None for text in texts):
        return None
    order_of_parts: dict[frozenset[str], list[str]] = {}
    for text in texts:
        if _LIST_OF_STRINGS.fullmatch(text):
            return text
        parts = [part.strip() for part in _SEPARATOR.split(_without_brackets(text).casefold())]
        if len(set(parts)) < 2:
            continue
        if known.issuperset(parts) or order_of_parts.setdefault(frozenset(parts), parts) != parts:
            return text
    return None


def _without_brackets(text: str) -> str:
    """Take the brackets off a list such as `[1, 5]`."""
    return text[1:-1] if _is_in_brackets(text) else text

"""Writing a sample as a sheet that people label in a spreadsheet."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from microtc_cli.editions import is_trait_name
from microtc_cli.errors import DataError, Option, UsageError
from microtc_cli.files import BYTE_ORDER_MARK, check_outputs, replacing_text
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.sheet_format import SHEET_HEADINGS, open_sample_sheet
from microtc_cli.formats.tables import DELIMITED
from microtc_cli.tabular import printable, spreadsheet_text

# In characters: a few minutes of reading. A cell of Excel holds 32,767.
_LONGEST_EXCERPT = 3000

# A post that does not fit is cut only if the excerpt would be shorter than this without it.
_SHORTEST_EXCERPT = 1000


def excerpt(posts: Iterable[str]) -> str:
    """Put an author's first posts on a line each, as many whole ones as fit in a sheet's cell."""
    lines = []
    length = 0
    for post in posts:
        line = " ".join(post.split())
        room = _LONGEST_EXCERPT - length
        if len(line) > room:
            if length < _SHORTEST_EXCERPT:
                lines.append(line[: room - 1] + "…")
            break
        if line:
            lines.append(line)
            length += len(line) + 1
    return "\n".join(map(printable, lines))


def check_sheet_traits(traits: Sequence[str]) -> None:
    """Refuse a sheet without a trait, or with one that is named like another of its columns."""
    if not traits:
        raise UsageError("Name what you will label, as in ", Option("trait", "gender"), ".")
    for trait in traits:
        if not is_trait_name(trait) or trait in SHEET_HEADINGS:
            raise UsageError(Option("trait"), f" cannot be {trait!r}. Choose another name.")


def check_sheet_path(path: Path, inputs: Sequence[Path | str] = ()) -> None:
    """Fail unless a sheet can be written there, and replaces at most an untouched sheet."""
    if path.suffix.lower() not in DELIMITED:
        raise UsageError(f"{path} cannot be a sheet. Name a .csv or .tsv file.")
    check_outputs([(path, _is_untouched_sheet)], inputs)


def write_sheet(path: Path, columns: Mapping[str, Sequence[Any]]) -> None:
    """Write a sheet, with the byte-order mark by which Excel knows UTF-8."""
    delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
    with replacing_text(path) as file:
        file.write(BYTE_ORDER_MARK)
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\r\n")
        writer.writerow(map(_safe_cell, columns))
        for row in zip(*columns.values(), strict=True):
            writer.writerow(map(_safe_cell, row))


def _safe_cell(cell: object) -> str:
    """Escape each line of a cell. A spreadsheet that expects `;` makes a row of every line."""
    return "\n".join(map(spreadsheet_text, str(cell).split("\n")))


def _is_untouched_sheet(path: Path) -> bool:
    """Tell whether a file is a sheet.

    Raises:
        DataError: If it is one, and anything has been entered in it.
    """
    table = open_sample_sheet(path, encoding=None)
    if table is None:
        return False
    positions = [
        position
        for position, heading in enumerate(table.headings)
        if trait_name(heading) not in SHEET_HEADINGS
    ]
    for _, cells in table.rows([*positions, None, None]):
        if any(cell.strip() for cell in cells):
            raise DataError(
                f"{path} has labels, and is never overwritten. Name another file. With the same ",
                Option("seed"),
                ", a larger sample begins with the same authors, so you can copy your labels into "
                "its first rows.",
            )
    return True

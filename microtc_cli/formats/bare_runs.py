"""Submissions without a header or ids, whose lines answer the rows of a table one by one.

In a `.csv` file the cells are quoted as usual. In any other, they stand as they are, with tabs
between the traits, so that a scorer can read `EN-GB,EN-US` by splitting the line at its commas.
"""

import csv
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from microtc_cli.data import TABLE_ROWS, clean_label, number
from microtc_cli.errors import DataError, Option, UsageError, abridged
from microtc_cli.files import compression_of, replacing_text
from microtc_cli.formats.delimited import Dialect, Rows, records
from microtc_cli.formats.tables import DELIMITED, is_table, suffix
from microtc_cli.run_table import RunTable
from microtc_cli.tabular import number_text

_NO_HEADER = Option("no_header", value=True)


def check_bare_name(path: Path) -> None:
    """Refuse a name that stands for another format than plain lines."""
    if compression_of(path) or (is_table(path) and suffix(path) not in DELIMITED):
        raise UsageError(
            _NO_HEADER, f" writes plain lines, which {path} cannot hold. Name a .txt file."
        )


def not_one_table() -> UsageError:
    """Make the error for authors who have no rows to be lined up with."""
    return UsageError(
        _NO_HEADER, " answers the rows of one table, and these authors are in a folder or a pool."
    )


def check_answers_each_row(run: RunTable) -> None:
    """Fail unless the run has exactly one answer for each row of its table."""
    if TABLE_ROWS not in run.columns or not len(run):
        raise not_one_table()
    n_rows = run.columns[TABLE_ROWS][0]
    if n_rows != len(run):
        raise DataError(
            _NO_HEADER,
            f" writes a line for each row, but the table has {n_rows} rows and there are "
            f"{len(run)} answers. To take each row for an author, use ",
            Option("no_id", value=True),
            ".",
        )


def earlier_bare_run_test(classes: Iterable[str]) -> Callable[[Path], bool]:
    """Make the test of whether a file holds nothing but numbers and these classes."""
    known = {part.casefold() for label in classes for part in label.split(",")} | {""}

    def is_earlier_run(path: Path) -> bool:
        try:
            cells = {cell for _, row in _rows(path, encoding=None) for cell in row}
        except DataError:
            return False
        parts = {part.casefold() for cell in cells for part in cell.split(",")}
        return all(number(part) is not None for part in parts - known)

    return is_earlier_run


def write_bare_run(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    """Write a line for each row of answers."""
    with replacing_text(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        for row in rows:
            cells = [number_text(cell) if isinstance(cell, float) else cell or "" for cell in row]
            if suffix(path) == ".csv":
                writer.writerow(cells)
            else:
                file.write("\t".join(cells) + "\n")


def read_bare_run(path: Path, traits: Sequence[str], encoding: str | None) -> RunTable:
    """Read a line of answers for each row. The rows are numbered as in a table without ids."""
    if not traits:
        raise UsageError(
            f"{path} has no header to say which trait it answers. Name it with ",
            Option("trait"),
            ", or with ",
            Option("multi_label"),
            " if an answer can have several labels.",
        )
    rows = []
    for line, cells in _rows(path, encoding):
        if not any(cells):
            cells = [""] * len(traits)
        if len(cells) != len(traits):
            raise DataError(
                f"{path}, line {line} has {len(cells)} cells, but there should be one for each of "
                f"these traits: {abridged(traits)}."
            )
        rows.append([clean_label(cell) for cell in cells])

    labels = {
        trait: np.array([row[position] for row in rows], dtype=object)
        for position, trait in enumerate(traits)
    }
    ids = [str(row + 1) for row in range(len(rows))]
    return RunTable(ids, [None] * len(ids), labels, {})


def _rows(path: Path, encoding: str | None) -> Rows:
    """Yield the cells of every line, even a blank one."""
    dialect = Dialect(",") if suffix(path) == ".csv" else Dialect("\t", quoted=False)
    return records(path, encoding, dialect)

"""Several files that are read as one table: the shards of a dump, or a table for each author."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from microtc_cli.errors import abridged, warn
from microtc_cli.formats.delimited import Rows
from microtc_cli.formats.headings import FILE_NAME, trait_name
from microtc_cli.formats.tables import (
    CompoundTable,
    EmptyTableError,
    Positions,
    RawTable,
    is_table,
    without_compression,
)

_NUMBER = re.compile(r"(\d+)")

# A column's name, and how many columns of its table had that name before it.
_ColumnKey = tuple[str, int]


@dataclass(frozen=True)
class TableFiles(CompoundTable):
    """Files that are read as one table.

    Attributes:
        name: What messages call them.
        paths: The files.
        names_are_ids: Whether each file holds the posts of one author, and is named after them.
    """

    name: str
    paths: Sequence[Path]
    names_are_ids: bool

    def open(self, open_file: Callable[[Path], RawTable]) -> RawTable:
        """Open the files as one table."""
        return _join_tables(self, open_file)


class _LineInFile(int):
    """A row's number among the rows of all files. In a message it reads as `7 of part-2.csv`."""

    line: int
    file_name: str

    def __str__(self) -> str:
        """Name the line and its file."""
        return f"{self.line} of {self.file_name}"


@dataclass(frozen=True)
class _Part:
    """One of the files, with the position of each of its columns."""

    path: Path
    table: RawTable
    position_of: dict[_ColumnKey, int]


def _join_tables(files: TableFiles, open_file: Callable[[Path], RawTable]) -> RawTable:
    """Open files as one table, which has the columns of all. A column that a file lacks is blank.

    If the files' names are the ids, they make up the first column, which is called `FILE_NAME`.
    """
    parts = _open_parts(files, open_file)
    name_key = (FILE_NAME, 0)
    heading_of = {name_key: FILE_NAME} if files.names_are_ids else {}
    for part in parts:
        for key, position in part.position_of.items():
            heading_of.setdefault(key, part.table.headings[position])
    keys = list(heading_of)

    def rows(positions: Positions) -> Rows:
        """Read one file after another."""
        wanted = [None if position is None else keys[position] for position in positions]
        id_cells = [cell for cell, key in enumerate(wanted) if key == name_key]
        n_rows = 0
        for part in parts:
            file_name = part.path.name
            author_id = id_in_name(part.path)
            part_positions = [part.position_of.get(key) if key else None for key in wanted]
            for line, cells in part.table.rows(part_positions):
                n_rows += 1
                place = _LineInFile(n_rows)
                place.line = line
                place.file_name = file_name
                if files.names_are_ids:
                    cells = list(cells)
                    for cell in id_cells:
                        cells[cell] = author_id
                yield place, cells

    return RawTable(files.name, list(heading_of.values()), rows)


def _open_parts(files: TableFiles, open_file: Callable[[Path], RawTable]) -> list[_Part]:
    """Open the files in the order of their numbers. Those without rows are named in a warning."""
    parts = []
    empty_files = []
    for path in sorted(files.paths, key=_natural_order):
        try:
            if path.stat().st_size == 0:
                raise EmptyTableError.of(str(path))
            table = open_file(path)
        except EmptyTableError:
            empty_files.append(path.name)
        else:
            parts.append(_Part(path, table, _column_positions(table.headings)))
    if not parts:
        raise EmptyTableError.of(files.name)
    if empty_files:
        warn(f"{len(empty_files)} file(s) in {files.name} are empty: {abridged(empty_files)}.")
    return parts


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    """Make the key that sorts `part.2` before `part.10`."""
    pieces = _NUMBER.split(path.name)
    return [int(piece) if piece.isdecimal() else piece for piece in pieces], path.name


def _column_positions(headings: Sequence[str]) -> dict[_ColumnKey, int]:
    """Give each column a key by which it is known in all files, whatever their order of columns."""
    uses: Counter[str] = Counter()
    positions = {}
    for position, heading in enumerate(headings):
        name = trait_name(heading)
        positions[name, uses[name]] = position
        uses[name] += 1
    return positions


def id_in_name(path: Path) -> str:
    """Return a file's name without the extensions of its format: `j.doe.csv.gz` gives `j.doe`."""
    unpacked = without_compression(path)
    has_extension = is_table(path) or unpacked.suffix.lower() in (".js", ".txt")
    return unpacked.stem if has_extension else unpacked.name

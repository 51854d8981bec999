"""The ids in a table: which cells name an author, and the index that each author gets."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse
from typing import Any

from microtc_cli.errors import DataError, Option, abridged, warn
from microtc_cli.formats.columns import TableColumns, name_line
from microtc_cli.formats.headings import clean_id, clean_ids

# Ids that a network gives to all removed accounts.
_NOBODY = re.compile(r"\[(?:deleted|removed|unknown|deleted user)\]|deleted user", re.IGNORECASE)


# Long numeric ids after a spreadsheet has rounded them: `9.06E+17` or `906000000000000000`.
# Also those that have been floats, which hold no odd number from `9007199254740992.0` on.
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d|[1-9]\d{0,5}0{11,}|(?:9\d{15}|\d{17,})\.0")


class AuthorRegister:
    """Gives each author of a table an index, in the order in which they appear.

    Attributes:
        ids: Each author's id.
        written_ids: Each id as the table first spelled it.
        author_of_cell: The index for each spelling of an id that needs no further checks.
    """

    def __init__(self, columns: TableColumns, slots_needing_id: Sequence[int]) -> None:
        """Start without authors. A row needs an id if it has a cell in one of these slots."""
        self._slots_needing_id = slots_needing_id
        self.ids: list[str] = []
        self.written_ids: list[str] = []
        self.author_of_cell: dict[str, int] = {}
        self._columns = columns
        self._line_of_rounded_id: dict[str, int] = {}
        self._rows_left_out: Counter[str] = Counter()

    def add_numbered(self) -> int:
        """Add an author whose id is the number of their row, and return their index."""
        author = len(self.ids)
        number = str(author + 1)
        self.ids.append(number)
        self.written_ids.append(number)
        return author

    def add_many_numbered(self, n_authors: int) -> range:
        """Add several authors as `add_numbered` does, and return their indices."""
        authors = range(len(self.ids), len(self.ids) + n_authors)
        numbers = [f"{author + 1}" for author in authors]
        self.ids += numbers
        self.written_ids += numbers
        return authors

    def identify_plain(self, cells: list[str]) -> list[int]:
        """Return the author of each cell, where all that are new have passed `are_plain_ids`."""
        new_ids = list(filterfalse(self.author_of_cell.__contains__, dict.fromkeys(cells)))
        new_authors = range(len(self.ids), len(self.ids) + len(new_ids))
        self.author_of_cell.update(zip(new_ids, new_authors, strict=True))
        self.ids += new_ids
        self.written_ids += new_ids
        return list(map(self.author_of_cell.__getitem__, cells))

    def identify(self, line: int, cells: Sequence[Any]) -> int | None:
        """Return the author of a row whose first cell is not in `author_of_cell`.

        None means that the row is to be left out: it is blank, or its id stands for nobody.
        """
        cell = cells[0]
        author_id = clean_id(cell) if isinstance(cell, str) else ""
        if not author_id:
            if any(str(cells[slot]).strip() for slot in self._slots_needing_id):
                raise _missing_id(self._columns, line)
            return None
        if _NOBODY.fullmatch(author_id):
            self._rows_left_out[author_id] += 1
            return None
        if _ROUNDED.fullmatch(author_id):
            # On one line it does no harm. On two, it may be two people.
            if self._line_of_rounded_id.setdefault(author_id, line) != line:
                raise _rounded_id(self._columns, line, author_id)
            return self._add(author_id, cell)

        author = self.author_of_cell.get(author_id)
        if author is None:
            author = self._add(author_id, cell)
            self.author_of_cell[author_id] = author
        self.author_of_cell[cell] = author
        return author

    def warn_of_rows_left_out(self) -> None:
        """Tell the user how many rows had an id such as `[deleted]`."""
        if self._rows_left_out:
            warn(
                f"{self._rows_left_out.total()} row(s) are left out, as their id stands for "
                f"nobody: {abridged(self._rows_left_out)}."
            )

    def _add(self, author_id: str, written_id: str) -> int:
        """Add an author, and return their index."""
        self.ids.append(author_id)
        self.written_ids.append(written_id)
        return len(self.ids) - 1


def are_plain_ids(cells: list[str]) -> bool:
    """Tell whether `AuthorRegister.identify` would take each cell for an id just as it is."""
    if not all(cells) or clean_ids(cells) != cells:
        return False
    return not any(map(_NOBODY.fullmatch, cells)) and not any(map(_ROUNDED.fullmatch, cells))


def _missing_id(columns: TableColumns, line: int) -> DataError:
    """Make the error for a row that has cells, but no id."""
    return DataError(
        f"{name_line(columns, line)} has no id in {columns.layout.id!r}. Fill it in, or use ",
        Option("id"),
        " or ",
        Option("no_id", value=True),
        ".",
    )


def _rounded_id(columns: TableColumns, line: int, author_id: str) -> DataError:
    """Make the error for a rounded id that occurs again."""
    return DataError(
        f"{name_line(columns, line)}: a program has rounded the id {author_id}, so it may stand "
        "for several people. Export the ids as text, or name another column with ",
        Option("id"),
        ".",
    )

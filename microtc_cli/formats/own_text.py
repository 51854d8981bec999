"""Which text of a row its author wrote: whole, in one piece, and not passed on from another.

The rules wrap the rows of a table. A table that needs none of them is read as it is, at no cost.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from microtc_cli.errors import DataError, Option, warn
from microtc_cli.formats.delimited import Rows
from microtc_cli.formats.headings import MISSING, heading_key
from microtc_cli.formats.networks import (
    FULL_TEXT_HEADINGS,
    MARKS,
    REMOVED_POSTS,
    Mark,
    recognise_export,
)
from microtc_cli.formats.tables import Positions, RawTable

# The column that is added to one account's archive, and the id that all its rows have there.
_OWNER_HEADING = "account"
_OWNER_ID = "owner"

# What a flattened export may have in a marking column of a row that is not marked.
_UNMARKED_CELLS = frozenset({"", "none", "false", "0", "{}", *MISSING})

# The kinds of rows that are counted, and what the user is told after their number.
_REMOVED = "removed post(s), such as [removed] or [deleted], count as no text."
_REPOST = "retweet(s), boost(s) or forwarded post(s) are left out, as someone else wrote them."
_NO_POST = "row(s) are left out, as they are no posts but events, such as a like or a new member."


def with_owner(table: RawTable) -> RawTable:
    """Add a column that gives all rows one author."""
    owner_position = len(table.headings)

    def rows(positions: Positions) -> Rows:
        """Read the rows, with the owner's id wherever the new column is asked for."""
        slots = [slot for slot, position in enumerate(positions) if position == owner_position]
        stored = [None if position == owner_position else position for position in positions]
        for line, stored_cells in table.rows(stored):
            cells = list(stored_cells)
            for slot in slots:
                cells[slot] = _OWNER_ID
            yield line, cells

    return RawTable(table.name, [*table.headings, _OWNER_HEADING], rows)


def with_own_text(
    table: RawTable, text_positions: Sequence[int], trait_keys: Collection[str], *, has_ids: bool
) -> RawTable:
    """Make the first column of text hold just what the author of each row wrote.

    Args:
        table: The table. It is returned as it is if no rule applies to its headings.
        text_positions: The columns whose cells make one post together.
        trait_keys: The heading keys of the traits. A column that is to be learned marks nothing.
        has_ids: Whether the table has ids. Rows that are known by their numbers are never dropped.
    """
    position_of_key = {heading_key(heading): at for at, heading in enumerate(table.headings)}
    text_heading = table.headings[text_positions[0]]

    full_text_positions = []
    if heading_key(text_heading) == "text":
        keys = map(heading_key, FULL_TEXT_HEADINGS)
        full_text_positions = [position_of_key[key] for key in keys if key in position_of_key]
    marks = [
        _MarkingColumn(mark, position_of_key[heading_key(mark.heading)])
        for mark in MARKS
        if _applies(mark, position_of_key.keys() - set(trait_keys), text_heading)
    ]
    has_pieces = recognise_export(table.headings).has_text_in_pieces
    if len(text_positions) == 1 and not (full_text_positions or marks or has_pieces):
        return table
    reader = _OwnTextReader(table, text_positions, full_text_positions, marks, has_pieces, has_ids)
    return RawTable(table.name, table.headings, reader.rows)


def _applies(mark: Mark, keys: Collection[str], text_heading: str) -> bool:
    """Tell whether a table has the columns of a mark, and is not read for the reposted text."""
    if heading_key(mark.heading) not in keys:
        return False
    if mark.beside and heading_key(mark.beside) not in keys:
        return False
    marking_object = mark.heading.partition(".")[0]
    return mark.pattern is not None or not text_heading.startswith(f"{marking_object}.")


class _MarkingColumn(NamedTuple):
    """A mark, and the position of its column in a table."""

    mark: Mark
    position: int

    def is_set(self, cell: Any) -> bool:
        """Tell whether a cell of this column marks its row."""
        if self.mark.pattern is None:
            return str(cell).lower() not in _UNMARKED_CELLS
        return re.match(self.mark.pattern, str(cell)) is not None


@dataclass(frozen=True)
class _OwnTextReader:
    """Reads a table's rows, and applies the rules that its headings call for.

    Attributes:
        table: The table as it is stored.
        text_positions: The columns whose cells make one post together.
        full_text_positions: The columns that replace the first of those, where they are filled.
        marks: The columns that mark reposts, and rows that are no posts.
        has_pieces: Whether a list is one post in pieces.
        has_ids: Whether the table has ids.
    """

    table: RawTable
    text_positions: Sequence[int]
    full_text_positions: Sequence[int]
    marks: Sequence[_MarkingColumn]
    has_pieces: bool
    has_ids: bool

    def rows(self, positions: Positions) -> Rows:
        """Yield the rows. If their text is read, tell at the end how much was left out."""
        text_position = self.text_positions[0]
        text_slots = [slot for slot, position in enumerate(positions) if position == text_position]

        # Each stored row has the wanted cells, the marks, the full texts and the parts of the post.
        stored = [*positions, *(column.position for column in self.marks)]
        end_of_marks = len(stored)
        if text_slots:
            stored += [*self.full_text_positions, *self.text_positions]

        counts: Counter[str] = Counter()
        for line, stored_cells in self.table.rows(stored):
            mark = self._first_mark(stored_cells[len(positions) : end_of_marks])
            if mark:
                counts[_REPOST if mark.is_repost else _NO_POST] += 1
                if self.has_ids and not mark.names_author:
                    continue
            cells = list(stored_cells[: len(positions)])
            for slot in text_slots:
                cells[slot] = [] if mark else self._post(line, stored_cells[end_of_marks:], counts)
            yield line, cells

        if text_slots:
            for kind, count in counts.items():
                warn(f"{count} {kind}")

    def _first_mark(self, cells: Sequence[Any]) -> Mark | None:
        """Return the first mark that a row has, given its cells in the marking columns."""
        for column, cell in zip(self.marks, cells, strict=True):
            if column.is_set(cell):
                return column.mark
        return None

    def _post(self, line: int, cells: Sequence[Any], counts: Counter[str]) -> Any:
        """Make a cell of text from a row's full texts and parts, and count what was removed."""
        n_full_texts = len(self.full_text_positions)
        parts = list(cells[n_full_texts:])
        for full_text in cells[:n_full_texts]:
            if full_text and str(full_text).lower() not in MISSING:
                parts[0] = full_text
                break
        if self.has_pieces:
            parts = [_joined_pieces(part) for part in parts]
        if len(parts) == 1:
            return parts[0]

        if not all(isinstance(part, str) for part in parts):
            raise DataError(
                f"{self.table.name}, line {line}: only strings can be joined into one post. "
                "For a list of posts, name a single column with ",
                Option("text"),
                ".",
            )
        kept_parts = [part for part in parts if part not in REMOVED_POSTS]
        if len(kept_parts) < len(parts):
            counts[_REMOVED] += 1
        return "\n".join(filter(None, kept_parts)) or []


def _joined_pieces(cell: Any) -> Any:
    """Join a list of strings and of objects with `text`. Any other cell is returned as it is."""
    if not isinstance(cell, list):
        return cell
    pieces = [piece.get("text") if isinstance(piece, dict) else piece for piece in cell]
    texts = [piece for piece in pieces if isinstance(piece, str)]
    return "".join(texts) if len(texts) == len(pieces) else cell

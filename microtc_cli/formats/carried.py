"""Columns that are carried along with a stream of authors, such as a month to group them by."""

from collections.abc import Iterable
from typing import Any

from microtc_cli.data import AuthorCell, VaryingCells
from microtc_cli.errors import UsageError, abridged

# Equal cells share one string. A column with more values than this, such as one of times, has
# few equal cells, and remembering them all would only cost memory.
_MOST_SHARED_CELLS = 50_000


class CarriedColumn:
    """Collects one column's cells by author, and keeps a list only for those whose rows differ."""

    def __init__(self) -> None:
        """Start without authors."""
        self._first_cells: list[str] = []
        self._n_repeats: list[int] = []
        self._varying: dict[int, list[str]] = {}
        self._shared: dict[str, str] = {}

    def add(self, author: int, cell: Any) -> None:
        """Note the cell of one row. Authors are numbered in the order of their first rows."""
        text = str(cell).strip()
        if len(self._shared) < _MOST_SHARED_CELLS:
            text = self._shared.setdefault(text, text)
        if author == len(self._first_cells):
            self._first_cells.append("")
            self._n_repeats.append(0)
        if not text:
            return

        first_cell = self._first_cells[author]
        if author in self._varying:
            self._varying[author].append(text)
        elif not first_cell or text == first_cell:
            self._first_cells[author] = text
            self._n_repeats[author] += 1
        else:
            self._varying[author] = [first_cell] * self._n_repeats[author] + [text]

    def finish(self) -> list[AuthorCell]:
        """Return each author's cell, or all of their cells if those differ."""
        cells: list[AuthorCell] = list(self._first_cells)
        while self._varying:
            author, varying = self._varying.popitem()
            cells[author] = VaryingCells(varying)
        return cells


def no_such_column(corpus_name: str, name: str, known_names: Iterable[str]) -> UsageError:
    """Make the error for a column that a corpus lacks."""
    choices = abridged(dict.fromkeys(known_names), 30)
    advice = f"Choose from {choices}." if choices else "It has no other columns."
    return UsageError(f"{corpus_name} has no column {name!r} beside its ids and posts. {advice}")

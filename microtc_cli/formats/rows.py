"""From a table's rows to its authors, in one pass, and in bounded memory where they are only to be answered."""

import heapq
import pickle
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, groupby
from operator import itemgetter
from typing import Any

from microtc_cli.errors import DataError, abridged, warn
from microtc_cli.formats.columns import Columns
from microtc_cli.formats.headings import clean_id
from microtc_cli.formats.markup import visible_text

Held = tuple[int, list[str]]  # an author's place, and some of their posts

LONGEST_AUTHOR = 50_000_000  # in characters
_POST_COST = 60  # what a post takes in memory beside its characters
_MOST_HELD = 170_000_000
_NOBODY = re.compile(r"\[(?:deleted|removed|unknown|deleted user)\]|deleted user", re.IGNORECASE)
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d|[1-9]\d{0,5}0{11,}")


def _spill(held: list[Held]) -> Iterator[Held]:
    """Moves them to a file without a name, at once, and gives them back when asked."""
    file, starts = tempfile.TemporaryFile(), range(0, len(held), step := len(held) // 500 + 1)  # noqa: SIM115
    for start in starts:
        pickle.dump(held[start : start + step], file)
    file.seek(0)
    return (author for _ in starts for author in pickle.load(file))


class Authors:
    """In the order of their first rows. With no id column each row is an author, numbered from 1."""

    def __init__(
        self, columns: Columns, names: Sequence[str] = (), posts: bool = True, stream: bool = False
    ) -> None:
        self._columns, self._left_out = columns, Counter[str]()
        self._places: dict[str, int] = {}  # by id, in each of its spellings
        self.ids: list[str] = []
        self.written: list[str] = []  # the ids as the table has them
        self.cells: dict[
            tuple[str, tuple[Any, ...]], int
        ] = {}  # each id with its cells of `names`, and their line
        self._held: dict[int, list[str]] = {}
        self._spilt: list[Iterator[Held]] = []
        self._read(
            [columns.id, columns.text if posts else None, *map(columns.place, names)], posts, stream
        )
        if self._left_out:
            warn(
                f"{self._left_out.total()} row(s) are left out, as their id stands for nobody: {abridged(self._left_out)}."
            )
        if not self.ids:
            raise DataError(f"{columns.table.name} has a header, but no rows.")

    def _where(self, line: int) -> str:
        return f"{self._columns.table.name}, line {line}"

    def _add(self, name: str, written: str) -> int:
        self.ids.append(name)
        self.written.append(written)
        return len(self.ids) - 1

    def _place(self, line: int, cells: Sequence[Any]) -> int | None:
        """Of an id that has not been seen, or is not to be trusted. None leaves the row out."""
        if not isinstance(cell := cells[0], str) or not (name := clean_id(cell)):
            if not any(str(other).strip() for other in cells):
                return None
            raise DataError(
                f"{self._where(line)} has no id in {self._columns.layout.id!r}. Fill it in, or use --id or --no-id."
            )
        if _NOBODY.fullmatch(name):
            self._left_out[name] += 1
            return None
        if _ROUNDED.fullmatch(name):
            if self._places.setdefault(f" {name} rounded", line) == line:
                return self._add(name, cell)
            raise DataError(
                f"{self._where(line)}: a spreadsheet has rounded the id {name}, so it may stand for several people. "
                "Export the ids as text, or name another column with --id."
            )
        if (place := self._places.get(name)) is None:
            place = self._places[name] = self._add(name, cell)
        self._places[cell] = place
        return place

    def _posts(self, line: int, cell: Any, between: str | None) -> list[str]:
        items = cell if isinstance(cell, list) else [cell]
        posts = [item.get("text", item) if isinstance(item, dict) else item for item in items]
        if not all(post is None or isinstance(post, str) for post in posts):
            raise DataError(
                f"{self._where(line)}: the text is not a string, or a list of strings or of objects with `text`."
            )
        return [
            visible_text(part)
            for post in posts
            if post
            for part in (post.split(between) if between else [post])
        ]

    def _read(self, places: list[int | None], posts: bool, stream: bool) -> None:
        known, held, sizes, total = self._places, self._held, list[int](), 0
        numbers, between = map(str, count(1)), self._columns.layout.split
        for line, cells in self._columns.table.rows(places):
            if places[0] is None:
                place: int | None = self._add(name := next(numbers), name)
            elif type(cells[0]) is not str or (place := known.get(cells[0])) is None:
                place = self._place(line, cells)
            if place is None:
                continue
            if len(places) > 2:
                try:
                    self.cells.setdefault((self.ids[place], tuple(cells[2:])), line)
                except TypeError:
                    raise DataError(
                        f"{self._where(line)}: a label is a list or an object. Give each trait one value."
                    ) from None
            if not posts:
                continue
            if (own := held.get(place)) is None:
                own = held[place] = []
                sizes += [0] * (len(self.ids) - len(sizes))
            if type(text := cells[1]) is str and not between:
                own.append(visible_text(text))  # now, while it is in the cache
                size = len(text) + _POST_COST
            else:
                own += (found := self._posts(line, text, between))
                size = sum(map(len, found)) + _POST_COST * len(found)
            sizes[place], total = sizes[place] + size, total + size
            if sizes[place] > LONGEST_AUTHOR:
                raise DataError(
                    f"{self._where(line)}: {self.ids[place]!r} is over the limit of {LONGEST_AUTHOR:,} characters "
                    "for an author. Check --id, or keep a part of those posts."
                )
            if stream and total > _MOST_HELD:
                self._spilt.append(_spill(sorted(held.items())))
                held.clear()
                total = 0

    def texts(self) -> Iterator[list[str]]:
        """Once only: each author's posts are let go when they have been taken."""
        last = ((place, self._held.pop(place)) for place in sorted(self._held))
        if not self._spilt:
            return map(itemgetter(1), last)
        merged = groupby(heapq.merge(*self._spilt, last, key=itemgetter(0)), itemgetter(0))
        return ([post for _, posts in parts for post in posts] for _, parts in merged)

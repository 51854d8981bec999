"""Which column of a table is which, and the authors in its rows."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from microtc_cli.data import Author
from microtc_cli.errors import DataError, some
from microtc_cli.formats.markup import visible_text, visible_texts
from microtc_cli.formats.selection import Layout, Selection, clean_id, trait_name
from microtc_cli.formats.tables import TableFile, heading_key, open_table

# Usual headings, as keys. A later group counts only if no column is in an earlier one: `id` often numbers the post.
_AUTHORS = (
    "author authorid authid authorname user userid username uid screenname handle account accountid twitteruserid"
)
IDS = [{*_AUTHORS.split(), "speaker", "participant", "participantid"}, {"filename", "file", "fileid"}, {"id"}, {"name"}]
_POSTS = "text texts fulltext tweet tweets tweettext post posts content body message comment document documents"
TEXTS = [{*_POSTS.split(), "essay", "review"}, {"status"}]
_BOOKKEEPING = re.compile(r"|unnamed\d+|index|[x1]|(?:post|tweet|status|message|comment|row)?id")


@dataclass(frozen=True)
class Columns:
    """A table, and the places of its ids and posts."""

    table: TableFile
    id: int | None
    text: int | None

    @property
    def layout(self) -> Layout:
        return Layout(*(None if place is None else self.table.headings[place] for place in (self.id, self.text)))

    @property
    def others(self) -> dict[str, int]:
        """The places of the remaining columns, under their names as traits."""
        found: dict[str, int] = {}
        for place, heading in enumerate(self.table.headings):
            if place not in (self.id, self.text) and (name := trait_name(heading)):
                found[name] = -1 if name in found else place
        return found

    def place(self, trait: str) -> int:
        path, others = self.table.path, self.others
        if trait not in others:
            raise DataError(f"{path} has no trait {trait}. Choose --trait from {some(others, 30) or 'no column'}.")
        if others[trait] < 0:
            raise DataError(f"{path} has several columns called {trait}. Rename all but one.")
        return others[trait]

    def candidates(self) -> list[str]:
        """The columns that may hold labels: not an index, not the posts' numbers, and not empty."""
        empty = {name: place for name, place in self.others.items() if not _BOOKKEEPING.fullmatch(heading_key(name))}
        names = list(empty)
        for _, cells in self.table.rows():
            if not (empty := {name: place for name, place in empty.items() if not str(cells[place]).strip()}):
                break
        return [name for name in names if name not in empty]

    def author_id(self, line: int, cell: Any) -> str:
        if not isinstance(cell, str) or not (name := clean_id(cell)):
            raise DataError(
                f"{self.table.path}, line {line} has no id in the column {self.layout.id!r}. "
                "Fill it in, or name another column with --id."
            )
        return name


def _find(table: TableFile, option: str, named: str | None, usual: Iterable[Collection[str]], taken: set[str]) -> Any:
    keys = [heading_key(heading) for heading in table.headings]
    for group in [{heading_key(named)}] if named else usual:
        places = [place for place, key in enumerate(keys) if key in group and (named or key not in taken)]
        if len(places) > 1 and named:
            places = [place for place in places if table.headings[place] == named] or places
        if len(places) > 1:
            rivals = some(table.headings[place] for place in places)
            raise DataError(f"{table.path}: {rivals} could each be meant. Choose with {option}. {_listed(table)}")
        if places:
            return places[0]
    if named:
        raise DataError(f"{table.path} has no column {named!r}. Check {option}. {_listed(table)}")
    return None


def _listed(table: TableFile) -> str:
    return f"Its columns are {some((repr(heading[:40]) for heading in table.headings if heading), 30)}."


def find_columns(path: Path, selection: Selection, remembered: Layout | None = None, strict: bool = True) -> Columns:
    """Named columns first, then remembered ones, then usual ones. If not `strict`, the named ones may be absent."""
    remembered = remembered or Layout()
    ids, texts = (
        [*({heading_key(name)} for name in names if name), *usual]
        for names, usual in [((selection.id, remembered.id), IDS), ((selection.text, remembered.text), TEXTS)]
    )
    taken = {heading_key(name) for name in selection.named}
    table = open_table(path, selection.encoding, taken.union(*ids, *texts))
    own = {heading_key(selection.text or "")}
    id_place = _find(table, "--id", selection.id if strict else None, ids, taken | own)
    taken |= set() if id_place is None else {heading_key(table.headings[id_place])}
    if not strict:  # the posts are not needed, so it does no harm if several columns could hold them
        places = [place for place, name in enumerate(table.headings) if heading_key(name) in texts[0] - taken]
        return Columns(table, id_place, places[0] if places else None)
    return Columns(table, id_place, _find(table, "--text", selection.text, texts, taken))


def _posts(cell: Any, where: str) -> list[str]:
    items = cell if isinstance(cell, list) else [cell]
    posts = [item.get("text", item) if isinstance(item, dict) else item for item in items]
    if not all(post is None or isinstance(post, str) for post in posts):
        raise DataError(f"{where}: the text is not a string, or a list of strings or of objects with `text`.")
    return [post for post in posts if post]


def table_authors(columns: Columns, lang: str) -> Sequence[Author]:
    """In the order of their first rows. With no id column each row is an author, numbered from 1."""
    table, id_place, text_place = columns.table, columns.id, columns.text
    if text_place is None:
        raise DataError(
            f"{table.path} has no column with a usual name for posts. Name it with --text. {_listed(table)}"
        )
    by_id: dict[str, list[str]] = {}
    by_cell: dict[str, list[str]] = {}  # an id is cleaned once for each spelling, not for each row
    for number, (line, cells) in enumerate(table.rows(), 1):
        name, text = str(number) if id_place is None else cells[id_place], cells[text_place]
        if type(name) is not str or (posts := by_cell.get(name)) is None:
            posts = by_id.setdefault(columns.author_id(line, name), [])
            by_cell[name] = posts
        if type(text) is str:
            posts.append(visible_text(text))  # now, while it is in the cache
        else:
            posts += visible_texts(_posts(text, f"{table.path}, line {line}"))
    if not by_id:
        raise DataError(f"{table.path} has a header, but no rows.")
    source = str(table.path)
    return [Author(name, lang, source, posts) for name, posts in by_id.items()]

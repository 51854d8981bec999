"""From a table's rows to its authors, in one pass."""

import heapq
import pickle
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from microtc_cli.data import AuthorCell
from microtc_cli.errors import DataError, Option, abridged, warn
from microtc_cli.formats.carried import CarriedColumn
from microtc_cli.formats.columns import TableColumns, no_rows
from microtc_cli.formats.headings import clean_id
from microtc_cli.formats.hidden_authors import ColumnWatcher, WatchedColumn
from microtc_cli.formats.markup import visible_text
from microtc_cli.formats.networks import REMOVED_POSTS

# In characters. An author with more is most likely a wrong column of ids.
LONGEST_AUTHOR = 50_000_000

# A stream moves its posts to the disk whenever it holds this many characters.
_MOST_HELD = 170_000_000

# The bytes that a post takes in memory beside its characters. They count towards both limits.
_POST_OVERHEAD = 60

# Spilt posts are read back one block at a time, so a merge holds this small a part of each file.
_BLOCKS_PER_SPILL = 500

# Ids that a network gives to all removed accounts.
_NOBODY = re.compile(r"\[(?:deleted|removed|unknown|deleted user)\]|deleted user", re.IGNORECASE)

# Long numeric ids after a spreadsheet has rounded them: `9.06E+17` or `906000000000000000`.
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d|[1-9]\d{0,5}0{11,}")

# An author's index, and some of their posts.
_HeldPosts = tuple[int, list[str]]

# An author's id, and the cells that one of their rows has in the wanted columns.
DistinctRow = tuple[str, tuple[Any, ...]]


class TableAuthors(NamedTuple):
    """The authors of a table, in the order of their first rows.

    Attributes:
        ids: Each author's id. If the table has none, the rows are numbered from 1.
        written_ids: Those ids as the table spells them.
        texts: Each author's posts. It can be run through once, and frees the posts as it goes.
        first_lines: Each distinct row of the wanted columns, with the line that first has it.
        watcher: What the watched columns hold.
        carried: Each author's cell in the carried columns, by their names.
        n_rows: The number of rows in the table, including any that were left out.
    """

    ids: list[str]
    written_ids: list[str]
    texts: Iterator[list[str]]
    first_lines: dict[DistinctRow, int]
    watcher: ColumnWatcher
    carried: dict[str, list[AuthorCell]]
    n_rows: int


def group_rows(
    columns: TableColumns,
    wanted_columns: Sequence[str] = (),
    *,
    watched: Sequence[WatchedColumn] = (),
    carried: Sequence[str] = (),
    with_posts: bool = True,
    spill_to_disk: bool = False,
) -> TableAuthors:
    """Gather the rows of each author, which need not be adjacent.

    Args:
        columns: The table.
        wanted_columns: The names of the columns to read beside the ids and the posts.
        watched: Columns that may say who wrote each row. They are noted along with the posts.
        carried: The names of columns to collect by author, along with the posts.
        with_posts: Whether to read the posts.
        spill_to_disk: Whether to keep memory bounded, by moving posts to temporary files.
    """
    text_position = columns.text_position if with_posts else None
    positions = [columns.id_position, text_position, *map(columns.position, wanted_columns)]
    end_of_wanted = len(positions)
    positions += [columns.others[column.name][0] for column in watched]
    carried_columns = {name: CarriedColumn() for name in carried}
    carried_at = list(enumerate(carried_columns.values(), start=len(positions)))
    positions += map(columns.position, carried_columns)
    watcher = ColumnWatcher(watched)
    register = _AuthorRegister(columns)
    buffer = _PostBuffer()
    first_lines: dict[DistinctRow, int] = {}
    author_sizes: list[int] = []
    held_size = 0
    n_rows = 0
    n_removed = 0

    # This loop runs for every row, so the usual case calls nothing that it can do without.
    has_ids = columns.id_position is not None
    author_of_cell = register.author_of_cell
    held_posts = buffer.held
    watched_hashes = list(enumerate(watcher.hashes, start=end_of_wanted))
    separator = columns.split
    for line, cells in columns.table.rows(positions):
        n_rows += 1
        if has_ids:
            author = author_of_cell.get(cells[0]) if type(cells[0]) is str else None
            if author is None:
                author = register.identify(line, cells)
                if author is None:
                    continue
        else:
            author = register.add_numbered()

        if wanted_columns:
            try:
                first_lines.setdefault((register.ids[author], tuple(cells[2:end_of_wanted])), line)
            except TypeError:  # a list or a dict cannot be hashed
                wanted_cells = dict(zip(wanted_columns, cells[2:end_of_wanted], strict=True))
                raise _nested_label(columns, line, wanted_cells) from None
        if not with_posts:
            continue
        if carried_at:
            for position, carried_column in carried_at:
                carried_column.add(author, cells[position])

        posts = held_posts.get(author)
        if posts is None:
            posts = held_posts[author] = []
            if author == len(author_sizes):
                author_sizes.append(0)
                for position, hashes in watched_hashes:
                    hashes.append(hash(str(cells[position])))  # a cell may be a list
        elif watched:
            watcher.n_further_rows += 1
        text = cells[1]
        if type(text) is str and not separator:
            if text in REMOVED_POSTS:
                n_removed += 1
                continue
            posts.append(visible_text(text))
            size = len(text) + _POST_OVERHEAD
        else:
            new_posts = _posts_in_cell(columns, line, text)
            kept_posts = [post for post in new_posts if post not in REMOVED_POSTS]
            n_removed += len(new_posts) - len(kept_posts)
            posts += kept_posts
            size = sum(map(len, new_posts)) + _POST_OVERHEAD * len(new_posts)

        author_sizes[author] += size
        if author_sizes[author] > LONGEST_AUTHOR:
            raise _author_too_long(columns, line, register.ids[author])
        held_size += size
        if spill_to_disk and held_size > _MOST_HELD:
            buffer.spill()
            held_size = 0

    register.warn_of_rows_left_out()
    warn_of_removed_posts(n_removed)
    if not register.ids:
        raise no_rows(columns.table)
    carried_cells = {name: column.finish() for name, column in carried_columns.items()}
    return TableAuthors(
        register.ids,
        register.written_ids,
        buffer.drain(),
        first_lines,
        watcher,
        carried_cells,
        n_rows,
    )


def warn_of_removed_posts(n_removed: int) -> None:
    """Tell the user how many posts were only a mark such as `[removed]`, if any were."""
    if n_removed:
        warn(f"{n_removed} removed post(s), such as [removed] or [deleted], count as no text.")


class _AuthorRegister:
    """Gives each author of a table an index, in the order in which they appear.

    Attributes:
        ids: Each author's id.
        written_ids: Each id as the table first spelled it.
        author_of_cell: The index for each spelling of an id that needs no further checks.
    """

    def __init__(self, columns: TableColumns) -> None:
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

    def identify(self, line: int, cells: Sequence[Any]) -> int | None:
        """Return the author of a row whose first cell is not in `author_of_cell`.

        None means that the row is to be left out: it is blank, or its id stands for nobody.
        """
        cell = cells[0]
        author_id = clean_id(cell) if isinstance(cell, str) else ""
        if not author_id:
            if any(str(other).strip() for other in cells):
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


class _PostBuffer:
    """Groups posts by author with an external merge sort, so that they need not fit in memory.

    Attributes:
        held: The posts that are in memory, by the index of their author.
    """

    def __init__(self) -> None:
        self.held: dict[int, list[str]] = {}
        self._spills: list[Iterator[_HeldPosts]] = []

    def spill(self) -> None:
        """Move the held posts to a temporary file, sorted by author."""
        authors = sorted(self.held.items())
        block_size = len(authors) // _BLOCKS_PER_SPILL + 1
        starts = range(0, len(authors), block_size)
        file = tempfile.TemporaryFile()  # noqa: SIM115 (it stays open until it has been read back)
        for start in starts:
            pickle.dump(authors[start : start + block_size], file)
        file.seek(0)
        self._spills.append(author for _ in starts for author in pickle.load(file))
        self.held.clear()

    def drain(self) -> Iterator[list[str]]:
        """Yield each author's posts in the order of the authors, and let go of them."""
        authors = sorted(self.held)
        if not self._spills:
            yield from map(self.held.pop, authors)
            return
        in_memory = ((author, self.held.pop(author)) for author in authors)
        merged = heapq.merge(*self._spills, in_memory, key=itemgetter(0))
        for _, parts in groupby(merged, key=itemgetter(0)):
            yield [post for _, posts in parts for post in posts]


def _posts_in_cell(columns: TableColumns, line: int, cell: Any) -> list[str]:
    """Take the posts from a cell that may hold several: in a list, or between separators."""
    items = cell if isinstance(cell, list) else [cell]
    posts = []
    for item in items:
        text = item.get("text", item) if isinstance(item, dict) else item
        if text is not None and not isinstance(text, str):
            raise DataError(
                f"{_where(columns, line)}: the text is not a string, or a list of strings or of "
                "objects with `text`."
            )
        if text and columns.split:
            posts += text.split(columns.split)
        elif text:
            posts.append(text)
    return [visible_text(post) for post in posts]


def _where(columns: TableColumns, line: int) -> str:
    """Name a line for a message."""
    return f"{columns.table.name}, line {line}"


def _missing_id(columns: TableColumns, line: int) -> DataError:
    """Make the error for a row that has cells, but no id."""
    return DataError(
        f"{_where(columns, line)} has no id in {columns.layout.id!r}. Fill it in, or use ",
        Option("id"),
        " or ",
        Option("no_id", value=True),
        ".",
    )


def _rounded_id(columns: TableColumns, line: int, author_id: str) -> DataError:
    """Make the error for a rounded id that occurs again."""
    return DataError(
        f"{_where(columns, line)}: a spreadsheet has rounded the id {author_id}, so it may stand "
        "for several people. Export the ids as text, or name another column with ",
        Option("id"),
        ".",
    )


def _nested_label(columns: TableColumns, line: int, cells: dict[str, Any]) -> DataError:
    """Make the error for a row in which one of these cells, by column, is no single value."""
    for name, cell in cells.items():
        if isinstance(cell, list):
            return DataError(
                f"{_where(columns, line)}: a label is a list. Give each trait one value, or if an "
                "author can have several labels, use ",
                Option("multi_label", name),
                ".",
            )
    return DataError(f"{_where(columns, line)}: a label is an object. Give each trait one value.")


def _author_too_long(columns: TableColumns, line: int, author_id: str) -> DataError:
    """Make the error for an author with too much text."""
    return DataError(
        f"{_where(columns, line)}: {author_id!r} is over the limit of {LONGEST_AUTHOR:,} "
        "characters for an author. Check ",
        Option("id"),
        ", or keep a part of those posts.",
    )

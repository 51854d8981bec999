"""From a table's rows to its authors, in one pass."""

from collections.abc import Collection, Iterator, Sequence
from itertools import filterfalse, repeat
from typing import Any, NamedTuple

from microtc_cli.data import AuthorCell
from microtc_cli.errors import DataError, Option, warn
from microtc_cli.formats.author_register import AuthorRegister, are_plain_ids
from microtc_cli.formats.blocks import Block, read_parts, share_equal_cells
from microtc_cli.formats.carried import CarriedColumn
from microtc_cli.formats.columns import TableColumns, name_line, no_rows
from microtc_cli.formats.delimited import Rows
from microtc_cli.formats.hidden_authors import ColumnWatcher, WatchedColumn
from microtc_cli.formats.markup import visible_text
from microtc_cli.formats.networks import REMOVED_POSTS
from microtc_cli.formats.post_buffer import PostBuffer, as_held

# In characters. An author with more is most likely a wrong column of ids.
LONGEST_AUTHOR = 50_000_000

# A stream moves its posts to the disk whenever it holds this many characters.
_MOST_HELD = 170_000_000

# The bytes that a post takes in memory beside its characters. They count towards both limits.
_POST_OVERHEAD = 60


# Stands for a list or an object in an optional column. No cell of a table is None.
NESTED_CELL = None


class DistinctRows:
    """The rows of the wanted columns, without those that repeat an earlier row of their author.

    Attributes:
        ids: The id in each row.
        columns: The cells, with a list for each wanted column.
        lines: The line that first has each row.
    """

    def __init__(self, n_columns: int) -> None:
        """Start without rows."""
        self.ids: list[str] = []
        self.columns: list[list[Any]] = [[] for _ in range(n_columns)]
        self.lines: list[int] = []

    def append(self, line: int, author_id: str, cells: Sequence[Any]) -> None:
        """Add one row."""
        self.lines.append(line)
        self.ids.append(author_id)
        for column, cell in zip(self.columns, cells, strict=True):
            column.append(cell)

    def extend(self, lines: list[int], ids: list[str], columns: Sequence[list[str]]) -> None:
        """Add many rows, which are given by column."""
        self.lines += lines
        self.ids += ids
        for column, cells in zip(self.columns, columns, strict=True):
            column += cells


class TableAuthors(NamedTuple):
    """The authors of a table, in the order of their first rows.

    Attributes:
        ids: Each author's id. If the table has none, the rows are numbered from 1.
        written_ids: Those ids as the table spells them.
        texts: Each author's posts. It can be run through once, and frees the posts as it goes.
        distinct_rows: Each distinct row of the wanted columns.
        watcher: What the watched columns hold.
        carried: Each author's cell in the carried columns, by their names.
        n_rows: The number of rows in the table, including any that were left out.
        sizes: About how many bytes each author's posts take, if they were read.
    """

    ids: list[str]
    written_ids: list[str]
    texts: Iterator[list[str]]
    distinct_rows: DistinctRows
    watcher: ColumnWatcher
    carried: dict[str, list[AuthorCell]]
    n_rows: int
    sizes: list[int]


def group_rows(
    columns: TableColumns,
    wanted_columns: Sequence[str] = (),
    *,
    watched: Sequence[WatchedColumn] = (),
    carried: Sequence[str] = (),
    optional: Collection[str] = (),
    with_posts: bool = True,
    spill_to_disk: bool = False,
) -> TableAuthors:
    """Gather the rows of each author, which need not be adjacent.

    Args:
        columns: The table.
        wanted_columns: The names of the columns to read beside the ids and the posts.
        watched: Columns that may say who wrote each row. They are noted along with the posts.
        carried: The names of columns to collect by author, along with the posts.
        optional: The wanted columns in which a list or an object is no fault, but `NESTED_CELL`.
        with_posts: Whether to read the posts.
        spill_to_disk: Whether to keep memory bounded, by moving posts to temporary files.
    """
    grouper = _RowGrouper(
        columns,
        wanted_columns,
        watched,
        carried,
        optional,
        with_posts=with_posts,
        spill_to_disk=spill_to_disk,
    )
    for part in read_parts(columns.table.rows, grouper.positions):
        if not isinstance(part, Block):
            grouper.add_rows(part)
        elif grouper.is_ordinary(part):
            grouper.add_block(part)
        else:
            grouper.add_rows(part.rows())
    return grouper.finish()


class _RowGrouper:
    """Sorts rows to their authors. See `group_rows` for the arguments.

    `add_rows` takes any rows, and has all the rules. `add_block` gives the same result in a part
    of the time, for rows to which none of the exceptions applies.

    Attributes:
        positions: The columns that it needs: ids, posts, and the wanted, watched and carried ones.
    """

    def __init__(
        self,
        columns: TableColumns,
        wanted_columns: Sequence[str],
        watched: Sequence[WatchedColumn],
        carried: Sequence[str],
        optional: Collection[str],
        *,
        with_posts: bool,
        spill_to_disk: bool,
    ) -> None:
        self._columns = columns
        self._wanted_columns = wanted_columns
        self._optional = optional
        self._with_posts = with_posts
        self._spill_to_disk = spill_to_disk
        self._has_ids = columns.id_position is not None
        self._watcher = ColumnWatcher(watched)
        self._carried = {name: CarriedColumn() for name in carried}

        self.positions = [columns.id_position, columns.text_position if with_posts else None]
        self.positions += map(columns.position, wanted_columns)
        self._wanted = slice(2, len(self.positions))
        self._hashes_at = list(enumerate(self._watcher.hashes, start=len(self.positions)))
        self.positions += [columns.others[column.name][0] for column in watched]
        self._carried_at = list(enumerate(self._carried.values(), start=len(self.positions)))
        self.positions += map(columns.position, self._carried)

        self._buffer = PostBuffer()
        asked_for = [slot for slot, name in enumerate(wanted_columns, 2) if name not in optional]
        self._register = AuthorRegister(columns, slots_needing_id=[0, 1, *asked_for])
        self._distinct_rows = DistinctRows(len(wanted_columns))
        self._seen_rows: set[tuple[Any, ...]] = set()  # each is an id and the wanted cells
        self._author_sizes: list[int] = []
        self._held_size = 0
        self._n_rows = 0
        self._n_removed = 0

    def add_rows(self, rows: Rows) -> None:
        """Add rows one by one."""
        register = self._register
        author_of_cell = register.author_of_cell
        for line, cells in rows:
            self._n_rows += 1
            if self._has_ids:
                author = author_of_cell.get(cells[0]) if type(cells[0]) is str else None
                if author is None:
                    author = register.identify(line, cells)
                    if author is None:
                        continue
            else:
                author = register.add_numbered()
            if self._wanted_columns:
                self._add_wanted_cells(line, register.ids[author], cells[self._wanted])
            if self._with_posts:
                self._add_posts(line, author, cells)

    def is_ordinary(self, block: Block) -> bool:
        """Tell whether each row has a plain id and one post, and takes no author over the limit."""
        id_cells, texts = block.columns[:2]
        if self._with_posts and (self._columns.split or not REMOVED_POSTS.isdisjoint(texts)):
            return False
        if not self._has_ids:
            return True
        author_of_cell = self._register.author_of_cell
        distinct_cells = set(id_cells)
        if self._with_posts:
            known_cells = filter(author_of_cell.__contains__, distinct_cells)
            sizes = [self._author_sizes[author_of_cell[cell]] for cell in known_cells]
            if max(sizes, default=0) + _size_of(texts) > LONGEST_AUTHOR:
                return False
        return are_plain_ids(list(filterfalse(author_of_cell.__contains__, distinct_cells)))

    def add_block(self, block: Block) -> None:
        """Add rows that are ordinary, column by column."""
        register = self._register
        n_rows = len(block.lines)
        self._n_rows += n_rows
        first_new = len(register.ids)
        authors: Sequence[int]
        if self._has_ids:
            authors = register.identify_plain(block.columns[0])
        else:
            authors = register.add_many_numbered(n_rows)
        all_are_new = len(register.ids) - first_new == n_rows

        if self._wanted_columns:
            self._add_wanted_columns(block, authors, all_are_new=all_are_new)
        if not self._with_posts:
            return
        for position, carried_column in self._carried_at:
            for author, cell in zip(authors, block.columns[position], strict=True):
                carried_column.add(author, cell)
        if self._hashes_at:
            self._watch_block(block, authors, first_new)

        texts = block.columns[1]
        posts = map(visible_text, texts)
        held = self._buffer.held
        sizes = self._author_sizes
        if all_are_new:
            if self._has_ids:
                held.update(as_held(first_new, posts))
            else:
                self._buffer.add_lone_posts(first_new, list(posts))
            sizes += [len(text) + _POST_OVERHEAD for text in texts]
        else:
            sizes += repeat(0, len(register.ids) - first_new)
            for author in filterfalse(held.__contains__, dict.fromkeys(authors)):
                held[author] = []
            for author, text, post in zip(authors, texts, posts, strict=True):
                held[author].append(post)
                sizes[author] += len(text) + _POST_OVERHEAD
        self._count_held(_size_of(texts))

    def finish(self) -> TableAuthors:
        """Warn of what was left out, and return the authors."""
        self._register.warn_of_rows_left_out()
        _warn_of_removed_posts(self._n_removed)
        if not self._register.ids:
            raise no_rows(self._columns.table)
        return TableAuthors(
            self._register.ids,
            self._register.written_ids,
            self._buffer.drain(),
            self._distinct_rows,
            self._watcher,
            {name: column.finish() for name, column in self._carried.items()},
            self._n_rows,
            self._author_sizes,
        )

    def _add_wanted_cells(self, line: int, author_id: str, cells: Sequence[Any]) -> None:
        """Keep a row's wanted cells, unless their author has had the same ones before."""
        row = (author_id, *cells)
        try:
            if row in self._seen_rows:
                return
        except TypeError:  # a list or a dict cannot be hashed
            cell_by_name = dict(zip(self._wanted_columns, cells, strict=True))
            for name, cell in cell_by_name.items():
                if name in self._optional and isinstance(cell, list | dict):
                    cell_by_name[name] = NESTED_CELL
            if any(isinstance(cell, list | dict) for cell in cell_by_name.values()):
                raise _nested_label(self._columns, line, cell_by_name) from None
            self._add_wanted_cells(line, author_id, list(cell_by_name.values()))
            return
        if self._has_ids:
            self._seen_rows.add(row)
        self._distinct_rows.append(line, author_id, cells)

    def _add_wanted_columns(
        self, block: Block, authors: Sequence[int], *, all_are_new: bool
    ) -> None:
        """Keep a block's wanted cells, but for rows that their author has had before."""
        ids = list(map(self._register.ids.__getitem__, authors))
        columns = list(map(share_equal_cells, block.columns[self._wanted]))
        rows = zip(ids, *columns, strict=True)
        if all_are_new:
            self._distinct_rows.extend(block.lines, ids, columns)
            if self._has_ids:
                self._seen_rows.update(rows)
            return
        for line, row in zip(block.lines, rows, strict=True):
            if row not in self._seen_rows:
                self._add_wanted_cells(line, row[0], row[1:])

    def _watch_block(self, block: Block, authors: Sequence[int], first_new: int) -> None:
        """Note the watched cells in the first row of each author from `first_new` on."""
        rows = range(len(authors))
        first_row_of = dict(zip(reversed(authors), reversed(rows), strict=True))
        first_rows = [first_row_of[author] for author in range(first_new, len(self._register.ids))]
        self._watcher.n_further_rows += len(rows) - len(first_rows)
        for position, hashes in self._hashes_at:
            cells = block.columns[position]
            hashes.extend(hash(cells[row]) for row in first_rows)

    def _add_posts(self, line: int, author: int, cells: Sequence[Any]) -> None:
        """Keep a row's posts, and its carried and watched cells."""
        for position, carried_column in self._carried_at:
            carried_column.add(author, cells[position])
        sizes = self._author_sizes
        if author == len(sizes):
            sizes.append(0)
            for position, hashes in self._hashes_at:
                hashes.append(hash(str(cells[position])))  # a cell may be a list
        elif self._hashes_at:
            self._watcher.n_further_rows += 1

        posts = self._buffer.held.setdefault(author, [])
        text = cells[1]
        if type(text) is str and not self._columns.split:
            if text in REMOVED_POSTS:
                self._n_removed += 1
                return
            posts.append(visible_text(text))
            size = len(text) + _POST_OVERHEAD
        else:
            new_posts = _posts_in_cell(self._columns, line, text)
            kept_posts = [post for post in new_posts if post not in REMOVED_POSTS]
            self._n_removed += len(new_posts) - len(kept_posts)
            posts += kept_posts
            size = _size_of(new_posts)

        sizes[author] += size
        if sizes[author] > LONGEST_AUTHOR:
            raise _author_too_long(self._columns, line, self._register.ids[author])
        if self._spill_to_disk:
            self._count_held(size)

    def _count_held(self, size: int) -> None:
        """Count posts that are new in memory, and move all to the disk once they are too many."""
        self._held_size += size
        if self._spill_to_disk and self._held_size > _MOST_HELD:
            self._buffer.spill()
            self._held_size = 0


def _size_of(posts: Sequence[str]) -> int:
    """Tell how much some posts count towards the limits."""
    return sum(map(len, posts)) + _POST_OVERHEAD * len(posts)


def _warn_of_removed_posts(n_removed: int) -> None:
    """Tell the user how many posts were only a mark such as `[removed]`, if any were."""
    if n_removed:
        warn(f"{n_removed} removed post(s), such as [removed] or [deleted], count as no text.")


def _posts_in_cell(columns: TableColumns, line: int, cell: Any) -> list[str]:
    """Take the posts from a cell that may hold several: in a list, or between separators."""
    items = cell if isinstance(cell, list) else [cell]
    posts = []
    for item in items:
        text = item.get("text", item) if isinstance(item, dict) else item
        if text is not None and not isinstance(text, str):
            raise DataError(
                f"{name_line(columns, line)}: the text is not a string, or a list of strings or of "
                "objects with `text`."
            )
        if text and columns.split:
            posts += text.split(columns.split)
        elif text:
            posts.append(text)
    return [visible_text(post) for post in posts]


def _nested_label(columns: TableColumns, line: int, cells: dict[str, Any]) -> DataError:
    """Make the error for a row in which one of these cells, by column, is no single value."""
    for name, cell in cells.items():
        if isinstance(cell, list):
            return DataError(
                f"{name_line(columns, line)}: a label is a list. Give each trait one value, or if "
                "an author can have several labels, use ",
                Option("multi_label", name),
                ".",
            )
    return DataError(
        f"{name_line(columns, line)}: a label is an object. Give each trait one value."
    )


def _author_too_long(columns: TableColumns, line: int, author_id: str) -> DataError:
    """Make the error for an author with too much text."""
    return DataError(
        f"{name_line(columns, line)}: {author_id!r} is over the limit of {LONGEST_AUTHOR:,} "
        "characters for an author. Check ",
        Option("id"),
        ", or keep a part of those posts.",
    )

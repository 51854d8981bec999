"""Which column of a table holds the ids, and which the posts."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from microtc_cli.data import NO_LANGUAGE, NO_LAYOUT, Layout
from microtc_cli.errors import DataError, Option, abridged, warn
from microtc_cli.formats.headings import (
    ANY_ID,
    AUTHOR_KEYS,
    FILE_NAME,
    IDS,
    NESTED_AUTHOR_KEYS,
    TEXTS,
    heading_key,
    names_people,
    trait_name,
)
from microtc_cli.formats.languages import language_code
from microtc_cli.formats.networks import CHAT_LOG_LINE, recognise_export
from microtc_cli.formats.options import ReadOptions, heading_keys
from microtc_cli.formats.own_text import with_own_text, with_owner
from microtc_cli.formats.tables import RawTable

# The first rows are enough to tell what a column is for. These limits keep that look quick.
_SAMPLED_ROWS = 20_000
_SAMPLED_CHARACTERS = 10_000_000
_SAMPLED_CELL_LENGTH = 100
_CHARACTERS_PER_CELL = 5  # a guess, so that very wide tables reach the limit too

_NESTED_TYPES = frozenset({list, dict})

# An export may have both `user.id` and `user_id`, which compare as equal. These are the authors'.
_PREFERRED_HEADINGS = ("user.id", "account.id", "author.id", "author.did", "author_did", "AuthorID")


class ColumnSample(NamedTuple):
    """The first rows of a table.

    Attributes:
        ids: The id in each row, or the row's number if the table has no ids.
        cells: The cells of those rows, by the name of their column.
        nested: The names of the columns that have a list or an object in any of those rows.
    """

    ids: Sequence[Hashable]
    cells: dict[str, list[str]]
    nested: Collection[str] = ()


@dataclass(frozen=True)
class TableColumns:
    """A table whose columns of ids and of posts are known.

    Attributes:
        table: The headings and the rows.
        id_position: The column of ids. Without one, each row is an author.
        text_position: The column of posts. A truth or a run needs none.
        others: The positions of the remaining columns, under the names that they would have as
            traits. Several headings may give one name.
        split: The text between the posts of one cell.
        more_text: The headings of further parts of each post, which `table` joins to the first.
        stored_table: The table before reposts are left out and parts are joined. A look at its
            first rows warns of nothing.
    """

    table: RawTable
    id_position: int | None
    text_position: int | None
    others: dict[str, list[int]]
    split: str | None
    more_text: tuple[str, ...] = ()
    stored_table: RawTable | None = None

    @property
    def layout(self) -> Layout:
        """The headings of the ids and the posts, for a model to remember."""
        id_heading = _heading_at(self.table, self.id_position)
        text_heading = _heading_at(self.table, self.text_position)

        # If `id` was used although there is an `author` column, that one holds something else,
        # such as a class. It must not pass for the ids in the next table either.
        not_ids: tuple[str, ...] = ()
        id_heading_is_weak_or_absent = heading_key(id_heading or "id") in ANY_ID - AUTHOR_KEYS
        if id_heading_is_weak_or_absent:
            not_ids = tuple(
                name
                for name, [position, *_] in self.others.items()
                if heading_key(name) in NESTED_AUTHOR_KEYS
                or names_people(self.table.headings[position])
            )
        return Layout(
            id=id_heading,
            text=text_heading,
            split=self.split,
            not_ids=not_ids,
            more_text=self.more_text,
        )

    def position(self, name: str) -> int:
        """Return the position of one of the other columns, which must exist exactly once."""
        if name not in self.others:
            choices = abridged(self.others, 30) or "no column"
            raise DataError(
                f"{self.table.name} has no trait {name}. Choose ",
                Option("trait"),
                f" from {choices}.",
            )
        if len(self.others[name]) > 1:
            raise DataError(
                f"{self.table.name} has several columns called {name}. Rename all but one."
            )
        return self.others[name][0]

    def sample(self, names: Collection[str]) -> ColumnSample:
        """Read the ids, and these of the other columns, in the first rows."""
        positions = [self.others[name][0] for name in names]
        rows = []
        nested: set[str] = set()
        characters = 0
        table = self.stored_table or self.table
        for _, (text, *cells) in table.rows([self.text_position, self.id_position, *positions]):
            rows.append([str(cell)[:_SAMPLED_CELL_LENGTH].strip() for cell in cells])
            if not _NESTED_TYPES.isdisjoint(map(type, cells)):
                named_cells = zip(names, cells[1:], strict=True)
                nested.update(name for name, cell in named_cells if type(cell) in _NESTED_TYPES)
            characters += len(text) + _CHARACTERS_PER_CELL * len(cells)
            if len(rows) >= _SAMPLED_ROWS or characters >= _SAMPLED_CHARACTERS:
                break
        if not rows:
            raise no_rows(self.table)

        ids, *columns = zip(*rows, strict=True)
        cells_by_name = {name: list(column) for name, column in zip(names, columns, strict=True)}
        if self.id_position is None:
            return ColumnSample(range(len(rows)), cells_by_name, nested)
        return ColumnSample(ids, cells_by_name, nested)


def find_columns(
    table: RawTable,
    options: ReadOptions,
    remembered_layout: Layout = NO_LAYOUT,
    answered_traits: Sequence[str] = (),
    *,
    needs_posts: bool,
) -> TableColumns:
    """Find the columns of ids and posts: named ones first, then remembered and usual ones.

    Args:
        table: The table.
        options: The read options.
        remembered_layout: The layout of a model's training corpus, or of a run.
        answered_traits: The traits of the runs whose truth this is.
        needs_posts: Whether the table is a corpus. A truth or a run needs no posts, and may lack
            the columns that the options name, since those may describe the corpus.
    """
    traits = [*options.named_traits, *answered_traits]

    export = recognise_export(table.headings)
    text_positions = _find_text_columns(
        table,
        options.text,
        remembered_layout.text_headings,
        excluded=heading_keys([*traits, options.id]),
        is_corpus=needs_posts,
    )
    text_headings = [table.headings[position] for position in text_positions]

    id_position = None
    if not options.no_id:
        names_an_author = heading_keys(table.headings) & (AUTHOR_KEYS | NESTED_AUTHOR_KEYS)
        if export.has_one_author and not names_an_author and not options.names_the_authors:
            table = with_owner(table)
        surest_ids, *other_ids = IDS
        id_headings = _HeadingChoices(
            option="id",
            named=FILE_NAME if options.id_from_file else options.id,
            remembered=remembered_layout.id,
            usual=[surest_ids, heading_keys([export.author]), *other_ids],
            excluded=heading_keys([*traits, *remembered_layout.not_ids, *text_headings]),
        )
        id_position = _find_column(table, id_headings, is_corpus=needs_posts)

    if needs_posts and not text_positions:
        raise _no_column_of_posts(table, options.headings(remembered_layout.text))

    others: dict[str, list[int]] = {}
    for position, heading in enumerate(table.headings):
        name = trait_name(heading)
        if name and position not in (id_position, *text_positions):
            others.setdefault(name, []).append(position)
    split = options.split or remembered_layout.split
    if not text_positions:
        return TableColumns(table, id_position, None, others, split)

    trait_keys = heading_keys([*traits, *remembered_layout.not_ids])
    posts = with_own_text(table, text_positions, trait_keys, has_ids=id_position is not None)
    more_text = tuple(text_headings[1:])
    return TableColumns(posts, id_position, text_positions[0], others, split, more_text, table)


def warn_of_several_languages(columns: TableColumns, options: ReadOptions) -> None:
    """Warn if a column names several languages, because a table is read as one language."""
    for name in ("lang", "language"):
        if name not in columns.others or name in options.named_traits:
            continue
        cells = columns.sample([name]).cells[name]
        codes = {language_code(cell) for cell in set(cells)}
        langs = sorted(code for code in codes if code and code != NO_LANGUAGE)
        if len(langs) > 1:
            warn(
                f"The column {name} of {columns.table.name} has {abridged(langs)}, but all rows "
                "are taken as one language. To keep them apart, give each language a table and a "
                "model."
            )


def no_rows(table: RawTable) -> DataError:
    """Make the error for a table without authors."""
    return DataError(f"{table.name} has a header, but no rows.")


@dataclass(frozen=True)
class _HeadingChoices:
    """The headings that the column of ids, or that of posts, may have.

    Attributes:
        option: The option that names the column.
        named: The heading that the user gave with that option.
        remembered: The heading that the column had in a model's training corpus.
        usual: The keys of the usual headings, in groups from the likeliest down.
        excluded: The keys of headings that are known to mean something else.
    """

    option: str
    named: str | None
    remembered: str | None
    usual: Sequence[Collection[str]]
    excluded: set[str]

    def unnamed_groups(self) -> list[set[str]]:
        """List the groups of keys to try, in order, where the user has named none."""
        groups = [set(group) - self.excluded for group in self.usual]
        if not self.remembered:
            return groups
        # A usual heading keeps its rank: if the new table has an `author_id` column, that is used
        # even if the training table's column was `id`.
        remembered_key = heading_key(self.remembered)
        if any(remembered_key in group for group in self.usual):
            return groups
        return [{remembered_key}, *groups]


def _find_text_columns(
    table: RawTable,
    named: Sequence[str],
    remembered: Sequence[str],
    *,
    excluded: set[str],
    is_corpus: bool,
) -> list[int]:
    """List the columns whose cells make one post together. Most tables have a single one.

    Args:
        table: The table.
        named: The headings that the user gave.
        remembered: The headings that the posts had in a model's training corpus.
        excluded: The keys of headings that are known to mean something else.
        is_corpus: Whether the table must have the named columns.
    """
    if len(named) > 1:
        positions = _find_each(table, named, must_exist=is_corpus)
        if positions:
            return positions

    remembered_positions = []
    if len(remembered) > 1 and not named:
        remembered_positions = _find_each(table, remembered, must_exist=False)
        if len(remembered_positions) == len(remembered):
            return remembered_positions

    # One of several remembered parts, such as a title, does not go before a usual heading.
    choices = _HeadingChoices(
        option="text",
        named=named[0] if named else None,
        remembered=remembered[0] if len(remembered) == 1 else None,
        usual=TEXTS,
        excluded=excluded,
    )
    position = _find_column(table, choices, is_corpus=is_corpus)
    if position is not None:
        return [position]
    export = recognise_export(table.headings)
    parts = [heading for heading in export.text if heading_key(heading) not in excluded]
    return _find_each(table, parts, must_exist=False) or remembered_positions


def _find_each(table: RawTable, headings: Sequence[str], *, must_exist: bool) -> list[int]:
    """List the columns of text that have these headings, each once and in this order."""
    positions = []
    for heading in headings:
        choices = _HeadingChoices("text", heading, remembered=None, usual=(), excluded=set())
        position = _find_column(table, choices, is_corpus=must_exist)
        if position is not None and position not in positions:
            positions.append(position)
    return positions


def _find_column(table: RawTable, choices: _HeadingChoices, *, is_corpus: bool) -> int | None:
    """Return the position of the column with the likeliest heading, or None if there is none."""
    groups = choices.unnamed_groups()
    if choices.named:
        named_group = {heading_key(choices.named)}
        groups = [named_group] if is_corpus else [named_group, *groups]

    # The posts of a truth are not read, so it does not matter which of two columns has them.
    must_be_unique = is_corpus or choices.option == "id"
    for keys in groups:
        positions = _matching_positions(table, keys, choices)
        if len(positions) > 1 and must_be_unique:
            rivals = abridged(table.headings[position] for position in positions)
            raise DataError(
                f"{table.name} has several columns that could be meant: {rivals}. Choose with ",
                Option(choices.option),
                f". {_list_columns(table)}",
            )
        if positions:
            return positions[0]

    if choices.named and is_corpus:
        raise DataError(
            f"{table.name} has no column {choices.named!r}. Check ",
            Option(choices.option),
            f". {_list_columns(table)}",
        )
    return None


def _matching_positions(table: RawTable, keys: set[str], choices: _HeadingChoices) -> list[int]:
    """List the columns whose headings have one of these keys. An exact spelling breaks a tie."""
    positions = [
        position for position, heading in enumerate(table.headings) if heading_key(heading) in keys
    ]
    for preferred in (choices.named, choices.remembered, *_PREFERRED_HEADINGS):
        exact = [position for position in positions if table.headings[position] == preferred]
        if exact:
            return exact
    return positions


def _heading_at(table: RawTable, position: int | None) -> str | None:
    """Return the heading of a column that may be absent."""
    return None if position is None else table.headings[position]


def _list_columns(table: RawTable) -> str:
    """Write the sentence that tells the user which columns there are."""
    headings = [repr(heading[:40]) for heading in table.headings if heading]
    return f"Its columns are {abridged(headings, 60)}."


def _no_column_of_posts(table: RawTable, stated_headings: Sequence[str]) -> DataError:
    """Make the error for a corpus whose posts cannot be found."""
    if CHAT_LOG_LINE.match(", ".join(table.headings)):
        return DataError(
            f"{table.name} is the log of a chat, and no table. Convert it to a CSV file with the "
            "columns author and text, and a row for each message."
        )
    parts: list[str | Option] = [
        f"{table.name} has no column with a usual name for posts, such as 'text'. Name it with ",
        Option("text"),
        f". {_list_columns(table)}",
    ]
    if not stated_headings:
        example = Option("columns", "id,text,label")
        parts += [" If it has no header, name its columns with ", example, "."]
    return DataError(*parts)


def name_line(columns: TableColumns, line: int) -> str:
    """Name a line for a message."""
    return f"{columns.table.name}, line {line}"

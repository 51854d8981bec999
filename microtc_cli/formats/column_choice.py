"""Which of a table's remaining columns are traits, and which are read beside them."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from microtc_cli.data import clean_label
from microtc_cli.editions import TRAIT_NAMES, is_trait_name
from microtc_cli.errors import DataError, Option, abridged
from microtc_cli.formats.columns import ColumnSample, TableColumns
from microtc_cli.formats.headings import BOOKKEEPING, MISSING, heading_key
from microtc_cli.formats.hidden_authors import WatchedColumn, columns_to_watch
from microtc_cli.formats.options import ReadOptions


@dataclass(frozen=True)
class LabelRequest:
    """What the caller wants from a truth, beside the traits that the read options name.

    Attributes:
        other_columns: Columns to read that are no traits, such as one to group by.
        every_column: Whether to read every column that has one value for each author. A corpus
            may then have no labels at all.
        answered_traits: The traits of the runs to be scored. None if no run is to be scored.
        has_xml_answers: Whether any of those runs is in PAN's XML.
    """

    other_columns: Sequence[str] = ()
    every_column: bool = False
    answered_traits: Sequence[str] | None = None
    has_xml_answers: bool = False

    @property
    def is_for_scoring(self) -> bool:
        """Whether only the truth is read, to score runs against it."""
        return self.answered_traits is not None


class ColumnChoice(NamedTuple):
    """The columns to read from a table.

    Attributes:
        traits: The columns of labels.
        others: The columns that are read beside them.
        traits_are_unchosen: Whether all columns became traits because nobody chose among them.
        watched: The columns that may turn out to say who wrote each row.
    """

    traits: list[str]
    others: list[str]
    traits_are_unchosen: bool = False
    watched: Sequence[WatchedColumn] = ()


def choose_columns(
    columns: TableColumns, options: ReadOptions, request: LabelRequest, *, is_for_pan: bool
) -> ColumnChoice:
    """Choose the traits of a table that holds labels, and the other columns to read.

    Args:
        columns: The table.
        options: The read options.
        request: What else the caller wants.
        is_for_pan: Whether the table is the truth of authors or answers in PAN's XML.

    Raises:
        DataError: If it is unclear which column has the labels.
    """
    sample = columns.sample(columns.others)
    candidates = _candidates(columns, sample, request)
    traits, traits_are_unchosen = _choose_traits(
        columns, candidates, options, request, is_for_pan=is_for_pan
    )

    watched = []
    is_corpus = columns.text_position is not None and not request.is_for_scoring
    if is_corpus and not options.names_the_authors:
        known_traits = options.named_traits if traits_are_unchosen else traits
        watched = columns_to_watch(columns, sample, known_traits, request.other_columns)

    wanted = candidates if request.every_column else request.other_columns
    others = [name for name in wanted if name in columns.others and name not in traits]
    return ColumnChoice(traits, others, traits_are_unchosen, watched)


def choose_columns_without_labels(
    columns: TableColumns, options: ReadOptions, request: LabelRequest
) -> ColumnChoice:
    """Choose the columns to read from a table whose labels are in another file."""
    if not columns.others:
        return ColumnChoice([], [])
    sample = columns.sample(columns.others)
    others = [name for name in request.other_columns if name in columns.others]
    if request.every_column:
        others = _candidates(columns, sample, request)
    if options.names_the_authors:
        return ColumnChoice([], others)
    watched = columns_to_watch(columns, sample, options.named_traits, request.other_columns)
    return ColumnChoice([], others, watched=watched)


def only_trait(table_name: str, candidates: Iterable[str], other_columns: Collection[str]) -> str:
    """Return the only candidate that is not wanted for something else, or ask which is meant."""
    remaining = _unclaimed(candidates, other_columns)
    if not remaining:
        raise DataError(
            f"{table_name} has no column left for labels. Add one, or name a file with ",
            Option("truth"),
            ".",
        )
    if len(remaining) > 1:
        raise DataError(
            f"{table_name}: choose the labels with ",
            Option("trait"),
            f", from {abridged(remaining, 30)}.",
        )
    return remaining[0]


def is_constant(authors: Iterable[Hashable], cells: Iterable[Any]) -> bool:
    """Tell whether no author has two values. Missing values and differences of case don't count.

    Args:
        authors: The author of each row. Rows where it is blank are passed over.
        cells: The value in each row.
    """
    rows = zip(authors, cells, strict=True)
    distinct_rows = {(author, str(cell)) for author, cell in rows if author != ""}
    distinct_cells = {cell for _, cell in distinct_rows}
    value_of_cell = {cell: clean_label(cell).casefold() for cell in distinct_cells}

    value_of_author: dict[Hashable, str] = {}
    for author, cell in distinct_rows:
        value = value_of_cell[cell]
        if value and value not in MISSING and value_of_author.setdefault(author, value) != value:
            return False
    return True


def _unclaimed(candidates: Iterable[str], other_columns: Collection[str]) -> list[str]:
    """Leave out the columns that are wanted for something else, and that of the language."""
    return [name for name in candidates if name not in other_columns and name != "lang"]


def _candidates(columns: TableColumns, sample: ColumnSample, request: LabelRequest) -> list[str]:
    """List the columns that could hold labels: those that are not empty, and number no rows."""
    names = [
        name
        for name, cells in sample.cells.items()
        if any(cells) and not BOOKKEEPING.fullmatch(heading_key(name))
    ]
    if not request.every_column:
        return names
    # Exports are full of lists, such as a post's links. One is read only if an option names it.
    flat = [name for name in names if name not in sample.nested]
    unambiguous = [name for name in flat if len(columns.others[name]) == 1]
    return [name for name in unambiguous if is_constant(sample.ids, sample.cells[name])]


def _choose_traits(
    columns: TableColumns,
    candidates: list[str],
    options: ReadOptions,
    request: LabelRequest,
    *,
    is_for_pan: bool,
) -> tuple[list[str], bool]:
    """Return the traits, and whether the choice among them is still open."""
    has_only_pan_traits = (
        bool(candidates) and columns.text_position is None and TRAIT_NAMES.issuperset(candidates)
    )
    if is_for_pan and has_only_pan_traits:
        return candidates, False  # all of them are needed to recognise the edition
    if options.trait:
        return options.named_traits, False
    if request.every_column:
        names = dict.fromkeys([*candidates, *options.named_traits])
        traits_are_unchosen = bool(options.named_traits) or not has_only_pan_traits
        return [name for name in names if is_trait_name(name)], traits_are_unchosen

    answered = [name for name in columns.others if name in (request.answered_traits or ())]
    if answered or options.named_traits:
        return list(dict.fromkeys([*answered, *options.named_traits])), False
    if has_only_pan_traits:
        return _unclaimed(candidates, request.other_columns), False
    return [only_trait(columns.table.name, candidates, request.other_columns)], False

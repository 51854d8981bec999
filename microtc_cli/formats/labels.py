"""The one parser of labels: from label tables to an edition, and each author's labels."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from microtc_cli.data import NO_LAYOUT, Label, Layout, clean_label, number, spellings
from microtc_cli.editions import CUSTOM, NO_AGE, Edition, Trait, by_heading, recognise
from microtc_cli.errors import DataError, Message, Option, abridged, itemise, warn
from microtc_cli.formats.headings import MISSING
from microtc_cli.formats.label_lists import NULL_CELL, is_unlabelled, parse_label_sets
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.pan.xmlfile import NOT_XML
from microtc_cli.formats.sheet_format import AuthorKey
from microtc_cli.outliers import winsorised

# One column's values by the authors' ids. An author without a value is absent.
ValueById = Mapping[str, Label]

_MOST_LISTED_ROWS = 20

# A number such as `1,234`, whose comma may mark the decimals or the thousands.
_AMBIGUOUS_COMMA = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class LabelTable:
    """The cells of one truth, before they are understood as labels.

    Every kind of truth becomes one: a truth file, a table's columns, and the names of files or of
    class folders. An id may be in several rows.

    Attributes:
        source: The file, or another name for messages.
        trait_names: The name of each column of labels. Empty if the truth has no header.
        ids: The id in each row.
        cells: The columns of labels, each with a cell for every row.
        origins: Each row's line number, or the file whose name or folder gave its labels.
        other_columns: The cells of columns that are no traits, by name.
        unchosen_traits: The columns that are traits only because nobody chose among them.
        marks_missing: Whether `NA` and the like stand for no label.
        has_posts: Whether the rows are those of a table of posts.
        keys: In a sheet from `sample`, each row's key. It overrules an id that has been altered.
        is_sheet: Whether someone is filling it in, so that a blank cell is one not yet labelled.
        has_distinct_ids: Whether it is known that no id is in several rows.
        layout: If the truth is a table with a header, the headings of its ids and posts.
    """

    source: str
    trait_names: Sequence[str]
    ids: Sequence[str]
    cells: Sequence[Sequence[str]]
    origins: Sequence[int | str]
    other_columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    unchosen_traits: Sequence[str] = ()
    marks_missing: bool = True
    has_posts: bool = False
    keys: Sequence[AuthorKey | None] = ()
    is_sheet: bool = False
    has_distinct_ids: bool = False
    layout: Layout = NO_LAYOUT

    def where(self, row: int) -> str:
        """Name the place that a row came from, for a message."""
        origin = self.origins[row]
        return origin if isinstance(origin, str) else f"{self.source}, line {origin}"

    def cleaned(self, cells: Sequence[str], *, keep_na: bool) -> list[str]:
        """Tidy the cells of a column, and make blank those that stand for no label."""
        label_of_cell = {cell: clean_label(cell) for cell in set(cells)}
        if self.marks_missing and not keep_na:
            for cell, label in label_of_cell.items():
                if label.casefold() in MISSING:
                    label_of_cell[cell] = ""
        return list(map(label_of_cell.__getitem__, cells))


class ValuesInRows(Mapping[str, Label]):
    """A `ValueById` that stays a column until an id is looked up, which often none is.

    Attributes:
        ids: The id in each row. They are distinct.
        column: The value in each row, or None.
    """

    def __init__(self, ids: Sequence[str], column: list[Label | None]) -> None:
        """Keep the two columns as they are."""
        self.ids = ids
        self.column = column

    @cached_property
    def by_id(self) -> dict[str, Label]:
        """The same values in a dict."""
        rows = zip(self.ids, self.column, strict=True)
        return {author_id: value for author_id, value in rows if value is not None}

    def __getitem__(self, author_id: str) -> Label:
        """Look up an author's value."""
        return self.by_id[author_id]

    def __iter__(self) -> Iterator[str]:
        """Iterate over the ids that have a value."""
        return iter(self.by_id)

    def __len__(self) -> int:
        """Count the authors who have a value."""
        return len(self.column) - self.column.count(None)


class ParsedLabels(NamedTuple):
    """The truth of one corpus.

    Attributes:
        edition: The traits, as a PAN edition or as the corpus's own.
        columns_by_table: For each label table, its traits and its other columns by name.
    """

    edition: Edition
    columns_by_table: list[dict[str, ValueById]]


class _BadRow(NamedTuple):
    """A row whose label does not fit its trait, or contradicts an earlier row."""

    description: str
    is_contradiction: bool = False


def parse_labels(
    tables: Sequence[LabelTable], options: ReadOptions, *, is_for_pan: bool
) -> ParsedLabels:
    """Tell the edition of a corpus, and check and spell every label.

    Args:
        tables: All label tables of the corpus, such as one for each language.
        options: The read options.
        is_for_pan: Whether the corpus or the run is in PAN's form. Only then can a truth with a
            header be that of an edition.

    Raises:
        DataError: If the traits cannot be told, or rows are bad. All bad rows are reported at once.
    """
    edition = Edition.custom([])
    if tables and tables[0].cells:
        edition = _find_edition(tables, options.stated_edition, is_for_pan=is_for_pan)
    unknown = [trait for trait in options.named_traits if trait not in edition.names]
    if unknown:
        raise DataError(
            f"The truth has no trait {abridged(unknown)}. Choose ",
            Option("trait"),
            f" from {abridged(edition.names)}.",
        )
    edition = edition.with_numbers(options.numeric).with_label_sets(options.multi_label)

    columns_by_table = []
    bad_rows: list[_BadRow] = []
    for table in tables:
        columns: dict[str, ValueById] = {}
        # A truth may lack an edition's last traits, as copies of PAN 2015 lack the numbers.
        for trait, cells in zip(_traits_of_columns(table, edition), table.cells, strict=False):
            if trait.multi_label:
                labels, bad_rows_of_trait = _parse_label_sets(
                    table, trait, cells, keep_na=options.keep_na
                )
                bad_rows += bad_rows_of_trait
                columns[trait.name] = labels
                continue
            cleaned = table.cleaned(cells, keep_na=options.keep_na)
            labels, bad_rows_of_trait = _parse_column(table, edition, trait, cleaned)
            bad_rows += bad_rows_of_trait
            if not bad_rows and not trait.numeric:
                _warn_of_missing_marks(table, trait, cells, labels)
            columns[trait.name] = labels
        columns_by_table.append(columns | parse_other_columns(table))

    if bad_rows:
        descriptions = [row.description for row in bad_rows]
        raise bad_rows_error(descriptions, _remedy(tables, edition, bad_rows))
    return ParsedLabels(edition, columns_by_table)


def parse_other_columns(table: LabelTable) -> dict[str, ValueById]:
    """Give each author their value in the columns that are no traits."""
    columns: dict[str, ValueById] = {}
    for name, cells in table.other_columns.items():
        rows = zip(table.ids, table.cleaned(cells, keep_na=True), strict=True)
        columns[name] = {author_id: value for author_id, value in rows if value}
    return columns


def bad_rows_error(descriptions: Sequence[str], remedy: str) -> DataError:
    """Make the error that lists the first bad rows of a truth."""
    lines = list(descriptions[:_MOST_LISTED_ROWS])
    if len(descriptions) > _MOST_LISTED_ROWS:
        lines.append(f"and {len(descriptions) - _MOST_LISTED_ROWS} more")
    return DataError(itemise(Message("The truth has bad rows. ", remedy), lines))


def _remedy(tables: Sequence[LabelTable], edition: Edition, bad_rows: Sequence[_BadRow]) -> Message:
    """Say what to do about bad rows, given that a wrong option may be their real cause."""
    has_posts = any(table.has_posts for table in tables)
    if has_posts and any(row.is_contradiction for row in bad_rows):
        return Message(
            "Correct them, or if the labels belong to the rows and not to their authors, use ",
            Option("no_id", value=True),
            ".",
        )
    if edition.name == CUSTOM:
        return Message("Correct them.")
    return Message(
        f"Correct them, or if it is not {edition.title}, use ",
        Option("edition"),
        " or ",
        Option("columns"),
        ".",
    )


def _find_edition(
    tables: Sequence[LabelTable], stated_edition: Edition | None, *, is_for_pan: bool
) -> Edition:
    """Return the stated edition, or else one that the labels fit, or else the header's traits."""
    first = tables[0]
    header = _common_header(tables)
    edition = stated_edition
    if edition is None and (is_for_pan or not header):
        edition = recognise(_joined_columns(tables), header)

    if edition is not None:
        _check_edition_fits(edition, first, header)
        return edition
    if header:
        return Edition.custom(header, f"{first.source} has a trait called")
    raise DataError(
        f"The labels fit no PAN edition ({_first_row(first)}). Add a header, or name the traits "
        "with ",
        Option("columns"),
        ".",
    )


def _common_header(tables: Sequence[LabelTable]) -> Sequence[str]:
    """Return the names of the traits if any table has them, and check that all tables agree."""
    first = tables[0]
    headers = [table.trait_names for table in tables if table.trait_names]
    header = headers[0] if headers else ()
    for table in tables:
        has_other_names = table.trait_names and set(table.trait_names) != set(header)
        if has_other_names or len(table.cells) != len(first.cells):
            raise DataError(
                f"{first.source} and {table.source} have different columns. Use ",
                Option("lang"),
                " to take one at a time.",
            )
    return header


def _joined_columns(tables: Sequence[LabelTable]) -> list[list[str]]:
    """Put the tables' columns of labels one below the other."""
    joined: list[list[str]] = [[] for _ in tables[0].cells]
    for table in tables:
        for column, cells in zip(joined, table.cells, strict=True):
            column += table.cleaned(cells, keep_na=False)
    return joined


def _check_edition_fits(edition: Edition, table: LabelTable, header: Sequence[str]) -> None:
    """Refuse an edition whose traits contradict the header, or the number of labels in a row."""
    is_reordered = list(header) != edition.names and sorted(header) == sorted(edition.names)
    if edition.name == CUSTOM and is_reordered:
        raise DataError(
            f"{table.source} has the columns in another order. Use ",
            Option("columns", ",".join(header)),
            ".",
        )
    names_known_traits = header and set(header) <= set(edition.names)
    if len(table.cells) not in edition.widths and not names_known_traits:
        raise DataError(
            f"The truth has {len(table.cells)} labels a row ({_first_row(table)}), but "
            f"{edition.title} means {', '.join(edition.names)}. Check ",
            Option("edition"),
            " and ",
            Option("columns"),
            ".",
        )


def _first_row(table: LabelTable) -> str:
    """Show the labels of the first row, as an example in a message."""
    labels = ":::".join(column[0] for column in table.cells)
    return f"{table.where(0)}: {labels!r}"


def _traits_of_columns(table: LabelTable, edition: Edition) -> Sequence[Trait]:
    """Match columns with the edition's traits: by name if the header allows, else by position."""
    trait_of_heading = by_heading(edition.traits)
    if table.trait_names and all(name in trait_of_heading for name in table.trait_names):
        return [trait_of_heading[name] for name in table.trait_names]
    return edition.traits


def _parse_column(
    table: LabelTable, edition: Edition, trait: Trait, cells: Sequence[str]
) -> tuple[ValueById, list[_BadRow]]:
    """Give each author their label of one trait from cleaned cells, and list the bad rows."""
    label_of_cell = _interpret_cells(edition, trait, cells)
    if table.has_distinct_ids and not trait.numeric and None not in label_of_cell.values():
        # No row can be bad or contradict another, and so none needs a look of its own.
        column = list(map(label_of_cell.get, cells))
        return ValuesInRows(table.ids, column), []

    labels: dict[str, Label] = {}
    first_rows: dict[str, int] = {}
    bad_rows = []
    for row, (author_id, cell) in enumerate(zip(table.ids, cells, strict=True)):
        if not cell:
            continue
        label = label_of_cell[cell]
        if label is None:
            reason = _why_no_label(trait, cell)
            bad_rows.append(_BadRow(f"{table.where(row)}: {trait.name} {cell!r} {reason}"))
        elif author_id not in labels:
            labels[author_id] = label
            first_rows[author_id] = row
        elif labels[author_id] != label:
            bad_rows.append(_contradiction(table, trait, row, first_rows[author_id]))
    if trait.numeric:
        _warn_of_outliers(table, trait, labels, first_rows)
    return labels, bad_rows


def _parse_label_sets(
    table: LabelTable, trait: Trait, cells: Sequence[str], *, keep_na: bool
) -> tuple[ValueById, list[_BadRow]]:
    """Give each author their LabelSet in a multi-label trait, and list the bad rows.

    A blank cell means "none of them", unless another row of the author has labels or the table is
    a sheet. A null, or a mark such as `NA`, means "not labelled".
    """
    keeps_marks = keep_na or not table.marks_missing
    marks = {cell for cell in set(cells) if is_unlabelled(cell, keep_na=keeps_marks)}
    label_sets, faults = parse_label_sets(Counter(cell for cell in cells if cell not in marks))
    for cell, label_set in label_sets.items():
        if NOT_XML.search(label_set):
            faults[cell] = "holds a control character"

    labels: dict[str, Label] = {}
    first_rows: dict[str, int] = {}
    bad_rows = []
    for row, (author_id, cell) in enumerate(zip(table.ids, cells, strict=True)):
        if cell in marks:
            continue
        if cell in faults:
            bad_rows.append(_BadRow(f"{table.where(row)}: {trait.name} {cell!r} {faults[cell]}"))
        elif not cell.strip():
            if not table.is_sheet:
                labels.setdefault(author_id, label_sets[cell])
        elif author_id not in first_rows:
            labels[author_id] = label_sets[cell]
            first_rows[author_id] = row
        elif labels[author_id] != label_sets[cell]:
            bad_rows.append(_contradiction(table, trait, row, first_rows[author_id]))

    if marks and not bad_rows:
        _warn_of_unlabelled(table, trait, marks, labels)
    return labels, bad_rows


def _warn_of_unlabelled(
    table: LabelTable, trait: Trait, marks: Collection[str], labels: ValueById
) -> None:
    """Count the authors without a label set, since pandas reads a blank cell as a missing one."""
    n_unlabelled = len(set(table.ids) - labels.keys())
    if n_unlabelled and not table.is_sheet:
        names = sorted("null" if mark == NULL_CELL else repr(mark) for mark in marks)
        warn(
            f"{n_unlabelled} author(s) have {abridged(names)} for {trait.name}, which counts as "
            "not labelled. If none of the labels applies to them, write `none` or an empty list."
        )


def _contradiction(table: LabelTable, trait: Trait, row: int, first_row: int) -> _BadRow:
    """Describe a row whose label differs from that in an earlier row of its author."""
    description = (
        f"{table.where(row)}: duplicate id {table.ids[row]!r} disagrees on {trait.name} "
        f"with {table.where(first_row)}"
    )
    return _BadRow(description, is_contradiction=True)


def _interpret_cells(
    edition: Edition, trait: Trait, cells: Sequence[str]
) -> Mapping[str, Label | None]:
    """Map each distinct cell to its label, or to None if the trait can have no such label.

    Cells that differ only in case get one spelling: the edition's, or else the commonest.
    """
    uses = Counter(filter(None, cells))
    if trait.numeric:
        return _interpret_numbers(uses)
    unwritable = {cell for cell in uses if NOT_XML.search(cell)}
    if unwritable:
        return {cell: None if cell in unwritable else cell for cell in uses}
    if {cell.lower() for cell in uses} == {NO_AGE}:
        return dict.fromkeys(uses, NO_AGE)
    if edition.name == CUSTOM:
        return spellings(uses)
    return {cell: trait.spell(cell.lower()) for cell in uses}


def _interpret_numbers(cells: Collection[str]) -> dict[str, float | None]:
    """Read cells as numbers. `1,234` is one only if another cell, such as `1,5`, explains it."""
    numbers = {cell: number(cell) for cell in cells}
    with_comma = [cell for cell in cells if "," in cell]
    if all(_AMBIGUOUS_COMMA.fullmatch(cell) for cell in with_comma):
        for cell in with_comma:
            numbers[cell] = None  # it is ambiguous, and so refused
    return numbers


def _why_no_label(trait: Trait, cell: str) -> str:
    """Say why `_interpret_cells` found no label in a cell."""
    if trait.numeric:
        if number(cell) is None:
            return "is no number"
        return "may have a decimal or a thousands comma; write it without"
    if NOT_XML.search(cell):
        return "holds a control character"
    return f"is none of {', '.join(trait.labels)}"


def _warn_of_outliers(
    table: LabelTable, trait: Trait, labels: ValueById, first_rows: Mapping[str, int]
) -> None:
    """Name the numbers that training will winsorise, since they are often typing errors."""
    values = np.array(list(labels.values()))
    learned_values = winsorised(values).tolist()
    outliers = []
    for (author_id, value), learned in zip(labels.items(), learned_values, strict=True):
        if value != learned:
            outliers.append(f"{value:g} ({table.where(first_rows[author_id])})")
    if outliers:
        warn(
            f"{trait.name} has values far from the others, which training clips to the nearest "
            f"ordinary value: {abridged(outliers)}."
        )


def _warn_of_missing_marks(
    table: LabelTable, trait: Trait, cells: Sequence[str], labels: ValueById
) -> None:
    """Count the authors who have only a cell such as `NA`, which might also be North America."""
    if len(labels) == len(cells):
        return
    labelled = set(labels)
    rows = zip(table.ids, cells, strict=True)
    marks = {
        author_id: cell for author_id, cell in rows if author_id not in labelled and cell.strip()
    }
    if marks:
        distinct_marks = abridged(repr(mark) for mark in sorted(set(marks.values())))
        warn(
            f"{len(marks)} author(s) have {distinct_marks} for {trait.name}, which counts as no "
            "label. If it is a class, use ",
            Option("keep_na", value=True),
            ".",
        )

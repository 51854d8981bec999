"""Label tables from each kind of truth: a table's columns, a truth file, and the names of files."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from microtc_cli.data import Layout
from microtc_cli.editions import TRAIT_NAMES
from microtc_cli.errors import DataError, Option, abridged
from microtc_cli.formats.column_choice import (
    ColumnChoice,
    LabelRequest,
    choose_columns,
    is_constant,
)
from microtc_cli.formats.columns import TableColumns, find_columns
from microtc_cli.formats.delimited import PAN, Dialect, first_lines, records
from microtc_cli.formats.headings import ANY_ID, clean_id, heading_key, trait_name
from microtc_cli.formats.labels import LabelTable, bad_rows_error
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.pan.names import parse_name
from microtc_cli.formats.rows import NESTED_CELL, TableAuthors, group_rows
from microtc_cli.formats.tables import BINARY, JSON, is_table, open_table, suffix

# The formats that do not consist of lines with separators.
_NOT_LINES = (*JSON, *BINARY)

# What may part the cells of a truth file, from the likeliest down.
_SEPARATORS = (PAN, ";", "\t", ",")

# Headings that mark a first row as a header, beside the names of the traits.
_LABEL_HEADINGS = ("class", "label", "sex")

# A column of labels must be filled in one row of so many. Any rarer cell is a stray one.
_ROWS_PER_LABEL = 10


def read_authors_and_labels(
    columns: TableColumns,
    choice: ColumnChoice,
    options: ReadOptions,
    request: LabelRequest,
    *,
    with_posts: bool,
) -> tuple[TableAuthors, LabelTable]:
    """Read a table's authors, and their cells in the chosen columns."""
    names = [*choice.traits, *choice.others]
    watched = choice.watched if with_posts else ()
    unasked = set(names) - set(options.named_traits) if request.every_column else set()
    authors = group_rows(columns, names, watched=watched, optional=unasked, with_posts=with_posts)
    ids = authors.distinct_rows.ids
    cells = dict(zip(names, authors.distinct_rows.columns, strict=True))

    for name in unasked:
        if NESTED_CELL in cells[name]:  # a post's tags or links, say, which are no labels
            del cells[name]

    # A column that varies within an author describes their posts, as a date does, and is dropped.
    # A trait that was asked for stays, so that its rows are reported as contradicting each other.
    some_author_has_differing_rows = len(ids) > len(authors.ids)
    if some_author_has_differing_rows:
        optional = list(cells) if request.every_column else choice.others
        for name in set(optional) - set(options.named_traits):
            if not is_constant(ids, cells[name]):
                del cells[name]

    traits = [name for name in choice.traits if name in cells]
    unchosen_traits = []
    if choice.traits_are_unchosen and len(traits) > 1:
        unchosen_traits = [name for name in traits if name not in options.named_traits]
    table = LabelTable(
        source=columns.table.name,
        trait_names=traits,
        ids=ids,
        cells=[cells[name] for name in traits],
        origins=authors.distinct_rows.lines,
        other_columns={name: cells[name] for name in choice.others if name in cells},
        unchosen_traits=unchosen_traits,
        has_posts=columns.text_position is not None,
        has_distinct_ids=not some_author_has_differing_rows,
    )
    return authors, table


def labels_in_file_names(source: str, files: Iterable[tuple[str, str]]) -> LabelTable | None:
    """Take the labels from names such as `ID_en_20s_male.xml`. Return None if none has any.

    Args:
        source: What messages call these files.
        files: The path and the id of each author.
    """
    rows = []
    for path, author_id in files:
        labels = parse_name(path).labels
        if labels:
            rows.append((path, author_id, *labels))
    if not rows:
        return None
    paths, ids, *cells = zip(*rows, strict=True)
    return LabelTable(source, trait_names=[], ids=ids, cells=cells, origins=paths)


def read_truth_file(
    location: Path | Any,
    options: ReadOptions,
    remembered_layout: Layout,
    request: LabelRequest,
    *,
    is_for_pan: bool,
) -> LabelTable:
    """Read a truth by its headings if it is a table, and otherwise by position, as PAN has it.

    Args:
        location: A file or a data frame. The truth of a run may be a whole table of posts, even
            one without ids.
        options: The read options.
        remembered_layout: The layout of the run to be scored.
        request: Which columns are wanted.
        is_for_pan: Whether this is the truth of authors or answers in PAN's XML.
    """
    has_lines = isinstance(location, Path) and suffix(location) not in _NOT_LINES
    start = "".join(first_lines(location, options.encoding)) if has_lines else ""
    is_named_like_a_table = not isinstance(location, Path) or is_table(location)

    # A table of posts may have any name, such as fastText's `test.txt`.
    first_line = start.partition("\n")[0]
    may_hold_posts = request.is_for_scoring and bool(start.strip()) and PAN not in first_line
    if not is_named_like_a_table and not may_hold_posts:
        return _read_by_position(location, options, start)

    answered_traits = request.answered_traits or ()
    table = open_table(location, options, remembered_layout, answered_traits)
    columns = find_columns(table, options, remembered_layout, answered_traits, needs_posts=False)
    has_ids = columns.id_position is not None
    is_table_of_posts = columns.text_position is not None and (has_ids or request.is_for_scoring)
    # With `edition` or `columns`, the user has said what the columns of such lines are.
    is_table_of_labels = (
        is_named_like_a_table and has_ids and not (has_lines and options.stated_edition)
    )
    if is_table_of_labels or is_table_of_posts:
        choice = choose_columns(columns, options, request, is_for_pan=is_for_pan)
        _, labels = read_authors_and_labels(columns, choice, options, request, with_posts=False)
        return replace(labels, layout=columns.layout)
    if has_lines:
        return _read_by_position(location, options, start)
    raise DataError(
        f"{table.name} has no id column. Name it with ",
        Option("id"),
        f", from {abridged(table.headings, 30)}.",
    )


def _read_by_position(path: Path, options: ReadOptions, start: str) -> LabelTable:
    """Read lines that have an id and then the labels. A header is optional.

    Args:
        path: The truth file.
        options: The read options.
        start: The file's first lines, which show its separator.
    """
    rows_by_line = _filled_rows(path, options.encoding, start)
    trait_names = []
    first_row = next(iter(rows_by_line.values()), None)
    if first_row and _is_header(first_row, rows_by_line.values(), options):
        headings = first_row[1 : 1 + _count_labels(first_row)]
        trait_names = [trait_name(heading) for heading in headings]
        # Files that were joined repeat their header.
        rows_by_line = {line: row for line, row in rows_by_line.items() if row != first_row}
    if not rows_by_line:
        raise DataError(
            f"{path} is empty. The truth has one row for each author: id:::label:::label."
        )

    n_labels = len(trait_names) or _usual_label_count(rows_by_line.values())
    _check_rows(path, rows_by_line, n_labels)
    rows = [row[: 1 + n_labels] for row in rows_by_line.values()]
    written_ids, *cells = zip(*rows, strict=True)
    ids = [clean_id(written_id) for written_id in written_ids]
    return LabelTable(str(path), trait_names, ids, cells, origins=list(rows_by_line))


def _filled_rows(path: Path, encoding: str | None, start: str) -> dict[int, list[str]]:
    """Read the stripped cells of each line that is not blank, by its number."""
    separator = next((separator for separator in _SEPARATORS if separator in start), PAN)
    dialect = Dialect(separator, quoted=separator != PAN)
    rows_by_line = {}
    for line, cells in records(path, encoding, dialect):
        row = [cell.strip() for cell in cells]
        if any(row):
            rows_by_line[line] = row
    return rows_by_line


def _is_header(first_row: list[str], rows: Iterable[list[str]], options: ReadOptions) -> bool:
    """Tell whether a first row has a familiar heading, and no cell that is also used as a label."""
    id_keys = {heading_key(options.id or "id"), *ANY_ID}
    trait_headings = {*TRAIT_NAMES, *_LABEL_HEADINGS, *options.named_traits}
    if options.stated_edition:
        trait_headings.update(options.stated_edition.names)

    names = {trait_name(cell) for cell in first_row[1:]} - {""}
    if heading_key(first_row[0]) not in id_keys and names.isdisjoint(trait_headings):
        return False
    labels = {label for row in rows if row[0] != first_row[0] for label in row[1:]}
    return names.isdisjoint(trait_name(label) for label in labels)


def _count_labels(row: Sequence[str]) -> int:
    """Count the cells after the id, up to the last one that is filled."""
    return max((position for position, cell in enumerate(row) if cell), default=0)


def _usual_label_count(rows: Collection[Sequence[str]]) -> int:
    """Tell how many traits a truth without a header has, although some labels are blank."""
    rows_by_count = Counter(_count_labels(row) for row in rows)
    least_rows = len(rows) / _ROWS_PER_LABEL
    common_counts = [count for count, n_rows in rows_by_count.items() if n_rows >= least_rows]
    largest = max(common_counts or rows_by_count)
    return max(largest, 1)


def _check_rows(path: Path, rows_by_line: dict[int, list[str]], n_labels: int) -> None:
    """Refuse rows without an id, with too few cells, or with too many labels."""
    bad_rows = []
    for line, row in rows_by_line.items():
        if not row[0] or len(row) < 1 + n_labels or _count_labels(row) > n_labels:
            bad_rows.append(f"{path}, line {line}: {PAN.join(row)[:100]!r}")
    if bad_rows:
        remedy = (
            f"Each needs an id and {n_labels} label(s), parted by :::. "
            "Leave an unknown label blank."
        )
        raise bad_rows_error(bad_rows, remedy)

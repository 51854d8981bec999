"""Reading any team's run, with whatever faults it has."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import LabelSet, Layout, clean_label, number
from microtc_cli.editions import TRAITS
from microtc_cli.errors import DataError, Option
from microtc_cli.files import first_bytes, is_utf8
from microtc_cli.formats import bare_runs
from microtc_cli.formats.blocks import Block, read_parts, share_equal_cells
from microtc_cli.formats.columns import TableColumns, find_columns
from microtc_cli.formats.folders import lone_table
from microtc_cli.formats.headings import clean_ids, trait_name
from microtc_cli.formats.label_lists import NULL_CELL, BadListError, split_labels
from microtc_cli.formats.languages import language_code
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.pan.answers import read_answers
from microtc_cli.formats.places import follow_links
from microtc_cli.formats.runs import has_run_headings, kept_positions, run_path
from microtc_cli.formats.tables import JSON, RawTable, is_table, open_table, suffix
from microtc_cli.run_table import PROBABILITY, RunTable
from microtc_cli.tabular import from_spreadsheet_text

# How much of a run is searched for UTF-8 characters.
_ENCODING_SAMPLE_BYTES = 2**24


def read_run(path: Path, options: ReadOptions, *, no_header: bool = False) -> RunTable:
    """Read a run with whatever faults it has: a table, or a folder of XML answers or of one table.

    Args:
        path: The table or the folder.
        options: The read options of the truth. A run may share its heading for ids, and its
            encoding. Its answers for the multi-label traits become LabelSets.
        no_header: Whether the run is a file with nothing but a line of answers for each row.
    """
    if not path.exists():
        raise DataError(
            f"The run {path} is not a folder or a table. Name what `microtc predict` wrote."
        )
    location = follow_links(path)
    if no_header:
        file = (
            run_path(location, None, submission=True, no_header=True)
            if location.is_dir()
            else location
        )
        if not file.is_file():
            raise DataError(f"There is no file {file}. Name the file of answers itself.")
        run = bare_runs.read_bare_run(file, options.named_traits, options.encoding)
    elif location.is_dir():
        run = read_answers(location)
        table = None if len(run) else lone_table(location)
        if table:
            run = _read_run_table(table, options)
    else:
        run = _read_run_table(location, options)
    return with_label_sets(replace(run, source=str(path)), options.multi_label)


def with_label_sets(run: RunTable, traits: Iterable[str]) -> RunTable:
    """Turn a run's answers for these multi-label traits into LabelSets. A blank is the empty set.

    Raises:
        DataError: If an answer is no list of labels.
    """
    labels = dict(run.labels)
    for trait in labels.keys() & set(traits):
        cells = labels[trait].tolist()
        label_set_of_cell: dict[str | None, LabelSet | None] = {None: None, NULL_CELL: None}
        for cell in set(cells) - label_set_of_cell.keys():
            try:
                label_set_of_cell[cell] = LabelSet.of(split_labels(str(cell)))
            except BadListError as error:
                raise DataError(f"{run.source or 'The run'}: {trait} {cell!r} {error}.") from None
        labels[trait] = np.array([label_set_of_cell[cell] for cell in cells], dtype=object)
    return replace(run, labels=labels)


def _without_kept_columns(table: RawTable) -> RawTable:
    """Hide a run's kept columns, which are no answers even if they are named like a trait."""
    if not has_run_headings(table):
        return table
    headings = list(table.headings)
    for position in kept_positions(table):
        headings[position] = ""
    return table._replace(headings=headings)


def _read_run_table(path: Path, truth_options: ReadOptions) -> RunTable:
    """Read a table of answers. Each column is a trait, but for ids, languages and probabilities."""
    columns = _open_run_table(path, truth_options)
    lines, id_cells, cells_by_name = _read_columns(columns)
    if columns.id_position is None:
        _check_has_header(path, cells_by_name, truth_options)

    # Only microtc's own CSV and TSV files have a `'` before what a spreadsheet would run.
    is_escaped = has_run_headings(columns.table) and suffix(path) not in JSON
    unescape = from_spreadsheet_text if is_escaped else str
    if columns.id_position is None:
        ids = list(map(str, range(1, len(lines) + 1)))
    else:
        ids = clean_ids(id_cells)
        if is_escaped and "'" in "".join(ids):
            ids = list(map(unescape, ids))
    lang_cells = cells_by_name.pop("lang", [""] * len(ids))
    langs = _parse_cells(lang_cells, language_code)

    labels = {}
    probabilities = {}
    for name, cells in cells_by_name.items():
        if name.endswith(PROBABILITY):
            trait = name.removesuffix(PROBABILITY)
            probabilities[trait] = _parse_probabilities(path, name, cells, lines)
        else:
            answers = _parse_cells(cells, lambda cell: clean_label(unescape(cell)))
            labels[name] = np.array(answers, dtype=object)

    # A column may be headed like an attribute of PAN's XML, such as `age_group` for `age`.
    by_attribute = {
        trait.name: labels[trait.attribute] for trait in TRAITS if trait.attribute in labels
    }
    layout = Layout(id=None if is_escaped else columns.layout.id)
    return RunTable(ids, langs, by_attribute | labels, probabilities, layout=layout)


def _check_has_header(
    path: Path, cells_by_name: dict[str, list[str]], truth_options: ReadOptions
) -> None:
    """Refuse a run without ids whose first line is an answer, and so would shift all the others."""
    if not cells_by_name.keys().isdisjoint(truth_options.named_traits):
        return
    heading_recurs = any(
        name in map(trait_name, set(cells)) for name, cells in cells_by_name.items()
    )
    if heading_recurs or (truth_options.named_traits and not is_table(path)):
        raise DataError(
            f"The first line of {path} names no trait. If each line answers a row, use ",
            Option("no_header", value=True),
            ".",
        )


def _open_run_table(path: Path, truth_options: ReadOptions) -> TableColumns:
    """Find a run's ids: under `id`, or else under the truth's heading, or else a usual one."""
    # microtc writes UTF-8 whatever the encoding of the truth, and begins with the heading `id`.
    seems_utf8 = is_utf8(first_bytes(path, _ENCODING_SAMPLE_BYTES)) or first_bytes(path, 2) == b"id"
    encoding = None if seems_utf8 else truth_options.encoding
    options = ReadOptions(
        id="id",
        trait=truth_options.named_traits,
        multi_label=truth_options.multi_label,
        encoding=encoding,
    )
    truth_layout = Layout(id=truth_options.id)
    table = _without_kept_columns(open_table(path, options, truth_layout))
    return find_columns(table, options, truth_layout, needs_posts=False)


def _read_columns(columns: TableColumns) -> tuple[list[int], list[str], dict[str, list[str]]]:
    """Read a run's line numbers, its ids, and its other columns by name, all cells as text."""
    positions = [columns.position(name) for name in columns.others]
    lines: list[int] = []
    id_cells: list[str] = []
    cells_by_name: dict[str, list[str]] = {name: [] for name in columns.others}
    destinations = [id_cells, *cells_by_name.values()]
    # The last position is a filler, since `rows` needs two even if a run has nothing but ids.
    for part in read_parts(columns.table.rows, [columns.id_position, *positions, None]):
        if isinstance(part, Block):
            lines += part.lines
            id_cells += part.columns[0]
            for cells, column in zip(cells_by_name.values(), part.columns[1:], strict=False):
                cells += share_equal_cells(column)
            continue
        for line, row in part:
            lines.append(line)
            for destination, cell in zip(destinations, row, strict=False):
                destination.append(cell if type(cell) is str else str(cell))
    return lines, id_cells, cells_by_name


def _parse_cells(cells: Sequence[str], parse: Callable[[str], str | None]) -> list[str | None]:
    """Parse the cells of a column, each distinct one only once."""
    parsed = {cell: parse(cell) for cell in set(cells)}
    return list(map(parsed.__getitem__, cells))


def _parse_probabilities(
    path: Path, heading: str, cells: Sequence[str], lines: Sequence[int]
) -> NDArray[np.float64]:
    """Read a column of numbers from 0 to 1, with NaN for a blank cell."""
    try:
        numbers = cells if all(cells) else [cell or "nan" for cell in cells]
        values = np.fromiter(map(float, numbers), float, len(cells))
    except ValueError:  # a decimal comma, or no number at all
        values = np.array([_parse_probability(cell) for cell in cells])
    bad_rows = np.flatnonzero((values < 0) | (values > 1))
    if len(bad_rows):
        row = bad_rows[0]
        raise DataError(
            f"{path}, line {lines[row]}: {heading} is {cells[row]!r}. Use a number from 0 to 1."
        )
    return values


def _parse_probability(cell: str) -> float:
    """Read one cell. What is no number becomes infinity, and so fails the check of the range."""
    if not cell:
        return np.nan
    value = number(cell.strip())
    return np.inf if value is None else value

"""The rows of a labelled sample: of a sheet from `sample`, another table, or a PAN truth file."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from microtc_cli.data import NO_LAYOUT
from microtc_cli.editions import NO_AGE, recognise
from microtc_cli.errors import DataError, Option, abridged
from microtc_cli.files import first_bytes
from microtc_cli.formats.column_choice import LabelRequest
from microtc_cli.formats.columns import TableColumns, find_columns, no_rows
from microtc_cli.formats.delimited import PAN
from microtc_cli.formats.headings import BOOKKEEPING, clean_id, heading_key
from microtc_cli.formats.labels import LabelTable, parse_labels
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.places import truth_file_language
from microtc_cli.formats.sheet_format import (
    KEY,
    ORDER,
    POSTS,
    SAMPLED_BY,
    UNSURE,
    AuthorKey,
    open_sample_sheet,
    parse_key,
    sheet_encoding,
    trait_columns,
)
from microtc_cli.formats.tables import DELIMITED, RawTable, is_table, open_table, suffix
from microtc_cli.formats.truth import read_truth_file
from microtc_cli.tabular import from_spreadsheet_text

# The columns that describe a row, and hold no labels.
_NO_TRAITS = (ORDER, KEY, SAMPLED_BY, "lang")


@dataclass(frozen=True)
class SheetRows:
    """The cells of a labelled sample, before they are matched to a corpus.

    Attributes:
        name: What messages call the sheet.
        lines: Each row's line number.
        ids: Each row's id, as the file has it.
        keys: Each row's key, or None.
        cells: The cells of the other columns, by name.
        prepared_traits: The columns that `sample` left empty for labels.
        repeated_names: The names that several columns have.
    """

    name: str
    lines: Sequence[int | str]
    ids: Sequence[str]
    keys: Sequence[AuthorKey | None]
    cells: Mapping[str, Sequence[str]]
    prepared_traits: Sequence[str] = ()
    repeated_names: Collection[str] = ()

    @property
    def candidates(self) -> list[str]:
        """The columns that could hold labels: those that are not empty, and number no rows."""
        return [
            name
            for name, cells in self.cells.items()
            if any(cells)
            and name not in _NO_TRAITS
            and not BOOKKEEPING.fullmatch(heading_key(name))
        ]


def check_sheet_exists(location: Path | Any) -> None:
    """Refuse a path at which there is no file."""
    if isinstance(location, Path) and not location.is_file():
        raise DataError(f"There is no file {location}. Name a table with ids and labels.")


def read_sheet_rows(
    location: Path | Any, options: ReadOptions, known_traits: Collection[str] = ()
) -> SheetRows:
    """Read a labelled sample in whatever form it has.

    Args:
        location: A file or a data frame.
        options: The traits, the heading of the ids, and the encoding.
        known_traits: Headings that are traits, and so are not those of the ids or the posts.
    """
    check_sheet_exists(location)
    options = replace(options, encoding=sheet_encoding(location, options.encoding))

    sheet = open_sample_sheet(location, options.encoding)
    if sheet:
        return _read_sample_sheet(sheet)
    if _is_pan_truth(location):
        return _read_without_header(location, options, known_traits)

    traits = list(known_traits)
    table = open_table(location, options, answered_traits=traits)
    columns = find_columns(table, options, answered_traits=traits, needs_posts=False)
    if columns.id_position is not None:
        return _read_table(columns)
    if isinstance(location, Path) and not is_table(location):
        return _read_without_header(location, options, known_traits)
    raise DataError(
        f"{table.name} has no column of ids among {abridged(table.headings, 30)}. Give it the "
        "heading `id`, or name it with ",
        Option("id"),
        ".",
    )


def choose_traits(
    sheet: SheetRows, named_traits: Sequence[str], known_traits: Collection[str]
) -> Sequence[str]:
    """Decide which columns hold the labels: the named ones, known ones, or the only candidate."""
    candidates = sheet.candidates
    choices = abridged(dict.fromkeys([*sheet.prepared_traits, *candidates]), 30)
    absent = [trait for trait in named_traits if trait not in sheet.cells]
    known = [name for name in sheet.cells if name in known_traits]
    traits = named_traits or known or sheet.prepared_traits

    if not choices and not known:
        raise DataError(f"{sheet.name} has no column of labels. Add one, named after the trait.")
    if absent:
        problem = f"{sheet.name} has no trait {abridged(absent)}. Choose "
        raise DataError(problem, Option("trait"), f" from {choices}.")
    if not traits and len(candidates) > 1:
        problem = f"{sheet.name}: choose the labels with "
        raise DataError(problem, Option("trait"), f", from {choices}.")

    traits = traits or candidates
    for trait in traits:
        if trait in sheet.repeated_names:
            raise DataError(f"{sheet.name} has several columns called {trait}. Rename all but one.")
    return traits


def read_sheet_as_truth(table: RawTable, options: ReadOptions, request: LabelRequest) -> LabelTable:
    """Read a sheet from `sample` as the truth of a corpus, to train or to score with."""
    sheet = _read_sample_sheet(table)
    traits = choose_traits(sheet, options.named_traits, request.answered_traits or ())
    others = [name for name in request.other_columns if name in sheet.cells and name not in traits]
    cells = [["" if cell == UNSURE else cell for cell in sheet.cells[trait]] for trait in traits]
    return LabelTable(
        source=sheet.name,
        trait_names=traits,
        ids=[from_spreadsheet_text(written_id) for written_id in sheet.ids],
        cells=cells,
        origins=sheet.lines,
        other_columns={name: sheet.cells[name] for name in others},
        keys=sheet.keys,
        is_sheet=True,
    )


def _read_sample_sheet(table: RawTable) -> SheetRows:
    """Read a sheet from `sample`, whose headings do not depend on the corpus's."""
    columns = find_columns(table, ReadOptions(id="id", text=POSTS), needs_posts=False)
    return replace(_read_table(columns), prepared_traits=trait_columns(table))


def _is_pan_truth(location: Path | Any) -> bool:
    """Tell whether a file has lines such as `id:::female:::canada`."""
    if not isinstance(location, Path):
        return False
    if is_table(location) and suffix(location) not in DELIMITED:
        return False
    first_line = first_bytes(location).lstrip().partition(b"\n")[0]
    return PAN.encode() in first_line


def _read_table(columns: TableColumns) -> SheetRows:
    """Read all columns of a table but its posts."""
    positions = [positions[0] for positions in columns.others.values()]
    lines = []
    rows = []
    # The last position is a filler, since `rows` needs two even if a table has nothing but ids.
    for line, row in columns.table.rows([columns.id_position, *positions, None]):
        texts = [str(cell).strip() for cell in row[:-1]]
        if any(texts):
            lines.append(line)
            rows.append(texts)
    if not rows:
        raise no_rows(columns.table)

    id_cells, *other_cells = zip(*rows, strict=True)
    cells = dict(zip(columns.others, other_cells, strict=True))
    return SheetRows(
        name=columns.table.name,
        lines=lines,
        ids=[clean_id(cell) for cell in id_cells],
        keys=[parse_key(cell) for cell in cells.get(KEY, [""] * len(rows))],
        cells=cells,
        repeated_names=[name for name, places in columns.others.items() if len(places) > 1],
    )


def _read_without_header(
    path: Path, options: ReadOptions, known_traits: Collection[str]
) -> SheetRows:
    """Read a truth file as PAN has it, whose labels tell which traits they are."""
    file_options = ReadOptions(trait=options.trait, encoding=options.encoding)
    table = read_truth_file(path, file_options, NO_LAYOUT, LabelRequest(), is_for_pan=True)
    cells = _named_columns(table, options.trait or list(known_traits))
    lang = truth_file_language(path)
    if lang:
        cells["lang"] = [lang] * len(table.ids)
    return SheetRows(table.source, table.origins, table.ids, [None] * len(table.ids), cells)


def _named_columns(table: LabelTable, expected_traits: Sequence[str]) -> dict[str, Sequence[str]]:
    """Name a truth's columns: by its header, by PAN's labels, or after the one expected trait."""
    if table.trait_names:
        return dict(zip(table.trait_names, table.cells, strict=True))
    if recognise([table.cleaned(cells, keep_na=False) for cells in table.cells]):
        [labels_by_trait] = parse_labels([table], ReadOptions(), is_for_pan=True).columns_by_table
        columns: dict[str, Sequence[str]] = {}
        for trait, label_of_id in labels_by_trait.items():
            labels = [str(label_of_id.get(author_id, "")) for author_id in table.ids]
            columns[trait] = ["" if label == NO_AGE else label for label in labels]
        return columns
    if len(table.cells) == len(expected_traits) == 1:
        return {expected_traits[0]: table.cells[0]}
    raise DataError(
        f"{table.source} does not say which traits its labels are. Add a first line such as "
        "id:::party:::region."
    )

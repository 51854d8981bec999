"""Which truth labels which authors, and giving a dataset those labels."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from microtc_cli.data import FILE, Dataset, Label, rows_by
from microtc_cli.errors import DataError, Option
from microtc_cli.formats.column_choice import LabelRequest
from microtc_cli.formats.labels import LabelTable, ValueById, ValuesInRows, parse_labels
from microtc_cli.formats.pan.names import parse_stem
from microtc_cli.formats.places import real_path, truth_beside
from microtc_cli.formats.sheet_format import ids_of_keys, open_sample_sheet
from microtc_cli.formats.sheet_rows import read_sheet_as_truth
from microtc_cli.formats.sources import FolderSource, Source
from microtc_cli.formats.tables import FRAME_NAME, is_table
from microtc_cli.formats.truth import labels_in_file_names, read_truth_file

# With at most 15 digits, so that a float holds it exactly.
_WHOLE_NUMBER = re.compile(r"-?\d{1,15}(?:\.0)?")


class TruthSource(NamedTuple):
    """A label table, and the authors whom it labels.

    A corpus may have one for each language, and the same id may be a different author in each.

    Attributes:
        table: The ids and the cells.
        rows: The rows of those authors in the dataset.
    """

    table: LabelTable
    rows: Sequence[int]


def find_truth_sources(
    source: FolderSource, data: Dataset, request: LabelRequest
) -> list[TruthSource]:
    """Read the truth of a folder's authors.

    It is in the names of class folders, or else in a truth file, or else in the names of the files.

    Raises:
        DataError: If a folder has no truth, and the request cannot do without.
    """
    if source.folder_trait:
        return _truth_in_folder_names(source, data, source.folder_trait)

    files = data.columns[FILE]
    folders = [os.path.dirname(file) for file in files]
    rows_by_place = rows_by(zip(folders, data.langs, strict=True))

    # Several folders may share a truth file, and reach it by different paths. It is read once.
    truths: dict[Path, TruthSource] = {}
    for (folder, lang), rows in rows_by_place.items():
        path = (
            source.truth_file
            or truth_beside(Path(folder), lang)
            or truth_beside(source.location, None)
        )
        if path is None:
            pattern = Path(folder, f"*_{lang}_*.xml")
            authors = [(files[row], data.ids[row]) for row in rows]
            table = labels_in_file_names(str(pattern), authors)
            if table:
                truths[pattern] = TruthSource(table, rows)
            elif not request.every_column and not request.is_for_scoring:
                raise _no_truth(folder)
            continue

        file = real_path(path)
        if file in truths:
            truths[file] = TruthSource(truths[file].table, [*truths[file].rows, *rows])
        else:
            is_for_pan = source.is_xml or request.has_xml_answers
            table = read_label_table(source, path, request, is_for_pan=is_for_pan)
            truths[file] = TruthSource(table, rows)
    return list(truths.values())


def read_label_table(
    source: Source, location: Path | Any, request: LabelRequest, *, is_for_pan: bool
) -> LabelTable:
    """Read a truth file with the options of the source that it belongs to."""
    sheet = open_sample_sheet(location, source.options.encoding)
    if sheet:
        return read_sheet_as_truth(sheet, source.options, request)
    return read_truth_file(
        location, source.options, source.remembered_layout, request, is_for_pan=is_for_pan
    )


def with_author_ids(table: LabelTable, author_ids: Collection[str]) -> LabelTable:
    """Replace the names of files, such as `a1.xml`, and a sheet's keys by the authors' ids.

    Args:
        table: A truth, which may call its authors either way.
        author_ids: The ids that are known. A name that leads to none of them stays as it is.
    """
    ids = [name if name in author_ids else _author_id(name, author_ids) for name in table.ids]
    id_of_hash = ids_of_keys(table.keys, author_ids)
    for row, key in enumerate(table.keys):
        if key:
            ids[row] = id_of_hash.get(key.id_hash, ids[row])
    return replace(table, ids=ids, has_distinct_ids=table.has_distinct_ids and ids == table.ids)


def add_labels(
    data: Dataset, source: Source, truths: Sequence[TruthSource], *, is_for_pan: bool
) -> Dataset:
    """Give the authors their labels. A corpus and a truth both get theirs here.

    Args:
        data: The authors.
        source: Where they came from.
        truths: The label tables, each with its rows of `data`.
        is_for_pan: Whether the corpus or the run is in PAN's form.
    """
    options = source.options
    tables = [truth.table for truth in truths]
    edition, columns_by_table = parse_labels(tables, options, is_for_pan=is_for_pan)

    wanted_traits = edition.names
    if options.trait:
        wanted_traits = [name for name in edition.names if name in options.named_traits]
    names_in_tables = [name for columns in columns_by_table for name in columns]

    labels = {}
    other_columns = dict(data.columns)
    for name in dict.fromkeys([*edition.names, *names_in_tables]):
        values_by_table = [columns.get(name, {}) for columns in columns_by_table]
        column = _align(data.ids, truths, values_by_table)
        if column.count(None) == len(column):
            continue
        if name in wanted_traits:
            labels[name] = column
        else:
            other_columns[name] = column

    truth_files = [table.source for table in tables]
    has_class_folders = isinstance(source, FolderSource) and bool(source.folder_trait)
    is_tabular = any(_is_tabular(file) for file in truth_files)
    return replace(
        data,
        labels=labels,
        columns=other_columns,
        edition=edition,
        files=[*source.files, *truth_files],
        requested_traits=options.named_traits,
        categorical=options.categorical,
        unchosen_traits=[name for table in tables for name in table.unchosen_traits],
        official=not has_class_folders and not is_tabular,
    )


def _is_tabular(truth_name: str) -> bool:
    """Tell whether labels came from a data frame, a table or a folder of tables."""
    return truth_name == FRAME_NAME or is_table(Path(truth_name)) or os.path.isdir(truth_name)


def _align(
    ids: Sequence[str], truths: Sequence[TruthSource], values_by_table: Iterable[ValueById]
) -> list[Label | None]:
    """Make a column with each author's value, taken from their own truth source."""
    column: list[Label | None] = [None] * len(ids)
    for truth, value_by_id in zip(truths, values_by_table, strict=True):
        if isinstance(value_by_id, ValuesInRows):
            if truth.rows == range(len(ids)) and value_by_id.ids == ids:
                column = list(value_by_id.column)  # they are in line, and need no look-ups
                continue
            value_by_id = value_by_id.by_id
        for row in truth.rows:
            column[row] = value_by_id.get(ids[row])
    return column


def _truth_in_folder_names(source: FolderSource, data: Dataset, trait: str) -> list[TruthSource]:
    """Take each author's class from the subfolder that their file lies in."""
    files = data.columns[FILE]
    if not files:
        return []
    classes = [Path(file).relative_to(source.location).parts[0] for file in files]
    table = LabelTable(
        source=source.name,
        trait_names=[trait],
        ids=data.ids,
        cells=[classes],
        origins=files,
        marks_missing=False,  # a folder called `NA` is a class
    )
    return [TruthSource(table, range(len(data)))]


def ids_in_file_name(name: str) -> tuple[str, str]:
    """List the ids that a name such as `a1_en_20s_male.xml` may stand for, the likelier first."""
    stem, extension = os.path.splitext(name)
    if extension.lower() not in (".xml", ".txt"):
        stem = name
    return stem, parse_stem(stem).id


def _author_id(name: str, author_ids: Collection[str]) -> str:
    """Return the known id that a file's name or a number stands for, or else the name itself."""
    # pandas writes the id 100 as `100.0` once its column has had a gap.
    as_numbers = [name.removesuffix(".0"), f"{name}.0"] if _WHOLE_NUMBER.fullmatch(name) else []
    for candidate in [*ids_in_file_name(name), *as_numbers]:
        if candidate in author_ids:
            return candidate
    return name


def _no_truth(folder: str) -> DataError:
    """Make the error for authors who need labels, and have none."""
    return DataError(
        f"There is no truth for {folder or '.'}. Put truth.txt or truth.csv beside the authors, "
        "name the file with ",
        Option("truth"),
        ", or use ",
        Option("folders"),
        " if each class has a folder.",
    )


def is_in_pan_form(source: Source, truths: Sequence[TruthSource], request: LabelRequest) -> bool:
    """Tell whether the authors or the answers are PAN's XML, or a truth lacks a header."""
    if isinstance(source, FolderSource):
        if source.folder_trait:
            return False
        if source.is_xml:
            return True
    return request.has_xml_answers or any(not truth.table.trait_names for truth in truths)

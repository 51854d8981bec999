"""Reading a labelled sample, and matching its rows to the authors of a corpus."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from microtc_cli.data import NO_LANGUAGE, clean_label, spellings
from microtc_cli.errors import DataError, Option, abridged, inform, itemise
from microtc_cli.formats.headings import MISSING, trait_name
from microtc_cli.formats.languages import language_code
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.sheet_format import (
    ORDER,
    SAMPLED_BY,
    UNSURE,
    ids_of_keys,
    open_if_table,
    position_of,
)
from microtc_cli.formats.sheet_rows import (
    SheetRows,
    check_sheet_exists,
    choose_traits,
    read_sheet_rows,
)
from microtc_cli.formats.truth_sources import ids_in_file_name
from microtc_cli.tabular import from_spreadsheet_text

_MOST_LISTED_ROWS = 10


@dataclass(frozen=True)
class LabelledSheet:
    """The labels of a sample, by the rows that its authors have in the corpus.

    Attributes:
        labels: For each trait, the label of each labelled author, in the sample's order.
        sampled_by: The column whose groups got equal parts of the sample, if there is one.
        n_rows: The number of authors in the sheet, with or without a label.
        skipped: For each trait, the number of rows above the last labelled one that have no label.
            In a sheet from `sample`, that is by the column `order`, and deleted rows count too.
    """

    labels: dict[str, dict[int, str]]
    sampled_by: str | None
    n_rows: int
    skipped: dict[str, int]


def read_sheet(
    location: Path | Any,
    ids: Sequence[str],
    langs: Sequence[str],
    *,
    traits: Sequence[str] = (),
    known_traits: Collection[str] = (),
    id: str | None = None,
    encoding: str | None = None,
) -> LabelledSheet:
    """Read the labels of a sample, and find its authors in a corpus.

    Args:
        location: A sheet from `sample`, any table or frame with ids and labels, or a truth file.
        ids: The id in each row of the corpus.
        langs: The language in each row. Rows of the sheet in other languages are left out.
        traits: The columns of labels. By default they are those among `known_traits`, or else
            those that `sample` prepared, or else the only column that could hold labels.
        known_traits: The traits that a model or a run answers.
        id: The heading of the ids, if it is no usual one.
        encoding: The encoding of the file. By default UTF-8.

    Raises:
        DataError: If the traits are unclear or have no labels, if an author is not in the corpus,
            or if an author's rows disagree.
    """
    options = ReadOptions(trait=traits, id=id, encoding=encoding)
    sheet = read_sheet_rows(location, options, known_traits)
    chosen_traits = choose_traits(sheet, options.trait, known_traits)
    author_of_row = _match_rows(sheet, ids, langs)
    place_of_author = _places(sheet, author_of_row)

    labels = {}
    skipped = {}
    for trait in chosen_traits:
        label_of_author = _read_labels(sheet, trait, author_of_row)
        if not label_of_author:
            continue
        in_order = sorted(label_of_author, key=place_of_author.__getitem__)
        labels[trait] = {author: label_of_author[author] for author in in_order}
        skipped[trait] = place_of_author[in_order[-1]] - len(in_order)

    unlabelled = [trait for trait in chosen_traits if trait not in labels]
    if not labels or (traits and unlabelled):
        raise DataError(
            f"{sheet.name} has no labels for {abridged(unlabelled)} yet. Fill them in from the "
            "top, and save it as CSV (UTF-8)."
        )
    sampled_by = _only_design(sheet.name, sheet.cells.get(SAMPLED_BY, ()))
    return LabelledSheet(labels, sampled_by, len(place_of_author), skipped)


def sheet_design(location: Path | Any, encoding: str | None = None) -> str | None:
    """Name the column whose groups got equal parts of a sample. None is a simple random sample."""
    check_sheet_exists(location)
    table = open_if_table(location, encoding)
    position = position_of(table, SAMPLED_BY) if table else None
    if table is None or position is None:
        return None
    cells = [str(cell) for _, (cell, _) in table.rows([position, None])]
    return _only_design(table.name, cells)


def _only_design(sheet_name: str, cells: Sequence[str]) -> str | None:
    """Return the name in the column `sampled_by`, on which all rows must agree."""
    names = sorted({trait_name(cell) for cell in cells} - {""})
    if len(names) > 1:
        raise DataError(
            f"{sheet_name} mixes samples that were drawn by {abridged(names)}. Use one at a time."
        )
    return names[0] if names else None


def _match_rows(sheet: SheetRows, ids: Sequence[str], langs: Sequence[str]) -> dict[int, int]:
    """Map each row of the sheet to its author's row in the corpus."""
    possible_ids = _possible_ids(sheet, ids)
    wanted_ids = {author_id for of_row in possible_ids for author_id in of_row}
    authors_with_id = defaultdict(list)
    for author, author_id in enumerate(ids):
        if author_id in wanted_ids:
            authors_with_id[author_id].append(author)

    corpus_langs = set(langs)
    author_of_row = {}
    absent_rows = []
    foreign_rows = []
    for row, lang in enumerate(_row_languages(sheet)):
        present_ids = [name for name in possible_ids[row] if name in authors_with_id]
        authors = authors_with_id[present_ids[0]] if present_ids else []
        is_foreign = lang != NO_LANGUAGE and corpus_langs.isdisjoint([lang, NO_LANGUAGE])
        if len(authors) > 1:
            authors = [author for author in authors if langs[author] == lang] or authors
        if is_foreign and (sheet.keys[row] or not authors):
            foreign_rows.append(row)
        elif not authors:
            absent_rows.append(row)
        elif len(authors) > 1:
            raise _ambiguous_id(sheet, row, [langs[author] for author in authors])
        else:
            author_of_row[row] = authors[0]

    if absent_rows or not author_of_row:
        raise _not_in_corpus(sheet, absent_rows or foreign_rows)
    if foreign_rows:
        inform(f"{len(foreign_rows)} row(s) of {sheet.name} are in other languages, and not used.")
    return author_of_row


def _possible_ids(sheet: SheetRows, ids: Sequence[str]) -> list[list[str]]:
    """List the ids that each row may stand for, from the likeliest down. A key overrules an id."""
    # The sheet's own ids come first. If they are intact, the corpus's need not be hashed.
    written_ids = [from_spreadsheet_text(written_id) for written_id in sheet.ids]
    id_of_hash = ids_of_keys(sheet.keys, chain(written_ids, ids))
    possible_ids = []
    for key, written_id in zip(sheet.keys, sheet.ids, strict=True):
        if key is None:
            unescaped = from_spreadsheet_text(written_id)
            possible_ids.append([written_id, unescaped, *ids_in_file_name(written_id)])
        elif key.id_hash in id_of_hash:
            possible_ids.append([id_of_hash[key.id_hash]])
        else:
            possible_ids.append([])
    return possible_ids


def _row_languages(sheet: SheetRows) -> list[str]:
    """Give each row the language of its key, or else that in the column `lang`, or else `und`."""
    cells = sheet.cells.get("lang", [""] * len(sheet.ids))
    code_of_cell = {cell: language_code(cell) or NO_LANGUAGE for cell in set(cells)}
    return [
        key.lang if key else code_of_cell[cell] for key, cell in zip(sheet.keys, cells, strict=True)
    ]


def _places(sheet: SheetRows, author_of_row: Mapping[int, int]) -> dict[int, int]:
    """Give each author their place in the sample, from 1, even if the sheet has been sorted."""
    authors = list(dict.fromkeys(author_of_row.values()))
    cells = [clean_label(cell) for cell in sheet.cells.get(ORDER, ())]
    if any(sheet.keys) and cells and all(cell.isdecimal() for cell in cells):
        number_of_author = {author: int(cells[row]) for row, author in author_of_row.items()}
        numbers = set(number_of_author.values())
        is_one_sample = len(numbers) == len(authors) and 0 not in numbers
        if is_one_sample and len(author_of_row) == len(cells):
            return number_of_author
        if is_one_sample:  # the gaps are those of other languages, and are no deleted rows
            authors.sort(key=number_of_author.__getitem__)
    return {author: place for place, author in enumerate(authors, start=1)}


def _read_labels(sheet: SheetRows, trait: str, author_of_row: Mapping[int, int]) -> dict[int, str]:
    """Give each labelled author their label, in the commonest of its spellings."""
    label_of_row = {}
    for row in author_of_row:
        label = clean_label(sheet.cells[trait][row])
        if label and label.casefold() not in (*MISSING, UNSURE):
            label_of_row[row] = label
    usual_spelling = spellings(Counter(label_of_row.values()))

    labels: dict[int, str] = {}
    first_rows: dict[int, int] = {}
    contradictions = []
    for row, label in label_of_row.items():
        author = author_of_row[row]
        first_row = first_rows.setdefault(author, row)
        first_label = labels.setdefault(author, usual_spelling[label])
        if first_label != usual_spelling[label]:
            contradictions.append(
                f"{sheet.ids[row]!r} is {first_label!r} on line {sheet.lines[first_row]}, and "
                f"{label!r} on line {sheet.lines[row]}"
            )
    if contradictions:
        heading = f"{sheet.name} gives {len(contradictions)} author(s) two labels for {trait}. "
        raise DataError(itemise(heading + "Keep one:", contradictions[:_MOST_LISTED_ROWS]))
    return labels


def _ambiguous_id(sheet: SheetRows, row: int, langs: Sequence[str]) -> DataError:
    """Make the error for an id that several authors of the corpus have."""
    return DataError(
        f"{sheet.name}, line {sheet.lines[row]}: the corpus has {sheet.ids[row]!r} in "
        f"{abridged(langs)}. Say which is meant in a column `lang`, or choose one with ",
        Option("lang"),
        ".",
    )


def _not_in_corpus(sheet: SheetRows, rows: Sequence[int]) -> DataError:
    """Make the error for rows whose authors the corpus lacks."""
    examples = abridged(f"{sheet.ids[row]!r} (line {sheet.lines[row]})" for row in rows)
    rounding = " If a spreadsheet has rounded the ids or dropped their zeros, save them as text."
    return DataError(
        f"{len(rows)} row(s) of {sheet.name} have no author in the corpus: {examples}. "
        "Name the corpus that the sample was drawn from, and read it in the same way, as with the "
        "same ",
        Option("id"),
        ".",
        "" if any(sheet.keys) else rounding,
    )

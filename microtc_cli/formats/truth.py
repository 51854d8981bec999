"""Labels by author, from a table or from PAN's truth files, and the traits that they belong to."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from microtc_cli.data import Label, Trait, number
from microtc_cli.editions import CUSTOM, NO_AGE, TRAIT_NAMES, Edition, is_trait_name, recognise
from microtc_cli.errors import DataError, some
from microtc_cli.formats.columns import Columns, find_columns
from microtc_cli.formats.pan.truth import Row, Sheet, clean_label, read_sheet, refuse
from microtc_cli.formats.pan.xmlfile import NOT_XML
from microtc_cli.formats.selection import Selection
from microtc_cli.formats.tables import DELIMITED, is_table, suffix
from microtc_cli.model.target import tamed

log = logging.getLogger(__name__)

Labels = dict[str, dict[str, Label]]  # by id, then trait. A label that is not given is absent


@dataclass(frozen=True)
class Truth:
    edition: Edition
    files: Mapping[Path, Labels]


def _author_columns(columns: Columns, names: Sequence[str]) -> list[str]:
    """Those that describe authors, not posts: one value for each author."""
    places, seen = {name: columns.place(name) for name in names}, dict[tuple[str, str], str]()
    for line, cells in columns.table.rows():
        author = str(line if columns.id is None else cells[columns.id])
        for name, place in list(places.items()):
            label = clean_label(cells[place]).casefold() if isinstance(cells[place], str) else None
            if label is None or (label and seen.setdefault((name, author), label) != label):
                del places[name]
    return list(places)


def _table_traits(columns: Columns, selection: Selection, answered: Collection[str], pan: bool) -> list[str]:
    names = columns.candidates()
    all_pans = bool(names) and columns.text is None and TRAIT_NAMES.issuperset(names)
    if pan and all_pans:  # the edition is told from all of them
        return names
    if selection.traits:
        return selection.named
    if selection.any_labels:
        return _author_columns(columns, [name for name in names if is_trait_name(name) and columns.others[name] >= 0])
    if chosen := [*(name for name in names if name in answered), *selection.numeric]:
        return list(dict.fromkeys(chosen))
    if len(names) == 1 or all_pans:
        return names
    if not names:
        raise DataError(f"{columns.table.path} has no column left for labels. Add one, or name a file with --truth.")
    raise DataError(f"{columns.table.path}: choose the labels with --trait, from {some(names, 30)}.")


def table_sheet(columns: Columns, selection: Selection, answered: Collection[str] = (), pan: bool = False) -> Sheet:
    """The label columns of a table: those named, or else those that a run `answered`, or else the only one."""
    path, traits = columns.table.path, _table_traits(columns, selection, answered, pan)
    places = [columns.place(trait) for trait in traits]
    rows: dict[tuple[str, ...], Row] = {}  # an author's many posts are one row here, if they agree
    for row, (line, cells) in enumerate(columns.table.rows(), 1):
        name = str(row) if columns.id is None else columns.author_id(line, cells[columns.id])
        labels = [cells[place] for place in places]
        if not all(isinstance(label, str) for label in labels):
            raise DataError(f"{path}, line {line}: a label is a list or an object. Give each trait one value.")
        if (name, *labels) not in rows:
            rows[name, *labels] = Row(f"{path}, line {line}", name, tuple(map(clean_label, labels)))
    if not rows:
        raise DataError(f"{path} has a header, but no rows.")
    return Sheet(path, traits, list(rows.values()))


def truth_sheet(path: Path, selection: Selection, pan: bool, answered: Collection[str] = ()) -> Sheet:
    """`pan`: for XML authors or answers. The truth of `answered` traits may be a corpus table without ids."""
    if is_table(path):
        columns = find_columns(path, selection, strict=False)
        if columns.id is not None or (answered and columns.text is not None):
            positional = selection.edition and suffix(path) in DELIMITED and columns.text is None
            if not positional:
                return table_sheet(columns, selection, answered, pan)
        elif suffix(path) not in DELIMITED or path.suffix.lower() == ".gz":
            raise DataError(f"{path} has no id column. Name it with --id, from {some(columns.table.headings, 30)}.")
    return read_sheet(path, selection)


def _spellings(trait: Trait, labels: Iterable[str], own: bool) -> Mapping[str, Label | None]:
    """One spelling for each label whatever its case: the edition's, or for own columns the most frequent."""
    seen = Counter(filter(None, labels))
    if trait.numeric:  # `1,234` could be either, unless another comma in its column tells
        commas = [label for label in seen if "," in label]
        thousands = all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", label) for label in commas)
        return {label: None if thousands and "," in label else number(label) for label in seen}
    if any(map(NOT_XML.search, seen)):
        return {label: None if NOT_XML.search(label) else label for label in seen}
    if {label.lower() for label in seen} == {NO_AGE}:
        return dict.fromkeys(seen, NO_AGE)
    if own:
        usual = {label.casefold(): label for label in sorted(seen, key=lambda label: (seen[label], label))}
        return {label: usual[label.casefold()] for label in seen}
    return {label: trait.spell(label.lower()) for label in seen}


def _misfit(trait: Trait, label: str) -> str:
    if not trait.numeric:
        return "holds a control character" if NOT_XML.search(label) else f"is none of {', '.join(trait.labels)}"
    return "is no number" if number(label) is None else "may have a decimal or a thousands comma; write it without"


def _label(sheet: Sheet, edition: Edition, problems: list[str]) -> Labels:
    by_name = {name: trait for trait in edition.traits for name in (trait.attribute, trait.name)}
    named = sheet.names and by_name.keys() >= set(sheet.names)
    traits = [by_name[name] for name in sheet.names] if named else edition.traits[: sheet.width]
    spellings = [
        _spellings(trait, (row.labels[column] for row in sheet.rows), edition.name == CUSTOM)
        for column, trait in enumerate(traits)
    ]
    labelled: Labels = {}
    first: dict[tuple[str, str], str] = {}
    for row in sheet.rows:
        labels = labelled.setdefault(row.id, {})
        for trait, spelling, written in zip(traits, spellings, row.labels, strict=True):
            if not written:
                continue
            if (label := spelling[written]) is None:
                problems.append(f"{row.where}: {trait.name} {written!r} {_misfit(trait, written)}")
            elif labels.setdefault(trait.name, label) != label:
                earlier = first[row.id, trait.name]
                problems.append(f"{row.where}: duplicate id {row.id!r} disagrees on {trait.name} with {earlier}")
            first.setdefault((row.id, trait.name), row.where)
    for trait in (trait for trait in traits if trait.numeric):
        numbers = {name: own[trait.name] for name, own in labelled.items() if trait.name in own}
        pairs = zip(numbers.items(), tamed(np.array(list(numbers.values()))), strict=True)
        if wild := [f"{number:g} ({first[name, trait.name]})" for (name, number), tame in pairs if number != tame]:
            log.warning(f"{trait.name} has values far from the others, which are learned as the nearest: {some(wild)}.")
    return labelled


def _edition(sheets: Sequence[Sheet], selection: Selection, pan: bool) -> Edition:
    first, rows = sheets[0], [row.labels for sheet in sheets for row in sheet.rows]
    names = next((sheet.names for sheet in sheets if sheet.names), ())
    for sheet in sheets:
        if sheet.width != first.width or set(sheet.names or names) != set(names):
            raise DataError(f"{first.path} and {sheet.path} have different columns. Use --lang to take one at a time.")
    example = f"{first.rows[0].where}: {':::'.join(rows[0])!r}"
    edition = selection.edition or (recognise(rows, names) if pan or not names else None)
    if edition is None and names:
        return Edition.custom(names, f"{first.path} has a trait called")
    if edition is None:
        raise DataError(f"The labels fit no PAN edition ({example}). Add a header, or use --columns NAME,...")
    expected = [trait.name for trait in edition.traits]
    if edition.name == CUSTOM and list(names) != expected and sorted(names) == sorted(expected):
        raise DataError(f"{first.path} has the columns in another order. Use --columns {','.join(names)}.")
    if first.width not in edition.widths and not (names and set(names) <= set(expected)):
        raise DataError(
            f"The truth has {first.width} labels a row ({example}), but {edition.title} means "
            f"{', '.join(expected)}. Check --edition and --columns."
        )
    return edition


def read_truth(sheets: Sequence[Sheet], selection: Selection, pan: bool) -> Truth:
    """The truth of one corpus. A header names the traits; it can be an edition's only with `pan`'s XML files."""
    edition = _edition(sheets, selection, pan) if sheets[0].width else Edition.custom([])
    known = [trait.name for trait in edition.traits]
    if unknown := [trait for trait in selection.named if trait not in known]:
        raise DataError(f"The truth has no trait {some(unknown)}. Choose --trait from {some(known)}.")
    edition = edition.with_numbers(selection.numeric)
    problems: list[str] = []
    labelled = {sheet.path: _label(sheet, edition, problems) for sheet in sheets}
    other = "" if edition.name == CUSTOM else f", or if it is not {edition.title}, use --edition or --columns"
    refuse(problems, f"Correct them{other}.")
    return Truth(edition, labelled)

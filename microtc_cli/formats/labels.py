"""The one parser of labels: from the cells of a truth to an edition, and each author's labels."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from microtc_cli.data import Label, clean_label, number, spellings
from microtc_cli.editions import CUSTOM, NO_AGE, Edition, Trait, by_heading, recognise
from microtc_cli.errors import DataError, abridged, itemise, warn
from microtc_cli.formats.headings import MISSING
from microtc_cli.formats.pan.xmlfile import NOT_XML
from microtc_cli.formats.selection import Selection
from microtc_cli.outliers import winsorised

Labels = dict[str, dict[str, Label]]  # by column, then id. A label that is not given is absent


@dataclass
class Sheet:
    """One source of truth, by columns, before its labels are understood."""

    source: str
    names: Sequence[str]  # of the traits, if it has a header
    ids: Sequence[str]
    cells: Sequence[Sequence[str]]  # by trait
    lines: Sequence[int | str]  # or the files whose names or folders hold the labels
    others: Mapping[str, Sequence[str]] = field(default_factory=dict)  # columns that are no traits
    has_missing: bool = True  # whether NA and the like stand for no label
    has_posts: bool = False
    from_table: bool = False

    def where(self, row: int) -> str:
        return line if isinstance(line := self.lines[row], str) else f"{self.source}, line {line}"

    def cleaned(self, cells: Sequence[str], keep_na: bool) -> list[str]:
        labels = {cell: clean_label(cell) for cell in set(cells)}
        if self.has_missing and not keep_na:
            labels |= {cell: "" for cell, label in labels.items() if label.casefold() in MISSING}
        return list(map(labels.__getitem__, cells))


class Truth(NamedTuple):
    edition: Edition
    labels: Mapping[str, Labels]  # by source


def refuse(problems: Sequence[str], remedy: str) -> None:
    if problems:
        more = [f"and {len(problems) - 20} more"] if len(problems) > 20 else []
        raise DataError(itemise(f"The truth has bad rows. {remedy}", [*problems[:20], *more]))


def _spellings(trait: Trait, labels: Sequence[str], own: bool) -> Mapping[str, Label | None]:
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
    return spellings(seen) if own else {label: trait.spell(label.lower()) for label in seen}


def _misfit(trait: Trait, label: str) -> str:
    if not trait.numeric:
        return (
            "holds a control character"
            if NOT_XML.search(label)
            else f"is none of {', '.join(trait.labels)}"
        )
    return (
        "is no number"
        if number(label) is None
        else "may have a decimal or a thousands comma; write it without"
    )


def _column(
    sheet: Sheet, trait: Trait, written: Sequence[str], own: bool, problems: list[str]
) -> dict[str, Label]:
    spelt, labels, first = _spellings(trait, written, own), dict[str, Label](), dict[str, int]()
    for row, (name, cell) in enumerate(zip(sheet.ids, written, strict=True)):
        if not cell:
            continue
        if (label := spelt[cell]) is None:
            problems.append(f"{sheet.where(row)}: {trait.name} {cell!r} {_misfit(trait, cell)}")
        elif first.setdefault(name, row) != row and labels[name] != label:
            earlier = sheet.where(first[name])
            problems.append(
                f"{sheet.where(row)}: duplicate id {name!r} disagrees on {trait.name} with {earlier}"
            )
        else:
            labels[name] = label
    if trait.numeric:
        pairs = zip(
            labels.items(), winsorised(np.array(list(labels.values()))).tolist(), strict=True
        )
        if wild := [
            f"{value:g} ({sheet.where(first[name])})"
            for (name, value), tame in pairs
            if value != tame
        ]:
            warn(
                f"{trait.name} has values far from the others, which are learned as the nearest: {abridged(wild)}."
            )
    return labels


def _columns(
    sheet: Sheet, edition: Edition, keep_na: bool, problems: list[str]
) -> Iterator[tuple[str, dict[str, Label]]]:
    by_name = by_heading(edition.traits)
    named = sheet.names and by_name.keys() >= set(sheet.names)
    traits = [by_name[name] for name in sheet.names] if named else edition.traits
    for trait, cells in zip(traits, sheet.cells, strict=False):
        labels = _column(
            sheet, trait, sheet.cleaned(cells, keep_na), edition.name == CUSTOM, problems
        )
        rows = zip(sheet.ids, cells, strict=True)
        dropped = {name: cell for name, cell in rows if name not in labels and cell.strip()}
        if dropped and not problems and not trait.numeric:
            warn(
                f"{len(dropped)} author(s) have {abridged(map(repr, sorted(set(dropped.values()))))} for {trait.name}, "
                "which counts as no label. If it is a class, use --keep-na."
            )
        yield trait.name, labels
    for name, cells in sheet.others.items():
        yield (
            name,
            {
                author: cell
                for author, cell in zip(sheet.ids, sheet.cleaned(cells, True), strict=True)
                if cell
            },
        )


def _edition(sheets: Sequence[Sheet], selection: Selection, pan: bool) -> Edition:
    first, names = sheets[0], next((sheet.names for sheet in sheets if sheet.names), ())
    for sheet in sheets:
        if len(sheet.cells) != len(first.cells) or set(sheet.names or names) != set(names):
            raise DataError(
                f"{first.source} and {sheet.source} have different columns. Use --lang to take one at a time."
            )
    example, edition = (
        f"{first.where(0)}: {':::'.join(cells[0] for cells in first.cells)!r}",
        selection.stated_edition,
    )
    if not edition and (pan or not names):
        by_trait = zip(
            *([sheet.cleaned(cells, False) for cells in sheet.cells] for sheet in sheets),
            strict=True,
        )
        edition = recognise([list(chain(*parts)) for parts in by_trait], names)
    if edition is None and names:
        return Edition.custom(names, f"{first.source} has a trait called")
    if edition is None:
        raise DataError(
            f"The labels fit no PAN edition ({example}). Add a header, or name the traits with --columns."
        )
    if (
        edition.name == CUSTOM
        and list(names) != edition.names
        and sorted(names) == sorted(edition.names)
    ):
        raise DataError(
            f"{first.source} has the columns in another order. Use --columns={','.join(names)}."
        )
    if len(first.cells) not in edition.widths and not (names and set(names) <= set(edition.names)):
        raise DataError(
            f"The truth has {len(first.cells)} labels a row ({example}), but {edition.title} means "
            f"{', '.join(edition.names)}. Check --edition and --columns."
        )
    return edition


def parse_labels(sheets: Sequence[Sheet], selection: Selection, pan: bool) -> Truth:
    """The truth of one corpus. A header names the traits; it can be an edition's only with `pan`'s XML files."""
    edition = _edition(sheets, selection, pan) if sheets and sheets[0].cells else Edition.custom([])
    if unknown := [trait for trait in selection.named_traits if trait not in edition.names]:
        raise DataError(
            f"The truth has no trait {abridged(unknown)}. Choose --trait from {abridged(edition.names)}."
        )
    edition, problems = edition.with_numbers(selection.numeric), list[str]()
    labels = {
        sheet.source: dict(_columns(sheet, edition, selection.keep_na, problems))
        for sheet in sheets
    }
    other = (
        ""
        if edition.name == CUSTOM
        else f", or if it is not {edition.title}, use --edition or --columns"
    )
    if any(sheet.has_posts for sheet in sheets) and any(
        "disagrees" in problem for problem in problems
    ):
        other = ", or if the labels belong to the rows and not to their authors, use --no-id"
    refuse(problems, f"Correct them{other}.")
    return Truth(edition, labels)

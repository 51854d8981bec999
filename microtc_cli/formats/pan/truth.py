"""Truth files: where they lie, their rows, and the edition that their labels show."""

import csv
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from microtc_cli.errors import DataError, itemise, some
from microtc_cli.files import read_text
from microtc_cli.formats.folders import subfolders
from microtc_cli.formats.languages import folder_language, language_folder, language_in_name
from microtc_cli.formats.pan.authors import NOT_XML, clean_id
from microtc_cli.formats.pan.editions import CUSTOM, NO_AGE, TRAITS, Edition, Trait, recognise

log = logging.getLogger(__name__)

Labels = dict[str, dict[str, str]]  # by id, then trait

_SEPARATORS = (":::", ";", "\t", ",")
_ID_HEADING = re.compile(r"#?\s*(?:(?:author|user|file)[ _-]?)?(?:id|name)|author|user|file", re.IGNORECASE)
_HEADINGS = {name for trait in TRAITS for name in (trait.name, trait.attribute)} | {"class", "label", "sex"}


class _Row(NamedTuple):
    where: str
    id: str
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Truth:
    edition: Edition
    files: Mapping[Path, Labels]


def truth_beside(folder: Path, lang: str | None) -> Path | None:
    """The truth of the authors in `folder`."""
    home = language_folder(folder)
    names = [folder / "truth.txt", home / "truth.txt"]
    if lang:
        names += [place / f"{lang}.txt" for place in (folder, home, home.parent)]
    return next((path for path in names if path.is_file()), None)


def truth_files(truth: Path) -> dict[str | None, Path]:
    """The truth of each language, from one file or a folder. None stands for a language that no name tells."""
    if truth.is_file():
        return {language_in_name(truth.stem) or folder_language(truth.parent): truth}
    if not truth.is_dir():
        raise DataError(f"The truth {truth} does not exist. Name a truth file, or a corpus that holds its truth.")
    lang = folder_language(truth)
    if lang and (path := truth_beside(truth, lang)):
        return {lang: path}
    found: dict[str | None, Path] = {path.stem: path for path in truth.glob("[a-z][a-z].txt")}
    for folder in subfolders(truth):
        if (lang := folder_language(folder)) and (path := truth_beside(folder, lang)):
            found[lang] = path
        elif lang and any(folder.glob("*.xml")) and not truth_beside(truth, None):
            log.warning(f"{folder} has no truth, so {lang} is not scored.")
    if found:
        return found
    unnamed = [path for folder in [truth, *subfolders(truth)] if (path := truth_beside(folder, None))]
    if not unnamed:
        raise DataError(f"There is no truth in {truth}: no truth.txt or LANG.txt, there or in a language folder.")
    if len(unnamed) > 1 and unnamed[0].parent != truth:
        raise DataError(f"Cannot tell the languages of {some(unnamed)}. Name each folder after its language.")
    return {None: unnamed[0]}


def _cells(line: str, usual: str) -> list[str]:
    separator = next((mark for mark in (usual, *_SEPARATORS[:2]) if mark in line), usual)
    if separator != ":::":
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return line.split(separator)


def _read_rows(path: Path, columns: list[str]) -> list[_Row]:
    text = read_text(path)
    if "\0" in text:
        raise DataError(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.")
    usual = next((mark for mark in _SEPARATORS if mark in text), ":::")
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            name, *labels = _cells(line.replace("\ufeff", ""), usual) or [""]
        except csv.Error as error:
            raise DataError(f"{path}, line {number}: {error}. A row is id:::label:::label.") from None
        labels = [unicodedata.normalize("NFC", " ".join(label.split())) for label in labels]
        while labels and not labels[-1]:
            labels.pop()
        if name.strip() or labels:
            rows.append(_Row(f"{path}, line {number}", clean_id(name), tuple(labels)))
    if rows and _is_header(rows[0], rows[1:], _HEADINGS.union(columns)):
        header, *rows = rows
        named = [label.casefold() for label in header.labels]
        if named != columns and sorted(named) == sorted(columns):
            raise DataError(f"{header.where} has the columns in another order. Use --columns {','.join(named)}.")
        rows = [row for row in rows if row[1:] != header[1:]]
    if not rows:
        raise DataError(f"{path} is empty. The truth has one row for each author: id:::label:::label.")
    return rows


def _is_header(first: _Row, others: Sequence[_Row], headings: set[str]) -> bool:
    cells = {label.casefold() for label in first.labels}
    used = {label.casefold() for row in others if row.id != first.id for label in row.labels}
    return bool(_ID_HEADING.fullmatch(first.id) or cells & headings) and not cells & used


def _refuse(problems: Sequence[str], remedy: str) -> None:
    if problems:
        more = [f"and {len(problems) - 20} more"] if len(problems) > 20 else []
        raise DataError(itemise(f"The truth has bad rows. {remedy}", [*problems[:20], *more]))


def _spellings(trait: Trait, labels: Iterable[str], own: bool) -> dict[str, str | None]:
    """One spelling for each label whatever its case: the edition's, or for own columns the most frequent."""
    seen = Counter(labels)
    if {label.lower() for label in seen} == {NO_AGE}:
        return dict.fromkeys(seen, NO_AGE)
    if own:
        usual = {label.casefold(): label for label in sorted(seen, key=lambda label: (seen[label], label))}
        return {label: usual[label.casefold()] for label in seen}
    return {label: trait.spell(label.lower()) for label in seen}


def _label(rows: Sequence[_Row], edition: Edition, problems: list[str]) -> Labels:
    spellings = [
        _spellings(trait, (row.labels[column] for row in rows), edition.name == CUSTOM)
        for column, trait in enumerate(edition.traits)
    ]
    labelled: Labels = {}
    first: dict[str, str] = {}
    for row in rows:
        labels = {}
        for trait, spelling, label in zip(edition.traits, spellings, row.labels, strict=False):
            labels[trait.name] = spelling[label] or label
            if not spelling[label]:
                problems.append(f"{row.where}: {trait.name} {label!r} is none of {', '.join(trait.labels)}")
        if labelled.setdefault(row.id, labels) != labels:
            problems.append(f"{row.where}: duplicate id {row.id!r} disagrees with {first[row.id]}")
        elif first.setdefault(row.id, row.where) != row.where:
            log.warning(f"{row.where}: duplicate id {row.id!r} with the same labels, counted once.")
    return labelled


def read_truth(paths: Iterable[Path], edition: Edition | None = None) -> Truth:
    """Reads the truth files of one corpus. Without an edition, the labels tell it."""
    columns = [trait.name for trait in edition.traits] if edition else []
    files = {path: _read_rows(path, columns) for path in dict.fromkeys(paths)}
    rows = [row for file in files.values() for row in file]
    [(width, _)] = Counter(len(row.labels) for row in rows if row.labels).most_common(1) or [(1, 0)]
    _refuse(
        [
            f"{row.where}: {':::'.join([row.id, *row.labels])[:100]!r}"
            for row in rows
            if len(row.labels) != width or not all((row.id, *row.labels)) or NOT_XML.search("".join(row.labels))
        ],
        f"Each needs an id and {width} label{'s' * (width > 1)}, parted by :::",
    )
    edition = edition or recognise([row.labels for row in rows])
    example = f"{rows[0].where}: {':::'.join(rows[0].labels)!r}"
    if edition is None:
        raise DataError(f"The labels fit no PAN edition ({example}). Name the columns with --columns NAME,...")
    if width - len(edition.traits) not in (0, edition.numeric):
        raise DataError(
            f"The truth has {width} labels a row ({example}), but {edition.title} means "
            f"{', '.join(trait.name for trait in edition.traits)}. Check --edition and --columns."
        )
    if width > len(edition.traits):
        log.info(f"{edition.title}'s {edition.numeric} numeric personality traits are left out.")
    problems: list[str] = []
    labelled = {path: _label(file, edition, problems) for path, file in files.items()}
    _refuse(problems, f"Correct them, or if it is not {edition.title}, use --edition or --columns.")
    return Truth(edition, labelled)

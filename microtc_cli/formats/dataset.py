"""A corpus joined with its truth and read in full, so that every fault shows before the long work."""

import logging
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from microtc_cli.data import Author, Dataset, Label, has_text, looks_numeric
from microtc_cli.editions import NO_AGE, Edition
from microtc_cli.errors import DataError, by_cause, itemise, some
from microtc_cli.formats.corpus import Corpus, duplicates, no_text, open_corpus
from microtc_cli.formats.folders import input_files
from microtc_cli.formats.pan.names import parse_name, parse_stem
from microtc_cli.formats.pan.truth import Row, Sheet, clean_label, truth_beside
from microtc_cli.formats.selection import Layout, Selection
from microtc_cli.formats.truth import Labels, Truth, read_truth, table_sheet, truth_sheet

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Labelled:
    """A labelled corpus."""

    edition: Edition
    layout: Layout
    datasets: Sequence[Dataset]  # with every column of the truth, and the authors in the order of their ids
    traits: Mapping[str, Sequence[str]]  # by language: those to learn
    all_languages: Collection[str]  # also those not asked for
    files: Collection[Path | str]


def class_sheet(corpus: Corpus, authors: Sequence[Author]) -> Sheet:
    """The truth that --folders means."""
    classes = [clean_label(Path(author.source).relative_to(corpus.path).parts[0], missing=()) for author in authors]
    rows = [Row(author.source, author.id, (label,)) for author, label in zip(authors, classes, strict=True)]
    return Sheet(corpus.path, [corpus.selection.folders or ""], rows)


def name_sheet(path: Path, files: Iterable[tuple[str, str]]) -> Sheet | None:
    """The truth in the names of these files, each given with its author's id, if they hold any."""
    rows = [Row(file, name, labels) for file, name in files if (labels := parse_name(file).labels)]
    return Sheet(path, [], rows) if rows else None


def _no_truth(corpus: Corpus, authors: Sequence[Author]) -> tuple[Truth, list[Path]]:
    return Truth(Edition.custom([]), {corpus.path: {}}), [corpus.path] * len(authors)


def _find_truth(corpus: Corpus, authors: Sequence[Author]) -> tuple[Truth, list[Path]]:
    """The truth, and the file that holds each author's."""
    selection = corpus.selection
    if selection.truth and not selection.truth.is_file():
        raise DataError(f"There is no truth file {selection.truth}. Check --truth.")
    if selection.folders or (corpus.columns and not selection.truth):
        sheet = table_sheet(corpus.columns, selection) if corpus.columns else class_sheet(corpus, authors)
        return read_truth([sheet], selection, pan=False), [corpus.path] * len(authors)
    places = [(os.path.dirname(author.source) or ".", author.lang) for author in authors]
    found, sheets = {}, dict[Path, Sheet]()
    for folder, lang in dict.fromkeys(places):
        files = ((own.source, own.id) for own, place in zip(authors, places, strict=True) if place == (folder, lang))
        if path := selection.truth or truth_beside(Path(folder), lang) or truth_beside(corpus.path, None):
            sheets[path] = sheets.get(path) or truth_sheet(path, selection, corpus.is_xml)
        elif named := name_sheet(path := Path(folder, f"*_{lang}_*.xml"), files):
            sheets[path] = named
        elif selection.any_labels:
            return _no_truth(corpus, authors)
        else:
            raise DataError(
                f"There is no truth for {folder}. Put truth.txt or truth.csv beside the authors, name the file with "
                "--truth, or use --folders if each class has a folder."
            )
        found[folder, lang] = path
    return read_truth(list(sheets.values()), selection, corpus.is_xml), [found[place] for place in places]


def by_author_id(labels: Labels, ids: Collection[str]) -> Labels:
    """A truth may call an author by the name of their file."""

    def known(name: str) -> str:
        stem, extension = os.path.splitext(name)
        stem = stem if extension.lower() in (".xml", ".txt") else name
        return next((one for one in (name, stem, parse_stem(stem).id) if one in ids), name)

    return {known(name): own for name, own in labels.items()}


def _read_authors(corpus: Corpus) -> tuple[list[Author], list[Author]]:
    """Everyone, and those in the languages asked for."""
    everyone, wanted = list(corpus.authors("read")), corpus.selection.langs
    if not everyone:
        raise DataError(f"{corpus.path} has no author files: no XML file there has the root <author>.")
    present = sorted({author.lang for author in everyone if author.lang})
    if absent := sorted(set(wanted) - set(present)):
        raise DataError(f"{corpus.path} has no language {some(absent)}. Choose --lang from {some(present)}.")
    return everyone, [author for author in everyone if not wanted or not author.lang or author.lang in wanted]


def _dataset(lang: str, rows: Sequence[tuple[Author, Mapping[str, Label]]], edition: Edition, path: Path) -> Dataset:
    silent = [author.id for author, _ in rows if not has_text(author.posts)]
    if len(silent) == len(rows):
        raise no_text(f"{path} ({lang})")
    if silent:
        log.warning(f"{len(silent)} {lang} author(s) have no text: {some(silent)}.")
    labels = {trait.name: [own.get(trait.name) for _, own in rows] for trait in edition.traits}
    given = {trait: column for trait, column in labels.items() if any(label is not None for label in column)}
    return Dataset(lang, [author.id for author, _ in rows], [author.posts for author, _ in rows], given)


def read_datasets(corpus: Corpus) -> tuple[Truth, list[Dataset], set[str]]:
    """The truth, each language's authors in the order of their ids, and all the corpus's languages."""
    everyone, authors = _read_authors(corpus)
    faults = [(author.source, author.problem) for author in authors if author.problem]
    problems = by_cause([*faults, *((author.source, cause) for author, cause in duplicates(authors))])
    try:
        truth, homes = _find_truth(corpus, authors)
    except DataError:
        if not problems:  # else those come first: they may be the cause
            raise
        truth, homes = _no_truth(corpus, authors)
    members, elsewhere = defaultdict(set), {author.id for author in everyone} - {author.id for author in authors}
    for author, home in zip(authors, homes, strict=True):
        members[home].add(author.id)
    files = {path: by_author_id(labels, members[path]) for path, labels in truth.files.items()}
    for path, labels in files.items():
        if absent := sorted(labels.keys() - members[path] - elsewhere):
            kind = "author" if corpus.columns else "author file"
            problems.append(f"{path} has {len(absent)} row(s) without an {kind}: {some(absent)}")
    if problems:
        raise DataError(itemise(f"{corpus.path} cannot be used. Mend or remove these files and rows:", problems))

    by_language = defaultdict(list)
    for author, home in zip(authors, homes, strict=True):
        by_language[author.lang or ""].append((author, files[home].get(author.id, {})))
    numbered = corpus.columns and corpus.columns.id is None  # then the rows' own order is that of the ids
    datasets = [
        _dataset(lang, rows if numbered else sorted(rows, key=lambda row: row[0].id), truth.edition, corpus.path)
        for lang, rows in sorted(by_language.items())
    ]
    return truth, datasets, {author.lang for author in everyone if author.lang}


def _learnable(dataset: Dataset, selection: Selection) -> list[str]:
    traits = []
    for trait, column in dataset.labels.items():
        if selection.traits and trait not in selection.named:
            continue
        first, *others = set(column) - {None}
        if trait not in selection.categorical and looks_numeric({first, *others}):
            raise DataError(
                f"{trait} has {len(others) + 1} different numbers, and each would be a class. To learn a number, use "
                f"--numeric {trait}. If they do name classes, use --categorical {trait}."
            )
        if others:
            traits.append(trait)
        else:
            level = logging.INFO if first == NO_AGE else logging.WARNING
            log.log(level, f"{dataset.lang} {trait} has a single class, {first!r}, so it is not learned.")
    return traits


def load_labelled(path: Path, selection: Selection) -> Labelled:
    corpus = open_corpus(path, selection)
    truth, datasets, all_languages = read_datasets(corpus)
    traits = {dataset.lang: _learnable(dataset, selection) for dataset in datasets}
    remedy = "a trait needs at least two classes in the truth."
    if (barren := [lang for lang in traits if not traits[lang]]) and (selection.langs or not selection.traits):
        raise DataError(f"Nothing can be learned for {some(barren)}: {remedy}")
    if barren := [trait for trait in selection.named if not any(trait in own for own in traits.values())]:
        raise DataError(f"{some(barren)} cannot be learned: {remedy}")
    datasets = [dataset for dataset in datasets if traits[dataset.lang]]
    return Labelled(truth.edition, corpus.layout, datasets, traits, all_languages, [*input_files(path), *truth.files])

"""A corpus joined with its truth and read in full, so that every fault shows before the long work."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from microtc_cli.errors import DataError, itemise, some
from microtc_cli.formats.folders import corpus_files, find_authors
from microtc_cli.formats.languages import language_code
from microtc_cli.formats.pan.authors import Author, has_text, links_only, read_texts
from microtc_cli.formats.pan.editions import NO_AGE, Edition
from microtc_cli.formats.pan.truth import Labels, read_truth, truth_beside
from microtc_cli.progress import progress

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Language:
    """Authors in the order of their ids."""

    code: str
    texts: Sequence[tuple[str, ...]]
    labels: Mapping[str, Sequence[str]]  # every column of the truth
    traits: Sequence[str]  # those to learn


@dataclass(frozen=True)
class Dataset:
    edition: Edition
    languages: Sequence[Language]
    all_languages: Collection[str]  # also those not asked for
    files: Sequence[Path]


def _choose_languages(authors: list[Author], wanted: Collection[str], corpus: Path) -> list[Author]:
    present = sorted({author.lang for author in authors if author.lang})
    if absent := sorted(set(wanted) - set(present)):
        raise DataError(f"{corpus} has no language {some(absent)}. Choose --lang from {some(present)}.")
    return [author for author in authors if not wanted or not author.lang or author.lang in wanted]


def _locate_truth(authors: list[Author], corpus: Path, truth: Path | None) -> dict[Author, Path]:
    if truth and not truth.is_file():
        raise DataError(f"There is no truth file {truth}. Check --truth.")
    places = {author: (author.path.rpartition("/")[0] or ".", author.lang) for author in authors}
    found = {}
    for folder, lang in dict.fromkeys(places.values()):
        if not (path := truth or truth_beside(Path(folder), lang) or truth_beside(corpus, None)):
            raise DataError(
                f"There is no truth for {folder}. Put truth.txt or {lang or 'LANG'}.txt beside the authors, "
                "or name the file with --truth."
            )
        found[folder, lang] = path
    return {author: found[place] for author, place in places.items()}


def _mismatches(path: Path, labels: Labels, authors: list[Author], elsewhere: set[str]) -> list[str]:
    problems = []
    if unlabelled := [author.path for author in authors if author.id not in labels and not author.problem]:
        problems.append(f"{path} has no row for {len(unlabelled)} author file(s): {some(unlabelled)}")
    if absent := sorted(labels.keys() - {author.id for author in authors} - elsewhere):
        problems.append(f"{path} has {len(absent)} row(s) without an author file: {some(absent)}")
    return problems


def _learnable(code: str, labels: Mapping[str, Sequence[str]], wanted: Collection[str]) -> list[str]:
    traits = []
    for trait in (trait for trait in labels if not wanted or trait in wanted):
        if len(set(labels[trait])) > 1:
            traits.append(trait)
        else:
            level = logging.INFO if labels[trait][0] == NO_AGE else logging.WARNING
            log.log(level, f"{code} {trait} has a single class, {labels[trait][0]!r}, so it is not learned.")
    return traits


def load_dataset(
    corpus: Path,
    langs: Collection[str] = (),
    traits: Collection[str] = (),
    truth: Path | None = None,
    edition: Edition | None = None,
) -> Dataset:
    langs = sorted({language_code(lang) or lang for lang in langs})
    traits = [trait.lower() for trait in traits]
    everyone = find_authors(corpus, langs[0] if len(langs) == 1 else None)
    authors = _choose_languages(everyone, langs, corpus)
    truth_of = _locate_truth(authors, corpus, truth)
    known = read_truth(truth_of.values(), edition)
    columns = [trait.name for trait in known.edition.traits]
    if unknown := [trait for trait in traits if trait not in columns]:
        raise DataError(f"The truth has no trait {some(unknown)}. Choose --trait from {some(columns)}.")

    problems = []
    elsewhere = {author.id for author in everyone if author not in truth_of}
    for path, rows in known.files.items():
        problems += _mismatches(path, rows, [author for author in authors if truth_of[author] == path], elsewhere)
    by_language: dict[str, dict[Author, tuple[str, ...]]] = defaultdict(dict)
    for author in progress(authors, "read"):
        try:
            by_language[author.lang or ""][author] = read_texts(author)
        except DataError as error:
            problems.append(f"{author.path}: {error}")
    if problems:
        raise DataError(itemise(f"{corpus} cannot be used. Mend or remove these files and rows:", problems))

    languages = []
    for code, texts in by_language.items():
        silent = [author.id for author, own in texts.items() if not has_text(own)]
        if len(silent) == len(texts):
            raise links_only(f"{corpus} ({code})")
        if silent:
            log.warning(f"{len(silent)} {code} author(s) have no text: {some(silent)}.")
        labels = {trait: [known.files[truth_of[author]][author.id][trait] for author in texts] for trait in columns}
        if learnable := _learnable(code, labels, traits):
            languages.append(Language(code, list(texts.values()), labels, learnable))
        elif langs or not traits:
            raise DataError(f"Nothing can be learned for {code}: a trait needs at least two classes in the truth.")
    if barren := [trait for trait in traits if not any(trait in language.traits for language in languages)]:
        raise DataError(f"{some(barren)} cannot be learned: a trait needs at least two classes in the truth.")
    present = {author.lang for author in everyone if author.lang}
    return Dataset(known.edition, languages, present, [*corpus_files(corpus), *known.files])

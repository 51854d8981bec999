"""Finding the authors of a corpus: a folder of author files, or of language folders."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from microtc_cli.errors import DataError, some
from microtc_cli.formats.languages import folder_language
from microtc_cli.formats.pan.authors import Author, identify
from microtc_cli.formats.pan.xmlfile import xml_files

log = logging.getLogger(__name__)


def subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__")) and path.is_dir())


def corpus_files(corpus: Path) -> Iterator[Path]:
    """Every file that may be an author or truth, for a command to keep its output off."""
    for pattern in ("*", "*/*", "*/text/*"):
        yield from (path for path in corpus.glob(pattern) if path.suffix.lower() in (".xml", ".txt"))


def _authors_in(folder: Path) -> list[Author]:
    folder = folder / "text" if (folder / "text").is_dir() and not xml_files(folder) else folder
    lang, authors = folder_language(folder), []
    for path in xml_files(folder):
        if author := identify(path, lang):
            authors.append(author)
        else:
            log.warning(f"{path} was skipped: its root element is not <author>.")
    stated = {author.lang for author in authors} - {None}
    if lang is None and len(stated) == 1:
        [lang] = stated
        return [replace(author, lang=lang) for author in authors]
    return authors


def find_authors(corpus: Path, fallback_lang: str | None = None) -> list[Author]:
    """All authors, by language and id. Those who cannot be used carry their problem."""
    if not corpus.is_dir():
        cause = "is not a folder" if corpus.exists() else "does not exist"
        raise DataError(f"The corpus {corpus} {cause}. Name a folder of author files, or of language folders.")
    authors = _authors_in(corpus)
    folders = [folder for folder in subfolders(corpus) if folder.name != "text"]
    named = [folder for folder in folders if folder_language(folder)]
    chosen = named or ([] if any(not author.problem for author in authors) else folders)
    for folder in folders:
        if folder in chosen:
            authors += _authors_in(folder)
        elif xml_files(folder):
            log.warning(f"{folder} was skipped: it is not named after a language.")
    if not authors:
        raise DataError(f"{corpus} has no author files (*.xml), either in it or in language folders directly below.")

    if fallback_lang and any(not author.lang for author in authors):
        log.warning(f"Files in {corpus} that do not say their language are taken to be {fallback_lang}.")
    by_id = defaultdict(list)
    for author in authors:
        by_id[author.lang or fallback_lang or "", author.id].append(author)
    found = []
    for (lang, name), namesakes in sorted(by_id.items()):
        for author in namesakes:
            problem = author.problem
            if len(namesakes) > 1:
                problem = problem or f"duplicate id {name!r}, in {some(other.path for other in namesakes)}"
            elif not lang:
                problem = problem or "no language; add a lang attribute, or name the folder after it (en, es, ...)"
            found.append(replace(author, lang=lang or None, problem=problem))
    return found

"""A corpus as a folder: one XML or text file for each author, there or in a folder for each language or class."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from microtc_cli.data import NO_LANGUAGE, Author
from microtc_cli.errors import DataError, some
from microtc_cli.files import read_text
from microtc_cli.formats.languages import folder_language
from microtc_cli.formats.markup import visible_texts
from microtc_cli.formats.pan.authors import read_author
from microtc_cli.formats.pan.xmlfile import files_in
from microtc_cli.formats.selection import Selection, clean_id
from microtc_cli.formats.tables import DELIMITED, JSON

log = logging.getLogger(__name__)

_NO_AUTHOR = re.compile(r"(?:truth|labels|readme|licen[cs]e)(?:[-_ .].*)?\.txt", re.IGNORECASE)


def subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__")) and path.is_dir())


def input_files(corpus: Path) -> list[Path | str]:
    """Every file that may be an author or truth, for a command to keep its output off."""
    if not corpus.is_dir():
        return [corpus]
    folders = [corpus, *subfolders(corpus), *corpus.glob("*/text/")]
    tables = [path for folder in folders for path in files_in(folder, (*DELIMITED, *JSON))]
    labelling = [path for path in tables if os.path.basename(path).lower().startswith(("truth", "labels"))]
    return [*labelling, *(path for folder in folders for path in files_in(folder, (".xml", ".txt")))]


@dataclass(frozen=True)
class Shelf:
    """One folder's author files."""

    folder: Path
    lang: str | None  # from its name
    files: Sequence[str]

    @property
    def is_xml(self) -> bool:
        return any(path[-4:].lower() == ".xml" for path in self.files[:1])


def _shelf(folder: Path, lang: str | None, xml: bool, truth: Path | None) -> Shelf:
    def authors(place: Path) -> list[str]:
        if xml:
            return files_in(place, (".xml",))
        names = {f"{lang}.txt", truth.name if truth and truth.parent.resolve() == place.resolve() else ""}
        found = ((path, os.path.basename(path)) for path in files_in(place, (".txt",)))
        return [path for path, name in found if name not in names and not _NO_AUTHOR.fullmatch(name)]

    if not (files := authors(folder)) and (folder / "text").is_dir():
        return Shelf(folder / "text", lang, authors(folder / "text"))
    return Shelf(folder, lang, files)


def find_shelves(corpus: Path, selection: Selection) -> list[Shelf]:
    """Text files are authors only in a corpus without XML files."""
    below = [folder for folder in subfolders(corpus) if folder.name != "text" or selection.folders]
    for xml in (True, False):
        top = _shelf(corpus, folder_language(corpus), xml, selection.truth)
        if selection.folders:
            chosen = [_shelf(folder, top.lang, xml, None) for folder in below]
        else:
            inner = [_shelf(folder, folder_language(folder), xml, selection.truth) for folder in below]
            named = [shelf for shelf in inner if shelf.lang and shelf.files]
            chosen = [top, *(named or ([] if top.files else inner))]
            if skipped := [shelf.folder for shelf in inner if shelf.files and shelf not in chosen]:
                log.warning(f"Skipped, as not named after a language: {some(skipped)}. For classes, use --folders.")
        if shelves := [shelf for shelf in chosen if shelf.files]:
            if selection.folders and top.files:
                log.warning(f"{len(top.files)} file(s) were skipped, as they lie in no class's folder: {top.files[0]}")
            return shelves
    place = "in class folders directly below it" if selection.folders else "in it or in language folders directly below"
    raise DataError(f"{corpus} has no author files (*.xml or *.txt) {place}. For a table, name the file itself.")


def _text_author(path: str, name: str, lang: str, encoding: str | None) -> Author:
    try:
        return Author(name, lang, path, visible_texts(read_text(Path(path), encoding).split("\n")))
    except DataError as error:
        return Author(name, lang, path, problem=str(error).removeprefix(f"{path} is "))
    except OSError as error:
        return Author(name, lang, path, problem=f"cannot be read ({error.strerror})")


def _xml_authors(shelf: Shelf, fallback_lang: str | None, named_lang: str | None) -> Iterator[Author]:
    """Those of one language in a row, since `predict` holds one language's model. Only the others are read twice."""
    first, later, foreign = shelf.lang, dict[str | None, list[str]](), []
    for path in shelf.files:
        if not (author := read_author(path, shelf.lang)):
            foreign.append(path)
        elif author.lang and author.lang == (first := first or author.lang):
            yield author
        else:
            later.setdefault(author.lang, []).append(path)
    if foreign:
        log.warning(f"{some(foreign)} {'was' if len(foreign) == 1 else 'were'} skipped: the root is not <author>.")
    unstated = first if first and set(later) == {None} else fallback_lang
    if None in later and unstated and unstated not in (first, named_lang):
        log.warning(f"Files in {shelf.folder} that do not say their language are taken to be {unstated}.")
    for path in (path for paths in later.values() for path in paths):
        if author := read_author(path, shelf.lang or unstated):
            cause = "no language; name it with --lang, a lang attribute, or the folder's name: en, es, ..."
            yield author if author.lang or author.problem else replace(author, problem=cause)


def folder_authors(shelves: Sequence[Shelf], selection: Selection, fallback_lang: str | None) -> Iterator[Author]:
    def stem(path: str) -> str:
        return clean_id(os.path.basename(path)[: -len(".txt")])

    uses = Counter(stem(path) for shelf in shelves if selection.folders for path in shelf.files)
    for shelf in shelves:
        if shelf.is_xml:
            yield from _xml_authors(shelf, fallback_lang, selection.lang)
            continue
        for path in shelf.files:
            # Class folders often number their files from 1, each on its own.
            name = f"{shelf.folder.name}/{stem(path)}" if uses[stem(path)] > 1 else stem(path)
            yield _text_author(path, name, shelf.lang or fallback_lang or NO_LANGUAGE, selection.encoding)

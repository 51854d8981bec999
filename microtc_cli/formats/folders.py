"""A corpus as a folder: one XML or text file for each author, there or in a folder for each language or class."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from microtc_cli.data import NO_LANGUAGE
from microtc_cli.errors import DataError, abridged, warn
from microtc_cli.files import first_bytes, is_utf8, read_text
from microtc_cli.formats.headings import clean_id
from microtc_cli.formats.languages import folder_language
from microtc_cli.formats.markup import visible_texts
from microtc_cli.formats.pan.authors import Author, read_author
from microtc_cli.formats.pan.xmlfile import MAX_BYTES, files_in
from microtc_cli.formats.selection import Selection
from microtc_cli.formats.tables import is_table
from microtc_cli.formats.truth import TRUTH_NAMES

_NO_AUTHOR = re.compile(r"(?:truth|labels|readme|licen[cs]e)\.txt", re.IGNORECASE)
_PERHAPS_TRUTH = re.compile(r"(?:(?:truth|labels)[-_ .].*|[a-z]{2})\.txt", re.IGNORECASE)


def subfolders(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.iterdir() if not path.name.startswith((".", "__")) and path.is_dir()
    )


def input_files(corpus: Path) -> list[Path | str]:
    """Every file that may be an author or truth, for a command to keep its output off."""
    if not corpus.is_dir():
        return [corpus]
    folders = [corpus, *subfolders(corpus), *corpus.glob("*/text/")]
    return [path for folder in folders for path in files_in(folder, (".xml", ".txt", *TRUTH_NAMES))]


def lone_table(folder: Path) -> Path | None:
    """The table that a folder holds, beside any truth."""
    tables = [path for path in folder.iterdir() if is_table(path) and not path.name.startswith(".")]
    return (
        tables[0]
        if len(tables := [path for path in tables if path.name.lower() not in TRUTH_NAMES]) == 1
        else None
    )


@dataclass(frozen=True)
class AuthorFolder:
    path: Path
    lang: str | None  # from its name
    files: Sequence[str]

    @property
    def is_xml(self) -> bool:
        return any(path[-4:].lower() == ".xml" for path in self.files[:1])


def _author_folder(folder: Path, lang: str | None, xml: bool, truth: Path | None) -> AuthorFolder:
    def is_author(path: str) -> bool:
        name = os.path.basename(path)
        is_truth = name == f"{lang}.txt" or (truth and truth.name == name and truth.samefile(path))
        if is_truth or _NO_AUTHOR.fullmatch(name):
            return False
        return not (
            _PERHAPS_TRUTH.fullmatch(name) and b":::" in first_bytes(path).partition(b"\n")[0]
        )

    def authors(place: Path) -> list[str]:
        return files_in(place) if xml else list(filter(is_author, files_in(place, (".txt",))))

    if not (files := authors(folder)) and (folder / "text").is_dir():
        return AuthorFolder(folder / "text", lang, authors(folder / "text"))
    return AuthorFolder(folder, lang, files)


def find_authors(corpus: Path, selection: Selection) -> list[AuthorFolder]:
    """Text files are authors only in a corpus without XML files."""
    below = [folder for folder in subfolders(corpus) if folder.name != "text" or selection.folders]
    for xml in (True, False):
        top = _author_folder(corpus, folder_language(corpus), xml, selection.truth)
        if selection.folders:
            chosen = [_author_folder(folder, top.lang, xml, None) for folder in below]
        else:
            inner = [
                _author_folder(folder, folder_language(folder), xml, selection.truth)
                for folder in below
            ]
            named = [one for one in inner if one.lang and one.files]
            chosen = [top, *(named or ([] if top.files else inner))]
            if skipped := [one.path for one in inner if one.files and one not in chosen]:
                warn(
                    f"Skipped, as not named after a language: {abridged(skipped)}. For classes, use --folders."
                )
        if folders := [one for one in chosen if one.files]:
            if selection.folders and top.files:
                warn(
                    f"{len(top.files)} file(s) were skipped, as they lie in no class's folder: {top.files[0]}"
                )
            return folders
    return []


def _xml_authors(
    folder: AuthorFolder, fallback_lang: str | None, named_lang: str | None, posts: bool
) -> Iterator[Author]:
    """Those of one language in a row, since `predict` holds one language's model. Only the others are read twice."""
    first, later, foreign = folder.lang, dict[str | None, list[str]](), []
    for path in folder.files:
        if not (author := read_author(path, folder.lang, posts)):
            foreign.append(path)
        elif author.lang and author.lang == (first := first or author.lang):
            yield author
        else:
            later.setdefault(author.lang, []).append(path)
    if foreign:
        warn(
            f"{abridged(foreign)} {'was' if len(foreign) == 1 else 'were'} skipped: the root is not <author>."
        )
    unstated = first if first and set(later) == {None} else fallback_lang
    if None in later and unstated and unstated not in (first, named_lang):
        warn(f"Files in {folder.path} that do not say their language are taken to be {unstated}.")
    for path in (path for paths in later.values() for path in paths):
        if author := read_author(path, folder.lang or unstated, posts):
            cause = "no language; name it with --lang, a lang attribute, or the folder's name: en, es, ..."
            yield author if author.lang or author.problem else replace(author, problem=cause)


def folder_authors(
    folders: Sequence[AuthorFolder], selection: Selection, fallback_lang: str | None
) -> Iterator[Author]:
    """Those who cannot be used carry their problem. Files are read one at a time."""
    paths, posts = [path for folder in folders for path in folder.files], selection.answered is None

    def stem(path: str) -> str:
        return clean_id(os.path.basename(path)[: -len(".txt")])

    @cache
    def in_utf8() -> dict[str, None]:
        return {
            path: None
            for path in paths
            if os.path.isfile(path) and is_utf8(first_bytes(path, MAX_BYTES))
        }

    def read(path: str) -> list[str]:
        if os.path.getsize(path) > MAX_BYTES:
            raise DataError(f"over the size limit of {MAX_BYTES:,} bytes")
        if (
            selection.encoding
            and "é".encode() != "é".encode(selection.encoding, "replace")[-2:]
            and path in in_utf8()
        ):
            raise DataError(
                f"UTF-8, not {selection.encoding}. If the files differ, save all as UTF-8. Leave out --encoding"
            )
        try:
            return visible_texts(read_text(Path(path), selection.encoding).split("\n"))
        except DataError as error:
            differ = f"not UTF-8. The files differ, as {abridged(in_utf8(), 3)} are. Save these as UTF-8 too"
            cause = (
                differ
                if in_utf8() and not selection.encoding
                else error.message.for_command_line().removeprefix(f"{path} is ")
            )
            raise DataError(cause) from None

    uses = Counter(map(stem, paths if selection.folders else []))
    for folder in folders:
        if folder.is_xml:
            yield from _xml_authors(folder, fallback_lang, selection.only_lang, posts)
        for path in [] if folder.is_xml else folder.files:
            # Class folders often number their files from 1, each on its own.
            name = f"{folder.path.name}/{stem(path)}" if uses[stem(path)] > 1 else stem(path)
            author = Author(name, folder.lang or fallback_lang or NO_LANGUAGE, path)
            try:
                yield replace(author, posts=read(path)) if posts else author
            except DataError as error:
                yield replace(author, problem=error.message)
            except OSError as error:
                yield replace(author, problem=f"cannot be read ({error.strerror})")

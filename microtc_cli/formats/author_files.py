"""Reading the authors of a folder, one XML or text file at a time."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from microtc_cli.data import NO_LANGUAGE
from microtc_cli.errors import DataError, Message, Option, abridged, warn
from microtc_cli.files import first_bytes, is_utf8, read_text
from microtc_cli.formats.folders import AuthorFolder
from microtc_cli.formats.headings import clean_id
from microtc_cli.formats.markup import visible_texts
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.pan.authors import Author, read_author
from microtc_cli.formats.pan.xmlfile import MAX_BYTES

_NO_LANGUAGE_STATED = Message(
    "no language; name it with ",
    Option("lang"),
    ", a lang attribute, or the folder's name: en, es, ...",
)


def read_xml_authors(
    folder: AuthorFolder, options: ReadOptions, fallback_lang: str | None, *, with_posts: bool
) -> Iterator[Author]:
    """Read a folder of XML files. An author who cannot be used carries their problem.

    The authors of each language come together, because `predict` holds the classifiers of one
    language at a time. So files that are not in the folder's first language are read twice.

    Args:
        folder: The files.
        options: The read options.
        fallback_lang: The language of files that do not say theirs, if nothing else tells it.
        with_posts: Whether to read more than each author's id and language.
    """
    first_lang = folder.lang
    postponed: dict[str | None, list[str]] = {}  # paths by language
    other_xml = []
    for path in folder.files:
        author = read_author(path, folder.lang, with_posts)
        if author is None:
            other_xml.append(path)
            continue
        first_lang = first_lang or author.lang
        if author.lang and author.lang == first_lang:
            yield author
        else:
            postponed.setdefault(author.lang, []).append(path)
    if other_xml:
        verb = "was" if len(other_xml) == 1 else "were"
        warn(f"{abridged(other_xml)} {verb} skipped: the root is not <author>.")

    # A file without a language has that of the others, if they all agree.
    others_agree = first_lang is not None and set(postponed) == {None}
    assumed_lang = first_lang if others_agree else options.only_lang or fallback_lang
    is_a_guess = assumed_lang not in (None, first_lang, options.only_lang)
    if None in postponed and is_a_guess:
        warn(
            f"Files in {folder.path} that do not say their language are taken to be {assumed_lang}."
        )

    for paths in postponed.values():
        for path in paths:
            author = read_author(path, folder.lang or assumed_lang, with_posts)
            if author is None:
                continue
            if author.lang or author.problem:
                yield author
            else:
                yield replace(author, problem=_NO_LANGUAGE_STATED)


def read_text_authors(
    folders: Sequence[AuthorFolder],
    options: ReadOptions,
    fallback_lang: str | None,
    *,
    are_classes: bool,
    with_posts: bool,
) -> Iterator[Author]:
    """Read folders of text files with a post on each line. A faulty author carries their problem.

    Args:
        folders: The files.
        options: The read options.
        fallback_lang: The language, if neither a folder's name nor the options tell it.
        are_classes: Whether each folder is a class. Those often number their files from 1, so a
            name that several of them have gives the id `CLASS/NAME`.
        with_posts: Whether to open the files.
    """
    all_paths = [path for folder in folders for path in folder.files]
    reader = _TextFileReader(all_paths, options.encoding)
    uses_of_id = Counter(map(_id_in_name, all_paths))
    for folder in folders:
        lang = folder.lang or options.only_lang or fallback_lang or NO_LANGUAGE
        for path in folder.files:
            author_id = _id_in_name(path)
            if are_classes and uses_of_id[author_id] > 1:
                author_id = f"{folder.path.name}/{author_id}"
            try:
                posts = reader.read_posts(path) if with_posts else ()
            except DataError as error:
                yield Author(author_id, lang, path, problem=error.message)
            except OSError as error:
                yield Author(author_id, lang, path, problem=f"cannot be read ({error.strerror})")
            else:
                yield Author(author_id, lang, path, posts=posts)


def _id_in_name(path: str) -> str:
    """Return the name of a text file without its extension."""
    name = os.path.basename(path)
    return clean_id(name[: -len(".txt")])


class _TextFileReader:
    """Reads the text files of one corpus, and notices when their encodings differ."""

    def __init__(self, paths: Sequence[str], encoding: str | None) -> None:
        self._paths = paths
        self._encoding = encoding
        self._expects_utf8 = encoding is None or _writes_utf8(encoding)

    def read_posts(self, path: str) -> list[str]:
        """Read one author's posts.

        Raises:
            DataError: With a cause that does not name the file, so that equal causes are grouped.
        """
        if os.path.getsize(path) > MAX_BYTES:
            raise DataError(f"over the size limit of {MAX_BYTES:,} bytes")
        # Most other encodings would decode UTF-8 without an error, and give nonsense.
        if not self._expects_utf8 and path in self._utf8_paths:
            raise DataError(
                f"UTF-8, not {self._encoding}. If the files differ, save all as UTF-8. Leave out ",
                Option("encoding"),
            )
        try:
            text = read_text(Path(path), self._encoding)
            return visible_texts(text.split("\n"))
        except DataError as error:
            raise DataError(self._why_unreadable(path, error)) from None

    def _why_unreadable(self, path: str, error: DataError) -> Message:
        """Say why a file could not be decoded, without its name."""
        if not self._encoding and self._utf8_paths:
            examples = abridged(self._utf8_paths, 3)
            return Message(
                f"not UTF-8. The files differ, as {examples} are. Save these as UTF-8 too"
            )
        opening, *rest = error.message.parts
        if isinstance(opening, str):
            opening = opening.removeprefix(f"{path} is ")
        return Message(opening, *rest)

    @cached_property
    def _utf8_paths(self) -> dict[str, None]:
        """The files that have UTF-8 beyond ASCII, as an ordered set."""
        files = filter(os.path.isfile, self._paths)
        return dict.fromkeys(path for path in files if is_utf8(first_bytes(path, MAX_BYTES)))


def _writes_utf8(encoding: str) -> bool:
    """Tell whether a name stands for UTF-8, with or without a byte-order mark."""
    return "é".encode(encoding, "replace").endswith("é".encode())

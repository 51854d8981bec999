"""One author's file."""

import logging
import os
import re
import sys
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from lxml import etree

from microtc_cli.errors import DataError
from microtc_cli.formats.languages import language_code
from microtc_cli.formats.markup import visible_text
from microtc_cli.formats.pan.xmlfile import Element, local_name, read_opening, read_root

log = logging.getLogger(__name__)

NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Author:
    path: str
    id: str
    lang: str | None
    genre: str | None = None
    problem: str | None = None  # why the file cannot be used


def clean_id(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def id_from_name(path: str) -> str:
    return clean_id(os.path.basename(path)[: -len(".xml")])


def identify(path: str, folder_lang: str | None) -> Author | None:
    """Who the file is about, from its opening tag. None for XML of another kind."""
    try:
        root = read_opening(path)
        if local_name(root) != "author":
            read_root(path)
            return None
    except DataError as error:
        return Author(path, id_from_name(path), folder_lang, problem=str(error))
    name = clean_id(root.get("id", "")) or id_from_name(path)
    stated = root.get("lang", "").strip()
    lang = language_code(stated) if stated else folder_lang
    if stated and not lang:
        return Author(path, name, folder_lang, problem=f"lang={stated!r} is not a language code")
    if not name or NOT_XML.search(name):
        return Author(path, ascii(name), lang, problem="its name cannot be an id in XML; rename the file")
    return Author(path, name, lang and sys.intern(lang), root.get("type") and sys.intern(root.get("type")))


def has_text(texts: Iterable[str]) -> bool:
    return any(map(str.strip, texts))


def links_only(what: object) -> DataError:
    return DataError(
        f"{what} has no text: every document is empty. Some PAN corpora were released as links only; "
        "get a copy with the posts downloaded."
    )


def _gather(element: Element, documents: list[str], outside: list[str | None]) -> None:
    outside.append(element.text)
    for child in element:
        if child.tag != "document" and local_name(child) != "document":
            _gather(child, documents, outside)
        elif len(child):
            parts = (etree.tostring(part, encoding="unicode") for part in child)
            documents.append((child.text or "") + "".join(parts))
        else:
            documents.append(child.text or "")
        outside.append(child.tail)


def read_texts(author: Author) -> tuple[str, ...]:
    """The author's documents as a reader would see them. Raises DataError with the cause."""
    if author.problem:
        raise DataError(author.problem)
    documents: list[str] = []
    outside: list[str | None] = []
    try:
        _gather(read_root(author.path), documents, outside)
    except RecursionError:
        raise DataError("its elements are nested too deeply") from None
    if stray := "".join(filter(None, outside)).strip():
        if not documents:
            raise DataError(f"its text is not in <document> elements ({stray[:30]!r})")
        log.warning(f"{author.path} has text outside its <document> elements, which is not used: {stray[:30]!r}")
    return tuple(map(visible_text, documents))

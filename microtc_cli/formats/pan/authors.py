"""One author's XML file."""

import sys
from dataclasses import dataclass, replace

from lxml import etree

from microtc_cli.data import Posts
from microtc_cli.errors import DataError, warn
from microtc_cli.formats.headings import clean_id
from microtc_cli.formats.languages import language_code
from microtc_cli.formats.markup import TAGS, Seen, visible_text, visible_texts
from microtc_cli.formats.pan.names import parse_name
from microtc_cli.formats.pan.xmlfile import (
    ENTITIES,
    NOT_XML,
    Element,
    declares_entities,
    local_name,
    opening,
    read_root,
)


@dataclass(frozen=True, slots=True)
class Author:
    id: str
    lang: str | None
    source: str  # the file, for messages
    posts: Posts = ()
    genre: str | None = None
    problem: str | None = None  # why the author cannot be used


def _identify(path: str, root: Element | None, folder_lang: str | None) -> Author:
    attributes = {} if root is None else root.attrib
    named = parse_name(path)
    name, folder_lang = clean_id(attributes.get("id", "")) or named.id, named.lang or folder_lang
    stated, genre = attributes.get("lang", "").strip(), attributes.get("type")
    lang = language_code(stated) if stated else folder_lang
    if stated and not lang:
        return Author(
            name, folder_lang, path, problem=f"its lang is not a language code ({stated!r})"
        )
    if not name or NOT_XML.search(name):
        return Author(
            ascii(name), lang, path, problem="its name cannot be an id in XML; rename the file"
        )
    return Author(name, lang and sys.intern(lang), path, genre=genre and sys.intern(genre))


def _unwrapped(element: Element) -> str:
    """The text of a document with elements. HTML's are markup; any others merely wrap text, as does a lone one."""
    lone = len(element) == 1 and not f"{element.text or ''}{element[0].tail or ''}".strip()
    if not lone and all(local_name(child).lower() in TAGS for child in element):
        markup = "".join(etree.tostring(child, encoding="unicode") for child in element)
        return visible_text((element.text or "") + markup)
    parts = [visible_text(element.text or "")]
    for child in element:
        if local_name(child).lower() in ("img", "script", "style"):
            parts.append(
                visible_text(f"<p>{etree.tostring(child, encoding='unicode', with_tail=False)}</p>")
            )
        else:
            parts.append(_unwrapped(child))
        parts.append(visible_text(child.tail or ""))
    return " ".join(parts)


def _gather(element: Element, documents: list[str], outside: list[str | None]) -> None:
    outside.append(element.text)
    for child in element:
        if child.tag != "document" and local_name(child) not in ("document", "conversation"):
            _gather(child, documents, outside)
        else:
            documents.append(
                Seen(" ".join(_unwrapped(child).split())) if len(child) else child.text or ""
            )
        outside.append(child.tail)


def _posts(path: str, root: Element) -> list[str]:
    documents: list[str] = []
    outside: list[str | None] = []
    try:
        _gather(root, documents, outside)
    except RecursionError:
        raise DataError("its elements are nested too deeply") from None
    if stray := "".join(filter(None, outside)).strip():
        if not documents:
            raise DataError(f"its text is not in <document> elements ({stray[:30]!r})")
        warn(
            f"{path} has text outside its <document> elements, which is not used: {stray[:30]!r}",
            per_file=True,
        )
    return visible_texts(documents)


def read_author(path: str, folder_lang: str | None, posts: bool = True) -> Author | None:
    """The author, with the documents as a reader would see them. None for XML of another kind."""
    if not posts:
        root = opening(path)
        return (
            _identify(path, root, folder_lang)
            if root is None or local_name(root) == "author"
            else None
        )
    try:
        root = read_root(path)
        if local_name(root) != "author":
            return None
        author = _identify(path, root, folder_lang)
        return author if author.problem else replace(author, posts=_posts(path, root))
    except DataError as error:
        root = opening(path)
        if root is not None and declares_entities(root):
            return replace(_identify(path, None, folder_lang), problem=ENTITIES)
        return replace(_identify(path, root, folder_lang), problem=error.message)

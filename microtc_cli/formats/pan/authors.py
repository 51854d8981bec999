"""Reading one author's XML file.

The usual form is `<author lang="en"><documents><document>a post</document>...`. The documents may
lie at any depth, and PAN 2013 calls them conversations.
"""

import sys
from dataclasses import dataclass, replace

from lxml import etree

from microtc_cli.data import Posts
from microtc_cli.errors import DataError, warn
from microtc_cli.formats.headings import clean_id
from microtc_cli.formats.html_syntax import HIDDEN_TAGS, TAGS
from microtc_cli.formats.languages import language_code
from microtc_cli.formats.markup import Seen, visible_text, visible_texts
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

_DOCUMENT_TAGS = ("document", "conversation")
_TAGS_THAT_WRAP_NO_TEXT = HIDDEN_TAGS | {"img"}
_QUOTED_LENGTH = 30  # the characters of stray text that a message shows


@dataclass(frozen=True, slots=True)
class Author:
    """An author as one file gives them.

    Attributes:
        id: The `id` attribute, or else the id in the file's name.
        lang: The code of the author's language, if it is known.
        source: The file, for messages.
        posts: The documents, as a reader would see them.
        genre: The `type` attribute, such as `twitter` or `blog`.
        problem: Why the author cannot be used, or None if they can.
    """

    id: str
    lang: str | None
    source: str
    posts: Posts = ()
    genre: str | None = None
    problem: str | None = None


def read_author(path: str, folder_lang: str | None, posts: bool = True) -> Author | None:
    """Read an author's file. A bad file raises nothing, and gives an author with a `problem`.

    Args:
        path: The XML file.
        folder_lang: The language to assume if neither the file nor its name states one.
        posts: Whether to read the posts. Without them, only the start of the file is parsed.

    Returns:
        The author, or None if the file is XML of another kind.
    """
    if not posts:
        return _read_identity(path, folder_lang)
    try:
        return _read_whole_author(path, folder_lang)
    except DataError as error:
        return _unreadable_author(path, folder_lang, error)


def _read_identity(path: str, folder_lang: str | None) -> Author | None:
    """Read an author without their posts."""
    root = opening(path)
    if root is not None and local_name(root) != "author":
        return None
    return _identify(path, root, folder_lang)


def _read_whole_author(path: str, folder_lang: str | None) -> Author | None:
    """Read an author with their posts."""
    root = read_root(path)
    if local_name(root) != "author":
        return None
    author = _identify(path, root, folder_lang)
    if author.problem:
        return author
    return replace(author, posts=_read_posts(path, root))


def _unreadable_author(path: str, folder_lang: str | None, error: DataError) -> Author:
    """Identify the author of a bad file as well as its start allows, and say what is wrong."""
    root = opening(path)
    if root is not None and declares_entities(root):
        # Reading an attribute could expand an entity, so only the file's name is used.
        return replace(_identify(path, None, folder_lang), problem=ENTITIES)
    return replace(_identify(path, root, folder_lang), problem=error.message)


def _identify(path: str, root: Element | None, folder_lang: str | None) -> Author:
    """Make an author without posts. Attributes go before the file's name, and that the folder's."""
    attributes = {} if root is None else root.attrib
    file_name = parse_name(path)
    author_id = clean_id(attributes.get("id", "")) or file_name.id
    lang = file_name.lang or folder_lang

    stated_lang = attributes.get("lang", "").strip()
    if stated_lang:
        code = language_code(stated_lang)
        if not code:
            problem = f"its lang is not a language code ({stated_lang!r})"
            return Author(author_id, lang, path, problem=problem)
        lang = code

    if not author_id or NOT_XML.search(author_id):
        problem = "its name cannot be an id in XML; rename the file"
        return Author(ascii(author_id), lang, path, problem=problem)
    return Author(author_id, _interned(lang), path, genre=_interned(attributes.get("type")))


def _interned(text: str | None) -> str | None:
    """Return the one shared copy of a string that very many authors have."""
    return None if text is None else sys.intern(text)


def _read_posts(path: str, root: Element) -> list[str]:
    """Return the visible text of each document. Text outside the documents is reported."""
    documents: list[str] = []
    texts_outside: list[str | None] = []
    try:
        _collect_documents(root, documents, texts_outside)
    except RecursionError:
        raise DataError("its elements are nested too deeply") from None

    stray_text = "".join(filter(None, texts_outside)).strip()
    if stray_text:
        sample = stray_text[:_QUOTED_LENGTH]
        if not documents:
            raise DataError(f"its text is not in <document> elements ({sample!r})")
        warn(
            f"{path} has text outside its <document> elements, which is not used: {sample!r}",
            per_file=True,
        )
    return visible_texts(documents)


def _collect_documents(
    element: Element, documents: list[str], texts_outside: list[str | None]
) -> None:
    """Append the documents below an element to one list, and all other text to another."""
    texts_outside.append(element.text)
    for child in element:
        # The first test is only quicker, and nearly always decides.
        is_document = child.tag == "document" or local_name(child) in _DOCUMENT_TAGS
        if not is_document:
            _collect_documents(child, documents, texts_outside)
        elif len(child) == 0:
            documents.append(child.text or "")
        else:
            words = _visible_text_of(child).split()
            documents.append(Seen(" ".join(words)))
        texts_outside.append(child.tail)


def _visible_text_of(element: Element) -> str:
    """Return the visible text of an element that may have other elements inside it.

    Either they are HTML that was not escaped, as in `un<b>believ</b>able`. Or they only wrap
    texts, as `<subject>` and `<content>` do, and each text may be escaped HTML.
    """
    if _holds_html(element):
        markup = "".join(etree.tostring(child, encoding="unicode") for child in element)
        return visible_text((element.text or "") + markup)

    parts = [visible_text(element.text or "")]
    for child in element:
        if local_name(child).lower() in _TAGS_THAT_WRAP_NO_TEXT:
            markup = etree.tostring(child, encoding="unicode", with_tail=False)
            parts.append(visible_text(f"<p>{markup}</p>"))  # the <p> marks it as HTML
        else:
            parts.append(_visible_text_of(child))
        parts.append(visible_text(child.tail or ""))
    return " ".join(parts)


def _holds_html(element: Element) -> bool:
    """Tell whether an element's children are HTML. A lone one, even `<body>`, is a wrapper."""
    if len(element) == 1:
        text_around = (element.text or "") + (element[0].tail or "")
        if not text_around.strip():
            return False
    return all(local_name(child).lower() in TAGS for child in element)

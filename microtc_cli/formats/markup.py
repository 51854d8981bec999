"""From a document's HTML and entities to the text that a reader would see."""

import html
import re
import threading
from collections.abc import Iterable, Mapping

from lxml import etree

from microtc_cli.errors import DataError
from microtc_cli.formats.html_syntax import BLOCK_TAGS, HIDDEN_TAGS, escape_stray_brackets, is_html

# The semicolon is required. `html.unescape` alone would find a © in the link `?x=1&copy=2`.
_ENTITY = re.compile(
    r"""
    & (?:
        \# [0-9]{1,7}                   # &#8217;
      | \# [xX] [0-9a-fA-F]{1,6}        # &#x1F600;
      | [a-zA-Z] [a-zA-Z0-9]{1,31}      # &amp;
    ) ;
    """,
    re.VERBOSE,
)

# A run of references to the halves of UTF-16 pairs, which are U+D800 to U+DFFF.
_SURROGATE_REFERENCES = re.compile(
    r"""
    (?:
        &\# 0*+
        (?:
            5 [5-7] [0-9]{3}                # 55000 to 57999, which includes all the halves
          | x 0*+ d [89a-f] [0-9a-f]{2}     # xD800 to xDFFF
        ) ;
    )++
    """,
    re.IGNORECASE | re.VERBOSE,
)
_REFERENCE_NUMBER = re.compile(r"\w+")

# The parser drops a closing tag that nothing opened. In a browser, these two still part words.
_PARAGRAPH_END = re.compile(r"</(?:p|br)>", re.IGNORECASE)


class Seen(str):
    """Text that was decoded and still looks like markup, such as the `<b>` from `&lt;b&gt;`.

    `visible_text` leaves it alone, so that it is never decoded twice, whoever passes it on.
    """

    __slots__ = ()


def visible_text(document: str) -> str:
    """Return the text that a reader would see: without tags, and with entities decoded.

    Raises:
        DataError: If the document is HTML that cannot be parsed to its end.
    """
    if "&" not in document and "<" not in document:
        return document
    if isinstance(document, Seen):
        return document
    text = _decode(document)
    if text == document:
        return document
    looks_like_markup = "<" in text or ("&" in text and ";" in text)
    return Seen(text) if looks_like_markup else text


def visible_texts(documents: Iterable[str]) -> list[str]:
    """Return the visible text of each document."""
    return list(map(visible_text, documents))


def _decode(document: str) -> str:
    """Parse a document that is HTML. In any other, decode only the entities."""
    if "&#" in document:
        document = join_surrogates(document)
    if is_html(document):
        return _text_of_html(document)
    return _ENTITY.sub(_decode_entity, document)


def _decode_entity(entity: re.Match[str]) -> str:
    """Return the character that an entity stands for. An unknown entity stays as it is."""
    return html.unescape(entity[0])


def join_surrogates(text: str) -> str:
    """Replace references to the two UTF-16 halves of a character with that character.

    Some programs write an emoji as `&#55357;&#56834;`, which neither XML nor HTML allows.
    """
    return _SURROGATE_REFERENCES.sub(_decode_surrogates, text)


def _decode_surrogates(references: re.Match[str]) -> str:
    """Decode a run of references as UTF-16. A half without its partner becomes U+FFFD."""
    halves = []
    for number in _REFERENCE_NUMBER.findall(references[0].lower()):
        digits = number.lstrip("0")
        code = int(digits[1:], 16) if digits.startswith("x") else int(digits)
        halves.append(chr(code))
    encoded = "".join(halves).encode("utf-16-le", "surrogatepass")
    return encoded.decode("utf-16-le", "replace")


class _VisibleTextCollector:
    """A target for lxml's parser, which calls its methods. It keeps what a browser would show."""

    def __init__(self) -> None:
        """Start without any text."""
        self._parts: list[str] = []
        self._in_hidden_element = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        """Take an opening tag. Twitter shows an emoji as an image whose `alt` is the emoji."""
        self._in_hidden_element = tag in HIDDEN_TAGS
        if tag in BLOCK_TAGS:
            self._parts.append(" ")
        elif tag == "img":
            is_emoji = "emoji" in attributes.get("class", "").lower()
            self._parts.append(attributes.get("alt", "") if is_emoji else " ")

    def end(self, tag: str) -> None:
        """Take a closing tag. Hidden elements have none inside them, so any tag ends one."""
        self._in_hidden_element = False
        if tag in BLOCK_TAGS:
            self._parts.append(" ")

    def data(self, text: str) -> None:
        """Take the text between two tags."""
        if not self._in_hidden_element:
            self._parts.append(text)

    def close(self) -> str:
        """Return the document's text, and be ready for the next document."""
        text = "".join(self._parts)
        self._parts = []
        self._in_hidden_element = False
        return text


class _ThreadState(threading.local):
    """A parser for each thread. One is slow to make, and it holds the text of its document."""

    def __init__(self) -> None:
        """Make this thread's parser."""
        collector = _VisibleTextCollector()
        self.parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)


_THREAD_STATE = _ThreadState()


def _text_of_html(document: str) -> str:
    """Parse an HTML document, and return its visible text."""
    document = escape_stray_brackets(document)
    document = _PARAGRAPH_END.sub(r" \g<0>", document)
    page = b"<body>" + document.encode(errors="replace")

    parser = _THREAD_STATE.parser
    text: str = etree.fromstring(page, parser)
    fatal_errors = parser.error_log.filter_from_fatals()
    if fatal_errors:
        raise DataError(f"a post's HTML cannot be read to its end ({fatal_errors[0].message})")
    return text

"""From a document's HTML and entities to the text that a reader would see."""

import html
import re
import threading
from collections.abc import Iterable, Mapping

from lxml import etree

from microtc_cli.errors import DataError

_BLOCKS = frozenset(
    re.findall(
        r"\w+",
        "address article aside blockquote body br caption center dd div dl dt figcaption figure footer form "
        "h1 h2 h3 h4 h5 h6 header hr iframe li nav ol p pre section table td th title tr ul",
    )
)
_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|mark|q|s|small|span|strike|strong|sub|sup|u|o:p"
_UNSEEN = frozenset(["script", "style"])
_EMPTY = "area|col|embed|img|input|link|meta|param|wbr"
TAGS = frozenset([*_BLOCKS, *_INLINE.split("|"), *_EMPTY.split("|"), "head", "html", "tbody"])

# Only a closing tag, a tag that needs none, or one with an attribute shows HTML: `<3` and `a<b or c>d` are text.
_HTML = re.compile(
    rf"<(?:/(?:{'|'.join(sorted(_BLOCKS | _UNSEEN))}|{_INLINE})\s*+>|(?:br|hr|p|li)\s*+/?>|!--[^<>]*-->"
    r"""|(?:a|br|div|embed|font|hr|iframe|img|p|span)\s++[\w-]++=["'\w])""",
    re.IGNORECASE,
)
_WRAPPED = re.compile(r"\s*+<([a-z][\w:-]*+)[^<>]*+>.*</\1>\s*+", re.IGNORECASE | re.DOTALL)

# A `<` that is not plainly a tag's. An HTML parser would drop all up to the next `>`, or to the end.
_NAME = r"[a-z][\w:.-]*+"
_ATTRIBUTES = (
    r"(?:\s++(?:allowfullscreen|async|checked|controls|defer|disabled|hidden|itemscope|noshade|nowrap|selected)\b(?!=))*+"
    r"""(?:\s++[\w:-]++\s*+(?==)(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>=]++|=){1,200}+)?"""
)
_SURE_TAG = rf"/{_NAME}\s*+>|(?:{'|'.join(sorted(TAGS - {'title', 'iframe'}))}){_ATTRIBUTES}\s*+/?>"
_DOUBTFUL = re.compile(
    rf"<(?!{_SURE_TAG}|(?:!doctype|!\[|\?xml)[^<>]*+>)(?=({_NAME})({_ATTRIBUTES}\s*+/?)>|(!--)|)",
    re.IGNORECASE,
)
_CLOSING = re.compile(rf"</({_NAME})", re.IGNORECASE)
_RAW_TEXT = _UNSEEN | {
    "title",
    "iframe",
    "textarea",
    "plaintext",
    "xmp",
    "noembed",
    "noframes",
}  # they hide tags

_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")
_SURROGATES = re.compile(r"(?:&#0*+(?:5[5-7][0-9]{3}|x0*+d[89a-f][0-9a-f]{2});)++", re.IGNORECASE)


def join_surrogates(text: str) -> str:
    """Some programs write an emoji as references to its two UTF-16 halves, which neither XML nor HTML allows."""

    def characters(references: re.Match[str]) -> str:
        numbers = (number.lstrip("0") for number in re.findall(r"\w+", references[0].lower()))
        units = "".join(
            chr(int(number[1:], 16) if number[0] == "x" else int(number)) for number in numbers
        )
        return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")

    return _SURROGATES.sub(characters, text)


def _protect_text(document: str) -> str:
    """Escapes each `<` that opens no tag. An unknown name is a tag's if it is closed, or has attributes."""
    if not _DOUBTFUL.search(document):
        return document
    closed, last_comment_end = (
        set(map(str.lower, _CLOSING.findall(document))),
        document.rfind("-->"),
    )

    def mend(match: re.Match[str]) -> str:
        name, rest, comment = (match[1] or "").lower(), match[2] or "", match[3]
        is_tag = name in closed or (rest.strip() and name not in _RAW_TEXT)
        return "<" if is_tag or (comment and match.start() < last_comment_end) else "&lt;"

    return _DOUBTFUL.sub(mend, document)


class _Reader:
    """An lxml parser target that keeps what a browser would show."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._hidden = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._hidden = tag in _UNSEEN
        if tag in _BLOCKS:
            self._parts.append(" ")
        elif tag == "img":
            is_emoji = "emoji" in attributes.get("class", "").lower()
            self._parts.append(attributes.get("alt", "") if is_emoji else " ")

    def end(self, tag: str) -> None:
        self._hidden = False
        if tag in _BLOCKS:
            self._parts.append(" ")

    def data(self, text: str) -> None:
        if not self._hidden:
            self._parts.append(text)

    def close(self) -> str:
        text, self._parts, self._hidden = "".join(self._parts), [], False
        return text


class _Parsers(threading.local):
    def __init__(self) -> None:
        self.html = etree.HTMLParser(target=_Reader(), encoding="utf-8", huge_tree=True)


_PARSERS = _Parsers()
_PARAGRAPH_END = re.compile(r"</(?:p|br)>", re.IGNORECASE)


class Seen(str):
    """Text that was decoded and still looks like markup. It is never decoded twice, whoever passes it on."""

    __slots__ = ()


def _decoded(document: str) -> str:
    document = join_surrogates(document) if "&#" in document else document
    if "<" in document and (_HTML.search(document) or _WRAPPED.fullmatch(document)):
        # The parser swallows a closing tag that nothing opened, but these two part words even then.
        page = _PARAGRAPH_END.sub(r" \g<0>", _protect_text(document)).encode(errors="replace")
        text: str = etree.fromstring(b"<body>" + page, _PARSERS.html)
        if fatal := _PARSERS.html.error_log.filter_from_fatals():
            raise DataError(f"a post's HTML cannot be read to its end ({fatal[0].message})")
        return text
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), document)


def visible_text(document: str) -> str:
    if "&" not in document and "<" not in document:
        return document
    if isinstance(document, Seen) or (text := _decoded(document)) == document:
        return document
    return Seen(text) if "<" in text or ("&" in text and ";" in text) else text


def visible_texts(documents: Iterable[str]) -> list[str]:
    return list(map(visible_text, documents))

"""Parsing one XML file safely: no entities, no network, and a bounded size.

An error here gives only the cause. The caller adds the path.
"""

import os
import re
import stat
from contextlib import suppress
from typing import Any

from lxml import etree

from microtc_cli.errors import DataError, warn
from microtc_cli.files import first_bytes
from microtc_cli.formats.markup import join_surrogates
from microtc_cli.system import open_without_waiting

Element = Any  # lxml ships no types

MAX_BYTES = 20_000_000  # a file is parsed whole, so this bounds the memory that one author takes
ENTITIES = "declares XML entities, which are never expanded; remove its DOCTYPE"

# The characters that XML 1.0 forbids, as ranges for a character class.
_CONTROL_CHARACTERS = r"\x00-\x08\x0b\x0c\x0e-\x1f"  # all but tab, line feed and carriage return
_SURROGATES = r"\ud800-\udfff"
_NONCHARACTERS = r"\ufffe\uffff"
NOT_XML = re.compile(f"[{_CONTROL_CHARACTERS}{_SURROGATES}{_NONCHARACTERS}]")

# A forbidden character other than a surrogate, or a reference to one.
_CONTROL_OR_REFERENCE = re.compile(
    rf"""
    [{_CONTROL_CHARACTERS}{_NONCHARACTERS}]
    | &\# (?:
        0* (?: [0-8] | 1[124-9] | 2[0-9] | 3[01] | 6553[45] )   # 0-8, 11, 12, 14-31, 65534, 65535
      | x 0* (?: [0-8bcef] | 1[0-9a-f] | fff[ef] )              # the same in hexadecimal
    ) ;
    """,
    re.IGNORECASE | re.VERBOSE,
)

_SAFE_OPTIONS = {
    "resolve_entities": False,
    "no_network": True,
    "load_dtd": False,
    "remove_comments": True,
    "remove_pis": True,
}
# `huge_tree` lifts libxml2's limit on the length of one text. `MAX_BYTES` takes its place.
_PARSER = etree.XMLParser(huge_tree=True, **_SAFE_OPTIONS)


def read_root(path: str) -> Element:
    """Parse a file, and return its root. Characters that XML forbids are mended if need be.

    Raises:
        DataError: If the file cannot be read, is too large or malformed, or declares entities.
    """
    content = _read_bytes(path)
    try:
        root = _parse(content, _PARSER)
    except DataError:
        mended = _mend_characters(path, content)
        if mended is None:
            raise
        # The mended file is in UTF-8, whatever its declaration says.
        utf8_parser = etree.XMLParser(huge_tree=True, encoding="utf-8", **_SAFE_OPTIONS)
        root = _parse(mended, utf8_parser)
    if declares_entities(root):
        raise DataError(ENTITIES)
    return root


def _read_bytes(path: str) -> bytes:
    """Read a regular file of at most `MAX_BYTES`."""
    try:
        with open(path, "rb", buffering=0, opener=open_without_waiting) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise DataError("not a regular file")
            if status.st_size > MAX_BYTES:
                raise DataError(f"over the size limit of {MAX_BYTES:,} bytes ({status.st_size:,})")
            return file.readall()
    except OSError as error:
        raise DataError(f"cannot be read ({error.strerror})") from None


def _parse(content: bytes, parser: Any) -> Element:
    """Parse XML, and report a syntax error on one line."""
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        cause = " ".join(error.msg.split())
        raise DataError(f"malformed or truncated XML ({cause})") from None


def _mend_characters(path: str, content: bytes) -> bytes | None:
    """Rewrite a file in UTF-8, without the characters and references that XML forbids.

    Returns:
        The new content, or None if there is nothing of this kind to mend.
    """
    original = _decode_malformed(content)
    if original is None:
        return None
    text = join_surrogates(original)
    text, n_controls = _CONTROL_OR_REFERENCE.subn(" ", text)
    if n_controls:
        warn(
            f"{path} holds a control character that XML forbids. It was read as a space.",
            per_file=True,
        )
    return None if text == original else text.encode()


def _decode_malformed(content: bytes) -> str | None:
    """Decode a malformed file in the encoding that a lenient parser finds. None if that fails."""
    lenient_parser = etree.XMLParser(recover=True, **_SAFE_OPTIONS)
    try:
        root = etree.fromstring(content, lenient_parser)
        if root is None:
            return None
        encoding = root.getroottree().docinfo.encoding
        return content.decode(encoding)
    except (etree.XMLSyntaxError, LookupError, UnicodeError):
        return None


def opening(path: str) -> Element | None:
    """Parse only the start of a file, and return the root with its attributes, or else None.

    This is quick, and it identifies the author of a file that cannot be read to its end.
    """
    parser = etree.XMLPullParser(["start"], recover=True, **_SAFE_OPTIONS)
    with suppress(OSError, etree.XMLSyntaxError):
        if os.path.isfile(path):
            parser.feed(first_bytes(path))
    for _, root in parser.read_events():
        return root if _is_decodable(root) else None
    return None


def _is_decodable(element: Element) -> bool:
    """Tell whether an element's name and attributes are text. A lenient parser keeps any bytes."""
    try:
        # lxml decodes them only when they are asked for.
        local_name(element)
        element.items()
    except UnicodeError:
        return False
    return True


def declares_entities(root: Element) -> bool:
    """Tell whether a file's DOCTYPE declares entities, which could expand without bound."""
    dtd = root.getroottree().docinfo.internalDTD
    return dtd is not None and bool(dtd.entities())


def local_name(element: Element) -> str:
    """Return an element's name without its namespace, which lxml writes as `{namespace}name`."""
    return str(element.tag).rpartition("}")[2]


def files_in(folder: os.PathLike[str], suffixes: tuple[str, ...] = (".xml",)) -> list[str]:
    """List the sorted paths of a folder's files with these suffixes, other than hidden files."""
    paths = []
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name.lower()
            if name.endswith(suffixes) and not name.startswith(".") and not entry.is_dir():
                paths.append(entry.path)
    return sorted(paths)

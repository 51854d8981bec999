"""Parsing one XML file: no entities, no network, a bounded size. Errors give the cause; callers add the path."""

import os
import re
import stat
from contextlib import suppress
from typing import Any

from lxml import etree

from microtc_cli.errors import DataError, warn
from microtc_cli.formats.markup import join_surrogates

Element = Any  # lxml ships no types

MAX_BYTES = 20_000_000
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
ENTITIES = "declares XML entities, which are never expanded; remove its DOCTYPE"

_SAFE = {
    "resolve_entities": False,
    "no_network": True,
    "load_dtd": False,
    "remove_comments": True,
    "remove_pis": True,
}
_PARSER = etree.XMLParser(huge_tree=True, **_SAFE)
_CONTROL = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#(?:0*(?:[0-8]|1[124-9]|2[0-9]|3[01]|6553[45])|x0*(?:[0-8bcef]|1[0-9a-f]|fff[ef]));",
    re.IGNORECASE,
)


def _without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NONBLOCK)  # a named pipe would wait for ever


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0, opener=_without_waiting) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise DataError("not a regular file")
            if status.st_size > MAX_BYTES:
                raise DataError(f"over the size limit of {MAX_BYTES:,} bytes ({status.st_size:,})")
            return file.readall()
    except OSError as error:
        raise DataError(f"cannot be read ({error.strerror})") from None


def opening(path: str) -> Element | None:
    """The root element of a file that cannot be read to its end, if that much can be read."""
    parser = etree.XMLPullParser(["start"], recover=True, **_SAFE)
    with suppress(OSError, etree.XMLSyntaxError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                parser.feed(file.read(4096))
    with suppress(UnicodeError):  # what was recovered may be no text
        return next((root for _, root in parser.read_events() if [root.tag, *root.items()]), None)
    return None


def _parse(data: bytes, parser: Any = _PARSER) -> Element:
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise DataError(f"malformed or truncated XML ({' '.join(error.msg.split())})") from None


def _mended(path: str, data: bytes) -> bytes | None:
    """The file in UTF-8 without the characters and references that XML forbids, or None if it has none."""
    try:
        root = etree.fromstring(data, etree.XMLParser(recover=True, **_SAFE))
        written = data.decode(root.getroottree().docinfo.encoding)
    except (etree.XMLSyntaxError, AttributeError, LookupError, UnicodeError):
        return None
    text, controls = _CONTROL.subn(" ", join_surrogates(written))
    if controls:
        warn(
            f"{path} holds a control character that XML forbids. It was read as a space.",
            per_file=True,
        )
    return None if text == written else text.encode()


def read_root(path: str) -> Element:
    data = _read(path)
    try:
        root = _parse(data)
    except DataError:
        if (mended := _mended(path, data)) is None:
            raise
        root = _parse(mended, etree.XMLParser(huge_tree=True, encoding="utf-8", **_SAFE))
    if declares_entities(root):
        raise DataError(ENTITIES)
    return root


def declares_entities(root: Element) -> bool:
    dtd = root.getroottree().docinfo.internalDTD
    return dtd is not None and bool(dtd.entities())


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def files_in(folder: os.PathLike[str], suffixes: tuple[str, ...] = (".xml",)) -> list[str]:
    with os.scandir(folder) as entries:
        named = (
            one
            for one in entries
            if one.name.lower().endswith(suffixes) and not one.name.startswith(".")
        )
        return sorted(entry.path for entry in named if not entry.is_dir())

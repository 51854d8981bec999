"""Parsing one XML file: no entities, no network, a bounded size. Errors give the cause; callers add the path."""

import logging
import os
import re
import stat
from typing import Any

from lxml import etree

from microtc_cli.errors import DataError

log = logging.getLogger(__name__)

Element = Any  # lxml ships no types

MAX_BYTES = 20_000_000

_SAFE = {"resolve_entities": False, "no_network": True, "load_dtd": False, "remove_comments": True, "remove_pis": True}
_PARSER = etree.XMLParser(huge_tree=True, **_SAFE)
_CONTROL = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#(?:0*(?:[0-8]|1[124-9]|2[0-9]|3[01]|6553[45])|x0*(?:[0-8bcef]|1[0-9a-f]|fff[ef]));",
    re.IGNORECASE,
)


def _read(path: str) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise DataError("not a regular file")
        if status.st_size > MAX_BYTES:
            raise DataError(f"too large: {status.st_size:,} bytes, and the size limit is {MAX_BYTES:,}")
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise DataError(f"cannot be read ({error.strerror})") from None


def _opening(data: bytes) -> Element:
    parser = etree.XMLPullParser(["start"], recover=True, **_SAFE)
    fed = 0
    while fed < len(data):
        parser.feed(piece := data[fed : 2 * fed + 128])
        fed += len(piece)
        for _, root in parser.read_events():
            dtd = root.getroottree().docinfo.internalDTD
            if dtd is not None and dtd.entities():
                raise DataError("declares XML entities, which are never expanded; remove its DOCTYPE")
            return root
    return _parse(data)


def read_opening(path: str) -> Element:
    """The root element with its attributes, without parsing the rest."""
    return _opening(_read(path))


def _parse(data: bytes, parser: Any = _PARSER) -> Element:
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise DataError(f"malformed or truncated XML ({' '.join(error.msg.split())})") from None


def _without_controls(data: bytes) -> bytes | None:
    """The file in UTF-8 with a space for each character that XML forbids, or None if it has none."""
    try:
        root = etree.fromstring(data, etree.XMLParser(recover=True, **_SAFE))
        text, count = _CONTROL.subn(" ", data.decode(root.getroottree().docinfo.encoding))
    except (etree.XMLSyntaxError, AttributeError, LookupError, UnicodeError):
        return None
    return text.encode() if count else None


def read_root(path: str) -> Element:
    data = _read(path)
    try:
        root = _parse(data)
    except DataError:
        if (mended := _without_controls(data)) is None:
            raise
        root = _parse(mended, etree.XMLParser(huge_tree=True, encoding="utf-8", **_SAFE))
        log.warning(f"{path} holds a control character that XML forbids. It was read as a space.")
    return root


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def xml_files(folder: os.PathLike[str]) -> list[str]:
    with os.scandir(folder) as entries:
        return sorted(
            entry.path
            for entry in entries
            if entry.name.lower().endswith(".xml") and not entry.name.startswith(".") and not entry.is_dir()
        )

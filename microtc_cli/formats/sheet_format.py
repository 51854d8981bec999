"""The sheet that `microtc sample` writes: its headings, its keys, and how it is recognised.

A spreadsheet rounds long ids, drops leading zeros and turns `3-4` into a date. So each row also has
a key, such as `en_3fa9c2d1e0b7`: the author's language and a hash of their id.
"""

import codecs
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from microtc_cli.data import stable_hash
from microtc_cli.errors import DataError
from microtc_cli.files import first_bytes
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.tables import RawTable, open_table

ORDER = "order"  # the row's place in the random order, which survives sorting
KEY = "key"
POSTS = "posts"
SAMPLED_BY = "sampled_by"  # the name of the column whose groups got equal parts

# The headings of a sheet that are no traits.
SHEET_HEADINGS = (ORDER, KEY, "id", POSTS, SAMPLED_BY)

UNSURE = "?"  # what people write for an author whom they cannot label

# With 48 bits, the keys of 300 rows all differ from those of a million other authors in all but
# one sheet of a million.
_HASH_DIGITS = 12
_KEY = re.compile(rf"(?P<lang>[a-z][\w-]*)_(?P<id_hash>[0-9a-f]{{{_HASH_DIGITS}}})")

_ROWS_SEARCHED_FOR_KEY = 20


class AuthorKey(NamedTuple):
    """The two parts of a key."""

    lang: str
    id_hash: str


def id_hash(author_id: str) -> str:
    """Give the part of a key that stands for the id."""
    return f"{stable_hash(author_id, KEY):016x}"[:_HASH_DIGITS]


def author_key(lang: str, author_id: str) -> str:
    """Make the key of an author's row."""
    return f"{lang}_{id_hash(author_id)}"


def parse_key(cell: str) -> AuthorKey | None:
    """Read a key, or return None if the cell has none."""
    match = _KEY.fullmatch(cell.strip().lower())
    return AuthorKey(match["lang"], match["id_hash"]) if match else None


def ids_of_keys(keys: Iterable[AuthorKey | None], author_ids: Iterable[str]) -> dict[str, str]:
    """Find the ids that some keys stand for, by their hashes."""
    missing = {key.id_hash for key in keys if key}
    id_of_hash = {}
    for author_id in author_ids:
        if not missing:
            break
        hashed = id_hash(author_id)
        if hashed in missing:
            missing.remove(hashed)
            id_of_hash[hashed] = author_id
    return id_of_hash


def sheet_encoding(location: Path | Any, encoding: str | None) -> str | None:
    """Return the stated encoding, which may be the corpus's, unless the file is marked as UTF-8."""
    if isinstance(location, Path) and first_bytes(location, 3) == codecs.BOM_UTF8:
        return None
    return encoding


def open_if_table(location: Path | Any, encoding: str | None) -> RawTable | None:
    """Open a table with a header, or return None and leave the fault to a later reader."""
    try:
        return open_table(location, ReadOptions(encoding=sheet_encoding(location, encoding)))
    except DataError:
        return None


def open_sample_sheet(location: Path | Any, encoding: str | None) -> RawTable | None:
    """Open a table if it has the keys of a sample. Return None for any other file or frame."""
    table = open_if_table(location, encoding)
    position = position_of(table, KEY) if table else None
    if table is None or position is None:
        return None
    first_rows = islice(table.rows([position, None]), _ROWS_SEARCHED_FOR_KEY)
    has_keys = any(parse_key(str(cell)) for _, (cell, _) in first_rows)
    return table if has_keys else None


def position_of(table: RawTable, name: str) -> int | None:
    """Return the position of the first column with a name, or None if there is none."""
    names = [trait_name(heading) for heading in table.headings]
    return names.index(name) if name in names else None


def trait_columns(table: RawTable) -> Sequence[str]:
    """Name a sheet's columns for labels. Those to the right of the posts are the user's notes."""
    names = [trait_name(heading) for heading in table.headings]
    before_posts = names[: position_of(table, POSTS)]
    return [name for name in before_posts if name and name not in SHEET_HEADINGS]

"""Rows that are objects: from JSON, Parquet and data frames.

`json_objects` and the readers in `typed_tables` each give a dict for every row. `find_paths`
chooses the columns of such rows, and `cells_at` reads them. A column is a path of keys, and its
heading joins them with dots: `user.name` is the column of `row["user"]["name"]`.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from microtc_cli.errors import DataError
from microtc_cli.formats.delimited import Rows
from microtc_cli.formats.headings import ANY_ID, ANY_TEXT, AUTHOR_KEYS, heading_key
from microtc_cli.formats.json_stream import json_values
from microtc_cli.formats.label_lists import NULL_CELL, list_as_text
from microtc_cli.formats.networks import CHAT_KEY, FULL_TEXT_HEADINGS

# A function that reads a source from its start. Its rows have at least the given keys, or all
# their keys if it is given None.
Objects = Callable[[Collection[str] | None], Rows]
Steps = tuple[str, ...]  # a path: the keys that lead from a row to a value inside it
Row = dict[str, Any]

# Objects may be nested to any depth, and each may have other keys. These bound the table's size.
_DEEPEST_PATH = 8
_MOST_COLUMNS = 500
_SAMPLED_ROWS = 2000
_SAMPLED_PATHS_PER_ROW = 10 * _MOST_COLUMNS

_LARGEST_EXACT_FLOAT = 2**53  # from here on, a float no longer holds every integer

# What the networks' exports look like. A page from an API has its posts in a list under one of
# these keys.
_PAGE_KEYS = {"data", "statuses", "tweets", "feed", "posts", "records", "orderedItems"}
# A post on a page names its author. Bluesky does so under `post`, and ActivityPub under `actor`.
_KEYS_WITH_AUTHOR = AUTHOR_KEYS | {"post", "actor"}
# An object with one of these keys is an author with their posts. A page may have an `id` too.
_KEYS_OF_NO_PAGE = ANY_ID - {"id"}
# The paths to the whole text of a tweet whose `text` is cut off. The last that is filled wins.
_FULL_TEXT_PATHS = [heading.split(".") for heading in reversed(FULL_TEXT_HEADINGS)]
# What a page has beside its posts, to lead to the next page.
_PAGING_KEYS = {"meta", "cursor", "search_metadata"}


def json_objects(path: Path, encoding: str | None, _keys: Collection[str] | None) -> Rows:
    """Yield the objects of a JSON file, with all their keys."""
    keys_of_pages: set[str] = set()
    for line, value in json_values(path, encoding):
        rows = None
        if type(value) is dict:
            rows = _posts_of_page(value)
            if rows:
                keys_of_pages.update(value)
            elif _is_empty_page(value, keys_of_pages):
                continue
            else:
                rows = _rows_of_saved_frame(value)
        for row in rows or [value]:
            if type(row) is not dict:
                raise DataError(
                    f'{path}, line {line} is no JSON object. A row is {{"id": ..., "text": ...}}.'
                )
            if "text" in row:
                _restore_full_text(row)
            yield line, row


def _posts_of_page(page: Row) -> list[Any] | None:
    """Return the posts of a page from an API, or None if the object is no such page.

    One author with a list of posts looks much the same. But on a page each post names its author,
    and the page names none.
    """
    if _is_chat(page):
        return list(page[CHAT_KEY])
    if _PAGE_KEYS.isdisjoint(page):
        return None
    for key, posts in page.items():
        if key not in _PAGE_KEYS or not _is_list_of_objects(posts):
            continue
        if _has_any_key(posts[0], _KEYS_WITH_AUTHOR) and not _has_any_key(page, _KEYS_OF_NO_PAGE):
            return list(posts)
    return None


def _is_chat(page: Row) -> bool:
    """Tell whether an object is a chat: it names no author, and its messages name theirs."""
    messages = page.get(CHAT_KEY, [])
    if not _is_list_of_objects(messages) or _has_any_key(page, AUTHOR_KEYS):
        return False
    return _has_any_key(messages[0], _KEYS_WITH_AUTHOR | {"fromid"})


def _is_empty_page(page: Row, keys_of_pages: set[str]) -> bool:
    """Tell whether an object is a page without posts, as the last one from an API often is.

    It has an empty list of posts, or lacks the list and has only keys that earlier pages had.
    """
    if _PAGE_KEYS.isdisjoint(page):
        if not keys_of_pages or not keys_of_pages.issuperset(page):
            return False
    elif any(page[key] for key in _PAGE_KEYS.intersection(page)):
        return False
    elif not keys_of_pages:  # it may as well be an author or a post, with an empty list of its own
        return page.keys() <= _PAGE_KEYS | _PAGING_KEYS and not _has_any_key(page, ANY_TEXT)
    return not _has_any_key(page, _KEYS_OF_NO_PAGE)


def _is_list_of_objects(value: Any) -> bool:
    """Tell whether a value is a list that starts with an object."""
    return type(value) is list and len(value) > 0 and type(value[0]) is dict


def _has_any_key(row: Row, keys: Collection[str]) -> bool:
    """Tell whether an object has one of these heading keys, in any spelling."""
    return any(heading_key(key) in keys for key in row)


def _rows_of_saved_frame(columns: Row) -> list[Row] | None:
    """Return the rows of a frame that pandas saved by columns, or None for any other object.

    That is the default of `DataFrame.to_json`: `{"text": {"0": "tea", "1": "rain"}, ...}`.
    """
    first_column = next(iter(columns.values()), None)
    if type(first_column) is not dict or not all(map(str.isdigit, first_column)):
        return None
    for column in columns.values():
        if type(column) is not dict or column.keys() != first_column.keys():
            return None
    rows = []
    for index in first_column:
        rows.append({name: column[index] for name, column in columns.items()})
    return rows


def _restore_full_text(tweet: Row) -> None:
    """Replace the `text` of a tweet with its whole text, if the tweet has that elsewhere."""
    for outer_key, inner_key in _FULL_TEXT_PATHS:
        extension = tweet.get(outer_key)
        if type(extension) is dict and extension.get(inner_key):
            tweet["text"] = extension[inner_key]


def find_paths(objects: Objects, named: Collection[str], familiar: Collection[str]) -> list[Steps]:
    """Choose the paths that are the table's columns, in the order in which they first occur.

    They are the commonest paths of the first rows, and the familiar ones among the rest.

    Args:
        objects: Reads the rows.
        named: The keys of the headings that the user has named. If the first rows lack one, all
            rows are searched for it.
        familiar: The keys of the headings that are kept however rare they are.
    """
    rows = (row for _, row in objects(None))
    uses: Counter[Steps] = Counter()
    for row in islice(rows, _SAMPLED_ROWS):
        uses.update(islice(_paths_in(row), _SAMPLED_PATHS_PER_ROW))
    commonest = {path for path, _ in uses.most_common(_MOST_COLUMNS)}
    paths = [path for path in uses if path in commonest or _path_key(path) in familiar]

    missing_keys = set(named).difference(map(_path_key, paths))
    if missing_keys:
        paths += _search_for_paths(rows, missing_keys)
    return _without_parents(paths)


def _paths_in(row: Row, parent: Steps = ()) -> Iterator[Steps]:
    """Yield the path of each value in an object that is not itself an object with keys."""
    for key, value in row.items():
        path = (*parent, key)
        if type(value) is dict and value and len(path) < _DEEPEST_PATH:
            yield from _paths_in(value, path)
        else:
            yield path


def _path_key(path: Steps) -> str:
    """Return the key of a path's heading."""
    return heading_key(".".join(path))


def _search_for_paths(rows: Iterator[Row], keys: set[str]) -> list[Steps]:
    """Read on until a path has been seen for each of these heading keys, and return the paths."""
    paths = []
    missing_keys = set(keys)
    for row in rows:
        new_paths = [path for path in _paths_in(row) if _path_key(path) in missing_keys]
        paths += new_paths
        missing_keys.difference_update(map(_path_key, new_paths))
        if not missing_keys:
            break
    return paths


def _without_parents(paths: Sequence[Steps]) -> list[Steps]:
    """Drop `user` where there is a `user.name`. It only comes from rows whose `user` is null."""
    parents = {path[:depth] for path in paths for depth in range(len(path))}
    return [path for path in paths if path not in parents]


def cells_at(
    objects: Objects, paths: Sequence[Steps | None], multi_label_paths: Collection[Steps] = ()
) -> Rows:
    """Yield each row's cells at these paths. None, or a missing path, gives an empty cell.

    In the columns of `multi_label_paths`, a list becomes text, and a missing value `NULL_CELL`.
    """
    top_keys = {path[0] for path in paths if path}
    for line, row in objects(top_keys):
        cells = []
        for path in paths:
            if not path:
                cells.append("")
                continue
            value = row
            for key in path:
                value = value.get(key) if type(value) is dict else None
            if type(value) is str:
                cells.append(value)
            elif path in multi_label_paths:
                cells.append(_as_multi_label_cell(value))
            else:
                cells.append(as_cell(value))
        yield line, cells


def _as_multi_label_cell(value: Any) -> Any:
    """Turn a value that is no string into a cell of a multi-label trait."""
    cell = sorted(value, key=str) if isinstance(value, set | frozenset) else as_cell(value)
    if isinstance(cell, list):
        return list_as_text(map(as_cell, cell))
    if cell == "" and not isinstance(value, str):
        return NULL_CELL
    return cell


def as_cell(value: Any) -> Any:
    """Turn a value into the string that a CSV file would have. Lists and objects stay as such."""
    if isinstance(value, str | dict):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")  # a column may hold images or binary ids
    if isinstance(value, list | tuple | np.ndarray):
        return [as_cell(item) if isinstance(item, bytes) else item for item in value]
    if _is_missing(value):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_EXACT_FLOAT:
        return str(int(value))  # pandas makes floats of a column of integers that has a gap
    return str(value)


def _is_missing(value: Any) -> bool:
    """Tell whether a value is None, pandas' NA, NaN or NaT, without importing pandas."""
    if value is None or type(value).__name__ == "NAType":
        return True
    return bool(value != value)  # only NaN and NaT differ from themselves

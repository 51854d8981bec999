"""Rows that are objects: from JSON, Parquet and data frames. A dotted path names a value inside one."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from microtc_cli.errors import DataError, import_extra
from microtc_cli.files import open_text
from microtc_cli.formats.delimited import LONGEST_ROW, Rows, too_long
from microtc_cli.formats.headings import ANY_ID, IDS, heading_key

Objects = Callable[[Collection[str] | None], Rows]  # reads anew, with at least these keys, or all
Steps = tuple[str, ...]

_DEEPEST_PATH, _MOST_HEADINGS, _SAMPLED_ROWS = 8, 500, 2000
_BETWEEN = re.compile(r"[\s\ufeff,\[\]]*+")
_PAGES = {"data", "statuses", "tweets", "feed", "posts", "records", "orderedItems"}
_FULL_TEXTS = {
    "extended_tweet": "full_text",
    "note_tweet": "text",
}  # where a tweet's `text` is cut off

# Numbers stay as they are written, so that an id keeps every digit.
_decode = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda name: None, strict=False
).raw_decode


def _values(path: Path, encoding: str | None) -> Rows:
    """One after another, whether on lines of their own or in an array. Only the current one is in memory."""
    with open_text(path, encoding, None) as file:
        text, start, line, depth, more = "", 0, 1, 0, "yes"
        while more or start < len(text):
            gap = _BETWEEN.match(text, start)[0]  # type: ignore[index]
            start, line = start + len(gap), line + gap.count("\n")
            depth += len(gap) and gap.count("[") - gap.count("]")
            try:
                value, end = _decode(text, start)
            except (json.JSONDecodeError, RecursionError) as error:
                cause = getattr(error, "msg", "nested too deeply")
                cut_short = "Unterminated" in cause or getattr(error, "pos", 0) > len(text) - 12
                if start < len(text) and not (more and cut_short):
                    raise DataError(
                        f"{path}, line {line} is not JSON ({cause}). Each row is an object."
                    ) from None
                if len(text) - start > LONGEST_ROW:
                    raise too_long(path, line) from None
                more = file.read(
                    min(max(len(text) - start, 2**20), LONGEST_ROW + 1 - len(text) + start)
                )
                text, start = text[start:] + more, 0
                continue
            yield line, value
            start, line = end, line + text.count("\n", start, end)
    if depth:
        raise DataError(f"{path} ends inside its array. Copy it again.")


def _inner_rows(row: dict[str, Any]) -> list[Any] | None:
    """Of a page from an API, whose posts name their own authors, or of a frame that pandas saved by columns."""
    for key in _PAGES.intersection(row):
        if type(items := row[key]) is list and items and type(items[0]) is dict:
            own, theirs = ({*map(heading_key, keys)} for keys in (row, items[0]))
            if theirs & {*IDS[0], "post", "actor"} and not own & (ANY_ID - {"id"}):
                return items
    if type(first := next(iter(row.values()), None)) is not dict or not all(
        map(str.isdigit, first)
    ):
        return None
    by_columns = all(
        type(column) is dict and column.keys() == first.keys() for column in row.values()
    )
    return (
        [{name: column[index] for name, column in row.items()} for index in first]
        if by_columns
        else None
    )


def json_objects(path: Path, encoding: str | None, _keys: Collection[str] | None) -> Rows:
    for line, value in _values(path, encoding):
        for row in (type(value) is dict and _inner_rows(value)) or [value]:
            if type(row) is not dict:
                raise DataError(
                    f'{path}, line {line} is no JSON object. A row is {{"id": ..., "text": ...}}.'
                )
            for outer, inner in _FULL_TEXTS.items():
                if type(row.get(outer)) is dict and "text" in row:
                    row["text"] = row[outer].get(inner) or row["text"]
            yield line, row


def parquet_objects(path: Path, keys: Collection[str] | None) -> Rows:
    parquet, arrow = (
        import_extra(name, "Parquet", "parquet") for name in ("pyarrow.parquet", "pyarrow")
    )
    try:
        with parquet.ParquetFile(path) as file:
            names = [name for name in file.schema_arrow.names if keys is None or name in keys]
            batches = file.iter_batches(1024, columns=names, use_threads=False)
            yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
    except (arrow.ArrowException, OSError, UnicodeError) as error:
        raise DataError(f"{path} is not a sound Parquet file ({error}). Copy it again.") from None


def frame_objects(frame: Any, keys: Collection[str] | None) -> Rows:
    """Of pandas or polars. An index with a name is a column."""
    frame = (
        frame.reset_index() if any(getattr(getattr(frame, "index", None), "names", ())) else frame
    )
    if len(set(frame.columns)) < len(frame.columns):
        raise DataError("The frame has several columns of one name. Rename all but one.")
    columns = {
        str(name): frame[name].to_list()
        for name in frame.columns
        if keys is None or str(name) in keys
    }
    return zip(
        count(1),
        (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)),
    )


def _paths(row: dict[str, Any], above: Steps = ()) -> Iterator[Steps]:
    for key, value in row.items():
        if type(value) is dict and value and len(above) < _DEEPEST_PATH - 1:
            yield from _paths(value, (*above, key))
        else:
            yield *above, key


def find_paths(objects: Objects, named: Collection[str], familiar: Collection[str]) -> list[Steps]:
    """The commonest in the first rows. All rows are searched only for a key that was named, and is not there."""
    rows = (row for _, row in objects(None))
    uses = Counter(
        path
        for row in islice(rows, _SAMPLED_ROWS)
        for path in islice(_paths(row), 10 * _MOST_HEADINGS)
    )
    common = {path for path, _ in uses.most_common(_MOST_HEADINGS)}
    found = [path for path in uses if path in common or heading_key(".".join(path)) in familiar]
    missing = set(named) - {heading_key(".".join(path)) for path in found}
    while missing and (row := next(rows, None)) is not None:
        found += (late := [path for path in _paths(row) if heading_key(".".join(path)) in missing])
        missing -= {heading_key(".".join(path)) for path in late}
    parents = {path[:depth] for path in found for depth in range(len(path))}  # null in some rows
    return [path for path in found if path not in parents]


def as_cell(value: Any) -> Any:
    """A string, as a CSV file would have it, or else a list or an object."""
    if isinstance(value, str | list | dict):
        return value
    if isinstance(value, tuple | np.ndarray):
        return list(value)
    if value is None or type(value).__name__ == "NAType" or value != value:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def cells_at(objects: Objects, paths: Sequence[Steps | None]) -> Rows:
    for line, row in objects({path[0] for path in paths if path}):
        cells = []
        for path in paths:
            value = row if path else ""
            for step in path or ():
                value = value.get(step) if type(value) is dict else None
            cells.append(value if type(value) is str else as_cell(value))
        yield line, cells

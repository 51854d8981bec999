"""Rows from tables whose columns have types: Parquet, Arrow and data frames.

Each reader is a `nested.Objects` once it has its source: it gives a dict for every row.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from microtc_cli.errors import DataError, import_extra
from microtc_cli.files import first_bytes
from microtc_cli.formats.delimited import Rows

ARROW_FILE_START = b"ARROW1"  # a stream, which is Arrow's other format, has no such mark

_BATCH_SIZE = 1024  # the rows that are Python objects at one time

# Reads a table from its start, as record batches that have at least the named columns.
_Batches = Callable[[list[str]], Iterable[Any]]


def parquet_objects(path: Path, keys: Collection[str] | None) -> Rows:
    """Yield the rows of a Parquet file, numbered from 1. Only the columns in `keys` are read."""
    parquet = import_extra("pyarrow.parquet", "Parquet", "parquet")
    try:
        with parquet.ParquetFile(path) as file:

            def batches(names: list[str]) -> Any:
                """Read these columns, a few rows at a time."""
                return file.iter_batches(_BATCH_SIZE, columns=names, use_threads=False)

            yield from enumerate(_arrow_rows(file.schema_arrow, batches, keys), 1)
    except _arrow_errors() as error:
        raise DataError(f"{path} is not a sound Parquet file ({error}). Copy it again.") from None


def arrow_objects(path: Path, keys: Collection[str] | None) -> Rows:
    """Yield the rows of an Arrow file or stream, numbered from 1, with the columns in `keys`."""
    arrow = import_extra("pyarrow", "An Arrow file", "parquet")
    is_stream = not first_bytes(path).startswith(ARROW_FILE_START)
    open_reader = arrow.ipc.open_stream if is_stream else arrow.ipc.open_file

    def batches(_names: list[str]) -> Iterator[Any]:
        """Read the batches as they were written."""
        with arrow.memory_map(str(path)) as file:
            reader = open_reader(file)
            stored = reader
            if not is_stream:
                stored = map(reader.get_batch, range(reader.num_record_batches))
            for batch in stored:
                batch.validate(full=True)  # Arrow trusts the offsets in a file, even a damaged one
                yield batch

    try:
        with arrow.memory_map(str(path)) as file:
            schema = open_reader(file).schema
        yield from enumerate(_arrow_rows(schema, batches, keys), 1)
    except _arrow_errors() as error:
        raise DataError(f"{path} is not a sound Arrow file ({error}). Copy it again.") from None


def _arrow() -> Any:
    """Import pyarrow."""
    return import_extra("pyarrow", "An Arrow table", "parquet")


def _arrow_errors() -> tuple[type[Exception], ...]:
    """List what pyarrow raises for a damaged file, or for a date that Python cannot hold."""
    return _arrow().ArrowException, OSError, UnicodeError, OverflowError


def _arrow_rows(
    schema: Any, batches: _Batches, keys: Collection[str] | None
) -> Iterator[dict[str, Any]]:
    """Yield the rows of an Arrow table, with what its metadata adds: an index and class names."""
    names = [name for name in schema.names if keys is None or name in keys]
    names = names or schema.names[:1]  # some column must tell how many rows there are
    class_names = _class_names(schema)
    indexes = {name: iter(numbers) for name, numbers in _range_indexes(schema, batches).items()}
    for stored in batches(names):
        for start in range(0, stored.num_rows, _BATCH_SIZE):
            batch = stored.slice(start, _BATCH_SIZE)
            columns = {}
            for name, numbers in indexes.items():
                columns[name] = list(islice(numbers, batch.num_rows))
            for name, column in zip(batch.schema.names, batch.columns, strict=True):
                if name in names:
                    columns[name] = _python_values(column, class_names.get(name))
            yield from _rows_of_columns(columns)


def _rows_of_columns(columns: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    """Turn columns of equal length into a dict for each row."""
    values_by_row = zip(*columns.values(), strict=True)
    return (dict(zip(columns, values, strict=True)) for values in values_by_row)


def _python_values(column: Any, class_names: list[str] | None) -> list[Any]:
    """Turn an Arrow array into a list. If it holds the numbers of classes, give their names."""
    plain_type = _without_nanoseconds(column.type)
    if plain_type != column.type:
        column = column.cast(plain_type, safe=False)
    values: list[Any] = column.to_pylist()
    if class_names:
        return [_class_name(value, class_names) for value in values]
    return values


def _without_nanoseconds(data_type: Any) -> Any:
    """Return a type whose times are in microseconds, since only pandas can hold finer ones."""
    arrow = _arrow()
    types = arrow.types
    if types.is_struct(data_type):
        fields = [field.with_type(_without_nanoseconds(field.type)) for field in data_type]
        return arrow.struct(fields)
    if types.is_list(data_type) or types.is_large_list(data_type):
        item_type = _without_nanoseconds(data_type.value_type)
        return data_type if item_type == data_type.value_type else arrow.large_list(item_type)
    if getattr(data_type, "unit", None) != "ns":
        return data_type
    if types.is_timestamp(data_type):
        return arrow.timestamp("us", data_type.tz)
    return arrow.duration("us") if types.is_duration(data_type) else arrow.time64("us")


def _metadata(schema: Any, library: bytes, *keys: str) -> Any:
    """Look up a value in the JSON that a library keeps in a schema. None if there is none."""
    try:
        value = json.loads(schema.metadata[library])
        for key in keys:
            value = value[key]
    except (KeyError, TypeError, ValueError, RecursionError):
        return None
    return value


def _class_names(schema: Any) -> dict[str, list[str]]:
    """Find the names of each column's classes, in a table that Hugging Face's `datasets` saved."""
    features = _metadata(schema, b"huggingface", "info", "features")
    if not isinstance(features, dict):
        return {}
    names_by_column = {}
    for column, feature in features.items():
        if isinstance(feature, dict):
            feature = feature.get("feature", feature)  # a column of lists describes its items
        if isinstance(feature, dict) and isinstance(feature.get("names"), list):
            names_by_column[column] = [str(name) for name in feature["names"]]
    return names_by_column


def _class_name(value: Any, names: list[str]) -> Any:
    """Name a class, or each class in a list. A negative number means that there is no label."""
    if isinstance(value, list):
        return [_class_name(item, names) for item in value]
    if type(value) is not int or value >= len(names):
        return value
    return names[value] if value >= 0 else None


def _range_indexes(schema: Any, batches: _Batches) -> dict[str, range]:
    """Find a named index of evenly spaced numbers, for which pandas saves no column."""
    described = _metadata(schema, b"pandas", "index_columns")
    try:
        [index] = described
        name = index["name"]
        numbers = range(index["start"], index["stop"], index["step"])
        n_numbers = len(numbers)
    except (KeyError, TypeError, ValueError, OverflowError):
        return {}
    if name is None or name in schema.names:
        return {}
    # A table that was filtered keeps its metadata, which then describes other rows.
    n_rows = sum(batch.num_rows for batch in batches(schema.names[:1]))
    return {str(name): numbers} if n_rows == n_numbers else {}


def frame_objects(frame: Any, keys: Collection[str] | None) -> Rows:
    """Iterate over the rows of a pandas or polars frame, or an Arrow table, numbered from 1.

    Only the columns in `keys` are read. An index that has a name counts as a column.
    """
    is_arrow = hasattr(type(frame), "column_names")
    if not is_arrow:
        frame = _with_index_as_columns(frame)
    names = frame.column_names if is_arrow else frame.columns
    if len(set(names)) < len(names):
        raise DataError("The frame has several columns of one name. Rename all but one.")
    if is_arrow:
        return enumerate(_arrow_rows(frame.schema, partial(_batches_in_memory, frame), keys), 1)

    columns = {}
    for name in names:
        if keys is None or str(name) in keys:
            columns[str(name)] = frame[name].to_list()
    return enumerate(_rows_of_columns(columns), 1)


def _batches_in_memory(table: Any, _names: list[str]) -> Any:
    """Return the batches of an Arrow table, or a record batch as its own only batch."""
    return table.to_batches() if hasattr(table, "to_batches") else [table]


def _with_index_as_columns(frame: Any) -> Any:
    """Make a column of each level of the index that has a name, and is no column already."""
    level_names = getattr(getattr(frame, "index", None), "names", ())  # polars has no index
    levels = [
        level
        for level, name in enumerate(level_names)
        if name is not None and name not in frame.columns
    ]
    return frame.reset_index(levels, allow_duplicates=True) if levels else frame

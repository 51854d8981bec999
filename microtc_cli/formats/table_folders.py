"""What the tables in a folder are: one corpus, its shards, or nothing beside its author files."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from microtc_cli.data import Layout
from microtc_cli.errors import DataError, Option, abridged, warn
from microtc_cli.formats.folders import AuthorFolder
from microtc_cli.formats.headings import ANY_TEXT, AUTHOR_KEYS, NESTED_AUTHOR_KEYS
from microtc_cli.formats.json_stream import holds_json
from microtc_cli.formats.options import ReadOptions, heading_keys
from microtc_cli.formats.places import TRUTH_NAMES, real_path
from microtc_cli.formats.tables import is_table, open_table

# What Hugging Face's `datasets` saves beside its tables.
_METADATA_NAMES = ("dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json")

# As Spark, Dask and `datasets` name their shards: `part-00003`, `part.3`, `train-00003-of-00008`.
_SHARD_NAME = re.compile(r"(?:^|[-_.])(?:part|shard|chunk)[-_.]?\d|\d-of-\d", re.IGNORECASE)
_NUMBER_OR_HASH = re.compile(r"[0-9a-f]{16}|\d+")

# The names of text files that come with a corpus, such as `Corpus-Licence-Terms.txt`.
_DOCUMENT_NAME = re.compile(
    r"(?<![a-z])(?:licen[cs]e|readme|citation|changelog|copying|copyright)(?![a-z])", re.IGNORECASE
)

# Beside a table of posts, this many text files are notes. More of them are the authors.
_MOST_NOTES = 3

# A run and a sheet have a column `posts`, and may have been saved among the authors' files.
_HEADINGS_OF_OUTPUTS = ({"id", "lang", "posts"}, {"order", "key", "posts"})

_TABLES_OPENED = 5  # enough to see what a folder's tables are like


def tables_in(folder: Path, options: ReadOptions) -> list[Path]:
    """List a folder's tables, without its truth.

    If no file is named like a table, those that hold JSON count, such as `RC_2015-01.zst`.
    """
    files = []
    for name in sorted(os.listdir(folder)):
        is_hidden = name.startswith((".", "~$"))  # the second is Excel's lock on an open workbook
        is_author_file = name.lower().endswith((".txt", ".xml"))
        if not (is_hidden or is_author_file or name.lower() in (*TRUTH_NAMES, *_METADATA_NAMES)):
            files.append(folder / name)
    if options.truth:
        truth = real_path(options.truth)
        files = [path for path in files if real_path(path) != truth]
    tables = [path for path in files if is_table(path)]
    return tables or [path for path in files if _is_json(path, options.encoding)]


def _is_json(path: Path, encoding: str | None) -> bool:
    """Tell whether a path is a file of JSON. It may be anything, such as an image."""
    try:
        return path.is_file() and holds_json(path, encoding)
    except (DataError, OSError):
        return False


def without_stray_texts(
    folders: Sequence[AuthorFolder], tables: Sequence[Path], options: ReadOptions, layout: Layout
) -> Sequence[AuthorFolder]:
    """Return the folders of text files, or none if those files only come with the real corpus.

    Args:
        folders: The text files that could be authors.
        tables: The tables in the corpus's own folder.
        options: The read options.
        layout: The layout of a model's training corpus.
    """
    names = [os.path.basename(file) for folder in folders for file in folder.files]
    if all(_DOCUMENT_NAME.search(name) for name in names):
        return []
    if not tables:
        return folders

    text_keys = ANY_TEXT | heading_keys([*options.text, *layout.text_headings])
    has_posts = _any_has_heading(tables, text_keys, options)
    are_few = len(names) <= max(len(tables), _MOST_NOTES)
    if options.id_from_file or (has_posts and are_few):
        warn(f"These files are skipped, as the posts are in tables: {abridged(names)}.")
        return []
    if has_posts or len(names) < len(tables):
        skipped = abridged(path.name for path in tables)
        warn(f"These tables are skipped, as the posts are in text files: {skipped}.")
    return folders


def are_shards(tables: Sequence[Path], options: ReadOptions) -> bool:
    """Tell whether tables are the parts of one, so that neither `train` and `test` nor people mix.

    Their names must differ only in numbers. `user1.csv` and `user2.csv` do so too, so they must
    also be named as shards are, or it must be plain who wrote each row.
    """
    patterns = {_NUMBER_OR_HASH.sub("0", path.name) for path in tables}
    if len(patterns) != 1:
        return False
    if options.names_the_authors or _SHARD_NAME.search(tables[0].name):
        return True
    return _any_has_heading(tables, AUTHOR_KEYS | NESTED_AUTHOR_KEYS, options)


def _any_has_heading(tables: Sequence[Path], keys: Collection[str], options: ReadOptions) -> bool:
    """Tell whether one of the first tables has one of these headings, and is no run or sheet."""
    for path in tables[:_TABLES_OPENED]:
        try:
            headings = heading_keys(open_table(path, options).headings)
        except DataError:
            continue
        is_output = any(headings >= output for output in _HEADINGS_OF_OUTPUTS)
        if not is_output and not headings.isdisjoint(keys):
            return True
    return False


def several_tables(folder_name: str, tables: Sequence[Path]) -> DataError:
    """Make the error for a folder of tables that are not plainly the shards of one."""
    names = abridged(path.name for path in tables)
    return DataError(
        f"{folder_name} has several tables: {names}. If each holds one author's posts, use ",
        Option("id_from_file", value=True),
        ". Otherwise name the table to read, or each of several to pool them.",
    )

"""Datasets and configs, from paths and from the forms that a notebook has them in."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from microtc_cli.data import Dataset, Layout, concatenate
from microtc_cli.editions import CUSTOM, Edition
from microtc_cli.errors import UsageError
from microtc_cli.formats.column_choice import only_trait
from microtc_cli.formats.corpus import read_corpus
from microtc_cli.formats.corpus_stream import stream_authors
from microtc_cli.formats.corpus_truth import read_truth
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.options import ReadOptions, as_names
from microtc_cli.formats.places import real_path
from microtc_cli.formats.pooling import pool, short_names
from microtc_cli.formats.sources import Source, open_source
from microtc_cli.model.configfile import ConfigFile
from microtc_cli.run_table import RunTable

PathLike = str | os.PathLike[str]
Names = str | Sequence[str]
AnyConfig = ConfigFile | PathLike | Mapping[str, Any] | None

# Seeds and counts are handed to C code as 32-bit integers.
_LARGEST_WHOLE_NUMBER = 2**31 - 1


def read(
    path: PathLike | Sequence[PathLike | Any] | Any,
    *,
    id: str | None = None,
    no_id: bool = False,
    id_from_file: bool = False,
    text: str | Sequence[str] | None = None,
    split: str | None = None,
    columns: Names | None = None,
    trait: Names = (),
    numeric: Names = (),
    multi_label: Names = (),
    categorical: Names = (),
    keep_na: bool = False,
    truth: PathLike | None = None,
    lang: Names | None = None,
    folders: str | None = None,
    edition: str | int | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read a corpus, with its labels if it has any.

    The keywords are the command line's options. Where one takes several names, a string will do
    for a single name.

    Args:
        path: A table, a folder of author files, a pandas or polars frame, or an Arrow table. A
            list of them is pooled, and the column `corpus` then says where each author came from.
        id: The heading of the authors' ids. By default a usual one, such as `author` or `user`.
        no_id: Take each row for an author, even if the table has a column of ids.
        id_from_file: Take each table of a folder for one author, whose id is its name.
        text: The heading of the posts. By default a usual one, such as `text` or `tweet`. With a
            list, such as `["title", "body"]`, those cells make one post.
        split: The text between the posts of one cell. By default a cell is one post.
        columns: The headings of a table, or the traits of a truth file, that has no header.
        trait: The traits to read. By default every column with one value for each author is a
            label, and if there are several, `train` asks which one is meant.
        numeric: The traits that are numbers.
        multi_label: The traits in which an author has any number of labels, listed as in `a,b`.
            A blank cell means none of them, and `NA` or null means not labelled.
        categorical: The traits whose cells are classes, though they look like numbers or lists.
        keep_na: Take `NA`, `null` and the like for classes, and not for missing labels.
        truth: A file with ids and labels, if the labels are not with the authors.
        lang: The languages to read from a folder, or the language of a table.
        folders: The name of the trait, if the corpus has a folder for each of its classes.
        edition: The year of a PAN edition. By default the labels tell it.
        encoding: The encoding of tables, text files and the truth. By default UTF-8.

    Returns:
        A Dataset with `ids`, `langs`, `texts`, `labels[trait]` and `columns[name]`, sorted by
        language and id.

    Raises:
        FileNotFoundError: If a path does not exist.
        TypeError: If `path` is neither a path nor a data frame.
        ValueError: If the corpus has faults, or does not fit the options. Also if each row would
            be an author, while another column seems to say who wrote it.
    """
    options = ReadOptions(
        id=id,
        no_id=no_id,
        id_from_file=id_from_file,
        text=as_names(text),
        split=split,
        columns=columns,
        trait=trait,
        numeric=numeric,
        multi_label=multi_label,
        categorical=categorical,
        keep_na=keep_na,
        truth=None if truth is None else Path(truth),
        lang=lang or (),
        folders=folders,
        edition=None if edition is None else str(edition),
        encoding=encoding,
    )
    corpora = path if isinstance(path, list | tuple) else [path]
    if not corpora:
        raise UsageError("The list of corpora is empty.")
    locations = [as_location(corpus) for corpus in corpora]
    return read_corpora(locations, options, every_column=True)


def read_corpora(
    locations: Sequence[Path | Any],
    options: ReadOptions,
    other_columns: Sequence[str] = (),
    *,
    every_column: bool = False,
) -> Dataset:
    """Read labelled corpora, and pool them.

    Args:
        locations: Paths or data frames.
        options: How to read each of them.
        other_columns: Columns to read that are no traits. See `grouping_columns`.
        every_column: Read every column that describes the authors, and accept a corpus without
            labels. Otherwise it must be plain which columns are the traits.
    """
    names = corpus_names(locations)
    corpora = []
    for location in locations:
        source = open_source(location, options)
        corpora.append(read_corpus(source, other_columns=other_columns, every_column=every_column))
    return pool(corpora, names)


def read_truths(
    locations: Sequence[Path | Any],
    options: ReadOptions,
    runs: Collection[RunTable],
    other_columns: Sequence[str] = (),
) -> Dataset:
    """Read the labels that runs are scored against, without posts, and pool them.

    Args:
        locations: Truth files, labelled corpora or data frames.
        options: How to read each of them.
        runs: At least one run. Their traits choose a table's columns, and the first run's heading
            for ids is looked for in the truth too.
        other_columns: Columns to read that are no traits. See `grouping_columns`.
    """
    names = corpus_names(locations)
    first_run = next(iter(runs))
    truths = []
    for location in locations:
        source = open_source(location, options, first_run.layout)
        truths.append(read_truth(source, runs, other_columns=other_columns))
    return pool(truths, names)


def open_unlabelled(
    location: Path | Any, options: ReadOptions, layout: Layout, edition: Edition
) -> Source:
    """Open authors without labels, who may be laid out as a model's training corpus was.

    Args:
        location: A path or a data frame.
        options: How to read it. These come before the layout.
        layout: The layout of the training corpus.
        edition: The model's edition. A column that is named after one of its traits holds no ids.

    Returns:
        A source for `stream_authors` or `pool_unlabelled`.
    """
    remembered_layout = replace(layout, not_ids=(*layout.not_ids, *edition.names))
    # Here `trait` and `edition` describe the answers that are wanted, and not the corpus.
    corpus_options = replace(options, trait=(), edition=None)
    source = open_source(location, corpus_options, remembered_layout)
    source.check_has_posts()
    return source


def pool_unlabelled(
    sources: Sequence[Source], fallback_lang: str | None = None, *, columns: Sequence[str] = ()
) -> Dataset:
    """Read whole corpora without their labels, and pool them.

    Args:
        sources: From `open_unlabelled`.
        fallback_lang: The language of posts that do not say theirs.
        columns: The columns to carry along, as for `stream_authors`. Every corpus must have them.
    """
    names = corpus_names([source.location for source in sources])
    corpora = []
    for source in sources:
        batches = list(stream_authors(source, fallback_lang, columns=columns))
        corpora.append(concatenate(batches))
    return pool(corpora, names)


def grouping_columns(group: str | None = None, by: Names = ()) -> list[str]:
    """List the columns that the options `group` and `by` name."""
    names = [group, *as_names(by)]
    return [trait_name(name) for name in names if name]


def with_chosen_traits(data: Dataset, other_columns: Sequence[str] = ()) -> Dataset:
    """Keep as labels only the traits that a command would learn from the same corpus.

    Without `trait=`, `read` takes every column of a table for a label. As on the command line,
    the traits are then those that `numeric=`, `multi_label=` or `categorical=` named, or else the
    only column that remains. The other labels become plain columns.

    Args:
        data: A dataset from `read`.
        other_columns: Columns that are no traits. See `grouping_columns`.

    Raises:
        DataError: If several columns remain, or none.
    """
    unchosen = [name for name in data.labels if name in data.unchosen_traits]
    if not unchosen:
        return data
    demoted = set(unchosen)
    if not data.requested_traits:
        demoted.remove(only_trait(data.name, unchosen, other_columns))

    labels = {}
    columns = dict(data.columns)
    for name, column in data.labels.items():
        if name in demoted:
            columns[name] = column
        else:
            labels[name] = column
    edition = data.edition
    if edition.name == CUSTOM:
        traits = tuple(trait for trait in edition.traits if trait.name not in demoted)
        edition = replace(edition, traits=traits)
    return replace(data, labels=labels, columns=columns, edition=edition, unchosen_traits=())


def corpus_names(locations: Sequence[Path | Any]) -> list[str]:
    """Give each corpus of a pool a short name of its own, and refuse one that is named twice.

    The names can become part of the authors' ids, so they come from the real paths.
    """
    paths = []
    for number, location in enumerate(locations, start=1):
        is_frame = not isinstance(location, Path)
        paths.append(Path(f"frame-{number}") if is_frame else real_path(location))
    if len(set(paths)) < len(paths):
        raise UsageError("One corpus is named twice. Name each once.")
    return short_names(paths)


def as_location(given: Any) -> Path | Any:
    """Check that an argument is an existing path or a data frame, and make a string a Path."""
    if isinstance(given, str | os.PathLike):
        os.stat(given)  # a missing file is a FileNotFoundError, as everywhere in Python
        return Path(given)
    if hasattr(type(given), "collect") and hasattr(type(given), "collect_schema"):
        return given.collect()  # a polars LazyFrame, whose query is to run only once
    if not hasattr(given, "columns") or isinstance(given, Dataset):
        raise TypeError(f"A corpus is a path or a data frame, not {type(given).__name__}.")
    return given


def as_dataset(given: Any) -> Dataset:
    """Check that an argument is a Dataset."""
    if not isinstance(given, Dataset):
        raise TypeError(f"The data must come from read(), and is {type(given).__name__}.")
    return given


def as_config(given: AnyConfig) -> ConfigFile:
    """Make a config from a dict or the path of a TOML file. None gives the default."""
    if isinstance(given, ConfigFile):
        return given
    if given is None or isinstance(given, Mapping):
        return ConfigFile.parse(given or {})
    return ConfigFile.read(Path(given))


def check_whole(name: str, value: object, least: int) -> None:
    """Refuse an argument that is no whole number, is below `least`, or is absurdly large."""
    if not hasattr(value, "__index__") or not least <= value.__index__() <= _LARGEST_WHOLE_NUMBER:
        raise UsageError(f"{name} cannot be {value!r}. Use a whole number, {least} or more.")

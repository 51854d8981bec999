"""Datasets and configs, from paths and from what a notebook has them in."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from microtc_cli.data import Dataset, Label
from microtc_cli.errors import UsageError
from microtc_cli.formats.corpus import Corpus
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.pooling import pool, short_names
from microtc_cli.model.configfile import ConfigFile

PathLike = str | os.PathLike[str]
Names = str | Sequence[str]
AnyConfig = ConfigFile | PathLike | Mapping[str, Any] | None


class _Labels(list[Label | None]):
    """Has a name as a pandas Series does, so that a model fitted on it knows its trait."""

    name = ""


def as_source(given: Any) -> Path | Any:
    if isinstance(given, str | os.PathLike):
        os.stat(given)  # a missing file is a FileNotFoundError, as everywhere in Python
        return Path(given)
    if not hasattr(given, "columns") or isinstance(given, Dataset):
        raise TypeError(f"A corpus is a path or a data frame, not {type(given).__name__}.")
    return given


def as_dataset(given: Any) -> Dataset:
    if not isinstance(given, Dataset):
        raise TypeError(f"The data must come from read(), and is {type(given).__name__}.")
    return given


def as_config(given: AnyConfig) -> ConfigFile:
    if given is None or isinstance(given, Mapping):
        return ConfigFile.parse(given or {})
    return given if isinstance(given, ConfigFile) else ConfigFile.read(Path(given))


def check_whole(name: str, value: object, least: int) -> None:
    if not hasattr(value, "__index__") or not least <= value.__index__() < 2**31:
        raise UsageError(f"{name} cannot be {value!r}. Use a whole number, {least} or more.")


def corpus_names(sources: Sequence[Path | Any]) -> list[str]:
    paths = [
        one if isinstance(one, Path) else Path(f"frame-{number}")
        for number, one in enumerate(sources, 1)
    ]
    if len({path.resolve() for path in paths}) < len(paths):
        raise UsageError("One corpus is named twice. Name each once.")
    return short_names(paths)


def read_corpora(sources: Sequence[Path | Any], selection: ReadOptions) -> Dataset:
    names = corpus_names(sources)
    return pool([Corpus(source, selection).read() for source in sources], names)


def read(
    path: PathLike | Sequence[PathLike | Any] | Any,
    *,
    id: str | None = None,
    no_id: bool = False,
    text: str | None = None,
    split: str | None = None,
    columns: Names | None = None,
    trait: Names = (),
    numeric: Names = (),
    categorical: Names = (),
    keep_na: bool = False,
    truth: PathLike | None = None,
    lang: Names | None = None,
    folders: str | None = None,
    edition: str | int | None = None,
    encoding: str | None = None,
) -> Dataset:
    """A table, a folder or a data frame, or a list of them pooled. The keywords are the command line's options."""
    truth_path, year = (
        None if truth is None else Path(truth),
        None if edition is None else str(edition),
    )
    chosen = ReadOptions(
        lang or (),
        trait,
        numeric,
        categorical,
        truth_path,
        year,
        columns,
        id,
        no_id,
        text,
        split,
        keep_na,
    )
    selection = replace(chosen, folders=folders, encoding=encoding, kept=None)
    if not (sources := list(map(as_source, path if isinstance(path, list | tuple) else [path]))):
        raise UsageError("The list of corpora is empty.")
    data, labels = read_corpora(sources, selection), {}
    for name, column in data.labels.items():
        labels[name] = _Labels(column)
        labels[name].name = name
    return replace(data, labels=labels)

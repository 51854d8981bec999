"""Scoring runs against the truth."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from microtc_cli.api.evaluation import Evaluation
from microtc_cli.api.inputs import (
    Names,
    PathLike,
    as_location,
    check_whole,
    grouping_columns,
    read_truths,
)
from microtc_cli.data import Dataset
from microtc_cli.editions import CUSTOM
from microtc_cli.errors import Option, UsageError, abridged
from microtc_cli.evaluation.metrics import TITLES
from microtc_cli.evaluation.scores import score_runs
from microtc_cli.formats.label_lists import check_classes_are_no_lists
from microtc_cli.formats.options import ReadOptions, as_names
from microtc_cli.formats.pooling import short_names
from microtc_cli.formats.run_reading import read_run
from microtc_cli.run_table import RunTable

Run = RunTable | PathLike


class Scoring(NamedTuple):
    """How runs are to be scored. See `evaluate` for the meanings."""

    score: str | None
    by: list[str]
    seed: int

    @classmethod
    def checked(cls, truth: Dataset, score: str | None, by: Names, seed: int) -> "Scoring":
        """Check the user's arguments against the truth."""
        if score is not None and score not in TITLES:
            raise UsageError(
                f"There is no score {score!r}. Choose ",
                Option("score"),
                f" from {abridged(TITLES)}.",
            )
        check_whole("seed", seed, 0)
        columns = grouping_columns(by=by)
        for name in columns:
            truth.column(name, "by")
        return cls(score, columns, seed)

    def evaluate(
        self,
        runs: Mapping[str, Sequence[RunTable]],
        truth: Dataset,
        groups: Sequence[object] | None = None,
    ) -> Evaluation:
        """Score runs, each of which has a table of answers for every repeat.

        With `groups`, which has a value for each row of the truth, intervals and tests count those.
        """
        result = score_runs(runs, truth, self.score, self.by, self.seed, groups)
        return Evaluation.from_result(result)


def evaluate(
    runs: Run | Sequence[Run] | Mapping[str, Run],
    truth: Dataset | PathLike | Sequence[PathLike | Any] | Any,
    *,
    score: str | None = None,
    by: Names = (),
    seed: int = 0,
    no_header: bool = False,
    id: str | None = None,
    no_id: bool = False,
    id_from_file: bool = False,
    text: str | Sequence[str] | None = None,
    columns: Names | None = None,
    trait: Names = (),
    numeric: Names = (),
    multi_label: Names = (),
    categorical: Names = (),
    keep_na: bool = False,
    folders: str | None = None,
    edition: str | int | None = None,
    encoding: str | None = None,
) -> Evaluation:
    """Score runs against the truth, rank them, and test their differences.

    Of a table's columns, only those that were asked for or that a run answers are scored. The
    keywords from `id` on say how to read a run or a truth that is given as a path or a frame.

    Args:
        runs: Predictions, or the path of a table or folder of answers. Several go in a list, or
            in a dict by their names.
        truth: A labelled Dataset, or a truth file, labelled corpus or data frame to read. A list
            of those is pooled.
        score: What ranks and compares the runs: "accuracy", "macro-f1" or "macro-recall". By
            default the ranking of the truth's edition of PAN, or else the mean accuracy.
        by: Columns or traits of the truth. Each of their values is also scored on its own.
        seed: Seeds the bootstrap and the randomisation tests.
        no_header: The files of the runs have only answers, with a line for each row of the truth.
        id: The heading of the authors' ids.
        no_id: Take each row for an author.
        id_from_file: Take each table of a folder for one author, whose id is its name.
        text: The heading of the posts, if the truth is a corpus.
        columns: The headings of a table, or the traits of a truth file, that has no header.
        trait: The traits to score.
        numeric: The traits that are numbers.
        multi_label: The traits in which an author has any number of labels.
        categorical: The traits whose cells are classes, though they look like lists.
        keep_na: Take `NA`, `null` and the like for classes, and not for missing labels.
        folders: The name of the trait, if the truth is a corpus with a folder for each class.
        edition: The year of a PAN edition. By default the labels tell it.
        encoding: The encoding of tables and truth files. By default UTF-8.

    Returns:
        An Evaluation, which prints as tables.

    Raises:
        ValueError: If a run or the truth cannot be read, or they have nothing in common.
    """
    reading = ReadOptions(
        id=id,
        no_id=no_id,
        id_from_file=id_from_file,
        text=as_names(text),
        columns=columns,
        trait=trait,
        numeric=numeric,
        multi_label=multi_label,
        categorical=categorical,
        keep_na=keep_na,
        folders=folders,
        edition=None if edition is None else str(edition),
        encoding=encoding,
    )
    if isinstance(truth, Dataset):
        reading = replace(reading, multi_label=truth.edition.multi_label)
        if no_header and not reading.named_traits:
            reading = replace(reading, trait=list(truth.labels))
    if no_header:
        reading = by_row(reading)
    named_runs = runs if isinstance(runs, Mapping) else by_name(runs, "run")
    tables = {
        name: run
        if isinstance(run, RunTable)
        else read_run(as_location(run), reading, no_header=no_header)
        for name, run in named_runs.items()
    }
    if not tables:
        raise UsageError("There are no runs to score.")
    if not isinstance(truth, Dataset):
        truths = truth if isinstance(truth, list | tuple) and truth else [truth]
        locations = [as_location(location) for location in truths]
        truth = read_truths(locations, reading, tables.values(), grouping_columns(by=by))

    scoring = Scoring.checked(truth, score, by, seed)
    answered = {trait for table in tables.values() for trait in table.labels}
    repeats = {name: [table] for name, table in tables.items()}
    truth = _without_unasked_traits(truth, answered)
    check_classes_are_no_lists(
        replace(truth, categorical=[*truth.categorical, *reading.categorical])
    )
    return scoring.evaluate(repeats, truth)


def by_row(options: ReadOptions) -> ReadOptions:
    """Make each row of a truth an author, as it is in a run without a header."""
    return replace(options, id=None, no_id=True, id_from_file=False)


def by_name(given: Any, word: str) -> dict[str, Any]:
    """Name one thing or a list of them: a path by its end, and anything else as in `run-2`."""
    items = list(given) if isinstance(given, list | tuple) else [given]
    paths = []
    for number, item in enumerate(items, start=1):
        if isinstance(item, str | os.PathLike):
            paths.append(Path(item))
        else:
            paths.append(Path(word if len(items) == 1 else f"{word}-{number}"))
    return dict(zip(short_names(paths), items, strict=True)) if items else {}


def _without_unasked_traits(truth: Dataset, answered: set[str]) -> Dataset:
    """Turn a table's labels that no run answers into plain columns.

    In one of PAN's truth files every trait was asked for, so there a missing answer is wrong.
    """
    is_table = truth.edition.name == CUSTOM and not truth.official
    if not is_table or not answered & truth.labels.keys():
        return truth
    labels = {
        trait: column
        for trait, column in truth.labels.items()
        if trait in answered or trait in truth.requested_traits
    }
    return replace(truth, labels=labels, columns={**truth.labels, **truth.columns})

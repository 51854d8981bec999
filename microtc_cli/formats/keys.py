"""The truth that runs are scored against, read without the posts."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from microtc_cli.data import Dataset, Predictions
from microtc_cli.editions import NO_AGE, Edition
from microtc_cli.errors import DataError, some
from microtc_cli.formats.corpus import open_corpus
from microtc_cli.formats.dataset import by_author_id, read_datasets
from microtc_cli.formats.folders import input_files, subfolders
from microtc_cli.formats.languages import folder_language, language_in_name
from microtc_cli.formats.pan.names import parse_name
from microtc_cli.formats.pan.truth import truth_beside
from microtc_cli.formats.selection import Selection
from microtc_cli.formats.tables import is_table
from microtc_cli.formats.truth import read_truth, truth_sheet

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Keys:
    edition: Edition
    datasets: Sequence[Dataset]
    files: Sequence[Path | str]
    official: bool = False  # in PAN's own form, so that XML answers are held to PAN's spelling


def _truth_files(truth: Path) -> dict[str | None, Path]:
    """The truth of each language, from one file or a folder. None stands for a language that no name tells."""
    if truth.is_file():
        return {language_in_name(truth.stem) or folder_language(truth.parent): truth}
    if not truth.is_dir():
        raise DataError(f"The truth {truth} does not exist. Name a truth file, or a corpus that holds its truth.")
    lang = folder_language(truth)
    if lang and (path := truth_beside(truth, lang)):
        return {lang: path}
    found: dict[str | None, Path] = {path.stem: path for path in truth.glob("[a-z][a-z].txt")}
    for folder in subfolders(truth):
        if (lang := folder_language(folder)) and (path := truth_beside(folder, lang)):
            found[lang] = path
        elif lang and any(folder.glob("*.xml")) and not truth_beside(truth, None):
            log.warning(f"{folder} has no truth, so {lang} is not scored.")
    if found:
        return found
    unnamed = [path for folder in [truth, *subfolders(truth)] if (path := truth_beside(folder, None))]
    if not unnamed:
        raise DataError(
            f"There is no truth in {truth}: no truth.txt, truth.csv or LANG.txt, there or in a language folder. "
            "If each class has a folder, use --folders."
        )
    if len(unnamed) > 1 and unnamed[0].parent != truth:
        raise DataError(f"Cannot tell the languages of {some(unnamed)}. Name each folder after its language.")
    return {None: unnamed[0]}


def _from_files(truth: Path, selection: Selection, runs: Sequence[Predictions]) -> Keys:
    paths, answers = _truth_files(truth), [answer for run in runs for answer in run.answers]
    answered, ids = {trait for answer in answers for trait in answer.labels}, {answer.id for answer in answers}
    pan = any(run.exact for run in runs)
    sheets = [truth_sheet(path, selection, pan, answered) for path in dict.fromkeys(paths.values())]
    known = read_truth(sheets, selection, pan or any(not own.names for own in sheets))
    datasets = []
    for lang, path in paths.items():
        rows = by_author_id(known.files[path], ids)
        if lang is None or len(paths) == 1:  # the answers know better than a lone folder's name
            stated = {answer.lang for answer in answers if answer.id in rows}
            lang = (stated.pop() if len(stated) == 1 else None) or lang or "all"
        own = sorted(rows)
        labels = {trait.name: [rows[name].get(trait.name) for name in own] for trait in known.edition.traits}
        datasets.append(Dataset(lang, own, (), labels))
    return Keys(known.edition, datasets, [*known.files, *input_files(truth)], not any(map(is_table, known.files)))


def _scorable(dataset: Dataset, selection: Selection) -> Dataset:
    labels = {}
    for trait, column in dataset.labels.items():
        values = set(column) - {None}
        if selection.traits and trait not in selection.named:
            continue
        if len(values) > 1:
            labels[trait] = column
        elif values - {NO_AGE}:
            log.warning(f"{dataset.lang} {trait} has a single class in the truth, so it is not scored.")
    return Dataset(dataset.lang, dataset.ids, (), labels)


def _labelled_by_names(truth: Path) -> bool:
    files = list(map(str, input_files(truth)))
    return (
        truth.is_dir()
        and all(file.lower().endswith(".xml") for file in files)
        and any(parse_name(file).labels for file in files)
    )


def read_keys(truth: Path, selection: Selection, runs: Sequence[Predictions]) -> Keys:
    if selection.folders:
        stated = {answer.lang for run in runs for answer in run.answers}
        selection = replace(selection, langs=[(stated.pop() if len(stated) == 1 else None) or "all"])
    if selection.folders or _labelled_by_names(truth):
        known, datasets, _ = read_datasets(open_corpus(truth, selection))
        keys = Keys(known.edition, datasets, input_files(truth), official=not selection.folders)
    else:
        keys = _from_files(truth, selection, runs)
    scorable = [own for dataset in keys.datasets if (own := _scorable(dataset, selection)).labels]
    if not scorable:
        raise DataError(f"Nothing to score: no trait in {truth} has two classes.")
    return replace(keys, datasets=sorted(scorable, key=lambda dataset: dataset.lang))

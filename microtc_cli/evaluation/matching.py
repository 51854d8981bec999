"""Lining a run's answers up with the truth, author by author. Every score derives from this."""

import logging
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from microtc_cli.errors import DataError, some
from microtc_cli.evaluation.metrics import NO_ANSWER, Ints
from microtc_cli.formats.pan.editions import NO_AGE, Edition, Trait
from microtc_cli.formats.pan.runs import Answer, Run
from microtc_cli.formats.pan.truth import Labels, read_truth, truth_files

log = logging.getLogger(__name__)

JOINT = "joint"
PROBLEMS = {
    "missing": "missing answer(s), counted as wrong",
    "duplicate": "duplicate id(s), counted as wrong where the answers disagree",
    "unreadable": "unreadable file(s)",
    "unknown": "unknown id(s), ignored",
    "unknown_label": "absent label(s) or label(s) that the truth does not have, counted as wrong",
}


@dataclass(frozen=True)
class Column:
    """The truth of one trait in one language."""

    trait: Trait
    classes: Sequence[str]
    truth: Ints


@dataclass(frozen=True)
class Key:
    """The truth of one language."""

    ids: Sequence[str]
    columns: Mapping[str, Column]


@dataclass(frozen=True)
class Marks:
    """One run in one language."""

    key: Key
    given: Mapping[str, Sequence[str | None]]  # by trait and author, case-folded

    @cached_property
    def predicted(self) -> dict[str, Ints]:
        found = {}
        for trait, column in self.key.columns.items():
            places: dict[str | None, int] = {label.casefold(): place for place, label in enumerate(column.classes)}
            found[trait] = np.array([places.get(label, NO_ANSWER) for label in self.given[trait]])
        return found

    @cached_property
    def right(self) -> dict[str, NDArray[np.bool_]]:
        """For each trait, and jointly where there are several: which authors the run has right."""
        right = {trait: self.predicted[trait] == column.truth for trait, column in self.key.columns.items()}
        return right | ({JOINT: np.logical_and.reduce(list(right.values()))} if len(right) > 1 else {})

    def attempted(self, measure: str) -> bool:
        return all(any(labels) for trait, labels in self.given.items() if measure in (trait, JOINT))


def _key(lang: str, labels: Labels, edition: Edition) -> Key:
    ids, columns = sorted(labels), {}
    for trait in edition.traits:
        values = [labels[author][trait.name] for author in ids]
        classes = sorted(set(values), key=str.casefold)
        if len(classes) > 1:
            columns[trait.name] = Column(trait, classes, np.array([classes.index(value) for value in values]))
        elif classes != [NO_AGE]:
            log.warning(f"{lang} {trait.name} has a single class in the truth, so it is not scored.")
    return Key(ids, columns)


def read_keys(truth: Path, edition: Edition | None, runs: Sequence[Run]) -> tuple[Edition, dict[str, Key], list[Path]]:
    paths = truth_files(truth)
    known = read_truth(paths.values(), edition)
    keys = {}
    for lang, path in paths.items():
        if lang is None or len(paths) == 1:  # the answers know better than a lone folder's name
            stated = {answer.lang for run in runs for answer in run.answers if answer.id in known.files[path]}
            lang = (stated.pop() if len(stated) == 1 else None) or lang or "all"
        if (key := _key(lang, known.files[path], known.edition)).columns:
            keys[lang] = key
    if not keys:
        raise DataError(f"Nothing to score: no trait in {truth} has two classes.")
    return known.edition, dict(sorted(keys.items())), list(known.files)


def _agreed(answers: Sequence[Answer], trait: Trait) -> set[str]:
    return {unicodedata.normalize("NFC", answer.label(trait) or "").casefold() for answer in answers}


def match(run: Run, keys: Mapping[str, Key]) -> tuple[dict[str, Marks], dict[str, list[str]]]:
    """The run's marks by language, and its problems by kind."""
    problems: dict[str, list[str]] = {kind: [] for kind in PROBLEMS} | {"unreadable": list(run.unreadable)}
    homes: dict[str, list[str]] = defaultdict(list)
    for lang, key in keys.items():
        for author in key.ids:
            homes[author].append(lang)
    by_author = defaultdict(list)
    stated = {(answer.lang, answer.id) for answer in run.answers}
    for answer in run.answers:
        # The id decides. The language only tells namesakes apart.
        langs = homes.get(answer.id, [])
        if answer.lang in langs:
            by_author[answer.lang, answer.id].append(answer)
        elif len(langs) == 1 and not (answer.lang and (langs[0], answer.id) in stated):
            by_author[langs[0], answer.id].append(answer)
        else:
            problems["unknown"].append(answer.id)
    if not by_author:
        cause = f"none of its {len(run.answers)} answers has an id of the truth" if run.answers else "it has no answers"
        detail = f" Unreadable: {some(run.unreadable, 2)}." if run.unreadable else ""
        raise DataError(f"Nothing to score in {run.folder}: {cause}. Check -i and -t.{detail}")

    marks = {}
    for lang, key in keys.items():
        given: dict[str, list[str | None]] = {trait: [] for trait in key.columns}
        valid = {trait: {label.casefold() for label in column.classes} for trait, column in key.columns.items()}
        for author in key.ids:
            answers = by_author[lang, author]
            if len(answers) != 1:
                problems["duplicate" if answers else "missing"].append(author)
            for trait, column in key.columns.items():
                labels = _agreed(answers, column.trait)
                label = labels.pop() if len(labels) == 1 else None
                given[trait].append(label)
                if label is not None and label not in valid[trait]:
                    problems["unknown_label"].append(f"{author} {trait}={label!r}")
        marks[lang] = Marks(key, given)
    return marks, problems

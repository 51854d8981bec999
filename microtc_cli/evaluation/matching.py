"""Lining a run's answers up with the truth, author by author. Every score derives from this."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import Answer, Dataset, Predictions, Trait, number, plain_label
from microtc_cli.errors import DataError, some
from microtc_cli.evaluation.metrics import NO_ANSWER, Floats, Ints
from microtc_cli.evaluation.results import JOINT

PROBLEMS = {
    "missing": "missing answer(s), counted as wrong",
    "duplicate": "duplicate id(s), counted as wrong where the answers disagree",
    "unreadable": "unreadable file(s)",
    "unknown": "unknown id(s), ignored",
    "unknown_label": "absent label(s) or label(s) that the truth does not have, counted as wrong",
    "no_number": "absent or unreadable number(s), counted as the truth's mean, or in PAN 2015 as 0",
}

Faults = dict[str, list[str]]  # by kind of problem


@dataclass(frozen=True)
class Column:
    """The truth of one trait in one language."""

    trait: Trait
    classes: Sequence[str]
    rows: Ints  # the authors who have a label
    truth: Ints  # for each of them

    def place(self, label: str, exact: bool) -> int:
        return self._places.get(
            label.casefold(), NO_ANSWER if exact else self._loose.get(plain_label(label), NO_ANSWER)
        )

    @cached_property
    def _places(self) -> dict[str, int]:
        return {label.casefold(): place for place, label in enumerate(self.classes)}

    @cached_property
    def _loose(self) -> dict[str, int]:
        return {plain_label(label): place for place, label in enumerate(self.classes)}


@dataclass(frozen=True)
class Numbers:
    """The truth of one numeric trait in one language."""

    trait: Trait
    rows: Ints
    truth: Floats


@dataclass(frozen=True)
class Key:
    """The truth of one language."""

    ids: Sequence[str]
    columns: Mapping[str, Column]
    numbers: Mapping[str, Numbers]

    @classmethod
    def of(cls, dataset: Dataset, traits: Iterable[Trait]) -> Self:
        columns, numbers = {}, {}
        for trait in (trait for trait in traits if trait.name in dataset.labels):
            given = {row: str(label) for row, label in enumerate(dataset.labels[trait.name]) if label is not None}
            if trait.numeric:
                numbers[trait.name] = Numbers(trait, np.array(list(given)), np.array(list(given.values()), float))
                continue
            places = {label: place for place, label in enumerate(sorted(set(given.values()), key=str.casefold))}
            truth = np.array([places[label] for label in given.values()])
            columns[trait.name] = Column(trait, list(places), np.array(list(given)), truth)
        return cls(dataset.ids, columns, numbers)

    @cached_property
    def labelled(self) -> set[int]:
        return {row for own in (self.columns, self.numbers) for column in own.values() for row in column.rows.tolist()}

    @cached_property
    def joint(self) -> dict[str, Ints]:
        """For each trait, the places in its column of the authors who have every label. Empty if there is no joint."""
        uses = np.bincount(np.concatenate([[0], *(column.rows + 1 for column in self.columns.values())]))[1:]
        if len(self.columns) < 2 or not (complete := uses == len(self.columns)).any():
            return {}
        return {trait: complete[column.rows].nonzero()[0] for trait, column in self.columns.items()}


@dataclass(frozen=True)
class Matched:
    """One run in one language. Cross-validation may answer several times: each repeat is a row."""

    key: Key
    given: Mapping[str, NDArray[np.object_]]  # by trait: each repeat's labels for the column's authors, or None
    predicted: Mapping[str, Ints]  # the same as places among the classes
    probabilities: Mapping[str, Floats]  # of those labels, or NaN
    numbers: Mapping[str, Floats]  # the answers for the numeric traits

    @cached_property
    def right(self) -> dict[str, NDArray[np.bool_]]:
        """For each trait, and jointly where there are several: which answers are right."""
        right = {trait: self.predicted[trait] == column.truth for trait, column in self.key.columns.items()}
        if self.key.joint:
            right[JOINT] = np.logical_and.reduce([right[trait][:, places] for trait, places in self.key.joint.items()])
        return right

    def attempted(self, measure: str) -> bool:
        return all(any(labels.flat) for trait, labels in self.given.items() if measure in (trait, JOINT))


def _assign(run: Predictions, keys: Mapping[str, Key], faults: Faults) -> dict[tuple[str, str], list[Answer]]:
    """The answers for each language and id. The id decides, and the language only tells namesakes apart."""
    homes: dict[str, list[str]] = defaultdict(list)
    for lang, key in keys.items():
        for author in key.ids:
            homes[author].append(lang)
    assigned = defaultdict(list)
    stated = {(answer.lang, answer.id) for answer in run.answers}
    for answer in run.answers:
        langs = homes.get(answer.id, [])
        if answer.lang in langs:
            assigned[answer.lang, answer.id].append(answer)
        elif len(langs) == 1 and not (answer.lang and (langs[0], answer.id) in stated):
            assigned[langs[0], answer.id].append(answer)
        else:
            faults["unknown"].append(answer.id)
    if not assigned:
        cause = f"none of its {len(run.answers)} answers has an id of the truth" if run.answers else "it has no answers"
        detail = f" Unreadable: {some(run.unreadable, 2)}." if run.unreadable else ""
        raise DataError(f"Nothing to score in {run.source}: {cause}. Check -i, -t and --id.{detail}")
    return assigned


def _agreed(answers: Sequence[Answer], trait: Trait) -> str | None:
    """The label of these answers; empty if they have none, None if there are no answers or they disagree."""
    written = (str(answer.labels.get(trait.attribute, answer.labels.get(trait.name, ""))) for answer in answers)
    labels = {label.casefold(): label for label in (unicodedata.normalize("NFC", label) for label in written)}
    return labels.popitem()[1] if len(labels) == 1 else None


def _sureness(answers: Sequence[Answer], trait: str) -> float:
    return answers[0].probabilities.get(trait, np.nan) if len(answers) == 1 else np.nan


def _match_language(key: Key, repeats: Sequence[Sequence[Sequence[Answer]]], exact: bool, faults: Faults) -> Matched:
    """`repeats` has, for each repeat and author, the answers."""
    for row in sorted(key.labelled):
        if len(repeats[0][row]) != 1:
            faults["duplicate" if repeats[0][row] else "missing"].append(key.ids[row])
    given, predicted, probabilities = {}, {}, {}
    for trait, column in key.columns.items():
        labels = [[_agreed(answers[row], column.trait) for row in column.rows] for answers in repeats]
        probabilities[trait] = np.array(
            [[_sureness(answers[row], trait) for row in column.rows] for answers in repeats]
        )
        given[trait] = np.array(labels, object)
        predicted[trait] = np.array([[column.place(label or "", exact) for label in own] for own in labels])
        faults["unknown_label"] += [
            f"{key.ids[row]} {trait}={label!r}"
            for row, label, place in zip(column.rows, labels[0], predicted[trait][0], strict=True)
            if label is not None and place == NO_ANSWER
        ]
    numbers = {}
    for trait, own in key.numbers.items():
        values = np.array(
            [[number(_agreed(answers[row], own.trait) or "") for row in own.rows] for answers in repeats], float
        )
        faults["no_number"] += [f"{key.ids[row]} {trait}" for row in own.rows[np.isnan(values[0])] if repeats[0][row]]
        numbers[trait] = np.nan_to_num(values, nan=0 if own.trait.limit else own.truth.mean())
    return Matched(key, given, predicted, probabilities, numbers)


def match(repeats: Sequence[Predictions], keys: Mapping[str, Key]) -> tuple[dict[str, Matched], Faults]:
    faults: Faults = {kind: [] for kind in PROBLEMS} | {"unreadable": list(repeats[0].unreadable)}
    assigned, matched = [_assign(run, keys, faults) for run in repeats], {}
    for lang, key in keys.items():
        answers = [[own.get((lang, author), []) for author in key.ids] for own in assigned]
        matched[lang] = _match_language(key, answers, repeats[0].exact, faults)
    return matched, faults

"""Lining a run's answers up with the truth, author by author. Every score derives from this."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import NO_LANGUAGE, Dataset, number
from microtc_cli.editions import NO_AGE, Trait, plain_label
from microtc_cli.errors import DataError, abridged, warn
from microtc_cli.evaluation.metrics import NO_ANSWER, Floats, Ints
from microtc_cli.evaluation.results import JOINT
from microtc_cli.run_table import LabelArray, RunTable

PROBLEMS = {
    "missing": "missing answer(s), counted as wrong",
    "duplicate": "duplicate id(s), counted as wrong where the answers disagree",
    "unreadable": "unreadable file(s)",
    "unknown": "unknown id(s), ignored",
    "unknown_label": "absent label(s) or label(s) that the truth does not have, counted as wrong",
    "no_number": "absent or unreadable number(s), counted as the truth's mean, or in PAN 2015 as 0",
}

Faults = dict[str, list[str]]  # by kind of problem


class Column(NamedTuple):
    """The truth of one measure in one language. The joint one has no trait, and a class for each combination."""

    trait: Trait | None
    classes: Sequence[str]  # none for a number
    rows: Ints  # the authors who have a label
    truth: NDArray[Any]  # for each of them, the place of their class, or their number


Columns = Mapping[str, Mapping[str, Column]]  # by language and measure


@dataclass(frozen=True)
class Matched:
    """One run against one column. Cross-validation may answer several times: each repeat is a row."""

    column: Column
    answers: NDArray[Any]  # as the truth is given, or NO_ANSWER
    given: LabelArray  # as they were written, or None
    probabilities: Floats  # or NaN
    attempted: bool

    @property
    def right(self) -> NDArray[np.bool_]:
        return np.asarray(self.answers == self.column.truth)

    def of(self, chosen: Ints) -> "Matched":
        column = self.column._replace(
            rows=self.column.rows[chosen], truth=self.column.truth[chosen]
        )
        return replace(self, column=column, answers=self.answers[:, chosen])


def with_languages(truth: Dataset, runs: Sequence[RunTable]) -> Dataset:
    """The answers know the languages better than a truth that has only one, from a folder's name or from nowhere."""
    if len(set(truth.langs)) > 1:
        return truth
    stated = {
        name: lang for run in runs for name, lang in zip(run.ids, run.langs, strict=True) if lang
    }
    langs = list(map(stated.get, truth.ids))
    if len(found := set(langs) - {None}) > 1 and all(langs) and truth.lang == NO_LANGUAGE:
        return replace(truth, langs=langs)  # type: ignore[arg-type]
    lang = found.pop() if len(found) == 1 else "all" if truth.lang == NO_LANGUAGE else truth.lang
    return replace(truth, langs=[str(lang)] * len(truth))


def labelled_rows(columns: Mapping[str, Column]) -> Ints:
    return np.bincount(np.concatenate([column.rows for column in columns.values()])).nonzero()[0]


def _joint(columns: Sequence[Column]) -> Column | None:
    if len(columns) < 2 or not len(
        rows := reduce(np.intersect1d, [column.rows for column in columns])
    ):
        return None
    truths = np.stack([column.truth[column.rows.searchsorted(rows)] for column in columns])
    return Column(None, [JOINT], rows, np.unique(truths, axis=1, return_inverse=True)[1].ravel())


def truth_columns(truth: Dataset) -> Columns:
    found: dict[str, dict[str, Column]] = {}
    langs = np.array(truth.langs, object)
    for lang in sorted(set(truth.langs)):
        classes, numbers = {}, {}
        for trait in (trait for trait in truth.edition.traits if trait.name in truth.labels):
            labels = np.array(truth.labels[trait.name], object)
            rows = ((langs == lang) & np.not_equal(labels, np.array(None))).nonzero()[0]
            if len(values := set(labels[rows])) < 2:
                if values - {NO_AGE}:
                    warn(
                        f"{lang} {trait.name} has a single class in the truth, so it is not scored."
                    )
            elif trait.numeric:
                numbers[trait.name] = Column(trait, (), rows, labels[rows].astype(float))
            else:
                places = {
                    label: place for place, label in enumerate(sorted(values, key=str.casefold))
                }
                classes[trait.name] = Column(
                    trait, list(places), rows, np.array([places[own] for own in labels[rows]])
                )
        joint = _joint(list(classes.values()))
        if columns := classes | ({JOINT: joint} if joint else {}) | numbers:
            found[lang] = columns
    if not found:
        raise DataError(f"Nothing to score: no trait in {truth.name} has two classes.")
    return found


def _assign(run: RunTable, truth: Dataset) -> Ints:
    """Each answer's author, or -1. The id decides, and the language only tells namesakes apart."""
    rows: dict[Any, int] = {name: row for row, name in enumerate(truth.ids)}
    if len(rows) == len(truth) and len(set(run.ids)) == len(run):
        return np.array([rows.get(name, -1) for name in run.ids], np.intp)
    exact = {author: row for row, author in enumerate(zip(truth.ids, truth.langs, strict=True))}
    namesakes = {name for (name, _), row in exact.items() if rows[name] != row}
    stated = set(zip(run.ids, run.langs, strict=True))

    def find(name: str, lang: Any) -> int:
        if (name, lang) in exact or name in namesakes or name not in rows:
            return exact.get((name, lang), -1)
        return -1 if lang and (name, truth.langs[rows[name]]) in stated else rows[name]

    return np.array(list(map(find, run.ids, run.langs)), np.intp)


def _by_author(run: RunTable, trait: Trait, authors: Ints, size: int) -> tuple[LabelArray, Floats]:
    """Each author's label: empty if their answers have none, None if they have no answers or those disagree."""
    written = run.labels.get(
        trait.attribute, run.labels.get(trait.name, np.full(len(run), None))
    ).tolist()
    texts = {
        label: "" if label is None else unicodedata.normalize("NFC", str(label))
        for label in set(written)
    }
    labels = np.array([texts[own] for own in written], object)
    given = np.full(size + 1, None)
    sure = np.full(size + 1, np.nan)
    given[authors], sure[authors] = labels, run.probabilities.get(trait.name, np.nan)
    for answer in (np.bincount(authors % (size + 1))[authors % (size + 1)] > 1).nonzero()[0]:
        sure[author := authors[answer]] = np.nan
        if given[author] is not None and given[author].casefold() != labels[answer].casefold():
            given[author] = None
    return given[:size], sure[:size]


def _places(column: Column, given: LabelArray, exact: bool) -> NDArray[Any]:
    labels: set[Any] = set(given.flat) - {None}
    if not column.classes:
        numbers = {label: number(label) for label in labels}
        return np.array(list(map(numbers.get, given.flat)), float).reshape(given.shape)
    places = {label.casefold(): place for place, label in enumerate(column.classes)}
    loose = (
        {} if exact else {plain_label(label): place for place, label in enumerate(column.classes)}
    )
    found = {
        own: places.get(own.casefold(), loose.get(plain_label(own), NO_ANSWER)) for own in labels
    }
    return np.array([found.get(label, NO_ANSWER) for label in given.flat], np.intp).reshape(
        given.shape
    )


def _match(
    column: Column, given: LabelArray, sure: Floats, exact: bool, ids: Sequence[str], faults: Faults
) -> Matched:
    assert column.trait
    answers, name = _places(column, given, exact), column.trait.name
    bad = answers[0] == NO_ANSWER if column.classes else np.isnan(answers[0])
    found = [
        (ids[row], label)
        for row, label in zip(column.rows[bad], given[0][bad], strict=True)
        if label is not None
    ]
    if column.classes:
        faults["unknown_label"] += [f"{author} {name}={label!r}" for author, label in found]
    else:
        faults["no_number"] += [f"{author} {name}" for author, _ in found]
        answers = np.nan_to_num(answers, nan=0 if column.trait.limit else column.truth.mean())
    return Matched(column, answers, given, sure, any(given.flat))


def _match_jointly(column: Column, traits: Sequence[Matched]) -> Matched:
    right = np.logical_and.reduce(
        [own.right[:, own.column.rows.searchsorted(column.rows)] for own in traits]
    )
    answers, attempted = (
        np.where(right, column.truth, NO_ANSWER),
        all(own.attempted for own in traits),
    )
    return Matched(column, answers, np.empty(0, object), np.empty(0), attempted)


def match(
    repeats: Sequence[RunTable], truth: Dataset, columns: Columns
) -> tuple[dict[str, dict[str, Matched]], Faults]:
    """By language and measure."""
    run, assigned = repeats[0], [_assign(run, truth) for run in repeats]
    faults: Faults = {kind: [] for kind in PROBLEMS}
    faults["unreadable"] = [f"{one.source}: {one.cause}" for one in run.problems]
    if assigned[0].max(initial=-1) < 0:
        cause = (
            f"none of its {len(run)} answers has an id of the truth"
            if len(run)
            else "it has no answers"
        )
        detail = f" Unreadable: {abridged(faults['unreadable'], 2)}." if run.problems else ""
        raise DataError(
            f"Nothing to score in {run.source or 'the run'}: {cause}. Check the truth, and --id.{detail}"
        )
    faults["unknown"] = [run.ids[answer] for answer in (assigned[0] < 0).nonzero()[0].tolist()]
    uses, matched = (
        np.bincount(assigned[0] + 1, minlength=len(truth) + 1)[1:],
        dict[str, dict[str, Matched]](),
    )
    for lang, measures in columns.items():
        labelled = labelled_rows(measures)
        own = matched.setdefault(lang, {})
        for row in labelled[uses[labelled] != 1].tolist():
            faults["duplicate" if uses[row] else "missing"].append(truth.ids[row])
        for name, column in measures.items():
            if column.trait:
                pairs = zip(repeats, assigned, strict=True)
                found = [_by_author(one, column.trait, rows, len(truth)) for one, rows in pairs]
                given, sure = (np.stack(part)[:, column.rows] for part in zip(*found, strict=True))
                own[name] = _match(
                    column, given, sure, run.exact and truth.official, truth.ids, faults
                )
            else:
                own[name] = _match_jointly(column, list(own.values()))
    return matched, faults

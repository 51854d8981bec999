"""Lining a run's answers up with the truth, author by author. Every score derives from this."""

import itertools
import operator
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import Dataset, LabelSet, number
from microtc_cli.editions import Trait, plain_label
from microtc_cli.errors import DataError, Option, abridged
from microtc_cli.evaluation.metrics import NO_ANSWER, Floats, Ints, Mask
from microtc_cli.evaluation.truth import (
    ClassColumn,
    JointColumn,
    LabelSetColumn,
    NumberColumn,
    TraitColumn,
    TruthColumn,
    TruthColumns,
    labelled_rows,
)
from microtc_cli.run_table import LabelArray, RunTable

# Each kind of fault that a run can have, and the words that follow its count in a message.
FAULT_DESCRIPTIONS = {
    "missing": "missing answer(s), counted as wrong",
    "duplicate": "duplicate id(s), counted as wrong where the answers disagree",
    "unreadable": "unreadable file(s)",
    "unknown": "unknown id(s), ignored",
    "unknown_label": "absent label(s) or label(s) that the truth does not have, counted as wrong",
    "no_number": "absent or unreadable number(s), counted as the truth's mean, or in PAN 2015 as 0",
}

_NOT_IN_TRUTH = -1  # in place of a row of the truth
_LABEL_SEPARATORS = re.compile("[,;|]")


@dataclass(frozen=True)
class MatchedAnswers:
    """A run's answers for the authors of one column of the truth.

    Cross-validation may answer several times, so every array has shape (repeats, authors). Only
    the `answers` of a multi-label trait have a third axis, for the truth's labels.

    Attributes:
        column: The truth.
        answers: Class codes or numbers, as in `column.truth`. An invalid class is `NO_ANSWER`,
            and an invalid number is replaced by a default.
        written: The labels as the run has them: "" where an answer lacks this trait, and None
            where the author has no answer, or has several that disagree.
        probabilities: The probability of each answer, or NaN.
        is_valid: Whether each answer is one of the truth's classes, a set of its labels, or a
            readable number.
        attempted: Whether the run has any label for this column.
        n_unknown: In a multi-label trait, how many labels of each answer the truth does not have.
    """

    column: TruthColumn
    answers: NDArray[Any]
    written: LabelArray
    probabilities: Floats
    is_valid: Mask
    attempted: bool
    n_unknown: Ints | int = 0

    @property
    def right(self) -> Mask:
        """Whether each answer equals the truth."""
        is_equal = np.asarray(self.answers == self.column.truth)
        if isinstance(self.column, LabelSetColumn):
            return np.asarray(is_equal.all(axis=-1) & self.is_valid)
        return is_equal


@dataclass(frozen=True)
class MatchedRun:
    """A run that is lined up with the truth.

    Attributes:
        languages: The answers by language and measure.
        faults: For each kind in `FAULT_DESCRIPTIONS`, the ids or files that have it.
    """

    languages: Mapping[str, Mapping[str, MatchedAnswers]]
    faults: Mapping[str, list[str]]

    def each_measure(self) -> Iterator[tuple[str, str, MatchedAnswers]]:
        """Yield the language, the name and the answers of every measure."""
        for lang, measures in self.languages.items():
            for measure, matched in measures.items():
                yield lang, measure, matched


class _Repeat(NamedTuple):
    """A table of answers, with the truth's row for each of them, or `_NOT_IN_TRUTH`."""

    table: RunTable
    truth_rows: Ints


def match_run(tables: Sequence[RunTable], truth: Dataset, columns: TruthColumns) -> MatchedRun:
    """Line a run up with the truth, and list its faults.

    Args:
        tables: The run's answers, with one table for each repeat.
        truth: The labelled authors.
        columns: Their labels, from `truth_columns`.

    Raises:
        DataError: If no answer belongs to an author of the truth.
    """
    repeats = [_Repeat(table, _find_truth_rows(table, truth)) for table in tables]
    first = repeats[0]  # all repeats answer for the same authors, and so share their faults
    _check_some_author_is_known(first)

    faults = _id_faults(first, truth, columns)
    languages = {}
    for lang, measures in columns.items():
        matched: dict[str, MatchedAnswers] = {}
        for measure, column in measures.items():
            if isinstance(column, JointColumn):
                matched[measure] = _match_joint(column, matched)
            elif isinstance(column, NumberColumn):
                matched[measure] = _match_numbers(column, repeats, truth)
                for author_id, _ in _invalid_labels(matched[measure], truth):
                    faults["no_number"].append(f"{author_id} {measure}")
            else:
                if isinstance(column, LabelSetColumn):
                    matched[measure] = _match_label_sets(column, repeats, truth)
                else:
                    matched[measure] = _match_classes(column, repeats, truth)
                for author_id, label in _invalid_labels(matched[measure], truth):
                    faults["unknown_label"].append(f"{author_id} {measure}={label!r}")
        languages[lang] = matched
    return MatchedRun(languages, faults)


def _find_truth_rows(run: RunTable, truth: Dataset) -> Ints:
    """Find each answer's row in the truth.

    The id decides. The language only tells apart namesakes: authors who share an id.
    """
    rows_by_sorting = _rows_of_same_ids(run.ids, truth.ids)
    if rows_by_sorting is not None:
        return rows_by_sorting

    row_by_id = dict(zip(truth.ids, range(len(truth)), strict=True))
    if len(row_by_id) == len(truth):
        row_of_answer = map(row_by_id.get, run.ids, itertools.repeat(_NOT_IN_TRUTH))
        rows = np.fromiter(row_of_answer, np.intp, len(run))
        n_answers = np.bincount(rows[rows != _NOT_IN_TRUTH])
        if np.all(n_answers <= 1):
            return rows

    row_by_id_and_lang: dict[tuple[str, str | None], int] = {}
    namesakes = set()
    for row, author_id in enumerate(truth.ids):
        last_row = row_by_id[author_id]
        row_by_id_and_lang[author_id, truth.langs[row]] = row
        if truth.langs[row] != truth.langs[last_row]:
            namesakes.add(author_id)
    answered = set(zip(run.ids, run.langs, strict=True))

    def find_row(author_id: str, lang: str | None) -> int:
        """Find the row of the author whom one answer is for."""
        if (author_id, lang) in row_by_id_and_lang:
            return row_by_id_and_lang[author_id, lang]
        if author_id in namesakes or author_id not in row_by_id:
            return _NOT_IN_TRUTH
        row = row_by_id[author_id]
        if lang and (author_id, truth.langs[row]) in answered:
            # Another answer has the author's language, so this one is for a namesake.
            return _NOT_IN_TRUTH
        return row

    return np.array(list(map(find_row, run.ids, run.langs)), np.intp)


def _rows_of_same_ids(run_ids: Sequence[str], truth_ids: Sequence[str]) -> Ints | None:
    """Match a run that answers each author of a sorted truth once. Return None for any other.

    Sorting beats a look-up for each id where the ids are almost in order, as the numbers of rows
    are. Other runs are not tried.
    """
    n_answers = len(run_ids)
    if n_answers != len(truth_ids) or n_answers == 0:
        return None
    if run_ids[-1] not in (str(n_answers), truth_ids[-1]):
        return None
    order = sorted(range(n_answers), key=run_ids.__getitem__)
    if any(map(operator.ne, map(run_ids.__getitem__, order), truth_ids)):
        return None
    has_namesakes = any(map(operator.eq, truth_ids, truth_ids[1:]))
    if has_namesakes:
        return None
    rows = np.empty(n_answers, np.intp)
    rows[order] = np.arange(n_answers)
    return rows


def _unreadable_files(run: RunTable) -> list[str]:
    """Name each file of a run that could not be read, with the cause."""
    return [f"{problem.source}: {problem.cause}" for problem in run.problems]


def _check_some_author_is_known(repeat: _Repeat) -> None:
    """Refuse a run that has no answer for any author of the truth."""
    if np.any(repeat.truth_rows != _NOT_IN_TRUTH):
        return
    run = repeat.table
    cause = "it has no answers"
    if len(run) > 0:
        cause = f"none of its {len(run)} answers has an id of the truth"
    unreadable = ""
    if run.problems:
        unreadable = f" Unreadable: {abridged(_unreadable_files(run), limit=2)}."
    raise DataError(
        f"Nothing to score in {run.source or 'the run'}: {cause}. Check the truth, and ",
        Option("id"),
        f".{unreadable}",
    )


def _id_faults(repeat: _Repeat, truth: Dataset, columns: TruthColumns) -> dict[str, list[str]]:
    """List the unreadable files, and the ids that are unknown, missing or answered twice."""
    faults: dict[str, list[str]] = {kind: [] for kind in FAULT_DESCRIPTIONS}
    faults["unreadable"] = _unreadable_files(repeat.table)

    is_known = repeat.truth_rows != _NOT_IN_TRUTH
    for answer in np.flatnonzero(~is_known).tolist():
        faults["unknown"].append(repeat.table.ids[answer])

    n_answers = np.bincount(repeat.truth_rows[is_known], minlength=len(truth))
    for measures in columns.values():
        rows = labelled_rows(measures)
        for row in rows[n_answers[rows] != 1].tolist():
            kind = "missing" if n_answers[row] == 0 else "duplicate"
            faults[kind].append(truth.ids[row])
    return faults


def _invalid_labels(matched: MatchedAnswers, truth: Dataset) -> Iterator[tuple[str, str]]:
    """Yield the id and label of each author whose answer in the first repeat cannot be used."""
    is_invalid = ~matched.is_valid[0]
    rows = matched.column.rows[is_invalid]
    labels = matched.written[0, is_invalid]
    for row, label in zip(rows, labels, strict=True):
        if label is not None:  # otherwise the id is already listed as missing or duplicate
            yield truth.ids[row], label


def _label_texts(run: RunTable, trait: Trait) -> LabelArray:
    """Return each answer's label for a trait in Unicode's normal form, or "" if it has none.

    In a multi-label trait every answer is a LabelSet, so a plain "" differs from "none of them".
    """
    labels = run.labels.get(trait.attribute, run.labels.get(trait.name))
    if labels is None:
        return np.full(len(run), "", object)
    values = labels.tolist()
    text_of_value = {value: _label_text(value, trait) for value in set(values)}
    text_of_value[None] = ""
    return np.fromiter(map(text_of_value.__getitem__, values), object, len(values))


def _label_text(value: object, trait: Trait) -> str:
    """Write one answer in normal form. The run may have been read without knowing its kind."""
    text = unicodedata.normalize("NFC", str(value))
    if not trait.multi_label:
        return text
    if isinstance(value, LabelSet):
        return LabelSet(text)
    labels = [label.strip() for label in _LABEL_SEPARATORS.split(text)]
    return LabelSet.of(filter(None, labels))


def _answers_by_author(repeat: _Repeat, trait: Trait, n_authors: int) -> tuple[LabelArray, Floats]:
    """Put a trait's labels and probabilities in the order of the truth's rows."""
    is_known = repeat.truth_rows != _NOT_IN_TRUTH
    rows = repeat.truth_rows[is_known]
    labels = _label_texts(repeat.table, trait)[is_known]

    written = np.full(n_authors, None)
    written[rows] = labels
    probabilities = np.full(n_authors, np.nan)
    if trait.name in repeat.table.probabilities:
        probabilities[rows] = repeat.table.probabilities[trait.name][is_known]

    # An author with several answers has no probability, and a label only if they all agree.
    is_duplicate = np.bincount(rows)[rows] > 1
    for row, label in zip(rows[is_duplicate], labels[is_duplicate], strict=True):
        probabilities[row] = np.nan
        if written[row] is not None and written[row].casefold() != label.casefold():
            written[row] = None
    return written, probabilities


def _column_answers(
    column: TraitColumn, repeats: Sequence[_Repeat], n_authors: int
) -> tuple[LabelArray, Floats]:
    """Collect the labels and probabilities of a column's authors, in shape (repeats, authors)."""
    written = []
    probabilities = []
    for repeat in repeats:
        all_written, all_probabilities = _answers_by_author(repeat, column.trait, n_authors)
        written.append(all_written)
        probabilities.append(all_probabilities)
    return np.stack(written)[:, column.rows], np.stack(probabilities)[:, column.rows]


def _distinct_labels(written: LabelArray) -> set[str]:
    """Return each label once, so that it is parsed only once however many authors have it."""
    labels: set[Any] = set(written.flat)
    return labels - {None}


def _match_classes(
    column: ClassColumn, repeats: Sequence[_Repeat], truth: Dataset
) -> MatchedAnswers:
    """Turn a run's labels into the codes of the truth's classes. Case never matters."""
    written, probabilities = _column_answers(column, repeats, len(truth))

    code_of_class = {label.casefold(): code for code, label in enumerate(column.classes)}
    code_of_synonym = {plain_label(label): code for code, label in enumerate(column.classes)}
    if repeats[0].table.exact and truth.official:
        code_of_synonym = {}  # PAN's evaluators do not take `M` for `male`

    code_of_label: dict[Any, int] = {None: NO_ANSWER}
    for label in _distinct_labels(written):
        fallback = code_of_synonym.get(plain_label(label), NO_ANSWER)
        code_of_label[label] = code_of_class.get(label.casefold(), fallback)
    codes = np.fromiter(map(code_of_label.__getitem__, written.flat), np.intp, written.size)
    codes = codes.reshape(written.shape)

    return MatchedAnswers(
        column=column,
        answers=codes,
        written=written,
        probabilities=probabilities,
        is_valid=codes != NO_ANSWER,
        attempted=any(written.flat),
    )


def _match_label_sets(
    column: LabelSetColumn, repeats: Sequence[_Repeat], truth: Dataset
) -> MatchedAnswers:
    """Mark the truth's labels in each answer, in any case. A missing answer has none of them."""
    written, probabilities = _column_answers(column, repeats, len(truth))
    is_answered = np.array([isinstance(cell, LabelSet) for cell in written.flat])
    is_answered = is_answered.reshape(written.shape)
    cells = np.where(is_answered, written, "")
    distinct_cells, cell_of_answer = np.unique(cells, return_inverse=True)
    cell_of_answer = cell_of_answer.reshape(written.shape)

    code_of_label = {label.casefold(): code for code, label in enumerate(column.labels)}
    has_label = np.zeros((len(distinct_cells), len(column.labels)), bool)
    n_unknown = np.zeros(len(distinct_cells), np.intp)
    for row, cell in enumerate(distinct_cells):
        for label in LabelSet(cell.casefold()).labels:
            if label in code_of_label:
                has_label[row, code_of_label[label]] = True
            else:
                n_unknown[row] += 1

    return MatchedAnswers(
        column=column,
        answers=has_label[cell_of_answer],
        written=written,
        probabilities=probabilities,
        is_valid=is_answered & (n_unknown[cell_of_answer] == 0),
        attempted=bool(is_answered.any()),
        n_unknown=n_unknown[cell_of_answer],
    )


def _match_numbers(
    column: NumberColumn, repeats: Sequence[_Repeat], truth: Dataset
) -> MatchedAnswers:
    """Parse a run's numbers. A missing one counts as the truth's mean, or in PAN 2015 as 0."""
    written, probabilities = _column_answers(column, repeats, len(truth))

    value_of_label: dict[Any, float | None] = {
        label: number(label) for label in _distinct_labels(written)
    }
    values = np.array([value_of_label.get(label) for label in written.flat], float)
    values = values.reshape(written.shape)
    is_pan_2015_scale = bool(column.trait.limit)  # there a missing answer counts as 0
    default = 0 if is_pan_2015_scale else column.truth.mean()

    return MatchedAnswers(
        column=column,
        answers=np.nan_to_num(values, nan=default),
        written=written,
        probabilities=probabilities,
        is_valid=~np.isnan(values),
        attempted=any(written.flat),
    )


def _match_joint(column: JointColumn, by_trait: Mapping[str, MatchedAnswers]) -> MatchedAnswers:
    """Count an author as right if every trait is. Any other combination becomes `NO_ANSWER`."""
    parts = [by_trait[part.trait.name] for part in column.parts]
    right_by_trait = [part.right[:, part.column.positions_of(column.rows)] for part in parts]
    all_right = np.logical_and.reduce(right_by_trait)
    return MatchedAnswers(
        column=column,
        answers=np.where(all_right, column.truth, NO_ANSWER),
        written=np.full(all_right.shape, None),
        probabilities=np.full(all_right.shape, np.nan),
        is_valid=all_right,
        attempted=all(part.attempted for part in parts),
    )

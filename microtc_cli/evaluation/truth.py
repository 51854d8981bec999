"""The truth, cut into one column for each language and measure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import ALL_LANGUAGES, NO_LANGUAGE, Dataset, LabelSet
from microtc_cli.editions import NO_AGE, Trait
from microtc_cli.errors import DataError, warn
from microtc_cli.evaluation.metrics import ACCURACY, MACRO_F1, Ints, Mask
from microtc_cli.evaluation.ordering import sort_by_value
from microtc_cli.evaluation.results import JOINT
from microtc_cli.run_table import LabelArray, RunTable
from microtc_cli.wording import with_language


@dataclass(frozen=True)
class _Column:
    """The truth of one measure in one language.

    Attributes:
        rows: The dataset's rows of the authors who have a label, in ascending order.
        truth: A value for each of those authors.
    """

    rows: Ints
    truth: NDArray[Any]

    def positions_of(self, rows: Ints) -> Ints:
        """Find where some of the dataset's rows lie in this column."""
        return self.rows.searchsorted(rows)


@dataclass(frozen=True)
class ClassColumn(_Column):
    """A trait with classes. `truth` holds indices into `classes`."""

    trait: Trait
    classes: Sequence[str]


@dataclass(frozen=True)
class LabelSetColumn(_Column):
    """A multi-label trait. `truth` says who has which of `labels`, in shape (authors, labels)."""

    trait: Trait
    labels: Sequence[str]


@dataclass(frozen=True)
class NumberColumn(_Column):
    """A numeric trait. `truth` holds the numbers."""

    trait: Trait


@dataclass(frozen=True)
class JointColumn(_Column):
    """Several traits at once. `truth` holds a code for each combination of their classes."""

    parts: Sequence[ClassColumn]


TraitColumn = ClassColumn | LabelSetColumn | NumberColumn
TruthColumn = TraitColumn | JointColumn
TruthColumns = Mapping[str, Mapping[str, TruthColumn]]  # by language and measure


def main_metric(column: TruthColumn, metric: str) -> str:
    """Return what scores a column that is no number, where `metric` scores traits with classes."""
    if isinstance(column, JointColumn):
        return ACCURACY
    if isinstance(column, LabelSetColumn):
        return MACRO_F1
    return metric


def with_languages(truth: Dataset, runs: Sequence[RunTable]) -> Dataset:
    """Take the authors' languages from the runs, if the truth has only one.

    Such a truth got its language from a folder's name or from nowhere, so the runs know better.
    """
    if len(set(truth.langs)) > 1:
        return truth

    run_langs: set[Any] = set().union(*(run.langs for run in runs))
    if len(run_langs) == 1 and all(run_langs) and _answer_first_author(truth, runs):
        return replace(truth, langs=list(run_langs) * len(truth))

    lang_by_id = {}
    for run in runs:
        for author_id, lang in zip(run.ids, run.langs, strict=True):
            if lang:
                lang_by_id[author_id] = lang
    stated_langs = [lang_by_id[author_id] for author_id in truth.ids if author_id in lang_by_id]

    if len(set(stated_langs)) == 1:
        langs = [stated_langs[0]] * len(truth)
    elif truth.lang != NO_LANGUAGE:
        langs = [truth.lang] * len(truth)
    elif len(stated_langs) == len(truth):
        langs = stated_langs
    else:
        langs = [ALL_LANGUAGES] * len(truth)
    return replace(truth, langs=langs)


def _answer_first_author(truth: Dataset, runs: Sequence[RunTable]) -> bool:
    """Tell whether a run answers for the truth's first author."""
    return len(truth) > 0 and any(truth.ids[0] in run.ids for run in runs)


def truth_columns(truth: Dataset) -> TruthColumns:
    """Make a column for each language and measure that can be scored.

    Raises:
        DataError: If there is none.
    """
    langs = np.array(truth.langs, object)
    columns_by_lang = {}
    for lang in sorted(set(truth.langs)):
        columns = _language_columns(truth, lang, langs == lang)
        if columns:
            columns_by_lang[lang] = columns
    if not columns_by_lang:
        raise DataError(f"Nothing to score: no trait in {truth.name} has two classes.")
    return columns_by_lang


def labelled_rows(columns: Mapping[str, TruthColumn]) -> Ints:
    """Return the rows of the authors who have a label in any of the columns."""
    rows = np.concatenate([column.rows for column in columns.values()])
    return np.flatnonzero(np.bincount(rows))


def _language_columns(truth: Dataset, lang: str, in_language: Mask) -> dict[str, TruthColumn]:
    """Make one language's columns: classes, their joint, sets of labels, and then numbers."""
    class_columns = {}
    label_set_columns = {}
    number_columns = {}
    for trait in truth.edition.traits:
        if trait.name not in truth.labels:
            continue
        all_labels = np.array(truth.labels[trait.name], object)
        has_label = np.not_equal(all_labels, np.array(None))
        rows = np.flatnonzero(in_language & has_label)
        labels = all_labels[rows]

        distinct = set(labels)
        if distinct <= {NO_AGE}:  # the trait is not labelled in this language
            continue
        if len(distinct) == 1:
            task = with_language(lang, trait.name)
            warn(f"{task} has a single class in the truth, so it is not scored.")
        elif trait.numeric:
            number_columns[trait.name] = NumberColumn(rows, labels.astype(float), trait)
        elif trait.multi_label:
            label_set_columns[trait.name] = _label_set_column(trait, rows, labels)
        else:
            class_columns[trait.name] = _class_column(trait, rows, labels)

    columns: dict[str, TruthColumn] = dict(class_columns)
    joint = _joint_column(list(class_columns.values()))
    if joint is not None:
        columns[JOINT] = joint
    columns.update(label_set_columns)
    columns.update(number_columns)
    return columns


def _in_order(labels: Iterable[str]) -> list[str]:
    """List each label once. Numbers and ranges order by value, and words by the alphabet."""
    alphabetical = sorted(set(labels), key=lambda label: (label.casefold(), label))
    return sort_by_value(alphabetical)


def _label_set_column(trait: Trait, rows: Ints, cells: LabelArray) -> LabelSetColumn:
    """Turn some authors' sets of labels into an indicator matrix."""
    label_sets = [LabelSet(cell).labels for cell in cells]
    labels = _in_order(label for label_set in label_sets for label in label_set)
    code_of_label = {label: code for code, label in enumerate(labels)}
    has_label = np.zeros((len(rows), len(labels)), bool)
    for author, label_set in enumerate(label_sets):
        for label in label_set:
            has_label[author, code_of_label[label]] = True
    return LabelSetColumn(rows, has_label, trait, labels)


def _class_column(trait: Trait, rows: Ints, labels: LabelArray) -> ClassColumn:
    """Code some authors' labels."""
    classes = _in_order(labels)
    code_of_class = {label: code for code, label in enumerate(classes)}
    codes = np.fromiter(map(code_of_class.__getitem__, labels), np.intp, len(labels))
    return ClassColumn(rows, codes, trait, classes)


def _joint_column(parts: Sequence[ClassColumn]) -> JointColumn | None:
    """Combine two or more traits for the authors who have all of them, if there are any."""
    if len(parts) < 2:
        return None
    rows = reduce(np.intersect1d, [part.rows for part in parts])
    if len(rows) == 0:
        return None
    codes_by_trait = np.stack([part.truth[part.positions_of(rows)] for part in parts])
    _, combinations = np.unique(codes_by_trait, axis=1, return_inverse=True)
    return JointColumn(rows, combinations.ravel(), parts)

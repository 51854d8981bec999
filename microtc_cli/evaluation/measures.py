"""The scores of one run on one measure: on all of its authors, or on groups of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from microtc_cli.data import rows_by
from microtc_cli.evaluation import grouped, metrics
from microtc_cli.evaluation.confidence import calibration
from microtc_cli.evaluation.estimates import number_scores
from microtc_cli.evaluation.label_sets import label_set_scores
from microtc_cli.evaluation.matching import MatchedAnswers, MatchedRun
from microtc_cli.evaluation.metrics import ACCURACY, MACRO_F1, MACRO_RECALL, NO_ANSWER, Ints
from microtc_cli.evaluation.ordering import has_value, sort_by_value
from microtc_cli.evaluation.results import (
    Accuracy,
    AgeDistance,
    ClassMetrics,
    GroupScore,
    Interval,
    LabelSetScores,
    MeasureScores,
    TraitScores,
)
from microtc_cli.evaluation.truth import (
    ClassColumn,
    JointColumn,
    LabelSetColumn,
    NumberColumn,
    main_metric,
)

_AGE_TRAITS = ("age", "age_group")


def score_measure(
    matched: MatchedAnswers, metric: str, seed: int, groups: Ints | None
) -> MeasureScores:
    """Score a run's answers for one column of the truth. `metric` is what ranks the runs.

    `groups` has a code for each row of the truth, or is None for independent authors.
    """
    column = matched.column
    groups = grouped.select(groups, column.rows)
    if isinstance(column, NumberColumn):
        return number_scores(column.truth, matched.answers)
    if isinstance(column, JointColumn):
        accuracy, interval = _score_with_interval(
            ACCURACY, column.truth, matched.answers, seed, groups
        )
        return Accuracy(accuracy, interval, authors=len(column.rows))
    if isinstance(column, LabelSetColumn):
        return _multi_label_scores(column, matched, seed, groups)
    return _trait_scores(column, matched, metric, seed, groups)


def _multi_label_scores(
    column: LabelSetColumn, matched: MatchedAnswers, seed: int, groups: Ints | None
) -> LabelSetScores:
    """Compute every score of a multi-label trait."""
    scores = label_set_scores(column.labels, column.truth, matched.answers, matched.n_unknown)
    interval = grouped.out_of_fold_interval(MACRO_F1, column.truth, matched.answers, seed, groups)
    # A missing answer is wrong, even for an author who has none of the labels.
    return replace(scores, accuracy=float(matched.right.mean()), interval=interval)


def _score_with_interval(
    metric: str, truth: Ints, answers: Ints, seed: int, groups: Ints | None
) -> tuple[float, Interval]:
    """Compute a metric and its 95% interval."""
    score = metrics.score(metric, truth, answers)
    return score, grouped.out_of_fold_interval(metric, truth, answers, seed, groups)


def _trait_scores(
    column: ClassColumn, matched: MatchedAnswers, metric: str, seed: int, groups: Ints | None
) -> TraitScores:
    """Compute every score of a trait with classes."""
    accuracy, interval = _score_with_interval(ACCURACY, column.truth, matched.answers, seed, groups)
    score = None
    score_interval = None
    if metric != ACCURACY:
        score, score_interval = _score_with_interval(
            metric, column.truth, matched.answers, seed, groups
        )

    matrix = metrics.confusion(column.truth, matched.answers, len(column.classes))
    tallies = metrics.tallies(matrix)
    return TraitScores(
        accuracy=accuracy,
        interval=interval,
        authors=len(column.rows),
        macro_recall=float(metrics.scores(MACRO_RECALL, tallies)),
        macro_f1=float(metrics.scores(MACRO_F1, tallies)),
        classes=_class_scores(column, tallies),
        confusion=matrix.tolist(),
        age_distance=_age_distance(column, matched),
        calibration=calibration(matched.probabilities, matched.right),
        score=score,
        score_interval=score_interval,
    )


def _class_scores(column: ClassColumn, tallies: metrics.Tallies) -> dict[str, ClassMetrics]:
    """Compute the precision, recall and F1 of each class."""
    precisions = metrics.precision(tallies).tolist()
    recalls = metrics.recall(tallies).tolist()
    f1s = metrics.f1(tallies).tolist()
    sizes = np.bincount(column.truth).tolist()
    return {
        label: ClassMetrics(precisions[code], recalls[code], f1s[code], sizes[code])
        for code, label in enumerate(column.classes)
    }


def _age_distance(column: ClassColumn, matched: MatchedAnswers) -> AgeDistance | None:
    """Count the hops from each answer to the true age class, or give None for another trait.

    The scale is the edition's list of age classes, or else the truth's. An answer that is not on
    it costs the most hops plus one.
    """
    is_age = column.trait.name in _AGE_TRAITS and all(map(has_value, column.classes))
    if not is_age:
        return None
    scale = column.trait.labels or column.classes
    step_of_label = {label.casefold(): step for step, label in enumerate(scale)}
    step_of_class = np.array([step_of_label[label.casefold()] for label in column.classes])

    # An answer that is no class of this truth may still be one of the edition's.
    answered_steps = step_of_class[matched.answers].astype(float)
    is_outside = matched.answers == NO_ANSWER
    answered_steps[is_outside] = [
        step_of_label.get(str(label).casefold(), np.nan) for label in matched.written[is_outside]
    ]

    penalty = len(step_of_label)
    hops = abs(answered_steps - step_of_class[column.truth])
    hops = np.nan_to_num(hops, nan=penalty)
    return AgeDistance(mean=float(hops.mean()), sd=float(hops.std()), penalty=penalty)


def score_groups(
    run: MatchedRun,
    groupings: Mapping[str, Sequence[Any]],
    metric: str,
    seed: int,
    groups: Ints | None,
) -> Iterator[GroupScore]:
    """Score each trait on the authors who have each value of some columns.

    Args:
        run: The run's answers.
        groupings: By name, the columns to group by. Each has a value for every row of the truth,
            or None for an author who is in no group.
        metric: The score of a trait with classes. A multi-label trait gets its macro-F1, and a
            numeric one its RMSE.
        seed: The seed of the bootstrap.
        groups: A code for each row of the truth, if the authors are not independent.
    """
    for lang, trait, matched in run.each_measure():
        if isinstance(matched.column, JointColumn):
            continue
        for name, values in groupings.items():
            if name == trait:
                continue
            authors_by_value = rows_by(values[row] for row in matched.column.rows.tolist())
            authors_by_value.pop(None, None)
            for value in _sort_group_values(list(authors_by_value)):
                authors = np.array(authors_by_value[value])
                score, interval = _score_group(matched, authors, metric, seed, groups)
                yield GroupScore(lang, trait, name, str(value), len(authors), score, interval)


def _sort_group_values(values: list[Any]) -> list[Any]:
    """Sort a column's values, which are either all numbers or all text."""
    ascending = sorted(values)
    if all(isinstance(value, str) for value in values):
        return sort_by_value(ascending)
    return ascending


def _score_group(
    matched: MatchedAnswers, authors: Ints, metric: str, seed: int, groups: Ints | None
) -> tuple[float, Interval | None]:
    """Score the authors at some positions of a column."""
    truth = matched.column.truth[authors]
    answers = matched.answers[:, authors]
    if isinstance(matched.column, NumberColumn):
        return number_scores(truth, answers).rmse, None
    groups = grouped.select(groups, matched.column.rows[authors])
    if groups is not None and np.ptp(groups) == 0:
        groups = None  # the score describes this very group, so its authors are the sample
    return _score_with_interval(main_metric(matched.column, metric), truth, answers, seed, groups)

"""Each run's scores, the baselines, and all of them together."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from microtc_cli import __version__
from microtc_cli.data import Dataset, rows_by
from microtc_cli.editions import Ranking
from microtc_cli.errors import abridged, warn
from microtc_cli.evaluation import metrics, results, significance
from microtc_cli.evaluation.confidence import calibration, mistakes
from microtc_cli.evaluation.estimates import number_scores
from microtc_cli.evaluation.matching import (
    PROBLEMS,
    Column,
    Columns,
    Matched,
    labelled_rows,
    match,
    truth_columns,
    with_languages,
)
from microtc_cli.evaluation.metrics import ACCURACY
from microtc_cli.evaluation.results import (
    JOINT,
    RMSE,
    Accuracy,
    GroupScore,
    NumberScores,
    RunScores,
    TraitScores,
)
from microtc_cli.run_table import RunTable

ByLanguage = Mapping[str, Mapping[str, Any]]


def _each(function: Callable[[Any], Any], found: ByLanguage) -> ByLanguage:
    return {
        lang: {measure: function(one) for measure, one in own.items()}
        for lang, own in found.items()
    }


def rank(found: ByLanguage, how: Ranking) -> tuple[dict[str, float], float]:
    """Each measure's mean over the languages that have it, and the ranking. A number has NumberScores."""
    scores = [
        {name: one for name, one in own.items() if isinstance(one, float)} for own in found.values()
    ]
    numbers = [
        [one for one in own.values() if isinstance(one, NumberScores)] for own in found.values()
    ]
    by_measure = defaultdict(list)
    for measure, score in (pair for own in scores for pair in own.items()):
        by_measure[measure].append(score)
    means = {
        measure: fmean(by_measure[measure])
        for measure in sorted(by_measure, key=lambda name: name == JOINT)
    }
    if not means:  # numbers alone: the share of their variance that the run explains
        ranking = fmean(1 - (one.rmse / one.baseline_rmse) ** 2 for own in numbers for one in own)
    elif how.traits:
        ranking = fmean(mean for measure, mean in means.items() if how.joint or measure != JOINT)
    else:
        ranking = fmean(own.get(JOINT, fmean(own.values())) for own in scores if own)
    if errors := [fmean(one.rmse for one in own) for own in numbers if own]:
        ranking = (ranking + 1 - fmean(errors)) / 2 if how.rmse and means else ranking
        means[RMSE] = fmean(errors)
    return means, ranking


def _age_distance(matched: Matched, labels: Sequence[str]) -> results.AgeDistance:
    """Hops along the edition's age classes, or the truth's own. No valid answer costs the most hops plus one."""
    classes = matched.column.classes
    scale = {
        label.casefold(): place
        for place, label in enumerate(labels or sorted(classes, key=lambda own: own[:2]))
    }
    places = np.array([scale[label.casefold()] for label in classes])
    given = np.reshape(
        [scale.get(str(label).casefold(), np.nan) for label in matched.given.flat],
        matched.given.shape,
    )
    answered = np.where(matched.answers == metrics.NO_ANSWER, given, places[matched.answers])
    hops = np.nan_to_num(abs(answered - places[matched.column.truth]), nan=len(scale))
    return results.AgeDistance(float(hops.mean()), float(hops.std()), len(scale))


def _scored(matched: Matched, metric: str, seed: int) -> tuple[float, results.Interval]:
    truth, answers = matched.column.truth, matched.answers
    score = (
        float(matched.right.mean()) if metric == ACCURACY else metrics.score(metric, truth, answers)
    )
    return score, metrics.interval(metric, truth, answers, seed)


def _measure(matched: Matched, metric: str, seed: int) -> Accuracy | NumberScores:
    trait, classes, rows, truth = matched.column
    if not classes:
        return number_scores(truth, matched.answers)
    accuracy = *_scored(matched, ACCURACY, seed), len(rows)
    if not trait:
        return Accuracy(*accuracy)
    found = metrics.tallies(matrix := metrics.confusion(truth, matched.answers, len(classes)))
    parts = metrics.precision(found), metrics.recall(found), metrics.f1(found), np.bincount(truth)
    is_age = trait.name in ("age", "age_group") and all(label[:2].isdigit() for label in classes)
    return TraitScores(
        *accuracy,
        float(metrics.scores("macro-recall", found)),
        float(metrics.scores("macro-f1", found)),
        dict(
            zip(classes, map(results.ClassScores, *(part.tolist() for part in parts)), strict=True)
        ),
        matrix.tolist(),
        _age_distance(matched, trait.labels) if is_age else None,
        calibration(matched.probabilities, matched.right),
        *((None, None) if metric == ACCURACY else _scored(matched, metric, seed)),
    )


def _groups(
    matched: ByLanguage, by: Mapping[str, Sequence[Any]], metric: str, seed: int
) -> Iterator[GroupScore]:
    for lang, name, own in (
        (key, *pair) for key, found in matched.items() for pair in found.items()
    ):
        for heading in (heading for heading in by if heading != name and own.column.trait):
            groups = rows_by(by[heading][row] for row in own.column.rows.tolist())
            for value in sorted(groups.keys() - {None}):
                part = own.of(np.array(groups[value]))
                rmse = (
                    None
                    if part.column.classes
                    else number_scores(part.column.truth, part.answers).rmse
                )
                scored = _scored(part, metric, seed) if rmse is None else (rmse, None)
                yield GroupScore(lang, name, heading, str(value), len(groups[value]), *scored)


def _guess(
    column: Column, traits: Sequence[Column], metric: str, majority: bool
) -> float | NumberScores:
    """The expected score of a uniform guess, or of always giving the commonest answer. For a number, the mean."""
    if not column.classes:
        return number_scores(column.truth, np.full_like(column.truth, column.truth.mean()))
    sizes = np.bincount(column.truth)
    chance = 1 / math.prod(len(own.classes) for own in ([column] if column.trait else traits))
    shares = (
        np.eye(1, len(sizes), int(sizes.argmax()))[0] if majority else np.full(len(sizes), chance)
    )
    tallies = np.array([sizes * shares, sizes.sum() * shares, sizes])
    return float(metrics.scores(metric if column.trait else ACCURACY, tallies))


def _baseline(columns: Columns, how: Ranking, metric: str, majority: bool) -> results.Baseline:
    found = {}
    for lang, own in columns.items():
        traits = [column for column in own.values() if column.trait and column.classes]
        found[lang] = {
            name: _guess(column, traits, metric, majority) for name, column in own.items()
        }
    return results.Baseline(
        _each(lambda one: one if isinstance(one, float) else one.rmse, found), *rank(found, how)
    )


def _spread(values: Sequence[float]) -> dict[str, float]:
    """Quartiles are interpolated linearly, and the standard deviation is the sample's."""
    low, first, median, third, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
    deviation = float(np.std(values, ddof=1))
    return {
        "min": low,
        "q1": first,
        "median": median,
        "mean": fmean(values),
        "sd": deviation,
        "q3": third,
        "max": high,
    }


def score_runs(
    runs: Mapping[str, Sequence[RunTable]],
    truth: Dataset,
    score: str | None,
    by: Sequence[str],
    seed: int,
) -> results.EvaluationResult:
    """Each run may have several repeats. Without a `score`, they are ranked as the truth's edition did."""
    truth, metric = (
        with_languages(truth, [repeats[0] for repeats in runs.values()]),
        score or ACCURACY,
    )
    columns, groups = truth_columns(truth), {name: truth.column(name, "--by") for name in by}
    how, matched, scored = (
        Ranking(f"mean {metrics.TITLES[metric]}") if score else truth.edition.ranking,
        {},
        [],
    )
    for name, repeats in runs.items():
        matched[name], faults = match(repeats, truth, columns)
        for kind in (kind for kind in faults if faults[kind]):
            warn(f"{name}: {len(faults[kind])} {PROBLEMS[kind]}: {abridged(faults[kind])}")
        found = _each(partial(_measure, metric=metric, seed=seed), matched[name])
        plain = _each(
            lambda one: results.headline(one)[0] if isinstance(one, Accuracy) else one, found
        )
        problems = {kind: results.Problems(len(items), items) for kind, items in faults.items()}
        parts = list(_groups(matched[name], groups, metric, seed)) if by else None
        scored.append(RunScores(name, repeats[0].source, found, *rank(plain, how), problems, parts))
    ranks = {
        run.name: 1 + sum(other.ranking > run.ranking + 1e-12 for other in scored) for run in scored
    }
    return results.EvaluationResult(
        version=__version__,
        seed=seed,
        shuffles=significance.shuffles(metric),
        edition=truth.edition.title,
        score=metric,
        ranking_formula=how.name if set(scored[0].means) - {RMSE} else "mean R²",
        authors={lang: len(labelled_rows(own)) for lang, own in columns.items()},
        baselines={
            name: _baseline(columns, how, metric, name == "majority")
            for name in ("random", "majority")
        },
        runs=scored,
        leaderboard=sorted(ranks, key=lambda name: (ranks[name], name)),
        ranks=ranks,
        statistics={
            key: _spread([run.measures[key] for run in scored])
            for key in scored[0].measures
            if len(runs) > 1
        },
        significance=significance.compare(matched, metric, seed),
        list_mistakes=partial(mistakes, matched, truth.ids),
        answers=runs,
    )

"""Each run's scores, the baselines, and all of them together."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean, pstdev

import numpy as np
from numpy.typing import NDArray

from microtc_cli import __version__
from microtc_cli.data import Ranking
from microtc_cli.errors import some
from microtc_cli.evaluation import metrics, significance
from microtc_cli.evaluation.confidence import calibration
from microtc_cli.evaluation.estimates import number_scores
from microtc_cli.evaluation.matching import PROBLEMS, Column, Faults, Key, Matched
from microtc_cli.evaluation.results import (
    JOINT,
    RMSE,
    Accuracy,
    AgeDistance,
    Baseline,
    ClassScores,
    Evaluation,
    NumberScores,
    Problems,
    RunScores,
    TraitScores,
)

log = logging.getLogger(__name__)


def rank(
    accuracies: Mapping[str, Mapping[str, float]], numbers: Mapping[str, Sequence[NumberScores]], how: Ranking
) -> tuple[dict[str, float], float]:
    """Each measure's mean over the languages that have it, and the ranking. Both arguments are by language."""
    by_measure = defaultdict(list)
    for measures in accuracies.values():
        for measure, accuracy in measures.items():
            by_measure[measure].append(accuracy)
    means = {measure: fmean(by_measure[measure]) for measure in sorted(by_measure, key=lambda name: name == JOINT)}
    if not means:  # numbers alone: the share of their variance that the run explains
        ranking = fmean(1 - (one.rmse / one.baseline_rmse) ** 2 for own in numbers.values() for one in own)
    elif how.traits:
        ranking = fmean(mean for measure, mean in means.items() if how.joint or measure != JOINT)
    else:
        ranking = fmean(own.get(JOINT, fmean(own.values())) for own in accuracies.values() if own)
    if errors := [fmean(one.rmse for one in own) for own in numbers.values() if own]:
        ranking = (ranking + 1 - fmean(errors)) / 2 if how.rmse and means else ranking
        means[RMSE] = fmean(errors)
    return means, ranking


def _accuracy(right: NDArray[np.bool_]) -> Accuracy:
    """Repeats answer for the same authors, so they do not narrow the interval."""
    repeats, authors = right.shape
    return Accuracy(float(right.mean()), metrics.wilson_interval(float(right.sum() / repeats), authors), authors)


def _age_distance(column: Column, given: NDArray[np.object_], predicted: metrics.Ints) -> AgeDistance:
    """Hops along the edition's age classes, or the truth's own. No valid answer costs the most hops plus one."""
    by_age = sorted(column.classes, key=lambda label: label[:2])
    scale = {label.casefold(): place for place, label in enumerate(column.trait.labels or by_age)}
    truth = np.array([scale[label.casefold()] for label in column.classes])
    hops = []
    for true, label, place in zip(np.resize(column.truth, given.size), given.flat, predicted.flat, strict=True):
        answered = scale.get(str(label).casefold()) if place == metrics.NO_ANSWER else truth[place]
        hops.append(len(scale) if answered is None else int(abs(answered - truth[true])))
    return AgeDistance(fmean(hops), pstdev(hops), len(scale))


def _trait(matched: Matched, trait: str) -> TraitScores:
    column, predicted = matched.key.columns[trait], matched.predicted[trait]
    matrix = metrics.confusion(column.truth, predicted, len(column.classes))
    parts = metrics.precision(matrix), metrics.recall(matrix), metrics.f1(matrix), np.bincount(column.truth)
    is_age = trait in ("age", "age_group") and all(label[:2].isdigit() for label in column.classes)
    return TraitScores(
        **vars(_accuracy(matched.right[trait])),
        macro_recall=metrics.macro_recall(matrix),
        macro_f1=metrics.macro_f1(matrix),
        classes=dict(zip(column.classes, map(ClassScores, *(part.tolist() for part in parts)), strict=True)),
        confusion=matrix.tolist(),
        age_distance=_age_distance(column, matched.given[trait], predicted) if is_age else None,
        calibration=calibration(matched.probabilities[trait], matched.right[trait]),
    )


def score_run(name: str, path: str, matched: Mapping[str, Matched], faults: Faults, how: Ranking) -> RunScores:
    for kind in (kind for kind in faults if faults[kind]):
        log.warning(f"{name}: {len(faults[kind])} {PROBLEMS[kind]}: {some(faults[kind])}")
    languages = {
        lang: {name: _accuracy(right) if name == JOINT else _trait(own, name) for name, right in own.right.items()}
        for lang, own in matched.items()
    }
    numbers = {
        lang: {trait: number_scores(own.key.numbers[trait].truth, answers) for trait, answers in own.numbers.items()}
        for lang, own in matched.items()
    }
    accuracies = {lang: {name: one.accuracy for name, one in own.items()} for lang, own in languages.items()}
    means, ranking = rank(accuracies, {lang: list(own.values()) for lang, own in numbers.items()}, how)
    problems = {kind: Problems(len(items), items) for kind, items in faults.items()}
    return RunScores(
        name, path, {lang: {**languages[lang], **numbers[lang]} for lang in matched}, means, ranking, problems
    )


def baselines(keys: Mapping[str, Key], how: Ranking) -> dict[str, Baseline]:
    """Expected accuracies of a uniform guess, and of always giving the truth's most frequent answer.

    For a number, both give the truth's mean.
    """
    random: dict[str, dict[str, float]] = {lang: {} for lang in keys}
    majority: dict[str, dict[str, float]] = {lang: {} for lang in keys}
    for lang, key in keys.items():
        groups = {trait: {trait: column.truth} for trait, column in key.columns.items()}
        if key.joint:
            groups[JOINT] = {trait: key.columns[trait].truth[places] for trait, places in key.joint.items()}
        for measure, truths in groups.items():
            random[lang][measure] = 1 / math.prod(len(key.columns[trait].classes) for trait in truths)
            answers = Counter(zip(*(truth.tolist() for truth in truths.values()), strict=True))
            majority[lang][measure] = max(answers.values()) / answers.total()
    numbers = {
        lang: {
            trait: number_scores(own.truth, np.full_like(own.truth, own.truth.mean()))
            for trait, own in key.numbers.items()
        }
        for lang, key in keys.items()
    }
    errors = {lang: {trait: one.rmse for trait, one in own.items()} for lang, own in numbers.items()}
    scores = {lang: list(own.values()) for lang, own in numbers.items()}
    return {
        name: Baseline({lang: one[lang] | errors[lang] for lang in keys}, *rank(one, scores, how))
        for name, one in [("random", random), ("majority", majority)]
    }


def spread(values: Sequence[float]) -> dict[str, float]:
    """Quartiles are interpolated linearly, and the standard deviation is the sample's."""
    low, first, median, third, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
    deviation = float(np.std(values, ddof=1))
    return {"min": low, "q1": first, "median": median, "mean": fmean(values), "sd": deviation, "q3": third, "max": high}


def assemble(
    runs: Sequence[RunScores], matched: Sequence[Mapping[str, Matched]], title: str, how: Ranking, seed: int
) -> Evaluation:
    keys = {lang: own.key for lang, own in matched[0].items()}
    ranks = {run.name: 1 + sum(other.ranking > run.ranking + 1e-12 for other in runs) for run in runs}
    return Evaluation(
        version=__version__,
        seed=seed,
        shuffles=significance.SHUFFLES,
        edition=title,
        ranking_formula=how.name if any(key.columns for key in keys.values()) else "mean R²",
        authors={lang: len(key.labelled) for lang, key in keys.items()},
        baselines=baselines(keys, how),
        runs=list(runs),
        leaderboard=sorted(ranks, key=lambda name: (ranks[name], name)),
        ranks=ranks,
        statistics={key: spread([run.measures[key] for run in runs]) for key in runs[0].measures if len(runs) > 1},
        significance=significance.compare({run.name: own for run, own in zip(runs, matched, strict=True)}, seed),
    )

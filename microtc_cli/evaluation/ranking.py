"""One figure for a run, made of its scores in every language, and the ranks that follow from it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from microtc_cli.editions import RankingFormula
from microtc_cli.evaluation.results import JOINT, RMSE, NumberScores, RunScores

ROUNDING_ERROR = 1e-12  # scores that differ by less are equal


@dataclass
class LanguageScores:
    """What a ranking needs to know of one language.

    Attributes:
        scores: The main score of each trait that is no number, and the joint accuracy.
        numbers: The scores of each numeric trait.
    """

    scores: dict[str, float] = field(default_factory=dict)
    numbers: dict[str, NumberScores] = field(default_factory=dict)


def mean_scores(languages: Sequence[LanguageScores]) -> dict[str, float]:
    """Average each measure over the languages that have it.

    The traits come first, then the joint accuracy, and last the mean RMSE of all numeric traits.
    """
    scores_by_measure = defaultdict(list)
    for language in languages:
        for measure, score in language.scores.items():
            scores_by_measure[measure].append(score)
    joint_last = sorted(scores_by_measure, key=lambda measure: measure == JOINT)
    means = {measure: fmean(scores_by_measure[measure]) for measure in joint_last}

    rmse_by_language = [
        fmean(scores.rmse for scores in language.numbers.values())
        for language in languages
        if language.numbers
    ]
    if rmse_by_language:
        means[RMSE] = fmean(rmse_by_language)
    return means


def ranking_score(languages: Sequence[LanguageScores], formula: RankingFormula) -> float:
    """Make one figure of a run's scores. Numeric traits alone are ranked by their mean R²."""
    means = mean_scores(languages)
    mean_rmse = means.pop(RMSE, None)
    if not means:
        return _mean_r_squared(languages)

    if formula.traits:
        if not formula.joint:
            means.pop(JOINT, None)
        ranking = fmean(means.values())
    else:
        ranking = _mean_joint_accuracy(languages)

    if formula.rmse and mean_rmse is not None:
        return (ranking + 1 - mean_rmse) / 2
    return ranking


def _mean_joint_accuracy(languages: Sequence[LanguageScores]) -> float:
    """Average the joint accuracies. In a language without one, its traits stand in for it."""
    accuracies = []
    for language in languages:
        if JOINT in language.scores:
            accuracies.append(language.scores[JOINT])
        elif language.scores:
            accuracies.append(fmean(language.scores.values()))
    return fmean(accuracies)


def _mean_r_squared(languages: Sequence[LanguageScores]) -> float:
    """Average the share of each numeric trait's variance that the run explains."""
    explained = []
    for language in languages:
        for scores in language.numbers.values():
            explained.append(1 - (scores.rmse / scores.baseline_rmse) ** 2)
    return fmean(explained)


def rank_runs(runs: Sequence[RunScores]) -> dict[str, int]:
    """Give each run its rank, from 1. Tied runs share the better rank."""
    ranks = {}
    for run in runs:
        n_better = sum(other.ranking > run.ranking + ROUNDING_ERROR for other in runs)
        ranks[run.name] = 1 + n_better
    return ranks


def statistics_over_runs(runs: Sequence[RunScores]) -> dict[str, Mapping[str, float]]:
    """Describe how each score spreads over the runs, as PAN's overviews do. One run gives none."""
    if len(runs) < 2:
        return {}
    scores_by_key = defaultdict(list)
    for run in runs:
        for key, score in run.measures.items():
            scores_by_key[key].append(score)
    return {key: _spread(scores) for key, scores in scores_by_key.items()}


def _spread(scores: Sequence[float]) -> dict[str, float]:
    """Compute linearly interpolated quartiles, the mean and the sample standard deviation."""
    lowest, q1, median, q3, highest = np.quantile(scores, [0, 0.25, 0.5, 0.75, 1]).tolist()
    return {
        "min": lowest,
        "q1": q1,
        "median": median,
        "mean": fmean(scores),
        "sd": float(np.std(scores, ddof=1)),
        "q3": q3,
        "max": highest,
    }

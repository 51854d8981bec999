"""The scores that guessing would get, to hold a run's scores against."""

import math
from collections.abc import Callable

import numpy as np

from microtc_cli.editions import RankingFormula
from microtc_cli.evaluation import metrics
from microtc_cli.evaluation.estimates import number_scores
from microtc_cli.evaluation.metrics import Floats
from microtc_cli.evaluation.ranking import LanguageScores, mean_scores, ranking_score
from microtc_cli.evaluation.results import MAJORITY, RANDOM, Baseline
from microtc_cli.evaluation.truth import (
    ClassColumn,
    JointColumn,
    LabelSetColumn,
    NumberColumn,
    TruthColumns,
    main_metric,
)

GuessedColumn = ClassColumn | JointColumn | LabelSetColumn
# Gives the probability of answering with each code, or each label, of a column's truth.
Guess = Callable[[GuessedColumn], Floats]


def score_baselines(
    columns: TruthColumns, formula: RankingFormula, metric: str
) -> dict[str, Baseline]:
    """Score a uniform guess, and always answering with the largest class.

    For a multi-label trait, these are a coin toss for each label, and the commonest set of labels.
    For a numeric trait, both answer with the truth's mean.
    """
    return {
        RANDOM: _score_baseline(_uniform_guess, columns, formula, metric),
        MAJORITY: _score_baseline(_majority_guess, columns, formula, metric),
    }


def _uniform_guess(column: GuessedColumn) -> Floats:
    """Give every class the same chance, also the combinations of classes that no author has."""
    if isinstance(column, LabelSetColumn):
        return np.full(len(column.labels), 0.5)
    if isinstance(column, JointColumn):
        n_choices = math.prod(len(part.classes) for part in column.parts)
    else:
        n_choices = len(column.classes)
    return np.full(column.truth.max() + 1, 1 / n_choices)


def _majority_guess(column: GuessedColumn) -> Floats:
    """Always choose the largest class, or the commonest set of labels."""
    if isinstance(column, LabelSetColumn):
        label_sets, sizes = np.unique(column.truth, axis=0, return_counts=True)
        return np.asarray(label_sets[sizes.argmax()], float)
    class_sizes = np.bincount(column.truth)
    chances = np.zeros(len(class_sizes))
    chances[class_sizes.argmax()] = 1
    return chances


def _score_baseline(
    guess: Guess, columns: TruthColumns, formula: RankingFormula, metric: str
) -> Baseline:
    """Score one way of guessing on every measure, and rank it like a run."""
    languages = []
    main_scores = {}
    for lang, measures in columns.items():
        language = LanguageScores()
        for measure, column in measures.items():
            if isinstance(column, NumberColumn):
                always_the_mean = np.full_like(column.truth, column.truth.mean())
                language.numbers[measure] = number_scores(column.truth, always_the_mean)
            else:
                language.scores[measure] = _expected_score(column, guess(column), metric)
        languages.append(language)
        rmses = {trait: scores.rmse for trait, scores in language.numbers.items()}
        main_scores[lang] = language.scores | rmses
    return Baseline(main_scores, mean_scores(languages), ranking_score(languages, formula))


def _expected_score(column: GuessedColumn, chances: Floats, metric: str) -> float:
    """Score the expected tallies of guessing each class or label with some chance."""
    if isinstance(column, LabelSetColumn):
        authors = column.truth.sum(axis=0)
    else:
        authors = np.bincount(column.truth)
    right = authors * chances
    answered = len(column.truth) * chances
    tallies = np.array([right, answered, authors])
    return float(metrics.scores(main_metric(column, metric), tallies))

"""Scoring, ranking and comparing runs: the steps of `evaluate` and `cv`, in order."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from microtc_cli import __version__
from microtc_cli.data import Dataset
from microtc_cli.editions import RankingFormula
from microtc_cli.errors import Option, abridged, warn
from microtc_cli.evaluation.baselines import score_baselines
from microtc_cli.evaluation.grouped import code_groups
from microtc_cli.evaluation.matching import FAULT_DESCRIPTIONS, MatchedRun, match_run
from microtc_cli.evaluation.measures import score_groups, score_measure
from microtc_cli.evaluation.metrics import ACCURACY, MACRO_F1, TITLES, Ints
from microtc_cli.evaluation.mistakes import list_mistakes
from microtc_cli.evaluation.ranking import (
    LanguageScores,
    mean_scores,
    rank_runs,
    ranking_score,
    statistics_over_runs,
)
from microtc_cli.evaluation.results import (
    RMSE,
    EvaluationResult,
    MeasureScores,
    NumberScores,
    Problems,
    RunScores,
)
from microtc_cli.evaluation.significance import compare_runs, n_shuffles
from microtc_cli.evaluation.spelling import in_commonest_spelling
from microtc_cli.evaluation.truth import (
    ClassColumn,
    LabelSetColumn,
    TruthColumns,
    labelled_rows,
    truth_columns,
    with_languages,
)
from microtc_cli.run_table import RunTable
from microtc_cli.wording import unit_of


def score_runs(
    runs: Mapping[str, Sequence[RunTable]],
    truth: Dataset,
    score: str | None,
    by: Sequence[str],
    seed: int,
    groups: Sequence[object] | None = None,
) -> EvaluationResult:
    """Score runs against the truth, rank them, and test their differences.

    Args:
        runs: By name, each run's answers, with one table for each repeat.
        truth: The labelled authors.
        score: The metric whose mean ranks the runs. None ranks as the truth's edition did.
            A multi-label trait always counts with its macro-F1.
        by: The names of columns. Each of their values is also scored as a group.
        seed: The seed of the bootstrap and the shuffles.
        groups: For each row of the truth, the group that a cross-validation kept in one fold, or
            None for an author in no group. Intervals and tests then count groups.

    Raises:
        DataError: If the truth has nothing to score, or a run answers for none of its authors.
    """
    truth = with_languages(truth, [repeats[0] for repeats in runs.values()])
    columns = truth_columns(truth)
    metric, formula = _choose_ranking(score, truth.edition.ranking, columns)
    groupings = {name: in_commonest_spelling(truth.column(name, "by")) for name in by}
    group_codes = None if groups is None else code_groups(groups)

    matched_runs = {}
    scored_runs = []
    for name, repeats in runs.items():
        matched = match_run(repeats, truth, columns)
        _warn_of_faults(name, matched)
        matched_runs[name] = matched
        scored_runs.append(
            _score_run(
                name, repeats[0].source, matched, groupings, formula, metric, seed, group_codes
            )
        )

    ranks = rank_runs(scored_runs)
    only_numbers = set(scored_runs[0].means) == {RMSE}
    return EvaluationResult(
        version=__version__,
        seed=seed,
        shuffles=n_shuffles(metric),
        edition=truth.edition.title,
        score=metric,
        ranking_formula="mean R²" if only_numbers else formula.name,
        authors={lang: len(labelled_rows(measures)) for lang, measures in columns.items()},
        baselines=score_baselines(columns, formula, metric),
        runs=scored_runs,
        leaderboard=sorted(ranks, key=lambda name: (ranks[name], name)),
        ranks=ranks,
        statistics=statistics_over_runs(scored_runs),
        significance=compare_runs(matched_runs, metric, seed, group_codes),
        list_mistakes=partial(list_mistakes, matched_runs, truth.ids),
        answers=runs,
        unit=unit_of(truth.layout),
    )


def _choose_ranking(
    score: str | None, of_edition: RankingFormula, columns: TruthColumns
) -> tuple[str, RankingFormula]:
    """Choose the metric that the result names as its score, and the formula that ranks the runs."""
    metric = score or ACCURACY
    kinds = {type(column) for measures in columns.values() for column in measures.values()}
    if LabelSetColumn not in kinds:
        return metric, RankingFormula(f"mean {TITLES[metric]}") if score else of_edition

    if score not in (None, MACRO_F1):
        warn(Option("score"), " does not apply to a multi-label trait, which has its macro-F1.")
    if ClassColumn not in kinds or metric == MACRO_F1:
        return MACRO_F1, RankingFormula(f"mean {TITLES[MACRO_F1]}")
    return metric, RankingFormula(f"mean of {TITLES[metric]} and multi-label {TITLES[MACRO_F1]}")


def _warn_of_faults(name: str, run: MatchedRun) -> None:
    """Log one warning for each kind of fault that a run has."""
    for kind, items in run.faults.items():
        if items:
            warn(f"{name}: {len(items)} {FAULT_DESCRIPTIONS[kind]}: {abridged(items)}")


def _score_run(
    name: str,
    path: str,
    run: MatchedRun,
    groupings: Mapping[str, Sequence[Any]],
    formula: RankingFormula,
    metric: str,
    seed: int,
    group_codes: Ints | None,
) -> RunScores:
    """Score one run on every measure and group, and compute the figure that ranks it."""
    languages: dict[str, dict[str, MeasureScores]] = {lang: {} for lang in run.languages}
    for lang, measure, matched in run.each_measure():
        languages[lang][measure] = score_measure(matched, metric, seed, group_codes)

    groups = None
    if groupings:
        groups = list(score_groups(run, groupings, metric, seed, group_codes))

    to_rank = [_for_ranking(measures) for measures in languages.values()]
    return RunScores(
        name=name,
        path=path,
        languages=languages,
        means=mean_scores(to_rank),
        ranking=ranking_score(to_rank, formula),
        problems={kind: Problems(len(items), items) for kind, items in run.faults.items()},
        groups=groups,
    )


def _for_ranking(measures: Mapping[str, MeasureScores]) -> LanguageScores:
    """Keep what a ranking needs of one language's scores."""
    language = LanguageScores()
    for measure, scores in measures.items():
        if isinstance(scores, NumberScores):
            language.numbers[measure] = scores
        else:
            language.scores[measure] = scores.main_score
    return language

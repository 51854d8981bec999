"""Paired tests between runs, by approximate randomisation.

A *shuffle* swaps each author's two answers with probability 1/2. The p-value is the share of
shuffles that leave the runs at least as far apart as they are. Where authors come in groups, a
shuffle swaps the answers of whole groups.
"""

import math
from collections.abc import Mapping
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from microtc_cli.evaluation import grouped, metrics
from microtc_cli.evaluation.matching import MatchedAnswers, MatchedRun
from microtc_cli.evaluation.metrics import ACCURACY, Z_95, Ints, Mask
from microtc_cli.evaluation.ranking import ROUNDING_ERROR
from microtc_cli.evaluation.results import Comparison, Interval
from microtc_cli.evaluation.truth import NumberColumn, main_metric

_ACCURACY_SHUFFLES = 100_000  # leaves 100 shuffles beyond the strictest level
_MACRO_SHUFFLES = 10_000  # fewer, because each needs the tallies of every class
_STAR_LEVELS = (0.05, 0.01, 0.001)  # a p-value earns a star for each level that it is below


class _TestResult(NamedTuple):
    """The first run's score minus the second's, its 95% interval, and the two-sided p-value."""

    difference: float
    interval: Interval
    p: float


def compare_runs(
    runs: Mapping[str, MatchedRun], metric: str, seed: int, groups: Ints | None = None
) -> list[Comparison]:
    """Test every pair of the named runs on every measure, except for numeric traits.

    `groups` has a code for each row of the truth, or is None for independent authors.
    """
    comparisons = []
    for first_name, second_name in combinations(runs, 2):
        for lang, measure, first in runs[first_name].each_measure():
            if isinstance(first.column, NumberColumn):
                continue
            second = runs[second_name].languages[lang][measure]
            column_groups = grouped.select(groups, first.column.rows)
            test = _test_pair(first, second, metric, seed, column_groups)
            p = test.p if first.attempted and second.attempted else None
            comparisons.append(
                Comparison(
                    lang=lang,
                    measure=measure,
                    runs=(first_name, second_name),
                    difference=test.difference,
                    interval=test.interval,
                    p=p,
                    symbol=symbol(p),
                )
            )
    return comparisons


def n_shuffles(metric: str) -> int:
    """Return how many shuffles test a difference in this metric."""
    return _ACCURACY_SHUFFLES if metric == ACCURACY else _MACRO_SHUFFLES


def symbol(p: float | None) -> str:
    """Write a p-value as PAN's overviews do: stars, "=" if not significant, and "-" for None."""
    if p is None:
        return "-"
    n_stars = sum(p < level for level in _STAR_LEVELS)
    return "*" * n_stars if n_stars else "="


def _test_pair(
    first: MatchedAnswers, second: MatchedAnswers, metric: str, seed: int, groups: Ints | None
) -> _TestResult:
    """Test two runs on one measure. `metric` is what compares traits with classes."""
    metric = main_metric(first.column, metric)
    if metric == ACCURACY:
        return _test_accuracy(first.right, second.right, seed, groups)
    truth = first.column.truth
    return _test_macro_score(metric, truth, first.answers, second.answers, seed, groups)


def _test_accuracy(
    first_right: Mask, second_right: Mask, seed: int, groups: Ints | None
) -> _TestResult:
    """Test a difference in accuracy."""
    difference, interval = _accuracy_difference(first_right, second_right)
    if groups is not None:
        mean_leads = _leads(first_right, second_right) / len(first_right)
        interval = _widened(interval, difference, grouped.error_of_mean(mean_leads, groups))
    return _TestResult(difference, interval, p_value(first_right, second_right, seed, groups))


def _widened(by_authors: Interval, difference: float, error_by_groups: float) -> Interval:
    """Widen a difference's interval to hold for new groups. A few may agree by mere chance."""
    low, high = by_authors
    low = min(low, difference - Z_95 * error_by_groups)
    high = max(high, difference + Z_95 * error_by_groups)
    return max(low, -1.0), min(high, 1.0)


def _leads(first_right: Mask, second_right: Mask) -> Ints:
    """Count for each author how many more repeats the first run has right than the second."""
    first_counts = np.atleast_2d(first_right).sum(axis=0)
    second_counts = np.atleast_2d(second_right).sum(axis=0)
    return np.asarray(first_counts - second_counts)


def _accuracy_difference(first_right: Mask, second_right: Mask) -> tuple[float, Interval]:
    """Compute the difference in accuracy, and its paired 95% interval.

    The interval is Agresti and Min's. It adds two imagined authors, with a mean lead of 0 and
    squared leads that sum to 1, so that it has a width even where the runs always agree.
    """
    n_repeats = len(np.atleast_2d(first_right))
    leads = _leads(first_right, second_right) / n_repeats
    n_authors = len(leads) + 2
    centre = float(leads.sum()) / n_authors
    mean_square = (float((leads**2).sum()) + 1) / n_authors
    standard_error = math.sqrt((mean_square - centre**2) / n_authors)
    half_width = 1.96 * standard_error
    low = max(centre - half_width, -1)
    high = min(centre + half_width, 1)
    return float(leads.mean()), (low, high)


def p_value(first_right: Mask, second_right: Mask, seed: int, groups: Ints | None = None) -> float:
    """Compute the two-sided p-value of a difference in accuracy.

    The masks say which answers are right, in shape (authors,) or (repeats, authors). With
    `groups`, which has a code for each author, a group counts as one author with all their leads.
    """
    leads = _leads(first_right, second_right)
    if groups is not None:
        leads = np.bincount(groups, leads).astype(np.intp)
    authors_by_lead = np.bincount(abs(leads), minlength=2)
    disagreements = tuple(authors_by_lead[1:].tolist())
    n_reaching = _shuffles_reaching(disagreements, seed)[abs(leads.sum())]
    # The answers as they are count as one more shuffle, so p is never 0.
    return (int(n_reaching) + 1) / (_ACCURACY_SHUFFLES + 1)


@lru_cache(1024)
def _shuffles_reaching(disagreements: tuple[int, ...], seed: int) -> Ints:
    """Count, for each total lead, the shuffles that give either run at least that lead.

    Only authors on whom one run leads matter. `disagreements` counts those where it leads by one
    answer, by two, and so on. A shuffle is then one binomial draw for each size of lead, and pairs
    of runs with the same counts share their draws through the cache.
    """
    generator = np.random.default_rng([seed, *disagreements])
    total_leads = np.zeros(_ACCURACY_SHUFFLES, np.intp)
    largest_total = 0
    for lead, n_authors in enumerate(disagreements, start=1):
        if n_authors == 0:
            continue
        n_for_first = generator.binomial(n_authors, 0.5, _ACCURACY_SHUFFLES)
        n_for_second = n_authors - n_for_first
        total_leads += lead * (n_for_first - n_for_second)
        largest_total += lead * n_authors
    shuffles_by_total = np.bincount(abs(total_leads), minlength=largest_total + 1)
    return shuffles_by_total[::-1].cumsum()[::-1]


def _test_macro_score(
    metric: str, truth: Ints, first: Ints, second: Ints, seed: int, groups: Ints | None
) -> _TestResult:
    """Test a difference in a macro score. Its interval comes from a paired bootstrap."""
    difference = metrics.score(metric, truth, first) - metrics.score(metric, truth, second)
    first_draws, second_draws = metrics.bootstrap(metric, truth, [first, second], seed)
    interval = metrics.percentile_interval(first_draws - second_draws)
    if groups is None:
        patterns = metrics.author_patterns(truth, [first, second])
    else:
        patterns = metrics.group_patterns(truth, [first, second], groups)
        error = grouped.error_of_difference(metric, truth, first, second, groups)
        interval = _widened(interval, difference, error)
    return _TestResult(difference, interval, _macro_p_value(metric, patterns, seed))


def _macro_p_value(metric: str, patterns: metrics.Patterns, seed: int) -> float:
    """Compute the two-sided p-value of the difference between two runs in a macro score."""
    first_by_pattern, second_by_pattern = patterns.tallies
    first_tallies = metrics.sum_tallies(patterns.sizes, first_by_pattern)
    second_tallies = metrics.sum_tallies(patterns.sizes, second_by_pattern)
    difference = metrics.scores(metric, first_tallies) - metrics.scores(metric, second_tallies)

    generator = np.random.default_rng(seed)
    change_by_swap = second_by_pattern - first_by_pattern
    n_reaching = 0
    for batch in patterns.batches(_MACRO_SHUFFLES):
        n_swapped = generator.binomial(patterns.sizes, 0.5, (len(batch), len(patterns.sizes)))
        change = metrics.sum_tallies(n_swapped, change_by_swap)
        first_scores = metrics.scores(metric, first_tallies + change)
        second_scores = metrics.scores(metric, second_tallies - change)
        reaches = abs(first_scores - second_scores) >= abs(difference) - ROUNDING_ERROR
        n_reaching += int(reaches.sum())
    return (n_reaching + 1) / (_MACRO_SHUFFLES + 1)

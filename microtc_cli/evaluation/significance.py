"""Paired tests between runs, by approximate randomisation.

A *shuffle* swaps each author's two answers with probability 1/2. The p-value is the share of
shuffles that leave the runs at least as far apart as they are.
"""

import math
from collections.abc import Mapping
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from microtc_cli.evaluation import metrics
from microtc_cli.evaluation.matching import MatchedAnswers, MatchedRun
from microtc_cli.evaluation.metrics import ACCURACY, Ints, Mask
from microtc_cli.evaluation.ranking import ROUNDING_ERROR
from microtc_cli.evaluation.results import Comparison, Interval
from microtc_cli.evaluation.truth import JointColumn, NumberColumn

_ACCURACY_SHUFFLES = 100_000  # leaves 100 shuffles beyond the strictest level
_MACRO_SHUFFLES = 10_000  # fewer, because each needs the tallies of every class
_SHUFFLES_PER_BATCH = 100  # bounds the memory of those tallies
_STAR_LEVELS = (0.05, 0.01, 0.001)  # a p-value earns a star for each level that it is below


class _TestResult(NamedTuple):
    """The first run's score minus the second's, its 95% interval, and the two-sided p-value."""

    difference: float
    interval: Interval
    p: float


def compare_runs(runs: Mapping[str, MatchedRun], metric: str, seed: int) -> list[Comparison]:
    """Test every pair of the named runs on every measure, except for numeric traits."""
    comparisons = []
    for first_name, second_name in combinations(runs, 2):
        for lang, measure, first in runs[first_name].each_measure():
            if isinstance(first.column, NumberColumn):
                continue
            second = runs[second_name].languages[lang][measure]
            test = _test_pair(first, second, metric, seed)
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
    first: MatchedAnswers, second: MatchedAnswers, metric: str, seed: int
) -> _TestResult:
    """Test two runs on one measure. The joint measure is always an accuracy."""
    if metric == ACCURACY or isinstance(first.column, JointColumn):
        difference, interval = _accuracy_difference(first.right, second.right)
        return _TestResult(difference, interval, p_value(first.right, second.right, seed))
    return _test_macro_score(metric, first.column.truth, first.answers, second.answers, seed)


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


def p_value(first_right: Mask, second_right: Mask, seed: int) -> float:
    """Compute the two-sided p-value of a difference in accuracy.

    The masks say which answers are right, in shape (authors,) or (repeats, authors).
    """
    leads = _leads(first_right, second_right)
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
        n_for_first = generator.binomial(n_authors, 0.5, _ACCURACY_SHUFFLES)
        n_for_second = n_authors - n_for_first
        total_leads += lead * (n_for_first - n_for_second)
        largest_total += lead * n_authors
    shuffles_by_total = np.bincount(abs(total_leads), minlength=largest_total + 1)
    return shuffles_by_total[::-1].cumsum()[::-1]


def _test_macro_score(
    metric: str, truth: Ints, first: Ints, second: Ints, seed: int
) -> _TestResult:
    """Test a difference in a macro score. Its interval comes from a paired bootstrap."""
    patterns = metrics.author_patterns(truth, [first, second])
    first_by_pattern, second_by_pattern = patterns.tallies
    first_tallies = metrics.sum_tallies(patterns.sizes, first_by_pattern)
    second_tallies = metrics.sum_tallies(patterns.sizes, second_by_pattern)
    difference = metrics.scores(metric, first_tallies) - metrics.scores(metric, second_tallies)

    generator = np.random.default_rng(seed)
    change_by_swap = second_by_pattern - first_by_pattern
    batch_shape = (_SHUFFLES_PER_BATCH, len(patterns.sizes))
    n_reaching = 0
    for _ in range(_MACRO_SHUFFLES // _SHUFFLES_PER_BATCH):
        n_swapped = generator.binomial(patterns.sizes, 0.5, batch_shape)
        change = metrics.sum_tallies(n_swapped, change_by_swap)
        first_scores = metrics.scores(metric, first_tallies + change)
        second_scores = metrics.scores(metric, second_tallies - change)
        reaches = abs(first_scores - second_scores) >= abs(difference) - ROUNDING_ERROR
        n_reaching += int(reaches.sum())
    p = (n_reaching + 1) / (_MACRO_SHUFFLES + 1)

    first_draws, second_draws = metrics.bootstrap(metric, truth, [first, second], seed)
    interval = metrics.percentile_interval(first_draws - second_draws)
    return _TestResult(float(difference), interval, p)

"""Intervals and standard errors of any score, for authors who come in groups.

A bootstrap over a dozen groups gives intervals that are too narrow. So these use the jackknife,
which leaves out each group in turn, and Student's distribution, as `clusters` does for accuracy.
Wherever `groups` may be None, that stands for independent authors.
"""

from collections.abc import Sequence

import numpy as np

from microtc_cli.evaluation import clusters, metrics
from microtc_cli.evaluation.metrics import ACCURACY, Z_95, Floats, Ints
from microtc_cli.evaluation.results import Interval

# In cross-validation two groups each train the model that tests the other, so their errors are
# correlated, which no jackknife over the answers can see. For a weak model that about doubles the
# variance. Without this factor, simulated 95% intervals hold in only 82% to 94% of draws.
_OUT_OF_FOLD_VARIANCE_FACTOR = 2


def code_groups(values: Sequence[object]) -> Ints:
    """Give each author's group a code. An author without a value is a group of one."""
    first_row_of_value: dict[object, int] = {}
    codes = np.arange(len(values))
    for row, value in enumerate(values):
        if value is not None:
            codes[row] = first_row_of_value.setdefault(value, row)
    return codes


def select(groups: Ints | None, authors: Ints) -> Ints | None:
    """Return the groups of some of the authors, if there are groups."""
    return None if groups is None else groups[authors]


def interval(metric: str, truth: Ints, answers: Ints, seed: int, groups: Ints | None) -> Interval:
    """Compute a metric's 95% interval on new groups, from groups that were never trained on."""
    if groups is None:
        return metrics.interval(metric, truth, answers, seed)
    score = metrics.score(metric, truth, answers)
    return _wilson_interval(score, _effective_authors(metric, truth, answers, groups))


def out_of_fold_interval(
    metric: str, truth: Ints, answers: Ints, seed: int, groups: Ints | None
) -> Interval:
    """Compute a metric's 95% interval on new groups, from a cross-validation's answers."""
    if groups is None:
        return metrics.interval(metric, truth, answers, seed)
    score = metrics.score(metric, truth, answers)
    n_effective = _effective_authors(metric, truth, answers, groups)
    return _wilson_interval(score, n_effective / _OUT_OF_FOLD_VARIANCE_FACTOR)


def _wilson_interval(score: float, n_effective: float) -> Interval:
    """Compute the 95% interval of a score that rests on so many independent authors, or none."""
    if n_effective == 0:
        return 0.0, 1.0
    return metrics.wilson_interval(score * n_effective, n_effective)


def _effective_authors(metric: str, truth: Ints, answers: Ints, groups: Ints) -> float:
    """Return how many independent authors would tell as much as these. One group gives 0."""
    if metric == ACCURACY:
        share_right = np.atleast_2d(answers == truth).mean(axis=0)
        return clusters.effective_authors(share_right, groups)

    sizes = _group_sizes(groups)
    if len(sizes) < 2:
        return 0.0
    score = metrics.score(metric, truth, answers)
    variance = _jackknife_variance(_scores_without_each_group(metric, truth, answers, groups))
    n_effective = float(len(truth))
    if score in (0, 1):
        n_effective = len(sizes)  # nothing shows how alike a group's authors are
    elif variance > 0:
        n_effective = min(score * (1 - score) / variance, n_effective)
    return n_effective / _widening(sizes) ** 2


def error_of_difference(metric: str, truth: Ints, first: Ints, second: Ints, groups: Ints) -> float:
    """Estimate the standard error of the difference between two runs' scores.

    It is widened for few groups, so that the normal distribution's quantiles apply to it. A single
    group gives infinity.
    """
    sizes = _group_sizes(groups)
    if len(sizes) < 2:
        return np.inf
    first_scores = _scores_without_each_group(metric, truth, first, groups)
    second_scores = _scores_without_each_group(metric, truth, second, groups)
    variance = _jackknife_variance(first_scores - second_scores)
    return float(np.sqrt(variance)) * _widening(sizes)


def error_of_mean(values: Floats, groups: Ints) -> float:
    """Estimate the standard error of a mean over authors, widened as in `error_of_difference`."""
    _, group_of_author, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return np.inf
    sums = np.asarray(np.bincount(group_of_author, values), float)
    variance = clusters.jackknife_variance(sums, sizes)
    return float(np.sqrt(variance)) * _widening(sizes)


def _group_sizes(groups: Ints) -> Ints:
    """Count the authors of each group."""
    _, sizes = np.unique(groups, return_counts=True)
    return sizes


def _widening(sizes: Ints) -> float:
    """Return how much wider a 95% interval gets because its variance comes from so few groups."""
    return clusters.student_quantile(sizes) / Z_95


def _scores_without_each_group(metric: str, truth: Ints, answers: Ints, groups: Ints) -> Floats:
    """Score the authors outside each group in turn, giving shape (groups,)."""
    patterns = metrics.group_patterns(truth, [answers], groups)
    [by_group] = patterns.tallies
    total = metrics.sum_tallies(patterns.sizes, by_group)
    scores = []
    for batch in metrics.batches(len(patterns.sizes), row_length=total.size):
        left_out = by_group[batch.start : batch.stop].toarray().reshape(-1, *total.shape)
        scores.append(metrics.scores(metric, total - left_out))
    return np.concatenate(scores)


def _jackknife_variance(scores_without_group: Floats) -> float:
    """Estimate the variance of a score, from its values without each group."""
    return float((len(scores_without_group) - 1) * scores_without_group.var())

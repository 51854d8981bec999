"""Accuracy, macro scores and their intervals, for classes that are coded as 0, 1, 2 and so on.

Every score is a function of the *tallies*: an array of shape (3, classes) that counts each
class's right answers, all its answers, and its authors. Tallies add up over authors, and may have
more axes in front, so that one call scores a thousand bootstrap draws.

Answers have shape (authors,), or (repeats, authors) after repeated cross-validation.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Tallies = NDArray[Any]

NO_ANSWER = -1  # the code of a missing or invalid answer

ACCURACY = "accuracy"
MACRO_F1 = "macro-f1"
MACRO_RECALL = "macro-recall"
TITLES = {ACCURACY: "accuracy", MACRO_F1: "macro-F1", MACRO_RECALL: "macro-recall"}

# The rows of the tallies.
_RIGHT = 0
_ANSWERED = 1
_AUTHORS = 2

_BOOTSTRAP_DRAWS = 1000  # leaves 25 draws beyond each end of a 95% interval
_Z_95 = 1.959963984540054  # the normal distribution's quantile at 0.975


def confusion(truth: Ints, answers: Ints, n_classes: int) -> Ints:
    """Count the authors by true class and answer.

    Returns:
        An array of shape (classes, classes + 1). The last column counts `NO_ANSWER`.
    """
    n_columns = n_classes + 1
    columns = answers % n_columns  # turns NO_ANSWER into the last column
    cells = truth * n_columns + columns
    counts = np.bincount(cells.ravel(), minlength=n_classes * n_columns)
    return counts.reshape(n_classes, n_columns)


def tallies(matrix: Ints) -> Tallies:
    """Reduce a confusion matrix to its tallies, of shape (3, classes)."""
    right = matrix.diagonal()
    answered = matrix.sum(axis=0)[:-1]
    authors = matrix.sum(axis=1)
    return np.stack([right, answered, authors])


def _ratio(part: Any, whole: Any) -> Floats:
    """Divide counts, with 0 for 0/0."""
    divisor = np.where(whole > 0, whole, 1)
    return np.asarray(part / divisor)


def precision(counts: Tallies) -> Floats:
    """Compute each class's precision."""
    return _ratio(counts[..., _RIGHT, :], counts[..., _ANSWERED, :])


def recall(counts: Tallies) -> Floats:
    """Compute each class's recall."""
    return _ratio(counts[..., _RIGHT, :], counts[..., _AUTHORS, :])


def f1(counts: Tallies) -> Floats:
    """Compute each class's F1."""
    right = counts[..., _RIGHT, :]
    answered = counts[..., _ANSWERED, :]
    authors = counts[..., _AUTHORS, :]
    return _ratio(2 * right, answered + authors)


_CLASS_SCORES = {MACRO_F1: f1, MACRO_RECALL: recall}


def scores(metric: str, counts: Tallies) -> Floats:
    """Compute a metric from tallies of shape (..., 3, classes), giving shape (...).

    A macro score is the mean over the classes that have authors.
    """
    authors = counts[..., _AUTHORS, :]
    if metric == ACCURACY:
        right = counts[..., _RIGHT, :]
        return _ratio(right.sum(axis=-1), authors.sum(axis=-1))
    class_scores = _CLASS_SCORES[metric](counts)
    n_present = (authors > 0).sum(axis=-1)
    return _ratio(class_scores.sum(axis=-1), n_present)


def score(metric: str, truth: Ints, answers: Ints) -> float:
    """Compute a metric from the true classes and the answers."""
    n_classes = 1 + max(truth.max(), answers.max())
    matrix = confusion(truth, answers, n_classes)
    return float(scores(metric, tallies(matrix)))


class AuthorPatterns(NamedTuple):
    """Authors, grouped by their true class and their answers in every run.

    Authors of one pattern add the same to every score. So resampling needs only a count for each
    pattern, and a million authors cost no more than a thousand.

    Attributes:
        sizes: The number of authors with each pattern, of shape (patterns,).
        tallies: For each run, the tallies of a single author, of shape (patterns, 3, classes).
    """

    sizes: Ints
    tallies: list[Tallies]


def author_patterns(truth: Ints, runs: Sequence[Ints]) -> AuthorPatterns:
    """Group the authors who have the same true class, and the same answers in every run."""
    rows = np.vstack([truth, *runs])
    n_classes = 1 + rows.max()

    # Each row splits the patterns further. Numbering them afresh keeps the codes small.
    pattern_of_author = np.zeros(len(truth), np.intp)
    for row in rows:
        codes = pattern_of_author * (n_classes + 1) + (row - NO_ANSWER)
        _, examples, pattern_of_author = np.unique(codes, return_index=True, return_inverse=True)

    tallies_by_run = []
    for answers in runs:
        example_answers = np.atleast_2d(answers)[:, examples]
        tallies_by_run.append(_tallies_by_author(truth[examples], example_answers, n_classes))
    return AuthorPatterns(np.bincount(pattern_of_author), tallies_by_run)


def _tallies_by_author(truth: Ints, repeats: Ints, n_classes: int) -> Tallies:
    """Count each author's tallies over the repeats, giving shape (authors, 3, classes)."""
    authors = np.arange(len(truth))
    counts = np.zeros((len(truth), 3, n_classes + 1))  # NO_ANSWER indexes the spare last column
    for answers in repeats:
        counts[authors, _RIGHT, truth] += answers == truth
        counts[authors, _ANSWERED, answers] += 1
        counts[authors, _AUTHORS, truth] += 1
    return counts[..., :-1]


def sum_tallies(sizes: Ints, pattern_tallies: Tallies) -> Tallies:
    """Add up the tallies of so many authors of each pattern. `sizes` has shape (..., patterns)."""
    return np.tensordot(sizes, pattern_tallies, axes=1)


def bootstrap(metric: str, truth: Ints, runs: Sequence[Ints], seed: int) -> list[Floats]:
    """Score every run on the same bootstrap draws of authors, giving an array for each run."""
    patterns = author_patterns(truth, runs)
    n_authors = len(truth)
    generator = np.random.default_rng(seed)
    draws = generator.multinomial(n_authors, patterns.sizes / n_authors, _BOOTSTRAP_DRAWS)
    return [scores(metric, sum_tallies(draws, counts)) for counts in patterns.tallies]


def percentile_interval(draws: Floats) -> tuple[float, float]:
    """Return the range of the middle 95% of some bootstrap draws."""
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    return low, high


def interval(metric: str, truth: Ints, answers: Ints, seed: int) -> tuple[float, float]:
    """Compute a metric's 95% interval: Wilson's for accuracy, and otherwise the bootstrap's.

    Repeats answer for the same authors, so they do not narrow it.
    """
    if metric == ACCURACY:
        n_repeats = len(np.atleast_2d(answers))
        right_per_repeat = (answers == truth).sum() / n_repeats
        return wilson_interval(float(right_per_repeat), len(truth))
    [draws] = bootstrap(metric, truth, [answers], seed)
    return percentile_interval(draws)


def wilson_interval(right: float, total: float) -> tuple[float, float]:
    """Compute Wilson's 95% interval of the proportion `right / total`.

    Unlike the normal approximation, it holds near 0 and 1, and for few authors.
    """
    z_squared = _Z_95 * _Z_95
    centre = (right + z_squared / 2) / (total + z_squared)
    variance = right * (total - right) / total + z_squared / 4
    half_width = _Z_95 * math.sqrt(variance) / (total + z_squared)
    # Rounding would leave the ends just short of 0 and 1.
    low = 0.0 if right == 0 else centre - half_width
    high = 1.0 if right == total else centre + half_width
    return low, high

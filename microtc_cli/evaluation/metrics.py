"""Accuracy, macro scores and their intervals, for classes that are coded as 0, 1, 2 and so on.

Every score is a function of the *tallies*: an array of shape (3, classes) that counts each
class's right answers, all its answers, and its authors. Tallies add up over authors, and may have
more axes in front, so that one call scores a thousand bootstrap draws.

Answers have shape (authors,), or (repeats, authors) after repeated cross-validation. For a
multi-label trait, the truth and the answers are indicator matrices, with a last axis of labels.
Each label then has the tallies of a class, and only the macro scores apply.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.processes import late_import

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Tallies = NDArray[Any]
SparseTallies = Any  # a CSR array with flattened tallies in each row: (patterns, 3 * classes)

NO_ANSWER = -1  # the code of a missing or invalid answer

ACCURACY = "accuracy"
MACRO_F1 = "macro-f1"
MACRO_RECALL = "macro-recall"
TITLES = {ACCURACY: "accuracy", MACRO_F1: "macro-F1", MACRO_RECALL: "macro-recall"}

# The rows of the tallies.
_RIGHT = 0
_ANSWERED = 1
_AUTHORS = 2
_N_TALLIES = 3

_BOOTSTRAP_DRAWS = 1000  # leaves 25 draws beyond each end of a 95% interval
_CELLS_PER_BATCH = 2_000_000  # keeps each array of a batch of draws within 16 MB
Z_95 = 1.959963984540054  # the normal distribution's quantile at 0.975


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


def _is_multi_label(truth: NDArray[Any]) -> bool:
    """Tell an indicator matrix from the codes of classes."""
    return truth.ndim == 2


def label_tallies(truth: NDArray[Any], answers: NDArray[Any]) -> Tallies:
    """Count the tallies of a multi-label trait over all repeats, in shape (3, labels)."""
    repeats = answers.reshape(-1, *truth.shape)
    right = (repeats & truth).sum(axis=(0, 1))
    answered = repeats.sum(axis=(0, 1))
    authors = len(repeats) * truth.sum(axis=0)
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
    if _is_multi_label(truth):
        return float(scores(metric, label_tallies(truth, answers)))
    n_classes = 1 + max(truth.max(), answers.max())
    repeats = np.atleast_2d(answers)
    right = np.bincount(repeats[repeats == truth], minlength=n_classes)
    answered = np.bincount(repeats[repeats != NO_ANSWER], minlength=n_classes)
    authors = len(repeats) * np.bincount(truth, minlength=n_classes)
    return float(scores(metric, np.stack([right, answered, authors])))


class Patterns(NamedTuple):
    """The units that are resampled, which are authors or whole groups, with like ones merged.

    Units of one pattern add the same to every score. So resampling needs only a count for each
    pattern, and with few classes a million authors cost no more than a thousand. With many
    classes nearly every author has a pattern to themselves, which is why the tallies are sparse.

    Attributes:
        sizes: The number of units with each pattern, of shape (patterns,).
        tallies: For each run, the tallies of a single unit of each pattern.
    """

    sizes: Ints
    tallies: list[SparseTallies]

    def batches(self, n_draws: int) -> Iterator[range]:
        """Cut so many draws of the units into batches that fit in memory."""
        return batches(n_draws, row_length=max(self.tallies[0].shape))


def batches(n_rows: int, row_length: int) -> Iterator[range]:
    """Cut the rows of an array that is too large to hold into batches."""
    rows_per_batch = max(_CELLS_PER_BATCH // row_length, 1)
    for start in range(0, n_rows, rows_per_batch):
        yield range(start, min(start + rows_per_batch, n_rows))


def author_patterns(truth: Ints, runs: Sequence[Ints]) -> Patterns:
    """Group the authors who have the same true class, and the same answers in every run."""
    if _is_multi_label(truth):
        return _label_set_patterns(truth, runs)
    rows = np.vstack([truth, *runs])
    n_classes = 1 + rows.max()

    # Each row splits the patterns further. Numbering them afresh keeps the codes small.
    pattern_of_author = np.zeros(len(truth), np.intp)
    for row in rows:
        codes = pattern_of_author * (n_classes + 1) + (row - NO_ANSWER)
        _, examples, pattern_of_author = np.unique(codes, return_index=True, return_inverse=True)

    patterns = np.arange(len(examples))
    tallies_by_run = []
    for answers in runs:
        example_answers = np.atleast_2d(answers)[:, examples]
        tallies_by_run.append(
            _sparse_tallies(truth[examples], example_answers, patterns, n_classes)
        )
    return Patterns(np.bincount(pattern_of_author), tallies_by_run)


def group_patterns(truth: Ints, runs: Sequence[Ints], groups: Ints) -> Patterns:
    """Make each group of authors one unit, with a pattern to itself."""
    codes, group_of_author = np.unique(groups, return_inverse=True)
    if _is_multi_label(truth):
        tallies_by_run = [
            _sparse_label_tallies(truth, answers, group_of_author) for answers in runs
        ]
    else:
        n_classes = 1 + np.vstack([truth, *runs]).max()
        tallies_by_run = [
            _sparse_tallies(truth, np.atleast_2d(answers), group_of_author, n_classes)
            for answers in runs
        ]
    return Patterns(np.ones(len(codes), np.intp), tallies_by_run)


def _label_set_patterns(truth: NDArray[Any], runs: Sequence[NDArray[Any]]) -> Patterns:
    """Group the authors who have the same true labels, and the same answers in every run."""
    repeats_by_run = [answers.reshape(-1, *truth.shape) for answers in runs]
    side_by_side = np.hstack([truth, *np.concatenate(repeats_by_run)])
    packed = np.packbits(side_by_side, axis=1)  # shorter rows are sorted faster
    _, examples, sizes = np.unique(packed, axis=0, return_index=True, return_counts=True)
    patterns = np.arange(len(examples))
    tallies_by_run = [
        _sparse_label_tallies(truth[examples], repeats[:, examples], patterns)
        for repeats in repeats_by_run
    ]
    return Patterns(sizes, tallies_by_run)


def _sparse_label_tallies(truth: NDArray[Any], answers: NDArray[Any], rows: Ints) -> SparseTallies:
    """Add up each author's tallies of labels over the repeats, in the row that `rows` gives."""
    repeats = answers.reshape(-1, *truth.shape)
    true_repeats = np.broadcast_to(truth, repeats.shape)
    counted = np.concatenate([repeats & truth, repeats, true_repeats], axis=-1)
    _, authors, columns = np.nonzero(counted)
    cells = (rows[authors], columns)
    shape = (rows.max() + 1, counted.shape[-1])
    return late_import("scipy.sparse").csr_array((np.ones(len(authors)), cells), shape=shape)


def _sparse_tallies(truth: Ints, repeats: Ints, rows: Ints, n_classes: int) -> SparseTallies:
    """Add up each author's tallies over the repeats, in the row that `rows` gives them."""
    cell_rows = []
    cell_columns = []
    for answers in repeats:
        is_right = answers == truth
        is_answered = answers != NO_ANSWER
        cell_rows += [rows[is_right], rows[is_answered], rows]
        cell_columns += [
            _RIGHT * n_classes + truth[is_right],
            _ANSWERED * n_classes + answers[is_answered],
            _AUTHORS * n_classes + truth,
        ]
    cells = (np.concatenate(cell_rows), np.concatenate(cell_columns))
    ones = np.ones(len(cells[0]))
    shape = (rows.max() + 1, _N_TALLIES * n_classes)
    return late_import("scipy.sparse").csr_array((ones, cells), shape=shape)


def sum_tallies(sizes: Ints, pattern_tallies: SparseTallies) -> Tallies:
    """Add up the tallies of so many units of each pattern.

    `sizes` has shape (patterns,) or (draws, patterns), and the result (..., 3, classes).
    """
    sums = np.ascontiguousarray(sizes @ pattern_tallies)
    return sums.reshape(*sizes.shape[:-1], _N_TALLIES, -1)


def bootstrap(metric: str, truth: Ints, runs: Sequence[Ints], seed: int) -> list[Floats]:
    """Score every run on the same bootstrap draws of authors, giving an array for each run."""
    patterns = author_patterns(truth, runs)
    n_authors = len(truth)
    generator = np.random.default_rng(seed)
    scores_by_run = np.empty((len(runs), _BOOTSTRAP_DRAWS))
    for batch in patterns.batches(_BOOTSTRAP_DRAWS):
        draws = generator.multinomial(n_authors, patterns.sizes / n_authors, len(batch))
        for run, counts in enumerate(patterns.tallies):
            scores_by_run[run, batch] = scores(metric, sum_tallies(draws, counts))
    return list(scores_by_run)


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
    z_squared = Z_95 * Z_95
    centre = (right + z_squared / 2) / (total + z_squared)
    variance = right * (total - right) / total + z_squared / 4
    half_width = Z_95 * math.sqrt(variance) / (total + z_squared)
    # Rounding would leave the ends just short of 0 and 1.
    low = 0.0 if right == 0 else centre - half_width
    high = 1.0 if right == total else centre + half_width
    return low, high

"""Every score of one trait, derived from its confusion matrix."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]

NO_ANSWER = -1
ACCURACY = "accuracy"
TITLES = {ACCURACY: "accuracy", "macro-f1": "macro-F1", "macro-recall": "macro-recall"}

_DRAWS = 1000


def confusion(truth: Ints, predicted: Ints, classes: int) -> Ints:
    """True classes by predicted classes. One more column counts the authors without a valid answer."""
    cells = truth * (classes + 1) + predicted % (classes + 1)
    return np.bincount(cells.ravel(), minlength=classes * (classes + 1)).reshape(
        classes, classes + 1
    )


def tallies(matrix: Ints) -> Ints:
    """By class: the right answers, all answers, and the authors. Scores take these, with any axes before them."""
    return np.stack([matrix.diagonal(), matrix.sum(0)[:-1], matrix.sum(1)])


def _ratio(part: Any, whole: Any) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, 1))


def precision(found: NDArray[Any]) -> Floats:
    return _ratio(found[..., 0, :], found[..., 1, :])


def recall(found: NDArray[Any]) -> Floats:
    return _ratio(found[..., 0, :], found[..., 2, :])


def f1(found: NDArray[Any]) -> Floats:
    return _ratio(2 * found[..., 0, :], found[..., 1, :] + found[..., 2, :])


def scores(name: str, found: NDArray[Any]) -> Floats:
    """A macro mean is over the classes that have authors."""
    if name == ACCURACY:
        return _ratio(found[..., 0, :].sum(-1), found[..., 2, :].sum(-1))
    return _ratio(
        {"macro-f1": f1, "macro-recall": recall}[name](found).sum(-1),
        (found[..., 2, :] > 0).sum(-1),
    )


def score(name: str, truth: Ints, answers: Ints) -> float:
    """`answers` may have a row for each repeat."""
    return float(
        scores(name, tallies(confusion(truth, answers, 1 + max(truth.max(), answers.max()))))
    )


def kinds_of_author(truth: Ints, *runs: Ints) -> tuple[Ints, list[Floats]]:
    """Authors with the same truth and answers are alike. How many are of each kind, and by run the tallies of one."""
    classes, rows = 1 + max(truth.max(), *(run.max() for run in runs)), np.vstack([truth, *runs])
    codes = np.zeros(len(truth), np.intp)
    for row in rows:
        _, first, codes = np.unique(
            codes * (classes + 1) + row + 1, return_index=True, return_inverse=True
        )
    found = []
    for run in runs:
        own, kinds = np.zeros((len(first), 3, classes + 1)), np.arange(len(first))
        for answers in np.atleast_2d(run)[:, first]:
            own[kinds, 0, truth[first]] += answers == truth[first]
            own[kinds, 1, answers] += 1
            own[kinds, 2, truth[first]] += 1
        found.append(own[..., :-1])
    return np.bincount(codes), found


def bootstrap(name: str, truth: Ints, runs: Sequence[Ints], seed: int) -> list[Floats]:
    """Each run's scores on the same draws of authors."""
    sizes, found = kinds_of_author(truth, *runs)
    draws = np.random.default_rng(seed).multinomial(len(truth), sizes / len(truth), _DRAWS)
    return [scores(name, np.tensordot(draws, own, 1)) for own in found]


def interval(name: str, truth: Ints, answers: Ints, seed: int) -> tuple[float, float]:
    """At 95%. Repeats answer for the same authors, so they do not narrow it."""
    if name == ACCURACY:
        return wilson_interval(
            float((answers == truth).sum() / len(np.atleast_2d(answers))), len(truth)
        )
    low, high = np.quantile(bootstrap(name, truth, [answers], seed)[0], [0.025, 0.975]).tolist()
    return low, high


def wilson_interval(right: float, total: int) -> tuple[float, float]:
    """The 95% interval of a proportion. Unlike the normal approximation it holds near 0 and 1, and for few authors."""
    z = 1.959963984540054
    centre = (right + z * z / 2) / (total + z * z)
    half = z * math.sqrt(right * (total - right) / total + z * z / 4) / (total + z * z)
    return 0.0 if right == 0 else centre - half, 1.0 if right == total else centre + half

"""Every score of one trait, derived from its confusion matrix."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]

NO_ANSWER = -1


def confusion(truth: Ints, predicted: Ints, classes: int) -> Ints:
    """True classes by predicted classes. One more column counts the authors without a valid answer."""
    cells = truth * (classes + 1) + predicted % (classes + 1)
    return np.bincount(cells.ravel(), minlength=classes * (classes + 1)).reshape(classes, classes + 1)


def precision(matrix: Ints) -> Floats:
    return np.asarray(matrix.diagonal() / np.maximum(matrix.sum(0)[:-1], 1))


def recall(matrix: Ints) -> Floats:
    return np.asarray(matrix.diagonal() / np.maximum(matrix.sum(1), 1))


def f1(matrix: Ints) -> Floats:
    return np.asarray(2 * matrix.diagonal() / np.maximum(matrix.sum(0)[:-1] + matrix.sum(1), 1))


def accuracy(matrix: Ints) -> float:
    return float(matrix.trace() / matrix.sum())


def macro_recall(matrix: Ints) -> float:
    return float(recall(matrix)[matrix.any(1)].mean())


def macro_f1(matrix: Ints) -> float:
    return float(f1(matrix)[matrix.any(1)].mean())


METRICS: dict[str, Callable[[Ints], float]] = {"accuracy": accuracy, "macro-f1": macro_f1, "macro-recall": macro_recall}


def wilson_interval(right: float, total: int) -> tuple[float, float]:
    """The 95% interval of a proportion. Unlike the normal approximation it holds near 0 and 1, and for few authors."""
    z = 1.959963984540054
    centre = (right + z * z / 2) / (total + z * z)
    half = z * math.sqrt(right * (total - right) / total + z * z / 4) / (total + z * z)
    return 0.0 if right == 0 else centre - half, 1.0 if right == total else centre + half

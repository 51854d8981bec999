"""The metrics by which the benchmarks score answers. Each is higher for better answers.

To add a metric, write a function of the true labels and the answers, and list it in `METRICS`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from microtc_cli.data import LabelSet
from microtc_cli.evaluation.metrics import score

Metric = Callable[[Sequence[Any], Sequence[Any]], float]


def score_classes(name: str, truth: Sequence[Any], answers: Sequence[Any]) -> float:
    """Score one class for each author by the package's metric of this name."""
    _, codes = np.unique([truth, answers], return_inverse=True)
    true_codes, answer_codes = codes.reshape(2, -1)
    return score(name, true_codes, answer_codes)


def macro_f1(truth: Sequence[Any], answers: Sequence[Any]) -> float:
    """Average the F1 over the classes, or over the labels if each author has a set of them."""
    if not isinstance(truth[0], LabelSet):
        return score_classes("macro-f1", truth, answers)
    binarizer = MultiLabelBinarizer()
    has_label = binarizer.fit_transform([label_set.labels for label_set in truth])
    is_given = binarizer.transform([label_set.labels for label_set in answers])
    return float(f1_score(has_label, is_given, average="macro"))


# The names are those that `search` takes as its score.
METRICS: dict[str, Metric] = {
    "accuracy": partial(score_classes, "accuracy"),
    "macro-f1": macro_f1,
}

"""The metrics by which the benchmarks score answers. Each is higher for better answers.

To add a metric, write a function of the true labels and the answers, and list it in `METRICS`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from microtc_cli.evaluation.metrics import score

Metric = Callable[[Sequence[Any], Sequence[Any]], float]


def score_classes(name: str, truth: Sequence[Any], answers: Sequence[Any]) -> float:
    """Score one class for each author by the package's metric of this name."""
    _, codes = np.unique([truth, answers], return_inverse=True)
    true_codes, answer_codes = codes.reshape(2, -1)
    return score(name, true_codes, answer_codes)


# The names are those that `search` takes as its score.
METRICS: dict[str, Metric] = {
    "accuracy": partial(score_classes, "accuracy"),
    "macro-f1": partial(score_classes, "macro-f1"),
}

"""How well a run's probabilities hold, and its mistakes."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.evaluation.matching import Matched
from microtc_cli.evaluation.metrics import Floats
from microtc_cli.evaluation.results import Bin, Calibration, Threshold

_BINS, _THRESHOLDS = 10, 20


def calibration(probabilities: Floats, right: NDArray[np.bool_]) -> Calibration | None:
    """Of the answers that have a probability. Answers with the same one stay together, so their order is no matter."""
    given = ~np.isnan(probabilities)
    if not given.any():
        return None
    order = probabilities[given].argsort()
    sure, hits = probabilities[given][order], right[given][order]
    below = sure.searchsorted(sure)  # how many are less sure
    places = below * _BINS // len(sure)
    bins = [
        Bin(float(sure[own].mean()), float(hits[own].mean()), float(own.mean()))
        for own in places == np.unique(places)[:, None]
    ]
    starts = np.unique(below[np.arange(_THRESHOLDS) * len(sure) // _THRESHOLDS]).tolist()
    thresholds = [
        Threshold(float(sure[start]), (len(sure) - start) / right.size, float(hits[start:].mean())) for start in starts
    ]
    return Calibration(sum(one.share * abs(one.probability - one.accuracy) for one in bins), bins, thresholds)


class Mistake(NamedTuple):
    run: str
    id: str
    lang: str
    trait: str
    truth: str
    answer: str | None
    probability: float | None


def _mistakes(run: str, lang: str, matched: Matched) -> Iterator[Mistake]:
    for trait, column in matched.key.columns.items():
        for repeat, place in zip(*(~matched.right[trait]).nonzero(), strict=True):
            author, sure = matched.key.ids[column.rows[place]], float(matched.probabilities[trait][repeat, place])
            labels = column.classes[column.truth[place]], matched.given[trait][repeat, place]
            yield Mistake(run, author, lang, trait, *labels, None if np.isnan(sure) else sure)


def mistakes(runs: Mapping[str, Mapping[str, Matched]]) -> list[Mistake]:
    """The surest first."""
    found = [
        one for run, languages in runs.items() for lang, own in languages.items() for one in _mistakes(run, lang, own)
    ]
    return sorted(found, key=lambda one: 1 if one.probability is None else -one.probability)

"""How well a run's probabilities hold, and its mistakes."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from microtc_cli.evaluation.matching import Matched
from microtc_cli.evaluation.metrics import Floats
from microtc_cli.evaluation.results import Bin, Calibration, Mistake, Threshold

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
    members = places == np.unique(places)[:, None]
    bins = [
        Bin(float(sure[own].mean()), float(hits[own].mean()), float(own.mean())) for own in members
    ]
    starts = np.unique(below[np.arange(_THRESHOLDS) * len(sure) // _THRESHOLDS]).tolist()
    thresholds = [
        Threshold(float(sure[at]), (len(sure) - at) / right.size, float(hits[at:].mean()))
        for at in starts
    ]
    return Calibration(
        sum(one.share * abs(one.probability - one.accuracy) for one in bins), bins, thresholds
    )


def _mistakes(
    ids: Sequence[str], run: str, lang: str, trait: str, matched: Matched
) -> Iterator[Mistake]:
    if not ((column := matched.column).trait and column.classes):
        return
    for repeat, place in zip(*(~matched.right).nonzero(), strict=True):
        labels = (column.classes[column.truth[place]], matched.given[repeat, place])
        sure = matched.probabilities[repeat, place]
        yield Mistake(
            run,
            ids[column.rows[place]],
            lang,
            trait,
            *labels,
            None if np.isnan(sure) else float(sure),
        )


def mistakes(
    runs: Mapping[str, Mapping[str, Mapping[str, Matched]]], ids: Sequence[str]
) -> list[Mistake]:
    """The surest first."""
    tasks = (
        (run, lang, *pair)
        for run, own in runs.items()
        for lang in own
        for pair in own[lang].items()
    )
    found = [mistake for task in tasks for mistake in _mistakes(ids, *task)]
    return sorted(found, key=lambda one: 1 if one.probability is None else -one.probability)

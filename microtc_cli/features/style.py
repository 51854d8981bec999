"""An author's style, as a kind of feature (see `specs.py`).

Each statistic of `style_statistics.py` is replaced by its rank among the training authors, from 0
to 1. So a statistic's unit does not matter, and no freak value can decide an answer.

The features are those ranks, and then random Fourier features of them (Rahimi and Recht, 2007),
here called *waves*. With them a linear model can learn that two habits tell only together.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Floats, Values
from microtc_cli.features.specs import Arrays, FittedFeatures
from microtc_cli.features.style_statistics import statistic_names, style_statistics
from microtc_cli.text.tokens import BATCH_SIZE, Batch

_N_QUANTILES = 101  # percentiles: finer ranks would tell a linear model nothing more
_N_WAVES = 200
_RANK_DEVIATION = 12**-0.5  # that of a uniform distribution from 0 to 1
_MIDDLE_RANK = 0.5


def _measure(batch: Batch) -> Floats:
    """Return the statistics of a batch, with shape (n_authors, n_statistics)."""
    return np.column_stack(list(style_statistics(batch).values()))


def _level(rank: float) -> str:
    """Name the side of the training authors' middle that a rank lies on."""
    if rank == _MIDDLE_RANK:
        return "usual"
    return "high" if rank > _MIDDLE_RANK else "low"


@dataclass(frozen=True, eq=False)
class StyleRanker:
    """Ranks authors' statistics among those of the training: the featuriser of a `StyleSpec`.

    Attributes:
        quantiles: Each statistic's quantiles in ascending order, shape (n_statistics, n_quantiles).
        frequencies: How fast each wave turns with each rank, shape (n_statistics, n_waves).
        phases: Each wave's angle for an author whose ranks are all in the middle, shape (n_waves,).
    """

    quantiles: Floats
    frequencies: Floats
    phases: Floats

    @property
    def width(self) -> int:
        """The number of statistics and waves."""
        return len(self.quantiles) + len(self.phases)

    def features(self, batch: Batch, spec: "StyleSpec") -> Values:
        """Measure a batch of authors, and return their ranks and waves."""
        return self.transform(_measure(batch))

    def transform(self, statistics: Floats) -> Values:
        """Turn statistics into features. An author without text gets a row of zeros."""
        ranks = self._ranks(statistics)
        # Unlike `@`, einsum adds in one order, so a feature does not depend on its batch.
        turns = np.einsum("ns,sw->nw", ranks - _MIDDLE_RANK, self.frequencies)
        features = np.hstack([ranks, np.cos(self.phases + turns)], dtype=np.float32)
        features[~statistics.any(axis=1)] = 0
        return features

    def parts_by_statistic(self, features: Values) -> Floats:
        """Split one author's features, less those of the middle author, among the statistics.

        A wave's change is shared out as the statistics turned it. These are the integrated
        gradients (Sundararajan et al., 2017), which for a cosine have a closed form.

        Returns:
            Shape (n_statistics, width).
        """
        offsets = features[: len(self.quantiles)].astype(np.float64) - _MIDDLE_RANK
        turns = offsets[:, None] * self.frequencies
        half_turn = turns.sum(axis=0) / 2
        mean_slopes = -np.sin(self.phases + half_turn) * np.sinc(half_turn / np.pi)
        return np.hstack([np.diag(offsets), turns * mean_slopes])

    def describe(self, features: Values) -> list[str]:
        """Say which way each of one author's statistics lies, as in "length of a post: high"."""
        ranks = features[: len(self.quantiles)].tolist()
        levels = map(_level, ranks)
        return [f"{name}: {level}" for name, level in zip(statistic_names(), levels, strict=True)]

    def _ranks(self, statistics: Floats) -> Floats:
        """Rank statistics of shape (n_authors, n_statistics). Ties share their middle rank."""
        ranks = np.empty(statistics.shape)
        for column, quantiles in enumerate(self.quantiles):
            n_below = quantiles.searchsorted(statistics[:, column], side="left")
            n_up_to = quantiles.searchsorted(statistics[:, column], side="right")
            ranks[:, column] = (n_below + n_up_to + 1) / (2 * len(quantiles) + 2)
        return ranks

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays to save."""
        return {
            "quantiles": self.quantiles.ravel(),
            "frequencies": self.frequencies.ravel(),
            "phases": self.phases,
        }


class _StyleFitter:
    """Measures the training authors, and finds the quantiles of their statistics."""

    def __init__(self) -> None:
        """Start with no authors."""
        self._parts = [np.empty((0, len(statistic_names())))]

    def add(self, batch: Batch) -> None:
        """Measure the next authors."""
        self._parts.append(_measure(batch))

    def finish(self) -> FittedFeatures:
        """Return the authors' features, and what gives other authors the same."""
        statistics = np.concatenate(self._parts)
        with_text = statistics[statistics.any(axis=1)]
        quantiles = np.zeros((statistics.shape[1], _N_QUANTILES))
        if len(with_text):
            quantiles = np.quantile(with_text, np.linspace(0, 1, _N_QUANTILES), axis=0).T
        quantiles = np.sort(quantiles, axis=1)  # rounding may have upset their order

        # The waves stand for an RBF kernel whose gamma is 1 / (2 n_statistics) on standard scores.
        random = np.random.default_rng(0)
        n_statistics = len(quantiles)
        deviation = 1 / (_RANK_DEVIATION * np.sqrt(n_statistics))
        frequencies = random.normal(0, deviation, (n_statistics, _N_WAVES))
        phases = random.uniform(0, 2 * np.pi, _N_WAVES)

        ranker = StyleRanker(quantiles, frequencies, phases)
        features = ranker.transform(statistics)
        return FittedFeatures(features, ranker, features.nbytes)


@dataclass(frozen=True)
class StyleSpec:
    """The feature spec for the style statistics. It has no options."""

    @property
    def batch_size(self) -> int:
        """How many characters a batch should have."""
        return BATCH_SIZE

    def new_fitter(self, for_search: bool) -> _StyleFitter:
        """Start measuring the training authors."""
        return _StyleFitter()

    def load(self, arrays: Arrays, width: int) -> StyleRanker:
        """Rebuild a ranker from what `StyleRanker.arrays` gave, or raise ValueError."""
        n_statistics = len(statistic_names())
        quantiles = arrays("quantiles", np.float64).reshape(n_statistics, _N_QUANTILES)
        phases = arrays("phases", np.float64)
        frequencies = arrays("frequencies", np.float64).reshape(n_statistics, len(phases))
        if not (np.diff(quantiles, axis=1) >= 0).all():
            raise ValueError("the quantiles of a statistic are not in order")
        return StyleRanker(quantiles, frequencies, phases)

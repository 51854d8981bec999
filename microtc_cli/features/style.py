"""An author's style, as a kind of feature (see `specs.py`).

Each statistic of `style_statistics.py` is replaced by its rank among the training authors, from 0
to 1. So a statistic's unit does not matter, and no freak value can decide an answer.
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


def _measure(batch: Batch) -> Floats:
    """Return the statistics of a batch, with shape (n_authors, n_statistics)."""
    return np.column_stack(list(style_statistics(batch).values()))


@dataclass(frozen=True, eq=False)
class StyleRanker:
    """Ranks authors' statistics among those of the training: the featuriser of a `StyleSpec`.

    Attributes:
        quantiles: Each statistic's quantiles in ascending order, shape (n_statistics, n_quantiles).
    """

    quantiles: Floats

    @property
    def width(self) -> int:
        """The number of statistics."""
        return len(self.quantiles)

    def features(self, batch: Batch, spec: "StyleSpec") -> Values:
        """Measure and rank a batch of authors."""
        return self.ranks(_measure(batch))

    def ranks(self, statistics: Floats) -> Values:
        """Rank statistics of shape (n_authors, n_statistics). Ties get the middle of their ranks.

        Every rank is above 0, so that a row of zeros can stand for an author without text.
        """
        ranks = np.empty(statistics.shape, np.float32)
        for column, quantiles in enumerate(self.quantiles):
            n_below = quantiles.searchsorted(statistics[:, column], side="left")
            n_up_to = quantiles.searchsorted(statistics[:, column], side="right")
            ranks[:, column] = (n_below + n_up_to + 1) / (2 * len(quantiles) + 2)
        ranks[~statistics.any(axis=1)] = 0
        return ranks

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays to save."""
        return {"quantiles": self.quantiles.ravel()}


class _StyleFitter:
    """Measures the training authors, and finds the quantiles of their statistics."""

    def __init__(self) -> None:
        """Start with no authors."""
        self._parts = [np.empty((0, len(statistic_names())))]

    def add(self, batch: Batch) -> None:
        """Measure the next authors."""
        self._parts.append(_measure(batch))

    def finish(self) -> FittedFeatures:
        """Return the authors' ranks, and what ranks other authors."""
        statistics = np.concatenate(self._parts)
        with_text = statistics[statistics.any(axis=1)]
        quantiles = np.zeros((statistics.shape[1], _N_QUANTILES))
        if len(with_text):
            quantiles = np.quantile(with_text, np.linspace(0, 1, _N_QUANTILES), axis=0).T
        ranker = StyleRanker(np.sort(quantiles, axis=1))  # rounding may have upset their order
        ranks = ranker.ranks(statistics)
        return FittedFeatures(ranks, ranker, ranks.nbytes)


@dataclass(frozen=True)
class StyleSpec:
    """The feature spec for the ranks of the style statistics. It has no options."""

    @property
    def batch_size(self) -> int:
        """How many characters a batch should have."""
        return BATCH_SIZE

    def new_fitter(self, for_search: bool) -> _StyleFitter:
        """Start measuring the training authors."""
        return _StyleFitter()

    def load(self, arrays: Arrays, width: int) -> StyleRanker:
        """Rebuild a ranker from what `StyleRanker.arrays` gave, or raise ValueError."""
        quantiles = arrays("quantiles", np.float64).reshape(len(statistic_names()), _N_QUANTILES)
        if not (np.diff(quantiles, axis=1) >= 0).all():
            raise ValueError("the quantiles of a statistic are not in order")
        return StyleRanker(quantiles)

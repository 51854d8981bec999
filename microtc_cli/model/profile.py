"""How often the training authors use their commonest words: enough to notice another genre or language."""

import string
from dataclasses import dataclass
from typing import Self

import numpy as np

from microtc_cli.arrays import Floats, Indices
from microtc_cli.features.specs import FeatureSpec, Featuriser, transform_in_batches
from microtc_cli.kernel import Counts
from microtc_cli.model.shares import best_mixture
from microtc_cli.model.target import Target

WORDS = 500  # and one more cell for all others

_NO_WORDS = " ".join(string.punctuation + string.digits + "’‘“”…–—¡¿،؟") + " http://a.example/ rt"
_MOST_AUTHORS = 20_000
_EVEN_WEIGHT = (
    200  # tokens. Authors with more weigh the same, and those with fewer weigh by their tokens
)
_FEWEST_AUTHORS, _CLEAR_DISTANCE, _NOISE = 20, 0.07, 1.7
_FEWEST_TOKENS, _FOREIGN = 40, 0.25


def moments(counts: Counts, rows: Indices) -> Floats:
    """Sums over these authors, from which the words' rates and their variances follow. They add up over batches."""
    found = np.zeros((3, WORDS + 1))
    for start in range(0, len(rows), 256):
        words = counts.first_columns(rows[start : start + 256], WORDS)
        words /= np.maximum(words.sum(1, keepdims=True), _EVEN_WEIGHT)
        found += words.sum(0), np.einsum("nw,nw->w", words, words), words.sum(1) @ words
    return found


def _rates(sums: Floats) -> tuple[Floats, Floats]:
    """With their variances from one sample of authors to another."""
    total = sums[0].sum() or 1
    rates = sums[0] / total
    return rates, np.maximum(sums[1] - 2 * rates * sums[2] + rates**2 * sums[2].sum(), 0) / total**2


def _overlap(counts: Counts, rows: Indices, usual: Floats) -> tuple[Indices, Floats]:
    """For authors with enough text: their uses of the common words, each capped at the usual, over what is usual."""
    rows = rows[counts.totals()[rows] >= _FEWEST_TOKENS]
    if not len(rows):
        return rows, np.empty(0)
    words = counts.first_columns(rows, WORDS)[:, usual > 0]
    means = words.sum(1, keepdims=True) * usual[usual > 0][:-1].astype(np.float32)
    expected = np.where(means < 1, -np.expm1(-means), means - 0.4 * np.sqrt(means)).sum(
        1
    )  # of Poisson counts
    enough = expected >= _FEWEST_TOKENS / 3
    return rows[enough], np.minimum(words[:, :-1], np.maximum(means, 1)).sum(1)[enough] / expected[
        enough
    ]


@dataclass(frozen=True, eq=False)
class Profile:
    rates: Floats  # by class and word
    variances: Floats
    usual: Floats  # by word, over all classes. Punctuation tells no language, and has 0
    least_overlap: Floats  # one number

    @classmethod
    def of(
        cls, source: FeatureSpec, vocabulary: Featuriser, counts: Counts, target: Target
    ) -> Self:
        target = target[np.unique(np.linspace(0, len(target) - 1, _MOST_AUTHORS).astype(int))]
        sums = np.array(
            [
                moments(counts, target.rows[target.values == place])
                for place in range(len(target.classes))
            ]
        )
        [(row, found)] = transform_in_batches([[_NO_WORDS]], {source: vocabulary})
        usual = sums[:, 0].sum(0) * np.r_[found[source].first_columns(row, WORDS)[0, :-1] == 0, 1]
        usual[-1] += 1e-9
        overlaps = _overlap(
            counts, target.rows[:: len(target) // 4000 + 1], usual := usual / usual.sum()
        )[1]
        least = (
            min(np.quantile(overlaps, 0.02), _FOREIGN) if len(overlaps) else _FOREIGN
        )  # bots have little, too
        rates, variances = map(np.array, zip(*map(_rates, sums), strict=True))
        return cls(rates, variances, usual, np.array([least], float))

    def foreign(self, counts: Counts, rows: Indices) -> Indices:
        """Those of these authors who write in another language."""
        judged, overlaps = _overlap(counts, rows, self.usual)
        return judged[overlaps < self.least_overlap]

    def distance(self, sums: Floats) -> float:
        """About Hellinger's, from a run to the nearest mixture of the classes, less what luck may account for."""
        rates, variances = _rates(sums)
        even, known = np.full(len(self.rates), 1 / len(self.rates)), self.rates + 1e-9
        shares = best_mixture(known.T, rates, 1e-9 * even, even, 1e-5)
        nearest, noise = shares @ known, variances + shares**2 @ self.variances
        return float(
            np.sqrt(
                max((((rates - nearest) ** 2 - _NOISE * noise) / (4 * (rates + nearest))).sum(), 0)
            )
        )

    def is_shifted(self, sums: Floats, authors: int) -> bool:
        return (
            authors >= _FEWEST_AUTHORS
            and bool(sums.any())
            and self.distance(sums) > _CLEAR_DISTANCE
        )

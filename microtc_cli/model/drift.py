"""Noticing text that is unlike the training text, from the rates of its commonest words.

A vocabulary's columns are ordered by frequency, so the commonest words are its first columns.
Arrays over words have one more cell at the end, for all other words together.
"""

import string
from dataclasses import dataclass
from typing import Self

import numpy as np

from microtc_cli.arrays import Floats, Indices, Mask
from microtc_cli.features.specs import FeatureSpec, Featuriser, transform_in_batches
from microtc_cli.kernel import Counts
from microtc_cli.model.prevalence import fit_mixture
from microtc_cli.model.store import FeatureStore
from microtc_cli.model.targets import Target

N_WORDS = 500

# A post of all the tokens that are no sign of a language.
_LANGUAGE_NEUTRAL_POST = (
    " ".join(string.punctuation + string.digits + "’‘“”…–—¡¿،؟") + " http://a.example/ rt"
)

_MAX_AUTHORS_FOR_RATES = 20_000
_MAX_AUTHORS_FOR_OVERLAPS = 4000
_AUTHORS_AT_ONCE = 256  # their dense counts stay in the processor's cache

# Authors with this many tokens or more weigh the same. One with fewer weighs by their tokens.
_FULL_WEIGHT_TOKENS = 200

_MIN_AUTHORS_TO_JUDGE_A_RUN = 20
_CLEAR_DISTANCE = 0.07
_NOISE_ALLOWANCE = 1.7  # times the variance that sampling alone would give

_MIN_TOKENS_TO_JUDGE_AN_AUTHOR = 40
_FOREIGN_OVERLAP = 0.25


@dataclass(frozen=True, eq=False)
class WordMoments:
    """Sums over authors, from which the words' rates and their variances follow.

    They add up over batches, so a run of any size is judged in bounded memory. With x an author's
    weighted count of a word, and t the sum of x over all words:

    Attributes:
        sums: Σ x, for each word.
        squares: Σ x².
        products: Σ x·t.
    """

    sums: Floats
    squares: Floats
    products: Floats

    @classmethod
    def zeros(cls) -> Self:
        """Return the moments of no authors."""
        return cls(np.zeros(N_WORDS + 1), np.zeros(N_WORDS + 1), np.zeros(N_WORDS + 1))

    @classmethod
    def of(cls, counts: Counts, rows: Indices) -> Self:
        """Return the moments of these rows of word counts."""
        moments = cls.zeros()
        for start in range(0, len(rows), _AUTHORS_AT_ONCE):
            words = counts.first_columns(rows[start : start + _AUTHORS_AT_ONCE], N_WORDS)
            words /= np.maximum(words.sum(axis=1, keepdims=True), _FULL_WEIGHT_TOKENS)
            moments.sums[:] += words.sum(axis=0)
            moments.squares[:] += np.einsum("nw,nw->w", words, words)
            moments.products[:] += words.sum(axis=1) @ words
        return moments

    def __add__(self, other: "WordMoments") -> "WordMoments":
        """Return the moments of both sets of authors together."""
        return WordMoments(
            self.sums + other.sums, self.squares + other.squares, self.products + other.products
        )

    @property
    def rates(self) -> Floats:
        """Each word's share of all tokens."""
        return self.sums / (self.sums.sum() or 1)

    @property
    def variances(self) -> Floats:
        """The variance of each rate from one sample of authors to another, as a ratio estimate."""
        rates = self.rates
        residuals = self.squares - 2 * rates * self.products + rates**2 * self.products.sum()
        variances: Floats = np.maximum(residuals, 0) / (self.sums.sum() or 1) ** 2
        return variances


@dataclass(frozen=True, eq=False)
class DriftDetector:
    """How often the training authors use their commonest words.

    Attributes:
        rates: Each word's rate in each class, shape (n_classes, N_WORDS + 1).
        variances: The sampling variances of those rates.
        usual: Each word's rate over all classes. A token that tells no language has 0.
        least_overlap: An author whose overlap with the usual words is below this one number is
            taken for foreign.
    """

    rates: Floats
    variances: Floats
    usual: Floats
    least_overlap: Floats

    def is_foreign(self, counts: Counts, rows: Indices) -> Mask:
        """Tell for each of these authors whether they seem to write in another language."""
        return _overlaps(counts, rows, self.usual) < self.least_overlap

    def distance(self, run: WordMoments) -> float:
        """Return about Hellinger's distance from a run to the nearest mixture of the classes.

        What the luck of sampling may account for is taken off.
        """
        n_classes = len(self.rates)
        equal = np.full(n_classes, 1 / n_classes)
        class_rates = self.rates + 1e-9
        shares = fit_mixture(class_rates.T, run.rates, 1e-9 * equal, start=equal, tolerance=1e-5)
        nearest = shares @ class_rates
        noise = run.variances + shares**2 @ self.variances
        excess = (run.rates - nearest) ** 2 - _NOISE_ALLOWANCE * noise
        squared_distance = (excess / (4 * (run.rates + nearest))).sum()
        return float(np.sqrt(max(squared_distance, 0)))

    def is_shifted(self, run: WordMoments, n_authors: int) -> bool:
        """Tell whether a run's words differ clearly from those of the training."""
        if n_authors < _MIN_AUTHORS_TO_JUDGE_A_RUN or not run.sums.any():
            return False
        return self.distance(run) > _CLEAR_DISTANCE


def fit_drift_detector(store: FeatureStore, words: FeatureSpec, target: Target) -> DriftDetector:
    """Measure how the training authors of each class use the commonest words."""
    counts = store.features([words])[words]
    evenly_spaced = np.linspace(0, len(target) - 1, _MAX_AUTHORS_FOR_RATES).astype(int)
    target = target.subset(np.unique(evenly_spaced))
    moments_by_class = [
        WordMoments.of(counts, target.rows[target.values == code])
        for code in range(len(target.classes))
    ]

    usual = np.sum([moments.sums for moments in moments_by_class], axis=0)
    usual[:-1][_is_language_neutral(words, store.featurisers([words])[words])] = 0
    usual[-1] += 1e-9
    usual /= usual.sum()

    # Some training authors, such as bots, have few common words too. They must not seem foreign.
    stride = len(target) // _MAX_AUTHORS_FOR_OVERLAPS + 1
    overlaps = _overlaps(counts, target.rows[::stride], usual)
    overlaps = overlaps[np.isfinite(overlaps)]
    least_overlap = _FOREIGN_OVERLAP
    if len(overlaps):
        least_overlap = min(float(np.quantile(overlaps, 0.02)), _FOREIGN_OVERLAP)

    return DriftDetector(
        rates=np.array([moments.rates for moments in moments_by_class]),
        variances=np.array([moments.variances for moments in moments_by_class]),
        usual=usual,
        least_overlap=np.array([least_overlap], float),
    )


def _is_language_neutral(words: FeatureSpec, vocabulary: Featuriser) -> Mask:
    """Tell for each common word whether it is punctuation, a digit or the like."""
    [(rows, features)] = transform_in_batches([[_LANGUAGE_NEUTRAL_POST]], {words: vocabulary})
    uses = features[words].first_columns(rows, N_WORDS)[0, :-1]
    return np.asarray(uses > 0)


def _overlaps(counts: Counts, rows: Indices, usual: Floats) -> Floats:
    """Return each author's uses of the common words, as a share of what is expected.

    Each word's uses are capped at its usual rate, so that one shared word cannot make up for all
    the missing ones. An author with too little text to judge gets infinity.
    """
    overlaps = np.full(len(rows), np.inf)
    long_enough = np.flatnonzero(counts.totals()[rows] >= _MIN_TOKENS_TO_JUDGE_AN_AUTHOR)
    if not len(long_enough):
        return overlaps

    is_telling = usual > 0
    uses = counts.first_columns(rows[long_enough], N_WORDS)[:, is_telling]
    usual_uses = uses.sum(axis=1, keepdims=True) * usual[is_telling][:-1].astype(np.float32)
    capped = np.minimum(uses[:, :-1], np.maximum(usual_uses, 1)).sum(axis=1)
    # About what that sum would be, if each word's uses were Poisson counts at the usual rate.
    expected = np.where(
        usual_uses < 1, -np.expm1(-usual_uses), usual_uses - 0.4 * np.sqrt(usual_uses)
    ).sum(axis=1)

    is_judged = expected >= _MIN_TOKENS_TO_JUDGE_AN_AUTHOR / 3
    overlaps[long_enough[is_judged]] = capped[is_judged] / expected[is_judged]
    return overlaps

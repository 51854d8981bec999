"""Noticing text that is unlike the training text, from the rates of its commonest words.

A vocabulary's columns are ordered by frequency, so the commonest words are its first columns.
Arrays over words have one more cell at the end, for all other words together.
"""

import math
import string
from dataclasses import dataclass
from typing import NamedTuple, Self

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
_MAX_AUTHORS_FOR_OVERLAPS = 500  # of each class
_AUTHORS_AT_ONCE = 256  # their dense counts stay in the processor's cache

# Authors with this many tokens or more weigh the same. One with fewer weighs by their tokens.
_FULL_WEIGHT_TOKENS = 200

_NOISE_ALLOWANCE = 1.7  # times the variance that sampling alone would give

# Cleaning a corpus, such as stripping its URLs, changes a few words a lot. Another genre changes
# most words a little. So a distance leaves out the share of the words that differ most.
# These constants were chosen on the runs of benchmarks/drift_runs.py.
_SHARE_IGNORED_BY_THE_CORRECTION = 0.15
_CORRECTION_STRENGTH = 70
# A share estimate breaks at changes that hardly touch a probability, so its test is stricter.
_SHARE_IGNORED_BY_THE_SHIFT_TEST = 0.04
_SHIFTED_DISTANCE = 0.03
_MIN_WORDS_IGNORED = 3

_MIN_TOKENS_TO_JUDGE_AN_AUTHOR = 40
_FOREIGN_OVERLAP = 0.25
# If more of some class's training authors have a lower overlap, such text is no surprise.
_MAX_FOREIGN_SHARE_OF_A_CLASS = 0.05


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
    def effective_authors(self) -> float:
        """How many authors of equal weight would tell as much as these do."""
        return float(self.sums.sum() ** 2 / (self.products.sum() or 1))

    @property
    def variances(self) -> Floats:
        """The variance of each rate from one sample of authors to another, as a ratio estimate."""
        rates = self.rates
        residuals = self.squares - 2 * rates * self.products + rates**2 * self.products.sum()
        variances: Floats = np.maximum(residuals, 0) / (self.sums.sum() or 1) ** 2
        return variances


class Drift(NamedTuple):
    """How a run's words differ from those of the training.

    Attributes:
        distance: How far most of the common words have moved. It is 0 for the training genre.
        is_shifted: Whether they have moved too far for the classes' shares to be estimated.
        differences: For each common word, how much it adds to the distance. The sign is negative
            for a word that is rarer in the run.
    """

    distance: float
    is_shifted: bool
    differences: Floats

    @classmethod
    def none(cls) -> Self:
        """Return the drift of a run that was not checked, or could not be."""
        return cls(0.0, False, np.zeros(N_WORDS))

    def temperature(self, probabilities: Floats, assumed_shares: Floats) -> float:
        """Return what to divide the run's scores by, to make its probabilities honest.

        Other words alone may be harmless, and so may answers that lean to one class. Together they
        are the sign of a model that has been misled by another genre.
        """
        lean = abs(probabilities.mean(axis=0) - assumed_shares).sum() / 2
        return float(1 + _CORRECTION_STRENGTH * self.distance * lean)


class _Rates(NamedTuple):
    """Words' rates, with their sampling variances."""

    rates: Floats
    variances: Floats

    def among(self, is_kept: Mask) -> "_Rates":
        """Return the rates of some words as shares of those words alone."""
        total = self.rates[is_kept].sum()
        return _Rates(self.rates[is_kept] / total, self.variances[is_kept] / total**2)


@dataclass(frozen=True, eq=False)
class DriftDetector:
    """How often the training authors use their commonest words.

    Attributes:
        rates: Each word's rate in each class, shape (n_classes, N_WORDS + 1).
        variances: The sampling variances of those rates.
        usual: Each word's rate over all classes. A token that tells no language has 0.
        least_overlap: An author whose overlap with the usual words is below this one number is
            taken for foreign. It is 0 if such authors are usual in some class.
    """

    rates: Floats
    variances: Floats
    usual: Floats
    least_overlap: Floats

    def is_foreign(self, counts: Counts, rows: Indices) -> Mask:
        """Tell for each of these authors whether they use hardly any of the common words."""
        return _overlaps(counts, rows, self.usual) < self.least_overlap

    def compare(self, run: WordMoments) -> Drift:
        """Compare a run's words with the nearest mixture of the training classes."""
        n_authors = run.effective_authors
        if n_authors < 2:  # one author cannot show how much authors vary
            return Drift.none()
        observed = _Rates(run.rates, run.variances * n_authors / (n_authors - 1))
        expected = self._nearest_mixture(run.rates)
        excess = _excess_differences(observed, expected)
        n_words = np.count_nonzero(self.rates.any(axis=0))

        def distance(share_ignored: float) -> float:
            n_ignored = max(math.floor(share_ignored * n_words), _MIN_WORDS_IGNORED)
            is_kept = np.ones(len(excess), bool)
            is_kept[np.argsort(-excess, kind="stable")[:n_ignored]] = False
            if not observed.rates[is_kept].any():
                return 1.0  # the run has none of the other words
            parts = _excess_differences(observed.among(is_kept), expected.among(is_kept))
            return math.sqrt(max(parts.sum(), 0))

        signed = np.maximum(excess, 0) * np.sign(observed.rates - expected.rates)
        return Drift(
            distance=distance(_SHARE_IGNORED_BY_THE_CORRECTION),
            is_shifted=distance(_SHARE_IGNORED_BY_THE_SHIFT_TEST) > _SHIFTED_DISTANCE,
            differences=signed[:N_WORDS],
        )

    def _nearest_mixture(self, run_rates: Floats) -> _Rates:
        """Mix the classes to fit a run, so that other class shares do not count as drift."""
        n_classes = len(self.rates)
        equal = np.full(n_classes, 1 / n_classes)
        class_rates = self.rates + 1e-9
        shares = fit_mixture(class_rates.T, run_rates, 1e-9 * equal, start=equal, tolerance=1e-5)
        return _Rates(shares @ class_rates, shares**2 @ self.variances)


def _excess_differences(observed: _Rates, expected: _Rates) -> Floats:
    """Return about each word's part of the squared Hellinger distance, less what luck may give."""
    noise = _NOISE_ALLOWANCE * (observed.variances + expected.variances)
    squared_differences = (observed.rates - expected.rates) ** 2
    parts: Floats = (squared_differences - noise) / (4 * (observed.rates + expected.rates))
    return parts


def fit_drift_detector(store: FeatureStore, words: FeatureSpec, target: Target) -> DriftDetector:
    """Measure how the training authors of each class use the commonest words."""
    counts = store.features([words])[words]
    evenly_spaced = np.linspace(0, len(target) - 1, _MAX_AUTHORS_FOR_RATES).astype(int)
    sample = target.subset(np.unique(evenly_spaced))
    moments_by_class = [
        WordMoments.of(counts, sample.rows[sample.values == code])
        for code in range(len(target.classes))
    ]

    usual = np.sum([moments.sums for moments in moments_by_class], axis=0)
    usual[:-1][_is_language_neutral(words, store.featurisers([words])[words])] = 0
    usual[-1] += 1e-9
    usual /= usual.sum()

    can_be_foreign = not _has_a_foreign_class(counts, target, usual)
    least_overlap = _FOREIGN_OVERLAP if can_be_foreign else 0

    return DriftDetector(
        rates=np.array([moments.rates for moments in moments_by_class]),
        variances=np.array([moments.variances for moments in moments_by_class]),
        usual=usual,
        least_overlap=np.array([least_overlap], float),
    )


def _has_a_foreign_class(counts: Counts, target: Target, usual: Floats) -> bool:
    """Tell whether some class, such as bots or a small language, often lacks the common words."""
    for code in range(len(target.classes)):
        rows = target.rows[target.values == code]
        stride = len(rows) // _MAX_AUTHORS_FOR_OVERLAPS + 1
        overlaps = _overlaps(counts, rows[::stride], usual)
        judged = overlaps[np.isfinite(overlaps)]
        if (judged < _FOREIGN_OVERLAP).sum() > _MAX_FOREIGN_SHARE_OF_A_CLASS * len(judged):
            return True
    return False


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

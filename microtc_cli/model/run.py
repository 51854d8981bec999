"""What needs a whole run of authors: the drift check, the prior, adapting and share estimates.

A run is read a few authors at a time, and only their scores are kept.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from microtc_cli.arrays import Floats, Indices, Mask
from microtc_cli.data import Posts
from microtc_cli.errors import abridged, inform, warn
from microtc_cli.features.specs import FeatureSpec
from microtc_cli.model.adapt import halfway_to_equal_weights
from microtc_cli.model.combiners import Calibrator, doubt_foreign
from microtc_cli.model.drift import Drift, WordMoments
from microtc_cli.model.drift_messages import (
    CommonWords,
    probabilities_are_lowered,
    shares_are_unsound,
)
from microtc_cli.model.inference import ScoredAuthors, TraitModel, score_authors
from microtc_cli.model.prevalence import (
    estimate_prevalence,
    match_marginals,
    min_authors_for_shares,
    prevalence_intervals,
)
from microtc_cli.model.priors import ESTIMATE, AskedPrior, asked_shares, describe_assumption
from microtc_cli.model.recalibration import recalibrate
from microtc_cli.model.sampling import BottomKSample
from microtc_cli.model.scores import ClassScores, MemberScores, from_logits, log_softmax
from microtc_cli.text.excerpts import excerpt, length, shuffled
from microtc_cli.wording import counted, language_prefix, with_language

MAX_AUTHORS_FOR_SHARES = 20_000
_LONG_AUTHOR = 1.5  # times the median training author's length
_MIN_AUTHORS_TO_ADAPT = 20
_NOTABLE_CORRECTION = 0.03  # in the answers' mean probability. A smaller one is not mentioned


class RunOptions(NamedTuple):
    """What the user asked of a run.

    Attributes:
        prior: The class shares to assume.
        adapt: Whether to move the answers until they fit those shares.
        shares: Whether to estimate each class's share.
        drift_check: Whether to lower the probabilities of a run that is of another genre.
        recalibrate: Whether some authors' labels will be given, to calibrate the run on.
    """

    prior: AskedPrior = None
    adapt: bool = False
    shares: bool = False
    drift_check: bool = True
    recalibrate: bool = False

    @property
    def estimates_shares(self) -> bool:
        """Whether the classes' shares are needed, to report or to assume."""
        return self.shares or self.prior == ESTIMATE

    @property
    def counts_words(self) -> bool:
        """Whether the run's words must be compared with those of the training."""
        return self.drift_check or self.estimates_shares


class CalibrationSample(NamedTuple):
    """The labelled authors of one trait's run.

    Attributes:
        rows: Their indices, in the order in which the authors were added.
        labels: Their classes' indices.
        weights: How many authors each stands for, scaled to a mean of 1.
        check: Is given everyone's probabilities, and raises an error if the sample is not random.
    """

    rows: Indices
    labels: Indices
    weights: Floats
    check: Callable[[Floats], None] | None = None


class ShareEstimate(NamedTuple):
    """One class's estimated share of a run, with its 95% interval. In another genre all is None."""

    share: float | None
    low: float | None
    high: float | None


class TraitAnswers(NamedTuple):
    """One trait's result for a run.

    Attributes:
        classes: The names of the classes. A number has none.
        scores: The answers, in the order in which the authors were added.
        shares: One estimate for each class, or none if they were not asked for.
    """

    classes: tuple[str, ...]
    scores: ClassScores
    shares: list[ShareEstimate]


class LanguageAnswers(NamedTuple):
    """One language's result for a run.

    Attributes:
        by_trait: Each trait's answers.
        is_shifted: Whether the posts differ clearly from those of the training.
        foreign_ids: The authors who use hardly any of the training's common words.
    """

    by_trait: dict[str, TraitAnswers]
    is_shifted: bool
    foreign_ids: list[str]


class LanguageRun:
    """Gathers the scores of one language's authors, and then concludes for all of them."""

    def __init__(
        self, lang: str, models: Mapping[str, TraitModel], options: RunOptions, unit: str
    ) -> None:
        """Start a run with no authors. `unit` is what warnings call them."""
        self._unit = unit
        self._lang = lang
        self._options = options
        self._traits = {
            trait: _TraitRun(with_language(lang, trait), model, options)
            for trait, model in models.items()
        }
        self._sample = BottomKSample(MAX_AUTHORS_FOR_SHARES)
        self._word_moments: dict[FeatureSpec, WordMoments] = {}
        self._common_words = CommonWords(models.values())
        self._foreign_ids: list[str] = []

    @property
    def classes(self) -> dict[str, tuple[str, ...]]:
        """Each trait's classes. A number has none."""
        return {trait: run.model.classes for trait, run in self._traits.items()}

    def add(
        self,
        ids: Sequence[str],
        texts: Sequence[Posts],
        models: Mapping[str, TraitModel],
        scored: ScoredAuthors,
    ) -> None:
        """Add some authors, with the scores that these models gave them."""
        for trait, run in self._traits.items():
            run.add(scored.by_trait[trait])
        if self._options.estimates_shares:
            self._update_samples(ids, texts, models, scored)

        for spec, moments in scored.word_moments.items():
            self._word_moments[spec] = self._word_moments.get(spec, WordMoments.zeros()) + moments
        self._common_words.remember(texts)
        is_foreign = np.any([scores.foreign for scores in scored.by_trait.values()], axis=0)
        self._foreign_ids += [ids[index] for index in np.flatnonzero(is_foreign).tolist()]

    def _update_samples(
        self,
        ids: Sequence[str],
        texts: Sequence[Posts],
        models: Mapping[str, TraitModel],
        scored: ScoredAuthors,
    ) -> None:
        """Offer these authors to the sample that shares are estimated from."""
        update = self._sample.add(ids)
        candidate_texts = [texts[index] for index in update.candidates.tolist()]
        candidate_scores = {
            trait: scores.subset(update.candidates) for trait, scores in scored.by_trait.items()
        }
        _rescore_long_authors(candidate_texts, models, candidate_scores)
        for trait, run in self._traits.items():
            joined = MemberScores.concatenate([run.sample, candidate_scores[trait]])
            run.sample = joined.subset(update.kept)

    def finish(self, samples: Mapping[str, CalibrationSample]) -> LanguageAnswers:
        """Answer for every author. A trait in `samples` is calibrated on its labelled authors."""
        if self._foreign_ids:
            warn(
                f"{language_prefix(self._lang)}{counted(len(self._foreign_ids), self._unit)} use "
                "few of the words that are common in the training text, as in spam or in another "
                "language. Their answers stand, but their probabilities are lowered. "
                f"Their ids: {abridged(self._foreign_ids)}."
            )
        drift, spec = self._drift()

        def name_words() -> str:
            return self._common_words.describe(spec, drift.differences) if spec else ""

        by_trait = {
            trait: run.finish(drift, name_words, samples.get(trait))
            for trait, run in self._traits.items()
        }
        if drift.is_shifted and self._options.estimates_shares:
            warn(shares_are_unsound(self._lang, name_words(), self._options.prior == ESTIMATE))
        return LanguageAnswers(by_trait, drift.is_shifted, self._foreign_ids)

    def _drift(self) -> tuple[Drift, FeatureSpec | None]:
        """Return the least drift that any trait finds, and the features in which it was found.

        If one trait's classes can be mixed to give these words, only that trait's shares differ.
        """
        findings: list[tuple[Drift, FeatureSpec | None]] = []
        for run in self._traits.values():
            spec = run.model.word_counts
            if run.model.drift_detector and spec in self._word_moments:
                findings.append((run.model.drift_detector.compare(self._word_moments[spec]), spec))

        def severity(finding: tuple[Drift, FeatureSpec | None]) -> tuple[bool, float]:
            return finding[0].is_shifted, finding[0].distance

        return min(findings, key=severity, default=(Drift.none(), None))


def _rescore_long_authors(
    texts: Sequence[Posts], models: Mapping[str, TraitModel], scores: Mapping[str, MemberScores]
) -> None:
    """Replace, in place, the scores of very long authors by those of an excerpt.

    A calibrator is too unsure of more text than it has seen, and a share estimate would magnify
    that. So for shares, such authors are cut down to the length of the median training author.
    """
    raw_lengths = [sum(map(len, posts)) for posts in texts]  # an upper bound, and far quicker
    for size in {model.median_length for model in models.values() if model.calibrator} - {0}:
        limit = _LONG_AUTHOR * size
        long_authors = [
            index
            for index, raw_length in enumerate(raw_lengths)
            if raw_length > limit and length(texts[index]) > limit
        ]
        if not long_authors:
            continue
        alike = {trait: model for trait, model in models.items() if model.median_length == size}
        excerpts = (excerpt(shuffled(texts[index]), size) for index in long_authors)
        for trait, cut in score_authors(excerpts, alike).by_trait.items():
            scores[trait].scores[long_authors] = cut.scores
            scores[trait].known_terms[long_authors] = cut.known_terms


class _TraitRun:
    """The scores of one trait's run.

    Attributes:
        model: The model without its members and vocabularies, so that those can be freed when the
            run moves on to another language.
        sample: The members' scores for a sample of the authors, from which shares are estimated.
    """

    def __init__(self, title: str, model: TraitModel, options: RunOptions) -> None:
        """Start with no authors. `title` names the language and trait in messages."""
        self.model = replace(model, members=(), featurisers={})
        self.sample = MemberScores.empty(len(model.classes), len(model.members))
        self._title = title
        self._options = options
        self._combined: list[Floats] = []
        self._foreign: list[Mask] = []
        self._member_scores: list[MemberScores] = []  # kept only to adapt or to calibrate

    def add(self, member_scores: MemberScores) -> None:
        """Keep the combined scores of some more authors."""
        self._combined.append(self.model.combiner.combine(member_scores))
        self._foreign.append(member_scores.foreign)
        if self._options.adapt or self._options.recalibrate:
            self._member_scores.append(member_scores)

    def finish(
        self, drift: Drift, name_words: Callable[[], str], sample: CalibrationSample | None
    ) -> TraitAnswers:
        """Answer for every author, and estimate the shares if they were asked for.

        Args:
            drift: How the run's words differ from those of the training.
            name_words: Names the words that differ most, for a message.
            sample: The labelled authors to calibrate on, if there are any.
        """
        combined = np.concatenate(self._combined)
        self._combined.clear()
        calibrator = self.model.calibrator
        if calibrator is None:
            answers = self.model.combiner.conclude(combined, self.model.config.prior)
            return TraitAnswers(self.model.classes, answers, [])

        shares = self._shares_to_assume(calibrator, drift)
        answers = calibrator.conclude(combined, shares)
        if sample:
            answers = self._recalibrate(answers, sample, drift)
        elif self._options.drift_check:
            answers = self._correct_for_drift(answers, shares, drift, name_words)
        if self._options.adapt:
            answers = from_logits(self._adapt(answers.scores, shares, is_shifted=drift.is_shifted))
        if not sample:  # recalibrating has dealt with foreign authors
            answers = doubt_foreign(answers, np.concatenate(self._foreign))

        estimates = self._share_estimates(calibrator, drift) if self._options.shares else []
        return TraitAnswers(self.model.classes, answers, estimates)

    def _shares_to_assume(self, calibrator: Calibrator, drift: Drift) -> Floats:
        """Return the shares that the user asked for. In another genre none can be estimated."""
        if self._options.prior != ESTIMATE:
            return asked_shares(self.model, self._options.prior)
        if drift.is_shifted:
            return asked_shares(self.model, None)
        return self._estimate(calibrator)

    def _recalibrate(
        self, answers: ClassScores, sample: CalibrationSample, drift: Drift
    ) -> ClassScores:
        """Let the labelled authors move everyone's answers."""
        if sample.check:
            sample.check(np.asarray(answers.probabilities))
        members = MemberScores.concatenate(self._member_scores)
        return recalibrate(answers, members, sample.rows, sample.labels, sample.weights, drift)

    def _correct_for_drift(
        self, answers: ClassScores, shares: Floats, drift: Drift, name_words: Callable[[], str]
    ) -> ClassScores:
        """Lower the probabilities as far as the drift calls for, and say so if that matters."""
        if not drift.distance or answers.probabilities is None:
            return answers
        corrected = from_logits(answers.scores / drift.temperature(answers.probabilities, shares))
        before = answers.mean_confidence
        after = corrected.mean_confidence
        if before - after >= _NOTABLE_CORRECTION and not self._options.adapt:
            warn(probabilities_are_lowered(self._title, name_words(), before, after))
        return corrected

    def _estimate(self, calibrator: Calibrator) -> Floats:
        """Estimate the classes' shares, with a warning if the authors are too few."""
        needed = min_authors_for_shares(len(self.model.classes))
        if self.sample.n_authors < needed:
            warn(
                f"{self._title}: {self.sample.n_authors} author(s) are too few for a share "
                f"estimate, which needs {needed}."
            )
        return estimate_prevalence(calibrator, self.sample)

    def _share_estimates(self, calibrator: Calibrator, drift: Drift) -> list[ShareEstimate]:
        """Estimate each class's share. In another genre it would be far off, and is left blank."""
        if drift.is_shifted:
            return [ShareEstimate(None, None, None) for _ in self.model.classes]
        shares = self._estimate(calibrator)
        intervals = prevalence_intervals(calibrator, self.sample, shares).tolist()
        return [
            ShareEstimate(share, low, high)
            for share, (low, high) in zip(shares.tolist(), intervals, strict=True)
        ]

    def _adapt(self, scores: Floats, shares: Floats, *, is_shifted: bool) -> Floats:
        """Move the scores until the mean probabilities are the assumed shares."""
        needed = max(_MIN_AUTHORS_TO_ADAPT, 3 * len(shares))
        if len(scores) < needed:
            warn(
                f"{self._title}: {len(scores)} author(s) are too few to adapt to, "
                f"which needs {needed}."
            )
            return scores

        inform(describe_assumption(self._title, self.model.classes, shares))
        if is_shifted:
            scores = halfway_to_equal_weights(scores, MemberScores.concatenate(self._member_scores))
        elif _fits_like_a_random_sample(scores, shares):
            return scores
        return match_marginals(log_softmax(scores), shares)


def _fits_like_a_random_sample(scores: Floats, shares: Floats) -> bool:
    """Tell whether every mean probability is within two standard errors of its class's share."""
    mean_probabilities = np.exp(log_softmax(scores)).mean(axis=0)
    standard_errors = np.sqrt(shares * (1 - shares) / len(scores) + 1e-12)
    return bool((abs(mean_probabilities - shares) <= 2 * standard_errors).all())

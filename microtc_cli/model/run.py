"""What needs a whole run of authors: the drift check, the prior, adapting and share estimates.

A run is read a few authors at a time, and only their scores are kept.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from microtc_cli.arrays import Floats
from microtc_cli.data import Posts
from microtc_cli.errors import Option, abridged, inform, warn
from microtc_cli.features.specs import FeatureSpec
from microtc_cli.model.combiners import Calibrator
from microtc_cli.model.drift import WordMoments
from microtc_cli.model.inference import ScoredAuthors, TraitModel, score_authors
from microtc_cli.model.prevalence import (
    differ_clearly,
    estimate_prevalence,
    match_marginals,
    min_authors_for_shares,
    prevalence_intervals,
)
from microtc_cli.model.priors import ESTIMATE, AskedPrior, asked_shares, describe_assumption
from microtc_cli.model.sampling import BottomKSample
from microtc_cli.model.scores import ClassScores, MemberScores, log_softmax
from microtc_cli.text.excerpts import excerpt, length, shuffled

MAX_AUTHORS_FOR_SHARES = 20_000
_LONG_AUTHOR = 1.5  # times the median training author's length
_SHIFTED_FACTOR = 0.5  # what is left of the scores in another genre
_MIN_AUTHORS_TO_ADAPT = 20


class RunOptions(NamedTuple):
    """What the user asked of a run.

    Attributes:
        prior: The class shares to assume.
        adapt: Whether to move the answers until they fit those shares.
        shares: Whether to estimate each class's share.
    """

    prior: AskedPrior = None
    adapt: bool = False
    shares: bool = False


class ShareEstimate(NamedTuple):
    """One class's estimated share of a run, with its 95% interval where one would hold."""

    share: float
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
        foreign_ids: The authors who seem to write in another language.
    """

    by_trait: dict[str, TraitAnswers]
    is_shifted: bool
    foreign_ids: list[str]


class LanguageRun:
    """Gathers the scores of one language's authors, and then concludes for all of them."""

    def __init__(self, lang: str, models: Mapping[str, TraitModel], options: RunOptions) -> None:
        """Start a run with no authors."""
        self._lang = lang
        self._options = options
        self._traits = {
            trait: _TraitRun(f"{lang} {trait}", model, options) for trait, model in models.items()
        }
        self._sample = BottomKSample(MAX_AUTHORS_FOR_SHARES)
        self._word_moments: dict[FeatureSpec, WordMoments] = {}
        self._foreign_ids: list[str] = []
        self._n_authors = 0

    def add(
        self,
        ids: Sequence[str],
        texts: Sequence[Posts],
        models: Mapping[str, TraitModel],
        scored: ScoredAuthors,
    ) -> None:
        """Add some authors, with the scores that these models gave them."""
        update = self._sample.add(ids)
        candidate_texts = [texts[index] for index in update.candidates.tolist()]
        candidate_scores = {
            trait: scores.subset(update.candidates) for trait, scores in scored.by_trait.items()
        }
        _rescore_long_authors(candidate_texts, models, candidate_scores)
        for trait, run in self._traits.items():
            run.add(scored.by_trait[trait])
            joined = MemberScores.concatenate([run.sample, candidate_scores[trait]])
            run.sample = joined.subset(update.kept)

        for spec, moments in scored.word_moments.items():
            self._word_moments[spec] = self._word_moments.get(spec, WordMoments.zeros()) + moments
        is_foreign = np.any([scores.foreign for scores in scored.by_trait.values()], axis=0)
        self._foreign_ids += [ids[index] for index in np.flatnonzero(is_foreign).tolist()]
        self._n_authors += len(ids)

    def finish(self) -> LanguageAnswers:
        """Check the run against the training text, and answer for every author."""
        is_shifted = self._is_shifted()
        if self._foreign_ids:
            warn(
                f"{self._lang}: {len(self._foreign_ids)} author(s) seem to write in another "
                "language than the model's, so their probabilities are near the training shares: "
                f"{abridged(self._foreign_ids)}."
            )
        if is_shifted and not self._options.adapt:
            self._warn_of_shift()
        by_trait = {trait: run.finish(is_shifted=is_shifted) for trait, run in self._traits.items()}
        return LanguageAnswers(by_trait, is_shifted, self._foreign_ids)

    def _is_shifted(self) -> bool:
        """Tell whether every trait finds the run unlike its training text.

        If one trait's classes can be mixed to give these words, only that trait's shares differ.
        """
        verdicts = []
        for run in self._traits.values():
            if run.model.drift_detector:
                moments = self._word_moments[run.model.word_counts]
                verdicts.append(run.model.drift_detector.is_shifted(moments, self._n_authors))
        return bool(verdicts) and all(verdicts)

    def _warn_of_shift(self) -> None:
        """Tell the user that the run is of another genre."""
        unused_prior = ""
        if self._options.prior == ESTIMATE:
            unused_prior = " Their shares cannot be estimated, so the model's are assumed."
        warn(
            f"{self._lang}: these posts differ clearly from those of the training, so the "
            f"probabilities are lowered, and answers may lean to one class.{unused_prior} "
            "If you know the classes' shares roughly, use ",
            Option("adapt", True),
            ".",
        )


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
            scores[trait].foreign[long_authors] = cut.foreign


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
        self._member_scores: list[MemberScores] = []  # only adapting needs all of these

    def add(self, member_scores: MemberScores) -> None:
        """Keep the combined scores of some more authors."""
        self._combined.append(self.model.combiner.combine(member_scores))
        if self._options.adapt:
            self._member_scores.append(member_scores)

    def finish(self, *, is_shifted: bool) -> TraitAnswers:
        """Answer for every author, and estimate the shares if they were asked for."""
        combined = np.concatenate(self._combined)
        self._combined.clear()
        calibrator = self.model.calibrator
        if calibrator is None:
            answers = self.model.combiner.conclude(combined, self.model.config.prior)
            return TraitAnswers(self.model.classes, answers, [])

        shares = self._shares_to_assume(calibrator, is_shifted=is_shifted)
        answers = calibrator.conclude(combined, shares)
        if is_shifted:
            answers = calibrator.conclude(_SHIFTED_FACTOR * answers.scores, calibrator.shares)
        if self._options.adapt:
            adapted = self._adapt(answers.scores, shares, is_shifted=is_shifted)
            answers = calibrator.conclude(adapted, calibrator.shares)

        estimates = []
        if self._options.shares:
            estimates = self._share_estimates(calibrator, is_shifted=is_shifted)
        return TraitAnswers(self.model.classes, answers, estimates)

    def _shares_to_assume(self, calibrator: Calibrator, *, is_shifted: bool) -> Floats:
        """Return the shares that the user asked for, and warn if the default seems far off."""
        prior = self._options.prior
        if prior == ESTIMATE:
            return asked_shares(self.model, None) if is_shifted else self._estimate(calibrator)
        assumed = asked_shares(self.model, prior)
        if prior is not None or self._options.adapt or is_shifted:
            return assumed

        estimated = estimate_prevalence(calibrator, self.sample)
        if differ_clearly(calibrator, self.sample, assumed, estimated):
            code = int((estimated - assumed).argmax())
            warn(
                f"{self._title}: about {estimated[code]:.0%} of these authors look "
                f"{self.model.classes[code]!r}, but answers assume {assumed[code]:.0%}. "
                "Within one genre, ",
                Option("prior", ESTIMATE),
                " allows for that.",
            )
        return assumed

    def _estimate(self, calibrator: Calibrator) -> Floats:
        """Estimate the classes' shares, with a warning if the authors are too few."""
        needed = min_authors_for_shares(len(self.model.classes))
        if self.sample.n_authors < needed:
            warn(
                f"{self._title}: {self.sample.n_authors} author(s) are too few for an estimate "
                f"of the shares, which needs {needed}."
            )
        return estimate_prevalence(calibrator, self.sample)

    def _share_estimates(self, calibrator: Calibrator, *, is_shifted: bool) -> list[ShareEstimate]:
        """Estimate each class's share. In another genre no interval would hold."""
        shares = self._estimate(calibrator)
        if is_shifted:
            return [ShareEstimate(share, None, None) for share in shares.tolist()]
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
            scores = _halfway_to_equal_weights(
                scores, MemberScores.concatenate(self._member_scores)
            )
        elif _fits_like_a_random_sample(scores, shares):
            return scores
        return match_marginals(log_softmax(scores), shares)


def _fits_like_a_random_sample(scores: Floats, shares: Floats) -> bool:
    """Tell whether every mean probability is within two standard errors of its class's share."""
    mean_probabilities = np.exp(log_softmax(scores)).mean(axis=0)
    standard_errors = np.sqrt(shares * (1 - shares) / len(scores) + 1e-12)
    return bool((abs(mean_probabilities - shares) <= 2 * standard_errors).all())


def _halfway_to_equal_weights(scores: Floats, members: MemberScores) -> Floats:
    """Average the scores with an equal vote of the members.

    The calibrator learned which members to rely on in the training genre, and that carries over
    only in part.
    """
    relative = members.scores - members.scores.mean(axis=1, keepdims=True)
    has_usable_text = (members.known_terms >= 1) & ~members.foreign
    centred = (relative - relative.mean(axis=0)) * has_usable_text[:, None, None]
    standardised = centred / np.maximum(centred.std(axis=(0, 1)), 1e-9)
    equal_vote = standardised.sum(axis=2)
    spread = (scores - scores.mean(axis=0)).std()
    averaged: Floats = (scores + equal_vote * spread / (equal_vote.std() or 1)) / 2
    return averaged

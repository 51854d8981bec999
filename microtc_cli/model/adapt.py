"""Adapting to another genre without its labels, chiefly by self-training."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from microtc_cli.arrays import Floats, Indices, Mask
from microtc_cli.data import Posts
from microtc_cli.model.crossfit import MemberFitter
from microtc_cli.model.drift import WordMoments
from microtc_cli.model.inference import TraitModel
from microtc_cli.model.members import FeaturesBySpec, Member, MemberSpec
from microtc_cli.model.plan import Precision, fit_settings
from microtc_cli.model.prevalence import match_marginals
from microtc_cli.model.priors import asked_shares
from microtc_cli.model.scores import MemberScores, from_logits
from microtc_cli.model.targets import Target
from microtc_cli.processes import in_threads, late_import
from microtc_cli.text.excerpts import content, length

# In each round, this share of every class's unlabelled authors joins the training authors.
_SHARE_BY_ROUND = (0.2, 0.4, 0.6, 0.8, 0.9)

# The rounds end before the added authors number more than this share of the labelled ones. Beyond
# that, the members learn more from their own mistakes than from the new text.
_MAX_ADDED_PER_LABELLED = 1 / 3
# A few authors have no structure of their own for later rounds to find.
_MIN_AUTHORS_FOR_LATER_ROUNDS = 1000

_MAX_TEMPERATURE = 1000.0

_AUTHOR_COST = 100  # what an author takes beside their text, in characters
_ALWAYS_AFFORDABLE = 3_000_000  # characters


def affordable_sample(unlabelled: Sequence[Posts], labelled: Sequence[Posts]) -> list[Posts]:
    """Choose unlabelled authors at random, up to three times the labelled authors' text."""
    if not unlabelled:
        return []

    def random_key(posts: tuple[str, ...]) -> tuple[int, tuple[str, ...]]:
        return zlib.crc32(repr(posts).encode()), posts

    shuffled = sorted((content(posts) for posts in unlabelled), key=random_key)
    labelled_cost = sum(_AUTHOR_COST + length(posts) for posts in labelled)
    budget = max(3 * labelled_cost, _ALWAYS_AFFORDABLE)
    running_cost = np.cumsum([_AUTHOR_COST + length(posts) for posts in shuffled])
    return list(shuffled[: running_cost.searchsorted(budget) + 1])


def self_train(
    model: TraitModel,
    fitter: MemberFitter,
    unlabelled_rows: Indices,
    shares: Floats,
    precision: Precision,
) -> TraitModel:
    """Add the surest unlabelled authors to the training, under their answers, round after round.

    Members that have been trained on their own answers are far surer of them, and hardly more often
    right. So the calibrator is softened, until the model is no surer of these authors than before.

    Args:
        model: A calibrated model of the labelled authors.
        fitter: Holds the labelled authors.
        unlabelled_rows: The rows of the other authors in the same store.
        shares: The classes' shares among those.
        precision: How exactly to fit the members of the last round.
    """
    features = fitter.store.features(list(model.featurisers))
    labelled = fitter.target
    confidence_before = _corrected_confidence(model, features, unlabelled_rows)

    rounds = _choose_rounds(len(labelled), len(unlabelled_rows))
    for share_taken in rounds:
        member_scores = model.score_members(features, unlabelled_rows)
        log_probabilities = match_marginals(model.combiner.combine(member_scores), shares)
        has_terms = member_scores.known_terms > 0
        chosen = _surest_authors(log_probabilities, has_terms, shares, share_taken)

        answers = log_probabilities.argmax(axis=1)
        enlarged = replace(
            labelled,
            rows=np.concatenate([labelled.rows, unlabelled_rows[chosen]]),
            values=np.concatenate([labelled.values, answers[chosen]]),
        )
        is_last = share_taken == rounds[-1]
        members = _fit_members(model, fitter, enlarged, precision if is_last else Precision.DRAFT)
        model = replace(model, members=members)

    return _no_surer_than(confidence_before, model, model.score_members(features, unlabelled_rows))


def _choose_rounds(n_labelled: int, n_unlabelled: int) -> list[float]:
    """Return the share of the unlabelled authors that each round adds. There is at least one."""
    if n_unlabelled < _MIN_AUTHORS_FOR_LATER_ROUNDS:
        return [_SHARE_BY_ROUND[0]]
    most_added = _MAX_ADDED_PER_LABELLED * n_labelled
    later_rounds = [share for share in _SHARE_BY_ROUND[1:] if share * n_unlabelled <= most_added]
    return [_SHARE_BY_ROUND[0], *later_rounds]


def _corrected_confidence(model: TraitModel, features: FeaturesBySpec, rows: Indices) -> float:
    """Return the mean probability that `predict` would give these authors' answers."""
    assert model.drift_detector, "a model that has just been calibrated has a drift detector"
    answers = model.decide(model.score_members(features, rows))
    drift = model.drift_detector.compare(WordMoments.of(features[model.word_counts], rows))
    temperature = drift.temperature(np.asarray(answers.probabilities), asked_shares(model, None))
    return from_logits(answers.scores / temperature).mean_confidence


def _no_surer_than(confidence: float, model: TraitModel, member_scores: MemberScores) -> TraitModel:
    """Soften the model's calibrator until its mean confidence in these authors is as given."""
    calibrator = model.calibrator
    assert calibrator, "only a calibrated model adapts"

    def softened(temperature: float) -> TraitModel:
        return replace(model, combiner=calibrator.softened(temperature))

    def excess(temperature: float) -> float:
        return softened(temperature).decide(member_scores).mean_confidence - confidence

    if excess(1) <= 0:
        return model
    if excess(_MAX_TEMPERATURE) >= 0:
        return softened(_MAX_TEMPERATURE)
    return softened(late_import("scipy.optimize").brentq(excess, 1, _MAX_TEMPERATURE, xtol=1e-3))


def _surest_authors(
    log_probabilities: Floats, has_terms: Mask, shares: Floats, share_taken: float
) -> Mask:
    """Choose, among those answered with each class, the ones with the highest probability."""
    answers = log_probabilities.argmax(axis=1)
    confidence = log_probabilities.max(axis=1)
    chosen = np.zeros(len(answers), bool)
    for code, class_share in enumerate(shares):
        candidates = np.flatnonzero((answers == code) & has_terms)
        surest_first = candidates[np.argsort(-confidence[candidates], kind="stable")]
        class_size = min(len(candidates), class_share * len(answers))
        chosen[surest_first[: round(share_taken * class_size)]] = True
    return chosen


def _fit_members(
    model: TraitModel, fitter: MemberFitter, target: Target, precision: Precision
) -> list[Member]:
    """Fit the model's members again on another target."""
    features = fitter.store.features(model.config.feature_specs)
    settings = fit_settings(precision, len(target), fitter.folds.seed)

    def fit(spec: MemberSpec) -> Member:
        return spec.fit(features, target, settings)

    return list(in_threads(fit, model.config.members, fitter.store.jobs))


def halfway_to_equal_weights(scores: Floats, members: MemberScores) -> Floats:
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

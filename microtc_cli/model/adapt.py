"""Self-training: fitting the members again with unlabelled authors of the genre to be answered."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from microtc_cli.arrays import Floats, Indices, Mask
from microtc_cli.data import Posts
from microtc_cli.features.specs import Features
from microtc_cli.model.crossfit import MemberFitter
from microtc_cli.model.drift import WordMoments
from microtc_cli.model.inference import TraitModel
from microtc_cli.model.members import Member, MemberSpec
from microtc_cli.model.plan import Precision, fit_settings
from microtc_cli.model.prevalence import match_marginals
from microtc_cli.model.scores import MemberScores
from microtc_cli.model.targets import Target
from microtc_cli.processes import in_threads
from microtc_cli.text.excerpts import content, length

# In each round, this share of every class's unlabelled authors joins the training authors.
_SHARE_BY_ROUND = (0.2, 0.4, 0.6, 0.8, 0.9)
_MIN_AUTHORS_FOR_ALL_ROUNDS = 1000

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

    The calibrator and the drift detector stay those of the labelled authors.

    Args:
        model: A calibrated model of the labelled authors.
        fitter: Holds the labelled authors.
        unlabelled_rows: The rows of the other authors in the same store.
        shares: The classes' shares among those.
        precision: How exactly to fit the members of the last round.
    """
    features = fitter.store.features(list(model.featurisers))
    labelled = fitter.target
    rounds = _choose_rounds(model, features[model.word_counts], unlabelled_rows)
    for share_taken in rounds:
        outputs = [member.score(features, unlabelled_rows) for member in model.members]
        member_scores = MemberScores.stack(outputs, len(model.classes))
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
    return model


def _choose_rounds(model: TraitModel, word_counts: Features, rows: Indices) -> Sequence[float]:
    """Return all rounds for many authors of another genre, and otherwise only the first.

    A few authors, or ones like the training authors, would soon teach the members their own
    mistakes.
    """
    if len(rows) < _MIN_AUTHORS_FOR_ALL_ROUNDS or model.drift_detector is None:
        return _SHARE_BY_ROUND[:1]
    is_shifted = model.drift_detector.is_shifted(WordMoments.of(word_counts, rows), len(rows))
    return _SHARE_BY_ROUND if is_shifted else _SHARE_BY_ROUND[:1]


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

"""The member that reads an encoder's dense vectors: ridge regression on standardised features."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from microtc_cli.arrays import Floats, Indices, Values
from microtc_cli.data import Posts
from microtc_cli.errors import DataError
from microtc_cli.features.encoder import EncoderSpec
from microtc_cli.features.specs import FeatureSpec
from microtc_cli.features.static_files import is_static
from microtc_cli.features.static_vectors import StaticSpec, StaticVectors
from microtc_cli.features.static_words import words_by_author
from microtc_cli.model.members import (
    Block,
    FeaturesBySpec,
    FitSettings,
    Member,
    MemberOutput,
    MemberSpec,
    NamedParts,
)
from microtc_cli.model.targets import Target
from microtc_cli.text.normalise import Normalisation
from microtc_cli.text.tokens import Batch

_PENALTIES = np.logspace(0, 5, 11)

_STATIC = "static"  # the variant of a member that reads static vectors. A transformer's is empty


class EncoderChoice(NamedTuple):
    """What a config says of its encoder. `Config` explains the fields."""

    name: str
    limit: int
    revision: str
    prefix: str | None
    variant: str | None


def encoder_member(choice: EncoderChoice, text: Normalisation) -> MemberSpec:
    """Return the member for an encoder. Unless its variant is known, its files tell its kind."""
    if choice.variant is None:
        has_static_vectors = is_static(choice.name, choice.revision)
    else:
        has_static_vectors = choice.variant == _STATIC

    if not has_static_vectors:
        spec = EncoderSpec(choice.name, choice.limit, text, choice.revision, choice.prefix)
        return VectorSpec((spec,))
    if choice.prefix:
        raise DataError(
            f"The encoder {choice.name} has static vectors, which take no prefix. "
            "Remove encoder_prefix."
        )
    return StaticVectorSpec((StaticSpec(choice.name, choice.revision, text),))


def name_without_path(name: str) -> str:
    """Return what a model file calls an encoder. It must not reveal a path on the user's disk."""
    if os.path.isdir(name):
        return os.path.basename(os.path.abspath(name))
    return name


def ridge_with_best_penalty(vectors: Floats, targets: Floats) -> Floats:
    """Fit ridge regression, choosing its penalty by leave-one-out error as `RidgeCV` does.

    Args:
        vectors: Centred features, shape (n_authors, n_features).
        targets: Centred targets, shape (n_authors, n_outputs).

    Returns:
        The coefficients, shape (n_features, n_outputs).
    """
    eigenvalues, eigenvectors = np.linalg.eigh(vectors.T @ vectors)
    rotated = vectors @ eigenvectors
    squared = rotated**2
    covariances = rotated.T @ targets

    errors = []
    for penalty in _PENALTIES:
        shrinkage = 1 / (eigenvalues + penalty)
        residuals = targets - rotated @ (shrinkage[:, None] * covariances)
        leverages = np.minimum(squared @ shrinkage + 1 / len(vectors), 1 - 1e-9)
        left_out_residuals = residuals / (1 - leverages)[:, None]
        errors.append((left_out_residuals**2).sum())

    best_penalty = _PENALTIES[np.argmin(errors)]
    coefficients: Floats = eigenvectors @ (covariances / (eigenvalues + best_penalty)[:, None])
    return coefficients


@dataclass(frozen=True)
class VectorSpec(MemberSpec):
    """Ridge regression on one vector for each author. A vector of zeros means no text."""

    @property
    def title(self) -> str:
        """What a message calls the member."""
        return "the encoder"

    @property
    def prior_weight(self) -> float:
        """More than the main SVM, since the encoder has learned from far more text."""
        return 4.0

    @property
    def uncalibrated_weight(self) -> float | None:
        """With very few authors, an encoder is right far more often than the main SVM."""
        return 10.0

    def n_features(self, features: FeaturesBySpec) -> int:
        """Return the length of a vector."""
        return int(features[self.feature_specs[0]].shape[1])

    def fit(self, features: FeaturesBySpec, target: Target, settings: FitSettings) -> Member:
        """Standardise the training authors' vectors, and fit ridge regression on them."""
        vectors = features[self.feature_specs[0]][target.rows].astype(np.float64)
        has_text = vectors.any(axis=1)
        mean_vector = vectors.sum(axis=0) / max(has_text.sum(), 1)
        vectors[has_text] -= mean_vector
        scales = 1 / np.maximum(vectors.std(axis=0), 1e-6)

        targets = target.regression_targets()
        bias = targets.mean(axis=0)
        coefficients = scales[:, None] * ridge_with_best_penalty(vectors * scales, targets - bias)
        block = Block(mean_vector.astype(np.float32), coefficients.astype(np.float32))
        return Member(self, [block], bias)

    def score(self, member: Member, features: FeaturesBySpec, rows: Indices) -> MemberOutput:
        """Apply the linear model to each author's vector."""
        vectors = features[self.feature_specs[0]][rows]
        scores = _project(member, vectors) + member.bias
        return MemberOutput(scores, factors=np.empty(0), known_terms=np.empty(0))

    def scores_by_post(
        self, member: Member, featurisers: Mapping[FeatureSpec, Any], posts: Posts
    ) -> list[tuple[str, Floats]]:
        """Give each post that the encoder read its part of the author's mean vector."""
        [spec] = self.feature_specs
        posts_read = spec.posts(posts)
        vectors = featurisers[spec].embed_posts(posts_read, spec.text)
        parts = _project(member, vectors) / max(len(posts_read), 1)
        return list(zip(posts_read, parts, strict=True))


@dataclass(frozen=True)
class StaticVectorSpec(VectorSpec):
    """The same regression on static vectors, whose scores can be split by word."""

    @property
    def prior_weight(self) -> float:
        """Half of a transformer's, since static vectors know nothing of a word's context."""
        return 2.0

    @property
    def variant(self) -> str:
        """The kind of encoder, so that a model opens without a look at the encoder's source."""
        return _STATIC

    def named_parts(
        self, member: Member, featurisers: Mapping[FeatureSpec, Any], posts: Posts
    ) -> NamedParts:
        """Give each distinct word its part of the author's scores."""
        [spec] = self.feature_specs
        [words] = words_by_author(Batch([posts]), spec.text)
        count_by_word = Counter(words)
        outputs = _outputs_by_word(member, featurisers[spec], count_by_word)
        return NamedParts(list(count_by_word), outputs)

    def scores_by_post(
        self, member: Member, featurisers: Mapping[FeatureSpec, Any], posts: Posts
    ) -> list[tuple[str, Floats]]:
        """Give each post the parts of its words. A word's part is spread evenly over its uses."""
        [spec] = self.feature_specs
        words_by_post = list(words_by_author(Batch([[post] for post in posts]), spec.text))
        count_by_word = Counter(word for words in words_by_post for word in words)
        outputs = _outputs_by_word(member, featurisers[spec], count_by_word)
        per_use = {
            word: word_outputs / count_by_word[word]
            for word, word_outputs in zip(count_by_word, outputs, strict=True)
        }
        return [
            (post.strip(), np.sum([per_use[word] for word in words], axis=0))
            for post, words in zip(posts, words_by_post, strict=True)
            if words
        ]


def _outputs_by_word(
    member: Member, vectors: StaticVectors, count_by_word: Mapping[str, int]
) -> Floats:
    """Split an author's scores, without the bias, among their words: (n_words, n_outputs).

    The model reads how the author differs from the mean author. Each word bears as much of that
    mean as it makes up of the author's own vector, which has unit length.
    """
    mean_vector, coefficients = member.blocks[0]
    parts = vectors.parts_by_word(count_by_word)
    shares = parts @ parts.sum(axis=0)
    outputs: Floats = parts @ coefficients - np.outer(shares, mean_vector @ coefficients)
    return outputs


def _project(member: Member, vectors: Values) -> Floats:
    """Return the scores of these vectors without the bias. An author without text gets 0."""
    mean_vector, coefficients = member.blocks[0]
    has_text = vectors.any(axis=1, keepdims=True)
    centred = (vectors - mean_vector) * has_text
    # Unlike `@`, einsum adds in one order, so a score does not depend on the size of its batch.
    scores: Floats = np.einsum("nd,dk->nk", centred, coefficients, dtype=np.float64)
    return scores

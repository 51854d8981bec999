"""The encoder's member: ridge regression on standardised vectors, with its penalty chosen by leaving one out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from microtc_cli.arrays import Floats, Indices
from microtc_cli.data import Posts
from microtc_cli.features.specs import Features, FeatureSpec
from microtc_cli.model.members import Block, Member, Purpose, Recipe, Scored
from microtc_cli.model.svm import outputs
from microtc_cli.model.target import Target
from microtc_cli.outliers import winsorised

_PENALTIES = np.logspace(0, 5, 11)


def ridge(vectors: Floats, targets: Floats) -> Floats:
    """The coefficients, for vectors and targets that are centred."""
    strengths, axes = np.linalg.eigh(vectors.T @ vectors)
    turned = vectors @ axes
    moments, squares, errors = turned.T @ targets, turned**2, []
    for shrunk in 1 / (strengths + _PENALTIES[:, None]):
        leverage = np.minimum(squares @ shrunk + 1 / len(vectors), 1 - 1e-9)
        errors.append(
            (
                ((targets - turned @ (shrunk[:, None] * moments)) / (1 - leverage)[:, None]) ** 2
            ).sum()
        )
    return np.asarray(axes @ (moments / (strengths + _PENALTIES[np.argmin(errors)])[:, None]))


@dataclass(frozen=True)
class VectorRecipe(Recipe):
    """Its one block has the training authors' mean vector, and the coefficients."""

    def fit(
        self, features: Mapping[FeatureSpec, Features], target: Target, seed: int, purpose: Purpose
    ) -> Member:
        vectors = features[self.sources[0]][target.rows].astype(np.float64)
        signs = np.where(target.values[:, None] == range(outputs(len(target.classes))), 1.0, -1.0)
        targets, has_text = (
            winsorised(target.values)[:, None] if target.numeric else signs,
            vectors.any(1),
        )
        centre = vectors.sum(0) / max(has_text.sum(), 1)
        vectors[has_text] -= centre
        scales = 1 / np.maximum(vectors.std(0), 1e-6)
        coefficients = scales[:, None] * ridge(vectors * scales, targets - targets.mean(0))
        return Member(
            self,
            [Block(centre.astype(np.float32), coefficients.astype(np.float32))],
            targets.mean(0),
        )

    def _sums(self, member: Member, vectors: Any) -> Floats:
        centre, coefficients = member.blocks[0]
        return np.einsum(
            "nd,dk->nk",
            (vectors - centre) * vectors.any(1)[:, None],
            coefficients,
            dtype=np.float64,
        )  # type: ignore[no-any-return]

    def score(
        self, member: Member, features: Mapping[FeatureSpec, Features], rows: Indices
    ) -> Scored:
        return Scored(
            self._sums(member, features[self.sources[0]][rows]) + member.bias,
            np.empty(0),
            np.empty(0),
        )

    def by_post(
        self, member: Member, featurisers: Mapping[FeatureSpec, Any], posts: Posts
    ) -> list[tuple[str, Floats]]:
        source: Any = self.sources[0]
        sums = self._sums(
            member, featurisers[source].by_post(read := source.posts(posts), source.text)
        )
        return list(zip(read, sums / max(len(read), 1), strict=True))

"""The member that reads style: ridge regression on the features of an author's statistics."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from microtc_cli.arrays import Floats
from microtc_cli.data import Posts
from microtc_cli.features.specs import FeatureSpec
from microtc_cli.features.style import StyleSpec
from microtc_cli.model.members import Member, NamedParts
from microtc_cli.model.vector_member import VectorSpec
from microtc_cli.text.tokens import Batch


@dataclass(frozen=True)
class StyleMemberSpec(VectorSpec):
    """The member that a config calls "style statistics"."""

    feature_specs: tuple[Any, ...] = (StyleSpec(),)

    @property
    def title(self) -> str:
        """What a message calls the member."""
        return "the style statistics"

    @property
    def prior_weight(self) -> float:
        """As much as an SVM of the committee."""
        return 1.0

    @property
    def uncalibrated_weight(self) -> float | None:
        """None, since only out-of-fold scores can tell whether style matters for a trait."""
        return None

    def scores_by_post(
        self, member: Member, featurisers: Mapping[FeatureSpec, Any], posts: Posts
    ) -> list[tuple[str, Floats]]:
        """Return nothing, since a statistic belongs to no single post."""
        return []

    def named_parts(
        self, member: Member, featurisers: Mapping[FeatureSpec, Any], posts: Posts
    ) -> NamedParts:
        """Give each statistic its part of the author's scores."""
        [spec] = self.feature_specs
        ranker = featurisers[spec]
        [features] = ranker.features(Batch([posts]), spec)
        if not features.any():
            return NamedParts([], np.empty((0, len(member.bias))))

        mean_vector, coefficients = member.blocks[0]
        parts = ranker.parts_by_statistic(features)
        # The parts lead from the middle author to this one, but the model starts from the mean
        # author. The step between those two belongs to no statistic, so all share it evenly.
        remainder = features - mean_vector - parts.sum(axis=0)
        parts += remainder / len(parts)
        return NamedParts(ranker.describe(features), parts @ coefficients)

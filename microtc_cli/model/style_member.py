"""The member that reads style: ridge regression on the ranks of an author's statistics."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from microtc_cli.arrays import Floats
from microtc_cli.data import Posts
from microtc_cli.features.specs import FeatureSpec
from microtc_cli.features.style import StyleSpec
from microtc_cli.model.members import Member
from microtc_cli.model.vector_member import VectorSpec


@dataclass(frozen=True)
class StyleMemberSpec(VectorSpec):
    """The member that a config calls "style statistics"."""

    feature_specs: tuple[Any, ...] = (StyleSpec(),)

    @property
    def title(self) -> str:
        """What a message calls the member."""
        return "a committee"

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

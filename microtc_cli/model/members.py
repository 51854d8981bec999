"""The members of a committee: what every kind of member must offer.

A `MemberSpec` says what to fit, and a `Member` is the result. The kinds are in `term_members.py`
and `vector_member.py`. `committee.py` gives them the names that a config uses.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from microtc_cli.arrays import Floats, Indices, Values
from microtc_cli.data import Posts
from microtc_cli.features.specs import Features, FeatureSpec, Featuriser
from microtc_cli.model.targets import Target

FeaturesBySpec = Mapping[FeatureSpec, Features]


@dataclass(frozen=True)
class FitSettings:
    """How exactly to fit a member. `plan.fit_settings` chooses these.

    Attributes:
        seed: Seeds the order in which a solver visits the authors.
        liblinear_tolerance: If it is given, liblinear fits the main SVM, to this tolerance.
            Otherwise the kernel's solver does.
        main_tolerance: Where the kernel's solver stops for the main SVM.
        member_tolerance: Where it stops for any other SVM.
        bias_stride: If it is given, an SVM's bias is fitted again after the solver has stopped,
            on a sample of the authors: with a stride of 4, on every fourth.
        round_from: If it is given, tables with this many cells or more are rounded.
    """

    seed: int
    liblinear_tolerance: float | None
    main_tolerance: float
    member_tolerance: float
    bias_stride: int | None
    round_from: int | None


class Block(NamedTuple):
    """What a member has learned about the features of one spec. A model file stores these.

    Attributes:
        weights: One number for each feature, shape (n_features,). For terms, this is the term's
            weight, such as its idf. For vectors, it is the training authors' mean.
        coefficients: The linear model, shape (n_features, n_outputs).
    """

    weights: Values
    coefficients: Values


class MemberOutput(NamedTuple):
    """What one member says of some authors.

    Attributes:
        scores: Decision values, shape (n_authors, n_outputs).
        factors: What each block's sum was multiplied by, such as one over the vector's length,
            shape (n_blocks, n_authors). It is empty for a member that reads no terms.
        known_terms: How many of each author's terms the member knows, shape (n_authors,). It is
            empty for a member that reads no terms.
    """

    scores: Floats
    factors: Floats
    known_terms: Floats


class NamedParts(NamedTuple):
    """One member's outputs for one author, split into parts that a person can read.

    Attributes:
        descriptions: What each part is, such as a word. No two are the same. A class's list
            averages a part over the authors who have its description, so that of a statistic
            must say which way it lies: "many posts with a link", or "few posts with a link".
        outputs: What each part adds, shape (n_parts, n_outputs). With the member's bias, they
            add up to its outputs.
    """

    descriptions: Sequence[str]
    outputs: Floats


@dataclass(frozen=True, eq=False)
class Member:
    """A fitted linear model.

    Attributes:
        spec: What was fitted.
        blocks: One block for each of the spec's feature specs.
        bias: The intercepts, shape (n_outputs,).
    """

    spec: "MemberSpec"
    blocks: Sequence[Block]
    bias: Floats

    def score(self, features: FeaturesBySpec, rows: Indices) -> MemberOutput:
        """Score these rows of the features."""
        return self.spec.score(self, features, rows)


@dataclass(frozen=True)
class MemberSpec(ABC):
    """One kind of member, with its settings.

    A spec is hashable, and equal specs give equal members, so configs that share a member can
    share the work of fitting it.

    Attributes:
        feature_specs: The features that the member reads.
    """

    feature_specs: tuple[Any, ...]

    @property
    @abstractmethod
    def title(self) -> str:
        """What a message calls the member, such as "the main SVM"."""

    @property
    @abstractmethod
    def prior_weight(self) -> float:
        """How much the member counts before the calibrator has seen data. Most SVMs have 1."""

    @property
    def uncalibrated_weight(self) -> float | None:
        """The member's greatest weight with too few authors to calibrate. None leaves it out."""
        return None

    @property
    def copies_features(self) -> bool:
        """Whether a fit holds a copy of its training authors' features, as a solver does."""
        return False

    @property
    def variant(self) -> str:
        """What a model file must note of the member, because its config does not tell."""
        return ""

    @abstractmethod
    def n_features(self, features: FeaturesBySpec) -> int:
        """Return how many rows the member's tables will have."""

    @abstractmethod
    def fit(self, features: FeaturesBySpec, target: Target, settings: FitSettings) -> Member:
        """Fit a member on the target's rows of the features, and on no other row."""

    @abstractmethod
    def score(self, member: Member, features: FeaturesBySpec, rows: Indices) -> MemberOutput:
        """Score these rows of the features with a member that `fit` returned."""

    def scores_by_post(
        self, member: Member, featurisers: Mapping[FeatureSpec, Featuriser], posts: Posts
    ) -> list[tuple[str, Floats]]:
        """Split an author's scores among their posts, for `explain`.

        A member that sums over terms is explained by those terms, and returns nothing here.
        """
        return []

    def named_parts(
        self, member: Member, featurisers: Mapping[FeatureSpec, Featuriser], posts: Posts
    ) -> NamedParts | None:
        """Split an author's scores into named parts, which `explain` lists under the `title`.

        A member that sums over terms returns None. One that also has `scores_by_post` splits the
        same scores in both ways.
        """
        return None

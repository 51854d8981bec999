"""The members of a model, and the recipes for those that sum over an author's terms."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

import numpy as np

from microtc_cli import kernel
from microtc_cli.arrays import Floats, Indices, Values
from microtc_cli.data import Posts
from microtc_cli.errors import DataError
from microtc_cli.features.specs import Features, FeatureSpec
from microtc_cli.features.weighting import Weighting, column_sizes, presence
from microtc_cli.kernel import Counts
from microtc_cli.model import svm
from microtc_cli.model.target import Target
from microtc_cli.outliers import winsorised

# Where the solvers stop with 2,000 authors. Scores are then within about 3% of their spread, and a member's within 6%.
_LEAD_TOLERANCE, _MEMBER_TOLERANCE, _HASTY_LIBLINEAR = 0.1, 0.2, 1.2


_MOST_FOR_LIBLINEAR = 20_000  # under a head. It takes a pass for each class, and twice the memory
_FEWEST_COARSE = (
    20_000  # cells. A smaller table takes no room, and has too few terms for their errors to cancel
)


class Purpose(Enum):
    FOLD = auto()  # to be scored and thrown away
    UNDER_HEAD = (
        auto()
    )  # to be saved with a head, which is fitted on scores as rough as those of the folds
    ALONE = auto()  # to be saved as a plain SVM


class Learner(StrEnum):
    SVM = "svm"
    BAYES = "bayes"
    VOTES = "votes"


_NORMS = {Learner.BAYES: kernel.KNOWN_TERMS, Learner.VOTES: kernel.ROOT_OF_SUMS}


def _coarse(values: Values) -> Values:
    """In place: three binary places after the first digit, and 0 for all below 2 ** -14 of the largest."""
    bits, sizes = values.view(np.uint32), abs(values)
    bits += 1 << 19
    bits &= np.where(sizes > sizes.max(initial=0) / 2**14, np.uint32(0xFFF00000), np.uint32(0))
    return values


class Block(NamedTuple):
    """One tokenizer's part of a member, by column."""

    weights: Values
    coefficients: Values  # by output too

    def coarse(self) -> "Block":
        """With so few digits that a model file needs one byte for each number. The solver's error is as large."""
        if self.coefficients.size < _FEWEST_COARSE:
            return self
        weights = _coarse(self.weights.copy())
        errors = np.divide(self.weights, weights, out=np.zeros_like(weights), where=weights > 0)
        return Block(weights, _coarse(self.coefficients * errors[:, None]))


class Scored(NamedTuple):
    """A member's view of some authors."""

    scores: Floats  # by author and output
    factors: Floats  # by block and author: what the block's sum was multiplied by
    terms: Floats  # by author: how many of their terms count


@dataclass(frozen=True, eq=False)
class Member:
    recipe: "Recipe"
    blocks: Sequence[Block]  # in the order of the sources
    bias: Floats

    def score(self, features: Mapping[FeatureSpec, Features], rows: Indices) -> Scored:
        """Every score, in folds or from a model file, comes from here."""
        return self.recipe.score(self, features, rows)


@dataclass(frozen=True)
class Recipe(ABC):
    """All that a member depends on, beside the authors, and all that one kind of member does in its own way."""

    sources: tuple[Any, ...]

    @abstractmethod
    def fit(
        self, features: Mapping[FeatureSpec, Features], target: Target, seed: int, purpose: Purpose
    ) -> Member: ...

    @abstractmethod
    def score(
        self, member: Member, features: Mapping[FeatureSpec, Features], rows: Indices
    ) -> Scored: ...

    def by_post(
        self, member: Member, featurisers: Mapping[FeatureSpec, Any], posts: Posts
    ) -> list[tuple[str, Floats]]:
        """The parts of an author's scores that no term accounts for."""
        return []


@dataclass(frozen=True)
class TermRecipe(Recipe):
    """A sum over an author's terms, times one factor for the author, plus a bias."""

    learner: Learner
    weighting: Weighting
    min_authors: float
    cost: float
    is_lead: bool = False

    def fewest_users(self, authors: int) -> float:
        return self.min_authors if self.min_authors >= 1 else max(self.min_authors * authors, 2)

    def fit(
        self, features: Mapping[FeatureSpec, Features], target: Target, seed: int, purpose: Purpose
    ) -> Member:
        """liblinear fits a lead that is to be saved."""
        if self.learner == Learner.SVM:
            member = _fit_svm(self, features, target, seed, purpose)
        else:
            member = _fit_by_counting(self, features[self.sources[0]], target)
        if purpose != Purpose.UNDER_HEAD:
            return member
        return replace(member, blocks=[block.coarse() for block in member.blocks])

    def score(
        self, member: Member, features: Mapping[FeatureSpec, Features], rows: Indices
    ) -> Scored:
        norm, values = _NORMS.get(self.learner, self.weighting.norm), self.weighting.values
        blocks = [
            (own := features[source], values(own), *block)
            for source, block in zip(self.sources, member.blocks, strict=True)
        ]
        return Scored(*kernel.score(blocks, rows, norm, member.bias))


def by_class(scores: Floats) -> Floats:
    """Gives the second of two classes its value, the negative of the first's."""
    return np.concatenate([scores, -scores], axis=-1) if scores.shape[-1] == 1 else scores


def weigh(recipe: TermRecipe, counts: Mapping[FeatureSpec, Counts], target: Target) -> svm.Parts:
    """The training authors' vectors."""
    weighting = recipe.weighting
    own = [counts[source] for source in recipe.sources]
    least = recipe.fewest_users(len(target))
    weights = [weighting.fit(one, target.rows, target.values, least) for one in own]
    unfitted = Member(
        recipe, [Block(one, np.empty((len(one), 0), np.float32)) for one in weights], np.empty(0)
    )
    scales = unfitted.score(counts, target.rows).factors.astype(np.float32)
    return list(
        zip((weighting.view(one, target.rows) for one in own), weights, scales, strict=True)
    )


def _fit_svm(
    recipe: TermRecipe,
    counts: Mapping[FeatureSpec, Counts],
    target: Target,
    seed: int,
    purpose: Purpose,
) -> Member:
    parts = weigh(recipe, counts, target)
    problem = parts, target.values, len(target.classes), recipe.cost, seed
    haste = min(max(len(target) / 2000, 0.1), 1)  # a small problem is cheap to solve well
    centre = 0.0
    if target.numeric:
        centre = (numbers := winsorised(target.values)).mean()
        solution = svm.ridge(parts, numbers - centre, recipe.cost, seed)
    elif purpose == Purpose.ALONE:
        solution = svm.liblinear(*problem, svm.LIBLINEAR_TOLERANCE)
    elif purpose == Purpose.UNDER_HEAD and recipe.is_lead and len(target) < _MOST_FOR_LIBLINEAR:
        solution = svm.liblinear(*problem, _HASTY_LIBLINEAR * haste)
    else:
        solution = svm.descend(
            *problem, (_LEAD_TOLERANCE if recipe.is_lead else _MEMBER_TOLERANCE) * haste
        )
    if not np.isfinite(solution).all():
        raise DataError(
            f"The weights overflow, with cost = {recipe.cost:g}. Use a cost, and any numbers, nearer to 1."
        )
    *pieces, bias = np.split(solution, np.cumsum([len(weights) for _, weights, _ in parts]))
    for source, piece in zip(recipe.sources, pieces, strict=True):
        if len(counts[source].shared_sizes()):
            piece /= np.sqrt(column_sizes(counts[source]))[:, None]
    blocks = [Block(weights, piece) for (_, weights, _), piece in zip(parts, pieces, strict=True)]
    member = Member(recipe, blocks, bias[0].astype(np.float64) + centre)
    if purpose == Purpose.ALONE or target.numeric:
        return member
    some = target[np.arange(0, len(target), min(len(target) // 600 + 1, 4))]
    scores, cost = member.score(counts, some.rows).scores, recipe.cost * len(target) / len(some)
    return replace(
        member, bias=member.bias + svm.best_shift(scores, member.bias, some.values, cost)
    )


def _fit_by_counting(recipe: TermRecipe, counts: Counts, target: Target) -> Member:
    classes = len(target.classes)
    users = np.ascontiguousarray(presence(counts, target.rows).class_sums(target.values, classes).T)
    kept = users.sum(0) >= recipe.fewest_users(len(target))
    users += 1
    if recipe.learner == Learner.BAYES:
        table = np.log(
            users
            / np.maximum((users * kept).sum(1, keepdims=True, dtype=np.float64), 1).astype(
                np.float32
            )
        )
        table -= table.mean(0)
    else:
        shares = users / users.sum(0)
        table = (shares - 1 / classes) * (shares * np.log2(shares * classes)).sum(0) ** 2
    outputs = svm.outputs(classes)
    return Member(
        recipe,
        [Block(kept.astype(np.float32), np.ascontiguousarray(table[:outputs].T))],
        np.zeros(outputs),
    )

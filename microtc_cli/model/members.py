"""The members of a model. Each is a sum over an author's terms, times one factor for the author, plus a bias."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from typing import NamedTuple

import numpy as np

from microtc_cli.errors import DataError
from microtc_cli.features.vocabulary import Source
from microtc_cli.features.weighting import Floats, Indices, Values, Weighting, column_sizes, presence
from microtc_cli.kernel import Counts
from microtc_cli.model import svm
from microtc_cli.model.target import Target, tamed

# Where the solvers stop with 2,000 authors. Scores are then within about 3% of their spread, and a member's within 6%.
_LEAD_TOLERANCE, _MEMBER_TOLERANCE, _HASTY_LIBLINEAR = 0.1, 0.2, 1.2


class Purpose(Enum):
    FOLD = auto()  # to be scored and thrown away
    UNDER_HEAD = auto()  # to be saved with a head, which is fitted on scores as rough as those of the folds
    ALONE = auto()  # to be saved as a plain SVM


class Learner(StrEnum):
    SVM = "svm"
    BAYES = "bayes"
    VOTES = "votes"


@dataclass(frozen=True)
class Recipe:
    """All that a member depends on, beside the authors."""

    learner: Learner
    sources: tuple[Source, ...]
    weighting: Weighting
    min_authors: int
    cost: float
    is_lead: bool = False


class Block(NamedTuple):
    """One tokenizer's part of a member, by column."""

    weights: Values
    coefficients: Values  # by output too


class Scored(NamedTuple):
    """A member's view of some authors."""

    scores: Floats  # by author and output
    factors: Floats  # by block and author: what the block's sum was multiplied by
    terms: Floats  # by author: how many of their terms count


@dataclass(frozen=True, eq=False)
class Member:
    recipe: Recipe
    blocks: Sequence[Block]  # in the order of the sources
    bias: Floats

    def score(self, counts: Mapping[Source, Counts], rows: Indices) -> Scored:
        """Every score, in folds or from a model file, comes from here."""
        weighting, pairs = self.recipe.weighting, zip(self.recipe.sources, self.blocks, strict=True)
        found = np.array([weighting.view(counts[source], rows).project(*block) for source, block in pairs], np.float64)
        terms, squares, sums = found[..., 0], found[..., 1], found[..., 2:]
        if self.recipe.learner == Learner.SVM:
            factors = weighting.scales(squares)
        else:
            sizes = terms if self.recipe.learner == Learner.BAYES else np.sqrt(abs(by_class(sums)).sum(-1))
            factors = 1 / np.where(sizes > 0, sizes, 1)
        return Scored((factors[..., None] * sums).sum(0) + self.bias, factors, terms.sum(0))


def by_class(scores: Floats) -> Floats:
    """Gives the second of two classes its value, the negative of the first's."""
    return np.concatenate([scores, -scores], axis=-1) if scores.shape[-1] == 1 else scores


def weigh(recipe: Recipe, counts: Mapping[Source, Counts], target: Target) -> svm.Parts:
    """The training authors' vectors."""
    weighting, views, weights, squares = recipe.weighting, [], [], []
    for source in recipe.sources:
        views.append(weighting.view(counts[source], target.rows))
        weights.append(weighting.fit(counts[source], target.rows, target.values, recipe.min_authors))
        squares.append(views[-1].project(weights[-1], np.empty((len(weights[-1]), 0), np.float32))[:, 1])
    return list(zip(views, weights, weighting.scales(np.array(squares, np.float64)).astype(np.float32), strict=True))


def _fit_svm(recipe: Recipe, counts: Mapping[Source, Counts], target: Target, seed: int, purpose: Purpose) -> Member:
    parts = weigh(recipe, counts, target)
    problem = parts, target.values, len(target.classes), recipe.cost, seed
    haste = min(max(len(target) / 2000, 0.1), 1)  # a small problem is cheap to solve well
    centre = 0.0
    if target.numeric:
        centre = (numbers := tamed(target.values)).mean()
        solution = svm.ridge(parts, numbers - centre, recipe.cost, seed)
    elif purpose == Purpose.ALONE:
        solution = svm.liblinear(*problem, svm.LIBLINEAR_TOLERANCE)
    elif purpose == Purpose.UNDER_HEAD and recipe.is_lead:
        solution = svm.liblinear(*problem, _HASTY_LIBLINEAR * haste)
    else:
        solution = svm.descend(*problem, (_LEAD_TOLERANCE if recipe.is_lead else _MEMBER_TOLERANCE) * haste)
    if not np.isfinite(solution).all():
        raise DataError(f"The weights overflow, with cost = {recipe.cost:g}. Use a cost, and any numbers, nearer to 1.")
    *pieces, bias = np.split(solution, np.cumsum([len(weights) for _, weights, _ in parts]))
    for source, piece in zip(recipe.sources, pieces, strict=True):
        if len(counts[source].shared_sizes()):
            piece /= np.sqrt(column_sizes(counts[source]))[:, None]
    blocks = [Block(weights, piece) for (_, weights, _), piece in zip(parts, pieces, strict=True)]
    member = Member(recipe, blocks, bias[0].astype(np.float64) + centre)
    if purpose == Purpose.ALONE or target.numeric:
        return member
    shift = svm.best_shift(member.score(counts, target.rows).scores, member.bias, target.values, recipe.cost)
    return replace(member, bias=member.bias + shift)


def _fit_by_counting(recipe: Recipe, counts: Counts, target: Target) -> Member:
    classes = len(target.classes)
    users = np.ascontiguousarray(presence(counts, target.rows).class_sums(target.values, classes).T)
    kept = users.sum(0) >= recipe.min_authors
    users += 1
    if recipe.learner == Learner.BAYES:
        table = np.log(users / np.maximum((users * kept).sum(1, keepdims=True, dtype=np.float64), 1).astype(np.float32))
        table -= table.mean(0)
    else:
        shares = users / users.sum(0)
        table = (shares - 1 / classes) * (shares * np.log2(shares * classes)).sum(0) ** 2
    outputs = svm.outputs(classes)
    return Member(recipe, [Block(kept.astype(np.float32), np.ascontiguousarray(table[:outputs].T))], np.zeros(outputs))


def fit_member(
    recipe: Recipe, counts: Mapping[Source, Counts], target: Target, seed: int, purpose: Purpose = Purpose.FOLD
) -> Member:
    """liblinear fits a lead that is to be saved."""
    if recipe.learner == Learner.SVM:
        return _fit_svm(recipe, counts, target, seed, purpose)
    return _fit_by_counting(recipe, counts[recipe.sources[0]], target)

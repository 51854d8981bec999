"""The members of a model. Each is a sum over an author's terms, times one factor for the author, plus a bias."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from microtc_cli.errors import DataError
from microtc_cli.features.vocabulary import Source
from microtc_cli.features.weighting import Floats, Indices, Values, Weighting, column_sizes
from microtc_cli.kernel import Counts
from microtc_cli.model import svm
from microtc_cli.model.target import Target

NO_TERMS = "No terms are left. Lower min_authors, remove less, or use shorter tokens."


@dataclass(frozen=True)
class Recipe:
    """All that a member depends on, beside the authors."""

    sources: tuple[Source, ...]
    weighting: Weighting
    cost: float


class Block(NamedTuple):
    """One tokenizer's part of a member, by column."""

    weights: Values
    coefficients: Values  # by output too


@dataclass(frozen=True, eq=False)
class Member:
    recipe: Recipe
    blocks: Sequence[Block]  # in the order of the sources
    bias: Floats

    def score(self, counts: Mapping[Source, Counts], rows: Indices) -> Floats:
        """Scores by author and output. Every score, in folds or from a model file, comes from here."""
        weighting = self.recipe.weighting
        pairs = zip(self.recipe.sources, self.blocks, strict=True)
        found = np.array([weighting.view(counts[source], rows).project(*block) for source, block in pairs], np.float64)
        squares, sums = found[..., 1], found[..., 2:]
        return np.asarray((weighting.scales(squares)[..., None] * sums).sum(0) + self.bias)


def by_class(scores: Floats) -> Floats:
    """Gives the second of two classes its value, the negative of the first's."""
    return np.concatenate([scores, -scores], axis=-1) if scores.shape[-1] == 1 else scores


def weigh(recipe: Recipe, counts: Mapping[Source, Counts], target: Target) -> svm.Parts:
    """The training authors' vectors."""
    weighting, views, weights, squares = recipe.weighting, [], [], []
    for source in recipe.sources:
        views.append(weighting.view(counts[source], target.rows))
        weights.append(weighting.fit(counts[source], target.rows, target.values, source.min_authors))
        squares.append(views[-1].project(weights[-1], np.empty((len(weights[-1]), 0), np.float32))[:, 1])
    return list(zip(views, weights, weighting.scales(np.array(squares, np.float64)).astype(np.float32), strict=True))


def fit_member(
    recipe: Recipe, counts: Mapping[Source, Counts], target: Target, seed: int, saved_lead: bool = False
) -> Member:
    if not any(counts[source].width for source in recipe.sources):
        raise DataError(NO_TERMS)
    parts = weigh(recipe, counts, target)
    problem = parts, target.values, len(target.classes), recipe.cost, seed
    solution = svm.liblinear(*problem) if saved_lead else svm.descend(*problem, svm.TOLERANCE)
    *pieces, bias = np.split(solution, np.cumsum([len(weights) for _, weights, _ in parts]))
    for source, piece in zip(recipe.sources, pieces, strict=True):
        piece /= np.sqrt(column_sizes(counts[source]))[:, None]
    blocks = [Block(weights, piece) for (_, weights, _), piece in zip(parts, pieces, strict=True)]
    return Member(recipe, blocks, bias[0].astype(np.float64))

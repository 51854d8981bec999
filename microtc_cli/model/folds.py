"""Stratified folds, in which authors with identical text stay together."""

from collections.abc import Sequence

import numpy as np

from microtc_cli.data import Posts
from microtc_cli.features.weighting import Indices
from microtc_cli.model.target import Target


def content(posts: Posts) -> tuple[str, ...]:
    """What makes two authors' texts identical."""
    return tuple(sorted(filter(None, map(str.strip, posts))))


def first_twins(texts: Sequence[Posts]) -> Indices:
    """For each author, the first one with the same text. Authors without text have nothing to give away."""
    seen: dict[tuple[str, ...], int] = {}
    return np.array([seen.setdefault(own, row) if own else row for row, own in enumerate(map(content, texts))], np.intp)


def twin_notes(twins: Indices) -> list[str]:
    copies = len(twins) - len(set(twins.tolist()))
    return [f"{copies} author(s) have the same text as another. They always share a fold."] if copies else []


def renumbered(values: Indices) -> Indices:
    """Each value's first place in the list: the same grouping, whatever the groups were called."""
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    return first[inverse]


def stratum(target: Target, authors: int) -> Indices:
    """Each author's class. Those without a label are a stratum of their own."""
    classes = np.full(authors, max(len(target.classes), target.strata.max() + 1))
    classes[target.rows] = target.strata
    return classes


def shuffle_within(strata: Sequence[Indices], generator: np.random.Generator) -> Indices:
    """The authors by stratum, the last one first, and at random within them."""
    return np.lexsort([generator.random(len(strata[0])), *strata])


def deal(strata: Sequence[Indices], twins: Indices, folds: int, generator: np.random.Generator) -> Indices:
    """Each author's fold. Authors with the same value in `twins` get the same one."""
    twins = renumbered(twins)
    firsts, dealt = np.unique(twins), np.empty(len(twins), np.intp)
    dealt[firsts[shuffle_within([column[firsts] for column in strata], generator)]] = np.arange(len(firsts)) % folds
    return dealt[twins]

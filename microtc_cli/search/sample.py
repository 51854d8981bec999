"""One language's authors, split for a search. All traits share the split, so that they can share the counts."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from microtc_cli.data import Dataset, Posts
from microtc_cli.errors import DataError
from microtc_cli.features.weighting import Indices
from microtc_cli.formats.modelfile import FORMAT_VERSION
from microtc_cli.model.target import Target

log = logging.getLogger(__name__)


def default_fraction(authors: int) -> float:
    """A few held-out authors tell nothing, and beyond 2,000 a trial gets slower much faster than it gets surer."""
    return 1.0 if authors < 100 else min(0.8, 2000 / authors)


def _shuffle_within(strata: list[Indices], generator: np.random.Generator) -> Indices:
    return np.lexsort([generator.random(len(strata[0])), *strata])


def _draw(strata: list[Indices], size: int, generator: np.random.Generator) -> Indices:
    """So many authors, evenly spread over the strata, and one more for each class too rare to have been drawn."""
    total = len(strata[0])
    chosen = np.zeros(total, bool)
    quota = np.arange(total + 1) * size // total
    chosen[_shuffle_within(strata, generator)] = np.diff(quota)  # whoever raises the quota is drawn
    for column in strata:
        for label in np.setdiff1d(column, column[chosen]):
            chosen[(column == label).argmax()] = True
    return chosen.nonzero()[0]


def _stratum(target: Target, authors: int) -> Indices:
    """Each author's class. Those without a label are a stratum of their own."""
    stratum = np.full(authors, len(target.classes))
    stratum[target.rows] = target.values
    return stratum


def _among(target: Target, authors: Indices) -> Target:
    """The target for a list of just these authors, given in ascending order."""
    own = target[np.isin(target.rows, authors)]
    return replace(own, rows=authors.searchsorted(own.rows))


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Sample:
    lang: str
    texts: Sequence[Posts]
    targets: Mapping[str, Target]
    held_out_texts: Sequence[Posts]
    held_out_targets: Mapping[str, Target]
    folds: Indices  # each author's fold: the first row for the search, the others for re-scoring
    metric: str
    seed: int
    setup: Mapping[str, object]  # all that a score depends on, beside its trait and config

    @classmethod
    def split(
        cls, dataset: Dataset, traits: Sequence[str], fraction: float | None, folds: int, metric: str, seed: int
    ) -> Self:
        targets = {trait: Target.of(column) for trait, column in dataset.labels.items()}
        generator, total = np.random.default_rng(seed), len(dataset.texts)
        # The trait with the most classes comes last, and is spread the most evenly.
        strata = sorted((_stratum(target, total) for target in targets.values()), key=np.max)
        if total < folds:
            raise DataError(f"{dataset.lang} has {total} authors, too few for {folds} folds. Lower --folds.")
        inside = _draw(strata, max(round(total * (fraction or default_fraction(total))), folds), generator)
        outside, size = np.setdiff1d(np.arange(total), inside), len(inside)
        for trait in traits:
            _warn_of_rare_classes(dataset, trait, inside, folds)
        dealt = np.empty((1 + min(max(4000 // size, 2), 10), size), np.intp)
        for row in dealt:
            row[_shuffle_within([column[inside] for column in strata], generator)] = np.arange(size) % folds
        data = _digest([_digest(texts) for texts in dataset.texts], dataset.labels)
        split = _digest(inside.tolist(), dealt.tolist(), seed)
        return cls(
            dataset.lang,
            [dataset.texts[author] for author in inside.tolist()],
            {trait: _among(targets[trait], inside) for trait in traits},
            [dataset.texts[author] for author in outside.tolist()],
            {trait: _among(targets[trait], outside) for trait in traits},
            dealt,
            metric,
            seed,
            {"data": data, "folds": split, "metric": metric, "format": FORMAT_VERSION},
        )


def _warn_of_rare_classes(dataset: Dataset, trait: str, inside: Indices, folds: int) -> None:
    column = dataset.labels[trait]
    sizes = Counter(column[author] for author in inside)
    for label in sorted(str(label) for label in set(column) - {None} if sizes[label] < folds):
        log.warning(
            f"{dataset.lang} {trait}: class {label!r} has {sizes[label]} author(s) in the search, fewer than the "
            f"{folds} folds. Its scores will be noisy."
        )

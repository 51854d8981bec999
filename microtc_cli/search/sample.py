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
from microtc_cli.evaluation.metrics import METRICS, confusion
from microtc_cli.features.weighting import Floats, Indices
from microtc_cli.model.folds import deal, first_twins, shuffle_within, stratum, twin_notes
from microtc_cli.model.target import Target

log = logging.getLogger(__name__)


def default_fraction(authors: int) -> float:
    """A few held-out authors tell nothing, and beyond 2,000 a trial gets slower much faster than it gets surer."""
    return 1.0 if authors < 100 else min(0.8, 2000 / authors)


def _draw(strata: list[Indices], twins: Indices, size: int, generator: np.random.Generator) -> Indices:
    """So many authors, evenly spread over the strata, and one more for each class too rare to have been drawn."""
    total = len(strata[0])
    chosen = np.zeros(total, bool)
    quota = np.arange(total + 1) * size // total
    chosen[shuffle_within(strata, generator)] = np.diff(quota)  # whoever raises the quota is drawn
    for column in strata:
        for label in np.setdiff1d(column, column[chosen[twins]]):
            chosen[twins[(column == label).argmax()]] = True
    return chosen[twins].nonzero()[0]  # authors with identical text go where the first of them does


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
    folds: Indices  # each author's fold: the first row for the search, the others for the finals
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
        strata = sorted((stratum(target, total) for target in targets.values()), key=np.max)
        twins = first_twins(dataset.texts)
        for note in twin_notes(twins):
            log.warning(f"{dataset.lang}: {note}")
        if (distinct := len(set(twins.tolist()))) < folds:
            raise DataError(
                f"{dataset.lang} has {distinct} distinct authors, too few for {folds} folds. Lower --folds."
            )
        inside = _draw(strata, twins, max(round(total * (fraction or default_fraction(total))), folds), generator)
        outside, size = np.setdiff1d(np.arange(total), inside), len(inside)
        for trait in traits:
            _warn_of_rare_classes(dataset, trait, inside, folds)
        own = [column[inside] for column in strata]
        dealt = np.array([deal(own, twins[inside], folds, generator) for _ in range(1 + min(max(4000 // size, 2), 10))])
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
            {"data": data, "folds": split, "metric": metric},
        )

    @property
    def fresh_repeats(self) -> range:
        """The rows of `folds` that the finals use. Whole models are costly, so many authors get one."""
        return range(1, 1 + min(max(2000 // len(self.texts), 1), 4, len(self.folds) - 1))

    def score(self, truth: Indices, answers: Indices) -> float:
        """`answers` may have a row for each repeat."""
        return METRICS[self.metric](confusion(truth, answers, 1 + max(truth.max(), answers.max())))

    def resampled_scores(self, truth: Indices, answers: Indices) -> Floats:
        """From a bootstrap over the authors. Every call has the same draws, so that differences are paired."""
        draws = np.random.default_rng(self.seed).integers(len(truth), size=(400, len(truth)))
        return np.array([self.score(truth[draw], answers[:, draw]) for draw in draws])


def _warn_of_rare_classes(dataset: Dataset, trait: str, inside: Indices, folds: int) -> None:
    column = dataset.labels[trait]
    sizes = Counter(column[author] for author in inside)
    for label in sorted(str(label) for label in set(column) - {None} if sizes[label] < folds):
        log.warning(
            f"{dataset.lang} {trait}: class {label!r} has {sizes[label]} author(s) in the search, fewer than the "
            f"{folds} folds. Its scores will be noisy."
        )

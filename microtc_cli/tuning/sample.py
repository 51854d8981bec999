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
from microtc_cli.model.folds import copy_notes, shuffle_within, split, stratum
from microtc_cli.model.target import Target
from microtc_cli.text.copies import find_copies
from microtc_cli.text.excerpts import content

log = logging.getLogger(__name__)


def default_fraction(authors: int) -> float:
    """A few held-out authors tell nothing, and beyond 2,000 a trial gets slower much faster than it gets surer."""
    return 1.0 if authors < 100 else min(0.8, 2000 / authors)


def _draw(strata: list[Indices], copies: Indices, size: int, generator: np.random.Generator) -> Indices:
    """So many authors, evenly spread over the strata, and one more for each class too rare to have been drawn."""
    total = len(strata[0])
    chosen = np.zeros(total, bool)
    quota = np.arange(total + 1) * size // total
    chosen[shuffle_within(strata, generator)] = np.diff(quota)  # whoever raises the quota is drawn
    for column in strata:
        for label in np.setdiff1d(column, column[chosen[copies]]):
            chosen[copies[(column == label).argmax()]] = True
    return chosen[copies].nonzero()[0]  # authors with identical text go where the first of them does


def _among(target: Target, authors: Indices) -> Target:
    """The target for a list of just these authors, given in ascending order."""
    own = target[np.isin(target.rows, authors)]
    return replace(own, rows=authors.searchsorted(own.rows))


def _identical(texts: Sequence[Posts]) -> Indices:
    seen: dict[tuple[str, ...], int] = {}
    return np.array([seen.setdefault(own, row) if own else row for row, own in enumerate(map(content, texts))], np.intp)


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
        cls,
        dataset: Dataset,
        traits: Sequence[str],
        fraction: float | None,
        folds: int,
        metric: str,
        seed: int,
        *,
        steady: bool = True,
        format_2: bool = False,
    ) -> Self:
        """If `steady`, every seed holds out the same authors. `format_2` gives the split of such a journal."""
        targets = {trait: Target.of(column) for trait, column in dataset.labels.items()}
        generator, total = np.random.default_rng(seed), len(dataset.texts)
        # The trait with the most classes comes last, and is spread the most evenly.
        strata = sorted((stratum(target, total) for target in targets.values()), key=np.max)
        copies = _identical(dataset.texts) if format_2 else find_copies(dataset.texts)
        for note in copy_notes(copies):
            log.warning(f"{dataset.lang}: {note}")
        if (distinct := len(set(copies.tolist()))) < folds:
            raise DataError(
                f"{dataset.lang} has {distinct} distinct authors, too few for {folds} folds. Lower --folds."
            )
        drawing = np.random.default_rng(0) if seed and steady and not format_2 else generator
        inside = _draw(strata, copies, max(round(total * (fraction or default_fraction(total))), folds), drawing)
        outside, size = np.setdiff1d(np.arange(total), inside), len(inside)
        for trait in traits:
            _warn_of_rare_classes(dataset, trait, inside, folds)
        own = [column[inside] for column in strata]
        dealt = np.array(
            [split(own, copies[inside], folds, generator) for _ in range(1 + min(max(4000 // size, 2), 10))]
        )
        data = _digest([_digest(texts) for texts in dataset.texts], dataset.labels)
        dealing = _digest(inside.tolist(), dealt.tolist(), seed)
        return cls(
            dataset.lang,
            [dataset.texts[author] for author in inside.tolist()],
            {trait: _among(targets[trait], inside) for trait in traits},
            [dataset.texts[author] for author in outside.tolist()],
            {trait: _among(targets[trait], outside) for trait in traits},
            dealt,
            metric,
            seed,
            {"data": data, "folds": dealing, "metric": metric, "sample": _digest(data, inside.tolist())},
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

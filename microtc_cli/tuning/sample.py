"""One language's authors, split for a search. All traits share the split, so that they can share the counts."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from microtc_cli.arrays import Indices
from microtc_cli.data import Dataset, Posts
from microtc_cli.errors import DataError, warn
from microtc_cli.evaluation import metrics
from microtc_cli.model.folds import assign_folds, copy_notes, group_codes, shuffle_within, strata_of
from microtc_cli.model.targets import ClassTarget
from microtc_cli.text.copies import find_copies
from microtc_cli.text.excerpts import content

_MOST_AUTHORS, _MOST_CHARACTERS = 2000, 10_000_000


def default_fraction(texts: Sequence[Posts], most_characters: int) -> float:
    """A few held-out authors tell nothing, and with much text a trial gets slower much faster than it gets surer."""
    characters = sum(
        200 + sum(map(len, posts)) for posts in texts
    )  # an author takes time even without text
    return (
        1.0
        if len(texts) < 100
        else min(0.8, max(_MOST_AUTHORS / len(texts), most_characters / characters))
    )


def _draw(
    strata: list[Indices], copies: Indices, size: int, generator: np.random.Generator
) -> Indices:
    """So many authors, evenly spread over the strata, and one more for each class too rare to have been drawn."""
    total = len(strata[0])
    chosen = np.zeros(total, bool)
    quota = np.arange(total + 1) * size // total
    chosen[shuffle_within(strata, generator)] = np.diff(quota)  # whoever raises the quota is drawn
    for column in strata:
        for label in np.setdiff1d(column, column[chosen[copies]]):
            chosen[copies[(column == label).argmax()]] = True
    return chosen[copies].nonzero()[
        0
    ]  # authors with identical text go where the first of them does


def _among(target: ClassTarget, authors: Indices) -> ClassTarget:
    """The target for a list of just these authors, given in ascending order."""
    own = target.subset(np.isin(target.rows, authors))
    return replace(own, rows=authors.searchsorted(own.rows))


def _identical(texts: Sequence[Posts]) -> Indices:
    seen: dict[tuple[str, ...], int] = {}
    return np.array(
        [seen.setdefault(own, row) if own else row for row, own in enumerate(map(content, texts))],
        np.intp,
    )


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Sample:
    lang: str
    texts: Sequence[Posts]
    targets: Mapping[str, ClassTarget]
    held_out_texts: Sequence[Posts]
    held_out_targets: Mapping[str, ClassTarget]
    folds: Indices  # each author's fold: the first row for the search, the others for the finals
    metric: str
    seed: int
    setup: Mapping[str, object]  # all that a score depends on, beside its trait and config
    vectors: dict[bytes, Any] = field(
        default_factory=dict
    )  # an encoder's, so that no worker embeds a post again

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
        group: Sequence[object] | None = None,
    ) -> Self:
        """If `steady`, every seed holds out the same authors. `format_2` gives the split of such a journal."""
        labels = {
            trait: own
            for trait, own in dataset.truth.items()
            if trait not in dataset.edition.numeric
        }
        targets = {trait: ClassTarget.from_labels(column) for trait, column in labels.items()}
        generator, total = np.random.default_rng(seed), len(dataset.texts)
        # The trait with the most classes comes last, and is spread the most evenly.
        strata = sorted((strata_of(target, total) for target in targets.values()), key=np.max)
        copies = _identical(dataset.texts) if format_2 else find_copies(dataset.texts)
        for note in copy_notes(copies):
            warn(f"{dataset.lang}: {note}")
        groups = group_codes(copies, group)
        fraction = fraction or default_fraction(dataset.texts, 0 if format_2 else _MOST_CHARACTERS)
        if (distinct := len(np.unique(groups))) < (2 if group else folds):
            raise DataError(
                f"{dataset.lang} has {distinct} distinct authors or groups, too few for {folds} folds. Lower --folds."
            )
        drawing = np.random.default_rng(0) if seed and steady and not format_2 else generator
        if group:  # whole groups are held out, if two are left to search on
            parts = assign_folds(strata, groups, min(distinct, 20), drawing)
            inside = (parts < max(round(fraction * (parts.max() + 1)), 2)).nonzero()[0]
        else:
            inside = _draw(strata, copies, max(round(total * fraction), folds), drawing)
        outside, size = (~np.isin(copies, copies[inside])).nonzero()[0], len(inside)
        for trait in traits:
            _warn_of_rare_classes(dataset, trait, inside, folds)
        own = [column[inside] for column in strata]
        repeats = 1 + min(max(4000 // size, 2), 10)
        dealt = np.array(
            [assign_folds(own, groups[inside], folds, generator) for _ in range(repeats)]
        )
        data = _digest([_digest(texts) for texts in dataset.texts], labels)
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
            {
                "data": data,
                "folds": dealing,
                "metric": metric,
                "sample": _digest(data, inside.tolist()),
            },
        )

    @property
    def fresh_repeats(self) -> range:
        """The rows of `folds` that the finals use. Whole models are costly, so many authors get one."""
        return range(1, 1 + min(max(2000 // len(self.texts), 1), 4, len(self.folds) - 1))

    def score(self, truth: Indices, answers: Indices) -> float:
        return metrics.score(self.metric, truth, answers)


def _warn_of_rare_classes(dataset: Dataset, trait: str, inside: Indices, folds: int) -> None:
    column = dataset.labels[trait]
    sizes = Counter(column[author] for author in inside)
    for label in sorted(str(label) for label in set(column) - {None} if sizes[label] < folds):
        warn(
            f"{dataset.lang} {trait}: class {label!r} has {sizes[label]} author(s) in the search, fewer than the "
            f"{folds} folds. Its scores will be noisy."
        )

"""One language's authors, split for a search. All traits share the split, so that they can share the counts."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from microtc_cli.errors import DataError
from microtc_cli.features.vocabulary import Indices
from microtc_cli.formats.dataset import Language
from microtc_cli.formats.modelfile import FORMAT_VERSION
from microtc_cli.model.fit import Texts, encode

log = logging.getLogger(__name__)


def default_fraction(authors: int) -> float:
    """A few held-out authors tell nothing, and beyond 2,000 a trial gets slower much faster than it gets surer."""
    return 1.0 if authors < 100 else min(0.8, 2000 / authors)


def _shuffle_within(strata: list[Indices], generator: np.random.Generator) -> Indices:
    return np.lexsort([generator.random(len(strata[0])), *strata])


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Sample:
    lang: str
    texts: Texts
    labels: Mapping[str, Indices]
    held_out_texts: Texts
    held_out_labels: Mapping[str, Indices]
    folds: Indices  # each author's fold: the first row for the search, the others for re-scoring
    metric: str
    seed: int
    setup: Mapping[str, object]  # all that a score depends on, beside its trait and config

    @classmethod
    def split(cls, language: Language, fraction: float | None, folds: int, metric: str, seed: int) -> Self:
        labels = {trait: encode(column)[1] for trait, column in language.labels.items()}
        strata = sorted(labels.values(), key=np.max)  # the trait with the most classes is spread the most evenly
        generator = np.random.default_rng(seed)
        total = len(language.texts)
        if total < folds:
            raise DataError(f"{language.code} has {total} authors, too few for {folds} folds. Lower --folds.")
        size = max(round(total * (fraction or default_fraction(total))), folds)
        chosen = np.zeros(total, bool)
        chosen[_shuffle_within(strata, generator)] = np.diff(np.arange(total + 1) * size // total)
        for column in strata:
            for label in np.setdiff1d(column, column[chosen]):  # a class too rare to have been drawn
                chosen[(column == label).argmax()] = True
        inside, outside = chosen.nonzero()[0], (~chosen).nonzero()[0]
        size = len(inside)
        for trait in language.traits:
            _warn_of_rare_classes(language, trait, inside, folds)

        dealt = np.empty((1 + min(max(4000 // size, 2), 10), size), np.intp)
        for row in dealt:
            row[_shuffle_within([column[inside] for column in strata], generator)] = np.arange(size) % folds
        data = _digest([_digest(texts) for texts in language.texts], language.labels)
        split = _digest(inside.tolist(), dealt.tolist(), seed)
        return cls(
            language.code,
            [language.texts[author] for author in inside.tolist()],
            {trait: labels[trait][inside] for trait in language.traits},
            [language.texts[author] for author in outside.tolist()],
            {trait: labels[trait][outside] for trait in language.traits},
            dealt,
            metric,
            seed,
            {"data": data, "folds": split, "metric": metric, "format": FORMAT_VERSION},
        )


def _warn_of_rare_classes(language: Language, trait: str, inside: Indices, folds: int) -> None:
    column = language.labels[trait]
    sizes = Counter(column[author] for author in inside)
    for label in sorted(label for label in set(column) if sizes[label] < folds):
        log.warning(
            f"{language.code} {trait}: class {label!r} has {sizes[label]} author(s) in the search, fewer than the "
            f"{folds} folds. Its scores will be noisy."
        )

"""Trained classifiers, and their scores for authors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from microtc_cli.features.vocabulary import Source, Vocabulary, look_up
from microtc_cli.features.weighting import Floats
from microtc_cli.model.config import Config
from microtc_cli.model.members import Member, by_class
from microtc_cli.text.tokens import Authors


@dataclass(frozen=True, eq=False)
class Classifier:
    config: Config
    classes: tuple[str, ...]
    vocabularies: Mapping[Source, Vocabulary]
    lead: Member
    integers: tuple[int, ...] = ()  # the classes again, if the API was given them as integers


class Profiler:
    """The classifiers of one language. Normalises and looks up once for all the traits that can share it."""

    def __init__(self, classifiers: Mapping[str, Classifier]) -> None:
        self.classifiers = classifiers

    def decide(self, authors: Authors) -> Iterator[dict[str, Floats]]:
        vocabularies = {source: own for one in self.classifiers.values() for source, own in one.vocabularies.items()}
        for counts in look_up(authors, vocabularies):
            rows = np.arange(len(next(iter(counts.values()))))
            for values in zip(
                *(by_class(one.lead.score(counts, rows)) for one in self.classifiers.values()), strict=True
            ):
                yield dict(zip(self.classifiers, values, strict=True))

"""Trained classifiers, and their decision values for an author."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from microtc_cli.model.config import Config
from microtc_cli.model.vocabulary import Indices, Vocabulary
from microtc_cli.model.weighting import Floats, Values
from microtc_cli.text.items import mark
from microtc_cli.text.normalise import Normalisation, normalise
from microtc_cli.text.tokens import Tokenizer, Tokens


class Source(NamedTuple):
    """All that a block's terms depend on. Traits with the same source share one count and one vocabulary."""

    text: Normalisation
    tokenizer: Tokenizer
    min_authors: int


def sources(config: Config) -> list[Source]:
    return [Source(config.text, tokenizer, config.min_authors) for tokenizer in config.tokenizers]


class Block:
    """One tokenizer's part of a classifier: for each column, a term weight and the SVM's coefficients by class."""

    def __init__(self, vocabulary: Vocabulary, weights: Values, coefficients: Values) -> None:
        self.vocabulary = vocabulary
        # One row for all that a term needs, padded to a power of two, which numpy gathers much faster.
        classes = coefficients.shape[1]
        self._rows = np.zeros((len(weights), 1 << classes.bit_length()), np.float32)
        self.weights, self.coefficients = self._rows[:, classes], self._rows[:, :classes]
        self.weights[:], self.coefficients[:] = weights, coefficients

    def __reduce__(self) -> tuple[type, tuple[Vocabulary, Values, Values]]:
        return Block, (self.vocabulary, self.weights, self.coefficients)

    def apply(self, columns: Indices, local: Values) -> tuple[float, Values]:
        """The block's squared length and its sums by class, before scaling."""
        rows, classes = self._rows.take(columns, axis=0), self.coefficients.shape[1]
        values = local * rows[:, classes]
        return float(values @ values), (values @ rows)[:classes]


@dataclass(frozen=True, eq=False)
class Classifier:
    config: Config
    classes: tuple[str, ...]
    blocks: tuple[Block, ...]  # in the order of config.tokenizers
    bias: Floats  # like the coefficients, only the first class's if there are two

    def decide(self, known: Mapping[Vocabulary, tuple[Indices, Values]]) -> Floats:
        """Decision values by class, from the author's columns and counts in each vocabulary."""
        weighting = self.config.weighting
        squares, sums = np.empty(len(self.blocks)), np.empty((len(self.blocks), len(self.bias)))
        for number, block in enumerate(self.blocks):
            columns, counts = known[block.vocabulary]
            squares[number], sums[number] = block.apply(columns, weighting.local(counts))
        return by_class(weighting.scales(squares) @ sums + self.bias)


def by_class(scores: Floats) -> Floats:
    """Gives the second of two classes its value, the negative of the first's."""
    return np.concatenate([scores, -scores], axis=-1) if scores.shape[-1] == 1 else scores


class Profiler:
    """The classifiers of one language. Normalises and looks up once for all the traits that can share it."""

    def __init__(self, classifiers: Mapping[str, Classifier]) -> None:
        self.classifiers = classifiers
        self._plan: dict[Normalisation, dict[Vocabulary, Tokenizer]] = {}
        for classifier in classifiers.values():
            for block, tokenizer in zip(classifier.blocks, classifier.config.tokenizers, strict=True):
                self._plan.setdefault(classifier.config.text, {})[block.vocabulary] = tokenizer
        self._urls_only = all(options.urls_only for options in self._plan)

    def decide(self, texts: Sequence[str]) -> dict[str, Floats]:
        marked, known = mark(texts, self._urls_only), {}
        for options, vocabularies in self._plan.items():
            tokens = Tokens(normalise(marked, options))
            for vocabulary, tokenizer in vocabularies.items():
                terms, counts = tokens.bag(tokenizer)
                places, found = vocabulary.locate(terms)
                at = found.nonzero()[0]
                known[vocabulary] = vocabulary.columns_at(places.take(at)), counts.take(at)
        return {trait: classifier.decide(known) for trait, classifier in self.classifiers.items()}

"""Trained classifiers, and their decision values for authors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from microtc_cli.features.vocabulary import Indices, Vocabulary
from microtc_cli.features.weighting import Floats, Values
from microtc_cli.model.config import Config
from microtc_cli.text.items import mark
from microtc_cli.text.normalise import Normalisation, normalise
from microtc_cli.text.tokens import Bag, Tokenizer, Tokens

Known = tuple[Indices, Values]  # one author's columns and counts in a vocabulary

_BATCH_CHARACTERS = 1_000_000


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
    integers: tuple[int, ...] = ()  # the classes again, if the API was given them as integers

    def decide(self, known: Mapping[Vocabulary, Sequence[Known]]) -> Floats:
        """Decision values by author and class."""
        weighting, shape = self.config.weighting, (len(self.blocks), len(known[self.blocks[0].vocabulary]))
        squares, sums = np.empty(shape), np.empty((*shape, len(self.bias)))
        for number, block in enumerate(self.blocks):
            for author, (columns, counts) in enumerate(known[block.vocabulary]):
                squares[number, author], sums[number, author] = block.apply(columns, weighting.local(counts))
        return by_class((weighting.scales(squares)[..., None] * sums).sum(0) + self.bias)


def by_class(scores: Floats) -> Floats:
    """Gives the second of two classes its value, the negative of the first's."""
    return np.concatenate([scores, -scores], axis=-1) if scores.shape[-1] == 1 else scores


def _known(vocabulary: Vocabulary, bag: Bag) -> Known:
    places, found = vocabulary.locate(bag.terms)
    at = found.nonzero()[0]
    return vocabulary.columns_at(places.take(at)), bag.counts.take(at)


def _batches(authors: Iterable[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    batch, size = [], 0
    for texts in authors:
        batch.append(texts)
        size += 1000 + len(texts) + sum(map(len, texts))  # an author without text takes room too
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Profiler:
    """The classifiers of one language. Normalises and looks up once for all the traits that can share it."""

    def __init__(self, classifiers: Mapping[str, Classifier]) -> None:
        self.classifiers = classifiers
        self._plan: dict[Normalisation, dict[Vocabulary, Tokenizer]] = {}
        for classifier in classifiers.values():
            for block, tokenizer in zip(classifier.blocks, classifier.config.tokenizers, strict=True):
                self._plan.setdefault(classifier.config.text, {})[block.vocabulary] = tokenizer
        self._urls_only = all(options.urls_only for options in self._plan)

    def decide(self, authors: Iterable[Sequence[str]]) -> Iterator[dict[str, Floats]]:
        """Each author's decision values by trait. A step takes a whole batch, while its tables are in the cache."""
        for batch in _batches(authors):
            marked, known = [mark(texts, self._urls_only) for texts in batch], {}
            for options, vocabularies in self._plan.items():
                tokens = [Tokens(normalise(one, options)) for one in marked]
                for vocabulary, tokenizer in vocabularies.items():
                    bags = [one.bag(tokenizer) for one in tokens]
                    known[vocabulary] = [_known(vocabulary, bag) for bag in bags]
            for values in zip(*(classifier.decide(known) for classifier in self.classifiers.values()), strict=True):
                yield dict(zip(self.classifiers, values, strict=True))

"""Training classifiers on texts and labels."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from microtc_cli.errors import DataError
from microtc_cli.features.counts import Counts, Tally, collect_bags
from microtc_cli.features.vocabulary import Indices, Vocabulary
from microtc_cli.features.weighting import Floats, Values, Weighting
from microtc_cli.model import svm
from microtc_cli.model.classifier import Block, Classifier, Source, sources
from microtc_cli.model.config import Config
from microtc_cli.progress import progress
from microtc_cli.text.items import mark

log = logging.getLogger(__name__)

Texts = Sequence[Sequence[str]]  # by author

NO_TERMS = "No terms are left. Lower min_authors, remove less, or use shorter tokens."


def encode(labels: Sequence[Any]) -> tuple[tuple[str, ...], Indices]:
    """The classes in alphabetical order, and each label's place among them."""
    classes = tuple(sorted(set(labels) - {None}, key=lambda label: (label.casefold(), label)))
    places = {label: place for place, label in enumerate(classes)}
    return classes, np.array([places.get(label, -1) for label in labels], np.intp)


def vectors(blocks: Sequence[Counts], weights: Sequence[Values], how: Weighting, rows: Indices) -> Iterator[svm.Row]:
    """These authors' weighted vectors, with the blocks side by side."""
    offsets = np.cumsum([0, *(len(counts.sizes) for counts in blocks)]).tolist()
    widened = [weight * np.sqrt(counts.sizes) for counts, weight in zip(blocks, weights, strict=True)]
    for row in rows.tolist():
        columns, values = [], []
        for counts, weight, offset in zip(blocks, widened, offsets, strict=False):
            matrix = counts.matrix
            span = slice(matrix.indptr[row], matrix.indptr[row + 1])
            columns.append(matrix.indices[span] + offset)
            values.append(how.local(matrix.data[span]) * weight.take(matrix.indices[span]))
        scales = how.scales(np.array([piece @ piece for piece in values], np.float64)).tolist()
        yield [(at, piece * scale) for at, piece, scale in zip(columns, values, scales, strict=True)]


def fit_counts(blocks: Sequence[Counts], labels: Indices, config: Config, seed: int) -> tuple[list[Values], Floats]:
    """Each block's term weights and the SVM's solution, from the authors whose label is not negative."""
    weights = [config.weighting.fit(counts, labels, config.min_authors) for counts in blocks]
    rows = (labels >= 0).nonzero()[0]
    entries = sum(int(np.diff(counts.matrix.indptr)[rows].sum()) for counts in blocks)
    width = sum(len(weight) for weight in weights)
    weighted = vectors(blocks, weights, config.weighting, rows)
    return weights, svm.solve(weighted, entries, width, labels[rows], config.cost, seed)


def decide_counts(blocks: Sequence[Counts], labels: Indices, config: Config, seed: int) -> Floats:
    """Trains on the authors whose label is not negative, and gives the others' decision values."""
    weights, solution = fit_counts(blocks, labels, config, seed)
    if not any(weight.any() for weight in weights):
        raise DataError(NO_TERMS)
    rows = vectors(blocks, weights, config.weighting, (labels < 0).nonzero()[0])
    return np.array([sum((values @ solution[columns] for columns, values in row), solution[-1]) for row in rows])


def _count(texts: Texts, wanted: set[Source], label: str) -> dict[Source, tuple[Counts, Vocabulary]]:
    """Counts sources that share a normalisation."""
    [options] = {source.text for source in wanted}
    marked = (mark(author, options.urls_only) for author in progress(texts, label))
    bags = collect_bags(marked, options, {source.tokenizer for source in wanted})
    counted = {}
    for tokenizer in sorted(bags):
        for source in (source for source in wanted if source.tokenizer == tokenizer):
            tally = Tally(bags[tokenizer], source.min_authors)
            counted[source] = tally.counts, tally.vocabulary()
        del bags[tokenizer]
    return counted


def fit(
    texts: Texts, labels: Mapping[str, Sequence[Any]], configs: Mapping[str, Config], seed: int = 0, lang: str = ""
) -> dict[str, Classifier]:
    """One classifier for each trait of `configs`."""
    classifiers = {}
    texts = [sorted(posts) for posts in texts]
    order = sorted(range(len(texts)), key=lambda row: (texts[row], [str(labels[trait][row]) for trait in configs]))
    texts, labels = [texts[row] for row in order], {name: [labels[name][row] for row in order] for name in configs}
    for options in dict.fromkeys(config.text for config in configs.values()):
        group = {trait: config for trait, config in configs.items() if config.text == options}
        counted = _count(texts, {source for config in group.values() for source in sources(config)}, f"count {lang}")
        for trait, config in group.items():
            classes, encoded = encode(labels[trait])
            blocks, vocabularies = zip(*(counted[source] for source in sources(config)), strict=True)
            if not any(len(counts.sizes) for counts in blocks):
                raise DataError(f"{lang} {trait}: {NO_TERMS}".strip())
            weights, solution = fit_counts(blocks, encoded, config, seed)
            if not any(weight.any() for weight in weights):
                log.warning(f"{lang} {trait}: every term weighs 0, so all authors will get the same answer.")
            *parts, bias = np.split(solution, np.cumsum([len(weight) for weight in weights]))
            trained = tuple(
                Block(vocabulary, weight, (part / np.sqrt(counts.sizes)[:, None]).astype(np.float32))
                for counts, vocabulary, weight, part in zip(blocks, vocabularies, weights, parts, strict=True)
            )
            classifiers[trait] = Classifier(config, classes, trained, bias[0].copy())
        del counted, blocks
    return {trait: classifiers[trait] for trait in configs}

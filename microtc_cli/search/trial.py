"""Scoring one config on one sample."""

import time
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from cachetools import LRUCache

from microtc_cli.errors import DataError
from microtc_cli.evaluation.metrics import METRICS, confusion
from microtc_cli.features.counts import Tally, collect_bags
from microtc_cli.features.vocabulary import Indices
from microtc_cli.features.weighting import Floats, Scheme, Values
from microtc_cli.model.classifier import Profiler, by_class
from microtc_cli.model.config import Config
from microtc_cli.model.fit import NO_TERMS, decide_counts, fit
from microtc_cli.search import gram
from microtc_cli.search.sample import Sample
from microtc_cli.text.items import Marked, mark

GRAM_AUTHORS = 3000  # Gram matrices grow with the square of the authors; beyond this, the plain way is faster


class Stage(StrEnum):
    SEARCH = "search"
    RESCORE = "rescore"  # on fresh folds
    VALIDATE = "validate"  # on the held-out authors


@dataclass(frozen=True)
class Job:
    trait: str
    config: Config
    stage: Stage = Stage.SEARCH
    cutoff: float = 0.0  # a first fold that scores less ends the trial


@dataclass(frozen=True)
class Outcome:
    score: float | None  # the first fold's if pruned, None if failed
    seconds: float = 0.0
    first_fold: float | None = None
    pruned: bool = False
    error: str | None = None
    retry: bool = False  # the machine may be to blame, so a resumed search runs the trial again
    predictions: list[list[int]] | None = None  # when re-scored: each author's class, for each set of folds


def _confusion(truth: Indices, predicted: Indices) -> Indices:
    truth, predicted = truth[truth >= 0], predicted[..., truth >= 0]
    return confusion(truth, predicted, 1 + max(truth.max(), predicted.max()))


def validation_matrix(sample: Sample, trait: str, config: Config) -> Indices:
    """Trains on the sample and predicts the held-out authors, as the commands would."""
    labels = {trait: [f"{label:09}" if label >= 0 else None for label in sample.labels[trait]]}
    profiler = Profiler(fit(sample.texts, labels, {trait: config}, sample.seed))
    places = [values[trait].argmax() for values in profiler.decide(sample.held_out_texts)]
    return _confusion(sample.held_out_labels[trait], np.setdiff1d(sample.labels[trait], [-1])[places])


class Scorer:
    """Keeps what trials can share. The cache changes how long a trial takes, and never its result."""

    def __init__(self, sample: Sample, cache_bytes: int) -> None:
        self._sample = sample
        self._cache: LRUCache[object, Any] = LRUCache(cache_bytes, getsizeof=lambda value: value.nbytes)

    def _keep(self, key: object, value: Any) -> None:
        if value.nbytes <= self._cache.maxsize:
            self._cache[key] = value

    @cached_property
    def _fully_marked(self) -> list[Marked]:
        return [mark(texts) for texts in self._sample.texts]

    def blocks(self, config: Config) -> list[gram.Products]:
        found: dict[Any, Any] = {
            tokenizer: self._cache.get((config.text, tokenizer)) for tokenizer in config.tokenizers
        }
        if missing := [tokenizer for tokenizer, block in found.items() if block is None]:
            bags = collect_bags(self._fully_marked, config.text, missing)
            for tokenizer in missing:
                block = found[tokenizer] = gram.Products(Tally(bags.pop(tokenizer), 1).counts)
                self._keep((config.text, tokenizer), block)
        return list(found.values())

    def _grams(self, job: Job, blocks: list[gram.Products], labels: Indices, fold: tuple[int, int]) -> list[Values]:
        config, grams = job.config, []
        trait = job.trait if config.weighting.scheme in (Scheme.ENTROPY, Scheme.BLEND) else None
        for tokenizer, block in zip(config.tokenizers, blocks, strict=True):
            key = config.text, tokenizer, config.weighting, config.min_authors, trait, fold
            if (matrix := self._cache.get(key)) is None:
                weights = config.weighting.fit(block.counts, labels, config.min_authors)
                matrix = block.gram(weights, config.weighting)
                self._keep(key, matrix)
            grams.append(matrix)
        if not any(matrix.diagonal().any() for matrix in grams):
            raise DataError(NO_TERMS)
        return grams

    def decide(self, job: Job, blocks: list[gram.Products], repeat: int, fold: int) -> tuple[Indices, Floats]:
        """The classes outside the fold, and their decision values for the authors in it."""
        inside = self._sample.folds[repeat] == fold
        outside = ~inside & (self._sample.labels[job.trait] >= 0)
        labels = np.full(len(outside), -1)
        classes, labels[outside] = np.unique(self._sample.labels[job.trait][outside], return_inverse=True)
        if len(classes) == 1:
            return classes, np.ones((np.count_nonzero(inside), 1))
        config, seed = job.config, self._sample.seed
        if len(labels) > GRAM_AUTHORS:
            return classes, by_class(decide_counts([block.counts for block in blocks], labels, config, seed))[
                inside[~outside]
            ]
        grams = self._grams(job, blocks, labels, (repeat, fold))
        return classes, by_class(gram.decide(grams, config.weighting, labels, config.cost, seed))[inside[~outside]]

    def _metric(self, truth: Indices, predicted: Indices) -> float:
        return METRICS[self._sample.metric](_confusion(truth, predicted))

    def _cross_validate(self, job: Job) -> Outcome:
        folds, truth, blocks = self._sample.folds, self._sample.labels[job.trait], self.blocks(job.config)
        repeats = [0] if job.stage == Stage.SEARCH else list(range(1, len(folds)))
        predicted, first = np.empty_like(folds), None
        for repeat in repeats:
            for fold in range(folds.max() + 1):
                inside = folds[repeat] == fold
                classes, scores = self.decide(job, blocks, repeat, fold)
                predicted[repeat, inside] = classes[scores.argmax(1)]
                if (repeat, fold) == (0, 0) and (
                    first := self._metric(truth[inside], predicted[0, inside])
                ) < job.cutoff:
                    return Outcome(first, first_fold=first, pruned=True)
        predictions = None if job.stage == Stage.SEARCH else predicted[repeats].tolist()
        return Outcome(self._metric(truth, predicted[repeats]), first_fold=first, predictions=predictions)

    def _validate(self, job: Job) -> Outcome:
        return Outcome(METRICS[self._sample.metric](validation_matrix(self._sample, job.trait, job.config)))

    def score(self, job: Job) -> Outcome:
        start = time.perf_counter()
        try:
            outcome = self._validate(job) if job.stage == Stage.VALIDATE else self._cross_validate(job)
        except DataError as error:
            outcome = Outcome(None, error=str(error))
        except Exception as error:  # out of memory, say: one config must not end the search
            outcome = Outcome(None, error=repr(error), retry=True)
        return replace(outcome, seconds=round(time.perf_counter() - start, 4))

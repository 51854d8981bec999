"""Scoring one config on one sample."""

import time
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np
from cachetools import LRUCache

from microtc_cli.errors import DataError
from microtc_cli.evaluation.metrics import METRICS, confusion
from microtc_cli.features.counts import Counted, count
from microtc_cli.features.vocabulary import Source
from microtc_cli.features.weighting import Floats, Indices
from microtc_cli.kernel import Counts
from microtc_cli.model.classifier import Profiler
from microtc_cli.model.config import Config
from microtc_cli.model.fit import fit
from microtc_cli.model.members import NO_TERMS, by_class, fit_member
from microtc_cli.search.sample import Sample
from microtc_cli.text.items import Marked, mark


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
    return confusion(truth, predicted, 1 + max(truth.max(), predicted.max()))


def validation_matrix(sample: Sample, trait: str, config: Config) -> Indices:
    """Trains on the sample and predicts the held-out authors, as the commands would."""
    known, unseen = sample.targets[trait], sample.held_out_targets[trait]
    labels = {trait: [known.classes[value] for value in known.values]}
    profiler = Profiler(fit([sample.texts[row] for row in known.rows], labels, {trait: config}, sample.seed))
    found = profiler.decide(sample.held_out_texts[row] for row in unseen.rows)
    return _confusion(unseen.values, np.array([values[trait].argmax() for values in found]))


class Scorer:
    """Keeps what trials can share. The cache changes how long a trial takes, and never its result."""

    def __init__(self, sample: Sample, cache_bytes: int) -> None:
        self._sample = sample
        self._cache: LRUCache[Source, Counted] = LRUCache(cache_bytes, getsizeof=lambda value: value.nbytes)

    @cached_property
    def _fully_marked(self) -> list[Marked]:
        return [mark(texts) for texts in self._sample.texts]

    def counts(self, config: Config) -> dict[Source, Counts]:
        keys = {source: source._replace(min_authors=1) for source in config.lead.sources}
        found = {key: self._cache[key] for key in keys.values() if key in self._cache}
        if missing := set(keys.values()) - found.keys():
            for key, counted in count(self._fully_marked, missing).items():
                found[key] = counted.without_own_terms()
                if found[key].nbytes <= self._cache.maxsize:
                    self._cache[key] = found[key]
        return {source: found[key].counts for source, key in keys.items()}

    def decide(self, job: Job, counts: dict[Source, Counts], repeat: int, fold: int) -> Floats:
        """Trains outside the fold, and scores the authors in it."""
        target = self._sample.targets[job.trait]
        inside = self._sample.folds[repeat, target.rows] == fold
        member = fit_member(job.config.lead, counts, target[~inside], self._sample.seed)
        if not any(block.weights.any() for block in member.blocks) and target[~inside].sizes.all():
            raise DataError(NO_TERMS)
        return by_class(member.score(counts, target[inside].rows))

    def _metric(self, truth: Indices, predicted: Indices) -> float:
        return METRICS[self._sample.metric](_confusion(truth, predicted))

    def _cross_validate(self, job: Job) -> Outcome:
        target, counts = self._sample.targets[job.trait], self.counts(job.config)
        folds, truth = self._sample.folds[:, target.rows], target.values
        repeats = [0] if job.stage == Stage.SEARCH else list(range(1, len(folds)))
        predicted, first = np.empty_like(folds), None
        for repeat in repeats:
            for fold in np.unique(folds[repeat]):
                inside = folds[repeat] == fold
                predicted[repeat, inside] = self.decide(job, counts, repeat, fold).argmax(1)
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

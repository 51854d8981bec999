"""The jobs of a search, and how a worker does them."""

import time
from dataclasses import replace

import numpy as np
from cachetools import LRUCache

from microtc_cli.arrays import Indices
from microtc_cli.errors import DataError
from microtc_cli.features import encoder
from microtc_cli.features.specs import FittedFeatures
from microtc_cli.model.classifier import as_evidence
from microtc_cli.model.config import Config
from microtc_cli.model.fit import Training
from microtc_cli.model.material import Material
from microtc_cli.model.trainer import NO_TERMS, Trainer
from microtc_cli.tuning.committee import choose_committee
from microtc_cli.tuning.jobs import MANY_AUTHORS, Job, Outcome, Stage
from microtc_cli.tuning.sample import Sample


def validation_answers(sample: Sample, trait: str, config: Config) -> Indices:
    """Trains on the sample and predicts the held-out authors, as the commands would."""
    known, unseen = sample.targets[trait], sample.held_out_targets[trait]
    labels = {trait: [known.classes[value] for value in known.values]}
    training = Training([sample.texts[row] for row in known.rows], labels, sample.seed)
    classifier = training.fit({trait: config})[trait].classifier
    return np.asarray(
        classifier.decide(sample.held_out_texts[row] for row in unseen.rows).scores.argmax(1)
    )


class Scorer:
    """Keeps what trials can share. The cache changes how long a trial takes, and never its result."""

    def __init__(self, sample: Sample, cache_bytes: int) -> None:
        self._sample = sample
        encoder.vectors.update(sample.vectors)
        cache: LRUCache[object, FittedFeatures] = LRUCache(
            cache_bytes, getsizeof=lambda counted: counted.nbytes
        )
        self._material = Material(sample.texts, cache=cache)
        self._finals: LRUCache[tuple[str, int], Trainer] = LRUCache(
            32
        )  # finalists share most of their members

    def trainer(self, trait: str, repeat: int) -> Trainer:
        target = self._sample.targets[trait]
        return Trainer(
            self._material, target, self._sample.seed, self._sample.folds[repeat, target.rows]
        )

    def _trial(self, job: Job) -> Outcome:
        trainer, lead = self.trainer(job.trait, 0), job.config.lead
        truth, first = trainer.target.values, trainer.folds == trainer.folds.min()
        if job.config.calibrate:  # the head needs every fold, so nothing is pruned
            answers = trainer.estimate(job.config).scores.argmax(1)
            early = self._sample.score(truth[first], answers[first])
            return Outcome(self._sample.score(truth, answers), first_fold=early)
        evidence = as_evidence(trainer.held_out(lead, (int(trainer.folds.min()),)))
        if (
            early := self._sample.score(truth[first], evidence.scores[..., 0].argmax(1))
        ) < job.cutoff:
            return Outcome(early, first_fold=early, pruned=True)
        evidence = trainer.out_of_fold([lead], trainer.tested)
        if not evidence.terms.any():
            raise DataError(NO_TERMS)
        return Outcome(
            self._sample.score(truth, evidence.scores[..., 0].argmax(1)), first_fold=early
        )

    def _committee(self, job: Job) -> Outcome:
        chosen = choose_committee(self.trainer(job.trait, 0), job.config, job.most_work or np.inf)
        return Outcome(0.0, committee=list(map(str, chosen.committee)))

    def _final(self, job: Job) -> Outcome:
        truth, answers, losses = self._sample.targets[job.trait].values, [], []
        for repeat in self._sample.fresh_repeats:
            if (job.trait, repeat) not in self._finals:
                self._finals[job.trait, repeat] = self.trainer(job.trait, repeat)
            trainer = self._finals[job.trait, repeat]
            scores, probabilities = trainer.estimate(job.config, strict=len(truth) < MANY_AUTHORS)
            answers.append(scores.argmax(1))
            if probabilities is not None:
                losses.append(
                    -np.log(np.maximum(probabilities[np.arange(len(truth)), truth], 1e-9))
                )
        mean_losses, table = (
            np.mean(losses, 0).round(4).tolist() if losses else None,
            np.array(answers),
        )
        return Outcome(
            self._sample.score(truth, table), predictions=table.tolist(), losses=mean_losses
        )

    def _validate(self, job: Job) -> Outcome:
        answers = validation_answers(self._sample, job.trait, job.config)
        truth = self._sample.held_out_targets[job.trait].values
        return Outcome(self._sample.score(truth, answers), predictions=[answers.tolist()])

    def score(self, job: Job) -> Outcome:
        start = time.perf_counter()
        steps = {
            Stage.SEARCH: self._trial,
            Stage.COMMITTEE: self._committee,
            Stage.FINAL: self._final,
        }
        try:
            if job.stage == Stage.VALIDATE:
                outcome = self._validate(job)
            else:
                with self._material.holding(job.config.sources):
                    outcome = steps[job.stage](job)
        except DataError as error:
            outcome = Outcome(None, error=error.message.for_command_line())
        except MemoryError:
            outcome = Outcome(
                None, error="Out of memory. Try fewer --jobs, or a smaller --cache-mb.", retry=True
            )
        except Exception as error:  # one config must not end the search
            outcome = Outcome(None, error=repr(error), retry=True)
        return replace(outcome, seconds=round(time.perf_counter() - start, 4))

"""How a worker does the jobs of a search."""

import math
import time
from dataclasses import replace

import numpy as np
from cachetools import LRUCache

from microtc_cli.errors import DataError, Message, Option
from microtc_cli.features import encoder
from microtc_cli.model.config import Config
from microtc_cli.model.crossfit import MemberFitter, out_of_fold
from microtc_cli.model.plan import (
    NO_TERMS,
    TrainingPlan,
    for_finals,
    for_whole_authors,
    given_folds,
    plan_training,
)
from microtc_cli.model.store import FeatureStore
from microtc_cli.model.training import TrainingAuthors, train_traits
from microtc_cli.model.validation import held_out_answers
from microtc_cli.run_table import label_sets
from microtc_cli.tuning.committee import choose_committee
from microtc_cli.tuning.jobs import Job, Outcome, Stage
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.scoring import Answers
from microtc_cli.tuning.store import CachingStore

_SEARCH_FOLDS = 0  # the row of `Sample.folds` for trials and committees
_CACHED_FITTERS = 32

_OUT_OF_MEMORY = Message(
    "Out of memory. Try fewer ", Option("jobs"), ", or a smaller ", Option("cache_mb"), "."
)


def precompute_features(sample: Sample, config: Config, jobs: int) -> None:
    """Compute the slow features of a config's extra members once, to be sent to every worker."""
    for member in config.extra_members:
        store = FeatureStore([*sample.texts, *sample.held_out_texts], jobs)
        store.features(member.feature_specs)
        sample.vectors.update(encoder.vectors)


def validation_answers(sample: Sample, trait: str, config: Config) -> Answers:
    """Train on the sample and answer for the held-out authors, just as the commands would."""
    target = sample.targets[trait]
    texts = [sample.texts[row] for row in target.rows]
    if sample.is_multi_label(trait):
        labels = label_sets(target.classes, target.values).tolist()
    else:
        labels = [target.classes[code] for code in target.values]
    authors = TrainingAuthors(
        texts,
        {trait: labels},
        seed=sample.seed,
        group_values=None if sample.groups is None else sample.groups[target.rows].tolist(),
        person_ids=None if sample.persons is None else sample.persons[target.rows].tolist(),
    )
    model = train_traits(authors, {trait: config})[trait].model

    held_out_texts = [sample.held_out_texts[row] for row in sample.held_out_targets[trait].rows]
    # The model lacks any class that only held-out authors have.
    scores = np.full((len(held_out_texts), len(target.classes)), -np.inf)
    columns = [target.classes.index(name) for name in model.classes]
    scores[:, columns] = model.answer(held_out_texts).scores
    return sample.scoring(trait).answers(scores)


class Scorer:
    """Does jobs on one sample. Its caches change how long a job takes, and never the result."""

    def __init__(self, sample: Sample, cache_bytes: int) -> None:
        """Start with empty caches, of which that for features takes at most `cache_bytes`."""
        self._sample = sample
        self._store = CachingStore(sample.texts, cache_bytes, sample.persons)
        # Finalists have most of their members in common, so their fitters are kept.
        self._final_fitters: LRUCache[tuple[str, int], MemberFitter] = LRUCache(_CACHED_FITTERS)
        encoder.vectors.update(sample.vectors)

    def score(self, job: Job) -> Outcome:
        """Do a job. A failure is an outcome too, since one config must not end the search."""
        start = time.perf_counter()
        try:
            outcome = self._run(job)
        except DataError as error:
            outcome = Outcome(None, error=error.message.for_command_line())
        except MemoryError:
            outcome = Outcome(None, error=_OUT_OF_MEMORY.for_command_line(), retry=True)
        except Exception as error:
            outcome = Outcome(None, error=repr(error), retry=True)
        return replace(outcome, seconds=round(time.perf_counter() - start, 4))

    def _run(self, job: Job) -> Outcome:
        """Do whatever the job's stage asks for."""
        if job.stage == Stage.VALIDATE:
            return self._validate(job)
        with self._store.holding(job.config.feature_specs):
            if job.stage == Stage.SEARCH:
                return self._trial(job)
            if job.stage == Stage.COMMITTEE:
                return self._committee(job)
            return self._final(job)

    def fitter(self, trait: str, repeat: int) -> MemberFitter:
        """Return a new fitter for one trait, on one of the sample's sets of folds."""
        target = self._sample.targets[trait]
        fold = self._sample.folds[repeat, target.rows]
        folds = given_folds(self._store, target, self._sample.seed, fold, self._sample.groups)
        return MemberFitter(self._store, target, folds)

    def plan(self, config: Config, fitter: MemberFitter) -> TrainingPlan:
        """Plan a config that is only to be scored on whole authors."""
        plan = plan_training(config, self._store, fitter.target, fitter.folds, draft=True)
        return for_whole_authors(plan)

    def _trial(self, job: Job) -> Outcome:
        """Score one main SVM on the search's folds, and stop after the first if it is hopeless."""
        fitter = self.fitter(job.trait, _SEARCH_FOLDS)
        plan = self.plan(job.config, fitter)
        scoring = self._sample.scoring(job.trait)
        truth = fitter.target.values
        in_first_fold = fitter.folds.fold == fitter.folds.fold.min()

        if job.config.calibrate:  # the calibrator needs every fold, so nothing is pruned
            answers = scoring.answers(held_out_answers(plan, fitter).scores)
        else:
            first_answers = scoring.answers(out_of_fold(plan, fitter, in_first_fold).scores[..., 0])
            first_score = scoring.score(truth[in_first_fold], first_answers)
            if first_score < job.cutoff:
                return Outcome(first_score, first_fold=first_score, pruned=True)
            member_scores = out_of_fold(plan, fitter, fitter.folds.is_scored)
            if not member_scores.known_terms.any():
                raise DataError(NO_TERMS)
            answers = scoring.answers(member_scores.scores[..., 0])

        first_score = scoring.score(truth[in_first_fold], answers[in_first_fold])
        return Outcome(scoring.score(truth, answers), first_fold=first_score)

    def _committee(self, job: Job) -> Outcome:
        """Choose members from the job's pool."""
        fitter = self.fitter(job.trait, _SEARCH_FOLDS)
        chosen = choose_committee(self.plan(job.config, fitter), fitter, job.most_work or math.inf)
        return Outcome(0.0, committee=[str(name) for name in chosen.committee])

    def _final(self, job: Job) -> Outcome:
        """Score a whole model on fresh folds, keeping each author's answer and log-loss."""
        scoring = self._sample.scoring(job.trait)
        truth = self._sample.targets[job.trait].values
        answers = []
        losses = []
        for repeat in self._sample.fresh_repeats:
            if (job.trait, repeat) not in self._final_fitters:
                self._final_fitters[job.trait, repeat] = self.fitter(job.trait, repeat)
            fitter = self._final_fitters[job.trait, repeat]
            plan = for_finals(self.plan(job.config, fitter), len(truth))
            scores, probabilities = held_out_answers(plan, fitter)
            answers.append(scoring.answers(scores))
            if probabilities is not None:
                losses.append(scoring.log_losses(truth, probabilities))

        by_repeat = np.array(answers, np.intp)
        return Outcome(
            scoring.score(truth, by_repeat),
            predictions=by_repeat.tolist(),
            losses=np.mean(losses, axis=0).round(4).tolist() if losses else None,
        )

    def _validate(self, job: Job) -> Outcome:
        """Score a whole model on the held-out authors."""
        answers = validation_answers(self._sample, job.trait, job.config)
        truth = self._sample.held_out_targets[job.trait].values
        score = self._sample.scoring(job.trait).score(truth, answers)
        return Outcome(score, predictions=[answers.astype(np.intp).tolist()])

"""The stages of one language's search.

The traits of a language go through each stage together, since they share term counts and the time.
Each stage makes jobs, has them evaluated, and records the outcomes in the contests.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from microtc_cli.evaluation import grouped
from microtc_cli.evaluation.estimates import UNEQUAL
from microtc_cli.model.config import Config, Prior
from microtc_cli.tuning.budget import Budget, TimeWindow
from microtc_cli.tuning.contest import Contest
from microtc_cli.tuning.evaluator import Evaluator
from microtc_cli.tuning.finalists import candidates, finalists, with_member_pool, work_limit
from microtc_cli.tuning.jobs import Job, Stage
from microtc_cli.tuning.winner import Finals, Verdict, pick_winner

# A trial is pruned if its first fold, of n authors, is behind the best trial's by more than this
# over the root of n. That is at least 1.5 standard errors of an accuracy.
_PRUNING_MARGIN = 0.75


def search_language(
    contests: Sequence[Contest], evaluator: Evaluator, budget: Budget
) -> dict[Contest, Verdict]:
    """Search for the traits of one language, and return the verdict of each that has one.

    The paper's protocol has no incumbent, so it has no jobs for committees or finals.
    """
    # First a rehearsal of every stage with the default, which the incumbent joins for committees
    # and finals. That gains the most if time is short, and tells how long each stage takes.
    try_first_main_svm(contests, evaluator, budget.for_essential_jobs())
    validate_reference(contests, evaluator, budget.for_rehearsal())
    budget_to_decide = budget.reserving(evaluator.seconds_spent(Stage.VALIDATE))
    choose_committees(contests, evaluator, budget_to_decide)
    score_finalists(contests, evaluator, budget_to_decide)

    # The challengers follow.
    search_main_svms(contests, evaluator, budget_to_decide)
    choose_committees(contests, evaluator, budget_to_decide)
    score_finalists(contests, evaluator, budget_to_decide)
    verdicts = pick_winners(contests)
    validate(verdicts, evaluator, budget.for_essential_jobs())
    return verdicts


def try_first_main_svm(
    contests: Sequence[Contest], evaluator: Evaluator, window: TimeWindow
) -> None:
    """Score the first main SVM that each strategy proposes, so that every trait has a result."""
    jobs = {}
    for contest in contests:
        first_round = contest.strategy.ask()
        jobs[contest] = _trial_jobs(contest, first_round[:1])
    _run(jobs, evaluator, window, label=contests[0].strategy.phase)


def search_main_svms(contests: Sequence[Contest], evaluator: Evaluator, budget: Budget) -> None:
    """Score the strategies' rounds, until they have no more or the clock cuts one short.

    Trials that are in the journal take no time, so they count even when the time is up.
    """
    window = budget.for_trials(
        whole_model_seconds=evaluator.seconds_spent(Stage.COMMITTEE, Stage.FINAL),
        trial_seconds=evaluator.seconds_spent(Stage.SEARCH),
    )
    while True:
        jobs = {contest: _trial_jobs(contest, contest.strategy.unscored()) for contest in contests}
        _run(jobs, evaluator, window, label=contests[0].strategy.phase)
        if any(contest.strategy.unscored() for contest in contests):
            return
        next_rounds = [contest.strategy.ask() for contest in contests]
        if not any(next_rounds):
            return


def choose_committees(contests: Sequence[Contest], evaluator: Evaluator, budget: Budget) -> None:
    """Choose members from the space's pool for each candidate, if there is time for its finals."""
    needed_seconds = evaluator.seconds_spent(Stage.COMMITTEE, Stage.FINAL)
    jobs = {contest: _committee_jobs(contest) for contest in contests}
    _run(jobs, evaluator, budget.until_deadline(needed_seconds), label="committees")


def score_finalists(contests: Sequence[Contest], evaluator: Evaluator, budget: Budget) -> None:
    """Score each finalist on fresh folds, unless the incumbent is the only one."""
    jobs = {}
    for contest in contests:
        configs = finalists(contest)
        if len(configs) > 1:
            jobs[contest] = [Job(contest.trait, config, Stage.FINAL) for config in configs]
    _run(jobs, evaluator, budget.until_deadline(), label="finals")


def pick_winners(contests: Sequence[Contest]) -> dict[Contest, Verdict]:
    """Decide each contest on its outcomes so far. One without a successful trial is left out."""
    verdicts = {}
    for contest in contests:
        ranked = contest.strategy.ranked()
        if not ranked:
            continue
        if contest.incumbent is None:
            verdicts[contest] = Verdict(ranked[0], "the best trial wins")
        else:
            verdicts[contest] = pick_winner(_finals(contest, contest.incumbent))
    return verdicts


def validate_reference(
    contests: Sequence[Contest], evaluator: Evaluator, window: TimeWindow
) -> None:
    """Score the default on the held-out authors, which tells how long the winner will take."""
    jobs = {}
    for contest in contests:
        likely_winner = contest.incumbent or contest.reference
        if contest.strategy.ranked() and contest.can_validate(likely_winner):
            jobs[contest] = [Job(contest.trait, contest.reference, Stage.VALIDATE)]
    _run(jobs, evaluator, window, label="validation")


def validate(verdicts: Mapping[Contest, Verdict], evaluator: Evaluator, window: TimeWindow) -> None:
    """Score each winner, and the default beside it, on the held-out authors."""
    jobs = {}
    for contest, verdict in verdicts.items():
        if contest.can_validate(verdict.config):
            configs = dict.fromkeys([verdict.config, contest.reference])
            jobs[contest] = [Job(contest.trait, config, Stage.VALIDATE) for config in configs]
    _run(jobs, evaluator, window, label="validation")


def _run(
    jobs: Mapping[Contest, Sequence[Job]], evaluator: Evaluator, window: TimeWindow, label: str
) -> None:
    """Evaluate the jobs that have no outcome yet, and record each outcome as it comes.

    The traits take turns in the queue. The dispatcher keeps that order among jobs that need the
    same term counts.
    """
    contest_of_trait = {contest.trait: contest for contest in jobs}
    new_jobs = []
    for turn in zip_longest(*jobs.values()):
        for job in turn:
            if job is not None and not contest_of_trait[job.trait].has_outcome(job):
                new_jobs.append(job)

    for job, outcome in evaluator.evaluate(new_jobs, window, label):
        contest_of_trait[job.trait].record(job, outcome)


def _trial_jobs(contest: Contest, main_svms: Sequence[Config]) -> list[Job]:
    """Make the jobs for one round of main SVMs."""
    if _needs_thresholds(contest):
        return [Job(contest.trait, replace(config, calibrate=True)) for config in main_svms]
    if _needs_balanced_trials(contest):
        balanced = [replace(config, calibrate=True, prior=Prior.EQUAL) for config in main_svms]
        return [Job(contest.trait, config) for config in balanced]
    cutoff = _pruning_cutoff(contest)
    return [Job(contest.trait, config, cutoff=cutoff) for config in main_svms]


def _needs_thresholds(contest: Contest) -> bool:
    """Tell whether trials must be calibrated to get a threshold for each label.

    An SVM alone hardly ever gives a rare label, so its macro-F1 says little of the whole model's.
    """
    is_calibrated = contest.incumbent is not None and contest.default.calibrate
    return is_calibrated and contest.sample.is_multi_label(contest.trait)


def _needs_balanced_trials(contest: Contest) -> bool:
    """Tell whether trials must be calibrated for equal class shares.

    An SVM's own answers favour the large classes. Under a macro score on unequal classes, that
    would make all main SVMs look alike.
    """
    if contest.incumbent is None or not contest.default.calibrate:
        return False
    class_sizes = contest.sample.targets[contest.trait].sizes
    is_unequal = class_sizes.max() >= UNEQUAL * class_sizes.min()
    return contest.sample.favours_rare_classes(contest.trait) and bool(is_unequal)


def _pruning_cutoff(contest: Contest) -> float:
    """Return the first-fold score below which a trial is hopeless. The paper's protocol has none.

    It is set between rounds, so the order in which a round's trials finish cannot move it.
    """
    ranked = contest.strategy.ranked()
    if contest.incumbent is None or not ranked:
        return 0.0
    best_trial = contest.outcomes[Stage.SEARCH][ranked[0]]
    labelled_rows = contest.sample.targets[contest.trait].rows
    first_fold_size = np.count_nonzero(contest.sample.folds[0][labelled_rows] == 0) or 1
    return (best_trial.first_fold or 0.0) - _PRUNING_MARGIN / math.sqrt(first_fold_size)


def _committee_jobs(contest: Contest) -> list[Job]:
    """Make one job for each distinct main SVM among the candidates."""
    if not contest.has_challengers or not contest.space.members:
        return []
    limit = work_limit(contest)
    pooled = dict.fromkeys(with_member_pool(contest, config) for config in candidates(contest))
    return [Job(contest.trait, config, Stage.COMMITTEE, most_work=limit) for config in pooled]


def _finals(contest: Contest, incumbent: Config) -> Finals:
    """Gather the outcomes of the finalists, in an order that does not depend on the workers."""
    finished = contest.outcomes[Stage.FINAL]
    sample = contest.sample
    return Finals(
        outcomes={config: finished[config] for config in finalists(contest) if config in finished},
        incumbent=incumbent,
        default=contest.default,
        truth=sample.targets[contest.trait].values,
        metric=sample.scoring(contest.trait).metric,
        seed=sample.seed,
        groups=grouped.select(sample.groups, sample.targets[contest.trait].rows),
    )

"""Which whole models get a committee chosen, and which go on to the finals.

These functions read a contest, and change nothing.
"""

from dataclasses import replace
from itertools import product
from typing import Any

from microtc_cli.model.config import Config, Prior, parse_value
from microtc_cli.tuning.committee import MAX_WORK, work
from microtc_cli.tuning.contest import Contest
from microtc_cli.tuning.jobs import Stage


def work_limit(contest: Contest) -> float | None:
    """Return the most work that a challenger may need to predict, or None for no limit.

    A user who names the tokenizers or the committee has decided on the work.
    """
    if contest.incumbent is None or contest.space.named & {"tokenizers", "committee"}:
        return None
    return max(MAX_WORK, work(contest.incumbent))


def candidates(contest: Contest) -> list[Config]:
    """List the incumbent, the default, and the default with the best main SVM in place of its own.

    The default comes with and without each encoder that the space offers. The paper's protocol has
    no candidates, as its best trial simply wins.
    """
    if contest.incumbent is None:
        return []
    if not contest.has_challengers:
        return [contest.incumbent]
    defaults = [contest.default, *_with_other_encoders(contest)]
    configs = [contest.incumbent, *defaults]
    for default in defaults:
        challenger = _best_challenger(contest, default)
        if challenger is not None:
            configs.append(challenger)
    return _distinct(configs)


def _with_other_encoders(contest: Contest) -> list[Config]:
    """List the default with each encoder that the space offers. A file's own one always stays."""
    default = contest.default
    if not default.calibrate or (
        default.has_extra_members and "encoder" not in contest.space.named
    ):
        return []
    return [default.with_value("encoder", name) for name in contest.space.encoders()]


def with_member_pool(contest: Contest, candidate: Config) -> Config:
    """Return the config of a committee job: this candidate with every member of the pool."""
    return replace(candidate, committee=contest.space.members, calibrate=True, prior=Prior.TRAINING)


def finalists(contest: Contest) -> list[Config]:
    """List each candidate with each committee and prior that it may have, the incumbent first."""
    configs = []
    for candidate in candidates(contest):
        configs += _variants(contest, candidate)
    return _distinct(configs)


def _best_challenger(contest: Contest, default: Config) -> Config | None:
    """Return the default with the best main SVM that predicts fast enough."""
    ranked = contest.strategy.ranked()
    limit = work_limit(contest)
    if contest.default.plain not in ranked:
        limit = None  # the default cannot be trained, so any main SVM that can will do
    for main_svm in ranked:
        challenger = default.with_main_svm(main_svm)
        if limit is None or work(challenger) <= limit:
            return challenger
    return None


def _variants(contest: Contest, candidate: Config) -> list[Config]:
    """List a candidate with each of its committees and priors."""
    space = contest.space
    variants = []
    for committee, prior in product(_committees(contest, candidate), _priors(contest, candidate)):
        variant = replace(candidate, committee=committee, prior=prior)
        if variant == candidate:
            variants.append(candidate)
        elif space.allows_calibrator:
            variants.append(replace(variant, calibrate=True))

    if "calibrate" in space.named:
        for calibrate in space.choices["calibrate"]:
            variants.append(replace(candidate, calibrate=True) if calibrate else candidate.plain)
    return variants


def _committees(contest: Contest, candidate: Config) -> list[tuple[Any, ...]]:
    """List the candidate's own committee, those that the space names, and the one chosen for it."""
    committees = [candidate.committee, *contest.space.choices.get("committee", ())]
    pooled = with_member_pool(contest, candidate)
    choice = contest.outcomes[Stage.COMMITTEE].get(pooled)
    if choice is not None and choice.committee is not None:
        committees.append(parse_value("committee", choice.committee, "the journal"))
    return committees


def _priors(contest: Contest, candidate: Config) -> list[Prior]:
    """List the priors to try. Only a macro score, or the user's space, makes that a choice."""
    if contest.sample.favours_rare_classes(contest.trait) or "prior" in contest.space.named:
        return [candidate.prior, *contest.space.choices["prior"]]
    incumbent = contest.incumbent or candidate
    return [incumbent.prior]


def _distinct(configs: list[Config]) -> list[Config]:
    """Drop the repeats, and keep the order."""
    return list(dict.fromkeys(configs))

"""What a search found, and how it is printed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from microtc_cli.evaluation import metrics
from microtc_cli.evaluation.results import Interval
from microtc_cli.model.config import Config
from microtc_cli.tabular import format_table, span
from microtc_cli.tuning.contest import Contest, Verdict
from microtc_cli.tuning.jobs import Stage

_SHOWN = 3
_JOBS = {
    Stage.SEARCH: "trials",
    Stage.COMMITTEE: "committee choices",
    Stage.FINAL: "finals",
    Stage.VALIDATE: "validations",
}


@dataclass(frozen=True)
class Validation:
    """On authors who played no part in the choice."""

    authors: int
    score: float
    interval: Interval
    reference: float | None  # the default's score
    majority: float


@dataclass(frozen=True)
class Finding:
    lang: str
    trait: str
    verdict: Verdict
    trials: int
    validation: Validation | None
    best_trials: Sequence[tuple[Config, float]]  # each with how far it is behind the best


def _validation(contest: Contest, winner: Config) -> Validation | None:
    sample, done = contest.sample, contest.outcomes[Stage.VALIDATE]
    if winner not in done or (score := done[winner].score) is None:
        return None
    truth = sample.held_out_targets[contest.trait].values
    interval = metrics.interval(
        sample.metric, truth, np.array(done[winner].predictions), sample.seed
    )
    majority = sample.score(truth, np.full_like(truth, np.bincount(truth).argmax()))
    reference = done[contest.reference].score if contest.reference in done else None
    return Validation(len(truth), score, interval, reference, majority)


def finding(contest: Contest) -> Finding | None:
    if not (verdict := contest.verdict()):
        return None
    trials, ranked = contest.outcomes[Stage.SEARCH], contest.strategy.ranked()[:_SHOWN]
    best = [
        (config, (trials[ranked[0]].score or 0) - (trials[config].score or 0)) for config in ranked
    ]
    validation = _validation(contest, verdict.config)
    return Finding(contest.sample.lang, contest.trait, verdict, len(trials), validation, best)


def failures(contest: Contest) -> Iterator[tuple[str, bool]]:
    """A line for each kind of job and cause, and whether that leaves the search only partly done."""
    for stage, outcomes in contest.outcomes.items():
        for (cause, retry), count in Counter(
            (one.error, one.retry) for one in outcomes.values() if one.error
        ).items():
            share = f"all {count}" if count == len(outcomes) else f"{count} of {len(outcomes)}"
            line = f"{contest.sample.lang} {contest.trait}: {share} {_JOBS[stage]} failed. {cause}"
            yield line, retry or count == len(outcomes)


def _details(found: Finding) -> Iterator[str]:
    changes = found.verdict.config.changes(Config())
    yield (
        f"\n{found.lang} {found.trait}: {found.verdict.reason}"
        + "; differs from the default in" * bool(changes)
    )
    yield from (f"  {change}" for change in changes)
    if len(found.best_trials) > 1:
        yield "  Best trials of one SVM alone, with the points behind the first:"
        for config, behind in found.best_trials:
            yield f"    {100 * behind:.1f}  {', '.join(config.changes(Config().plain)) or 'the default lead'}"


def summarise(findings: Sequence[Finding], metric: str, seed: int) -> str:
    rows: list[list[object]] = []
    for one in findings:
        rows.append([one.lang, one.trait, one.trials, *[None] * 5])
        if own := one.validation:
            rows[-1][3:] = own.authors, own.score, span(own.interval), own.reference, own.majority
    header = "lang", "trait", "trials", "authors", "winner", "95% interval", "default", "majority"
    lines = [
        f"{metric.capitalize()} on authors who played no part in the choice, seed {seed}",
        format_table(header, rows),
    ]
    if not all(one.validation for one in findings):
        lines.append(
            "A dash: no authors were held out (--fraction), an earlier search chose the file's settings with them, "
            "or their validation did not finish."
        )
    return "\n".join([*lines, *(line for one in findings for line in _details(one))])

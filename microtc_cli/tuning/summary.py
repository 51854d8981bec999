"""What a search found, what went wrong in it, and how both are printed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from microtc_cli.evaluation import grouped
from microtc_cli.evaluation.results import Interval
from microtc_cli.model.config import Config
from microtc_cli.tabular import Table, format_table, span
from microtc_cli.tuning.contest import Contest
from microtc_cli.tuning.jobs import Stage
from microtc_cli.tuning.winner import Verdict
from microtc_cli.wording import for_reader, with_language

_TRIALS_SHOWN = 3
_HEADER = ("lang", "trait", "trials", "authors", "winner", "95% interval", "default", "majority")
_JOB_NAMES = {
    Stage.SEARCH: "trials",
    Stage.COMMITTEE: "committee choices",
    Stage.FINAL: "finals",
    Stage.VALIDATE: "validations",
}


@dataclass(frozen=True)
class Validation:
    """The winner's result on held-out authors, who played no part in the choice.

    Attributes:
        authors: How many held-out authors have a label for the trait.
        score: The winner's score on them.
        interval: The 95% interval of that score.
        reference: The default's score, or None if its validation did not finish.
        majority: The score of always answering the commonest class, or set of labels.
    """

    authors: int
    score: float
    interval: Interval
    reference: float | None
    majority: float


@dataclass(frozen=True)
class Finding:
    """What a search found for one language and trait.

    Attributes:
        lang: The language.
        trait: The trait.
        verdict: The winning config, and why it won.
        trials: How many main SVMs were tried.
        validation: The winner's result on held-out authors, if it has one.
        best_trials: The best few main SVMs, each with how far its score is behind the first's.
        metric: The name of the score.
    """

    lang: str
    trait: str
    verdict: Verdict
    trials: int
    validation: Validation | None
    best_trials: Sequence[tuple[Config, float]]
    metric: str


class Failure(NamedTuple):
    """The jobs of one trait and stage that failed for one cause.

    Attributes:
        text: The line for the user.
        is_serious: Whether it leaves the search incomplete: the machine may be to blame, or every
            job of the stage failed.
    """

    text: str
    is_serious: bool


def make_finding(contest: Contest, verdict: Verdict) -> Finding:
    """Gather what the user is told about a contest that has a verdict."""
    return Finding(
        lang=contest.sample.lang,
        trait=contest.trait,
        verdict=verdict,
        trials=len(contest.outcomes[Stage.SEARCH]),
        validation=_validation(contest, verdict.config),
        best_trials=_best_trials(contest),
        metric=contest.sample.scoring(contest.trait).metric,
    )


def _validation(contest: Contest, winner: Config) -> Validation | None:
    """Describe the winner's validation, or return None if it failed or never ran."""
    outcomes = contest.outcomes[Stage.VALIDATE]
    outcome = outcomes.get(winner)
    if outcome is None or outcome.score is None:
        return None

    sample = contest.sample
    target = sample.held_out_targets[contest.trait]
    truth = target.values
    groups = grouped.select(sample.held_out_groups, target.rows)
    predictions = np.array(outcome.predictions)
    scoring = sample.scoring(contest.trait)
    reference = outcomes.get(contest.reference)
    return Validation(
        authors=len(truth),
        score=outcome.score,
        interval=scoring.interval(truth, predictions, sample.seed, groups),
        reference=None if reference is None else reference.score,
        majority=scoring.score(truth, scoring.majority_answers(truth)),
    )


def _best_trials(contest: Contest) -> list[tuple[Config, float]]:
    """List the best few main SVMs, each with its distance from the first.

    Their own scores are not shown, because the best of many noisy scores is too high.
    """
    trials = contest.outcomes[Stage.SEARCH]
    best_svms = contest.strategy.ranked()[:_TRIALS_SHOWN]
    scores = {config: trials[config].score or 0.0 for config in best_svms}
    top_score = max(scores.values())
    return [(config, top_score - score) for config, score in scores.items()]


def list_failures(contest: Contest) -> list[Failure]:
    """Describe a contest's failed jobs, in one line for each stage and cause."""
    task = with_language(contest.sample.lang, contest.trait)
    failures = []
    for stage, job_name in _JOB_NAMES.items():
        outcomes = contest.outcomes[stage].values()
        causes = Counter((outcome.error, outcome.retry) for outcome in outcomes if outcome.error)
        for (cause, retry), count in causes.items():
            all_failed = count == len(outcomes)
            how_many = f"all {count}" if all_failed else f"{count} of {len(outcomes)}"
            text = f"{task}: {how_many} {job_name} failed. {cause}"
            failures.append(Failure(text, is_serious=retry or all_failed))
    return failures


def list_problems(contest: Contest) -> list[str]:
    """Say in what ways a contest is incomplete."""
    problems = [failure.text for failure in list_failures(contest) if failure.is_serious]
    if not contest.outcomes[Stage.SEARCH]:
        task = with_language(contest.sample.lang, contest.trait)
        problems.append(f"{task}: no trial has finished, so it is left as it was.")
    return problems


def summarise(findings: Sequence[Finding], metric: str, seed: int, unit: str) -> str:
    """Write the table of validations, and under it the details of each trait."""
    rows = [_table_row(finding) for finding in findings]
    table = for_reader(Table(_HEADER, rows), unit)
    used_metrics = {finding.metric for finding in findings}
    if len(used_metrics) == 1:
        [metric] = used_metrics
    lines = [
        f"{metric.capitalize()} on {unit} that played no part in the choice, seed {seed}",
        format_table(table.header, table.rows),
    ]
    if len(used_metrics) > 1:
        lines.append("The multi-label traits are scored by macro-F1.")
    if any(finding.validation is None for finding in findings):
        lines.append(
            "A dash: no authors were held out, an earlier search may have chosen the winner "
            "with them, or their validation did not finish."
        )
    for finding in findings:
        lines += ["", *_details(finding, unit)]
    return "\n".join(lines)


def _table_row(finding: Finding) -> list[object]:
    """Return the cells under `_HEADER`. None is printed as a dash."""
    row: list[object] = [finding.lang, finding.trait, finding.trials]
    validation = finding.validation
    if validation is None:
        return row + [None] * (len(_HEADER) - len(row))
    return [
        *row,
        validation.authors,
        validation.score,
        span(validation.interval),
        validation.reference,
        validation.majority,
    ]


def _details(finding: Finding, unit: str) -> list[str]:
    """Say why the winner won, how it differs from the default, and which trials were best."""
    changes = finding.verdict.config.changes(Config())
    heading = f"{with_language(finding.lang, finding.trait)}: {finding.verdict.reason}"
    if changes:
        heading += "; differs from the default in"
    lines = [heading]
    lines += [f"  {change}" for change in changes]
    if changes and finding.validation:
        lines += _remarks_on_validation(finding.validation, unit)

    if len(finding.best_trials) > 1:
        lines.append("  Best trials of the main SVM, and how many points each is behind the best:")
        for config, behind in finding.best_trials:
            description = ", ".join(config.changes(Config().plain)) or "the default main SVM"
            lines.append(f"    {100 * behind:.1f}  {description}")
    return lines


def _remarks_on_validation(validation: Validation, unit: str) -> list[str]:
    """Explain a winner that scored less than the default on the held-out authors."""
    if validation.reference is None or validation.score >= validation.reference:
        return []
    _, high = validation.interval
    start = f"  On the held-out {unit} it is behind the default"
    if validation.reference <= high:
        return [f"{start}, but within its interval, so that may be chance."]
    return [f"{start}, by more than its interval. Compare the two with `cv`."]

"""Searching for each language and trait's config."""

import math
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from microtc_cli.api.inputs import AnyConfig, PathLike, as_config, check_whole
from microtc_cli.api.tasks import groups_of, learnable, of_language
from microtc_cli.data import Dataset, Task
from microtc_cli.errors import DataError, UsageError, abridged, import_extra, warn
from microtc_cli.evaluation.metrics import TITLES
from microtc_cli.files import check_outputs
from microtc_cli.model.config import KEYS, Config
from microtc_cli.model.configfile import ConfigFile, read_toml
from microtc_cli.processes import usable_cores
from microtc_cli.tuning.contest import Contest
from microtc_cli.tuning.dispatch import Dispatcher
from microtc_cli.tuning.jobs import Stage
from microtc_cli.tuning.journal import Journal, is_journal, open_journal
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.schedule import Schedule
from microtc_cli.tuning.space import DEFAULT_SPACE, PAPER_SPACE, Space
from microtc_cli.tuning.strategy import Strategy
from microtc_cli.tuning.summary import Finding, failures, finding, summarise
from microtc_cli.tuning.trial import precompute_features
from microtc_cli.tuning.workers import Workers

_GRACE_SECONDS, _GRACE_SHARE = 3.5, 0.05  # past the budget, for a first trial or a validation


@dataclass(frozen=True, repr=False)
class Searched(ConfigFile):
    """A config, with what the search found."""

    findings: Sequence[Finding] = ()
    problems: Sequence[str] = field(default=())  # why the search is not complete
    summary: str = ""

    def __repr__(self) -> str:
        return "\n".join([self.summary, *self.problems])


def _seconds(budget: float | str | None) -> float:
    part, units = r"([0-9]+(?:\.[0-9]+)?)([hms]|$)", {"h": 3600, "m": 60, "s": 1, "": 1}
    seconds = sum(float(number) * units[unit] for number, unit in re.findall(part, str(budget)))
    if budget is not None and not (re.fullmatch(f"(?:{part})+", str(budget)) and seconds):
        raise UsageError(f"--time-budget cannot be {budget!r}. Write it as 90s, 10m or 1h30m.")
    return seconds or math.inf


def _space(given: PathLike | Mapping[str, Any] | None, paper: bool) -> Space:
    space = PAPER_SPACE if paper else DEFAULT_SPACE
    if not given:
        return space
    table, name = (
        (given, "the space") if isinstance(given, Mapping) else (read_toml(Path(given)), given)
    )
    advice = f"To score a config as it is, use `microtc cv -c {name}`."
    if any(isinstance(value, dict) for key, value in table.items() if key not in KEYS):
        raise DataError(
            f"{name} has [language.trait] tables, so it is a config, not a space. {advice}"
        )
    if paper and table.get("calibrate", False) not in (False, [False]):
        raise UsageError(f"{name} asks for calibrate = true, which --protocol=paper never has.")
    space = space.updated(table, name)
    lists = {key for key, value in table.items() if isinstance(value, list) and len(value) > 1}
    if lists and lists <= space.pools.keys():
        warn(
            f"{name} looks like a config. As a space, its {' and '.join(sorted(lists))} are a pool, of which "
            f"any subset may win, and the keys that it leaves out are searched. {advice}"
        )
    return space


def _samples(
    data: Dataset,
    tasks: Mapping[Task, Any],
    journal: Journal,
    group: str | None,
    paper: bool,
    *how: Any,
) -> Iterator[Sample]:
    if numeric := sorted({trait for _, trait in tasks if trait in data.edition.numeric}):
        warn(
            f"The search leaves numeric traits at their default: {abridged(numeric)}. Compare configs for them with `cv`."
        )
    for lang, own in data.by_language().items():
        if traits := [trait for trait in of_language(tasks, lang) if trait not in numeric]:
            sample = Sample.split(own, traits, *how, steady=not paper, group=groups_of(own, group))
            may_be_old = journal.is_old and not (group or journal.has(sample))
            if may_be_old and journal.has(old := Sample.split(own, traits, *how, format_2=True)):
                warn(
                    f"{lang}: the journal keeps its own split, in which near copies may test each other."
                )
                sample = old
            journal.resume(sample)
            yield sample


def _result(
    start: ConfigFile, contests: Sequence[Contest], ended: Sequence[str], score: str, seed: int
) -> Searched:
    findings, problems = [found for contest in contests if (found := finding(contest))], list(ended)
    for contest in contests:
        problems += [line for line, serious in failures(contest) if serious]
        if not contest.outcomes[Stage.SEARCH]:
            problems.append(
                f"{contest.sample.lang} {contest.trait}: no trial has finished, so it is left as it was."
            )
    tables = {
        **start.tables,
        **{(one.lang, one.trait): one.verdict.config.table() for one in findings},
    }
    return Searched(
        start.path, start.common, tables, findings, problems, summarise(findings, score, seed)
    )


def search(
    data: Dataset,
    config: AnyConfig = None,
    *,
    space: PathLike | Mapping[str, Any] | None = None,
    protocol: str | None = None,
    samples: int = 32,
    folds: int = 3,
    fraction: float | None = None,
    group: str | None = None,
    score: str = "accuracy",
    max_trials: int | None = None,
    time_budget: float | str | None = None,
    journal: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache_mb: int = 1024,
    seed: int = 0,
    keep: Callable[[Searched], object] = bool,
) -> Searched:
    """`config` is the incumbent. `keep` is given the result so far after each language, and after Ctrl-C."""
    now, budget, paper, start = (
        time.monotonic(),
        _seconds(time_budget),
        protocol == "paper",
        as_config(config),
    )
    deadline = now + budget
    last_moment = now + budget + max(_GRACE_SECONDS, _GRACE_SHARE * budget)
    jobs = jobs or usable_cores()
    for name, value, least in [
        ("samples", samples, 1),
        ("folds", folds, 2),
        ("jobs", jobs, 1),
        ("seed", seed, 0),
    ]:
        check_whole(name, value, least)
    if (
        not (fraction is None or 0 < fraction <= 1)
        or score not in TITLES
        or protocol not in (None, "paper")
    ):
        raise UsageError(
            f"--fraction is above 0 and at most 1, --score one of {abridged(TITLES)}, and --protocol only paper."
        )
    check_outputs([(path := Path(journal) if journal else None, is_journal)], data.files)
    choices, contests, ended = _space(space, paper), list[Contest](), list[str]()
    first = None if paper else choices.nearest(Config()).plain
    how = (fraction or (0.3 if paper else None), folds, score, seed)
    tasks = learnable(data)
    kind: Any = (
        import_extra("microtc_cli.tuning.cluster", "--scheduler", "cluster").Cluster
        if scheduler
        else Workers
    )
    with closing(kind(scheduler or jobs, cache_mb << 20)) as workers, open_journal(path) as trials:
        for sample in (languages := list(_samples(data, tasks, trials, group, paper, *how))):
            for trait in sample.targets:
                strategy = Strategy(choices, samples, seed, max_trials, first)
                written = start.config((sample.lang, trait))
                contests.append(
                    contest := Contest(sample, trait, choices, strategy, None if paper else written)
                )
                contest.seen = bool(
                    contest.incumbent and trials.chose_elsewhere(sample, trait, contest.incumbent)
                )
                if contest.incumbent:
                    precompute_features(sample, contest.incumbent, jobs)
        with closing(Dispatcher(workers, trials)) as dispatcher:
            try:
                for done, sample in enumerate(languages):
                    now = time.monotonic()
                    share = len(sample.targets) / sum(len(own.targets) for own in languages[done:])
                    ours = [contest for contest in contests if contest.sample is sample]
                    Schedule(ours, dispatcher, now + share * (deadline - now), last_moment).run()
                    keep(_result(start, contests, ended, score, seed))
            except KeyboardInterrupt:
                keep(
                    _result(
                        start,
                        contests,
                        ["Interrupted. With its journal, the same search resumes."],
                        score,
                        seed,
                    )
                )
                raise
            except DataError as error:
                ended.append(error.message)
    for line, _ in (
        failure for contest in contests for failure in failures(contest) if not failure[1]
    ):
        warn(line)
    return _result(start, contests, ended, score, seed)

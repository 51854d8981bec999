"""`search`: every language and trait, from a labelled corpus to a config file."""

import logging
import math
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from microtc_cli.data import Dataset
from microtc_cli.errors import DataError, UsageError, missing_extra, some
from microtc_cli.files import check_outputs
from microtc_cli.formats.configfile import ConfigFile, read_toml, write_tables
from microtc_cli.formats.corpus import describe
from microtc_cli.formats.dataset import Labelled, load_labelled
from microtc_cli.formats.selection import Selection
from microtc_cli.model.config import KEYS, Config
from microtc_cli.tuning.contest import Contest
from microtc_cli.tuning.dispatch import Dispatcher
from microtc_cli.tuning.journal import Journal, journal_path, open_journal
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.schedule import Schedule
from microtc_cli.tuning.space import DEFAULT_SPACE, PAPER_SPACE, Space
from microtc_cli.tuning.strategy import Strategy
from microtc_cli.tuning.summary import Finding, failures, finding
from microtc_cli.tuning.trial import Stage
from microtc_cli.tuning.workers import LocalPool, Pool

log = logging.getLogger(__name__)

_GRACE_SECONDS, _GRACE_SHARE = 3.5, 0.05  # past the budget, for a first trial or a validation


@dataclass(frozen=True)
class Settings:
    space: Path | None = None
    paper: bool = False
    samples: int = 32
    folds: int = 3
    fraction: float | None = None
    metric: str = "accuracy"
    max_trials: int | None = None
    budget: float = math.inf  # seconds
    jobs: int = 1
    scheduler: str | None = None
    cache_bytes: int = 2**30
    seed: int = 0


@dataclass(frozen=True)
class Result:
    findings: list[Finding]
    replaced: list[str]  # settings of the output file
    problems: list[str]


def _read_space(settings: Settings) -> Space:
    space = PAPER_SPACE if settings.paper else DEFAULT_SPACE
    if not settings.space:
        return space
    table, advice = read_toml(settings.space), f"To score a config as it is, use `microtc cv -c {settings.space}`."
    if any(isinstance(value, dict) for key, value in table.items() if key not in KEYS):
        raise DataError(f"{settings.space} has [language.trait] tables, so it is a config, not a space. {advice}")
    if settings.paper and table.get("calibrate", False) not in (False, [False]):
        raise UsageError(f"{settings.space} asks for calibrate = true, which --protocol paper never has.")
    space = space.updated(table, settings.space)
    lists = {key for key, value in table.items() if isinstance(value, list) and len(value) > 1}
    if lists and lists <= space.pools.keys():
        log.warning(
            f"{settings.space} looks like a config. As a space, its {' and '.join(sorted(lists))} are a pool, of which "
            f"any subset may win, and the keys that it leaves out are searched. {advice}"
        )
    return space


def _read_output(output: Path) -> ConfigFile:
    try:
        return ConfigFile.read(output) if output.exists() else ConfigFile()
    except DataError as error:
        raise DataError(f"The output exists, and is not a config to add to. Choose another -o. {error}") from None


def _open_pool(settings: Settings) -> Pool:
    if not settings.scheduler:
        return LocalPool(settings.jobs, settings.cache_bytes)
    try:
        from microtc_cli.tuning.cluster import ClusterPool
    except ImportError:
        raise missing_extra("--scheduler", "cluster") from None
    return ClusterPool(settings.scheduler, settings.cache_bytes)


def _contests(
    corpus: Labelled, dataset: Dataset, space: Space, file: ConfigFile, settings: Settings, journal: Journal
) -> list[Contest]:
    if numeric := [trait for trait in corpus.traits[dataset.lang] if trait in corpus.edition.numeric]:
        log.warning(
            f"The search leaves numeric traits at their default: {some(numeric)}. Compare configs for them with `cv`."
        )
    classes = {trait: column for trait, column in dataset.labels.items() if trait not in corpus.edition.numeric}
    if not (traits := [trait for trait in corpus.traits[dataset.lang] if trait in classes]):
        return []
    fraction = settings.fraction or (0.3 if settings.paper else None)
    how = replace(dataset, labels=classes), traits, fraction, settings.folds, settings.metric, settings.seed
    sample = Sample.split(*how, steady=not settings.paper)
    if journal.is_old and not journal.has(sample) and journal.has(earlier := Sample.split(*how, format_2=True)):
        log.warning(f"{dataset.lang}: the journal keeps its own split, in which near copies may test each other.")
        sample = earlier
    first = None if settings.paper else space.nearest(Config()).plain
    plan = space, settings.samples, settings.seed, settings.max_trials, first
    contests = [
        Contest(sample, trait, space, Strategy(*plan), None if settings.paper else file.config((dataset.lang, trait)))
        for trait in traits
    ]
    for contest in contests:
        contest.seen = bool(contest.holder and journal.chose_elsewhere(sample, contest.trait, contest.holder))
    return contests


def _write_winners(output: Path, file: ConfigFile, contests: Sequence[Contest]) -> list[str]:
    """Gives the settings that it replaced. A table that stands is not touched."""
    tables, replaced = {}, []
    for contest in contests:
        task = contest.sample.lang, contest.trait
        if (verdict := contest.verdict()) and (verdict.config != file.config(task) or task not in file.tables):
            tables[task] = verdict.config
            if task in file.tables or file.common:
                pairs = zip(
                    file.config(task).changes(verdict.config), verdict.config.changes(file.config(task)), strict=True
                )
                replaced += [f"[{'.'.join(task)}] {old} is now {new.partition(' = ')[2]}" for old, new in pairs]
    if tables:
        write_tables(output, tables)
    return replaced


def _problems(contests: Sequence[Contest]) -> list[str]:
    problems: list[str] = []
    for contest in contests:
        for line, serious in failures(contest):
            (problems.append if serious else log.warning)(line)
        if not contest.outcomes[Stage.SEARCH]:
            problems.append(f"{contest.sample.lang} {contest.trait}: no trial has finished, so it is left as it was.")
    return problems


def search(path: Path, output: Path, selection: Selection, settings: Settings) -> Result:
    deadline = time.monotonic() + settings.budget
    space, corpus = _read_space(settings), load_labelled(path, selection)
    last_moment = max(deadline, time.monotonic()) + max(_GRACE_SECONDS, _GRACE_SHARE * settings.budget)
    check_outputs([output, journal_path(output)], [settings.space, *corpus.files])
    file = _read_output(output)
    if columns := describe(corpus.layout):
        log.info(columns)
    problems: list[str] = []

    with closing(_open_pool(settings)) as pool, open_journal(journal_path(output)) as journal:
        given = space, file, settings, journal
        languages = [own for dataset in corpus.datasets if (own := _contests(corpus, dataset, *given))]
        contests = [contest for own in languages for contest in own]
        for own in languages:
            journal.resume(own[0].sample)
        dispatcher = Dispatcher(pool, journal)
        try:
            for done, own in enumerate(languages):
                now, share = time.monotonic(), len(own) / sum(map(len, languages[done:]))
                Schedule(own, dispatcher, len(pool.workers()) or 1, now + share * (deadline - now), last_moment).run()
                _write_winners(output, file, own)
        except KeyboardInterrupt:
            problems.append("Interrupted, with what was decided so far written. The same command resumes the search.")
        except DataError as error:
            problems.append(str(error))
        replaced = _write_winners(output, file, contests)
    return Result(
        [found for contest in contests if (found := finding(contest))], replaced, problems + _problems(contests)
    )

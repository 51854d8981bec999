"""Searching for each language and trait's config."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from microtc_cli.api.inputs import (
    AnyConfig,
    PathLike,
    as_config,
    as_dataset,
    check_whole,
    grouping_columns,
    with_chosen_traits,
)
from microtc_cli.api.tasks import groups_of, learnable
from microtc_cli.data import Dataset, Task
from microtc_cli.errors import DataError, Option, UsageError, abridged, import_extra, warn
from microtc_cli.evaluation.metrics import TITLES
from microtc_cli.files import check_outputs
from microtc_cli.model.config import KEYS
from microtc_cli.model.configfile import ConfigFile, read_toml
from microtc_cli.processes import usable_cores
from microtc_cli.tuning.budget import Budget, parse_duration
from microtc_cli.tuning.contest import Contest, open_contest
from microtc_cli.tuning.dispatch import Dispatcher
from microtc_cli.tuning.journal import Journal, is_journal, open_journal
from microtc_cli.tuning.run import SearchRun
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.space import DEFAULT_SPACE, PAPER_SPACE, Space
from microtc_cli.tuning.summary import Finding, summarise
from microtc_cli.tuning.trial import precompute_features
from microtc_cli.tuning.workers import LocalPool, WorkerPool
from microtc_cli.wording import unit_of

_PAPER_FRACTION = 0.3  # the share of the authors on which the paper searched
_INTERRUPTED = "The search was interrupted. Run it again with the same journal to resume it."


@dataclass(frozen=True, repr=False)
class Searched(ConfigFile):
    """The result of `search`: a config to give to `train` or to `save`, with what was found.

    Attributes:
        path: Where the config that the search started from came from, for messages.
        common: That config's keys for every language and trait.
        tables: The settings for each pair of a language and a trait: the winner's where there is
            one, and otherwise those of the config that the search started from.
        numeric_tasks: The pairs whose trait is a number. The search leaves these as they were.
        findings: For each pair that has a winner: the winner, why it won, and its validation.
        problems: Why the search is not complete. It is empty if all went well.
        summary: The findings as text, as the command prints them.
        chosen_on: For each language, a digest of the authors of every search that led to this
            config. A later search on other authors knows from it that it cannot validate it.
    """

    findings: Sequence[Finding] = ()
    problems: Sequence[str] = ()
    summary: str = ""
    chosen_on: Mapping[str, frozenset[object]] = field(default_factory=dict)

    def __repr__(self) -> str:
        """Show the summary, and any problems under it."""
        return "\n".join([self.summary, *self.problems])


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
    keep: Callable[[Searched], object] | None = None,
) -> Searched:
    """Look for a better config for each language and trait of a labelled dataset.

    A model is a *main SVM* and a *committee* of smaller classifiers, whose scores a calibrator
    stacks. The search tries main SVMs, chooses committees, compares whole models on fresh folds,
    and validates the winner on held-out authors. It leaves numeric traits as they are.

    Args:
        data: Labelled authors, from `read`.
        config: The config to beat: a dict, the path of a TOML file, or the result of an earlier
            search. It stays unless a challenger is clearly better. None gives the default.
        space: The values to try, as a dict or the path of a TOML file. Each key has a list of
            values, or one value that pins it. Keys that it leaves out are searched as usual, with
            one exception: if it names `tokenizers` or `weighting` and no `committee`, there is no
            committee, not even in the config to beat.
        protocol: "paper" for the paper's algorithm and space. The best trial then wins as a plain
            SVM, whatever `config` says.
        samples: How many main SVMs to try before climbing from the best of them.
        folds: The number of cross-validation folds of a trial.
        fraction: The share of the authors to search on. The rest validate the winner. None gives
            0.8, less for a large corpus and 1 for a tiny one, or 0.3 under the paper's protocol.
        group: The name of a column. Authors with the same value in it stay in one fold, or are
            held out together.
        score: What to maximise: "accuracy", "macro-f1" or "macro-recall". A multi-label trait is
            always scored by macro-F1.
        max_trials: The most main SVMs to try for each language and trait. None sets no limit.
        time_budget: The time for the whole search, in seconds or as in "10m" or "1h30m".
        journal: A file that records each finished job. The same call resumes from it.
        jobs: The number of worker processes. None gives one for each usable core.
        scheduler: The address of a Dask scheduler, whose workers then run the trials.
        cache_mb: The size of each worker's cache of term counts, in MiB.
        seed: Without a time budget, the same data, options and seed give the same winners.
        keep: A function that is given the result so far after each language, and on Ctrl-C.

    Returns:
        The config with the winners in it. Its `problems` say if the search is not complete.

    Raises:
        ValueError: If an option, the config or the space is invalid, or nothing can be learned.
    """
    data = with_chosen_traits(as_dataset(data), grouping_columns(group))
    budget = Budget.starting_now(parse_duration(time_budget))
    start = as_config(config)
    jobs = usable_cores() if jobs is None else jobs
    check_whole("samples", samples, 1)
    check_whole("folds", folds, 2)
    check_whole("jobs", jobs, 1)
    check_whole("cache_mb", cache_mb, 0)
    check_whole("seed", seed, 0)
    if max_trials is not None:
        check_whole("max_trials", max_trials, 1)
    _check_choices(fraction, score, protocol)
    journal_file = Path(journal) if journal else None
    check_outputs([(journal_file, is_journal)], data.files)

    is_paper = protocol == "paper"
    search_space = _read_space(space, is_paper=is_paper)
    traits_by_lang, numeric_tasks = _tasks_to_search(data)
    with (
        closing(_open_pool(scheduler, jobs, cache_mb)) as pool,
        open_journal(journal_file) as opened_journal,
        closing(Dispatcher(pool)) as dispatcher,
    ):
        language_samples = _split_languages(
            data,
            traits_by_lang,
            fraction=fraction,
            folds=folds,
            group=group,
            metric=score,
            seed=seed,
            is_paper=is_paper,
        )
        contests = _open_contests(
            language_samples,
            to_beat=None if is_paper else start,
            space=search_space,
            journal=opened_journal,
            samples=samples,
            max_trials=max_trials,
            jobs=jobs,
        )
        run = SearchRun(contests)
        languages = run.search_languages(opened_journal, dispatcher, budget)
        chosen_on = {
            sample.lang: _chosen_on(start, sample.lang) | {sample.setup["sample"]}
            for sample in language_samples
        }
        report = _Report(run, start, chosen_on, numeric_tasks, score, seed, unit_of(data.layout))
        return _run_to_the_end(languages, report, keep)


def _split_languages(
    data: Dataset,
    traits_by_lang: Mapping[str, Sequence[str]],
    *,
    fraction: float | None,
    folds: int,
    group: str | None,
    metric: str,
    seed: int,
    is_paper: bool,
) -> list[Sample]:
    """Split the authors of each language that has a trait to search."""
    if is_paper and fraction is None:
        fraction = _PAPER_FRACTION
    return [
        Sample.split(
            authors,
            traits_by_lang[lang],
            fraction,
            folds,
            metric,
            seed,
            fixed_holdout=not is_paper,
            group=groups_of(authors, group),
        )
        for lang, authors in data.by_language().items()
        if lang in traits_by_lang
    ]


def _open_contests(
    language_samples: Sequence[Sample],
    *,
    to_beat: ConfigFile | None,
    space: Space,
    journal: Journal,
    samples: int,
    max_trials: int | None,
    jobs: int,
) -> list[Contest]:
    """Prepare one contest for each language and trait, and take up what the journal has for it."""
    contests = []
    for sample in language_samples:
        journal.resume(sample)
        for trait in sample.targets:
            contest = open_contest(
                sample,
                trait,
                written=None if to_beat is None else to_beat.config((sample.lang, trait)),
                space=space,
                journal=journal,
                samples=samples,
                max_trials=max_trials,
                chosen_on_others=bool(_chosen_on(to_beat, sample.lang) - {sample.setup["sample"]}),
            )
            if contest.incumbent is not None:
                precompute_features(sample, contest.incumbent, jobs)
            contests.append(contest)
    return contests


def _chosen_on(config: ConfigFile | None, lang: str) -> frozenset[object]:
    """Return the digests of the authors who chose a config, as far as it is known."""
    if not isinstance(config, Searched):
        return frozenset()
    return config.chosen_on.get(lang, frozenset())


@dataclass(frozen=True)
class _Report:
    """Turns the state of a search into its result."""

    run: SearchRun
    start: ConfigFile
    chosen_on: Mapping[str, frozenset[object]]
    numeric_tasks: frozenset[Task]
    metric: str
    seed: int
    unit: str

    def result(self, stopped_by: Sequence[str] = ()) -> Searched:
        """Put the winners so far into the config. `stopped_by` says why the search ended early."""
        findings = self.run.findings()
        tables = dict(self.start.tables)
        for finding in findings:
            tables[finding.lang, finding.trait] = finding.verdict.config.table()
        return Searched(
            path=self.start.path,
            common=self.start.common,
            tables=tables,
            numeric_tasks=self.numeric_tasks,
            findings=findings,
            problems=[*stopped_by, *self.run.problems()],
            summary=summarise(findings, self.metric, self.seed, self.unit),
            chosen_on=self.chosen_on,
        )


def _run_to_the_end(
    languages: Iterator[str], report: _Report, keep: Callable[[Searched], object] | None
) -> Searched:
    """Go through the languages, and lose nothing that was decided if the search is cut short."""
    stopped_by = []
    try:
        for _ in languages:
            if keep is not None:
                keep(report.result())
    except KeyboardInterrupt:
        if keep is not None:
            keep(report.result([_INTERRUPTED]))
        raise
    except DataError as error:  # such as a cluster that has gone
        stopped_by.append(error.message)
    report.run.warn_of_other_failures()
    return report.result(stopped_by)


def _check_choices(fraction: float | None, score: str, protocol: str | None) -> None:
    """Refuse a fraction, a score or a protocol that does not exist."""
    if fraction is not None and not 0 < fraction <= 1:
        raise UsageError(
            Option("fraction"), f" cannot be {fraction!r}. Use a share above 0 and at most 1."
        )
    if score not in TITLES:
        raise UsageError(Option("score"), f" cannot be {score!r}. Use one of {abridged(TITLES)}.")
    if protocol not in (None, "paper"):
        raise UsageError(
            Option("protocol"), f" cannot be {protocol!r}. Use 'paper', or leave it out."
        )


def _read_space(given: PathLike | Mapping[str, Any] | None, *, is_paper: bool) -> Space:
    """Return the built-in space with the user's keys. A config is easily given by mistake."""
    built_in = PAPER_SPACE if is_paper else DEFAULT_SPACE
    if not given:
        return built_in
    if isinstance(given, Mapping):
        table = given
        name = "the space"
    else:
        table = read_toml(Path(given))
        name = str(given)

    advice = f"To score a config as it is, use `microtc cv -c {name}`."
    if any(isinstance(value, dict) and key not in KEYS for key, value in table.items()):
        raise DataError(
            f"{name} has [language.trait] tables, so it is a config, not a space. {advice}"
        )
    if is_paper and table.get("calibrate", False) not in (False, [False]):
        raise UsageError(
            f"{name} asks for calibrate = true, which ", Option("protocol", "paper"), " never has."
        )
    space = built_in.updated(table, name)

    # In a config, only the set-valued keys have several values.
    listed = {key for key, value in table.items() if isinstance(value, list) and len(value) > 1}
    if listed and listed <= space.pools.keys():
        warn(
            f"{name} looks like a config, but is used as a search space. The search may choose "
            f"any subset of its {' and '.join(sorted(listed))}, and also varies the settings "
            f"that it leaves out. {advice}"
        )
    return space


def _tasks_to_search(data: Dataset) -> tuple[dict[str, list[str]], frozenset[Task]]:
    """Return each language's traits to search, and the numeric tasks, which are left out."""
    traits_by_lang: dict[str, list[str]] = {}
    numeric_tasks = set()
    for lang, trait in learnable(data):
        if trait in data.edition.numeric:
            numeric_tasks.add((lang, trait))
        else:
            traits_by_lang.setdefault(lang, []).append(trait)

    if numeric_tasks:
        numeric_traits = sorted({trait for _, trait in numeric_tasks})
        warn(
            f"The search leaves numeric traits at their default: {abridged(numeric_traits)}. "
            "Compare configs for them with `cv`."
        )
    return traits_by_lang, frozenset(numeric_tasks)


def _open_pool(scheduler: str | None, jobs: int, cache_mb: int) -> WorkerPool:
    """Connect to the Dask scheduler if there is one, or else use processes on this machine."""
    cache_bytes = cache_mb * 2**20
    if not scheduler:
        return LocalPool(jobs, cache_bytes)
    cluster = import_extra("microtc_cli.tuning.cluster", "Searching on Dask", "cluster")
    pool: WorkerPool = cluster.DaskPool(scheduler, cache_bytes)
    return pool

"""`search`: every language and trait, from a dataset to a config file."""

import math
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from microtc_cli.errors import DataError, missing_extra
from microtc_cli.files import check_output
from microtc_cli.formats.configfile import ConfigFile, read_toml, write_tables
from microtc_cli.formats.dataset import load_labelled
from microtc_cli.formats.selection import Selection
from microtc_cli.model.config import Config
from microtc_cli.progress import progress_bar
from microtc_cli.search.contest import Contest, Winner
from microtc_cli.search.dispatch import Dispatcher
from microtc_cli.search.journal import journal_path, open_journal
from microtc_cli.search.sample import Sample
from microtc_cli.search.space import DEFAULT_SPACE, PAPER_SPACE
from microtc_cli.search.strategy import Strategy
from microtc_cli.search.trial import Job, Stage
from microtc_cli.search.workers import LocalPool, Pool

_GRACE_SECONDS = 5  # past the time budget, in which a validation may still start


@dataclass(frozen=True)
class Settings:
    space: Path | None = None
    paper: bool = False
    samples: int = 32
    folds: int = 3
    fraction: float | None = None
    metric: str = "accuracy"
    max_trials: int | None = None
    deadline: float = math.inf  # on time.monotonic()
    jobs: int = 1
    scheduler: str | None = None
    cache_bytes: int = 2**30
    seed: int = 0


@dataclass(frozen=True)
class Result:
    winners: list[Winner]
    problems: list[str]


def _open_pool(settings: Settings) -> Pool:
    if not settings.scheduler:
        return LocalPool(settings.jobs, settings.cache_bytes)
    try:
        from microtc_cli.search.cluster import ClusterPool
    except ImportError:
        raise missing_extra("--scheduler", "cluster") from None
    return ClusterPool(settings.scheduler, settings.cache_bytes)


def _search_language(contests: Sequence[Contest], dispatcher: Dispatcher, deadline: float, settings: Settings) -> None:
    """A language's traits go through their rounds together: they share counts, and the time."""
    sample, by_trait = contests[0].sample, {contest.trait: contest for contest in contests}

    def play(phase: str, rounds: list[list[Job]], until: float) -> None:
        bar.set_description_str(f"{sample.lang} {phase}")
        jobs = [job for turn in zip_longest(*rounds) for job in turn if job]
        for job, outcome in dispatcher.run(sample, jobs, until):
            by_trait[job.trait].record(job, outcome)
            best = {one.trait: one.score(config) for one in contests for config in one.strategy.ranked()[:1]}
            bar.set_postfix_str("best " + ", ".join(f"{trait} {score:.4f}" for trait, score in best.items()), False)
            bar.update()

    start = time.monotonic()
    stop_searching, stop_rescoring = (
        start + share * (deadline - start) for share in (0.9 if settings.paper else 0.7, 0.9)
    )
    with progress_bar("", "trials", mininterval=0) as bar:
        rounds = [contest.next_round() for contest in contests]
        play(contests[0].strategy.phase, [jobs[:1] for jobs in rounds], math.inf)  # whatever the budget
        play(contests[0].strategy.phase, [jobs[1:] for jobs in rounds], stop_searching)
        # A round cut short by the clock is the last. Until then, the journal is replayed even if time is up.
        while all(contest.strategy.all_told for contest in contests):
            if not any(rounds := [contest.next_round() for contest in contests]):
                break
            play(contests[0].strategy.phase, rounds, stop_searching)
        play("re-score", [contest.rescoring() for contest in contests], stop_rescoring)
        play("validate", [contest.validating() for contest in contests], settings.deadline + _GRACE_SECONDS)


def _write_winners(output: Path, contests: Sequence[Contest]) -> list[Winner]:
    winners = [winner for contest in contests if (winner := contest.winner())]
    if winners:
        write_tables(output, {(winner.lang, winner.trait): winner.config for winner in winners})
    return winners


def _why_no_winner(contest: Contest) -> str:
    errors = [outcome.error for outcome in contest.outcomes[Stage.SEARCH].values()]
    cause = f"all {len(errors)} trials failed. {errors[0]}" if errors else "no trial has finished."
    return f"{contest.sample.lang} {contest.trait}: {cause}"


def search(path: Path, output: Path, selection: Selection, settings: Settings) -> Result:
    corpus = load_labelled(path, selection)
    space = PAPER_SPACE if settings.paper else DEFAULT_SPACE
    space = space.updated(read_toml(settings.space), settings.space) if settings.space else space
    holder = None if settings.paper else space.nearest(Config())
    for target in (output, journal_path(output)):
        check_output(target, [settings.space, *corpus.files])
    if output.exists():
        try:
            ConfigFile.read(output)
        except DataError as error:
            raise DataError(f"The output exists, and is not a config to add to. Choose another -o. {error}") from None

    languages = []
    fraction = settings.fraction or (0.3 if settings.paper else None)
    for dataset in corpus.datasets:
        classes = {trait: column for trait, column in dataset.labels.items() if trait not in corpus.edition.numeric}
        traits = [trait for trait in corpus.traits[dataset.lang] if trait in classes]
        sample = Sample.split(
            replace(dataset, labels=classes), traits, fraction, settings.folds, settings.metric, settings.seed
        )
        plan = space, settings.samples, settings.seed, settings.max_trials, holder
        languages.append([Contest(sample, trait, Strategy(*plan), holder) for trait in traits])
    contests = [contest for own in languages for contest in own]

    problems = []
    with closing(_open_pool(settings)) as pool, open_journal(journal_path(output)) as journal:
        for own in languages:
            journal.resume(own[0].sample)
        dispatcher = Dispatcher(pool, journal)
        try:
            for done, own in enumerate(languages):
                now = time.monotonic()
                share = len(own) / sum(map(len, languages[done:]))
                _search_language(own, dispatcher, now + share * (settings.deadline - now), settings)
                _write_winners(output, own)
        except KeyboardInterrupt:
            problems.append("Interrupted, with the best so far written. The same command resumes the search.")
        except DataError as error:
            problems.append(str(error))
        winners = _write_winners(output, contests)
    return Result(winners, problems + [_why_no_winner(one) for one in contests if not one.strategy.ranked()])

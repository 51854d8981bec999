"""One language's search: its traits go through their rounds together, since they share counts and the time."""

import math
import time
from collections.abc import Sequence
from itertools import zip_longest

from microtc_cli.progress import progress_bar
from microtc_cli.tuning.contest import Contest
from microtc_cli.tuning.dispatch import Dispatcher
from microtc_cli.tuning.jobs import Job, Stage

_RESERVE = 1.5  # the time kept for a challenger's stage, over what the incumbent's took


class Schedule:
    def __init__(
        self,
        contests: Sequence[Contest],
        dispatcher: Dispatcher,
        deadline: float,
        last_moment: float,
    ) -> None:
        """`deadline` ends this language's share of the budget, and `last_moment` the command's grace after it all."""
        self._contests, self._dispatcher = (
            {contest.trait: contest for contest in contests},
            dispatcher,
        )
        self._start, self._deadline, self._last_moment = time.monotonic(), deadline, last_moment
        self._span, self._timed = deadline - self._start, math.isfinite(deadline)
        self._most = sum(contest.strategy.max_trials or 0 for contest in contests) or None
        by_time = (
            {"bar_format": "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"} if self._timed else {}
        )
        total = max(self._span, 1) if self._timed else self._most
        self._bar = progress_bar("", "trials", total, smoothing=0, **by_time)

    def _show(self) -> None:
        trials = sum(len(contest.outcomes[Stage.SEARCH]) for contest in self._contests.values())
        if self._timed:
            self._bar.set_postfix_str(
                f"{trials}{f' of {self._most}' * bool(self._most)} trials", refresh=False
            )
        done = min(time.monotonic() - self._start, max(self._span, 1)) if self._timed else trials
        self._bar.update(done - self._bar.n)

    def _play(
        self, phase: str, rounds: Sequence[Sequence[Job]], start_by: float, end_by: float
    ) -> None:
        sample = next(iter(self._contests.values())).sample
        self._bar.set_description_str(f"{sample.lang} {phase}")
        jobs = [job for turn in zip_longest(*rounds) for job in turn if job]
        jobs = [
            job for job in jobs if job.config not in self._contests[job.trait].outcomes[job.stage]
        ]
        start_by, end_by = min(start_by, self._last_moment), min(end_by, self._last_moment)
        for finished in self._dispatcher.run(sample, jobs, start_by, end_by):
            if finished:
                self._contests[finished[0].trait].record(*finished)
            self._show()

    def _spent(self, *stages: Stage) -> float:
        """The seconds that these stages took, now or in an earlier run, with the traits side by side."""
        done = (
            one
            for own in self._contests.values()
            for stage in stages
            for one in own.outcomes[stage].values()
        )
        return sum(one.seconds for one in done) / min(
            len(self._dispatcher.workers.names()) or 1, len(self._contests)
        )

    def _whole_models(self, end_by: float) -> None:
        """Committees are chosen only if the time that this took before is left, but the journal's always count."""
        contests, start_by = (
            self._contests.values(),
            end_by - self._spent(Stage.COMMITTEE, Stage.FINAL),
        )
        self._play(
            "committees", [contest.choosing_committees() for contest in contests], start_by, end_by
        )
        self._play("finals", [contest.finals() for contest in contests], end_by, end_by)

    def _leads(self, rounds: Sequence[Sequence[Job]], start_by: float, end_by: float) -> None:
        """A round cut short by the clock is the last. Until then, the journal is replayed even if time is up."""
        contests = list(self._contests.values())
        while True:
            self._play(contests[0].strategy.phase, rounds, start_by, end_by)
            if not all(contest.strategy.all_told for contest in contests):
                return
            if not any(rounds := [contest.next_round() for contest in contests]):
                return

    def run(self) -> None:
        """The incumbent goes through every stage first. That gains the most, and tells what time to keep for each."""
        contests = list(self._contests.values())
        with self._bar:
            rounds = [contest.next_round() for contest in contests]
            self._play(
                contests[0].strategy.phase, [jobs[:1] for jobs in rounds], math.inf, math.inf
            )
            self._play(
                "validation",
                [contest.rehearsal() for contest in contests],
                self._deadline,
                math.inf,
            )
            decided = self._deadline - _RESERVE * self._spent(Stage.VALIDATE)
            self._whole_models(decided)
            halfway = (time.monotonic() + decided) / 2
            searched = max(decided - _RESERVE * self._spent(Stage.COMMITTEE, Stage.FINAL), halfway)
            self._leads(
                [jobs[1:] for jobs in rounds], searched, searched + self._spent(Stage.SEARCH)
            )
            self._whole_models(decided)
            self._play(
                "validation", [contest.validating() for contest in contests], math.inf, math.inf
            )

"""One language's search: its traits go through their rounds together, since they share counts and the time."""

import math
import time
from collections.abc import Sequence
from itertools import zip_longest

from microtc_cli.progress import progress_bar
from microtc_cli.tuning.contest import Contest
from microtc_cli.tuning.dispatch import Dispatcher
from microtc_cli.tuning.trial import Job, Stage

# In times the first trial: what a validation takes, what finals do, and what they do with the choice of committees.
_VALIDATION, _FINALS, _COMMITTEES = 3, 5, 10
_POOL_VALIDATION = 2  # in times the choice of a committee: validating the whole pool, and the default beside it


class Schedule:
    def __init__(
        self, contests: Sequence[Contest], dispatcher: Dispatcher, workers: int, deadline: float, last_moment: float
    ) -> None:
        """`deadline` ends this language's share of the budget, and `last_moment` the command's grace after it all."""
        self._contests, self._dispatcher = {contest.trait: contest for contest in contests}, dispatcher
        self._start, self._deadline, self._last_moment = time.monotonic(), deadline, last_moment
        self._workers = workers
        self._span, self._timed = deadline - self._start, math.isfinite(deadline)
        self._most = sum(contest.strategy.max_trials or 0 for contest in contests) or None
        by_time = {"bar_format": "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"} if self._timed else {}
        self._bar = progress_bar(
            "", "trials", max(self._span, 1) if self._timed else self._most, smoothing=0, **by_time
        )

    def _show(self) -> None:
        trials = sum(len(contest.outcomes[Stage.SEARCH]) for contest in self._contests.values())
        if self._timed:
            self._bar.set_postfix_str(f"{trials}{f' of {self._most}' * bool(self._most)} trials", refresh=False)
        self._bar.update(
            (min(time.monotonic() - self._start, max(self._span, 1)) if self._timed else trials) - self._bar.n
        )

    def _play(self, phase: str, rounds: Sequence[Sequence[Job]], start_by: float, end_by: float) -> None:
        sample = next(iter(self._contests.values())).sample
        self._bar.set_description_str(f"{sample.lang} {phase}")
        jobs = [job for turn in zip_longest(*rounds) for job in turn if job]
        jobs = [job for job in jobs if job.config not in self._contests[job.trait].outcomes[job.stage]]
        for finished in self._dispatcher.run(
            sample, jobs, min(start_by, self._last_moment), min(end_by, self._last_moment)
        ):
            if finished:
                self._contests[finished[0].trait].record(*finished)
            self._show()

    def _spent(self, *stages: Stage) -> float:
        """The seconds that these stages took, now or in an earlier run, with the traits side by side."""
        done = (
            one for contest in self._contests.values() for stage in stages for one in contest.outcomes[stage].values()
        )
        return sum(one.seconds for one in done) / min(self._workers, len(self._contests))

    def _whole_models(self, needed: float, end_by: float) -> None:
        """Committees are chosen only if the time that they need is left, but the journal's always count."""
        contests = self._contests.values()
        start_by = end_by - 0.5 * needed if time.monotonic() + needed < end_by else -math.inf
        self._play("committees", [contest.choosing_committees() for contest in contests], start_by, end_by)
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
        """The title holder's committee comes before other leads, since it gains the most for its time."""
        contests = list(self._contests.values())
        with self._bar:
            rounds = [contest.next_round() for contest in contests]
            self._play(contests[0].strategy.phase, [jobs[:1] for jobs in rounds], math.inf, math.inf)
            unit = self._spent(Stage.SEARCH)
            decided = self._deadline - _VALIDATION * unit
            self._whole_models(_COMMITTEES * unit, decided)
            decided = min(decided, self._deadline - _POOL_VALIDATION * self._spent(Stage.COMMITTEE))
            needed = 1.2 * self._spent(Stage.COMMITTEE, Stage.FINAL) or _COMMITTEES * unit
            reserve = needed if time.monotonic() + 2 * needed < decided else _FINALS * unit
            searched = decided - (reserve + unit if contests[0].holder else 0)
            self._leads([jobs[1:] for jobs in rounds], searched, searched + unit)
            self._whole_models(0.9 * needed, decided)
            grace = self._deadline + max(0.05 * self._span, 2)
            self._play("validation", [contest.validating() for contest in contests], grace, grace)

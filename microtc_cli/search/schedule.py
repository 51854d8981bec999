"""One language's search: its traits go through their rounds together, since they share counts and the time."""

import math
import time
from collections.abc import Sequence
from itertools import zip_longest

from microtc_cli.progress import progress_bar
from microtc_cli.search.contest import Contest
from microtc_cli.search.dispatch import Dispatcher
from microtc_cli.search.trial import Job, Stage

# What follows the trials takes about so many times as long as the first trial did.
_WITH_COMMITTEES, _FINALS_ALONE = 60, 25


class Schedule:
    def __init__(
        self, contests: Sequence[Contest], dispatcher: Dispatcher, deadline: float, last_moment: float
    ) -> None:
        """`deadline` ends this language's share of the budget, and `last_moment` the command's grace after it all."""
        self._contests, self._dispatcher = {contest.trait: contest for contest in contests}, dispatcher
        self._start, self._deadline, self._last_moment = time.monotonic(), deadline, last_moment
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
        for finished in self._dispatcher.run(
            sample, jobs, min(start_by, self._last_moment), min(end_by, self._last_moment)
        ):
            if finished:
                self._contests[finished[0].trait].record(*finished)
            self._show()

    def _before_end(self, seconds: float) -> float:
        return self._deadline - seconds if self._timed else math.inf

    def run(self, workers: int) -> None:
        contests = list(self._contests.values())
        with self._bar:
            rounds = [contest.next_round() for contest in contests]
            self._play(contests[0].strategy.phase, [jobs[:1] for jobs in rounds], math.inf, math.inf)
            first = sum(one.seconds for contest in contests for one in contest.outcomes[Stage.SEARCH].values())
            unit, span = first / min(workers, len(contests)), max(self._span, 0)
            committees = _WITH_COMMITTEES * unit <= 1.2 * span
            reserve = min((_WITH_COMMITTEES if committees else _FINALS_ALONE) * unit, 0.85 * span)
            reserve = max(reserve, 0.15 * span) if contests[0].holder else 0.1 * span
            limits = self._before_end(reserve), self._before_end(0.9 * reserve)
            self._play(contests[0].strategy.phase, [jobs[1:] for jobs in rounds], *limits)
            # A round cut short by the clock is the last. Until then, the journal is replayed even if time is up.
            while all(contest.strategy.all_told for contest in contests):
                if not any(rounds := [contest.next_round() for contest in contests]):
                    break
                self._play(contests[0].strategy.phase, rounds, *limits)
            limits = self._before_end(0.6 * reserve) if committees else -math.inf, self._before_end(0.45 * reserve)
            self._play("committees", [contest.choosing_committees() for contest in contests], *limits)
            self._play(
                "finals", [contest.finals() for contest in contests], self._before_end(0.1 * reserve), self._deadline
            )
            grace = self._deadline + max(0.05 * span, 2)
            self._play("validation", [contest.validating() for contest in contests], grace, grace)

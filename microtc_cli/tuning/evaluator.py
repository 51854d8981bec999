"""The one way in which the stages get a job's outcome. It hides the journal and the workers."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from microtc_cli.progress import progress_bar
from microtc_cli.tuning.budget import Budget, TimeWindow
from microtc_cli.tuning.dispatch import Dispatcher
from microtc_cli.tuning.jobs import Job, Outcome, Stage
from microtc_cli.tuning.journal import Journal
from microtc_cli.tuning.sample import Sample
from microtc_cli.wording import with_language

_CLOCK_FORMAT = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"


class SearchProgress:
    """The progress bar of one language. It follows the clock under a budget, or else the trials."""

    def __init__(self, lang: str, budget: Budget, most_trials: int | None) -> None:
        """Open the bar. `most_trials` is the limit for all the traits together, if there is one."""
        self._lang = lang
        self._budget = budget
        self._most_trials = most_trials
        self._trials = 0
        self._follows_clock = math.isfinite(budget.seconds)
        if self._follows_clock:
            seconds = max(budget.seconds, 1)
            self._bar = progress_bar("", "trials", seconds, smoothing=0, bar_format=_CLOCK_FORMAT)
        else:
            self._bar = progress_bar("", "trials", most_trials, smoothing=0)

    def set_label(self, label: str) -> None:
        """Say what the search is doing."""
        self._bar.set_description_str(with_language(self._lang, label))

    def count_trial(self) -> None:
        """Add one finished trial."""
        self._trials += 1

    def refresh(self) -> None:
        """Move the bar to the present."""
        position: float = self._trials
        if self._follows_clock:
            limit = f" of {self._most_trials}" if self._most_trials else ""
            self._bar.set_postfix_str(f"{self._trials}{limit} trials", refresh=False)
            position = min(self._budget.elapsed(), self._bar.total)
        self._bar.update(position - self._bar.n)

    def close(self) -> None:
        """Remove the bar."""
        self._bar.close()


class Evaluator:
    """Gets the outcomes of one language's jobs: from the journal if it can, or from the workers."""

    def __init__(
        self, sample: Sample, journal: Journal, dispatcher: Dispatcher, progress: SearchProgress
    ) -> None:
        """Evaluate jobs on this sample."""
        self._sample = sample
        self._journal = journal
        self._dispatcher = dispatcher
        self._progress = progress
        self._seconds_by_stage: dict[Stage, float] = defaultdict(float)

    def evaluate(
        self, jobs: Sequence[Job], window: TimeWindow, label: str
    ) -> Iterator[tuple[Job, Outcome]]:
        """Yield each job with its outcome as soon as that is known, in no fixed order.

        Args:
            jobs: The jobs, the most urgent first.
            window: The time that the workers have. Jobs that do not fit are left out.
            label: What the progress bar calls these jobs.
        """
        self._progress.set_label(label)
        for job, outcome in self._outcomes(jobs, window):
            self._seconds_by_stage[job.stage] += outcome.seconds
            if job.stage == Stage.SEARCH:
                self._progress.count_trial()
            yield job, outcome
            self._progress.refresh()

    def seconds_spent(self, *stages: Stage) -> float:
        """Estimate the time on the clock that these stages have taken, in this run or an earlier.

        The traits are taken to run side by side, as far as there are workers for them.
        """
        job_seconds = sum(self._seconds_by_stage[stage] for stage in stages)
        n_workers = max(self._dispatcher.count_workers(), 1)
        return job_seconds / min(n_workers, len(self._sample.targets))

    def _outcomes(self, jobs: Sequence[Job], window: TimeWindow) -> Iterator[tuple[Job, Outcome]]:
        """Yield the journal's outcomes. Then run the other jobs, and add them to the journal."""
        new_jobs = []
        for job in jobs:
            known = self._journal.find(self._sample, job)
            if known is None:
                new_jobs.append(job)
            else:
                yield job, known

        finished = self._dispatcher.run(self._sample, new_jobs, window, self._progress.refresh)
        for job, outcome in finished:
            self._journal.add(self._sample, job, outcome)
            yield job, outcome

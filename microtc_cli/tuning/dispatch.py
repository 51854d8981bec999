"""Handing a round of jobs to workers, so that jobs which share counts meet the same cache."""

import logging
import time
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator

from microtc_cli.errors import DataError
from microtc_cli.tuning.journal import Journal
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.trial import Job, Outcome, Stage
from microtc_cli.tuning.workers import Pool

log = logging.getLogger(__name__)

_DEATHS = 3  # of workers on one job, before the job takes the blame
_NO_WORKER_SECONDS = 60


def _family(job: Job) -> Hashable:
    """Trials share the counts of their text options; a trait's finalists also share members."""
    return job.config.text if job.stage == Stage.SEARCH else (job.config.text, job.trait)


class Dispatcher:
    def __init__(self, pool: Pool, journal: Journal) -> None:
        self._pool, self._journal = pool, journal
        self._last: dict[Hashable, Hashable] = {}  # each worker's last family

    def _pick(self, worker: Hashable, queues: dict[Hashable, deque[Job]]) -> Job:
        """More of what the worker has counted; else what nobody has; else a share of the longest queue."""
        family = self._last.get(worker)
        if family not in queues:
            family = max(queues, key=lambda one: (one not in self._last.values(), len(queues[one])))
        self._last[worker] = family
        job = queues[family].popleft()
        if not queues[family]:
            del queues[family]
        return job

    def _workers(self, until: float) -> list[Hashable]:
        give_up = time.monotonic() + _NO_WORKER_SECONDS
        while not (workers := list(self._pool.workers())) and time.monotonic() < until:
            log.warning(
                f"The cluster has no workers, or they are paused for memory. Waiting {_NO_WORKER_SECONDS} s at most."
            )
            if time.monotonic() > give_up:
                raise DataError(
                    "The cluster has no workers that can run. Start some, with 4 GiB each, and search again."
                )
            time.sleep(0.5)
        return workers

    def run(
        self, sample: Sample, jobs: Iterable[Job], start_by: float, end_by: float
    ) -> Iterator[tuple[Job, Outcome] | None]:
        """Outcomes as they come, the journal's first, and None now and then while it waits.

        No job starts after `start_by`, and those still running at `end_by` are stopped.
        """
        queues: dict[Hashable, deque[Job]] = {}
        for job in jobs:
            if known := self._journal.find(sample, job):
                yield job, known
            else:
                queues.setdefault(_family(job), deque()).append(job)
        running: dict[Hashable, Job] = {}
        deaths: Counter[Job] = Counter()
        while (running and time.monotonic() < end_by) or (queues and time.monotonic() < start_by):
            for worker in self._pool.workers() if running else self._workers(start_by):
                if worker not in running and queues and time.monotonic() < start_by:
                    running[worker] = self._pick(worker, queues)
                    self._pool.send(worker, sample, running[worker])
            yield None
            for worker, outcome in self._pool.receive() if running else []:
                job = running.pop(worker)
                if outcome is None:
                    log.warning(f"Worker {worker} died, or paused for memory, during a trial. The search goes on.")
                    deaths[job] += 1
                    if deaths[job] < _DEATHS:
                        queues.setdefault(_family(job), deque()).appendleft(job)
                        continue
                    outcome = Outcome(
                        None, error=f"{_DEATHS} workers died on it, perhaps for lack of memory.", retry=True
                    )
                self._journal.add(sample, job, outcome)
                yield job, outcome
        for worker in running:
            self._pool.abandon(worker)

"""Handing jobs to workers, and handing them out again if a worker dies."""

import time
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import NamedTuple

from microtc_cli.errors import DataError, warn
from microtc_cli.tuning.budget import TimeWindow
from microtc_cli.tuning.jobs import Job, Outcome, Stage
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.workers import Worker, WorkerName, WorkerPool

_MOST_DEATHS = 3  # when so many workers have died on one job, the job takes the blame
_NO_WORKER_SECONDS = 60  # how long to wait for a cluster that has no worker
_POLL_SECONDS = 0.25  # how often to look at the clock and the workers while jobs run

# Jobs of one family need the same term counts, so they are faster on the same worker.
Family = Hashable


def _family_of(job: Job) -> Family:
    """Return the job's family. Trials share counts, and a trait's finalists also share members."""
    if job.stage == Stage.SEARCH:
        return job.config.text
    return job.config.text, job.trait


class _JobQueue:
    """The jobs that wait, with one queue for each family."""

    def __init__(self, jobs: Iterable[Job]) -> None:
        """Queue the jobs in this order."""
        self._queues: dict[Family, deque[Job]] = {}
        for job in jobs:
            self._queues.setdefault(_family_of(job), deque()).append(job)

    def __bool__(self) -> bool:
        """Tell whether any job waits."""
        return bool(self._queues)

    def put_back(self, job: Job) -> None:
        """Put a job at the front of its family's queue."""
        self._queues.setdefault(_family_of(job), deque()).appendleft(job)

    def take(self, preferred: Family, claimed: set[Family]) -> Job:
        """Take a job for a worker.

        Args:
            preferred: The family that the worker has in its cache. It goes first.
            claimed: The families that any worker has. Otherwise the longest queue of the other
                families goes first, and failing that the longest of these.
        """
        family = preferred
        if family not in self._queues:
            unclaimed = [waiting for waiting in self._queues if waiting not in claimed]
            family = max(unclaimed or self._queues, key=lambda key: len(self._queues[key]))
        queue = self._queues[family]
        job = queue.popleft()
        if not queue:
            del self._queues[family]
        return job


class _RunningJob(NamedTuple):
    """A job that a worker has been sent, and its outcome to come."""

    job: Job
    future: Future[Outcome | None]


class Dispatcher:
    """Keeps a pool's workers busy. Each starts when it is first needed, and again if it dies."""

    def __init__(self, pool: WorkerPool) -> None:
        """Use the workers of this pool."""
        self._pool = pool
        self._workers: dict[WorkerName, Worker] = {}
        self._sample_held: dict[WorkerName, Sample] = {}
        self._last_family: dict[WorkerName, Family] = {}

    def count_workers(self) -> int:
        """Count the workers that can run a job at present."""
        return len(self._pool.names())

    def run(
        self,
        sample: Sample,
        jobs: Iterable[Job],
        window: TimeWindow,
        while_waiting: Callable[[], None],
    ) -> Iterator[tuple[Job, Outcome]]:
        """Run jobs within a window of time, and yield each with its outcome as it finishes.

        Args:
            sample: The authors that the jobs are about.
            jobs: The jobs. Those of one family start in this order.
            window: When to stop starting jobs, and when to stop those that are running.
            while_waiting: Called several times a second.
        """
        queue = _JobQueue(jobs)
        running: dict[WorkerName, _RunningJob] = {}
        deaths: Counter[Job] = Counter()

        while (running and window.may_run()) or (queue and window.may_start()):
            available = self._pool.names() if running else self._wait_for_workers(window)
            for name in available:
                if name not in running and queue and window.may_start():
                    running[name] = self._start_job(name, sample, queue)

            while_waiting()
            futures = [future for _, future in running.values()]
            wait(futures, _POLL_SECONDS, FIRST_COMPLETED)

            for name, (job, future) in list(running.items()):
                if name in available and not future.done():
                    continue
                del running[name]
                outcome = _outcome_of(name, future)
                if outcome is not None:
                    yield job, outcome
                    continue
                self._give_up_on(name)
                deaths[job] += 1
                if deaths[job] < _MOST_DEATHS:
                    queue.put_back(job)
                else:
                    cause = f"{_MOST_DEATHS} workers died on it, perhaps for lack of memory."
                    yield job, Outcome(None, error=cause, retry=True)

        for name in running:
            self._stop(name)

    def close(self) -> None:
        """Stop every worker that was started."""
        for name in list(self._workers):
            self._stop(name)

    def _wait_for_workers(self, window: TimeWindow) -> Sequence[WorkerName]:
        """Name the available workers, once there are any or no job may start any more."""
        give_up_at = time.monotonic() + _NO_WORKER_SECONDS
        while True:
            names = self._pool.names()
            if names or not window.may_start():
                return names
            warn(
                "The cluster has no workers, or they are paused for memory. "
                f"Waiting {_NO_WORKER_SECONDS} s at most."
            )
            if time.monotonic() > give_up_at:
                raise DataError(
                    "The cluster has no workers that can run. "
                    "Start some, with 4 GiB each, and search again."
                )
            time.sleep(2 * _POLL_SECONDS)

    def _start_job(self, name: WorkerName, sample: Sample, queue: _JobQueue) -> _RunningJob:
        """Send a worker the job that suits its cache best, and the sample if it lacks that."""
        claimed = set(self._last_family.values())
        job = queue.take(self._last_family.get(name), claimed)
        self._last_family[name] = _family_of(job)

        if name not in self._workers:
            self._workers[name] = self._pool.start(name)
        new_sample = None if self._sample_held.get(name) is sample else sample
        self._sample_held[name] = sample
        return _RunningJob(job, self._workers[name].submit(job, new_sample))

    def _give_up_on(self, name: WorkerName) -> None:
        """Report a worker that was lost during a job, and clear up after it."""
        warn(f"Worker {name} died, or paused for memory, during a trial. The search goes on.")
        self._stop(name)

    def _stop(self, name: WorkerName) -> None:
        """Stop a worker, and forget that it has the sample."""
        self._sample_held.pop(name, None)
        self._workers.pop(name).stop()


def _outcome_of(name: WorkerName, future: Future[Outcome | None]) -> Outcome | None:
    """Return a job's outcome, or None if its worker has died or gone."""
    if not future.done():
        return None
    error = future.exception()
    if error is None:
        return future.result()
    if isinstance(error, BrokenExecutor | MemoryError):
        return None
    raise DataError(
        f"Worker {name} cannot run trials: {error}. Install this microtc on every machine."
    )

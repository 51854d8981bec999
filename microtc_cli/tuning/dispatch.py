"""Handing a round of jobs to workers, so that jobs which share counts meet the same cache."""

import time
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait

from microtc_cli import __version__
from microtc_cli.errors import DataError, warn
from microtc_cli.tuning.jobs import Job, Outcome, Stage
from microtc_cli.tuning.journal import Journal
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.workers import Workers, run_job

_DEATHS = 3  # of workers on one job, before the job takes the blame
_NO_WORKER_SECONDS = 60


def _family(job: Job) -> Hashable:
    """Trials share the counts of their text options; a trait's finalists also share members."""
    return job.config.text if job.stage == Stage.SEARCH else (job.config.text, job.trait)


class Dispatcher:
    def __init__(self, workers: Workers, journal: Journal) -> None:
        self.workers, self._journal = workers, journal
        self._started: dict[
            Hashable, tuple[Executor, Sample]
        ] = {}  # each when first needed, and again after it dies
        self._last: dict[Hashable, Hashable] = {}  # each worker's last family

    def _send(self, worker: Hashable, sample: Sample, job: Job) -> Future[Outcome | None]:
        executor, held = self._started.get(worker) or (self.workers.start(worker), None)
        self._started[worker], data = (executor, sample), None if held is sample else sample
        try:
            return executor.submit(
                run_job, self.workers.search, __version__, data, self.workers.cache_bytes, job
            )
        except BrokenExecutor:  # it died while idle
            (future := Future[Outcome | None]()).set_result(None)
            return future

    def _stop(self, worker: Hashable) -> None:
        self._started.pop(worker)[0].shutdown()

    def _outcome(self, worker: Hashable, future: Future[Outcome | None]) -> Outcome | None:
        """None if the worker has died, or gone."""
        if not future.done() or isinstance(
            error := future.exception(), BrokenExecutor | MemoryError
        ):
            return None
        if error:
            raise DataError(
                f"Worker {worker} cannot run trials: {error}. Install this microtc on every machine."
            )
        return future.result()

    def close(self) -> None:
        for worker in list(self._started):
            self._stop(worker)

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
        while not (workers := list(self.workers.names())) and time.monotonic() < until:
            warn(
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
        running: dict[Hashable, tuple[Job, Future[Outcome | None]]] = {}
        deaths: Counter[Job] = Counter()
        while (running and time.monotonic() < end_by) or (queues and time.monotonic() < start_by):
            for worker in (present := self.workers.names() if running else self._workers(start_by)):
                if worker not in running and queues and time.monotonic() < start_by:
                    running[worker] = (
                        (job := self._pick(worker, queues)),
                        self._send(worker, sample, job),
                    )
            yield None
            wait([future for _, future in running.values()], 0.25, FIRST_COMPLETED)
            for worker in [
                worker
                for worker, (_, future) in running.items()
                if future.done() or worker not in present
            ]:
                job, future = running.pop(worker)
                if (outcome := self._outcome(worker, future)) is None:
                    warn(
                        f"Worker {worker} died, or paused for memory, during a trial. The search goes on."
                    )
                    self._stop(worker)
                    deaths[job] += 1
                    if deaths[job] < _DEATHS:
                        queues.setdefault(_family(job), deque()).appendleft(job)
                        continue
                    cause = f"{_DEATHS} workers died on it, perhaps for lack of memory."
                    outcome = Outcome(None, error=cause, retry=True)
                self._journal.add(sample, job, outcome)
                yield job, outcome
        for worker in running:
            self._stop(worker)

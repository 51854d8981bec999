"""Handing a round of jobs to workers, so that jobs which share counts meet the same cache."""

import logging
import time
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator

from microtc_cli.search.journal import Journal
from microtc_cli.search.sample import Sample
from microtc_cli.search.trial import Job, Outcome
from microtc_cli.search.workers import Pool
from microtc_cli.text.normalise import Normalisation

log = logging.getLogger(__name__)

_DEATHS = 3  # of workers on one job, before the job takes the blame


class Dispatcher:
    def __init__(self, pool: Pool, journal: Journal) -> None:
        self._pool, self._journal = pool, journal
        self._last: dict[Hashable, Normalisation] = {}

    def _pick(self, worker: Hashable, queues: dict[Normalisation, deque[Job]]) -> Job:
        """More of what the worker has counted; else what nobody has; else a share of the longest queue."""
        text = self._last.get(worker)
        if text not in queues:
            text = max(queues, key=lambda text: (text not in self._last.values(), len(queues[text])))
        self._last[worker] = text
        job = queues[text].popleft()
        if not queues[text]:
            del queues[text]
        return job

    def run(self, sample: Sample, jobs: Iterable[Job], deadline: float) -> Iterator[tuple[Job, Outcome]]:
        """Outcomes as they come, the journal's first. After the deadline no job starts, and running ones finish."""
        queues: dict[Normalisation, deque[Job]] = {}
        for job in jobs:
            if known := self._journal.find(sample, job):
                yield job, known
            else:
                queues.setdefault(job.config.text, deque()).append(job)
        running: dict[Hashable, Job] = {}
        deaths: Counter[Job] = Counter()
        while running or (queues and time.monotonic() < deadline):
            for worker in self._pool.workers():
                if worker not in running and queues and time.monotonic() < deadline:
                    running[worker] = self._pick(worker, queues)
                    self._pool.send(worker, sample, running[worker])
            for worker, outcome in self._pool.receive() if running else []:
                job = running.pop(worker)
                if outcome is None:
                    log.warning(f"Worker {worker} died during a trial. The search goes on.")
                    deaths[job] += 1
                    if deaths[job] < _DEATHS:
                        queues.setdefault(job.config.text, deque()).appendleft(job)
                        continue
                    cause = f"{_DEATHS} workers died on this trial, perhaps for lack of memory."
                    outcome = Outcome(None, error=cause, retry=True)
                self._journal.add(sample, job, outcome)
                yield job, outcome

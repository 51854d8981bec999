"""Workers that each run one trial at a time, and keep their cache between trials."""

import multiprocessing
from collections.abc import Hashable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Protocol

from threadpoolctl import threadpool_limits

from microtc_cli.processes import follow_parent, starting_children
from microtc_cli.search.sample import Sample
from microtc_cli.search.trial import Job, Outcome, Scorer

Finished = list[tuple[Hashable, Outcome | None]]  # None: the worker died


class Pool(Protocol):
    def workers(self) -> Sequence[Hashable]: ...

    def send(self, worker: Hashable, sample: Sample, job: Job) -> None: ...

    def receive(self) -> Finished:
        """Waits a second at most."""

    def close(self) -> None: ...


def _serve(connection: Connection, cache_bytes: int) -> None:
    follow_parent()
    with threadpool_limits(1), suppress(EOFError, ConnectionError):
        while True:
            sample, job = connection.recv()
            if sample:
                scorer = Scorer(sample, cache_bytes)
            connection.send(scorer.score(job))


class LocalPool:
    """Processes on this machine. Each starts when first needed, and again after it dies."""

    def __init__(self, size: int, cache_bytes: int) -> None:
        self._size, self._cache_bytes = size, cache_bytes
        self._running: dict[Hashable, tuple[BaseProcess, Connection]] = {}
        self._holds: dict[Hashable, Sample] = {}
        self._busy: dict[Connection, Hashable] = {}

    def workers(self) -> Sequence[Hashable]:
        return range(self._size)

    def send(self, worker: Hashable, sample: Sample, job: Job) -> None:
        if worker not in self._running:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, self._cache_bytes), daemon=True)
            with starting_children():
                process.start()
                self._running[worker] = process, ours
            theirs.close()
        connection = self._running[worker][1]
        self._busy[connection] = worker
        with suppress(ConnectionError):  # `receive` reports the death
            connection.send((None if self._holds.get(worker) is sample else sample, job))
        self._holds[worker] = sample

    def receive(self) -> Finished:
        finished: Finished = []
        ready = wait(list(self._busy), timeout=1)
        for connection in [connection for connection in self._busy if connection in ready]:
            worker = self._busy.pop(connection)
            try:
                finished.append((worker, connection.recv()))
            except (EOFError, OSError):
                self._stop(worker)
                finished.append((worker, None))
        return finished

    def _stop(self, worker: Hashable) -> None:
        process, connection = self._running.pop(worker)
        self._holds.pop(worker, None)
        process.kill()
        process.join()
        connection.close()

    def close(self) -> None:
        for worker in list(self._running):
            self._stop(worker)

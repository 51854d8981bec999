"""Workers that each run one trial at a time, and keep their cache between trials."""

from collections.abc import Hashable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Protocol

from threadpoolctl import threadpool_limits

from microtc_cli import __version__
from microtc_cli.processes import Helpers
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.trial import Job, Outcome, Scorer

Finished = list[tuple[Hashable, Outcome | None]]  # None: the worker died

_scorers: dict[str, Scorer] = {}  # in a worker, by search: kept out of Dask's store, which would spill the cache


class Pool(Protocol):
    def workers(self) -> Sequence[Hashable]: ...

    def send(self, worker: Hashable, sample: Sample, job: Job) -> None: ...

    def receive(self) -> Finished:
        """Waits a second at most."""

    def abandon(self, worker: Hashable) -> None:
        """Gives up its running job."""

    def close(self) -> None: ...


def run_job(search: str, version: str, sample: Sample | None, cache_bytes: int, job: Job) -> Outcome | None:
    """In a worker. A sample is sent once; None says that the worker is new, and lacks it."""
    if version != __version__:
        raise ImportError(f"it has microtc {__version__}, not {version}")
    if sample:
        _scorers[search] = Scorer(sample, cache_bytes)
    with threadpool_limits(1):
        return _scorers[search].score(job) if search in _scorers else None


def forget(search: str) -> None:
    _scorers.pop(search, None)


class LocalPool:
    """Processes on this machine. Each starts when first needed, and again after it dies."""

    def __init__(self, size: int, cache_bytes: int) -> None:
        self._size, self._cache_bytes = size, cache_bytes
        self._running: dict[Hashable, Helpers] = {}
        self._holds: dict[Hashable, Sample] = {}
        self._busy: dict[Future[Outcome | None], Hashable] = {}

    def workers(self) -> Sequence[Hashable]:
        return range(self._size)

    def send(self, worker: Hashable, sample: Sample, job: Job) -> None:
        if worker not in self._running:
            self._running[worker] = Helpers(1)
        data = None if self._holds.get(worker) is sample else sample
        try:
            future = self._running[worker].submit(run_job, "", __version__, data, self._cache_bytes, job)
        except BrokenExecutor as error:  # it died while idle; `receive` reports that
            future = Future()
            future.set_exception(error)
        self._busy[future], self._holds[worker] = worker, sample

    def receive(self) -> Finished:
        finished: Finished = []
        for future in wait(self._busy, 0.25, FIRST_COMPLETED).done:
            worker = self._busy.pop(future)
            outcome = None if isinstance(future.exception(), BrokenExecutor | MemoryError) else future.result()
            if outcome is None:
                self.abandon(worker)
            finished.append((worker, outcome))
        return finished

    def abandon(self, worker: Hashable) -> None:
        self._busy = {future: own for future, own in self._busy.items() if own != worker}
        self._holds.pop(worker, None)
        self._running.pop(worker).close()

    def close(self) -> None:
        for worker in list(self._running):
            self.abandon(worker)

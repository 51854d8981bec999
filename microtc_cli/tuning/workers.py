"""Workers that each run one job at a time, and keep their cache between jobs."""

from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Future
from typing import Protocol

from threadpoolctl import threadpool_limits

from microtc_cli import __version__
from microtc_cli.processes import Process
from microtc_cli.tuning.jobs import Job, Outcome
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.trial import Scorer

WorkerName = int | str  # the number of a local process, or the address of a Dask worker

# Inside a worker: the scorer of each search that uses it. This is a global, and not an object in
# Dask's store, because Dask would spill the scorer's cache to disk.
_scorers: dict[str, Scorer] = {}


def run_job(
    search_id: str, version: str, new_sample: Sample | None, cache_bytes: int, job: Job
) -> Outcome | None:
    """Run a job inside a worker.

    Args:
        search_id: Tells apart the searches that share a cluster.
        version: The version of microtc that sent the job.
        new_sample: The authors for this job and the following, or None to use the last ones sent.
        cache_bytes: The size of the cache for a new sample.
        job: What to score.

    Returns:
        The outcome, or None if the worker has no sample because it has been restarted.
    """
    if version != __version__:
        raise ImportError(f"it has microtc {__version__}, not {version}")
    if new_sample is not None:
        _scorers[search_id] = Scorer(new_sample, cache_bytes)
    if search_id not in _scorers:
        return None
    with threadpool_limits(1):
        return _scorers[search_id].score(job)


def forget_search(search_id: str) -> None:
    """Free a search's sample and cache inside a worker."""
    _scorers.pop(search_id, None)


class Worker(Protocol):
    """A handle on one worker."""

    def submit(self, job: Job, new_sample: Sample | None) -> Future[Outcome | None]:
        """Start `run_job`. If the worker dies, the future raises `BrokenExecutor`."""

    def stop(self) -> None:
        """Release the worker, without waiting for its job."""


class WorkerPool(Protocol):
    """A source of workers: `LocalPool`, or `cluster.DaskPool`."""

    def names(self) -> Sequence[WorkerName]:
        """Name the workers that can run a job at present."""

    def start(self, name: WorkerName) -> Worker:
        """Get a worker ready for its first job."""

    def close(self) -> None:
        """Release the pool, once its workers have been stopped."""


class LocalWorker:
    """A worker in a process on this machine."""

    def __init__(self, cache_bytes: int) -> None:
        """Make the process."""
        self._cache_bytes = cache_bytes
        self._process = Process()

    def submit(self, job: Job, new_sample: Sample | None) -> Future[Outcome | None]:
        """Start a job in the process."""
        try:
            return self._process.submit(
                run_job, "local", __version__, new_sample, self._cache_bytes, job
            )
        except BrokenExecutor as error:  # the process died while it was idle
            future: Future[Outcome | None] = Future()
            future.set_exception(error)
            return future

    def stop(self) -> None:
        """End the process."""
        self._process.shutdown()


class LocalPool:
    """A fixed number of processes on this machine."""

    def __init__(self, size: int, cache_bytes: int) -> None:
        """Allow so many processes, each with a cache of this size."""
        self._size = size
        self._cache_bytes = cache_bytes

    def names(self) -> Sequence[WorkerName]:
        """Number the processes. All are always available, as one that dies is replaced."""
        return range(self._size)

    def start(self, name: WorkerName) -> Worker:
        """Make a new process."""
        return LocalWorker(self._cache_bytes)

    def close(self) -> None:
        """Do nothing, as the pool holds nothing but its workers."""

"""Workers that each run one job at a time, and keep their cache between jobs."""

from collections.abc import Hashable, Sequence
from concurrent.futures import Executor

from threadpoolctl import threadpool_limits

from microtc_cli import __version__
from microtc_cli.processes import Process
from microtc_cli.tuning.jobs import Job, Outcome
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.trial import Scorer

_scorers: dict[
    str, Scorer
] = {}  # in a worker, by search: kept out of Dask's store, which would spill the cache


def run_job(
    search: str, version: str, sample: Sample | None, cache_bytes: int, job: Job
) -> Outcome | None:
    """In a worker. A sample is sent once; None says that the worker is new, and lacks it."""
    if version != __version__:
        raise ImportError(f"it has microtc {__version__}, not {version}")
    if sample:
        _scorers[search] = Scorer(sample, cache_bytes)
    with threadpool_limits(1):
        return _scorers[search].score(job) if search in _scorers else None


def forget(search: str) -> None:
    _scorers.pop(search, None)


class Workers:
    """Processes on this machine. `cluster.Cluster` has the same on others."""

    def __init__(self, size: int, cache_bytes: int) -> None:
        self._size, self.cache_bytes, self.search = size, cache_bytes, ""

    def names(self) -> Sequence[Hashable]:
        """Of those that can run a job now."""
        return range(self._size)

    def start(self, name: Hashable) -> Executor:
        return Process()

    def close(self) -> None:
        pass

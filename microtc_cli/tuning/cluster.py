"""Workers on an existing Dask cluster. This module needs the `cluster` extra."""

import secrets
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, Future, InvalidStateError
from contextlib import suppress
from typing import Any

import distributed

from microtc_cli import __version__
from microtc_cli.errors import DataError, Option
from microtc_cli.tuning.jobs import Job, Outcome
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.workers import Worker, WorkerName, forget_search, run_job

_CONNECT_SECONDS = 10  # how long to wait for the scheduler
_SEND_SECONDS = 2  # how long to wait for a worker that is to receive a sample

# Dask pauses a worker at 80% of its memory limit. So the program gets a fixed amount, and the cache
# only one of four equal parts of the rest. The texts and the running trial need the others.
_PROGRAM_BYTES = 512 * 2**20
_MEMORY_PARTS = 4


def fitted_cache(wanted_bytes: int, memory_limit: int | None) -> int:
    """Return the size of cache that a worker with this memory limit, in bytes, can afford."""
    if not memory_limit:
        return wanted_bytes
    spare_bytes = max(memory_limit - _PROGRAM_BYTES, 0)
    return min(wanted_bytes, spare_bytes // _MEMORY_PARTS)


def _connect(address: str) -> Any:
    """Return a client of the scheduler, which must have this machine's version of Dask."""
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS)
        scheduler_version = client.get_versions()["scheduler"]["packages"]["distributed"]
    except (OSError, ValueError) as error:
        raise DataError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Check ",
            Option("scheduler"),
            ".",
        ) from None
    except (TypeError, KeyError, AssertionError):  # its messages have another form than ours
        scheduler_version = "another version"
    if scheduler_version != distributed.__version__:
        raise DataError(
            f"The scheduler at {address} has distributed {scheduler_version}, and this machine "
            f"has {distributed.__version__}. Install the same version on every machine."
        )
    return client


class DaskPool:
    """The workers of a Dask cluster, which may join and leave during the search.

    Attributes:
        client: The connection to the scheduler.
        cache_bytes: The size of cache wanted for each worker.
        search_id: Keeps this search's samples apart from those of others on the same cluster.
    """

    def __init__(self, address: str, cache_bytes: int) -> None:
        """Connect to the scheduler at this address."""
        self._address = address
        self.client = _connect(address)
        self.cache_bytes = cache_bytes
        self.search_id = secrets.token_hex(8)

    def worker_states(self) -> dict[WorkerName, Any]:
        """Ask the scheduler for each worker's state, such as its status and its memory limit."""
        with suppress(OSError, AttributeError):
            if self.client.status == "running":
                identity = self.client.sync(self.client.scheduler.identity, n_workers=-1)
                return dict(identity["workers"])
        raise DataError(
            f"Lost the Dask scheduler at {self._address}. The same command resumes the search."
        )

    def names(self) -> Sequence[WorkerName]:
        """Name the running workers. One that has paused for memory would never start a job."""
        states = self.worker_states()
        running = [name for name, state in states.items() if state["status"] == "running"]
        return sorted(running, key=str)

    def start(self, name: WorkerName) -> Worker:
        """Return a handle on the worker at this address."""
        return DaskWorker(self, name)

    def close(self) -> None:
        """Disconnect, and leave the cluster running."""
        self.client.close()


class DaskWorker:
    """A handle on one Dask worker.

    Dask's own executor does not serve here. It would send a sample through the scheduler, and wait
    for ever on a worker that has gone.
    """

    def __init__(self, pool: DaskPool, name: WorkerName) -> None:
        """Address the pool's worker of this name."""
        self._pool = pool
        self._name = name
        self._task: Any = None

    def submit(self, job: Job, new_sample: Sample | None) -> Future[Outcome | None]:
        """Start a job on this worker, and on no other."""
        future: Future[Outcome | None] = Future()
        try:
            self._task = self._send(job, new_sample)
            self._pool.client.loop.add_callback(_pass_on_result, self._task, future)
        except Exception as error:
            is_gone = isinstance(error, OSError) or self._name not in self._pool.names()
            future.set_exception(BrokenExecutor() if is_gone else error)
        return future

    def stop(self) -> None:
        """Free the worker's cache, which may let a paused worker go on, and abandon its job.

        Dask cannot stop a running task, but nothing waits for it.
        """
        with suppress(DataError, OSError):
            if self._name in self._pool.worker_states():
                self._pool.client.run(
                    forget_search,
                    self._pool.search_id,
                    workers=[self._name],
                    on_error="ignore",
                    callback_timeout=1,
                )
            if self._task is not None:
                self._task.cancel()

    def _send(self, job: Job, new_sample: Sample | None) -> Any:
        """Send the sample, if there is one, and the job. Return Dask's future for it."""
        client = self._pool.client
        cache_bytes = self._pool.cache_bytes
        remote_sample = None
        if new_sample is not None:
            state = self._pool.worker_states()[self._name]
            cache_bytes = fitted_cache(cache_bytes, state["memory_limit"])
            remote_sample = client.scatter(
                new_sample, workers=[self._name], hash=False, timeout=_SEND_SECONDS
            )
        return client.submit(
            run_job,
            self._pool.search_id,
            __version__,
            remote_sample,
            cache_bytes,
            job,
            workers=[self._name],
            pure=False,
        )


async def _pass_on_result(task: Any, future: Future[Outcome | None]) -> None:
    """Wait for Dask's future, and settle the standard one in the same way."""
    with suppress(InvalidStateError):
        try:
            future.set_result(await task)
        except (distributed.KilledWorker, distributed.CancelledError, OSError):
            future.set_exception(BrokenExecutor())
        except Exception as error:
            future.set_exception(error)

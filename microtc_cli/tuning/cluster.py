"""The same workers on an existing Dask cluster. Needs the `cluster` extra."""

import secrets
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import distributed

from microtc_cli import __version__
from microtc_cli.errors import DataError
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.trial import Job, Outcome
from microtc_cli.tuning.workers import Finished, forget, run_job

_CONNECT_SECONDS, _SEND_SECONDS = 10, 2


def fitted_cache(wanted: int, memory_limit: int | None) -> int:
    """Dask pauses a worker at 80% of its limit, and the program, the texts and the running trial need room too."""
    return min(wanted, max(memory_limit - 2**29, 0) // 4) if memory_limit else wanted


async def _fetch(future: Any) -> Any:
    return await future


def _unfit(worker: Hashable, error: Exception) -> DataError:
    return DataError(f"Worker {worker} cannot run trials: {error}. Install this microtc on every machine.")


class ClusterPool:
    def __init__(self, address: str, cache_bytes: int) -> None:
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise DataError(f"Cannot reach a Dask scheduler at {address} ({error}). Check --scheduler.") from None
        self._address, self._cache_bytes, self._search = address, cache_bytes, secrets.token_hex(8)
        self._holds: dict[Hashable, Sample] = {}
        self._busy: dict[Hashable, Any] = {}

    def workers(self) -> Sequence[Hashable]:
        """A worker that has paused for memory would never start a job, so it counts as absent."""
        return sorted(address for address, (status, _) in self._states().items() if status == "running")

    def _states(self) -> dict[str, tuple[str, int | None]]:
        """Each worker's status and memory limit."""
        with suppress(OSError, AttributeError):
            if self._client.status == "running":
                workers = self._client.sync(self._client.scheduler.identity, n_workers=-1)["workers"]
                return {address: (own["status"], own["memory_limit"]) for address, own in workers.items()}
        raise DataError(f"Lost the Dask scheduler at {self._address}. The same command resumes the search.")

    def send(self, worker: Hashable, sample: Sample, job: Job) -> None:
        self._busy[worker] = None
        try:
            data, cache_bytes = None, self._cache_bytes
            if self._holds.get(worker) is not sample:
                cache_bytes = fitted_cache(cache_bytes, self._states().get(str(worker), ("", None))[1])
                data = self._client.scatter(sample, workers=[worker], hash=False, timeout=_SEND_SECONDS)
            arguments = self._search, __version__, data, cache_bytes, job
            self._busy[worker] = self._client.submit(run_job, *arguments, workers=[worker], pure=False)
            self._holds[worker] = sample
        except Exception as error:
            if worker in self.workers() and not isinstance(error, OSError):  # else `receive` reports a death
                raise _unfit(worker, error) from None

    def receive(self) -> Finished:
        if all(self._busy.values()):
            with suppress(TimeoutError, distributed.client.FuturesCancelledError):
                distributed.wait(list(self._busy.values()), timeout=0.5, return_when="FIRST_COMPLETED")
        ready, finished = self.workers(), []
        for worker, future in list(self._busy.items()):
            if future and not future.done() and worker in ready:
                continue
            if (outcome := self._outcome(worker, future)) is None:
                self.abandon(worker)
                self._forget([worker])  # a paused worker may then come back
            self._busy.pop(worker, None)
            finished.append((worker, outcome))
        return finished

    def abandon(self, worker: Hashable) -> None:
        """Dask cannot stop a running task, but nothing waits for it."""
        self._holds.pop(worker, None)
        if future := self._busy.pop(worker):
            future.cancel()

    def _forget(self, workers: Iterable[Hashable]) -> None:
        with suppress(DataError, OSError):
            if present := list(self._states().keys() & set(workers)):
                self._client.run(forget, self._search, workers=present, on_error="ignore", callback_timeout=1)

    def _outcome(self, worker: Hashable, future: Any) -> Outcome | None:
        if not future or future.status not in ("finished", "error"):
            return None
        try:
            # With a time limit, since the worker may die between finishing and handing over.
            outcome: Outcome | None = self._client.sync(_fetch, future, callback_timeout=_CONNECT_SECONDS)
        except (distributed.KilledWorker, distributed.CancelledError, OSError):
            return None
        except Exception as error:
            raise _unfit(worker, error) from None
        return outcome

    def close(self) -> None:
        with suppress(DataError):
            self._forget(self._states())
        self._client.close()

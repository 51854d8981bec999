"""The same workers on an existing Dask cluster. Needs the `cluster` extra."""

import logging
import secrets
import time
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import distributed

from microtc_cli import __version__
from microtc_cli.errors import DataError
from microtc_cli.search.sample import Sample
from microtc_cli.search.trial import Job, Outcome
from microtc_cli.search.workers import Finished, forget, run_job

log = logging.getLogger(__name__)

_CONNECT_SECONDS, _NO_WORKER_SECONDS = 10, 60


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
        give_up = time.monotonic() + _NO_WORKER_SECONDS
        while not (alive := self._alive()):
            log.warning(f"The cluster at {self._address} has no workers. Waiting {_NO_WORKER_SECONDS} s for one.")
            if time.monotonic() > give_up:
                raise DataError(f"The cluster at {self._address} has no workers. Start some, and search again.")
            time.sleep(0.5)
        return alive

    def _alive(self) -> list[str]:
        with suppress(OSError, AttributeError):
            if self._client.status == "running":
                return sorted(self._client.nthreads())
        raise DataError(f"Lost the Dask scheduler at {self._address}. The same command resumes the search.")

    def send(self, worker: Hashable, sample: Sample, job: Job) -> None:
        self._busy[worker] = None
        try:
            data = None
            if self._holds.get(worker) is not sample:
                data = self._client.scatter(sample, workers=[worker], hash=False, timeout=_CONNECT_SECONDS)
            arguments = self._search, __version__, data, self._cache_bytes, job
            self._busy[worker] = self._client.submit(run_job, *arguments, workers=[worker], pure=False)
            self._holds[worker] = sample
        except Exception as error:
            if worker in self._alive() and not isinstance(error, OSError):  # else `receive` reports a death
                raise _unfit(worker, error) from None

    def receive(self) -> Finished:
        if all(self._busy.values()):
            with suppress(TimeoutError, distributed.client.FuturesCancelledError):
                distributed.wait(list(self._busy.values()), timeout=1, return_when="FIRST_COMPLETED")
        alive, finished = self._alive(), []
        for worker, future in list(self._busy.items()):
            if future and not future.done() and worker in alive:
                continue
            del self._busy[worker]
            if (outcome := self._outcome(worker, future)) is None:
                self._holds.pop(worker, None)
            finished.append((worker, outcome))
        return finished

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
        with suppress(DataError, OSError):
            self._client.run(forget, self._search, workers=self._alive(), on_error="ignore")
        self._client.close()

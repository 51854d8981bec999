"""The same workers on an existing Dask cluster. Needs the `cluster` extra."""

import secrets
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, InvalidStateError
from contextlib import suppress
from typing import Any

import distributed

from microtc_cli.errors import DataError
from microtc_cli.tuning.workers import Workers, forget

_CONNECT_SECONDS, _SEND_SECONDS = 10, 2


def fitted_cache(wanted: int, memory_limit: int | None) -> int:
    """Dask pauses a worker at 80% of its limit, and the program, the texts and the running trial need room too."""
    return min(wanted, max(memory_limit - 2**29, 0) // 4) if memory_limit else wanted


class Cluster(Workers):
    def __init__(self, address: str, cache_bytes: int) -> None:
        self._address, self.cache_bytes, self.search = address, cache_bytes, secrets.token_hex(8)
        try:
            self.client = distributed.Client(address, timeout=_CONNECT_SECONDS)
            theirs = self.client.get_versions()["scheduler"]["packages"]["distributed"]
        except (OSError, ValueError) as error:
            raise DataError(
                f"Cannot reach a Dask scheduler at {address} ({error}). Check --scheduler."
            ) from None
        except (TypeError, KeyError, AssertionError):
            theirs = "another version"
        if theirs != distributed.__version__:
            raise DataError(
                f"The scheduler at {address} has distributed {theirs}, and this machine has {distributed.__version__}. "
                "Install the same version on every machine."
            )

    def states(self) -> dict[Hashable, Any]:
        with suppress(OSError, AttributeError):
            if self.client.status == "running":
                return dict(
                    self.client.sync(self.client.scheduler.identity, n_workers=-1)["workers"]
                )
        raise DataError(
            f"Lost the Dask scheduler at {self._address}. The same command resumes the search."
        )

    def names(self) -> Sequence[Hashable]:
        """A worker that has paused for memory would never start a job, so it counts as absent."""
        return sorted(
            (name for name, own in self.states().items() if own["status"] == "running"), key=str
        )

    def start(self, name: Hashable) -> Executor:
        return _Worker(self, name)

    def close(self) -> None:
        self.client.close()


class _Worker(Executor):
    """Dask's own executor would send a sample through the scheduler, and wait for ever on a worker that has gone."""

    def __init__(self, cluster: Cluster, name: Hashable) -> None:
        self._cluster, self._name, self._task = cluster, name, None

    def submit(
        self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any
    ) -> Future[Any]:
        client, future, (search, version, sample, cache_bytes, job) = (
            self._cluster.client,
            Future[Any](),
            arguments,
        )

        async def hand_over(task: Any) -> None:
            with suppress(InvalidStateError):
                try:
                    future.set_result(await task)
                except (distributed.KilledWorker, distributed.CancelledError, OSError):
                    future.set_exception(BrokenExecutor())
                except Exception as error:
                    future.set_exception(error)

        try:
            if sample:
                cache_bytes = fitted_cache(
                    cache_bytes, self._cluster.states()[self._name]["memory_limit"]
                )
                sample = client.scatter(
                    sample, workers=[self._name], hash=False, timeout=_SEND_SECONDS
                )
            sent = search, version, sample, cache_bytes, job
            self._task = client.submit(function, *sent, workers=[self._name], pure=False)
            client.loop.add_callback(hand_over, self._task)
        except Exception as error:
            gone = isinstance(error, OSError) or self._name not in self._cluster.names()
            future.set_exception(BrokenExecutor() if gone else error)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Dask cannot stop a running task, but nothing waits for it. Without its cache a paused worker may go on."""
        with suppress(DataError, OSError):
            if self._name in self._cluster.states():
                self._cluster.client.run(
                    forget,
                    self._cluster.search,
                    workers=[self._name],
                    on_error="ignore",
                    callback_timeout=1,
                )
            if self._task:
                self._task.cancel()

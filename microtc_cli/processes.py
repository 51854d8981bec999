"""Helper processes that never outlive the command."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _follow(parent: int) -> None:
    """Runs first in a child: it leaves Ctrl-C to its parent, and ends when that does, however it dies."""
    from loky import process_executor

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    process_executor._USE_PSUTIL = False  # or loky takes a growing cache for a leak, and replaces the process
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class Helpers:
    """A pool of processes. If one dies, its futures raise `BrokenExecutor`."""

    def __init__(self, size: int) -> None:
        import loky
        from loky.backend import resource_tracker

        resource_tracker.ensure_running()  # starting it would lift the mask in `submit`
        self._pool = loky.ProcessPoolExecutor(size, initializer=_follow, initargs=(os.getpid(),))

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Holds Ctrl-C back, so that a new child cannot meet it before it is ready to ignore it."""
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            future: Future[T] = self._pool.submit(function, *arguments)
            return future
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def close(self) -> None:
        """Does not wait for running work."""
        self._pool.shutdown(kill_workers=True)

"""Helper processes and threads that never outlive the command."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, TypeVar

A = TypeVar("A")
T = TypeVar("T")

_helper = threading.local()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checkpoint() -> None:
    """Call between steps of long work. In a helper thread whose caller has given up, it ends that work."""
    if (abandoned := getattr(_helper, "abandoned", None)) and abandoned.is_set():
        raise CancelledError


def in_threads(function: Callable[[A], T], items: Iterable[A], jobs: int) -> Iterator[T]:
    """Results in order. The kernel releases the interpreter's lock, so threads run side by side, and share counts."""
    abandoned = threading.Event()
    with ThreadPoolExecutor(jobs, initializer=setattr, initargs=(_helper, "abandoned", abandoned)) as pool:
        try:
            yield from pool.map(function, items)
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)


def interruptibly(function: Callable[[], T]) -> T:
    """Runs one long foreign call in a thread that can be left behind, so that Ctrl-C is answered at once."""
    future: Future[T] = Future()

    def call() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future.result()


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

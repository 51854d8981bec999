"""Helper processes and threads that never outlive the command."""

import math
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from importlib import import_module
from typing import Any, Generic, TypeVar

A = TypeVar("A")
T = TypeVar("T")

_helper, _imported = threading.local(), dict[str, Any]()


# Held around what a forked child would wait on for ever: libc's rand(), and a library's first import.
UNFORKED = threading.RLock()
os.register_at_fork(
    before=UNFORKED.acquire, after_in_parent=UNFORKED.release, after_in_child=UNFORKED.release
)


class lazy(Generic[A, T]):
    """`cached_property` without Python 3.11's lock, which all instances share, and a fork may leave held."""

    def __init__(self, function: Callable[[A], T]) -> None:
        self._function = function

    def __get__(self, owner: A, _kind: object = None) -> T:
        value: T = vars(owner).setdefault(self._function.__name__, self._function(owner))
        return value


def late_import(module: str) -> Any:
    """For a library that is slow to load, and that `predict` does not need."""
    if module not in _imported:
        with UNFORKED:
            _imported[module] = import_module(module)
    return _imported[module]


def usable_cores() -> int:
    """Within the process's affinity, and a container's quota."""
    return int(late_import("loky").cpu_count())


def checkpoint() -> None:
    """Call between steps of long work. In a helper thread whose caller has given up, it ends that work."""
    if (abandoned := getattr(_helper, "abandoned", None)) and abandoned.is_set():
        raise CancelledError


def in_threads(
    function: Callable[[A], T], items: Iterable[A], jobs: int, ahead: int = 0
) -> Iterator[T]:
    """Results in order, with all items taken at once, or so many `ahead`. The kernel runs unlocked."""
    if jobs == 1:
        yield from map(function, items)
        return
    abandoned = threading.Event()
    with ThreadPoolExecutor(
        jobs, initializer=setattr, initargs=(_helper, "abandoned", abandoned)
    ) as pool:
        try:
            waiting: deque[Future[T]] = deque()
            for item in items:
                waiting.append(pool.submit(function, item))
                if len(waiting) > (ahead or math.inf):
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)


def in_background(function: Callable[[], T]) -> Future[T]:
    """In a thread that can be left behind, so that Ctrl-C is answered at once, even during a long foreign call."""
    future: Future[T] = Future()

    def call() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future


def _follow(parent: int) -> None:
    """Runs first in a child: it leaves Ctrl-C to its parent, and ends when that does, however it dies."""
    from loky import process_executor

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    process_executor._USE_PSUTIL = (
        False  # or loky takes a growing cache for a leak, and replaces the process
    )
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class Process(Executor):
    """One helper process. If it dies, its futures raise `BrokenExecutor`."""

    def __init__(self) -> None:
        late_import(
            "loky.backend.resource_tracker"
        ).ensure_running()  # starting it would lift the mask in `submit`
        self._pool = late_import("loky").ProcessPoolExecutor(
            1, initializer=_follow, initargs=(os.getpid(),)
        )

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        """Holds Ctrl-C back, so that a new child cannot meet it before it is ready to ignore it."""
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            future: Future[T] = self._pool.submit(function, *arguments, **keywords)
            return future
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Does not wait for running work."""
        self._pool.shutdown(kill_workers=True)

"""Helper threads and processes that never outlive the command, and tools that survive a fork.

A user's program may fork at any moment, as `multiprocessing` does. The child then inherits every
lock in the state that it had, but not the thread that would release it. `FORK_LOCK`, `lazy` and
`late_import` see to it that no such lock is held.
"""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from importlib import import_module
from typing import Any, Generic, TypeVar

from microtc_cli import system

Argument = TypeVar("Argument")
Result = TypeVar("Result")

# A fork waits for this lock. Hold it around anything that takes a lock which a child would wait on
# for ever: libc's rand(), and a library's first import.
FORK_LOCK = threading.RLock()
system.hold_during_fork(FORK_LOCK)

_late_modules: dict[str, Any] = {}

# In a thread of `in_threads`, its attribute `abandoned` is an event that is set when the caller
# wants no more results.
_this_thread = threading.local()


class lazy(Generic[Argument, Result]):
    """A property that is computed when it is first read, and is then kept.

    This is `functools.cached_property` without the lock that it has in Python 3.11, which all
    instances share, and which a fork may leave held. Two threads may both compute the value, but
    both then get the one that was stored first.
    """

    def __init__(self, function: Callable[[Argument], Result]) -> None:
        """Wrap the method that computes the value."""
        self._function = function

    def __get__(self, instance: Argument, _owner: object = None) -> Result:
        """Compute the value, and store it in the instance, where later reads find it directly."""
        computed = self._function(instance)
        stored: Result = vars(instance).setdefault(self._function.__name__, computed)
        return stored


def late_import(module: str) -> Any:
    """Import a library on first use, because it is slow to load and `predict` does not need it."""
    if module not in _late_modules:
        with FORK_LOCK:
            _late_modules[module] = import_module(module)
    return _late_modules[module]


def usable_cores() -> int:
    """Count the cores that this process may use, given its affinity and a container's quota."""
    return int(late_import("loky").cpu_count())


def checkpoint() -> None:
    """End the work of a helper thread whose caller has given up, as after Ctrl-C.

    A thread cannot be stopped from outside, so long work calls this between its steps. Outside the
    threads of `in_threads` it does nothing.

    Raises:
        CancelledError: If nobody waits for this thread's result.
    """
    abandoned = getattr(_this_thread, "abandoned", None)
    if abandoned is not None and abandoned.is_set():
        raise CancelledError


def in_threads(
    function: Callable[[Argument], Result], items: Iterable[Argument], jobs: int, ahead: int = 0
) -> Iterator[Result]:
    """Apply a function to each item in threads, and yield the results in the order of the items.

    Threads pay because the kernel releases the interpreter's lock. If the caller stops early, or
    a call fails, items that have not started are dropped, and the others end at a `checkpoint`.

    Args:
        function: What to call for each item.
        items: Its arguments. They are read in the caller's thread.
        jobs: The number of threads. With 1, the caller's thread does the work.
        ahead: How many items may be read beyond the next result, which bounds the memory that a
            stream takes. With 0, all items are read at once.
    """
    if jobs == 1:
        yield from map(function, items)
        return

    abandoned = threading.Event()

    def prepare_thread() -> None:
        """Let `checkpoint` find the event in a new thread."""
        _this_thread.abandoned = abandoned

    with ThreadPoolExecutor(jobs, initializer=prepare_thread) as pool:
        try:
            pending: deque[Future[Result]] = deque()
            for item in items:
                pending.append(pool.submit(function, item))
                if ahead and len(pending) > ahead:
                    yield system.result_of(pending.popleft())
            while pending:
                yield system.result_of(pending.popleft())
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)


def in_background(function: Callable[[], Result]) -> Future[Result]:
    """Call a function in a daemon thread, and return the future of its result.

    The program can exit without that thread. So a caller who waits for the future answers Ctrl-C
    at once, even while the function is in a long call to C.
    """
    future: Future[Result] = Future()

    def call() -> None:
        """Pass the function's result or error to the future."""
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future


def _exit_when_orphaned(parent_pid: int) -> None:
    """Wait until the parent has ended, however it dies, and then end this process."""
    system.wait_for_parent_to_end(parent_pid)
    os._exit(1)


def _prepare_child(parent_pid: int) -> None:
    """Make a new helper process leave Ctrl-C to its parent, and end when the parent does."""
    from loky import process_executor

    # With psutil, loky takes a growing cache for a memory leak, and replaces the process.
    process_executor._USE_PSUTIL = False
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_when_orphaned, args=(parent_pid,), daemon=True).start()


class Process(Executor):
    """An executor with one helper process. If that dies, its futures raise `BrokenExecutor`."""

    def __init__(self) -> None:
        """Prepare the executor. The process itself starts with the first `submit`."""
        # loky would start its tracker inside `submit`, and doing so unblocks Ctrl-C too early.
        resource_tracker = late_import("loky.backend.resource_tracker")
        resource_tracker.ensure_running()
        loky = late_import("loky")
        self._pool = loky.ProcessPoolExecutor(
            max_workers=1, initializer=_prepare_child, initargs=(os.getpid(),)
        )

    def submit(
        self, function: Callable[..., Result], /, *arguments: Any, **keywords: Any
    ) -> Future[Result]:
        """Have the helper process call a function, as `Executor.submit` does.

        Ctrl-C is blocked meanwhile. A new child inherits the block, and so cannot be interrupted
        before it is ready to ignore the signal.
        """
        with system.interrupts_blocked():
            future: Future[Result] = self._pool.submit(function, *arguments, **keywords)
            return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Kill the helper process. Whatever the arguments say, running work is not waited for."""
        self._pool.shutdown(kill_workers=True)

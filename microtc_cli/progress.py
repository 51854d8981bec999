"""Progress bars: on standard error, only on a terminal, and only in the command's own thread."""

import sys
import threading
from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

shown = threading.Event()  # set by the command line; the library alone is silent


@cache
def _bars() -> Any:
    from tqdm import tqdm

    bars: Any = type("Bar", (tqdm,), {"monitor_interval": 0})  # no helper thread
    bars.set_lock(threading.RLock())  # its own is a semaphore, which a stopped worker would leak
    return bars


def _visible() -> bool:
    return (
        shown.is_set()
        and threading.current_thread() is threading.main_thread()
        and sys.stderr.isatty()
    )


def progress_bar(label: str, unit: str, total: float | None = None, **options: Any) -> Any:
    return _bars()(
        desc=label, unit=f" {unit}", total=total, disable=not _visible(), leave=False, **options
    )


def progress(
    items: Iterable[T], label: str, unit: str = "authors", total: int | None = None
) -> Iterable[T]:
    return progress_bar(label, unit, total, iterable=items) if _visible() else items


def say(text: str) -> None:
    """Prints clear of any bar."""
    (_bars().write if _visible() else print)(text, file=sys.stderr)

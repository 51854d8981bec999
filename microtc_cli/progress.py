"""Progress bars: on standard error, only on a terminal, and only in the command's own process."""

import threading
from collections.abc import Iterable
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")

shown = threading.Event()  # set by the command line; the library alone is silent


class _Bar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # no helper thread


_Bar.set_lock(threading.RLock())  # its own is a semaphore, which a stopped worker would leak


def progress_bar(label: str, unit: str, total: float | None = None, **options: Any) -> "tqdm[Any]":
    visible = shown.is_set() and threading.current_thread() is threading.main_thread()
    return _Bar(desc=label, unit=f" {unit}", total=total, disable=None if visible else True, leave=False, **options)


def progress(items: Iterable[T], label: str, unit: str = "authors", total: int | None = None) -> Iterable[T]:
    return progress_bar(label, unit, total, iterable=items)


def say(text: str, file: Any) -> None:
    """Prints clear of any bar."""
    _Bar.write(text, file)

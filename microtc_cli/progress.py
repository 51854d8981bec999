"""Progress bars: on standard error, only on a terminal, and only in the command's own thread."""

import sys
import threading
from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")

# The command line sets this. Without it there are no bars, so the Python API is silent.
shown = threading.Event()

_DEFAULT_SMOOTHING = 0.3  # tqdm's own


@cache
def _bar_class() -> Any:
    """Return a kind of tqdm bar that leaves nothing behind. tqdm is imported only when needed."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        """A bar without tqdm's monitoring thread."""

        monitor_interval = 0

    # tqdm's own lock is a semaphore between processes, which a stopped worker would leak.
    Bar.set_lock(threading.RLock())
    return Bar


def _bars_are_visible() -> bool:
    """Say whether a bar that is made here and now should be drawn."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    return shown.is_set() and in_main_thread and sys.stderr.isatty()


def progress_bar(
    label: str,
    unit: str,
    total: float | None = None,
    *,
    iterable: Iterable[Any] | None = None,
    smoothing: float = _DEFAULT_SMOOTHING,
    bar_format: str | None = None,
) -> Any:
    """Make a tqdm bar that vanishes when it is closed. Where bars are hidden, it draws nothing.

    Args:
        label: The text before the bar.
        unit: What is counted, in the plural.
        total: The count at which the work is done, if that is known.
        iterable: Items for the bar to yield and count. Without them, call its `update`.
        smoothing: From 0, to show the mean speed so far, to 1, to show the latest speed.
        bar_format: A layout in tqdm's notation, in place of the usual one.
    """
    bar_class = _bar_class()
    return bar_class(
        iterable,
        desc=label,
        unit=f" {unit}",
        total=total,
        smoothing=smoothing,
        bar_format=bar_format,
        disable=not _bars_are_visible(),
        leave=False,
    )


def progress(
    items: Iterable[Item], label: str, unit: str = "authors", total: int | None = None
) -> Iterable[Item]:
    """Return the items, with a bar that advances as they are read, if bars are visible."""
    if not _bars_are_visible():
        return items
    items_with_bar: Iterable[Item] = progress_bar(label, unit, total, iterable=items)
    return items_with_bar


def say(text: str) -> None:
    """Print a line on standard error, clear of any bar."""
    if _bars_are_visible():
        _bar_class().write(text, file=sys.stderr)
    else:
        print(text, file=sys.stderr)

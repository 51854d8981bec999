"""Progress bars: on standard error, and only on a terminal."""

import multiprocessing
import threading
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

tqdm.monitor_interval = 0  # no helper thread
tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a stopped worker would leak


def progress(items: Iterable[T], label: str) -> Iterable[T]:
    """Silent in helper processes, which would draw over each other."""
    disable = True if multiprocessing.parent_process() else None
    return tqdm(items, desc=label, unit=" authors", disable=disable, leave=False)

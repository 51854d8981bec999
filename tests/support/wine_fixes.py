"""Mends what Wine 8 does unlike Windows. `check-windows.sh` has Python run this at each start."""

import _winapi
import os
import time
from functools import partial

TICK_SECONDS = 1 / 64

# Wine lacks this function, and Python copies files in another way without it.
del _winapi.CopyFile2


def in_ticks(clock):
    """Read a clock as coarsely as Windows does."""
    return clock() // TICK_SECONDS * TICK_SECONDS


# Dask reads the clock until it gets the same time five times, which Wine's is too fine for.
time.time = partial(in_ticks, time.time)


def refuse_symlink(*_arguments, **_options):
    """Fail as Windows does for an ordinary user."""
    raise OSError("A required privilege is not held by the client")


# Wine reports success, and makes nothing. The hub's cache would lose its files that way.
os.symlink = refuse_symlink

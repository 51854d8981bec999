"""What differs between operating systems."""

import ctypes
import sys


def release_freed_memory() -> None:
    """Give memory that has been freed back to the system, where the C library would hoard it.

    glibc keeps what a thread has freed for that thread, even after it has ended.
    """
    if sys.platform == "linux":
        malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # musl has none
        if malloc_trim:
            malloc_trim(0)

"""What differs between operating systems. No other module asks which system it runs on."""

import ctypes
import io
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, BinaryIO, TypeVar

if sys.platform != "win32":
    import fcntl

Result = TypeVar("Result")

# The most bytes in a file's name, without its extension. Most file systems allow 255 in all, but
# Windows by default allows only 260 characters in the whole path.
LONGEST_STEM = 100 if sys.platform == "win32" else 250

_NOT_IN_WINDOWS_NAME = re.compile(
    r"""
      [<>:"|?*]
    # The first letter of a device's name. `CON` is the console, and so is `con.xml`.
    | ^(?= (?: CON | CONIN\$ | CONOUT\$ | PRN | AUX | NUL | (?:COM|LPT)[0-9¹²³] ) [ ]* (?:\.|$) ) .
    """,
    re.VERBOSE | re.IGNORECASE,
)

# Parameters of glibc's mallopt.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3

_POLL_SECONDS = 0.2  # shorter than a person would notice

_C_LIBRARY = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
_SEEK_LOCK = threading.Lock()


# The C library


def seed_c_random(seed: int) -> None:
    """Seed C's `rand`. On Windows, that holds only for the calling thread."""
    _C_LIBRARY.srand(ctypes.c_uint(seed))


def keep_freed_memory() -> None:
    """Make glibc keep some freed memory for reuse, and not give it back after each batch."""
    mallopt = getattr(_C_LIBRARY, "mallopt", None)
    if mallopt:
        mallopt(_M_TRIM_THRESHOLD, 2**25)
        mallopt(_M_MMAP_THRESHOLD, 2**24)


def release_freed_memory() -> None:
    """Give memory that has been freed back to the system, where the C library would hoard it.

    glibc keeps what a thread has freed for that thread, even after it has ended.
    """
    malloc_trim = getattr(_C_LIBRARY, "malloc_trim", None)
    if malloc_trim:
        malloc_trim(0)


# Files


def open_without_waiting(path: str, flags: int) -> int:
    """Open a file as an `opener` for `open`. The usual way waits for ever on a named pipe."""
    if sys.platform != "win32":  # Windows has no pipes in its folders
        flags |= os.O_NONBLOCK
    return os.open(path, flags)


def open_snapshot(path: Path) -> IO[bytes]:
    """Open a file for reading, so that it can be replaced meanwhile and still reads as it was.

    Windows cannot replace an open file, so there this opens a temporary copy.
    """
    if sys.platform != "win32":
        return path.open("rb")
    copy = tempfile.TemporaryFile()  # noqa: SIM115 (the caller closes it)
    with path.open("rb") as original:
        shutil.copyfileobj(original, copy)
    copy.flush()
    return copy


def read_at(file: IO[bytes], size: int, offset: int) -> bytes:
    """Read bytes from an offset, undisturbed by other threads or forks that read the same file."""
    if sys.platform != "win32":
        return os.pread(file.fileno(), size, offset)
    with _SEEK_LOCK:
        file.seek(offset)
        return file.read(size)


def mark_in_use(file: BinaryIO) -> None:
    """Keep `remove_unless_in_use` from removing a file, until it is closed or its process ends."""
    if sys.platform != "win32":  # Windows removes no file that is open
        with suppress(OSError):  # not every file system has locks
            fcntl.flock(file, fcntl.LOCK_EX)


def remove_unless_in_use(path: Path) -> None:
    """Remove a file, unless `mark_in_use` protects it or it cannot be removed."""
    with suppress(OSError):
        if sys.platform == "win32":
            path.unlink()
        else:
            with path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)  # fails while it is in use
                path.unlink()


def move_into_place(file: BinaryIO, target: Path) -> None:
    """Rename a file that is open and flushed, in one step. This may close it.

    Except on Windows, a file that is replaced passes on its permissions.
    """
    source = Path(file.name)
    if sys.platform == "win32":
        file.close()  # Windows renames no file that is open
        try:
            source.replace(target)
        except PermissionError as error:
            error.strerror = "it is read-only, or open in another program such as Excel"
            raise
    else:
        if target.exists():
            source.chmod(target.stat().st_mode)
        source.replace(target)


def write_through_nameless_file(path: str, content: bytes, *, exists: bool) -> None:
    """Write a file that has no name, and then link it into its folder.

    Raises:
        OSError: If that fails, as it does wherever there are no nameless files.
    """
    if sys.platform != "linux" or not hasattr(os, "O_TMPFILE"):
        raise OSError("this system has no nameless files")
    descriptor = os.open(os.path.dirname(path), os.O_TMPFILE | os.O_WRONLY, 0o666)
    try:
        if os.write(descriptor, content) < len(content):
            raise OSError(f"{path} was only partly written")
        if exists:
            os.unlink(path)
        # Any `src_dir_fd` makes Python call `linkat`, which can follow the link in /proc.
        source = f"/proc/self/fd/{descriptor}"
        os.link(source, path, src_dir_fd=descriptor, follow_symlinks=True)
    finally:
        os.close(descriptor)


def escape_reserved(stem: str, escape: Callable[[re.Match[str]], str]) -> str:
    """Escape each character that this system alone forbids at its place in a file's name."""
    if sys.platform == "win32":
        return _NOT_IN_WINDOWS_NAME.sub(escape, stem)
    return stem


def prefer_utf8(stream: io.TextIOWrapper) -> None:
    """Make a standard stream write UTF-8 on Windows, unless the user has chosen an encoding.

    The console takes UTF-8 anyway. A file or a pipe would get a code page that lacks most scripts.
    """
    if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
        stream.reconfigure(encoding="utf-8", errors=stream.errors)


# Threads and processes


def hold_during_fork(lock: "threading.RLock") -> None:
    """Make each fork wait for a lock, and leave it free in both processes."""
    if sys.platform != "win32":  # Windows cannot fork
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )


def result_of(future: Future[Result]) -> Result:
    """Wait for the result of a future, and answer Ctrl-C meanwhile."""
    if sys.platform == "win32":  # there, Ctrl-C does not end a wait for a lock
        while not future.done():
            wait([future], timeout=_POLL_SECONDS)
    return future.result()


def wait_for_parent_to_end(parent_pid: int) -> None:
    """Return once the process that started this one has ended, however it dies."""
    if sys.platform == "win32":  # there, an orphan keeps its parent's id
        import psutil

        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent_pid).wait()
    else:
        while os.getppid() == parent_pid:
            time.sleep(_POLL_SECONDS)


@contextmanager
def interrupts_blocked() -> Iterator[None]:
    """Hold back Ctrl-C from this thread and the processes that it starts. Windows cannot."""
    if sys.platform == "win32":
        yield
    else:
        previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)

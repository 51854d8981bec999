"""Skipping the tests that need what some operating systems lack."""

import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

IS_WINDOWS = sys.platform == "win32"
FILE_NAMES_IGNORE_CASE = sys.platform in ("darwin", "win32")

needs_fork = pytest.mark.skipif(IS_WINDOWS, reason="Windows cannot fork")
needs_signals = pytest.mark.skipif(IS_WINDOWS, reason="Windows cannot send this signal")
needs_file_size_limit = pytest.mark.skipif(IS_WINDOWS, reason="Windows cannot limit a file's size")
needs_memory_limit = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux enforces a limit on the address space"
)
needs_nameless_files = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux has nameless files"
)
only_on_windows = pytest.mark.skipif(not IS_WINDOWS, reason="the rule holds only on Windows")


@cache
def can_make_symlinks():
    """Tell whether symbolic links can be made. On Windows, that takes a privilege."""
    with TemporaryDirectory() as folder:
        link = Path(folder, "link")
        with suppress(OSError):
            link.symlink_to("target")
        return link.is_symlink()


def make_symlink(link, target):
    """Make a symbolic link, or skip the test on a Windows that does not allow one."""
    if IS_WINDOWS and not can_make_symlinks():
        pytest.skip("symbolic links cannot be made here")
    link = Path(link)
    link.symlink_to(target, target_is_directory=(link.parent / target).is_dir())

"""Keeping BLAS to one thread while small problems are solved.

A calibrator takes thousands of tiny steps of linear algebra. BLAS hands each to its threads, and
on a busy machine waiting for them makes training twenty times as slow. The command limits BLAS as
it starts. Inside a user's program, the limit lasts only as long as the work does.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from microtc_cli.processes import FORK_LOCK, late_import

# One entry for each caller inside `one_blas_thread`. The first knows the user's own setting.
_limits: list[Any] = []


@cache
def _controller() -> Any:
    """Find the BLAS libraries once, after scipy has loaded its own."""
    late_import("scipy.optimize")
    return late_import("threadpoolctl").ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread, until the last of any concurrent callers has finished."""
    with FORK_LOCK:
        _limits.append(_controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with FORK_LOCK:
            _limits.pop().restore_original_limits()

"""Running independent parts of a benchmark side by side."""

from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from harness import make_parser
from threadpoolctl import threadpool_limits

N_WORKERS = 2  # the cores of the machine behind docs/results.md

# A check takes the folder of corpora, and returns a table to print.
Check = Callable[[Path], str]


def _use_one_thread() -> None:
    """Keep the numerical libraries of this process to one thread."""
    threadpool_limits(1)


def worker_pool() -> ProcessPoolExecutor:
    """Return a pool of processes that each use one core."""
    return ProcessPoolExecutor(N_WORKERS, initializer=_use_one_thread)


def run_checks(description: str | None, checks: Mapping[str, Check]) -> None:
    """Run the checks that the command line names, and print their tables in order."""
    parser = make_parser(description)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--check", action="append", choices=checks, help="default: all")
    options = parser.parse_args()

    names = options.check or list(checks)
    with worker_pool() as pool:
        futures = [pool.submit(checks[name], options.data) for name in names]
        for future in futures:
            print(future.result(), end="\n\n", flush=True)

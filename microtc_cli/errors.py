"""Errors that a user can mend. The command line prints them without a traceback."""

from collections.abc import Iterable


class DataError(Exception):
    """Bad data, or work only partly done: exit code 1."""


class UsageError(DataError):
    """Options that cannot work together: exit code 2."""


def some(names: Iterable[object], most: int = 10) -> str:
    """The first few names, and how many more there are."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def itemise(heading: str, lines: Iterable[str]) -> str:
    return "\n  ".join([heading, *lines])


def missing_extra(option: str, extra: str) -> DataError:
    return DataError(f'{option} needs the {extra} extra. In the project\'s folder, run: pip install ".[{extra}]"')

"""Errors that a user can mend. The command line prints them without a traceback."""

from collections.abc import Iterable

# Marks a warning that many files may raise. The command line prints the first from each place, and counts the rest.
ALIKE = {"alike": True}


class DataError(ValueError):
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


def by_cause(faults: Iterable[tuple[str, str]]) -> list[str]:
    """One line for each cause, from places and their causes. A detail in brackets makes no new cause."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for place, cause in faults:
        groups.setdefault(cause.partition(" (")[0], []).append((place, cause))
    return [
        f"{group[0][0]}: {group[0][1]}"
        if len(group) == 1
        else f"{len(group)} times {group[0][1]}: {some((place for place, _ in group), 20)}"
        for group in groups.values()
    ]

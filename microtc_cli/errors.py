"""Errors and warnings for users. They are written with the command line's options, and Python shows keywords."""

import logging
import re
from collections.abc import Iterable
from importlib import import_module
from typing import Any, NamedTuple

log = logging.getLogger("microtc_cli")

_SWITCHES = "no-id|keep-na|adapt|shares|submission"
_VALUED = (
    "id|text|trait|numeric|categorical|truth|lang|folders|encoding|edition|columns|split|group|by|score|prior|"
    "folds|fraction|seed|jobs|scheduler|protocol|cache-mb|time-budget"
)
_OPTION = re.compile(rf"(?<![\w'\"/-])--(?:({_SWITCHES})|({_VALUED})(?:=([\w.,-]*\w))?)(?![\w-])")


def as_options(text: str) -> str:
    """A message has `--numeric=age`, where the command line shows `--numeric age`."""
    return _OPTION.sub(lambda option: option[0].replace("=", " "), text)


def as_keywords(text: str) -> str:
    def keyword(option: re.Match[str]) -> str:
        value = "True" if option[1] else f'"{option[3]}"' if option[3] else ""
        return f"{(option[1] or option[2]).replace('-', '_')}={value}"

    return _OPTION.sub(keyword, text)


class DataError(ValueError):
    """Bad data, or work only partly done: exit code 1."""

    @property
    def text(self) -> str:
        """As it was written."""
        return str(self.args[0])

    def __str__(self) -> str:
        return as_keywords(self.text)


class UsageError(DataError):
    """Options that cannot work together: exit code 2."""


class Problem(NamedTuple):
    """Why an author cannot be used, or a file of a run."""

    source: str
    cause: str
    id: str = ""
    lang: str | None = None


def warn(text: str, alike: bool = False) -> None:
    """Many files may raise a warning that is `alike`. The command line prints the first, and counts the rest."""
    log.warning(as_keywords(text), extra={"text": text, "alike": alike}, stacklevel=2)


def some(names: Iterable[object], most: int = 10) -> str:
    """The first few names, and how many more there are."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def itemise(heading: str, lines: Iterable[str]) -> str:
    return "\n  ".join([heading, *lines])


def optional(module: str, purpose: str, extra: str) -> Any:
    """Imports a module that needs one of the extras."""
    try:
        return import_module(module)
    except ImportError:
        raise DataError(
            f'{purpose} needs the {extra} extra. In the project\'s folder, run: pip install ".[{extra}]"'
        ) from None


def by_cause(problems: Iterable[Problem]) -> list[str]:
    """One line for each cause. A detail in brackets makes no new cause."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for place, cause, *_ in problems:
        groups.setdefault(cause.partition(" (")[0], []).append((place, cause))
    return [
        f"{group[0][0]}: {group[0][1]}"
        if len(group) == 1
        else f"{len(group)} times {group[0][1]}: {some((place for place, _ in group), 20)}"
        for group in groups.values()
    ]

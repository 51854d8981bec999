"""Errors and warnings for users.

A message often tells the user which option to give. The command line spells an option as
`--numeric age`, and Python as `numeric="age"`. So a message is made of parts, and an option is a
part of its own:

    raise UsageError(f"There is no column {name!r}. Check ", Option("text"), ".")
"""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple, Self

log = logging.getLogger("microtc_cli")


@dataclass(frozen=True)
class Option:
    """An option that a message names.

    Attributes:
        name: The Python keyword, such as `no_id`.
        value: The value to advise, True for a switch, or None to name the option alone.
    """

    name: str
    value: str | bool | None = None

    def for_command_line(self) -> str:
        """Spell the option as in `--numeric age`."""
        flag = "--" + self.name.replace("_", "-")
        if isinstance(self.value, str):
            return f"{flag} {self.value}"
        return flag

    def for_python(self) -> str:
        """Spell the option as in `numeric="age"`."""
        if self.value is None:
            return f"{self.name}="
        if isinstance(self.value, str):
            return f'{self.name}="{self.value}"'
        return f"{self.name}={self.value}"


class Message(str):
    """A text that may name options. As a string, it spells them for Python.

    To put one message inside another, pass it as a part. An f-string would keep only its text.
    """

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Self:
        """Join texts, options and other messages."""
        flat: list[str | Option] = []
        for part in parts:
            if isinstance(part, Message):
                flat.extend(part.parts)
            else:
                flat.append(part)
        texts = [part.for_python() if isinstance(part, Option) else part for part in flat]
        message = super().__new__(cls, "".join(texts))
        message.parts = tuple(flat)
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        """Keep the parts when a worker process sends a message back."""
        return Message, self.parts

    def for_command_line(self) -> str:
        """Return the text with its options spelled for the command line."""
        texts = [
            part.for_command_line() if isinstance(part, Option) else part for part in self.parts
        ]
        return "".join(texts)


class DataError(ValueError):
    """The data is bad, or the work was only partly done. The command exits with code 1.

    Attributes:
        message: What went wrong, and what to do about it.
    """

    def __init__(self, *parts: str | Option) -> None:
        """Make the message from texts, options and other messages."""
        self.message = Message(*parts)
        super().__init__(self.message)

    @property
    def options(self) -> list[Option]:
        """The options that the message names."""
        return [part for part in self.message.parts if isinstance(part, Option)]


class UsageError(DataError):
    """An option is wrong, or cannot work with another. The command exits with code 2."""


class Problem(NamedTuple):
    """Why an author, or a file of a run, could not be used.

    Attributes:
        source: The file or the id to look at.
        cause: What is wrong. It may be a `Message`.
        id: The author's id, if it is known.
        lang: The author's language, if it is known.
    """

    source: str
    cause: str
    id: str = ""
    lang: str | None = None


def warn(*parts: str | Option, per_file: bool = False) -> None:
    """Log a warning for the user.

    Args:
        parts: The texts and options of the message.
        per_file: Whether many files may each raise this warning. The command line then prints
            the first and counts the rest.
    """
    log.warning(Message(*parts), extra={"per_file": per_file}, stacklevel=2)


def inform(*parts: str | Option) -> None:
    """Log something that the user should know, and that is not a fault."""
    log.info(Message(*parts), stacklevel=2)


def abridged(names: Iterable[object], limit: int = 10) -> str:
    """List the first few names, and say how many more there are."""
    texts = [str(name) for name in names]
    listed = ", ".join(texts[:limit])
    if len(texts) > limit:
        return f"{listed} and {len(texts) - limit} more"
    return listed


def itemise(heading: str, lines: Iterable[str]) -> Message:
    """Put indented lines under a heading. The heading and each line may be a `Message`."""
    parts = [heading]
    for line in lines:
        parts += ["\n  ", line]
    return Message(*parts)


def group_by_cause(problems: Iterable[Problem]) -> list[Message]:
    """Describe problems in one line for each cause. Details in brackets make no new cause."""
    problems_by_cause: dict[str, list[Problem]] = {}
    for problem in problems:
        general_cause = problem.cause.partition(" (")[0]
        problems_by_cause.setdefault(general_cause, []).append(problem)

    lines = []
    for group in problems_by_cause.values():
        first = group[0]
        if len(group) == 1:
            lines.append(Message(f"{first.source}: ", first.cause))
        else:
            sources = abridged((problem.source for problem in group), 20)
            lines.append(Message(f"{len(group)} times ", first.cause, f": {sources}"))
    return lines


def import_extra(module: str, purpose: str, extra: str) -> Any:
    """Import a module that an optional extra installs, or tell the user how to install it."""
    try:
        return import_module(module)
    except ImportError:
        raise DataError(
            f"{purpose} needs the {extra} extra. "
            f'In the project\'s folder, run: pip install ".[{extra}]"'
        ) from None

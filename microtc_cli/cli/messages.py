"""Showing the library's warnings and errors on a terminal."""

import io
import logging
import sys
from collections import defaultdict

import click

from microtc_cli import progress
from microtc_cli.errors import Message, log
from microtc_cli.system import prefer_utf8
from microtc_cli.tabular import printable


def for_terminal(message: str) -> str:
    """Spell a message's options for the command line, and escape whatever steers a terminal."""
    lines = Message(message).for_command_line().split("\n")
    return "\n".join(printable(line) for line in lines)


def escape_unencodable_output() -> None:
    """Print a backslash escape for each character that the terminal's encoding lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            prefer_utf8(stream)
            stream.reconfigure(errors="backslashreplace")


def print_log_messages(context: click.Context) -> None:
    """Send the library's log to standard error, until the command ends."""
    handler = _MessagePrinter()
    log.handlers = [handler]
    log.propagate = False
    log.setLevel(logging.INFO)
    context.call_on_close(handler.print_counts)


class _MessagePrinter(logging.Handler):
    """Prints each message once. Of a warning that many files raise, it prints only the first."""

    def __init__(self) -> None:
        """Start with nothing printed."""
        super().__init__()
        self._seen: set[str] = set()
        # Warnings are of one kind if the same line of code raised them.
        self._per_file_warnings: dict[tuple[str, int], list[str]] = defaultdict(list)

    def emit(self, record: logging.LogRecord) -> None:
        """Print a message, unless it or one of its kind has been printed."""
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        text = prefix + for_terminal(record.msg)
        if text in self._seen:
            return
        self._seen.add(text)

        if getattr(record, "per_file", False):
            of_its_kind = self._per_file_warnings[record.pathname, record.lineno]
            of_its_kind.append(text)
            if len(of_its_kind) > 1:
                return
        progress.say(text)

    def print_counts(self) -> None:
        """Say how many more files raised each warning that was held back."""
        for first, *others in self._per_file_warnings.values():
            if others:
                click.echo(f"{first} The same goes for {len(others)} more file(s).", err=True)

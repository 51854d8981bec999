"""The `microtc` command. Subcommands import the library when they run, so that --help stays instant."""

import ctypes
import gc
import logging
import os
import signal
import sys
from typing import Any

import click

from microtc_cli import __version__, progress
from microtc_cli.cli.cv import cv
from microtc_cli.cli.evaluate import evaluate
from microtc_cli.cli.explain import explain
from microtc_cli.cli.info import info
from microtc_cli.cli.predict import predict
from microtc_cli.cli.search import search
from microtc_cli.cli.train import train
from microtc_cli.errors import DataError, Message, UsageError
from microtc_cli.tabular import printable

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


def _shown(message: str) -> str:
    return "\n".join(map(printable, Message(message).for_command_line().split("\n")))


class _Messages(logging.Handler):
    """Prints each message once, to standard error. Of warnings that many files raise, it counts all but the first."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: set[str] = set()
        self._alike: dict[tuple[str, int], list[str]] = {}

    def emit(self, record: logging.LogRecord) -> None:
        start = "Warning: " if record.levelno >= logging.WARNING else ""
        text = start + _shown(record.msg)
        if text in self._seen:
            return
        self._seen.add(text)
        alike = (
            self._alike.setdefault((record.pathname, record.lineno), [])
            if getattr(record, "per_file", False)
            else []
        )
        alike.append(text)
        if len(alike) == 1:
            progress.say(text)

    def sum_up(self) -> None:
        for first, *others in self._alike.values():
            if others:
                click.echo(f"{first} The same goes for {len(others)} more file(s).", err=True)


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise click.UsageError(_shown(error.message)) from None
        except DataError as error:
            raise click.ClickException(_shown(error.message)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            advice = "Check the path, its permissions and the free space."
            raise click.ClickException(f"{printable(cause)}. {advice}") from None
        except MemoryError:
            raise click.ClickException(
                "Out of memory. Use fewer --jobs, less text, or in training fewer tokenizers."
            ) from None


@click.group(
    cls=_Group,
    commands=[train, predict, evaluate, cv, search, explain, info],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="microtc")
def main() -> None:
    """Profile authors from their posts: gender, language variety, age.

    \b
    Examples:
      microtc search -i training/ -o config.toml --time-budget 10m
      microtc train -i training/ -o model.microtc -c config.toml
      microtc predict -i test/ -o run/ -m model.microtc
      microtc evaluate -i run/ -t test/
      microtc cv -i posts.csv --trait gender
      microtc explain -i posts.csv -m model.microtc
      microtc info -m model.microtc
    """
    progress.shown.set()
    # Set before numpy loads. TIRA shows every core but grants one, and we start our own threads.
    os.environ.update(
        dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    )
    gc.set_threshold(50_000)  # reading makes many objects, and no cycles
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        (
            mallopt(_TRIM_THRESHOLD, 2**25),
            mallopt(_MMAP_THRESHOLD, 2**24),
        )  # or each batch gets its memory anew
    sys.setswitchinterval(0.0002)  # a thread has little to do between two calls of the kernel
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    logger = logging.getLogger("microtc_cli")
    logger.handlers, logger.propagate = [messages := _Messages()], False
    click.get_current_context().call_on_close(messages.sum_up)
    logger.setLevel(logging.INFO)

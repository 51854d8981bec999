"""The `microtc` command.

Each subcommand reads, calls the API, writes and prints. It imports the library only when it runs,
so that `--help` loads no numpy and answers at once.
"""

import gc
import os
import signal
import sys
from typing import Any

import click

from microtc_cli import __version__, progress, system
from microtc_cli.cli.cv import cv
from microtc_cli.cli.evaluate import evaluate
from microtc_cli.cli.explain import explain
from microtc_cli.cli.info import info
from microtc_cli.cli.messages import escape_unencodable_output, for_terminal, print_log_messages
from microtc_cli.cli.predict import predict
from microtc_cli.cli.sample import sample
from microtc_cli.cli.search import search
from microtc_cli.cli.shares import shares
from microtc_cli.cli.train import train
from microtc_cli.errors import DataError, UsageError
from microtc_cli.tabular import printable


class _Group(click.Group):
    """The group of all commands. It gives each kind of error its message and exit code."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """List the commands in the order in which they are used, and not by name."""
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Prepare the output, before `--help` or any command prints, and read the arguments."""
        escape_unencodable_output()
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command."""
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise click.UsageError(for_terminal(error.message)) from None
        except DataError as error:
            raise click.ClickException(for_terminal(error.message)) from None
        except BrokenPipeError:
            raise  # click ends quietly on this one, as `microtc ... | head` needs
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
    commands=[train, predict, evaluate, cv, search, sample, shares, explain, info],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="""\b
Examples:
  microtc train -i posts.csv -o model.microtc --trait gender
  microtc predict -i new-posts.csv -o run.csv -m model.microtc
  microtc evaluate -i run.csv -t labelled-posts.csv
  microtc cv -i posts.csv --trait gender
  microtc search -i posts.csv -o config.toml --trait gender --time-budget 10m
  microtc sample -i posts.csv -o sheet.csv --size 150 --trait gender
  microtc shares -i posts.csv -t sheet.csv
  microtc explain -i posts.csv -m model.microtc
  microtc info -m model.microtc""",
)
@click.version_option(__version__, prog_name="microtc")
def main() -> None:
    """Learn to tell traits of authors, such as gender, age or dialect, from their posts.

    Start with `train`, on a CSV file that has a column of posts and a column of labels. Run
    `microtc COMMAND --help` to see a command's options.
    """
    _tune_process()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    progress.shown.set()
    print_log_messages(click.get_current_context())


def _tune_process() -> None:
    """Make the settings for speed that a command may make, and that a library must not."""
    # These must be set before numpy loads. TIRA shows every core but grants one, and we start our
    # own threads.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"

    gc.set_threshold(50_000)  # reading makes many objects, and no cycles
    sys.setswitchinterval(0.0002)  # a thread has little to do between two calls of the kernel
    system.keep_freed_memory()

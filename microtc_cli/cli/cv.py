from pathlib import Path
from typing import Any

import click

from microtc_cli.cli import options, results
from microtc_cli.formats.selection import Selection
from microtc_cli.processes import usable_cores


@click.command(short_help="Cross-validate configs on the same folds.")
@options.labelled_corpus
@click.option(
    "-c",
    "--config",
    "configs",
    type=options.PATH,
    multiple=True,
    metavar="CONFIG.toml",
    help="Repeat it to compare configs. Without it: the default recipe.",
)
@click.option("--folds", type=click.IntRange(2), default=5, show_default=True, metavar="N", help="Folds.")
@click.option("--repeats", type=options.COUNT, default=1, show_default=True, metavar="N", help="Sets of folds.")
@click.option("--ablate", is_flag=True, help="Add the config with each setting or member changed in turn.")
@click.option(
    "--jobs", type=options.COUNT, default=usable_cores, metavar="N", help="Threads. Default: all usable cores."
)
@click.option("-o", "--output", type=options.PATH, metavar="FOLDER", help="Keep the out-of-fold answers here, as runs.")
@results.showing
@options.selecting()
@options.seed
def cv(
    corpus: Path, configs: tuple[Path, ...], output: Path | None, selection: Selection, outputs: Any, **chosen: Any
) -> object:
    """Cross-validate one config or several, with everything fitted inside each fold, and score them as runs.

    \b
    Example:
      microtc cv -i posts.csv --trait gender -c mine.toml -c other.toml
    """
    from microtc_cli.commands import cv as command

    return command.cv(corpus, configs, selection, command.Settings(**chosen), output, outputs)

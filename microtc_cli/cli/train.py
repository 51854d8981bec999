from pathlib import Path

import click

from microtc_cli.cli import options
from microtc_cli.formats.selection import Selection


@click.command(short_help="Train one model for every language and trait.")
@options.labelled_corpus
@click.option("-o", "--output", type=options.PATH, required=True, metavar="MODEL", help="Model file to write.")
@click.option(
    "-c", "--config", type=options.PATH, metavar="CONFIG.toml", help="Config. Without it: the default recipe."
)
@click.option(
    "--jobs",
    type=options.COUNT,
    default=1,
    show_default=True,
    metavar="N",
    help="Processes, for languages and traits side by side.",
)
@options.selecting()
@options.seed
def train(corpus: Path, output: Path, config: Path | None, jobs: int, selection: Selection, seed: int) -> None:
    """Train a classifier for every language and trait, into one model file.

    \b
    Example:
      microtc train -i training/ -o model.microtc -c config.toml
    """
    from microtc_cli.commands import train as command

    plan = command.prepare(corpus, output, selection, config)
    click.echo(plan)
    command.train(plan, output, seed, jobs)
    click.echo(f"Wrote {output}")

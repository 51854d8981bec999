from pathlib import Path

import click

from microtc_cli.cli import options
from microtc_cli.formats.selection import Selection


@click.command(short_help="Train one model for every language and trait.")
@options.labelled_corpus
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    required=True,
    metavar="MODEL",
    help="Model file to write, or a folder to put model.microtc in.",
)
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
@click.option("--no-estimate", is_flag=True, help="Save time by leaving out the cross-validated estimate.")
@options.selecting()
@options.seed
def train(
    corpus: Path, output: Path, config: Path | None, jobs: int, no_estimate: bool, selection: Selection, seed: int
) -> None:
    """Train a classifier for every language and trait, into one model file.

    \b
    Example:
      microtc train -i training/ -o model.microtc -c config.toml
    """
    from microtc_cli.commands import train as command
    from microtc_cli.evaluation.estimates import describe
    from microtc_cli.formats.modelfile import model_file

    plan = command.prepare(corpus, output, selection, config)
    click.echo(plan)
    estimates = command.train(plan, output, seed, jobs, not no_estimate)
    click.echo(f"Wrote {model_file(output)}")
    if estimates:
        click.echo(f"\n{describe(estimates)}")

from pathlib import Path

import click

from microtc_cli.cli import options
from microtc_cli.errors import DataError, itemise


@click.command(short_help="Write one PAN answer for each author.")
@click.option(
    "-i",
    "--input",
    "corpus",
    type=options.PATH,
    required=True,
    envvar="inputDataset",
    show_envvar=True,
    metavar="CORPUS",
    help="Authors to profile.",
)
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    required=True,
    envvar="outputDir",
    show_envvar=True,
    metavar="RUN",
    help="Folder for the answers.",
)
@click.option(
    "-m",
    "--model",
    type=options.PATH,
    default="model.microtc",
    show_default=True,
    envvar="MICROTC_MODEL",
    show_envvar=True,
    metavar="MODEL",
    help="Model file.",
)
@click.option("--scores", type=options.PATH, metavar="FILE.csv", help="Also write each class's decision value.")
@options.edition
def predict(corpus: Path, output: Path, model: Path, scores: Path | None, edition: str | None) -> None:
    """Write one PAN XML answer for each author, in the format of the model's edition or of --edition.

    \b
    Example:
      microtc predict -i test/ -o run/ -m model.microtc
    """
    from microtc_cli.commands import predict as prediction

    result = prediction.predict(corpus, output, model, scores, options.chosen_edition(edition, None))
    for lang, count in result.answered.items():
        click.echo(f"{lang}: {count} answers written to {output}")
    if result.problems:
        raise DataError(itemise("These authors have no answer:", result.problems))

from pathlib import Path

import click

from microtc_cli.cli import options
from microtc_cli.errors import DataError, itemise
from microtc_cli.formats.selection import Selection


@click.command(short_help="Answer for each author, as a table or as PAN XML.")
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
    help="A .csv, .tsv or .jsonl file, or a folder for XML answers.",
)
@options.model
@click.option("--scores", type=options.PATH, metavar="FILE.csv", help="Also write each class's score and probability.")
@click.option("--shares", type=options.PATH, metavar="FILE.csv", help="Print and write each class's estimated share.")
@click.option(
    "--prior",
    type=click.Choice(["training", "equal", "estimate"]),
    help="The class shares that answers assume; estimate takes them from this run. Default: the model's.",
)
@options.selecting("langs", "id", "text", "folders", "encoding", "edition")
def predict(
    corpus: Path,
    output: Path,
    model: Path,
    scores: Path | None,
    shares: Path | None,
    prior: str | None,
    selection: Selection,
) -> None:
    """Answer for each author: in a table, or in XML files as the model's edition or --edition has them.

    \b
    Example:
      microtc predict -i test/ -o run/ -m model.microtc
    """
    from microtc_cli.commands import predict as command
    from microtc_cli.commands.profiles import SHARE_COLUMNS
    from microtc_cli.tabular import table

    result = command.predict(corpus, output, model, selection, scores, prior, shares)
    if result.columns:
        click.echo(result.columns)
    for lang, count in result.answered.items():
        click.echo(f"{lang}: {count} answers written to {output}")
    if result.shares:
        click.echo(f"\n{table(SHARE_COLUMNS, result.shares)}")
        click.echo("The share is an estimate, with its 95% interval. On another genre than the training's, it breaks.")
    if result.problems:
        raise DataError(itemise("These authors have no answer:", result.problems))

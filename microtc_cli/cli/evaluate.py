from pathlib import Path
from typing import Any

import click

from microtc_cli.cli import options, results
from microtc_cli.formats.selection import Selection


@click.command(short_help="Score and compare runs, as PAN does.")
@click.option(
    "-i",
    "--input",
    "runs",
    type=options.PATH,
    required=True,
    multiple=True,
    metavar="RUN",
    help="Table or folder of answers. Repeat it to compare runs.",
)
@click.option(
    "-t", "--truth", type=options.PATH, required=True, metavar="TRUTH", help="Truth file, or labelled corpus."
)
@click.option("-o", "--output", type=options.PATH, metavar="FOLDER", help="Write evaluation.prototext here.")
@results.showing
@options.selecting("traits", "numeric", "id", "text", "folders", "encoding", "edition", "columns")
@options.seed
def evaluate(
    runs: tuple[Path, ...], truth: Path, output: Path | None, selection: Selection, seed: int, outputs: Any
) -> object:
    """Score runs against the truth, rank them as their edition of PAN did, and test their differences.

    \b
    Example:
      microtc evaluate -i run/ -i other-run/ -t test/ --report report.html
    """
    from microtc_cli.commands import evaluate as command

    return command.evaluate(runs, truth, selection, seed, output, outputs)

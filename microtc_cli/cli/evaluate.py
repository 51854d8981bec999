import json
from pathlib import Path

import click

from microtc_cli.cli import options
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
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
@click.option("--per-class", is_flag=True, help="Also print each class's scores and confusions.")
@click.option("--report", type=options.PATH, metavar="FILE.html", help="Write a page to look at.")
@options.selecting("traits", "id", "folders", "encoding", "edition", "columns")
@options.seed
def evaluate(
    runs: tuple[Path, ...],
    truth: Path,
    output: Path | None,
    as_json: bool,
    per_class: bool,
    report: Path | None,
    selection: Selection,
    seed: int,
) -> None:
    """Score runs against the truth, rank them by PAN 2016's formula, and test their differences.

    \b
    Example:
      microtc evaluate -i run/ -i other-run/ -t test/ --report report.html
    """
    from microtc_cli.commands import evaluate as command
    from microtc_cli.evaluation.results import plain
    from microtc_cli.evaluation.summary import summarise

    result = command.evaluate(runs, truth, selection, seed, output, report)
    click.echo(json.dumps(plain(result), indent=2) if as_json else summarise(result, per_class))

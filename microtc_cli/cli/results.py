"""The options for showing an evaluation, which `evaluate` and `cv` share."""

import functools
import json
from pathlib import Path
from typing import Any

import click

from microtc_cli.cli import options

_OPTIONS = [
    click.option("--json", "as_json", is_flag=True, help="Print everything as JSON."),
    click.option("--format", "style", type=click.Choice(["text", "csv", "markdown", "latex"]), help="Of the tables."),
    click.option("--errors", type=options.PATH, metavar="FILE.csv", help="List the wrong answers, the surest first."),
    click.option("--per-class", is_flag=True, help="Also print each class's scores and confusions."),
    click.option("--report", type=options.PATH, metavar="FILE.html", help="Write a page to look at."),
]


def showing(command: options.Command) -> options.Command:
    """Hands the command its `outputs`, and prints the result that it returns."""

    @functools.wraps(command)
    def show(
        as_json: bool, style: str | None, errors: Path | None, per_class: bool, report: Path | None, **given: Any
    ) -> None:
        from microtc_cli.commands.evaluate import Outputs
        from microtc_cli.evaluation.results import plain
        from microtc_cli.evaluation.summary import summarise

        if as_json and style:
            raise click.UsageError("--json and --format both say how to print the result. Give one of them.")
        result = command(outputs=Outputs(report, errors), **given)
        click.echo(json.dumps(plain(result), indent=2) if as_json else summarise(result, per_class, style or "text"))

    for option in reversed(_OPTIONS):
        option(show)
    return show

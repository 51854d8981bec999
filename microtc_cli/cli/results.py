"""The options for showing an evaluation, which `evaluate` and `cv` share."""

import functools
import json
from pathlib import Path
from typing import Any

import click

from microtc_cli.cli import options

_OPTIONS = [
    click.option("--json", "as_json", is_flag=True, help="Print everything as JSON."),
    click.option("--per-class", is_flag=True, help="Also print each class's scores and confusions."),
    click.option("--report", type=options.PATH, metavar="FILE.html", help="Write a page to look at."),
]


def showing(command: options.Command) -> options.Command:
    """Hands the command its `outputs`, and prints the result that it returns."""

    @functools.wraps(command)
    def show(as_json: bool, per_class: bool, report: Path | None, **given: Any) -> None:
        from microtc_cli.commands.evaluate import Outputs
        from microtc_cli.evaluation.results import plain
        from microtc_cli.evaluation.summary import summarise

        result = command(outputs=Outputs(report), **given)
        click.echo(json.dumps(plain(result), indent=2) if as_json else summarise(result, per_class))

    for option in reversed(_OPTIONS):
        option(show)
    return show

"""The options for scoring and showing an evaluation, which `evaluate` and `cv` share."""

import functools
import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import click

from microtc_cli.cli import options
from microtc_cli.errors import import_extra
from microtc_cli.files import Output, begins_with, check_outputs, write_text

_OPTIONS = [
    click.option(
        "--score",
        type=options.SCORES,
        help="What ranks and compares runs. Default: the edition's ranking.",
    ),
    click.option(
        "--by",
        multiple=True,
        metavar="COLUMN",
        help="Also score each value of this trait or column, or of `corpus`.",
    ),
    options.as_json,
    click.option(
        "--format",
        "style",
        type=click.Choice(["text", "csv", "markdown", "latex"]),
        help="Of the tables.",
    ),
    click.option(
        "--errors",
        type=options.PATH,
        metavar="FILE.csv",
        help="List the wrong answers, the surest first.",
    ),
    click.option(
        "--per-class", is_flag=True, help="Also print each class's scores and confusions."
    ),
    options.report,
]


def showing(command: options.Function) -> options.Function:
    """Hands the command a `check` for its outputs and inputs, and shows the result that it returns."""

    @functools.wraps(command)
    def show(
        as_json: bool,
        style: str | None,
        errors: Path | None,
        per_class: bool,
        report: Path | None,
        **given: Any,
    ) -> None:
        from microtc_cli.evaluation.results import Mistake
        from microtc_cli.formats.runs import check_table_name, is_own_table, write_table
        from microtc_cli.reports.summary import summarise

        def check(others: Iterable[Output], inputs: Collection[Path | str]) -> None:
            own = (
                (report, begins_with(b"<title>Author profiling")),
                (errors, is_own_table(Mistake._fields)),
            )
            check_outputs([*others, *own], inputs)

        if as_json and style:
            raise click.UsageError(
                "--json and --format both say how to print the result. Give one of them."
            )
        check_table_name(errors)
        page = report and import_extra("microtc_cli.reports.evaluation_page", "--report", "report")
        result = command(check=check, **given)
        if errors:
            write_table(errors, Mistake._fields, result.mistakes())
        if report and page:
            write_text(report, page.render(result))
        click.echo(
            json.dumps(result.to_dict(), indent=2)
            if as_json
            else summarise(result, per_class=per_class, style=style or "text")
        )

    for option in reversed(_OPTIONS):
        option(show)
    return show

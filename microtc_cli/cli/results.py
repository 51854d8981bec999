"""The options for scoring and showing an evaluation, which `evaluate` and `cv` share."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from microtc_cli.cli import options
from microtc_cli.files import Output, begins_with, write_text

if TYPE_CHECKING:
    from microtc_cli.api.evaluation import Evaluation


@dataclass(frozen=True)
class Display:
    """How the user wants an evaluation shown.

    Attributes:
        as_json: Whether to print JSON in place of tables.
        style: The tables' format, or None for text.
        errors: A table to list the wrong answers in.
        per_class: Whether to print each class's scores too.
        report: An HTML page to write.
    """

    as_json: bool
    style: str | None
    errors: Path | None
    per_class: bool
    report: Path | None

    def __post_init__(self) -> None:
        """Refuse, before any long work, what could not be shown."""
        from microtc_cli.formats.runs import check_table_name

        if self.as_json and self.style:
            raise click.UsageError(
                "--json and --format both say how to print the result. Give one of them."
            )
        check_table_name(self.errors)
        if self.report:
            from microtc_cli.api.evaluation import import_page

            import_page()

    @property
    def outputs(self) -> list[Output]:
        """The files that `show` will write, for `check_outputs`."""
        from microtc_cli.evaluation.results import Mistake
        from microtc_cli.formats.runs import earlier_output_test

        return [
            (self.report, begins_with(b"<title>Author profiling")),
            (self.errors, earlier_output_test(Mistake._fields)),
        ]

    def show(self, evaluation: "Evaluation") -> None:
        """Write the files that were asked for, and print the scores."""
        from microtc_cli.evaluation.results import Mistake
        from microtc_cli.formats.runs import write_table
        from microtc_cli.reports.summary import summarise

        if self.errors:
            write_table(self.errors, Mistake._fields, evaluation.mistakes())
        if self.report:
            write_text(self.report, evaluation.to_html())
        if self.as_json:
            # Written piece by piece, as a large confusion matrix has millions of lines.
            json.dump(evaluation.to_dict(), sys.stdout, indent=2)
            click.echo()
        else:
            click.echo(summarise(evaluation, per_class=self.per_class, style=self.style or "text"))


score = click.option(
    "--score",
    type=options.SCORES,
    help="The metric that ranks and compares runs. Default: accuracy, or for a PAN corpus the "
    "formula of its year.",
)
by = click.option(
    "--by",
    multiple=True,
    metavar="COLUMN",
    help="Also score each value of this trait or column apart, as in --by country. With --by "
    "corpus, each pooled corpus is scored apart.",
)
display = options.bundled(
    "display",
    Display,
    {
        "as_json": options.as_json,
        "style": click.option(
            "--format",
            "style",
            type=click.Choice(["text", "csv", "markdown", "latex"]),
            help="The format of the printed tables. Default: text.",
        ),
        "errors": click.option(
            "--errors",
            type=options.PATH,
            metavar="FILE.csv",
            help="Write the wrong answers to this table, those with the highest probability first.",
        ),
        "per_class": click.option(
            "--per-class",
            is_flag=True,
            help="Also print each class's precision, recall and F1, and the confusion matrix.",
        ),
        "report": options.report,
    },
)

"""`microtc shares`."""

import json
from pathlib import Path
from typing import Any

import click

from microtc_cli.cli import options
from microtc_cli.errors import import_extra
from microtc_cli.files import begins_with, check_outputs, write_text
from microtc_cli.formats.options import ReadOptions


@options.command(
    "Measure a population, from a labelled sample.",
    example="microtc shares -i posts.csv -t sheet.csv -m model.microtc --by month",
)
@options.inputs("All the authors of the population. Repeat it to pool several.")
@click.option(
    "-t",
    "--truth",
    "sheet",
    type=options.PATH,
    required=True,
    metavar="SHEET.csv",
    help="The ids and labels of a random sample, such as the sheet from `microtc sample`.",
)
@click.option(
    "-m",
    "--model",
    type=options.PATH,
    metavar="MODEL",
    help="A model whose answers sharpen the figures. By default one is trained on the sample.",
)
@click.option(
    "--run", type=options.PATH, metavar="RUN", help="Any classifier's answers, in place of a model."
)
@click.option(
    "--by", metavar="COLUMN", help="Also give the shares in each group, and their differences."
)
@click.option("--mean", metavar="COLUMN", help="Also give the mean of this number in each class.")
@options.output("FILE.csv", "Write the shares as a table.", required=False)
@options.as_json
@options.report
@options.count("--jobs", 1, "Cores that the model may use.")
@options.reading(without=("numeric", "categorical", "keep_na", "truth", "edition"))
@options.seed
def shares(
    inputs: tuple[Path, ...],
    sheet: Path,
    model: Path | None,
    run: Path | None,
    by: str | None,
    mean: str | None,
    output: Path | None,
    as_json: bool,
    report: Path | None,
    jobs: int,
    read_options: ReadOptions,
    seed: int,
) -> None:
    """Estimate each class's share of a population, with a 95% interval.

    The labels of a small random sample keep the estimate honest, and a classifier's answers for
    everyone make it sharper.
    """
    from microtc_cli.api.population import estimate_shares
    from microtc_cli.api.population_result import SHARES_TABLE_COLUMNS, check_shares_table
    from microtc_cli.formats.folders import input_files
    from microtc_cli.formats.runs import earlier_output_test

    if output:
        check_shares_table(output)
    if report:
        _import_page()
    named_inputs = [path for path in (*inputs, sheet, model, run) if path]
    outputs = [
        (output, earlier_output_test(SHARES_TABLE_COLUMNS)),
        (report, begins_with(b"<title>Shares")),
    ]
    check_outputs(outputs, [file for path in named_inputs for file in input_files(path)])

    result = estimate_shares(
        list(inputs),
        sheet,
        model=model,
        run=run,
        by=by,
        mean=mean,
        trait=read_options.trait,
        multi_label=read_options.multi_label,
        seed=seed,
        jobs=jobs,
        id=read_options.id,
        no_id=read_options.no_id,
        id_from_file=read_options.id_from_file,
        text=read_options.text,
        split=read_options.split,
        columns=read_options.columns,
        lang=read_options.lang,
        folders=read_options.folders,
        encoding=read_options.encoding,
    )

    if output:
        result.write(output)
    if report:
        write_text(report, _import_page().render(result))
    click.echo(json.dumps(result.to_dict(), indent=2) if as_json else result)


def _import_page() -> Any:
    """Import the module of the HTML report, which needs an extra."""
    return import_extra("microtc_cli.reports.population_page", "An HTML report", "report")

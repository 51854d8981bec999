"""`microtc shares`."""

import json
from pathlib import Path

import click

from microtc_cli.cli import options
from microtc_cli.files import begins_with, check_outputs, write_text
from microtc_cli.formats.options import ReadOptions


@options.command(
    "Estimate each class's share of a population.",
    examples=[
        "microtc shares -i posts.csv -t sheet.csv",
        "microtc shares -i posts.csv -t sheet.csv -m model.microtc --by month",
    ],
)
@options.inputs(
    "The posts of the whole population: a table or a folder. Repeat it to pool several corpora."
)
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
    help="A model whose answers narrow the intervals. Without it or --run, one is trained on "
    "the sample.",
)
@click.option(
    "--run",
    type=options.PATH,
    metavar="RUN",
    help="A table of any classifier's answers for the population, to use in place of a model.",
)
@click.option(
    "-c",
    "--config",
    type=options.PATH,
    metavar="CONFIG.toml",
    help="The settings of the model that is trained on the sample. For short English texts, try "
    'a file with the line encoder = "wordllama".',
)
@click.option(
    "--by",
    metavar="COLUMN",
    help="Also estimate the shares for each value of this column, and their differences, as in "
    "--by month.",
)
@click.option(
    "--mean",
    metavar="COLUMN",
    help="Also estimate the mean of this numeric column in each class, as in --mean likes.",
)
@options.output("FILE.csv", "Also write the share estimates to this table.", required=False)
@options.as_json
@options.report
@options.count("--jobs", 1, "The number of cores that the model may use.")
@options.reading(without=("numeric", "categorical", "keep_na", "truth", "edition"))
@options.seed
def shares(
    inputs: tuple[Path, ...],
    sheet: Path,
    model: Path | None,
    run: Path | None,
    config: Path | None,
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

    It needs a random sample that you have labelled, which `sample` draws. A classifier labels
    everyone, and your labels correct its errors. The better the classifier is, the narrower the
    interval.
    """
    from microtc_cli.api.population import estimate_shares
    from microtc_cli.api.population_result import (
        SHARES_TABLE_COLUMNS,
        check_shares_table,
        import_page,
    )
    from microtc_cli.formats.folders import input_files
    from microtc_cli.formats.runs import earlier_output_test

    if output:
        check_shares_table(output)
    if report:
        import_page()  # so that a missing extra shows before the long work
    named_inputs = [path for path in (*inputs, sheet, model, run, config) if path]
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
        config=config,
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
        write_text(report, result.to_html())
    click.echo(json.dumps(result.to_dict(), indent=2) if as_json else result)

from pathlib import Path
from typing import Any

import click

from microtc_cli.cli import options, results
from microtc_cli.files import begins_with, write_text
from microtc_cli.formats.options import ReadOptions


@options.command("Score and compare runs, as PAN does.")
@options.inputs("Table or folder of answers. Repeat it to compare runs.", "RUN")
@click.option(
    "-t",
    "--truth",
    "truths",
    type=options.PATH,
    required=True,
    multiple=True,
    metavar="TRUTH",
    help="Truth file, or labelled corpus. Repeat it to pool.",
)
@options.output("FOLDER", "Write evaluation.prototext here.", required=False)
@results.showing
@options.selecting("lang", "categorical", "truth", "split")
@options.seed
def evaluate(
    inputs: list[Path],
    truths: list[Path],
    output: Path | None,
    selection: ReadOptions,
    check: Any,
    **chosen: Any,
) -> object:
    """Score runs against the truth, rank them as their edition of PAN did, and test their differences.

    \b
    Example:
      microtc evaluate -i run/ -i other-run/ -t test/ --report report.html
    """
    from microtc_cli.api import scoring
    from microtc_cli.api.inputs import grouping_columns, read_truths
    from microtc_cli.formats.folders import input_files
    from microtc_cli.formats.pooling import short_names
    from microtc_cli.formats.runs import read_run

    runs = {
        name: read_run(path, selection)
        for name, path in zip(short_names(inputs), inputs, strict=True)
    }
    truth = read_truths(truths, selection, runs.values(), grouping_columns(by=chosen["by"]))
    paths = {
        name: output / (name if len(runs) > 1 else "") / "evaluation.prototext"
        for name in runs
        if output
    }
    files = [*truth.files, *(file for run in inputs for file in input_files(run))]
    check([(path, begins_with(b"measure")) for path in paths.values()], files)
    result = scoring.evaluate(runs, truth, **chosen)
    for run in result.runs if output else []:
        measures = (
            f'measure{{\n  key: "{key}"\n  value: "{value:.4f}"\n}}\n'
            for key, value in run.measures.items()
        )
        write_text(paths[run.name], "".join(measures))
    return result

"""`microtc predict`."""

from collections import Counter
from pathlib import Path

import click

from microtc_cli.cli import options
from microtc_cli.editions import EDITIONS
from microtc_cli.errors import DataError, abridged, group_by_cause, itemise
from microtc_cli.formats.options import ReadOptions
from microtc_cli.tabular import Table, format_table, printable
from microtc_cli.wording import for_reader, language_prefix, unit_of


@options.command(
    "Label new authors with a trained model.",
    examples=[
        "microtc predict -i new-posts.csv -o run.csv -m model.microtc",
        "microtc predict -i test/ -o run/ -m model.microtc",
    ],
)
@options.inputs(
    "The posts of the authors to label: a table or a folder. Repeat it to pool several corpora.",
    envvar="inputDataset",
)
@options.output(
    "RUN",
    "Where to write the answers: a .csv, .tsv or .jsonl file, or a folder for PAN's XML files.",
    envvar="outputDir",
)
@options.model
@click.option(
    "--submission", is_flag=True, help="Write only the ids and the answers, as shared tasks ask."
)
@click.option(
    "--no-header", is_flag=True, help="Write only the answers, with a line for each input row."
)
@click.option(
    "--scores",
    type=options.PATH,
    metavar="FILE.csv",
    help="Also write every author's score and probability for each class to this table.",
)
@click.option(
    "--shares",
    type=options.PATH,
    metavar="FILE.csv",
    help="Estimate each class's share of these authors, print the share estimates, and write "
    "them to this table.",
)
@click.option(
    "--prior",
    metavar="training|equal|estimate|CLASS=SHARE,...",
    help="How common each class is assumed to be: as in training, all equal, estimated from "
    "these authors, or as you state, as in --prior female=0.3. Default: the model's own "
    "setting.",
)
@click.option(
    "--adapt",
    is_flag=True,
    help="Shift the answers so that the classes get the shares of --prior. Use it for posts of "
    "another genre than the training posts.",
)
@click.option(
    "--no-drift-check",
    is_flag=True,
    help="Do not check whether the posts differ from the training posts. By default the "
    "probabilities are lowered if they do.",
)
@click.option(
    "--calibrate-on",
    type=options.PATH,
    metavar="SHEET.csv",
    help="Refit the model's calibrator, which turns scores into answers and probabilities, on "
    "a labelled sample of this corpus. `microtc sample` draws one.",
)
@click.option(
    "--keep",
    multiple=True,
    metavar="COLUMN",
    help="Copy this column of the input into the answers, as in --keep text. Repeat it for "
    "several columns.",
)
@options.count("--jobs", 1, "The number of cores to use.")
@options.reading(without=("trait", "numeric", "multi_label", "categorical", "keep_na", "truth"))
def predict(
    inputs: tuple[Path, ...],
    output: Path,
    model: Path,
    submission: bool,
    no_header: bool,
    scores: Path | None,
    shares: Path | None,
    prior: str | None,
    adapt: bool,
    no_drift_check: bool,
    calibrate_on: Path | None,
    keep: tuple[str, ...],
    jobs: int,
    read_options: ReadOptions,
) -> None:
    """Label new authors with a trained model.

    The answers are called a run. A table of answers has a row for each author, with the predicted
    class of each trait and its probability. If -o names a folder, each author gets an XML file, as
    the PAN shared tasks ask.
    """
    from microtc_cli.api.predictions import check_run_outputs
    from microtc_cli.api.profiler import Profiler
    from microtc_cli.formats.runs import run_path, write_run, write_table
    from microtc_cli.formats.tables import is_table
    from microtc_cli.model.modelfile import model_file
    from microtc_cli.run_table import SCORE_COLUMNS, SHARE_COLUMNS

    profiler = Profiler.open_file(model)
    sources = [profiler.open(path, read_options) for path in inputs]
    # TIRA hands over a table inside a folder, and wants one back inside a folder.
    input_table = sources[0].table_file if inputs[0].is_dir() or submission else None
    output = run_path(output, input_table, submission, no_header=no_header)
    if keep and (submission or no_header or not is_table(output)):
        raise click.UsageError(
            "--keep needs a table of answers, such as -o run.csv, that is no submission."
        )
    check_run_outputs(
        output,
        sources,
        profiler.manifest,
        EDITIONS.get(read_options.edition or "", profiler.manifest.edition),
        submission=submission,
        no_header=no_header,
        other_inputs=[model_file(model), calibrate_on],
        scores_path=scores,
        shares_path=shares,
    )

    run = profiler.predict(
        sources,
        prior=prior,
        adapt=adapt,
        no_drift_check=no_drift_check,
        calibrate_on=calibrate_on,
        keep=keep,
        shares=bool(shares),
        edition=read_options.edition,
        jobs=jobs,
    )

    unwritten = write_run(output, run, submission, no_header=no_header)
    if scores and len(run):
        write_table(scores, SCORE_COLUMNS, run.score_rows())
    if run.layout.text:
        click.echo(printable(str(run.layout)))
    written = Counter(run.langs) - Counter(problem.lang for problem in unwritten)
    for lang, n_written in written.items():
        prefix = language_prefix(lang) if lang else ""
        click.echo(f"{prefix}{n_written} answers written to {output}")
    if run.trained_on:
        click.echo(
            f"The model seems to have been trained on {len(run.trained_on)} of these {len(run)} "
            f"{unit_of(run.layout)}, since it knows their long posts: "
            f"{printable(abridged(run.trained_on, 3))}. They are answered as usual, but may "
            "flatter its accuracy."
        )
    if shares and run.shares:
        write_table(shares, SHARE_COLUMNS, run.shares)
        table = for_reader(Table(SHARE_COLUMNS, run.shares), unit_of(run.layout))
        click.echo(f"\n{format_table(table.header, table.rows)}")
        if any(estimate.share is not None for estimate in run.shares):
            click.echo("The share is an estimate, and low and high are its 95% interval.")

    problems = [*run.problems, *unwritten]
    if problems:
        raise DataError(itemise("These authors have no answer:", group_by_cause(problems)))

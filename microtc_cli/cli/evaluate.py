"""`microtc evaluate`."""

from collections.abc import Collection, Mapping
from pathlib import Path

import click

from microtc_cli.cli import options, results
from microtc_cli.files import begins_with, check_outputs, write_text
from microtc_cli.formats.options import ReadOptions

_PROTOTEXT = "evaluation.prototext"


@options.command(
    "Score predictions against the true labels.",
    examples=[
        "microtc evaluate -i run.csv -t labelled-posts.csv --per-class",
        "microtc evaluate -i run/ -i other-run/ -t test/ --report report.html",
    ],
)
@options.inputs(
    "A run: the table or folder of answers that `predict` wrote. Repeat it to compare runs.", "RUN"
)
@click.option(
    "-t",
    "--truth",
    "truths",
    type=options.PATH,
    required=True,
    multiple=True,
    metavar="TRUTH",
    help="The true labels: a labelled corpus, or a file of ids and labels. Repeat it to pool "
    "several.",
)
@options.output(
    "FOLDER", f"Write the scores for TIRA to {_PROTOTEXT} in this folder.", required=False
)
@click.option(
    "--no-header",
    is_flag=True,
    help="Read runs that have no header and no ids, with one line of answers for each row of "
    "the truth.",
)
@results.score
@results.by
@results.display
@options.reading(without=("lang", "truth", "split"))
@options.seed
def evaluate(
    inputs: tuple[Path, ...],
    truths: tuple[Path, ...],
    output: Path | None,
    no_header: bool,
    score: str | None,
    by: tuple[str, ...],
    display: results.Display,
    read_options: ReadOptions,
    seed: int,
) -> None:
    """Score predictions against the true labels.

    It prints each trait's score with a 95% interval, beside the random and majority baselines.
    Given several runs, it ranks them and tests whether they differ. A PAN corpus is ranked by the
    formula of its year.
    """
    from microtc_cli.api import scoring
    from microtc_cli.api.inputs import grouping_columns, read_truths
    from microtc_cli.formats.folders import input_files
    from microtc_cli.formats.run_reading import read_run

    paths_by_name = scoring.by_name(inputs, "run")
    if no_header:
        read_options = scoring.by_row(read_options)
    runs = {
        name: read_run(path, read_options, no_header=no_header)
        for name, path in paths_by_name.items()
    }
    truth = read_truths(truths, read_options, runs.values(), grouping_columns(by=by))

    prototext_paths = _prototext_paths(output, runs) if output else {}
    prototexts = [(path, begins_with(b"measure")) for path in prototext_paths.values()]
    run_files = [file for path in inputs for file in input_files(path)]
    check_outputs([*prototexts, *display.outputs], [*truth.files, *run_files])

    evaluation = scoring.evaluate(runs, truth, score=score, by=by, seed=seed)

    if output:
        for run in evaluation.runs:
            write_text(prototext_paths[run.name], _as_prototext(run.measures))
    display.show(evaluation)


def _prototext_paths(folder: Path, run_names: Collection[str]) -> dict[str, Path]:
    """Return where each run's measures go. Several runs get a folder each."""
    if len(run_names) == 1:
        return dict.fromkeys(run_names, folder / _PROTOTEXT)
    return {name: folder / name / _PROTOTEXT for name in run_names}


def _as_prototext(measures: Mapping[str, float]) -> str:
    """Spell measures as TIRA reads them, with one field on each line."""
    return "".join(
        f'measure{{\n  key: "{key}"\n  value: "{value:.4f}"\n}}\n'
        for key, value in measures.items()
    )

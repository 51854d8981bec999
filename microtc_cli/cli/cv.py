"""`microtc cv`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import click

from microtc_cli.cli import options, results
from microtc_cli.errors import inform
from microtc_cli.files import check_outputs
from microtc_cli.formats.options import ReadOptions


@options.command(
    "Measure accuracy by cross-validation, and compare configs.",
    examples=[
        "microtc cv -i posts.csv --trait gender",
        "microtc cv -i posts.csv --trait gender -c mine.toml -c other.toml",
    ],
)
@options.labelled_corpora
@click.option(
    "-c",
    "--config",
    "configs",
    type=options.PATH,
    multiple=True,
    metavar="CONFIG.toml",
    help="A file of settings to test. Repeat it to compare configs. Without it, the default "
    "settings are tested.",
)
@click.option(
    "--folds",
    type=click.IntRange(2),
    metavar="N",
    help="The number of folds. Default: 5, or with --group corpus one for each corpus.",
)
@options.count("--repeats", 1, "How many times to cross-validate, each time with other folds.")
@options.group
@click.option(
    "--ablate",
    is_flag=True,
    help="Also test variants of the config that each change one setting or leave out one "
    "classifier, to show what each contributes.",
)
@options.jobs
@options.output(
    "FOLDER",
    "Write the out-of-fold answers to this folder, as one table for each config and repeat.",
    required=False,
)
@results.score
@results.by
@results.display
@options.reading()
@options.seed
def cv(
    inputs: tuple[Path, ...],
    configs: tuple[Path, ...],
    folds: int | None,
    repeats: int,
    group: str | None,
    ablate: bool,
    jobs: int | None,
    output: Path | None,
    score: str | None,
    by: tuple[str, ...],
    display: results.Display,
    read_options: ReadOptions,
    seed: int,
) -> None:
    """Measure accuracy by cross-validation, and compare configs.

    Use it when you have no separate test set. Each author is labelled by a model that was trained
    without them, and the answers are scored as `evaluate` scores them. All configs are tested on
    the same folds.
    """
    from microtc_cli.api.cross_validation import cross_validate, plan_runs
    from microtc_cli.api.inputs import grouping_columns, read_corpora
    from microtc_cli.formats.runs import earlier_output_test, write_run

    data = read_corpora(inputs, read_options, grouping_columns(group, by))
    run_names = plan_runs(data, configs, ablate=ablate)
    paths_by_run = _run_paths(output, run_names, repeats) if output else {}
    run_outputs = [
        (path, earlier_output_test([])) for paths in paths_by_run.values() for path in paths
    ]
    check_outputs([*run_outputs, *display.outputs], [*configs, *data.files])
    if data.layout.text:
        inform(str(data.layout))

    evaluation = cross_validate(
        data,
        configs,
        folds=folds,
        repeats=repeats,
        group=group,
        ablate=ablate,
        score=score,
        by=by,
        seed=seed,
        jobs=jobs,
    )

    if output:
        for name, paths in paths_by_run.items():
            for answers, path in zip(evaluation.answers[name], paths, strict=True):
                write_run(path, answers)
        runs = [replace(run, path=str(paths_by_run[run.name][0])) for run in evaluation.runs]
        evaluation = replace(evaluation, runs=runs)
    display.show(evaluation)


def _run_paths(folder: Path, run_names: Iterable[str], n_repeats: int) -> dict[str, list[Path]]:
    """Return, for each run, a table's path for each repeat."""
    endings = [""] if n_repeats == 1 else [f"-{repeat}" for repeat in range(1, n_repeats + 1)]
    return {name: [folder / f"{name}{ending}.csv" for ending in endings] for name in run_names}

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from microtc_cli.cli import options, results
from microtc_cli.errors import log
from microtc_cli.formats.options import ReadOptions


@options.command("Cross-validate configs on the same folds.")
@options.labelled_corpora
@click.option(
    "-c",
    "--config",
    "configs",
    type=options.PATH,
    multiple=True,
    metavar="CONFIG.toml",
    help="Repeat it to compare configs.",
)
@click.option(
    "--folds",
    type=click.IntRange(2),
    metavar="N",
    help="Default: 5, or with --group corpus one for each.",
)
@options.count("--repeats", 1, "Sets of folds.")
@options.group
@click.option(
    "--ablate", is_flag=True, help="Add the config with each setting or member changed in turn."
)
@options.jobs
@options.output("FOLDER", "Keep the out-of-fold answers here, as runs.", required=False)
@results.showing
@options.selecting()
@options.seed
def cv(
    inputs: list[Path],
    configs: tuple[Path, ...],
    output: Path | None,
    selection: ReadOptions,
    check: Any,
    **chosen: Any,
) -> object:
    """Cross-validate one config or several, with everything fitted inside each fold, and score them as runs.

    \b
    Example:
      microtc cv -i posts.csv --trait gender -c mine.toml -c other.toml
    """
    from microtc_cli.api import scoring
    from microtc_cli.api.inputs import grouping_columns, read_corpora
    from microtc_cli.formats.runs import is_own_table

    data = read_corpora(inputs, selection, grouping_columns(chosen["group"], chosen["by"]))
    ends = (
        [f"-{repeat}" for repeat in range(1, chosen["repeats"] + 1)]
        if chosen["repeats"] > 1
        else [""]
    )
    names = scoring.plan_runs(data, configs, chosen["ablate"])
    tables = {name: [output / f"{name}{end}.csv" for end in ends] for name in names if output}
    check(
        [(path, is_own_table([])) for paths in tables.values() for path in paths],
        [*configs, *data.files],
    )
    if data.layout.text:
        log.info(str(data.layout))
    result = scoring.cross_validate(data, configs, **chosen)
    for name, paths in tables.items():
        for run, path in zip(result.answers[name], paths, strict=True):
            run.write(path)
    runs = [replace(run, path=str(tables[run.name][0])) if output else run for run in result.runs]
    return replace(result, runs=runs)

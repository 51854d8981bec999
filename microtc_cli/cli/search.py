"""`microtc search`."""

from pathlib import Path

import click

from microtc_cli.cli import options
from microtc_cli.errors import DataError, inform, itemise
from microtc_cli.files import check_outputs
from microtc_cli.formats.options import ReadOptions


@options.command(
    "Search for settings that suit your corpus.",
    examples=[
        "microtc search -i posts.csv -o config.toml --trait gender --max-trials 50",
        "microtc search -i training/ -o config.toml --time-budget 10m",
    ],
)
@options.labelled_corpora
@options.output(
    "CONFIG.toml", "The config to write, for `train -c`. A journal of the trials is kept beside it."
)
@click.option(
    "--space",
    type=options.PATH,
    metavar="SPACE.toml",
    help="A file that lists the values to try for some settings, as in cost = [0.1, 1, 10].",
)
@click.option(
    "--protocol",
    type=click.Choice(["paper"]),
    help="Search with only the algorithm and the settings of the original microTC paper, to "
    "reproduce it.",
)
@options.count(
    "--samples", 32, "How many configs to try before hill climbing starts from the best."
)
@options.count("--folds", 3, "The number of cross-validation folds in each trial.", least=2)
@options.group
@click.option(
    "--fraction",
    type=float,
    metavar="F",
    help="The share of the authors to search on. The others are held out to test the winner. "
    "Default: at most 0.8.",
)
@click.option(
    "--score",
    type=options.SCORES,
    default="accuracy",
    show_default=True,
    help="The metric to maximise. A multi-label trait is always scored by macro-F1.",
)
@click.option(
    "--max-trials",
    type=options.COUNT,
    metavar="N",
    help="The most configs to try for each language and trait.",
)
@click.option(
    "--time-budget",
    metavar="TIME",
    help="A time limit for the whole search, such as 90s, 10m or 1h30m.",
)
@options.jobs
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Run the trials on the Dask cluster whose scheduler has this address.",
)
@options.count("--cache-mb", 1024, "The memory for each worker's cache, in MiB.", least=0)
@options.reading()
@options.seed
def search(
    inputs: tuple[Path, ...],
    output: Path,
    space: Path | None,
    protocol: str | None,
    samples: int,
    folds: int,
    group: str | None,
    fraction: float | None,
    score: str,
    max_trials: int | None,
    time_budget: str | None,
    jobs: int | None,
    scheduler: str | None,
    cache_mb: int,
    read_options: ReadOptions,
    seed: int,
) -> None:
    """Search for settings that suit your corpus, and write them as a config.

    It tries settings of the main SVM, such as its n-grams and their weighting, for each language
    and trait. It then scores the winner and the default on held-out authors. To resume an
    interrupted search, run the same command again.
    """
    from microtc_cli.api import searching
    from microtc_cli.api.inputs import grouping_columns, read_corpora
    from microtc_cli.model.configfile import read_output
    from microtc_cli.tuning.journal import is_journal, journal_path

    data = read_corpora(inputs, read_options, grouping_columns(group))
    journal = journal_path(output)
    # Any file passes as the output here, since `read_output` says better why one is no config.
    check_outputs([(output, lambda path: True), (journal, is_journal)], [space, *data.files])
    incumbent = read_output(output)
    if data.layout.text:
        inform(str(data.layout))

    saved: list[searching.Searched] = []

    def save(result: searching.Searched) -> None:
        saved.append(result)
        result.save(output)

    try:
        final_result = searching.search(
            data,
            incumbent,
            space=space,
            protocol=protocol,
            samples=samples,
            folds=folds,
            fraction=fraction,
            group=group,
            score=score,
            max_trials=max_trials,
            time_budget=time_budget,
            journal=journal,
            jobs=jobs,
            scheduler=scheduler,
            cache_mb=cache_mb,
            seed=seed,
            keep=save,
        )
        save(final_result)
    except KeyboardInterrupt:
        if not saved:
            raise

    result = saved[-1]
    if result.findings:
        click.echo(f"{result.summary}\n")
        replaced = result.replaced(incumbent)
        if replaced:
            click.echo(itemise(f"Replaced in {output}:", replaced))
        click.echo(f"Wrote {output}")
    if result.problems:
        raise DataError(itemise("The search is not complete:", result.problems))

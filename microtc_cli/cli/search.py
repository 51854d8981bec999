from pathlib import Path
from typing import Any

import click

from microtc_cli.cli import options
from microtc_cli.errors import DataError, itemise, log
from microtc_cli.files import check_outputs
from microtc_cli.formats.options import ReadOptions


@options.command("Find a good config for every language and trait.")
@options.labelled_corpora
@options.output("CONFIG.toml", "Config to write. The journal goes beside it.")
@click.option(
    "--space",
    type=options.PATH,
    metavar="SPACE.toml",
    help="Values to try, for the keys that it names.",
)
@click.option(
    "--protocol",
    type=click.Choice(["paper"]),
    help="The paper's algorithm and space, and nothing of ours.",
)
@options.count("--samples", 32, "Configs before the climb.")
@options.count("--folds", 3, "Folds of a trial.", least=2)
@options.group
@click.option(
    "--fraction",
    type=float,
    metavar="F",
    help="Share of the authors to search on; the rest validate. Default: up to 0.8.",
)
@click.option(
    "--score", type=options.SCORES, default="accuracy", show_default=True, help="What to maximise."
)
@click.option(
    "--max-trials",
    type=options.COUNT,
    metavar="N",
    help="Most configs to try, for each language and trait.",
)
@click.option("--time-budget", metavar="TIME", help="For the whole search, as 10m.")
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask cluster.")
@options.count("--cache-mb", 1024, "Memory for each worker's cache, in MiB.", least=0)
@options.selecting()
@options.seed
def search(inputs: list[Path], selection: ReadOptions, output: Path, **chosen: Any) -> None:
    """Search for a good config for every language and trait. The same command resumes an interrupted search.

    \b
    Example:
      microtc search -i training/ -o config.toml --time-budget 10m
    """
    from microtc_cli.api import searching
    from microtc_cli.api.inputs import grouping_columns, read_corpora
    from microtc_cli.model.configfile import read_output
    from microtc_cli.tuning.journal import is_journal, journal_path

    data, kept = read_corpora(inputs, selection, grouping_columns(chosen["group"])), []
    check_outputs(
        [(output, bool), (journal_path(output), is_journal)], [chosen["space"], *data.files]
    )
    before = read_output(output)
    if data.layout.text:
        log.info(str(data.layout))

    def keep(found: searching.Searched) -> None:
        kept.append(found)
        found.save(output)

    try:
        keep(searching.search(data, before, journal=journal_path(output), keep=keep, **chosen))
    except KeyboardInterrupt:
        if not kept:
            raise
    if (result := kept[-1]).findings:
        click.echo(f"{result.summary}\n")
        if replaced := result.replaced(before):
            click.echo(itemise(f"Replaced in {output}:", replaced))
        click.echo(f"Wrote {output}")
    if result.problems:
        raise DataError(itemise("The search is not complete:", result.problems))

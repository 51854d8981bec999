import math
import re
from pathlib import Path
from typing import Any

import click

from microtc_cli.cli import options
from microtc_cli.errors import DataError, itemise
from microtc_cli.formats.selection import Selection
from microtc_cli.processes import usable_cores


def _seconds(_context: click.Context, _option: click.Parameter, value: str | None) -> float:
    if value is None:
        return math.inf
    part, units = r"([0-9]+(?:\.[0-9]+)?)([hms]|$)", {"h": 3600, "m": 60, "s": 1, "": 1}
    seconds = sum(float(number) * units[unit] for number, unit in re.findall(part, value))
    if not re.fullmatch(f"(?:{part})+", value) or not seconds:
        raise click.BadParameter(f"{value!r} is not a time. Write it as 90s, 10m or 1h30m.")
    return seconds


def _fraction(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value <= 1:
        raise click.BadParameter(f"{value} is not above 0 and at most 1.")
    return value


@click.command(short_help="Find a good config for every language and trait.")
@options.labelled_corpus
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    required=True,
    metavar="CONFIG.toml",
    help="Config to write. The journal goes beside it.",
)
@click.option("--space", type=options.PATH, metavar="SPACE.toml", help="Values to try, for the keys that it names.")
@click.option("--protocol", type=click.Choice(["paper"]), help="The paper's algorithm and space, and nothing of ours.")
@click.option(
    "--samples", type=options.COUNT, default=32, show_default=True, metavar="N", help="Configs before the climb."
)
@click.option("--folds", type=click.IntRange(2), default=3, show_default=True, metavar="N", help="Folds of a trial.")
@click.option(
    "--fraction",
    type=float,
    callback=_fraction,
    metavar="F",
    help="Share of the authors to search on; the rest validate. Default: 0.8, at most 2,000 authors; 1 below 100.",
)
@click.option(
    "--score",
    "metric",
    type=click.Choice(["accuracy", "macro-f1", "macro-recall"]),
    default="accuracy",
    show_default=True,
    help="What to maximise.",
)
@click.option("--max-trials", type=options.COUNT, metavar="N", help="Most configs to try, for each language and trait.")
@click.option("--time-budget", "budget", callback=_seconds, metavar="TIME", help="For the whole command, as 10m.")
@click.option(
    "--jobs", type=options.COUNT, default=usable_cores, metavar="N", help="Processes. Default: all usable cores."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask cluster.")
@click.option(
    "--cache-mb",
    type=click.IntRange(0),
    default=1024,
    show_default=True,
    metavar="N",
    help="Memory for each worker's cache, in MiB.",
)
@options.selecting()
@options.seed
def search(
    corpus: Path,
    selection: Selection,
    output: Path,
    protocol: str | None,
    cache_mb: int,
    **chosen: Any,
) -> None:
    """Search for a good config for every language and trait. The same command resumes an interrupted search.

    \b
    Example:
      microtc search -i training/ -o config.toml --time-budget 10m
    """
    from microtc_cli.commands import search as command
    from microtc_cli.tuning.summary import summarise

    settings = command.Settings(paper=protocol == "paper", cache_bytes=cache_mb << 20, **chosen)
    result = command.search(corpus, output, selection, settings)
    if result.findings:
        click.echo(summarise(result.findings, settings.metric, settings.seed) + "\n")
        if result.replaced:
            click.echo(itemise(f"Replaced in {output}:", result.replaced))
        click.echo(f"Wrote {output}")
    if result.problems:
        raise DataError(itemise("The search is not complete:", result.problems))

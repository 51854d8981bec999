"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from microtc_cli.errors import UsageError
from microtc_cli.formats.pan.editions import EDITIONS, Edition

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)

edition = click.option(
    "--edition", type=click.Choice(list(EDITIONS)), metavar="YEAR", help="PAN edition, 2014 to 2022."
)
columns = click.option(
    "--columns", metavar="NAME,...", help="Names of the truth's columns after the id, for a task of your own."
)
seed = click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True, metavar="N", help="Random seed."
)


def training_data(command: F) -> F:
    for option in [
        columns,
        edition,
        click.option("--truth", type=PATH, metavar="FILE", help="Truth file, if it is not beside the authors."),
        click.option("--trait", "traits", multiple=True, help="Only this trait. Repeatable."),
        click.option("--lang", "langs", multiple=True, help="Only this language. Repeatable."),
        click.option("-i", "--input", "corpus", type=PATH, required=True, metavar="CORPUS", help="Labelled corpus."),
    ]:
        command = option(command)
    return command


def chosen_edition(year: str | None, names: str | None) -> Edition | None:
    if year and names is not None:
        raise UsageError("--edition and --columns both say what the truth's columns are. Give one of them.")
    if names is not None:
        return Edition.custom(names.split(","))
    return EDITIONS[year] if year else None

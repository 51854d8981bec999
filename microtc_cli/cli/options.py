"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from microtc_cli.editions import EDITIONS, Edition
from microtc_cli.errors import UsageError
from microtc_cli.formats.selection import Selection, trait_name

Command = Callable[..., Any]

PATH = click.Path(path_type=Path, readable=False)
COUNT = click.IntRange(1)

seed = click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True, metavar="N", help="Random seed."
)
model = click.option(
    "-m",
    "--model",
    type=PATH,
    default="model.microtc",
    show_default=True,
    envvar="MICROTC_MODEL",
    show_envvar=True,
    metavar="MODEL",
    help="Model file, or the folder that `train` wrote it to.",
)
labelled_corpus = click.option(
    "-i", "--input", "corpus", type=PATH, required=True, metavar="CORPUS", help="Labelled folder or table."
)

_SELECTING: dict[str, tuple[list[str], dict[str, Any]]] = {
    "langs": (["--lang"], {"multiple": True, "metavar": "CODE", "help": "Only this language, or a table's language."}),
    "traits": (["--trait"], {"multiple": True, "metavar": "NAME", "help": "A trait, or its column. Repeatable."}),
    "numeric": (["--numeric"], {"multiple": True, "metavar": "NAME", "help": "A trait that is a number. Repeatable."}),
    "categorical": (["--categorical"], {"multiple": True, "metavar": "NAME", "help": "Its numbers name classes."}),
    "truth": (["--truth"], {"type": PATH, "metavar": "FILE", "help": "The labels, if they are not with the authors."}),
    "id": (["--id"], {"metavar": "COLUMN", "help": "A table's column of author ids."}),
    "text": (["--text"], {"metavar": "COLUMN", "help": "A table's column of posts."}),
    "folders": (["--folders"], {"metavar": "TRAIT", "help": "The corpus has a folder for each class of this trait."}),
    "encoding": (["--encoding"], {"metavar": "NAME", "help": "Of tables, text files and truth. Default: UTF-8."}),
    "edition": (["--edition"], {"type": click.Choice(sorted(EDITIONS)), "metavar": "YEAR", "help": "PAN edition."}),
    "columns": (["--columns"], {"metavar": "NAME,...", "help": "The traits of a truth file that has no header."}),
}


def _edition(year: str | None, names: str | None) -> Edition | None:
    if year and names is not None:
        raise UsageError("--edition and --columns both say what the truth's columns are. Give one of them.")
    if names is None:
        return EDITIONS[year] if year else None
    traits = [name.strip().lower() for name in names.split(",")]
    if odd := [name for name in traits if trait_name(name) != name]:
        raise UsageError(
            f"--columns cannot have {odd[0]!r}. Name the columns after the id in letters, digits, _ and -."
        )
    return Edition.custom(traits)


def selecting(*names: str) -> Callable[[Command], Command]:
    """Adds these options, or all of them, and hands them to the command as one `selection`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_selection(**given: Any) -> Any:
            chosen = {name: given.pop(name) for name in names or _SELECTING}
            chosen["edition"] = _edition(chosen.get("edition"), chosen.pop("columns", None))
            return command(selection=Selection(**chosen), **given)

        for name in reversed(names or _SELECTING):
            click.option(*_SELECTING[name][0], name, **_SELECTING[name][1])(with_selection)
        return with_selection

    return decorate

"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from microtc_cli.editions import EDITIONS
from microtc_cli.formats.options import ReadOptions

Function = Callable[..., Any]

PATH = click.Path(path_type=Path, readable=False)
COUNT = click.IntRange(1)
SCORES = click.Choice(["accuracy", "macro-f1", "macro-recall"])


class Command(click.Command):
    """Click would keep the last of a repeated option, and drop the others in silence."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            if (
                given.count(option) > 1
                and not option.multiple
                and not getattr(option, "is_flag", False)
            ):
                raise click.UsageError(
                    f"{' / '.join(option.opts)} takes one value, and is given several.", ctx
                )
        return super().parse_args(ctx, args)


def command(summary: str) -> Callable[[Function], click.Command]:
    return click.command(cls=Command, short_help=summary)


def inputs(text: str, metavar: str = "CORPUS", **more: Any) -> Callable[[Function], Function]:
    return click.option(
        "-i",
        "--input",
        "inputs",
        type=PATH,
        required=True,
        multiple=True,
        metavar=metavar,
        help=text,
        **more,
    )


def output(
    metavar: str, text: str, required: bool = True, **more: Any
) -> Callable[[Function], Function]:
    return click.option(
        "-o", "--output", type=PATH, required=required, metavar=metavar, help=text, **more
    )


def count(name: str, default: int, text: str, least: int = 1) -> Callable[[Function], Function]:
    return click.option(
        name,
        type=click.IntRange(least, 2**31 - 1),
        default=default,
        show_default=True,
        metavar="N",
        help=text,
    )


labelled_corpora = inputs("Labelled folder or table. Repeat it to pool several.")
seed = count("--seed", 0, "Random seed.", least=0)
jobs = click.option(
    "--jobs", type=COUNT, metavar="N", help="Cores to use. Default: all usable ones."
)
group = click.option(
    "--group",
    metavar="COLUMN",
    help="Authors with one value share a fold. `corpus` keeps corpora apart.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
report = click.option("--report", type=PATH, metavar="FILE.html", help="Write a page to look at.")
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

_SELECTING: dict[str, dict[str, Any]] = {
    "lang": {
        "multiple": True,
        "metavar": "CODE",
        "help": "Only this language, or a table's language.",
    },
    "trait": {"multiple": True, "metavar": "NAME", "help": "A trait, or its column. Repeatable."},
    "numeric": {
        "multiple": True,
        "metavar": "NAME",
        "help": "A trait that is a number. Repeatable.",
    },
    "categorical": {
        "multiple": True,
        "metavar": "NAME",
        "help": "A trait whose numbers name classes.",
    },
    "keep_na": {
        "is_flag": True,
        "help": "NA, null and the like are classes, and no missing labels.",
    },
    "truth": {
        "type": PATH,
        "metavar": "FILE",
        "help": "The labels, if they are not with the authors.",
    },
    "edition": {"type": click.Choice(sorted(EDITIONS)), "metavar": "YEAR", "help": "PAN edition."},
    "id": {"metavar": "COLUMN", "help": "A table's column of author ids, or a.dotted.path."},
    "no_id": {"is_flag": True, "help": "Each row is an author."},
    "text": {"metavar": "COLUMN", "help": "A table's column of posts, or a.dotted.path."},
    "split": {"metavar": "TEXT", "help": "A cell holds several posts, with this between them."},
    "columns": {
        "metavar": "NAME,...",
        "help": "The headings of a table, or the traits of a truth, that has no header.",
    },
    "folders": {
        "metavar": "TRAIT",
        "help": "The corpus has a folder for each class of this trait.",
    },
    "encoding": {"metavar": "NAME", "help": "Of tables, text files and truth. Default: UTF-8."},
}


def selecting(*left_out: str) -> Callable[[Function], Function]:
    """Adds all but these options, and hands them to the command as one `selection`."""
    names = [name for name in _SELECTING if name not in left_out]

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def with_selection(**given: Any) -> Any:
            return function(
                selection=ReadOptions(**{name: given.pop(name) for name in names}),
                **given,
            )

        for name in reversed(names):
            click.option(f"--{name.replace('_', '-')}", **_SELECTING[name])(with_selection)
        return with_selection

    return decorate

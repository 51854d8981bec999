"""The options that several commands share, as decorators."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

from microtc_cli.editions import EDITIONS
from microtc_cli.formats.options import ReadOptions

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]

PATH = click.Path(path_type=Path, readable=False)  # the commands explain a bad path themselves
COUNT = click.IntRange(1)
SCORES = click.Choice(["accuracy", "macro-f1", "macro-recall"])


class _Command(click.Command):
    """A command that refuses a repeated option. Click would keep the last value in silence."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Check for repeats, and then parse as usual."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            may_repeat = option.multiple or getattr(option, "is_flag", False)
            if given.count(option) > 1 and not may_repeat:
                names = " / ".join(option.opts)
                raise click.UsageError(f"{names} takes one value, and is given several.", ctx)
        return super().parse_args(ctx, args)


def command(summary: str, example: str) -> Callable[[Function], click.Command]:
    """Make a command, with one line for the list of commands and an example for its help."""
    return click.command(cls=_Command, short_help=summary, epilog=f"\b\nExample:\n  {example}")


def inputs(help: str, metavar: str = "CORPUS", envvar: str | None = None) -> Decorator:
    """Add `-i`, which is required and may be repeated."""
    return click.option(
        "-i",
        "--input",
        "inputs",
        type=PATH,
        required=True,
        multiple=True,
        metavar=metavar,
        envvar=envvar,
        show_envvar=bool(envvar),
        help=help,
    )


def output(
    metavar: str, help: str, *, required: bool = True, envvar: str | None = None
) -> Decorator:
    """Add `-o`."""
    return click.option(
        "-o",
        "--output",
        type=PATH,
        required=required,
        metavar=metavar,
        envvar=envvar,
        show_envvar=bool(envvar),
        help=help,
    )


def count(name: str, default: int, help: str, least: int = 1) -> Decorator:
    """Add an option that takes a whole number."""
    numbers = click.IntRange(least, 2**31 - 1)
    return click.option(
        name, type=numbers, default=default, show_default=True, metavar="N", help=help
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


def _names(flag: str, metavar: str, help: str) -> Decorator:
    """Add an option that takes a name, and may be repeated."""
    return click.option(flag, multiple=True, metavar=metavar, help=help)


# By the fields of ReadOptions.
_READ_OPTIONS: dict[str, Decorator] = {
    "lang": _names("--lang", "CODE", "Only this language, or a table's language."),
    "trait": _names("--trait", "NAME", "A trait, or its column. Repeatable."),
    "numeric": _names("--numeric", "NAME", "A trait that is a number. Repeatable."),
    "multi_label": _names(
        "--multi-label", "NAME", "A trait with any number of labels, such as a,b. Repeatable."
    ),
    "categorical": _names("--categorical", "NAME", "A trait whose numbers or lists name classes."),
    "keep_na": click.option(
        "--keep-na", is_flag=True, help="NA, null and the like are classes, and no missing labels."
    ),
    "truth": click.option(
        "--truth", type=PATH, metavar="FILE", help="The labels, if they are not with the authors."
    ),
    "edition": click.option(
        "--edition", type=click.Choice(sorted(EDITIONS)), metavar="YEAR", help="PAN edition."
    ),
    "id": click.option(
        "--id", metavar="COLUMN", help="A table's column of author ids, or a.dotted.path."
    ),
    "no_id": click.option("--no-id", is_flag=True, help="Each row is an author."),
    "id_from_file": click.option(
        "--id-from-file", is_flag=True, help="Each table is one author, whose id is its name."
    ),
    "text": click.option(
        "--text",
        metavar="COLUMN",
        multiple=True,
        help="A table's column of posts, or a.dotted.path. Repeat it to join a title and a body.",
    ),
    "split": click.option(
        "--split", metavar="TEXT", help="A cell holds several posts, with this between them."
    ),
    "columns": click.option(
        "--columns",
        metavar="NAME,...",
        help="The headings of a table, or the traits of a truth, that has no header.",
    ),
    "folders": click.option(
        "--folders", metavar="TRAIT", help="The corpus has a folder for each class of this trait."
    ),
    "encoding": click.option(
        "--encoding", metavar="NAME", help="Of tables, text files and truth. Default: UTF-8."
    ),
}


def bundled(argument: str, make: Callable[..., Any], members: Mapping[str, Decorator]) -> Decorator:
    """Add several options, and hand them to the command as one argument.

    Args:
        argument: The name of the command's parameter.
        make: Makes the argument from the options' values, which it is given as keywords.
        members: The options, by those keywords.
    """

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def with_bundle(**given: Any) -> Any:
            values = {name: given.pop(name) for name in members}
            given[argument] = make(**values)
            return function(**given)

        for add_option in reversed(list(members.values())):
            add_option(with_bundle)
        return with_bundle

    return decorate


def reading(*, without: tuple[str, ...] = ()) -> Decorator:
    """Add the options that say how to read. The command gets them as `read_options`."""
    members = {name: option for name, option in _READ_OPTIONS.items() if name not in without}
    return bundled("read_options", ReadOptions, members)

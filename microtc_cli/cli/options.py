"""The options that several commands share, as decorators."""

import functools
from collections.abc import Callable, Mapping, Sequence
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


class _Option(click.Option):
    """An option whose help leaves out its range, such as `0<=x<=2147483647`."""

    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        """Return what the help shows in brackets. An error still names the range."""
        extra = super().get_help_extra(ctx)
        extra.pop("range", None)
        return extra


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


def command(summary: str, examples: Sequence[str]) -> Callable[[Function], click.Command]:
    """Make a command, with one line for the list of commands and examples for its help."""
    epilog = "\n  ".join(["\b\nExamples:", *examples])  # click does not rewrap what follows \b
    return click.command(cls=_Command, short_help=summary, epilog=epilog)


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
        name, cls=_Option, type=numbers, default=default, show_default=True, metavar="N", help=help
    )


labelled_corpora = inputs(
    "A labelled corpus: a table of posts, such as a CSV file, or a folder of author "
    "files. Repeat it to pool several corpora."
)
seed = count("--seed", 0, "The seed of all random choices.", least=0)
jobs = click.option(
    "--jobs",
    type=COUNT,
    metavar="N",
    help="The number of cores to use. Default: all that are available.",
)
group = click.option(
    "--group",
    metavar="COLUMN",
    help="Keep authors with the same value in this column in one cross-validation fold, as in "
    "--group forum. With --group corpus, each corpus that -i names is a group.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
report = click.option(
    "--report",
    type=PATH,
    metavar="FILE.html",
    help="Also write an HTML report. It needs the `report` extra.",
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
    help="The model file, or the folder that `train` wrote it to.",
)


def _names(flag: str, metavar: str, help: str) -> Decorator:
    """Add an option that takes a name, and may be repeated."""
    return click.option(flag, multiple=True, metavar=metavar, help=help)


# By the fields of ReadOptions.
_READ_OPTIONS: dict[str, Decorator] = {
    "lang": _names(
        "--lang",
        "CODE",
        "Read only this language of a folder, as in --lang en. For a table, it states the "
        "language of the posts.",
    ),
    "trait": _names(
        "--trait",
        "NAME",
        "A trait to work on, such as gender. In a table, it is a column of labels. Repeat it "
        "for several traits.",
    ),
    "numeric": _names(
        "--numeric",
        "NAME",
        "Treat this trait as a number, as in --numeric age. Repeat it for several traits.",
    ),
    "multi_label": _names(
        "--multi-label",
        "NAME",
        "Let an author have several labels of this trait, as in the cell `sport,music`. "
        "Repeat it for several traits.",
    ),
    "categorical": _names(
        "--categorical",
        "NAME",
        "Treat this trait's values as classes, even if they look like numbers or lists, as "
        "postcodes do.",
    ),
    "keep_na": click.option(
        "--keep-na",
        is_flag=True,
        help="Treat NA, null and similar values as classes. By default they mean that the label is "
        "missing.",
    ),
    "truth": click.option(
        "--truth",
        type=PATH,
        metavar="FILE",
        help="A file of ids and labels, if the corpus itself has no labels.",
    ),
    "edition": click.option(
        "--edition",
        type=click.Choice(sorted(EDITIONS)),
        metavar="YEAR",
        help="The year of the PAN shared task whose traits and spelling to use, such as 2017. It "
        "is usually recognised without this.",
    ),
    "id": click.option(
        "--id",
        metavar="COLUMN",
        help="The column that says who wrote each post, as in --id user. For nested JSON, give a "
        "path such as user.id.",
    ),
    "no_id": click.option(
        "--no-id",
        is_flag=True,
        help="Treat each row as a document of its own, and do not join rows by author.",
    ),
    "id_from_file": click.option(
        "--id-from-file",
        is_flag=True,
        help="Treat each table as the posts of one author, whose id is the file's name.",
    ),
    "text": click.option(
        "--text",
        metavar="COLUMN",
        multiple=True,
        help="The column that holds the posts, as in --text tweet, or a path such as post.body in "
        "nested JSON. Repeat it to join a title and a body.",
    ),
    "split": click.option(
        "--split",
        metavar="TEXT",
        help='Split each cell into several posts at this text, as in --split "|||".',
    ),
    "columns": click.option(
        "--columns",
        metavar="NAME,...",
        help="Name the columns of a table that has no header, as in --columns id,text,gender. For "
        "a truth file, name the traits after the id.",
    ),
    "folders": click.option(
        "--folders",
        metavar="TRAIT",
        help="Take this trait's labels from the names of folders. With --folders genre, the files "
        "in poetry/ have the genre poetry.",
    ),
    "encoding": click.option(
        "--encoding",
        metavar="NAME",
        help="The encoding of tables, text files and truth files, such as cp1252. Default: UTF-8.",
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

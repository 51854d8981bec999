"""`microtc sample`."""

from pathlib import Path

import click

from microtc_cli.cli import options
from microtc_cli.formats.options import ReadOptions
from microtc_cli.tabular import printable


@options.command(
    "Draw a random sample of authors for you to label.",
    examples=[
        "microtc sample -i posts.csv -o sheet.csv --size 150 --trait gender",
    ],
)
@options.inputs("The corpus to draw from: a table or a folder. Repeat it to pool several corpora.")
@options.output(
    "SHEET.csv", "The sheet to write. A sheet that already has labels is never overwritten."
)
@click.option(
    "--size", type=options.COUNT, required=True, metavar="N", help="The number of authors to draw."
)
@click.option(
    "--trait",
    "traits",
    multiple=True,
    required=True,
    metavar="NAME",
    help="A trait that you will label, such as gender. It gets an empty column. Repeat it for "
    "several traits.",
)
@click.option(
    "--by",
    metavar="COLUMN",
    help="Draw equally many authors for each value of this column, as in --by country.",
)
@options.seed
@options.reading(
    without=("trait", "numeric", "multi_label", "categorical", "keep_na", "truth", "edition")
)
def sample(
    inputs: tuple[Path, ...],
    output: Path,
    size: int,
    traits: tuple[str, ...],
    by: str | None,
    seed: int,
    read_options: ReadOptions,
) -> None:
    """Draw a random sample of authors for you to label.

    It writes a sheet with each author's posts and an empty column for each trait. Fill it in from
    the top in a spreadsheet program, and give it to `shares -t` or to `predict --calibrate-on`.
    """
    from microtc_cli.api.sampling import corpus_files, draw_sample, open_corpora
    from microtc_cli.formats.sheet_writing import check_sheet_path

    sources = open_corpora(inputs, read_options)
    check_sheet_path(output, corpus_files(sources))
    drawn = draw_sample(sources, size, traits=traits, by=by, seed=seed)
    drawn.write(output)

    if sources[0].layout.text:
        click.echo(printable(str(sources[0].layout)))
    if sources[0].layout.numbers_rows and not read_options.no_id:
        click.echo(
            "The sheet's ids are row numbers, from 1 below the header. If your table has ids of "
            "its own,\nname their column with --id, here and in `shares`."
        )
    for line in repr(drawn).splitlines():
        click.echo(printable(line))
    click.echo(
        f"\nLabel {printable(str(output))} from the top without skipping rows, and save it as CSV "
        "(UTF-8).\nWherever you stop, the labelled rows are a random sample."
    )

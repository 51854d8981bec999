"""`microtc sample`."""

from pathlib import Path

import click

from microtc_cli.cli import options
from microtc_cli.formats.options import ReadOptions
from microtc_cli.tabular import printable


@options.command(
    "Write a random sample of authors for you to label.",
    example="microtc sample -i posts.csv -o sheet.csv --size 150 --trait gender",
)
@options.inputs("Authors to draw from. Repeat it to pool several.")
@options.output("SHEET.csv", "The sheet. One that has labels is never overwritten.")
@click.option("--size", type=options.COUNT, required=True, metavar="N", help="Authors to draw.")
@click.option(
    "--trait",
    "traits",
    multiple=True,
    required=True,
    metavar="NAME",
    help="A trait to label, which gets an empty column. Repeatable.",
)
@click.option("--by", metavar="COLUMN", help="Give each group of this column an equal part.")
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
    """Write a sheet with a random sample of the authors, their posts, and room for your labels."""
    from microtc_cli.api.sampling import corpus_files, draw_sample, open_corpora
    from microtc_cli.formats.sheet_writing import check_sheet_path

    sources = open_corpora(inputs, read_options)
    check_sheet_path(output, corpus_files(sources))
    drawn = draw_sample(sources, size, traits=traits, by=by, seed=seed)
    drawn.write(output)

    if sources[0].layout.text:
        click.echo(printable(str(sources[0].layout)))
    for line in repr(drawn).splitlines():
        click.echo(printable(line))
    click.echo(
        f"\nLabel {printable(str(output))} from the top without skipping rows, and save it as CSV "
        "(UTF-8).\nWherever you stop, the labelled rows are a random sample."
    )

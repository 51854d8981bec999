"""`microtc explain`."""

import json
from pathlib import Path

import click

from microtc_cli.cli import options
from microtc_cli.errors import DataError, group_by_cause, import_extra, itemise
from microtc_cli.files import begins_with, check_outputs, write_text
from microtc_cli.formats.options import ReadOptions


@options.command(
    "Show the terms behind a model's answers.",
    examples=[
        "microtc explain -i posts.csv -m model.microtc --report terms.html",
        "microtc explain -i posts.csv -m model.microtc --author ann",
    ],
)
@options.model
@options.inputs(
    "The posts in which to look for the terms: a table or a folder. Repeat it to pool "
    "several corpora."
)
@options.count("--top", 20, "The number of terms in each list.")
@click.option(
    "--author",
    multiple=True,
    metavar="ID",
    help="Explain the answers for the author with this id. Repeat it for several authors.",
)
@options.as_json
@options.report
@options.reading(without=("numeric", "multi_label", "categorical", "keep_na", "truth", "edition"))
def explain(
    model: Path,
    inputs: tuple[Path, ...],
    top: int,
    author: tuple[str, ...],
    as_json: bool,
    report: Path | None,
    read_options: ReadOptions,
) -> None:
    """Show the terms that speak most for each class, or for one author's answer.

    A term is a word, or a short sequence of words or characters. The model stores only hashes of
    its terms, so this command needs posts to find them in, such as the training corpus. The posts
    need no labels.
    """
    from microtc_cli.api.profiler import Profiler
    from microtc_cli.reports.explanation import render_page

    if report:
        import_extra("jinja2", "An HTML report", "report")
    profiler = Profiler.open_file(model)
    sources = [profiler.open(path, read_options) for path in inputs]
    corpus_files = [file for source in sources for file in source.files]
    check_outputs([(report, begins_with(b"<title>Telling terms"))], [model, *corpus_files])

    explanation = profiler.explain(sources, top=top, author=author, trait=read_options.trait)

    if explanation.terms:
        if report:
            write_text(report, render_page(explanation))
        click.echo(json.dumps(explanation.to_dict(), indent=2) if as_json else explanation)
    if explanation.problems:
        causes = group_by_cause(explanation.problems)
        raise DataError(itemise("These authors were left out:", causes))
    if not explanation.terms:
        raise DataError(f"{inputs[0]} has nothing to explain.")

import json
from pathlib import Path

import click

from microtc_cli.cli import options
from microtc_cli.errors import DataError, itemise
from microtc_cli.formats.selection import Selection


@click.command(short_help="Show the terms behind a model's answers.")
@options.model
@click.option(
    "-i", "--input", "corpus", type=options.PATH, required=True, metavar="CORPUS", help="Posts to read the terms from."
)
@click.option("--top", type=options.COUNT, default=20, show_default=True, metavar="N", help="Terms in each list.")
@click.option("--author", "ids", multiple=True, metavar="ID", help="Explain this author's answers. Repeatable.")
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON.")
@click.option("--report", type=options.PATH, metavar="FILE.html", help="Write a page to look at.")
@options.selecting("langs", "traits", "id", "text", "folders", "encoding")
def explain(
    model: Path, corpus: Path, top: int, ids: tuple[str, ...], as_json: bool, report: Path | None, selection: Selection
) -> None:
    """List the terms that speak most for each class, or for one author's answer. The corpus needs no labels.

    \b
    Example:
      microtc explain -i posts.csv -m model.microtc --report terms.html
    """
    from microtc_cli.commands import explain as command
    from microtc_cli.evaluation.results import plain
    from microtc_cli.formats.explanation import render_text

    result, problems = command.explain(corpus, model, selection, top, ids, report)
    if result.terms:
        click.echo(json.dumps(plain(result), indent=2) if as_json else render_text(result))
    if problems or not result.terms:
        raise DataError(
            itemise("These authors were left out:", problems) if problems else f"{corpus} has nothing to explain."
        )

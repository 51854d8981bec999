import json
from pathlib import Path
from typing import Any

import click

from microtc_cli.cli import options
from microtc_cli.cli.predict import pooled
from microtc_cli.errors import DataError, group_by_cause, import_extra, itemise
from microtc_cli.files import begins_with, check_outputs, write_text
from microtc_cli.formats.options import ReadOptions


@options.command("Show the terms behind a model's answers.")
@options.model
@options.inputs("Posts to read the terms from.")
@options.count("--top", 20, "Terms in each list.")
@click.option(
    "--author", multiple=True, metavar="ID", help="Explain this author's answers. Repeatable."
)
@options.as_json
@options.report
@options.selecting("numeric", "categorical", "keep_na", "truth", "edition")
def explain(
    model: Path,
    inputs: list[Path],
    as_json: bool,
    report: Path | None,
    selection: ReadOptions,
    **chosen: Any,
) -> None:
    """List the terms that speak most for each class, or for one author's answer. The corpus needs no labels.

    \b
    Example:
      microtc explain -i posts.csv -m model.microtc --report terms.html
    """
    from microtc_cli.api.profiler import Profiler
    from microtc_cli.reports.explanation import render_page

    if report:
        import_extra("jinja2", "--report", "report")
    profiler = Profiler.open_file(model)
    corpora = [profiler.open(path, selection) for path in inputs]
    files = [model, *(file for one in corpora for file in one.files)]
    check_outputs([(report, begins_with(b"<title>Telling terms"))], files)
    result = profiler.explain(pooled(corpora, profiler), trait=selection.trait, **chosen)
    if result.terms:
        if report:
            write_text(report, render_page(result))
        click.echo(json.dumps(result.to_dict(), indent=2) if as_json else result)
    if result.problems:
        raise DataError(itemise("These authors were left out:", group_by_cause(result.problems)))
    if not result.terms:
        raise DataError(f"{inputs[0]} has nothing to explain.")

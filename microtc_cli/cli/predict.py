from collections import Counter
from pathlib import Path
from typing import Any

import click

from microtc_cli.cli import options
from microtc_cli.errors import DataError, group_by_cause, itemise
from microtc_cli.formats.options import ReadOptions


def pooled(corpora: list[Any], profiler: Any) -> Any:
    """One corpus stays a stream. Several are read whole, since ids that they share get their names."""
    from microtc_cli.api.answering import sole
    from microtc_cli.api.inputs import pool_unlabelled

    if len(corpora) == 1:
        return corpora[0]
    return pool_unlabelled(corpora, sole(profiler.languages))


def _check(
    output: Path,
    scores: Path | None,
    shares: Path | None,
    corpora: list[Any],
    profiler: Any,
    edition: Any,
) -> None:
    from microtc_cli.files import check_outputs
    from microtc_cli.formats import runs
    from microtc_cli.formats.pan.answers import RunFolder
    from microtc_cli.formats.tables import is_table
    from microtc_cli.run_table import SCORE_COLUMNS, SHARE_COLUMNS

    for path in (output, scores, shares):
        runs.check_table_name(path)
    traits = [
        trait
        for trait in edition.names
        if any(trait in own for own in profiler.manifest.languages.values())
    ]
    run = (
        output if is_table(output) else None,
        runs.is_own_table([], runs.submission_header(corpora[0].layout, traits)),
    )
    outputs = [
        run,
        (scores, runs.is_own_table(SCORE_COLUMNS)),
        (shares, runs.is_own_table(SHARE_COLUMNS)),
    ]
    check_outputs(
        outputs, [profiler.languages.path, *(file for corpus in corpora for file in corpus.files)]
    )
    if not is_table(output):
        folders = [folder for corpus in corpora for folder in corpus.folders]
        langs = {folder.lang for folder in folders if folder.lang} or set(profiler.languages)
        sources = [*(corpus.location for corpus in corpora), *(folder.path for folder in folders)]
        RunFolder(output, edition, langs).check(sources, [scores, shares])


@options.command("Answer for each author, as a table or as PAN XML.")
@options.inputs("Authors to profile.", envvar="inputDataset", show_envvar=True)
@options.output(
    "RUN",
    "A .csv, .tsv or .jsonl file, or a folder for XML answers.",
    envvar="outputDir",
    show_envvar=True,
)
@options.model
@click.option(
    "--submission", is_flag=True, help="Write only the ids and the answers, as shared tasks ask."
)
@click.option(
    "--scores",
    type=options.PATH,
    metavar="FILE.csv",
    help="Also write each class's score and probability.",
)
@click.option(
    "--shares",
    type=options.PATH,
    metavar="FILE.csv",
    help="Print and write each class's estimated share.",
)
@click.option(
    "--prior",
    metavar="training|equal|estimate|CLASS=SHARE,...",
    help="The class shares that answers assume; estimate takes them from this run. Default: the model's.",
)
@click.option(
    "--adapt", is_flag=True, help="For another genre: fit the answers to the shares of --prior."
)
@options.count("--jobs", 1, "Cores to use.")
@options.selecting("trait", "numeric", "categorical", "keep_na", "truth")
def predict(
    inputs: list[Path],
    output: Path,
    model: Path,
    submission: bool,
    scores: Path | None,
    shares: Path | None,
    selection: ReadOptions,
    **chosen: Any,
) -> None:
    """Answer for each author: in a table, or in XML files as the model's edition or --edition has them.

    \b
    Example:
      microtc predict -i test/ -o run/ -m model.microtc
    """
    from microtc_cli.api.profiler import Profiler
    from microtc_cli.editions import EDITIONS
    from microtc_cli.formats import runs
    from microtc_cli.run_table import SCORE_COLUMNS, SHARE_COLUMNS
    from microtc_cli.tabular import format_table, printable

    profiler = Profiler.open_file(model)
    corpora = [profiler.open(path, selection) for path in inputs]
    output = runs.run_path(
        output, corpora[0].table if inputs[0].is_dir() or submission else None, submission
    )
    _check(
        output,
        scores,
        shares,
        corpora,
        profiler,
        EDITIONS.get(selection.edition or "", profiler.manifest.edition),
    )
    run = profiler.predict(
        pooled(corpora, profiler), shares=bool(shares), edition=selection.edition, **chosen
    )
    unwritten = runs.write_run(output, run, submission)
    if scores and len(run):
        runs.write_table(scores, SCORE_COLUMNS, run.score_rows())
    if run.layout.text:
        click.echo(printable(str(run.layout)))
    for lang, count in (
        Counter(run.langs) - Counter(problem.lang for problem in unwritten)
    ).items():
        click.echo(f"{lang}: {count} answers written to {output}")
    if shares and run.shares:
        runs.write_table(shares, SHARE_COLUMNS, run.shares)
        click.echo(f"\n{format_table(SHARE_COLUMNS, run.shares)}")
        click.echo(
            "The share is an estimate, with its 95% interval. In another genre it is unsound, and has none."
        )
    if problems := [*run.problems, *unwritten]:
        raise DataError(itemise("These authors have no answer:", group_by_cause(problems)))

from pathlib import Path
from typing import Any

import click

from microtc_cli.cli import options
from microtc_cli.formats.options import ReadOptions


@options.command("Train one model for every language and trait.")
@options.labelled_corpora
@options.output("MODEL", "Model file to write, or a folder to put model.microtc in.")
@click.option(
    "-c",
    "--config",
    type=options.PATH,
    metavar="CONFIG.toml",
    help="Config. Without it: the default.",
)
@click.option(
    "--no-estimate", is_flag=True, help="Save time by leaving out the cross-validated estimate."
)
@click.option(
    "--adapt",
    type=options.PATH,
    metavar="CORPUS",
    help="Also learn from these posts, without their labels.",
)
@click.option(
    "--prior",
    metavar="training|equal|CLASS=SHARE,...",
    help="The class shares of the authors to adapt to.",
)
@options.group
@options.jobs
@options.selecting()
@options.seed
def train(
    inputs: list[Path],
    output: Path,
    config: Path | None,
    adapt: Path | None,
    no_estimate: bool,
    selection: ReadOptions,
    **chosen: Any,
) -> None:
    """Train a classifier for every language and trait, into one model file.

    \b
    Example:
      microtc train -i training/ -o model.microtc -c config.toml
    """
    from microtc_cli.api import training
    from microtc_cli.api.inputs import as_config, grouping_columns, open_unlabelled, read_corpora
    from microtc_cli.files import check_outputs
    from microtc_cli.model.modelfile import is_model, model_file

    file, data = (
        as_config(config),
        read_corpora(inputs, selection, grouping_columns(chosen["group"])),
    )
    plain = ReadOptions(
        lang=selection.lang, columns=selection.headings() or None, encoding=selection.encoding
    )
    others = open_unlabelled(adapt, plain, data.layout, data.edition) if adapt else None
    check_outputs(
        [(model_file(output), is_model)], [config, *data.files, *(others.files if others else ())]
    )
    click.echo(training.describe_training(data, file))
    profiler = training.train(data, file, adapt=others, estimate=not no_estimate, **chosen)
    profiler.save(output)
    click.echo("\n\n".join(filter(None, [f"Wrote {model_file(output)}", profiler.estimates])))

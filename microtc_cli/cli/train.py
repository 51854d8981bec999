"""`microtc train`."""

from pathlib import Path

import click

from microtc_cli.cli import options
from microtc_cli.files import check_outputs
from microtc_cli.formats.options import ReadOptions


@options.command(
    "Train one model for every language and trait.",
    example="microtc train -i training/ -o model.microtc -c config.toml",
)
@options.labelled_corpora
@options.output("MODEL", "Model file to write, or a folder to put model.microtc in.")
@click.option(
    "-c",
    "--config",
    type=options.PATH,
    metavar="CONFIG.toml",
    help="Config. Without it: the default.",
)
@click.option("--no-estimate", is_flag=True, help="Save time by leaving out the expected accuracy.")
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
@options.reading()
@options.seed
def train(
    inputs: tuple[Path, ...],
    output: Path,
    config: Path | None,
    no_estimate: bool,
    adapt: Path | None,
    prior: str | None,
    group: str | None,
    jobs: int | None,
    read_options: ReadOptions,
    seed: int,
) -> None:
    """Train a classifier for every language and trait, into one model file."""
    from microtc_cli.api import training
    from microtc_cli.api.inputs import as_config, grouping_columns, open_unlabelled, read_corpora
    from microtc_cli.api.tasks import describe_tasks
    from microtc_cli.model.modelfile import is_model, model_file

    config_file = as_config(config)
    data = read_corpora(inputs, read_options, grouping_columns(group))
    input_files = [config, *data.files]
    unlabelled = None
    if adapt:
        unlabelled_options = _without_label_options(read_options)
        unlabelled = open_unlabelled(adapt, unlabelled_options, data.layout, data.edition)
        input_files += unlabelled.files
    check_outputs([(model_file(output), is_model)], input_files)
    click.echo(describe_tasks(data, config_file))

    profiler = training.train(
        data,
        config_file,
        adapt=unlabelled,
        prior=prior,
        group=group,
        estimate=not no_estimate,
        seed=seed,
        jobs=jobs,
    )

    profiler.save(output)
    click.echo(f"Wrote {model_file(output)}")
    if profiler.estimates:
        click.echo(f"\n{profiler.estimates}")


def _without_label_options(read_options: ReadOptions) -> ReadOptions:
    """Keep the options that also hold for the corpus to adapt to. Its layout is remembered."""
    return ReadOptions(
        lang=read_options.lang,
        columns=read_options.headings() or None,
        encoding=read_options.encoding,
    )

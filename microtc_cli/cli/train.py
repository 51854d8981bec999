"""`microtc train`."""

from pathlib import Path

import click

from microtc_cli.cli import options
from microtc_cli.files import check_outputs
from microtc_cli.formats.options import ReadOptions


@options.command(
    "Train a model on labelled posts.",
    examples=[
        "microtc train -i posts.csv -o model.microtc --trait gender",
        "microtc train -i training/ -o model.microtc -c config.toml",
    ],
)
@options.labelled_corpora
@options.output("MODEL", "The model file to write, or an existing folder to put model.microtc in.")
@click.option(
    "-c",
    "--config",
    type=options.PATH,
    metavar="CONFIG.toml",
    help="A file of settings, such as the one that `search` writes. Without it, the default "
    "settings are used.",
)
@click.option(
    "--no-estimate", is_flag=True, help="Save time by not working out the expected accuracy."
)
@click.option(
    "--adapt",
    type=options.PATH,
    metavar="CORPUS",
    help="Also learn from this unlabelled corpus, such as posts of the genre that the model "
    "will be used on.",
)
@click.option(
    "--prior",
    metavar="training|equal|CLASS=SHARE,...",
    help="The class shares to assume in the corpus of --adapt, as in --prior female=0.3.",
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
    """Train a model on labelled posts, and save it as one file.

    The model has a classifier for each trait, such as gender, and for each language of the corpus.
    The command ends by printing the accuracy to expect on new authors, which it measures by
    cross-validation.
    """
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

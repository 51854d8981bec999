from pathlib import Path

import click

from microtc_cli.cli import options


@click.command(short_help="Train one model for every language and trait.")
@options.training_data
@click.option("-o", "--output", type=options.PATH, required=True, metavar="MODEL", help="Model file to write.")
@click.option(
    "-c", "--config", type=options.PATH, metavar="CONFIG.toml", help="Config. Without it: the default recipe."
)
@click.option(
    "--jobs",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    metavar="N",
    help="Processes, for languages and traits side by side.",
)
@options.seed
def train(
    corpus: Path,
    langs: tuple[str, ...],
    traits: tuple[str, ...],
    truth: Path | None,
    edition: str | None,
    columns: str | None,
    output: Path,
    config: Path | None,
    jobs: int,
    seed: int,
) -> None:
    """Train a classifier for every language and trait, into one model file.

    \b
    Example:
      microtc train -i training/ -o model.microtc -c config.toml
    """
    from microtc_cli.commands import train as training
    from microtc_cli.files import check_output
    from microtc_cli.formats.dataset import load_dataset
    from microtc_cli.formats.pan.editions import TRAITS
    from microtc_cli.model.config import ConfigFile

    file = ConfigFile.read(config) if config else ConfigFile()
    dataset = load_dataset(corpus, langs, traits, truth, options.chosen_edition(edition, columns))
    file.check_tables(dataset.all_languages, list(dataset.languages[0].labels), [trait.name for trait in TRAITS])
    check_output(output, [config, *dataset.files])
    configs, plan = {}, [f"Edition: {dataset.edition.title}"]
    for language in dataset.languages:
        for trait in language.traits:
            configs[language.code, trait], origin = file.choose((language.code, trait))
            classes = len(set(language.labels[trait]))
            plan.append(f"{language.code} {trait}: {len(language.texts)} authors, {classes} classes, {origin}")
    click.echo("\n".join(plan))
    training.train(dataset, configs, output, seed, jobs)
    click.echo(f"Wrote {output}")

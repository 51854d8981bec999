"""`microtc info`."""

import json
from pathlib import Path

import click

from microtc_cli.cli import options


@options.command(
    "Show what a model holds.",
    examples=[
        "microtc info -m model.microtc",
    ],
)
@options.model
@options.as_json
def info(model: Path, as_json: bool) -> None:
    """Show what a model holds.

    It prints the model's traits, classes and settings, the columns that it was trained on, and its
    expected accuracy.
    """
    from microtc_cli.api.profiler import Profiler

    profiler = Profiler.open_file(model)
    click.echo(json.dumps(profiler.info, indent=2) if as_json else profiler)

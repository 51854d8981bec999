"""The reference of commands says what `--help` says."""

import runpy
from pathlib import Path

import pytest

from microtc_cli.cli import main

DOCS = Path(__file__).parent.parent / "docs"


@pytest.mark.parametrize("terminal_width", ["40", "200"])
def test_the_reference_is_up_to_date_on_any_terminal(monkeypatch, terminal_width):
    monkeypatch.setenv("COLUMNS", terminal_width)
    render = runpy.run_path(str(DOCS / "generate_commands.py"))["render"]

    assert (DOCS / "commands.md").read_text(encoding="utf-8") == render(), "Run `make docs`."


@pytest.mark.parametrize("command", main.commands)
def test_every_option_has_a_help_text(command):
    options = main.commands[command].params

    assert [option.name for option in options if not option.help] == []

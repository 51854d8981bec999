"""The examples in the manual print what the manual says."""

import doctest
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support.commands import COMMAND

ROOT = Path(__file__).parent.parent

# A command in a `console` block, and its output up to the next command or the closing fence.
COMMAND_AND_OUTPUT = re.compile(r"^\$ microtc (.+?)\n(.*?)(?=^\$ |^```)", re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def examples_folder(in_a_scratch_folder):
    """Let the examples find their data, as they do in the project's folder."""
    Path("examples").symlink_to(ROOT / "examples")


@pytest.mark.parametrize(
    "page", ["README.md", "docs/api.md", "docs/original.md", "docs/population.md"]
)
def test_the_examples_in_the_docs(page):
    # doctest would take a closing fence for a line of the expected output.
    text = (ROOT / page).read_text().replace("```", "\n")
    examples = doctest.DocTestParser().get_doctest(
        text, globs={}, name=page, filename=page, lineno=0
    )
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)

    results = runner.run(examples)

    assert results.failed == 0
    assert results.attempted > 2


def printed_by(command):
    """Run `microtc` as a process, and return both its streams in the order of a terminal."""
    words = [*COMMAND, *shlex.split(command)]
    process = subprocess.run(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", check=False
    )
    assert process.returncode == 0, process.stdout
    return process.stdout


def test_the_commands_in_the_population_guide():
    session = COMMAND_AND_OUTPUT.findall((ROOT / "docs/population.md").read_text())
    checker = doctest.OutputChecker()
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS  # "..." stands for lines left out

    assert len(session) > 2
    for command, expected in session:
        printed = printed_by(command)
        assert checker.check_output(expected, printed, flags), f"{command}\n{printed}"

"""The examples in the manual print what the manual says, and its links lead somewhere."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from support.commands import COMMAND

ROOT = Path(__file__).parent.parent
ALL_PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]

# The function in docs/dask.md needs a cluster, and is run by test_dask_guide.py.
PAGES_WITH_COMMANDS = [
    "README.md",
    "docs/tutorial.md",
    "docs/shared-tasks.md",
    "docs/tira.md",
    "docs/population.md",
    "docs/few-labels.md",
    "docs/genres.md",
    "docs/search.md",
    "docs/explain.md",
]
PAGES_WITH_PYTHON = [
    "README.md",
    "docs/tutorial.md",
    "docs/population.md",
    "docs/api.md",
    "docs/original.md",
]

# A command in a `console` block, and its output up to the next command or the closing fence.
COMMAND_AND_OUTPUT = re.compile(r"^\$ (.+?)\n(.*?)(?=^\$ |^```)", re.MULTILINE | re.DOTALL)
# A `toml` block that the reader is to save, under the name in its first line.
FILE_TO_SAVE = re.compile(r"^```toml\n# (\S+\.toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
DECIMALS = re.compile(r"(?<=\d)\.\d+")
CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`[^`\n]*`")
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)
LINK_TARGET = re.compile(r"\]\(([^)\s]+)\)")

# In expected output, "..." stands for text that is left out.
OUTPUT_FLAGS = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS


@pytest.fixture
def project_folder(in_a_scratch_folder):
    """Let the examples find their files, as they do in the project's folder."""
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(ROOT / "configs", "configs")
    Path("out").mkdir()


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def comparable(output):
    """Hide the decimals that depend on the system. On Linux, the manual's system, none do.

    liblinear shuffles the authors with the C library's random numbers, so that a model which is
    trained elsewhere has slightly other scores.
    """
    return output if sys.platform == "linux" else DECIMALS.sub(".#", output)


def printed_by(command):
    """Run `microtc ...` or `head -N FILE`, and return what a terminal would show."""
    program, *arguments = shlex.split(command)
    if program == "head":
        count, path = arguments
        lines = Path(path).read_text(encoding="utf-8").splitlines(keepends=True)
        return "".join(lines[: int(count.removeprefix("-"))])
    assert program == "microtc"
    # Only a process of its own keeps both streams in the order of a terminal.
    process = subprocess.run(
        [*COMMAND, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    assert process.returncode == 0, process.stdout
    # Windows prints paths with backslashes, and the manual has slashes.
    return process.stdout.replace("\\", "/")


@pytest.mark.parametrize("page", PAGES_WITH_COMMANDS)
def test_the_commands_print_what_the_page_shows(page, project_folder):
    text = text_of(page)
    for name, content in FILE_TO_SAVE.findall(text):
        Path(name).write_text(content, encoding="utf-8")
    session = COMMAND_AND_OUTPUT.findall(text)
    checker = doctest.OutputChecker()

    assert session
    for command, expected in session:
        printed = printed_by(command)
        is_alike = checker.check_output(comparable(expected), comparable(printed), OUTPUT_FLAGS)
        assert is_alike, f"{command}\n{printed}"


@pytest.mark.parametrize("page", PAGES_WITH_PYTHON)
def test_the_python_examples_give_what_the_page_shows(page, project_folder):
    # doctest would take a closing fence for a line of the expected output.
    text = text_of(page).replace("```", "\n")
    examples = doctest.DocTestParser().get_doctest(
        text, globs={}, name=page, filename=page, lineno=0
    )
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)

    results = runner.run(examples)

    assert results.failed == 0
    assert results.attempted > 2


def anchors_of(path):
    """Return the anchors that GitHub gives to a page's headings."""
    prose = CODE_BLOCK.sub("", path.read_text(encoding="utf-8"))
    anchors = set()
    for heading in HEADING.findall(prose):
        words = re.sub(r"[^\w\- ]", "", heading.strip().lower())
        anchors.add(words.replace(" ", "-"))
    return anchors


def is_broken(link, page):
    """Tell whether a link on a page names a missing file or heading of the project."""
    url = urlsplit(link)
    if url.scheme:
        return False
    target = page.parent / unquote(url.path) if url.path else page
    if not target.exists():
        return True
    return bool(url.fragment) and unquote(url.fragment) not in anchors_of(target)


@pytest.mark.parametrize("page", ALL_PAGES)
def test_every_relative_link_resolves(page):
    prose = CODE_SPAN.sub("", CODE_BLOCK.sub("", text_of(page)))

    broken = [link for link in LINK_TARGET.findall(prose) if is_broken(link, ROOT / page)]

    assert broken == []


@pytest.mark.parametrize(
    ("link", "expected"),
    [("#install", False), ("#no-such-heading", True), ("docs/no-such-page.md", True)],
)
def test_a_broken_link_is_noticed(link, expected):
    assert is_broken(link, ROOT / "README.md") is expected


def test_the_readme_lists_every_page():
    linked = set(LINK_TARGET.findall(text_of("README.md")))

    assert set(ALL_PAGES) - linked == {"README.md"}

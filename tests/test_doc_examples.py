"""The Python examples in the manual print what the manual says."""

import doctest
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/original.md"])
def test_the_examples_in_the_docs(page):
    Path("examples").symlink_to(ROOT / "examples")
    # doctest would take a closing fence for a line of the expected output.
    text = (ROOT / page).read_text().replace("```", "\n")
    examples = doctest.DocTestParser().get_doctest(
        text, globs={}, name=page, filename=page, lineno=0
    )
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)

    results = runner.run(examples)

    assert results.failed == 0
    assert results.attempted > 2

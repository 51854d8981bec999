"""Printed text names a language and an edition only where the corpus has one."""

import json
import re
from pathlib import Path

import pytest
from support.commands import run

from microtc_cli.tabular import Table
from microtc_cli.wording import for_reader

POSTS = Path(__file__).parent.parent / "examples" / "posts.csv"
CORPUS = ["-i", POSTS, "--trait", "variety"]
MODEL = ["-m", "model.microtc"]
JARGON = re.compile(r"\bund\b|own columns|Edition|^lang ", re.MULTILINE)


def session(*layout):
    """Run the commands on a table without a language, and return what each printed."""
    commands = [
        ["train", *CORPUS, *layout, "-o", "model.microtc"],
        ["info", *MODEL],
        ["predict", "-i", POSTS, *layout, *MODEL, "-o", "run.csv", "--shares", "shares.csv"],
        ["evaluate", "-i", "run.csv", "-t", POSTS, *layout, "--per-class"],
        ["cv", *CORPUS, *layout, "--folds", "2"],
        ["search", *CORPUS, *layout, "-o", "config.toml", "--max-trials", "1", "--jobs", "1"],
        ["explain", "-i", POSTS, *layout, *MODEL],
    ]
    return {words[0]: run(*words).output for words in commands}


@pytest.mark.usefixtures("in_a_scratch_folder")
def test_no_command_names_a_language_or_an_edition_for_a_plain_table():
    printed = session()

    assert [command for command, text in printed.items() if JARGON.search(text)] == []


@pytest.mark.usefixtures("in_a_scratch_folder")
def test_the_rows_of_a_table_without_ids_are_counted_as_documents():
    printed = session("--no-id", "--text", "tweet")

    column_of_counts = re.compile(r"^trait .*\bdocuments\b", re.MULTILINE)
    for command in ["train", "info", "evaluate", "cv", "search"]:
        assert column_of_counts.search(printed[command]), command
    assert re.search(r"weight +documents", printed["explain"])


@pytest.mark.parametrize(
    "command", ["train -o model.microtc", "cv --folds 2", "search -o config.toml --max-trials 1"]
)
def test_a_warning_counts_the_rows_of_a_table_without_ids_as_documents(command):
    dialects = POSTS.parent / "dialects" / "train.tsv"  # some of its sentences are near copies
    corpus = ["-i", dialects, "--columns", "variety,text", "--multi-label", "variety"]

    warnings = run(*command.split(), *corpus).stderr

    assert "6 document(s) have the same text" in warnings
    assert not JARGON.search(warnings)


@pytest.mark.usefixtures("in_a_scratch_folder")
def test_a_population_without_ids_is_counted_in_documents():
    corpus = [*CORPUS, "--no-id", "--text", "tweet"]
    drawn = run("sample", *corpus, "-o", "sheet.csv", "--size", "40")
    rows = [f"{row},{'ab'[row % 2]}" for row in range(1, 360, 9)]
    Path("labels.csv").write_text("\n".join(["id,variety", *rows]))

    measured = run("shares", *corpus, "-t", "labels.csv")

    assert "40 of 360 documents" in drawn.stdout
    assert "\nShares of all documents\n" in measured.stdout


@pytest.mark.usefixtures("in_a_scratch_folder")
def test_json_keeps_the_code_for_no_language():
    result = json.loads(run("cv", *CORPUS, "--folds", "2", "--json").stdout)

    assert result["authors"] == {"und": 60}
    assert "unit" not in result


@pytest.mark.parametrize("code", ["und", "all"])
def test_a_table_loses_a_column_that_names_no_language(code):
    table = Table(["lang", "trait"], [[code, "age"]])

    assert for_reader(table) == Table(["trait"], [["age"]])


def test_a_table_keeps_a_column_that_names_a_language():
    table = Table(["lang", "trait"], [["en", "age"], ["und", "age"]])

    assert for_reader(table) == table

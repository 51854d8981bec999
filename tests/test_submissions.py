"""A submission can be evaluated, holds no formula, and is all that may replace a truth."""

import json
from pathlib import Path

import pytest
from support.commands import read_scores, run
from support.corpora import as_csv

from microtc_cli import Profiler, evaluate, read

TRUTH = "user,label\nann,a\n"


def write_posts(name, ids, labels=("a", "b"), heading="user"):
    """Write a post for each id, whose text gives its label away. No heading means no ids."""
    rows = [[heading, "text", "label"]]
    for number, author_id in enumerate(ids):
        rows.append([author_id, ("tea and rain", "sun and figs")[number % 2], labels[number % 2]])
    if not heading:
        rows = [row[1:] for row in rows]
    Path(name).write_text(as_csv(rows))


@pytest.fixture(autouse=True)
def trained_model():
    """Train `model.microtc` on `jan.csv`."""
    write_posts("jan.csv", "abcdefgh")
    run("train", "-i", "jan.csv", "-o", "model.microtc")


def predict(*arguments, code=0):
    """Run `predict` with the trained model."""
    return run("predict", "-m", "model.microtc", *arguments, code=code)


@pytest.mark.parametrize("first_heading", ["user", None])
@pytest.mark.parametrize("second_heading", ["user", "author", None])
def test_a_pooled_submission_can_be_evaluated(first_heading, second_heading):
    write_posts("jan.csv", "abcd", heading=first_heading)
    write_posts("feb.csv", "bcdefg", heading=second_heading)
    predict("-i", "jan.csv", "-i", "feb.csv", "-o", "run.csv", "--submission")

    evaluation = evaluate("run.csv", ["jan.csv", "feb.csv"])

    assert "(mean accuracy): 1.0000" in str(evaluation)


def test_a_run_does_not_replace_true_labels():
    Path("gold.csv").write_text(TRUTH)
    predict("-i", "jan.csv", "-o", "gold.csv", code=2)
    assert Path("gold.csv").read_text() == TRUTH


def test_a_run_from_python_does_not_replace_true_labels():
    Path("gold.csv").write_text(TRUTH)
    predictions = Profiler.load("model.microtc").predict(read("jan.csv"))
    with pytest.raises(ValueError, match="another kind of file"):
        predictions.write("gold.csv")
    assert Path("gold.csv").read_text() == TRUTH


def test_a_submission_replaces_an_earlier_one():
    Path("run.csv").write_text(TRUTH)
    predict("-i", "jan.csv", "-o", "run.csv", "--submission")
    assert len(read_scores(Path("run.csv"))) == 8


@pytest.mark.parametrize("formula", ["=SUM(0)", " =1", "-1+1", "+A1", "@SUM(0)"])
def test_a_submission_with_a_formula_is_refused(formula):
    write_posts("new.csv", ["ann", formula])
    result = predict("-i", "new.csv", "-o", "run.csv", "--submission", code=1)
    assert ".jsonl" in result.stderr
    assert not Path("run.csv").exists()


def test_a_label_that_is_a_formula_is_refused_in_python():
    write_posts("jan.csv", "abcdefgh", labels=("=1+1", "b"))
    run("train", "-i", "jan.csv", "-o", "model.microtc")
    predictions = Profiler.load("model.microtc").predict(read("jan.csv"))
    with pytest.raises(ValueError, match=r"\.jsonl"):
        predictions.write("run.tsv", submission=True)


def test_json_lines_keep_a_formula():
    write_posts("new.csv", ["=SUM(0)"])
    predict("-i", "new.csv", "-o", "run.jsonl", "--submission")
    assert json.loads(Path("run.jsonl").read_text())["user"] == "=SUM(0)"


def test_numbers_and_handles_are_no_formulas():
    ids = ["-1", "-0.5", "+3", "-", "@ann", "@bo@host.example"]
    write_posts("new.csv", ids)
    predict("-i", "new.csv", "-o", "run.csv", "--submission")
    assert [row["user"] for row in read_scores(Path("run.csv"))] == ids


@pytest.mark.parametrize("options", [[], ["--submission"]])
@pytest.mark.parametrize(
    ("labels", "expected"),
    [(("0", "1"), [0, 1]), (("-1", "0.5"), [-1, 0.5]), (("007", "1"), ["007", "1"])],
)
def test_json_has_numbers_for_classes_that_are_numbers(labels, expected, options):
    write_posts("jan.csv", "abcdefgh", labels)
    run("train", "-i", "jan.csv", "-o", "model.microtc")
    predict("-i", "jan.csv", "-o", "run.jsonl", *options)

    lines = Path("run.jsonl").read_text().splitlines()

    assert [json.loads(line)["label"] for line in lines[:2]] == expected
    assert "(mean accuracy): 1.0000" in str(evaluate("run.jsonl", "jan.csv"))


@pytest.mark.parametrize("options", [[], ["--submission"]])
def test_a_text_file_does_not_become_a_folder(options):
    result = predict("-i", "jan.csv", "-o", "run.txt", *options, code=2)
    assert "--no-header" in result.output
    assert not Path("run.txt").exists()


@pytest.mark.parametrize("heading", ["user", None])
def test_without_a_header_each_line_answers_its_row(heading):
    write_posts("feb.csv", "zyxwvutsrqpo", heading=heading)
    for _ in range(2):  # the second time replaces the first
        predict("-i", "feb.csv", "-o", "run.txt", "--no-header")

    evaluation = evaluate("run.txt", "feb.csv", trait="label", no_header=True)

    assert Path("run.txt").read_bytes() == b"a\nb\n" * 6
    assert "(mean accuracy): 1.0000" in str(evaluation)


def test_python_writes_without_a_header_in_the_order_of_the_rows():
    write_posts("feb.csv", "zyxw")
    Profiler.load("model.microtc").predict(read("feb.csv")).write("run.txt", no_header=True)
    assert Path("run.txt").read_text() == "a\nb\na\nb\n"


def test_without_a_header_an_author_cannot_have_several_rows():
    write_posts("feb.csv", "aabb")
    assert "--no-id" in predict("-i", "feb.csv", "-o", "run.txt", "--no-header", code=1).output
    predict("-i", "feb.csv", "-o", "run.txt", "--no-header", "--no-id")
    assert Path("run.txt").read_text() == "a\nb\na\nb\n"


def test_a_run_without_a_header_does_not_replace_other_text():
    Path("notes.txt").write_text("Buy tea.\n")
    predict("-i", "jan.csv", "-o", "notes.txt", "--no-header", code=2)
    assert Path("notes.txt").read_text() == "Buy tea.\n"


def test_a_first_answer_is_not_taken_for_a_header():
    predict("-i", "jan.csv", "-o", "run.txt", "--no-header")
    assert "--no-header" in run("evaluate", "-i", "run.txt", "-t", "jan.csv", code=1).output

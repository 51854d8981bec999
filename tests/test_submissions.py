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

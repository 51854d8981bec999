"""Scoring one run: matching its answers to the truth, its faults, and the scores of a trait."""

import json
import math
from pathlib import Path

import pytest
from support.commands import read_scores, run
from support.evaluating import (
    evaluate_json,
    evaluate_text,
    write_answer,
    write_columns,
    write_runs_with_probabilities,
    write_truth,
)

from microtc_cli.evaluation.ordering import sort_by_value

ORDERED_AGES = [
    ["8", "9", "10", "11"],
    ["5-7", "8-11", "12-17", "18+"],
    ["<18", "18-24", "25-64", ">64"],
    ["under 18", "18 to 59", "60 to 99", "100+"],
    ["70s", "80s", "90s", "100s"],
]


def table_scores(run_path, trait):
    """Score a run against `truth.csv`, and return one trait's scores."""
    [scored] = evaluate_json("-i", run_path, truth="truth.csv")["runs"]
    return scored["languages"]["all"][trait]


def test_age_distance_worked_by_hand():
    """Hops 0, 4 and 1, and 5 for no answer. The mean is 2.5, and squared deviations sum to 17."""
    write_truth("en", ["MALE:::18-24", "MALE:::18-24", "FEMALE:::65-xx", "FEMALE:::35-49"])
    for number, age in enumerate(["18-24", "65-XX", "50-64"]):
        write_answer(f"run/{number}.xml", id=f"en{number}", gender="male", age_group=age)
    [scored] = evaluate_json("-i", "run")["runs"]
    distance = scored["languages"]["en"]["age"]["age_distance"]
    assert distance == pytest.approx({"mean": 2.5, "sd": math.sqrt(17 / 4), "penalty": 5})


@pytest.mark.parametrize("ages", ORDERED_AGES)
def test_age_distance_counts_hops_in_the_order_of_value(ages):
    """Every answer is a neighbour of the true class."""
    write_columns("truth.csv", age=ages)
    write_columns("run.csv", age=[ages[1], ages[2], ages[3], ages[2]])
    scores = table_scores("run.csv", "age")
    assert scores["age_distance"] == {"mean": 1, "sd": 0, "penalty": 4}
    assert list(scores["classes"]) == ages


def test_ages_in_words_have_no_distance():
    write_columns("truth.csv", age=["young", "adult", "old"])
    assert "age_distance" not in table_scores("truth.csv", "age")


def test_groups_are_listed_in_the_order_of_value():
    write_columns("truth.csv", side=["a", "b"] * 2, grade=["11", "9", "10", "8"])
    write_columns("run.csv", side=["a", "b"] * 2)
    [scored] = evaluate_json("-i", "run.csv", "--by", "grade", truth="truth.csv")["runs"]
    assert [group["value"] for group in scored["groups"]] == ["8", "9", "10", "11"]


@pytest.mark.parametrize(
    "labels",
    [
        ["-10", "-2", "-0.5", "0", ".25", "1,5", "2", "10"],
        ["<1,000", "1,000-9,999", "10,000", "over 10,000"],
        ["9", "10", "unknown"],
    ],
)
def test_labels_sort_by_the_number_that_they_start_with(labels):
    assert sort_by_value(reversed(labels)) == labels


@pytest.fixture
def faulty_result():
    """The output for seven authors, of whom only en0 has a usable answer."""
    write_truth("en", ["male:::great britain"] * 6 + ["female:::canada"])
    right = {"gender": "MALE", "variety": "Great Britain"}
    write_answer("run/en/any-name.xml", id="en0", **right)
    write_answer("run/en/again.xml", id="en0", **right)
    write_answer("run/en/1.xml", id="en1", **right)
    write_answer("run/1.xml", id="en1", gender="female", variety="canada")
    write_answer("run/2.xml", id="en2", gender="M", variety="great_britain")
    write_answer("run/3.xml", id="stranger", **right)
    write_answer("run/.4.xml", id="en4", **right)
    Path("run/en5.xml").write_text('<author id="en5" gender="male"')
    return run("evaluate", "-i", "run", "-t", "truth/en/truth.txt", "--json")


def test_faulty_answers_earn_nothing(faulty_result):
    [scored] = json.loads(faulty_result.stdout)["runs"]
    assert scored["means"] == pytest.approx({"gender": 1 / 7, "variety": 1 / 7, "joint": 1 / 7})


def test_faulty_answers_are_counted_and_named(faulty_result):
    [scored] = json.loads(faulty_result.stdout)["runs"]
    counts = {kind: problems["count"] for kind, problems in scored["problems"].items()}
    assert counts == {
        "missing": 4,
        "duplicate": 2,
        "unreadable": 1,
        "unknown": 1,
        "unknown_label": 2,
        "no_number": 0,
    }
    for name in ("en3", "en1", "en5.xml", "stranger", "great_britain"):
        assert name in faulty_result.stderr


def test_the_language_tells_namesakes_apart():
    Path("truth").mkdir()
    for lang, label_of_a, label_of_b in [("en", "0", "1"), ("es", "1", "0")]:
        Path(f"truth/{lang}.txt").write_text(f"a:::{label_of_a}\nb:::{label_of_b}\n")
        write_answer(f"run/{lang}/a.xml", id="a", type=label_of_a)
        write_answer(f"run/{lang}/b.xml", id="b", type=label_of_b)
    assert evaluate_json("-i", "run")["runs"][0]["ranking"] == 1
    assert "formula): 1.0000" in evaluate_text("-i", "run", truth="truth/es.txt")


def test_an_empty_run_is_refused(corpus):
    Path("run").mkdir()
    assert "it has no answers" in run("evaluate", "-i", "run", "-t", corpus, code=1).stderr


def test_a_corpus_is_not_a_run(corpus):
    assert "Nothing to score" in run("evaluate", "-i", corpus, "-t", corpus, code=1).stderr


def test_a_run_for_other_authors_is_refused(corpus):
    write_answer("run/a.xml", id="a", gender="male")
    assert "has an id of the truth" in run("evaluate", "-i", "run", "-t", corpus, code=1).stderr


def test_calibration_worked_by_hand():
    write_runs_with_probabilities()
    calibration = table_scores("sure.csv", "field")["calibration"]
    assert calibration["error"] == pytest.approx(0.1)
    assert calibration["thresholds"] == [
        {"probability": 0.6, "kept": 1, "accuracy": 0.7},
        {"probability": 0.8, "kept": 0.5, "accuracy": 0.9},
    ]


def test_the_surest_mistakes_come_first_and_a_missing_answer_last():
    write_runs_with_probabilities()
    without_first_author = Path("sure.csv").read_text().replace("a00,R&D_1,0.8\n", "")
    Path("sure.csv").write_text(without_first_author)
    evaluate_text("-i", "sure.csv", "--errors", "errors.csv", truth="truth.csv")

    surest, *others = read_scores(Path("errors.csv"))
    assert list(surest.values()) == ["sure", "a09", "all", "field", "[a]|b", "R&D_1", "0.800000"]
    assert [row["id"] for row in others] == ["a10", "a11", "a12", "a13", "a14", "a00"]


def test_the_list_of_mistakes_does_not_overwrite_a_run():
    write_runs_with_probabilities()
    before = Path("sure.csv").read_text()
    run("evaluate", "-t", "truth.csv", "-i", "sure.csv", "--errors", "sure.csv", code=2)
    assert Path("sure.csv").read_text() == before

"""Rankings, baselines and comparisons of runs."""

import math
import re
from pathlib import Path

import pytest
from support.evaluating import (
    evaluate_json,
    evaluate_text,
    write_answer,
    write_columns,
    write_pan16,
    write_pan16_run,
    write_runs_with_probabilities,
    write_truth,
)

THREE_RUNS = ["-i", "sure.csv", "-i", "right.csv", "-i", "=twin_100%.csv"]


@pytest.fixture
def pan16_result():
    write_pan16()
    return evaluate_json("-i", "english", "-i", "best", "-o", "out")


def test_the_rankings_are_those_of_the_pan_2016_overview(pan16_result):
    english, best = pan16_result["runs"]
    assert round(best["ranking"], 4) == 0.5258
    assert round(english["ranking"], 4) == 0.1688
    assert pan16_result["leaderboard"] == ["best", "english"]


def test_the_statistics_of_two_runs(pan16_result):
    low, high = (run["ranking"] for run in pan16_result["runs"])
    middle = (low + high) / 2
    gap = high - low
    expected = {
        "min": low,
        "q1": low + gap / 4,
        "median": middle,
        "mean": middle,
        "sd": gap / math.sqrt(2),
        "q3": high - gap / 4,
        "max": high,
    }
    statistics = pan16_result["statistics"]["ranking"]
    assert statistics == pytest.approx(expected)
    assert list(statistics) == list(expected)


def test_a_language_that_a_run_skipped_is_not_tested(pan16_result):
    tests = pan16_result["significance"]
    assert {test["lang"] for test in tests if test["symbol"] == "-"} == {"es", "nl"}
    assert {test["lang"] for test in tests if test["symbol"] != "-"} == {"en"}


def test_baselines_worked_by_hand(pan16_result):
    random = pan16_result["baselines"]["random"]["languages"]["en"]
    majority = pan16_result["baselines"]["majority"]["languages"]["en"]
    assert random == {"gender": 0.5, "age": 0.2, "joint": 0.1}
    assert majority == {"gender": 0.5, "age": 16 / 78, "joint": 8 / 78}


def test_the_prototext_has_every_measure(pan16_result):
    prototext = Path("out/best/evaluation.prototext").read_text()
    measures = re.findall(r'measure\{\n  key: "(\w+)"\n  value: "([\d.]+)"\n\}\n', prototext)
    assert measures == [
        ("en_gender", "0.6410"),
        ("en_age", "0.5897"),
        ("en_joint", "0.3846"),
        ("es_gender", "0.7143"),
        ("es_age", "0.5179"),
        ("es_joint", "0.4286"),
        ("nl_gender", "0.4960"),
        ("gender", "0.6171"),
        ("age", "0.5538"),
        ("joint", "0.4066"),
        ("ranking", "0.5258"),
    ]


def test_runs_with_one_name_stay_apart():
    write_pan16()
    write_pan16_run("a/run", "en", 78, gender=40)
    write_pan16_run("b/run", "en", 78, gender=40)
    result = evaluate_json("-i", "a/run", "-i", "b/run", "-o", "out")
    assert result["leaderboard"] == ["a-run", "b-run"]
    assert len(list(Path("out").glob("*/evaluation.prototext"))) == 2


def test_tied_runs_share_a_rank():
    write_runs_with_probabilities()
    result = evaluate_json(*THREE_RUNS, truth="truth.csv")
    assert result["ranks"] == {"right": 1, "sure": 2, "=twin_100%": 2}


def test_the_interval_of_a_difference_worked_by_hand():
    """Six authors of 20 differ.

    With two imagined ones, the centre is -6/22. The half width is 1.96 times the root of
    (7/22 - (6/22)²) / 22.
    """
    write_runs_with_probabilities()
    centre = -0.2727
    half_width = 0.2063
    interval = evaluate_json(*THREE_RUNS, truth="truth.csv")["significance"][0]["interval"]
    assert interval == pytest.approx([centre - half_width, centre + half_width], abs=1e-3)

    printed = evaluate_text(*THREE_RUNS, truth="truth.csv")
    assert re.search(r"sure +right +-0.3000 +-0.4791 to -0.0664 +0.03\d\d +\*\n", printed)


GENDER_AND_AGE = {"gender": ["male", "female"], "age_group": ["18-24", "65-xx"]}


@pytest.mark.parametrize(
    ("traits", "options", "formula", "ranking"),
    [
        (GENDER_AND_AGE, [], "PAN 2016", (0.75 + 0.5 + 0.25) / 3),
        (GENDER_AND_AGE, ["--edition", 2014], "PAN 2014", 0.25),
        ({"gender": ["male", "female"], "age_group": ["10s", "30s"]}, [], "PAN 2013", 0.25),
        ({"type": ["human", "bot"], "gender": ["male", "bot"]}, [], "PAN 2019", (0.75 + 0.5) / 2),
        (
            {"pet": ["cat", "dog"], "music": ["jazz", "folk"]},
            ["--columns", "pet,music"],
            "mean accuracy",
            (0.75 + 0.5) / 2,
        ),
    ],
)
def test_each_year_has_its_own_ranking(traits, options, formula, ranking):
    """The first trait is right for three of four authors, the second for two, and both for one."""
    (first_name, first), (second_name, second) = traits.items()
    true_classes = [(0, 0), (1, 1), (0, 0), (1, 1)]
    answered_classes = [(0, 0), (1, 0), (0, 1), (0, 1)]
    write_truth("en", [f"{first[i]}:::{second[j]}" for i, j in true_classes])
    for number, (i, j) in enumerate(answered_classes):
        labels = {first_name: first[i], second_name: second[j]}
        write_answer(f"run/{number}.xml", id=f"en{number}", **labels)

    result = evaluate_json("-i", "run", *options)
    assert result["ranking_formula"] == formula
    assert result["runs"][0]["ranking"] == pytest.approx(ranking)

    printed = evaluate_text("-i", "run", *options)
    assert f"ranking ({formula}" in printed
    assert ("PAN" in printed) == ("PAN" in formula)


def test_the_ranking_of_2015_worked_by_hand():
    """English has joint 1/2, and no numbers: RMSE 0.3. Dutch has gender 1, and errors of 0.1.

    So the ranking is (0.6 + 0.95) / 2.
    """
    write_truth("en", ["M:::18-24" + ":::0.3" * 5, "F:::25-34" + ":::-0,3" * 5])
    write_truth("nl", ["M:::XX-XX" + ":::0.2" * 5, "F:::XX-XX" + ":::0.4" * 5])
    numbers = dict.fromkeys(["extroverted", "stable", "agreeable", "conscientious", "open"], "0.3")
    for number, gender in enumerate(["male", "female"]):
        write_answer(f"run/en/{number}.xml", id=f"en{number}", gender=gender, age_group="18-24")
        write_answer(f"run/nl/{number}.xml", id=f"nl{number}", gender=gender, **numbers)

    [scored] = evaluate_json("-i", "run")["runs"]
    assert scored["ranking"] == pytest.approx(0.775)
    assert scored["problems"]["no_number"]["count"] == 10


@pytest.mark.parametrize(("n_runs", "has_statistics"), [(4, False), (5, True)])
def test_a_leaderboard_has_statistics_from_five_runs_on(n_runs, has_statistics):
    write_columns("truth.csv", gender=["male", "female"])
    runs = []
    for number in range(n_runs):
        write_columns(f"run{number}.csv", gender=["male", "male"])
        runs += ["-i", f"run{number}.csv"]

    assert ("median" in evaluate_text(*runs, truth="truth.csv")) == has_statistics

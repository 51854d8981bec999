import base64
import csv
import json
import re
import sys
from pathlib import Path

import lxml.etree
import lxml.html
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics as sklearn
from support.commands import read_scores, run

from microtc_cli.evaluation import metrics
from microtc_cli.evaluation.significance import p_value, symbol

AGES = ["18-24", "25-34", "35-49", "50-64", "65-xx"]


def write_truth(lang, rows):
    Path("truth", lang).mkdir(parents=True)
    Path("truth", lang, "truth.txt").write_text(
        "".join(f"{lang}{n}:::{row}\n" for n, row in enumerate(rows))
    )


def write_answer(path, **attributes):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(lxml.etree.tostring(lxml.etree.Element("author", attributes)))


def evaluate(*options):
    return json.loads(run("evaluate", "-t", "truth", "--json", *options).stdout)


def write_row(folder, lang, total, gender, age=0, joint=0):
    """A run with so many authors right, for the truth of `pan16`."""
    for n in range(total):
        age_right = n < joint or gender <= n < gender + age - joint
        labels = {
            "gender": ["male", "female"][(n + (n >= gender)) % 2],
            "age_group": AGES[(n + (not age_right)) % 5],
        }
        write_answer(f"{folder}/{lang}{n}.xml", id=f"{lang}{n}", lang=lang, **labels)


@pytest.fixture
def pan16():
    """Two rows of the PAN 2016 overview's Table 13."""
    for lang, total in [("en", 78), ("es", 56), ("nl", 500)]:
        write_truth(
            lang,
            [
                f"{['MALE', 'FEMALE'][n % 2]}:::{'XX-XX' if lang == 'nl' else AGES[n % 5]}"
                for n in range(total)
            ],
        )
    write_row("best", "en", 78, 50, 46, 30)
    write_row("best", "es", 56, 40, 29, 24)
    write_row("best", "nl", 500, 248)
    write_row("english", "en", 78, 45, 29, 20)


def test_the_overviews_rankings(pan16):
    result = evaluate("-i", "english", "-i", "best", "-o", "out")
    low, high = (one["ranking"] for one in result["runs"])
    assert (round(high, 4), round(low, 4), result["leaderboard"]) == (
        0.5258,
        0.1688,
        ["best", "english"],
    )
    middle, gap = (low + high) / 2, high - low
    expected = [low, low + gap / 4, middle, middle, gap / 2**0.5, high - gap / 4, high]
    assert list(result["statistics"]["ranking"].values()) == pytest.approx(expected)
    assert {(one["lang"], one["symbol"] == "-") for one in result["significance"]} == {
        ("en", False),
        ("es", True),
        ("nl", True),
    }
    assert result["baselines"]["random"]["languages"]["en"] == {
        "gender": 0.5,
        "age": 0.2,
        "joint": 0.1,
    }
    assert result["baselines"]["majority"]["languages"]["en"] == {
        "gender": 0.5,
        "age": 16 / 78,
        "joint": 8 / 78,
    }
    assert re.findall(
        r'measure\{\n  key: "(\w+)"\n  value: "([\d.]+)"\n\}\n',
        Path("out/best/evaluation.prototext").read_text(),
    ) == [
        *[("en_gender", "0.6410"), ("en_age", "0.5897"), ("en_joint", "0.3846")],
        *[
            ("es_gender", "0.7143"),
            ("es_age", "0.5179"),
            ("es_joint", "0.4286"),
            ("nl_gender", "0.4960"),
        ],
        *[("gender", "0.6171"), ("age", "0.5538"), ("joint", "0.4066"), ("ranking", "0.5258")],
    ]


def test_tables(pan16):
    short = run("evaluate", "-i", "best", "-t", "truth").stdout
    assert "ranking (PAN 2016 formula): 0.5258" in short
    assert "precision" not in short
    assert "precision" in run("evaluate", "-i", "best", "-t", "truth", "--per-class").stdout
    assert re.search(
        r"2 +english +0.1688", run("evaluate", "-i", "best", "-i", "english", "-t", "truth").stdout
    )


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 3)), min_size=1))
def test_metrics_equal_scikit_learns(pairs):
    truth, predicted = np.array(pairs).T
    matrix, present = metrics.tallies(metrics.confusion(truth, predicted, 4)), sorted(set(truth))
    precision, recall, f1, _ = sklearn.precision_recall_fscore_support(
        truth, predicted, labels=present, zero_division=0
    )
    assert metrics.precision(matrix)[present] == pytest.approx(precision)
    assert metrics.recall(matrix)[present] == pytest.approx(recall)
    assert metrics.f1(matrix)[present] == pytest.approx(f1)
    expected = sklearn.accuracy_score(truth, predicted), recall.mean(), f1.mean()
    assert tuple(
        metrics.score(name, truth, predicted) for name in ("accuracy", "macro-recall", "macro-f1")
    ) == pytest.approx(expected)
    right = int(matrix[0].sum())
    assert metrics.wilson_interval(right, len(pairs)) == pytest.approx(
        binomtest(right, len(pairs)).proportion_ci(method="wilson")
    )


@pytest.mark.parametrize(("first", "second"), [(1, 0), (5, 5), (9, 2), (3, 14), (120, 90), (40, 5)])
def test_randomisation_agrees_with_the_exact_test(first, second):
    ours, theirs = np.repeat([[1, 0, 1, 0], [0, 1, 1, 0]], [first, second, 50, 20], axis=1).astype(
        bool
    )
    exact = binomtest(first, first + second).pvalue
    assert p_value(ours, theirs, 0) == pytest.approx(
        exact, abs=4 * (exact * (1 - exact) / 1e5) ** 0.5 + 2e-5
    )
    assert p_value(ours, ours, 0) == 1


def test_symbols():
    assert [symbol(p) for p in (0.05, 0.049, 0.01, 0.009, 0.001, 0.0009, None)] == [
        "=",
        "*",
        "*",
        "**",
        "**",
        "***",
        "-",
    ]


def test_age_distance_worked_by_hand():
    """Hops 0, 4 and 1, and 5 for no answer: the mean is 2.5, and the squared deviations sum to 17."""
    write_truth("en", ["MALE:::18-24", "MALE:::18-24", "FEMALE:::65-xx", "FEMALE:::35-49"])
    for n, age in enumerate(["18-24", "65-XX", "50-64"]):
        write_answer(f"run/{n}.xml", id=f"en{n}", gender="male", age_group=age)
    found = evaluate("-i", "run")["runs"][0]["languages"]["en"]["age"]["age_distance"]
    assert found == pytest.approx({"mean": 2.5, "sd": (17 / 4) ** 0.5, "penalty": 5})


def test_faulty_answers_are_named_and_earn_nothing():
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
    result = run("evaluate", "-i", "run", "-t", "truth/en/truth.txt", "--json")
    [scored] = json.loads(result.stdout)["runs"]
    assert scored["means"] == pytest.approx(dict.fromkeys(["gender", "variety", "joint"], 1 / 7))
    counts = {kind: found["count"] for kind, found in scored["problems"].items()}
    assert counts == {
        "missing": 4,
        "duplicate": 2,
        "unreadable": 1,
        "unknown": 1,
        "unknown_label": 2,
        "no_number": 0,
    }
    assert all(
        name in result.stderr for name in ("en3", "en1", "en5.xml", "stranger", "great_britain")
    )


def test_namesakes_in_two_languages():
    Path("truth").mkdir()
    for lang, labels in [("en", "01"), ("es", "10")]:
        Path(f"truth/{lang}.txt").write_text(f"a:::{labels[0]}\nb:::{labels[1]}\n")
        for name, label in zip("ab", labels, strict=True):
            write_answer(f"run/{lang}/{name}.xml", id=name, type=label)
    assert evaluate("-i", "run")["runs"][0]["ranking"] == 1
    assert "formula): 1.0000" in run("evaluate", "-i", "run", "-t", "truth/es.txt").stdout


def test_nothing_to_score(corpus):
    Path("run").mkdir()
    assert "it has no answers" in run("evaluate", "-i", "run", "-t", corpus, code=1).stderr
    assert "Nothing to score" in run("evaluate", "-i", corpus, "-t", corpus, code=1).stderr
    write_answer("run/a.xml", id="a", gender="male")
    assert "has an id of the truth" in run("evaluate", "-i", "run", "-t", corpus, code=1).stderr


def test_runs_with_one_name_stay_apart(pan16):
    for folder in ("a/run", "b/run"):
        write_row(folder, "en", 78, 40)
    assert evaluate("-i", "a/run", "-i", "b/run", "-o", "out")["leaderboard"] == ["a-run", "b-run"]
    assert len(list(Path("out").glob("*/evaluation.prototext"))) == 2


@pytest.mark.parametrize("names", [["<script>$\\x$"], ["<script>$\\x$", "مصر"]])
def test_the_report_stands_alone_and_keeps_text_as_text(names):
    write_truth("en", ["male:::<img src=x>", "female:::b"])
    for name in names:
        write_answer(f"{name}/a.xml", id="en0", gender="male", variety="<img src=x>")
    evaluate(*(f"--input={name}" for name in names), "--report", "r.html")
    page = lxml.html.parse("r.html").getroot()
    assert not page.xpath("//script | //link | //*[@href]")
    assert all(text in page.text_content() for text in [*names, "<img src=x>"])
    [source] = page.xpath("//@src")
    chart = lxml.etree.fromstring(
        base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))
    )
    assert names[0] in "".join(chart.itertext())


def test_without_the_report_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    monkeypatch.delitem(sys.modules, "microtc_cli.reports.evaluation_page", raising=False)
    assert (
        'pip install ".[report]"'
        in run("evaluate", "-i", "a", "-t", "b", "--report", "r.html", code=1).stderr
    )


@pytest.fixture
def sure():
    """Twenty authors. The run is right for 9 of 10 at probability 0.8, and for 5 of 10 at 0.6."""
    labels = ["R&D_1", "[a]|b"]
    Path("truth.csv").write_text(
        "id,field\n" + "".join(f"a{n:02},{labels[n % 2]}\n" for n in range(20))
    )
    rows = [
        f"a{n:02},{labels[(n + (9 <= n < 15)) % 2]},{0.8 if n < 10 else 0.6}\n" for n in range(20)
    ]
    for name in ("sure.csv", "=twin_100%.csv"):
        Path(name).write_text("id,field,field_probability\n" + "".join(rows))
    Path("right.csv").write_text(Path("truth.csv").read_text())
    return "evaluate", "-t", "truth.csv", "-i", "sure.csv"


def test_calibration_worked_by_hand(sure):
    found = json.loads(run(*sure, "--json", "--report", "r.html").stdout)["runs"][0]["languages"][
        "all"
    ]["field"]["calibration"]
    assert found["error"] == pytest.approx(0.1)
    assert [list(one.values()) for one in found["thresholds"]] == [[0.6, 1, 0.7], [0.8, 0.5, 0.9]]
    assert len(lxml.html.parse("r.html").xpath("//figure/img")) == 1
    printed = run(*sure).stdout
    assert "calibration error" in printed
    assert "calibration" not in run("evaluate", "-t", "truth.csv", "-i", "right.csv").stdout


def test_the_surest_mistakes_come_first(sure):
    Path("sure.csv").write_text(Path("sure.csv").read_text().replace("a00,R&D_1,0.8\n", ""))
    run(*sure, "--errors", "errors.csv")
    rows = [list(row.values())[1:] for row in read_scores(Path("errors.csv"))]
    assert rows[0] == ["a09", "all", "field", "[a]|b", "R&D_1", "0.800000"]
    assert [row[0] for row in rows[1:]] == ["a10", "a11", "a12", "a13", "a14", "a00"]
    run(*sure, "--errors", "sure.csv", code=2)


def test_comparisons_and_ties(sure):
    runs = *sure, "-i", "right.csv", "-i", "=twin_100%.csv"
    result = json.loads(run(*runs, "--json").stdout)
    assert result["ranks"] == {"right": 1, "sure": 2, "=twin_100%": 2}
    # Six authors of 20 differ. With two imagined ones: -6/22, and 1.96 times the root of (7/22 - (6/22)²) / 22.
    assert result["significance"][0]["interval"] == pytest.approx(
        [-0.2727 - 0.2063, -0.2727 + 0.2063], abs=1e-3
    )
    assert re.search(r"sure +right +-0.3000 +-0.4791 to -0.0664 +0.03\d\d +\*\n", run(*runs).stdout)


def test_a_tiny_p_value_is_not_printed_as_zero():
    Path("truth.csv").write_text("id,side\n" + "".join(f"{n},{'ab'[n % 2]}\n" for n in range(40)))
    Path("wrong.csv").write_text("id,side\n" + "".join(f"{n},{'ba'[n % 2]}\n" for n in range(40)))
    assert re.search(
        r" <0.0001 +\*{3}\n",
        run("evaluate", "-i", "truth.csv", "-i", "wrong.csv", "-t", "truth.csv").stdout,
    )


def test_paper_tables_keep_text_as_text(sure):
    runs = *sure, "-i", "=twin_100%.csv", "--per-class", "--format"
    rows = list(csv.DictReader(run(*runs, "csv").stdout.splitlines()))
    assert [(row["run"], row["rank"], row["accuracy"]) for row in rows] == [
        ("'=twin_100%", "1", "0.7"),
        ("sure", "1", "0.7"),
    ]
    assert all(
        text in run(*runs, "markdown").stdout
        for text in (r"| R&amp;D\_1 ", r"| \[a\]\|b ", r"=twin\_100%")
    )
    latex = run(*runs, "latex").stdout
    assert all(
        text in latex
        for text in (r" R\&D\_1 ", r" {[}a{]}\textbar{}b ", r"=twin\_100\%", r"\begin{tabular}")
    )
    run(*runs, "csv", "--json", code=2)


@pytest.mark.parametrize(
    ("rows", "options", "formula", "ranking"),
    [
        (["male:::18-24", "female:::65-xx"], [], "PAN 2016", (0.75 + 0.5 + 0.25) / 3),
        (["male:::18-24", "female:::65-xx"], ["--edition", 2014], "PAN 2014", 0.25),
        (["male:::10s", "female:::30s"], [], "PAN 2013", 0.25),
        (["human:::male", "bot:::bot"], [], "PAN 2019", (0.75 + 0.5) / 2),
        (
            ["cat:::jazz", "dog:::folk"],
            ["--columns", "pet,music"],
            "mean accuracy",
            (0.75 + 0.5) / 2,
        ),
    ],
)
def test_each_year_has_its_own_ranking(rows, options, formula, ranking):
    """The first trait is right for three of four authors, the second for two, and both for one."""
    write_truth("en", rows * 2)
    names = {"h": ("type", "gender"), "c": ("pet", "music"), "m": ("gender", "age_group")}[
        rows[0][0]
    ]
    for n, wrong in enumerate([(0, 0), (0, 1), (0, 1), (1, 0)]):
        labels = {
            name: rows[(n + wrong[column]) % 2].split(":::")[column]
            for column, name in enumerate(names)
        }
        write_answer(f"run/{n}.xml", id=f"en{n}", **labels)
    result = evaluate("-i", "run", *options)
    assert (result["ranking_formula"], result["runs"][0]["ranking"]) == (
        formula,
        pytest.approx(ranking),
    )
    printed = run("evaluate", "-i", "run", "-t", "truth", *options).stdout
    assert (f"ranking ({formula}" in printed, "PAN" in printed) == (True, "PAN" in formula)


def test_the_ranking_of_2015_worked_by_hand():
    """English has joint 1/2, and no numbers: RMSE 0.3. Dutch has gender 1, and errors of 0.1. So (0.6 + 0.95) / 2."""
    write_truth("en", ["M:::18-24" + ":::0.3" * 5, "F:::25-34" + ":::-0,3" * 5])
    write_truth("nl", ["M:::XX-XX" + ":::0.2" * 5, "F:::XX-XX" + ":::0.4" * 5])
    numbers = dict.fromkeys(["extroverted", "stable", "agreeable", "conscientious", "open"], "0.3")
    for n, gender in enumerate(["male", "female"]):
        write_answer(f"run/en/{n}.xml", id=f"en{n}", gender=gender, age_group="18-24")
        write_answer(f"run/nl/{n}.xml", id=f"nl{n}", gender=gender, **numbers)
    [scored] = evaluate("-i", "run")["runs"]
    assert (scored["ranking"], scored["problems"]["no_number"]["count"]) == (
        pytest.approx(0.775),
        10,
    )

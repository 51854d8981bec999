"""How an evaluation is shown: the tables in each style, the HTML page and the Python result."""

import base64
import csv
import re
import sys
from dataclasses import fields
from pathlib import Path

import lxml.etree
import lxml.html
import pytest
from support.commands import run
from support.evaluating import (
    evaluate_json,
    evaluate_text,
    write_answer,
    write_columns,
    write_pan16,
    write_runs_with_probabilities,
    write_truth,
)
from support.platforms import IS_WINDOWS

from microtc_cli.api.evaluation import Evaluation
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.run_reading import read_run

TWINS = ["-i", "sure.csv", "-i", "=twin_100%.csv", "--per-class"]


def test_one_run_prints_its_ranking_and_its_classes_only_on_request():
    write_pan16()
    short = evaluate_text("-i", "best")
    assert "ranking (PAN 2016 formula): 0.5258" in short
    assert "precision" not in short
    assert "precision" in evaluate_text("-i", "best", "--per-class")


def test_two_runs_print_a_leaderboard():
    write_pan16()
    assert re.search(r"2 +english +0.1688", evaluate_text("-i", "best", "-i", "english"))


def test_the_calibration_error_is_printed_only_for_a_run_with_probabilities():
    write_runs_with_probabilities()
    assert "calibration error" in evaluate_text("-i", "sure.csv", truth="truth.csv")
    assert "calibration" not in evaluate_text("-i", "right.csv", truth="truth.csv")


def test_a_tiny_p_value_is_not_printed_as_zero():
    write_columns("truth.csv", side=["a", "b"] * 20)
    write_columns("wrong.csv", side=["b", "a"] * 20)
    printed = evaluate_text("-i", "truth.csv", "-i", "wrong.csv", truth="truth.csv")
    assert re.search(r" <0.0001 +\*{3}\n", printed)


def test_csv_keeps_a_name_from_being_a_formula():
    write_runs_with_probabilities()
    printed = evaluate_text(*TWINS, "--format", "csv", truth="truth.csv")
    rows = list(csv.DictReader(printed.splitlines()))
    assert [row["run"] for row in rows] == ["'=twin_100%", "sure"]
    assert [row["rank"] for row in rows] == ["1", "1"]
    assert [row["accuracy"] for row in rows] == ["0.7", "0.7"]


@pytest.mark.parametrize(
    ("style", "escaped_texts"),
    [
        ("markdown", [r"| R&amp;D\_1 ", r"| \[a\]\|b ", r"=twin\_100%"]),
        ("latex", [r" R\&D\_1 ", r" {[}a{]}\textbar{}b ", r"=twin\_100\%", r"\begin{tabular}"]),
    ],
)
def test_paper_tables_keep_text_as_text(style, escaped_texts):
    write_runs_with_probabilities()
    printed = evaluate_text(*TWINS, "--format", style, truth="truth.csv")
    for text in escaped_texts:
        assert text in printed


def test_json_and_a_format_cannot_be_combined():
    write_runs_with_probabilities()
    result = run("evaluate", "-t", "truth.csv", *TWINS, "--format", "csv", "--json", code=2)
    assert "--json and --format" in result.stderr


def text_of_chart(data_url):
    svg = base64.b64decode(data_url.removeprefix("data:image/svg+xml;base64,"))
    return "".join(lxml.etree.fromstring(svg).itertext())


# A run's name that HTML or a chart could take for markup. Windows allows no < or \ in a name.
NAME_LIKE_MARKUP = "&lt;$^$" if IS_WINDOWS else "<script>$\\x$"


@pytest.mark.parametrize("names", [[NAME_LIKE_MARKUP], [NAME_LIKE_MARKUP, "مصر"]])
def test_the_report_stands_alone_and_keeps_text_as_text(names):
    label = "<img src=x>"
    write_truth("en", [f"male:::{label}", "female:::b"])
    for name in names:
        write_answer(f"{name}/a.xml", id="en0", gender="male", variety=label)
    inputs = [f"--input={name}" for name in names]
    evaluate_json(*inputs, "--report", "r.html")

    page = lxml.html.parse("r.html").getroot()
    assert not page.xpath("//script | //link | //*[@href]")
    for text in [*names, label]:
        assert text in page.text_content()
    [chart] = page.xpath("//@src")
    assert names[0] in text_of_chart(chart)


def test_the_report_charts_the_calibration():
    write_runs_with_probabilities()
    evaluate_json("-i", "sure.csv", "--report", "r.html", truth="truth.csv")
    assert len(lxml.html.parse("r.html").xpath("//figure/img")) == 1


def test_a_report_without_its_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    monkeypatch.delitem(sys.modules, "microtc_cli.reports.evaluation_page", raising=False)
    result = run("evaluate", "-i", "a", "-t", "b", "--report", "r.html", code=1)
    assert 'pip install ".[report]"' in result.stderr


def test_help_explains_every_attribute_of_an_evaluation():
    for field in fields(Evaluation):
        assert f"    {field.name}: " in Evaluation.__doc__


def test_a_run_read_from_a_table_shows_its_first_rows():
    write_runs_with_probabilities()
    header, *rows, footer = repr(read_run(Path("sure.csv"), ReadOptions())).splitlines()
    assert header.split() == ["id", "lang", "field", "field_probability"]
    assert rows[0].split() == ["a00", "-", "R&D_1", "0.8000"]
    assert len(rows) == 10
    assert footer == "(20 authors)"


def test_a_run_read_from_xml_shows_its_first_rows():
    write_answer("run/a.xml", id="ann", lang="en", gender="female")
    _, row, footer = repr(read_run(Path("run"), ReadOptions())).splitlines()
    assert row.split() == ["ann", "en", "female"]
    assert footer == "(1 authors)"


def test_a_run_read_from_a_file_has_no_scores_of_classes():
    write_runs_with_probabilities()
    assert list(read_run(Path("sure.csv"), ReadOptions()).score_rows()) == []

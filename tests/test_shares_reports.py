"""How the figures for a population are printed, exported and drawn."""

import base64
import io
import json
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from microtc_cli.api.population_result import SHARES_TABLE_COLUMNS, Shares
from microtc_cli.errors import UsageError
from microtc_cli.evaluation.population.results import (
    ClassFigure,
    Figure,
    GroupSize,
    MeanDifference,
    Measurement,
    ShareDifference,
)
from microtc_cli.reports.population_page import render

AWKWARD_NAME = "<b>$\\frac$\x1b"


def around(value, margin):
    return Figure(value, value - margin, value + margin)


def share(group, label, labelled, value):
    """Invent a share whose interval the classifier has halved."""
    return ClassFigure(group, label, labelled, around(value, 0.05), around(value + 0.01, 0.1))


def measurement(female="female", april="April"):
    """Invent the figures for two months, and for a third with too few labels."""
    return Measurement(
        lang="und",
        trait="gender",
        authors=1200,
        labelled=100,
        accuracy=around(0.8, 0.08),
        group_sizes={
            "March": GroupSize(600, 50),
            april: GroupSize(590, 49),
            "May": GroupSize(10, 1),
        },
        shares=[
            share(None, female, 40, 0.4),
            share(None, "male", 60, 0.6),
            share("March", female, 15, 0.3),
            share("March", "male", 35, 0.7),
            share(april, female, 25, 0.5),
            share(april, "male", 24, 0.5),
            ClassFigure("May", female, 0, None, None),
            ClassFigure("May", "male", 1, None, None),
        ],
        share_differences=[
            ShareDifference(female, ("March", april), around(0.2, 0.07)),
            ShareDifference("male", ("March", april), around(-0.2, 0.07)),
        ],
        means=[
            ClassFigure(None, female, 40, around(12.0, 1), around(12.5, 2)),
            ClassFigure(None, "male", 60, around(11.0, 1), around(10.5, 2)),
        ],
        mean_differences=[MeanDifference(None, (female, "male"), around(-1.0, 1.5))],
    )


def result_of(*measurements):
    return Shares(list(measurements), "the model m.microtc", "month", "likes", ["A last note."])


def printed_lines(result):
    return [" ".join(line.split()) for line in repr(result).splitlines()]


def chart_texts(page):
    """Return all the text in a page's charts, which must be well-formed SVG."""
    images = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    charts = [ElementTree.fromstring(base64.b64decode(image)) for image in images]
    return [text for chart in charts for text in chart.itertext()]


@pytest.fixture
def result():
    return result_of(measurement())


@pytest.mark.parametrize(
    "line",
    [
        "gender: 1,200 authors, 100 of them labelled",
        "female 40 40.0% 35.0% to 45.0% 41.0% 31.0% to 51.0%",
        "The classifier is the model m.microtc.",
        "It is right for 80.0% of the labelled authors (95% interval 72.0% to 88.0%).",
        "With the classifier, one label is worth 4.0: "
        "the same precision would take about 400 labels alone.",
        "March 600 female 15 30.0% 25.0% to 35.0% 31.0% 21.0% to 41.0%",
        "May 10 male 1 - - - -",
        "A dash means that too few authors are labelled for a figure.",
        "April minus March female +20.0 +13.0 to +27.0 yes",
        "April minus March male -20.0 -27.0 to -13.0 yes",
        "female 40 12.0 11.0 to 13.0 12.5 10.5 to 14.5",
        "male minus female -1.0 -2.5 to +0.5 no",
    ],
)
def test_the_text_has_each_figure(result, line):
    assert line in printed_lines(result)


def test_notes_come_last(result):
    assert printed_lines(result)[-1] == "A last note."


def test_a_language_is_named_if_the_corpus_has_one():
    spanish = replace(measurement(), lang="es")
    assert repr(result_of(spanish)).startswith("es gender: ")


def test_without_a_classifier_each_share_is_printed_once():
    counted = replace(measurement(), accuracy=None)
    assert "female 40 40.0% 35.0% to 45.0%" in printed_lines(result_of(counted))


def test_a_useless_classifier_is_said_to_add_nothing():
    shares = [ClassFigure(None, "female", 40, around(0.4, 0.1), around(0.4, 0.1))]
    assert "adds no precision" in repr(result_of(replace(measurement(), shares=shares)))


def test_small_means_keep_their_digits():
    means = [ClassFigure(None, "male", 60, around(0.0042, 0.0006), None)]
    lines = printed_lines(result_of(replace(measurement(), means=means)))
    assert "male 60 0.0042 0.0036 to 0.0048 - -" in lines


def test_a_name_cannot_steer_the_terminal():
    assert "\x1b" not in repr(result_of(replace(measurement(AWKWARD_NAME), trait=AWKWARD_NAME)))


def test_the_json_names_the_sizes_of_a_group(result):
    [record] = json.loads(json.dumps(result.to_dict()))["measurements"]
    assert record["group_sizes"]["March"] == {"authors": 600, "labelled": 50}


def test_the_data_frame_has_a_row_for_each_share(result):
    frame = result.to_pandas()
    assert tuple(frame.columns) == SHARES_TABLE_COLUMNS
    assert frame["share"].dropna().tolist() == [0.4, 0.6, 0.3, 0.7, 0.5, 0.5]


def test_the_table_is_blank_for_the_whole_corpus_and_for_missing_figures(result):
    result.write("shares.csv")
    lines = Path("shares.csv").read_text().splitlines()
    assert lines[1] == "und,gender,,female,0.400000,0.350000,0.450000"
    assert lines[-1] == "und,gender,May,male,,,"


@pytest.mark.parametrize("name", ["shares.csv", "shares.tsv", "shares.jsonl"])
def test_an_earlier_table_is_replaced(result, name):
    result.write(name)
    result_of(measurement(female="woman")).write(name)
    assert "woman" in Path(name).read_text()


def test_another_table_is_not_replaced(result):
    Path("labels.csv").write_text("id,gender\n1,male\n")
    with pytest.raises(UsageError, match="another kind of file"):
        result.write("labels.csv")


@pytest.mark.parametrize("name", ["shares.xlsx", "shares.html", "shares"])
def test_only_a_table_is_written(result, name):
    with pytest.raises(UsageError, match=r"Name a \.csv"):
        result.write(name)


def test_each_topic_has_a_chart(result):
    assert list(result.figures()) == [
        "gender: shares",
        "gender: differences in shares",
        "gender: means",
        "gender: differences in means",
    ]


def test_a_chart_draws_the_estimates_in_percent(result):
    [female, _] = result.figures()["gender: shares"].axes
    dots = [line.get_xdata()[0] for line in female.lines]
    assert dots == pytest.approx([40, 41, 30, 31, 50, 51])


def test_a_chart_with_dollar_signs_can_be_saved():
    for chart in result_of(measurement(AWKWARD_NAME, AWKWARD_NAME)).figures().values():
        image = io.BytesIO()
        chart.savefig(image, format="png")
        assert image.getvalue().startswith(b"\x89PNG")


def test_the_page_needs_no_network_and_has_every_chart(result):
    page = render(result)
    assert "<title>Shares" in page[:512]
    assert page.count('<img src="data:') == 4
    assert "http" not in page


def test_names_stay_text_on_the_page():
    page = render(result_of(measurement(AWKWARD_NAME, AWKWARD_NAME)))
    assert "<b>" not in page
    assert "<b>$\\frac$\\x1b" in chart_texts(page)

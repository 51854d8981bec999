"""Columns that are carried along with a stream of authors, and kept in a run table."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from microtc_cli.api.inputs import pool_unlabelled
from microtc_cli.data import VaryingCells, concatenate, stratum_of
from microtc_cli.errors import UsageError
from microtc_cli.formats.corpus_stream import stream_authors
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.run_reading import read_run
from microtc_cli.formats.runs import write_run
from microtc_cli.formats.sources import open_source
from microtc_cli.run_table import RunTable

POSTS = """author,text,Post Month,city
a,one,March,Oslo
b,two,,
a,three,March,
a,four,,Oslo
a,five,April,Oslo
"""


def source_of(path, content=None, **options):
    if content:
        path.write_text(content)
    return open_source(path, ReadOptions(**options))


def streamed(source, *names):
    return concatenate(list(stream_authors(source, "en", columns=names))).columns


def run_with(**kept):
    labels = {"gender": np.array(["female", "male"], object)}
    probabilities = {"gender": np.array([0.9, 0.8])}
    columns = {"posts": [3, 4]}
    return RunTable(["a", "b"], ["en", "en"], labels, probabilities, columns=columns, kept=kept)


def test_an_author_whose_rows_agree_has_one_cell(tmp_path):
    assert streamed(source_of(tmp_path / "p.csv", POSTS), "city")["city"] == ["Oslo", ""]


def test_an_author_whose_rows_differ_has_every_filled_cell(tmp_path):
    cell = streamed(source_of(tmp_path / "p.csv", POSTS), "Post Month")["post_month"][0]
    assert isinstance(cell, VaryingCells)
    assert cell == ("March", "March", "April")


def test_an_unknown_column_is_refused_with_the_choices(tmp_path):
    with pytest.raises(UsageError, match="post_month, city"):
        streamed(source_of(tmp_path / "p.csv", POSTS), "town")


def test_a_table_takes_a_column_from_its_truth_file(tmp_path):
    truth = tmp_path / "labels.csv"
    truth.write_text("id,party\nb,green\n")
    source = source_of(tmp_path / "p.csv", POSTS, truth=truth)
    assert streamed(source, "party")["party"] == ["", "green"]


def test_a_folder_takes_its_columns_from_the_truth(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("a post")
    (tmp_path / "truth.csv").write_text("id,city,party\na,Oslo,red\nb,,green\n")
    columns = streamed(source_of(tmp_path), "city", "lang")
    assert columns["city"] == ["Oslo", ""]
    assert columns["lang"] == ["en", "en"]


def test_a_pool_carries_the_name_of_each_corpus(tmp_path):
    sources = [source_of(tmp_path / name, POSTS) for name in ("x.csv", "y.csv")]
    data = pool_unlabelled(sources, columns=["corpus", "city"])
    assert data.columns["corpus"] == ["x", "x", "y", "y"]
    assert data.columns["city"] == ["Oslo", "", "Oslo", ""]


def test_a_carried_language_is_the_one_that_the_pool_gives_its_authors(tmp_path):
    english = source_of(tmp_path / "x.csv", POSTS, lang="en")
    unnamed = source_of(tmp_path / "y.csv", POSTS)
    assert pool_unlabelled([english, unnamed], columns=["lang"]).columns["lang"] == ["en"] * 4


def test_a_stratum_ignores_case_spacing_and_the_order_of_rows():
    assert stratum_of("New  York", "a") == stratum_of("new york", "b")
    assert stratum_of(VaryingCells("xyY"), "a") == stratum_of(VaryingCells("yx"), "a")


def test_authors_in_two_groups_are_spread_over_both():
    strata = Counter(stratum_of(VaryingCells("xy"), str(author)) for author in range(1000))
    assert 450 < strata["x"] < 550


@pytest.mark.parametrize("name", ["run.csv", "run.jsonl"])
def test_a_kept_column_is_not_read_as_an_answer(tmp_path, name):
    write_run(tmp_path / name, run_with(variety=["canada", "ireland"], message=["x", "y"]))
    assert list(read_run(tmp_path / name, ReadOptions()).labels) == ["gender"]


def test_a_kept_column_is_not_read_as_an_answer_beside_a_numeric_trait(tmp_path):
    labels = {"age": np.array([30.0], object)}
    run = RunTable(["a"], ["en"], labels, {}, columns={"posts": [1]}, kept={"gender": ["male"]})
    write_run(tmp_path / "run.csv", run)
    assert list(read_run(tmp_path / "run.csv", ReadOptions()).labels) == ["age"]


def test_kept_formulas_are_escaped_and_kept_numbers_are_not(tmp_path):
    write_run(tmp_path / "run.csv", run_with(mood=["=1+1", "-0.5"]))
    lines = (tmp_path / "run.csv").read_text().splitlines()
    assert [line.split(",")[2] for line in lines] == ["mood", "'=1+1", "-0.5"]


def test_a_run_with_kept_columns_may_be_replaced(tmp_path):
    write_run(tmp_path / "run.csv", run_with(city=["Oslo", ""]))
    write_run(tmp_path / "run.csv", run_with())
    assert "city" not in (tmp_path / "run.csv").read_text()


def test_a_table_of_labels_and_counts_is_not_taken_for_a_run(tmp_path):
    (tmp_path / "mine.csv").write_text("id,lang,gender,posts,followers\na,en,male,3,120\n")
    with pytest.raises(UsageError, match="another kind of file"):
        write_run(tmp_path / "mine.csv", run_with())


def test_a_submission_has_no_kept_columns(tmp_path):
    path = Path(tmp_path, "run.csv")
    write_run(path, run_with(city=["Oslo", ""]), submission=True)
    assert path.read_text().splitlines()[0] == "id,gender"


@pytest.mark.parametrize("name", ["id", "lang", "posts", "gender", "gender_probability"])
def test_a_kept_column_may_not_take_a_heading_of_the_run(name):
    with pytest.raises(UsageError, match="clashes"):
        run_with(**{name: ["x", "y"]})

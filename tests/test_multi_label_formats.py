"""Several labels for one author are read from every usual form, and written as scorers want."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.commands import run
from support.corpora import as_csv

from microtc_cli import read
from microtc_cli.api.tasks import learnable
from microtc_cli.data import TABLE_ROWS, LabelSet, Layout
from microtc_cli.editions import Edition
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.run_reading import read_run
from microtc_cli.formats.runs import write_run
from microtc_cli.run_table import RunTable


def write_cells(cells, name="posts.csv"):
    """Write a table without ids that has these cells in the column `tags`."""
    Path(name).write_text(as_csv([["text", "tags"], *(["tea", cell] for cell in cells)]))
    return name


def read_tags(corpus):
    """Read the column `tags` as a multi-label trait."""
    return list(read(corpus, multi_label="tags").labels["tags"])


@pytest.mark.parametrize(
    "cell",
    ["a,b", "b, a", " b ;a", "a|b|a", "a,b,", "['b', 'a']", '["a","b"]', "['a' 'b']", "[a, b]"],
)
def test_each_way_of_listing_gives_the_same_set(cell):
    [label_set] = read_tags(write_cells([cell]))
    assert label_set.labels == ("a", "b")


@pytest.mark.parametrize("cell", ["[1, 20]", "[20 1]", "1,20", "[1.0, 20.0]"])
def test_labels_may_be_numbers(cell):
    assert read_tags(write_cells([cell])) == ["1,20"]


def test_labels_get_their_commonest_spelling():
    assert read_tags(write_cells(["Art", "Art,b", "b,art"])) == ["Art", "Art,b", "Art,b"]


def test_pooled_corpora_agree_on_the_spelling_of_each_label():
    corpora = [write_cells(["Art", "Art", ""], "jan.csv"), write_cells(["art,b"], "feb.csv")]
    label_sets = read_tags(corpora)
    assert sorted(label_set.labels for label_set in label_sets) == [
        (),
        ("Art",),
        ("Art",),
        ("Art", "b"),
    ]


def test_none_of_them_differs_from_not_labelled():
    cells = ["a", "", "[]", "None", "NA", "null"]
    assert read_tags(write_cells(cells)) == ["a", "", "", "", None, None]


@pytest.mark.parametrize("form", ["frame", "jsonl", "parquet"])
def test_lists_and_nulls_in_typed_tables(form):
    corpus = pd.DataFrame({"text": ["tea"] * 3, "tags": [["b", "a"], [], None]})
    if form == "jsonl":
        corpus.to_json("posts.jsonl", orient="records", lines=True)
    elif form == "parquet":
        pytest.importorskip("pyarrow")
        corpus.to_parquet("posts.parquet")
    assert read_tags(corpus if form == "frame" else f"posts.{form}") == ["a,b", "", None]


def test_repeated_fasttext_labels():
    Path("posts.txt").write_text("__label__b __label__a tea\n__label__a rain\nsun\n")
    assert read("posts.txt", multi_label="label").labels["label"] == ["a,b", "a", ""]


def test_fasttext_labels_that_run_into_their_text_are_refused():
    Path("posts.txt").write_text("".join(f"__label__a,{word} tea\n" for word in "vwxyz"))
    with pytest.raises(ValueError, match="Put a space between a label and its text"):
        read("posts.txt")


def test_one_filled_row_is_enough_for_an_author():
    Path("posts.csv").write_text("user,text,tags\nann,tea,\nann,rain,b;a\nann,sun,a;b\n")
    assert read_tags("posts.csv") == ["a,b"]


def test_rows_of_an_author_must_agree():
    Path("posts.csv").write_text("user,text,tags\nann,tea,a\nann,rain,a;b\n")
    with pytest.raises(ValueError, match="disagrees on tags"):
        read_tags("posts.csv")


def test_an_author_without_a_row_in_the_truth_is_not_labelled():
    Path("posts.csv").write_text("user,text\nann,tea\nbob,rain\ncy,sun\n")
    Path("gold.csv").write_text("user,tags\nann,a;b\nbob,\n")
    data = read("posts.csv", truth="gold.csv", multi_label="tags")
    assert data.labels["tags"] == ["a,b", "", None]


def test_a_blank_in_a_sheet_is_not_labelled():
    write_cells(["a"] * 3)
    run("sample", "-i", "posts.csv", "-o", "sheet.csv", "--size", 3, "--trait", "topic")
    sheet = pd.read_csv("sheet.csv", dtype=str)
    sheet["topic"] = sheet["id"].map({"1": "b;a", "2": "none", "3": ""})
    sheet.to_csv("sheet.csv", index=False)
    data = read("posts.csv", truth="sheet.csv", multi_label="topic")
    assert data.labels["topic"] == ["a,b", "", None]


@pytest.mark.parametrize(
    ("cell", "fault"),
    [("['a,b', 'c']", "comma inside"), ("[['a']]", "inside its list"), ("none,a", "beside")],
)
def test_a_bad_list_is_refused_with_its_line(cell, fault):
    with pytest.raises(ValueError, match=f"line 3: .*{fault}"):
        read_tags(write_cells(["a", cell]))


def test_a_trait_has_one_kind():
    with pytest.raises(ValueError, match="what kind of trait tags is"):
        read(write_cells(["1"]), multi_label="tags", numeric="tags")


@pytest.mark.parametrize(
    "cells",
    [["a", "b", "a,b"], ["a;b", "b;a"], ["['a']", "['b']"], ["[1]", "[2]", "[1, 2]"]],
)
def test_cells_that_list_labels_are_asked_about(cells):
    output = run("train", "-i", write_cells(cells), "-o", "model.microtc", code=1).output
    assert "--multi-label tags" in output
    assert "--categorical tags" in output


@pytest.mark.parametrize(
    "cells",
    [
        ["Portland, Oregon", "Portland, Maine", "Oregon"],
        ["New York, New York", "New York"],
        ["1", "5", "1,5"],
        ["[18, 25]", "[25, 35]"],
        ["(18, 25]", "(25, 35]"],
    ],
)
def test_classes_with_commas_are_not_asked_about(cells):
    assert set(learnable(read(write_cells(cells)))["und", "tags"]) == set(cells)


def test_categorical_keeps_each_combination_as_a_class():
    data = read(write_cells(["a", "b", "a,b"]), categorical="tags")
    assert len(learnable(data)["und", "tags"]) == 3


def test_evaluate_asks_about_a_truth_that_lists_labels():
    write_cells(["a", "b", "a,b"])
    Path("run.csv").write_text("tags\na\nb\na\n")
    assert "--multi-label" in run("evaluate", "-i", "run.csv", "-t", "posts.csv", code=1).output
    run("evaluate", "-i", "run.csv", "-t", "posts.csv", "--categorical", "tags")


def run_of(answers):
    """Make a run with these answers for the multi-label trait `tags`."""
    ids = [f"u{row}" for row in range(len(answers))]
    labels = {"tags": np.array([LabelSet(answer) for answer in answers], dtype=object)}
    edition = Edition.custom(["tags"]).with_label_sets(["tags"])
    columns = {"posts": [1] * len(ids)}
    return RunTable(ids, ["en"] * len(ids), labels, {}, columns=columns, edition=edition)


@pytest.mark.parametrize("name", ["run.csv", "run.tsv", "run.jsonl", "run"])
def test_a_run_is_read_back_as_label_sets(name):
    for _ in range(2):  # the second time replaces the first
        write_run(Path(name), run_of(["a,b", "", "=c"]))
    answers = read_run(Path(name), ReadOptions(multi_label="tags")).labels["tags"]
    assert [answer.labels for answer in answers] == [("a", "b"), (), ("=c",)]


def test_a_label_set_is_no_formula_in_a_run():
    write_run(Path("run.csv"), run_of(["=c"]))
    assert "'=c" in Path("run.csv").read_text()


def test_json_has_lists_of_numbers_for_numbered_labels():
    write_run(Path("run.jsonl"), run_of(["10,2", ""]))
    lines = Path("run.jsonl").read_text().splitlines()
    assert [json.loads(line)["tags"] for line in lines] == [[2, 10], []]


@pytest.mark.parametrize("name", ["run.csv", "run.tsv", "run.jsonl", "run.txt"])
@pytest.mark.parametrize("answers", [["", "a,b", "", "a", ""], ["a,b", "a,c", "b,c"]])
def test_a_submission_without_ids_keeps_each_answer_in_its_row(name, answers):
    columns = {TABLE_ROWS: [len(answers)] * len(answers)}
    answered = replace(run_of(answers), layout=Layout(text="text"), columns=columns)
    no_header = name == "run.txt"
    write_run(Path(name), answered, submission=True, no_header=no_header)

    read_back = read_run(Path(name), ReadOptions(multi_label="tags"), no_header=no_header)

    assert list(read_back.labels["tags"]) == answers

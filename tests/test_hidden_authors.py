"""A table whose posts would pass for authors is refused, and an innocent one is not."""

import json
import random
from pathlib import Path

import pytest
from support.commands import run
from support.corpora import as_csv

from microtc_cli import read

QUESTION = "each row would be a separate document"


def invent_posts(writers, posts_each=20):
    """List rows of a writer, a text and a label. Every other writer has the same label."""
    generator = random.Random(0)
    words = ["tea", "rain", "figs", "snow", "kite", "moss"]
    return [
        [writer, " ".join(generator.choices(words, k=4)), "ab"[number % 2]]
        for number, writer in enumerate(writers)
        for _ in range(posts_each)
    ]


def numbered(pattern, count):
    """List names that differ in a number."""
    return [pattern.format(number) for number in range(1, count + 1)]


def write_table(rows, heading="writer"):
    """Write rows from `invent_posts`, and return the file's name."""
    Path("posts.csv").write_text(as_csv([[heading, "text", "label"], *rows]))
    return "posts.csv"


@pytest.fixture
def separate_truth():
    """Write numbered posts with their labels in another file, and return the options to read it."""
    rows = list(enumerate(invent_posts(numbered("w{}", 12))))
    posts = [[number, writer, text] for number, (writer, text, _) in rows]
    labels = [[number, label] for number, (_, _, label) in rows]
    Path("posts.csv").write_text(as_csv([["id", "writer", "text"], *posts]))
    Path("gold.csv").write_text(as_csv([["id", "label"], *labels]))
    return ["-i", "posts.csv", "--truth", "gold.csv"]


def test_a_long_table_that_is_sorted_by_label_asks():
    rows = invent_posts(numbered("w{}", 420), posts_each=100)
    rows.sort(key=lambda row: row[2])
    result = run("cv", "-i", write_table(rows), "--trait", "label", code=1)
    assert "use --id writer" in result.stderr


def test_writers_who_repeat_only_after_the_first_rows_are_noticed():
    rows = invent_posts(numbered("w{}", 21_000), posts_each=1) * 2
    with pytest.raises(ValueError, match=QUESTION):
        read(write_table(rows), trait="label")


def test_a_column_that_gets_other_labels_only_in_late_rows_is_innocent():
    rows = invent_posts(numbered("w{}", 210), posts_each=100)
    rows += [[writer, text, "c"] for writer, text, _ in rows[::10]]
    assert len(read(write_table(rows), trait="label")) == len(rows)


def test_labels_in_another_file_ask(separate_truth):
    result = run("cv", *separate_truth, code=1)
    assert "--group writer" in result.stderr


def test_the_advice_for_labels_in_another_file_works(separate_truth):
    result = run("train", *separate_truth, "-o", "m", "--id", "id", "--group", "writer")
    assert "a 120, b 120" in result.stdout


@pytest.mark.parametrize("options", [{}, {"trait": "label"}, {"categorical": "label"}])
@pytest.mark.parametrize(
    ("heading", "writers"),
    [
        ("writer", ["ann", "bo", "cy"]),
        ("postedBy", ["ann", "bo", "cy", "di"]),
        ("x", numbered("w{}", 9)),
        ("x", list("abcdefghij")),
    ],
)
def test_read_asks_even_of_few_writers(heading, writers, options):
    with pytest.raises(ValueError, match=f'use id="{heading}"'):
        read(write_table(invent_posts(writers), heading), **options)


def test_deleted_accounts_do_not_hide_the_writers():
    rows = invent_posts([*numbered("w{}", 12), "[deleted]", "[deleted]"])
    with pytest.raises(ValueError, match=QUESTION):
        read(write_table(rows), trait="label")


@pytest.mark.parametrize("options", [{}, {"trait": "label"}])
@pytest.mark.parametrize(
    ("heading", "values"),
    [
        pytest.param("x", numbered("t{}", 15) * 2, id="values with both labels"),
        pytest.param("topic", numbered("t{}", 12), id="topics of one class each"),
        pytest.param("source", numbered("site{}", 4), id="sources of one class each"),
        pytest.param("x", numbered("2020-01-{:02}", 20), id="days of one class each"),
        pytest.param("stars", ["1", "5", "2", "4"], id="a finer class"),
        pytest.param("x", ["all", "all"], id="a coarser class"),
        pytest.param("writer", ["ann", "bo"], id="the label by another name"),
    ],
)
def test_an_innocent_column_is_not_asked_about(heading, values, options):
    rows = invent_posts(values)
    assert len(read(write_table(rows, heading), **options)) == len(rows)


def test_a_column_of_lists_can_be_watched():
    rows = invent_posts(numbered("w{}", 4))
    lines = [json.dumps({"tags": [text], "text": text, "label": label}) for _, text, label in rows]
    Path("posts.jsonl").write_text("\n".join(lines))
    Path("gold.csv").write_text(as_csv([["id", "g"], [1, "a"], [2, "b"], [3, "a"], [4, "b"]]))
    training = run("train", "-i", "posts.jsonl", "--truth", "gold.csv", "-o", "m")
    assert "4 documents" in training.stdout

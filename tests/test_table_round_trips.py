"""Generated tables, in every shape, are read back as the authors that were written."""

import gzip
import json
from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpora import as_csv
from support.tables import as_json_lines, write_file

from microtc_cli import read
from microtc_cli.errors import DataError

HEADER = ["user", "text", "label"]

# Letters, and every character that means something in one of the formats.
ONE_LINE_ALPHABET = "ab é😀\",;|'\\{}[]"
FULL_ALPHABET = ONE_LINE_ALPHABET + "\t\n\r"


def as_records(rows):
    return [dict(zip(HEADER, row, strict=True)) for row in rows]


def as_frame(rows):
    return pd.DataFrame(as_records(rows))


def as_spreadsheet_text(rows, delimiter=","):
    return as_csv(rows, delimiter=delimiter, lineterminator="\r\n")


def as_unquoted_tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def save_csv(rows):
    return write_file("t.csv", as_spreadsheet_text([HEADER, *rows]))


def save_csv_with_semicolons(rows):
    return write_file("t.csv", as_spreadsheet_text([HEADER, *rows], delimiter=";"))


def save_csv_without_header(rows):
    return write_file("t.csv", as_spreadsheet_text(rows))


def save_quoted_tsv(rows):
    return write_file("t.tsv", as_spreadsheet_text([HEADER, *rows], delimiter="\t"))


def save_unquoted_tsv(rows):
    return write_file("t.tsv", as_unquoted_tsv([HEADER, *rows]))


def save_unquoted_tsv_without_header(rows):
    return write_file("t.txt", as_unquoted_tsv(rows))


def save_gzipped_json_lines(rows):
    text = as_json_lines(as_records(rows))
    return write_file("t.jsonl.gz", gzip.compress(text.encode()))


def save_json_array(rows):
    return write_file("t.json", "\n\n" + json.dumps(as_records(rows), indent=1))


def save_json_by_columns(rows):
    return write_file("t.json", as_frame(rows).to_json())


def save_nested_json(rows):
    records = []
    for user, text, label in rows:
        records.append({"a": {"who": user}, "b": {"c": {"d": text}}, "label": label})
    return write_file("t.jsonl", as_json_lines(records))


def save_parquet(rows):
    as_frame(rows).to_parquet("t.parquet")
    return "t.parquet"


@dataclass
class Shape:
    save: Callable  # takes rows of user, text and label, and returns what to give to `read`
    read_options: dict = field(default_factory=dict)
    unquoted: bool = False  # then a post cannot hold a tab or a line break


SHAPES = {
    "csv": Shape(save_csv),
    "csv with semicolons": Shape(save_csv_with_semicolons),
    "csv without header": Shape(save_csv_without_header, {"columns": HEADER}),
    "quoted tsv": Shape(save_quoted_tsv),
    "unquoted tsv": Shape(save_unquoted_tsv, unquoted=True),
    "unquoted tsv without header": Shape(
        save_unquoted_tsv_without_header, {"columns": "user,text,label"}, unquoted=True
    ),
    "json lines": Shape(save_gzipped_json_lines),
    "json array": Shape(save_json_array),
    "json by columns": Shape(save_json_by_columns),
    "nested json": Shape(save_nested_json, {"id": "a.who", "text": "b.c.d"}),
    "parquet": Shape(save_parquet),
    "frame": Shape(as_frame),
}


def texts_of_authors(alphabet):
    """Make a strategy for two to five authors, each a list of stripped posts that are not empty."""
    post = st.text(alphabet, max_size=12).map(lambda text: text.strip() or "x")
    author = st.lists(post, min_size=1, max_size=3)
    return st.lists(author, min_size=2, max_size=5)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@given(st.data())
def test_generated_authors_come_back(shape, data):
    alphabet = ONE_LINE_ALPHABET if shape.unquoted else FULL_ALPHABET
    texts = data.draw(texts_of_authors(alphabet))
    if shape.unquoted:
        # Without a stray quote, a post in quotes could as well be a spreadsheet's quoted cell.
        texts[0].append('a 40" tree')
    labels = ["xy"[number % 2] for number in range(len(texts))]
    rows = []
    for number, posts in enumerate(texts):
        rows += [[f"u{number}", post, labels[number]] for post in posts]

    dataset = read(shape.save(rows), trait="label", **shape.read_options)

    assert dataset.texts == texts
    assert dataset.labels["label"] == labels


@pytest.mark.parametrize("post", [";\t;", "a\tb", ",\t\t|"])
def test_the_header_is_found_when_every_post_has_a_quoted_tab(post):
    rows = [["u0", post, "x"], ["u1", post, "y"]]
    assert read(save_quoted_tsv(rows), trait="label").texts == [[post], [post]]


ANY_BYTES = st.binary(max_size=60)
SYNTAX_BYTES = st.text('ab",;\t\n{}[]:1 ', max_size=60).map(str.encode)


@given(ANY_BYTES | SYNTAX_BYTES, st.sampled_from(["t.csv", "t.tsv", "t.json", "t.txt"]))
def test_any_bytes_give_authors_or_an_error_that_names_the_file(content, name):
    for start in (b"", b"id,text\n", b'{"text": "a"}'):
        write_file(name, start + content)
        try:
            dataset = read(name)
        except DataError as error:
            assert name in str(error)
        else:
            assert len(dataset) > 0

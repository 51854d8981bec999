"""Tables as a corpus: however they were saved, they give the same model or name their fault."""

import csv
import gzip
import json
import random

import pytest
from support.commands import run
from support.corpora import as_csv, write_corpus
from support.tables import (
    AUTHOR_RECORDS,
    AUTHORS,
    BOTH_TRAITS,
    CLEAN_CSV,
    CLEAN_ROWS,
    HEADER,
    POST_RECORDS,
    POST_ROWS,
    as_json_lines,
    scores_after_training,
    write_file,
)

from microtc_cli import read
from microtc_cli.api.containers import as_authors

BOM = "\ufeff"


def with_shuffled_rows():
    shuffled = random.Random(0).sample(POST_ROWS, len(POST_ROWS))
    return as_csv([HEADER, *shuffled])


def with_line_breaks_in_posts():
    rows = [[user, text.replace(" ", "\n"), *labels] for user, text, *labels in POST_ROWS]
    return as_csv([HEADER, *rows])


def with_a_long_cell():
    """Pad the first post beyond the 131,072 characters that Python's csv reads by default."""
    user, text, *labels = POST_ROWS[0]
    long_row = [user, text + " " * 300_000, *labels]
    return as_csv([HEADER, long_row, *POST_ROWS[1:]])


def with_empty_rows_and_columns():
    table = as_csv(["", *row, ""] for row in CLEAN_ROWS)
    return "\n,,,,,\n" + table.replace("\n", "\n,,,,,\n\n")


def with_numbered_posts(heading):
    rows = [[number, *row] for number, row in enumerate(POST_ROWS, start=1)]
    return as_csv([[heading, *HEADER], *rows])


def with_mixed_case():
    table = as_csv([[" User", "TEXT", "Gender ", "Variety"], *POST_ROWS])
    return table.replace("female", "Female", 5)


def with_labels_in_one_row_of_each_author():
    """Blank the labels in three of each author's four rows."""
    rows = []
    for number, row in enumerate(CLEAN_ROWS):
        if number % 4 == 0:
            rows.append(row)
        else:
            rows.append([*row[:2], "", "NA"])
    return as_csv(rows)


def with_posts_as_objects():
    records = []
    for author in AUTHOR_RECORDS:
        posts = [{"text": text} for text in author["text"]]
        records.append(author | {"text": posts})
    return as_json_lines(records)


def without_ids():
    records = []
    for author in reversed(AUTHOR_RECORDS):
        records.append({key: value for key, value in author.items() if key != "user"})
    return as_json_lines(records)


CONTENT_BY_FILE_NAME = {
    "plain.csv": CLEAN_CSV,
    "shuffled.csv": with_shuffled_rows(),
    "semicolons.csv": as_csv(CLEAN_ROWS, delimiter=";"),
    "excel.csv": BOM + "sep=;\r\n" + as_csv(CLEAN_ROWS, delimiter=";", lineterminator="\r\n"),
    "tabs.tsv": as_csv(CLEAN_ROWS, delimiter="\t"),
    "tabs.CSV": as_csv(CLEAN_ROWS, delimiter="\t", lineterminator="\r"),
    "quoted.csv": BOM + as_csv(CLEAN_ROWS, quoting=csv.QUOTE_ALL),
    "line-breaks.csv": with_line_breaks_in_posts(),
    "long-cell.csv": with_a_long_cell(),
    "empty.csv": with_empty_rows_and_columns(),
    "index.csv": with_numbered_posts(heading=""),
    "post-ids.csv": with_numbered_posts(heading="id"),
    "case.csv": with_mixed_case(),
    "title.csv": "My posts, all of them\nExported,2020\n\n" + CLEAN_CSV,
    "padded-title.csv": "Text;;;\n" + as_csv(CLEAN_ROWS, delimiter=";"),
    "joined.csv": as_csv([HEADER, *POST_ROWS[:9], HEADER, *POST_ROWS[9:]]),
    "labelled-once.csv": with_labels_in_one_row_of_each_author(),
    "entities.csv": CLEAN_CSV.replace("é", "&eacute;"),
    "packed.csv.gz": gzip.compress(CLEAN_CSV.encode()),
    "posts.jsonl": BOM + as_json_lines(POST_RECORDS).replace("\n", "\r\n\r\n"),
    "array.json": json.dumps(POST_RECORDS, indent=1),
    "lists.ndjson": as_json_lines(AUTHOR_RECORDS),
    "objects.jsonl": with_posts_as_objects(),
    "no-ids.jsonl": without_ids(),
}


@pytest.mark.parametrize("name", CONTENT_BY_FILE_NAME)
def test_a_table_as_people_save_it_gives_the_xml_corpus_model(tmp_path, name):
    xml_corpus = write_corpus(tmp_path / "en", AUTHORS)
    expected = scores_after_training(xml_corpus)
    write_file(name, CONTENT_BY_FILE_NAME[name])
    assert scores_after_training(name, *BOTH_TRAITS) == expected


OTHER_ENCODINGS = ["cp1252", "utf-16", "utf-16-le"]


@pytest.mark.parametrize("encoding", OTHER_ENCODINGS)
def test_another_encoding_must_be_named(encoding):
    write_file("t.csv", CLEAN_CSV.encode(encoding))
    result = run("train", "-i", "t.csv", "-o", "m", *BOTH_TRAITS, code=1)
    assert "--encoding" in result.stderr


@pytest.mark.parametrize("encoding", OTHER_ENCODINGS)
def test_a_named_encoding_gives_the_model_of_utf8(encoding):
    write_file("utf8.csv", CLEAN_CSV)
    expected = scores_after_training("utf8.csv", *BOTH_TRAITS)
    write_file("t.csv", CLEAN_CSV.encode(encoding))
    assert scores_after_training("t.csv", *BOTH_TRAITS, "--encoding", encoding) == expected


TRUNCATED_GZIP = gzip.compress(b"user,text,sex\na,x,m\n", mtime=0)[:-9]
START_OF_A_WORKBOOK = b"PK\x03\x04\xff"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "user,text,sex\na,x,m\nb,x, y,f\n", "line 3 has 4 cells"),
        ("t.csv", 'user,text,sex\na,"x\nx",m\nb,x\ny,f\n', "line 4 has 2 cells"),
        ("t.csv", 'user,text,sex\na,x,m\nb,"x,f\nc,x,m\n', "line 3: a quote is not closed"),
        ("t.csv", 'user,text,sex\nb,"x,f\nc,"x",m\n', "line 2: a quote is not closed"),
        ("t.csv", "user,text,sex\na,x,m\n,x,f\n", "line 3 has no id"),
        (
            "t.csv",
            "user,text,sex\na,x,m\nb,x,f\na,y,f\n",
            "line 4: duplicate id 'a' disagrees on sex with t.csv, line 2",
        ),
        (
            "t.csv",
            "user,author,text,sex\na,a,x,m\n",
            "could be meant: user, author. Choose with --id",
        ),
        ("t.csv", "user,said,sex\na,x,m\n", "--text. Its columns are 'user', 'said', 'sex'"),
        ("t.csv", "user,text,sex,date\na,x,m,1\n", "--trait, from sex, date"),
        ("t.csv", "user,text\na,x\n", "no column left for labels"),
        ("t.csv", "user,text,sex\n", "no rows"),
        ("t.csv", "\n", "is empty"),
        ("t.csv", START_OF_A_WORKBOOK, "Save it as CSV"),
        ("t.xlsx", "x", "Save it as CSV"),
        ("t.csv.gz", TRUNCATED_GZIP, "not a whole gzip file"),
        ("t.jsonl", '{"text": "a", "sex": "m"}\n{"text": \n', "line 2 is not JSON"),
        ("t.jsonl", '{"text": "a", "sex": "m"}\n"b"\n', "line 2 is no JSON object"),
        ("t.jsonl", '{"text": [1, [2]], "sex": "m"}\n', "line 1: the text is not a string"),
        ("t.jsonl", '{"text": "a", "sex": ["m"]}\n', "line 1: a label is a list"),
    ],
)
def test_a_bad_table_names_its_fault(name, content, message):
    write_file(name, content)
    result = run("train", "-i", name, "-o", "m", code=1)
    assert message in result.stderr


def test_text_that_was_read_is_not_decoded_again_by_an_estimator():
    write_file("t.csv", as_csv([["text"], ["&amp;lt;b&amp;gt; &amp; <b>x</b>"]]))
    [[post]] = as_authors(read("t.csv").texts)
    assert post.strip() == "&lt;b&gt; & x"

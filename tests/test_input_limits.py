"""Huge or pathological input takes bounded memory and time."""

import gzip
import random
import subprocess
from pathlib import Path

import pytest
from support.commands import COMMAND, run
from support.corpora import as_csv, author_xml, invent, post_rows
from support.platforms import needs_memory_limit
from support.tables import as_json_lines, write_file

from microtc_cli import read
from microtc_cli.formats import rows as row_reader
from microtc_cli.formats.delimited import LONGEST_ROW

MEGABYTE_OF_TEXT = "x" * 10**6


def run_in_a_gigabyte(*arguments):
    """Run `microtc` as a process that cannot take more memory, and return its standard error."""
    limited_shell = ["sh", "-c", 'ulimit -v 1000000; exec "$@"', "-"]
    process = subprocess.run([*limited_shell, *COMMAND, *arguments], capture_output=True, text=True)
    return process.stderr


@pytest.mark.parametrize(
    ("name", "start", "repeated", "message"),
    [
        pytest.param(
            "t.csv.gz", "user,text\na,", MEGABYTE_OF_TEXT, f"limit of {LONGEST_ROW:,}", id="line"
        ),
        pytest.param(
            "t.csv.gz", 'user,text\na,"', f"{MEGABYTE_OF_TEXT}\n", "field larger", id="cell"
        ),
        pytest.param(
            "t.csv.gz",
            "user,text\n",
            f"a,{MEGABYTE_OF_TEXT}\n",
            f"limit of {row_reader.LONGEST_AUTHOR:,}",
            id="author",
        ),
        pytest.param(
            "t.json.gz", '{"text": "', MEGABYTE_OF_TEXT, f"limit of {LONGEST_ROW:,}", id="json"
        ),
        pytest.param("t.json.gz", "", '{"a":' * 10**5, "nested too deeply", id="nesting"),
    ],
)
@needs_memory_limit
def test_a_file_beyond_the_limits_is_refused_in_little_memory(
    model, name, start, repeated, message
):
    # Gzip files may be joined, so this small file unpacks to a gigabyte or two.
    write_file(name, gzip.compress(start.encode()) + gzip.compress(repeated.encode()) * 2000)
    assert message in run_in_a_gigabyte("predict", "-i", name, "-o", "run.csv")


def test_keys_that_all_differ_do_not_get_a_column_each():
    records = [{"text": "a", f"key{number}": 1} for number in range(3000)]
    dataset = read(write_file("t.jsonl", as_json_lines(records)))
    assert len(dataset) == 3000
    assert len(dataset.labels) <= 500


def test_a_table_too_large_to_hold_gives_the_same_answers(model, monkeypatch):
    header, *rows = post_rows(invent(each=5))
    shuffled_rows = random.Random(0).sample(rows, len(rows))
    write_file("t.csv", as_csv([header, *shuffled_rows]))
    run("predict", "-i", "t.csv", "-o", "held.csv")

    monkeypatch.setattr(row_reader, "_MOST_HELD", 1000)
    monkeypatch.setattr("microtc_cli.formats.blocks._BLOCK_BYTES", 1000)
    run("predict", "-i", "t.csv", "-o", "spilt.csv")

    assert Path("spilt.csv").read_bytes() == Path("held.csv").read_bytes()


def pathological_posts(size):
    """Return 18 posts, on each of which a careless pattern would take quadratic time."""
    links = [
        "http://a.example/" + "!" * size,
        "http://" + "." * size,
        "www." * size,
        "a." * size + " t.co/a",
    ]
    numbers_and_mentions = ["7" * size, "1." * size, "@" * size]
    emoticons = [":" + ")" * size + "a", "x" + "d" * size + "a", "<3" + "3" * size + "4"]
    combining_characters = ["a" + "\u0301\u0316" * size, "🇪" * size, "👨\u200d" * size]
    markup = [
        "<a " * size,
        "<!--" * size,
        "&#" * size,
        "<b>" * size + "</b>",
        "</p>" + "<a b='" * size + "<!--" * size + "&#55357;" * size,
    ]
    return links + numbers_and_mentions + emoticons + combining_characters + markup


def test_pathological_text_is_answered(corpus):
    """Quadratic time on any of these posts would take hours."""
    Path("c.toml").write_text('numbers = "group"\nsqueeze_repeats = true\nstrip_punctuation = true')
    run("train", "-i", corpus, "-o", "model.microtc", "-c", "c.toml")
    for number, post in enumerate(pathological_posts(size=400_000)):
        (corpus / f"en{number:02}.xml").write_text(author_xml([post]), "utf-8")
    assert "18 answers" in run("predict", "-i", corpus, "-o", "run").stdout

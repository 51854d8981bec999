"""The files that people really have give the right authors, or a message that names the cause."""

import gzip
import json
import random
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.commands import COMMAND, answers, caught, read_scores, run, snapshot, spawn, trap
from support.corpora import as_csv, invent, post_rows

from microtc_cli import read
from microtc_cli.errors import DataError
from microtc_cli.formats import rows as row_reader
from microtc_cli.formats.delimited import LONGEST_ROW


def write(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def objects(rows):
    return [dict(zip(["user", "text", "label"], row, strict=True)) for row in rows]


def plain(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


HEADER = [["user", "text", "label"]]
SHAPES = {
    "csv": (lambda rows: write("t.csv", as_csv(HEADER + rows, lineterminator="\r\n")), {}),
    "semicolons": (
        lambda rows: write("t.csv", as_csv(HEADER + rows, delimiter=";", lineterminator="\r\n")),
        {},
    ),
    "quoted tsv": (
        lambda rows: write("t.tsv", as_csv(HEADER + rows, delimiter="\t", lineterminator="\r\n")),
        {},
    ),
    "plain tsv": (lambda rows: write("t.tsv", plain(HEADER + rows)), {}),
    "plain, no header": (lambda rows: write("t.txt", plain(rows)), {"columns": "user,text,label"}),
    "csv, no header": (
        lambda rows: write("t.csv", as_csv(rows, lineterminator="\r\n")),
        {"columns": HEADER[0]},
    ),
    "json lines": (
        lambda rows: write("t.jsonl.gz", gzip.compress(lines(objects(rows)).encode())),
        {},
    ),
    "array": (lambda rows: write("t.json", "\n\n" + json.dumps(objects(rows), indent=1)), {}),
    "by columns": (lambda rows: write("t.json", pd.DataFrame(objects(rows)).to_json()), {}),
    "nested": (
        lambda rows: write(
            "t.jsonl",
            lines(
                {"a": {"who": who}, "b": {"c": {"d": text}}, "label": own}
                for who, text, own in rows
            ),
        ),
        {"id": "a.who", "text": "b.c.d"},
    ),
    "parquet": (
        lambda rows: pd.DataFrame(objects(rows)).to_parquet("t.parquet") or "t.parquet",
        {},
    ),
    "frame": (lambda rows: pd.DataFrame(objects(rows)), {}),
}


@pytest.mark.parametrize("shape", SHAPES)
@given(st.data())
def test_generated_authors_come_back(shape, data):
    save, keywords = SHAPES[shape]
    alphabet = "ab é😀\",;|'\\{}[]" + ("" if "plain" in shape else "\t\n\r")
    post = st.text(alphabet, max_size=12).map(str.strip).map(lambda text: text or "x")
    authors = data.draw(st.lists(st.lists(post, min_size=1, max_size=3), min_size=2, max_size=5))
    if "plain" in shape:  # or a post in quotes could as well be a spreadsheet's
        authors[0].append('a 40" tree')
    rows = [
        [f"u{number}", text, "xy"[number % 2]]
        for number, posts in enumerate(authors)
        for text in posts
    ]
    found = read(save(rows), trait="label", **keywords)
    assert (found.texts, found.labels["label"]) == (
        authors,
        ["xy"[number % 2] for number in range(len(authors))],
    )


@given(
    st.binary(max_size=60) | st.text('ab",;\t\n{}[]:1 ', max_size=60).map(str.encode),
    st.sampled_from(["csv", "tsv", "json", "txt"]),
)
def test_any_bytes_give_authors_or_an_error(content, suffix):
    for start in (b"", b"id,text\n", b'{"text": "a"}'):
        try:
            assert len(read(write(f"t.{suffix}", start + content)))
        except DataError as error:
            assert f"t.{suffix}" in str(error)


TWEETS = [(number, f"bird{number % 4}", f"tea {number}") for number in range(12)]
EXPORTS = {
    "twitter": lines(
        {"id": n, "full_text": text, "user": {"id": int(who[-1]), "name": who}}
        for n, who, text in TWEETS
    ),
    "extended": lines(
        {"user_id": who, "text": "t…", "extended_tweet": {"full_text": text}}
        for _, who, text in TWEETS
    ),
    "pages": lines(
        {
            "data": [
                {"id": n, "author_id": who, "text": text}
                for n, who, text in TWEETS[start : start + 6]
            ],
            "meta": {},
        }
        for start in (0, 6)
    ),
    "mastodon": lines(
        {"id": n, "content": text, "account": {"id": who, "acct": who}} for n, who, text in TWEETS
    ),
    "bluesky": json.dumps(
        {
            "feed": [
                {"post": {"author": {"did": who}, "record": {"text": text}}}
                for _, who, text in TWEETS
            ]
        }
    ),
    "reddit": lines(
        {"id": n, "author": own, "body": text}
        for n, who, text in TWEETS
        for own in (who, "[deleted]")
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_needs_no_options(name):
    assert read(write("t.jsonl", EXPORTS[name])).texts == [
        [text for *_, text in TWEETS[start::4]] for start in range(4)
    ]


def test_a_quote_in_plain_tsv_swallows_nothing():
    rows = [["label", "text"], ["a", '"pack warm socks'], ["b", "and go"], ["a", 'a tree of 40"']]
    assert read(write("t.tsv", plain(rows))).texts == [[text] for _, text in rows[1:]]


def test_fasttext_lines():
    data = read(write("t.train", "__label__a one two\nthree __label__b\n"))
    assert (data.texts, data.labels) == ([["one two"], ["three "]], {"label": ["a", "b"]})
    with pytest.raises(DataError, match="one label"):
        read(write("t.train", "__label__a __label__b one\n"))


@pytest.mark.parametrize("content", ['text\na\n""\n\nb\n', "text,x\na,1\n,\n\nb,1\n,\n,\n"])
def test_rows_are_numbered_as_in_pandas(content):
    data = read(write("t.csv", content))
    assert (data.ids, data.texts) == (["1", "2", "3"], [["a"], [""], ["b"]])


def test_joined_files_with_their_marks():
    part = '\ufeff"user",text,g\n{},hello,m\n{},yes,f\n'
    assert read(write("t.csv", part.format("a", "b") + part.format("c", "d"))).labels == {
        "g": [*"mfmf"]
    }


def test_posts_in_one_cell():
    write(
        "t.csv",
        as_csv(
            [
                ["type", "posts"],
                *(
                    [own, "|||".join(f"{post} http://a.example/x" for post in posts)]
                    for posts, [own] in invent(["ab"])
                ),
            ]
        ),
    )
    run("train", "-i", "t.csv", "-o", "model.microtc", "--split", "|||")
    run("predict", "-i", "t.csv", "-o", "run.csv")
    assert {row["posts"] for row in read_scores(Path("run.csv"))} == {"4"}
    run("train", "-i", "t.csv", "-o", "model.microtc")
    write(
        "new.csv",
        "posts\nhttp://a.example/x|||tea\nhttp://a.example/x |||tea\nhttp://a.example/x\n",
    )
    run("explain", "-i", "new.csv")
    assert "|" in run("explain", "-i", "new.csv", "--author", 1).stdout.partition("Most telling")[0]


def test_posts_are_not_taken_for_authors():
    rows = post_rows(invent(["ab"], each=20))
    write(
        "t.csv",
        as_csv(
            [
                ["id", "from_name", "text", "g"],
                *([number, *row] for number, row in enumerate(rows[1:])),
            ]
        ),
    )
    assert (
        "--id from_name. If each row is one, use --no-id"
        in run("cv", "-i", "t.csv", "--trait", "g", code=1).stderr
    )
    for option, authors in [("--id=from_name", 40), ("--no-id", 160), ("--id=id", 160)]:
        assert (
            f"{authors} authors"
            in run("train", "-i", "t.csv", "-o", "m", "--trait", "g", option).stdout
        )


@pytest.mark.parametrize(
    ("header", "options", "new", "answered"),
    [
        ("id,text,g", [], "id,author_id,text", 2),
        ("x,text,author", ["--trait", "author"], "x,author,text", 6),
        ("author,text,g", ["--no-id", "--trait", "g"], "x,author,text", 6),
        ("who,text,g", ["--id", "who"], "user,who,text", 2),
    ],
)
def test_what_a_model_remembers_of_ids(header, options, new, answered):
    rows = [[number, posts[0], own] for number, (posts, [own]) in enumerate(invent(["ab"]))]
    run("train", "-i", write("t.csv", f"{header}\n{as_csv(rows)}"), "-o", "model.microtc", *options)
    write("new.csv", f"{new}\n" + as_csv([number, number % 2, "tea"] for number in range(6)))
    assert f"{answered} answers" in run("predict", "-i", "new.csv", "-o", "run.csv").stdout


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("user,text,g\n9.06E+17,a,m\n1,b,f\n9.06E+17,c,m\n", "has rounded the id 9.06E+17"),
        ("user,text,g\na,x,m\na,y,f\n", "use --no-id"),
        ("north\tsnow and ice\nsouth\tsun and figs\n", "--columns id,text,label"),
        ("user,text,g\n\x1b[31m,x,m\n\x1b[31m,y,f\n", "'\\x1b[31m'"),
        (
            "user,text,g\na,café,m\n".encode() + "b,café,f\n".encode("cp1252"),
            "in some lines, and is in others",
        ),
    ],
)
def test_what_is_unclear_is_asked(content, message):
    assert message in run("train", "-i", write("t.csv", content), "-o", "m", code=1).stderr


def test_what_is_left_out_or_merged_is_told():
    rows = [
        [name, "tea", label, lang]
        for name, label, lang in zip(
            [*"abc", "\x1b[31m", "[deleted]"],
            ["EU", "NA", "SA", "EU", "EU"],
            ["en", "es"] * 3,
            strict=False,
        )
    ]
    rows[3][1] = ""
    write("t.csv", as_csv([["user", "text", "continent", "lang"], *rows]))
    told = run("train", "-i", "t.csv", "-o", "m").stderr
    assert all(
        part in told
        for part in ("1 author(s) have 'NA'", "nobody: [deleted]", "has en, es", "text: \\x1b[31m")
    )
    assert "3 classes" in run("train", "-i", "t.csv", "-o", "m", "--keep-na").stdout


@pytest.mark.parametrize("options", [[], ["--encoding", "cp1252"]])
def test_files_in_two_encodings_are_never_garbled(options):
    (
        write("c/a.txt", "café"),
        write("c/b.txt", "café".encode("cp1252")),
        write("c/truth.csv", "id,g\na,m\nb,f\n"),
    )
    message = run("train", "-i", "c", "-o", "m", *options, code=1).stderr
    assert ("files differ" in message, "a.txt" in message, "name its encoding" in message) == (
        True,
        True,
        False,
    )


def test_no_output_replaces_another_kind_of_file(corpus, model, tmp_path):
    write("other.csv", "id,lang,posts\na,en,some text\n")
    run("predict", "-i", corpus, "-o", "run.csv")
    before = snapshot(tmp_path)
    for line in [
        "train -o other.csv",
        "train -o run.csv",
        "predict -o other.csv",
        "predict -o r.csv --scores run.csv",
    ]:
        assert "another kind of file" in run(*line.split(), "-i", corpus, code=2).stderr
    run("cv", "-i", corpus, "--report", model, code=2)
    assert snapshot(tmp_path) == before


def test_ids_that_differ_in_case_keep_their_files(model):
    run("predict", "-i", write("t.csv", "user,text\nAnn,a\nann,b\nANN,c\n"), "-o", "run")
    assert len({name.casefold() for name in answers(Path("run"))}) == 3


def test_the_next_train_clears_what_a_killed_one_left(corpus, tmp_path):
    process = spawn(
        "train",
        "-i",
        corpus,
        "-o",
        "m",
        env=trap("microtc_cli.model.modelfile:_Writer._array", call=3),
    )
    stopped = caught()
    run("train", "-i", corpus, "-o", "other")
    assert len(list(tmp_path.glob(".microtc-*"))) == 1  # it may yet finish
    stopped.kill(), process.communicate()
    run("train", "-i", corpus, "-o", "m")
    assert not list(tmp_path.glob(".microtc-*"))


@pytest.mark.parametrize(
    ("name", "start", "piece", "message"),
    [
        ("t.csv.gz", "user,text\na,", "x" * 10**6, f"limit of {LONGEST_ROW:,}"),
        ("t.csv.gz", 'user,text\na,"', "x" * 10**6 + "\n", "field larger"),
        (
            "t.csv.gz",
            "user,text\n",
            "a," + "x" * 10**6 + "\n",
            f"limit of {row_reader.LONGEST_AUTHOR:,}",
        ),
        ("t.json.gz", '{"text": "', "x" * 10**6, f"limit of {LONGEST_ROW:,}"),
        ("t.json.gz", "", '{"a":' * 10**5, "nested too deeply"),
    ],
    ids=["line", "cell", "author", "json", "nesting"],
)
def test_beyond_the_limits_a_file_is_refused_in_little_memory(model, name, start, piece, message):
    write(name, gzip.compress(start.encode()) + gzip.compress(piece.encode()) * 2000)
    limited = [
        "sh",
        "-c",
        'ulimit -v 1000000; exec "$@"',
        "-",
        *COMMAND,
        "predict",
        "-i",
        name,
        "-o",
        "run.csv",
    ]
    assert message in subprocess.run(limited, capture_output=True, text=True).stderr


def test_keys_that_all_differ_cost_no_column_each():
    data = read(write("t.jsonl", lines({"text": "a", f"key{number}": 1} for number in range(3000))))
    assert (len(data), len(data.labels) <= 500) == (3000, True)


def test_a_table_too_large_to_hold_gives_the_same_answers(model, monkeypatch):
    header, *rows = post_rows(invent(each=5))
    write("t.csv", as_csv([header, *random.Random(0).sample(rows, len(rows))]))
    run("predict", "-i", "t.csv", "-o", "held.csv")
    monkeypatch.setattr(row_reader, "_MOST_HELD", 1000)
    run("predict", "-i", "t.csv", "-o", "spilt.csv")
    assert Path("held.csv").read_bytes() == Path("spilt.csv").read_bytes()

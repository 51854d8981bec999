"""The same posts are read from every kind of file and frame that can hold them."""

import bz2
import gzip
import json
import lzma
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.tables import as_json_lines, write_file

from microtc_cli import read
from microtc_cli.errors import DataError
from microtc_cli.files import zstd
from microtc_cli.formats import excel
from microtc_cli.formats.delimited import LONGEST_ROW

POSTS = [
    {"user": "ann", "text": "café", "region": "coast"},
    {"user": "bob", "text": "moss", "region": "hills"},
    {"user": "ann", "text": "tide", "region": "coast"},
]
TEXTS = [["café", "tide"], ["moss"]]
JSON_LINES = as_json_lines(POSTS).encode()
COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_a_compressed_dump_is_read(extension):
    path = write_file(f"RC_2001-01.{extension}", COMPRESSORS[extension](JSON_LINES))
    assert read(path).texts == TEXTS


@pytest.mark.parametrize("extension", COMPRESSORS)
@pytest.mark.parametrize("kept", [slice(None, -9), slice(3, None)], ids=["no end", "no start"])
def test_a_damaged_dump_is_refused(extension, kept):
    path = write_file(f"t.jsonl.{extension}", COMPRESSORS[extension](JSON_LINES)[kept])
    with pytest.raises(DataError, match="is not a whole"):
        read(path)


@pytest.mark.parametrize("extension", ["bz2", "xz", "zst"])
def test_a_decompression_bomb_meets_the_limit_of_a_row(extension):
    compress = COMPRESSORS[extension]
    path = write_file(f"t.{extension}", compress(b'{"text": "') + compress(b"a" * 2**20) * 2000)
    with pytest.raises(DataError, match=f"limit of {LONGEST_ROW:,}"):
        read(path)


def test_zstd_may_have_a_window_of_two_gibibytes():
    frame = bytearray(b"\x28\xb5\x2f\xfd\x00")
    frame.append((31 - 10) << 3)  # the window's size, as its logarithm less 10
    frame += (len(JSON_LINES) << 3 | 1).to_bytes(3, "little")  # the last block, which is raw
    assert read(write_file("dump.zst", bytes(frame) + JSON_LINES)).texts == TEXTS


@pytest.mark.parametrize("name", ["dump", "dump.txt", "dump.csv"])
def test_json_is_read_whatever_it_is_called(name):
    assert read(write_file(name, JSON_LINES)).texts == TEXTS


def test_the_script_around_an_archive_of_tweets_is_passed_over():
    path = write_file("tweets.js", "window.YTD.tweets.part0 = " + json.dumps(POSTS, indent=2))
    assert read(path).texts == TEXTS


def test_posts_that_start_with_a_brace_are_no_json():
    path = write_file("t.txt", '{"a": 1} is a dict\nmoss\n')
    assert read(path, columns="text").texts == [['{"a": 1} is a dict'], ["moss"]]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_an_archive_is_called_an_archive(kind):
    Path("corpus").mkdir()
    write_file("corpus/t.jsonl", JSON_LINES)
    with pytest.raises(DataError, match=r"is an archive\. Unpack it"):
        read(shutil.make_archive("packed", kind, "corpus"))


@pytest.mark.parametrize("new_writer", [pa.ipc.new_file, pa.ipc.new_stream])
def test_an_arrow_file_is_read(new_writer):
    table = pa.Table.from_pylist(POSTS)
    with new_writer("t.arrow", table.schema) as writer:
        writer.write_table(table, max_chunksize=2)
    assert read("t.arrow").texts == TEXTS


def save_workbook(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save("t.xlsx")
    return "t.xlsx"


def test_a_workbook_is_read_below_its_title():
    rows = [["Posts"], [], list(POSTS[0]), *(list(post.values()) for post in POSTS)]
    assert read(save_workbook(rows)).texts == TEXTS


def test_a_workbook_may_lack_a_header():
    path = save_workbook([[7, "tide"], [8.0, "moss"]])
    assert read(path, columns="id,text").ids == ["7", "8"]


def test_ids_that_excel_has_rounded_are_refused():
    rounded = 906123456789012000
    with pytest.raises(DataError, match="rounded the id"):
        read(save_workbook([["user", "text"], [rounded, "tide"], [rounded, "moss"]]))


def test_a_workbook_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(excel, "LARGEST_WORKBOOK", 100_000)
    with pytest.raises(DataError, match="limit of 100,000 bytes"):
        read(save_workbook([["text"], *([letter * 30_000] for letter in "abcd")]))


def save_parquet(table):
    pq.write_table(table, "t.parquet")
    return "t.parquet"


def test_bytes_are_read_as_text():
    table = pa.table({"user": [b"ann"], "text": [["café".encode()]], "photo": [b"\xff\xd8"]})
    dataset = read(save_parquet(table))
    assert dataset.ids == ["ann"]
    assert dataset.texts == [["café"]]


def indexed_table():
    index = pd.RangeIndex(10, 16, 2, name="user")
    return pa.Table.from_pandas(pd.DataFrame({"text": ["a", "b", "c"]}, index=index))


def test_an_index_that_is_only_in_the_metadata_gives_the_ids():
    assert read(save_parquet(indexed_table())).ids == ["10", "12", "14"]


def test_an_index_of_other_rows_is_ignored():
    assert read(save_parquet(indexed_table().slice(1))).ids == ["1", "2"]


def test_nanoseconds_need_no_pandas():
    times = pa.array([1_000_000_001], pa.timestamp("ns"))
    nested_times = pa.array([{"at": [1]}], pa.struct({"at": pa.list_(pa.timestamp("ns"))}))
    save_parquet(pa.table({"text": ["tide"], "seen": times, "edits": nested_times}))
    Path("pandas.py").write_text("raise ImportError")  # it hides the installed one
    script = "from microtc_cli import read; print(read('t.parquet').labels['seen'])"
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output == "['1970-01-01 00:00:01']\n"


def test_a_hugging_face_dataset_has_named_classes_and_no_class_minus_one():
    features = {"label": {"names": ["coast", "hills"], "_type": "ClassLabel"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    table = pa.table({"text": ["a", "b", "c"], "label": [1, -1, 0]}, metadata=metadata)
    assert read(save_parquet(table)).labels["label"] == ["hills", None, "coast"]


FRAMES = {
    "lazy frame of polars": lambda: pl.LazyFrame(POSTS),
    "arrow table": lambda: pa.Table.from_pylist(POSTS),
    "record batch": lambda: pa.RecordBatch.from_pylist(POSTS),
    "index that is a column too": lambda: pd.DataFrame(POSTS).set_index("user", drop=False),
    "two levels of index": lambda: pd.DataFrame(POSTS).set_index(["user", "region"]),
}


@pytest.mark.parametrize("make_frame", FRAMES.values(), ids=FRAMES)
def test_a_frame_is_read(make_frame):
    assert read(make_frame()).texts == TEXTS


def test_read_passes_over_a_column_of_lists():
    posts = [{**post, "tags": ["walk"], "awards": []} for post in POSTS]
    dataset = read(write_file("t.jsonl", as_json_lines(posts)))
    assert dataset.labels == {"region": ["coast", "hills"]}


def test_a_named_trait_of_lists_is_asked_about():
    path = write_file("t.jsonl", as_json_lines([{**post, "tags": ["walk"]} for post in POSTS]))
    with pytest.raises(DataError, match='multi_label="tags"'):
        read(path, trait="tags")


@pytest.mark.parametrize("last_page", [{"data": [], "meta": {"n": 0}}, {"meta": {"n": 0}}])
def test_an_empty_last_page_is_no_row(last_page):
    path = write_file("t.jsonl", as_json_lines([{"data": POSTS, "meta": {"n": 3}}, last_page]))
    assert len(read(path, no_id=True)) == len(POSTS)


def test_rows_of_another_shape_are_counted_once(caplog):
    path = write_file("t.jsonl", as_json_lines([*POSTS, {"item": POSTS[0]}, {"item": POSTS[1]}]))
    assert read(path).texts == TEXTS
    assert caplog.text.count("2 row(s) of t.jsonl have neither an id nor a text") == 1


@pytest.mark.parametrize(("in_posts", "in_truth"), [("100.0", "100"), ("100", "100.0")])
def test_an_id_that_has_been_a_float_finds_its_label(in_posts, in_truth):
    posts = write_file("t.csv", f"user,text\n{in_posts},tide\n")
    truth = write_file("labels.csv", f"user,region\n{in_truth},coast\n")
    assert read(posts, truth=truth).labels["region"] == ["coast"]


def test_ids_that_a_float_has_rounded_are_refused():
    path = write_file("t.csv", "user,text\n" + "9007199254740992.0,tide\n" * 2)
    with pytest.raises(DataError, match="rounded the id"):
        read(path)

"""Reading by blocks of columns gives the rows, authors and messages of reading row by row."""

import csv
import io
import random

import pytest

from microtc_cli.data import NO_LAYOUT, Dataset
from microtc_cli.errors import DataError
from microtc_cli.evaluation.matching import _find_truth_rows
from microtc_cli.formats import blocks
from microtc_cli.formats import rows as row_reader
from microtc_cli.formats.blocks import Block, DelimitedRows
from microtc_cli.formats.columns import find_columns
from microtc_cli.formats.delimited import Dialect
from microtc_cli.formats.hidden_authors import WatchedColumn
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.tables import RawTable
from microtc_cli.run_table import RunTable

HEADER = ["user", "text", "label"]
PIECES = ["a", "bc", "é", "😀", " ", ",", "\t", '"', "\n", "\r", "\r\n", "&amp;", "\u3000"]
DAMAGE = [b'"', b",", b" ", b"\n", b"\r", b"\0", b"\xff", b"\xc3", b"\n\xef\xbb\xbf", b"\n,,\n"]
ODD_IDS = ["", " u1", "e\u0301", "é", "[deleted]", "9.06E+17"]
N_CASES = 1500


def invent_text(rng, pieces=PIECES):
    return "".join(rng.choices(pieces, k=rng.randrange(5)))


def as_bytes(rng, rows, delimiter):
    file = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    ending = rng.choice(["\n", "\r\n", "\r"])
    csv.writer(file, delimiter=delimiter, quoting=quoting, lineterminator=ending).writerows(rows)
    return file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig"]))


def invent_file(rng, path):
    """Write a table of any dialect, which may be damaged, and return its reader."""
    header = HEADER[: rng.randint(1, 3)]
    dialect = Dialect(rng.choice(",\t"), quoted=rng.random() < 0.8)
    pieces = rng.sample(PIECES, 4) + ["a"] * 4
    rows = [[invent_text(rng, pieces) for _ in header] for _ in range(rng.randrange(20))]
    if rng.random() < 0.1:
        rows.insert(rng.randint(0, len(rows)), header)
    content = as_bytes(rng, [header, *rows], dialect.delimiter)
    if rng.random() < 0.3:
        content = content.rstrip(b"\r\n")
    if rng.random() < 0.4:
        place = rng.randint(0, len(content))
        content = content[:place] + rng.choice(DAMAGE) + content[place:]
    path.write_bytes(content)
    return DelimitedRows(path, None, dialect, header, has_header=rng.random() < 0.9)


def outcome(read, *arguments):
    try:
        return read(*arguments)
    except DataError as error:
        return str(error)


def rows_one_by_one(reader, positions):
    return list(reader(positions))


def rows_by_blocks(reader, positions):
    rows = []
    for part in reader.parts(positions):
        rows += part.rows() if isinstance(part, Block) else part
    return rows


def test_blocks_have_the_cells_lines_and_errors_of_the_row_reader(tmp_path, monkeypatch):
    for seed in range(N_CASES):
        rng = random.Random(seed)
        monkeypatch.setattr(blocks, "_BLOCK_BYTES", rng.choice([16, 50, 1000]))
        reader = invent_file(rng, tmp_path / "t.csv")
        positions = [None, *range(len(reader.header))]
        expected = outcome(rows_one_by_one, reader, positions)
        assert outcome(rows_by_blocks, reader, positions) == expected, seed


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_what_a_csv_writer_saves_is_read_by_blocks_to_its_end(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 100)
    rng = random.Random(0)
    rows = [[f"u{row}", "," + invent_text(rng), " x"] for row in range(200)]
    path = tmp_path / "t.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, lineterminator=ending).writerows([HEADER, *rows])
    reader = DelimitedRows(path, None, Dialect(","), HEADER, has_header=True)
    assert {type(part) for part in reader.parts([0, 1])} == {Block}


def invent_posts(rng):
    n_authors = rng.choice([3, 30, 3000])
    rows = []
    for _ in range(rng.randint(1, 40)):
        user = rng.choice(ODD_IDS) if rng.random() < 0.03 else f"u{rng.randrange(n_authors)}"
        text = "[removed]" if rng.random() < 0.02 else invent_text(rng, PIECES[:8] + PIECES[-2:])
        rows.append([user, text, rng.choice("xxxy")])
    return rows


def grouped(rows, options, with_posts):
    table = RawTable("t.csv", HEADER, rows)
    columns = find_columns(table, options, NO_LAYOUT, needs_posts=True)
    watched = [WatchedColumn._make(["label"] * len(WatchedColumn._fields))]
    authors = row_reader.group_rows(
        columns,
        ["label"],
        watched=watched,
        carried=["label"],
        with_posts=with_posts,
        spill_to_disk=True,
    )
    return authors._replace(
        texts=list(authors.texts),
        distinct_rows=vars(authors.distinct_rows),
        watcher=vars(authors.watcher),
    )


@pytest.mark.parametrize("with_posts", [True, False])
@pytest.mark.parametrize("no_id", [True, False])
def test_blocks_give_the_authors_that_single_rows_give(tmp_path, monkeypatch, no_id, with_posts):
    monkeypatch.setattr(row_reader, "LONGEST_AUTHOR", 800)
    monkeypatch.setattr(row_reader, "_MOST_HELD", 1000)
    options = ReadOptions(no_id=no_id)
    path = tmp_path / "t.csv"
    reader = DelimitedRows(path, None, Dialect(","), HEADER, has_header=True)
    for seed in range(N_CASES // 10):
        rng = random.Random(seed)
        monkeypatch.setattr(blocks, "_BLOCK_BYTES", rng.choice([50, 200]))
        path.write_bytes(as_bytes(rng, [HEADER, *invent_posts(rng)], ","))
        expected = outcome(grouped, reader.__call__, options, with_posts)
        assert outcome(grouped, reader, options, with_posts) == expected, seed


def test_each_answer_is_matched_with_the_row_that_has_its_id():
    for seed in range(N_CASES // 10):
        rng = random.Random(seed)
        run_ids = [str(number + 1) for number in range(rng.randint(1, 25))]
        truth_ids = sorted(run_ids)
        if rng.random() < 0.5:
            run_ids[rng.randrange(len(run_ids))] = rng.choice(["1", "stranger"])
        if rng.random() < 0.3:
            rng.shuffle(truth_ids)
        langs = ["en"] * len(run_ids)
        rows = _find_truth_rows(RunTable(run_ids, langs, {}, {}), Dataset(truth_ids, langs, ()))
        expected = [truth_ids.index(name) if name in truth_ids else -1 for name in run_ids]
        assert rows.tolist() == expected, seed

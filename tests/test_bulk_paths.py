"""Each quick way with many rows or posts gives what the plain way gives."""

import csv
import io
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from microtc_cli import kernel, read, train
from microtc_cli.data import count_posts, in_batches, post_counts
from microtc_cli.formats.delimited_writing import cell_as_text, write_delimited
from microtc_cli.text.characters import all_composed, composed
from microtc_cli.text.items import POST_BREAK

POSTS = st.lists(st.text("ae\u0301é \n", max_size=40), max_size=4)
AUTHORS = st.lists(POSTS, max_size=12)
KINDS_OF_CELL = [
    st.text("a1_=+-@' ,\t\"\r\n", max_size=3),
    st.text("ab", min_size=1, max_size=3),
    st.integers(),
    st.floats(allow_nan=False),
    st.floats(0.01, 1),
    st.none() | st.floats(0, 1) | st.text("=a", max_size=2),
]


@given(AUTHORS, st.integers(1, 600))
def test_a_list_is_cut_into_the_batches_of_a_stream(authors, size):
    assert list(in_batches(authors, size=size)) == list(in_batches(iter(authors), size=size))


@given(AUTHORS)
def test_posts_are_counted_as_for_one_author(authors):
    assert post_counts(authors) == [count_posts(posts) for posts in authors]


@given(POSTS)
def test_posts_are_composed_as_one_by_one(posts):
    assert all_composed(posts) == [composed(post) for post in posts]


@given(st.data(), st.sampled_from(",\t"), st.booleans())
def test_a_table_is_written_as_csv_writes_its_cells(data, delimiter, escape_formulas):
    kinds = data.draw(st.lists(st.sampled_from(KINDS_OF_CELL), min_size=1, max_size=3))
    rows = data.draw(st.lists(st.tuples(*kinds), max_size=4))
    header = ["heading"] * len(kinds)

    expected = io.StringIO()
    expected_escapes = set()
    writer = csv.writer(expected, delimiter=delimiter)
    for row in [header, *rows]:
        escapes = expected_escapes if escape_formulas else None
        writer.writerow([cell_as_text(cell, escapes) for cell in row])

    written = io.StringIO()
    escapes = write_delimited(written, delimiter, header, rows, escape_formulas=escape_formulas)
    assert written.getvalue() == expected.getvalue()
    assert escapes == expected_escapes


def test_one_solver_at_a_time_gives_the_same_model(monkeypatch):
    data = read(Path(__file__).parent.parent / "examples/posts.csv", trait=["gender", "variety"])
    train(data, jobs=2).save("side-by-side.microtc")
    monkeypatch.setattr("microtc_cli.model.crossfit.MIN_AUTHORS_FOR_ONE_SOLVER", 0)
    train(data, jobs=2).save("in-turn.microtc")
    assert Path("in-turn.microtc").read_bytes() == Path("side-by-side.microtc").read_bytes()


@given(st.lists(st.text("aé漢😀 \t\r\n", max_size=200), min_size=1, max_size=4))
def test_the_kernel_hashes_each_trimmed_line_by_itself(posts):
    hashes, breaks_before = kernel.hash_lines("".join(post + POST_BREAK for post in posts))
    lines = [
        (number, line.strip()) for number, post in enumerate(posts) for line in post.split("\n")
    ]
    assert breaks_before.tolist() == [number for number, _ in lines]
    assert (hashes >> 32).tolist() == [len(line.encode()) for _, line in lines]
    assert hashes.tolist() == [kernel.hash_lines(line + "\n")[0][0] for _, line in lines]
    assert len(set(hashes.tolist())) == len({line for _, line in lines})

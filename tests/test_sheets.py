"""Reading a labelled sample from any table, and matching it to a corpus."""

import pandas as pd
import pytest

from microtc_cli.errors import DataError
from microtc_cli.formats.sheet_format import author_key
from microtc_cli.formats.sheets import read_sheet, sheet_design

IDS = ["a", "b", "c", "d", "007"]
LANGS = ["en"] * len(IDS)


@pytest.fixture
def read(tmp_path):
    """Write a file, and read it as a sheet of the corpus."""

    def write_and_read(content, name="sheet.csv", ids=IDS, langs=LANGS, **options):
        (tmp_path / name).write_text(content)
        return read_sheet(tmp_path / name, ids, langs, **options)

    return write_and_read


def test_labels_are_given_by_the_rows_of_the_corpus(read):
    sheet = read("user,party\nc,Red\na,red\nb,red\n007,green\n")
    assert sheet.labels == {"party": {2: "red", 0: "red", 1: "red", 4: "green"}}


def test_only_blanks_above_the_last_label_are_skipped(read):
    sheet = read("id,party\na,?\nb,NA\nc,red\nd,\n")
    assert sheet.skipped == {"party": 2}
    assert sheet.n_rows == 4


def test_a_frame_is_a_sheet():
    frame = pd.DataFrame({"id": ["b", "a"], "party": ["red", None]})
    assert read_sheet(frame, IDS, LANGS).labels == {"party": {1: "red"}}
    assert sheet_design(frame) is None


def test_known_traits_choose_among_columns(read):
    sheet = read("id,party,note\na,red,sure\n", known_traits=["party", "age"])
    assert list(sheet.labels) == ["party"]


def test_a_pan_truth_is_a_sheet(read, tmp_path):
    sheet = read("b:::female:::canada\na:::male:::ireland\n", "truth.txt", traits=["variety"])
    assert sheet.labels == {"variety": {1: "canada", 0: "ireland"}}
    assert sheet_design(tmp_path / "truth.txt") is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,party,note\na,red,sure\n", "choose the labels"),
        ("id,party\n7,red\n", r"no author in the corpus: '7' \(line 2\)"),
        ("id,party\na,red\na,green\n", "'red' on line 2, and 'green' on line 3"),
        ("id,party\na,?\n", "no labels for party"),
        ("id,party,Party\na,red,green\n", "several columns"),
        ("who,party\na,red\n", "no column of ids"),
        ("id,party,sampled_by\na,red,city\nb,red,month\n", "mixes samples"),
    ],
)
def test_a_faulty_sheet_is_refused(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_an_id_in_two_languages_needs_its_language(read):
    corpus = {"ids": ["a", "a"], "langs": ["en", "es"]}
    assert read("id,lang,party\na,es,red\n", **corpus).labels == {"party": {1: "red"}}
    with pytest.raises(DataError, match="in en, es"):
        read("id,party\na,red\n", **corpus)


def test_a_key_without_a_language_matches_a_corpus_that_has_one(read):
    sheet = read(f"key,id,party\n{author_key('und', '007')},7,red\n")
    assert sheet.labels == {"party": {4: "red"}}


def test_rows_in_languages_that_were_not_read_are_not_counted_as_skipped(read):
    rows = [f"1,{author_key('es', 'a')},a,red", f"2,{author_key('en', 'b')},b,green"]
    sheet = read("\n".join(["order,key,id,party", *rows]))
    assert sheet.labels == {"party": {1: "green"}}
    assert sheet.skipped == {"party": 0}

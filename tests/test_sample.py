"""`microtc sample`: the random sample, its sheet, and the sheet's way through a spreadsheet."""

import csv
import random
from collections import Counter

import pandas as pd
import pytest
from support.commands import run

import microtc_cli
from microtc_cli import DataError, UsageError, sample
from microtc_cli.formats.sheets import read_sheet, sheet_design

ODD_IDS = ["007", "7", "3-4", "=1+1", "@ann", "1e5"]
LONG_IDS = [str(1234567890123456000 + number) for number in range(54)]
IDS = [*ODD_IDS, *LONG_IDS]


def party_of(author_id):
    return "red" if IDS.index(author_id) % 2 else "green"


def towns(sizes, text="a post"):
    """Invent a corpus with so many authors in each town."""
    names = [town for town, size in sizes.items() for _ in range(size)]
    return pd.DataFrame({"author": map(str, range(len(names))), "text": text, "town": names})


@pytest.fixture
def corpus(tmp_path):
    rows = [
        (author_id, f'I vote {party_of(author_id)}; "café", day {day}', f"month {day}")
        for author_id in IDS
        for day in range(3)
    ]
    path = tmp_path / "posts.csv"
    pd.DataFrame(rows, columns=["user", "tweet", "month"]).to_csv(path, index=False)
    return path


@pytest.fixture
def sheet(corpus):
    path = corpus.with_name("sheet.csv")
    run("sample", "-i", corpus, "-o", path, "--size", 60, "--trait", "party")
    return path


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def as_a_spreadsheet_saves(author_id):
    if author_id.isdigit():
        return f"{int(author_id):.5E}" if len(author_id) > 11 else str(int(author_id))
    return {"3-4": "04-Mar", "1e5": "1.00E+05"}.get(author_id, author_id)


def fill_in(path, places):
    """Label the rows at these places, sort by label, and save as a German spreadsheet does."""
    rows = rows_of(path)
    for place, row in enumerate(rows):
        if place in places:
            row["party"] = party_of(row["id"].removeprefix("'"))
        row["id"] = as_a_spreadsheet_saves(row["id"])
    rows.sort(key=lambda row: row["party"], reverse=True)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


def test_labels_reach_their_authors_after_a_spreadsheet_has_altered_the_ids(sheet):
    fill_in(sheet, range(60))
    labels = read_sheet(sheet, IDS, ["en"] * len(IDS)).labels["party"]
    assert labels == dict(enumerate(map(party_of, IDS)))


def test_skipped_rows_are_counted_in_a_sorted_sheet(sheet):
    fill_in(sheet, set(range(30)) - {3, 11})
    assert read_sheet(sheet, IDS, ["en"] * len(IDS)).skipped == {"party": 2}


def test_a_filled_sheet_is_a_truth_to_train_and_to_score_with(corpus, sheet):
    fill_in(sheet, range(50))
    model = corpus.with_name("model.microtc")
    answers = corpus.with_name("run.csv")
    run("train", "-i", corpus, "--truth", sheet, "--trait", "party", "-o", model)
    run("predict", "-i", corpus, "-m", model, "-o", answers)
    assert "1.0000" in run("evaluate", "-i", answers, "-t", sheet).stdout


def test_read_gives_each_author_the_label_of_their_key(corpus, sheet):
    fill_in(sheet, range(60))
    data = microtc_cli.read(corpus, truth=sheet, id="user", text="tweet")
    assert data.labels == {"party": list(map(party_of, data.ids))}


def test_a_sheet_with_labels_is_never_overwritten(corpus, sheet):
    fill_in(sheet, [59])
    before = sheet.read_bytes()
    result = run("sample", "-i", corpus, "-o", sheet, "--size", 5, "--trait", "age", code=1)
    assert "never overwritten" in result.output
    assert sheet.read_bytes() == before


def test_an_untouched_sheet_is_replaced(corpus, sheet):
    sample(corpus, 5, trait="party").write(sheet)
    assert len(rows_of(sheet)) == 5


def test_the_corpus_is_not_overwritten(corpus):
    with pytest.raises(UsageError, match="overwrite the input"):
        sample(corpus, 5, trait="party").write(corpus)


def test_a_sheet_is_marked_as_utf8(sheet):
    assert sheet.read_bytes().startswith(b"\xef\xbb\xbforder,key,id,party,posts\r\n")


def test_no_line_of_the_posts_is_a_formula(tmp_path):
    frame = pd.DataFrame({"author": "a", "text": ["=1+1", " +A1\nand more", "plain"]})
    sample(frame, 1, trait="party").write(tmp_path / "sheet.csv")
    assert rows_of(tmp_path / "sheet.csv")[0]["posts"] == "'=1+1\n'+A1 and more\nplain"


def test_only_whole_posts_are_shown_unless_too_little_would_be_left():
    many = pd.DataFrame({"author": "a", "text": ["x" * 700] * 10})
    assert sample(many, 1, trait="party").posts == ["\n".join(["x" * 700] * 4)]
    assert sample(towns({"x": 1}, "y" * 50_000), 1, trait="party").posts == ["y" * 2999 + "…"]


@pytest.mark.parametrize("by", [None, "town"])
def test_the_sample_depends_on_neither_the_order_nor_the_batches(by):
    frame = towns({"x": 300, "y": 90, "z": 4}, text="word " * 4000)  # eight batches
    whole = sample(microtc_cli.read(frame), 40, trait="party", by=by)
    for reordered in (frame, frame[::-1], frame.sample(frac=1, random_state=0)):
        assert sample(reordered, 40, trait="party", by=by).ids == whole.ids


@pytest.mark.parametrize("by", [None, "town"])
def test_a_larger_sample_extends_a_smaller_one(by):
    frame = towns({"x": 100, "y": 50})
    larger = sample(frame, 60, trait="party", by=by)
    assert sample(frame, 25, trait="party", by=by).ids == larger.ids[:25]


def test_every_author_is_equally_likely():
    data = microtc_cli.read(towns({"x": 20}))
    seeds = random.Random(0).sample(range(10**6), 1000)
    drawn = Counter(name for seed in seeds for name in sample(data, 5, trait="t", seed=seed).ids)
    assert all(200 < drawn[name] < 300 for name in data.ids)


def test_groups_take_turns_and_a_small_one_gives_all_it_has():
    drawn = sample(towns({"x": 200, "Y": 20, "y": 20, "z": 3}), 31, trait="party", by="town")
    assert Counter(drawn.groups[:9]) == {"x": 3, "y": 3, "z": 3}
    assert Counter(drawn.groups) == {"x": 14, "y": 14, "z": 3}


def test_a_sheet_says_what_it_was_sampled_by(corpus, sheet):
    assert sheet_design(sheet) is None
    sample(corpus, 9, trait="party", by="Month").write(sheet)
    assert sheet_design(sheet) == "month"


def test_more_groups_than_authors_are_refused():
    with pytest.raises(UsageError, match="more groups"):
        sample(towns(dict.fromkeys("abcdef", 2)), 5, trait="party", by="town")


def test_the_width_of_the_interval_is_told():
    assert "±10 points" in repr(sample(towns({"x": 1000}), 100, trait="party"))


def test_equal_parts_of_unequal_groups_give_a_wider_interval():
    frame = towns({"x": 900, "y": 100})
    stratified = sample(frame, 100, trait="party", by="town")
    assert stratified.half_width == sample(frame, 61, trait="party").half_width


@pytest.mark.parametrize("trait", ["key", "order", "id", "", []])
def test_a_trait_needs_a_name_of_its_own(trait):
    with pytest.raises(UsageError):
        sample(towns({"x": 3}), 2, trait=trait)


def test_a_corpus_without_text_is_refused():
    with pytest.raises(DataError, match="no text"):
        sample(towns({"x": 3}, text=""), 2, trait="party")


def test_a_filled_frame_is_a_sheet():
    corpus = towns({"x": 10})
    frame = sample(corpus, 4, trait="party").to_pandas().assign(party="red")
    labels = read_sheet(frame, list(corpus.author), ["und"] * 10).labels["party"]
    assert list(labels) == list(map(int, frame.id))

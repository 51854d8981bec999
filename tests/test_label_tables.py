"""Labels in a table apart from the posts: a second file, missing labels, a truth's header."""

from pathlib import Path

import pytest
from support.commands import answers, run
from support.corpora import as_csv, invent, write_corpus
from support.tables import (
    AUTHOR_RECORDS,
    CLEAN_CSV,
    as_json_lines,
    evaluation,
    ranking_score,
    scores_after_training,
    write_file,
)

TWO_FILES = ["feeds.ndjson", "--truth", "labels.ndjson"]


def write_feeds_and_labels(extra_labels=()):
    """Write the posts to feeds.ndjson, and two columns of labels to labels.ndjson."""
    feeds = []
    labels = []
    for number, author in enumerate(AUTHOR_RECORDS):
        feeds.append({"id": number, "text": author["text"]})
        labels.append({"id": number, "born": 1970 + number, "gender": author["gender"]})
    write_file("feeds.ndjson", as_json_lines(feeds))
    write_file("labels.ndjson", as_json_lines([*labels, *extra_labels]))


def test_a_second_file_with_several_columns_needs_a_trait():
    write_feeds_and_labels()
    result = run("train", "-o", "m", "-i", *TWO_FILES, code=1)
    assert "from born, gender" in result.stderr


def test_labels_in_a_second_file_give_the_model_of_one_table():
    write_file("t.csv", CLEAN_CSV)
    expected = scores_after_training("t.csv", "--trait", "gender")
    write_feeds_and_labels()
    assert scores_after_training(*TWO_FILES, "--trait", "gender") == expected


def test_a_label_without_an_author_is_refused():
    write_feeds_and_labels(extra_labels=[{"id": 99, "gender": "male"}])
    result = run("train", "-o", "m", "-i", *TWO_FILES, "--trait", "gender", code=1)
    assert "without an author: 99" in result.stderr


TWENTY_FOUR_AUTHORS = invent(signal=0.7, each=4)


@pytest.fixture(params=["", "NA", None], ids=["blank", "NA", "no row"])
def missing_label(request):
    """What stands in the truth in place of a variety. With None, the whole row is missing."""
    return request.param


@pytest.fixture
def partly_labelled(tmp_path, missing_label):
    """The corpus `en`, with 24 authors of whom the last two have no variety."""
    corpus = write_corpus(tmp_path / "en", TWENTY_FOUR_AUTHORS)
    truth = corpus / "truth.txt"
    lines = truth.read_text().splitlines()
    kept_lines = lines[:-2]
    if missing_label is not None:
        kept_lines += [line.replace("ireland", missing_label) for line in lines[-2:]]
    truth.write_text("\n".join(kept_lines))
    return corpus


def test_authors_without_a_label_do_not_change_that_traits_model(tmp_path, partly_labelled):
    labelled_only = write_corpus(tmp_path / "few/en", TWENTY_FOUR_AUTHORS[:-2])
    expected = scores_after_training(labelled_only, "--trait", "variety")
    actual = scores_after_training("en", "--trait", "variety")
    assert [row["class"] for row in actual] == [row["class"] for row in expected]

    expected_scores = [float(row["score"]) for row in expected]
    actual_scores = [float(row["score"]) for row in actual]
    assert actual_scores == pytest.approx(expected_scores, abs=1e-4)


def test_train_counts_authors_without_a_label_for_each_trait(partly_labelled, missing_label):
    printed = run("train", "-i", "en", "-o", "model.microtc").stdout
    assert "ireland 6\n  2 author(s) without a label" in printed
    everyone_has_a_gender = missing_label is not None
    assert ("en gender: 24 authors" in printed) == everyone_has_a_gender


def test_search_accepts_authors_without_a_label(partly_labelled):
    options = ["--max-trials", 2, "--jobs", 1, "--fraction", 0.8]
    run("search", "-i", "en", "-o", "c.toml", *options)
    assert Path("c.toml").exists()


def test_evaluate_leaves_out_authors_without_a_label(partly_labelled):
    run("train", "-i", "en", "-o", "model.microtc")
    run("predict", "-i", "en", "-o", "run.csv")
    scores = evaluation("run.csv", "en")["languages"]["en"]
    assert scores["variety"]["authors"] == 22
    assert scores["joint"]["authors"] == 22


@pytest.fixture
def age_corpus(tmp_path):
    """The corpus `en`, with genders and age groups that no PAN edition has."""
    authors = invent([("female", "male"), ("15-19", "25-xx")])
    return write_corpus(tmp_path / "en", authors)


def test_an_unknown_age_group_is_not_taken_for_a_variety(age_corpus):
    result = run("train", "-i", "en", "-o", "model.microtc", code=1)
    assert "fit no PAN edition" in result.stderr


def test_a_header_names_the_traits(age_corpus):
    truth = age_corpus / "truth.txt"
    rows = truth.read_text().replace(":::", ",")
    truth.write_text("FileName,Gender,Age Group\n" + rows)
    training = run("train", "-i", "en", "-o", "model.microtc")
    assert "Edition" not in training.stdout
    assert "en age_group: " in training.stdout

    run("predict", "-i", "en", "-o", "run")
    first_answer = answers(Path("run"))["en/en00.xml"]
    assert first_answer == {"id": "en00", "lang": "en", "gender": "female", "age_group": "15-19"}
    assert ranking_score("run", "en") == 1


def test_a_header_may_reorder_an_editions_columns(corpus, model):
    truth = corpus / "truth.txt"
    rows = [["id", "variety", "gender"]]
    for line in truth.read_text().splitlines():
        author_id, gender, variety = line.split(":::")
        rows.append([author_id, variety, gender])
    truth.write_text(as_csv(rows))
    run("train", "-i", corpus, "-o", "again")
    assert Path("again").read_bytes() == model.read_bytes()


def test_pan_truth_as_a_table_keeps_its_edition_for_one_trait(corpus):
    rows = (corpus / "truth.txt").read_text().replace(":::", ",")
    write_file("t.csv", "id,gender,variety\n" + rows)
    result = run("train", "-i", corpus, "-o", "m", "--truth", "t.csv", "--trait", "gender")
    assert "PAN 2017" in result.stdout

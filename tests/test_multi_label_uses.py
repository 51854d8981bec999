"""Searching, explaining and measuring a trait with several labels for one author."""

import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from support.commands import run, run_json

from microtc_cli import DataError, estimate_shares, read, search, train
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.scoring import LabelSetScoring

SHARES = {"cooking": 0.6, "music": 0.5, "sport": 0.2}
WORDS = {"cooking": "saucepan", "music": "guitar", "sport": "football"}
FILLERS = [f"filler{letter}" for letter in "abcdefghijklmnopqrst"]
JOURNAL = Path("trials.jsonl")


def invent(n_authors, seed, shares=SHARES):
    """Return authors who mostly name their topics. Those who like sport get ten likes more."""
    generator = random.Random(seed)
    rows = []
    for number in range(n_authors):
        topics = [topic for topic, share in shares.items() if generator.random() < share]
        words = generator.choices(FILLERS, k=12)
        words += [WORDS[topic] for topic in topics if generator.random() < 0.95]
        generator.shuffle(words)
        rows.append(
            {
                "id": f"s{seed}a{number}",
                "text": " ".join(words),
                "topics": ",".join(topics) or "none",
                "forum": generator.choice(["old", "new"]),
                "likes": generator.gauss(20 if "sport" in topics else 10, 1),
            }
        )
    return pd.DataFrame(rows)


def as_dataset(frame):
    return read(frame[["id", "text", "topics"]], multi_label="topics")


@pytest.fixture(scope="module")
def profiler():
    return train(as_dataset(invent(300, seed=0)), estimate=False)


@pytest.fixture(scope="module")
def everyone():
    return invent(1000, seed=1)


@pytest.fixture
def posts(everyone):
    return everyone.drop(columns="topics")


@pytest.fixture
def sheet(everyone):
    return everyone.sample(150, random_state=0)[["id", "topics"]]


def explain_text(profiler, text):
    frame = pd.DataFrame({"id": ["ann"], "text": [text]})
    return profiler.explain(frame, author="ann").authors["und"]["ann"]


def check_shares(result, everyone):
    [measurement] = result.measurements
    assert [share.label for share in measurement.shares] == list(SHARES)
    for share in measurement.shares:
        true_share = everyone["topics"].str.contains(share.label).mean()
        assert share.estimate.low < true_share < share.estimate.high
        width = share.estimate.high - share.estimate.low
        assert width < share.from_labels.high - share.from_labels.low


def test_the_score_of_a_search_is_scikit_learns_macro_f1():
    truth, answers = np.random.default_rng(0).random((2, 50, 4)) < 0.3
    expected = f1_score(truth, answers, average="macro")
    assert LabelSetScoring().score(truth, answers) == pytest.approx(expected)


def test_the_error_of_a_difference_agrees_with_a_bootstrap():
    generator = np.random.default_rng(0)
    truth = generator.random((300, 3)) < 0.3
    first, second = truth ^ (generator.random((2, 300, 3)) < 0.2)
    scoring = LabelSetScoring()
    gains = [
        scoring.score(truth[rows], first[rows]) - scoring.score(truth[rows], second[rows])
        for rows in generator.integers(300, size=(1000, 300))
    ]
    error = scoring.error_of_difference(truth, first, second, seed=0, groups=None)
    assert error == pytest.approx(np.std(gains), rel=0.1)


def test_authors_are_held_out_even_if_no_two_have_the_same_labels():
    frame = invent(200, seed=2)
    generator = random.Random(0)
    frame["topics"] = [",".join(generator.sample(FILLERS, 8)) for _ in range(len(frame))]
    sample = Sample.split(as_dataset(frame), ["topics"], 0.8, folds=3, metric="accuracy", seed=0)
    assert len(sample.held_out_texts) > 30


def test_a_journal_tells_sets_of_labels_from_classes_with_the_same_names():
    frame = invent(60, seed=2)[["id", "text", "topics"]].query("topics != 'none'")
    digests = []
    for data in (as_dataset(frame), read(frame, categorical="topics")):
        sample = Sample.split(data, ["topics"], 1, folds=3, metric="macro-f1", seed=0)
        digests.append(sample.setup_of("topics")["data"])
    assert digests[0] != digests[1]


def test_a_search_scores_by_macro_f1_and_resumes():
    data = as_dataset(invent(150, seed=2))
    result = search(data, max_trials=2, jobs=1, journal=JOURNAL)
    assert result.problems == []
    assert result.summary.startswith("Macro-f1 on authors")
    assert result.findings[0].validation.score > 0.8
    journal = JOURNAL.read_text()
    assert {json.loads(line)["metric"] for line in journal.splitlines()} == {"macro-f1"}

    resumed = search(data, max_trials=2, jobs=1, journal=JOURNAL)
    assert JOURNAL.read_text() == journal
    assert resumed.summary == result.summary


@pytest.mark.parametrize("config", [{}, {"calibrate": False}])
@pytest.mark.parametrize("topics", [["cooking", "music"], list(SHARES)])
def test_each_label_has_its_own_telling_term(config, topics):
    frame = invent(200, seed=3, shares={topic: SHARES[topic] for topic in topics})
    data = as_dataset(frame)
    terms = train(data, config, estimate=False).explain(data, top=1).terms["und"]["topics"]
    assert {label: listed[0].term for label, listed in terms.items()} == {
        topic: WORDS[topic] for topic in topics
    }


def test_an_author_has_reasons_for_each_label_given(profiler):
    reasons = explain_text(profiler, "fillera guitar fillerb football fillerc")
    assert list(reasons) == ["topics=music", "topics=sport"]
    assert reasons["topics=music"].label == "music"
    assert reasons["topics=music"].answer == "yes"
    assert reasons["topics=music"].terms_for[0].text == "guitar"
    assert reasons["topics=sport"].terms_for[0].text == "football"


def test_the_base_of_a_label_owes_nothing_to_the_terms(profiler):
    """Both texts have as many known terms, and so the same calibrator."""
    model = profiler.languages["und"]["topics"]
    first = explain_text(profiler, "fillera guitar fillerb")["topics=music"]
    second = explain_text(profiler, "fillerc guitar fillerd")["topics=music"]
    assert first.score != pytest.approx(second.score, abs=1e-3)
    assert first.base == pytest.approx(second.base, abs=1e-4)
    assert first.score == pytest.approx(model.answer([["fillera guitar fillerb"]]).scores[0, 1])


def test_an_author_without_labels_has_reasons_for_the_nearest(profiler):
    [reasons] = explain_text(profiler, " ".join(FILLERS[:12])).values()
    assert reasons.answer == "no"
    assert reasons.score < 0


def test_a_model_sharpens_the_share_of_each_label(profiler, posts, sheet, everyone):
    result = estimate_shares(posts, sheet, model=profiler)
    check_shares(result, everyone)
    assert "need not add to 100%" in repr(result)


def test_a_model_of_the_sample_sharpens_the_share_of_each_label(posts, sheet, everyone):
    check_shares(estimate_shares(posts, sheet, multi_label="topics"), everyone)


def test_a_run_sharpens_the_share_of_each_label(profiler, posts, sheet, everyone):
    profiler.predict(posts).write("run.csv")
    check_shares(estimate_shares(posts, sheet, run="run.csv", multi_label="topics"), everyone)


def test_authors_with_none_of_the_labels_count_as_labelled(profiler, posts, sheet):
    assert (sheet["topics"] == "none").any()
    [measurement] = estimate_shares(posts, sheet, model=profiler).measurements
    assert measurement.labelled == len(sheet)


def test_a_sheet_may_hold_lists(profiler, posts, sheet):
    lists = [[] if cell == "none" else cell.split(",") for cell in sheet["topics"]]
    from_lists = estimate_shares(posts, sheet.assign(topics=lists), model=profiler)
    assert from_lists.to_dict() == estimate_shares(posts, sheet, model=profiler).to_dict()


def test_a_blank_cell_of_a_run_is_an_answer(profiler, posts, sheet, caplog):
    profiler.predict(posts).write("run.csv")
    estimate_shares(posts, sheet, run="run.csv", multi_label="topics")
    assert "no answer" not in caplog.text


def test_listed_labels_without_the_option_get_a_warning(posts, sheet, caplog):
    estimate_shares(posts, sheet)
    assert "is measured as one class of topics" in caplog.text


def test_a_sample_without_any_label_is_refused(posts, sheet):
    with pytest.raises(DataError, match="No labelled author has any label"):
        estimate_shares(posts, sheet.assign(topics="none"), multi_label="topics")


def test_the_command_compares_groups_and_means_by_label(posts, sheet):
    posts.to_csv("posts.csv", index=False)
    sheet.to_csv("sheet.csv", index=False)
    command = "shares -i posts.csv -t sheet.csv --multi-label topics --by forum --mean likes"
    [measurement] = run_json(*command.split(), "--report", "shares.html")["measurements"]
    assert [gap["label"] for gap in measurement["share_differences"]] == list(SHARES)
    [gap] = [
        gap["estimate"]
        for gap in measurement["mean_differences"]
        if gap["group"] is None and gap["labels"] == ["not sport", "sport"]
    ]
    assert gap["value"] == pytest.approx(10, abs=1)


def test_calibrating_on_a_sheet_is_refused(profiler, posts, sheet):
    posts.to_csv("posts.csv", index=False)
    sheet.to_csv("sheet.csv", index=False)
    profiler.save("m.microtc")
    command = "predict -i posts.csv -m m.microtc -o run.csv --calibrate-on sheet.csv"
    assert "needs one class for each author" in run(*command.split(), code=2).stderr

"""Measuring a population, from the corpus and the sheet to the figures."""

import json
import logging
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.commands import read_scores, run
from support.corpora import talkers

from microtc_cli import DataError, Profiler, estimate_shares, read, sample, train

N_WOMEN = 300
N_MEN = 700


def as_frame(texts, labels, prefix):
    rows = [
        {"user": f"{prefix}{number}", "text": post, "gender": label}
        for number, (posts, label) in enumerate(zip(texts, labels, strict=True))
        for post in posts
    ]
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def profiler():
    texts, labels = talkers({"female": 150, "male": 150}, posts=6, signal=0.25)
    return train(read(as_frame(texts, labels, "t")), estimate=False)


@pytest.fixture(scope="module")
def labelled_posts():
    """A population that is sorted by gender. Women get five likes more, and favour one forum."""
    texts, labels = talkers({"female": N_WOMEN, "male": N_MEN}, posts=6, signal=0.25, seed=1)
    frame = as_frame(texts, labels, "u")
    generator = np.random.default_rng(0)
    number = frame["user"].str[1:].astype(int)
    is_woman = frame["gender"] == "female"
    frame["likes"] = generator.poisson(np.where(is_woman, 15, 10))
    frame["forum"] = np.where(is_woman & (number % 3 == 0) | (number % 20 == 1), "small", "large")
    frame["month"] = np.where(generator.random(len(frame)) < 0.8, "March", "April")
    return frame


@pytest.fixture
def posts(labelled_posts):
    return labelled_posts.drop(columns="gender")


@pytest.fixture
def truth(labelled_posts):
    return labelled_posts.groupby("user")["gender"].first()


def sheet_of(truth, ids):
    return pd.DataFrame({"id": list(ids), "gender": truth[list(ids)].tolist()})


@pytest.fixture
def sheet(truth):
    return sheet_of(truth, random.Random(0).sample(list(truth.index), 150))


def women(result, group=None):
    [measurement] = result.measurements
    return next(one for one in measurement.shares if (one.group, one.label) == (group, "female"))


def width(figure):
    return figure.high - figure.low


def holds(figure, value):
    return figure.low <= value <= figure.high


def test_a_model_narrows_the_interval_around_the_true_share(posts, sheet, profiler):
    share = women(estimate_shares(posts, sheet, model=profiler))
    assert holds(share.estimate, 0.3)
    assert width(share.estimate) < 0.75 * width(share.from_labels)


def test_without_a_model_the_sample_trains_one(posts, sheet):
    share = women(estimate_shares(posts, sheet))
    assert holds(share.estimate, 0.3)
    assert width(share.estimate) < 0.95 * width(share.from_labels)


def letters_for(user):
    """Give each author words of their own, so that no two are near copies."""
    return "".join(random.Random(user).choices("abcdefgh ", k=30))


def test_the_sample_trains_the_config_that_is_given(posts, truth, sheet):
    # The only sign of a gender is a number, which this config removes.
    gender_of_post = posts["user"].map(truth)
    posts = posts.assign(
        text=gender_of_post.map({"female": "hi 1 ", "male": "hi 2 "})
        + posts["user"].map(letters_for)
    )
    blind = {"numbers": "remove"}
    [with_numbers] = estimate_shares(posts, sheet).measurements
    [without_numbers] = estimate_shares(posts, sheet, config=blind).measurements
    assert with_numbers.accuracy.value > 0.95
    assert without_numbers.accuracy.value < 0.8


def test_a_config_without_probabilities_is_refused(posts, sheet):
    with pytest.raises(ValueError, match="calibrate = false"):
        estimate_shares(posts, sheet, config={"calibrate": False})


def test_a_config_beside_a_model_is_refused(posts, sheet, profiler):
    with pytest.raises(ValueError, match="trained on the sample"):
        estimate_shares(posts, sheet, model=profiler, config={})


def test_the_accuracy_stands_beside_that_of_the_largest_class(posts, sheet, profiler):
    share_of_men = (sheet["gender"] == "male").mean()
    text = repr(estimate_shares(posts, sheet, model=profiler))
    assert f"the largest class would be right for {share_of_men:.1%}." in text


def test_a_sheet_in_a_frame_takes_numbers_as_labels(posts, truth, profiler):
    frame = sample(posts, 150, trait="gender").to_pandas()
    frame.loc[:99, "gender"] = (truth[frame["id"][:100]] == "female").astype(int).tolist()
    [measurement] = estimate_shares(posts, frame).measurements
    assert measurement.labelled == 100
    assert [share.label for share in measurement.shares] == ["0", "1"]


def test_random_labels_gain_nothing_from_training_on_the_sample(posts, sheet):
    sheet["gender"] = random.Random(1).choices(["female", "male"], k=len(sheet))
    share = women(estimate_shares(posts, sheet))
    assert width(share.estimate) > 0.97 * width(share.from_labels)


def test_a_run_gives_the_figures_of_its_model(posts, sheet, profiler):
    profiler.predict(posts).write("run.csv")
    from_run = women(estimate_shares(posts, sheet, run="run.csv")).estimate
    from_model = women(estimate_shares(posts, sheet, model=profiler)).estimate
    assert vars(from_run) == pytest.approx(vars(from_model), abs=1e-4)


def test_a_run_without_probabilities_and_in_another_spelling_will_do(posts, sheet, profiler):
    answers = profiler.predict(posts).to_pandas()[["id", "gender"]]
    answers["gender"] = answers["gender"].map({"female": "F", "male": "M"})
    answers.to_csv("run.csv", index=False)
    [measurement] = estimate_shares(posts, sheet, run="run.csv").measurements
    share = measurement.shares[0]
    assert holds(share.estimate, 0.3)
    assert width(share.estimate) < 0.85 * width(share.from_labels)


def test_a_model_of_the_sample_itself_is_not_believed(posts, sheet, caplog):
    in_sample = posts.merge(sheet, left_on="user", right_on="id")[["user", "text", "gender"]]
    in_sample["user"] = "renamed-" + in_sample["user"]
    model = train(read(in_sample), estimate=False)

    with caplog.at_level(logging.WARNING):
        share = women(estimate_shares(posts, sheet, model=model))

    assert vars(share.estimate) == pytest.approx(vars(share.from_labels))
    assert "150 of them in the sample" in caplog.text


def test_a_run_of_a_model_of_the_sample_is_refused(posts, sheet):
    in_sample = posts.merge(sheet, left_on="user", right_on="id")[["user", "text", "gender"]]
    train(read(in_sample), estimate=False).predict(posts).write("run.csv")
    with pytest.raises(DataError, match="trained on them"):
        estimate_shares(posts, sheet, run="run.csv")


@pytest.mark.parametrize("with_model", [True, False])
def test_the_first_rows_of_a_sorted_corpus_are_refused(posts, truth, profiler, with_model):
    first_rows = sheet_of(truth, posts["user"].unique()[:150])
    with pytest.raises(DataError, match="not a random sample"):
        estimate_shares(posts, first_rows, model=profiler if with_model else None)


def test_equally_many_of_each_class_are_refused(posts, truth, profiler):
    picked = truth.groupby(truth).sample(150, random_state=0).index
    with pytest.raises(DataError, match="not a random sample"):
        estimate_shares(posts, sheet_of(truth, picked), model=profiler)


def test_blank_rows_among_the_labelled_are_counted(posts, sheet, profiler, caplog):
    sheet.loc[[3, 40, 41], "gender"] = None
    sheet.loc[120:, "gender"] = None
    with caplog.at_level(logging.WARNING):
        [measurement] = estimate_shares(posts, sheet, model=profiler).measurements
    assert measurement.labelled == 117
    assert "3 row(s) were left blank" in caplog.text


@pytest.mark.parametrize("keeps_the_design", [True, False])
def test_equal_parts_of_unequal_groups_are_weighed(posts, truth, profiler, keeps_the_design):
    drawn = sample(posts, 200, trait="gender", by="forum").to_pandas()
    drawn["gender"] = truth[drawn["id"]].tolist()
    assert (drawn["gender"] == "female").mean() > 0.42  # which is far from the true .3

    if keeps_the_design:
        result = estimate_shares(posts, drawn, model=profiler)
    else:
        result = estimate_shares(posts, drawn[["id", "gender"]], model=profiler, by="forum")

    assert holds(women(result).estimate, 0.3)
    assert holds(women(result).from_labels, 0.3)


def test_an_author_counts_in_every_month_of_their_posts(labelled_posts, posts, sheet, profiler):
    result = estimate_shares(posts, sheet, model=profiler, by="month")

    sizes = result.measurements[0].group_sizes
    assert list(sizes) == ["March", "April"]
    assert sizes["April"].authors == posts[posts["month"] == "April"]["user"].nunique()
    assert "month varies within authors" in str(result)


def test_a_difference_in_means_has_its_true_size(posts, sheet, profiler):
    [measurement] = estimate_shares(posts, sheet, model=profiler, mean="likes").measurements
    [difference] = measurement.mean_differences
    assert difference.labels == ("female", "male")
    assert holds(difference.estimate, -5)
    assert width(difference.estimate) < 1.5


def test_the_command_writes_what_the_api_gives(posts, sheet, profiler):
    posts.to_csv("posts.csv", index=False)
    sheet.to_csv("sheet.csv", index=False)
    profiler.save("m.microtc")
    command = ["shares", "-i", "posts.csv", "-t", "sheet.csv", "-m", "m.microtc", "--by", "forum"]

    result = run(*command, "--json", "-o", "shares.csv", "--report", "shares.html")

    expected = estimate_shares("posts.csv", "sheet.csv", model="m.microtc", by="forum")
    assert json.loads(result.stdout) == expected.to_dict()
    rows = read_scores(Path("shares.csv"))
    assert list(rows[0]) == ["lang", "trait", "group", "class", "share", "low", "high"]
    assert [row["group"] for row in rows] == ["", "", "large", "large", "small", "small"]
    assert "image/svg" in Path("shares.html").read_text("utf-8")


def test_the_command_never_writes_over_the_sheet(posts, sheet):
    posts.to_csv("posts.csv", index=False)
    sheet.to_csv("sheet.csv", index=False)
    run("shares", "-i", "posts.csv", "-t", "sheet.csv", "-o", "sheet.csv", code=2)


# What `predict` does with a sample, and with the user's columns


def test_calibrating_on_a_sample_mends_a_model_that_leans(posts, truth, sheet, profiler):
    generator = random.Random(0)
    odd_words = [f"w{number}" for number in range(1, 100, 2)]  # which men favour in training
    posts["text"] = [f"{text} {' '.join(generator.sample(odd_words, 3))}" for text in posts["text"]]

    def accuracy(predictions):
        return np.mean(truth[list(predictions.ids)].to_numpy() == predictions.labels["gender"])

    plain = profiler.predict(posts)
    calibrated = profiler.predict(posts, calibrate_on=sheet)

    assert accuracy(calibrated) > accuracy(plain) + 0.05
    mean_probability = calibrated.probabilities["gender"].mean()
    assert mean_probability == pytest.approx(accuracy(calibrated), abs=0.05)


def test_calibrating_refuses_a_sample_that_is_not_random(posts, truth, profiler):
    with pytest.raises(DataError, match="not a random sample"):
        profiler.predict(posts, calibrate_on=sheet_of(truth, posts["user"].unique()[:150]))


def test_kept_columns_reach_the_run_table(posts, profiler):
    posts.to_csv("posts.csv", index=False)
    profiler.save("model.microtc")

    run("predict", "-i", "posts.csv", "-o", "run.csv", "--keep", "forum", "--keep", "month")

    rows = read_scores(Path("run.csv"))
    forums = posts.groupby("user")["forum"].first()
    assert [row["forum"] for row in rows] == forums[[row["id"] for row in rows]].tolist()
    assert {row["month"] for row in rows} >= {"March", "March; April"}


@pytest.mark.parametrize("as_input", [lambda frame: frame, read], ids=["frame", "dataset"])
def test_the_posts_can_be_kept_beside_the_answers(labelled_posts, profiler, as_input):
    frame = labelled_posts[["user", "text", "gender"]].head(12)

    answers = profiler.predict(as_input(frame), keep="Text").to_pandas()

    expected = frame.groupby("user")["text"].agg("\n".join)
    assert answers["text"].tolist() == expected[answers["id"]].tolist()


def test_a_list_of_texts_gets_advice_that_works(profiler):
    with pytest.raises(FileNotFoundError, match="put them into a frame"):
        profiler.predict(["some text"])
    assert len(profiler.predict(pd.DataFrame({"text": ["some text"]}))) == 1


def test_predict_counts_the_authors_that_it_was_trained_on(labelled_posts, posts):
    known = labelled_posts[labelled_posts["user"].str.endswith("7")]
    train(read(known, trait="gender"), estimate=False).save("model.microtc")
    shuffled = posts.sample(frac=1, random_state=0)
    shuffled.to_csv("posts.csv", index=False)

    result = run("predict", "-i", "posts.csv", "-o", "run.csv")

    assert "trained on 100 of these 1000 authors" in result.stdout
    assert set(Profiler.load("model.microtc").predict(shuffled).trained_on) == set(known["user"])


def test_an_author_is_recognised_when_their_posts_are_joined(labelled_posts, posts):
    joined = labelled_posts.groupby("user").agg({"text": "\n".join, "gender": "first"})
    model = train(read(joined.iloc[::10].reset_index()), estimate=False)
    assert set(model.predict(posts).trained_on) == set(joined.index[::10])

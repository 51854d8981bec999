"""Calibration does no harm on small corpora, and estimated shares hold for any amount of text."""

from pathlib import Path

import numpy as np
import pytest
from support.commands import read_scores, run
from support.corpora import talkers, write_table

from microtc_cli import MicroTC


def test_calibrating_on_a_weak_signal_never_reverses_the_answers():
    # With so few authors, out-of-fold scores can point the wrong way by chance. A calibrator that
    # believed them would swap the classes.
    test_texts, test_labels = talkers({"a": 200, "b": 200}, posts=10, signal=0.2, seed=99)
    gains = []
    for seed in range(10):
        texts, labels = talkers({"a": 16, "b": 16}, posts=10, signal=0.2, seed=seed)
        calibrated = MicroTC().fit(texts, labels)
        uncalibrated = MicroTC(calibrate=False).fit(texts, labels)
        calibrated_accuracy = calibrated.score(test_texts, test_labels)
        uncalibrated_accuracy = uncalibrated.score(test_texts, test_labels)
        gains.append(calibrated_accuracy - uncalibrated_accuracy)

    assert min(gains) > -0.06
    assert np.mean(gains) > -0.015


def test_calibrating_on_excerpts_changes_only_authors_with_little_text(monkeypatch):
    texts, labels = talkers({"a": 40, "b": 40})
    with_excerpts = MicroTC().fit(texts, labels)
    monkeypatch.setattr("microtc_cli.model.plan.EXCERPT_SIZES", ())
    without_excerpts = MicroTC().fit(texts, labels)
    long_authors, _ = talkers({"a": 10, "b": 10}, posts=25, seed=1)
    single_post = long_authors[0][0]

    assert np.array_equal(
        with_excerpts.predict_proba(long_authors),
        without_excerpts.predict_proba(long_authors),
    )
    assert not np.array_equal(
        with_excerpts.predict_proba([single_post]),
        without_excerpts.predict_proba([single_post]),
    )


@pytest.mark.parametrize(("n_posts", "highest_bound"), [(1, 0.7), (6, 0.4), (60, 0.4)])
def test_the_interval_of_a_share_holds_at_any_amount_of_text(n_posts, highest_bound):
    write_table("t.csv", *talkers({"a": 400, "b": 400}, posts=6, signal=0.2))
    write_table("new.csv", *talkers({"a": 80, "b": 320}, posts=n_posts, signal=0.2, seed=1))
    true_share_of_a = 0.2

    run("train", "-i", "t.csv", "-o", "model.microtc")
    run("predict", "-i", "new.csv", "-o", "run.csv", "--shares", "s.csv")

    row_of_a, _ = read_scores(Path("s.csv"))
    assert float(row_of_a["low"]) < true_share_of_a
    assert true_share_of_a < float(row_of_a["high"]) < highest_bound


def test_an_unsure_calibrator_gives_no_false_warning_about_shares():
    # The classes are as balanced as in training, so any warning would be a false alarm.
    write_table("new.csv", *talkers({"a": 500, "b": 500}, posts=5, seed=99))
    for seed in range(6):
        write_table("t.csv", *talkers({"a": 40, "b": 40}, posts=5, seed=seed))
        run("train", "-i", "t.csv", "-o", "model.microtc")

        result = run("predict", "-i", "new.csv", "-o", "run.csv")

        assert result.stderr == ""

"""Estimating the classes' shares in a population from calibrated probabilities."""

from pathlib import Path

import numpy as np
import pytest
from support.commands import read_scores, run
from support.corpora import talkers, write_table
from support.fitting import trained_model

from microtc_cli.model.config import Config
from microtc_cli.model.inference import score_authors
from microtc_cli.model.prevalence import estimate_prevalence, prevalence_intervals


def test_share_estimates_beat_counting_and_their_intervals_hold():
    """Twenty populations of 300 authors are drawn, in which class `a` grows from 7% to 95%."""
    texts, labels = talkers({"a": 400, "b": 400}, posts=8)
    model = trained_model(texts, labels, Config())
    pool_size = 2000  # of each class
    pool_texts, _ = talkers({"a": pool_size, "b": pool_size}, posts=8, seed=1)
    pool = score_authors(pool_texts, {"trait": model}).by_trait["trait"]

    generator = np.random.default_rng(0)
    population_size = 300
    estimate_errors = []
    counting_errors = []
    widths = []
    n_covered = 0
    for n_in_a in range(20, 290, 14):
        rows_in_a = generator.choice(pool_size, n_in_a)
        rows_in_b = pool_size + generator.choice(pool_size, population_size - n_in_a)
        population = pool.subset(np.concatenate([rows_in_a, rows_in_b]))
        true_share = n_in_a / population_size

        shares = estimate_prevalence(model.calibrator, population)
        low, high = prevalence_intervals(model.calibrator, population, shares)[0]
        answers = model.calibrator.combine(population).argmax(axis=1)
        estimate_errors.append(abs(shares[0] - true_share))
        counting_errors.append(abs(np.mean(answers == 0) - true_share))
        widths.append(high - low)
        n_covered += low <= true_share <= high

    assert np.mean(estimate_errors) < np.mean(counting_errors) / 2
    assert n_covered >= 18
    assert np.mean(widths) < 0.3


def predict_with_shares(sizes, seed):
    """Train on equal classes, and predict a run of these sizes into run.csv and shares.csv."""
    write_table("t.csv", *talkers({"a": 100, "b": 100}))
    run("train", "-i", "t.csv", "-o", "model.microtc")
    write_table("new.csv", *talkers(sizes, seed=seed))
    return run("predict", "-i", "new.csv", "-o", "run.csv", "--shares", "shares.csv")


def test_predict_writes_each_classes_share_with_its_interval():
    predict_with_shares({"a": 20, "b": 180}, seed=1)
    class_a, class_b = read_scores(Path("shares.csv"))
    is_answered_a = [row["gender"] == "a" for row in read_scores(Path("run.csv"))]

    assert list(class_a) == ["lang", "trait", "class", "answered", "share", "low", "high"]
    assert float(class_a["answered"]) == np.mean(is_answered_a)
    assert float(class_a["low"]) < 0.1 < float(class_a["high"]) < 0.3
    assert float(class_a["share"]) + float(class_b["share"]) == pytest.approx(1)


def test_predict_says_when_a_run_is_too_small_for_shares():
    result = predict_with_shares({"a": 2, "b": 3}, seed=0)
    assert "5 author(s) are too few" in result.stderr

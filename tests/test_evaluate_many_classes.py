"""Evaluations with so many classes that a table of authors by classes would not fit in memory."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score
from support.evaluating import evaluate_json, evaluate_text, write_columns

from microtc_cli.evaluation import metrics


def invent_answers(n_authors, n_classes):
    """Return true classes, and two runs that know half of them and guess the rest."""
    generator = np.random.default_rng(0)
    truth = np.arange(n_authors) % n_classes
    guesses = generator.integers(n_classes, size=(2, n_authors))
    return truth, list(np.where(generator.random(guesses.shape) < 0.5, truth, guesses))


def write_two_runs(n_authors, n_classes):
    truth, runs = invent_answers(n_authors, n_classes)
    for name, codes in zip(["truth", "a", "b"], [truth, *runs], strict=True):
        write_columns(f"{name}.csv", label=[f"c{code}" for code in codes])


def test_the_bootstrap_needs_no_table_of_authors_by_classes():
    truth, runs = invent_answers(20_000, 2000)  # such a table would take 700 MB for each run
    tracemalloc.start()
    try:
        metrics.bootstrap("macro-f1", truth, runs, seed=0)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 150 * 2**20


def test_the_size_of_a_batch_changes_no_result(monkeypatch):
    write_two_runs(200, 8)
    options = ["-i", "a.csv", "-i", "b.csv", "--score", "macro-f1"]
    in_one_batch = evaluate_json(*options, truth="truth.csv")
    monkeypatch.setattr(metrics, "_CELLS_PER_BATCH", 7000)
    assert evaluate_json(*options, truth="truth.csv") == in_one_batch


def test_a_score_of_very_many_classes_needs_no_confusion_matrix():
    truth, [answers, _] = invent_answers(200_000, 100_000)
    expected = f1_score(truth, answers, average="macro")
    assert metrics.score("macro-f1", truth, answers) == pytest.approx(expected)


def write_one_confused_class():
    """Write 101 classes of five authors. Of `c0`, two are taken for `c7`, and one for `c3`."""
    truth = [f"c{author // 5}" for author in range(505)]
    write_columns("truth.csv", label=truth)
    write_columns("run.csv", label=["c7", "c7", "c3", *truth[3:]])


def test_each_of_many_classes_is_shown_with_its_commonest_wrong_answer():
    write_one_confused_class()
    lines = evaluate_text("-i", "run.csv", "--per-class", truth="truth.csv").splitlines()
    [row] = [line for line in lines if line.startswith("c0 ")]
    assert row.split() == ["c0", "1.0000", "0.4000", "0.5714", "5", "c7", "2", "0"]


def test_the_report_draws_no_heat_map_of_many_classes():
    write_one_confused_class()
    evaluate_text("-i", "run.csv", "--report", "report.html", truth="truth.csv")
    page = Path("report.html").read_text()
    assert "most taken for" in page
    assert page.count("<td") < 2000

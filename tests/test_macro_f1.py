"""`evaluate --score macro-f1` ranks runs, and tests their difference, by that score."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score
from support.commands import run, run_json
from support.corpora import as_csv

TRUTH = ["a"] * 90 + ["b"] * 10
LAZY = ["a"] * 100  # never finds the rare class: accuracy 0.90
KEEN = ["a"] * 78 + ["b"] * 22  # finds all of it, and twelve too many: accuracy 0.88

EVALUATE = ["evaluate", "-i", "lazy.csv", "-i", "keen.csv", "-t", "truth.csv"]
BY_MACRO_F1 = [*EVALUATE, "--score", "macro-f1"]


@pytest.fixture(autouse=True)
def truth_and_runs():
    """Write the truth and the two runs as tables."""
    for name, labels in {"truth": TRUTH, "lazy": LAZY, "keen": KEEN}.items():
        rows = [["id", "label"], *enumerate(labels)]
        Path(f"{name}.csv").write_text(as_csv(rows))


def macro_f1(labels):
    """Score a run with scikit-learn."""
    return f1_score(TRUTH, labels, average="macro")


def permutation_p_value(first, second):
    """Estimate how often swapping the runs' answers at random gives as large a difference."""
    observed = abs(macro_f1(first) - macro_f1(second))
    generator = np.random.default_rng(0)
    differences = []
    for _ in range(300):
        swapped = generator.random(len(TRUTH)) < 0.5
        first_score = macro_f1(np.where(swapped, second, first))
        second_score = macro_f1(np.where(swapped, first, second))
        differences.append(abs(first_score - second_score))
    return np.mean(np.array(differences) >= observed - 1e-9)


def test_macro_f1_reverses_the_ranking_by_accuracy():
    assert run_json(*EVALUATE)["leaderboard"] == ["lazy", "keen"]
    assert run_json(*BY_MACRO_F1)["leaderboard"] == ["keen", "lazy"]


def test_the_scores_equal_scikit_learns():
    evaluation = run_json(*BY_MACRO_F1)

    lazy, keen = evaluation["runs"]
    majority = evaluation["baselines"]["majority"]
    assert lazy["ranking"] == pytest.approx(macro_f1(LAZY))
    assert keen["ranking"] == pytest.approx(macro_f1(KEEN))
    assert majority["ranking"] == pytest.approx(macro_f1(LAZY))


def test_significance_is_that_of_a_permutation_test_on_macro_f1():
    [comparison] = run_json(*BY_MACRO_F1)["significance"]
    assert comparison["difference"] == pytest.approx(macro_f1(LAZY) - macro_f1(KEEN))
    assert comparison["p"] == pytest.approx(permutation_p_value(LAZY, KEEN), abs=0.02)


def test_the_summary_names_the_score():
    result = run(*BY_MACRO_F1, "--report", "r.html")
    assert "Differences in macro-F1" in result.stdout

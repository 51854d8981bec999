"""The formulas of an evaluation, against scikit-learn and SciPy."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from microtc_cli.evaluation import metrics
from microtc_cli.evaluation.significance import p_value, symbol

N_CLASSES = 4
TRUE_CLASSES = st.integers(0, N_CLASSES - 1)
ANSWERS = st.integers(metrics.NO_ANSWER, N_CLASSES - 1)
AUTHORS = st.lists(st.tuples(TRUE_CLASSES, ANSWERS), min_size=1)


@given(AUTHORS)
def test_metrics_equal_scikit_learns(authors):
    truth, answers = np.array(authors).T
    present = sorted(set(truth))
    precision, recall, f1, _ = precision_recall_fscore_support(
        truth, answers, labels=present, zero_division=0
    )
    accuracy = accuracy_score(truth, answers)

    tallies = metrics.tallies(metrics.confusion(truth, answers, N_CLASSES))
    assert metrics.precision(tallies)[present] == pytest.approx(precision)
    assert metrics.recall(tallies)[present] == pytest.approx(recall)
    assert metrics.f1(tallies)[present] == pytest.approx(f1)
    assert metrics.score("accuracy", truth, answers) == pytest.approx(accuracy)
    assert metrics.score("macro-recall", truth, answers) == pytest.approx(recall.mean())
    assert metrics.score("macro-f1", truth, answers) == pytest.approx(f1.mean())


@given(st.lists(st.booleans(), min_size=1))
def test_the_wilson_interval_equals_scipys(outcomes):
    n_right = sum(outcomes)
    expected = binomtest(n_right, len(outcomes)).proportion_ci(method="wilson")
    assert metrics.wilson_interval(n_right, len(outcomes)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("only_first", "only_second"), [(1, 0), (5, 5), (9, 2), (3, 14), (120, 90), (40, 5)]
)
def test_randomisation_agrees_with_the_exact_test(only_first, only_second):
    both_right = 50
    both_wrong = 20
    sizes = [only_first, only_second, both_right, both_wrong]
    first = np.repeat([True, False, True, False], sizes)
    second = np.repeat([False, True, True, False], sizes)

    exact = binomtest(only_first, only_first + only_second).pvalue
    standard_error = math.sqrt(exact * (1 - exact) / 100_000)
    assert p_value(first, second, seed=0) == pytest.approx(exact, abs=4 * standard_error + 2e-5)


def test_a_run_does_not_differ_from_itself():
    right = np.repeat([True, False], [50, 20])
    assert p_value(right, right, seed=0) == 1


@pytest.mark.parametrize(
    ("p", "expected"),
    [
        (0.05, "="),
        (0.049, "*"),
        (0.01, "*"),
        (0.009, "**"),
        (0.001, "**"),
        (0.0009, "***"),
        (None, "-"),
    ],
)
def test_a_p_value_earns_a_star_for_each_level_that_it_is_below(p, expected):
    assert symbol(p) == expected

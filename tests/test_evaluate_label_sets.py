"""Scoring multi-label traits, in `evaluate`, `cv`, `train` and `info`."""

import csv
import io
import itertools
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import metrics as reference
from support.commands import run, run_json
from support.evaluating import evaluate_json, evaluate_text, write_columns

from microtc_cli import cross_validate, evaluate, read
from microtc_cli.evaluation import metrics
from microtc_cli.evaluation.label_sets import label_set_scores

LABELS = ["art", "food", "golf"]
MULTI_LABEL = ["--multi-label", "likes"]


def invented_matrix(seed, n_authors=60):
    return np.random.default_rng(seed).random((n_authors, len(LABELS))) < [0.6, 0.4, 0.2]


def with_errors(matrix, share, seed=1):
    return matrix ^ (np.random.default_rng(seed).random(matrix.shape) < share)


def cells(matrix, labels=LABELS, separator=","):
    return [separator.join(itertools.compress(labels, row)) for row in matrix]


def macro_f1(truth, answers):
    return reference.f1_score(truth, answers, average="macro", zero_division=0)


def assert_scores_equal_scikit_learn(scores, truth, answers):
    """Compare with scikit-learn, whose macro-F1 is taken over the labels that the truth has."""
    present = np.flatnonzero(truth.any(axis=0))
    expected = {
        "macro_f1": reference.f1_score(truth, answers, labels=present, average="macro"),
        "micro_f1": reference.f1_score(truth, answers, average="micro"),
        "jaccard": reference.jaccard_score(truth, answers, average="samples", zero_division=0),
        "accuracy": reference.accuracy_score(truth, answers),
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def likes_of(*options):
    result = evaluate_json("-i", "run.csv", *MULTI_LABEL, *options, truth="truth.csv")
    return result["runs"][0]["languages"]["all"]["likes"]


def printed(*options):
    return evaluate_text("-i", "run.csv", *MULTI_LABEL, *options, truth="truth.csv")


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


TRUTH = invented_matrix(seed=0)
ANSWERS = with_errors(TRUTH, 0.25)


@pytest.fixture
def one_run():
    write_columns("truth.csv", likes=cells(TRUTH), site=["a", "b"] * 30)
    write_columns("run.csv", likes=cells(ANSWERS))


@st.composite
def truth_and_answers(draw):
    shape = (draw(st.integers(1, 12)), draw(st.integers(2, 5)))
    return draw(arrays(bool, shape).filter(np.any)), draw(arrays(bool, shape))


@given(truth_and_answers())
def test_any_matrices_score_as_in_scikit_learn(matrices):
    truth, answers = matrices
    scores = label_set_scores("abcde"[: truth.shape[1]], truth, answers)
    assert_scores_equal_scikit_learn(vars(scores), truth, answers)
    by_label = [list(vars(of_label).values()) for of_label in scores.labels.values()]
    expected = reference.precision_recall_fscore_support(truth, answers, zero_division=0)
    np.testing.assert_allclose(by_label, np.transpose(expected))


@given(truth_and_answers())
def test_patterns_of_authors_and_of_groups_add_up_to_the_tallies(matrices):
    truth, answers = matrices
    repeats = np.stack([answers, ~truth])
    groups = np.arange(len(truth)) % 3
    by_author = metrics.author_patterns(truth, [repeats])
    by_group = metrics.group_patterns(truth, [repeats], groups)
    for patterns in (by_author, by_group):
        tallies = metrics.sum_tallies(patterns.sizes, patterns.tallies[0])
        np.testing.assert_array_equal(tallies, metrics.label_tallies(truth, repeats))


def test_a_run_with_empty_sets_scores_as_in_scikit_learn(one_run):
    assert "" in cells(TRUTH | ANSWERS)
    assert_scores_equal_scikit_learn(likes_of(), TRUTH, ANSWERS)


def test_the_order_case_and_separator_of_labels_do_not_matter(one_run):
    write_columns("run.csv", likes=cells(ANSWERS[:, ::-1], ["Golf", "FOOD", "art"], "; "))
    assert_scores_equal_scikit_learn(likes_of(), TRUTH, ANSWERS)


def test_a_label_that_only_the_run_has_is_wrong_but_adds_no_term_to_the_macro_f1(one_run):
    answers = np.column_stack([ANSWERS, np.arange(60) < 9])
    write_columns("run.csv", likes=cells(answers, [*LABELS, "jazz"]))
    truth = np.column_stack([TRUTH, np.zeros(60, bool)])
    assert_scores_equal_scikit_learn(likes_of(), truth, answers)
    result = evaluate("run.csv", "truth.csv", multi_label="likes")
    assert result.runs[0].problems["unknown_label"].count == 9


def test_a_missing_answer_has_no_labels_and_is_never_an_exact_match():
    write_columns("truth.csv", likes=["art,food", "", "food", ""])
    write_columns("run.csv", likes=["art,food", ""])
    scores = likes_of()
    assert scores["macro_f1"] == pytest.approx((1 + 2 / 3) / 2)
    assert scores["accuracy"] == 0.5


def test_an_author_who_is_not_labelled_is_not_scored():
    write_columns("truth.csv", likes=["art,food", "NA", "food", ""])
    write_columns("run.csv", likes=["art,food", "art", "food", ""])
    scores = likes_of()
    assert scores["authors"] == 3
    assert scores["accuracy"] == 1


def test_the_macro_f1_ranks_the_run_and_each_label_is_printed(one_run):
    text = printed()
    assert f"ranking (mean macro-F1): {macro_f1(TRUTH, ANSWERS):.4f}" in text
    assert all(word in text for word in ["micro-F1", "Jaccard", *LABELS])


def test_the_interval_is_that_of_a_plain_bootstrap(one_run):
    draws = np.random.default_rng(0).integers(60, size=(300, 60))
    scores = [macro_f1(TRUTH[draw], ANSWERS[draw]) for draw in draws]
    assert likes_of()["interval"] == pytest.approx(np.quantile(scores, [0.025, 0.975]), abs=0.03)


def test_another_score_is_said_not_to_apply(one_run):
    options = ["-i", "run.csv", "-t", "truth.csv", *MULTI_LABEL, "--score", "accuracy"]
    result = run("evaluate", *options)
    assert "--score does not apply to a multi-label trait" in result.stderr
    assert "ranking (mean macro-F1)" in result.stdout


def test_baselines_toss_a_coin_and_give_the_commonest_set():
    write_columns("truth.csv", likes=["art,food", "art,food", "golf", "art"])
    write_columns("run.csv", likes=["art"] * 4)
    baselines = evaluate("run.csv", "truth.csv", multi_label="likes").baselines
    assert baselines["majority"].ranking == pytest.approx((6 / 7 + 4 / 6 + 0) / 3)
    assert baselines["random"].ranking == pytest.approx((3 / 5 + 2 / 4 + 1 / 3) / 3)


def test_runs_are_compared_by_their_macro_f1(one_run):
    write_columns("right.csv", likes=cells(TRUTH))
    result = evaluate(["run.csv", "right.csv"], "truth.csv", multi_label="likes")
    [comparison] = result.significance
    assert comparison.difference == pytest.approx(macro_f1(TRUTH, ANSWERS) - 1)
    assert comparison.symbol == "***"
    assert "Differences in macro-F1" in repr(result)


def test_the_p_value_is_that_of_all_possible_swaps():
    truth = np.array([[1, 0], [1, 1], [0, 1], [1, 0], [0, 1], [1, 1]], bool)
    first = with_errors(truth, 0.1)
    second = with_errors(truth, 0.5, seed=2)
    for name, matrix in [("truth", truth), ("first", first), ("second", second)]:
        write_columns(f"{name}.csv", likes=cells(matrix))
    gaps = []
    for swaps in itertools.product([False, True], repeat=len(truth)):
        is_swapped = np.array(swaps)[:, None]
        first_score = macro_f1(truth, np.where(is_swapped, second, first))
        second_score = macro_f1(truth, np.where(is_swapped, first, second))
        gaps.append(abs(first_score - second_score))
    exact_p = np.mean(np.array(gaps) >= gaps[0] - 1e-12)
    result = evaluate(["first.csv", "second.csv"], "truth.csv", multi_label="likes")
    assert result.significance[0].p == pytest.approx(exact_p, abs=0.02)


def test_each_group_has_its_macro_f1(one_run):
    rows = rows_of(printed("--by", "site", "--format", "csv"))
    [of_site] = [row for row in rows if row["value"] == "a"]
    assert float(of_site["macro_f1"]) == pytest.approx(macro_f1(TRUTH[::2], ANSWERS[::2]), abs=1e-4)


def test_the_tidy_table_has_a_row_for_the_trait_and_for_each_label(one_run):
    frame = evaluate("run.csv", "truth.csv", multi_label="likes").to_pandas()
    assert_scores_equal_scikit_learn(frame.iloc[0], TRUTH, ANSWERS)
    assert frame["label"][1:].tolist() == LABELS
    np.testing.assert_allclose(frame["f1"][1:], reference.f1_score(TRUTH, ANSWERS, average=None))


def test_a_set_that_differs_in_any_label_is_a_mistake():
    write_columns("truth.csv", likes=["art,food", "", "food", "art,food"])
    write_columns("run.csv", likes=["food,art", "art", "", "art"])
    mistakes = evaluate("run.csv", "truth.csv", multi_label="likes").mistakes()
    pairs = [(mistake.truth, mistake.answer) for mistake in mistakes]
    assert pairs == [("", "art"), ("food", ""), ("art,food", "art")]


def test_the_report_has_the_scores_the_labels_and_a_chart(one_run):
    printed("--report", "report.html")
    page = Path("report.html").read_text()
    assert f"{macro_f1(TRUTH, ANSWERS):.4f}" in page
    assert all(word in page for word in ["Jaccard", "<img", *LABELS])


def test_beside_classes_it_counts_with_its_macro_f1_and_not_in_the_joint():
    write_columns("truth.csv", likes=cells(TRUTH), hand=["left", "right"] * 30)
    write_columns("run.csv", likes=cells(ANSWERS), hand=["left"] * 60)
    result = evaluate("run.csv", "truth.csv", multi_label="likes", trait=["likes", "hand"])
    assert result.ranking_formula == "mean of accuracy and multi-label macro-F1"
    assert result.runs[0].ranking == pytest.approx((0.5 + macro_f1(TRUTH, ANSWERS)) / 2)
    assert list(result.runs[0].means) == ["hand", "likes"]


@pytest.fixture
def corpus():
    """Write invented authors who mostly mention what they like."""
    generator = np.random.default_rng(0)
    texts = []
    for mentions in cells(with_errors(TRUTH, 0.1), separator=" "):
        filler = " ".join(f"w{number}" for number in generator.integers(50, size=8))
        texts.append(f"{mentions} {filler}")
    write_columns("corpus.csv", text=texts, likes=cells(TRUTH), site=list("abcdef") * 10)


@pytest.mark.parametrize("group", [None, "site"])
def test_cross_validation_scores_its_answers_over_all_repeats(corpus, group):
    data = read("corpus.csv", multi_label="likes")
    result = cross_validate(data, folds=3, repeats=2, group=group, jobs=1)
    answers = [
        np.isin(LABELS, label_set.labels)
        for table in result.answers["default"]
        for label_set in table.labels["likes"]
    ]
    [scores] = result.runs[0].label_sets().values()
    assert_scores_equal_scikit_learn(vars(scores), np.vstack([TRUTH, TRUTH]), np.array(answers))
    assert scores.interval[0] < scores.macro_f1 < scores.interval[1]
    assert scores.macro_f1 > result.baselines["random"].ranking


def test_train_and_info_show_the_expected_scores(corpus):
    trained = run("train", "-i", "corpus.csv", "-o", "likes.model", *MULTI_LABEL).output
    described = run("info", "-m", "likes.model").stdout
    entry = run_json("info", "-m", "likes.model")["languages"]["und"]["likes"]
    expected_f1 = f"{entry['estimate']['macro_f1']:.4f}"
    assert expected_f1 in trained
    assert expected_f1 in described
    assert f"any number of the labels art {TRUTH[:, 0].sum()}, food" in described
    assert entry["multi_label"] is True


def test_the_macro_f1_of_always_giving_every_label_is_shown():
    truth = invented_matrix(seed=0)
    write_columns("truth.csv", likes=[cell or "none" for cell in cells(truth)])
    write_columns("run.csv", likes=[cell or "none" for cell in cells(with_errors(truth, 0.1))])

    printed = evaluate_text("-i", "run.csv", *MULTI_LABEL, truth="truth.csv")

    expected = macro_f1(truth, np.ones_like(truth))
    assert f"always giving every label would have a macro-F1 of {expected:.4f}." in printed

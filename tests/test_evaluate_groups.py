"""Intervals and tests for invented authors who come in groups."""

from dataclasses import replace

import numpy as np
import pytest
from support.evaluating import evaluate_json, write_columns

from microtc_cli.api.inputs import as_location, read_truths
from microtc_cli.evaluation import grouped, metrics
from microtc_cli.evaluation.scores import score_runs
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.run_reading import read_run
from microtc_cli.model.config import Config
from microtc_cli.tuning.jobs import Outcome
from microtc_cli.tuning.winner import Finals, pick_winner

METRICS = ["accuracy", "macro-f1", "macro-recall"]
TRUTH = np.arange(600) % 2
FORUMS = np.arange(600) // 60


def invent_groups(generator, n_groups):
    """Return the truth, answers and groups of unequal groups, whose accuracies differ widely."""
    groups = np.repeat(np.arange(n_groups), generator.integers(10, 80, n_groups))
    truth = generator.integers(2, size=len(groups))
    accuracy_of_group = generator.beta(2.1, 0.9, n_groups)
    is_right = generator.random(len(groups)) < accuracy_of_group[groups]
    return truth, np.where(is_right, truth, 1 - truth), groups


def wrong_in_forums(forums):
    return np.where(np.isin(FORUMS, forums), 1 - TRUTH, TRUTH)


def score_forums(metric, groups, by=()):
    """Score a run that fails in two of ten forums, and one that fails in two more."""
    names = np.array(["x", "y"])
    write_columns("truth.csv", label=names[TRUTH], forum=[f"f{forum}" for forum in FORUMS])
    write_columns("a.csv", label=names[wrong_in_forums([0, 1])])
    write_columns("b.csv", label=names[wrong_in_forums([0, 1, 2, 3])])
    options = ReadOptions(trait=["label"])
    runs = {name: read_run(as_location(f"{name}.csv"), options) for name in "ab"}
    truth = read_truths([as_location("truth.csv")], options, runs.values(), ["forum"])
    repeats = {name: [run] for name, run in runs.items()}
    return score_runs(repeats, truth, metric, by, 0, groups and truth.column(groups, "group"))


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("n_groups", [8, 30])
def test_an_interval_holds_the_score_on_new_groups(metric, n_groups):
    generator = np.random.default_rng(0)
    n_holding = 0
    for _ in range(300):
        truth, answers, groups = invent_groups(generator, n_groups)
        low, high = grouped.interval(metric, truth, answers, 0, groups)
        n_holding += low <= 0.7 <= high
    assert 0.9 <= n_holding / 300 < 0.995


def invent_features(generator, groups):
    """Return features and classes, where each class has a dialect of its own in each group."""
    truth = generator.integers(2, size=len(groups))
    dialects = generator.normal(scale=0.5, size=(groups.max() + 1, 2, 20))
    features = generator.normal(size=(len(groups), 20)) + dialects[groups, truth]
    features[:, :4] += 0.5 * truth[:, None]
    return features, truth


def nearest_centroid(features, truth, new_features):
    first = features[truth == 0].mean(axis=0)
    second = features[truth == 1].mean(axis=0)
    return ((new_features - (first + second) / 2) @ (second - first) > 0).astype(int)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("n_groups", [8, 30])
def test_a_cross_validated_interval_holds_the_models_score_on_new_groups(metric, n_groups):
    generator = np.random.default_rng(0)
    new_features, new_truth = invent_features(generator, np.arange(4000))
    n_holding = 0
    for _ in range(200):
        groups = np.repeat(np.arange(n_groups), generator.integers(10, 80, n_groups))
        features, truth = invent_features(generator, groups)
        answers = np.empty_like(truth)
        for fold in range(5):
            test = groups % 5 == fold
            answers[test] = nearest_centroid(features[~test], truth[~test], features[test])
        low, high = grouped.out_of_fold_interval(metric, truth, answers, 0, groups)
        new_answers = nearest_centroid(features, truth, new_features)
        n_holding += low <= metrics.score(metric, new_truth, new_answers) <= high
    assert n_holding / 200 >= 0.92


@pytest.mark.parametrize("metric", METRICS)
def test_one_group_tells_nothing_about_new_groups(metric):
    one_group = np.zeros_like(FORUMS)
    assert grouped.interval(metric, TRUTH, wrong_in_forums([0]), 0, one_group) == (0, 1)


@pytest.mark.parametrize("metric", METRICS)
def test_a_lead_in_two_groups_is_as_likely_as_two_coins_that_agree(metric):
    [comparison] = score_forums(metric, "forum").significance
    assert comparison.p == pytest.approx(0.5, abs=0.02)
    assert comparison.interval[0] < 0


@pytest.mark.parametrize("metric", METRICS)
def test_the_same_lead_among_independent_authors_is_significant(metric):
    [comparison] = score_forums(metric, None).significance
    assert comparison.p < 0.001
    assert comparison.interval[0] > 0


@pytest.mark.parametrize("metric", METRICS)
def test_the_interval_of_a_run_counts_its_groups(metric):
    [(_, scores)] = score_forums(metric, "forum").runs[0].traits()
    assert scores.main_interval[0] < 0.55


def test_the_interval_within_one_group_counts_its_authors():
    last_forum = score_forums("accuracy", "forum", by=["forum"]).runs[0].groups[-1]
    assert last_forum.interval == metrics.wilson_interval(60, 60)


def test_authors_without_a_group_are_independent():
    assert grouped.code_groups(["a", None, "a", None]).tolist() == [0, 1, 0, 3]


def finals_with(challenger_answers, challenger_losses):
    """Set a challenger against the default, which fails in four forums and has a log-loss of 1."""
    score = float((challenger_answers == TRUTH).mean())
    outcomes = {
        Config(): Outcome(0.6, predictions=[wrong_in_forums(range(4))], losses=[1.0] * 600),
        Config().updated({"cost": 7}, "test"): Outcome(
            score, predictions=[challenger_answers], losses=challenger_losses.tolist()
        ),
    }
    return Finals(outcomes, Config(), Config(), TRUTH, "accuracy", seed=0)


@pytest.mark.parametrize(
    ("failed_forums", "losses"),
    [([0, 1, 2], np.ones(600)), ([0, 1, 2, 3], np.where(FORUMS == 0, 0.5, 1))],
    ids=["score", "log-loss"],
)
def test_a_challenger_that_gains_in_one_group_does_not_win_a_search(failed_forums, losses):
    finals = finals_with(wrong_in_forums(failed_forums), losses)
    assert pick_winner(finals).config != Config()
    assert pick_winner(replace(finals, groups=FORUMS)).config == Config()


def test_a_challenger_that_gains_in_many_groups_wins_a_search():
    finals = finals_with(TRUTH, np.ones(600))
    assert pick_winner(replace(finals, groups=FORUMS)).config != Config()


def test_values_of_by_that_differ_only_in_spelling_are_one():
    forums = ["Café Nord", "Café Nord", "CAFÉ NORD", "cafe\u0301  nord ", "Cafe Nord", "Cafe Nord"]
    write_columns("truth.csv", label=list("xyxyxy"), forum=forums)
    write_columns("run.csv", label=list("xyxxxy"))
    [run] = evaluate_json("-i", "run.csv", "--by", "forum", truth="truth.csv")["runs"]
    sizes = {group["value"]: group["authors"] for group in run["groups"]}
    assert sizes == {"Café Nord": 4, "Cafe Nord": 2}

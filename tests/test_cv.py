"""Cross-validation: the accuracy that `train` expects, and the `cv` command."""

import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.commands import read_scores, run, run_json
from support.corpora import as_csv, invent, talkers, write_corpus, write_table

from microtc_cli import read, train
from microtc_cli.model.config import Config
from microtc_cli.model.crossfit import MemberFitter
from microtc_cli.model.plan import given_folds, plan_training
from microtc_cli.model.store import FeatureStore
from microtc_cli.model.targets import ClassTarget
from microtc_cli.model.validation import held_out_answers

CONFIGS = Path(__file__).parent.parent / "configs"
TWO_CONFIGS = ["-c", CONFIGS / "lead.toml", "-c", CONFIGS / "paper-entropy.toml"]


def expected_accuracy(table):
    """Train on a table, and return the accuracy that the command prints for gender."""
    printed = run("train", "-i", table, "-o", "m").stdout
    return float(re.search(r"gender +\d+ +([.\d]+)", printed)[1])


def test_shuffled_labels_score_at_chance():
    texts, labels = talkers({"female": 100, "male": 100}, posts=6, signal=0.5)
    assert expected_accuracy(write_table("t.csv", texts, labels)) > 0.95

    train_accuracies = []
    cv_accuracies = []
    for seed in range(4):
        shuffled_labels = random.Random(seed).sample(labels, len(labels))
        write_table("t.csv", texts, shuffled_labels)
        train_accuracies.append(expected_accuracy("t.csv"))
        cv_accuracies.append(run_json("cv", "-i", "t.csv")["runs"][0]["ranking"])
    assert np.mean(train_accuracies) == pytest.approx(0.5, abs=0.05)
    assert np.mean(cv_accuracies) == pytest.approx(0.5, abs=0.05)


def held_out_scores(texts, target, fold_of_author):
    """Return the default config's held-out scores on these folds, shape (n_authors, n_classes)."""
    store = FeatureStore(texts)
    folds = given_folds(store, target, seed=0, fold=fold_of_author)
    plan = plan_training(Config(), store, target, folds)
    return held_out_answers(plan, MemberFitter(store, target, folds)).scores


def test_flipping_a_folds_labels_changes_every_held_out_score_but_that_folds():
    texts, labels = talkers({"a": 30, "b": 30})
    fold_of_author = np.arange(len(texts)) % 5
    is_flipped = fold_of_author == 2
    target = ClassTarget.from_labels(labels)
    flipped_target = replace(target, values=np.where(is_flipped, 1 - target.values, target.values))

    before = held_out_scores(texts, target, fold_of_author)
    after = held_out_scores(texts, flipped_target, fold_of_author)
    is_unchanged = (before == after).all(axis=1)
    assert is_unchanged.tolist() == is_flipped.tolist()


@pytest.mark.parametrize(
    "command", ["train -o m", "cv", "search -o c.toml --max-trials 1 --jobs 1"]
)
def test_identical_authors_share_a_fold_and_are_reported(command):
    """The text tells nothing, so only a copy in another fold could lift the accuracy."""
    texts, labels = talkers({"female": 50, "male": 50}, posts=5, signal=0)
    copies = [posts[::-1] for posts in texts]
    write_table("t.csv", texts + copies, labels + labels)

    result = run(*command.split(), "-i", "t.csv")
    accuracy = float(re.search(r"gender[ \d]+ (\d\.\d+)", result.stdout)[1])
    assert "100 author(s) have the same text" in result.stderr
    assert accuracy < 0.75


def probability_of_a(row):
    """Read the probability of class `a` from a row of a run with two classes."""
    probability_of_answer = float(row["gender_probability"])
    return probability_of_answer if row["gender"] == "a" else 1 - probability_of_answer


def test_cv_gives_what_training_on_each_fold_would():
    n_folds = 3
    texts, labels = talkers({"a": 45, "b": 30})
    rows = [["user", "text", "gender", "fold"]]
    for author, posts in enumerate(texts):
        rows += [[f"u{author:02}", post, labels[author], author % n_folds] for post in posts]
    Path("t.csv").write_text(as_csv(rows))
    run_json("cv", "-i", "t.csv", "--group", "fold", "--folds", n_folds, "-o", "runs")
    by_cv = [probability_of_a(row) for row in read_scores(Path("runs/default.csv"))]

    data = read("t.csv", trait="gender")
    for fold in range(n_folds):
        training = data.take([author for author in range(len(texts)) if author % n_folds != fold])
        held_out = data.take(range(fold, len(texts), n_folds))
        [scores] = train(training, group="fold").predict(held_out).scores
        expected = scores.probabilities[:, 0]
        assert by_cv[fold::n_folds] == pytest.approx(expected, abs=0.01)


@pytest.fixture
def hard_corpus(tmp_path):
    """Write a corpus on which configs make different mistakes."""
    return write_corpus(tmp_path / "corpus/en", invent(each=8, signal=0.3))


def test_cv_gives_the_same_result_at_any_number_of_jobs(hard_corpus):
    command = ["cv", "-i", hard_corpus, *TWO_CONFIGS, "-o", "runs"]
    assert run_json(*command, "--jobs", 3) == run_json(*command, "--jobs", 1)


def test_cv_keeps_runs_that_evaluate_scores_alike(hard_corpus):
    by_cv = run_json("cv", "-i", hard_corpus, *TWO_CONFIGS, "-o", "runs", "--jobs", 3)
    runs = ["-i", "runs/lead.csv", "-i", "runs/paper-entropy.csv"]
    by_evaluate = run_json("evaluate", *runs, "-t", hard_corpus)

    assert by_evaluate.keys() == by_cv.keys()
    assert by_evaluate["significance"] == by_cv["significance"]
    for evaluated, cross_validated in zip(by_evaluate["runs"], by_cv["runs"], strict=True):
        assert evaluated["means"] == cross_validated["means"]


def test_a_report_names_the_configs_and_changes_no_result(hard_corpus):
    command = ["cv", "-i", hard_corpus, *TWO_CONFIGS, "-o", "runs"]
    assert run_json(*command, "--report", "r.html") == run_json(*command)
    assert "paper-entropy" in Path("r.html").read_text()


def test_repeats_are_averaged_and_do_not_narrow_the_interval():
    write_table("t.csv", *talkers({"a": 30, "b": 30}))
    result = run_json("cv", "-i", "t.csv", "--repeats", 3, "-o", "runs")
    gender = result["runs"][0]["languages"]["und"]["gender"]
    accuracies = [
        run_json("evaluate", "-i", path, "-t", "t.csv")["runs"][0]["ranking"]
        for path in Path("runs").iterdir()
    ]

    assert len(set(accuracies)) > 1
    assert gender["accuracy"] == pytest.approx(np.mean(accuracies))
    assert gender["authors"] == 60
    assert np.ptp(gender["interval"]) > 0.15


def test_ablation_shows_what_the_answers_hang_on():
    texts, labels = talkers({"a": 15, "b": 15}, posts=3, signal=0)
    for posts, label in zip(texts, labels, strict=True):
        posts.append(f"@{label * 5} @{label * 7}")  # only these user names tell the class
    write_table("t.csv", texts, labels)
    result = run_json("cv", "-i", "t.csv", "--ablate", "--folds", 3)
    accuracy_by_name = {variant["name"]: variant["ranking"] for variant in result["runs"]}

    for change in ("no svm char2", "no char4", "no committee", "cost=9.0"):
        assert f"default, {change}" in accuracy_by_name
    assert accuracy_by_name["default"] == 1
    assert accuracy_by_name["default, urls=keep"] == 1
    assert accuracy_by_name["default, users=remove"] < 0.8


def test_cv_refuses_more_folds_than_authors(corpus):
    result = run("cv", "-i", corpus, "--folds", 19, code=1)
    assert "too few distinct authors for 19 folds" in result.stderr


def test_cv_refuses_to_write_its_report_over_the_truth(corpus):
    truth = corpus / "truth.txt"
    before = truth.read_bytes()
    run("cv", "-i", corpus, "--report", truth, code=2)
    assert truth.read_bytes() == before

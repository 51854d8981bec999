"""The members, the head, and the honesty of what is said about them."""

import json
import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from microtc_cli.model.material import Material
from microtc_cli.model.target import Target
from microtc_cli.model.trainer import Trainer
from scipy.optimize import minimize
from scipy.special import log_softmax
from support import plain
from support.commands import read_scores, run
from support.corpora import as_csv, invent, talkers, write_corpus, write_table
from support.counting import counted

from microtc_cli import MicroTC, load
from microtc_cli.evaluation.confidence import calibration
from microtc_cli.model import head, trainer
from microtc_cli.model.config import Config
from microtc_cli.model.configfile import ConfigFile
from microtc_cli.model.members import Purpose, by_class

CONFIGS = Path(__file__).parent.parent / "configs"


def cv(*options):
    return json.loads(run("cv", "--json", *options).stdout)


def estimate(printed):
    return float(re.search(r"gender +\d+ +([.\d]+)", printed)[1])


@pytest.mark.parametrize("kind", ["bayes", "votes"])
@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
@pytest.mark.parametrize("min_authors", [1, 2])
def test_counting_members_equal_the_plain_version(kind, classes, min_authors):
    texts, labels = zip(
        *((texts, own) for texts, [own] in invent([classes], each=6, signal=0.5)[2:]), strict=True
    )
    config = Config().updated({"committee": [f"{kind} char4"], "min_authors": min_authors}, "")
    recipe, others = (
        config.recipes[1],
        [*(texts for texts, _ in invent([classes], each=1, seed=1)), ["unknown"]],
    )
    counts = counted([*texts, *others], recipe.sources)
    fast = (
        recipe.fit(counts, Target.of(labels), 0, Purpose.FOLD)
        .score(counts, np.arange(len(others)) + len(texts))
        .scores
    )
    slow = plain.counting_member(
        kind, texts, labels, others, config.text, recipe.sources[0].tokenizer
    )
    assert by_class(fast) == pytest.approx(np.array(slow), abs=1e-4)


def test_the_head_minimises_its_loss():
    generator = np.random.default_rng(0)
    labels, shares = generator.integers(3, size=800), np.array([0.5, 0.3, 0.2])
    z = generator.normal(size=(800, 3, 4)) + np.eye(3)[labels][..., None] * [1, 0.5, 0, -1]
    z -= z.mean(1, keepdims=True)
    z = (z - z.mean(0)) / (z - z.mean(0)).std((0, 1))
    trust = np.array([2.5, 1, 0, 1])

    def parameters(theta):
        return np.r_[
            theta[0] * (trust / (z @ trust).std() + theta[1:5]), theta[5:] + np.log(shares)
        ]

    def loss(theta):
        logs = log_softmax(z @ parameters(theta)[:4] + parameters(theta)[4:], axis=1)
        penalty = 0.5 * (theta[0] - 1) ** 2 + 60 * theta[1:5] @ theta[1:5] + theta[5:] @ theta[5:]
        return penalty - logs[range(800), labels].sum()

    slow = minimize(loss, np.eye(8)[0], method="Powell", tol=1e-10).x
    assert head.fit_knot(z, labels, shares, trust)[0] == pytest.approx(parameters(slow), abs=2e-3)


@pytest.fixture(scope="module")
def unequal():
    return talkers({"female": 40, "male": 360}), talkers({"female": 300, "male": 300}, seed=1)


def test_a_small_class_is_found_and_priors_help(unequal):
    (texts, labels), test = unequal
    write_table("train.csv", texts, labels), write_table("test.csv", *test)
    printed = run("train", "-i", "train.csv", "-o", "model.microtc").stdout
    assert re.search(
        r"400 +[.\d]+ +[-.\d]+ +0.9000\nund gender has unequal classes. Recall: female 0.\d\d, male",
        printed,
    )
    scores = {}
    for prior in (None, "training", "equal", "estimate"):
        warned = run(
            "predict", "-i", "test.csv", "-o", "run.csv", *(["--prior", prior] if prior else [])
        ).stderr
        assert ("--prior estimate" in warned) == (prior is None)
        scores[prior] = np.mean(
            [
                row["gender"] == label
                for row, label in zip(
                    sorted(read_scores(Path("run.csv")), key=lambda row: int(row["id"][2:])),
                    test[1],
                    strict=True,
                )
            ]
        )
    assert (
        MicroTC(calibrate=False).fit(texts, labels).score(*test) + 0.05
        < scores[None]
        == scores["training"]
    )
    assert min(scores["equal"], scores["estimate"]) > scores[None] + 0.03
    assert MicroTC(prior="equal").fit(texts, labels).score(*test) == scores["equal"]
    assert (
        run(
            "predict",
            "-i",
            write_table("like.csv", *talkers({"female": 30, "male": 270}, seed=2)),
            "-o",
            "run.csv",
        ).stderr
        == ""
    )


def test_probabilities_hold_for_much_text_and_for_little():
    model = MicroTC().fit(*talkers({"a": 150, "b": 150, "c": 150}, posts=30))
    sureness = []
    for posts in (30, 5, 1):
        texts, labels = talkers({"a": 600, "b": 600, "c": 600}, posts=posts, seed=1)
        probabilities, answers = model.predict_proba(texts), model.predict(texts)
        assert probabilities.sum(1) == pytest.approx(1)
        assert list(model.classes_[probabilities.argmax(1)]) == list(answers)
        assert calibration(probabilities.max(1), answers == labels).error < 0.07
        sureness.append(probabilities.max(1).mean())
    assert sureness[0] > sureness[1] > sureness[2]


@pytest.mark.parametrize("sizes", [{"a": 30, "b": 10}, {"a": 3, "b": 1}])
def test_an_author_without_text_gets_the_training_shares(sizes):
    found = MicroTC().fit(*talkers(sizes)).predict_proba([[], [" "], "ζζζζζζ"])
    assert found == pytest.approx(np.array([[0.75, 0.25]] * 3))


@pytest.mark.parametrize("sizes", [{"a": 1, "b": 1}, {"a": 6, "b": 5, "c": 1}, {"a": 40, "b": 2}])
def test_a_tiny_corpus_keeps_the_leads_answers_and_says_so(sizes):
    texts, labels = talkers(sizes, signal=0.5)
    assert (
        "One SVM answers alone"
        in run("train", "-i", write_table("t.csv", texts, labels), "-o", "m").stderr
    )
    others = talkers(dict.fromkeys(sizes, 20), signal=0.5, seed=1)[0]
    assert list(load("m").predict(others)) == list(
        MicroTC(calibrate=False).fit(texts, labels).predict(others)
    )


def test_a_rare_class_does_not_harm_the_others():
    texts, labels = talkers({"a": 30, "b": 30, "c": 1, "d": 2}, signal=0.4)
    assert (
        "folds in 'c', 'd'"
        in run("train", "-i", write_table("t.csv", texts, labels), "-o", "m").stderr
    )
    assert load("m").score(*talkers({"a": 20, "b": 20, "c": 0, "d": 0}, signal=0.4, seed=1)) == 1


def test_members_too_large_for_many_classes_are_left_out(monkeypatch):
    monkeypatch.setattr(trainer, "_COMMITTEE_CELLS", 40 * 8000)
    texts, labels = talkers(dict.fromkeys(map("c{}".format, range(40)), 5), signal=0.5)
    assert (
        "too large to keep: svm word2"
        in run("train", "-i", write_table("t.csv", texts, labels), "-o", "m").stderr
    )
    assert 0 < len(load("m").committee) < len(Config().committee)
    assert load("m").score(texts, labels) == 1


def test_shuffled_labels_score_at_chance():
    texts, labels = talkers({"female": 100, "male": 100}, posts=6, signal=0.5)
    assert (
        estimate(run("train", "-i", write_table("t.csv", texts, labels), "-o", "m").stdout) > 0.95
    )
    by_train, by_cv = [], []
    for seed in range(4):
        write_table("t.csv", texts, random.Random(seed).sample(labels, len(labels)))
        by_train.append(estimate(run("train", "-i", "t.csv", "-o", "m").stdout))
        by_cv.append(cv("-i", "t.csv")["runs"][0]["ranking"])
    assert [np.mean(by_train), np.mean(by_cv)] == pytest.approx([0.5, 0.5], abs=0.05)


def test_nothing_behind_an_estimate_has_seen_the_folds_labels():
    texts, labels = talkers({"a": 30, "b": 30})
    target, folds = Target.of(labels), np.arange(60) % 5
    flipped = replace(target, values=np.where(folds == 2, 1 - target.values, target.values))
    one, other = (
        Trainer(Material(texts), own, 0, folds).estimate(Config()).scores
        for own in (target, flipped)
    )
    assert (one == other).all(1).tolist() == (folds == 2).tolist()


def test_identical_authors_share_a_fold_and_are_reported():
    texts, labels = talkers({"female": 50, "male": 50}, posts=5, signal=0)
    write_table("t.csv", texts + [own[::-1] for own in texts], labels * 2)
    for command in (
        ["train", "-o", "m"],
        ["cv"],
        ["search", "-o", "c.toml", "--max-trials", 1, "--jobs", 1],
    ):
        result = run(*command, "-i", "t.csv")
        assert "100 author(s) have the same text" in result.stderr
        assert float(re.search(r"gender[ \d]+ (\d\.\d+)", result.stdout)[1]) < 0.75


def test_the_order_of_authors_posts_and_classes_changes_nothing():
    texts, labels = talkers({"a": 20, "b": 15, "c": 10})
    others, generator = talkers({"a": 3, "b": 3, "c": 3}, seed=1)[0], random.Random(0)
    expected = MicroTC().fit(texts, labels).predict_proba(others)
    order = generator.sample(range(45), 45)
    model = MicroTC().fit(
        [generator.sample(texts[row], 20) for row in order], [labels[row] for row in order]
    )
    assert (
        model.predict_proba([own[::-1] for own in others[::-1]])[::-1].tolist() == expected.tolist()
    )
    for size in (35, 45):  # two classes, and three
        renamed = [{"a": "z", "b": "y", "c": "x"}[label] for label in labels[:size]]
        one, other = (
            MicroTC().fit(texts[:size], own).predict_proba(others)
            for own in (labels[:size], renamed)
        )
        assert one == pytest.approx(other[:, ::-1], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "members", "calibrated"),
    [
        ("cost = 1", 8, True),
        ('weighting = "tfidf"', 0, True),
        ('tokenizers = ["word1"]\n[en.gender]\ncost = 1', 0, True),
        ('committee = ["svm char2"]\n[en.gender]\ntokenizers = ["word1"]', 1, True),
        ("calibrate = false", 0, False),
        ((CONFIGS / "lead.toml").read_text(), 0, True),
        ((CONFIGS / "paper-entropy.toml").read_text(), 0, False),
    ],
)
def test_which_configs_have_a_committee(text, members, calibrated):
    Path("c.toml").write_text(text)
    config = ConfigFile.read(Path("c.toml")).config(("en", "gender"))
    assert (len(config.committee), config.calibrate) == (members, calibrated)


def test_every_member_uses_the_text_options():
    texts, labels = talkers({"a": 20, "b": 20})
    model = MicroTC(users="remove").fit(
        [
            [f"@{label}{label} {post}" for post in own]
            for own, label in zip(texts, labels, strict=True)
        ],
        labels,
    )
    assert (
        model.predict_proba(["w1 w2 @aa"]).tolist() == model.predict_proba(["w1 w2 @bb"]).tolist()
    )


def test_cv_gives_what_training_on_each_fold_would():
    texts, labels = talkers({"a": 45, "b": 30})
    rows = [
        [f"u{row:02}", post, labels[row], row % 3]
        for row, posts in enumerate(texts)
        for post in posts
    ]
    Path("t.csv").write_text(as_csv([["user", "text", "gender", "part"], *rows]))
    cv("-i", "t.csv", "--group", "part", "--folds", 3, "-o", "runs")
    answers = read_scores(Path("runs/default.csv"))
    for part in range(3):
        known = [row for row in range(75) if row % 3 != part]
        model = MicroTC().fit([texts[row] for row in known], [labels[row] for row in known])
        fast = [float(one["gender_probability"]) for one in answers[part::3]]
        fast = [
            sure if one["gender"] == "a" else 1 - sure
            for sure, one in zip(fast, answers[part::3], strict=True)
        ]
        assert fast == pytest.approx(model.predict_proba(texts[part::3])[:, 0], abs=0.01)


def test_cv_keeps_runs_that_evaluate_scores_alike_at_any_jobs(tmp_path):
    corpus = write_corpus(tmp_path / "corpus/en", invent(each=8, signal=0.3))
    configs = "-c", CONFIGS / "lead.toml", "-c", CONFIGS / "paper-entropy.toml"
    result = cv("-i", corpus, *configs, "-o", "runs", "--report", "r.html", "--jobs", 3)
    assert result == cv("-i", corpus, *configs, "-o", "runs", "--jobs", 1)
    again = json.loads(
        run(
            "evaluate",
            "-i",
            "runs/lead.csv",
            "-i",
            "runs/paper-entropy.csv",
            "-t",
            corpus,
            "--json",
        ).stdout
    )
    assert again.keys() == result.keys()
    assert again["significance"] == result["significance"]
    assert [one["means"] for one in again["runs"]] == [one["means"] for one in result["runs"]]
    assert "paper-entropy" in Path("r.html").read_text()


def test_repeats_do_not_narrow_the_interval():
    write_table("t.csv", *talkers({"a": 30, "b": 30}))
    found = cv("-i", "t.csv", "--repeats", 3, "-o", "runs")["runs"][0]["languages"]["und"]["gender"]
    repeats = [
        json.loads(run("evaluate", "-i", path, "-t", "t.csv", "--json").stdout)["runs"][0]
        for path in Path("runs").iterdir()
    ]
    assert found["accuracy"] == pytest.approx(np.mean([one["ranking"] for one in repeats]))
    assert (len({one["ranking"] for one in repeats}) > 1, found["authors"]) == (True, 60)
    assert np.ptp(found["interval"]) > 0.15


def test_ablation_shows_what_the_answers_hang_on():
    texts, labels = talkers({"a": 15, "b": 15}, posts=3, signal=0)
    write_table(
        "t.csv",
        [[*own, f"@{label * 5} @{label * 7}"] for own, label in zip(texts, labels, strict=True)],
        labels,
    )
    scores = {
        one["name"]: one["ranking"] for one in cv("-i", "t.csv", "--ablate", "--folds", 3)["runs"]
    }
    assert {
        "default, no svm char2",
        "default, no char4",
        "default, no committee",
        "default, cost=9.0",
    } < scores.keys()
    assert scores["default"] == scores["default, urls=keep"] == 1
    assert scores["default, users=remove"] < 0.8


def test_cv_checks_its_folds_and_outputs(corpus):
    assert (
        "too few distinct authors for 19 folds"
        in run("cv", "-i", corpus, "--folds", 19, code=1).stderr
    )
    run("cv", "-i", corpus, "--report", corpus / "truth.txt", code=2)

"""The committee: what its members compute, and which of them a config and a corpus get."""

import random
from pathlib import Path

import numpy as np
import pytest
from support import plain
from support.commands import run
from support.corpora import invent, talkers, write_table
from support.counting import counted
from support.fitting import texts_and_labels
from support.searches import make_config

from microtc_cli import MicroTC, load
from microtc_cli.model import plan
from microtc_cli.model.config import Config
from microtc_cli.model.configfile import ConfigFile
from microtc_cli.model.plan import Precision, fit_settings
from microtc_cli.model.scores import by_class
from microtc_cli.model.targets import ClassTarget

CONFIGS = Path(__file__).parent.parent / "configs"


def train_and_get_warnings(texts, labels):
    """Train the model `m` with the command, and return what it wrote to stderr."""
    return run("train", "-i", write_table("t.csv", texts, labels), "-o", "m").stderr


@pytest.mark.parametrize("kind", ["bayes", "votes"])
@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
@pytest.mark.parametrize("min_authors", [1, 2])
def test_counting_members_equal_the_plain_version(kind, classes, min_authors):
    authors = invent([classes], each=6, signal=0.5)[2:]  # the first class is the smallest
    texts, labels = texts_and_labels(authors)
    new_texts, _ = texts_and_labels(invent([classes], each=1, seed=1))
    new_texts.append(["unknown"])
    config = make_config(committee=[f"{kind} char4"], min_authors=min_authors)
    [name] = config.committee
    spec = config.committee_member(name)

    counts = counted([*texts, *new_texts], spec.feature_specs)
    settings = fit_settings(Precision.DRAFT, len(texts), seed=0)
    member = spec.fit(counts, ClassTarget.from_labels(labels), settings)
    new_rows = len(texts) + np.arange(len(new_texts))
    scores = by_class(member.score(counts, new_rows).scores, len(classes))

    expected = plain.counting_member(kind, texts, labels, new_texts, config.text, name.tokenizer)
    assert scores == pytest.approx(np.array(expected), abs=1e-4)


@pytest.mark.parametrize(
    ("toml", "n_members", "is_calibrated"),
    [
        ("cost = 1", 8, True),
        ('weighting = "tfidf"', 0, True),
        ('tokenizers = ["word1"]\n[en.gender]\ncost = 1', 0, True),
        ('committee = ["svm char2"]\n[en.gender]\ntokenizers = ["word1"]', 1, True),
        ("calibrate = false", 0, False),
        pytest.param((CONFIGS / "lead.toml").read_text(), 0, True, id="lead"),
        pytest.param((CONFIGS / "paper-entropy.toml").read_text(), 0, False, id="paper-entropy"),
    ],
)
def test_which_configs_have_a_committee_and_a_calibrator(toml, n_members, is_calibrated):
    Path("c.toml").write_text(toml)
    config = ConfigFile.read(Path("c.toml")).config(("en", "gender"))
    assert len(config.committee) == n_members
    assert config.calibrate == is_calibrated


def test_every_member_uses_the_text_options():
    texts, labels = talkers({"a": 20, "b": 20})
    texts_with_telling_users = []
    for posts, label in zip(texts, labels, strict=True):
        texts_with_telling_users.append([f"@{label}{label} {post}" for post in posts])
    model = MicroTC(users="remove").fit(texts_with_telling_users, labels)

    with_a_user = model.predict_proba(["w1 w2 @aa"])
    with_b_user = model.predict_proba(["w1 w2 @bb"])
    assert with_a_user.tolist() == with_b_user.tolist()


@pytest.mark.parametrize("sizes", [{"a": 1, "b": 1}, {"a": 6, "b": 5, "c": 1}, {"a": 40, "b": 2}])
def test_a_tiny_corpus_keeps_the_main_svms_answers_and_says_so(sizes):
    texts, labels = talkers(sizes, signal=0.5)
    assert "The main SVM answers alone" in train_and_get_warnings(texts, labels)

    new_texts, _ = talkers(dict.fromkeys(sizes, 20), signal=0.5, seed=1)
    main_svm = MicroTC(calibrate=False).fit(texts, labels)
    assert list(load("m").predict(new_texts)) == list(main_svm.predict(new_texts))


def test_a_rare_class_is_reported_and_does_not_harm_the_others():
    texts, labels = talkers({"a": 30, "b": 30, "c": 1, "d": 2}, signal=0.4)
    assert "probabilities are rough: 'c', 'd'" in train_and_get_warnings(texts, labels)

    common_classes_only = talkers({"a": 20, "b": 20, "c": 0, "d": 0}, signal=0.4, seed=1)
    assert load("m").score(*common_classes_only) == 1


def test_members_too_large_for_many_classes_are_left_out(monkeypatch):
    n_classes = 40
    monkeypatch.setattr(plan, "MAX_COMMITTEE_CELLS", n_classes * 8000)
    texts, labels = talkers({f"c{number}": 5 for number in range(n_classes)}, signal=0.5)
    assert "too large to keep: svm word2" in train_and_get_warnings(texts, labels)

    model = load("m")
    assert 0 < len(model.committee) < len(Config().committee)
    assert model.score(texts, labels) == 1


def test_the_order_of_authors_and_posts_changes_nothing():
    texts, labels = talkers({"a": 20, "b": 15, "c": 10})
    new_texts, _ = talkers({"a": 3, "b": 3, "c": 3}, seed=1)
    expected = MicroTC().fit(texts, labels).predict_proba(new_texts)

    generator = random.Random(0)
    order = generator.sample(range(len(texts)), len(texts))
    shuffled_texts = [generator.sample(texts[row], len(texts[row])) for row in order]
    shuffled_labels = [labels[row] for row in order]
    model = MicroTC().fit(shuffled_texts, shuffled_labels)

    reversed_texts = [posts[::-1] for posts in reversed(new_texts)]
    assert model.predict_proba(reversed_texts).tolist() == expected[::-1].tolist()


@pytest.mark.parametrize("n_authors", [35, 45], ids=["two classes", "three classes"])
def test_the_order_of_the_classes_changes_nothing(n_authors):
    texts, labels = talkers({"a": 20, "b": 15, "c": 10})
    texts = texts[:n_authors]
    labels = labels[:n_authors]
    new_texts, _ = talkers({"a": 3, "b": 3, "c": 3}, seed=1)
    names_in_reverse_order = {"a": "z", "b": "y", "c": "x"}
    renamed_labels = [names_in_reverse_order[label] for label in labels]

    original = MicroTC().fit(texts, labels).predict_proba(new_texts)
    renamed = MicroTC().fit(texts, renamed_labels).predict_proba(new_texts)
    assert original == pytest.approx(renamed[:, ::-1], abs=1e-4)

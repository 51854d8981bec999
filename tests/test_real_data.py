"""Accuracy on PAN's corpora.

MICROTC_CORPORA names a folder with pan17-30, pan17-70 and pan15. A test whose corpus is not there
is skipped.
"""

import json
import os
from pathlib import Path
from statistics import fmean

import pytest
from support.commands import run

# Read on import, because each test runs in a scratch folder and the path may be relative.
CORPORA_SETTING = os.environ.get("MICROTC_CORPORA")
CORPORA = Path(CORPORA_SETTING).absolute() if CORPORA_SETTING else None

ENTROPY_CONFIG = Path(__file__).parent.parent / "configs" / "paper-entropy.toml"


def corpus_or_skip(name):
    """Return the path of a real corpus, or skip the test if it is not at hand."""
    if CORPORA is None or not (CORPORA / name).is_dir():
        pytest.skip(f"no corpus {name}")
    return CORPORA / name


def accuracy_by_trait(train_name, test_name, *train_options):
    """Train on one corpus, and return each trait's mean over the languages of another."""
    train_corpus = corpus_or_skip(train_name)
    test_corpus = CORPORA / test_name
    run("train", "-i", train_corpus, "-o", "model.microtc", *train_options)
    run("predict", "-i", test_corpus, "-o", "run")
    result = run("evaluate", "-i", "run", "-t", test_corpus, "--json")
    return json.loads(result.stdout)["runs"][0]["means"]


def english_variety_accuracy(config):
    options = ["--trait", "variety", "-c", config]
    return accuracy_by_trait("pan17-30/en", "pan17-70/en", *options)["variety"]


def test_the_default_keeps_its_accuracy_on_pan17():
    accuracy = accuracy_by_trait("pan17-70", "pan17-30")
    assert fmean([accuracy["gender"], accuracy["variety"]]) >= 0.863


def test_entropy_beats_tfidf_on_variety():
    tfidf_config = Path("tfidf.toml")
    tfidf_config.write_text(ENTROPY_CONFIG.read_text().replace("entropy+10", "tfidf"))
    with_entropy = english_variety_accuracy(ENTROPY_CONFIG)
    with_tfidf = english_variety_accuracy(tfidf_config)
    assert with_entropy >= 0.85
    assert with_entropy - with_tfidf >= 0.04


def test_pan15_is_learned_in_four_languages():
    result = run("cv", "-i", corpus_or_skip("pan15"), "--folds", 3, "--json")
    report = json.loads(result.stdout)
    scores = report["runs"][0]["means"]
    baseline = report["baselines"]["majority"]["means"]
    assert len(report["authors"]) == 4
    assert list(scores) == ["gender", "age", "joint", "rmse"]
    assert scores["rmse"] < baseline["rmse"]
    for name in ("gender", "age", "joint"):
        assert scores[name] > baseline[name] + 0.15

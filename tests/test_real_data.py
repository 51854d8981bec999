"""Accuracy on PAN's corpora. MICROTC_CORPORA names a folder with those of pan17-30, pan17-70 and pan15 at hand."""

import json
import os
from pathlib import Path
from statistics import fmean

import pytest
from support.commands import run

CORPORA = Path(given).absolute() if (given := os.environ.get("MICROTC_CORPORA")) else None
ENTROPY = Path(__file__).parent.parent / "configs" / "paper-entropy.toml"


def accuracies(train, test, *options):
    if not CORPORA or not (CORPORA / train).is_dir():
        pytest.skip(f"no corpus {train}")
    run("train", "-i", CORPORA / train, "-o", "model.microtc", *options)
    run("predict", "-i", CORPORA / test, "-o", "run")
    return json.loads(run("evaluate", "-i", "run", "-t", CORPORA / test, "--json").stdout)["runs"][
        0
    ]["means"]


def test_the_default_on_pan17():
    means = accuracies("pan17-70", "pan17-30")
    assert fmean([means["gender"], means["variety"]]) >= 0.863


def test_entropy_beats_tfidf_on_variety():
    Path("tfidf.toml").write_text(ENTROPY.read_text().replace("entropy+10", "tfidf"))
    entropy, tfidf = (
        accuracies("pan17-30/en", "pan17-70/en", "--trait", "variety", "-c", config)["variety"]
        for config in (ENTROPY, "tfidf.toml")
    )
    assert entropy >= 0.85
    assert entropy - tfidf >= 0.04


def test_pan15_is_learned_in_four_languages():
    if not CORPORA or not (CORPORA / "pan15").is_dir():
        pytest.skip("no corpus pan15")
    result = json.loads(run("cv", "-i", CORPORA / "pan15", "--folds", 3, "--json").stdout)
    means, guess = result["runs"][0]["means"], result["baselines"]["majority"]["means"]
    assert (len(result["authors"]), list(means)) == (4, ["gender", "age", "joint", "rmse"])
    assert means.pop("rmse") < guess["rmse"]
    assert all(means[name] > guess[name] + 0.15 for name in means)

"""Files that each format version wrote, from the invented Spanish corpus in examples/. Never regenerate them."""

import json
import shutil
from pathlib import Path

import pytest
from support.commands import read_scores, run

from microtc_cli import load
from microtc_cli.model.manifest import FORMAT_VERSION

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def saved(request):
    return shutil.copytree(Path(__file__).parent / "formats" / str(request.param), Path("saved"))


def test_a_model_gives_the_scores_that_it_gave(saved):
    run(
        "predict",
        "-i",
        EXAMPLES / "test/es",
        "-o",
        "run",
        "-m",
        saved / "model.microtc",
        "--scores",
        "scores.csv",
    )
    for now, then in zip(
        read_scores(Path("scores.csv")), read_scores(saved / "scores.csv"), strict=True
    ):
        then.setdefault("probability", "")  # format 1 has none
        for key in [key for key in ("score", "probability") if then[key]]:
            now[key], then[key] = float(now[key]), pytest.approx(float(then[key]), abs=2e-5)
        assert now == then


def test_a_journal_resumes_and_a_config_trains(saved):
    before = (saved / "config.trials.jsonl").read_bytes()
    run(
        "search",
        "-i",
        EXAMPLES / "train/es",
        "-o",
        saved / "config.toml",
        "--trait",
        "gender",
        "--max-trials",
        4,
    )
    after = (saved / "config.trials.jsonl").read_bytes()
    assert after.startswith(before)
    stages = {json.loads(line)["stage"] for line in after[len(before) :].splitlines()}
    assert stages == ({"committee", "final"} if b'"format":1' in before else set())
    assert (
        "[es.variety]"
        in run("train", "-i", EXAMPLES / "train/es", "-o", "m", "-c", saved / "config.toml").stdout
    )


def test_a_model_without_probabilities_says_so():
    options = (
        "-i",
        EXAMPLES / "test/es",
        "-o",
        "run.csv",
        "-m",
        Path(__file__).parent / "formats/1/model.microtc",
    )
    assert "needs probabilities" in run("predict", *options, "--prior", "equal", code=2).stderr
    run("predict", *options)
    assert {row["gender_probability"] for row in read_scores(Path("run.csv"))} == {""}
    model = load(options[-1], trait="gender")
    assert (model.committee, model.calibrate, hasattr(model, "predict_proba")) == ([], False, False)

"""Files that each format version wrote, from the invented Spanish corpus in examples/. Never regenerate them."""

import shutil
from pathlib import Path

import pytest
from corpora import read_scores, run

from microtc_cli.formats.modelfile import FORMAT_VERSION

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def saved(request):
    return shutil.copytree(Path(__file__).parent / "formats" / str(request.param), Path("saved"))


def test_a_model_gives_the_scores_that_it_gave(saved):
    run("predict", "-i", EXAMPLES / "test/es", "-o", "run", "-m", saved / "model.microtc", "--scores", "scores.csv")
    for now, then in zip(read_scores(Path("scores.csv")), read_scores(saved / "scores.csv"), strict=True):
        assert now | {"score": float(now["score"])} == then | {"score": pytest.approx(float(then["score"]), abs=1e-5)}


def test_a_journal_resumes_and_a_config_trains(saved):
    before = (saved / "config.trials.jsonl").read_bytes()
    run("search", "-i", EXAMPLES / "train/es", "-o", saved / "config.toml", "--trait", "gender", "--max-trials", 4)
    assert (saved / "config.trials.jsonl").read_bytes() == before
    assert "[es.variety]" in run("train", "-i", EXAMPLES / "train/es", "-o", "m", "-c", saved / "config.toml").stdout

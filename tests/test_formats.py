"""Files that each format version wrote must still open.

They were made from the invented Spanish corpus in examples/. Never regenerate them.
"""

import json
import shutil
from pathlib import Path

import pytest
from support.commands import read_scores, run
from support.searches import CONFIG, JOURNAL, SPACE, make_config, read_journal, run_search

from microtc_cli import load
from microtc_cli.model.manifest import FORMAT_VERSION
from microtc_cli.tuning.journal import JOURNAL_VERSION

EXAMPLES = Path(__file__).parent.parent / "examples"
TRAINING_CORPUS = EXAMPLES / "train/es"
TEST_CORPUS = EXAMPLES / "test/es"
FORMATS = Path(__file__).parent / "formats"
MODEL_WITHOUT_PROBABILITIES = FORMATS / "1/model.microtc"

ALL_FORMATS = range(1, FORMAT_VERSION + 1)
OLDER_JOURNALS = range(1, JOURNAL_VERSION)


def approximately(row):
    """Return a row of a scores file whose numbers allow for rounding."""
    expected = dict(row)
    expected.setdefault("probability", "")  # format 1 has none
    for key in ("score", "probability"):
        if expected[key]:
            expected[key] = pytest.approx(float(expected[key]), abs=2e-5)
    return expected


def with_numbers(row):
    """Return a row of a scores file with its numbers parsed."""
    parsed = dict(row)
    for key in ("score", "probability"):
        if parsed[key]:
            parsed[key] = float(parsed[key])
    return parsed


@pytest.mark.parametrize("version", ALL_FORMATS)
def test_a_model_gives_the_scores_that_it_gave(version):
    folder = FORMATS / str(version)
    model = folder / "model.microtc"
    run("predict", "-i", TEST_CORPUS, "-o", "run", "-m", model, "--scores", "scores.csv")
    rows = [with_numbers(row) for row in read_scores(Path("scores.csv"))]
    stored_rows = [approximately(row) for row in read_scores(folder / "scores.csv")]
    assert rows == stored_rows


def predict_without_probabilities(*options, code=0):
    model = MODEL_WITHOUT_PROBABILITIES
    return run("predict", "-i", TEST_CORPUS, "-o", "run.csv", "-m", model, *options, code=code)


def test_a_model_without_probabilities_refuses_a_prior():
    errors = predict_without_probabilities("--prior", "equal", code=2).stderr
    assert "needs probabilities" in errors


def test_a_model_without_probabilities_leaves_their_column_empty():
    predict_without_probabilities()
    probabilities = {row["gender_probability"] for row in read_scores(Path("run.csv"))}
    assert probabilities == {""}


def test_a_model_without_probabilities_loads_as_a_plain_svm():
    estimator = load(MODEL_WITHOUT_PROBABILITIES, trait="gender")
    assert estimator.committee == []
    assert estimator.calibrate is False
    assert not hasattr(estimator, "predict_proba")


def copy_stored_search(version):
    """Put a format's config and journal where `run_search` resumes from."""
    folder = FORMATS / str(version)
    shutil.copy(folder / "config.toml", CONFIG)
    shutil.copy(folder / "config.trials.jsonl", JOURNAL)


def search_again(options="--max-trials 4"):
    """Search for gender on the stored journal's corpus, and return the trials that this adds."""
    n_stored = len(read_journal())
    run_search(f"--trait gender {options}", corpus=TRAINING_CORPUS)
    added = read_journal()[n_stored:]
    return [entry for entry in added if entry["stage"] == "search"]


def main_svms(trials):
    return {make_config(**trial["config"]).plain for trial in trials}


@pytest.mark.parametrize("version", ALL_FORMATS)
def test_a_stored_search_is_only_added_to_and_its_config_trains(version):
    copy_stored_search(version)
    stored = JOURNAL.read_bytes()
    search_again()
    assert JOURNAL.read_bytes().startswith(stored)
    assert "[es.variety]" in run("train", "-i", TRAINING_CORPUS, "-o", "m", "-c", CONFIG).stdout


def test_a_journal_of_the_present_format_resumes_without_repeating_a_job():
    def jobs(entries):
        return [[entry[key] for key in ("lang", "trait", "stage", "config")] for entry in entries]

    copy_stored_search(JOURNAL_VERSION)
    stored_bytes = JOURNAL.read_bytes()
    stored_jobs = jobs(read_journal())

    new_trials = search_again()

    assert new_trials == []
    assert JOURNAL.read_bytes().startswith(stored_bytes)
    # The pool of members has grown, so committees are chosen again. Those are other jobs.
    new_jobs = jobs(read_journal())[len(stored_jobs) :]
    assert [job for job in new_jobs if job in stored_jobs] == []


@pytest.mark.parametrize("version", OLDER_JOURNALS)
def test_the_configs_of_an_older_journal_are_tried_again_first(version):
    copy_stored_search(version)
    stored_trials = [entry for entry in read_journal() if entry.get("stage", "search") == "search"]
    new_trials = search_again("--max-trials 4 --seed 5")  # a seed that would draw other configs
    assert main_svms(new_trials) == main_svms(stored_trials)


@pytest.mark.parametrize("version", OLDER_JOURNALS)
def test_an_older_journal_resumes_once_it_has_been_scored_again(version):
    copy_stored_search(version)
    search_again()
    assert search_again() == []


def test_an_older_config_outside_the_space_is_not_tried_again():
    copy_stored_search(2)
    SPACE.write_text("cost = 10")
    new_trials = search_again("--max-trials 4 --space s.toml")
    assert {trial["config"]["cost"] for trial in new_trials} == {10}


def test_an_older_config_is_not_validated_on_authors_who_may_have_chosen_it():
    # The stored search used every author. Under the paper's protocol, its one trial must win.
    stored_trial = read_journal(path=FORMATS / "1/config.trials.jsonl")[1]
    stored_trial["config"]["min_authors"] = 1
    JOURNAL.write_text(json.dumps(stored_trial) + "\n")
    new_trials = search_again("--max-trials 1 --protocol paper --fraction 0.5")
    assert main_svms(new_trials) == main_svms([stored_trial])
    assert main_svms(read_journal("validate")) == {make_config().plain}  # only the default

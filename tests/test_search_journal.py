"""A search resumes from its journal, and reuses only the scores that still hold."""

import json

import pytest
from support.corpora import invent, write_corpus
from support.searches import JOURNAL, read_journal, run_search

from microtc_cli import read, search


@pytest.fixture
def noisy_corpus(tmp_path):
    return write_corpus(tmp_path / "corpus/en", invent(each=15, signal=0.4))


def write_journal(entries):
    lines = [json.dumps(entry) + "\n" for entry in entries]
    JOURNAL.write_text("".join(lines))


def test_a_finished_search_prints_the_same_and_scores_nothing_again(noisy_corpus):
    printed = run_search("--max-trials 12").stdout
    journal = JOURNAL.read_bytes()
    assert run_search("--max-trials 12").stdout == printed
    assert JOURNAL.read_bytes() == journal


def test_a_torn_line_is_dropped_and_the_search_resumes(noisy_corpus):
    printed = run_search("--max-trials 12").stdout
    lines = JOURNAL.read_bytes().splitlines(keepends=True)
    whole_lines = b"".join(lines[:9])
    JOURNAL.write_bytes(whole_lines + lines[9][:30])

    resumed = run_search("--max-trials 12")
    assert resumed.stdout == printed
    assert "is incomplete" in resumed.stderr
    assert JOURNAL.read_bytes().startswith(whole_lines)
    assert len(read_journal()) == len(lines)


def check_trials_are_run_again(cause, options=""):
    """Search for the corpus's two traits a second time, and check that neither trial is reused."""
    warnings = run_search(f"--max-trials 1 {options}").stderr
    assert f"2 en trial(s) made with {cause}" in warnings
    assert len(read_journal("search")) == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--folds 2", "other folds (--seed, --folds, --fraction or --group)"),
        ("--seed 1", "other folds"),
        ("--score macro-f1", "another metric (--score)"),
    ],
)
def test_trials_with_other_options_are_not_used(corpus, options, cause):
    run_search("--max-trials 1")
    check_trials_are_run_again(cause, options)


def test_trials_on_other_data_are_not_used(corpus):
    run_search("--max-trials 1")
    write_corpus(corpus, invent(seed=1))
    check_trials_are_run_again("other data")


def test_trials_of_a_later_format_are_not_used(corpus):
    run_search("--max-trials 1")
    write_journal([entry | {"format": 99} for entry in read_journal()])
    check_trials_are_run_again("another format")


def test_trials_with_another_handling_of_text_are_not_used(corpus):
    run_search("--max-trials 1")
    write_journal([entry | {"text": 99} for entry in read_journal()])
    check_trials_are_run_again("another version's handling of text")


@pytest.mark.parametrize(("fraction", "is_validated"), [(0.8, True), (0.5, False)])
def test_a_result_is_validated_only_on_the_authors_that_it_held_out(
    tmp_path, fraction, is_validated
):
    # Every config is always right on these authors, so the config to beat stays.
    data = read(write_corpus(tmp_path / "en", invent(each=15)), trait="gender")
    options = {"max_trials": 1, "jobs": 1}
    first = search(data, {"cost": 30}, fraction=0.8, **options)
    [finding] = search(data, first, fraction=fraction, **options).findings
    assert (finding.validation is not None) == is_validated


def test_a_trial_that_the_machine_failed_runs_again(corpus):
    run_search("--max-trials 1 --trait gender")
    [trial] = read_journal()
    write_journal([trial | {"score": None, "retry": True}])
    run_search("--max-trials 1 --trait gender")
    assert [trial["score"] for trial in read_journal("search")] == [None, 1]

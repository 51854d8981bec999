"""The search as a user meets it: what it tries, what it writes, and what it prints."""

import json
import re
import tomllib
from collections import Counter
from itertools import product
from pathlib import Path

import pytest
from support.corpora import aged, as_csv, invent, talkers, write_corpus, write_table
from support.searches import (
    CONFIG,
    JOURNAL,
    SPACE,
    make_config,
    read_journal,
    run_search,
    tried_tables,
    written_configs,
)

from microtc_cli import MicroTC, read, search, train
from microtc_cli.model.config import Config
from microtc_cli.model.configfile import ConfigFile
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.space import PAPER_SPACE

CONFIGS = Path(__file__).parent.parent / "configs"

USERS_CONFIG = """\
# mine
urls = "remove"
users = "remove"  # privacy

[en.gender]
cost = 30  # tuned by hand
"""
POOR_CONFIG = '[en.variety]\ntokenizers = ["word3"]  # a poor choice\n'


@pytest.fixture
def noisy_corpus(tmp_path):
    """90 authors, on whom configs get different scores."""
    return write_corpus(tmp_path / "corpus/en", invent(each=15, signal=0.4))


def written_table(trait):
    """Return an English trait's table, just as the config file has it."""
    return tomllib.loads(CONFIG.read_text())["en"][trait]


# What is tried.


def test_the_papers_protocol_has_nothing_of_ours(noisy_corpus):
    printed = run_search("--protocol paper --max-trials 45 --trait variety").stdout
    trials = read_journal("search")
    assert len(trials) == 45
    assert not any(trial.get("pruned") for trial in trials)
    assert read_journal("committee") == []
    assert read_journal("final") == []
    for trial in trials:
        config = make_config(**trial["config"])
        assert PAPER_SPACE.nearest(config) == config

    best_score = max(trial["score"] for trial in trials)
    best_tables = [trial["config"] for trial in trials if trial["score"] == best_score]
    winner = written_table("variety")
    assert winner in best_tables
    assert winner["committee"] == []
    assert winner["calibrate"] is False
    assert "min_authors = 1" in printed


def test_our_protocol_starts_from_the_default_prunes_and_compares_committees(noisy_corpus):
    run_search("--max-trials 50 --trait variety --score macro-f1")
    trials = read_journal("search")
    assert trials[0]["config"] == Config().plain.table()
    assert len(trials) == 50
    assert any(trial.get("pruned") for trial in trials)

    finalists = tried_tables("final")
    committee_sizes = {len(table["committee"]) for table in finalists}
    assert Config().table() in finalists
    assert len(committee_sizes) > 1


@pytest.mark.parametrize(
    "tokenizers",
    ['["word1", "char2"]', '[["word1"], ["char2"], ["char2", "word1"]]'],
    ids=["a pool", "exact sets"],
)
def test_nothing_outside_the_space_is_tried(noisy_corpus, tokenizers):
    lines = [f"tokenizers = {tokenizers}", "cost = [0.01, 50]"]
    for key, value in Config().table().items():
        if key not in ("tokenizers", "cost", "committee"):
            lines.append(f"{key} = {json.dumps(value)}")
    SPACE.write_text("\n".join(lines))
    run_search("--space s.toml --trait gender")

    tried = [(tuple(table["tokenizers"]), table["cost"]) for table in tried_tables("search")]
    whole_space = product([("word1",), ("char2",), ("word1", "char2")], [0.01, 50])
    assert Counter(tried) == Counter(whole_space)
    assert written_table("gender")["cost"] in (0.01, 50)
    assert not any(table["committee"] for table in tried_tables())


def whole_models_in(space):
    """Search in this space, and return the tables of the winner and of every finalist."""
    SPACE.write_text(space)
    run_search("--space s.toml --max-trials 8 --trait variety")
    winner = written_configs()["en", "variety"]
    return [winner.table(), *tried_tables("final")]


def test_a_space_limits_the_members_to_its_pool(noisy_corpus):
    for table in whole_models_in('committee = ["svm char2", "votes word2"]'):
        assert set(table["committee"]) <= {"svm char2", "votes word2"}


def test_a_space_can_name_the_exact_committees(noisy_corpus):
    for table in whole_models_in('committee = [["svm char2"], ["bayes word1"]]'):
        assert table["committee"] in (["svm char2"], ["bayes word1"])


def test_a_space_can_forbid_the_calibrator(noisy_corpus):
    for table in whole_models_in("calibrate = false"):
        assert table["calibrate"] is False
        assert table["committee"] == []


def test_a_space_can_pin_the_prior(noisy_corpus):
    for table in whole_models_in('prior = "equal"'):
        assert table["prior"] == "equal"


@pytest.mark.parametrize(
    ("metric", "better_prior"),
    # Equal shares find more of the small class, at a cost in precision that only F1 counts.
    [("macro-recall", "equal"), ("macro-f1", "training")],
)
def test_a_macro_score_chooses_the_prior(metric, better_prior):
    write_table("t.csv", *talkers({"female": 60, "male": 540}, signal=0.08))
    SPACE.write_text('committee = []\ntokenizers = ["word1"]\ncost = [1, 3]')
    run_search(f"--score {metric} --max-trials 2 --space s.toml", corpus="t.csv")
    assert read_journal("search")[0]["score"] > 0.5

    finals = read_journal("final")
    best_final = max(finals, key=lambda final: final["score"])
    assert {final["config"]["prior"] for final in finals} == {"training", "equal"}
    assert best_final["config"]["prior"] == better_prior
    assert written_configs()["und", "gender"].prior == better_prior


# What is written.


def test_only_the_searched_tables_are_replaced(corpus):
    CONFIG.write_text(
        '# mine\nurls = "keep"\n[en.gender]\ncost = 7 # tuned\n[es.gender]\ncost = 8\n'
    )
    run_search("--max-trials 1 --trait variety")
    assert written_configs() == {
        ("en", "gender"): make_config(urls="keep", cost=7),
        ("es", "gender"): make_config(urls="keep", cost=8),
        ("en", "variety"): make_config(urls="keep"),
    }
    assert "cost = 7 # tuned" in CONFIG.read_text()


@pytest.mark.parametrize(
    ("max_trials", "reason"),
    [(1, "no challenger was compared with"), (6, "no challenger clearly beat")],
)
def test_what_the_file_says_stands(tmp_path, max_trials, reason):
    write_corpus(tmp_path / "corpus/en", invent(each=15, signal=0.9))
    CONFIG.write_text(USERS_CONFIG)
    printed = run_search(f"--max-trials {max_trials} --trait gender").stdout
    assert CONFIG.read_text() == USERS_CONFIG
    assert f"{reason} the file's settings" in printed
    assert "Replaced" not in printed


def test_what_is_clearly_beaten_is_replaced_and_printed(noisy_corpus):
    CONFIG.write_text(POOR_CONFIG)
    printed = run_search("--max-trials 2 --trait variety").stdout
    assert ": beat the file's settings in accuracy" in printed
    assert 'Replaced in c.toml:\n  [en.variety] tokenizers = ["word3"] is now [' in printed


def test_a_shorter_search_keeps_the_earlier_winner(noisy_corpus):
    CONFIG.write_text(POOR_CONFIG)
    run_search("--max-trials 2 --trait variety")
    winner = CONFIG.read_text()
    run_search("--max-trials 1 --trait variety")
    assert CONFIG.read_text() == winner


def test_what_lies_outside_the_space_is_replaced_and_printed(noisy_corpus):
    CONFIG.write_text('[en.variety]\nurls = "group"\n')
    SPACE.write_text('urls = "keep"')
    printed = run_search("--max-trials 1 --trait variety --space s.toml").stdout
    assert 'urls = "group" is now "keep"' in printed


@pytest.fixture
def ages_and_generations():
    """A dataset with a numeric trait, which the search leaves alone, and a trait with classes."""
    rows = [["id", "text", "age", "generation"]]
    for number, (posts, age) in enumerate(zip(*aged(40), strict=True)):
        generation = "older" if age > 45 else "younger"
        rows.append([f"u{number}", " ".join(posts), age, generation])
    Path("t.csv").write_text(as_csv(rows))
    return read("t.csv", trait=["age", "generation"], numeric="age")


def predicted_ages(data, config):
    return list(train(data, config).predict(data).labels["age"])


@pytest.mark.parametrize(
    "start",
    [{"cost": 1}, {"und": {"age": {"cost": 1}}}, {"und": {"age": {"weighting": "tfidf"}}}],
    ids=["a common key", "a cost", "a weighting"],
)
@pytest.mark.parametrize(
    "existing", ["", 'tokenizers = ["char5"]\n[und.age]\ncost = 7\n'], ids=["empty", "in use"]
)
def test_a_saved_result_trains_the_same_model_for_a_number(ages_and_generations, start, existing):
    data = ages_and_generations
    result = search(data, start, max_trials=1, jobs=1)
    CONFIG.write_text(existing)
    result.save(CONFIG)
    assert predicted_ages(data, CONFIG) == predicted_ages(data, result)


def test_a_result_gives_a_numbers_own_defaults_as_its_settings(ages_and_generations):
    result = search(ages_and_generations, {"und": {"age": {"cost": 1}}}, max_trials=1, jobs=1)
    assert result.settings(trait="age")["weighting"] == "idf"


def test_a_saved_table_suits_a_number_that_the_search_never_saw(corpus):
    task = ("es", "age")
    result = search(
        read(corpus, trait="gender"), {"es": {"age": {"cost": 1}}}, max_trials=1, jobs=1
    )
    result.save(CONFIG)
    assert ConfigFile.read(CONFIG).config(task, numeric=True) == result.config(task, numeric=True)


# What is printed.


def held_out_accuracy(sample, config):
    """Train an estimator for gender on the searched authors, and score the held-out ones."""
    estimator = MicroTC(**config.table())
    estimator.fit(sample.texts, sample.targets["gender"].values)
    return estimator.score(sample.held_out_texts, sample.held_out_targets["gender"].values)


def test_the_summary_gives_only_the_validation_which_is_the_models_own(noisy_corpus):
    printed = run_search("--max-trials 12 --trait gender --fraction 0.6").stdout
    sample = Sample.split(read(noisy_corpus), ["gender"], 0.6, folds=3, metric="accuracy", seed=0)
    winner = held_out_accuracy(sample, written_configs()["en", "gender"])
    default = held_out_accuracy(sample, Config())

    row = rf"en +gender +12 +36 +{winner:.4f} +0.\d+-[.\d]+ +{default:.4f} +0.5000\n"
    printed_scores = re.findall(r"[01]\.\d{4}", printed)
    assert re.search(row, printed)
    assert len(printed_scores) == 5  # those of the row, and no trial's
    assert "Best trials" in printed


def test_the_validation_is_printed_again_from_the_journal(noisy_corpus):
    options = "--max-trials 12 --trait gender --fraction 0.6"
    printed = run_search(options).stdout
    journal = JOURNAL.read_bytes()
    assert run_search(options).stdout == printed
    assert JOURNAL.read_bytes() == journal


def test_failed_trials_are_recorded_and_the_search_goes_on(corpus):
    SPACE.write_text("min_authors = [500, 1]")
    run_search("--space s.toml --max-trials 8")
    failed = [trial for trial in read_journal("search") if trial["score"] is None]
    assert all("No terms" in trial["error"] for trial in failed)
    assert {trial["config"]["min_authors"] for trial in failed} == {500}
    assert {config.min_authors for config in written_configs().values()} == {1}


def test_a_search_whose_trials_all_fail_says_why(corpus):
    SPACE.write_text("min_authors = 500")
    errors = run_search("--space s.toml --max-trials 3", code=1).stderr
    assert "all 3 trials failed. No terms" in errors


def test_a_rare_class_gets_a_warning(tmp_path):
    write_corpus(tmp_path / "corpus/en", [*invent(), (["text"], ["male", "fiji"])])
    assert "class 'fiji' has 1 author(s)" in run_search("--max-trials 2").stderr
    default_trials = read_journal("search")[:2]
    assert all(trial["score"] > 0.8 for trial in default_trials)


def test_a_class_too_rare_to_be_drawn_still_takes_part(tmp_path):
    men = invent([("male",)], each=20)
    write_corpus(tmp_path / "corpus/en", [*men, (["text"], ["female"])])
    warnings = run_search("--max-trials 1 --fraction 0.1").stderr
    assert "class 'female' has 1 author(s)" in warnings


def test_a_space_that_looks_like_a_config_points_to_cv(corpus):
    SPACE.write_text((CONFIGS / "paper-entropy.toml").read_text())
    assert "microtc cv -c" in run_search("--max-trials 1 --space s.toml").stderr


def test_a_real_space_does_not_point_to_cv(corpus):
    SPACE.write_text((CONFIGS / "paper-space.toml").read_text())
    assert "microtc cv -c" not in run_search("--max-trials 1 --space s.toml").stderr


def test_a_space_with_tables_is_refused(corpus):
    SPACE.write_text(USERS_CONFIG)
    assert "microtc cv -c s.toml" in run_search("--space s.toml", code=1).stderr


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--time-budget", "soon"),
        ("--time-budget", "0"),
        ("--fraction", "nan"),
        ("--fraction", "0"),
        ("--folds", "1"),
    ],
)
def test_a_bad_option_is_named(corpus, option, value):
    assert option in run_search(f"{option}={value}", code=2).stderr

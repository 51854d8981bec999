import json
import random
import re
import tomllib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.commands import run
from support.corpora import invent, talkers, write_corpus, write_table

from microtc_cli import MicroTC, read
from microtc_cli.data import Dataset
from microtc_cli.model.config import Config
from microtc_cli.model.configfile import ConfigFile, read_toml
from microtc_cli.tuning.contest import Contest
from microtc_cli.tuning.jobs import Outcome
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.space import DEFAULT_SPACE, PAPER_SPACE, Space
from microtc_cli.tuning.strategy import Strategy

CONFIGS = Path(__file__).parent.parent / "configs"
SEARCH = ["search", "-i", "corpus", "-o", "c.toml", "--jobs", "1"]


def config(**table):
    return Config().updated(table, "test")


def sample_of(authors, fraction=1):
    labels = {
        trait: [own[column] for _, own in authors]
        for column, trait in enumerate(["gender", "variety"])
    }
    return Sample.split(
        Dataset(
            [""] * len(authors),
            ["en"] * len(authors),
            [tuple(texts) for texts, _ in authors],
            labels,
        ),
        list(labels),
        fraction,
        3,
        "accuracy",
        0,
    )


def journal(stage="search"):
    entries = map(json.loads, Path("c.trials.jsonl").read_text().splitlines())
    return [entry for entry in entries if stage in (entry["stage"], None)]


def written():
    file = ConfigFile.read(Path("c.toml"))
    return {task: file.config(task) for task in file.tables}


def climb(strategy, score):
    asked = []
    while configs := strategy.ask():
        asked += configs
        for one in configs:
            strategy.tell(one, score(one))
    return asked


def test_the_shipped_space_is_the_papers():
    assert (
        replace(
            Space({}, {}).updated(read_toml(CONFIGS / "paper-space.toml"), ""), named=frozenset()
        )
        == PAPER_SPACE
    )
    assert PAPER_SPACE.size == 3**5 * 2**4 * (2**11 - 1) * 7
    entropy = ConfigFile.read(CONFIGS / "paper-entropy.toml").config(("en", "gender"))
    assert PAPER_SPACE.nearest(entropy) == entropy
    assert len(list(PAPER_SPACE.neighbours(entropy))) == 5 * 2 + 4 + 11 + 6
    assert DEFAULT_SPACE.nearest(Config()) == Config()


def test_climbing_finds_the_peak_and_asks_nothing_twice():
    peak = PAPER_SPACE.draw(random.Random(99))

    def closeness(one):
        alike = sum(one.get(key) == peak.get(key) for key in PAPER_SPACE.lead_choices)
        return alike - len(set(one.tokenizers) ^ set(peak.tokenizers))

    strategy = Strategy(PAPER_SPACE, 32, 0, None, None)
    asked = climb(strategy, closeness)
    assert strategy.ranked()[0] == peak
    assert len(asked) == len(set(asked))
    assert set(asked[32:63]) == set(PAPER_SPACE.neighbours(max(asked[:32], key=closeness)))
    assert climb(Strategy(PAPER_SPACE, 32, 0, 45, None), closeness) == asked[:45]
    assert len(climb(Strategy(PAPER_SPACE, 32, 0, None, None), lambda one: 0.5)) == 32 + 31


def test_splits_are_stratified():
    sample = sample_of(invent(each=20), 0.3)
    assert (len(sample.texts), len(sample.held_out_texts)) == (36, 84)
    assert not set(sample.texts) & set(sample.held_out_texts)
    for folds in sample.folds:
        assert set(
            Counter(
                zip(folds, *(own.values for own in sample.targets.values()), strict=True)
            ).values()
        ) == {2}
    assert len({tuple(folds) for folds in sample.folds}) == len(sample.folds) > 2


def final_between(each, incumbent, challenger, written=None):
    """Whether the challenger wins. Each side is the authors that it misses, and the scale of its losses."""
    sample, written = sample_of(invent(each=each)), written or Config()
    space = DEFAULT_SPACE.updated({"committee": [["svm word1"], written.table()["committee"]]}, "")
    truth = sample.targets["gender"].values
    contest = Contest(sample, "gender", space, Strategy(space, 1, 0, 1, Config().plain), written)
    contest.record(*contest.next_round(), Outcome(0.7, first_fold=0.7))
    for seed, (job, (misses, scale)) in enumerate(
        zip(contest.finals(), [incumbent, challenger], strict=True)
    ):
        predicted = truth ^ np.isin(np.arange(len(truth)), misses)
        losses = scale * np.random.default_rng(seed).permutation(len(truth)) / len(truth)
        contest.record(
            job,
            Outcome(
                1 - len(misses) / len(truth),
                predictions=[predicted.tolist()],
                losses=losses.tolist(),
            ),
        )
    return contest.verdict().config != written


def test_a_challenger_needs_a_clear_lead_on_fresh_folds():
    few = range(10)
    assert final_between(20, (range(30), 1), (few, 1))
    assert not final_between(20, (range(5, 17), 1), (few, 1))
    assert final_between(100, (few, 1), (few, 0.93))
    assert not final_between(100, (few, 1), (few, 0.999))
    assert not final_between(100, (few, 1), (range(40), 0.5))
    assert not final_between(100, (few, 1), (few, 0.93), written=config(cost=30))
    assert final_between(100, (few, 1), (few, 0.8), written=config(cost=30))


@pytest.fixture
def noisy(tmp_path):
    return write_corpus(tmp_path / "corpus/en", invent(each=15, signal=0.4))


def test_the_papers_protocol_has_nothing_of_ours(noisy):
    printed = run(*SEARCH, "--protocol", "paper", "--max-trials", 45, "--trait", "variety").stdout
    trials = journal()
    assert len(trials) == 45
    assert not any(one.get("pruned") for one in trials) and not journal("final") + journal(
        "committee"
    )
    assert all(
        PAPER_SPACE.nearest(config(**one["config"])) == config(**one["config"]) for one in trials
    )
    best = max(one["score"] for one in trials)
    winner = tomllib.loads(Path("c.toml").read_text())["en"]["variety"]
    assert winner in [one["config"] for one in trials if one["score"] == best]
    assert (winner["committee"], winner["calibrate"]) == ([], False)
    assert "min_authors = 1" in printed


def test_the_default_goes_first_and_extras_are_marked(noisy):
    run(*SEARCH, "--max-trials", 50, "--trait", "variety", "--score", "macro-f1")
    trials = journal()
    assert trials[0]["config"] == Config().plain.table()
    assert len(trials) == 50
    assert any(one.get("pruned") for one in trials)
    assert Config().table() in [one["config"] for one in journal("final")]
    assert len({len(one["config"]["committee"]) for one in journal("final")}) > 1


@pytest.mark.parametrize(
    "tokenizers", ['["word1", "char2"]', '[["word1"], ["char2"], ["char2", "word1"]]']
)
def test_nothing_outside_the_space_is_tried(noisy, tokenizers):
    pinned = {
        key: value
        for key, value in Config().table().items()
        if key not in ("tokenizers", "cost", "committee")
    }
    lines = [f"{key} = {json.dumps(value)}" for key, value in pinned.items()]
    Path("s.toml").write_text(
        "\n".join([*lines, f"tokenizers = {tokenizers}", "cost = [0.01, 50]"])
    )
    run(*SEARCH, "--space", "s.toml", "--trait", "gender")
    tried = [(*one["config"]["tokenizers"], one["config"]["cost"]) for one in journal()]
    sets = [("word1",), ("char2",), ("word1", "char2")]
    assert Counter(tried) == Counter((*one, cost) for one in sets for cost in (0.01, 50))
    assert tomllib.loads(Path("c.toml").read_text())["en"]["gender"]["cost"] in (0.01, 50)
    assert not any(one["config"]["committee"] for one in journal(None))


def test_only_the_searched_tables_are_replaced(corpus):
    Path("c.toml").write_text(
        '# mine\nurls = "keep"\n[en.gender]\ncost = 7 # tuned\n[es.gender]\ncost = 8\n'
    )
    run(*SEARCH, "--max-trials", 1, "--trait", "variety")
    tables = written()
    kept = {
        ("en", "gender"): config(urls="keep", cost=7),
        ("es", "gender"): config(urls="keep", cost=8),
    }
    assert tables == kept | {("en", "variety"): config(urls="keep")}
    assert "cost = 7 # tuned" in Path("c.toml").read_text()


def test_resuming_scores_nothing_twice(noisy):
    first = run(*SEARCH, "--max-trials", 12).stdout
    whole = Path("c.trials.jsonl").read_bytes()
    assert run(*SEARCH, "--max-trials", 12).stdout == first
    assert Path("c.trials.jsonl").read_bytes() == whole

    kept = b"".join(whole.splitlines(keepends=True)[:9])
    Path("c.trials.jsonl").write_bytes(whole[: len(kept) + 30])
    resumed = run(*SEARCH, "--max-trials", 12)
    assert (resumed.stdout, "torn" in resumed.stderr) == (first, True)
    assert Path("c.trials.jsonl").read_bytes().startswith(kept)
    assert len(journal(None)) == len(whole.splitlines())


@pytest.mark.parametrize(
    ("cause", "options"),
    [
        ("other data", []),
        ("other folds", ["--folds", 2]),
        ("other folds", ["--seed", 1]),
        ("another metric", ["--score", "macro-f1"]),
        ("another format", []),
    ],
)
def test_trials_of_another_setup_are_not_used(corpus, cause, options):
    run(*SEARCH, "--max-trials", 1)
    if cause == "other data":
        write_corpus(corpus, invent(seed=1))
    if cause == "another format":
        Path("c.trials.jsonl").write_text(
            "".join(json.dumps(one | {"format": 99}) + "\n" for one in journal())
        )
    assert f"2 en trial(s) made with {cause}" in run(*SEARCH, "--max-trials", 1, *options).stderr
    assert len(journal()) == 4


def test_failed_trials_are_recorded_and_the_search_goes_on(corpus):
    Path("s.toml").write_text("min_authors = [500, 1]")
    run(*SEARCH, "--space", "s.toml", "--max-trials", 8)
    assert all("No terms" in one["error"] for one in journal() if one["score"] is None)
    assert {one["config"]["min_authors"] for one in journal() if one["score"] is None} == {500}
    assert {one.min_authors for one in written().values()} == {1}
    Path("s.toml").write_text("min_authors = 500")
    assert (
        "all 3 trials failed. No terms"
        in run(*SEARCH, "--space", "s.toml", "--max-trials", 3, code=1).stderr
    )


def test_a_rare_class_gets_a_warning(tmp_path):
    write_corpus(tmp_path / "corpus/en", [*invent(), (["text"], ["male", "fiji"])])
    assert "class 'fiji' has 1 author(s)" in run(*SEARCH, "--max-trials", 2).stderr
    assert all(one["score"] > 0.8 for one in journal()[:2])


def test_a_class_too_rare_to_be_drawn_still_takes_part(tmp_path):
    write_corpus(tmp_path / "corpus/en", [*invent([("male",)], each=20), (["text"], ["female"])])
    assert (
        "class 'female' has 1 author(s)"
        in run(*SEARCH, "--max-trials", 1, "--fraction", 0.1).stderr
    )


def test_a_trial_that_the_machine_failed_runs_again(corpus):
    run(*SEARCH, "--max-trials", 1, "--trait", "gender")
    Path("c.trials.jsonl").write_text(json.dumps(journal()[0] | {"score": None, "retry": True}))
    run(*SEARCH, "--max-trials", 1, "--trait", "gender")
    assert [one["score"] for one in journal()] == [None, 1]


MINE = '# mine\nurls = "remove"\nusers = "remove"  # privacy\n\n[en.gender]\ncost = 30  # tuned by hand\n'


@pytest.mark.parametrize(
    ("trials", "reason"),
    [(1, "no challenger was compared with"), (6, "no challenger clearly beat")],
)
def test_what_the_file_says_stands(tmp_path, trials, reason):
    write_corpus(tmp_path / "corpus/en", invent(each=15, signal=0.9))
    Path("c.toml").write_text(MINE)
    printed = run(*SEARCH, "--max-trials", trials, "--trait", "gender").stdout
    assert Path("c.toml").read_text() == MINE
    assert f"{reason} the file's settings" in printed
    assert "Replaced" not in printed


def test_what_is_clearly_beaten_or_outside_the_space_is_replaced_and_printed(noisy):
    Path("c.toml").write_text('[en.variety]\ntokenizers = ["word3"]  # a poor choice\n')
    printed = run(*SEARCH, "--max-trials", 2, "--trait", "variety").stdout
    assert ": beat the file's settings in accuracy" in printed
    assert 'Replaced in c.toml:\n  [en.variety] tokenizers = ["word3"] is now [' in printed
    winner = Path("c.toml").read_text()
    run(*SEARCH, "--max-trials", 1, "--trait", "variety")
    assert Path("c.toml").read_text() == winner
    Path("s.toml").write_text('urls = "keep"')
    assert (
        'urls = "group" is now "keep"'
        in run(*SEARCH, "--max-trials", 1, "--trait", "variety", "--space", "s.toml").stdout
    )


def test_the_summary_has_only_the_validation_which_is_the_models_own(noisy):
    printed = run(*SEARCH, "--max-trials", 12, "--trait", "gender", "--fraction", 0.6).stdout
    data = read(noisy)
    sample = Sample.split(data, ["gender"], 0.6, 3, "accuracy", 0)
    known, unseen = sample.targets["gender"].values, sample.held_out_targets["gender"].values
    winner, default = (
        MicroTC(**one.table()).fit(sample.texts, known).score(sample.held_out_texts, unseen)
        for one in (written()["en", "gender"], Config())
    )
    assert re.search(
        rf"en +gender +12 +36 +{winner:.4f} +0.\d+-[.\d]+ +{default:.4f} +0.5000\n", printed
    )
    assert len(re.findall(r"[01]\.\d{4}", printed)) == 5
    assert "Best trials" in printed
    before = Path("c.trials.jsonl").read_bytes()
    assert (
        run(*SEARCH, "--max-trials", 12, "--trait", "gender", "--fraction", 0.6).stdout == printed
    )
    assert Path("c.trials.jsonl").read_bytes() == before


@pytest.mark.parametrize("metric", ["macro-recall", "macro-f1"])
def test_a_macro_score_chooses_the_prior(metric):
    write_table("t.csv", *talkers({"female": 60, "male": 540}, signal=0.08))
    Path("s.toml").write_text('committee = []\ntokenizers = ["word1"]\ncost = [1, 3]')
    run(
        "search",
        "-i",
        "t.csv",
        "-o",
        "c.toml",
        "--score",
        metric,
        "--max-trials",
        2,
        "--space",
        "s.toml",
        "--jobs",
        1,
    )
    assert journal()[0]["score"] > 0.5
    assert {one["config"]["prior"] for one in journal("final")} == {"training", "equal"}
    assert metric == "macro-f1" or written()["und", "gender"].prior == "equal"


@pytest.mark.parametrize(
    ("space", "allowed"),
    [
        (
            'committee = ["svm char2", "votes word2"]',
            lambda one: set(one["committee"]) <= {"svm char2", "votes word2"},
        ),
        (
            'committee = [["svm char2"], ["bayes word1"]]',
            lambda one: one["committee"] in (["svm char2"], ["bayes word1"]),
        ),
        ("calibrate = false", lambda one: not one["calibrate"] and not one["committee"]),
        ('prior = "equal"', lambda one: one["prior"] == "equal"),
    ],
)
def test_a_space_also_pins_the_whole_model(noisy, space, allowed):
    Path("s.toml").write_text(space)
    run(*SEARCH, "--space", "s.toml", "--max-trials", 8, "--trait", "variety")
    assert all(
        map(
            allowed,
            [written()["en", "variety"].table(), *(one["config"] for one in journal("final"))],
        )
    )


def test_a_config_given_as_a_space_points_to_cv(corpus):
    assert (
        "microtc cv -c"
        in run(*SEARCH, "--max-trials", 1, "--space", CONFIGS / "paper-entropy.toml").stderr
    )
    assert (
        "microtc cv -c"
        not in run(*SEARCH, "--max-trials", 1, "--space", CONFIGS / "paper-space.toml").stderr
    )
    Path("s.toml").write_text(MINE)
    assert "microtc cv -c s.toml" in run(*SEARCH, "--space", "s.toml", code=1).stderr


@pytest.mark.parametrize(
    "option",
    ["--time-budget=soon", "--time-budget=0", "--fraction=nan", "--fraction=0", "--folds=1"],
)
def test_bad_usage(corpus, option):
    assert option.split("=")[0] in run(*SEARCH, option, code=2).stderr

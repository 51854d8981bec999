import json
import random
import tomllib
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from corpora import invent, run, write_corpus

from microtc_cli.data import Dataset
from microtc_cli.formats.configfile import ConfigFile, read_toml
from microtc_cli.model import svm
from microtc_cli.model.classifier import Profiler
from microtc_cli.model.config import Config
from microtc_cli.model.fit import fit
from microtc_cli.search.contest import Contest
from microtc_cli.search.sample import Sample
from microtc_cli.search.space import DEFAULT_SPACE, PAPER_SPACE, Space
from microtc_cli.search.strategy import Strategy
from microtc_cli.search.trial import Job, Outcome, Scorer, Stage

CONFIGS = Path(__file__).parent.parent / "configs"
SEARCH = ["search", "-i", "corpus", "-o", "c.toml", "--jobs", "1"]


def config(**table):
    return Config().updated(table, "test")


def sample_of(authors, fraction=1):
    labels = {trait: [own[column] for _, own in authors] for column, trait in enumerate(["gender", "variety"])}
    return Sample.split(
        Dataset("en", [], [tuple(texts) for texts, _ in authors], labels), list(labels), fraction, 3, "accuracy", 0
    )


def journal():
    return [json.loads(line) for line in Path("c.trials.jsonl").read_text().splitlines()]


def climb(strategy, score):
    asked = []
    while configs := strategy.ask():
        asked += configs
        for one in configs:
            strategy.tell(one, score(one))
    return asked


def test_the_shipped_space_is_the_papers():
    assert Space({}).updated(read_toml(CONFIGS / "paper-space.toml"), "") == PAPER_SPACE
    assert PAPER_SPACE.size == 3**5 * 2**4 * (2**11 - 1) * 7
    entropy = ConfigFile.read(CONFIGS / "paper-entropy.toml").common
    assert PAPER_SPACE.nearest(entropy) == entropy
    assert len(list(PAPER_SPACE.neighbours(entropy))) == 5 * 2 + 4 + 11 + 6
    assert DEFAULT_SPACE.nearest(Config()) == Config()


def test_climbing_finds_the_peak_and_asks_nothing_twice():
    peak = PAPER_SPACE.draw(random.Random(99))

    def closeness(one):
        alike = sum(one.get(key) == peak.get(key) for key in PAPER_SPACE.choices)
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
        assert set(Counter(zip(folds, *(own.values for own in sample.targets.values()), strict=True)).values()) == {2}
    assert len({tuple(folds) for folds in sample.folds}) == len(sample.folds) > 2


@pytest.mark.parametrize("min_authors", [1, 3])
@pytest.mark.parametrize("weighting", ["freq", "tfidf", "entropy+3", "blend+2"])
def test_a_fold_equals_training_on_the_other_folds_alone(monkeypatch, weighting, min_authors):
    monkeypatch.setattr(svm, "liblinear", partial(svm.descend, tolerance=svm.TOLERANCE))
    authors = invent(each=30, signal=0.3)
    authors[:3] = [([], authors[0][1]), authors[3], (["word " * 300], authors[0][1])]
    sample = sample_of(sorted(authors, key=lambda author: sorted(author[0])))
    chosen = config(tokenizers=["word1", "word3", "char4"], weighting=weighting, min_authors=min_authors, cost=1)
    scorer = Scorer(sample, 10**8)
    for trait in sample.targets:
        fast = scorer.decide(Job(trait, chosen), scorer.counts(chosen), 0, 1)
        train, test = np.flatnonzero(sample.folds[0] != 1), np.flatnonzero(sample.folds[0] == 1)
        labels = {trait: sample.targets[trait].values[train].astype(str).tolist()}
        profiler = Profiler(fit([sample.texts[row] for row in train], labels, {trait: chosen}))
        slow = np.array([one[trait] for one in profiler.decide(sample.texts[row] for row in test)])
        assert fast == pytest.approx(slow, abs=1e-3)


def test_the_cache_never_changes_a_score():
    sample = sample_of(invent(each=8, signal=0.3))
    jobs = [Job(trait, one) for one in DEFAULT_SPACE.neighbours(Config()) for trait in sample.targets]
    jobs += [Job("gender", Config(), Stage.RESCORE)]
    scorers = [Scorer(sample, size) for size in (0, 200_000, 10**9)]
    none, small, large = ([replace(scorer.score(job), seconds=0) for job in jobs] for scorer in scorers)
    assert none == small == large
    assert len({outcome.score for outcome in none} - {None}) > 5


@pytest.mark.parametrize("weighting", ["entropy+0", "entropy+10", "blend+2"])
def test_shuffled_labels_score_at_chance(weighting):
    texts, labels = zip(*invent(each=60), strict=True)
    job = Job("gender", config(weighting=weighting, min_authors=1, tokenizers=["word2", "word3", "char7"]))
    assert Scorer(sample_of(list(zip(texts, labels, strict=True))), 0).score(job).score > 0.95
    shuffled = list(zip(texts, random.Random(0).sample(labels, len(labels)), strict=True))
    assert Scorer(sample_of(shuffled), 0).score(job).score == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize(("default_misses", "wins"), [(range(5, 17), False), (range(30), True)])
def test_a_challenger_needs_a_clear_lead_on_fresh_folds(default_misses, wins):
    sample = sample_of(invent(each=20))
    contest = Contest(sample, "gender", Strategy(DEFAULT_SPACE, 2, 0, 2, Config()), Config())
    for score in (0.7, 0.9):
        [job] = contest.next_round()
        contest.record(job, Outcome(score, first_fold=score))
    for rescore, misses in zip(contest.rescoring(), [default_misses, range(10)], strict=True):
        predicted = sample.targets["gender"].values ^ np.isin(np.arange(120), misses)
        contest.record(rescore, Outcome(1 - len(misses) / 120, predictions=[predicted.tolist()]))
    assert contest.winner().config == (job.config if wins else Config())


@pytest.fixture
def noisy(tmp_path):
    return write_corpus(tmp_path / "corpus/en", invent(each=15, signal=0.4))


def test_the_papers_protocol_has_nothing_of_ours(noisy):
    printed = run(*SEARCH, "--protocol", "paper", "--max-trials", 45, "--trait", "variety").stdout
    trials = journal()
    assert len(trials) == 45
    assert not any(one.get("pruned") or one.get("rescored") for one in trials)
    assert all(PAPER_SPACE.nearest(config(**one["config"])) == config(**one["config"]) for one in trials)
    best = max(one["score"] for one in trials)
    winner = tomllib.loads(Path("c.toml").read_text())["en"]["variety"]
    assert winner in [one["config"] for one in trials if one["score"] == best]
    assert f"{best:.4f}" in printed
    assert "min_authors = 1" in printed


def test_the_default_goes_first_and_extras_are_marked(noisy):
    run(*SEARCH, "--max-trials", 50, "--trait", "variety", "--score", "macro-f1")
    trials = journal()
    assert trials[0]["config"] == Config().table()
    assert sum(not one.get("rescored") for one in trials) == 50
    assert any(one.get("pruned") for one in trials)
    assert any(one.get("rescored") for one in trials)


@pytest.mark.parametrize("tokenizers", ['["word1", "char2"]', '[["word1"], ["char2"], ["char2", "word1"]]'])
def test_nothing_outside_the_space_is_tried(noisy, tokenizers):
    pinned = {key: value for key, value in Config().table().items() if key not in ("tokenizers", "cost")}
    lines = [f"{key} = {json.dumps(value)}" for key, value in pinned.items()]
    Path("s.toml").write_text("\n".join([*lines, f"tokenizers = {tokenizers}", "cost = [0.01, 50]"]))
    run(*SEARCH, "--space", "s.toml", "--trait", "gender")
    tried = [(*one["config"]["tokenizers"], one["config"]["cost"]) for one in journal() if not one.get("rescored")]
    sets = [("word1",), ("char2",), ("word1", "char2")]
    assert Counter(tried) == Counter((*one, cost) for one in sets for cost in (0.01, 50))
    assert tomllib.loads(Path("c.toml").read_text())["en"]["gender"]["cost"] in (0.01, 50)


def test_only_the_searched_tables_are_replaced(corpus):
    Path("c.toml").write_text('# mine\nurls = "keep"\n[en.gender]\ncost = 7 # tuned\n[es.gender]\ncost = 8\n')
    run(*SEARCH, "--max-trials", 1, "--trait", "variety")
    tables = ConfigFile.read(Path("c.toml")).tables
    kept = {("en", "gender"): config(urls="keep", cost=7), ("es", "gender"): config(urls="keep", cost=8)}
    assert tables == kept | {("en", "variety"): Config()}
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
    assert len(journal()) == len(whole.splitlines())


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
        Path("c.trials.jsonl").write_text("".join(json.dumps(one | {"format": 99}) + "\n" for one in journal()))
    assert f"2 en trial(s) made with {cause}" in run(*SEARCH, "--max-trials", 1, *options).stderr
    assert len(journal()) == 4


def test_failed_trials_are_recorded_and_the_search_goes_on(corpus):
    Path("s.toml").write_text("min_authors = [500, 1]")
    run(*SEARCH, "--space", "s.toml", "--max-trials", 8)
    assert all("No terms" in one["error"] for one in journal() if one["score"] is None)
    assert {one["config"]["min_authors"] for one in journal() if one["score"] is None} == {500}
    assert {one.min_authors for one in ConfigFile.read(Path("c.toml")).tables.values()} == {1}
    Path("s.toml").write_text("min_authors = 500")
    assert "all 3 trials failed. No terms" in run(*SEARCH, "--space", "s.toml", "--max-trials", 3, code=1).stderr


def test_a_rare_class_gets_a_warning(tmp_path):
    write_corpus(tmp_path / "corpus/en", [*invent(), (["text"], ["male", "fiji"])])
    assert "class 'fiji' has 1 author(s)" in run(*SEARCH, "--max-trials", 2).stderr
    assert all(one["score"] > 0.8 for one in journal()[:2])


def test_a_class_too_rare_to_be_drawn_still_takes_part(tmp_path):
    write_corpus(tmp_path / "corpus/en", [*invent([("male",)], each=20), (["text"], ["female"])])
    assert "class 'female' has 1 author(s)" in run(*SEARCH, "--max-trials", 1, "--fraction", 0.1).stderr


def test_a_trial_that_the_machine_failed_runs_again(corpus):
    run(*SEARCH, "--max-trials", 1, "--trait", "gender")
    Path("c.trials.jsonl").write_text(json.dumps(journal()[0] | {"score": None, "retry": True}))
    run(*SEARCH, "--max-trials", 1, "--trait", "gender")
    assert [one["score"] for one in journal()] == [None, 1]


def test_a_spent_budget_still_gives_everyone_a_turn(corpus):
    write_corpus(corpus.with_name("es"), lang="es")
    run(*SEARCH, "--time-budget", "0.001s")
    assert len(journal()) == len(ConfigFile.read(Path("c.toml")).tables) == 4


@pytest.mark.parametrize(
    "option", ["--time-budget=soon", "--time-budget=0", "--fraction=nan", "--fraction=0", "--folds=1"]
)
def test_bad_usage(corpus, option):
    assert option.split("=")[0] in run(*SEARCH, option, code=2).stderr

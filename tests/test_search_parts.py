"""The parts of a search that train nothing: its space, strategy, split, winner and budget."""

import math
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.corpora import invent, talkers, write_table
from support.searches import make_config, sample_of

from microtc_cli import read
from microtc_cli.model.config import Config
from microtc_cli.model.configfile import ConfigFile, read_toml
from microtc_cli.tuning.budget import parse_duration
from microtc_cli.tuning.contest import open_contest
from microtc_cli.tuning.finalists import candidates
from microtc_cli.tuning.jobs import Outcome
from microtc_cli.tuning.journal import open_journal
from microtc_cli.tuning.sample import Sample
from microtc_cli.tuning.space import DEFAULT_SPACE, PAPER_SPACE, Space
from microtc_cli.tuning.strategy import Strategy
from microtc_cli.tuning.winner import Finals, pick_winner

CONFIGS = Path(__file__).parent.parent / "configs"

# In the paper's space: 2 other handlings of 5 kinds of item, 4 switches, 11 tokenizers, and 6 other
# weightings.
N_NEIGHBOURS = 5 * 2 + 4 + 11 + 6
N_SAMPLES = 32
PEAK = PAPER_SPACE.draw(random.Random(99))


def test_the_shipped_space_is_the_papers():
    shipped = Space().updated(read_toml(CONFIGS / "paper-space.toml"), "test")
    assert shipped.choices == PAPER_SPACE.choices
    assert shipped.pools == PAPER_SPACE.pools


def test_the_papers_space_has_every_combination():
    assert PAPER_SPACE.size == 3**5 * 2**4 * (2**11 - 1) * 7


def test_the_papers_config_lies_in_its_space_and_has_every_neighbour():
    config = ConfigFile.read(CONFIGS / "paper-entropy.toml").config(("en", "gender"))
    assert PAPER_SPACE.nearest(config) == config
    assert len(list(PAPER_SPACE.neighbours(config))) == N_NEIGHBOURS


def test_the_default_lies_in_the_default_space():
    assert DEFAULT_SPACE.nearest(Config()) == Config()


def closeness_to_peak(config):
    """Score a main SVM by how many settings and tokenizers it has in common with `PEAK`."""
    same_settings = sum(config.get(key) == PEAK.get(key) for key in PAPER_SPACE.main_svm_choices)
    other_tokenizers = set(config.tokenizers) ^ set(PEAK.tokenizers)
    return same_settings - len(other_tokenizers)


def paper_strategy(**options):
    return Strategy(PAPER_SPACE, samples=N_SAMPLES, seed=0, **options)


def play(strategy, score=closeness_to_peak):
    """Answer a strategy until it ends, and return all that it asked, in order."""
    asked = []
    while configs := strategy.ask():
        asked += configs
        for config in configs:
            strategy.tell(config, score(config))
    return asked


def test_climbing_finds_the_peak():
    strategy = paper_strategy()
    play(strategy)
    assert strategy.ranked()[0] == PEAK


def test_nothing_is_asked_twice():
    asked = play(paper_strategy())
    assert len(asked) == len(set(asked))


def test_the_climb_starts_from_the_best_random_config():
    asked = play(paper_strategy())
    best_drawn = max(asked[:N_SAMPLES], key=closeness_to_peak)
    first_climb = asked[N_SAMPLES : N_SAMPLES + N_NEIGHBOURS]
    assert set(first_climb) == set(PAPER_SPACE.neighbours(best_drawn))


def test_a_limit_only_cuts_the_same_search_short():
    assert play(paper_strategy(max_trials=45)) == play(paper_strategy())[:45]


def test_the_climb_stops_when_no_neighbour_is_better():
    asked = play(paper_strategy(), score=lambda config: 0.5)
    assert len(asked) == N_SAMPLES + N_NEIGHBOURS


def test_retried_configs_follow_the_first_and_precede_the_random_ones():
    first, *retried = list(PAPER_SPACE.neighbours(PEAK))[:4]
    asked = play(paper_strategy(first=first, retried=retried))
    assert asked[:4] == [first, *retried]


@pytest.fixture(scope="module")
def sample():
    """30% of 120 authors, who have 6 combinations of labels."""
    return sample_of(invent(each=20), fraction=0.3)


def test_the_fraction_is_searched_on_and_the_rest_is_held_out(sample):
    assert len(sample.texts) == 36
    assert len(sample.held_out_texts) == 84
    assert set(sample.texts).isdisjoint(sample.held_out_texts)


def test_every_fold_has_the_same_mix_of_labels(sample):
    genders = sample.targets["gender"].values
    varieties = sample.targets["variety"].values
    for folds in sample.folds:
        cell_sizes = Counter(zip(folds, genders, varieties, strict=True))
        assert set(cell_sizes.values()) == {2}


def test_each_repeat_has_other_folds(sample):
    distinct = {tuple(folds) for folds in sample.folds}
    assert len(sample.folds) > 2
    assert len(distinct) == len(sample.folds)


def final_outcome(truth, misses, loss_scale, seed):
    """Invent a final that gets these authors wrong, with shuffled losses from 0 to the scale."""
    is_missed = np.isin(np.arange(len(truth)), misses)
    predictions = truth ^ is_missed
    ranks = np.random.default_rng(seed).permutation(len(truth))
    losses = loss_scale * ranks / len(truth)
    accuracy = 1 - len(misses) / len(truth)
    return Outcome(accuracy, predictions=[predictions.tolist()], losses=losses.tolist())


def challenger_wins(n_authors, incumbent, incumbent_misses, challenger_misses, loss_ratio=1.0):
    """Tell whether the incumbent loses to its own main SVM with another committee."""
    truth = np.repeat([0, 1], n_authors // 2)
    challenger = incumbent.updated({"committee": ["svm word1"]}, "test")
    outcomes = {
        incumbent: final_outcome(truth, incumbent_misses, loss_scale=1.0, seed=0),
        challenger: final_outcome(truth, challenger_misses, loss_scale=loss_ratio, seed=1),
    }
    finals = Finals(outcomes, incumbent, default=Config(), truth=truth, metric="accuracy", seed=0)
    return pick_winner(finals).config == challenger


TEN_AUTHORS = range(10)


def test_a_clearly_higher_score_wins():
    assert challenger_wins(120, Config(), range(30), TEN_AUTHORS)


def test_a_slightly_higher_score_does_not_win():
    assert not challenger_wins(120, Config(), range(5, 17), TEN_AUTHORS)


def test_a_lower_loss_beats_the_default():
    assert challenger_wins(600, Config(), TEN_AUTHORS, TEN_AUTHORS, loss_ratio=0.93)


def test_a_negligibly_lower_loss_does_not_win():
    assert not challenger_wins(600, Config(), TEN_AUTHORS, TEN_AUTHORS, loss_ratio=0.999)


def test_a_lower_loss_does_not_win_on_few_authors():
    assert not challenger_wins(120, Config(), TEN_AUTHORS, TEN_AUTHORS, loss_ratio=0.5)


def test_a_lower_loss_does_not_make_up_for_a_clearly_lower_score():
    assert not challenger_wins(600, Config(), TEN_AUTHORS, range(40), loss_ratio=0.5)


def test_the_users_config_falls_only_to_a_clearly_lower_loss():
    users_config = make_config(cost=30)
    assert not challenger_wins(600, users_config, TEN_AUTHORS, TEN_AUTHORS, loss_ratio=0.93)
    assert challenger_wins(600, users_config, TEN_AUTHORS, TEN_AUTHORS, loss_ratio=0.8)


@pytest.mark.parametrize("machine_to_blame", [False, True])
def test_a_failed_incumbent_stays_only_if_the_machine_may_be_to_blame(machine_to_blame):
    truth = np.repeat([0, 1], 60)
    incumbent = replace(Config(), min_authors=500)
    outcomes = {
        incumbent: Outcome(None, error="It failed.", retry=machine_to_blame),
        Config(): final_outcome(truth, TEN_AUTHORS, loss_scale=1.0, seed=0),
    }
    finals = Finals(outcomes, incumbent, default=Config(), truth=truth, metric="accuracy", seed=0)
    expected = incumbent if machine_to_blame else Config()
    assert pick_winner(finals).config == expected


@pytest.mark.parametrize(
    ("duration", "seconds"),
    [(None, math.inf), (90, 90), ("0.5s", 0.5), ("10m", 600), ("1h30m", 5400)],
)
def test_a_duration_is_read_in_seconds(duration, seconds):
    assert parse_duration(duration) == seconds


@pytest.mark.parametrize("duration", ["1h30", "0", "ten", "-5m"])
def test_an_unclear_duration_is_refused(duration):
    with pytest.raises(ValueError, match="Write it as"):
        parse_duration(duration)


def encoders_among_candidates(space_table, written=None):
    space = DEFAULT_SPACE.updated(space_table, "test")
    sample = Sample.split(talking_corpus(), ["gender"], 0.8, 3, "accuracy", 0)
    with open_journal(None) as journal:
        contest = open_contest(
            sample,
            "gender",
            written or Config(),
            space=space,
            journal=journal,
            samples=2,
            max_trials=2,
        )
    return {config.encoder for config in candidates(contest)}


def talking_corpus():
    return read(write_table("talkers.csv", *talkers({"a": 20, "b": 20}, posts=2)))


@pytest.mark.parametrize(
    ("space_table", "encoders"),
    [
        pytest.param({}, {"", "wordllama"}, id="by default"),
        pytest.param({"encoder": ""}, {""}, id="ruled out"),
        pytest.param({"weighting": "idf"}, {""}, id="one SVM"),
    ],
)
def test_static_vectors_are_tried_where_the_space_allows_them(space_table, encoders):
    assert encoders_among_candidates(space_table) == encoders


def test_the_files_own_encoder_is_never_swapped():
    assert encoders_among_candidates({}, Config(encoder="mine")) == {"mine"}

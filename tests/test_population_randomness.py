"""Telling a random sample of invented authors from one that was picked."""

import numpy as np
import pytest

from microtc_cli.evaluation.population.randomness import find_departure

N_AUTHORS = 600


@pytest.fixture(scope="module")
def properties():
    generator = np.random.default_rng(0)
    return {
        "position": np.arange(N_AUTHORS, dtype=float),
        "length": generator.pareto(0.8, N_AUTHORS),
        "rare": (generator.random(N_AUTHORS) < 0.01).astype(float),
        "probability": generator.beta(0.2, 2, N_AUTHORS),
        "constant": np.ones(N_AUTHORS),
    }


def unweighted_departure(properties, sample):
    return find_departure(properties, sample, np.ones(len(sample)))


@pytest.mark.parametrize("n_labelled", [1, 30, 590, N_AUTHORS])
def test_random_samples_pass(properties, n_labelled):
    generator = np.random.default_rng(1)
    samples = (generator.choice(N_AUTHORS, n_labelled, replace=False) for _ in range(500))
    assert not any(unweighted_departure(properties, sample) for sample in samples)


def test_equal_parts_of_unequal_groups_pass_only_with_their_weights(properties):
    generator = np.random.default_rng(2)
    small = generator.choice(60, 50, replace=False)
    large = 60 + generator.choice(540, 50, replace=False)
    sample = np.concatenate([small, large])
    assert find_departure(properties, sample, np.repeat([60.0, 540.0], 50)) is None
    assert unweighted_departure(properties, sample).name == "position"


def test_the_first_rows_are_refused_with_both_means(properties):
    departure = unweighted_departure(properties, np.arange(30))
    assert departure.name == "position"
    assert departure.sample_mean == pytest.approx(14.5)
    assert departure.population_mean == pytest.approx(299.5)


def test_long_authors_are_refused_although_the_longest_are_missing(properties):
    sample = properties["length"].argsort()[-150:-100]
    assert unweighted_departure(properties, sample).name == "length"


def test_a_balanced_sample_of_unbalanced_classes_is_refused():
    generator = np.random.default_rng(3)
    probabilities = np.concatenate([generator.beta(4, 2, 500), generator.beta(2, 4, 4500)])
    sample = np.arange(450, 550)
    assert unweighted_departure({"probability": probabilities}, sample).name == "probability"


def test_an_empty_sample_passes(properties):
    assert unweighted_departure(properties, np.arange(0)) is None

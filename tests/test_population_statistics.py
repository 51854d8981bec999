"""Shares and means from a labelled sample, on invented populations."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from microtc_cli.evaluation.population.inputs import Population
from microtc_cli.evaluation.population.intervals import (
    difference_interval,
    expected_half_width,
    score_margin,
    student_quantile,
    wilson_interval,
)
from microtc_cli.evaluation.population.measure import measure
from microtc_cli.evaluation.population.results import Figure, GroupSize

N_AUTHORS = 2000
N_DRAWS = 400


def invent(seed=0, shares=(0.3, 0.7), n_labelled=150, skill=2.0):
    """Return a population whose classifier assumes equal shares, and everyone's true class."""
    generator = np.random.default_rng(seed)
    truth = generator.choice(len(shares), N_AUTHORS, p=shares)
    scores = generator.normal(size=(N_AUTHORS, len(shares)))
    scores[np.arange(N_AUTHORS), truth] += skill
    odds = np.exp(2 * scores)
    sample = generator.choice(N_AUTHORS, n_labelled, replace=False)
    population = Population(
        lang="en",
        trait="kind",
        classes=tuple("abcdefgh"[: len(shares)]),
        probabilities=odds / odds.sum(axis=1, keepdims=True),
        sample=sample,
        labels=truth[sample],
        weights=np.ones(n_labelled),
    )
    return population, truth


def with_skewed_numbers(population, truth):
    """Add numbers whose means are 2 in the first class, and 1 in the second."""
    generator = np.random.default_rng(population.sample)
    return replace(population, numbers=generator.exponential(2.0 - truth))


def without_classifier(population):
    return replace(population, probabilities=np.full_like(population.probabilities, 0.1))


def width(figure):
    return figure.high - figure.low


def coverage(figures, truth):
    return np.mean([figure.low <= truth <= figure.high for figure in figures if figure])


def test_wilsons_interval_is_scipys():
    expected = stats.binomtest(7, 40).proportion_ci(method="wilson")
    interval = wilson_interval(7 / 40, 40, stats.norm.ppf(0.975))
    assert [interval.low, interval.high] == pytest.approx(list(expected))


def test_a_difference_is_that_of_newcombes_example():
    quantile = stats.norm.ppf(0.975)
    first = wilson_interval(48 / 80, 80, quantile)
    second = wilson_interval(56 / 70, 70, quantile)
    difference = difference_interval(first, second, correlation=0)
    assert [difference.low, difference.high] == pytest.approx([0.0524, 0.3339], abs=1e-4)


def test_a_margin_without_skew_is_students():
    margin = score_margin(variance=4, slope=0, effective_size=16, quantile=student_quantile(16))
    assert margin == pytest.approx(stats.t.ppf(0.975, 15) / 2)


def test_the_expected_width_is_that_of_evenly_split_labels():
    population, _ = invent(n_labelled=100)
    population = replace(population, labels=np.arange(100) % 2)
    from_labels = measure(population).shares[0].from_labels
    assert width(from_labels) == pytest.approx(2 * expected_half_width(100))


def test_the_estimate_is_the_regression_estimate():
    population, _ = invent()
    predictor = population.probabilities[:, 0]
    line = stats.linregress(predictor[population.sample], population.labels == 0)
    expected = line.intercept + line.slope * predictor.mean()
    assert measure(population).shares[0].estimate.value == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("skill", [0.0, 2.0, 4.0])
@pytest.mark.parametrize(
    ("shares", "n_labelled"),
    [((0.05, 0.95), 50), ((0.3, 0.7), 150), ((0.5, 0.1, 0.1, 0.1, 0.1, 0.1), 30)],
)
def test_the_interval_of_a_share_holds(shares, n_labelled, skill):
    populations = (invent(seed, shares, n_labelled, skill)[0] for seed in range(N_DRAWS))
    figures = [measure(population).shares[0].estimate for population in populations]
    assert coverage(figures, shares[0]) >= 0.92


def test_a_good_classifier_narrows_the_interval():
    share = measure(invent()[0]).shares[0]
    assert width(share.estimate) < 0.75 * width(share.from_labels)


def test_a_classifier_that_is_mostly_wrong_is_ignored():
    share = measure(invent(skill=-2.0)[0]).shares[0]
    assert share.estimate == share.from_labels


def test_a_classifier_is_ignored_with_very_few_labels():
    share = measure(invent(n_labelled=9)[0]).shares[0]
    assert share.estimate == share.from_labels


def test_a_classifier_adds_nothing_if_everyone_is_labelled():
    population, truth = invent(n_labelled=N_AUTHORS)
    share = measure(population).shares[0]
    assert share.estimate.value == pytest.approx(np.mean(truth == 0))
    assert width(share.estimate) == pytest.approx(width(share.from_labels))


def test_without_a_classifier_the_figures_are_those_of_the_labels():
    result = measure(without_classifier(with_skewed_numbers(*invent())))
    assert result.accuracy is None
    for figure in [*result.shares, *result.means]:
        assert figure.estimate == figure.from_labels


@pytest.mark.parametrize("seed", range(10))
def test_shares_are_not_negative_and_add_to_one(seed):
    population, _ = invent(seed, shares=(0.02, 0.03, 0.25, 0.7), n_labelled=30)
    values = [share.estimate.value for share in measure(population).shares]
    assert min(values) >= 0
    assert sum(values) == pytest.approx(1)


def test_weights_count_in_the_share_and_in_the_accuracy():
    population, truth = invent()
    weights = np.where(population.sample < 500, 1.0, 9.0)
    is_right = population.probabilities.argmax(axis=1) == truth
    result = measure(replace(population, weights=weights))
    expected_share = np.average(population.labels == 0, weights=weights)
    expected_accuracy = np.average(is_right[population.sample], weights=weights)
    assert result.shares[0].from_labels.value == pytest.approx(expected_share)
    assert result.accuracy.value == pytest.approx(expected_accuracy)


def test_a_group_without_labels_has_no_figures_and_no_differences():
    population = with_skewed_numbers(*invent())
    unlabelled = np.setdiff1d(np.arange(N_AUTHORS), population.sample)
    result = measure(replace(population, groups={"in": population.sample, "out": unlabelled}))
    assert result.group_sizes["out"] == GroupSize(authors=N_AUTHORS - 150, labelled=0)
    assert result.shares[-1].estimate is None
    assert result.means[-1].estimate is None
    assert result.share_differences == []


def test_a_population_without_labels_has_no_figures():
    result = measure(with_skewed_numbers(*invent(n_labelled=0)))
    assert result.accuracy is None
    assert {figure.estimate for figure in [*result.shares, *result.means]} == {None}


@pytest.mark.parametrize(("n_groups", "n_pairs"), [(2, 1), (6, 15), (7, 6)])
def test_many_groups_are_compared_only_with_their_neighbours(n_groups, n_pairs):
    groups = {str(group): np.arange(group, N_AUTHORS, n_groups) for group in range(n_groups)}
    differences = measure(replace(invent()[0], groups=groups)).share_differences
    assert len({difference.groups for difference in differences}) == n_pairs


def test_a_difference_is_the_second_group_less_the_first():
    population, truth = invent()
    groups = {"none": np.flatnonzero(truth == 1), "all": np.flatnonzero(truth == 0)}
    difference = measure(replace(population, groups=groups)).share_differences[0]
    assert difference.estimate.value == pytest.approx(1)


def test_common_authors_narrow_a_difference():
    groups = {"March": np.arange(1800), "April": np.arange(200, N_AUTHORS)}
    result = measure(replace(invent()[0], groups=groups))
    assert width(result.share_differences[0].estimate) < width(result.shares[2].estimate)


def test_the_interval_of_a_difference_between_overlapping_groups_holds():
    groups = {"March": np.arange(1500), "April": np.arange(500, N_AUTHORS)}
    populations = (replace(invent(seed)[0], groups=groups) for seed in range(N_DRAWS))
    figures = [measure(population).share_differences[0].estimate for population in populations]
    assert coverage(figures, 0) >= 0.92


@pytest.mark.parametrize("n_labelled", [30, 200])
def test_the_intervals_of_skewed_means_and_of_their_difference_hold(n_labelled):
    draws = (invent(seed, n_labelled=n_labelled) for seed in range(N_DRAWS))
    results = [measure(with_skewed_numbers(*draw)) for draw in draws]
    differences = [pair.estimate for result in results for pair in result.mean_differences]
    assert coverage([result.means[0].estimate for result in results], 2) >= 0.92
    assert coverage(differences, -1) >= 0.92


def test_a_weak_classifier_does_not_shrink_a_difference_of_means():
    results = [measure(with_skewed_numbers(*invent(seed, skill=0.7))) for seed in range(100)]
    differences = [result.mean_differences[0].estimate.value for result in results]
    assert np.mean(differences) == pytest.approx(-1, abs=0.08)


@pytest.mark.parametrize("seed", range(5))
def test_a_useless_classifier_does_not_widen_a_difference_of_means(seed):
    population = with_skewed_numbers(*invent(seed, (0.5, 0.5), n_labelled=30, skill=0.0))
    [combined] = measure(population).mean_differences
    [labels_alone] = measure(without_classifier(population)).mean_differences
    assert width(combined.estimate) <= width(labels_alone.estimate) + 1e-12


def test_a_class_with_four_labelled_members_has_no_mean():
    population = with_skewed_numbers(*invent())
    result = measure(replace(population, labels=(np.arange(150) >= 4).astype(np.intp)))
    assert result.means[0].estimate is None
    assert result.mean_differences == []


def test_authors_without_a_number_are_left_out_of_the_means():
    population = with_skewed_numbers(*invent())
    population.numbers[::2] = np.nan
    members = population.sample[population.labels == 0]
    mean = measure(population).means[0]
    assert mean.labelled == np.isfinite(population.numbers[members]).sum()
    assert mean.from_labels.value == pytest.approx(np.nanmean(population.numbers[members]))


def test_a_constant_number_has_no_error():
    mean = measure(replace(invent()[0], numbers=np.full(N_AUTHORS, 3.0))).means[0]
    assert mean.estimate == Figure(3.0, 3.0, 3.0)


def test_a_mean_allows_for_values_that_the_sample_missed():
    population, _ = invent()
    numbers = (np.arange(N_AUTHORS) % 50 == 0).astype(float)
    numbers[population.sample] = 0
    assert measure(replace(population, numbers=numbers)).means[0].estimate.high > 0.02

"""All the figures for a population: shares, means, their differences, and the accuracy."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from microtc_cli.arrays import Floats, Indices
from microtc_cli.evaluation.population.correction import Estimate, Sample, error_correlation
from microtc_cli.evaluation.population.inputs import Population
from microtc_cli.evaluation.population.intervals import (
    difference_interval,
    limit_width,
    student_quantile,
    wilson_interval,
)
from microtc_cli.evaluation.population.means import ClassMeans
from microtc_cli.evaluation.population.results import (
    ClassFigure,
    Figure,
    GroupSize,
    MeanDifference,
    Measurement,
    ShareDifference,
)
from microtc_cli.evaluation.population.shares import estimate_shares

# Six groups or classes make 15 pairs. With more, only neighbours are compared.
MAX_FOR_ALL_PAIRS = 6

NOT_LABELLED = -1

Item = TypeVar("Item")


class Group(NamedTuple):
    """Some of a population's authors, or all of them under the name None."""

    name: str | None
    rows: Indices
    sample: Sample


class ClassEstimates(NamedTuple):
    """A share or a mean for each class of a group, with None where the labels are too few."""

    group: Group
    combined: Sequence[Estimate | None]
    from_labels: Sequence[Estimate | None]


def measure(population: Population) -> Measurement:
    """Estimate each class's share and mean, in the whole population and in each group."""
    everyone, *groups = _groups(population)
    probabilities = _informative_probabilities(population)

    n_classes = len(population.classes)
    group_shares = [_shares(group, n_classes, probabilities) for group in groups]
    shares = [_shares(everyone, n_classes, probabilities), *group_shares]
    means = []
    if population.numbers is not None:
        for group in [everyone, *groups]:
            means.append(_means(group, n_classes, probabilities, population.numbers))

    sizes = [GroupSize(len(group.rows), len(group.sample.rows)) for group in groups]
    return Measurement(
        lang=population.lang,
        trait=population.trait,
        authors=len(everyone.rows),
        labelled=len(population.sample),
        accuracy=_accuracy(everyone.sample, probabilities),
        group_sizes=dict(zip(population.groups, sizes, strict=True)),
        shares=list(_class_figures(shares, population.classes)),
        share_differences=list(_share_differences(group_shares, population.classes)),
        means=list(_class_figures(means, population.classes)),
        mean_differences=list(_mean_differences(means, population.classes)),
    )


def _groups(population: Population) -> Iterator[Group]:
    """Yield the whole population and then each group, with their labelled authors."""
    n_authors = len(population.probabilities)
    place_of_author = np.full(n_authors, NOT_LABELLED, dtype=np.intp)
    place_of_author[population.sample] = np.arange(len(population.sample))

    for name, rows in [(None, np.arange(n_authors)), *population.groups.items()]:
        labelled_rows = np.flatnonzero(place_of_author[rows] != NOT_LABELLED)
        places = place_of_author[rows[labelled_rows]]
        weights = population.weights[places]
        sample = Sample(places, labelled_rows, population.labels[places], weights / weights.sum())
        yield Group(name, rows, sample)


def _informative_probabilities(population: Population) -> Floats | None:
    """Return the probabilities, or None if they are the same for everyone."""
    probabilities = population.probabilities
    if (probabilities == probabilities[:1]).all():
        return None
    return probabilities


def _select(probabilities: Floats | None, rows: Indices) -> Floats | None:
    """Return some authors' probabilities, without a copy if they are everyone in order."""
    if probabilities is None:
        return None
    if len(rows) == len(probabilities) and (np.diff(rows) > 0).all():
        return probabilities
    return probabilities[rows]


def _accuracy(sample: Sample, probabilities: Floats | None) -> Figure | None:
    """Estimate how often the likeliest class is the true one."""
    if probabilities is None or len(sample.rows) == 0:
        return None
    is_right = probabilities[sample.rows].argmax(axis=1) == sample.labels
    accuracy = float(np.average(is_right, weights=sample.weights))
    return wilson_interval(accuracy, sample.size, student_quantile(sample.size))


def _no_estimates(group: Group, n_classes: int) -> ClassEstimates:
    """Return the estimates of a group without labelled authors."""
    blanks = [None] * n_classes
    return ClassEstimates(group, blanks, blanks)


def _shares(group: Group, n_classes: int, probabilities: Floats | None) -> ClassEstimates:
    """Estimate the classes' shares in a group."""
    if len(group.sample.rows) == 0:
        return _no_estimates(group, n_classes)
    return ClassEstimates(
        group,
        combined=estimate_shares(group.sample, n_classes, _select(probabilities, group.rows)),
        from_labels=estimate_shares(group.sample, n_classes, probabilities=None),
    )


def _means(
    group: Group, n_classes: int, probabilities: Floats | None, numbers: Floats
) -> ClassEstimates:
    """Estimate the classes' means among those of a group's authors who have a number."""
    has_number = np.isfinite(numbers[group.rows])
    group = Group(group.name, group.rows[has_number], group.sample.within(has_number))
    if len(group.sample.rows) == 0:
        return _no_estimates(group, n_classes)

    means = ClassMeans(group.sample, numbers[group.rows])
    from_labels = [means.estimate(label, probabilities=None) for label in range(n_classes)]
    if probabilities is None:
        return ClassEstimates(group, from_labels, from_labels)
    combined = [
        means.estimate(label, probabilities[group.rows, label]) for label in range(n_classes)
    ]
    return ClassEstimates(group, combined, from_labels)


def _class_figures(
    by_group: Sequence[ClassEstimates], classes: Sequence[str]
) -> Iterator[ClassFigure]:
    """Yield a figure for each group and class."""
    for group, combined, from_labels in by_group:
        n_labelled = np.bincount(group.sample.labels, minlength=len(classes))
        for label, name in enumerate(classes):
            yield ClassFigure(
                group=group.name,
                label=name,
                labelled=int(n_labelled[label]),
                estimate=_figure(combined[label]),
                from_labels=_figure(from_labels[label]),
            )


def _figure(estimate: Estimate | None) -> Figure | None:
    """Return an estimate's figure, if there is an estimate."""
    return None if estimate is None else estimate.figure


def _pairs(items: Sequence[Item]) -> Iterator[tuple[Item, Item]]:
    """Return the pairs to compare."""
    if len(items) <= MAX_FOR_ALL_PAIRS:
        return combinations(items, 2)
    return pairwise(items)


def _share_differences(
    by_group: Sequence[ClassEstimates], classes: Sequence[str]
) -> Iterator[ShareDifference]:
    """Yield each class's differences between the groups that have labelled authors."""
    measured = [shares for shares in by_group if len(shares.group.sample.rows) > 0]
    for first, second in _pairs(measured):
        names = (str(first.group.name), str(second.group.name))
        max_correlation = _max_correlation(first.group, second.group)
        for label, before, after in zip(classes, first.combined, second.combined, strict=True):
            assert before is not None
            assert after is not None
            correlation = error_correlation(first.group.sample, before, second.group.sample, after)
            correlation = min(correlation, max_correlation)
            difference = difference_interval(before.figure, after.figure, correlation)
            yield ShareDifference(label, names, difference)


def _max_correlation(first: Group, second: Group) -> float:
    """Return the correlation that two groups' overlap accounts for.

    The sample's correlation is higher if it missed the authors who are in only one of the groups,
    and those are the authors who make the difference.
    """
    n_common = int(np.isin(first.rows, second.rows).sum())
    return n_common / math.sqrt(len(first.rows) * len(second.rows))


def _mean_differences(
    by_group: Sequence[ClassEstimates], classes: Sequence[str]
) -> Iterator[MeanDifference]:
    """Yield each group's differences between the classes that have a mean."""
    for group, combined, from_labels in by_group:
        measured = [label for label, mean in enumerate(combined) if mean is not None]
        for first, second in _pairs(measured):
            difference = _mean_difference(group.sample, combined[first], combined[second])
            labels_alone = _mean_difference(group.sample, from_labels[first], from_labels[second])
            # Where the classifier cannot tell two classes apart, their corrections cancel. The
            # allowances for those corrections would still add up.
            difference = limit_width(difference, labels_alone.high - labels_alone.low)
            yield MeanDifference(group.name, (classes[first], classes[second]), difference)


def _mean_difference(sample: Sample, first: Estimate | None, second: Estimate | None) -> Figure:
    """Subtract the first class's mean from the second's, both of which must exist."""
    assert first is not None
    assert second is not None
    # An author whom the classifier puts in the wrong class pulls two means apart.
    correlation = error_correlation(sample, first, sample, second)
    return difference_interval(first.figure, second.figure, correlation)

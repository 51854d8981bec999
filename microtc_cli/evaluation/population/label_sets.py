"""The figures for a multi-label trait, in which each label is a yes/no trait of its own."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from microtc_cli.evaluation.population.inputs import Population
from microtc_cli.evaluation.population.measure import measure
from microtc_cli.evaluation.population.results import ClassFigure, Figure, Measurement


def measure_label_sets(population: Population) -> Measurement:
    """Estimate each label's share and mean. The shares need not add up to 1.

    A label's mean is compared with that of the authors who lack the label.
    """
    by_label = [measure(_yes_or_no(population, index)) for index in range(len(population.classes))]
    shares = []
    share_differences = []
    means = []
    mean_differences = []
    for label, measured in zip(population.classes, by_label, strict=True):
        shares += [share for share in measured.shares if share.label == label]
        share_differences += [gap for gap in measured.share_differences if gap.label == label]
        means += [mean for mean in measured.means if mean.label == label]
        mean_differences += measured.mean_differences

    groups = [None, *population.groups]
    return replace(
        by_label[0],
        accuracy=_mean_figure([measured.accuracy for measured in by_label if measured.accuracy]),
        shares=_group_by_group(shares, groups),
        share_differences=share_differences,
        means=_group_by_group(means, groups),
        mean_differences=mean_differences,
        multi_label=True,
    )


def _yes_or_no(population: Population, index: int) -> Population:
    """Return the population with two classes: those who lack one label, and those who have it."""
    label = population.classes[index]
    probabilities = population.probabilities[:, index]
    return replace(
        population,
        classes=(f"not {label}", label),
        probabilities=np.column_stack([1 - probabilities, probabilities]),
        labels=population.labels[:, index].astype(np.intp),
    )


def _group_by_group(
    figures: Iterable[ClassFigure], groups: Sequence[str | None]
) -> list[ClassFigure]:
    """Order figures by their group, and keep the order of the labels within it."""
    return sorted(figures, key=lambda figure: groups.index(figure.group))


def _mean_figure(figures: Sequence[Figure]) -> Figure | None:
    """Average some figures. The mean of their intervals is wide enough however they correlate."""
    if not figures:
        return None
    return Figure(
        value=fmean(figure.value for figure in figures),
        low=fmean(figure.low for figure in figures),
        high=fmean(figure.high for figure in figures),
    )

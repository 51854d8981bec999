"""The figures for a population. Their fields are the keys of `microtc shares --json`."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Figure:
    """An estimate, with the ends of its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class ClassFigure:
    """One class's share, or its mean of a number, in the whole corpus or in one group.

    Attributes:
        group: The group, or None for the whole corpus.
        label: The class.
        labelled: How many labelled authors of this group are in the class.
        estimate: The figure from the labels and the classifier together. It is None if the labelled
            authors are too few for one.
        from_labels: The figure from the labels alone, or None in the same case.
    """

    group: str | None
    label: str
    labelled: int
    estimate: Figure | None
    from_labels: Figure | None


@dataclass(frozen=True)
class ShareDifference:
    """One class's share in the second of two groups, less its share in the first."""

    label: str
    groups: tuple[str, str]
    estimate: Figure


@dataclass(frozen=True)
class MeanDifference:
    """The mean of a number in the second of two classes, less its mean in the first.

    `group` is None for the whole corpus.
    """

    group: str | None
    labels: tuple[str, str]
    estimate: Figure


class GroupSize(NamedTuple):
    """How many authors a group has, and how many of them are labelled."""

    authors: int
    labelled: int


@dataclass(frozen=True)
class Measurement:
    """All the figures for one language and trait.

    Attributes:
        lang: The language.
        trait: The trait.
        authors: The number of authors in the corpus.
        labelled: The number of them who are labelled.
        accuracy: The classifier's accuracy on the labelled authors, or None without a classifier.
        group_sizes: The size of each group.
        shares: Each class's share, first in the whole corpus and then in each group.
        share_differences: The differences between groups.
        means: Each class's mean of the number, in the same order as `shares`.
        mean_differences: The differences between classes.
        multi_label: True if each class is a label that an author has or lacks, and otherwise None.
            The accuracy is then the mean over the labels.
    """

    lang: str
    trait: str
    authors: int
    labelled: int
    accuracy: Figure | None
    group_sizes: dict[str, GroupSize]
    shares: list[ClassFigure]
    share_differences: list[ShareDifference]
    means: list[ClassFigure]
    mean_differences: list[MeanDifference]
    multi_label: bool | None = None

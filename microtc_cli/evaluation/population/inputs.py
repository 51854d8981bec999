"""What is known of a population: a classifier's view of everyone, and the labels of a sample."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from microtc_cli.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Population:
    """All the authors of one language, for one trait.

    Attributes:
        lang: The language.
        trait: The trait.
        classes: The names of the classes.
        probabilities: The classifier's probabilities, shape (n_authors, n_classes). They need not
            be calibrated or good, but must owe nothing to an author's own label. They are the same
            for everyone if there is no classifier.
        sample: The rows of the labelled authors, shape (n_labelled,).
        labels: Their classes, as indices into `classes`. A multi-label trait has an indicator
            matrix, shape (n_labelled, n_classes), and its probabilities need not add up to 1.
        weights: How many authors each labelled one stands for. These differ where groups of
            different sizes got equal parts of the sample.
        groups: The rows of each group to report, in the order to report them. An author may be in
            several groups, as one who posted in two months is.
        numbers: Each author's value of a number whose mean is wanted in each class, with NaN where
            it is missing. None if no mean is wanted.
    """

    lang: str
    trait: str
    classes: tuple[str, ...]
    probabilities: Floats
    sample: Indices
    labels: NDArray[Any]
    weights: Floats
    groups: Mapping[str, Indices] = field(default_factory=dict)
    numbers: Floats | None = None

"""A sheet of labels, matched to the authors of a corpus and checked for being a random sample."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from microtc_cli.api.inputs import as_location
from microtc_cli.api.unlabelled import LENGTH, users_column
from microtc_cli.arrays import Floats, Indices, Mask
from microtc_cli.data import Dataset, LabelSet, Task, rows_by, stratum_of
from microtc_cli.editions import plain_label
from microtc_cli.errors import DataError, abridged, itemise, warn
from microtc_cli.evaluation.population.randomness import Departure, find_departure
from microtc_cli.formats.label_lists import parse_label_sets
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.sheets import read_sheet, sheet_design

# A sheet that does not name its strata is weighed by the groups to report, if each has so many
# labelled authors. That does a plain random sample no harm, and mends one with equal parts.
_MIN_LABELLED_IN_STRATUM = 5

_POSITION = "position in the corpus"


class TraitSample(NamedTuple):
    """The labelled authors of one language and trait.

    Attributes:
        rows: Their rows among the authors of that language.
        labels: Their classes, as the sheet spells them. A multi-label trait has LabelSets.
        weights: How many authors each stands for, scaled to a mean of 1.
    """

    rows: Indices
    labels: list[str]
    weights: Floats

    @property
    def is_multi_label(self) -> bool:
        """Whether each author has a set of labels."""
        return isinstance(self.labels[0], LabelSet)

    @property
    def classes(self) -> list[str]:
        """The classes or single labels that occur, in alphabetical order."""
        names = set(self.labels)
        if self.is_multi_label:
            names = {name for label_set in names for name in LabelSet(label_set).labels}
        return sorted(names, key=str.casefold)


@dataclass(frozen=True)
class Sheet:
    """A sheet that has been opened.

    Attributes:
        location: Its path or data frame.
        options: How the corpus is read. The sheet may share its encoding and its heading for ids.
        sampled_by: The column whose groups got equal parts of the sample, if the sheet names one.
    """

    location: Path | Any
    options: ReadOptions
    sampled_by: str | None

    @classmethod
    def open(cls, given: Any, options: ReadOptions) -> Self:
        """Open a path or a data frame, before the long work on the corpus."""
        location = as_location(given)
        return cls(location, options, sheet_design(location, options.encoding))

    @property
    def name(self) -> str:
        """What messages call the sheet."""
        return str(self.location) if isinstance(self.location, Path) else "the labelled frame"

    def match(
        self,
        authors: Dataset,
        *,
        traits: Sequence[str] = (),
        known_traits: Collection[str] = (),
        multi_label: Collection[str] = (),
        by: str | None = None,
        parts: Sequence[str] | None = None,
    ) -> dict[Task, TraitSample]:
        """Find the labelled authors in a corpus.

        Args:
            authors: Everyone, with the columns `sampled_by` and `by`.
            traits: The traits that the user named.
            known_traits: The traits that a classifier answers for, which are taken by default.
            multi_label: The traits whose cells list any number of labels.
            by: The column whose groups will be reported.
            parts: The language to take each author under, if it is not their own.
        """
        sheet = read_sheet(
            self.location,
            authors.ids,
            authors.langs,
            traits=traits,
            known_traits=known_traits,
            id=self.options.id,
            encoding=self.options.encoding,
        )
        samples = {}
        for trait, label_by_row in sheet.labels.items():
            self._warn_of_skipped_rows(trait, sheet.skipped[trait], len(label_by_row))
            if trait in multi_label:
                label_by_row = self._as_label_sets(trait, label_by_row)
            for lang, rows in rows_by(parts or authors.langs).items():
                positions = [index for index, row in enumerate(rows) if row in label_by_row]
                if positions:
                    labels = [label_by_row[rows[index]] for index in positions]
                    weights = self._weights(authors, rows, positions, by)
                    samples[lang, trait] = TraitSample(np.array(positions), labels, weights)
        if not samples:
            raise DataError(f"{self.name} has no labels yet. Fill in its first rows, and save it.")
        return samples

    def _as_label_sets(self, trait: str, cell_by_row: Mapping[int, str]) -> dict[int, str]:
        """Read the filled cells of a multi-label trait as LabelSets."""
        label_set_of_cell, faults = parse_label_sets(Counter(cell_by_row.values()))
        if faults:
            lines = [f"{cell!r} {fault}" for cell, fault in faults.items()]
            raise DataError(itemise(f"{self.name}: mend these cells of {trait}:", lines))
        return {row: label_set_of_cell[cell] for row, cell in cell_by_row.items()}

    def _warn_of_skipped_rows(self, trait: str, n_skipped: int, n_labelled: int) -> None:
        """Explain what rows that were left blank among labelled ones mean for the figures."""
        if n_skipped:
            share = n_skipped / (n_skipped + n_labelled)
            warn(
                f"{self.name}: {n_skipped} row(s) were left blank for {trait} among the labelled "
                "ones. The figures assume that those authors are like the others. If they were "
                f"skipped for being unclear, a share can be off by up to {100 * share:.0f} points "
                "more than its interval shows. To count them, give them a label of their own, "
                "such as 'unclear'."
            )

    def _weights(
        self, authors: Dataset, rows: Sequence[int], positions: Sequence[int], by: str | None
    ) -> Floats:
        """Weigh each labelled author by their stratum's size over its number of labels."""
        column = self.sampled_by or by
        if column is None:
            return np.ones(len(positions))
        cells = users_column(authors, column)
        strata = [stratum_of(cells[row], authors.ids[row]) for row in rows]
        sizes = Counter(strata)
        labelled = Counter(strata[index] for index in positions)
        if not self.sampled_by and min(labelled[name] for name in sizes) < _MIN_LABELLED_IN_STRATUM:
            return np.ones(len(positions))

        unlabelled_strata = sorted(sizes.keys() - labelled.keys())
        if unlabelled_strata:
            share = sum(sizes[name] for name in unlabelled_strata) / len(rows)
            warn(
                f"Nobody is labelled in {abridged(map(repr, unlabelled_strata))} of {column}, so "
                f"the sample does not speak for {share:.0%} of the authors. Label more rows."
            )
        weights = np.array([sizes[strata[index]] / labelled[strata[index]] for index in positions])
        return np.asarray(weights / weights.mean())

    def check_random(self, sample: TraitSample, properties: Mapping[str, Floats]) -> None:
        """Refuse a sample that differs from everyone, beyond luck, in any of these properties."""
        departure = find_departure(properties, sample.rows, sample.weights)
        if departure:
            raise self._not_random(departure)

        # The first rows of a corpus are a random sample only if the corpus is in random order.
        n_authors = len(next(iter(properties.values())))
        positions = {_POSITION: np.arange(1.0, n_authors + 1)}
        departure = find_departure(positions, sample.rows, sample.weights)
        if not departure:
            return
        first_half = np.arange(n_authors // 2)
        order_matters = find_departure(properties, first_half, np.ones(len(first_half)))
        if order_matters or len(set(sample.labels)) == 1:
            raise self._not_random(departure)
        warn(
            f"The labelled authors of {self.name} come from one part of the corpus. The figures "
            "hold only if the corpus is in random order. `microtc sample` draws a safe sample."
        )

    def _not_random(self, departure: Departure) -> DataError:
        """Make the error that says how a sample differs from everyone."""
        return DataError(
            f"{self.name} is not a random sample of these authors: the mean {departure.name} is "
            f"{departure.sample_mean:.3g} among the labelled, and {departure.population_mean:.3g} "
            "among all. That is far beyond luck. Either the authors were picked in another way, "
            "or the classifier was trained on them. Draw a sample with `microtc sample`, label it "
            "from the top, and use a classifier that has not seen it."
        )


def text_properties(authors: Dataset, rows: Sequence[int] | Indices) -> dict[str, Floats]:
    """Return how much these authors wrote, for `Sheet.check_random`."""
    return {
        "number of posts": np.array(authors.columns["posts"], float)[rows],
        "length of the text": np.array(authors.columns[LENGTH], float)[rows],
    }


def answer_properties(classes: Iterable[str], probabilities: Floats) -> dict[str, Floats]:
    """Return what a classifier says of everyone, for `Sheet.check_random`."""
    properties = {
        f"probability of {name!r}": column
        for name, column in zip(classes, probabilities.T, strict=True)
    }
    properties["probability of the classifier's answer"] = probabilities.max(axis=1)
    return properties


def class_codes(labels: Iterable[str], classes: Sequence[str]) -> Indices:
    """Return each label's index among a classifier's classes, in any usual spelling, or -1."""
    code_by_name = {plain_label(name): code for code, name in enumerate(classes)}
    return np.array([code_by_name.get(plain_label(label), -1) for label in labels], np.intp)


def indicator_matrix(label_sets: Sequence[str], classes: Sequence[str]) -> Mask:
    """Tell which of `classes` each set has, in any usual spelling, shape (n_sets, n_classes)."""
    distinct_sets, set_of_author = np.unique(label_sets, return_inverse=True)
    has_label = np.zeros((len(distinct_sets), len(classes)), bool)
    for row, label_set in enumerate(distinct_sets.tolist()):
        codes = class_codes(LabelSet(label_set).labels, classes)
        has_label[row, codes[codes >= 0]] = True
    return has_label[set_of_author]

"""The figures for a population, as the tables and sentences of `microtc shares`.

The terminal and the HTML page show the same sections.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from microtc_cli.evaluation.population.results import ClassFigure, Figure, Measurement
from microtc_cli.tabular import Table, format_table, printable
from microtc_cli.wording import AUTHORS, with_language

SHARES_TABLE_COLUMNS = ("lang", "trait", "group", "class", "share", "low", "high")

# What a section, and the chart that goes with it, can be about.
SHARES = "shares"
SHARE_DIFFERENCES = "differences in shares"
MEANS = "means"
MEAN_DIFFERENCES = "differences in means"

_INTERVAL = "95% interval"
_LEAST_GAIN = 1.05  # a label that is worth less than this would be printed as worth 1.0
_INTERVAL_DIGITS = 2  # means get enough decimals for this many digits of an interval's width
_USUAL_DECIMALS = 2  # for means whose intervals have no width

Formatter = Callable[[float], str]


@dataclass(frozen=True, repr=False)
class PopulationResult:
    """The figures for each language and trait, and what they were made from.

    The public subclass `Shares` documents the attributes.
    """

    measurements: list[Measurement]
    classifier: str
    by: str | None
    mean: str | None
    notes: list[str]
    unit: str = field(default=AUTHORS, repr=False)  # only for wording, so not in `--json`


class Section(NamedTuple):
    """A table under its title, and the sentences that follow it.

    Attributes:
        topic: What it is about, such as `SHARES`. A chart with the same topic shows it.
        title: The line above the table.
        table: The figures, as text.
        remarks: The sentences below the table.
    """

    topic: str
    title: str
    table: Table
    remarks: Sequence[str] = ()


def summarise(result: PopulationResult) -> str:
    """Lay out every measurement for the terminal, and then the notes."""
    paragraphs = []
    for measurement in result.measurements:
        paragraphs.append(printable(heading(measurement, result.unit)))
        for section in sections(result, measurement):
            lines = [printable(section.title)]
            lines.append(format_table(section.table.header, section.table.rows))
            lines.extend(printable(remark) for remark in section.remarks)
            paragraphs.append("\n".join(lines))
    if result.notes:
        paragraphs.append("\n".join(printable(note) for note in result.notes))
    return "\n\n".join(paragraphs)


def tidy_table(result: PopulationResult) -> Table:
    """Make a row for each language, trait, group and class.

    The group is None for the whole corpus, and so are the figures where there are too few labels.
    """
    rows = []
    for measurement in result.measurements:
        for share in measurement.shares:
            row: list[object] = [measurement.lang, measurement.trait, share.group, share.label]
            if share.estimate is None:
                row += [None, None, None]
            else:
                row += [share.estimate.value, share.estimate.low, share.estimate.high]
            rows.append(row)
    return Table(SHARES_TABLE_COLUMNS, rows)


def task_name(measurement: Measurement) -> str:
    """Name the trait, after its language if the corpus has one."""
    return with_language(measurement.lang, measurement.trait)


def heading(measurement: Measurement, unit: str) -> str:
    """Say which trait was measured, and on how many authors."""
    sizes = f"{measurement.authors:,} {unit}, {measurement.labelled:,} of them labelled"
    return f"{task_name(measurement)}: {sizes}"


def group_name(group: str | None, unit: str) -> str:
    """Name a group, or for None the whole corpus, as in "all authors"."""
    return f"all {unit}" if group is None else group


def comparison(pair: tuple[str, str]) -> str:
    """Name a difference, which is the second of a pair less the first."""
    first, second = pair
    return f"{second} minus {first}"


def label_worth(measurement: Measurement) -> float | None:
    """Compute how many labels alone give the precision of one label with the classifier.

    An interval's width falls with the square root of the number of labels, so this is the ratio of
    the squared widths, summed over the classes of the whole corpus. It is None without intervals.
    """
    with_classifier = 0.0
    without_classifier = 0.0
    for share in measurement.shares:
        if share.group is None and share.estimate and share.from_labels:
            with_classifier += _width(share.estimate) ** 2
            without_classifier += _width(share.from_labels) ** 2
    if with_classifier == 0:
        return None
    return without_classifier / with_classifier


def sections(result: PopulationResult, measurement: Measurement) -> list[Section]:
    """List the tables of one language and trait, leaving out those without rows."""
    candidates = [
        _corpus_shares(result, measurement),
        _group_shares(result, measurement),
        _share_differences(measurement),
        _means(result, measurement),
        _mean_differences(result, measurement),
    ]
    return [section for section in candidates if section.table.rows]


def _corpus_shares(result: PopulationResult, measurement: Measurement) -> Section:
    """Show each class's share of the whole corpus, and what the classifier added."""
    shares = [share for share in measurement.shares if share.group is None]
    header = ["class", *_figure_headings("share", measurement)]
    rows = [[share.label, *_figure_cells(share, measurement, _percent)] for share in shares]
    remarks = _remarks_on_gaps(shares) + _remarks_on_classifier(result, measurement)
    if measurement.multi_label:
        remarks.insert(0, "An author can have any number of labels, so these need not add to 100%.")
    return Section(SHARES, f"Shares of all {result.unit}", Table(header, rows), remarks)


def _group_shares(result: PopulationResult, measurement: Measurement) -> Section:
    """Show each class's share of each group."""
    header = [result.by or "group", result.unit, "class", *_figure_headings("share", measurement)]
    shares = []
    rows = []
    for share in measurement.shares:
        if share.group is not None:
            authors = measurement.group_sizes[share.group].authors
            cells = _figure_cells(share, measurement, _percent)
            rows.append([share.group, authors, share.label, *cells])
            shares.append(share)
    title = f"Shares by {result.by or 'group'}"
    return Section(SHARES, title, Table(header, rows), _remarks_on_gaps(shares))


def _share_differences(measurement: Measurement) -> Section:
    """Show how each class's share differs between groups."""
    header = ["groups", "class", "difference", _INTERVAL, "excludes 0"]
    rows = []
    for difference in measurement.share_differences:
        cells = _difference_cells(difference.estimate, _points)
        rows.append([comparison(difference.groups), difference.label, *cells])
    title = "Differences between groups, in percentage points"
    return Section(SHARE_DIFFERENCES, title, Table(header, rows))


def _means(result: PopulationResult, measurement: Measurement) -> Section:
    """Show the mean of the number in each class, for the whole corpus and for each group."""
    decimals = _decimals_of_means(measurement)
    header = ["class", *_figure_headings("mean", measurement)]
    rows = []
    for mean in measurement.means:
        cells = _figure_cells(mean, measurement, lambda value: f"{value:z,.{decimals}f}")
        rows.append([mean.label, *cells])
    groups = [mean.group for mean in measurement.means]
    table = _with_groups(Table(header, rows), groups, result)
    title = f"Mean of {result.mean} in each class"
    return Section(MEANS, title, table, _remarks_on_gaps(measurement.means))


def _mean_differences(result: PopulationResult, measurement: Measurement) -> Section:
    """Show how the mean of the number differs between classes."""
    decimals = _decimals_of_means(measurement)
    header = ["classes", "difference", _INTERVAL, "excludes 0"]
    rows = []
    for difference in measurement.mean_differences:
        cells = _difference_cells(difference.estimate, lambda value: f"{value:+,.{decimals}f}")
        rows.append([comparison(difference.labels), *cells])
    groups = [difference.group for difference in measurement.mean_differences]
    table = _with_groups(Table(header, rows), groups, result)
    return Section(MEAN_DIFFERENCES, f"Differences in the mean of {result.mean}", table)


def _with_groups(table: Table, groups: Sequence[str | None], result: PopulationResult) -> Table:
    """Put each row's group in front of it, unless all rows are for the whole corpus."""
    if all(group is None for group in groups):
        return table
    names = [group_name(group, result.unit) for group in groups]
    rows = [[name, *row] for name, row in zip(names, table.rows, strict=True)]
    return Table([result.by or "group", *table.header], rows)


def _figure_headings(quantity: str, measurement: Measurement) -> list[str]:
    """List the headings over `_figure_cells`."""
    headings = ["in sample", quantity, _INTERVAL]
    if measurement.accuracy is not None:
        headings += ["labels alone", _INTERVAL]
    return headings


def _figure_cells(figure: ClassFigure, measurement: Measurement, write: Formatter) -> list[object]:
    """Write a class's estimate and, if a classifier made it differ, that from the labels alone."""
    cells: list[object] = [figure.labelled, *_value_and_interval(figure.estimate, write)]
    if measurement.accuracy is not None:
        cells += _value_and_interval(figure.from_labels, write)
    return cells


def _difference_cells(difference: Figure, write: Formatter) -> list[str | None]:
    """Write a difference, its interval, and whether that lies on one side of zero."""
    excludes_zero = difference.low > 0 or difference.high < 0
    return [*_value_and_interval(difference, write), "yes" if excludes_zero else "no"]


def _value_and_interval(figure: Figure | None, write: Formatter) -> list[str | None]:
    """Write a figure as two cells, which are None if there is no figure."""
    if figure is None:
        return [None, None]
    return [write(figure.value), f"{write(figure.low)} to {write(figure.high)}"]


def _remarks_on_gaps(figures: Sequence[ClassFigure]) -> list[str]:
    """Explain the dashes in a table, if it has any."""
    if all(figure.estimate is not None for figure in figures):
        return []
    return ["A dash means that too few authors are labelled for a figure."]


def _remarks_on_classifier(result: PopulationResult, measurement: Measurement) -> list[str]:
    """Say how often the classifier was right, and how much labelling it saved."""
    accuracy = measurement.accuracy
    if accuracy is None:
        return ["These figures come from the labels alone."]
    subject = "On the average label, it" if measurement.multi_label else "It"
    remarks = [
        f"The classifier is {result.classifier}.",
        f"{subject} is right for {_percent(accuracy.value)} of the labelled {result.unit} "
        f"({_INTERVAL} {_percent(accuracy.low)} to {_percent(accuracy.high)}).",
    ]
    if not measurement.multi_label:
        majority = _percent(_largest_share_of_labels(measurement))
        remarks.append(f"Always answering with the largest class would be right for {majority}.")
    worth = label_worth(measurement)
    if worth is None:
        return remarks
    if worth < _LEAST_GAIN:
        remarks.append("The classifier adds no precision here: the labels alone do as well.")
    else:
        equivalent = int(round(worth * measurement.labelled, -1))
        remarks.append(
            f"With the classifier, one label is worth {worth:.1f}: "
            f"the same precision would take about {equivalent:,} labels alone."
        )
    return remarks


def _largest_share_of_labels(measurement: Measurement) -> float:
    """Return the largest class's share of the whole corpus, by the labels alone."""
    figures = [share.from_labels for share in measurement.shares if share.group is None]
    return max((figure.value for figure in figures if figure), default=1)


def _decimals_of_means(measurement: Measurement) -> int:
    """Choose as many decimals as the narrowest interval of a mean calls for."""
    widths = [_width(mean.estimate) for mean in measurement.means if mean.estimate]
    usable_widths = [width for width in widths if 0 < width < math.inf]
    if not usable_widths:
        return _USUAL_DECIMALS
    leading_place = math.floor(math.log10(min(usable_widths)))
    return max(_INTERVAL_DIGITS - 1 - leading_place, 0)


def _width(figure: Figure) -> float:
    """Measure a figure's interval."""
    return figure.high - figure.low


def _percent(share: float) -> str:
    """Write a share as in "41.2%"."""
    return f"{share:z.1%}"


def _points(difference: float) -> str:
    """Write a difference of shares in percentage points, as in "+12.5"."""
    return f"{100 * difference:+.1f}"

"""The charts of a population's figures. Importing this needs the `report` extra."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import matplotlib
import matplotlib.figure
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from microtc_cli.evaluation.population.results import ClassFigure, Figure, Measurement
from microtc_cli.reports import population
from microtc_cli.reports.charts import BLUE, GREY, STYLE, lighten, shorten
from microtc_cli.reports.population import PopulationResult, comparison, group_name
from microtc_cli.tabular import printable

_PERCENT = 100
_PANELS_IN_A_ROW = 3
_PALE = "#999999"
_PAIR_OFFSET = 0.15  # in rows: how far a pair of intervals lies above and below its name

# A larger chart cannot be read, and is slow to draw. The tables have every figure.
_MOST_PANELS = 12
_MOST_ROWS = 40


class _Row(NamedTuple):
    """A name on the vertical axis, with its estimate and the figure from the labels alone."""

    name: str
    estimate: Figure | None
    from_labels: Figure | None = None


class _Axis(NamedTuple):
    """The horizontal axis: its label, the factor for its values, and whether 0 gets a line."""

    label: str
    scale: float = 1
    marks_zero: bool = False


Panels = dict[str, list[_Row]]  # by title


def figures(result: PopulationResult) -> dict[str, matplotlib.figure.Figure]:
    """Draw the charts of every language and trait, and return them by `chart_title`."""
    axis_of_topic = {
        population.SHARES: _Axis(f"share of {result.unit} (%)", _PERCENT),
        population.SHARE_DIFFERENCES: _Axis(
            "difference (percentage points)", _PERCENT, marks_zero=True
        ),
        population.MEANS: _Axis(f"mean of {_name(result.mean or '')}"),
        population.MEAN_DIFFERENCES: _Axis(
            f"difference in {_name(result.mean or '')}", marks_zero=True
        ),
    }
    charts = {}
    with matplotlib.rc_context(STYLE):
        for measurement in result.measurements:
            for topic, panels in _panels_by_topic(measurement, result.unit).items():
                if panels:
                    charts[chart_title(measurement, topic)] = _chart(panels, axis_of_topic[topic])
    return charts


def chart_title(measurement: Measurement, topic: str) -> str:
    """Name a chart, as in "gender: shares"."""
    return f"{population.task_name(measurement)}: {topic}"


def _panels_by_topic(measurement: Measurement, unit: str) -> dict[str, Panels]:
    """Sort a measurement's figures into charts, and each chart's into panels."""
    share_differences: Panels = defaultdict(list)
    for between_groups in measurement.share_differences:
        row = _Row(_comparison_name(between_groups.groups), between_groups.estimate)
        share_differences[f"{measurement.trait}: {between_groups.label}"].append(row)

    mean_differences: Panels = defaultdict(list)
    for between_classes in measurement.mean_differences:
        row = _Row(_name(group_name(between_classes.group, unit)), between_classes.estimate)
        mean_differences[comparison(between_classes.labels)].append(row)

    return {
        population.SHARES: _class_panels(measurement.shares, measurement, unit),
        population.SHARE_DIFFERENCES: share_differences,
        population.MEANS: _class_panels(measurement.means, measurement, unit),
        population.MEAN_DIFFERENCES: mean_differences,
    }


def _class_panels(
    class_figures: Sequence[ClassFigure], measurement: Measurement, unit: str
) -> Panels:
    """Give each class a panel with a row for each group, or without groups, a row in one panel."""
    has_groups = any(figure.group is not None for figure in class_figures)
    has_classifier = measurement.accuracy is not None
    panels: Panels = defaultdict(list)
    for figure in class_figures:
        title = f"{measurement.trait}: {figure.label}" if has_groups else measurement.trait
        name = group_name(figure.group, unit) if has_groups else figure.label
        from_labels = figure.from_labels if has_classifier else None
        panels[title].append(_Row(_name(name), figure.estimate, from_labels))
    return panels


def _chart(panels: Panels, axis: _Axis) -> matplotlib.figure.Figure:
    """Draw panels side by side on one scale, with a legend if they have two kinds of figure."""
    titles = list(panels)[:_MOST_PANELS]
    longest_panel = max(len(panels[title]) for title in titles)
    has_pairs = any(row.from_labels for title in titles for row in panels[title])
    n_columns = min(len(titles), _PANELS_IN_A_ROW)
    n_lines = math.ceil(len(titles) / n_columns)

    # In inches: room for the names and the legend, and then for each panel.
    width = 1.8 + 2.8 * n_columns
    height = 0.3 + n_lines * (0.8 + 0.36 * min(longest_panel, _MOST_ROWS))
    chart = matplotlib.figure.Figure(figsize=(width, height), layout="constrained")

    first_axes = None
    names_to_the_left: list[str] = []
    for position, title in enumerate(titles):
        axes = chart.add_subplot(n_lines, n_columns, position + 1, sharex=first_axes)
        first_axes = first_axes or axes
        rows = panels[title][:_MOST_ROWS]
        _plot_panel(axes, title, rows, axis)
        names = [row.name for row in rows]
        if position % n_columns and names == names_to_the_left:
            axes.tick_params(labelleft=False)
        names_to_the_left = names

    if has_pairs:
        _add_legend(chart)
    if len(panels) > _MOST_PANELS or longest_panel > _MOST_ROWS:
        chart.suptitle("Only the first figures are drawn. The table has them all.", color=GREY)
    return chart


def _plot_panel(axes: Axes, title: str, rows: Sequence[_Row], axis: _Axis) -> None:
    """Plot a dot and an interval for each row, from the top down."""
    for position, row in enumerate(rows):
        if row.estimate is None:
            across_the_panel = axes.get_yaxis_transform()
            axes.text(
                0.02,
                position,
                "too few labels",
                transform=across_the_panel,
                color=GREY,
                va="center",
            )
        elif row.from_labels is None:
            _plot_interval(axes, row.estimate, position, axis.scale, BLUE)
        else:
            _plot_interval(axes, row.estimate, position - _PAIR_OFFSET, axis.scale, BLUE)
            _plot_interval(axes, row.from_labels, position + _PAIR_OFFSET, axis.scale, _PALE)
    if axis.marks_zero:
        axes.axvline(0, color=GREY, linestyle="--", linewidth=1)

    axes.set_title(_name(title))
    axes.set_xlabel(axis.label)
    axes.xaxis.set_major_locator(MaxNLocator(nbins=6, steps=[1, 2, 5, 10]))
    axes.set_yticks(range(len(rows)))
    # A tick that is made later, outside the style, would read dollar signs as mathematics.
    axes.set_yticklabels([row.name for row in rows], parse_math=False)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_axisbelow(True)
    lighten(axes)


def _plot_interval(axes: Axes, figure: Figure, position: float, scale: float, colour: str) -> None:
    """Plot a figure as a dot on its interval."""
    axes.hlines(position, scale * figure.low, scale * figure.high, color=colour, linewidth=1.8)
    axes.plot(scale * figure.value, position, "o", color=colour, markersize=5)


def _add_legend(chart: matplotlib.figure.Figure) -> None:
    """Say below the panels what the two colours stand for."""
    handles = [
        Line2D([], [], color=BLUE, marker="o", markersize=5, label="labels and classifier"),
        Line2D([], [], color=_PALE, marker="o", markersize=5, label="labels alone"),
    ]
    chart.legend(handles=handles, loc="outside lower center", ncols=2, frameon=False)


def _comparison_name(pair: tuple[str, str]) -> str:
    """Name a difference on two lines, so that the names of both groups have room."""
    first, second = pair
    return f"{_name(second)}\nminus {_name(first)}"


def _name(text: str) -> str:
    """Make a user's text fit for a chart. SVG cannot hold control characters."""
    return shorten(printable(text))

"""The charts of an evaluation. Importing this needs the `report` extra."""

import base64
import io
import math
import warnings
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from microtc_cli.evaluation.results import MAJORITY, RANDOM, Calibration, EvaluationResult
from microtc_cli.wording import with_language

BLUE = "#1f5f9e"
GREY = "#666666"
_ORANGE = "#c2571a"
_PALE_GREY = "#eeeeee"
_MARKER_SIZE = 3.5
_BASELINE_LINES = {RANDOM: (":", GREY), MAJORITY: ("--", _ORANGE)}

STYLE: Any = {
    "text.parse_math": False,  # a `$` in a name is only a character
    "svg.fonttype": "none",  # the browser draws the text, and has fonts for every script
    "svg.hashsalt": "microtc",  # the same result gives the same file
    "font.size": 9,
}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])

_LONGEST_NAME = 28  # a run's longer name would squeeze the panels
_MOST_CALIBRATION_RUNS = 5  # each run adds a chart for every trait, so only the best get them


def figures(result: EvaluationResult) -> dict[str, Figure]:
    """Draw the charts of an evaluation, and return them by title.

    Under a language are the runs beside the baselines. Under "RUN: LANG TRAIT" is how well that
    run's probabilities hold.
    """
    charts = {}
    with matplotlib.rc_context(STYLE):
        for lang in result.authors:
            if result.runs[0].without_numbers(lang):
                charts[lang] = _score_chart(result, lang)
        for run in result.ranked[:_MOST_CALIBRATION_RUNS]:
            for (lang, trait), scores in run.class_scores().items():
                if scores.calibration:
                    key = f"{run.name}: {lang} {trait}"
                    charts[key] = _calibration_chart(scores.calibration)
    return charts


def data_url(figure: Figure) -> str:
    """Encode a figure as an SVG image that an HTML page can hold in a `src` attribute."""
    image = io.BytesIO()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        # Matplotlib's own fonts only measure the text.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format="svg", metadata=_NO_METADATA)
    encoded = base64.b64encode(image.getvalue()).decode()
    return f"data:image/svg+xml;base64,{encoded}"


def _score_chart(result: EvaluationResult, lang: str) -> Figure:
    """Draw a panel for each measure of a language."""
    measures = list(result.runs[0].without_numbers(lang))
    width = 1.5 + 3 * len(measures)  # in inches: the names, and then the panels
    height = 1.1 + 0.24 * len(result.runs)  # the title and the axis, and then the runs
    figure = Figure(figsize=(width, height), layout="constrained")
    [panels] = figure.subplots(1, len(measures), sharey=True, squeeze=False)
    for axes, measure in zip(panels, measures, strict=True):
        _plot_scores(axes, result, lang, measure)
    return figure


def _plot_scores(axes: Axes, result: EvaluationResult, lang: str, measure: str) -> None:
    """Plot each run's score with its interval, the best on top, and a line for each baseline."""
    run_scores = [run.without_numbers(lang)[measure] for run in result.ranked]
    points = [scores.main_score for scores in run_scores]
    lows = [scores.main_interval[0] for scores in run_scores]
    highs = [scores.main_interval[1] for scores in run_scores]
    positions = range(len(run_scores))
    axes.hlines(positions, lows, highs, color=BLUE)
    axes.plot(points, positions, "o", color=BLUE, markersize=_MARKER_SIZE)

    for name, (line_style, colour) in _BASELINE_LINES.items():
        baseline = result.baselines[name].languages[lang][measure]
        axes.axvline(baseline, linestyle=line_style, color=colour)

    axes.set_title(with_language(lang, measure))
    axes.set_yticks(positions, [shorten(name) for name in result.leaderboard])
    axes.set_ylim(len(run_scores) - 0.4, -0.6)
    lighten(axes)


def shorten(name: str) -> str:
    """Cut a long name, and end it with an ellipsis."""
    if len(name) <= _LONGEST_NAME:
        return name
    return name[: _LONGEST_NAME - 1] + "…"


def _calibration_chart(calibration: Calibration) -> Figure:
    """Draw the reliability curve beside the accuracy of the most probable answers."""
    figure = Figure(figsize=(8, 2.9), layout="constrained")
    left, right = figure.subplots(1, 2)
    _plot_reliability(left, calibration)
    _plot_thresholds(right, calibration)
    return figure


def _plot_reliability(axes: Axes, calibration: Calibration) -> None:
    """Plot accuracy against probability, with the diagonal on which they are equal."""
    probabilities = [point.probability for point in calibration.bins]
    accuracies = [point.accuracy for point in calibration.bins]
    start = max(min(probabilities + accuracies) - 0.05, 0)
    axes.plot([start, 1], [start, 1], ":", color=GREY)
    axes.plot(probabilities, accuracies, marker="o", markersize=_MARKER_SIZE, color=BLUE)
    axes.set(
        xlabel="probability",
        ylabel="accuracy",
        title=f"Reliability: calibration error {calibration.error:.3f}",
    )
    lighten(axes)


def _plot_thresholds(axes: Axes, calibration: Calibration) -> None:
    """Plot accuracy against the share of authors kept, with the thresholds along the top."""
    kept = [threshold.kept for threshold in calibration.thresholds]
    accuracies = [threshold.accuracy for threshold in calibration.thresholds]
    axes.plot(kept, accuracies, marker="o", markersize=_MARKER_SIZE, color=BLUE)

    ticks = []
    tick_labels = []
    for threshold in calibration.thresholds[::3]:  # more labels would overlap
        # Rounded down, so that the printed threshold keeps all of these answers.
        probability = math.floor(threshold.probability * 100) / 100
        ticks.append(threshold.kept)
        tick_labels.append(f"{probability:.2f}")
    top = axes.secondary_xaxis("top")
    top.set_xticks(ticks, tick_labels)
    top.set_xlabel("least probability kept")

    axes.set(xlabel="share of authors kept", ylabel="accuracy", xlim=(0, 1.03))
    lighten(axes)


def lighten(axes: Axes) -> None:
    """Give a panel a pale grid, and no frame on the top and the right."""
    axes.grid(color=_PALE_GREY)
    axes.spines[["top", "right"]].set_visible(False)

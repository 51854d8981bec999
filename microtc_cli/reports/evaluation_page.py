"""A result as one self-contained HTML page. Needs the `report` extra."""

import base64
import io
import math
import warnings
from typing import Any

import jinja2  # noqa: F401  # so that a missing extra shows before the long work
import matplotlib
from matplotlib.figure import Figure

from microtc_cli.evaluation.matching import PROBLEMS
from microtc_cli.evaluation.results import Calibration, EvaluationResult, headline
from microtc_cli.reports import summary
from microtc_cli.reports.summary import LEGEND, grids
from microtc_cli.tabular import page

_BASELINE_LINES = {"random": (":", "#666666"), "majority": ("--", "#c2571a")}
_NAME_WIDTH = 28
_CHARTED_RUNS = 5
_STYLE: Any = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "microtc",
    "font.size": 9,
}
_LINE: Any = {"marker": "o", "markersize": 3.5, "color": "#1f5f9e"}


def _chart(result: EvaluationResult, lang: str) -> Figure:
    """Each run's scores with their intervals."""
    runs = result.ranked
    names = [
        name if len(name) <= _NAME_WIDTH else name[: _NAME_WIDTH - 1] + "…"
        for name in result.leaderboard
    ]
    measures = runs[0].accuracies(lang)
    figure = Figure(figsize=(1.5 + 3 * len(measures), 1.1 + 0.24 * len(runs)), layout="constrained")
    for axes, measure in zip(
        figure.subplots(1, len(measures), sharey=True, squeeze=False)[0], measures, strict=True
    ):
        scores, intervals = zip(
            *(headline(run.accuracies(lang)[measure]) for run in runs), strict=True
        )
        lows, highs = zip(*intervals, strict=True)
        axes.hlines(range(len(runs)), lows, highs, color="#1f5f9e")
        axes.plot(scores, range(len(runs)), "o", color="#1f5f9e", markersize=3.5)
        for name, (style, colour) in _BASELINE_LINES.items():
            axes.axvline(
                result.baselines[name].languages[lang][measure], linestyle=style, color=colour
            )
        axes.set_title(f"{lang} {measure}")
        axes.set_yticks(range(len(runs)), names)
        axes.set_ylim(len(runs) - 0.4, -0.6)
        axes.grid(color="#eeeeee")
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _confidence_chart(found: Calibration) -> Figure:
    figure = Figure(figsize=(8, 2.9), layout="constrained")
    reliability, coverage = figure.subplots(1, 2)
    low = max(min(min(one.probability, one.accuracy) for one in found.bins) - 0.05, 0)
    reliability.plot([low, 1], [low, 1], ":", color="#666666")
    reliability.plot(
        [one.probability for one in found.bins], [one.accuracy for one in found.bins], **_LINE
    )
    reliability.set(
        xlabel="probability",
        ylabel="accuracy",
        title=f"Reliability: calibration error {found.error:.3f}",
    )
    coverage.plot(
        [one.kept for one in found.thresholds], [one.accuracy for one in found.thresholds], **_LINE
    )
    shown, top = found.thresholds[::3], coverage.secondary_xaxis("top")
    top.set_xticks(
        [one.kept for one in shown],
        [f"{math.floor(one.probability * 100) / 100:.2f}" for one in shown],
    )
    top.set_xlabel("least probability kept")
    coverage.set(xlabel="share of authors kept", ylabel="accuracy", xlim=(0, 1.03))
    for axes in (reliability, coverage):
        axes.grid(color="#eeeeee")
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _address(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(
        image, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()


def figures(result: EvaluationResult) -> dict[str, Figure]:
    """Under a language, the runs beside the baselines. Under `RUN: LANG TRAIT`, how well its probabilities hold."""
    with matplotlib.rc_context(_STYLE):
        charts = {
            lang: _chart(result, lang) for lang in result.authors if result.runs[0].accuracies(lang)
        }
        traits = (
            (run.name, *pair) for run in result.ranked[:_CHARTED_RUNS] for pair in run.traits()
        )
        calibrated = {
            f"{run}: {title}": own.calibration for run, title, own in traits if own.calibration
        }
        return charts | {title: _confidence_chart(found) for title, found in calibrated.items()}


def render(result: EvaluationResult) -> str:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph .* missing"
        )  # the browser draws the text, with its own fonts
        charts = {title: _address(figure) for title, figure in figures(result).items()}
    parts = {"charts": charts, "grids": grids(result), "legend": LEGEND, "problems": PROBLEMS}
    return page("reports", "evaluation", result=result, summary=summary, **parts)

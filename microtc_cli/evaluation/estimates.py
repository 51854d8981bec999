"""What to expect of a model, from answers for authors that it had not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from microtc_cli.data import Task
from microtc_cli.evaluation import metrics
from microtc_cli.evaluation.results import Interval, NumberScores
from microtc_cli.tabular import Table, format_table, printable, span

UNEQUAL = 1.5  # the largest class over the smallest


@dataclass(frozen=True)
class Estimate:
    authors: int
    accuracy: float
    interval: Interval
    majority: float
    recalls: dict[str, float]  # by class, where the classes are unequal


def estimate_classes(
    classes: Sequence[str], truth: metrics.Ints, answers: metrics.Ints
) -> Estimate:
    found = metrics.tallies(metrics.confusion(truth, answers, len(classes)))
    sizes, recalls = (
        found[2].tolist(),
        dict(zip(classes, metrics.recall(found).tolist(), strict=True)),
    )
    scored = (
        float(metrics.scores(metrics.ACCURACY, found)),
        metrics.interval(metrics.ACCURACY, truth, answers, 0),
    )
    return Estimate(
        len(truth),
        *scored,
        max(sizes) / len(truth),
        recalls if max(sizes) >= UNEQUAL * min(sizes) else {},
    )


def number_scores(truth: metrics.Floats, answers: metrics.Floats) -> NumberScores:
    """`answers` may have a row for each repeat."""
    errors, offsets, spread = answers - truth, answers - answers.mean(), float(truth.std())
    covariance = float((offsets * (truth - truth.mean())).mean())
    correlation = (
        covariance / (spread * float(offsets.std())) if np.ptp(answers) and spread else 0.0
    )
    return NumberScores(len(truth), float(np.sqrt((errors**2).mean())), correlation, spread)


def number_table(scores: Mapping[Task, NumberScores]) -> Table:
    rows = [[*task, *vars(one).values()] for task, one in scores.items()]
    return Table(["lang", "trait", "authors", "RMSE", "correlation", "the mean's RMSE"], rows)


def describe(found: Mapping[Task, Estimate | NumberScores]) -> str:
    if not found:
        return ""
    estimates = {task: one for task, one in found.items() if isinstance(one, Estimate)}
    rows = [
        [*task, one.authors, one.accuracy, span(one.interval), one.majority]
        for task, one in estimates.items()
    ]
    tables = [
        Table(["lang", "trait", "authors", "accuracy", "95% interval", "majority"], rows),
        number_table({task: one for task, one in found.items() if isinstance(one, NumberScores)}),
    ]
    lines = [
        "Expected on new authors like these, by cross-validation:",
        *(format_table(*one) for one in tables if one.rows),
    ]
    for (lang, trait), one in estimates.items():
        if one.recalls:
            recalls = ", ".join(f"{label} {recall:.2f}" for label, recall in one.recalls.items())
            lines.append(printable(f"{lang} {trait} has unequal classes. Recall: {recalls}"))
    if any(min(one.recalls.values(), default=1) < 0.5 for one in estimates.values()):
        lines.append(
            "To find more of the small classes, at a cost in accuracy, use `predict --prior equal`."
        )
    return "\n".join(lines)

"""One run's scores and the baselines, as plain data."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean, pstdev
from typing import Any

import numpy as np
from numpy.typing import NDArray

from microtc_cli.evaluation import metrics
from microtc_cli.evaluation.matching import JOINT, Column, Key, Marks

Plain = dict[str, Any]


def rank(accuracies: Mapping[str, Mapping[str, float]]) -> Plain:
    """PAN 2016's formula: each trait, and joint, is averaged over the languages that have it; then those are."""
    by_measure = defaultdict(list)
    for measures in accuracies.values():
        for measure, accuracy in measures.items():
            by_measure[measure].append(accuracy)
    means = {measure: fmean(by_measure[measure]) for measure in sorted(by_measure, key=lambda name: name == JOINT)}
    return {"means": means, "ranking": fmean(means.values())}


def _accuracy(right: NDArray[np.bool_]) -> Plain:
    count = int(right.sum())
    return {"accuracy": count / len(right), "interval": list(metrics.wilson_interval(count, len(right)))}


def _age_distance(column: Column, given: Sequence[str | None]) -> Plain:
    """Hops along the edition's age classes, or the truth's own. No valid answer costs the most hops plus one."""
    scale = [label.casefold() for label in column.trait.labels or column.classes]
    hops = [
        abs(scale.index(label) - scale.index(column.classes[true].casefold())) if label in scale else len(scale)
        for true, label in zip(column.truth, given, strict=True)
    ]
    return {"mean": fmean(hops), "sd": pstdev(hops), "penalty": len(scale)}


def _trait(marks: Marks, trait: str) -> Plain:
    column = marks.key.columns[trait]
    matrix = metrics.confusion(column.truth, marks.predicted[trait], len(column.classes))
    per_class = zip(metrics.precision(matrix), metrics.recall(matrix), metrics.f1(matrix), matrix.sum(1), strict=True)
    scores = {
        "macro_recall": metrics.macro_recall(matrix),
        "macro_f1": metrics.macro_f1(matrix),
        "classes": {
            label: {"precision": float(precision), "recall": float(recall), "f1": float(f1), "authors": int(authors)}
            for label, (precision, recall, f1, authors) in zip(column.classes, per_class, strict=True)
        },
        "confusion": matrix.tolist(),
    }
    if trait == "age" and (column.trait.labels or all(label[:2].isdigit() for label in column.classes)):
        scores["age_distance"] = _age_distance(column, marks.given[trait])
    return scores


def score_run(marks: Mapping[str, Marks]) -> Plain:
    languages = {
        lang: {
            measure: _accuracy(right) | ({} if measure == JOINT else _trait(own, measure))
            for measure, right in own.right.items()
        }
        for lang, own in marks.items()
    }
    accuracies = {lang: {name: one["accuracy"] for name, one in own.items()} for lang, own in languages.items()}
    return {"languages": languages, **rank(accuracies)}


def baselines(keys: Mapping[str, Key]) -> Plain:
    """Expected accuracies of a uniform guess, and of always giving the truth's most frequent answer."""
    random: dict[str, dict[str, float]] = defaultdict(dict)
    majority: dict[str, dict[str, float]] = defaultdict(dict)
    for lang, key in keys.items():
        groups = {trait: [column] for trait, column in key.columns.items()}
        if len(groups) > 1:
            groups[JOINT] = list(key.columns.values())
        for measure, columns in groups.items():
            random[lang][measure] = 1 / math.prod(len(column.classes) for column in columns)
            answers = Counter(zip(*(column.truth.tolist() for column in columns), strict=True))
            majority[lang][measure] = max(answers.values()) / len(key.ids)
    return {name: {"languages": dict(one), **rank(one)} for name, one in [("random", random), ("majority", majority)]}


def measures(run: Plain) -> dict[str, float]:
    """A scored run's accuracies under the keys of evaluation.prototext."""
    languages = run["languages"].items()
    flat = {f"{lang}_{name}": one["accuracy"] for lang, own in languages for name, one in own.items()}
    return {**flat, **run["means"], "ranking": run["ranking"]}


def spread(values: Sequence[float]) -> dict[str, float]:
    """Quartiles are interpolated linearly, and the standard deviation is the sample's."""
    low, first, median, third, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
    deviation = float(np.std(values, ddof=1))
    return {"min": low, "q1": first, "median": median, "mean": fmean(values), "sd": deviation, "q3": third, "max": high}

"""The wrong answers of some runs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

import numpy as np

from microtc_cli.data import LabelSet
from microtc_cli.evaluation.matching import MatchedRun
from microtc_cli.evaluation.results import Mistake
from microtc_cli.evaluation.truth import ClassColumn, LabelSetColumn


def list_mistakes(runs: Mapping[str, MatchedRun], ids: Sequence[str]) -> list[Mistake]:
    """List the wrong answers of the named runs, those with the highest probability first.

    `ids` has the id of each row of the truth.
    """
    mistakes: list[Mistake] = []
    for name, run in runs.items():
        mistakes.extend(_run_mistakes(name, run, ids))
    return sorted(mistakes, key=_confidence, reverse=True)


def _confidence(mistake: Mistake) -> float:
    """Return a mistake's probability. One without it counts as the least confident."""
    return -math.inf if mistake.probability is None else mistake.probability


def _true_label(column: ClassColumn | LabelSetColumn, author: int) -> str:
    """Write the class or the set of labels of the author at some position of a column."""
    if isinstance(column, LabelSetColumn):
        return LabelSet.of(compress(column.labels, column.truth[author]))
    return str(column.classes[column.truth[author]])


def _run_mistakes(name: str, run: MatchedRun, ids: Sequence[str]) -> Iterator[Mistake]:
    """Yield one run's wrong answers for the traits that have classes or sets of labels."""
    for lang, trait, matched in run.each_measure():
        column = matched.column
        if not isinstance(column, ClassColumn | LabelSetColumn):
            continue
        repeats, authors = np.nonzero(~matched.right)
        for repeat, author in zip(repeats.tolist(), authors.tolist(), strict=True):
            probability = float(matched.probabilities[repeat, author])
            yield Mistake(
                run=name,
                id=ids[column.rows[author]],
                lang=lang,
                trait=trait,
                truth=_true_label(column, author),
                answer=matched.written[repeat, author],
                probability=None if math.isnan(probability) else probability,
            )

"""The wrong answers of some runs."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from microtc_cli.evaluation.matching import MatchedRun
from microtc_cli.evaluation.results import Mistake
from microtc_cli.evaluation.truth import ClassColumn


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


def _run_mistakes(name: str, run: MatchedRun, ids: Sequence[str]) -> Iterator[Mistake]:
    """Yield one run's wrong answers for the traits that have classes."""
    for lang, trait, matched in run.each_measure():
        column = matched.column
        if not isinstance(column, ClassColumn):
            continue
        repeats, authors = np.nonzero(~matched.right)
        for repeat, author in zip(repeats.tolist(), authors.tolist(), strict=True):
            probability = float(matched.probabilities[repeat, author])
            yield Mistake(
                run=name,
                id=ids[column.rows[author]],
                lang=lang,
                trait=trait,
                truth=column.classes[column.truth[author]],
                answer=matched.written[repeat, author],
                probability=None if math.isnan(probability) else probability,
            )

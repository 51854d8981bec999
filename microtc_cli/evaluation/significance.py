"""Paired approximate randomisation between runs."""

from collections.abc import Mapping
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from microtc_cli.evaluation.matching import Marks
from microtc_cli.evaluation.metrics import Ints
from microtc_cli.evaluation.scores import Plain

SHUFFLES = 100_000
LEGEND = "= p ≥ .05, * below .05, ** below .01, *** below .001, - not evaluated"


@cache
def _shuffles_reaching(disagreements: int, seed: int) -> Ints:
    """For each lead in authors, how many shuffles give either run at least that lead.

    A shuffle swaps each author's two answers with probability 1/2. Only authors that one run alone has right
    matter, so a whole shuffle is one binomial draw, and pairs with equally many such authors share the draws.
    """
    wins = np.random.default_rng([seed, disagreements]).binomial(disagreements, 0.5, SHUFFLES)
    return np.bincount(abs(2 * wins - disagreements), minlength=disagreements + 1)[::-1].cumsum()[::-1]


def p_value(first: NDArray[np.bool_], second: NDArray[np.bool_], seed: int) -> float:
    """Two-sided, for the difference in accuracy."""
    lead = abs(int(first.sum()) - int(second.sum()))
    return (int(_shuffles_reaching(int((first != second).sum()), seed)[lead]) + 1) / (SHUFFLES + 1)


def symbol(p: float | None) -> str:
    return "-" if p is None else "*" * sum(p < level for level in (0.05, 0.01, 0.001)) or "="


def compare(runs: Mapping[str, Mapping[str, Marks]], seed: int) -> list[Plain]:
    tests = []
    for (first, ours), (second, theirs) in combinations(runs.items(), 2):
        for lang in ours:
            for measure, right in ours[lang].right.items():
                evaluated = ours[lang].attempted(measure) and theirs[lang].attempted(measure)
                p = p_value(right, theirs[lang].right[measure], seed) if evaluated else None
                tests.append({"lang": lang, "measure": measure, "runs": [first, second], "p": p, "symbol": symbol(p)})
    return tests


def grids(result: Plain) -> dict[str, list[list[str]]]:
    """For each language and measure, the symbols of the leaderboard's runs by each other, above the diagonal."""
    places = {name: place for place, name in enumerate(result["leaderboard"])}
    found: dict[str, list[list[str]]] = {}
    for test in result["significance"]:
        title = f"{test['lang']} {test['measure']}"
        if title not in found:
            found[title] = [[""] * len(places) for _ in places]
        row, column = sorted(places[name] for name in test["runs"])
        found[title][row][column] = test["symbol"]
    return found

"""A result as tables."""

from collections.abc import Iterator
from typing import NamedTuple

from microtc_cli.evaluation.estimates import number_table
from microtc_cli.evaluation.metrics import ACCURACY, TITLES
from microtc_cli.evaluation.results import (
    RMSE,
    EvaluationResult,
    RunScores,
    TraitScores,
    headline,
    plain,
)
from microtc_cli.tabular import Table, escape, format_table, span

LEGEND = "= p ≥ .05, * below .05, ** below .01, *** below .001, - not evaluated"
_ALL_PAIRS, _GRIDS = 4, 25  # the most runs to print them for
_TIDY = [
    "authors",
    "accuracy",
    "low",
    "high",
    "macro_recall",
    "macro_f1",
    "calibration_error",
    "majority",
]
_TIDY += ["rmse", "correlation", "baseline_rmse"]


class Section(NamedTuple):
    title: str
    content: Table | None = None


def run_table(result: EvaluationResult, run: RunScores) -> Table:
    """The evaluation's score comes first. The joint one is always an accuracy."""
    guesses, rows = result.baselines.values(), list[list[object]]()
    others = [name for name in (ACCURACY, "macro-recall", "macro-f1") if name != result.score]
    calibrated = any(scores.calibration for _, scores in run.traits())
    for lang in run.languages:
        for name, one in run.accuracies(lang).items():
            (score, interval), rest = (
                headline(one),
                (vars(one).get(other.replace("-", "_")) for other in others),
            )
            error = [
                one.calibration.error if isinstance(one, TraitScores) and one.calibration else None
            ] * calibrated
            baselines = (guess.languages[lang][name] for guess in guesses)
            rows.append([lang, name, one.authors, score, span(interval), *rest, *baselines, *error])
    if len(run.languages) > 1:
        for name, mean in (pair for pair in run.means.items() if pair[0] != RMSE):
            baselines = (guess.means[name] for guess in guesses)
            rows.append(["mean", name, "", mean, "", "", "", *baselines, *[""] * calibrated])
    header = [
        "lang",
        "trait",
        "authors",
        TITLES[result.score],
        "95% interval",
        *map(TITLES.__getitem__, others),
    ]
    return Table([*header, *result.baselines, *["calibration error"] * calibrated], rows)


def group_table(result: EvaluationResult, run: RunScores) -> Table:
    rows = [[*list(vars(one).values())[:-1], span(one.interval)] for one in run.groups or []]
    score = TITLES[result.score] + (" or RMSE" if run.numbers() else "")
    return Table(["lang", "trait", "by", "value", "authors", score, "95% interval"], rows)


def numbers(result: EvaluationResult, run: RunScores) -> Table:
    header, rows = number_table(run.numbers())
    mean = ["mean", "", "", run.means.get(RMSE), "", result.baselines["majority"].means.get(RMSE)]
    return Table(header, [*rows, mean] if len(run.numbers()) > 1 else rows)


def leaderboard(result: EvaluationResult) -> Table:
    """The runs, then their statistics, then the baselines. Means over one language would only repeat it."""
    runs = result.ranked
    cells = {
        f"{lang}_{name}": (lang, name)
        for lang in runs[0].languages
        for name in runs[0].accuracies(lang)
    }
    means = [name for name in runs[0].means if len(runs[0].languages) > 1 or name == RMSE]
    keys = ["ranking", *means, *cells]
    rows = [
        [result.ranks[run.name], run.name, *(run.measures[key] for key in keys)] for run in runs
    ]
    for name in result.statistics.get("ranking", ()):
        rows.append(["", name, *(result.statistics[key][name] for key in keys)])
    for name, guess in result.baselines.items():
        by_language = (guess.languages[lang][measure] for lang, measure in cells.values())
        rows.append(
            [
                "",
                f"{name} baseline",
                guess.ranking,
                *(guess.means[key] for key in means),
                *by_language,
            ]
        )
    return Table(
        ["#", "run", "ranking", *means, *(" ".join(cell) for cell in cells.values())], rows
    )


def class_table(title: str, scores: TraitScores) -> Table:
    header = [
        title,
        "precision",
        "recall",
        "F1",
        "authors",
        *(f"as {label}" for label in scores.classes),
        "no answer",
    ]
    rows = zip(scores.classes.items(), scores.confusion, strict=True)
    return Table(header, [[label, *vars(own).values(), *counts] for (label, own), counts in rows])


def comparisons(result: EvaluationResult) -> Table:
    """Every pair of a few runs; of many, each against the first that was given."""
    rows = []
    for test in result.significance:
        if len(result.runs) <= _ALL_PAIRS or test.runs[0] == result.runs[0].name:
            interval = "{:+.4f} to {:+.4f}".format(*test.interval)
            p = "<0.0001" if test.p is not None and test.p < 0.0001 else test.p
            rows.append(
                [test.lang, test.measure, *test.runs, test.difference, interval, p, test.symbol]
            )
    return Table(["lang", "trait", "run", "against", "difference", "95% interval", "p", ""], rows)


def grids(result: EvaluationResult) -> dict[str, list[list[str]]]:
    """For each language and measure, the symbols of the leaderboard's runs by each other, above the diagonal."""
    places = {name: place for place, name in enumerate(result.leaderboard)}
    found: dict[str, list[list[str]]] = {}
    for test in result.significance:
        grid = found.setdefault(f"{test.lang} {test.measure}", [[""] * len(places) for _ in places])
        row, column = sorted(places[name] for name in test.runs)
        grid[row][column] = test.symbol
    return found


def tidy(result: EvaluationResult) -> Table:
    """One table, with a row for each run, language and trait."""
    rows = []
    for run in result.ranked:
        for lang, own in run.languages.items():
            for name, one in own.items():
                found = plain(one)
                found["low"], found["high"] = found.get("score_interval") or found.get(
                    "interval", (None, None)
                )
                found["calibration_error"] = found.get("calibration", {}).get("error")
                found["majority"] = (
                    result.baselines["majority"].languages[lang][name]
                    if "accuracy" in found
                    else None
                )
                rows.append(
                    [
                        run.name,
                        result.ranks[run.name],
                        run.ranking,
                        lang,
                        name,
                        *map(found.get, _TIDY),
                    ]
                )
    header = ["run", "rank", "ranking", "lang", "trait", *_TIDY]
    if groups := [(run, one) for run in result.ranked for one in run.groups or []]:
        for run, group in groups:
            low, high = group.interval or (None, None)
            found = {
                "authors": group.authors,
                result.score.replace("-", "_") if group.interval else RMSE: group.score,
            }
            cells = map((found | {"low": low, "high": high}).get, _TIDY)
            start = run.name, result.ranks[run.name], run.ranking
            rows.append([*start, group.lang, group.trait, *cells, group.by, group.value])
        header += ["by", "value"]
    return Table(header, [row + [None] * (len(header) - len(row)) for row in rows])


def _one_run(result: EvaluationResult, run: RunScores, detail: bool) -> Iterator[Section]:
    tables = [one for one in (run_table(result, run), numbers(result, run)) if one.rows]
    yield from map(Section, [f"{run.name} ({result.edition})", ""], tables)
    for title, scores in run.traits():
        if hops := scores.age_distance:
            yield Section(
                f"{title} distance: mean {hops.mean:.4f}, sd {hops.sd:.4f} (no answer costs {hops.penalty})"
            )
        if detail:
            yield Section("", class_table(title, scores))
    yield Section(f"ranking ({formula(result)}): {run.ranking:.4f}")


def formula(result: EvaluationResult) -> str:
    return result.ranking_formula + " formula" * result.ranking_formula.startswith("PAN")


def _sections(result: EvaluationResult, detail: bool) -> Iterator[Section]:
    runs = result.ranked
    for run in runs:
        if run.groups:
            yield Section(f"{run.name}, by group", group_table(result, run))
        if detail or len(runs) == 1:
            yield from _one_run(result, run, detail)
    if len(runs) > 1:
        article = "the " if result.ranking_formula.startswith("PAN") else ""
        yield Section(f"Ranked by {article}{formula(result)}", leaderboard(result))
    if result.significance:
        method = f"by approximate randomisation with seed {result.seed}"
        yield Section(
            f"Differences in {TITLES[result.score]}, {method}: {LEGEND}", comparisons(result)
        )
    for title, grid in grids(result).items() if 2 < len(runs) <= _GRIDS else []:
        rows = [[place + 1, runs[place].name, *row[1:]] for place, row in enumerate(grid)]
        yield Section("", Table(["", title, *map(str, range(2, len(runs) + 1))], rows))


def summarise(result: EvaluationResult, *, per_class: bool = False, style: str = "text") -> str:
    if style == "csv":
        return format_table(*tidy(result), style)
    gap = "\n" if style == "text" else "\n\n"
    parts = (
        [escape(title, style), content and format_table(*content, style)]
        for title, content in _sections(result, per_class)
    )
    return "\n\n".join(gap.join(filter(None, part)) for part in parts)

"""A result as tables."""

from collections.abc import Iterator

from microtc_cli.evaluation.results import Evaluation, RunScores, TraitScores
from microtc_cli.evaluation.significance import LEGEND, grids
from microtc_cli.tabular import Table, table


def run_table(result: Evaluation, run: RunScores) -> Table:
    guesses, rows = result.baselines.values(), list[list[object]]()
    for lang, own in run.languages.items():
        for name, one in own.items():
            macro = (one.macro_recall, one.macro_f1) if isinstance(one, TraitScores) else (None, None)
            scores = one.authors, one.accuracy, "{:.4f}-{:.4f}".format(*one.interval), *macro
            rows.append([lang, name, *scores, *(guess.languages[lang][name] for guess in guesses)])
    if len(run.languages) > 1:
        for name, mean in run.means.items():
            rows.append(["mean", name, "", mean, "", "", "", *(guess.means[name] for guess in guesses)])
    header = ["lang", "trait", "authors", "accuracy", "95% interval", "macro-recall", "macro-F1"]
    return Table([*header, *result.baselines], rows)


def leaderboard(result: Evaluation) -> Table:
    """The runs, then their statistics, then the baselines. Means over one language would only repeat it."""
    runs = result.ranked
    cells = {f"{lang}_{name}": (lang, name) for lang, own in runs[0].languages.items() for name in own}
    means = list(runs[0].means) if len(runs[0].languages) > 1 else []
    keys = ["ranking", *means, *cells]
    rows: list[list[object]] = [
        [place, run.name, *(run.measures[key] for key in keys)] for place, run in enumerate(runs, 1)
    ]
    for name in result.statistics.get("ranking", ()):
        rows.append(["", name, *(result.statistics[key][name] for key in keys)])
    for name, guess in result.baselines.items():
        by_language = (guess.languages[lang][measure] for lang, measure in cells.values())
        rows.append(["", f"{name} baseline", guess.ranking, *(guess.means[key] for key in means), *by_language])
    return Table(["#", "run", "ranking", *means, *(" ".join(cell) for cell in cells.values())], rows)


def class_table(title: str, scores: TraitScores) -> Table:
    header = [title, "precision", "recall", "F1", "authors", *(f"as {label}" for label in scores.classes), "no answer"]
    rows = zip(scores.classes.items(), scores.confusion, strict=True)
    return Table(header, [[label, *vars(own).values(), *counts] for (label, own), counts in rows])


def _one_run(result: Evaluation, run: RunScores, detail: bool) -> Iterator[str]:
    yield f"{run.name} ({result.edition})\n" + table(*run_table(result, run))
    for title, scores in run.traits():
        if hops := scores.age_distance:
            yield f"{title} distance: mean {hops.mean:.4f}, sd {hops.sd:.4f} (no answer costs {hops.penalty})"
        if detail:
            yield table(*class_table(title, scores))
    yield f"ranking (PAN 2016 formula): {run.ranking:.4f}"


def summarise(result: Evaluation, detail: bool) -> str:
    runs = result.ranked
    parts = [part for run in runs if detail or len(runs) == 1 for part in _one_run(result, run, detail)]
    if len(runs) > 1:
        parts.append("Accuracy, ranked by the PAN 2016 formula\n" + table(*leaderboard(result)))
        parts.append(f"Significance by approximate randomisation, seed {result.seed}: {LEGEND}")
        for title, grid in grids(result).items():
            rows = [[place + 1, runs[place].name, *row[1:]] for place, row in enumerate(grid)]
            parts.append(table(["#", title, *map(str, range(2, len(runs) + 1))], rows))
    return "\n\n".join(parts)

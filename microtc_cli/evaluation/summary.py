"""A result as plain-text tables."""

from collections.abc import Iterator

from microtc_cli.evaluation.scores import Plain, measures
from microtc_cli.evaluation.significance import LEGEND, grids
from microtc_cli.tabular import table

Table = tuple[list[str], list[list[object]]]


def ranked_runs(result: Plain) -> list[Plain]:
    return sorted(result["runs"], key=lambda run: result["leaderboard"].index(run["name"]))


def traits_of(run: Plain) -> Iterator[tuple[str, Plain]]:
    for lang, own in run["languages"].items():
        yield from ((f"{lang} {name}", scores) for name, scores in own.items() if "classes" in scores)


def run_table(result: Plain, run: Plain) -> Table:
    guesses, rows = result["baselines"].values(), []
    for lang, own in run["languages"].items():
        for name, one in own.items():
            interval = "{:.4f}-{:.4f}".format(*one["interval"])
            scores = one["accuracy"], interval, one.get("macro_recall"), one.get("macro_f1")
            rows.append([lang, name, result["authors"][lang], *scores, *(g["languages"][lang][name] for g in guesses)])
    if len(run["languages"]) > 1:
        for name, mean in run["means"].items():
            rows.append(["mean", name, "", mean, "", "", "", *(guess["means"][name] for guess in guesses)])
    header = ["lang", "trait", "authors", "accuracy", "95% interval", "macro-recall", "macro-F1"]
    return [*header, *result["baselines"]], rows


def leaderboard(result: Plain) -> Table:
    """The runs, then their statistics, then the baselines. Means over one language would only repeat it."""
    runs = ranked_runs(result)
    cells = {f"{lang}_{name}": (lang, name) for lang, own in runs[0]["languages"].items() for name in own}
    means = list(runs[0]["means"]) if len(runs[0]["languages"]) > 1 else []
    keys = ["ranking", *means, *cells]
    rows: list[list[object]] = [
        [place, run["name"], *(measures(run)[key] for key in keys)] for place, run in enumerate(runs, 1)
    ]
    for name in result["statistics"].get("ranking", ()):
        rows.append(["", name, *(result["statistics"][key][name] for key in keys)])
    for name, guess in result["baselines"].items():
        by_language = (guess["languages"][lang][measure] for lang, measure in cells.values())
        rows.append(["", f"{name} baseline", guess["ranking"], *(guess["means"][key] for key in means), *by_language])
    return ["#", "run", "ranking", *means, *(" ".join(cell) for cell in cells.values())], rows


def _one_run(result: Plain, run: Plain, detail: bool) -> Iterator[str]:
    yield f"{run['name']} ({result['edition']})\n" + table(*run_table(result, run))
    for title, scores in traits_of(run):
        if hops := scores.get("age_distance"):
            yield f"{title} distance: mean {hops['mean']:.4f}, sd {hops['sd']:.4f} (no answer costs {hops['penalty']})"
        if detail:
            classes = scores["classes"]
            header = [title, "precision", "recall", "F1", "authors", *(f"as {label}" for label in classes), "no answer"]
            rows = zip(classes.items(), scores["confusion"], strict=True)
            yield table(header, [[label, *own.values(), *counts] for (label, own), counts in rows])
    yield f"ranking (PAN 2016 formula): {run['ranking']:.4f}"


def summarise(result: Plain, detail: bool) -> str:
    runs = ranked_runs(result)
    parts = [part for run in runs if detail or len(runs) == 1 for part in _one_run(result, run, detail)]
    if len(runs) > 1:
        parts.append("Accuracy, ranked by the PAN 2016 formula\n" + table(*leaderboard(result)))
        parts.append(f"Significance by approximate randomisation, seed {result['seed']}: {LEGEND}")
        for title, grid in grids(result).items():
            rows = [[place + 1, runs[place]["name"], *row[1:]] for place, row in enumerate(grid)]
            parts.append(table(["#", title, *map(str, range(2, len(runs) + 1))], rows))
    return "\n\n".join(parts)

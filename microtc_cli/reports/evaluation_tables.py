"""The tables of an evaluation, which the terminal and the HTML page share.

A cell of None is a score that does not apply, and an empty string is a cell left blank.
"""

from microtc_cli.evaluation.metrics import ACCURACY, MACRO_F1, MACRO_RECALL, TITLES
from microtc_cli.evaluation.results import (
    MAJORITY,
    RANKING,
    RMSE,
    Accuracy,
    EvaluationResult,
    RunScores,
    TraitScores,
    measure_key,
)
from microtc_cli.reports.estimates import label_tables, number_table
from microtc_cli.tabular import Table, span
from microtc_cli.wording import with_language

SYMBOL_LEGEND = "= p ≥ .05, * below .05, ** below .01, *** below .001, - not evaluated"

_MOST_RUNS_FOR_ALL_PAIRS = 4  # five runs would already take ten rows for each measure
_FEWEST_RUNS_FOR_STATISTICS = 5  # the quartiles of fewer runs would only repeat their scores
_MOST_CLASSES_FOR_MATRIX = 100  # a larger matrix cannot be read, and takes gigabytes to lay out
_SMALLEST_P = 0.0001  # a smaller p-value would be printed as 0.0000

Row = list[object]


def is_pan_formula(result: EvaluationResult) -> bool:
    """Tell whether the runs are ranked as an edition of PAN did."""
    return result.ranking_formula.startswith("PAN")


def formula_title(result: EvaluationResult) -> str:
    """Name what ranks the runs, as in "PAN 2016 formula" or "mean accuracy"."""
    if is_pan_formula(result):
        return f"{result.ranking_formula} formula"
    return result.ranking_formula


def score_title(result: EvaluationResult) -> str:
    """Name the main scores of the traits that are no numbers."""
    title = TITLES[result.score]
    if result.score != MACRO_F1 and result.runs[0].label_sets():
        return f"{title} or multi-label {TITLES[MACRO_F1]}"
    return title


def accuracy_table(result: EvaluationResult, run: RunScores) -> Table:
    """Make a row for each language and measure of a run, and then for each measure's mean.

    The score that ranks the runs comes first. For the joint measure, that is always an accuracy.
    """
    other_metrics = [name for name in (ACCURACY, MACRO_RECALL, MACRO_F1) if name != result.score]
    baselines = result.baselines.values()
    has_probabilities = any(scores.calibration for _, scores in run.traits())

    header = ["lang", "trait", "authors", TITLES[result.score], "95% interval"]
    header += [TITLES[metric] for metric in other_metrics]
    header += result.baselines.keys()
    if has_probabilities:
        header.append("calibration error")

    rows = []
    for lang in run.languages:
        for measure, scores in run.accuracies(lang).items():
            row: Row = [lang, measure, scores.authors]
            row += [scores.main_score, span(scores.main_interval)]
            row += [_metric_value(scores, metric) for metric in other_metrics]
            row += [baseline.languages[lang][measure] for baseline in baselines]
            if has_probabilities:
                row.append(calibration_error(scores))
            rows.append(row)

    if len(run.languages) > 1:
        measures_with_rows = {measure for lang in run.languages for measure in run.accuracies(lang)}
        for measure, mean in run.means.items():
            if measure not in measures_with_rows:
                continue
            row = ["mean", measure, "", mean, ""]
            row += ["" for _ in other_metrics]
            row += [baseline.means[measure] for baseline in baselines]
            if has_probabilities:
                row.append("")
            rows.append(row)
    return Table(header, rows)


def _metric_value(scores: Accuracy, metric: str) -> float | None:
    """Look a metric up by its name. The joint measure has no macro scores."""
    if metric == ACCURACY:
        return scores.accuracy
    if not isinstance(scores, TraitScores):
        return None
    return scores.macro_f1 if metric == MACRO_F1 else scores.macro_recall


def calibration_error(scores: Accuracy) -> float | None:
    """Return a measure's calibration error, if its answers have probabilities."""
    if isinstance(scores, TraitScores) and scores.calibration:
        return scores.calibration.error
    return None


def label_set_table(result: EvaluationResult, run: RunScores) -> Table:
    """Make a row for each language and multi-label trait of a run, and for each trait's mean."""
    baselines = result.baselines.values()
    header = ["lang", "trait", "authors", "macro-F1", "95% interval"]
    header += ["micro-F1", "Jaccard", "exact match", *result.baselines]

    rows = []
    for (lang, trait), scores in run.label_sets().items():
        row: Row = [lang, trait, scores.authors, scores.macro_f1, span(scores.interval)]
        row += [scores.micro_f1, scores.jaccard, scores.accuracy]
        row += [baseline.languages[lang][trait] for baseline in baselines]
        rows.append(row)

    if len(run.languages) > 1:
        for trait in dict.fromkeys(trait for _, trait in run.label_sets()):
            row = ["mean", trait, "", run.means[trait], "", "", "", ""]
            row += [baseline.means[trait] for baseline in baselines]
            rows.append(row)
    return Table(header, rows)


def score_tables(result: EvaluationResult, run: RunScores) -> list[Table]:
    """Make a table for each kind of trait that a run is scored on."""
    by_kind = [accuracy_table(result, run), label_set_table(result, run), rmse_table(result, run)]
    return [table for table in by_kind if table.rows]


def rmse_table(result: EvaluationResult, run: RunScores) -> Table:
    """Make a row for each numeric trait of a run, and one for their mean if there are several."""
    table = number_table(run.numbers())
    if len(table.rows) < 2:
        return table
    baseline_rmse = result.baselines[MAJORITY].means[RMSE]
    mean_row = ["mean", "", "", run.means[RMSE], "", baseline_rmse]
    return Table(table.header, [*table.rows, mean_row])


def group_table(result: EvaluationResult, run: RunScores) -> Table:
    """Make a row for each trait and group of authors."""
    title = score_title(result)
    if run.numbers():
        title += " or RMSE"
    header = ["lang", "trait", "by", "value", "authors", title, "95% interval"]
    rows = []
    for group in run.groups or []:
        names = [group.lang, group.trait, group.by, group.value]
        rows.append([*names, group.authors, group.score, span(group.interval)])
    return Table(header, rows)


def tables_by_label(run: RunScores) -> list[Table]:
    """Make a table of the labels of each multi-label trait of a run."""
    return label_tables(run.label_sets())


def shows_matrix(scores: TraitScores) -> bool:
    """Tell whether a trait has few enough classes to show its whole confusion matrix."""
    return len(scores.classes) <= _MOST_CLASSES_FOR_MATRIX


def class_table(title: str, scores: TraitScores) -> Table:
    """Make a row for each class of a trait, with its scores and its row of the confusion matrix."""
    if not shows_matrix(scores):
        return _brief_class_table(title, scores)
    answer_headings = [f"as {label}" for label in scores.classes]
    header = [title, "precision", "recall", "F1", "authors", *answer_headings, "no answer"]
    rows = []
    for label, counts in zip(scores.classes, scores.confusion, strict=True):
        of_class = scores.classes[label]
        figures = [of_class.precision, of_class.recall, of_class.f1, of_class.authors]
        rows.append([label, *figures, *counts])
    return Table(header, rows)


def _brief_class_table(title: str, scores: TraitScores) -> Table:
    """Make a row for each class of a trait, with its scores and its commonest wrong answer."""
    header = [title, "precision", "recall", "F1", "authors", "most taken for", "times", "no answer"]
    labels = list(scores.classes)
    rows = []
    for code, (label, of_class) in enumerate(scores.classes.items()):
        *mistakes, n_unanswered = scores.confusion[code]
        mistakes[code] = 0
        times = max(mistakes)
        taken_for = labels[mistakes.index(times)] if times else None
        figures = [of_class.precision, of_class.recall, of_class.f1, of_class.authors]
        rows.append([label, *figures, taken_for, times, n_unanswered])
    return Table(header, rows)


def leaderboard_table(result: EvaluationResult) -> Table:
    """Make a row for each run, then for each statistic over the runs, then for each baseline."""
    runs = result.ranked
    best = runs[0]  # every run has the same measures
    measures = [
        (lang, measure) for lang in best.languages for measure in best.without_numbers(lang)
    ]
    means = list(best.means)
    if len(best.languages) == 1:  # a measure's mean would only repeat its one score
        means = [name for name in means if name == RMSE]

    header = ["#", "run", RANKING, *means]
    if len(best.languages) == 1:
        header += [with_language(lang, measure) for lang, measure in measures]
    else:  # without its language, a measure would be headed like its mean
        header += [f"{lang} {measure}" for lang, measure in measures]
    keys = [RANKING, *means]
    keys += [measure_key(lang, measure) for lang, measure in measures]

    rows: list[Row] = []
    for run in runs:
        scores = run.measures
        rows.append([result.ranks[run.name], run.name, *(scores[key] for key in keys)])
    if len(runs) >= _FEWEST_RUNS_FOR_STATISTICS:
        for statistic in result.statistics[RANKING]:
            rows.append(["", statistic, *(result.statistics[key][statistic] for key in keys)])
    for name, baseline in result.baselines.items():
        row: Row = ["", f"{name} baseline", baseline.ranking]
        row += [baseline.means[measure] for measure in means]
        row += [baseline.languages[lang][measure] for lang, measure in measures]
        rows.append(row)
    return Table(header, rows)


def comparison_table(result: EvaluationResult) -> Table:
    """Make a row for each paired test. Of many runs, only the first given is set against others."""
    tests = result.significance
    if len(result.runs) > _MOST_RUNS_FOR_ALL_PAIRS:
        first_given = result.runs[0].name
        tests = [test for test in tests if test.runs[0] == first_given]

    header = ["lang", "trait", "run", "against", "difference", "95% interval", "p", ""]
    rows = []
    for test in tests:
        low, high = test.interval
        interval = f"{low:+.4f} to {high:+.4f}"
        is_tiny = test.p is not None and test.p < _SMALLEST_P
        p = f"<{_SMALLEST_P}" if is_tiny else test.p
        names = [test.lang, test.measure, *test.runs]
        rows.append([*names, test.difference, interval, p, test.symbol])
    return Table(header, rows)


def significance_grids(result: EvaluationResult) -> dict[str, list[list[str]]]:
    """Arrange the tests' symbols in a square for each title, such as "en gender".

    Rows and columns follow the leaderboard. Only the cells above the diagonal are filled.
    """
    n_runs = len(result.leaderboard)
    position_of_run = {name: position for position, name in enumerate(result.leaderboard)}
    grids: dict[str, list[list[str]]] = {}
    for test in result.significance:
        title = with_language(test.lang, test.measure)
        if title not in grids:
            grids[title] = [[""] * n_runs for _ in range(n_runs)]
        row, column = sorted(position_of_run[name] for name in test.runs)
        grids[title][row][column] = test.symbol
    return grids

"""A whole evaluation as one table, for `--format csv` and `to_pandas`."""

from microtc_cli.evaluation.results import (
    MAJORITY,
    RMSE,
    EvaluationResult,
    GroupScore,
    MeasureScores,
    NumberScores,
    RunScores,
    TraitScores,
)
from microtc_cli.reports.evaluation_tables import calibration_error
from microtc_cli.tabular import Table

_COLUMNS = [
    "run",
    "rank",
    "ranking",
    "lang",
    "trait",
    "authors",
    "accuracy",
    "low",
    "high",
    "macro_recall",
    "macro_f1",
    "calibration_error",
    "majority",
    "rmse",
    "correlation",
    "baseline_rmse",
]
_GROUP_COLUMNS = ["by", "value"]

Cells = dict[str, object]  # by column


def tidy_table(result: EvaluationResult) -> Table:
    """Make a row for each run, language and measure, and then one for each group.

    `low` and `high` bound the score that ranks the runs. A cell that does not apply is None.
    """
    measure_records = []
    group_records = []
    for run in result.ranked:
        run_cells = _run_cells(result, run)
        for lang, measure, scores in run.each_measure():
            measure_records.append(run_cells | _measure_cells(result, lang, measure, scores))
        for group in run.groups or []:
            group_records.append(run_cells | _group_cells(group, result.score))

    header = list(_COLUMNS)
    if group_records:
        header += _GROUP_COLUMNS
    records = measure_records + group_records
    return Table(header, [[cells.get(column) for column in header] for cells in records])


def _run_cells(result: EvaluationResult, run: RunScores) -> Cells:
    """Fill the cells that all rows of a run share."""
    return {"run": run.name, "rank": result.ranks[run.name], "ranking": run.ranking}


def _measure_cells(
    result: EvaluationResult, lang: str, measure: str, scores: MeasureScores
) -> Cells:
    """Fill the cells of one measure."""
    cells: Cells = {"lang": lang, "trait": measure, "authors": scores.authors}
    if isinstance(scores, NumberScores):
        cells["rmse"] = scores.rmse
        cells["correlation"] = scores.correlation
        cells["baseline_rmse"] = scores.baseline_rmse
        return cells

    cells["accuracy"] = scores.accuracy
    cells["low"], cells["high"] = scores.main_interval
    cells["calibration_error"] = calibration_error(scores)
    cells["majority"] = result.baselines[MAJORITY].languages[lang][measure]
    if isinstance(scores, TraitScores):
        cells["macro_recall"] = scores.macro_recall
        cells["macro_f1"] = scores.macro_f1
    return cells


def _group_cells(group: GroupScore, metric: str) -> Cells:
    """Fill the cells of one group. Its score goes into the column of its metric."""
    cells: Cells = {
        "lang": group.lang,
        "trait": group.trait,
        "authors": group.authors,
        "by": group.by,
        "value": group.value,
    }
    if group.interval is None:  # a numeric trait
        cells[RMSE] = group.score
    else:
        cells[metric.replace("-", "_")] = group.score
        cells["low"], cells["high"] = group.interval
    return cells

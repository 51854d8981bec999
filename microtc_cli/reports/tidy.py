"""A whole evaluation as one table, for `--format csv` and `to_pandas`."""

from dataclasses import asdict

from microtc_cli.evaluation.metrics import MACRO_F1
from microtc_cli.evaluation.results import (
    MAJORITY,
    RMSE,
    EvaluationResult,
    GroupScore,
    LabelSetScores,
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
_LABEL_COLUMNS = ["micro_f1", "jaccard", "label", "precision", "recall", "f1"]
_GROUP_COLUMNS = ["by", "value"]

Cells = dict[str, object]  # by column


def tidy_table(result: EvaluationResult) -> Table:
    """Make a row for each run, language and measure, and then one for each group.

    A multi-label trait also has a row for each label, before those of the groups.
    `low` and `high` bound the score that ranks the runs. A cell that does not apply is None.
    """
    measure_records = []
    label_records = []
    group_records = []
    for run in result.ranked:
        run_cells = _run_cells(result, run)
        for lang, measure, scores in run.each_measure():
            measure_records.append(run_cells | _measure_cells(result, lang, measure, scores))
        label_sets = run.label_sets()
        for (lang, trait), scores in label_sets.items():
            label_records += [run_cells | cells for cells in _label_cells(lang, trait, scores)]
        for group in run.groups or []:
            metric = MACRO_F1 if (group.lang, group.trait) in label_sets else result.score
            group_records.append(run_cells | _group_cells(group, metric))

    header = list(_COLUMNS)
    if label_records:
        header += _LABEL_COLUMNS
    if group_records:
        header += _GROUP_COLUMNS
    records = measure_records + label_records + group_records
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
    cells["majority"] = result.baselines[MAJORITY].languages[lang][measure]
    if isinstance(scores, LabelSetScores):
        cells["macro_f1"] = scores.macro_f1
        cells["micro_f1"] = scores.micro_f1
        cells["jaccard"] = scores.jaccard
        return cells

    cells["calibration_error"] = calibration_error(scores)
    if isinstance(scores, TraitScores):
        cells["macro_recall"] = scores.macro_recall
        cells["macro_f1"] = scores.macro_f1
    return cells


def _label_cells(lang: str, trait: str, scores: LabelSetScores) -> list[Cells]:
    """Fill the cells of each label of a multi-label trait."""
    return [
        {"lang": lang, "trait": trait, "label": label, **asdict(of_label)}
        for label, of_label in scores.labels.items()
    ]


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

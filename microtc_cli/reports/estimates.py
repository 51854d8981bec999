"""What to expect of a model, as `train` and `info` print it."""

from collections.abc import Mapping

from microtc_cli.data import Task
from microtc_cli.errors import abridged
from microtc_cli.evaluation.estimates import ExpectedAccuracy
from microtc_cli.evaluation.results import LabelSetScores, NumberScores
from microtc_cli.tabular import Table, format_table, printable, span
from microtc_cli.wording import for_reader, with_language

_POOR_RECALL = 0.5  # below this, most authors of a class are missed

Estimate = ExpectedAccuracy | LabelSetScores | NumberScores


def describe(expected: Mapping[Task, Estimate], unit: str) -> str:
    """Lay out the expected scores of each language and trait. Without any, give ""."""
    if not expected:
        return ""
    accuracies = {}
    label_sets = {}
    numbers = {}
    for task, scores in expected.items():
        if isinstance(scores, ExpectedAccuracy):
            accuracies[task] = scores
        elif isinstance(scores, LabelSetScores):
            label_sets[task] = scores
        else:
            numbers[task] = scores

    lines = [f"Expected on new {unit} like these, by cross-validation:"]
    for table in (_accuracy_table(accuracies), _label_set_table(label_sets), number_table(numbers)):
        if table.rows:
            lines.append(format_table(*for_reader(table, unit)))
    lines += _notes_on_groups(accuracies)
    lines += _notes_on_unequal_classes(accuracies)
    for table in label_tables(label_sets):
        lines += ["", format_table(*for_reader(table, unit))]
    lines += map(printable, notes_on_all_labels(label_sets))
    return "\n".join(lines)


def _accuracy_table(estimates: Mapping[Task, ExpectedAccuracy]) -> Table:
    """Make a row for each trait with classes."""
    header = ["lang", "trait", "authors", "accuracy", "95% interval", "majority"]
    rows = [
        [*task, estimate.authors, estimate.accuracy, span(estimate.interval), estimate.majority]
        for task, estimate in estimates.items()
    ]
    return Table(header, rows)


def _label_set_table(estimates: Mapping[Task, LabelSetScores]) -> Table:
    """Make a row for each multi-label trait."""
    header = ["lang", "trait", "authors", "macro-F1", "micro-F1", "Jaccard", "exact match"]
    rows = [
        [*task, scores.authors, scores.macro_f1, scores.micro_f1, scores.jaccard, scores.accuracy]
        for task, scores in estimates.items()
    ]
    return Table(header, rows)


def label_tables(label_sets: Mapping[Task, LabelSetScores]) -> list[Table]:
    """Make a table for each multi-label trait, with a row for each label."""
    tables = []
    for (lang, trait), scores in label_sets.items():
        header = [with_language(lang, trait), "precision", "recall", "F1", "authors"]
        rows: list[list[object]] = [
            [label, of_label.precision, of_label.recall, of_label.f1, of_label.authors]
            for label, of_label in scores.labels.items()
        ]
        tables.append(Table(header, rows))
    return tables


def notes_on_all_labels(label_sets: Mapping[Task, LabelSetScores]) -> list[str]:
    """Give the macro-F1 of always answering with every label, which no other fixed answer beats."""
    notes = []
    for (lang, trait), scores in label_sets.items():
        # With a recall of 1, a label's precision is its share of the authors.
        shares = [of_label.authors / scores.authors for of_label in scores.labels.values()]
        f1s = [2 * share / (1 + share) for share in shares]
        macro_f1 = sum(f1s) / len(f1s)
        task = with_language(lang, trait)
        notes.append(f"{task}: always giving every label would have a macro-F1 of {macro_f1:.4f}.")
    return notes


def number_table(numbers: Mapping[Task, NumberScores]) -> Table:
    """Make a row for each numeric trait."""
    header = ["lang", "trait", "authors", "RMSE", "correlation", "the mean's RMSE"]
    rows = [
        [*task, scores.authors, scores.rmse, scores.correlation, scores.baseline_rmse]
        for task, scores in numbers.items()
    ]
    return Table(header, rows)


def _notes_on_groups(estimates: Mapping[Task, ExpectedAccuracy]) -> list[str]:
    """Say how many groups each interval rests on, and which classes could not be tested."""
    notes = []
    for (lang, trait), estimate in estimates.items():
        task = with_language(lang, trait)
        if estimate.groups:
            notes.append(
                f"{task}: the accuracy is for new groups, and its interval rests on "
                f"{estimate.groups} groups."
            )
        if estimate.untested:
            names = abridged([repr(name) for name in estimate.untested])
            notes.append(
                f"{task}: a class with only one group is learned, but cannot be tested. "
                f"The accuracy leaves out {names}."
            )
    return [printable(note) for note in notes]


def _notes_on_unequal_classes(estimates: Mapping[Task, ExpectedAccuracy]) -> list[str]:
    """List the recalls of unequal classes, and say what to do if one of them is poor."""
    notes = []
    all_recalls: list[float] = []
    for (lang, trait), estimate in estimates.items():
        if estimate.recalls:
            listed = ", ".join(f"{name} {recall:.2f}" for name, recall in estimate.recalls.items())
            task = with_language(lang, trait)
            notes.append(printable(f"{task} has unequal classes. Recall: {listed}"))
            all_recalls.extend(estimate.recalls.values())
    if any(recall < _POOR_RECALL for recall in all_recalls):
        notes.append(
            "To find more of the small classes, at a cost in accuracy, use `predict --prior equal`."
            " It needs a model with calibrate = true, which is the default."
        )
    return notes

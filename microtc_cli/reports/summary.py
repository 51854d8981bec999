"""An evaluation as `evaluate` and `cv` print it."""

from collections.abc import Iterator
from typing import NamedTuple

from microtc_cli.editions import CUSTOM_TITLE
from microtc_cli.evaluation.results import EvaluationResult, RunScores
from microtc_cli.reports import evaluation_tables as tables
from microtc_cli.reports.estimates import notes_on_all_labels
from microtc_cli.reports.tidy import tidy_table
from microtc_cli.tabular import Table, escape, format_table
from microtc_cli.wording import for_reader

# Two runs need no grid, and that of more than 25 is too wide for a terminal.
_RUNS_FOR_GRIDS = range(3, 26)


class _Section(NamedTuple):
    """A line of text, a table, or a table under its title."""

    title: str = ""
    table: Table | None = None


def summarise(result: EvaluationResult, *, per_class: bool = False, style: str = "text") -> str:
    """Lay an evaluation out as tables.

    Args:
        result: The evaluation.
        per_class: Whether to show every run in full, with each class's scores and confusions.
        style: "text", "markdown" or "latex", or "csv" for everything in a single table.
    """
    if style == "csv":
        table = tidy_table(result)
        return format_table(table.header, table.rows, style)
    sections = _sections(result, per_class=per_class)
    return "\n\n".join(_format_section(section, style, result.unit) for section in sections)


def _format_section(section: _Section, style: str, unit: str) -> str:
    """Write a section's title above its table."""
    parts = []
    if section.title:
        parts.append(escape(section.title, style))
    if section.table is not None:
        table = for_reader(section.table, unit)
        parts.append(format_table(table.header, table.rows, style))
    # Markdown and LaTeX need a blank line to end the title's paragraph.
    gap = "\n" if style == "text" else "\n\n"
    return gap.join(parts)


def _sections(result: EvaluationResult, *, per_class: bool) -> Iterator[_Section]:
    """Yield the sections of each run, and then those that compare the runs."""
    has_several_runs = len(result.runs) > 1
    for run in result.ranked:
        if run.groups:
            yield _Section(f"{run.name}, by group", tables.group_table(result, run))
        if per_class or not has_several_runs:
            yield from _run_sections(result, run, per_class=per_class)
    if has_several_runs:
        yield from _comparison_sections(result)


def _run_sections(
    result: EvaluationResult, run: RunScores, *, per_class: bool
) -> Iterator[_Section]:
    """Yield one run's tables, its age distances and its ranking."""
    title = run.name if result.edition == CUSTOM_TITLE else f"{run.name} ({result.edition})"
    for table in tables.score_tables(result, run) + tables.tables_by_label(run):
        yield _Section(title, table)
        title = ""  # only the first table has it

    for note in notes_on_all_labels(run.label_sets()):
        yield _Section(note)

    for trait_title, scores in run.traits():
        distance = scores.age_distance
        if distance is not None:
            yield _Section(
                f"{trait_title} distance: mean {distance.mean:.4f}, sd {distance.sd:.4f} "
                f"(no answer costs {distance.penalty})"
            )
        if per_class:
            yield _Section(table=tables.class_table(trait_title, scores))

    yield _Section(f"ranking ({tables.formula_title(result)}): {run.ranking:.4f}")


def _comparison_sections(result: EvaluationResult) -> Iterator[_Section]:
    """Yield the leaderboard, the paired tests and their grids."""
    formula = tables.formula_title(result)
    if tables.is_pan_formula(result):
        formula = f"the {formula}"
    yield _Section(f"Ranked by {formula}", tables.leaderboard_table(result))

    if result.significance:
        title = (
            f"Differences in {tables.score_title(result)}, by approximate randomisation "
            f"with seed {result.seed}: {tables.SYMBOL_LEGEND}"
        )
        yield _Section(title, tables.comparison_table(result))

    if len(result.runs) in _RUNS_FOR_GRIDS:
        heading = "The same tests as a grid, in which each column is the run with that number"
        for title, grid in tables.significance_grids(result).items():
            yield _Section(heading, _grid_table(title, grid, result.leaderboard))
            heading = ""  # only the first grid has it


def _grid_table(title: str, grid: list[list[str]], run_names: list[str]) -> Table:
    """Number the runs of a grid, and drop its first column, which is always empty."""
    numbers = range(1, len(run_names) + 1)
    header = ["", title, *map(str, numbers[1:])]
    rows = [
        [number, name, *symbols[1:]]
        for number, name, symbols in zip(numbers, run_names, grid, strict=True)
    ]
    return Table(header, rows)

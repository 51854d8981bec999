"""An evaluation as one self-contained HTML page. Importing this needs the `report` extra."""

import jinja2  # noqa: F401  # so that a missing extra shows before the long work

from microtc_cli import wording
from microtc_cli.editions import CUSTOM_TITLE
from microtc_cli.evaluation.matching import FAULT_DESCRIPTIONS
from microtc_cli.evaluation.results import EvaluationResult
from microtc_cli.reports import charts, evaluation_tables
from microtc_cli.tabular import page


def render(result: EvaluationResult) -> str:
    """Fill the template `evaluation.html.j2` with an evaluation's tables and charts."""
    figures = charts.figures(result)
    return page(
        "reports",
        "evaluation",
        result=result,
        tables=evaluation_tables,
        wording=wording,
        is_pan=result.edition != CUSTOM_TITLE,
        charts={title: charts.data_url(figure) for title, figure in figures.items()},
        grids=evaluation_tables.significance_grids(result),
        fault_descriptions=FAULT_DESCRIPTIONS,
    )

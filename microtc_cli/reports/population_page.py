"""A population's figures as one self-contained HTML page. Importing needs the `report` extra."""

import jinja2  # noqa: F401  # so that a missing extra shows before the long work

from microtc_cli import __version__
from microtc_cli.reports import population, population_charts
from microtc_cli.reports.charts import data_url
from microtc_cli.reports.population import PopulationResult
from microtc_cli.tabular import page


def render(result: PopulationResult) -> str:
    """Fill the template `population.html.j2` with a result's tables and charts."""
    figures = population_charts.figures(result)
    return page(
        "reports",
        "population",
        result=result,
        version=__version__,
        layout=population,
        chart_title=population_charts.chart_title,
        charts={title: data_url(figure) for title, figure in figures.items()},
    )

"""The result that `estimate_shares` returns."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from microtc_cli.errors import UsageError, import_extra
from microtc_cli.evaluation.results import plain
from microtc_cli.files import check_outputs
from microtc_cli.formats.runs import check_table_name, earlier_output_test, write_table
from microtc_cli.formats.tables import is_table
from microtc_cli.reports.population import (
    SHARES_TABLE_COLUMNS,
    PopulationResult,
    summarise,
    tidy_table,
)

__all__ = ["SHARES_TABLE_COLUMNS", "Shares", "check_shares_table", "import_page"]


@dataclass(frozen=True, repr=False)
class Shares(PopulationResult):
    """Each class's share of a population, with 95% intervals. It prints as `microtc shares` does.

    Attributes:
        measurements: The figures for each language and trait. `measurements[0].shares` has each
            class's share, first in the whole corpus and then in each group. Shares are from 0 to 1.
        classifier: What answered for the unlabelled authors, as in "the model m.microtc",
            "the run r.csv" or "a model trained on the sample".
        by: The column whose values are the groups, or None.
        mean: The numeric column whose mean was estimated in each class, or None.
        notes: Sentences on how the data was treated, which are printed last.
        unit: What the printed tables count: "authors", or "documents" for a table without ids.
    """

    def __repr__(self) -> str:
        """Lay the figures out as the command line prints them."""
        return summarise(self)

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints, as dicts, lists, strings and numbers."""
        converted = dict(plain(self))
        for record, measurement in zip(converted["measurements"], self.measurements, strict=True):
            # `plain` makes a list of a named tuple, which would not say which count is which.
            sizes = measurement.group_sizes
            record["group_sizes"] = {group: size._asdict() for group, size in sizes.items()}
        return converted

    def to_pandas(self) -> Any:
        """Return a DataFrame with a row for each language, trait, group and class.

        The columns are `lang`, `trait`, `group`, `class`, `share`, `low` and `high`. The group is
        missing for the whole corpus, and the figures are where too few authors are labelled. A
        class is always a string, such as "1".
        """
        import pandas

        table = tidy_table(self)
        frame = pandas.DataFrame(table.rows, columns=list(table.header))
        return frame.astype({"share": float, "low": float, "high": float})

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the table of `to_pandas`.

        Args:
            path: A `.csv`, `.tsv` or `.jsonl` file.

        Raises:
            ValueError: If the path has another ending, or holds anything but such a table.
        """
        path = Path(path)
        check_shares_table(path)
        table = tidy_table(self)
        write_table(path, table.header, table.rows)

    def to_html(self) -> str:
        """Return the page that `--report` writes, with its charts inside.

        Raises:
            ValueError: If the `report` extra is not installed.
        """
        return str(import_page().render(self))

    def figures(self) -> dict[str, Any]:
        """Draw the charts of the HTML report.

        Returns:
            Matplotlib figures, under titles such as "gender: shares", or "en gender: shares" if the
            corpus has a language. With `by` there are also "differences in shares", and with `mean`
            there are "means" and "differences in means".

        Raises:
            ValueError: If the `report` extra is not installed.
        """
        charts = import_extra("microtc_cli.reports.population_charts", "figures()", "report")
        return dict(charts.figures(self))


def import_page() -> Any:
    """Import the module of the HTML report, which needs an extra."""
    return import_extra("microtc_cli.reports.population_page", "An HTML report", "report")


def check_shares_table(path: Path) -> None:
    """Fail unless a table of shares can be written to a path, and replaces only another."""
    if not is_table(path):
        raise UsageError(f"{path} cannot be written. Name a .csv, .tsv or .jsonl file.")
    check_table_name(path)
    check_outputs([(path, earlier_output_test(SHARES_TABLE_COLUMNS))])

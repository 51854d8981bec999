"""The result that `evaluate` and `cross_validate` return."""

from dataclasses import fields
from typing import Any, Self

from microtc_cli.errors import import_extra
from microtc_cli.evaluation.results import EvaluationResult, Mistake, plain
from microtc_cli.reports.summary import summarise
from microtc_cli.reports.tidy import tidy_table


class Evaluation(EvaluationResult):
    """The scores of one run or several, with baselines and tests of their differences.

    It prints as the tables of `microtc evaluate`. A *measure* is the name of a trait, or "joint"
    for the share of authors whose classes are all right.

    Attributes:
        version: The version of microtc that scored the runs.
        seed: The seed of the bootstrap and of the randomisation tests.
        shuffles: The number of shuffles in each randomisation test.
        edition: The edition of PAN that the truth belongs to, as in "PAN 2017".
        score: What compares the runs: "accuracy", "macro-f1" or "macro-recall". A multi-label
            trait always counts with its macro-F1.
        ranking_formula: The name of the formula that makes one figure of a run's scores.
        authors: The number of labelled authors in each language.
        baselines: The scores of the "random" and the "majority" baseline.
        runs: Each run's scores, in the order given. `runs[0].languages["en"]["gender"]` has
            those of one trait, and `runs[0].ranking` is the figure that ranks the run.
        leaderboard: The names of the runs, the best first.
        ranks: Each run's rank, from 1. Tied runs share a rank.
        statistics: For each score, its quartiles, mean and standard deviation over the runs.
            Empty for a single run.
        significance: A paired test for each pair of runs, language and measure.
        answers: The answers that were scored: for each run's name, a list with one table for each
            repeat. After `cross_validate`, these are the out-of-fold `Predictions`.
        unit: What the printed tables count: "authors", or "documents" for a table without ids.
        list_mistakes: The function that `mistakes` calls.
    """

    @classmethod
    def from_result(cls, result: EvaluationResult) -> Self:
        """Give a computed result the methods that show and export it."""
        return cls(**{field.name: getattr(result, field.name) for field in fields(result)})

    def __repr__(self) -> str:
        """Lay the scores out as the command line prints them."""
        return summarise(self)

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints, as dicts, lists, strings and numbers."""
        return dict(plain(self))

    def to_pandas(self) -> Any:
        """Return a DataFrame with a row for each run, language and measure.

        It also has a row for each label of a multi-label trait, and with `by` for each group. The
        columns are those of `--format csv`.
        """
        import pandas

        table = tidy_table(self)
        return pandas.DataFrame(table.rows, columns=table.header)

    def to_html(self) -> str:
        """Return the page that `--report` writes, with its charts inside.

        Raises:
            ValueError: If the `report` extra is not installed.
        """
        return str(import_page().render(self))

    def figures(self) -> dict[str, Any]:
        """Draw the charts of the HTML report.

        Returns:
            Matplotlib figures. The one under a language, such as "en", shows each run beside the
            baselines. The one under "RUN: LANG TRAIT" shows how well the run's probabilities hold.

        Raises:
            ValueError: If the `report` extra is not installed.
        """
        charts = import_extra("microtc_cli.reports.charts", "figures()", "report")
        return dict(charts.figures(self))

    def mistakes(self) -> list[Mistake]:
        """List the wrong answers of every run, those with the highest probability first.

        Returns:
            Named tuples of `run`, `id`, `lang`, `trait`, `truth`, `answer` and `probability`.
            A set of labels is wrong if it differs in any label. Numeric traits have no mistakes.
        """
        return self.list_mistakes()


def import_page() -> Any:
    """Import the module of the HTML report, which needs an extra."""
    return import_extra("microtc_cli.reports.evaluation_page", "An HTML report", "report")

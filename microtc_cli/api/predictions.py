"""The answers that `Profiler.predict` returns, and the checks on where they may be written."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from microtc_cli.data import FILE
from microtc_cli.editions import Edition
from microtc_cli.errors import DataError, group_by_cause, itemise
from microtc_cli.files import check_outputs
from microtc_cli.formats import bare_runs
from microtc_cli.formats.pan.answers import RunFolder
from microtc_cli.formats.runs import (
    check_run_name,
    check_table_name,
    earlier_output_test,
    earlier_run_test,
    submission_header,
    write_run,
)
from microtc_cli.formats.sources import Source
from microtc_cli.formats.tables import is_table
from microtc_cli.model.manifest import Manifest
from microtc_cli.run_table import SCORE_COLUMNS, SHARE_COLUMNS, RunTable


class Predictions(RunTable):
    """A model's answers. Item `i` of every list and array belongs to the author `ids[i]`.

    Attributes:
        ids: The authors' ids.
        langs: Their languages.
        labels: For each trait, an array of the answers. It has None where there is none.
        probabilities: For each trait with classes, the probability of each answer, or NaN.
        shares: Each class's estimated share of the authors, if `shares=True` was given.
        shifted: The languages whose posts are unlike those of the training.
        foreign: The ids of authors who use hardly any of the training's common words.
        trained_on: The ids of authors whom the model was trained on. Its answers for them say
            nothing about its accuracy.
        kept: The columns that `keep` named, by name.
        problems: The authors who have no answer, and why.
    """

    def to_pandas(self) -> Any:
        """Return the answers as a DataFrame, with the columns that `write` gives a table."""
        import pandas

        return pandas.DataFrame(self.table()).infer_objects()

    def write(
        self, path: str | os.PathLike[str], submission: bool = False, *, no_header: bool = False
    ) -> None:
        """Write the answers.

        Args:
            path: A `.csv`, `.tsv` or `.jsonl` file. Any other path becomes a folder of PAN's XML
                answers, unless it is named like a file, as `run.txt` is.
            submission: Write only the ids and the answers, as shared tasks ask.
            no_header: Write only the answers, with a line for each row of the input table. The
                file may have any name, such as `run.txt`.

        Raises:
            ValueError: If the path holds another kind of file, or the authors' own files, or if
                a submission in CSV or TSV would have a cell that a spreadsheet runs. Also if
                an id cannot be a file's name, and then all other answers have been written.
        """
        path = Path(path)
        if not is_table(path) and not submission and not no_header:
            author_folders = {Path(file).parent for file in self.columns.get(FILE, ())}
            RunFolder(path, self.edition, set(map(str, self.langs))).check(author_folders, [])
        unwritten = write_run(path, self, submission, no_header=no_header)
        if unwritten:
            raise DataError(itemise("These answers were not written:", group_by_cause(unwritten)))


def check_run_outputs(
    run_path: Path,
    sources: Sequence[Source],
    manifest: Manifest,
    edition: Edition,
    *,
    submission: bool = False,
    no_header: bool = False,
    other_inputs: Collection[Path | None] = (),
    scores_path: Path | None = None,
    shares_path: Path | None = None,
) -> None:
    """Fail before the long work unless every output can be written without harm.

    Args:
        run_path: The table or folder for the answers.
        sources: The corpora to be answered, whose files must not be overwritten.
        manifest: The model's manifest.
        edition: The edition that the answers will follow.
        submission: Whether only the ids and the answers will be written.
        no_header: Whether only the answers will be written, as plain lines.
        other_inputs: Other files that must not be overwritten, such as the model's.
        scores_path: The table for each class's score, if one is wanted.
        shares_path: The table for the share estimates, if one is wanted.
    """
    if no_header:
        bare_runs.check_bare_name(run_path)
        if len(sources) > 1 or sources[0].table is None:
            raise bare_runs.not_one_table()
    else:
        check_run_name(run_path)
    for path in (scores_path, shares_path):
        check_table_name(path)

    learned = {trait for _, trait in manifest.entries}
    traits = [trait for trait in edition.names if trait in learned]
    header = submission_header(sources[0].layout, traits, is_pooled=len(sources) > 1)
    is_run = earlier_run_test(header if submission else None)
    if no_header:
        classes = [label for entry in manifest.entries.values() for label in entry.classes]
        classes += [label for trait in edition.traits for label in trait.labels]
        is_run = bare_runs.earlier_bare_run_test(classes)
    is_file = no_header or is_table(run_path)
    outputs = [
        (run_path if is_file else None, is_run),
        (scores_path, earlier_output_test(SCORE_COLUMNS)),
        (shares_path, earlier_output_test(SHARE_COLUMNS)),
    ]
    check_outputs(outputs, [*other_inputs, *(file for source in sources for file in source.files)])

    if not is_file:
        folders = [folder for source in sources for folder in source.folders]
        langs = {folder.lang for folder in folders if folder.lang} or set(manifest.languages)
        inputs = [source.location for source in sources] + [folder.path for folder in folders]
        RunFolder(run_path, edition, langs).check(inputs, [scores_path, shares_path])

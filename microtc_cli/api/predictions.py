"""The answers that `Profiler.predict` returns."""

import os
from pathlib import Path
from typing import Any

from microtc_cli.formats.runs import write_run
from microtc_cli.run_table import RunTable


class Predictions(RunTable):
    """A model's answers for some authors."""

    def to_pandas(self) -> Any:
        """Return the answers as a DataFrame with the columns of a run table."""
        import pandas

        return pandas.DataFrame(self.table()).infer_objects()

    def write(self, path: str | os.PathLike[str], submission: bool = False) -> None:
        """Write the answers as a table, or as a folder of PAN's XML files."""
        write_run(Path(path), self, submission)

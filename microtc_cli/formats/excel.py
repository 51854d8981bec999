"""The cells of an Excel workbook's first sheet, as the text that a CSV file would have."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from microtc_cli.errors import DataError, import_extra
from microtc_cli.formats.delimited import LONGEST_ROW, Rows, too_long
from microtc_cli.formats.nested import as_cell

# A workbook's texts are all loaded at once, so a small file that unpacks to more is refused.
LARGEST_WORKBOOK = 500_000_000

_MOST_ROWS = 2**20  # Excel's own limit
_MOST_DIGITS = 15  # Excel rounds a number that has more


def is_workbook(path: Path) -> bool:
    """Tell whether a file is an `.xlsx` workbook, whatever it is called."""
    try:
        with zipfile.ZipFile(path) as archive:
            return "xl/workbook.xml" in archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        return False


def sheet_records(path: Path) -> Rows:
    """Yield the cells of each row of the first visible sheet. A formula gives its saved value."""
    for line, values in enumerate(_sheet_values(path), 1):
        cells = [_as_text(value) for value in values]
        if sum(map(len, cells)) > LONGEST_ROW:
            raise too_long(path, line)
        if line > _MOST_ROWS:
            raise _unsound(path, "it has too many rows")
        yield line, cells


def _sheet_values(path: Path) -> Iterator[tuple[Any, ...]]:
    """Yield the values in each row of the first visible sheet."""
    openpyxl = import_extra("openpyxl", "An Excel workbook", "excel")
    _check_unpacked_size(path)
    with path.open("rb") as file:  # given a path, openpyxl would judge the file by its name
        with _quietly_reading(path):
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheet = next(sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible")
            sheet.reset_dimensions()  # some programs state too few rows
        with closing(workbook):
            rows = sheet.iter_rows(values_only=True)
            while True:
                with _quietly_reading(path):
                    values = next(rows, None)
                if values is None:
                    return
                yield values


@contextmanager
def _quietly_reading(path: Path) -> Iterator[None]:
    """Hide openpyxl's warnings about styles, and turn its errors into one for the user."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:  # it passes on whatever its ZIP and XML readers raise
        raise _unsound(path, str(error)) from None


def _check_unpacked_size(path: Path) -> None:
    """Refuse a workbook that is too large. `zipfile` never unpacks more than is stated."""
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > LARGEST_WORKBOOK:
        raise DataError(
            f"{path} unpacks to more than the limit of {LARGEST_WORKBOOK:,} bytes for a workbook. "
            "Save it as CSV (UTF-8), and name that."
        )


def _as_text(value: Any) -> str:
    """Write a value as text. A rounded number gets an exponent, by which such ids are known."""
    if isinstance(value, int | float) and abs(value) >= 10**_MOST_DIGITS:
        digits = str(value)
        return f"{float(digits):.{_MOST_DIGITS - 1}E}"
    return str(as_cell(value))


def _unsound(path: Path, cause: str) -> DataError:
    """Make the error for a workbook that cannot be read."""
    return DataError(
        f"{path} is not a sound Excel workbook ({cause}). Save it as CSV (UTF-8), and name that."
    )

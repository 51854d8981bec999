"""Writing a run or another table of results, and recognising one that microtc wrote."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from microtc_cli.data import PLACE, POOLED_FROM, WRITTEN_ID, LabelSet, Layout, number
from microtc_cli.errors import DataError, Option, Problem, UsageError, warn
from microtc_cli.files import COMPRESSIONS, check_outputs, replacing_text
from microtc_cli.formats import bare_runs
from microtc_cli.formats.delimited_writing import write_delimited
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.pan.answers import RunFolder
from microtc_cli.formats.tables import DELIMITED, JSON, RawTable, is_table, open_table, suffix
from microtc_cli.run_table import PROBABILITY, RunTable
from microtc_cli.tabular import is_formula, number_text

# Every run table that microtc writes has these headings, then any kept columns, and then `posts`.
_FIRST_HEADINGS = ["id", "lang"]
_POSTS = "posts"


# An output with one of these endings is meant as a file, and must not become a folder of answers.
_FILE_SUFFIXES = (".txt", ".text", ".tab", ".dat", ".labels", ".pred", ".zip", *COMPRESSIONS)

# A class that JSON can hold as a number without changing it. `007` and `1.50` are not among them.
_JSON_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}|-?(?:0|[1-9][0-9]{0,8})\.[0-9]{0,3}[1-9]")


class _SignedNumber(str):
    """A cell such as `-0.5`. It starts like a formula, and is written without an apostrophe."""

    __slots__ = ()


def check_table_name(path: Path | None) -> None:
    """Refuse an output that is named like a kind of table that can only be read."""
    if path and is_table(path) and path.suffix.lower() not in (*DELIMITED, *JSON):
        raise UsageError(f"{path} cannot be written. Name a .csv, .tsv or .jsonl file.")


def check_run_name(path: Path) -> None:
    """Refuse a name that is neither that of a table that can be written, nor that of a folder."""
    check_table_name(path)
    if _is_named_like_a_file(path):
        raise UsageError(
            f"{path} is named like a file, but not like a table. Name a .csv, .tsv or .jsonl file, "
            "or a folder for XML answers. For a plain line of labels for each row, use ",
            Option("no_header", value=True),
            ".",
        )


def _is_named_like_a_file(path: Path) -> bool:
    """Tell whether a path such as `run.txt` stands for a file that is no table."""
    return path.suffix.lower() in _FILE_SUFFIXES and not path.is_dir()


def earlier_output_test(*headers: Sequence[str]) -> Callable[[Path], bool]:
    """Make the test of whether a file is an earlier output, which may be overwritten.

    Args:
        headers: The headers that such an output may have. An empty one stands for any run table.
    """
    accepted_headers = [list(header) for header in headers]

    def is_earlier_output(path: Path) -> bool:
        try:
            table = open_table(path, ReadOptions())
            if [] in accepted_headers and has_run_headings(table):
                return _counts_posts(table)
            return list(table.headings) in accepted_headers
        except DataError:
            return False

    return is_earlier_output


def earlier_run_test(submission_headings: Sequence[str] | None) -> Callable[[Path], bool]:
    """Make the test of whether a run may overwrite a file.

    A file of true labels looks just like a submission, so only a submission may replace one.

    Args:
        submission_headings: The header of the submission to be written. None for a whole run.
    """
    if submission_headings is None:
        return earlier_output_test([])
    return earlier_output_test([], submission_headings)


def run_path(
    output: Path, table: Path | None, submission: bool, *, no_header: bool = False
) -> Path:
    """Decide where a run goes: to `output` itself, or to a table in that folder.

    Args:
        output: The file or folder that the user named.
        table: The table of the authors, if a folder is to get their answers in the same format.
            That is how TIRA hands over a table and expects one back.
        submission: Whether the run must be a table, even if the authors were not in one.
        no_header: Whether the run is plain lines. Any name with an ending is then the file's.
    """
    if no_header:
        is_folder = output.is_dir() or not output.suffix
        return output / "predictions.txt" if is_folder else output
    if is_table(output) or _is_named_like_a_file(output) or not (table or submission):
        return output
    extension = ".csv"
    if table and suffix(table) in JSON:
        extension = ".jsonl"
    elif table and suffix(table) in DELIMITED:
        extension = suffix(table)
    return output / f"predictions{extension}"


def submission_header(layout: Layout, traits: Iterable[str], *, is_pooled: bool) -> list[str]:
    """List a submission's headings: the input's heading for ids, if it had ids, and the traits.

    The answers for pooled corpora always have ids, since a row's place does not tell its corpus.
    """
    if layout.numbers_rows and not is_pooled:
        return list(traits)
    return [layout.id or "id", *traits]


def write_run(
    path: Path, run: RunTable, submission: bool = False, *, no_header: bool = False
) -> list[Problem]:
    """Write a run as a table, or as a folder of PAN's XML files, as the path's name says.

    Args:
        path: A .csv, .tsv or .jsonl file, or a folder.
        run: The answers.
        submission: Write only the ids and the answers, in the order of the input.
        no_header: Write only the answers, with a line for each row of the input, to any file.

    Returns:
        The problems of the authors whose answers could not be written. A table has none.
    """
    if no_header:
        _write_without_header(path, run)
        return []
    check_run_name(path)
    if not is_table(path):
        if submission:
            raise UsageError(
                Option("submission", value=True),
                f" writes a table, not {path}. Name a .csv, .tsv or .jsonl file.",
            )
        if run.kept:
            warn("XML answers have no place for ", Option("keep"), ". Name a .csv file to get it.")
        langs = {str(lang) for lang in run.langs}
        return RunFolder(path, run.edition, langs).write(run)

    header = submission_header(run.layout, run.labels, is_pooled=POOLED_FROM in run.columns)
    check_outputs([(path, earlier_run_test(header if submission else None))])
    if submission:
        _write_submission(path, run, header)
    elif len(run):
        columns = run.table()
        if suffix(path) in JSON:
            columns.update(_json_answers(run))
        for name, cells in run.kept.items():
            columns[name] = [_with_number_marked(cell) for cell in cells]
        write_table(path, list(columns), zip(*columns.values(), strict=True))
    return []


def write_table(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], as_given: bool = False
) -> None:
    """Write JSON lines, TSV or CSV, as the file's name says.

    Args:
        path: The file, which is replaced only once the new one is complete.
        header: The headings.
        rows: The cells of each row. Floats are rounded.
        as_given: Leave every text as it is. Otherwise a cell of a CSV or TSV file that a
            spreadsheet would run as a formula gets a leading `'`.
    """
    with replacing_text(path) as file:
        if suffix(path) in JSON:
            _write_json_lines(file, header, rows)
            return
        delimiter = "\t" if suffix(path) == ".tsv" else ","
        escaped = write_delimited(file, delimiter, header, rows, escape_formulas=not as_given)
    if escaped:
        warn(
            f"Cells such as {min(escaped)[:40]!r} get a leading ' in a CSV or TSV file, so "
            "that a spreadsheet keeps them as text. `evaluate` still matches them. To get them "
            "unchanged, write JSON lines (.jsonl)."
        )


def has_run_headings(table: RawTable) -> bool:
    """Tell whether a table's header is that of a run by microtc."""
    headings = list(table.headings)
    if headings[: len(_FIRST_HEADINGS)] != _FIRST_HEADINGS or _POSTS not in headings:
        return False
    if not kept_positions(table):
        return True
    # A user's own table may have `id`, `lang`, labels and `posts` too, but no answers after them.
    answer_positions = range(headings.index(_POSTS) + 1, len(headings))
    if any(headings[position].endswith(PROBABILITY) for position in answer_positions):
        return True
    for _, cells in table.rows([*answer_positions, None, None]):
        answers = [str(cell) for cell in cells if cell]
        return bool(answers) and all(map(_is_fraction, answers))
    return False


def _is_fraction(cell: str) -> bool:
    """Tell whether a cell is written as the answer for a numeric trait is."""
    return number(cell) is not None and not cell.isdigit()


def kept_positions(table: RawTable) -> range:
    """Find the columns between `lang` and `posts`, which a run has copied from its corpus."""
    return range(len(_FIRST_HEADINGS), table.headings.index(_POSTS))


def _with_number_marked(cell: str) -> str:
    """Mark a kept cell that is a number with a sign, so that it stays a number in the file."""
    if cell.startswith(("-", "+")) and number(cell) is not None:
        return _SignedNumber(cell)
    return cell


def _counts_posts(table: RawTable) -> bool:
    """Tell whether the column `posts` has numbers, as in a run, and not texts, as in a corpus."""
    for _, (posts, _) in table.rows([table.headings.index(_POSTS), None]):
        return str(posts).isdigit()
    return True


def _write_submission(path: Path, run: RunTable, header: Sequence[str]) -> None:
    """Write the answers in the order of the input, with the ids as the input spelled them."""
    answers = _json_answers(run) if suffix(path) in JSON else run.labels
    columns: list[Any] = list(answers.values())
    has_ids = len(header) > len(columns)
    if has_ids:
        columns.insert(0, run.columns.get(WRITTEN_ID, run.ids))
    if suffix(path) not in JSON:
        _refuse_formulas(path, chain(header, *columns))
    write_table(path, header, _rows_in_input_order(run, columns), as_given=True)


def _write_without_header(path: Path, run: RunTable) -> None:
    """Write nothing but the answers, with a line for each row of the input."""
    bare_runs.check_bare_name(path)
    bare_runs.check_answers_each_row(run)
    classes = [label for trait in run.labels for label in _classes(run, trait)]
    check_outputs([(path, bare_runs.earlier_bare_run_test(classes))])
    columns = list(run.labels.values())
    if is_table(path):
        _refuse_formulas(path, chain(*columns))
    bare_runs.write_bare_run(path, _rows_in_input_order(run, columns))


def _rows_in_input_order(run: RunTable, columns: Sequence[Any]) -> Iterator[list[Any]]:
    """Yield each author's cells in these columns, in the order that the input had."""
    order = np.argsort(run.columns[PLACE]) if PLACE in run.columns else range(len(run))
    for row in order:
        yield [column[row] for column in columns]


def _classes(run: RunTable, trait: str) -> set[str]:
    """Collect a trait's classes or labels: those that were learned, and those that are answered."""
    classes = {label for scores in run.scores if scores.trait == trait for label in scores.classes}
    for answer in set(run.labels[trait]):
        if isinstance(answer, LabelSet):
            classes.update(answer.labels)
        elif isinstance(answer, str):
            classes.add(answer)
    return classes


def _json_answers(run: RunTable) -> dict[str, list[Any]]:
    """Give each trait's answers JSON's types: a list for a LabelSet, and numbers for numbers.

    Classes are numbers only if all those of their trait are, so that a column has one type.
    """
    answers = {}
    for trait, labels in run.labels.items():
        classes = _classes(run, trait)
        are_numbers = all(map(_JSON_NUMBER.fullmatch, classes))
        value_of_class = {label: json.loads(label) if are_numbers else label for label in classes}
        values = []
        for answer in labels:
            if isinstance(answer, LabelSet):
                values.append(sorted(value_of_class[label] for label in answer.labels))
            else:
                values.append(value_of_class.get(answer, answer))
        answers[trait] = values
    return answers


def _refuse_formulas(path: Path, cells: Iterable[Any]) -> None:
    """Fail if a spreadsheet would run a cell of a submission, which must not be escaped."""
    for cell in cells:
        if isinstance(cell, str) and is_formula(cell):
            raise DataError(
                f"{path} was not written: a spreadsheet would run {cell[:100]!r} as a formula, "
                "and a submission keeps ids and labels unchanged. Name a .jsonl file instead."
            )


def _write_json_lines(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write an object for each row, with floats rounded as in a CSV file."""
    for row in rows:
        cells = [float(number_text(cell)) if isinstance(cell, float) else cell for cell in row]
        record = dict(zip(header, cells, strict=True))
        file.write(json.dumps(record, ensure_ascii=False) + "\n")

"""Runs as tables, and reading any team's run."""

import csv
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from microtc_cli.data import PLACE, WRITTEN_ID, Layout, clean_label, number
from microtc_cli.editions import TRAITS
from microtc_cli.errors import DataError, Problem, UsageError, warn
from microtc_cli.files import check_outputs, first_bytes, is_utf8, replacing_text
from microtc_cli.formats.columns import Columns
from microtc_cli.formats.folders import lone_table
from microtc_cli.formats.headings import clean_id
from microtc_cli.formats.languages import language_code
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.pan.answers import RunFolder, read_answers
from microtc_cli.formats.selection import Selection
from microtc_cli.formats.tables import DELIMITED, JSON, is_table, open_table, suffix
from microtc_cli.run_table import PROBABILITY, RunTable
from microtc_cli.tabular import from_spreadsheet_text, number_text, spreadsheet_text

_RUN_START = ["id", "lang", "posts"]


def check_table_name(path: Path | None) -> None:
    if path and is_table(path) and path.suffix.lower() not in (*DELIMITED, *JSON):
        raise UsageError(f"{path} cannot be written. Name a .csv, .tsv or .jsonl file.")


def is_own_table(*headers: Sequence[str]) -> Callable[[Path], bool]:
    """The test for a table that we wrote: with one of these headers, or, if the first is empty, any run."""

    def is_own(path: Path) -> bool:
        try:
            table = open_table(path, Selection())
            if not headers[0] and list(table.headings[:3]) == _RUN_START:
                return next((str(cells[0]).isdigit() for _, cells in table.rows([2, None])), True)
            return list(table.headings) in map(list, headers)
        except DataError:
            return False

    return is_own


def write_table(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], as_given: bool = False
) -> None:
    """JSON lines, TSV or CSV, by the file's name. Unless `as_given`, a spreadsheet takes no cell for a formula."""
    changed: dict[str, None] = {}

    def delimited(cell: Any) -> Any:
        if (
            type(cell) is str
            and not cell[:1].isalnum()
            and not as_given
            and (safe := spreadsheet_text(cell)) != cell
        ):
            changed[cell] = None
            return safe
        return number_text(cell) if isinstance(cell, float) else cell

    with replacing_text(path) as file:
        if suffix(path) in JSON:
            for row in rows:
                cells = [
                    float(number_text(cell)) if isinstance(cell, float) else cell for cell in row
                ]
                file.write(
                    json.dumps(dict(zip(header, cells, strict=True)), ensure_ascii=False) + "\n"
                )
            return
        writer = csv.writer(
            file, delimiter="\t" if suffix(path) == ".tsv" else ",", lineterminator="\r\n"
        )
        writer.writerow(map(delimited, header))
        writer.writerows(map(delimited, row) for row in rows)
    if changed:
        warn(
            f"Ids and labels such as {min(changed)!r} get a leading ' in a CSV or TSV file, so that a spreadsheet "
            "keeps them as text. `evaluate` still matches them. To get them unchanged, write JSON lines (.jsonl)."
        )


def run_path(output: Path, table: Path | None, submission: bool) -> Path:
    """Where the authors came in a folder with a `table`, as in TIRA, a folder gets their answers as one too."""
    if is_table(output) or not (table or submission):
        return output
    kind = suffix(table) if table else ".csv"
    return (
        output / f"predictions{'.jsonl' if kind in JSON else kind if kind in DELIMITED else '.csv'}"
    )


def submission_header(layout: Layout, traits: Iterable[str]) -> list[str]:
    return [layout.id or "id", *traits] if layout.id or not layout.text else list(traits)


def write_run(path: Path, run: RunTable, submission: bool = False) -> list[Problem]:
    """Gives the problems of authors whose answers a folder cannot hold."""
    check_table_name(path)
    if not is_table(path):
        if submission:
            raise UsageError(
                f"--submission is a table, and {path} is none. Name a .csv, .tsv or .jsonl file."
            )
        return RunFolder(path, run.edition, set(map(str, run.langs))).write(run)
    header, table = submission_header(run.layout, run.labels), run.table()
    check_outputs([(path, is_own_table([], header))])
    if submission:
        columns: list[Any] = [run.columns.get(WRITTEN_ID, run.ids), *run.labels.values()][
            -len(header) :
        ]
        order = np.argsort(run.columns[PLACE]) if PLACE in run.columns else range(len(run))
        write_table(
            path, header, ([column[row] for column in columns] for row in order), as_given=True
        )
    elif len(run):
        write_table(path, list(table), zip(*table.values(), strict=True))
    return []


def _probabilities(path: Path, name: str, cells: Sequence[str], lines: Sequence[int]) -> Any:
    try:
        values = np.array([cell or "nan" for cell in cells], float)
    except ValueError:
        found = (number(cell.strip()) if cell else np.nan for cell in cells)
        values = np.array([-1 if value is None else value for value in found])
    for row in ((values < 0) | (values > 1)).nonzero()[0][:1]:
        raise DataError(
            f"{path}, line {lines[row]}: {name} is {cells[row]!r}. Use a number from 0 to 1."
        )
    return values


def _read_table(path: Path, selection: ReadOptions) -> RunTable:
    encoding = (
        None
        if is_utf8(first_bytes(path, 2**24)) or first_bytes(path, 2) == b"id"
        else selection.encoding
    )
    own = Selection(
        id="id", remembered=Layout(selection.id), encoding=encoding, trait=selection.named_traits
    )
    columns = Columns(path, own, posts=False)
    places = {name: columns.place(name) for name in columns.others}
    ours = list(columns.table.headings[:3]) == _RUN_START and suffix(path) not in JSON
    unescape = from_spreadsheet_text if ours else str
    lines, table = [], list[list[Any]]([] for _ in range(2 + len(places)))
    for line, cells in columns.table.rows([columns.id, None, *places.values()]):
        lines.append(line)
        for column, cell in zip(table, cells, strict=True):
            column.append(cell if type(cell) is str else str(cell))
    ids = [
        str(row + 1) if columns.id is None else unescape(clean_id(cell))
        for row, cell in enumerate(table[0])
    ]
    given = dict(zip(places, table[2:], strict=True))
    sure = {
        name: _probabilities(path, name, given.pop(name), lines)
        for name in places
        if name.endswith(PROBABILITY)
    }

    def read(cells: Sequence[str], parse: Callable[[str], str | None]) -> list[str | None]:
        return list(map({cell: parse(cell) for cell in set(cells)}.__getitem__, cells))

    langs = read(given.pop("lang", [""] * len(ids)), language_code)
    labels = {
        name: np.array(read(given[name], lambda cell: clean_label(unescape(cell))), object)
        for name in given
    }
    labels = {
        trait.name: labels[trait.attribute] for trait in TRAITS if trait.attribute in labels
    } | labels
    probabilities = {name.removesuffix(PROBABILITY): values for name, values in sure.items()}
    layout = Layout(None if ours else columns.layout.id)
    return RunTable(ids, langs, labels, probabilities, layout=layout, source=str(path))


def read_run(path: Path, selection: ReadOptions) -> RunTable:
    if not path.exists():
        raise DataError(
            f"The run {path} is not a folder or a table. Name what `microtc predict` wrote."
        )
    if not path.is_dir():
        return _read_table(path, selection)
    if not len(run := read_answers(path)) and (table := lone_table(path)):
        return replace(_read_table(table, selection), source=str(path))
    return run

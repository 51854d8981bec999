"""Runs as tables, and reading any team's run."""

import csv
import json
import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from microtc_cli.data import Answer, Label, Predictions, Trait, number
from microtc_cli.editions import TRAITS
from microtc_cli.errors import DataError, UsageError, some
from microtc_cli.files import replacing_text
from microtc_cli.formats.columns import find_columns
from microtc_cli.formats.languages import language_code
from microtc_cli.formats.pan.answers import read_answers
from microtc_cli.formats.pan.truth import clean_label
from microtc_cli.formats.selection import Layout, Selection
from microtc_cli.formats.tables import DELIMITED, JSON, is_table, suffix
from microtc_cli.tabular import from_spreadsheet_text, number_text, spreadsheet_text

log = logging.getLogger(__name__)

Cell = Label | int | None

_PROBABILITY = "_probability"


def check_table_name(path: Path) -> None:
    if is_table(path) and path.suffix.lower() not in (*DELIMITED, *JSON):
        raise UsageError(f"{path} cannot be written. Name a .csv, .tsv or .jsonl file.")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """JSON lines, TSV or CSV, by the file's name."""
    changed: dict[str, None] = {}

    def delimited(cell: Cell) -> Cell:
        if isinstance(cell, str) and (safe := spreadsheet_text(cell)) != cell:
            changed[cell] = None
            return safe
        return number_text(cell) if isinstance(cell, float) else cell

    with replacing_text(path) as file:
        if suffix(path) in JSON:
            for row in rows:
                cells = [float(number_text(cell)) if isinstance(cell, float) else cell for cell in row]
                file.write(json.dumps(dict(zip(header, cells, strict=True)), ensure_ascii=False) + "\n")
            return
        writer = csv.writer(file, delimiter="\t" if suffix(path) == ".tsv" else ",")
        writer.writerow(map(delimited, header))
        writer.writerows(map(delimited, row) for row in rows)
    if changed:
        log.warning(
            f"Ids and labels such as {min(changed)!r} get a leading ' in a CSV or TSV file, so that a spreadsheet "
            "keeps them as text. `evaluate` still matches them. To get them unchanged, write JSON lines (.jsonl)."
        )


def write_run(path: Path, answers: Iterable[Answer], traits: Iterable[Trait]) -> None:
    header = [trait.name + end for trait in traits for end in ([""] if trait.numeric else ["", _PROBABILITY])]

    def cell(answer: Answer, column: str) -> Cell:
        return answer.labels.get(column, answer.probabilities.get(column.removesuffix(_PROBABILITY)))

    rows = ([answer.id, answer.lang, answer.posts, *(cell(answer, name) for name in header)] for answer in answers)
    write_table(path, ["id", "lang", "posts", *header], rows)


def _read_table(path: Path, selection: Selection) -> Predictions:
    # A run that we wrote is UTF-8, whatever the truth is.
    try:
        columns = find_columns(path, Selection(id="id"), Layout(selection.id), strict=False)
        rows = list(columns.table.rows())
    except DataError:
        if not selection.encoding:
            raise
        columns = find_columns(path, Selection(id="id", encoding=selection.encoding), Layout(selection.id), False)
        rows = list(columns.table.rows())
    if columns.id is None:
        raise DataError(f"The run {path} has no id column. Call one of {some(columns.table.headings)} `id`.")
    places = {name: columns.place(name) for name in columns.others}
    aliases = {trait.attribute: trait.name for trait in TRAITS if trait.attribute in places}
    unescape = str if suffix(path) in JSON else from_spreadsheet_text
    answers = []
    for line, cells in rows:
        given = {name: clean_label(unescape(str(cells[place]))) for name, place in places.items()}
        probabilities = {}
        for name in [name for name in given if name.endswith(_PROBABILITY)]:
            if written := given.pop(name):
                if (value := number(written)) is None or not 0 <= value <= 1:
                    raise DataError(f"{path}, line {line}: {name} is {written!r}. Use a number from 0 to 1.")
                probabilities[name.removesuffix(_PROBABILITY)] = value
        lang = language_code(given.pop("lang", ""))
        labels = {trait: given[column] for column, trait in aliases.items()} | given
        answers.append(Answer(unescape(columns.author_id(line, cells[columns.id])), lang, labels, probabilities))
    return Predictions(str(path), answers)


def read_run(path: Path, selection: Selection) -> Predictions:
    if is_table(path) and path.exists():
        return _read_table(path, selection)
    if not path.is_dir():
        raise DataError(f"The run {path} is not a folder or a table. Name what `microtc predict` wrote.")
    return read_answers(path)


def name_runs(paths: Sequence[Path]) -> list[str]:
    """Distinct names that are safe as folder names: the shortest ends of the paths that tell the runs apart."""
    whole = [Path(os.path.abspath(path)) for path in paths]
    bare = [path.with_suffix("") if path.is_file() else path for path in whole]
    for depth in range(1, max(len(path.parts) for path in whole)):
        for spelt in (bare, whole):
            names = ["-".join(path.parts[1:][-depth:]) for path in spelt]
            if len({name.casefold() for name in names}) == len(names):
                return names
    return [f"{path.name}-{number}" for number, path in enumerate(bare, 1)]

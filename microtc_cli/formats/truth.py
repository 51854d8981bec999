"""Where a corpus keeps its truth, and the cells of that."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from microtc_cli.editions import TRAIT_NAMES
from microtc_cli.errors import DataError, abridged
from microtc_cli.formats.columns import Columns, is_constant
from microtc_cli.formats.delimited import PAN, Dialect, first_lines, records
from microtc_cli.formats.headings import ANY_ID, clean_id, heading_key, trait_name
from microtc_cli.formats.labels import Sheet, refuse
from microtc_cli.formats.languages import language_folder
from microtc_cli.formats.pan.names import parse_name
from microtc_cli.formats.rows import Authors
from microtc_cli.formats.selection import Selection
from microtc_cli.formats.tables import DELIMITED, JSON, is_table, suffix

TRUTH_NAMES = [
    f"{stem}{end}"
    for stem in ("truth", "labels")
    for end in (".txt", *DELIMITED, *JSON, ".parquet")
]


def truth_beside(folder: Path, lang: str | None) -> Path | None:
    """The truth of the authors in `folder`."""
    if not folder.is_dir():
        return None
    home = language_folder(folder)
    paths = [folder / "truth.txt", home / "truth.txt"]
    if lang:
        paths += [place / f"{lang}.txt" for place in (folder, home, home.parent)]
    if found := next((path for path in paths if path.is_file()), None):
        return found
    present = {path.name.lower(): path for path in folder.glob("[TtLl]*") if path.is_file()}
    return next((present[name] for name in TRUTH_NAMES if name in present), None)


def name_sheet(source: str, files: Iterable[tuple[str, str]]) -> Sheet | None:
    """The truth in the names of these files, each given with its author's id, if they hold any."""
    if not (
        rows := [
            (file, name, *labels) for file, name in files if (labels := parse_name(file).labels)
        ]
    ):
        return None
    paths, ids, *cells = zip(*rows, strict=True)
    return Sheet(source, [], ids, cells, paths)


def read_table(
    columns: Columns, labels: bool = True, posts: bool = False, pan: bool = False
) -> tuple[Authors, Sheet]:
    """A table's authors, and its cells of labels and of other wanted columns."""
    traits, others = columns.choose(labels, pan)
    authors = Authors(columns, names := [*traits, *others], posts)
    ids, lines = [name for name, _ in authors.cells], list(authors.cells.values())
    cells = {name: [own[place] for _, own in authors.cells] for place, name in enumerate(names)}
    authors.cells.clear()
    if len(ids) > len(
        authors.ids
    ):  # a column that was not asked for as a trait may describe the posts
        optional = set(names if columns.selection.kept is None else others) - set(
            columns.selection.named_traits
        )
        varying = {name for name in optional if not is_constant(ids, cells[name])}
        traits, others = ([name for name in own if name not in varying] for own in (traits, others))
    parts = [cells[name] for name in traits], lines, {name: cells[name] for name in others}
    return authors, Sheet(
        columns.table.name, traits, ids, *parts, has_posts=columns.text is not None, from_table=True
    )


def _is_header(first: Sequence[str], others: Iterable[Sequence[str]], selection: Selection) -> bool:
    own = edition.names if (edition := selection.stated_edition) else []
    cells = set(map(trait_name, first[1:])) - {""}
    used = {label for row in others if row[0] != first[0] for label in row[1:]}
    is_id = heading_key(first[0]) in {heading_key(selection.id or "id"), *ANY_ID}
    known = cells & {*TRAIT_NAMES, *selection.named_traits, *own, "class", "label", "sex"}
    return bool(is_id or known) and not cells & set(map(trait_name, used))


def _width(row: Sequence[str]) -> int:
    return max((place for place, label in enumerate(row) if label), default=0)


def _positional_sheet(path: Path, selection: Selection, start: str) -> Sheet:
    """An id and then the labels on each line, as PAN has them. A header is optional."""
    mark = next((mark for mark in (PAN, ";", "\t", ",") if mark in start), PAN)
    found = records(path, selection.encoding, Dialect(mark, quoted=mark != PAN))
    rows, names = (
        {line: row for line, cells in found if any(row := [cell.strip() for cell in cells])},
        [],
    )
    if rows and _is_header(header := rows[min(rows)], rows.values(), selection):
        names = list(map(trait_name, header[1 : 1 + _width(header)]))
        rows = {line: row for line, row in rows.items() if row != header}
    if not rows:
        raise DataError(
            f"{path} is empty. The truth has one row for each author: id:::label:::label."
        )
    # Blank labels at a row's end are missing ones, unless few rows have a label there.
    widths = Counter(map(_width, rows.values()))
    width = (
        len(names)
        or max((size for size in widths if widths[size] >= len(rows) / 10), default=max(widths))
        or 1
    )
    bad = {
        line: row for line, row in rows.items() if not row[0] or not _width(row) <= width < len(row)
    }
    refuse(
        [f"{path}, line {line}: {PAN.join(row)[:100]!r}" for line, row in bad.items()],
        f"Each needs an id and {width} label(s), parted by :::. Leave an unknown label blank.",
    )
    ids, *cells = zip(*(row[: 1 + width] for row in rows.values()), strict=True)
    return Sheet(str(path), names, list(map(clean_id, ids)), cells, list(rows))


def truth_sheet(path: Path, selection: Selection, pan: bool) -> Sheet:
    """`pan`: for XML authors or answers. The truth of a run may be a corpus table, even one without ids."""
    lines = suffix(path) not in (*JSON, ".parquet", ".xlsx")
    start = "".join(first_lines(path, selection.encoding)) if lines else ""
    if is_table(path) or (
        start.strip() and PAN not in start.partition("\n")[0] and selection.answered is not None
    ):
        columns = Columns(path, selection, posts=False)
        by_heading = (
            is_table(path) and columns.id is not None and not (lines and selection.stated_edition)
        )
        if by_heading or (
            columns.text is not None and (columns.id is not None or selection.answered is not None)
        ):
            return read_table(columns, pan=pan)[1]
        if not lines:
            raise DataError(
                f"{path} has no id column. Name it with --id, from {abridged(columns.table.headings, 30)}."
            )
    return _positional_sheet(path, selection, start)

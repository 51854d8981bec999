"""The check for a table whose posts pass for authors, while another column says who wrote them.

One person's posts would then lie in several cross-validation folds, and the expected accuracy
would be far too high. Such a column repeats its values, and each of them always with one label.

The first rows can rule a column out, but only all rows can show that it names people. So
`columns_to_watch` chooses the columns that are still in question, a `ColumnWatcher` notes their
cells while the table is read, and `check_rows_are_authors` judges them once the labels are known.

A table without labels would get an answer for each post. `check_unlabelled_rows_are_authors` has
less to go by there, so it only asks about a column whose heading plainly names people.
"""

import re
from array import array
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import Dataset, clean_label
from microtc_cli.errors import DataError, Message, Option, abridged
from microtc_cli.formats.columns import ColumnSample, TableColumns
from microtc_cli.formats.headings import (
    ANY_ID,
    ANY_TEXT,
    AUTHOR_KEYS,
    MISSING,
    NESTED_AUTHOR_KEYS,
    PERSON_WORDS,
    SUBJECT_WORDS,
    heading_key,
    heading_words,
    names_people,
)

# A whole number for each cell of a column. Equal cells have equal codes, and a blank one has 0.
Codes = NDArray[np.int64]

# Ids that are nearly all different number the rows. The margin allows for a few repeated posts.
_UNIQUE_ID_SHARE = 0.98
# If fewer of the first rows have an id to themselves, the ids are plainly those of people.
_UNIQUE_ID_SHARE_AT_START = 0.5

# Each watched column takes 8 bytes a row and a little time, and an export may have hundreds.
_MOST_WATCHED_COLUMNS = 10

# A finer class, such as a review's stars, also never has two labels. So a column needs more values
# than a trait would have, unless its heading or its values speak of people.
_LEAST_UNNAMED_AUTHORS = 10
_LEAST_AUTHORS_PER_CLASS = 2

# The values must repeat often enough to matter...
_LEAST_REPEATS = 20
_ROWS_PER_REPEAT = 20
# ...and shuffled labels must give so many repeats another label that none at all is no accident.
_LEAST_CONFLICTS_BY_CHANCE = 5

# Without labels, so few repeats are enough, because an answer for each post is wrong at any size.
_LEAST_UNLABELLED_REPEATS = 3
# A column such as `member` or `patient` that has only these values names nobody.
_YES_OR_NO = {"0", "1", "true", "false", "yes", "no", "y", "n"}

# A look at so many rows, spread over the table, rules out most columns at next to no cost.
_ROWS_OF_QUICK_LOOK = 2000

# Cells that name nobody, and so may come with any label.
_NOBODY = (*MISSING, *map(str.upper, MISSING), "NaN", "[deleted]", "[removed]", "[unknown]")

_DATE = re.compile(r"\d{4}[-/]\d\d?\b|\d\d?[-/.]\d\d?[-/.]\d\d")  # how one starts
_HANDLE = re.compile(r"@\w+|[^\W\d]+-?\d+")  # `@ann`, `w3` or `person-12`


class WatchedColumn(NamedTuple):
    """A column that may say who wrote each row.

    Attributes:
        name: Its name as a trait.
        heading: Its heading in the table.
        has_handles: Whether its values look like the names of accounts.
    """

    name: str
    heading: str
    has_handles: bool

    @property
    def is_headed_as_people(self) -> bool:
        """Whether the heading has a word such as `writer` or `sender`."""
        return _has_word(self.heading, PERSON_WORDS)


def columns_to_watch(
    columns: TableColumns, sample: ColumnSample, traits: Collection[str], claimed: Collection[str]
) -> list[WatchedColumn]:
    """List the columns that the first rows do not rule out as the authors, the likeliest first.

    Args:
        columns: The table.
        sample: Its first rows.
        traits: The columns that are known to hold the labels.
        claimed: Columns that the user has named for another purpose, such as to group by.
    """
    if len(set(sample.ids)) < _UNIQUE_ID_SHARE_AT_START * len(sample.ids):
        return []
    names = [name for name in sample.cells if name not in traits and name not in claimed]
    if not names:
        return []
    labels = [_sampled_label_codes(sample.cells[name]) for name in traits if name in sample.cells]

    watched = []
    for name in names:
        cells = sample.cells[name]
        heading = columns.table.headings[columns.others[name][0]]
        values = set(cells).difference(_NOBODY, [""])
        if _describes_posts(heading, values):
            continue
        codes = _without_nobody(_hashes(cells))
        if all(_never_has_two_labels(codes, label_codes) for label_codes in labels):
            has_handles = bool(values) and all(map(_HANDLE.fullmatch, values))
            watched.append(WatchedColumn(name, heading, has_handles))
    watched.sort(key=lambda column: not column.is_headed_as_people)
    return watched[:_MOST_WATCHED_COLUMNS]


class ColumnWatcher:
    """Keeps each author's first cell in some columns, as a hash, which takes little memory.

    Attributes:
        columns: The watched columns.
        hashes: For each of them, an array to which the reader appends the hash of each cell.
        n_further_rows: The number of rows that were not the first of their author.
    """

    def __init__(self, columns: Sequence[WatchedColumn]) -> None:
        """Start without any row."""
        self.columns = columns
        self.n_further_rows = 0
        self.hashes = [array("q") for _ in columns]

    def codes(self) -> dict[WatchedColumn, Codes]:
        """Return each column's codes, as an array of shape (authors,)."""
        return {
            column: _without_nobody(np.frombuffer(hashes, np.int64))
            for column, hashes in zip(self.columns, self.hashes, strict=True)
        }


def check_rows_are_authors(data: Dataset, watcher: ColumnWatcher, *, has_truth_file: bool) -> None:
    """Ask who the author is, if each row has become one while another column looks like people.

    Args:
        data: The table's labelled authors, in the order of their first rows.
        watcher: What was noted while they were read.
        has_truth_file: Whether the labels came from another file.
    """
    n_rows = len(data) + watcher.n_further_rows
    if not watcher.columns or len(data) < _UNIQUE_ID_SHARE * n_rows:
        return
    codes_by_column = {
        column: codes
        for column, codes in watcher.codes().items()
        if _passes_quick_look(column, codes, data) and _repeats_often(codes)
    }
    if not codes_by_column:
        return

    labels = {trait: _label_codes(column) for trait, column in data.labels.items()}
    suspects = [
        column.heading
        for column, codes in codes_by_column.items()
        if _is_suspect(column, codes, labels, data)
    ]
    if not suspects:
        return
    advise = _advice_to_group if has_truth_file else _advice_to_name_the_ids
    raise DataError(
        f"{data.name}: each row would be a separate document, but the column "
        f"{abridged(suspects)} has values that repeat, always with the same label. ",
        advise(suspects[0], data.layout.id),
    )


def check_unlabelled_rows_are_authors(columns: TableColumns, claimed: Collection[str]) -> None:
    """Ask who the author is, if each row would be one while a column of people repeats.

    Only the first rows are read, and none unless such a heading is there.

    Args:
        columns: The table.
        claimed: Columns that are known to serve another purpose, such as a model's traits.
    """
    id_heading = columns.layout.id
    weak_id_keys = ANY_ID - AUTHOR_KEYS - NESTED_AUTHOR_KEYS
    if id_heading and heading_key(id_heading) not in weak_id_keys:
        return
    heading_of_name = {
        name: columns.table.headings[positions[0]] for name, positions in columns.others.items()
    }
    names = [
        name
        for name, heading in heading_of_name.items()
        if name not in claimed and names_people(heading)
    ]
    if not names:
        return

    sample = columns.sample(names)
    if len(set(sample.ids)) < _UNIQUE_ID_SHARE * len(sample.ids):
        return
    suspects = [heading_of_name[name] for name in names if _has_repeated_names(sample.cells[name])]
    if suspects:
        raise DataError(
            f"{columns.table.name}: each row would be a separate document, but the column "
            f"{abridged(suspects)} has values that repeat, and seems to name people. ",
            _advice_to_name_the_ids(suspects[0], id_heading),
        )


def _has_repeated_names(cells: Sequence[str]) -> bool:
    """Tell whether the cells of a column could be names, and many of them occur again."""
    filled = [cell for cell in cells if cell and cell not in _NOBODY]
    values = set(filled)
    if all(value.lower() in _YES_OR_NO or _DATE.match(value) for value in values):
        return False
    n_repeats = len(filled) - len(values)
    return n_repeats >= max(_LEAST_UNLABELLED_REPEATS, len(cells) / _ROWS_PER_REPEAT)


def _has_word(heading: str, words: Collection[str]) -> bool:
    """Tell whether a heading is one of these words, or has one."""
    keys = [heading_key(heading), *heading_words(heading)]
    return any(key in words for key in keys)


def _describes_posts(heading: str, values: Collection[str]) -> bool:
    """Tell whether a column plainly holds something other than people, such as topics or dates."""
    if heading_key(heading) in ANY_TEXT or (values and all(map(_DATE.match, values))):
        return True
    return _has_word(heading, SUBJECT_WORDS) and not _has_word(heading, PERSON_WORDS)


def _hashes(cells: Sequence[str]) -> Codes:
    """Hash the cells of a column. An empty text has the hash 0."""
    return np.fromiter(map(hash, cells), np.int64, len(cells))


def _without_nobody(hashes: Codes) -> Codes:
    """Give the cells that name nobody the code of a blank."""
    return np.where(np.isin(hashes, _hashes(_NOBODY)), 0, hashes)


def _label_codes(labels: Sequence[Hashable]) -> Codes:
    """Number the different labels from 1, and give 0 to None."""
    code_of_label = {label: code for code, label in enumerate(set(labels), start=1)}
    code_of_label[None] = 0
    return np.fromiter(map(code_of_label.__getitem__, labels), np.int64, len(labels))


def _sampled_label_codes(cells: Sequence[str]) -> Codes:
    """Number labels that have not been parsed yet, whatever their case and spaces."""
    label_of_cell = {}
    for cell in set(cells):
        label = clean_label(cell).casefold()
        if label and label not in MISSING:
            label_of_cell[cell] = label
    return _label_codes([label_of_cell.get(cell) for cell in cells])


def _count_distinct(codes: Codes) -> int:
    """Count the different codes. Sorting them is quicker than `np.unique`."""
    if not len(codes):
        return 0
    in_order = np.sort(codes)
    return 1 + int(np.count_nonzero(in_order[1:] != in_order[:-1]))


def _passes_quick_look(column: WatchedColumn, codes: Codes, data: Dataset) -> bool:
    """Tell whether some rows, spread over the table, give each value one label of some trait."""
    step = 1 + len(codes) // _ROWS_OF_QUICK_LOOK
    return any(
        _never_has_two_labels(codes[::step], _label_codes(labels[::step]))
        for trait, labels in data.labels.items()
        if trait != column.name
    )


def _repeats_often(codes: Codes) -> bool:
    """Tell whether enough rows repeat another row's value to flatter an estimate."""
    filled = codes[codes != 0]
    n_repeats = len(filled) - _count_distinct(filled)
    return n_repeats >= max(_LEAST_REPEATS, len(codes) / _ROWS_PER_REPEAT)


def _never_has_two_labels(codes: Codes, labels: Codes) -> bool:
    """Tell whether each value of a column comes with one label only. Blanks do not count."""
    is_filled = (codes != 0) & (labels != 0)
    values = codes[is_filled]
    pairs = values + labels[is_filled]  # hashes lie so far apart that each pair has its own sum
    return _count_distinct(pairs) == _count_distinct(values)


def _is_suspect(
    column: WatchedColumn, codes: Codes, labels: Mapping[str, Codes], data: Dataset
) -> bool:
    """Tell whether a column looks like the authors, for the traits that may be learned."""
    chosen = [labels[trait] for trait in labels if trait not in data.unchosen_traits]
    if chosen:
        if not all(_never_has_two_labels(codes, label_codes) for label_codes in chosen):
            return False
        return any(_looks_like_authors(column, codes, label_codes) for label_codes in chosen)

    # Any other column may yet become the trait, and this one the groups. So where a heading such
    # as `user` says who the authors are, only another heading for people casts doubt on it.
    has_author_ids = heading_key(data.layout.id or "") in AUTHOR_KEYS | NESTED_AUTHOR_KEYS
    if has_author_ids and not column.is_headed_as_people:
        return False
    return any(
        _never_has_two_labels(codes, label_codes)
        and _looks_like_authors(column, codes, label_codes)
        for trait, label_codes in labels.items()
        if trait not in (column.name, "lang")
    )


def _looks_like_authors(column: WatchedColumn, codes: Codes, labels: Codes) -> bool:
    """Tell whether a column that never has two labels has enough values and repeats for people."""
    is_filled = (codes != 0) & (labels != 0)
    values = codes[is_filled]
    if not len(values):
        return False
    class_shares = np.bincount(labels[is_filled]) / len(values)
    n_classes = int(np.count_nonzero(class_shares))
    n_values = _count_distinct(values)

    n_repeats = len(values) - n_values
    chance_of_another_label = 1 - (class_shares**2).sum()
    if n_repeats * chance_of_another_label < _LEAST_CONFLICTS_BY_CHANCE:
        return False
    return n_values >= _least_authors(column, n_classes)


def _least_authors(column: WatchedColumn, n_classes: int) -> int:
    """Tell how many values a column needs to pass for people."""
    if column.is_headed_as_people:
        return n_classes + 1  # with one value for each class, it is the label by another name
    if column.has_handles:
        return _LEAST_AUTHORS_PER_CLASS * n_classes
    return max(_LEAST_UNNAMED_AUTHORS, _LEAST_AUTHORS_PER_CLASS * n_classes)


def _advice_to_name_the_ids(suspect: str, id_heading: str | None) -> Message:
    """Say how to settle who the authors are, where no truth file depends on the ids."""
    parts: list[str | Option] = [
        "If that column names the author, use ",
        Option("id", suspect),
        ". If the rows are separate documents, use ",
        Option("no_id", value=True),
    ]
    if id_heading:
        parts += [", or ", Option("id", id_heading), " to keep those ids"]
    return Message(*parts, ".")


def _advice_to_group(suspect: str, id_heading: str | None) -> Message:
    """Say how to settle it where a truth file labels the rows, so that their ids must stay."""
    keep_ids = Option("id", id_heading) if id_heading else Option("no_id", value=True)
    return Message(
        "If the rows are separate documents, use ",
        keep_ids,
        f". If {suspect} is the author, use that too, and train with ",
        Option("group", suspect),
        ", which keeps each author's rows in one fold.",
    )

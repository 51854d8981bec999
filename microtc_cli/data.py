"""The Dataset, which every corpus is read into, and the rules for its posts and labels."""

import hashlib
import math
import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain, repeat
from pathlib import Path
from typing import Any, Self

from microtc_cli.editions import Edition
from microtc_cli.errors import DataError, Option, Problem, UsageError, abridged

Posts = Sequence[str]  # of one author
Label = str | float  # a class, a LabelSet or a number
Task = tuple[str, str]  # a language and a trait

NO_LANGUAGE = "und"  # ISO 639's "undetermined": for posts whose language nobody named
ALL_LANGUAGES = "all"  # stands for the language where neither a truth nor its runs name one

# Columns that a reader adds. No heading becomes a name with a dot, so those cannot clash.
FILE = ".file"  # the author's file
GENRE = ".genre"  # the `type` attribute of their XML file
WRITTEN_ID = ".id"  # their id as the table spells it
PLACE = ".place"  # their position in the table, before the authors were sorted
TABLE_ROWS = ".table_rows"  # the number of rows in that whole table
POOLED_FROM = ".pooled_from"  # in a pool, the name of their corpus
SAME_PERSON = ".person"  # in a pool, their id in their own corpus, or None for a row's number
CORPUS = "corpus"  # the name of their corpus, which users may group by

# A trait with more different numbers than this is probably not meant to have a class for each.
_MOST_NUMBERED_CLASSES = 20

# What an author adds to the size of a batch beside their text, so that empty ones fill it too.
_AUTHOR_OVERHEAD = 100
_BATCH_SIZE = 1_000_000  # in characters

_NUMBER = re.compile(r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")

# pandas saves the label 1 as 1.0 if its column has a blank.
_WHOLE_NUMBER_AS_FLOAT = re.compile(r"-?[0-9]+\.0")


class LabelSet(str):
    """All the labels that an author has in a multi-label trait.

    As text, they are sorted and joined by commas, as in a run's cell. The empty set is `""` and
    means "none of them". It differs from None, which means "not labelled".
    """

    __slots__ = ()

    @classmethod
    def of(cls, labels: Iterable[str]) -> Self:
        """Join labels, which must not contain commas. Their order and repeats do not matter."""
        return cls(",".join(sorted(set(labels))))

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels, sorted."""
        return tuple(self.split(",")) if self else ()


class VaryingCells(tuple[str, ...]):
    """The cells of an author whose rows differ in a column, as they do in a column of months.

    It has the cell of every row that is not blank, in the table's order and with repeats.
    """

    __slots__ = ()


AuthorCell = str | VaryingCells  # what an author has in a column. A blank is ""


@dataclass(frozen=True)
class Layout:
    """Where a corpus keeps its ids, posts and classes. A model remembers its training corpus's.

    Attributes:
        id: The heading of a table's ids.
        text: The heading of its posts.
        folders: The trait whose classes each have a folder.
        split: The text between the posts of one cell.
        not_ids: Columns such as `author` that did not hold the ids in training, and so must not be
            taken for the ids of a later table.
        more_text: The headings of further parts of each post, such as a body after its title.
    """

    id: str | None = None
    text: str | None = None
    folders: str | None = None
    split: str | None = None
    not_ids: tuple[str, ...] = ()
    more_text: tuple[str, ...] = ()

    @property
    def text_headings(self) -> tuple[str, ...]:
        """The headings of all parts of a post. A folder has none."""
        return (self.text, *self.more_text) if self.text else ()

    @property
    def numbers_rows(self) -> bool:
        """Whether the corpus is a table without ids, whose authors are named by their rows."""
        return bool(self.text) and not self.id

    def __str__(self) -> str:
        """Tell the user which columns were taken. For a folder, the text is empty."""
        if not self.text:
            return ""
        ids = f"ids from {self.id!r}" if self.id else "no id column, so each row is a document"
        parts = " and ".join(map(repr, self.text_headings))
        return f"Columns: {ids}, posts from {parts}"


NO_LAYOUT = Layout()


@dataclass(frozen=True, repr=False)
class Dataset:
    """A table with a row for each author.

    `langs[i]`, `texts[i]`, `labels[trait][i]` and `columns[name][i]` all belong to `ids[i]`.

    Attributes:
        ids: Each author's id, which is unique within a language.
        langs: Each author's language code, or `und` if nobody named it.
        texts: Each author's posts. Empty where only a truth was read.
        labels: Each trait's labels, with None for an author who has none.
        columns: All else that describes the authors, such as a column to group by.
        edition: The traits, as a PAN edition or as the corpus's own.
        layout: Where the corpus keeps its ids, posts and classes.
        name: What messages call the corpus.
        files: The files that it came from.
        problems: Why some authors could not be read. They have no row.
        all_langs: All languages of the corpus, including those that were not asked for.
        requested_traits: The traits that the user named.
        categorical: The traits whose numbers the user has declared to be classes.
        unchosen_traits: The columns that are among the labels only because the user did not say
            which of several is the trait.
        official: Whether the truth has PAN's own form, so that XML answers are held to PAN's
            spelling.
    """

    ids: Sequence[str]
    langs: Sequence[str]
    texts: Sequence[Posts]
    labels: Mapping[str, Sequence[Label | None]] = field(default_factory=dict)
    columns: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    edition: Edition = field(default_factory=lambda: Edition.custom([]))
    layout: Layout = NO_LAYOUT
    name: str = "the data"
    files: Collection[Path | str] = ()
    problems: Sequence[Problem] = ()
    all_langs: Collection[str] = ()
    requested_traits: Collection[str] = ()
    categorical: Collection[str] = ()
    unchosen_traits: Collection[str] = ()
    official: bool = False

    def __len__(self) -> int:
        """Count the authors."""
        return len(self.ids)

    def __repr__(self) -> str:
        """Give the number of authors, the languages and the traits."""
        langs = abridged(sorted(set(self.langs)))
        traits = abridged(self.labels) or "none"
        return f"Dataset({len(self)} authors; {langs}; traits: {traits})"

    @property
    def lang(self) -> str:
        """The language of all authors. It is an error if there are several."""
        langs = sorted(set(self.langs))
        if len(langs) > 1:
            raise UsageError(
                f"{self.name} has several languages. Choose ",
                Option("lang"),
                f" from {abridged(langs)}.",
            )
        return langs[0]

    @property
    def truth(self) -> dict[str, Sequence[Label | None]]:
        """The labels of all the edition's traits, including those that were not asked for."""
        known = {**self.columns, **self.labels}
        traits = self.edition.names or self.labels
        return {trait: known[trait] for trait in traits if trait in known}

    def column(self, name: str, option: str) -> Sequence[Any]:
        """Return each author's label, language or other value, by the name of the column.

        Args:
            name: A trait, another column, or `lang`.
            option: The option that named the column, such as `group`, for the error message.
        """
        known = {"lang": self.langs, **self.columns, **self.labels}
        if name not in known:
            raise UsageError(
                f"{self.name} has no column {name!r} with one value for each author. Check ",
                Option(option),
                ".",
            )
        return known[name]

    def take(self, rows: Sequence[int]) -> Self:
        """Select authors by their rows. Traits and columns that none of them has are dropped."""
        return replace(
            self,
            ids=_take(self.ids, rows),
            langs=_take(self.langs, rows),
            texts=_take(self.texts, rows),
            labels=_take_filled(self.labels, rows),
            columns=_take_filled(self.columns, rows),
        )

    def in_order(self) -> Self:
        """Sort the authors by language, and then by id."""
        # Two stable sorts are quicker than one that makes a pair for each author.
        rows = sorted(range(len(self)), key=self.ids.__getitem__)
        rows.sort(key=self.langs.__getitem__)
        return self.take(rows)

    def by_language(self) -> dict[str, Self]:
        """Split the authors into a dataset for each language, in alphabetical order."""
        if len(set(self.langs)) == 1:
            return {self.langs[0]: self}
        rows_by_lang = rows_by(self.langs)
        return {lang: self.take(rows_by_lang[lang]) for lang in sorted(rows_by_lang)}


def _take(column: Sequence[Any], rows: Sequence[int]) -> list[Any]:
    """Select rows of a column. An empty one, such as the texts of a truth, stays empty."""
    if not column:
        return []
    return [column[row] for row in rows]


def _take_filled(columns: Mapping[str, Sequence[Any]], rows: Sequence[int]) -> dict[str, list[Any]]:
    """Select rows of each column, and drop the columns that then have only None."""
    filled = {}
    for name, column in columns.items():
        values = _take(column, rows)
        if values.count(None) < len(rows):
            filled[name] = values
    return filled


def concatenate(parts: Sequence[Dataset]) -> Dataset:
    """Put datasets one below the other. The edition, the layout and the name are the first's."""
    sizes = [len(part) for part in parts]
    return replace(
        parts[0],
        ids=_joined(part.ids for part in parts),
        langs=_joined(part.langs for part in parts),
        texts=_joined(part.texts for part in parts),
        labels=stacked([part.labels for part in parts], sizes),
        columns=stacked([part.columns for part in parts], sizes),
        files=_joined(part.files for part in parts),
        problems=_joined(part.problems for part in parts),
        unchosen_traits=_joined(part.unchosen_traits for part in parts),
    )


def _joined(collections: Iterable[Iterable[Any]]) -> list[Any]:
    """List the items of all collections."""
    return [item for collection in collections for item in collection]


def stacked(
    tables: Sequence[Mapping[str, Sequence[Any]]], sizes: Iterable[int]
) -> dict[str, list[Any]]:
    """Put columns of the same name one below the other, with None where a table lacks one.

    Args:
        tables: The columns of each table, by name.
        sizes: The number of rows in each table.
    """
    columns: dict[str, list[Any]] = {name: [] for table in tables for name in table}
    for table, size in zip(tables, sizes, strict=True):
        for name, column in columns.items():
            column.extend(table.get(name, [None] * size))
    return columns


def rows_by(values: Iterable[Any]) -> dict[Any, list[int]]:
    """List the rows that have each value, with the values in the order of their first rows."""
    rows = defaultdict(list)
    for row, value in enumerate(values):
        rows[value].append(row)
    return dict(rows)


def in_batches(
    items: Iterable[Any], posts: Callable[[Any], Posts] | None = None, size: int = _BATCH_SIZE
) -> Iterator[list[Any]]:
    """Cut a stream of authors into batches with about the same amount of text.

    Args:
        items: Each author's posts, or anything else that stands for an author.
        posts: Gives the posts of an item. None if the items are the posts.
        size: The number of characters at which a batch is full.

    Yields:
        Lists of items. The last may be empty.
    """
    if posts is None and isinstance(items, list):
        total = sum(map(len, chain.from_iterable(items))) + _AUTHOR_OVERHEAD * len(items)
        if total < size:  # as for a batch that has been cut already
            yield items
            return
        post_lengths = map(map, repeat(len), items)
        for rows in batch_slices(map(sum, post_lengths), size):
            yield items[rows]
        return
    batch = []
    characters = 0
    for item in items:
        batch.append(item)
        item_posts = posts(item) if posts else item
        characters += _AUTHOR_OVERHEAD + sum(map(len, item_posts))
        if characters >= size:
            yield batch
            batch = []
            characters = 0
    yield batch


def batch_slices(lengths: Iterable[int], size: int = _BATCH_SIZE) -> Iterator[slice]:
    """Cut authors of these lengths where `in_batches` would, without a step of Python for each."""
    size_before = list(accumulate(map(_AUTHOR_OVERHEAD.__add__, lengths), initial=0))
    start = 0
    while start < len(size_before):
        stop = bisect_left(size_before, size_before[start] + size, lo=start + 1)
        yield slice(start, stop)
        start = stop


def duplicates(
    ids: Sequence[str], langs: Sequence[str | None], files: Sequence[str]
) -> dict[int, Problem]:
    """Give a problem to the row of each author who shares their language and id with another."""
    problems = {}
    for (author_id, lang), rows in rows_by(zip(ids, langs, strict=True)).items():
        if len(rows) > 1:
            for row in rows:
                problems[row] = Problem(
                    files[row], f"duplicate id ({author_id!r})", author_id, lang
                )
    return problems


def has_text(posts: Iterable[str]) -> bool:
    """Tell whether any post has more than white space."""
    return any(map(str.strip, posts))


def count_posts(posts: Iterable[str]) -> int:
    """Count the posts that have more than white space."""
    return len(list(filter(str.strip, posts)))


def post_counts(authors: Sequence[Posts]) -> list[int]:
    """Apply `count_posts` to each author. Most batches have no blank post, and that is quicker."""
    has_no_blank = all(map(str.strip, chain.from_iterable(authors)))
    return list(map(len if has_no_blank else count_posts, authors))


def no_text(what: object) -> DataError:
    """Make the error for a corpus in which every post is empty."""
    return DataError(
        f"{what} has no text: every post is empty. Check ",
        Option("text"),
        " for a table. Some PAN corpora were released as links only; get a copy with the posts "
        "downloaded.",
    )


def number(text: str) -> float | None:
    """Read a finite number, with a decimal point or comma. Return None for any other text."""
    if not _NUMBER.fullmatch(text):
        return None
    value = float(text.replace(",", ".").replace("−", "-"))
    return value if math.isfinite(value) else None


def looks_numeric(labels: Collection[Label | None]) -> bool:
    """Tell whether classes are many different numbers, and not just numbered from 0 or 1."""
    numbers = {number(label) if isinstance(label, str) else None for label in labels}
    if None in numbers or len(numbers) <= _MOST_NUMBERED_CLASSES:
        return False
    is_a_numbering = numbers <= set(range(len(numbers) + 1))
    return not is_a_numbering


def clean_label(cell: str) -> str:
    """Bring a label's white space and accents into one form, and write `1.0` as `1`."""
    label = unicodedata.normalize("NFC", " ".join(cell.split()))
    if _WHOLE_NUMBER_AS_FLOAT.fullmatch(label):
        return label.removesuffix(".0")
    return label


def cell_text(cell: AuthorCell) -> str:
    """Write an author's cell as one text. Cells that vary are listed once each: `March; April`."""
    if isinstance(cell, str):
        return cell
    return "; ".join(dict.fromkeys(cell))


def stable_hash(text: str, purpose: str) -> int:
    """Hash a text to 64 well-mixed bits, which are the same in every process and on every machine.

    Args:
        text: What to hash, such as an id.
        purpose: Hashes for different purposes are independent of each other.
    """
    content = f"{purpose}\0{text}".encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest())


def group_name(cell: str) -> str:
    """Give all spellings of a group one name, whatever their case, spacing or Unicode form."""
    return unicodedata.normalize("NFKC", clean_label(cell)).casefold()


def stratum_of(cell: AuthorCell, author_id: str) -> str:
    """Name the one group that an author is sampled in, whatever the case and spacing of the cell.

    An author in several groups gets one of them, by the hash of their id and not by the order of
    their rows. Authors with a blank cell form the group "".
    """
    if isinstance(cell, str):
        return group_name(cell)
    groups = sorted({group_name(text) for text in set(cell)})
    return groups[stable_hash(author_id, "stratum") % len(groups)]


def spellings(uses: Counter[str]) -> dict[str, str]:
    """Map each label to the commonest of the labels that differ from it only in case."""
    rarest_first = sorted(uses, key=lambda label: (uses[label], label))
    commonest = {label.casefold(): label for label in rarest_first}
    return {label: commonest[label.casefold()] for label in uses}

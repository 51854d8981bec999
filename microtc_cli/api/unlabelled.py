"""The authors to answer for, as a stream that can be read more than once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from microtc_cli.api.inputs import PathLike, as_location, pool_unlabelled
from microtc_cli.data import AuthorCell, Dataset, in_batches, post_counts
from microtc_cli.errors import UsageError
from microtc_cli.formats.corpus_stream import stream_authors
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.sources import Source

# A Dataset, or a corpus to read: a path or a data frame, or a list of them to pool.
Authors = Dataset | PathLike | Sequence[PathLike | Source | Any] | Any

# Columns that a stream adds. Like a reader's, their names begin with a dot.
LENGTH = ".length"  # the number of characters in an author's posts
TRAINED_ON = ".trained_on"  # whether the model was trained on the author
_USERS_COLUMN = ".user."  # goes before the name of a column that was asked for

_A_LIST_HOLDS_CORPORA = (
    "A list holds paths or data frames. To give the texts themselves, "
    'put them into a frame: pandas.DataFrame({"text": texts}).'
)


@dataclass(frozen=True)
class Unlabelled:
    """Corpora that have been opened, or a Dataset.

    Attributes:
        corpora: The authors.
        fallback_lang: The language of posts that do not say theirs.
    """

    corpora: Dataset | Sequence[Source]
    fallback_lang: str | None = None

    @classmethod
    def open(
        cls,
        data: Authors,
        options: ReadOptions,
        open_corpus: Callable[[Path | Any, ReadOptions], Source],
        fallback_lang: str | None = None,
    ) -> Self:
        """Open whatever the user gave, with a function that opens one path or frame."""
        if isinstance(data, Dataset):
            if options != ReadOptions():
                raise UsageError(
                    "A Dataset has been read already. Give the reading options to read()."
                )
            return cls(data)
        corpora = data if isinstance(data, list | tuple) and data else [data]
        try:
            sources = [
                corpus if isinstance(corpus, Source) else open_corpus(as_location(corpus), options)
                for corpus in corpora
            ]
        except OSError as error:
            if isinstance(data, list | tuple):
                error.add_note(_A_LIST_HOLDS_CORPORA)
            raise
        return cls(sources, fallback_lang)

    def is_column_of_posts(self, name: str) -> bool:
        """Tell whether every corpus is a table that has its whole posts under this heading."""
        corpora = [self.corpora] if isinstance(self.corpora, Dataset) else self.corpora
        headings = [corpus.layout.text_headings for corpus in corpora]
        return all(list(map(trait_name, parts)) == [name] for parts in headings)

    def batches(
        self,
        columns: Sequence[str] = (),
        *,
        with_lengths: bool = False,
        posts_as: Sequence[str] = (),
    ) -> Iterator[Dataset]:
        """Yield the authors a few at a time, without labels.

        Args:
            columns: The user's columns to carry along. `users_column` finds them again.
            with_lengths: Whether to add the column `LENGTH`.
            posts_as: Names under which to carry the posts too, with one on each line.
        """
        for batch in self._read(list(dict.fromkeys(columns))):
            carried = {name: cells for name, cells in batch.columns.items() if name.startswith(".")}
            for name in columns:
                carried[_USERS_COLUMN + name] = batch.columns.get(name, [""] * len(batch))
            for name in posts_as:
                carried[_USERS_COLUMN + name] = list(map("\n".join, batch.texts))
            if with_lengths:
                carried[LENGTH] = [sum(map(len, posts)) for posts in batch.texts]
            yield replace(batch, labels={}, columns=carried)

    def _read(self, columns: Sequence[str]) -> Iterator[Dataset]:
        """Return batches that have these columns under their own names."""
        if isinstance(self.corpora, Dataset):
            data = _with_columns_as_text(self.corpora, columns)
        elif len(self.corpora) == 1:
            return stream_authors(self.corpora[0], self.fallback_lang, columns=columns)
        else:
            # Several corpora are read whole, since an id that two of them have gets a prefix.
            data = pool_unlabelled(self.corpora, self.fallback_lang, columns=columns)
        return map(data.take, in_batches(range(len(data)), data.texts.__getitem__))


def _with_columns_as_text(data: Dataset, names: Sequence[str]) -> Dataset:
    """Give a Dataset these columns as a stream has them: as text, which is empty if missing."""
    known = {"lang": data.langs, **data.columns, **data.labels}
    columns = dict(data.columns)
    for name in names:
        if name not in known:
            raise UsageError(
                f"{data.name} has no column {name!r} with one value for each author. If it varies "
                "within an author, give the path or the frame in place of the Dataset."
            )
        columns[name] = ["" if value is None else str(value) for value in known[name]]
    return replace(data, columns=columns)


def without_text(batch: Dataset) -> Dataset:
    """Put the number of each author's posts, in the column `posts`, in the place of their text."""
    columns = {**batch.columns, "posts": post_counts(batch.texts)}
    return replace(batch, texts=(), columns=columns)


def users_column(authors: Dataset, name: str) -> Sequence[AuthorCell]:
    """Return one of the columns that `Unlabelled.batches` was asked to carry."""
    cells: Sequence[AuthorCell] = authors.columns[_USERS_COLUMN + name]
    return cells

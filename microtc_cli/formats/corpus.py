"""Any corpus as a stream of authors."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from microtc_cli.data import NO_LANGUAGE, Author
from microtc_cli.errors import DataError, UsageError
from microtc_cli.formats.columns import Columns, find_columns, table_authors
from microtc_cli.formats.folders import Shelf, find_shelves, folder_authors, subfolders
from microtc_cli.formats.selection import Layout, Selection
from microtc_cli.formats.tables import is_table
from microtc_cli.progress import progress

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    """A table, or shelves of author files."""

    path: Path
    selection: Selection
    columns: Columns | None = None
    shelves: Sequence[Shelf] = ()

    @property
    def is_xml(self) -> bool:
        return any(shelf.is_xml for shelf in self.shelves)

    @property
    def layout(self) -> Layout:
        return self.columns.layout if self.columns else Layout(folders=self.selection.folders)

    def authors(self, label: str, fallback_lang: str | None = None) -> Iterable[Author]:
        """Those who cannot be used carry their problem. Files are read one at a time."""
        lang = self.selection.lang or fallback_lang
        if self.columns:
            return progress(table_authors(self.columns, lang or NO_LANGUAGE), label)
        total = sum(len(shelf.files) for shelf in self.shelves)
        return progress(folder_authors(self.shelves, self.selection, lang), label, total=total)


def open_corpus(path: Path, selection: Selection, remembered: Layout | None = None) -> Corpus:
    if is_table(path) and path.exists():
        if selection.folders or len(selection.langs) > 1:
            raise UsageError(f"{path} is a table, so it has one language and no folders. Check --lang and --folders.")
        return Corpus(path, selection, columns=find_columns(path, selection, remembered))
    if not path.is_dir():
        cause = "is neither a folder nor a table" if path.exists() else "does not exist"
        raise DataError(f"The corpus {path} {cause}. Name a folder of author files, or a .csv, .tsv or .jsonl file.")
    if remembered and remembered.folders and not selection.folders and subfolders(path):
        selection = replace(selection, folders=remembered.folders)
    return Corpus(path, selection, shelves=find_shelves(path, selection))


def describe(layout: Layout) -> str | None:
    """Which columns were taken."""
    if layout.text is None:
        return None
    ids = f"ids from {layout.id!r}" if layout.id else "no id column, so each row is an author"
    return f"Columns: {ids}, posts from {layout.text!r}"


def duplicates(authors: Iterable[Author]) -> Iterator[tuple[Author, str]]:
    """Authors who share their language and id with another, each with that as a cause."""
    namesakes = defaultdict(list)
    for author in authors:
        namesakes[author.lang, author.id].append(author)
    for (_, name), group in namesakes.items():
        if len(group) > 1:
            yield from ((author, f"duplicate id ({name!r})") for author in group)


def no_text(what: object) -> DataError:
    return DataError(
        f"{what} has no text: every post is empty. Check --text for a table. Some PAN corpora were released as "
        "links only; get a copy with the posts downloaded."
    )

"""Where authors come from: a table, or a folder of author files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from microtc_cli.data import NO_LAYOUT, Layout
from microtc_cli.errors import DataError, Option, UsageError
from microtc_cli.formats.author_files import read_text_authors, read_xml_authors
from microtc_cli.formats.columns import TableColumns, find_columns, warn_of_several_languages
from microtc_cli.formats.folders import (
    AuthorFolder,
    find_class_folders,
    find_language_folders,
    input_files,
)
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.pan.authors import Author
from microtc_cli.formats.places import follow_links, subfolders, truth_beside
from microtc_cli.formats.table_files import TableFiles
from microtc_cli.formats.table_folders import (
    are_shards,
    several_tables,
    tables_in,
    without_stray_texts,
)
from microtc_cli.formats.tables import FRAME_NAME, open_table
from microtc_cli.progress import progress


@dataclass(frozen=True, eq=False, kw_only=True)
class _BaseSource:
    """What every source has.

    Attributes:
        location: The file, folder or data frame that the user named.
        name: What messages call it.
        options: The read options.
        remembered_layout: The layout of a model's training corpus, or of a run.
        truth_file: The file with the labels of all authors, if there is one.
        files: Every file that may be read, and that no output may overwrite.
    """

    location: Path | Any
    name: str
    options: ReadOptions
    remembered_layout: Layout
    truth_file: Path | None
    files: Sequence[Path | str]


@dataclass(frozen=True, eq=False, kw_only=True)
class TableSource(_BaseSource):
    """A file or a data frame with rows of posts. For `read_truth`, also a truth file.

    Attributes:
        table: The file, the `TableFiles` or the frame. `location` may be its folder.
    """

    table: Path | Any

    @cached_property
    def columns(self) -> TableColumns:
        """The table as a corpus. It is opened on first use, since a truth need have no posts."""
        table = open_table(self.table, self.options, self.remembered_layout)
        columns = find_columns(table, self.options, self.remembered_layout, needs_posts=True)
        warn_of_several_languages(columns, self.options)
        return columns

    @property
    def layout(self) -> Layout:
        """The headings of the ids and the posts."""
        return self.columns.layout

    @property
    def table_file(self) -> Path | None:
        """The table's file, or the first of its files. A frame has none."""
        if isinstance(self.table, TableFiles):
            return self.table.paths[0]
        return self.table if isinstance(self.table, Path) else None

    @property
    def folders(self) -> Sequence[AuthorFolder]:
        """The folders of author files, of which a table has none."""
        return ()

    def check_has_posts(self) -> None:
        """Refuse a table without a column of posts."""
        _ = self.columns


@dataclass(frozen=True, eq=False, kw_only=True)
class FolderSource(_BaseSource):
    """A folder with a file for each author. For `read_truth`, it may hold only truth files.

    Attributes:
        folders: The author files, by the folder that they lie in.
        folder_trait: The trait whose classes those folders are, if they are classes.
        unread_tables: The tables beside the author files, or in their place.
    """

    folders: Sequence[AuthorFolder]
    folder_trait: str | None
    unread_tables: Sequence[Path] = ()

    @property
    def layout(self) -> Layout:
        """Whether the folders are classes."""
        return Layout(folders=self.folder_trait)

    @property
    def table(self) -> None:
        """The table, of which a folder of author files has none."""
        return None

    @property
    def table_file(self) -> None:
        """The table's file, of which a folder of author files has none."""
        return None

    @property
    def is_xml(self) -> bool:
        """Whether the authors are in PAN's XML, and not in text files."""
        return any(folder.is_xml for folder in self.folders)

    def check_has_posts(self) -> None:
        """Refuse a folder without author files."""
        if self.folders:
            return
        if self.unread_tables:
            raise several_tables(self.name, self.unread_tables)
        place = "or lone table, in it or in language folders"
        if self.folder_trait:
            place = "in class folders"
        raise DataError(f"{self.name} has no author files (*.xml or *.txt) {place} directly below.")

    def read_authors(
        self, fallback_lang: str | None = None, *, with_posts: bool = True
    ) -> Iterable[Author]:
        """Read the files one at a time. An author who cannot be used carries their problem.

        Args:
            fallback_lang: The language of authors whose language nothing else tells.
            with_posts: Whether to read more than each author's id and language.
        """
        authors: Iterable[Author]
        if self.is_xml:
            authors = chain.from_iterable(
                read_xml_authors(folder, self.options, fallback_lang, with_posts=with_posts)
                for folder in self.folders
            )
        else:
            authors = read_text_authors(
                self.folders,
                self.options,
                fallback_lang,
                are_classes=bool(self.folder_trait),
                with_posts=with_posts,
            )
        n_files = sum(len(folder.files) for folder in self.folders)
        return progress(authors, "read", total=n_files)


Source = TableSource | FolderSource


def open_source(
    location: Path | Any, options: ReadOptions, remembered_layout: Layout = NO_LAYOUT
) -> Source:
    """Find out what a path or a data frame holds, without reading its authors.

    Args:
        location: A table, a truth file, a folder or a data frame. A folder that has no author
            files stands for its one table, or for the shards of one.
        options: The read options.
        remembered_layout: The layout of a model's training corpus, or of a run. It counts where
            the options say nothing.

    Returns:
        A source for `read_corpus`, `stream_authors` or `read_truth`.
    """
    is_path = isinstance(location, Path)
    name = str(location) if is_path else FRAME_NAME
    if is_path and not location.exists():
        raise DataError(f"{name} does not exist. Name a table, or a folder of author files.")
    truth_file = _named_truth_file(options)
    files: list[Path | str] = []
    if is_path:
        location = follow_links(location)
        files = input_files(location)

    table = location
    if is_path and location.is_dir():
        folder_trait = _folder_trait(location, options, remembered_layout)
        folders: Sequence[AuthorFolder]
        tables = []
        if folder_trait:
            folders = find_class_folders(location)
        else:
            folders = find_language_folders(location, truth_file)
            if not any(folder.is_xml for folder in folders):
                tables = tables_in(location, options)
                folders = without_stray_texts(folders, tables, options, remembered_layout)
        table = None if folders else _as_one_table(name, tables, options)
        if table is None:
            return FolderSource(
                location=location,
                name=name,
                options=options,
                remembered_layout=remembered_layout,
                truth_file=truth_file,
                files=files,
                folders=folders,
                folder_trait=folder_trait,
                unread_tables=tables,
            )
        truth_file = truth_file or truth_beside(location, None)
        files += tables
    elif options.id_from_file:
        if not is_path:
            raise UsageError(
                "A data frame has no file name. Leave out ", Option("id_from_file"), "."
            )
        table = TableFiles(name, [location], names_are_ids=True)

    _check_options_suit_a_table(name, options)
    return TableSource(
        location=location,
        name=name,
        options=options,
        remembered_layout=remembered_layout,
        truth_file=truth_file,
        files=files,
        table=table,
    )


def _as_one_table(
    name: str, tables: Sequence[Path], options: ReadOptions
) -> Path | TableFiles | None:
    """Return the table that a folder's tables make up, or None if they make up none."""
    if not tables:
        return None
    if options.id_from_file:
        return TableFiles(name, tables, names_are_ids=True)
    if len(tables) == 1:
        return tables[0]
    return TableFiles(name, tables, names_are_ids=False) if are_shards(tables, options) else None


def _named_truth_file(options: ReadOptions) -> Path | None:
    """Return the truth file that the user named, which must exist."""
    if options.truth is None:
        return None
    if not options.truth.is_file():
        raise DataError(f"There is no truth file {options.truth}. Check ", Option("truth"), ".")
    return follow_links(options.truth)


def _folder_trait(corpus: Path, options: ReadOptions, remembered_layout: Layout) -> str | None:
    """Return the trait whose classes are the subfolders of a corpus, if they are classes."""
    if options.folders:
        return options.folders
    if remembered_layout.folders and subfolders(corpus):
        return remembered_layout.folders
    return None


def _check_options_suit_a_table(name: str, options: ReadOptions) -> None:
    """Refuse the options that only a folder can follow."""
    if options.folders or len(options.lang) > 1:
        raise UsageError(
            f"{name} is a table, so it has one language and no folders. Check ",
            Option("lang"),
            " and ",
            Option("folders"),
            ".",
        )

"""Where authors come from: a table, or a folder of author files."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from microtc_cli.data import Layout
from microtc_cli.formats.folders import AuthorFolder
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.reader import Corpus
from microtc_cli.formats.selection import Selection


@dataclass
class Source:
    """A corpus or a truth that has been found, and not yet read."""

    location: Path | Any
    options: ReadOptions
    remembered_layout: Layout

    def reader(self, **needs: Any) -> Corpus:
        """Make a reader."""
        selection = Selection(**asdict(self.options), remembered=self.remembered_layout, **needs)
        return Corpus(self.location, selection)

    @cached_property
    def opened(self) -> Corpus:
        """The reader of unlabelled authors."""
        return self.reader()

    def check_has_posts(self) -> None:
        """Refuse a source that has no author files, or no column of posts."""
        _ = self.opened

    @property
    def name(self) -> str:
        """The name for messages."""
        return self.opened.name

    @property
    def files(self) -> list[Path | str]:
        """Every file that may be read."""
        return self.opened.files

    @property
    def layout(self) -> Layout:
        """Where the ids, posts and classes are."""
        return self.opened.layout

    @property
    def folders(self) -> list[AuthorFolder]:
        """The folders of author files. A table has none."""
        return self.opened.folders

    @property
    def table(self) -> Path | Any | None:
        """The table's file or frame. A folder of author files has none."""
        return self.opened.table


def open_source(
    location: Path | Any, options: ReadOptions, remembered_layout: Layout | None = None
) -> Source:
    """Find out what a path or a data frame holds."""
    return Source(location, options, remembered_layout or Layout())

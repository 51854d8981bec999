"""Finding the author files of a corpus: in its folder, or in one for each language or class."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from microtc_cli.errors import Option, abridged, warn
from microtc_cli.files import first_bytes
from microtc_cli.formats.languages import folder_language
from microtc_cli.formats.pan.xmlfile import files_in
from microtc_cli.formats.places import TEXT_FOLDER, TRUTH_NAMES, real_path, subfolders
from microtc_cli.formats.tables import is_table

# Text files are authors only in a corpus without XML files.
_AUTHOR_SUFFIXES = (".xml", ".txt")

_NEVER_AN_AUTHOR = re.compile(r"(?:truth|labels|readme|licen[cs]e)\.txt", re.IGNORECASE)

# Names such as `truth-dev.txt` and `es.txt`. The first line tells whether the file is a truth.
_PERHAPS_A_TRUTH = re.compile(r"(?:(?:truth|labels)[-_ .].*|[a-z]{2})\.txt", re.IGNORECASE)


@dataclass(frozen=True)
class AuthorFolder:
    """A folder with one file for each author.

    Attributes:
        path: The folder.
        lang: The language that its name tells, or that of the corpus for a class's folder.
        files: The paths of the authors, which are all XML files or all text files.
    """

    path: Path
    lang: str | None
    files: Sequence[str]

    @property
    def is_xml(self) -> bool:
        """Whether the authors are in PAN's XML."""
        return bool(self.files) and self.files[0].lower().endswith(".xml")


def input_files(corpus: Path) -> list[Path | str]:
    """List every file that may be an author or a truth, so that no output overwrites one."""
    if not corpus.is_dir():
        return [corpus]
    folders = [corpus, *subfolders(corpus), *corpus.glob(f"*/{TEXT_FOLDER}/")]
    endings = (*_AUTHOR_SUFFIXES, *TRUTH_NAMES)
    return [path for folder in folders for path in files_in(folder, endings)]


def lone_table(folder: Path) -> Path | None:
    """Return the table in a folder, if it has exactly one beside any truth."""
    tables = []
    for path in folder.iterdir():
        if (
            is_table(path)
            and not path.name.startswith(".")
            and path.name.lower() not in TRUTH_NAMES
        ):
            tables.append(path)
    return tables[0] if len(tables) == 1 else None


def find_language_folders(corpus: Path, truth_file: Path | None) -> list[AuthorFolder]:
    """Find the authors in a corpus's own folder, and in its subfolders for languages.

    Subfolders with other names count only if there are no other authors.

    Args:
        corpus: The folder that the user named.
        truth_file: The truth that the user named, which is no author whatever it is called.
    """
    paths = [path for path in subfolders(corpus) if path.name != TEXT_FOLDER]
    for suffix in _AUTHOR_SUFFIXES:
        top = _list_authors(corpus, folder_language(corpus), suffix, truth_file)
        below = [_list_authors(path, folder_language(path), suffix, truth_file) for path in paths]
        filled = [folder for folder in below if folder.files]
        chosen = [folder for folder in filled if folder.lang]
        if top.files:
            chosen.insert(0, top)

        skipped = [folder.path for folder in filled if not folder.lang]
        if chosen and skipped:
            warn(
                "These folders are skipped, as their names are not language codes: "
                f"{abridged(skipped)}. If each holds a class, use ",
                Option("folders"),
                ".",
            )
        if chosen or filled:
            return chosen or filled
    return []


def find_class_folders(corpus: Path) -> list[AuthorFolder]:
    """Find the authors of a corpus that has a subfolder for each class."""
    lang = folder_language(corpus)
    paths = subfolders(corpus)
    for suffix in _AUTHOR_SUFFIXES:
        below = [_list_authors(path, lang, suffix) for path in paths]
        filled = [folder for folder in below if folder.files]
        if not filled:
            continue
        strays = _author_files(corpus, lang, suffix, truth_file=None)
        if strays:
            warn(
                f"{len(strays)} file(s) were skipped, as they lie in no class's folder: {strays[0]}"
            )
        return filled
    return []


def _list_authors(
    folder: Path, lang: str | None, suffix: str, truth_file: Path | None = None
) -> AuthorFolder:
    """List the author files in a folder, or else those in its subfolder `text`."""
    files = _author_files(folder, lang, suffix, truth_file)
    text_folder = folder / TEXT_FOLDER
    if files or not text_folder.is_dir():
        return AuthorFolder(folder, lang, files)
    return AuthorFolder(text_folder, lang, _author_files(text_folder, lang, suffix, truth_file))


def _author_files(
    folder: Path, lang: str | None, suffix: str, truth_file: Path | None
) -> list[str]:
    """List the files with a suffix that lie directly in a folder, and are authors."""
    files = files_in(folder, (suffix,))
    if suffix == ".xml":
        return files
    if truth_file:
        files = _without_file(files, truth_file)
    return [path for path in files if _is_author_text(path, lang)]


def _without_file(paths: Sequence[str], unwanted: Path) -> list[str]:
    """Leave out the paths that lead to one file."""
    names = {unwanted.name, real_path(unwanted).name}  # a name is quicker to compare than a file
    return [
        path for path in paths if os.path.basename(path) not in names or not unwanted.samefile(path)
    ]


def _is_author_text(path: str, lang: str | None) -> bool:
    """Tell a text file with an author's posts from a truth, a licence and the like."""
    name = os.path.basename(path)
    if name == f"{lang}.txt" or _NEVER_AN_AUTHOR.fullmatch(name):
        return False
    if _PERHAPS_A_TRUTH.fullmatch(name):
        first_line = first_bytes(path).partition(b"\n")[0]
        return b":::" not in first_line
    return True

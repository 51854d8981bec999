"""Where a truth file lies, and what its place says about its language.

The names of files and folders carry meaning: `en` is a language, and `.csv` a format. So that no
result depends on how a path is spelled, a path from the user first goes through `follow_links`.
"""

import os
from pathlib import Path
from typing import NamedTuple

from microtc_cli.errors import DataError, abridged
from microtc_cli.formats.languages import folder_language, language_folder, language_in_name
from microtc_cli.formats.tables import BINARY, DELIMITED, JSON, is_table

# The names that a truth file may have whatever its language, with the preferred ones first.
TRUTH_NAMES = [
    stem + extension
    for stem in ("truth", "labels")
    for extension in (".txt", *DELIMITED, *JSON, *BINARY)
]

# PAN 2018 keeps the authors in `LANG/text`, beside their photos.
TEXT_FOLDER = "text"


class TruthFile(NamedTuple):
    """A truth file, and the language of its authors if its place tells it."""

    path: Path
    lang: str | None


def follow_links(path: Path) -> Path:
    """Return the path whose names say what a file or folder is.

    A symbolic link stands for its target, so `latest -> corpus/en` is English, and has its truth
    in `corpus`. But a link keeps a name that has a meaning of its own, as in `en -> store/17` or
    `posts.csv -> store/18`. A path that no link affects is returned as it was spelled, which is
    how messages should show it.
    """
    followed = real_path(path)
    if _keeps_its_name(path):
        followed = follow_links(path.parent) / path.name
    if os.path.abspath(followed) == os.path.abspath(path):
        return path
    return followed


def real_path(path: Path | str) -> Path:
    """Return the one absolute path, free of links, that all spellings of a path share."""
    return Path(os.path.realpath(path))


def _keeps_its_name(path: Path) -> bool:
    """Tell whether the last name of a path counts, even if it is that of a link."""
    if path.is_dir():
        return path.name == TEXT_FOLDER or language_in_name(path.name) is not None
    hides_a_format = is_table(real_path(path)) and not is_table(path)
    return not hides_a_format


def subfolders(folder: Path) -> list[Path]:
    """List the folders in a folder, except hidden ones and the likes of `__MACOSX`."""
    visible = (path for path in folder.iterdir() if not path.name.startswith((".", "__")))
    return sorted(path for path in visible if path.is_dir())


def truth_beside(folder: Path, lang: str | None) -> Path | None:
    """Find the truth file of the authors in a folder.

    It is `truth.txt` beside them, or `LANG.txt` there or one folder up, or else a table such as
    `labels.csv` beside them. If the folder is a link, "one folder up" is tried from the link and
    then from its target.
    """
    if not folder.is_dir():
        return None
    homes = [language_folder(folder), language_folder(real_path(folder))]
    candidates = [place / "truth.txt" for place in (folder, *homes)]
    if lang:
        places = [folder, *homes, *(home.parent for home in homes)]
        candidates += [place / f"{lang}.txt" for place in places]
    for path in candidates:
        if path.is_file():
            return path

    # The pattern has the first letters of TRUTH_NAMES, and passes over most author files.
    files_by_name = {path.name.lower(): path for path in folder.glob("[TtLl]*") if path.is_file()}
    for name in TRUTH_NAMES:
        if name in files_by_name:
            return files_by_name[name]
    return None


def truth_file_language(path: Path) -> str | None:
    """Tell a truth file's language from its name, or else from its folder's."""
    target = real_path(path)
    return (
        language_in_name(path.stem)
        or language_in_name(target.stem)
        or folder_language(path.parent)
        or folder_language(target.parent)
    )


def find_truth_files(folder: Path) -> list[TruthFile]:
    """Find the truth files of a corpus without the help of its authors, who may be absent.

    Raises:
        DataError: If several subfolders have a truth, and their names tell no language.
    """
    lang = folder_language(folder)
    path = truth_beside(folder, lang) if lang else None
    if path:
        return [TruthFile(path, lang)]

    named_by_language = [
        TruthFile(path, path.stem) for path in sorted(folder.glob("[a-z][a-z].txt"))
    ]
    of_subfolders = _truth_files_of_subfolders(folder)
    with_language = [file for file in [*named_by_language, *of_subfolders] if file.lang]
    if with_language:
        return _distinct(with_language)

    path = truth_beside(folder, None)
    if path:
        return [TruthFile(path, None)]
    if len(of_subfolders) > 1:
        paths = abridged(file.path for file in of_subfolders)
        raise DataError(
            f"Cannot tell the languages of {paths}. Name each folder after its language."
        )
    return of_subfolders


def _truth_files_of_subfolders(folder: Path) -> list[TruthFile]:
    """Find the truth file of each subfolder that has one."""
    files = []
    for subfolder in subfolders(folder):
        lang = folder_language(subfolder)
        path = truth_beside(subfolder, lang)
        if path:
            files.append(TruthFile(path, lang))
    return files


def _distinct(files: list[TruthFile]) -> list[TruthFile]:
    """Keep a file once for each language, even if it was reached by several paths."""
    distinct: dict[tuple[Path, str | None], TruthFile] = {}
    for file in files:
        distinct.setdefault((real_path(file.path), file.lang), file)
    return list(distinct.values())

"""Reading any team's run, flat or in language folders."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from microtc_cli.errors import DataError
from microtc_cli.formats.folders import subfolders
from microtc_cli.formats.languages import folder_language, language_code
from microtc_cli.formats.pan.authors import clean_id
from microtc_cli.formats.pan.editions import TRAITS, Trait
from microtc_cli.formats.pan.xmlfile import local_name, read_root, xml_files


@dataclass(frozen=True)
class Answer:
    id: str
    lang: str | None
    attributes: Mapping[str, str]

    def label(self, trait: Trait) -> str | None:
        """From the edition's attribute, or from the one that another edition has for this trait."""
        names = [trait.attribute, *(other.attribute for other in TRAITS if other.name == trait.name)]
        return next((self.attributes[name] for name in names if name in self.attributes), None)


@dataclass(frozen=True)
class Run:
    folder: Path
    answers: Sequence[Answer]
    unreadable: Sequence[str]  # each file with its cause
    files: Sequence[str]


def _read_answer(path: str, folder_lang: str | None) -> Answer:
    root = read_root(path)
    if local_name(root) != "author" or len(root) or not root.get("id"):
        raise DataError("not an empty <author> element with an id")
    return Answer(clean_id(root.get("id")), language_code(root.get("lang", "")) or folder_lang, dict(root.attrib))


def read_run(folder: Path) -> Run:
    if not folder.is_dir():
        raise DataError(f"The run {folder} is not a folder. Name the folder that `microtc predict` wrote.")
    answers, unreadable, files = [], [], []
    for place in [folder, *subfolders(folder)]:
        lang = folder_language(place)
        for path in xml_files(place):
            files.append(path)
            try:
                answers.append(_read_answer(path, lang))
            except DataError as error:
                unreadable.append(f"{path}: {error}")
    return Run(folder, answers, unreadable, files)


def name_runs(folders: Sequence[Path]) -> list[str]:
    """Distinct names that are safe as folder names: the shortest ends of the paths that tell the runs apart."""
    parts = [Path(os.path.abspath(folder)).parts[1:] for folder in folders]
    for depth in range(1, max(map(len, parts)) + 1):
        names = ["-".join(own[-depth:]) for own in parts]
        if len({name.casefold() for name in names}) == len(names):
            return names
    return [f"{Path(os.path.abspath(folder)).name}-{number}" for number, folder in enumerate(folders, 1)]

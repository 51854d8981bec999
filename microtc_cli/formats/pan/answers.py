"""A run as PAN wants it: one answer file for each author, and nothing else.

An answer is one empty element, such as `<author id="a1" lang="en" gender="female"/>`.
"""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import numpy as np
from lxml import etree

from microtc_cli import system
from microtc_cli.data import FILE, GENRE
from microtc_cli.editions import TRAITS, Edition
from microtc_cli.errors import DataError, Problem, UsageError, abridged, warn
from microtc_cli.files import check_folder, write_without_draft
from microtc_cli.formats.headings import clean_id
from microtc_cli.formats.languages import folder_language, language_code
from microtc_cli.formats.pan.xmlfile import NOT_XML, files_in, local_name, read_root
from microtc_cli.formats.places import subfolders
from microtc_cli.run_table import RunTable
from microtc_cli.tabular import number_text

_UNSAFE_IN_FILE_NAME = re.compile(
    r"""
      ^\.           # would hide the file
    | [/\\]         # would name another folder
    | [\x00-\x1f]   # control characters
    """,
    re.VERBOSE,
)

# An id that is too long for a name gives way to its start and a hash, which fit even at four bytes
# for each character.
_KEPT_CHARACTERS = 40
_HASH_DIGITS = 32

_WITHHELD_LABEL = "xx"  # what the author files of some corpora have in place of a label
_TOP_FOLDER = ""  # stands for the output folder itself, among the names of its language folders
_LISTED_FILES = 3  # in a message

_TRAIT_OF_ATTRIBUTE = {trait.attribute: trait.name for trait in TRAITS}


class RunFolder:
    """The output folder of `predict`."""

    def __init__(self, folder: Path, edition: Edition, langs: Collection[str]) -> None:
        """Decide where the answers in each of these languages go. Nothing is written yet."""
        self._folder = folder
        self._edition = edition
        # PAN's evaluators take a folder's language from any one answer, so languages never mix.
        if edition.flat and len(langs) == 1:
            self._folder_of_lang = dict.fromkeys(langs, folder)
        else:
            self._folder_of_lang = {lang: folder / lang for lang in langs}

    def check(self, sources: Collection[Path], other_outputs: Iterable[Path | None]) -> None:
        """Fail unless the answers can be written, apart from the input and from other outputs.

        Args:
            sources: The folders that hold the input.
            other_outputs: The other files that the command will write. None is skipped.
        """
        for folder in {*self._folder_of_lang.values(), self._folder}:
            check_folder(folder)
            if folder.exists() and any(folder.samefile(source) for source in sources):
                raise UsageError(
                    f"{folder} holds the input, which answers would overwrite. Choose another -o."
                )
        for path in other_outputs:
            if path and self._is_among_answers(path):
                raise UsageError(
                    f"{path} would lie among the answers, and crash PAN's evaluators. "
                    "Choose another place."
                )

    def _is_among_answers(self, path: Path) -> bool:
        """Tell whether a path is in a folder of answers, or is itself one of the run's folders."""
        answer_folders = {folder.resolve() for folder in self._folder_of_lang.values()}
        target = path.resolve()
        if target.parent in answer_folders:
            return True
        return target in answer_folders or target == self._folder.resolve()

    def write(self, run: RunTable) -> list[Problem]:
        """Write an answer file for each author.

        Returns:
            The problems of the authors who cannot have a file.

        Raises:
            DataError: If an answer would replace another kind of file. Nothing is written then.
        """
        paths = self._answer_paths(run)
        replaced_paths = self._existing_paths().intersection(paths)
        self._check_replaceable(replaced_paths)
        for folder in self._folder_of_lang.values():
            folder.mkdir(parents=True, exist_ok=True)

        n_authors_by_path = Counter(paths)
        problems = []
        written_paths = set()
        for row, path in enumerate(paths):
            author_id = run.ids[row]
            if n_authors_by_path[path] > 1:
                cause = f"another author's answer has the same name ({path})"
                problems.append(_problem(run, row, cause))
            elif NOT_XML.search(author_id):
                cause = f"XML cannot hold the id; write a table instead ({author_id!a})"
                problems.append(_problem(run, row, cause))
            else:
                content = self._answer_xml(run, row)
                write_without_draft(path, content, exists=path in replaced_paths)
                written_paths.add(os.path.normpath(path))

        if self._folder.is_dir():
            self._tidy_earlier_answers(written_paths, [*run.problems, *problems])
        return problems

    def _answer_paths(self, run: RunTable) -> list[str]:
        """Return the path of each author's answer.

        Some file systems ignore case. So of ids that differ only in case, the first in sorted
        order gets the plain name, and the others get names with a hash.
        """
        authors = list(zip(run.ids, run.langs, strict=True))
        first_spelling: dict[tuple[str, str | None], str] = {}
        for author_id, lang in sorted(authors):
            first_spelling.setdefault((author_id.casefold(), lang), author_id)

        paths = []
        for author_id, lang in authors:
            is_first = first_spelling[author_id.casefold(), lang] == author_id
            name = _file_name(author_id, with_hash=not is_first)
            folder = self._folder_of_lang[str(lang)]
            paths.append(f"{folder}{os.sep}{name}")
        return paths

    def _existing_paths(self) -> set[str]:
        """List all that is in the folders of answers, spelled as `_answer_paths` spells it."""
        paths: set[str] = set()
        for folder in self._folder_of_lang.values():
            if folder.is_dir():
                paths.update(f"{folder}{os.sep}{name}" for name in os.listdir(folder))
        return paths

    def _check_replaceable(self, paths: Iterable[str]) -> None:
        """Fail unless each of these files is an earlier answer."""
        other_files = sorted(path for path in paths if not self._is_answer(path))
        if other_files:
            listed = abridged(other_files, _LISTED_FILES)
            raise DataError(
                f"Answers would overwrite files that are not answers: {listed}. Choose another -o."
            )

    def _is_answer(self, path: str) -> bool:
        """Tell whether a file is an empty <author> with an id and a label of any edition.

        The label tells it from the input file of an author who has no text.
        """
        try:
            root = read_root(path)
        except DataError:
            return False
        if local_name(root) != "author" or "id" not in root.attrib:
            return False
        if len(root) or (root.text or "").strip():
            return False
        for trait in [*self._edition.traits, *TRAITS]:
            label = root.get(trait.attribute)
            if trait.multi_label and label == "":  # none of its labels
                return True
            if label and label != _WITHHELD_LABEL and trait.spell(label):
                return True
        return False

    def _answer_xml(self, run: RunTable, row: int) -> bytes:
        """Make the content of one author's answer file."""
        attributes = {"id": run.ids[row], "lang": run.langs[row]}
        if self._edition.genre:
            attributes["type"] = self._stated_genre(run, row) or self._edition.genre
        for trait in self._edition.traits:
            if trait.name not in run.labels:
                continue
            label = run.labels[trait.name][row]
            if isinstance(label, str):
                attributes[trait.attribute] = label
            elif label is not None:
                attributes[trait.attribute] = number_text(label)
        element = etree.Element("author", attributes)
        xml: bytes = etree.tostring(element, encoding="utf-8")
        return xml + b"\n"

    def _stated_genre(self, run: RunTable, row: int) -> str | None:
        """Return the genre that an author's input states. PAN 2015 always wants `twitter`."""
        if GENRE not in run.columns or self._edition.name == "2015":
            return None
        genre: str | None = run.columns[GENRE][row]
        return genre

    def _tidy_earlier_answers(
        self, written_paths: Collection[str], problems: Sequence[Problem]
    ) -> None:
        """Remove the earlier answers of authors who failed, and warn of any other earlier answers.

        An old answer would otherwise pass for this run's.
        """
        stale_places = _places_of_failed_answers(problems)
        leftovers = []
        for folder in [self._folder, *subfolders(self._folder)]:
            folder_name = _TOP_FOLDER if folder == self._folder else folder.name
            for path in files_in(folder):
                if os.path.normpath(path) in written_paths or not self._is_answer(path):
                    continue
                name = os.path.basename(path)
                if (folder_name, name) in stale_places or (None, name) in stale_places:
                    os.unlink(path)
                else:
                    leftovers.append(path)
        if leftovers:
            listed = abridged(leftovers, _LISTED_FILES)
            warn(f"{len(leftovers)} answer(s) are left over from an earlier run: {listed}.")


def _file_name(author_id: str, *, with_hash: bool = False) -> str:
    """Make a safe file name of any id. With a hash, it differs from others in more than case."""
    stem = _UNSAFE_IN_FILE_NAME.sub(_percent_encode, author_id)
    stem = system.escape_reserved(stem, _percent_encode)
    encoded = stem.encode(errors="replace")
    if with_hash or len(encoded) > system.LONGEST_STEM:
        digest = hashlib.sha256(encoded).hexdigest()
        stem = f"{stem[:_KEPT_CHARACTERS]}-{digest[:_HASH_DIGITS]}"
    return f"{stem}.xml"


def _percent_encode(character: re.Match[str]) -> str:
    """Write an ASCII character as a URL would: `/` gives `%2F`."""
    return f"%{ord(character[0]):02X}"


def _problem(run: RunTable, row: int, cause: str) -> Problem:
    """Record why an author gets no answer file."""
    author_id = run.ids[row]
    source = run.columns[FILE][row] if FILE in run.columns else ascii(author_id)
    return Problem(source, cause, author_id, run.langs[row])


def _places_of_failed_answers(problems: Iterable[Problem]) -> set[tuple[str | None, str]]:
    """List where an earlier run may have put the answers of these authors.

    Returns:
        Pairs of a folder's name and a file's name. The folder is None, which stands for any
        folder, if the author's language is not known.
    """
    places: set[tuple[str | None, str]] = set()
    for problem in problems:
        name = _file_name(problem.id)
        places.add((_TOP_FOLDER, name))
        places.add((problem.lang, name))
        # The fault may be that the file states a wrong language.
        input_lang = folder_language(Path(problem.source).parent)
        if input_lang:
            places.add((input_lang, name))
    return places


def read_answers(folder: Path) -> RunTable:
    """Read any team's run, flat or in language folders. Bad files become the run's problems."""
    ids = []
    langs = []
    answers = []
    problems = []
    for answer_folder in [folder, *subfolders(folder)]:
        folder_lang = folder_language(answer_folder)
        for path in files_in(answer_folder):
            try:
                answer = _read_answer(path)
            except DataError as error:
                problems.append(Problem(path, error.message))
                continue
            ids.append(clean_id(answer.pop("id")))
            langs.append(language_code(answer.pop("lang", "")) or folder_lang)
            answers.append(answer)

    traits = dict.fromkeys(trait for answer in answers for trait in answer)
    labels = {}
    for trait in traits:
        labels[trait] = np.array([answer.get(trait) for answer in answers], dtype=object)
    return RunTable(ids, langs, labels, {}, source=str(folder), problems=problems, exact=True)


def _read_answer(path: str) -> dict[str, str]:
    """Read an answer's attributes. One such as `age_group` is also given under its trait, `age`."""
    root = read_root(path)
    if local_name(root) != "author" or len(root) or not root.get("id"):
        raise DataError("not an empty <author> element with an id")
    labels_by_trait = {
        _TRAIT_OF_ATTRIBUTE[attribute]: label
        for attribute, label in root.items()
        if attribute in _TRAIT_OF_ATTRIBUTE
    }
    return labels_by_trait | dict(root.attrib)

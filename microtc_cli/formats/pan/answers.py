"""A run as PAN wants it: one answer file for each author, and nothing else."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import numpy as np
from lxml import etree

from microtc_cli.data import FILE, GENRE
from microtc_cli.editions import TRAITS, Edition
from microtc_cli.errors import DataError, Problem, UsageError, abridged, warn
from microtc_cli.files import check_folder, replacing
from microtc_cli.formats.folders import subfolders
from microtc_cli.formats.headings import clean_id
from microtc_cli.formats.languages import folder_language, language_code
from microtc_cli.formats.pan.xmlfile import NOT_XML, files_in, local_name, read_root
from microtc_cli.run_table import RunTable
from microtc_cli.tabular import number_text

_UNSAFE = re.compile(r"^\.|[/\\\x00-\x1f]")
_TRAIT_OF = {trait.attribute: trait.name for trait in TRAITS}


def _file_name(author_id: str, marked: bool = False) -> str:
    """A `marked` name differs from all others in more than its case."""
    name = _UNSAFE.sub(lambda unsafe: quote(unsafe[0], safe="").replace(".", "%2E"), author_id)
    if len(encoded := name.encode(errors="replace")) > 250 or marked:
        name = f"{name[:40]}-{hashlib.sha256(encoded).hexdigest()[:32]}"
    return f"{name}.xml"


def _write_whole(path: str, content: bytes, replacing_one: bool) -> None:
    """Where the system has nameless files, even a killed process leaves no stray file among the answers."""
    with suppress(AttributeError, OSError):
        descriptor = os.open(os.path.dirname(path), os.O_TMPFILE | os.O_WRONLY, 0o666)
        try:
            if os.write(descriptor, content) == len(content):
                if replacing_one:
                    os.unlink(path)
                return os.link(
                    f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor, follow_symlinks=True
                )
        finally:
            os.close(descriptor)
    if os.path.islink(path):
        os.unlink(path)
    with replacing(Path(path)) as draft:
        draft.write(content)


class RunFolder:
    """The output folder of `predict`, for answers in these languages."""

    def __init__(self, folder: Path, edition: Edition, langs: Collection[str]) -> None:
        self._folder, self._edition = folder, edition
        flat = (
            edition.flat and len(langs) == 1
        )  # PAN's evaluators take a folder's language from any one answer
        self._places = {lang: folder if flat else folder / lang for lang in langs}

    def check(self, sources: Collection[Path], other_outputs: Iterable[Path | None]) -> None:
        """Fails if answers would lie among the input, or another output among the answers."""
        for place in {*self._places.values(), self._folder}:
            check_folder(place)
            if place.exists() and any(place.samefile(source) for source in sources):
                raise UsageError(
                    f"{place} holds the input, which answers would overwrite. Choose another -o."
                )
        places = {place.resolve() for place in self._places.values()}
        for path in filter(None, other_outputs):
            if path.resolve().parent in places or path.resolve() in (
                *places,
                self._folder.resolve(),
            ):
                raise UsageError(
                    f"{path} would lie among the answers, and crash PAN's evaluators. Choose another place."
                )

    def _is_answer(self, path: str) -> bool:
        """An empty <author> with an id and a label. An author without text has no label, or `xx`."""
        try:
            root = read_root(path)
        except DataError:
            return False
        if (
            local_name(root) != "author"
            or len(root)
            or (root.text or "").strip()
            or "id" not in root.attrib
        ):
            return False
        labels = [(trait, root.get(trait.attribute)) for trait in [*self._edition.traits, *TRAITS]]
        return any(label and label != "xx" and trait.spell(label) for trait, label in labels)

    def _paths(self, run: RunTable) -> list[str]:
        """Ids that differ only in case get names that a file system without case keeps apart too."""
        prefixes, first = (
            {lang: f"{place}/" for lang, place in self._places.items()},
            dict[object, str](),
        )
        for name, lang in sorted(zip(run.ids, run.langs, strict=True)):
            first.setdefault((name.casefold(), lang), name)
        pairs = zip(run.ids, run.langs, strict=True)
        return [
            prefixes[str(lang)] + _file_name(name, first[name.casefold(), lang] != name)
            for name, lang in pairs
        ]

    def _xml(self, run: RunTable, row: int) -> bytes:
        edition, attributes = self._edition, {"id": run.ids[row], "lang": run.langs[row]}
        if edition.genre:
            own = (
                run.columns[GENRE][row] if GENRE in run.columns and edition.name != "2015" else None
            )
            attributes["type"] = own or edition.genre
        for trait in edition.traits:
            if trait.name in run.labels and (label := run.labels[trait.name][row]) is not None:
                attributes[trait.attribute] = (
                    label if isinstance(label, str) else number_text(label)
                )
        return bytes(etree.tostring(etree.Element("author", attributes), encoding="utf-8")) + b"\n"

    def write(self, run: RunTable) -> list[Problem]:
        """Gives the problems of those who cannot have a file. Fails if one would replace another kind of file."""
        paths, problems, written = self._paths(run), [], set()
        present = {
            f"{place}/{name}"
            for place in self._places.values()
            if place.is_dir()
            for name in os.listdir(place)
        }
        uses = Counter(paths)
        if others := sorted(
            path for path in present.intersection(uses) if not self._is_answer(path)
        ):
            raise DataError(
                f"Answers would overwrite files that are not answers: {abridged(others, 3)}. Choose another -o."
            )
        for place in self._places.values():
            place.mkdir(parents=True, exist_ok=True)
        for row, (name, path) in enumerate(zip(run.ids, paths, strict=True)):
            if NOT_XML.search(name) or uses[path] > 1:
                cause = f"XML cannot hold the id; write a table instead ({name!a})"
                cause = (
                    f"another author's answer has the same name ({path})"
                    if uses[path] > 1
                    else cause
                )
                source = run.columns[FILE][row] if FILE in run.columns else ascii(name)
                problems.append(Problem(source, cause, name, run.langs[row]))
            else:
                _write_whole(path, self._xml(run, row), path in present)
                written.add(os.path.normpath(path))
        if self._folder.is_dir():
            self._tidy(written, [*run.problems, *problems])
        return problems

    def _tidy(self, fresh: Collection[str], failed: Sequence[Problem]) -> None:
        """Removes the earlier answers of authors who failed, and warns of other answers from earlier runs."""
        stale = {
            (lang, _file_name(author.id))
            for author in failed
            for lang in (
                author.lang,
                folder_language(Path(author.source).parent) or author.lang,
                "",
            )
        }
        leftovers = []
        for place in [self._folder, *subfolders(self._folder)]:
            lang = "" if place == self._folder else place.name
            for path in filter(
                self._is_answer,
                (own for own in files_in(place) if os.path.normpath(own) not in fresh),
            ):
                if {(lang, os.path.basename(path)), (None, os.path.basename(path))} & stale:
                    os.unlink(path)
                else:
                    leftovers.append(path)
        if leftovers:
            warn(
                f"{len(leftovers)} answer(s) are left over from an earlier run: {abridged(leftovers, 3)}."
            )


def _read_answer(path: str) -> dict[str, str]:
    root = read_root(path)
    if local_name(root) != "author" or len(root) or not root.get("id"):
        raise DataError("not an empty <author> element with an id")
    return {_TRAIT_OF[name]: label for name, label in root.items() if name in _TRAIT_OF} | dict(
        root.attrib
    )


def read_answers(folder: Path) -> RunTable:
    """Any team's run, flat or in language folders."""
    answers, langs, unreadable = [], [], []
    for place in [folder, *subfolders(folder)]:
        lang = folder_language(place)
        for path in files_in(place):
            try:
                answers.append(_read_answer(path))
                langs.append(language_code(answers[-1].pop("lang", "")) or lang)
            except DataError as error:
                unreadable.append(Problem(path, error.message))
    ids = [clean_id(answer.pop("id")) for answer in answers]
    traits = dict.fromkeys(name for own in answers for name in own)
    labels = {
        trait: np.array([answer.get(trait) for answer in answers], object) for trait in traits
    }
    return RunTable(ids, langs, labels, {}, source=str(folder), problems=unreadable, exact=True)

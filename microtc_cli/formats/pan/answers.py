"""A run as PAN wants it: one answer file for each author, and nothing else."""

import hashlib
import logging
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from lxml import etree

from microtc_cli.data import Answer, Author, Predictions
from microtc_cli.editions import BOT, TRAITS, Edition
from microtc_cli.errors import DataError, UsageError, some
from microtc_cli.files import check_folder, replacing
from microtc_cli.formats.folders import subfolders
from microtc_cli.formats.languages import folder_language, language_code
from microtc_cli.formats.pan.xmlfile import NOT_XML, files_in, local_name, read_root
from microtc_cli.formats.selection import clean_id
from microtc_cli.tabular import number_text

log = logging.getLogger(__name__)

_UNSAFE = re.compile(r"^\.|[/\\\x00-\x1f]")
_TRAIT_OF = {trait.attribute: trait.name for trait in TRAITS}


def choose_labels(edition: Edition, scores: Mapping[str, Mapping[str, float]]) -> dict[str, str]:
    """The best label that the edition allows for each of its traits. The type decides whether the gender is bot."""
    labels: dict[str, str] = {}
    for trait in (trait for trait in edition.traits if trait.name in scores and not trait.numeric):
        ranked = sorted(scores[trait.name], key=scores[trait.name].__getitem__, reverse=True)
        allowed = (spelt for label in ranked if (spelt := trait.answer(label)))
        if BOT in trait.labels and "type" in labels:
            allowed = (label for label in [*allowed, BOT] if (label == BOT) == (labels["type"] == BOT))
        if best := next(allowed, None):
            labels[trait.name] = best
    return labels


def _file_name(author_id: str) -> str:
    name = _UNSAFE.sub(lambda unsafe: quote(unsafe[0], safe="").replace(".", "%2E"), author_id)
    if len(encoded := name.encode(errors="replace")) > 250:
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
                return os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor, follow_symlinks=True)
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
        flat = edition.flat and len(langs) == 1  # PAN's evaluators take a folder's language from any one answer
        self._places = {lang: folder if flat else folder / lang for lang in langs}
        self._prefixes = {lang: f"{place}/" for lang, place in self._places.items()}

    def check(self, sources: Collection[Path], other_outputs: Iterable[Path | None]) -> None:
        """Fails if answers would lie among the input, or another output among the answers."""
        for place in {*self._places.values(), self._folder}:
            check_folder(place)
            if place.exists() and any(place.samefile(source) for source in sources):
                raise UsageError(f"{place} holds the input, which answers would overwrite. Choose another -o.")
        places = {place.resolve() for place in self._places.values()}
        for path in filter(None, other_outputs):
            if path.resolve().parent in places or path.resolve() in (*places, self._folder.resolve()):
                raise UsageError(
                    f"{path} would lie among the answers, and crash PAN's evaluators. Choose another place."
                )

    def _path(self, author: Author) -> str:
        return self._prefixes[author.lang or ""] + _file_name(author.id)

    @cached_property
    def _present(self) -> set[str]:
        return {f"{place}/{name}" for place in self._places.values() if place.is_dir() for name in os.listdir(place)}

    def _is_answer(self, path: str) -> bool:
        """An empty <author> with an id and a label. An author without text has no label, or `xx`."""
        try:
            root = read_root(path)
        except DataError:
            return False
        if local_name(root) != "author" or len(root) or (root.text or "").strip() or "id" not in root.attrib:
            return False
        labels = [(trait, root.get(trait.attribute)) for trait in [*self._edition.traits, *TRAITS]]
        return any(label and label != "xx" and trait.spell(label) for trait, label in labels)

    def unwritable(self, authors: Sequence[Author]) -> list[tuple[Author, str]]:
        """Who cannot have an answer file, and why. Fails if one would replace another kind of file."""
        paths = list(map(self._path, authors))
        uses = Counter(paths)
        if others := sorted(path for path in self._present.intersection(uses) if not self._is_answer(path)):
            raise DataError(
                f"Answers would overwrite files that are not answers: {some(others, 3)}. Choose another -o."
            )
        faults = []
        for author, path in zip(authors, paths, strict=True):
            if NOT_XML.search(author.id):
                faults.append((author, f"XML cannot hold the id; write a table instead ({author.id!a})"))
            elif uses[path] > 1:
                faults.append((author, f"another author's answer has the same name ({path})"))
        return faults

    def _xml(self, author: Author, answer: Answer) -> bytes:
        edition, attributes = self._edition, {"id": author.id, "lang": author.lang}
        if edition.genre:
            attributes["type"] = edition.genre if edition.name == "2015" else author.genre or edition.genre
        for trait in edition.traits:
            if (label := answer.labels.get(trait.name)) is not None:
                attributes[trait.attribute] = label if isinstance(label, str) else number_text(label)
        return bytes(etree.tostring(etree.Element("author", attributes), encoding="utf-8")) + b"\n"

    def write(self, authors: Iterable[Author], answers: Iterable[Answer]) -> None:
        for place in self._places.values():
            place.mkdir(parents=True, exist_ok=True)
        for author, answer in zip(authors, answers, strict=True):
            path = self._path(author)
            _write_whole(path, self._xml(author, answer), path in self._present)

    def tidy(self, answered: Iterable[Author], failed: Iterable[Author]) -> None:
        """Removes the earlier answers of authors who failed, and warns of other answers from earlier runs."""
        if not self._folder.is_dir():
            return
        fresh = {os.path.normpath(self._path(author)) for author in answered}
        stale = {
            (lang, _file_name(author.id))
            for author in failed
            for lang in (author.lang, folder_language(Path(author.source).parent) or author.lang, "")
        }
        leftovers = []
        for place in [self._folder, *subfolders(self._folder)]:
            lang = "" if place == self._folder else place.name
            for path in (
                path for path in files_in(place) if os.path.normpath(path) not in fresh and self._is_answer(path)
            ):
                if {(lang, os.path.basename(path)), (None, os.path.basename(path))} & stale:
                    os.unlink(path)
                else:
                    leftovers.append(path)
        if leftovers:
            log.warning(f"{len(leftovers)} answer(s) are left over from an earlier run: {some(leftovers, 3)}.")


def _read_answer(path: str, folder_lang: str | None) -> Answer:
    root = read_root(path)
    if local_name(root) != "author" or len(root) or not root.get("id"):
        raise DataError("not an empty <author> element with an id")
    labels = {_TRAIT_OF[name]: label for name, label in root.items() if name in _TRAIT_OF} | dict(root.attrib)
    return Answer(clean_id(labels.pop("id")), language_code(labels.pop("lang", "")) or folder_lang, labels)


def read_answers(folder: Path) -> Predictions:
    """Any team's run, flat or in language folders."""
    answers, unreadable = [], []
    for place in [folder, *subfolders(folder)]:
        lang = folder_language(place)
        for path in files_in(place):
            try:
                answers.append(_read_answer(path, lang))
            except DataError as error:
                unreadable.append(f"{path}: {error}")
    return Predictions(str(folder), answers, unreadable, exact=True)

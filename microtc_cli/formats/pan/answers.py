"""A run as PAN wants it: one answer file for each author, and nothing else."""

import hashlib
import logging
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from lxml import etree

from microtc_cli.data import Answer, Author, Predictions
from microtc_cli.errors import DataError, UsageError, some
from microtc_cli.files import check_folder, replacing
from microtc_cli.formats.folders import subfolders
from microtc_cli.formats.languages import folder_language, language_code
from microtc_cli.formats.pan.editions import BOT, TRAITS, Edition
from microtc_cli.formats.pan.xmlfile import NOT_XML, files_in, local_name, read_root
from microtc_cli.formats.selection import clean_id

log = logging.getLogger(__name__)

_TRAIT_OF = {trait.attribute: trait.name for trait in TRAITS}


def choose_labels(edition: Edition, scores: Mapping[str, Mapping[str, float]]) -> dict[str, str]:
    """The best label that the edition allows for each of its traits. The type decides whether the gender is bot."""
    labels: dict[str, str] = {}
    for trait in (trait for trait in edition.traits if trait.name in scores):
        ranked = sorted(scores[trait.name], key=scores[trait.name].__getitem__, reverse=True)
        allowed = (spelt for label in ranked if (spelt := trait.answer(label)))
        if BOT in trait.labels and "type" in labels:
            allowed = (label for label in [*allowed, BOT] if (label == BOT) == (labels["type"] == BOT))
        if best := next(allowed, None):
            labels[trait.name] = best
    return labels


def _file_name(author_id: str) -> str:
    name = re.sub(r"^\.|[/\\\x00-\x1f]", lambda unsafe: quote(unsafe[0], safe="").replace(".", "%2E"), author_id)
    if len(encoded := name.encode(errors="replace")) > 250:
        name = f"{name[:40]}-{hashlib.sha256(encoded).hexdigest()[:32]}"
    return f"{name}.xml"


def _write_whole(path: str, content: bytes) -> None:
    """Where the system has nameless files, even a killed process leaves no stray file among the answers."""
    with suppress(AttributeError, OSError):
        descriptor = os.open(os.path.dirname(path), os.O_TMPFILE | os.O_WRONLY, 0o666)
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            with suppress(FileNotFoundError):
                os.unlink(path)
            os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor, follow_symlinks=True)
        return
    if os.path.islink(path):
        os.unlink(path)
    with replacing(Path(path)) as draft:
        draft.write(content)


class RunFolder:
    """The output folder of `predict`, for answers in these languages."""

    def __init__(self, folder: Path, edition: Edition, langs: Collection[str]) -> None:
        self._folder, self._edition = folder, edition
        self._places = {lang: folder if edition.flat else folder / lang for lang in langs}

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
        return os.path.join(self._places.get(author.lang or "", self._folder), _file_name(author.id))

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
        if others := [path for path in uses if os.path.lexists(path) and not self._is_answer(path)]:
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

    def write(self, author: Author, answer: Answer) -> None:
        path, edition = self._path(author), self._edition
        attributes = {"id": author.id, "lang": author.lang}
        if edition.genre:
            attributes["type"] = edition.genre if edition.name == "2015" else author.genre or edition.genre
        for trait in edition.traits:
            if (label := answer.labels.get(trait.name)) is not None:
                attributes[trait.attribute] = label if isinstance(label, str) else f"{label:.6f}"
        if not os.path.isdir(os.path.dirname(path)):
            os.makedirs(os.path.dirname(path))
        _write_whole(path, etree.tostring(etree.Element("author", attributes), encoding="utf-8") + b"\n")

    def tidy(self, answered: Iterable[Author], failed: Iterable[Author]) -> None:
        """Removes the earlier answers of authors who failed, and warns of other answers from earlier runs."""
        if not self._folder.is_dir():
            return
        fresh = set(map(self._path, answered))
        stale = {
            (lang, _file_name(author.id))
            for author in failed
            for lang in (author.lang, folder_language(Path(author.source).parent) or author.lang, "")
        }
        leftovers = []
        for place in [self._folder, *subfolders(self._folder)]:
            lang = "" if place == self._folder else place.name
            for path in (path for path in files_in(place) if path not in fresh and self._is_answer(path)):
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

"""Writing a run: one answer file for each author, and nothing else."""

import hashlib
import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from lxml import etree

from microtc_cli.errors import DataError, UsageError, some
from microtc_cli.files import check_folder, replacing
from microtc_cli.formats.folders import subfolders
from microtc_cli.formats.languages import folder_language
from microtc_cli.formats.pan.authors import Author
from microtc_cli.formats.pan.editions import BOT, TRAITS, Edition
from microtc_cli.formats.pan.xmlfile import local_name, read_root, xml_files

log = logging.getLogger(__name__)


def choose_labels(edition: Edition, scores: Mapping[str, Mapping[str, float]]) -> dict[str, str]:
    """The best label that the edition allows for each of its traits. The type decides whether the gender is bot."""
    labels: dict[str, str] = {}
    for trait in (trait for trait in edition.traits if trait.name in scores):
        ranked = sorted(scores[trait.name], key=scores[trait.name].__getitem__, reverse=True)
        allowed = [spelt for label in ranked if (spelt := trait.spell(trait.nearest.get(label, label)))]
        if BOT in trait.labels and "type" in labels:
            allowed = [BOT] if labels["type"] == BOT else [label for label in allowed if label != BOT]
        if allowed:
            labels[trait.name] = allowed[0]
    return labels


def _file_name(author_id: str) -> str:
    name = re.sub(r"^\.|[/\\\x00-\x1f]", lambda unsafe: quote(unsafe[0], safe="").replace(".", "%2E"), author_id)
    if len(name.encode()) > 250:
        name = f"{name[:40]}-{hashlib.sha256(name.encode()).hexdigest()[:32]}"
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
    """The output folder of `predict`. Making one checks it; nothing is written until `write`."""

    def __init__(self, folder: Path, edition: Edition, corpus: Path, authors: Sequence[Author]) -> None:
        self._folder, self._edition = folder, edition
        self._places = {folder if edition.flat else folder / author.lang for author in authors if author.lang}
        sources = {str(corpus), *(os.path.dirname(author.path) for author in authors)}
        for place in self._places | {folder}:
            check_folder(place)
            if place.exists() and any(place.samefile(source) for source in sources):
                raise UsageError(f"{place} holds the input, which answers would overwrite. Choose another -o.")
        targets = Counter(self._path(author) for author in authors)
        self._contested = {path for path, count in targets.items() if count > 1}
        if others := [path for path in targets if os.path.lexists(path) and not self._is_answer(path)]:
            raise DataError(
                f"Answers would overwrite files that are not answers: {some(others, 3)}. Choose another -o."
            )

    def check_apart(self, path: Path) -> None:
        """Fails if another output would lie among the answers."""
        places, target = {place.resolve() for place in self._places}, path.resolve()
        if target.parent in places or target in (*places, self._folder.resolve()):
            raise UsageError(f"{path} would lie among the answers, and crash PAN's evaluators. Choose another place.")

    def _path(self, author: Author) -> str:
        return os.path.join(self._folder, "" if self._edition.flat else author.lang or "", _file_name(author.id))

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

    def write(self, author: Author, labels: Mapping[str, str]) -> None:
        path = self._path(author)
        if path in self._contested:
            raise DataError(f"another author's answer is also named {path}")
        attributes = {"id": author.id, "lang": author.lang}
        if self._edition.genre:
            attributes["type"] = self._edition.genre if self._edition.numeric else author.genre or self._edition.genre
        attributes |= {trait.attribute: labels[trait.name] for trait in self._edition.traits if trait.name in labels}
        if not os.path.isdir(os.path.dirname(path)):
            os.makedirs(os.path.dirname(path))
        _write_whole(path, etree.tostring(etree.Element("author", attributes), encoding="utf-8") + b"\n")

    def tidy(self, answered: Iterable[Author], failed: Iterable[Author]) -> None:
        """Removes the earlier answers of authors who failed, and warns of other answers from earlier runs."""
        if not self._folder.is_dir():
            return
        fresh = {self._path(author) for author in answered}
        stale = {
            (lang, _file_name(author.id))
            for author in failed
            for lang in (author.lang, folder_language(Path(author.path).parent) or author.lang, "")
        }
        leftovers = []
        for place in [self._folder, *subfolders(self._folder)]:
            lang = "" if place == self._folder else place.name
            for path in (path for path in xml_files(place) if path not in fresh and self._is_answer(path)):
                if {(lang, os.path.basename(path)), (None, os.path.basename(path))} & stale:
                    os.unlink(path)
                else:
                    leftovers.append(path)
        if leftovers:
            log.warning(f"{len(leftovers)} answer(s) are left over from an earlier run: {some(leftovers, 3)}.")

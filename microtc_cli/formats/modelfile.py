"""The model file: a zip of JSON and .npy members, with a checksum for each."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import NO_LANGUAGE
from microtc_cli.errors import DataError
from microtc_cli.features.vocabulary import Source, Vocabulary
from microtc_cli.files import replacing
from microtc_cli.formats.pan.editions import Edition
from microtc_cli.formats.selection import Layout
from microtc_cli.model.classifier import Classifier, Profiler
from microtc_cli.model.config import Config
from microtc_cli.model.members import Block, Member

FORMAT_VERSION = 1  # also pins the normalising and hashing in microtc_cli.text

_FORMAT, _MANIFEST, _CHECKSUMS = "microtc.json", "manifest.json", "checksums.json"


def write_model(
    path: Path, edition: Edition, layout: Layout, languages: Iterable[tuple[str, Mapping[str, Classifier]]]
) -> None:
    """Writes each language as it arrives. The same content gives the same bytes."""
    checksums: dict[str, str] = {}
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:

        def add(name: str, content: NDArray[Any] | Mapping[str, Any]) -> None:
            buffer = io.BytesIO()
            if isinstance(content, np.ndarray):
                np.save(buffer, np.ascontiguousarray(content), allow_pickle=False)
            else:
                buffer.write(json.dumps(content, indent=1).encode())
            checksums[name] = hashlib.sha256(buffer.getbuffer()).hexdigest()
            archive.writestr(zipfile.ZipInfo(name), buffer.getbuffer())

        add(_FORMAT, {"format_version": FORMAT_VERSION})
        described: dict[str, dict[str, Any]] = {}
        for lang, classifiers in languages:
            stored: dict[Source, str] = {}
            for trait, classifier in classifiers.items():
                blocks = []
                for source, block in zip(classifier.config.lead.sources, classifier.lead.blocks, strict=True):
                    name = f"{lang}/{trait}/{source.tokenizer}"
                    if stored.setdefault(source, name) == name:
                        add(f"{name}.terms.npy", classifier.vocabularies[source].terms)
                        add(f"{name}.columns.npy", classifier.vocabularies[source].columns)
                    add(f"{name}.weights.npy", block.weights)
                    add(f"{name}.coefficients.npy", block.coefficients)
                    blocks.append({"name": name, "vocabulary": stored[source]})
                described.setdefault(lang, {})[trait] = {
                    "config": classifier.config.table(),
                    "classes": classifier.classes,
                    "bias": classifier.lead.bias.tolist(),
                    "blocks": blocks,
                    "integers": classifier.integers,
                }
        add(_MANIFEST, {"edition": edition.plain(), "layout": vars(layout), "languages": described})
        add(_CHECKSUMS, dict(checksums))


class Model:
    """A checked model file. Arrays are read one language at a time."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._archive = path, archive
        manifest = json.loads(archive.read(_MANIFEST))
        self.edition, self.layout = Edition.from_plain(manifest["edition"]), Layout(**manifest.get("layout", {}))
        self._languages: dict[str, dict[str, Any]] = manifest["languages"]
        self.classes: dict[str, dict[str, list[str]]] = {
            lang: {trait: entry["classes"] for trait, entry in traits.items()}
            for lang, traits in self._languages.items()
        }

    def serving(self, lang: str | None) -> str | None:
        """Which of our languages answers for this one. Where either side has no language, a lone one does."""
        if lang in self.classes:
            return lang
        return next(iter(self.classes)) if len(self.classes) == 1 and NO_LANGUAGE in (lang, *self.classes) else None

    def _array(self, name: str) -> NDArray[Any]:
        with self._archive.open(f"{name}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    def load(self, lang: str) -> Profiler:
        @cache
        def vocabulary(name: str, width: int) -> Vocabulary:
            columns = self._array(f"{name}.columns")
            return Vocabulary(self._array(f"{name}.terms")[: len(columns)], columns, width)

        def classifier(entry: Any) -> Classifier:
            config = Config().updated(entry["config"], self.path)
            blocks = [
                Block(*(self._array(f"{part['name']}.{kind}") for kind in Block._fields)) for part in entry["blocks"]
            ]
            known = [
                vocabulary(part["vocabulary"], len(own.weights))
                for part, own in zip(entry["blocks"], blocks, strict=True)
            ]
            lead = Member(config.lead, blocks, np.array(entry["bias"]))
            vocabularies = dict(zip(config.lead.sources, known, strict=True))
            return Classifier(config, tuple(entry["classes"]), vocabularies, lead, tuple(entry.get("integers", ())))

        return Profiler({trait: classifier(entry) for trait, entry in self._languages[lang].items()})


def _verify(path: Path, archive: zipfile.ZipFile) -> None:
    try:
        version = json.loads(archive.read(_FORMAT))["format_version"]
        if version > FORMAT_VERSION:
            raise DataError(
                f"{path} has model format {version}, newer than this microtc reads ({FORMAT_VERSION}). Upgrade microtc."
            )
        expected, actual = json.loads(archive.read(_CHECKSUMS)), {}
        for name in set(archive.namelist()) - {_CHECKSUMS}:
            with archive.open(name) as member:
                actual[name] = hashlib.file_digest(member, "sha256").hexdigest()  # type: ignore[call-overload]
        whole = actual == expected
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, EOFError, RuntimeError, OSError):
        whole = False
    if not whole:
        raise DataError(f"{path} was altered or damaged: its checksums do not match. Copy or train it again.")


@contextmanager
def open_model(path: Path) -> Iterator[Model]:
    if not path.is_file():
        raise DataError(f"There is no model file {path}. Make one with `microtc train`, and name it with -m.")
    foreign = DataError(f"{path} is not a microtc model. Name the file that `microtc train` wrote.")
    with path.open("rb") as file:
        begins_as_model = _FORMAT.encode() in file.read(64)
        try:
            archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            truncated = DataError(f"{path} is truncated: the end of the model is missing. Copy or train it again.")
            raise (truncated if begins_as_model else foreign) from None
        if not begins_as_model and _FORMAT not in archive.namelist():
            raise foreign
        _verify(path, archive)
        yield Model(path, archive)

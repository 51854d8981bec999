"""The model file: a zip of JSON and .npy members, with a checksum for each."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import NO_LANGUAGE
from microtc_cli.errors import DataError
from microtc_cli.features.vocabulary import Source, Vocabulary
from microtc_cli.files import replacing
from microtc_cli.formats.languages import language_code
from microtc_cli.formats.pan.editions import Edition
from microtc_cli.formats.selection import Layout
from microtc_cli.model.classifier import Classifier, Profiler
from microtc_cli.model.config import Config
from microtc_cli.model.members import Block, Member, Recipe
from microtc_cli.model.svm import outputs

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
        lists = [classes for traits in self.classes.values() for classes in traits.values() or [[]]]
        if not lists or any(len(set(own)) < max(len(own), 2) or set(map(type, own)) != {str} for own in lists):
            raise ValueError("a trait needs two classes, each with a name of its own")
        if any(language_code(lang) != lang for lang in self.classes):  # it becomes a folder's name
            raise ValueError("a language has no proper code")

    def serving(self, lang: str | None) -> str | None:
        """Which of our languages answers for this one. Where either side has no language, a lone one does."""
        if lang in self.classes:
            return lang
        return next(iter(self.classes)) if len(self.classes) == 1 and NO_LANGUAGE in (lang, *self.classes) else None

    def _array(self, name: str, dtype: type, *shape: int | None) -> NDArray[Any]:
        """A checksum shows only that a file is as its writer left it. So each array must fit its place."""
        with self._archive.open(f"{name}.npy") as member:
            array: NDArray[Any] = np.lib.format.read_array(member, allow_pickle=False)
        fits = array.ndim == len(shape) and all(
            size in (None, own) for size, own in zip(shape, array.shape, strict=True)
        )
        if array.dtype != dtype or not fits:
            raise ValueError(f"{name} has the wrong type or shape")
        if array.dtype.kind == "f" and array.size and not np.isfinite([array.min(), array.max()]).all():
            raise ValueError(f"{name} is not finite")
        return array

    def _vocabulary(self, name: str, width: int) -> Vocabulary:
        columns = self._array(f"{name}.columns", np.int32, None)
        terms = self._array(f"{name}.terms", np.uint64, None)[: len(columns)]  # format 1 ends them with a stop
        vocabulary = Vocabulary(terms, columns, width)
        _ = vocabulary.lookup  # which checks the columns
        return vocabulary

    def _member(self, recipe: Recipe, entry: Any, classes: int, known: dict[Source, Vocabulary]) -> Member:
        blocks, bias = [], np.array(entry["bias"], np.float64).reshape(outputs(classes))
        if not np.isfinite(bias).all():
            raise ValueError("a bias is not finite")
        for source, part in zip(recipe.sources, entry["blocks"], strict=True):
            weights = self._array(
                f"{part['name']}.weights", np.float32, known[source].width if source in known else None
            )
            blocks.append(
                Block(weights, self._array(f"{part['name']}.coefficients", np.float32, len(weights), len(bias)))
            )
            if source not in known:
                known[source] = self._vocabulary(part["vocabulary"], len(weights))
        return Member(recipe, blocks, bias)

    def _classifier(self, entry: Any, known: dict[Source, Vocabulary]) -> Classifier:
        config, classes = Config().updated(entry["config"], "its config"), tuple(entry["classes"])
        lead = self._member(config.lead, entry, len(classes), known)
        vocabularies = {source: known[source] for source in config.lead.sources}
        return Classifier(config, classes, vocabularies, lead, tuple(entry.get("integers", ())))

    def load(self, lang: str) -> Profiler:
        known: dict[Source, Vocabulary] = {}
        with _checking(self.path):
            return Profiler({trait: self._classifier(entry, known) for trait, entry in self._languages[lang].items()})


@contextmanager
def _checking(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError, EOFError) as error:
        raise DataError(f"{path} is not a sound model: its parts do not fit ({error}). Train it again.") from None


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
        with _checking(path):
            model = Model(path, archive)
        yield model

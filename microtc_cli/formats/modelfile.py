"""The model file: a zip of JSON and .npy members, with a checksum for each."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import NO_LANGUAGE
from microtc_cli.editions import Edition
from microtc_cli.errors import DataError
from microtc_cli.features.vocabulary import Source, Vocabulary
from microtc_cli.files import replacing
from microtc_cli.formats.languages import language_code
from microtc_cli.formats.selection import Layout
from microtc_cli.model.classifier import Classifier
from microtc_cli.model.config import PLAIN, Config
from microtc_cli.model.head import Head
from microtc_cli.model.members import Block, Member, Recipe
from microtc_cli.model.svm import outputs
from microtc_cli.text import TEXT_VERSION

FORMAT_VERSION = 2

_FORMAT, _MANIFEST, _CHECKSUMS = "microtc.json", "manifest.json", "checksums.json"


def model_file(path: Path) -> Path:
    """PAN's two-step calls name a folder for the model."""
    return path / "model.microtc" if path.is_dir() else path


class _Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self.checksums = archive, dict[str, str]()
        self._vocabularies: dict[tuple[str, Source], str] = {}  # the names of those already written

    def _add(self, name: str, *pieces: Any) -> None:
        digest = hashlib.sha256()
        large = sum(len(piece) for piece in pieces) > 2**30
        with self._archive.open(zipfile.ZipInfo(name), "w", force_zip64=large) as member:
            for piece in pieces:
                digest.update(piece)
                member.write(piece)
        self.checksums[name] = digest.hexdigest()

    def json(self, name: str, content: object) -> None:
        self._add(name, json.dumps(content, indent=1).encode())

    def _array(self, name: str, array: NDArray[Any]) -> None:
        """Without a copy of it."""
        array, header = np.ascontiguousarray(array), io.BytesIO()
        np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
        self._add(f"{name}.npy", header.getvalue(), array.reshape(-1).view(np.uint8).data)

    def _member(self, lang: str, prefix: str, member: Member, vocabularies: Mapping[Source, Vocabulary]) -> object:
        blocks = []
        for source, block in zip(member.recipe.sources, member.blocks, strict=True):
            name = f"{prefix}{source.tokenizer}"
            if self._vocabularies.setdefault((lang, source), name) == name:
                self._array(f"{name}.terms", vocabularies[source].terms)
                self._array(f"{name}.columns", vocabularies[source].columns)
            self._array(f"{name}.weights", block.weights)
            self._array(f"{name}.coefficients", block.coefficients)
            blocks.append({"name": name, "vocabulary": self._vocabularies[lang, source]})
        return {"bias": member.bias.tolist(), "blocks": blocks}

    def classifier(self, lang: str, trait: str, classifier: Classifier) -> object:
        """Writes its arrays, and gives its entry in the manifest."""
        prefixes = [f"{lang}/{trait}/", *(f"{lang}/{trait}/{seat.kind}-" for seat in classifier.config.committee)]
        pairs = zip(prefixes, classifier.members, strict=True)
        members = [self._member(lang, prefix, member, classifier.vocabularies) for prefix, member in pairs]
        for name, array in vars(classifier.head).items() if classifier.head else []:
            self._array(f"{lang}/{trait}/head.{name}", array)
        return {
            "config": classifier.config.table(),
            "classes": classifier.classes,
            "integers": classifier.integers,
            "numeric": classifier.numeric,
            "length": classifier.length,
            "members": members,
            "head": f"{lang}/{trait}/head" if classifier.head else None,
        }


def write_model(
    path: Path, edition: Edition, layout: Layout, languages: Iterable[tuple[str, Mapping[str, Classifier]]]
) -> None:
    """Writes each language as it arrives. The same content gives the same bytes."""
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        writer, described = _Writer(archive), {}
        writer.json(_FORMAT, {"format_version": FORMAT_VERSION, "text_version": TEXT_VERSION})
        for lang, classifiers in languages:
            described[lang] = {trait: writer.classifier(lang, trait, one) for trait, one in classifiers.items()}
            del classifiers  # before the next language is trained
        writer.json(_MANIFEST, {"edition": edition.plain(), "layout": vars(layout), "languages": described})
        writer.json(_CHECKSUMS, dict(writer.checksums))


def _from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """It had the lead alone, and no head."""
    for entry in (entry for traits in manifest["languages"].values() for entry in traits.values()):
        lead = {"bias": entry.pop("bias"), "blocks": entry.pop("blocks")}
        entry |= {"config": entry["config"] | PLAIN, "integers": [], "numeric": False, "members": [lead], "head": None}
    return manifest | {"layout": {}}


def _check_types(edition: Edition, layout: Layout) -> None:
    names, optional = [edition.name], [edition.genre, *vars(layout).values()]
    for trait in edition.traits:
        names += [trait.name, trait.attribute, *trait.labels, *trait.nearest.values()]
    if not all(isinstance(name, str) for name in names) or not all(isinstance(name, str | None) for name in optional):
        raise TypeError("a name is not text")
    if not all(isinstance(trait.limit, float | None) for trait in edition.traits):
        raise TypeError("a limit is not a number")


class Model:
    """A checked model file. Arrays are read one language at a time."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._archive = path, archive
        manifest = json.loads(archive.read(_MANIFEST))
        if json.loads(archive.read(_FORMAT))["format_version"] == 1:
            manifest = _from_format_1(manifest)
        self.edition, self.layout = Edition.from_plain(manifest["edition"]), Layout(**manifest["layout"])
        _check_types(self.edition, self.layout)
        self._languages: dict[str, dict[str, Any]] = manifest["languages"]
        self.classes: dict[str, dict[str, list[str]]] = {
            lang: {trait: entry["classes"] for trait, entry in traits.items()}
            for lang, traits in self._languages.items()
        }
        self.uncalibrated = [  # of the traits that have classes
            f"{lang} {trait}"
            for lang, traits in self._languages.items()
            for trait, entry in traits.items()
            if not entry["config"]["calibrate"] and not entry["numeric"]
        ]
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

    def _head(self, name: str, members: int, classes: int) -> Head:
        shares, knots = (
            self._array(f"{name}.shares", np.float64, classes),
            self._array(f"{name}.knots", np.float64, None),
        )
        if shares.min() <= 0 or knots[0] != 0 or (np.diff(knots) <= 0).any():
            raise ValueError(f"{name} has impossible shares or amounts")
        shape = len(knots), members + classes, members + classes
        parameters = self._array(f"{name}.parameters", np.float64, *shape[:2])
        return Head(shares, knots, parameters, self._array(f"{name}.spreads", np.float64, *shape))

    def _classifier(self, entry: Any, known: dict[Source, Vocabulary]) -> Classifier:
        config, classes = Config().updated(entry["config"], "its config"), tuple(entry["classes"])
        pairs = zip(config.recipes, entry["members"], strict=True)
        members = [self._member(recipe, own, len(classes), known) for recipe, own in pairs]
        head = self._head(entry["head"], len(members), len(classes)) if config.calibrate else None
        vocabularies = {source: known[source] for source in config.sources}
        facts = tuple(entry["integers"]), bool(entry["numeric"]), int(entry.get("length", 0))
        return Classifier(config, classes, vocabularies, members, head, *facts)

    def load(self, lang: str, traits: Collection[str] = ()) -> dict[str, Classifier]:
        """These traits of one language, or all."""
        known: dict[Source, Vocabulary] = {}
        with _checking(self.path):
            entries = self._languages[lang].items()
            return {trait: self._classifier(entry, known) for trait, entry in entries if not traits or trait in traits}


@contextmanager
def _checking(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError, EOFError) as error:
        raise DataError(f"{path} is not a sound model: its parts do not fit ({error}). Train it again.") from None


def _verify(path: Path, archive: zipfile.ZipFile) -> None:
    try:
        versions = json.loads(archive.read(_FORMAT))
        if versions["format_version"] > FORMAT_VERSION or versions.get("text_version", 1) > TEXT_VERSION:
            raise DataError(f"{path} has a newer model format than this microtc reads. Upgrade microtc.")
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
    if not (path := model_file(path)).is_file():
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

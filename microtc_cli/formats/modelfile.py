"""The model file: a zip of JSON and .npy members, with a checksum for each."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from microtc_cli.data import Layout
from microtc_cli.editions import Edition
from microtc_cli.errors import DataError
from microtc_cli.evaluation.estimates import Estimate
from microtc_cli.evaluation.results import NumberScores
from microtc_cli.features.vocabulary import Source, Vocabulary
from microtc_cli.files import begins_with, replacing
from microtc_cli.model.classifier import Classifier
from microtc_cli.model.config import PLAIN, Config
from microtc_cli.model.head import Head
from microtc_cli.model.members import Block, Member, Recipe
from microtc_cli.model.svm import outputs
from microtc_cli.text import TEXT_VERSION

FORMAT_VERSION = 3

_FORMAT, _MANIFEST, _CHECKSUMS = "microtc.json", "manifest.json", "checksums.json"
_Language = Annotated[str, msgspec.Meta(pattern=r"^[a-z][a-z0-9]{0,19}\Z")]  # it becomes a folder's name

is_model = begins_with(_FORMAT.encode())


@dataclass
class Entry:
    """What the manifest says of one classifier. An older one lacks the fields with a default."""

    config: dict[str, Any]
    classes: Annotated[tuple[str, ...], msgspec.Meta(min_length=2)]
    numeric: bool = False
    sizes: tuple[int, ...] = ()  # of the classes in training
    estimate: Estimate | None = None
    number_estimate: NumberScores | None = None
    integers: tuple[int | bool, ...] = ()
    length: Annotated[int, msgspec.Meta(ge=0)] = 0
    members: list[dict[str, Any]] = field(default_factory=list)  # the names of their arrays
    head: str | None = None


@dataclass
class Manifest:
    edition: Edition
    languages: Annotated[
        dict[_Language, Annotated[dict[str, Entry], msgspec.Meta(min_length=1)]], msgspec.Meta(min_length=1)
    ]
    layout: Layout = field(default_factory=Layout)
    seed: int | None = None
    version: str | None = None  # of the microtc that trained it
    format: int = FORMAT_VERSION


Languages = Mapping[str, Mapping[str, Classifier]]  # then by trait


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

    def classifier(self, lang: str, trait: str, classifier: Classifier) -> dict[str, Any]:
        """Writes its arrays, and gives their part of its entry."""
        prefixes = [f"{lang}/{trait}/", *(f"{lang}/{trait}/{seat.kind}-" for seat in classifier.config.committee)]
        pairs = zip(prefixes, classifier.members, strict=True)
        members = [self._member(lang, prefix, member, classifier.vocabularies) for prefix, member in pairs]
        for name, array in vars(classifier.head).items() if classifier.head else []:
            self._array(f"{lang}/{trait}/head.{name}", array)
        head = f"{lang}/{trait}/head" if classifier.head else None
        return {"integers": classifier.integers, "length": classifier.length, "members": members, "head": head}


def write_model(path: Path, manifest: Manifest, languages: Languages) -> None:
    """The same content gives the same bytes."""
    plain = msgspec.to_builtins(manifest)
    plain.pop("format", None), plain["edition"].pop("ranking", None)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        writer = _Writer(archive)
        writer.json(_FORMAT, {"format_version": FORMAT_VERSION, "text_version": TEXT_VERSION})
        for lang, trait in ((lang, trait) for lang, entries in manifest.languages.items() for trait in entries):
            plain["languages"][lang][trait] |= writer.classifier(lang, trait, languages[lang][trait])
        writer.json(_MANIFEST, plain)
        writer.json(_CHECKSUMS, dict(writer.checksums))


class _Damaged(Exception):
    pass


class ModelFile(Mapping[str, Mapping[str, Classifier]]):
    """Each part is checked as it is read. Only the language that was last asked for stays in memory."""

    def __init__(self, path: Path) -> None:
        if not (path := model_file(path)).is_file():
            raise DataError(f"There is no model file {path}. Make one with `microtc train`, and name it with -m.")
        self.path, self._last = path, dict[str, dict[str, Classifier]]()
        try:
            self._archive = zipfile.ZipFile(path)
            self._archive.getinfo(_FORMAT)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, KeyError):
            cause = "is truncated: the end of the model is missing" if is_model(path) else "is not a microtc model"
            raise DataError(f"{path} {cause}. Copy the file that `microtc train` wrote.") from None
        with self._checking():
            versions = json.loads(self._archive.read(_FORMAT))
            if versions["format_version"] > FORMAT_VERSION or versions.get("text_version", 1) > TEXT_VERSION:
                raise DataError(f"{path} has a newer model format than this microtc reads. Upgrade microtc.")
            self._checksums = json.loads(self._archive.read(_CHECKSUMS))
            plain = json.loads(self._read(_MANIFEST)) | {"format": json.loads(self._read(_FORMAT))["format_version"]}
            for entry in (
                entry for own in plain["languages"].values() for entry in own.values() if plain["format"] == 1
            ):
                entry |= {"config": entry["config"] | PLAIN, "members": [dict(entry)]}  # it had the lead alone
            self.manifest = msgspec.convert(plain, Manifest)
            for entry in (entry for own in self.manifest.languages.values() for entry in own.values()):
                entry.config = Config().updated(entry.config, "its config").table()
                if len(set(entry.classes)) < len(entry.classes) or len(entry.sizes) not in (0, len(entry.classes)):
                    raise ValueError("each class needs a name and a size of its own")

    @contextmanager
    def _checking(self) -> Iterator[None]:
        try:
            yield
        except (_Damaged, zipfile.BadZipFile, zlib.error, json.JSONDecodeError, EOFError, RuntimeError, OSError):
            raise DataError(
                f"{self.path} was altered or damaged: its checksums do not match. Copy or train it again."
            ) from None
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError, msgspec.ValidationError) as error:
            if isinstance(error, DataError) and not error.text.startswith("its config"):
                raise
            raise DataError(
                f"{self.path} is not a sound model: its parts do not fit ({error}). Train it again."
            ) from None

    def _read(self, name: str) -> bytes:
        if hashlib.sha256(data := self._archive.read(name)).hexdigest() != self._checksums[name]:
            raise _Damaged
        return data

    def _array(self, name: str, dtype: type, *shape: int | None) -> NDArray[Any]:
        """A checksum shows only that a file is as its writer left it. So each array must fit its place."""
        array: NDArray[Any] = np.load(io.BytesIO(self._read(f"{name}.npy")), allow_pickle=False)
        if array.dtype != dtype or not all(size in (None, own) for size, own in zip(shape, array.shape, strict=True)):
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
        blocks, bias = [], np.asarray_chkfinite(entry["bias"], np.float64).reshape(outputs(classes))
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

    def _head(self, name: str | None, members: int, classes: int) -> Head:
        shares, knots = (
            self._array(f"{name}.shares", np.float64, classes),
            self._array(f"{name}.knots", np.float64, None),
        )
        if shares.min() <= 0 or knots[0] != 0 or (np.diff(knots) <= 0).any():
            raise ValueError(f"{name} has impossible shares or amounts")
        shape = len(knots), members + classes, members + classes
        parameters = self._array(f"{name}.parameters", np.float64, *shape[:2])
        return Head(shares, knots, parameters, self._array(f"{name}.spreads", np.float64, *shape))

    def _classifier(self, entry: Entry, known: dict[Source, Vocabulary]) -> Classifier:
        config, classes = Config().updated(entry.config, "its config"), len(entry.classes)
        members = [self._member(*pair, classes, known) for pair in zip(config.recipes, entry.members, strict=True)]
        head = self._head(entry.head, len(members), classes) if config.calibrate else None
        vocabularies = {source: known[source] for source in config.sources}
        return Classifier(
            config, entry.classes, vocabularies, members, head, entry.integers, entry.numeric, entry.length
        )

    def __getitem__(self, lang: str) -> dict[str, Classifier]:
        entries, known = self.manifest.languages[lang], dict[Source, Vocabulary]()
        if not (found := self._last.get(lang)):
            self._last = {}
            with self._checking():
                found = {trait: self._classifier(entry, known) for trait, entry in entries.items()}
            self._last = {lang: found}
        return found

    def __iter__(self) -> Iterator[str]:
        return iter(self.manifest.languages)

    def __len__(self) -> int:
        return len(self.manifest.languages)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

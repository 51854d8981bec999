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
from microtc_cli.features.specs import FeatureSpec, Featuriser
from microtc_cli.files import begins_with, replacing
from microtc_cli.model.classifier import Classifier
from microtc_cli.model.config import PLAIN, Config
from microtc_cli.model.head import Head, Mix
from microtc_cli.model.members import Block, Member, Recipe
from microtc_cli.model.profile import WORDS, Profile
from microtc_cli.model.svm import outputs
from microtc_cli.text import TEXT_VERSION

FORMAT_VERSION = 3

_FORMAT, _MANIFEST, _CHECKSUMS = "microtc.json", "manifest.json", "checksums.json"
_Language = Annotated[
    str, msgspec.Meta(pattern=r"^[a-z][a-z0-9]{0,19}\Z")
]  # it becomes a folder's name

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
    profile: str | None = None
    words: tuple[str, int] | None = None  # the profile's vocabulary, and its width
    mix: Mix | None = None


@dataclass
class Manifest:
    edition: Edition
    languages: Annotated[
        dict[_Language, Annotated[dict[str, Entry], msgspec.Meta(min_length=1)]],
        msgspec.Meta(min_length=1),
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
        self._names: dict[int, str] = {}
        self._kept: list[Classifier] = []  # so that no featuriser's id is used again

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
        np.lib.format.write_array_header_1_0(
            header, np.lib.format.header_data_from_array_1_0(array)
        )
        self._add(f"{name}.npy", header.getvalue(), array.reshape(-1).view(np.uint8).data)

    def _table(self, name: str, array: NDArray[np.float32]) -> None:
        """One that has 256 different numbers at most is a list of them, and a byte for each cell."""
        lower, upper = (
            (array := np.ascontiguousarray(array, np.float32)).view("<u2").reshape(-1, 2).T
        )
        if lower.any() or len(levels := np.bincount(upper).nonzero()[0]) > 256:
            return self._array(name, array)
        places = np.zeros(2**16, np.uint8)
        places[levels] = range(len(levels))
        self._array(f"{name}.levels", (levels << 16).astype(np.uint32).view(np.float32))
        self._array(name, np.reshape(places[upper], array.shape))

    def _featuriser(self, name: str, featuriser: Featuriser) -> str:
        """Each is written once, under the first name that it is given."""
        if self._names.setdefault(id(featuriser), name) == name:
            for kind, array in featuriser.arrays().items():
                self._array(f"{name}.{kind}", array)
        return self._names[id(featuriser)]

    def _member(
        self, prefix: str, member: Member, featurisers: Mapping[FeatureSpec, Featuriser]
    ) -> object:
        blocks = []
        for place, (source, block) in enumerate(
            zip(member.recipe.sources, member.blocks, strict=True)
        ):
            name = f"{prefix}-{place}"
            blocks.append({"name": name, "vocabulary": self._featuriser(name, featurisers[source])})
            for kind, array in block._asdict().items():
                self._table(f"{name}.{kind}", array)
        return {"bias": member.bias.tolist(), "blocks": blocks}

    def classifier(self, lang: str, trait: str, classifier: Classifier) -> dict[str, Any]:
        """Writes its arrays, and gives their part of its entry."""
        self._kept.append(classifier)
        known = classifier.featurisers
        members = [
            self._member(f"{lang}/{trait}/{place}", one, known)
            for place, one in enumerate(classifier.members)
        ]
        names: dict[str, Any] = {
            "mix": classifier.combiner if isinstance(classifier.combiner, Mix) else None
        }
        if words := classifier.profile and known[classifier.config.words]:
            names["words"] = self._featuriser(f"{lang}/{trait}/words", words), words.width
        for kind, part in {"head": classifier.head, "profile": classifier.profile}.items():
            names[kind] = f"{lang}/{trait}/{kind}" if part else None
            for name, array in vars(part).items() if part else []:
                self._array(f"{names[kind]}.{name}", array.astype(np.float64))
        return {
            "integers": classifier.integers,
            "length": classifier.length,
            "members": members,
            **names,
        }


def write_model(path: Path, manifest: Manifest, languages: Languages) -> None:
    """The same content gives the same bytes."""
    plain = msgspec.to_builtins(manifest)
    plain.pop("format", None), plain["edition"].pop("ranking", None)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        writer = _Writer(archive)
        writer.json(_FORMAT, {"format_version": FORMAT_VERSION, "text_version": TEXT_VERSION})
        for lang, trait in (
            (lang, trait) for lang, entries in manifest.languages.items() for trait in entries
        ):
            plain["languages"][lang][trait] |= writer.classifier(
                lang, trait, languages[lang][trait]
            )
        writer.json(_MANIFEST, plain)
        writer.json(_CHECKSUMS, dict(writer.checksums))


class _Damaged(Exception):
    pass


class ModelFile(Mapping[str, Mapping[str, Classifier]]):
    """Each part is checked as it is read. Only the language that was last asked for stays in memory."""

    def __init__(self, path: Path) -> None:
        if not (path := model_file(path)).is_file():
            raise DataError(
                f"There is no model file {path}. Make one with `microtc train`, and name it with -m."
            )
        self.path, self._last = path, dict[str, dict[str, Classifier]]()
        try:
            self._archive = zipfile.ZipFile(path)
            self._archive.getinfo(_FORMAT)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, KeyError):
            cause = (
                "is truncated: the end of the model is missing"
                if is_model(path)
                else "is not a microtc model"
            )
            raise DataError(f"{path} {cause}. Copy the file that `microtc train` wrote.") from None
        with self._checking():
            versions = json.loads(self._archive.read(_FORMAT))
            if (
                versions["format_version"] > FORMAT_VERSION
                or versions.get("text_version", 1) > TEXT_VERSION
            ):
                raise DataError(
                    f"{path} has a newer model format than this microtc reads. Upgrade microtc."
                )
            self._checksums = json.loads(self._archive.read(_CHECKSUMS))
            plain = json.loads(self._read(_MANIFEST)) | {
                "format": json.loads(self._read(_FORMAT))["format_version"]
            }
            old = plain["languages"].values() if plain["format"] == 1 else ()
            for entry in (entry for own in old for entry in own.values()):
                entry |= {
                    "config": entry["config"] | PLAIN,
                    "members": [dict(entry)],
                }  # it had the lead alone
            self.manifest = msgspec.convert(plain, Manifest)
            for entry in (
                entry for own in self.manifest.languages.values() for entry in own.values()
            ):
                entry.config = Config().updated(entry.config, "its config").table()
                if len(set(entry.classes)) < len(entry.classes) or len(entry.sizes) not in (
                    0,
                    len(entry.classes),
                ):
                    raise ValueError("each class needs a name and a size of its own")

    @contextmanager
    def _checking(self) -> Iterator[None]:
        try:
            yield
        except (
            _Damaged,
            zipfile.BadZipFile,
            zlib.error,
            json.JSONDecodeError,
            EOFError,
            RuntimeError,
            OSError,
        ):
            raise DataError(
                f"{self.path} was altered or damaged: its checksums do not match. Copy or train it again."
            ) from None
        except (
            LookupError,
            TypeError,
            ValueError,
            AttributeError,
            OverflowError,
            msgspec.ValidationError,
        ) as error:
            if isinstance(error, DataError) and not error.message.startswith("its "):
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
        if array.dtype != dtype or not all(
            size in (None, own) for size, own in zip(shape, array.shape, strict=True)
        ):
            raise ValueError(f"{name} has the wrong type or shape")
        if (
            array.dtype.kind == "f"
            and array.size
            and not np.isfinite([array.min(), array.max()]).all()
        ):
            raise ValueError(f"{name} is not finite")
        return array

    def _table(self, name: str, *shape: int | None) -> NDArray[np.float32]:
        if f"{name}.levels.npy" not in self._checksums:
            return self._array(name, np.float32, *shape)
        return self._array(f"{name}.levels", np.float32, None)[self._array(name, np.uint8, *shape)]  # type: ignore[no-any-return]

    def _featuriser(
        self, source: FeatureSpec, name: str, width: int, known: dict[FeatureSpec, Featuriser]
    ) -> None:
        def arrays(kind: str, dtype: type) -> NDArray[Any]:
            array = self._array(f"{name}.{kind}", dtype, None)
            if (self.manifest.format, kind) == (1, "terms"):  # they ended with a stop
                return array[: len(arrays("columns", np.int32))]
            return array

        if source not in known:
            known[source] = source.load(arrays, width)
        if known[source].width != width:
            raise ValueError(f"{name} has another width")

    def _member(
        self, recipe: Recipe, entry: Any, classes: int, known: dict[FeatureSpec, Featuriser]
    ) -> Member:
        blocks, bias = [], np.asarray_chkfinite(entry["bias"], np.float64).reshape(outputs(classes))
        for source, part in zip(recipe.sources, entry["blocks"], strict=True):
            weights = self._table(f"{part['name']}.weights", None)
            blocks.append(
                Block(weights, self._table(f"{part['name']}.coefficients", len(weights), len(bias)))
            )
            self._featuriser(source, part["vocabulary"], len(weights), known)
        return Member(recipe, blocks, bias)

    def _profile(self, name: str, classes: int) -> Profile:
        by_class = classes, WORDS + 1
        shapes = {
            "rates": by_class,
            "variances": by_class,
            "usual": by_class[1:],
            "least_overlap": (1,),
        }
        arrays = {
            kind: self._array(f"{name}.{kind}", np.float64, *shape)
            for kind, shape in shapes.items()
        }
        if min(array.min() for array in arrays.values()) < 0 or not arrays["usual"][-1]:
            raise ValueError(f"{name} has impossible rates")
        return Profile(**arrays)

    def _head(self, name: str | None, members: int, classes: int) -> Head:
        shares = self._array(f"{name}.shares", np.float64, classes)
        knots = self._array(f"{name}.knots", np.float64, None)
        if shares.min() <= 0 or knots[0] != 0 or (np.diff(knots) <= 0).any():
            raise ValueError(f"{name} has impossible shares or amounts")
        shape = len(knots), members + classes, members + classes
        parameters = self._array(f"{name}.parameters", np.float64, *shape[:2])
        return Head(shares, knots, parameters, self._array(f"{name}.spreads", np.float64, *shape))

    def _classifier(self, entry: Entry, known: dict[FeatureSpec, Featuriser]) -> Classifier:
        config, classes = Config().updated(entry.config, "its config"), len(entry.classes)
        members = [
            self._member(*pair, classes, known)
            for pair in zip(config.recipes, entry.members, strict=True)
        ]
        if entry.mix and len(entry.mix.weights) != len(members):
            raise ValueError("each member needs a weight")
        combiner, profile = (
            self._head(entry.head, len(members), classes) if config.calibrate else entry.mix,
            None,
        )
        if entry.profile and entry.words:
            self._featuriser(config.words, *entry.words, known)
            profile = self._profile(entry.profile, classes)
        own = {
            source: known[source] for source in [*config.sources, *[config.words] * bool(profile)]
        }
        return Classifier(
            config,
            entry.classes,
            own,
            members,
            combiner,
            entry.integers,
            entry.numeric,
            entry.length,
            profile,
        )

    def __getitem__(self, lang: str) -> dict[str, Classifier]:
        entries, known = self.manifest.languages[lang], dict[FeatureSpec, Featuriser]()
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

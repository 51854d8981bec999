"""Saving trained models to one file, and loading them. docs/architecture.md lists its entries."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from weakref import finalize

import msgspec
import numpy as np
from numpy.typing import NDArray

from microtc_cli.errors import DataError
from microtc_cli.features.specs import FeatureSpec, Featuriser
from microtc_cli.files import begins_with, replacing
from microtc_cli.model.archive import ArchiveReader, ArchiveWriter, ChecksumError, PrivateCursor
from microtc_cli.model.combiners import Calibrator, Combiner, WeightedMean
from microtc_cli.model.config import Config
from microtc_cli.model.drift import N_WORDS, DriftDetector
from microtc_cli.model.fingerprint import Fingerprint
from microtc_cli.model.inference import TraitModel
from microtc_cli.model.label_combiners import LabelCalibrators, LabelMargins
from microtc_cli.model.manifest import (
    FORMAT_VERSION,
    Entry,
    Manifest,
    manifest_from_json,
    manifest_to_json,
)
from microtc_cli.model.members import Block, Member, MemberSpec
from microtc_cli.model.targets import count_outputs
from microtc_cli.system import open_snapshot
from microtc_cli.text import TEXT_VERSION

ModelsByLanguage = Mapping[str, Mapping[str, TraitModel]]  # and then by trait

_VERSIONS = "microtc.json"
_MANIFEST = "manifest.json"

# What the libraries raise for a file that was cut or changed, and for one whose parts do not fit.
_DAMAGED = (
    ChecksumError,
    zipfile.BadZipFile,
    zlib.error,
    json.JSONDecodeError,
    EOFError,
    RuntimeError,
    OSError,
)
_UNSOUND = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    OverflowError,
    msgspec.ValidationError,
)

is_model = begins_with(_VERSIONS.encode())


def model_file(path: Path) -> Path:
    """Return the model's file. PAN's calls name a folder for it."""
    return path / "model.microtc" if path.is_dir() else path


def write_model(path: Path, manifest: Manifest, languages: ModelsByLanguage) -> None:
    """Save models. The file is replaced only once the new one is whole."""
    document = manifest_to_json(manifest)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as zip_file:
        archive = ArchiveWriter(zip_file)
        versions = {"format_version": FORMAT_VERSION, "text_version": TEXT_VERSION}
        archive.add_json(_VERSIONS, versions)
        writer = _ModelWriter(archive)
        for lang, trait in manifest.entries:
            array_names = writer.add_model(f"{lang}/{trait}", languages[lang][trait])
            document["languages"][lang][trait] |= array_names
        archive.add_json(_MANIFEST, document)
        archive.finish()


class _ModelWriter:
    """Writes the arrays of trait models. A featuriser that several share is written once."""

    def __init__(self, archive: ArchiveWriter) -> None:
        """Start with nothing written."""
        self._archive = archive
        self._featuriser_names: dict[Featuriser, str] = {}  # featurisers compare by identity
        self._fingerprint_names: dict[Fingerprint, str] = {}

    def add_model(self, prefix: str, model: TraitModel) -> dict[str, Any]:
        """Write a model's arrays, and return the fields of its entry that describe them."""
        fields: dict[str, Any] = {"integers": model.integer_classes, "length": model.median_length}
        fields["members"] = [
            self._add_member(f"{prefix}/{index}", member, model.featurisers)
            for index, member in enumerate(model.members)
        ]
        fields |= {"mix": None, "head": None, "profile": None}
        if model.drift_detector:
            words = model.featurisers[model.word_counts]
            fields["words"] = (self._add_featuriser(f"{prefix}/words", words), words.width)
        if isinstance(model.combiner, Calibrator):
            fields["head"] = self._add_fields(f"{prefix}/head", model.combiner)
        elif isinstance(model.combiner, LabelCalibrators):
            fields["head"] = self._add_label_calibrators(f"{prefix}/head", model.combiner)
        elif isinstance(model.combiner, WeightedMean) and len(model.members) > 1:
            fields["mix"] = [model.combiner.weights]
        if isinstance(model.combiner, LabelCalibrators | LabelMargins):
            fields["needs_a_label"] = model.combiner.needs_a_label
        if model.drift_detector:
            fields["profile"] = self._add_fields(f"{prefix}/profile", model.drift_detector)
        if model.fingerprint:
            fields["fingerprint"] = self._add_fingerprint(f"{prefix}/authors", model.fingerprint)
        return fields

    def _add_label_calibrators(self, name: str, combiner: LabelCalibrators) -> str:
        """Write the thresholds and each label's calibrator, and return the name."""
        self._archive.add_array(f"{name}.thresholds", combiner.thresholds)
        for label, calibrator in enumerate(combiner.calibrators):
            self._add_fields(f"{name}-{label}", calibrator)
        return name

    def _add_fingerprint(self, name: str, fingerprint: Fingerprint) -> str:
        """Write a fingerprint unless it is in the file already, and return the name that it has."""
        if fingerprint not in self._fingerprint_names:
            self._fingerprint_names[fingerprint] = name
            self._archive.add_array(name, fingerprint.hashes)
        return self._fingerprint_names[fingerprint]

    def _add_member(
        self, prefix: str, member: Member, featurisers: Mapping[FeatureSpec, Featuriser]
    ) -> dict[str, Any]:
        """Write a member's blocks, and return its description."""
        blocks = []
        for index, block in enumerate(member.blocks):
            name = f"{prefix}-{index}"
            featuriser = featurisers[member.spec.feature_specs[index]]
            blocks.append({"name": name, "vocabulary": self._add_featuriser(name, featuriser)})
            self._archive.add_table(f"{name}.weights", block.weights)
            self._archive.add_table(f"{name}.coefficients", block.coefficients)
        description = {"bias": member.bias.tolist(), "blocks": blocks}
        if member.spec.variant:
            description["variant"] = member.spec.variant
        return description

    def _add_featuriser(self, name: str, featuriser: Featuriser) -> str:
        """Write a featuriser unless it is in the file already, and return the name that it has."""
        if featuriser not in self._featuriser_names:
            self._featuriser_names[featuriser] = name
            for kind, array in featuriser.arrays().items():
                self._archive.add_array(f"{name}.{kind}", array)
        return self._featuriser_names[featuriser]

    def _add_fields(self, name: str, arrays: Calibrator | DriftDetector) -> str:
        """Write each field of a dataclass of arrays, and return the name."""
        for field, array in vars(arrays).items():
            self._archive.add_array(f"{name}.{field}", array.astype(np.float64))
        return name


class ModelFile(Mapping[str, Mapping[str, TraitModel]]):
    """An open model file, as a mapping from each language to its models by trait.

    A language is loaded when it is asked for, and only the last one stays in memory.

    Attributes:
        path: The file.
        manifest: Its manifest.
    """

    def __init__(self, path: Path) -> None:
        """Open the file, and check its versions and its manifest."""
        self.path = model_file(path)
        if not self.path.is_file():
            raise DataError(
                f"There is no model file {self.path}. "
                "Make one with `microtc train`, and name it with -m."
            )
        self._file = open_snapshot(self.path)
        finalize(self, self._file.close)
        self._last_loaded: dict[str, dict[str, TraitModel]] = {}

        zip_file = self._open_zip()
        with self._explaining_errors():
            versions = json.loads(zip_file.read(_VERSIONS))
            format_is_newer = versions["format_version"] > FORMAT_VERSION
            is_newer = format_is_newer or versions.get("text_version", 1) > TEXT_VERSION
        if is_newer:
            raise DataError(
                f"{self.path} has a newer model format than this microtc reads. Upgrade microtc."
            )
        with self._explaining_errors():
            archive = ArchiveReader(zip_file)
            format_version = archive.read_json(_VERSIONS)["format_version"]
            self.manifest = manifest_from_json(archive.read_json(_MANIFEST), format_version)

    def __getitem__(self, lang: str) -> dict[str, TraitModel]:
        """Return one language's models by trait."""
        entries = self.manifest.languages[lang]
        models = self._last_loaded.get(lang)
        if models is None:
            self._last_loaded = {}  # frees the last language before the next is read
            zip_file = self._open_zip()
            with self._explaining_errors():
                reader = _ModelReader(ArchiveReader(zip_file), self.manifest.format)
                models = {trait: reader.read_model(entry) for trait, entry in entries.items()}
            self._last_loaded = {lang: models}
        return models

    def __iter__(self) -> Iterator[str]:
        """Iterate over the languages."""
        return iter(self.manifest.languages)

    def __len__(self) -> int:
        """Return the number of languages."""
        return len(self.manifest.languages)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the models themselves, since the file may not be there for the receiver."""
        return dict, (dict(self),)

    def _open_zip(self) -> zipfile.ZipFile:
        """Open the zip for one reader, which shares no state with other threads or processes."""
        try:
            zip_file = zipfile.ZipFile(PrivateCursor(self._file))
            zip_file.getinfo(_VERSIONS)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, KeyError):
            cause = "is not a microtc model"
            if is_model(self.path):
                cause = "is truncated: the end of the model is missing"
            raise DataError(
                f"{self.path} {cause}. Copy the file that `microtc train` wrote."
            ) from None
        return zip_file

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Turn the errors of reading a bad file into messages for the user."""
        try:
            yield
        except _DAMAGED:
            raise DataError(
                f"{self.path} was altered or damaged: its checksums do not match. "
                "Copy or train it again."
            ) from None
        except _UNSOUND as error:
            # A DataError about one of the model's parts begins with "its". Any other, such as that
            # of a missing extra, is not the file's fault.
            if isinstance(error, DataError) and not error.message.startswith("its "):
                raise
            raise DataError(
                f"{self.path} is not a sound model: its parts do not fit ({error}). Train it again."
            ) from None


class _ModelReader:
    """Reads the trait models of one language, which share their featurisers."""

    def __init__(self, archive: ArchiveReader, format_version: int) -> None:
        """Start with nothing read."""
        self._archive = archive
        self._format_version = format_version
        self._featurisers: dict[FeatureSpec, Featuriser] = {}
        self._fingerprints: dict[str, Fingerprint] = {}

    def read_model(self, entry: Entry) -> TraitModel:
        """Read the model that an entry of the manifest describes."""
        variants = [description.get("variant", "") for description in entry.members]
        config = Config().updated(entry.config, "its config").with_stored_variants(variants)
        n_classes = len(entry.classes)
        n_outputs = n_classes if entry.multi_label else count_outputs(n_classes)
        members = [
            self._read_member(spec, description, n_outputs)
            for spec, description in zip(config.members, entry.members, strict=True)
        ]

        feature_specs = config.feature_specs
        drift_detector = None
        if entry.profile and entry.words:
            name, width = entry.words
            self._read_featuriser(config.words, name, width)
            feature_specs = [*feature_specs, config.words]
            drift_detector = self._read_drift_detector(entry.profile, n_classes)

        return TraitModel(
            config=config,
            classes=entry.classes,
            featurisers={spec: self._featurisers[spec] for spec in feature_specs},
            members=members,
            combiner=self._read_combiner(entry, config),
            drift_detector=drift_detector,
            fingerprint=self._read_fingerprint(entry.fingerprint),
            median_length=entry.length,
            integer_classes=entry.integers,
        )

    def _read_member(self, spec: MemberSpec, description: Any, n_outputs: int) -> Member:
        """Read a member, and the featurisers that it needs."""
        bias = np.asarray_chkfinite(description["bias"], np.float64).reshape(n_outputs)
        blocks = []
        for feature_spec, names in zip(spec.feature_specs, description["blocks"], strict=True):
            weights = self._archive.read_table(f"{names['name']}.weights", (None,))
            shape = (len(weights), n_outputs)
            coefficients = self._archive.read_table(f"{names['name']}.coefficients", shape)
            blocks.append(Block(weights, coefficients))
            self._read_featuriser(feature_spec, names["vocabulary"], len(weights))
        return Member(spec, blocks, bias)

    def _read_featuriser(self, spec: FeatureSpec, name: str, width: int) -> None:
        """Read a featuriser unless that has been done, and check its width."""

        def read_array(kind: str, dtype: type) -> NDArray[Any]:
            array = self._archive.read_array(f"{name}.{kind}", dtype, (None,))
            if self._format_version == 1 and kind == "terms":  # these ended with a sentinel
                return array[: len(read_array("columns", np.int32))]
            return array

        if spec not in self._featurisers:
            self._featurisers[spec] = spec.load(read_array, width)
        if self._featurisers[spec].width != width:
            raise ValueError(f"{name} has another width")

    def _read_fingerprint(self, name: str | None) -> Fingerprint | None:
        """Read a fingerprint unless that has been done. An older model has none."""
        if name is None:
            return None
        if name not in self._fingerprints:
            hashes = self._archive.read_array(name, np.uint64, (None,))
            self._fingerprints[name] = Fingerprint(hashes)
        return self._fingerprints[name]

    def _read_combiner(self, entry: Entry, config: Config) -> Combiner:
        """Read the calibrator, or the weights of a model without one."""
        n_members = len(entry.members)
        if entry.multi_label and config.calibrate:
            return self._read_label_calibrators(entry)
        if config.calibrate:
            return self._read_calibrator(entry.head, n_members, len(entry.classes))
        weights = entry.mix[0] if entry.mix else (1.0,)
        if len(weights) != n_members:
            raise ValueError("each member needs a weight")
        if entry.multi_label:
            return LabelMargins(weights, entry.needs_a_label)
        return WeightedMean(weights)

    def _read_label_calibrators(self, entry: Entry) -> LabelCalibrators:
        """Read the thresholds and each label's calibrator."""
        n_labels = len(entry.classes)
        thresholds = self._archive.read_array(f"{entry.head}.thresholds", np.float64, (n_labels,))
        calibrators = tuple(
            self._read_calibrator(f"{entry.head}-{label}", len(entry.members), n_classes=2)
            for label in range(n_labels)
        )
        return LabelCalibrators(calibrators, thresholds, entry.needs_a_label)

    def _read_calibrator(self, name: str | None, n_members: int, n_classes: int) -> Calibrator:
        """Read a calibrator."""
        read = self._archive.read_array
        shares = read(f"{name}.shares", np.float64, (n_classes,))
        knots = read(f"{name}.knots", np.float64, (None,))
        if shares.min() <= 0 or knots[0] != 0 or (np.diff(knots) <= 0).any():
            raise ValueError(f"{name} has impossible shares or amounts")
        n_parameters = n_members + n_classes
        parameters = read(f"{name}.parameters", np.float64, (len(knots), n_parameters))
        spreads = read(f"{name}.spreads", np.float64, (len(knots), n_parameters, n_parameters))
        return Calibrator(shares, knots, parameters, spreads)

    def _read_drift_detector(self, name: str, n_classes: int) -> DriftDetector:
        """Read a drift detector."""
        read = self._archive.read_array
        detector = DriftDetector(
            rates=read(f"{name}.rates", np.float64, (n_classes, N_WORDS + 1)),
            variances=read(f"{name}.variances", np.float64, (n_classes, N_WORDS + 1)),
            usual=read(f"{name}.usual", np.float64, (N_WORDS + 1,)),
            least_overlap=read(f"{name}.least_overlap", np.float64, (1,)),
        )
        has_negative = any(array.min() < 0 for array in vars(detector).values())
        if has_negative or not detector.usual[-1]:
            raise ValueError(f"{name} has impossible rates")
        return detector

"""The manifest of a model file: everything in it that is not an array.

The names of these fields are stored in the file, so they cannot change.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec

from microtc_cli.data import Layout, Task
from microtc_cli.editions import Edition
from microtc_cli.evaluation.estimates import ExpectedAccuracy
from microtc_cli.evaluation.label_sets import LabelSetScores
from microtc_cli.evaluation.results import NumberScores
from microtc_cli.model.config import PLAIN, Config

FORMAT_VERSION = 4

# A language becomes the name of a folder of answers, so it must be harmless as one.
_Language = Annotated[str, msgspec.Meta(pattern=r"^[a-z][a-z0-9]{0,19}\Z")]
_NotEmpty = msgspec.Meta(min_length=1)

_STORED_CLASSES_OF_A_NUMBER = ["higher", "lower"]


@dataclass
class Entry:
    """What the manifest says of one language and trait. An older file may lack any default.

    Attributes:
        config: The config's keys and values.
        classes: The names of the classes. A number has none.
        numeric: Whether the trait is a number.
        multi_label: Whether an author has any number of the classes, which are then labels.
        needs_a_label: Whether such a trait gives every author at least one.
        sizes: The number of training authors in each class.
        estimate: The expected accuracy, for classes.
        number_estimate: The expected error, for a number.
        label_estimate: The expected F1, for a multi-label trait.
        integers: The classes as integers, if an estimator was given its labels so.
        length: The median training author's number of characters.
        members: For each member, its bias and the names of its arrays.
        head: The name of the calibrator's arrays.
        profile: The name of the drift detector's arrays.
        words: The name of the drift detector's vocabulary, and its width.
        mix: The weights of a number's members, if it has several, inside a list of one.
        fingerprint: The name of the array that recognises the training authors.
    """

    config: dict[str, Any]
    classes: tuple[str, ...]
    numeric: bool = False
    multi_label: bool = False
    needs_a_label: bool = False
    sizes: tuple[int, ...] = ()
    estimate: ExpectedAccuracy | None = None
    number_estimate: NumberScores | None = None
    label_estimate: LabelSetScores | None = None
    integers: tuple[int | bool, ...] = ()
    length: Annotated[int, msgspec.Meta(ge=0)] = 0
    members: list[dict[str, Any]] = field(default_factory=list)
    head: str | None = None
    profile: str | None = None
    words: tuple[str, int] | None = None
    mix: tuple[tuple[float, ...]] | None = None
    fingerprint: str | None = None


@dataclass
class Manifest:
    """What a model file says of itself.

    Attributes:
        edition: The traits, and how answers are to be written.
        languages: An entry for each language and trait.
        layout: Where the training corpus kept its ids and posts.
        seed: The seed of the training, or None in an older file.
        version: The version of microtc that trained the model, or None in an older file.
        format: The format of the file that this was read from.
    """

    edition: Edition
    languages: Annotated[dict[_Language, Annotated[dict[str, Entry], _NotEmpty]], _NotEmpty]
    layout: Layout = field(default_factory=Layout)
    seed: int | None = None
    version: str | None = None
    format: int = FORMAT_VERSION

    @property
    def entries(self) -> dict[Task, Entry]:
        """The entries by language and trait."""
        return {
            (lang, trait): entry
            for lang, entries in self.languages.items()
            for trait, entry in entries.items()
        }


def manifest_to_json(manifest: Manifest) -> dict[str, Any]:
    """Return the manifest as JSON's types, in the current format."""
    document: dict[str, Any] = msgspec.to_builtins(manifest)
    document.pop("format", None)  # it has an entry of its own in the file
    document["edition"].pop("ranking", None)  # only a truth needs it
    for entries in document["languages"].values():
        for entry in entries.values():
            if entry.get("numeric"):
                entry["classes"] = _STORED_CLASSES_OF_A_NUMBER
    return document


def manifest_from_json(document: dict[str, Any], format_version: int) -> Manifest:
    """Check a manifest of any released format, and bring it into today's form."""
    if format_version == 1:
        _migrate_format_1(document)
    manifest = msgspec.convert(document | {"format": format_version}, Manifest)
    for entry in manifest.entries.values():
        entry.config = Config().updated(entry.config, "its config").table()
        n_classes = len(entry.classes)
        n_needed = max(n_classes, 1 if entry.multi_label else 2)
        if len(set(entry.classes)) < n_needed or len(entry.sizes) not in (0, n_classes):
            raise ValueError("there must be two classes or more, each with its own name and size")
        if entry.numeric:
            entry.classes = ()
    return manifest


def _migrate_format_1(document: dict[str, Any]) -> None:
    """Change a manifest of format 1 in place. Its entries were each one plain SVM."""
    for entries in document["languages"].values():
        for entry in entries.values():
            entry["members"] = [dict(entry)]
            entry["config"] = entry["config"] | PLAIN

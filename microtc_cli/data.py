"""What every format reads into, or writes from."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

Posts = Sequence[str]
Label = str | float  # a class, or a number
Task = tuple[str, str]  # language and trait

NO_LANGUAGE = "und"  # ISO 639's "undetermined": for posts whose language nobody named

_SYNONYMS = {"m": "male", "f": "female", "65+": "65-xx", "50+": "50-xx"}


def has_text(posts: Iterable[str]) -> bool:
    return any(map(str.strip, posts))


def number(text: str) -> float | None:
    """A decimal comma is read."""
    if not re.fullmatch(r"[-+−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?", text):
        return None
    value = float(text.replace(",", ".").replace("−", "-"))
    return value if math.isfinite(value) else None


def looks_numeric(labels: Collection[Label | None]) -> bool:
    """Whether these are many different numbers as text, and no mere numbering from 0 or 1."""
    numbers = {number(label) if isinstance(label, str) else None for label in labels}
    return len(numbers) > 20 and None not in numbers and not numbers <= set(range(len(numbers) + 1))


def plain_label(label: str) -> str:
    """One form for the usual spellings of a class."""
    return _SYNONYMS.get(label.casefold(), label.casefold())


@dataclass(frozen=True, slots=True)
class Author:
    id: str
    lang: str | None
    source: str  # the file, for messages
    posts: Posts = ()
    genre: str | None = None
    problem: str | None = None  # why the author cannot be used


@dataclass(frozen=True)
class Trait:
    name: str
    attribute: str  # its name in an XML answer
    labels: tuple[str, ...] = ()  # as an answer spells them; none: any label will do
    nearest: Mapping[str, str] = field(default_factory=dict)  # for another edition's labels
    numeric: bool = False
    limit: float | None = None  # a number lies this near to 0, and a missing one counts as 0

    def spell(self, label: str) -> str | None:
        """The label as an answer has it, or None if this trait has no such label."""
        if not self.labels:
            return label
        return next((known for known in self.labels if known.casefold() == plain_label(label)), None)

    def answer(self, learned: str) -> str | None:
        """The label for a class that a model learned, perhaps from another edition."""
        return self.spell(self.nearest.get(learned, learned))


@dataclass(frozen=True)
class Ranking:
    """How one figure is made of a run's scores. Each measure is first averaged over the languages that have it."""

    name: str
    traits: bool = True  # whether each trait's accuracy counts
    joint: bool = False  # whether the joint accuracy does; alone, a language's only trait stands in for it
    rmse: bool = False  # whether half of the figure is 1 less the mean RMSE


@dataclass(frozen=True)
class Dataset:
    """The authors of one language, in step: `texts[i]` and `labels[trait][i]` belong to `ids[i]`."""

    lang: str
    ids: Sequence[str] = field(repr=False)
    texts: Sequence[Posts] = field(repr=False)  # empty where only the truth was read
    labels: Mapping[str, Sequence[Label | None]] = field(repr=False)  # by trait; None for an author without a label


@dataclass(frozen=True, slots=True)
class Answer:
    id: str
    lang: str | None
    labels: Mapping[str, Label]  # by trait
    probabilities: Mapping[str, float] = field(default_factory=dict)  # of those labels
    posts: int | None = None


@dataclass(frozen=True)
class Predictions:
    """A run: anyone's answers, with whatever faults they have."""

    source: str
    answers: Sequence[Answer]
    unreadable: Sequence[str] = ()  # each file with its cause
    exact: bool = False  # labels count only as the truth spells them, as in PAN's XML

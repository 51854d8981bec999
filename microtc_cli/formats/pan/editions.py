"""What each edition of PAN's task has in its truth, and wants in an answer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from microtc_cli.errors import UsageError


@dataclass(frozen=True)
class Trait:
    name: str
    attribute: str
    labels: tuple[str, ...] = ()  # as an answer spells them; none: any label will do
    nearest: Mapping[str, str] = field(default_factory=dict)  # for another edition's labels

    def spell(self, label: str) -> str | None:
        """The label as an answer has it, or None if this trait has no such label."""
        if not self.labels:
            return label
        plain = _SYNONYMS.get(label.casefold(), label.casefold())
        return next((known for known in self.labels if known.casefold() == plain), None)


@dataclass(frozen=True)
class Edition:
    name: str
    traits: tuple[Trait, ...]  # the truth's columns after the id
    flat: bool = False  # answers lie directly in the output folder
    genre: str | None = None  # the `type` of an answer whose input has none
    numeric: int = 0  # further columns, which are not predicted

    @classmethod
    def custom(cls, columns: Sequence[str]) -> Self:
        names = [name.strip().lower() for name in columns]
        for name in names:
            if not re.fullmatch(r"(?!xml)[a-z][a-z0-9_-]*", name) or name in _RESERVED or names.count(name) > 1:
                raise UsageError(
                    f"--columns cannot have {name!r}. Name the columns after the id, each once, in ASCII letters, "
                    f"digits, _ and -. Not allowed: {', '.join(_RESERVED)}."
                )
        return cls(CUSTOM, tuple(Trait(name, name) for name in names))

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Self:
        traits = tuple(Trait(**{**trait, "labels": tuple(trait["labels"])}) for trait in plain["traits"])
        return cls(**{**plain, "traits": traits})

    def plain(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def title(self) -> str:
        if self.name == CUSTOM:
            return "own columns"
        alike = [name for name, other in EDITIONS.items() if other.traits == self.traits]
        return "PAN " + "/".join(alike)


CUSTOM = "custom"
NO_AGE = "xx-xx"
BOT = "bot"

_RESERVED = ("id", "lang", "joint", "ranking")
_SYNONYMS = {"m": "male", "f": "female", "65+": "65-xx", "50+": "50-xx"}

_SEXES = ("female", "male")
_GENDER = Trait("gender", "gender", _SEXES)
_AGE = Trait("age", "age_group", ("18-24", "25-34", "35-49", "50-64", "65-xx"), {"50-XX": "50-64"})
_AGE_2015 = Trait("age", "age_group", ("18-24", "25-34", "35-49", "50-XX"), {"50-64": "50-XX", "65-xx": "50-XX"})

# Where the labels fit several editions equally well, the first is taken.
EDITIONS = {
    edition.name: edition
    for edition in [
        Edition("2014", (_GENDER, _AGE), flat=True, genre="twitter"),
        Edition("2015", (_GENDER, _AGE_2015), flat=True, genre="twitter", numeric=5),
        Edition("2016", (_GENDER, _AGE), flat=True, genre="twitter"),
        Edition("2017", (_GENDER, Trait("variety", "variety"))),
        Edition("2018", (Trait("gender", "gender_txt", _SEXES),)),
        Edition("2019", (Trait("type", "type", (BOT, "human")), Trait("gender", "gender", (BOT, *_SEXES)))),
        Edition("2020", (Trait("type", "type", ("0", "1")),)),
        Edition("2021", (Trait("type", "type", ("0", "1")),)),
        Edition("2022", (Trait("type", "type", ("I", "NI")),)),
    ]
}

TRAITS = [trait for edition in EDITIONS.values() for trait in edition.traits]


def recognise(rows: Sequence[Sequence[str]]) -> Edition | None:
    """The edition that these rows of labels fit best. A few typos do not hide it."""
    width = len(rows[0])

    def fit(trait: Trait, column: int) -> float:
        if not trait.labels:
            return 0.5
        return sum(trait.spell(row[column]) is not None or row[column].lower() == NO_AGE for row in rows) / len(rows)

    fits = {
        name: [fit(trait, column) for column, trait in enumerate(edition.traits)]
        for name, edition in EDITIONS.items()
        if width - len(edition.traits) in (0, edition.numeric)
    }
    best = max((name for name in fits if min(fits[name]) >= 0.5), key=lambda name: sum(fits[name]), default=None)
    return EDITIONS[best] if best else None

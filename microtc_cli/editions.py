"""What each edition of PAN's task has in its truth, and wants in an answer."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from microtc_cli.errors import UsageError

CUSTOM = "custom"
NO_AGE = "xx-xx"
BOT = "bot"

_SYNONYMS = {"m": "male", "f": "female", "65+": "65-xx", "50+": "50-xx"}
_RESERVED = ("id", "lang", "posts", "joint", "ranking", "rmse")
_AGE_RANGE = re.compile(r"[<>]?\d\d? ?(?:[-–_] ?(?:\d+|xx)|to \d+|\+|s)?", re.IGNORECASE)


def is_trait_name(name: str) -> bool:
    return bool(name) and name not in _RESERVED and not name.endswith("_probability")


def plain_label(label: str) -> str:
    """One form for the usual spellings of a class."""
    return _SYNONYMS.get(label.casefold(), label.casefold())


@dataclass(frozen=True)
class Trait:
    name: str
    attribute: str  # its name in an XML answer
    labels: tuple[str, ...] = ()  # as an answer spells them; none: any label will do
    nearest: dict[str, str] = field(default_factory=dict)  # for another edition's labels
    numeric: bool = False
    limit: float | None = None  # a number lies this near to 0, and a missing one counts as 0

    def spell(self, label: str) -> str | None:
        """The label as an answer has it, or None if this trait has no such label."""
        if not self.labels:
            return label
        return next(
            (known for known in self.labels if known.casefold() == plain_label(label)), None
        )

    def answer(self, learned: str) -> str | None:
        """The label for a class that a model learned, perhaps from another edition."""
        return self.spell(self.nearest.get(learned, learned))


class Ranking(NamedTuple):
    """How one figure is made of a run's scores. Each measure is first averaged over the languages that have it."""

    name: str
    traits: bool = True  # whether each trait's accuracy counts
    joint: bool = (
        False  # whether the joint accuracy does; alone, a language's only trait stands in for it
    )
    rmse: bool = False  # whether half of the figure is 1 less the mean RMSE


OWN_RANKING = Ranking("mean accuracy")


@dataclass(frozen=True)
class Edition:
    name: str
    traits: tuple[Trait, ...]  # the truth's columns after the id
    flat: bool = False  # the answers for one language lie directly in the output folder
    genre: str | None = None  # the `type` of an answer whose input has none
    ranking: Ranking = OWN_RANKING

    @classmethod
    def custom(cls, names: Sequence[str], source: str = "--columns cannot have") -> Self:
        for name in names:
            if not is_trait_name(name) or list(names).count(name) > 1:
                raise UsageError(
                    f"{source} {name!r}. Give each trait a name of its own, and none of {', '.join(_RESERVED)}."
                )
        return cls(
            CUSTOM,
            tuple(Trait(name, re.sub(r"\W(?<!-)|^(?=[-\d]|xml)", "_", name)) for name in names),
        )

    def with_numbers(self, names: Collection[str]) -> Self:
        traits = (
            replace(one, labels=(), numeric=True) if one.name in names else one
            for one in self.traits
        )
        return replace(self, traits=tuple(traits))

    @property
    def names(self) -> list[str]:
        return [trait.name for trait in self.traits]

    @property
    def numeric(self) -> list[str]:
        return [trait.name for trait in self.traits if trait.numeric]

    @property
    def widths(self) -> set[int]:
        """How many labels a truth row may have: copies of PAN 2015 often lack its numbers."""
        return {len(self.traits), len(self.traits) - len(self.numeric)}

    @property
    def title(self) -> str:
        if self.name == CUSTOM:
            return "own columns"
        alike = [name for name, other in EDITIONS.items() if other.traits == self.traits]
        return "PAN " + "/".join(sorted(alike) or [self.name])


_SEXES = ("female", "male")
_GENDER = Trait("gender", "gender", _SEXES)
_AGE = Trait("age", "age_group", ("18-24", "25-34", "35-49", "50-64", "65-xx"), {"50-XX": "50-64"})
_AGE_2013 = Trait("age", "age_group", ("10s", "20s", "30s"))
_AGE_2015 = Trait(
    "age", "age_group", ("18-24", "25-34", "35-49", "50-XX"), {"50-64": "50-XX", "65-xx": "50-XX"}
)
_PERSONALITY = tuple(
    Trait(name, name, numeric=True, limit=0.5)
    for name in ("extroverted", "stable", "agreeable", "conscientious", "open")
)

_PAN_2016 = Ranking("PAN 2016", joint=True)
_TYPE_2019 = Trait("type", "type", (BOT, "human")), Trait("gender", "gender", (BOT, *_SEXES))

# Where the labels fit several editions equally well, the first is taken.
EDITIONS = {
    edition.name: edition
    for edition in [
        Edition("2016", (_GENDER, _AGE), True, "twitter", _PAN_2016),
        Edition(
            "2015",
            (_GENDER, _AGE_2015, *_PERSONALITY),
            True,
            "twitter",
            Ranking("PAN 2015", False, True, rmse=True),
        ),
        Edition(
            "2014", (_GENDER, _AGE), True, "twitter", Ranking("PAN 2014", traits=False, joint=True)
        ),
        Edition(
            "2013",
            (_GENDER, _AGE_2013),
            True,
            ranking=Ranking("PAN 2013", traits=False, joint=True),
        ),
        Edition("2017", (_GENDER, Trait("variety", "variety")), ranking=_PAN_2016),
        Edition("2018", (Trait("gender", "gender_txt", _SEXES),), ranking=Ranking("PAN 2018")),
        Edition("2019", _TYPE_2019, ranking=Ranking("PAN 2019")),
        Edition("2020", (Trait("type", "type", ("0", "1")),), ranking=Ranking("PAN 2020")),
        Edition("2021", (Trait("type", "type", ("0", "1")),), ranking=Ranking("PAN 2021")),
        Edition("2022", (Trait("type", "type", ("I", "NI")),), ranking=Ranking("PAN 2022")),
    ]
}

TRAITS = [trait for edition in EDITIONS.values() for trait in edition.traits]


def by_heading(traits: Iterable[Trait]) -> dict[str, Trait]:
    """Each under its name, and its attribute's."""
    return {name: trait for trait in traits for name in (trait.attribute, trait.name)}


TRAIT_NAMES = set(by_heading(TRAITS))


def _fit(trait: Trait, column: Sequence[str]) -> float:
    labels = [label for label in column if label] or [NO_AGE]
    if trait.numeric:
        return 1
    if not trait.labels:  # any label may be a variety, but an age is none
        return 0.5 * (sum(bool(_AGE_RANGE.fullmatch(label)) for label in labels) < len(labels) / 2)
    return sum(trait.spell(label) is not None or label.lower() == NO_AGE for label in labels) / len(
        labels
    )


def _columns(edition: Edition, names: Sequence[str], width: int) -> Sequence[Trait]:
    """The edition's trait for each of the truth's columns, or none if the header or the width disagrees."""
    if width not in edition.widths:
        return []
    traits = edition.traits[:width]
    by_name = by_heading(traits)
    named = [by_name[name] for name in names if name in by_name]
    return traits if not names else named if len({trait.name for trait in named}) == width else []


def recognise(columns: Sequence[Sequence[str]], names: Sequence[str] = ()) -> Edition | None:
    """The edition that these labels, and their header, fit best. Without a header a few typos do not hide it."""
    fits, least = {}, {}
    for name, edition in EDITIONS.items():
        if traits := _columns(edition, names, len(columns)):
            fits[name] = list(map(_fit, traits, columns))
            least[name] = [1 if names and trait.labels else 0.5 for trait in traits]
    possible = (
        name
        for name in fits
        if all(fit >= bar for fit, bar in zip(fits[name], least[name], strict=True))
    )
    best = max(possible, key=lambda name: sum(fits[name]), default=None)
    return EDITIONS[best] if best else None

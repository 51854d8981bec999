"""What each edition of PAN's task has in its truth, and wants in an answer.

An edition is one year of the shared task. To add one, add it to `_PAN_EDITIONS`. Labels that are
not PAN's get a custom edition, whose traits take any label.

Model files store the fields of `Edition`, `Trait` and `Ranking` under their names.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from microtc_cli.errors import Message, Option, UsageError

CUSTOM = "custom"  # the name of every edition that is not PAN's
CUSTOM_TITLE = "own columns"  # what JSON output calls that edition
NO_AGE = "xx-xx"  # what a truth file has for an author whose age is not known
BOT = "bot"  # in PAN 2019, both a type and a gender

_SYNONYMS = {"m": "male", "f": "female", "65+": "65-xx", "50+": "50-xx"}

# Runs and reports use these names for other columns and measures.
_RESERVED_NAMES = ("id", "lang", "posts", "joint", "ranking", "rmse")
_RESERVED_SUFFIX = "_probability"
_COLUMNS_CANNOT_HAVE = Message(Option("columns"), " cannot have")

# Where a trait's name needs an underscore, to be the name of an XML attribute.
_NEEDS_UNDERSCORE = re.compile(
    r"""
      [^\w-]                # in place of a character that XML does not allow
    | ^ (?= [-\d] | xml )   # before a start that XML does not allow, or reserves
    """,
    re.VERBOSE,
)

_AGE_LABEL = re.compile(
    r"""
    [<>]? \d\d? [ ]?                    # 25 or <18, and then perhaps
    (?:
        [-–_] [ ]? (?: \d+ | xx )       # 25-34 or 65-xx
      | to [ ] \d+                      # 25 to 34
      | \+                              # 65+
      | s                               # 20s
    )?
    """,
    re.IGNORECASE | re.VERBOSE,
)

# A column's fit to a trait runs from 0 to 1. At half, a few typos do not hide an edition.
_PASSING_FIT = 0.5
_PERFECT_FIT = 1.0


def is_trait_name(name: str) -> bool:
    """Tell whether a trait may have this name."""
    if not name or name in _RESERVED_NAMES:
        return False
    return not name.endswith(_RESERVED_SUFFIX)


def plain_label(label: str) -> str:
    """Reduce the usual spellings of a class to one: `M` and `MALE` both give `male`."""
    folded = label.casefold()
    return _SYNONYMS.get(folded, folded)


@dataclass(frozen=True)
class Trait:
    """Something to predict about an author, such as gender.

    Attributes:
        name: Its name in tables, configs and reports.
        attribute: Its name in an XML answer.
        labels: Its classes, as an answer spells them. If there are none, any label will do.
        nearest: For a class of another edition, the class that stands for it in this one.
        numeric: Whether it is a number, and not a class.
        limit: If given, a number lies within this distance of 0, and a missing one counts as 0.
        multi_label: Whether an author has any number of its labels, and not exactly one.
    """

    name: str
    attribute: str
    labels: tuple[str, ...] = ()
    nearest: dict[str, str] = field(default_factory=dict)
    numeric: bool = False
    limit: float | None = None
    multi_label: bool = False

    def spell(self, label: str) -> str | None:
        """Return a label as an answer spells it, or None if this trait has no such class."""
        if not self.labels:
            return label
        plain = plain_label(label)
        for spelling in self.labels:
            if spelling.casefold() == plain:
                return spelling
        return None

    def answer(self, learned: str) -> str | None:
        """Return the label for a class that a model learned, perhaps from another edition."""
        return self.spell(self.nearest.get(learned, learned))


class RankingFormula(NamedTuple):
    """How one figure is made of a run's scores.

    Each measure is first averaged over the languages that have it.

    Attributes:
        name: What reports call the figure.
        traits: Whether each trait's accuracy counts.
        joint: Whether the joint accuracy counts. Where it counts alone, and a language has only
            one trait, that trait's accuracy stands in for it.
        rmse: Whether half of the figure is 1 minus the mean RMSE.
    """

    name: str
    traits: bool = True
    joint: bool = False
    rmse: bool = False


_MEAN_ACCURACY = RankingFormula("mean accuracy")


@dataclass(frozen=True)
class Edition:
    """The traits of a corpus, and the form of its answers.

    Attributes:
        name: The year, or `CUSTOM`.
        traits: The truth's columns after the id, in their order.
        flat: Whether the answers for a single language lie directly in the output folder.
        genre: The `type` of an answer whose input has none. None if answers state no genre.
        ranking: The figure by which runs are ranked.
    """

    name: str
    traits: tuple[Trait, ...]
    flat: bool = False
    genre: str | None = None
    ranking: RankingFormula = _MEAN_ACCURACY

    @classmethod
    def custom(cls, names: Sequence[str], source: str = _COLUMNS_CANNOT_HAVE) -> Self:
        """Make an edition of the user's own traits.

        Args:
            names: The names of the traits.
            source: The words before a bad name in the error. They say where it came from.

        Raises:
            UsageError: If a name is empty, reserved or repeated.
        """
        traits = []
        for name in names:
            if not is_trait_name(name) or list(names).count(name) > 1:
                reserved = ", ".join(_RESERVED_NAMES)
                raise UsageError(
                    source, f" {name!r}. Give each trait a name of its own, and none of {reserved}."
                )
            traits.append(Trait(name, attribute=_NEEDS_UNDERSCORE.sub("_", name)))
        return cls(CUSTOM, tuple(traits))

    def with_numbers(self, names: Collection[str]) -> Self:
        """Return a copy in which the named traits are numeric."""
        return self._with_changed(names, lambda trait: replace(trait, labels=(), numeric=True))

    def with_label_sets(self, names: Collection[str]) -> Self:
        """Return a copy in which the named traits are multi-label."""
        return self._with_changed(names, lambda trait: replace(trait, labels=(), multi_label=True))

    def _with_changed(self, names: Collection[str], change: Callable[[Trait], Trait]) -> Self:
        """Return a copy in which a change has been made to each of the named traits."""
        traits = [change(trait) if trait.name in names else trait for trait in self.traits]
        return replace(self, traits=tuple(traits))

    @property
    def multi_label(self) -> list[str]:
        """The names of the multi-label traits."""
        return [trait.name for trait in self.traits if trait.multi_label]

    @property
    def names(self) -> list[str]:
        """The names of all traits."""
        return [trait.name for trait in self.traits]

    @property
    def numeric(self) -> list[str]:
        """The names of the numeric traits."""
        return [trait.name for trait in self.traits if trait.numeric]

    @property
    def widths(self) -> set[int]:
        """How many labels a truth row may have. Copies of PAN 2015 often lack its numbers."""
        n_traits = len(self.traits)
        return {n_traits, n_traits - len(self.numeric)}

    @property
    def title(self) -> str:
        """The name for messages. It lists all years with these traits, as in `PAN 2014/2016`."""
        if self.name == CUSTOM:
            return CUSTOM_TITLE
        years = [year for year, edition in EDITIONS.items() if edition.traits == self.traits]
        return "PAN " + "/".join(sorted(years) or [self.name])


_GENDERS = ("female", "male")
_GENDER = Trait("gender", attribute="gender", labels=_GENDERS)
_AGE_2013 = Trait("age", attribute="age_group", labels=("10s", "20s", "30s"))
_AGE_2014 = Trait(
    "age",
    attribute="age_group",
    labels=("18-24", "25-34", "35-49", "50-64", "65-xx"),
    nearest={"50-XX": "50-64"},
)
_AGE_2015 = Trait(
    "age",
    attribute="age_group",
    labels=("18-24", "25-34", "35-49", "50-XX"),
    nearest={"50-64": "50-XX", "65-xx": "50-XX"},
)
_PERSONALITY = tuple(
    Trait(name, attribute=name, numeric=True, limit=0.5)
    for name in ("extroverted", "stable", "agreeable", "conscientious", "open")
)
_RANKING_2016 = RankingFormula("PAN 2016", joint=True)

# Where the labels fit several editions equally well, the first is taken.
_PAN_EDITIONS = [
    Edition(
        "2016",
        traits=(_GENDER, _AGE_2014),
        flat=True,
        genre="twitter",
        ranking=_RANKING_2016,
    ),
    Edition(
        "2015",
        traits=(_GENDER, _AGE_2015, *_PERSONALITY),
        flat=True,
        genre="twitter",
        ranking=RankingFormula("PAN 2015", traits=False, joint=True, rmse=True),
    ),
    Edition(
        "2014",
        traits=(_GENDER, _AGE_2014),
        flat=True,
        genre="twitter",
        ranking=RankingFormula("PAN 2014", traits=False, joint=True),
    ),
    Edition(
        "2013",
        traits=(_GENDER, _AGE_2013),
        flat=True,
        ranking=RankingFormula("PAN 2013", traits=False, joint=True),
    ),
    Edition(
        "2017",
        traits=(_GENDER, Trait("variety", attribute="variety")),
        ranking=_RANKING_2016,
    ),
    Edition(
        "2018",
        traits=(Trait("gender", attribute="gender_txt", labels=_GENDERS),),
        ranking=RankingFormula("PAN 2018"),
    ),
    Edition(
        "2019",
        traits=(
            Trait("type", attribute="type", labels=(BOT, "human")),
            Trait("gender", attribute="gender", labels=(BOT, *_GENDERS)),
        ),
        ranking=RankingFormula("PAN 2019"),
    ),
    Edition(
        "2020",  # whether the author spreads fake news
        traits=(Trait("type", attribute="type", labels=("0", "1")),),
        ranking=RankingFormula("PAN 2020"),
    ),
    Edition(
        "2021",  # whether the author spreads hate speech
        traits=(Trait("type", attribute="type", labels=("0", "1")),),
        ranking=RankingFormula("PAN 2021"),
    ),
    Edition(
        "2022",  # ironic, or not ironic
        traits=(Trait("type", attribute="type", labels=("I", "NI")),),
        ranking=RankingFormula("PAN 2022"),
    ),
]

EDITIONS = {edition.name: edition for edition in _PAN_EDITIONS}
TRAITS = [trait for edition in _PAN_EDITIONS for trait in edition.traits]


def by_heading(traits: Iterable[Trait]) -> dict[str, Trait]:
    """Index traits by the headings that their columns may have: their names and attributes."""
    trait_by_heading = {}
    for trait in traits:
        trait_by_heading[trait.attribute] = trait
        trait_by_heading[trait.name] = trait
    return trait_by_heading


TRAIT_NAMES = set(by_heading(TRAITS))


def recognise(columns: Sequence[Sequence[str]], names: Sequence[str] = ()) -> Edition | None:
    """Find the edition of PAN that a truth fits best.

    Args:
        columns: The labels of each column after the id.
        names: The headings of these columns, if the truth has a header.

    Returns:
        The edition, or None if the labels are not PAN's.
    """
    best_edition = None
    best_fit = 0.0
    for edition in _PAN_EDITIONS:
        fit = _edition_fit(edition, columns, names)
        if fit > best_fit:
            best_edition = edition
            best_fit = fit
    return best_edition


def _edition_fit(edition: Edition, columns: Sequence[Sequence[str]], names: Sequence[str]) -> float:
    """Sum the fits of the columns to an edition's traits. Return 0 if any column does not fit."""
    traits = _traits_of_columns(edition, names, len(columns))
    if traits is None:
        return 0.0
    fits = []
    for trait, column in zip(traits, columns, strict=True):
        fit = _column_fit(trait, column)
        # A truth with a header may be the user's own. There an unknown label is a further class,
        # and not a typo.
        required_fit = _PERFECT_FIT if names and trait.labels else _PASSING_FIT
        if fit < required_fit:
            return 0.0
        fits.append(fit)
    return sum(fits)


def _traits_of_columns(
    edition: Edition, names: Sequence[str], n_columns: int
) -> Sequence[Trait] | None:
    """Return an edition's trait for each column, or None if the header or the width disagrees."""
    if n_columns not in edition.widths:
        return None
    traits = edition.traits[:n_columns]
    if not names:
        return traits
    trait_by_heading = by_heading(traits)
    named_traits = [trait_by_heading[name] for name in names if name in trait_by_heading]
    n_distinct = len({trait.name for trait in named_traits})
    return named_traits if n_distinct == n_columns else None


def _column_fit(trait: Trait, column: Sequence[str]) -> float:
    """Measure from 0 to 1 how well a column's labels suit a trait. Empty cells do not count."""
    if trait.numeric:
        return _PERFECT_FIT
    labels = [label for label in column if label] or [NO_AGE]
    if not trait.labels:
        # Any label but an age may be a variety. It only passes, so that known classes win.
        return 0.0 if _are_mostly_ages(labels) else _PASSING_FIT
    n_known = sum(trait.spell(label) is not None or label.lower() == NO_AGE for label in labels)
    return n_known / len(labels)


def _are_mostly_ages(labels: Sequence[str]) -> bool:
    """Tell whether at least half of the labels are ages or ranges of ages."""
    n_ages = sum(bool(_AGE_LABEL.fullmatch(label)) for label in labels)
    return n_ages >= len(labels) / 2

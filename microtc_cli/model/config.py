"""The settings of one classifier."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple, Self

from microtc_cli.errors import DataError
from microtc_cli.features.encoder import EncoderSpec
from microtc_cli.features.specs import FeatureSpec
from microtc_cli.features.terms import TermSpec
from microtc_cli.features.weighting import Scheme, Weighting
from microtc_cli.model.members import Learner, Recipe, TermRecipe
from microtc_cli.model.ridge import VectorRecipe
from microtc_cli.text.normalise import Handling, Normalisation
from microtc_cli.text.tokens import Tokenizer


class Prior(StrEnum):
    TRAINING = "training"
    EQUAL = "equal"


_PRESENCE = Weighting(
    Scheme.ENTROPY, 0
)  # of which only the local value counts: 1 wherever a term is used
KINDS = {  # with the cost
    "svm": (Learner.SVM, Weighting(Scheme.IDF), 3.0),
    "soft": (Learner.SVM, Weighting(Scheme.IDF), 0.1),
    "freq": (Learner.SVM, Weighting(Scheme.FREQ), 10.0),
    "tfidf": (Learner.SVM, Weighting(Scheme.TFIDF), 3.0),
    "blend": (Learner.SVM, Weighting(Scheme.BLEND, 2), 3.0),
    "entropy": (Learner.SVM, Weighting(Scheme.ENTROPY, 3), 3.0),
    "bayes": (Learner.BAYES, _PRESENCE, 0.0),
    "votes": (Learner.VOTES, _PRESENCE, 0.0),
}


class Seat(NamedTuple):
    """A member of the committee, as a config names it."""

    kind: str
    tokenizer: Tokenizer

    def __str__(self) -> str:
        return f"{self.kind} {self.tokenizer}"


def _committee(value: Any) -> tuple[Seat, ...]:
    if not isinstance(value, list):
        raise ValueError
    seats = {Seat(kind, Tokenizer.parse(name)) for kind, name in map(str.split, value)}
    return tuple(sorted(seats, key=lambda seat: (list(KINDS).index(seat.kind), seat.tokenizer)))


def _switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError
    return value


def _tokenizers(value: Any) -> tuple[Tokenizer, ...]:
    if not isinstance(value, list) or not value:
        raise ValueError
    return tuple(sorted({Tokenizer.parse(name) for name in value}))


def _whole(value: Any) -> int:
    if type(value) is not int or value < 1:
        raise ValueError
    return value


def _min_authors(value: Any) -> float:
    return value if type(value) is float and 0 < value < 1 else _whole(value)


def _cost(value: Any) -> float:
    if type(value) not in (int, float) or not 1e-12 <= value <= 1e12:
        raise ValueError
    return float(value)


_TEXT_KEYS = Normalisation._fields
KEYS: dict[str, tuple[Callable[[Any], Any], str]] = {
    **{
        key: (_switch, "true or false, without quotes")
        if isinstance(default, bool)
        else (Handling, '"keep", "group" or "remove"')
        for key, default in Normalisation()._asdict().items()
    },
    "tokenizers": (
        _tokenizers,
        'a list of wordN, charQ or skipN-G, such as ["word1", "char4", "skip2-1"]',
    ),
    "weighting": (
        Weighting.parse,
        '"freq", "tfidf", "idf", "entropy+B" or "blend+B", such as "entropy+10"',
    ),
    "min_authors": (
        _min_authors,
        "a whole number, 1 or more, or a share such as 0.25, without quotes",
    ),
    "cost": (_cost, "a number above 0, from 1e-12 to 1e12, without quotes"),
    "committee": (
        _committee,
        f'a list such as ["svm word1", "bayes char4"], of the kinds {", ".join(KINDS)}',
    ),
    "calibrate": (_switch, "true or false, without quotes"),
    "prior": (Prior, '"training" or "equal"'),
    "encoder": (
        str.strip,
        "the name of a model on the Hugging Face hub, or of a folder, in quotes",
    ),
    "encoder_limit": (_whole, "a whole number of characters, without quotes"),
}

# The SVM's own answer, as in the paper. It is what a model or a journal from before these keys means.
PLAIN = {"committee": [], "calibrate": False, "prior": "training"}
NOT_OF_THE_LEAD = {*PLAIN, "encoder", "encoder_limit"}


def parse_value(key: str, value: Any, where: object) -> Any:
    if key not in KEYS:
        raise DataError(f"{where}: unknown key {key!r}. The keys are {', '.join(KEYS)}.")
    parse, valid = KEYS[key]
    try:
        return parse(value)
    except (ValueError, TypeError):
        raise DataError(f"{where}: {key} cannot be {value!r}. Use {valid}.") from None


@dataclass(frozen=True)
class Config:
    """The field defaults are the default recipe."""

    text: Normalisation = field(default_factory=Normalisation)
    tokenizers: tuple[Tokenizer, ...] = _tokenizers(["word1", "word2", "char4"])
    weighting: Weighting = field(default=Weighting(Scheme.BLEND, 2))
    min_authors: float = 2  # or below 1, a share of the training authors
    cost: float = 3.0
    committee: tuple[Seat, ...] = _committee(
        [
            "svm word1",
            "svm word2",
            "svm char2",
            "svm char3",
            "bayes word1",
            "bayes word2",
            "bayes char4",
            "votes word1",
        ]
    )
    calibrate: bool = True
    prior: Prior = Prior.TRAINING
    encoder: str = ""
    encoder_limit: int = 3000  # characters of each author

    def source(self, tokenizer: Tokenizer) -> TermSpec:
        return TermSpec(self.text, tokenizer, int(self.min_authors) or 2)

    @property
    def words(self) -> TermSpec:
        """What a model's profile counts."""
        return self.source(Tokenizer.parse("word1"))

    @property
    def lead(self) -> TermRecipe:
        sources = tuple(map(self.source, self.tokenizers))
        return TermRecipe(
            sources, Learner.SVM, self.weighting, self.min_authors, self.cost, is_lead=True
        )

    @property
    def recipes(self) -> list[Recipe]:
        """Of the lead, and of each member."""
        recipes: list[Recipe] = [self.lead]
        for kind, tokenizer in self.committee:
            (learner, weighting, cost), least = (
                KINDS[kind],
                2 if self.min_authors == 1 else self.min_authors,
            )
            recipes.append(TermRecipe((self.source(tokenizer),), learner, weighting, least, cost))
        return recipes + [
            VectorRecipe((EncoderSpec(self.encoder, self.encoder_limit, self.text),))
        ] * bool(self.encoder)

    @property
    def trust(self) -> list[float]:
        """What the lead and each member weigh, before a head has seen any scores."""
        members = [float(KINDS[seat.kind][0] == Learner.SVM) for seat in self.committee]
        return [2.5, *members, 4.0] if self.encoder else [2.5, *members]

    @property
    def sources(self) -> list[FeatureSpec]:
        return list(dict.fromkeys(source for recipe in self.recipes for source in recipe.sources))

    @property
    def all_sources(self) -> list[FeatureSpec]:
        """With the words of the profile."""
        return [*self.sources, self.words] if self.calibrate else self.sources

    @property
    def plain(self) -> Self:
        """The lead alone, with its own answers."""
        return replace(self, encoder="", encoder_limit=Config.encoder_limit).updated(PLAIN, "")

    def with_lead(self, other: Self) -> Self:
        return replace(other, **{key: getattr(self, key) for key in NOT_OF_THE_LEAD})

    def get(self, key: str) -> Any:
        return getattr(self.text if key in _TEXT_KEYS else self, key)

    def with_value(self, key: str, value: Any) -> Self:
        if key in _TEXT_KEYS:
            return replace(self, text=self.text._replace(**{key: value}))
        return replace(self, **{key: value})

    def updated(self, table: Mapping[str, Any], where: object) -> Self:
        """This config with the keys of a TOML or JSON table, checked.

        A table that says how the lead counts or weighs, or that wants no head, means just that classifier.
        """
        config = self
        for key, value in table.items():
            config = config.with_value(key, parse_value(key, value, where))
        if "committee" not in table and (
            "tokenizers" in table or "weighting" in table or not config.calibrate
        ):
            config = replace(config, committee=())
        if not config.calibrate and (config.committee or config.prior != Prior.TRAINING):
            raise DataError(
                f"{where}: a committee and a prior both need calibrate = true. Change one of them."
            )
        return config

    def table(self) -> dict[str, Any]:
        """Every key that applies, as plain data."""

        def plain(value: Any) -> Any:
            if isinstance(value, tuple):
                return list(map(str, value))
            return str(value) if isinstance(value, StrEnum | Weighting) else value

        return {
            key: plain(self.get(key))
            for key in KEYS
            if self.encoder or not key.startswith("encoder")
        }

    def changes(self, before: "Config") -> list[str]:
        """The keys in which this differs, as TOML."""
        own = {"encoder": "", "encoder_limit": self.encoder_limit} | self.table()
        return [
            f"{key} = {json.dumps(own[key])}" for key in KEYS if self.get(key) != before.get(key)
        ]


def for_numbers(table: Mapping[str, Any], where: object) -> Config:
    """A numeric trait's config: ridge regression, with a default of its own. Keys that need classes do not apply."""
    recipe = {
        "tokenizers": ["word1", "word2", "char2", "char3", "char4"],
        "weighting": "idf",
        "cost": 10,
    }
    config = Config().updated({**recipe, **table, **PLAIN}, where)
    return (
        config
        if config.weighting.smoothing is None
        else replace(config, weighting=Weighting(Scheme.IDF))
    )

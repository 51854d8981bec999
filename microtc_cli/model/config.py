"""The settings of one classifier."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from microtc_cli.errors import DataError
from microtc_cli.features.vocabulary import Source
from microtc_cli.features.weighting import Scheme, Weighting
from microtc_cli.model.members import Recipe
from microtc_cli.text.normalise import Handling, Normalisation
from microtc_cli.text.tokens import Tokenizer


def _switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError
    return value


def _tokenizers(value: Any) -> tuple[Tokenizer, ...]:
    if not isinstance(value, list) or not value:
        raise ValueError
    return tuple(sorted({Tokenizer.parse(name) for name in value}))


def _min_authors(value: Any) -> int:
    if type(value) is not int or value < 1:
        raise ValueError
    return value


def _cost(value: Any) -> float:
    if type(value) not in (int, float) or not 0 < value < math.inf:
        raise ValueError
    return float(value)


_TEXT_KEYS = [option.name for option in fields(Normalisation)]
KEYS: dict[str, tuple[Callable[[Any], Any], str]] = {
    **{
        key: (_switch, "true or false, without quotes")
        if isinstance(default, bool)
        else (Handling, '"keep", "group" or "remove"')
        for key, default in asdict(Normalisation()).items()
    },
    "tokenizers": (_tokenizers, 'a list of wordN, charQ or skipN-G, such as ["word1", "char4", "skip2-1"]'),
    "weighting": (Weighting.parse, '"freq", "tfidf", "entropy+B" or "blend+B", such as "entropy+10"'),
    "min_authors": (_min_authors, "a whole number, 1 or more, without quotes"),
    "cost": (_cost, "a number above 0, without quotes"),
}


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
    min_authors: int = 2
    cost: float = 3.0

    @property
    def lead(self) -> Recipe:
        sources = tuple(Source(self.text, tokenizer, self.min_authors) for tokenizer in self.tokenizers)
        return Recipe(sources, self.weighting, self.cost)

    def get(self, key: str) -> Any:
        return getattr(self.text if key in _TEXT_KEYS else self, key)

    def with_value(self, key: str, value: Any) -> Self:
        if key in _TEXT_KEYS:
            return replace(self, text=replace(self.text, **{key: value}))
        return replace(self, **{key: value})

    def updated(self, table: Mapping[str, Any], where: object) -> Self:
        """This config with the keys of a TOML or JSON table, checked."""
        config = self
        for key, value in table.items():
            config = config.with_value(key, parse_value(key, value, where))
        return config

    def table(self) -> dict[str, Any]:
        """Every key, as plain data."""
        plain = {key: str(value) if isinstance(value := self.get(key), Handling | Weighting) else value for key in KEYS}
        return plain | {"tokenizers": [str(tokenizer) for tokenizer in self.tokenizers]}

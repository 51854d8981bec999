"""The configs that a search may try."""

import math
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from microtc_cli.errors import DataError
from microtc_cli.model.config import KEYS, Config, parse_value
from microtc_cli.text.tokens import Tokenizer


@dataclass(frozen=True)
class Space:
    choices: Mapping[str, tuple[Any, ...]]  # has "tokenizers" only where the exact sets are named
    pool: tuple[Tokenizer, ...] = ()  # otherwise, any non-empty subset of these

    def updated(self, table: Mapping[str, Any], where: object) -> Self:
        choices, pool = dict(self.choices), self.pool
        for key, given in table.items():
            values = given if isinstance(given, list) else [given]
            if key == "tokenizers" and not any(isinstance(value, list) for value in values):
                pool = parse_value(key, values, where)
                choices.pop(key, None)
                continue
            if key in KEYS and not values:
                raise DataError(f"{where}: {key} is an empty list. Give it at least one value, or leave it out.")
            choices[key] = tuple(dict.fromkeys(parse_value(key, value, where) for value in values or [None]))
            pool = () if key == "tokenizers" else pool
        return replace(self, choices={key: choices[key] for key in KEYS if key in choices}, pool=pool)

    @property
    def size(self) -> int:
        return math.prod(map(len, self.choices.values())) * max((1 << len(self.pool)) - 1, 1)

    def draw(self, generator: random.Random) -> Config:
        config = Config()
        for key, values in self.choices.items():
            config = config.with_value(key, generator.choice(values))
        if not self.pool:
            return config
        subset = generator.randrange(1, 1 << len(self.pool))
        return replace(config, tokenizers=tuple(one for bit, one in enumerate(self.pool) if subset >> bit & 1))

    def neighbours(self, config: Config) -> Iterator[Config]:
        """One setting changed, or one tokenizer added or dropped."""
        for key, values in self.choices.items():
            yield from (config.with_value(key, value) for value in values if value != config.get(key))
        for tokenizer in self.pool:
            if toggled := set(config.tokenizers) ^ {tokenizer}:
                yield replace(config, tokenizers=tuple(sorted(toggled)))

    def nearest(self, config: Config) -> Config:
        """`config`, with the space's first value wherever its own lies outside."""
        for key, values in self.choices.items():
            if config.get(key) not in values:
                config = config.with_value(key, values[0])
        if not self.pool:
            return config
        return replace(config, tokenizers=tuple(one for one in config.tokenizers if one in self.pool) or self.pool)


_PAPER: dict[str, list[Any]] = {
    **{key: ["keep", "group", "remove"] for key in ("hashtags", "numbers", "urls", "users", "emoticons")},
    **{key: [True, False] for key in ("lowercase", "strip_diacritics", "squeeze_repeats", "strip_punctuation")},
    "tokenizers": [
        *(f"word{size}" for size in (1, 2, 3)),
        *(f"char{size}" for size in (1, 3, 5, 7, 9)),
        *("skip2-1", "skip2-2", "skip3-1"),
    ],
    "weighting": ["freq", "tfidf", *(f"entropy+{b}" for b in (0, 3, 10, 30, 100))],
    "min_authors": [1],
    "cost": [1.0],
}

PAPER_SPACE = Space({}).updated(_PAPER, "the paper's space")
DEFAULT_SPACE = PAPER_SPACE.updated(
    {
        "tokenizers": [*_PAPER["tokenizers"], "char2", "char4"],
        "weighting": [*_PAPER["weighting"], "blend+0.5", "blend+2", "blend+10"],
        "min_authors": [1, 2, 3, 5],
        "cost": [0.3, 1.0, 3.0, 10.0],
    },
    "the default space",
)

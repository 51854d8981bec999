"""The configs that a search may try: leads for the paper's strategy, and what may go with them."""

import math
import random
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from microtc_cli.errors import DataError
from microtc_cli.model.config import KEYS, NOT_OF_THE_LEAD, Config, Prior, parse_value

_SETS = ("tokenizers", "committee")  # a flat list is a pool; a list of lists names the exact sets


@dataclass(frozen=True)
class Space:
    choices: Mapping[str, tuple[Any, ...]]
    pools: Mapping[str, tuple[Any, ...]]  # of tokenizers or members, for whichever `choices` lacks
    named: frozenset[str] = frozenset()  # the keys that the last table set

    def updated(self, table: Mapping[str, Any], where: object) -> Self:
        choices, pools = dict(self.choices), dict(self.pools)
        one_svm = table.keys() & {"tokenizers", "weighting"} or table.get("calibrate") in (
            False,
            [False],
        )
        if one_svm and "committee" not in table:
            table = {**table, "committee": []}
        for key, given in table.items():
            values = given if isinstance(given, list) else [given]
            if key in _SETS and not any(isinstance(value, list) for value in values):
                pools[key] = parse_value(key, values, where)
                choices.pop(key, None)
                continue
            if key in KEYS and not values:
                raise DataError(
                    f"{where}: {key} is an empty list. Give it at least one value, or leave it out."
                )
            choices[key] = tuple(
                dict.fromkeys(parse_value(key, value, where) for value in values or [None])
            )
            pools.pop(key, None)
        has_members = pools.get("committee") or any(choices.get("committee", ()))
        if (has_members or choices.get("prior") == (Prior.EQUAL,)) and choices.get("calibrate") == (
            False,
        ):
            raise DataError(
                f"{where}: a committee and a prior need calibrate = true, which --protocol paper never has."
            )
        return type(self)(
            {key: choices[key] for key in KEYS if key in choices}, pools, frozenset(table)
        )

    @property
    def lead_choices(self) -> dict[str, tuple[Any, ...]]:
        return {key: values for key, values in self.choices.items() if key not in NOT_OF_THE_LEAD}

    @property
    def tokenizers(self) -> tuple[Any, ...]:
        return self.pools.get("tokenizers", ())

    @property
    def size(self) -> int:
        """How many leads."""
        return math.prod(map(len, self.lead_choices.values())) * max(
            (1 << len(self.tokenizers)) - 1, 1
        )

    def draw(self, generator: random.Random) -> Config:
        config = Config().plain
        for key, values in self.lead_choices.items():
            config = config.with_value(key, generator.choice(values))
        if not self.tokenizers:
            return config
        subset = generator.randrange(1, 1 << len(self.tokenizers))
        return replace(
            config,
            tokenizers=tuple(one for bit, one in enumerate(self.tokenizers) if subset >> bit & 1),
        )

    def neighbours(self, config: Config) -> Iterator[Config]:
        """One setting of the lead changed, or one tokenizer added or dropped."""
        for key, values in self.lead_choices.items():
            yield from (
                config.with_value(key, value) for value in values if value != config.get(key)
            )
        for tokenizer in self.tokenizers:
            if toggled := set(config.tokenizers) ^ {tokenizer}:
                yield replace(config, tokenizers=tuple(sorted(toggled)))

    def nearest(self, config: Config, keys: Collection[str] = KEYS) -> Config:
        """`config`, with the space's first value wherever one of these keys lies outside."""
        for key, values in self.choices.items():
            if key in keys and config.get(key) not in values:
                config = config.with_value(key, values[0])
        for key, pool in self.pools.items():
            if key in keys:
                config = config.with_value(
                    key, tuple(one for one in config.get(key) if one in pool) or pool
                )
        if config.calibrate:
            return config
        wants_head = ("committee" in keys and config.committee) or (
            "prior" in keys and config.prior != Prior.TRAINING
        )
        return (
            replace(config, calibrate=True)
            if wants_head and True in self.choices["calibrate"]
            else config.plain
        )


_PAPER: dict[str, list[Any]] = {
    **{
        key: ["keep", "group", "remove"]
        for key in ("hashtags", "numbers", "urls", "users", "emoticons")
    },
    **{
        key: [True, False]
        for key in ("lowercase", "strip_diacritics", "squeeze_repeats", "strip_punctuation")
    },
    "tokenizers": [
        *(f"word{size}" for size in (1, 2, 3)),
        *(f"char{size}" for size in (1, 3, 5, 7, 9)),
        *("skip2-1", "skip2-2", "skip3-1"),
    ],
    "weighting": ["freq", "tfidf", *(f"entropy+{b}" for b in (0, 3, 10, 30, 100))],
    "min_authors": [1],
    "cost": [1.0],
    "calibrate": [False],
}
_MEMBERS = {
    "svm": "word1 word2 skip2-1 char1 char2 char3 char4 char5",
    "soft": "word1 word2 char2 char3",
    "freq": "word1 char1 char2",
    "tfidf": "word1 word2 char2 char3",
    "blend": "word1 word2 char2 char3 char5",
    "entropy": "word1 word2 char3 char4 char5",
    "bayes": "word1 word2 skip2-1 char2 char3 char4 char5",
    "votes": "word1 word2 skip2-1 char2 char3 char4 char5",
}

PAPER_SPACE = replace(Space({}, {}).updated(_PAPER, "the paper's space"), named=frozenset())
DEFAULT_SPACE = replace(
    PAPER_SPACE.updated(
        {
            "tokenizers": [*_PAPER["tokenizers"], "char2", "char4"],
            "weighting": [*_PAPER["weighting"], "blend+0.5", "blend+2", "blend+10"],
            "min_authors": [1, 2, 3, 5],
            "cost": [0.3, 1.0, 3.0, 10.0],
            "committee": [
                f"{kind} {name}" for kind, names in _MEMBERS.items() for name in names.split()
            ],
            "calibrate": [True],
            "prior": ["training", "equal"],
        },
        "the default space",
    ),
    named=frozenset(),
)

"""The configs that a search may try: main SVMs, and the committees and priors to go with them."""

import math
import random
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Any, Self

from microtc_cli.errors import DataError, Option
from microtc_cli.features.static_files import WORDLLAMA
from microtc_cli.model.config import KEYS, NOT_OF_THE_MAIN_SVM, Config, Prior, parse_value

# The keys whose value is a set. In a space, a flat list is a pool, of which any subset may be
# tried. A list of lists names the exact sets.
_SET_KEYS = ("tokenizers", "committee")


@dataclass(frozen=True)
class Space:
    """The values that each key of a config may take.

    Attributes:
        choices: For each key, the values to choose one from.
        pools: For each set-valued key that `choices` lacks, the items to choose a subset from.
        named: The keys that the user's space sets. Even the incumbent is held to these.
    """

    choices: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    pools: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    named: frozenset[str] = frozenset()

    def updated(self, table: Mapping[str, Any], where: object) -> Self:
        """Return this space with the keys of a TOML table, checked.

        Args:
            table: For each key, a value or a list of values.
            where: The table's origin, for error messages.
        """
        if "committee" not in table and _describes_one_svm(table):
            table = {**table, "committee": []}

        choices = dict(self.choices)
        pools = dict(self.pools)
        for key, given in table.items():
            values = given if isinstance(given, list) else [given]
            if _is_pool(key, values):
                pools[key] = parse_value(key, values, where)
                choices.pop(key, None)
            else:
                choices[key] = _parse_choices(key, values, where)
                pools.pop(key, None)
        _check_calibrator(choices, pools, where)

        # The order of the keys decides what a seed draws, so it must not depend on the table's.
        ordered_choices = {key: choices[key] for key in KEYS if key in choices}
        return type(self)(ordered_choices, pools, frozenset(table))

    @property
    def main_svm_choices(self) -> dict[str, tuple[Any, ...]]:
        """The choices for those keys that describe the main SVM."""
        return {
            key: values for key, values in self.choices.items() if key not in NOT_OF_THE_MAIN_SVM
        }

    @property
    def tokenizers(self) -> tuple[Any, ...]:
        """The pool of tokenizers. It is empty if the space names the exact sets."""
        return self.pools.get("tokenizers", ())

    def encoders(self) -> tuple[str, ...]:
        """Return the encoders to try: those that the space names, or else the bundled vectors.

        Those are tried only where a committee is chosen, and only if their package is installed.
        """
        if "encoder" in self.choices:
            return self.choices["encoder"]
        return (WORDLLAMA,) if self.members and find_spec(WORDLLAMA) else ()

    @property
    def members(self) -> tuple[Any, ...]:
        """The pool of committee members. It is empty if the space names the exact committees."""
        return self.pools.get("committee", ())

    @property
    def allows_calibrator(self) -> bool:
        """Whether a config may have `calibrate = true`."""
        return True in self.choices["calibrate"]

    @property
    def size(self) -> int:
        """The number of different main SVMs."""
        combinations = math.prod(len(values) for values in self.main_svm_choices.values())
        if not self.tokenizers:
            return combinations
        nonempty_subsets = (1 << len(self.tokenizers)) - 1
        return combinations * nonempty_subsets

    def draw(self, generator: random.Random) -> Config:
        """Draw a main SVM, each with the same chance."""
        config = Config().plain
        for key, values in self.main_svm_choices.items():
            config = config.with_value(key, generator.choice(values))
        if not self.tokenizers:
            return config

        # Each bit of this number says whether one tokenizer is in. Zero would be the empty set.
        bits = generator.randrange(1, 1 << len(self.tokenizers))
        subset = [tokenizer for bit, tokenizer in enumerate(self.tokenizers) if bits & (1 << bit)]
        return replace(config, tokenizers=tuple(subset))

    def neighbours(self, config: Config) -> Iterator[Config]:
        """Yield each main SVM with one setting changed, or one tokenizer added or dropped."""
        for key, values in self.main_svm_choices.items():
            for value in values:
                if value != config.get(key):
                    yield config.with_value(key, value)
        for tokenizer in self.tokenizers:
            toggled = set(config.tokenizers) ^ {tokenizer}
            if toggled:
                yield replace(config, tokenizers=tuple(sorted(toggled)))

    def has_main_svm(self, config: Config) -> bool:
        """Tell whether the config's main SVM lies in this space."""
        return self.nearest(config).plain == config.plain

    def nearest(self, config: Config, keys: Collection[str] = KEYS) -> Config:
        """Move a config into the space, changing only these keys.

        A value that lies outside becomes the space's first. A set loses the items that its pool
        lacks, and becomes the whole pool if none is left.
        """
        for key, values in self.choices.items():
            if key in keys and config.get(key) not in values:
                config = config.with_value(key, values[0])
        for key, pool in self.pools.items():
            if key in keys:
                inside = tuple(item for item in config.get(key) if item in pool)
                config = config.with_value(key, inside or pool)
        if config.calibrate:
            return config

        # A committee and a prior both need a calibrator. Either it is added, or they go.
        has_committee = "committee" in keys and bool(config.committee)
        has_prior = "prior" in keys and config.prior != Prior.TRAINING
        if (has_committee or has_prior) and self.allows_calibrator:
            return replace(config, calibrate=True)
        return config.plain


def _describes_one_svm(table: Mapping[str, Any]) -> bool:
    """Tell whether a table means an SVM without a committee, by the same rule as in a config."""
    if "tokenizers" in table or "weighting" in table:
        return True
    return table.get("calibrate") in (False, [False])


def _is_pool(key: str, values: list[Any]) -> bool:
    """Tell whether these values are the items of a pool, and not alternatives."""
    return key in _SET_KEYS and not any(isinstance(value, list) for value in values)


def _parse_choices(key: str, values: list[Any], where: object) -> tuple[Any, ...]:
    """Check the alternatives for one key, and drop those that are repeated."""
    if not values:
        if key not in KEYS:
            parse_value(key, values, where)  # raises the error that lists the valid keys
        raise DataError(
            f"{where}: {key} is an empty list. Give it at least one value, or leave it out."
        )
    parsed = [parse_value(key, value, where) for value in values]
    return tuple(dict.fromkeys(parsed))


def _check_calibrator(
    choices: Mapping[str, tuple[Any, ...]], pools: Mapping[str, tuple[Any, ...]], where: object
) -> None:
    """Refuse a space that forbids the calibrator, and asks for something that needs it."""
    if choices.get("calibrate") != (False,):
        return
    has_members = pools.get("committee") or any(choices.get("committee", ()))
    pins_equal_prior = choices.get("prior") == (Prior.EQUAL,)
    if has_members or pins_equal_prior:
        raise DataError(
            f"{where}: a committee and a prior need calibrate = true. Leave them out, or else use "
            "neither calibrate = false nor ",
            Option("protocol", "paper"),
            ".",
        )


def _built_in_space(table: Mapping[str, Any], name: str) -> Space:
    """Make a space in which no key counts as named by the user."""
    return replace(Space().updated(table, name), named=frozenset())


_HANDLINGS = ["keep", "group", "remove"]
_PAPER_TABLE: dict[str, list[Any]] = {
    "hashtags": _HANDLINGS,
    "numbers": _HANDLINGS,
    "urls": _HANDLINGS,
    "users": _HANDLINGS,
    "emoticons": _HANDLINGS,
    "lowercase": [True, False],
    "strip_diacritics": [True, False],
    "squeeze_repeats": [True, False],
    "strip_punctuation": [True, False],
    "tokenizers": [
        *["word1", "word2", "word3"],
        *["char1", "char3", "char5", "char7", "char9"],
        *["skip2-1", "skip2-2", "skip3-1"],
    ],
    "weighting": [
        *["freq", "tfidf"],
        *["entropy+0", "entropy+3", "entropy+10", "entropy+30", "entropy+100"],
    ],
    "min_authors": [1],
    "cost": [1.0],
    "calibrate": [False],
}

# The pool from which a committee is chosen: for each kind of member, its tokenizers.
_TOKENIZERS_BY_KIND = {
    "svm": ["word1", "word2", "skip2-1", "char1", "char2", "char3", "char4", "char5"],
    "soft": ["word1", "word2", "char2", "char3"],
    "freq": ["word1", "char1", "char2"],
    "tfidf": ["word1", "word2", "char2", "char3"],
    "blend": ["word1", "word2", "char2", "char3", "char5"],
    "entropy": ["word1", "word2", "char3", "char4", "char5"],
    "bayes": ["word1", "word2", "skip2-1", "char2", "char3", "char4", "char5"],
    "votes": ["word1", "word2", "skip2-1", "char2", "char3", "char4", "char5"],
}
_STYLE_MEMBERS = ["style statistics", "shape char3", "shape char5"]
_DEFAULT_TABLE: dict[str, list[Any]] = {
    **_PAPER_TABLE,
    "tokenizers": [*_PAPER_TABLE["tokenizers"], "char2", "char4"],
    "weighting": [*_PAPER_TABLE["weighting"], "blend+0.5", "blend+2", "blend+10"],
    "min_authors": [1, 2, 3, 5],
    "cost": [0.3, 1.0, 3.0, 10.0],
    "committee": [
        f"{kind} {tokenizer}"
        for kind, tokenizers in _TOKENIZERS_BY_KIND.items()
        for tokenizer in tokenizers
    ]
    + _STYLE_MEMBERS,
    "calibrate": [True],
    "prior": ["training", "equal"],
}

PAPER_SPACE = _built_in_space(_PAPER_TABLE, "the paper's space")
DEFAULT_SPACE = _built_in_space(_DEFAULT_TABLE, "the default space")

"""The keys of a config, and the values that each accepts."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, NamedTuple

from microtc_cli.errors import DataError
from microtc_cli.features.weighting import Weighting
from microtc_cli.model.committee import KINDS, STYLE_STATISTICS, MemberName
from microtc_cli.text.normalise import Handling
from microtc_cli.text.tokens import Tokenizer


class Prior(StrEnum):
    """The class shares that a model's answers assume."""

    TRAINING = "training"
    EQUAL = "equal"


class Key(NamedTuple):
    """One key of a config.

    Attributes:
        parse: Turns a value from TOML into the config's, or raises ValueError or TypeError.
        valid: Tells the user what to write.
    """

    parse: Callable[[Any], Any]
    valid: str


def parse_committee(value: Any) -> tuple[MemberName, ...]:
    """Read a list of members' names into their fixed order."""
    if not isinstance(value, list):
        raise ValueError(value)
    names = {MemberName.parse(name) for name in value}
    return tuple(sorted(names, key=MemberName.sort_key))


def parse_tokenizers(value: Any) -> tuple[Tokenizer, ...]:
    """Read a list of at least one tokenizer into its fixed order."""
    if not isinstance(value, list) or not value:
        raise ValueError(value)
    return tuple(sorted({Tokenizer.parse(name) for name in value}))


def _parse_switch(value: Any) -> bool:
    """Accept only true and false."""
    if not isinstance(value, bool):
        raise ValueError(value)
    return value


def _parse_text(value: Any) -> str:
    """Accept a string, and keep its spaces."""
    if not isinstance(value, str):
        raise ValueError(value)
    return value


def _parse_count(value: Any) -> int:
    """Accept a whole number, 1 or more. `isinstance` would take True for one."""
    if type(value) is not int or value < 1:
        raise ValueError(value)
    return value


def _parse_min_authors(value: Any) -> float:
    """Accept a count, or a share between 0 and 1."""
    if type(value) is float and 0 < value < 1:
        return value
    return _parse_count(value)


def _parse_cost(value: Any) -> float:
    """Accept a positive number within the range that the solvers can handle."""
    if type(value) not in (int, float) or not 1e-12 <= value <= 1e12:
        raise ValueError(value)
    return float(value)


_HANDLING = Key(Handling, '"keep", "group" or "remove"')
_SWITCH = Key(_parse_switch, "true or false, without quotes")

KEYS: dict[str, Key] = {
    "hashtags": _HANDLING,
    "numbers": _HANDLING,
    "urls": _HANDLING,
    "users": _HANDLING,
    "emoticons": _HANDLING,
    "lowercase": _SWITCH,
    "strip_diacritics": _SWITCH,
    "squeeze_repeats": _SWITCH,
    "strip_punctuation": _SWITCH,
    "tokenizers": Key(
        parse_tokenizers, 'a list of wordN, charQ or skipN-G, such as ["word1", "char4", "skip2-1"]'
    ),
    "weighting": Key(
        Weighting.parse, '"freq", "tfidf", "idf", "entropy+B" or "blend+B", such as "entropy+10"'
    ),
    "min_authors": Key(
        _parse_min_authors, "a whole number, 1 or more, or a share such as 0.25, without quotes"
    ),
    "cost": Key(_parse_cost, "a number above 0, from 1e-12 to 1e12, without quotes"),
    "committee": Key(
        parse_committee,
        f'a list such as ["svm word1", "bayes char4"], of the kinds {", ".join(KINDS)}. '
        f'It may also hold "{STYLE_STATISTICS}"',
    ),
    "calibrate": _SWITCH,
    "prior": Key(Prior, '"training" or "equal"'),
    "encoder": Key(
        str.strip,
        '"wordllama", or the name of a model on the Hugging Face hub or of a folder, in quotes',
    ),
    "encoder_limit": Key(_parse_count, "a whole number of characters, without quotes"),
    "encoder_prefix": Key(_parse_text, 'the text to put before each post, such as "query: "'),
    "encoder_revision": Key(str.strip, "a branch, tag or commit on the hub, in quotes"),
}


def parse_value(key: str, value: Any, where: object) -> Any:
    """Check and convert one value. `where` names its file, for the error message."""
    if key not in KEYS:
        raise DataError(f"{where}: unknown key {key!r}. The keys are {', '.join(KEYS)}.")
    try:
        return KEYS[key].parse(value)
    except (ValueError, TypeError):
        raise DataError(f"{where}: {key} cannot be {value!r}. Use {KEYS[key].valid}.") from None


def plain_value(value: Any) -> Any:
    """Turn a config's value back into what TOML and JSON can hold."""
    if isinstance(value, tuple):
        return [str(item) for item in value]
    if isinstance(value, StrEnum | Weighting):
        return str(value)
    return value

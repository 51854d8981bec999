"""The settings of one classifier, and the TOML file that holds them for every language and trait."""

import logging
import math
import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from microtc_cli.errors import DataError
from microtc_cli.features.weighting import Scheme, Weighting
from microtc_cli.files import read_text, write_text
from microtc_cli.text.normalise import Handling, Normalisation
from microtc_cli.text.tokens import Tokenizer

log = logging.getLogger(__name__)

Task = tuple[str, str]  # language and trait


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


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise DataError(f'{path} is not valid TOML: {error}. Lines look like this: urls = "group"') from None


@dataclass(frozen=True)
class ConfigFile:
    path: Path | None = None
    common: Config | None = None
    tables: Mapping[Task, Config] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        document = read_toml(path)
        top = {key: value for key, value in document.items() if not isinstance(value, dict) or key in KEYS}
        common = Config().updated(top, path)
        tables = {}
        for lang in (key for key in document if key not in top):
            for trait, table in document[lang].items():
                if not isinstance(table, dict) or not re.fullmatch(r"[a-z][a-z0-9]*", lang):
                    raise DataError(
                        f"{path}: [{lang}] holds {trait!r}, but a table names a language and a trait in lower case, "
                        "as in [en.gender]. Keys for every language go above the first table."
                    )
                tables[lang, trait] = common.updated(table, f"{path}, [{lang}.{trait}]")
        return cls(path, common if top else None, tables)

    def choose(self, task: Task) -> tuple[Config, str]:
        """The task's config, and where it came from."""
        if task in self.tables:
            return self.tables[task], f"config from {self.path} [{'.'.join(task)}]"
        if self.common:
            return self.common, f"config from {self.path}"
        return Config(), "default config"

    def check_tables(self, languages: Collection[str], traits: Collection[str], known: Collection[str]) -> None:
        """A trait that neither the corpus nor `known` has is a typo; any other idle table may be meant for later."""
        for lang, trait in self.tables:
            if trait not in traits and trait not in known:
                raise DataError(f"{self.path}: [{lang}.{trait}] names no trait. The corpus has {', '.join(traits)}.")
            if lang not in languages or trait not in traits:
                log.warning(f"{self.path}: [{lang}.{trait}] is not used, as the corpus has no such language and trait.")


def write_tables(path: Path, configs: Mapping[Task, Config]) -> None:
    """Sets these tables, and leaves the rest of the file as it is, comments included."""
    import tomlkit

    document = tomlkit.parse(read_text(path) if path.exists() else "")
    for (lang, trait), config in configs.items():
        if lang not in document:
            document[lang] = tomlkit.table(is_super_table=True)
        language: Any = document[lang]
        if trait in language:
            language[trait].update(config.table())
        else:
            language[trait] = config.table()
    write_text(path, tomlkit.dumps(document))

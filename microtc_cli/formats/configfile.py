"""The TOML file that holds the settings for every language and trait."""

import logging
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from microtc_cli.data import Task
from microtc_cli.errors import DataError
from microtc_cli.files import read_text, write_text
from microtc_cli.model.config import KEYS, Config, for_numbers

log = logging.getLogger(__name__)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise DataError(f'{path} is not valid TOML: {error}. Lines look like this: urls = "group"') from None


@dataclass(frozen=True)
class ConfigFile:
    path: Path | None = None
    common: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[Task, Mapping[str, Any]] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        document = read_toml(path)
        top = {key: value for key, value in document.items() if not isinstance(value, dict) or key in KEYS}
        Config().updated(top, path)
        tables = {}
        for lang in (key for key in document if key not in top):
            for trait, table in document[lang].items():
                if not isinstance(table, dict) or not re.fullmatch(r"[a-z][a-z0-9]*", lang):
                    raise DataError(
                        f"{path}: [{lang}] holds {trait!r}, but a table names a language and a trait in lower case, "
                        "as in [en.gender]. Keys for every language go above the first table."
                    )
                Config().updated(top | table, f"{path}, [{lang}.{trait}]")
                tables[lang, trait] = table
        return cls(path, top, tables)

    def config(self, task: Task, numeric: bool = False) -> Config:
        return (for_numbers if numeric else Config().updated)({**self.common, **self.tables.get(task, {})}, self.path)

    def origin(self, task: Task) -> str:
        if task in self.tables:
            return f"config from {self.path} [{'.'.join(task)}]"
        return f"config from {self.path}" if self.common else "default config"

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

"""The TOML file that holds the settings for every language and trait."""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from microtc_cli.data import Task
from microtc_cli.errors import DataError, UsageError, abridged, warn
from microtc_cli.files import read_text, write_text
from microtc_cli.model.config import KEYS, Config, for_numbers


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise DataError(
            f'{path} is not valid TOML: {error}. Lines look like this: urls = "group"'
        ) from None


@dataclass(frozen=True)
class ConfigFile:
    """Keys for every language and trait, and tables for single ones."""

    path: Path | str = "the config"
    common: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[Task, Mapping[str, Any]] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(read_toml(path), path)

    @classmethod
    def parse(cls, document: Mapping[str, Any], path: Path | str = "the config") -> Self:
        top = {
            key: value
            for key, value in document.items()
            if not isinstance(value, dict) or key in KEYS
        }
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
        return (for_numbers if numeric else Config().updated)(
            {**self.common, **self.tables.get(task, {})}, self.path
        )

    def settings(self, lang: str | None = None, trait: str | None = None) -> dict[str, Any]:
        """The keywords for `MicroTC`. Leave either out where there is only one."""
        tasks = [
            task for task in self.tables if lang in (None, task[0]) and trait in (None, task[1])
        ]
        if len(tasks) != 1 and self.tables:
            raise UsageError(
                f"Choose --lang and --trait from {abridged(map(' '.join, self.tables))}."
            )
        return self.config(tasks[0] if tasks else ("", "")).table()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Sets our tables in this file, and leaves the rest of it as it is."""
        there = read_output(Path(path))
        ours = {task: self.config(task) for task in self.tables}
        changed = {
            task: ours[task]
            for task in ours
            if task not in there.tables or there.config(task) != ours[task]
        }
        if changed:
            write_tables(Path(path), changed)

    def replaced(self, before: "ConfigFile") -> list[str]:
        """The settings that `before` states, and this changes."""
        lines = []
        for task in (task for task in self.tables if task in before.tables or before.common):
            old, new = before.config(task), self.config(task)
            pairs = zip(old.changes(new), new.changes(old), strict=True)
            lines += [
                f"[{'.'.join(task)}] {was} is now {now.partition(' = ')[2]}" for was, now in pairs
            ]
        return lines

    def origin(self, task: Task) -> str:
        if task in self.tables:
            return f"config from {self.path} [{'.'.join(task)}]"
        return f"config from {self.path}" if self.common else "default config"

    def check_tables(
        self, languages: Collection[str], traits: Collection[str], known: Collection[str]
    ) -> None:
        """A trait that neither the corpus nor `known` has is a typo; any other idle table may be meant for later."""
        for lang, trait in self.tables:
            if trait not in traits and trait not in known:
                raise DataError(
                    f"{self.path}: [{lang}.{trait}] names no trait. The corpus has {', '.join(traits)}."
                )
            if lang not in languages or trait not in traits:
                warn(
                    f"{self.path}: [{lang}.{trait}] is not used, as the corpus has no such language and trait."
                )


def read_output(path: Path) -> ConfigFile:
    try:
        return ConfigFile.read(path) if path.exists() else ConfigFile()
    except DataError as error:
        raise UsageError(
            f"{path} exists, and is not a config to add to. Choose another path. ", error.message
        ) from None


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

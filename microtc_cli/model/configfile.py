"""The TOML file that holds the settings for every language and trait.

Keys above the first table hold for all of them, and a table holds for one:

    urls = "remove"

    [en.gender]
    cost = 10
"""

import os
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from microtc_cli.data import Task
from microtc_cli.errors import DataError, Option, UsageError, abridged, warn
from microtc_cli.files import read_text, write_text
from microtc_cli.model.config import KEYS, Config, for_numbers

_LANGUAGE_CODE = re.compile(r"[a-z][a-z0-9]*")


def read_toml(path: Path) -> dict[str, Any]:
    """Parse a TOML file, or tell the user what is wrong with it."""
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        advice = 'Lines look like this: urls = "group"'
        if "\\" in text:
            advice += ". A path with backslashes needs single quotes: encoder = 'C:\\models\\mini'"
        raise DataError(f"{path} is not valid TOML: {error}. {advice}") from None


@dataclass(frozen=True)
class ConfigFile:
    """The settings that a user has stated. Whatever they leave out takes its default.

    Attributes:
        path: Where the settings came from, for messages.
        common: The keys for every language and trait.
        tables: For a language and a trait, the keys that hold for that pair alone.
        numeric_tasks: The pairs that are known to be numeric, and so have other defaults. A file
            does not say which they are, but a search of a dataset does.
    """

    path: Path | str = "the config"
    common: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[Task, Mapping[str, Any]] = field(default_factory=dict)
    numeric_tasks: frozenset[Task] = frozenset()

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read and check a config file."""
        return cls.parse(read_toml(path), path)

    @classmethod
    def parse(cls, document: Mapping[str, Any], path: Path | str = "the config") -> Self:
        """Check a parsed TOML document, or a dict of the same shape. `path` names it in errors."""
        common = {}
        languages = {}
        for key, value in document.items():
            if isinstance(value, dict) and key not in KEYS:
                languages[key] = value
            else:
                common[key] = value
        Config().updated(common, path)  # raises if a key or a value is wrong

        tables = {}
        for lang, tables_by_trait in languages.items():
            for trait, table in tables_by_trait.items():
                if not isinstance(table, dict) or not _LANGUAGE_CODE.fullmatch(lang):
                    raise DataError(
                        f"{path}: [{lang}] holds {trait!r}, but a table names a language and a "
                        "trait in lower case, as in [en.gender]. Keys for every language go above "
                        "the first table."
                    )
                Config().updated(common | table, f"{path}, [{lang}.{trait}]")
                tables[lang, trait] = table
        return cls(path, common, tables)

    def config(self, task: Task, numeric: bool = False) -> Config:
        """Return the full settings for a language and trait. A number has other defaults."""
        stated = self._stated_for(task)
        if numeric:
            return for_numbers(stated, self.path)
        return Config().updated(stated, self.path)

    def settings(self, lang: str | None = None, trait: str | None = None) -> dict[str, Any]:
        """Return the settings for one language and trait, as keywords for an estimator.

        Args:
            lang: The language. Leave it out if only one has a table for the trait.
            trait: The trait. Leave it out if only one has a table for the language.

        Raises:
            UsageError: If there are tables, and not exactly one of them matches.
        """
        if not self.tables:
            return Config().updated(self.common, self.path).table()
        matching = [
            (table_lang, table_trait)
            for table_lang, table_trait in self.tables
            if lang in (None, table_lang) and trait in (None, table_trait)
        ]
        if len(matching) != 1:
            choices = abridged(" ".join(task) for task in self.tables)
            raise UsageError(
                "Choose ", Option("lang"), " and ", Option("trait"), f" from {choices}."
            )
        task = matching[0]
        return self.config(task, numeric=task in self.numeric_tasks).table()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write these settings into a TOML file, so that it trains the same models.

        Args:
            path: The file. If it exists, only the tables that must change are touched. The rest
                stays as it is, comments included.

        Raises:
            UsageError: If the file exists, and is not a config.
        """
        existing = read_output(Path(path))
        changed = {}
        for task in dict.fromkeys([*self.tables, *sorted(self.numeric_tasks)]):
            lacks_table = task in self.tables and task not in existing.tables
            numeric = task in self.numeric_tasks
            if lacks_table or existing.config(task, numeric) != self.config(task, numeric):
                changed[task] = self._table_to_write(task, existing)
        if changed:
            write_tables(Path(path), changed)

    def replaced(self, before: "ConfigFile") -> list[str]:
        """Describe each setting that this changes, in the tasks for which `before` states any."""
        lines = []
        for task in self.tables:
            if task not in before.tables and not before.common:
                continue
            numeric = task in self.numeric_tasks
            old = before.config(task, numeric)
            new = self.config(task, numeric)
            for old_line, new_line in zip(old.changes(new), new.changes(old), strict=True):
                _, _, new_value = new_line.partition(" = ")
                lines.append(f"{_heading(task)} {old_line} is now {new_value}")
        return lines

    def origin(self, task: Task) -> str:
        """Say where the settings for a language and trait come from."""
        if task in self.tables:
            return f"config from {self.path} {_heading(task)}"
        if self.common:
            return f"config from {self.path}"
        return "default config"

    def check_tables(
        self, languages: Collection[str], traits: Collection[str], known: Collection[str]
    ) -> None:
        """Refuse a table whose trait must be a typo, and warn of any other that is not used.

        Args:
            languages: The languages of the corpus.
            traits: The traits of the corpus.
            known: Other names that a trait may have. A table for one may be meant for later.
        """
        for lang, trait in self.tables:
            table = f"{self.path}: {_heading((lang, trait))}"
            if trait not in traits and trait not in known:
                raise DataError(f"{table} names no trait. The corpus has {', '.join(traits)}.")
            if lang not in languages or trait not in traits:
                warn(f"{table} is not used, as the corpus has no such language and trait.")

    def _stated_for(self, task: Task) -> dict[str, Any]:
        """Return the keys of a task's table, and after them the common keys that it lacks."""
        stated = dict(self.tables.get(task, {}))
        for key, value in self.common.items():
            stated.setdefault(key, value)
        return stated

    def _table_to_write(self, task: Task, existing: "ConfigFile") -> dict[str, Any]:
        """Return the keys that give a task our settings, when they are set in the existing file.

        Defaults differ between classes and numbers, and we may not know which this trait has. So
        they are written out only if the existing file states keys that must be overridden.
        """
        stated = self._stated_for(task)
        to_override = [key for key in existing._stated_for(task) if key not in stated]
        if not to_override:
            return stated
        config = self.config(task, numeric=task in self.numeric_tasks)
        table = config.table()
        for key in to_override:
            table.setdefault(key, config.get(key))  # `table()` omits keys that do not apply
        return table


def _heading(task: Task) -> str:
    """Spell a language and trait as their table's heading, as in `[en.gender]`."""
    lang, trait = task
    return f"[{lang}.{trait}]"


def read_output(path: Path) -> ConfigFile:
    """Read the config file that is about to be written. One that does not exist is empty."""
    if not path.exists():
        return ConfigFile()
    try:
        return ConfigFile.read(path)
    except DataError as error:
        raise UsageError(
            f"{path} exists, and is not a config to add to. Choose another path. ", error.message
        ) from None


def write_tables(path: Path, tables: Mapping[Task, Mapping[str, Any]]) -> None:
    """Set the keys of these tables, and leave the rest of the file as it is, comments included."""
    import tomlkit  # slow to load, and only writing needs it

    document = tomlkit.parse(read_text(path) if path.exists() else "")
    for (lang, trait), table in tables.items():
        if lang not in document:
            document[lang] = tomlkit.table(is_super_table=True)
        language: Any = document[lang]
        if trait in language:
            language[trait].update(table)
        else:
            language[trait] = table
    write_text(path, tomlkit.dumps(document))

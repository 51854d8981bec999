"""The options that say how a corpus or a truth is to be read, and which part of it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from microtc_cli.editions import Edition
from microtc_cli.errors import UsageError
from microtc_cli.formats.languages import language_code


def clean_id(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def trait_name(heading: str) -> str:
    """`Age Group` is `age_group`: a name that does for a column, a TOML table and an XML attribute."""
    return re.sub(r"[\s!-,./:-@\[-^`{-~\x00-\x1f]+", "_", clean_id(heading).lower()).strip("_")


@dataclass(frozen=True)
class Layout:
    """Where a corpus keeps its ids, posts and classes. A model remembers that of its training corpus."""

    id: str | None = None
    text: str | None = None
    folders: str | None = None  # the trait whose classes are folders


@dataclass
class Selection:
    langs: Sequence[str] = ()
    traits: Sequence[str] = ()
    numeric: Sequence[str] = ()
    categorical: Sequence[str] = ()
    truth: Path | None = None
    edition: Edition | None = None
    id: str | None = None
    text: str | None = None
    folders: str | None = None
    encoding: str | None = None
    any_labels: bool = False  # take whatever labels there are, even none

    def __post_init__(self) -> None:
        if wrong := [lang for lang in self.langs if not language_code(lang)]:
            raise UsageError(f"--lang {wrong[0]!r} is not a language code. Use one such as en or pt.")
        self.langs = sorted({language_code(lang) or lang for lang in self.langs})
        self.traits, self.numeric = list(map(trait_name, self.traits)), list(map(trait_name, self.numeric))
        self.categorical = list(map(trait_name, self.categorical))
        self.folders = self.folders and trait_name(self.folders)
        if self.folders and self.truth:
            raise UsageError("--folders and --truth both say where the labels are. Give one of them.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise UsageError(f"--encoding {self.encoding!r} is unknown. Try utf-8, cp1252 or utf-16.") from None

    @property
    def lang(self) -> str | None:
        """The language of posts that do not say theirs."""
        return self.langs[0] if len(self.langs) == 1 else None

    @property
    def named(self) -> list[str]:
        return list(dict.fromkeys([*self.traits, *self.numeric, *self.categorical]))

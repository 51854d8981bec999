"""Language codes, from attributes and from the names of folders."""

import os
import re
from pathlib import Path

_NAMES = {
    "arabic": "ar",
    "dutch": "nl",
    "english": "en",
    "italian": "it",
    "portuguese": "pt",
    "spanish": "es",
}


def language_code(value: str) -> str | None:
    """`EN`, `en-GB` and `English` are all `en`. A code is safe as a folder's name."""
    match = re.fullmatch(r"([a-z][a-z0-9]{0,19})(?:[-_][a-z0-9]+)*", value.strip().lower())
    return _NAMES.get(match[1], match[1]) if match else None


def language_in_name(name: str) -> str | None:
    if re.fullmatch(
        r"(?!in)[a-z]{2}", name.lower()
    ):  # `in` is an input folder, and no language's code
        return name.lower()
    named = {_NAMES[word] for word in re.findall(r"[a-z]+", name.lower()) if word in _NAMES}
    return named.pop() if len(named) == 1 else None


def language_folder(folder: Path) -> Path:
    """The folder itself, or its parent for PAN 2018's `LANG/text`."""
    folder = Path(os.path.abspath(folder))
    return folder.parent if folder.name == "text" else folder


def folder_language(folder: Path) -> str | None:
    return language_in_name(language_folder(folder).name)

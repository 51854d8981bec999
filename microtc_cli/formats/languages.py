"""Language codes, from attributes and from the names of folders."""

import os
import re
from pathlib import Path

# The languages of PAN's corpora, whose folders sometimes spell them out.
_CODE_OF_NAME = {
    "arabic": "ar",
    "dutch": "nl",
    "english": "en",
    "italian": "it",
    "portuguese": "pt",
    "spanish": "es",
}

_LANGUAGE_TAG = re.compile(
    r"""
    (?P<language> [a-z] [a-z0-9]{0,19} )    # short and plain, since it may name a folder
    (?: [-_] [a-z0-9]+ )*                   # a region or a script, as in `en-gb`
    """,
    re.VERBOSE,
)
_TWO_LETTERS = re.compile(r"[a-z]{2}")
_WORD = re.compile(r"[a-z]+")


def language_code(value: str) -> str | None:
    """Turn `EN`, `en-GB` or `English` into `en`. Return None for what cannot be a language.

    The code is safe to use as a folder's name.
    """
    tag = _LANGUAGE_TAG.fullmatch(value.strip().lower())
    if not tag:
        return None
    language = tag["language"]
    return _CODE_OF_NAME.get(language, language)


def language_in_name(name: str) -> str | None:
    """Find the language in a name such as `en` or `pan15-training-english`, if it has just one."""
    name = name.lower()
    if name == "in":  # an input folder, and no language's code
        return None
    if _TWO_LETTERS.fullmatch(name):
        return name
    codes = {_CODE_OF_NAME[word] for word in _WORD.findall(name) if word in _CODE_OF_NAME}
    return codes.pop() if len(codes) == 1 else None


def language_folder(folder: Path) -> Path:
    """Return the folder whose name may give the language of the files in `folder`.

    That is the folder itself, or its parent for PAN 2018's `en/text`. Links are not followed.
    """
    folder = Path(os.path.abspath(folder))
    return folder.parent if folder.name == "text" else folder


def folder_language(folder: Path) -> str | None:
    """Return the language that a folder's name gives to the files in it, if any."""
    return language_in_name(language_folder(folder).name)

"""What kind of character each code point is, and what the switches make of it.

A character's *shape* is one byte: printable ASCII stands for itself in lower case, and everything else for its
kind. Patterns and masks over shapes work in every script at the speed of ASCII.
"""

import string
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import regex
from numpy.typing import DTypeLike, NDArray

Codes = NDArray[np.int64]
Shapes = NDArray[np.uint8]

DROP, BREAK, SPACE = 0x01, 0x1E, 0x20  # BREAK parts two texts
PLACEHOLDER = 0x110000  # past Unicode's end, so that no text can imitate one

LETTER, PUNCTUATION, SYMBOL, INVISIBLE = range(0x80, 0x84)
MARK, KEYCAP, JOINER, TONE, FLAG = range(0x84, 0x89)
HAPPY, SAD, LOVE, FACE, PICTURE = range(0x89, 0x8E)

_KINDS = [
    (regex.compile(pattern), shape)
    for pattern, shape in [
        (r"[\p{White_Space}\p{Cc}\u200b]", SPACE),
        (r"\p{Nd}", ord("0")),
        (r"’", ord("'")),
        (r"[٫٬]", ord(",")),
        (r"＃", ord("#")),
        (r"＠", ord("@")),
        (r"\u20e3", KEYCAP),
        (r"\u200d", JOINER),
        (r"\p{Emoji_Modifier}", TONE),
        (r"\p{Regional_Indicator}", FLAG),
        (r"[\p{M}\u200c\U000e0020-\U000e007f]", MARK),
        (r"\p{Cf}", INVISIBLE),
        (r"[❤♥❣💋💓-💟🖤🤍🤎🧡😍😗-😚😻😽🥰]", LOVE),
        (r"[☺😀-😇😉-😌😎😛-😝😸-😺🙂🤗🤣🤩🤪🥳👍👏🙌🎉]", HAPPY),
        (r"[☹😒-😖😞-😩😫😭😰😱😾😿🙁🤢🤬🤮👎👿]", SAD),
        (r"[😀-🙊🤐-🤕🤤-🤯🥱-🥺🧐]", FACE),
        (r"\p{Extended_Pictographic}", PICTURE),
        (r"[\p{L}\p{N}]", LETTER),
        (r"\p{P}", PUNCTUATION),
    ]
]

# Accents, Hebrew and Syriac points, Arabic vowel marks and tatweel. Indic and Thai vowel signs and kana voicing
# marks spell the word, so they are no diacritics.
_DIACRITIC = regex.compile(
    r"[\p{Mn}&&[\u0300-\u074f\u0898-\u08ff\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f]]|\u0640", regex.V1
)


class Table:
    """A function of one code point, applied to arrays. Each code point is worked out when first met."""

    def __init__(self, function: Callable[[int], int], dtype: DTypeLike) -> None:
        self._function = function  # never 0, which marks an empty slot
        self._values = np.zeros(PLACEHOLDER + 32, dtype)

    def __call__(self, codes: NDArray[np.integer]) -> NDArray[Any]:
        values = self._values.take(codes)
        if np.count_nonzero(values) == len(values):
            return values
        for code in set(codes[values == 0].tolist()):
            self._values[code] = self._function(code)
        return self._values.take(codes)


def _shape(code: int) -> int:
    if code >= PLACEHOLDER:
        return SYMBOL
    if code == BREAK or SPACE < code < 0x7F:
        return ord(chr(code).lower())
    return next((shape for pattern, shape in _KINDS if pattern.match(chr(code))), SYMBOL)


shapes_of = Table(_shape, np.uint8)


def _fold(lowercase: bool, strip_diacritics: bool, strip_punctuation: bool, code: int) -> int:
    char, shape = chr(code), _shape(code)
    if shape == SPACE:
        return SPACE
    if strip_punctuation and (shape == PUNCTUATION or chr(shape) in string.punctuation):
        return DROP if shape == ord("'") else SPACE
    if lowercase:
        char = char.casefold() if len(char.casefold()) == 1 else char.lower()[0]
    if strip_diacritics and shape in (LETTER, MARK):
        char = unicodedata.normalize("NFC", _DIACRITIC.sub("", unicodedata.normalize("NFD", char)))
    return ord(char[0]) if char else DROP


@cache
def folding(lowercase: bool, strip_diacritics: bool, strip_punctuation: bool) -> Table:
    """Maps each character to its normal form, to SPACE or to DROP."""
    return Table(partial(_fold, lowercase, strip_diacritics, strip_punctuation), np.int64)


def run_starts(positions: Codes) -> Codes:
    """For each of these ascending positions, where its run of consecutive positions begins."""
    starts = positions.copy()
    starts[1:][positions[1:] == positions[:-1] + 1] = 0
    return np.maximum.accumulate(starts)


def attached(shapes: Shapes) -> Codes:
    """The positions that belong to the character before: combining marks, and the later parts of an emoji."""
    at = (shapes >= MARK).nonzero()[0]
    if not len(at):
        return at
    here, before = shapes[at], shapes[at - 1]
    joins = (here <= JOINER) & (before > SPACE)
    joins |= (here == TONE) & ((before >= HAPPY) | (before == MARK))
    joins |= (here >= HAPPY) & (before == JOINER) & (shapes[at - 2] >= MARK)
    if (flags := here == FLAG).any():
        joins[flags] = (at[flags] - run_starts(at[flags])) % 2
    return at[joins]

"""Finding URLs, users, hashtags, emoticons and numbers. What is found does not depend on any option."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import regex
from numpy.typing import NDArray

from microtc_cli.text import characters as ch

HEAD, TAIL = 0xC0, 0xE0  # plus the Item: the marks of its first character and of its others


class Item(IntEnum):
    URL = 0
    USER = 1
    HASHTAG = 2
    NUMBER = 3
    HAPPY = 4
    SAD = 5
    LOVE = 6
    FACE = 7
    PICTURE = 8
    FLAG = 9


@dataclass(frozen=True)
class Marked:
    """An author's texts in one array, each with a space at both ends and a BREAK around it."""

    codes: NDArray[np.uint32]
    marks: ch.Shapes  # from HEAD upwards inside an item


Rule = tuple[re.Pattern[bytes], Callable[[re.Match[bytes]], bytes]]


def _rule(pattern: str, item: Item | dict[int, Item]) -> Rule:
    """Overwrites each match with its marks, which hides it from later rules. A dict picks by the first shape."""
    items = item if isinstance(item, dict) else dict.fromkeys(range(256), item)
    marks = {shape: (bytes([HEAD + kind]), bytes([TAIL + kind])) for shape, kind in items.items()}

    def overwrite(match: re.Match[bytes]) -> bytes:
        found = match[0]
        head, tail = marks[found[0]]
        return head.ljust(len(found), tail)

    return re.compile(pattern.encode("latin-1")), overwrite


# The patterns read shapes, so they are lower case. Each starts with a literal or a set, which `re` scans for quickly.
_ALNUM = f"a-z0-9_{ch.LETTER:c}"
_NAME = f"[{_ALNUM}][{_ALNUM}{ch.MARK:c}{ch.JOINER:c}]*"
_ADDRESS = rf"[!#-;=?-~{ch.LETTER:c}{ch.MARK:c}]*[{_ALNUM}{ch.MARK:c}/=-]"
_END = f"(?![{_ALNUM}])"
_EMOJI_TAIL = f"[{ch.MARK:c}{ch.KEYCAP:c}{ch.TONE:c}]*+"
_EMOJI = f"[{ch.TONE:c}{ch.HAPPY:c}-{ch.PICTURE:c}]{_EMOJI_TAIL}"
_EMOJI_ITEMS = {ch.HAPPY: Item.HAPPY, ch.SAD: Item.SAD, ch.LOVE: Item.LOVE, ch.FACE: Item.FACE}
_EMOJI_ITEMS |= {ch.PICTURE: Item.PICTURE, ch.TONE: Item.PICTURE}

_URL_RULES = [
    _rule(f"https?://{_ADDRESS}", Item.URL),
    _rule(rf"www\.(?<![{_ALNUM}]www\.)(?=[{_ALNUM}]){_ADDRESS}", Item.URL),
    _rule(rf"pic\.twitter\.com/{_ADDRESS}", Item.URL),
    _rule("#url#", Item.URL),  # PAN 2020 to 2022 come with such placeholders
]
_OTHER_RULES = [
    _rule("#user#", Item.USER),
    _rule(f"@(?<![a-z0-9_]@){_NAME}", Item.USER),
    _rule(f"#(?:hashtag#|{_NAME})", Item.HASHTAG),
    _rule(f"[0-9#*]{ch.MARK:c}?{ch.KEYCAP:c}", Item.PICTURE),
    _rule(f"{ch.FLAG:c}{ch.FLAG:c}?{ch.MARK:c}*", Item.FLAG),
    _rule(f"{_EMOJI}(?:{ch.JOINER:c}(?:{_EMOJI})?)*+", _EMOJI_ITEMS),
    _rule(rf"[:;=]'?-?(?:[)\]]++|(?:d++|p++){_END})", Item.HAPPY),
    _rule(rf"x(?<![{_ALNUM}{ch.MARK:c}]x)d++{_END}", Item.HAPPY),
    _rule(r"\^[_.-]?\^", Item.HAPPY),
    _rule(rf"[:;=]'?-?(?:[(\[]++|[/\\]){_END}(?!/)", Item.SAD),
    _rule(r"</3++(?![0-9])", Item.SAD),
    _rule(rf"<3++(?![0-9])|:-?\*++{_END}", Item.LOVE),
    _rule(rf":-?[o|s]{_END}|-[_.]-|>[_.]<", Item.FACE),
    _rule(r"[0-9][0-9]*+(?:[.,][0-9]++)*+", Item.NUMBER),
]

_BREAK = chr(ch.BREAK)
_MARK_PILE = regex.compile(r"\p{M}{30}")


def mark(texts: Iterable[str], urls_only: bool = False) -> Marked:
    joined = f" {_BREAK} ".join(["", *(text.replace(_BREAK, " ") for text in texts), ""])[1:-1]
    if not unicodedata.is_normalized("NFC", joined):
        # NFC sorts a pile of marks in quadratic time. Parting it is Unicode's own remedy (UAX 15, stream-safe text).
        joined = unicodedata.normalize("NFC", _MARK_PILE.sub("\\g<0>\u034f", joined))
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4")
    shapes = ch.shapes_of(codes)
    marks = shapes.tobytes()
    if ch.INVISIBLE in marks:
        codes, marks = codes[shapes != ch.INVISIBLE], marks.replace(bytes([ch.INVISIBLE]), b"")
    for pattern, overwrite in _URL_RULES if urls_only else _URL_RULES + _OTHER_RULES:
        marks = pattern.sub(overwrite, marks)
    return Marked(codes, np.frombuffer(marks, np.uint8))

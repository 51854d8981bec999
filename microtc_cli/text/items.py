"""Finding URLs, users, hashtags, emoticons and numbers. What is found does not depend on any option."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import regex

from microtc_cli import kernel as ch
from microtc_cli.text.characters import SHAPES

HEAD, TAIL = (
    ch.IN_ITEM,
    ch.IN_ITEM + 32,
)  # plus the Item: the marks of its first character and of its others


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


class Marked(NamedTuple):
    """Posts in one string, each with a space at both ends and a BREAK around it."""

    text: str
    marks: bytes  # for each visible character its shape, or inside an item its mark


class _Rule(NamedTuple):
    pattern: re.Pattern[bytes]
    heads: bytes  # by the first shape
    tails: bytes
    clue: bytes  # the pattern matches only between the spaces around this, which is quicker to find

    def _near_clues(self, shapes: bytes) -> Iterator[re.Match[bytes]]:
        end = 0
        while (found := shapes.find(self.clue, end)) >= 0:
            start, end = (
                shapes.rfind(ch.SPACE, 0, found),
                shapes.find(ch.SPACE, found) % len(shapes),
            )
            yield from self.pattern.finditer(shapes, start, end + 1)

    def apply(self, shapes: bytes) -> bytes:
        """Overwrites each match with its marks, which hides it from later rules."""
        matches = self._near_clues(shapes) if self.clue else self.pattern.finditer(shapes)
        return ch.overwrite(shapes, matches, self.heads, self.tails)


def _rule(pattern: str, item: Item | dict[int, Item], clue: str = "") -> _Rule:
    kinds = [item.get(shape, 0) if isinstance(item, dict) else item for shape in range(256)]
    heads, tails = (bytes(base + kind for kind in kinds) for base in (HEAD, TAIL))
    return _Rule(re.compile(pattern.encode("latin-1")), heads, tails, clue.encode("latin-1"))


# The patterns read shapes, so they are lower case. Each starts with a literal or a set, which `re` scans for quickly.
_SPACED = f"a-z0-9_{ch.LETTER:c}"
_ALNUM = f"{_SPACED}{ch.UNSPACED:c}"
_NAME, _SPACED_NAME = (f"[{own}][{own}{ch.MARK:c}{ch.JOINER:c}]*" for own in (_ALNUM, _SPACED))
_ADDRESS = rf"[!#-;=?-{{}}~{ch.LETTER:c}{ch.MARK:c}]*[{_SPACED}{ch.MARK:c}/=-]"
# Where links without a scheme end their host. Any two letters would also take `node.js/react`.
_DOMAIN = (
    "(?:com|org|net|edu|gov|info|link|app|am|ar|at|au|be|br|ca|cc|ch|cl|cn|co|de|do|ee|es|eu|fi|fm|fr|gd|gg|gl|gy|"
    "ie|im|in|io|it|jp|kr|li|ly|me|mp|ms|mx|nl|nu|nz|pe|pr|pt|rs|ru|sa|se|st|tl|to|tt|tv|uk|us|ws)/(?=[a-z0-9@_-])"
)
_END = f"(?![{_ALNUM}])"
_EMOJI_TAIL = f"[{ch.MARK:c}{ch.KEYCAP:c}{ch.TONE:c}]*+"
_EMOJI = f"[{ch.TONE:c}{ch.HAPPY:c}-{ch.PICTURE:c}]{_EMOJI_TAIL}"
_EMOJI_ITEMS = {ch.HAPPY: Item.HAPPY, ch.SAD: Item.SAD, ch.LOVE: Item.LOVE, ch.FACE: Item.FACE}
_EMOJI_ITEMS |= {ch.PICTURE: Item.PICTURE, ch.TONE: Item.PICTURE}

_URL_RULES = [
    _rule(f"https?://{_ADDRESS}", Item.URL),
    _rule(rf"www\.(?<![{_SPACED}]www\.)(?=[{_SPACED}]){_ADDRESS}", Item.URL, "www."),
    _rule(rf"pic\.twitter\.com/{_ADDRESS}", Item.URL, "/"),
    _rule(
        rf"(?<![{_SPACED}@/-])(?<![{_SPACED}-]\.)(?:[a-z0-9-]++\.)++{_DOMAIN}{_ADDRESS}",
        Item.URL,
        "/",
    ),
    _rule("#url#", Item.URL),  # PAN 2020 to 2022 come with such placeholders
]
_OTHER_RULES = [
    _rule("#user#", Item.USER),
    _rule(f"@(?<![a-z0-9_]@)(?:{_SPACED_NAME}|{_NAME})", Item.USER),
    _rule(f"#(?:hashtag#|{_NAME})", Item.HASHTAG),
    _rule(f"[0-9#*]{ch.MARK:c}?{ch.KEYCAP:c}", Item.PICTURE, chr(ch.KEYCAP)),
    _rule(f"{ch.FLAG:c}{ch.FLAG:c}?{ch.MARK:c}*", Item.FLAG, chr(ch.FLAG)),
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


def composed(post: str) -> str:
    if post.isascii() or unicodedata.is_normalized("NFC", post):
        return post
    # NFC sorts a pile of marks in quadratic time. Parting it is Unicode's own remedy (UAX 15, stream-safe text).
    return unicodedata.normalize("NFC", _MARK_PILE.sub("\\g<0>\u034f", post))


def mark(authors: Sequence[Iterable[str]], urls_only: bool = False) -> Marked:
    """Each author's posts are sorted, so that their order cannot change even a rounding."""
    posts = [
        post
        for own in authors
        for post in sorted([one if one.isascii() else composed(one) for one in own])
    ]
    text = f" {_BREAK} ".join(["", *posts, ""])[1:-1]
    marks = ch.shapes_of(text, SHAPES)
    if marks.count(ch.BREAK) != len(posts) + 1:
        return mark([[post.replace(_BREAK, " ") for post in own] for own in authors], urls_only)
    for rule in _URL_RULES if urls_only else _URL_RULES + _OTHER_RULES:
        marks = rule.apply(marks)
    return Marked(text, marks)

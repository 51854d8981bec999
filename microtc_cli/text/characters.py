"""What kind of character each code point is, and what the text options make of it.

A character's *shape* is one byte. Printable ASCII is its own shape, in lower case. Every other
character has the shape of its kind, such as `kernel.LETTER`. So "Año ٢" has the shapes `a`, LETTER,
`o`, SPACE and `0`. A pattern over shapes works in every script, at the speed of ASCII.

The rules are written here, for a single code point. A `CodeTable` calls such a rule once for each
code point that the kernel meets, and remembers the answer.
"""

import string
import unicodedata
from collections.abc import Iterable
from functools import cache, partial
from itertools import compress, count
from operator import not_

import regex

from microtc_cli import kernel
from microtc_cli.kernel import CodeTable

N_SHAPES = 256  # a shape is one byte

_ASCII_DELETE = 0x7F  # the first code after printable ASCII

_WORD_SHAPES = {
    *map(ord, string.ascii_lowercase + string.digits + "_@#'"),
    kernel.LETTER,
    kernel.UNSPACED,
    kernel.MARK,
    kernel.KEYCAP,
    kernel.JOINER,
}
# For each shape, whether a run of such characters makes one word.
IS_WORD_SHAPE = [shape in _WORD_SHAPES for shape in range(N_SHAPES)]

# Scripts in which a word may follow a link or a name without a space.
_UNSPACED_SCRIPTS = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}"
    "ーｰﾞﾟ〆"  # Japanese signs that Unicode gives to no single script
    r"\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
)

# The first pattern that matches a character gives its shape. Any other character is a SYMBOL.
_SHAPE_RULES = [
    (regex.compile(pattern), shape)
    for pattern, shape in [
        (r"[\p{White_Space}\p{Cc}\u200b]", kernel.SPACE),  # with controls and the zero-width space
        # Characters that play the part of an ASCII one
        (r"\p{Nd}", ord("0")),  # a digit of any script
        (r"’", ord("'")),
        (r"[٫٬]", ord(",")),  # the Arabic decimal and thousands separators
        (r"＃", ord("#")),
        (r"＠", ord("@")),
        # Characters that attach to a neighbour
        (r"\u20e3", kernel.KEYCAP),  # turns a digit into an emoji
        (r"\u200d", kernel.JOINER),  # the zero-width joiner
        (r"\p{Emoji_Modifier}", kernel.TONE),  # a skin tone
        (r"\p{Regional_Indicator}", kernel.FLAG),  # two of them make a flag
        # Combining marks, the zero-width non-joiner, and the tags that spell a region's flag
        (r"[\p{M}\u200c\U000e0020-\U000e007f]", kernel.MARK),
        (r"\p{Cf}", kernel.INVISIBLE),  # such as direction marks
        # Emoji, from the narrow classes to the wide ones
        (r"[❤♥❣💋💓-💟🖤🤍🤎🧡😍😗-😚😻😽🥰]", kernel.LOVE),
        (r"[☺😀-😇😉-😌😎😛-😝😸-😺🙂🤗🤣🤩🤪🥳👍👏🙌🎉]", kernel.HAPPY),
        (r"[☹😒-😖😞-😩😫😭😰😱😾😿🙁🤢🤬🤮👎👿]", kernel.SAD),
        (r"[😀-🙊🤐-🤕🤤-🤯🥱-🥺🧐]", kernel.FACE),
        (r"\p{Extended_Pictographic}", kernel.PICTURE),
        # Ordinary text
        (rf"(?=[\p{{L}}\p{{N}}])[{_UNSPACED_SCRIPTS}]", kernel.UNSPACED),
        (r"[\p{L}\p{N}]", kernel.LETTER),
        (r"\p{P}", kernel.PUNCTUATION),
    ]
]

# Accents, Hebrew and Syriac points, Arabic vowel marks, and the tatweel (U+0640). Indic and Thai
# vowel signs and kana voicing marks spell the word, so they do not count as diacritics.
_DIACRITIC = regex.compile(
    r"[\p{Mn}&&[\u0300-\u074f\u0898-\u08ff\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f]]|\u0640",
    regex.V1,
)

# NFC sorts a run of combining marks in quadratic time. Unicode's remedy is to put a grapheme joiner
# after every 30 of them (UAX 15, "stream-safe text").
_LONG_RUN_OF_MARKS = regex.compile(r"\p{M}{30}")
_GRAPHEME_JOINER = "\u034f"


def composed(post: str) -> str:
    """Return a post in Unicode's composed form (NFC), so that "é" has only one spelling."""
    if post.isascii() or unicodedata.is_normalized("NFC", post):
        return post
    stream_safe = _LONG_RUN_OF_MARKS.sub(r"\g<0>" + _GRAPHEME_JOINER, post)
    return unicodedata.normalize("NFC", stream_safe)


def all_composed(posts: Iterable[str]) -> list[str]:
    """Apply `composed` to many posts, with a call only for those few that it changes."""
    results = list(posts)
    is_composed = map(partial(unicodedata.is_normalized, "NFC"), results)
    for index in compress(count(), map(not_, is_composed)):
        results[index] = composed(results[index])
    return results


def _shape_of(code: int) -> int:
    """Return the shape of a code point, or of the placeholder for a grouped item."""
    if code >= kernel.PLACEHOLDER:
        return kernel.SYMBOL
    character = chr(code)
    if code == kernel.BREAK or kernel.SPACE < code < _ASCII_DELETE:
        return ord(character.lower())
    for pattern, shape in _SHAPE_RULES:
        if pattern.match(character):
            return shape
    return kernel.SYMBOL


SHAPES = CodeTable(_shape_of)


def _is_punctuation(shape: int) -> bool:
    """Say whether a shape is punctuation of any script, or an ASCII symbol such as `$`."""
    return shape == kernel.PUNCTUATION or chr(shape) in string.punctuation


def _fold_case(character: str) -> str:
    """Fold a character's case, and keep it one character: "ß" does not become "ss"."""
    folded = character.casefold()
    if len(folded) == 1:
        return folded
    return character.lower()[0]


def _without_diacritics(character: str) -> str:
    """Take the diacritics off a character. Nothing is left of one that is a diacritic itself."""
    decomposed = unicodedata.normalize("NFD", character)
    bare = _DIACRITIC.sub("", decomposed)
    return unicodedata.normalize("NFC", bare)


def _fold(code: int, *, lowercase: bool, strip_diacritics: bool, strip_punctuation: bool) -> int:
    """Return the code that takes a code point's place in normalised text."""
    shape = _shape_of(code)
    if shape == kernel.SPACE:
        return kernel.SPACE
    if strip_punctuation and _is_punctuation(shape):
        is_apostrophe = shape == ord("'")  # it vanishes, so that "don't" stays one word
        return kernel.DROP if is_apostrophe else kernel.SPACE

    character = chr(code)
    if lowercase:
        character = _fold_case(character)
    if strip_diacritics and shape in (kernel.LETTER, kernel.UNSPACED, kernel.MARK):
        character = _without_diacritics(character)
    return ord(character[0]) if character else kernel.DROP


@cache
def folding_table(*, lowercase: bool, strip_diacritics: bool, strip_punctuation: bool) -> CodeTable:
    """Return the table that maps each character to its normal form, to SPACE or to DROP."""
    fold = partial(
        _fold,
        lowercase=lowercase,
        strip_diacritics=strip_diacritics,
        strip_punctuation=strip_punctuation,
    )
    return CodeTable(fold)


def _outline(code: int) -> int:
    """Return "A" for a capital, "a" for any other letter and "0" for a digit. Signs stay."""
    shape = _shape_of(code)
    if shape == kernel.SPACE:
        return kernel.SPACE
    if shape == kernel.MARK:
        return kernel.DROP  # it is part of the letter before it
    character = chr(code)
    if character.isalpha():
        return ord("A" if character.isupper() else "a")
    return ord("0") if character.isdecimal() else code


OUTLINES = CodeTable(_outline)

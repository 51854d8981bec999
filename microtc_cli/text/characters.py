"""What kind of character each code point is, and what the switches make of it.

A character's *shape* is one byte: printable ASCII stands for itself in lower case, and everything else for its
kind. Patterns and masks over shapes work in every script at the speed of ASCII.
"""

import string
import unicodedata
from functools import cache, partial

import regex

from microtc_cli import kernel as ch
from microtc_cli.kernel import BREAK, DROP, PLACEHOLDER, SPACE, CodeTable

_IN_WORDS = {*(string.ascii_lowercase + string.digits + "_@#'").encode()}
_IN_WORDS |= {ch.LETTER, ch.UNSPACED, ch.MARK, ch.KEYCAP, ch.JOINER}
WORDY = [shape in _IN_WORDS for shape in range(256)]

# Scripts in which a word may follow a link or a name without a space.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}ーｰﾞﾟ〆\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"

_KINDS = [
    (regex.compile(pattern), shape)
    for pattern, shape in [
        (r"[\p{White_Space}\p{Cc}\u200b]", SPACE),
        (r"\p{Nd}", ord("0")),
        (r"’", ord("'")),
        (r"[٫٬]", ord(",")),
        (r"＃", ord("#")),
        (r"＠", ord("@")),
        (r"\u20e3", ch.KEYCAP),
        (r"\u200d", ch.JOINER),
        (r"\p{Emoji_Modifier}", ch.TONE),
        (r"\p{Regional_Indicator}", ch.FLAG),
        (r"[\p{M}\u200c\U000e0020-\U000e007f]", ch.MARK),
        (r"\p{Cf}", ch.INVISIBLE),
        (r"[❤♥❣💋💓-💟🖤🤍🤎🧡😍😗-😚😻😽🥰]", ch.LOVE),
        (r"[☺😀-😇😉-😌😎😛-😝😸-😺🙂🤗🤣🤩🤪🥳👍👏🙌🎉]", ch.HAPPY),
        (r"[☹😒-😖😞-😩😫😭😰😱😾😿🙁🤢🤬🤮👎👿]", ch.SAD),
        (r"[😀-🙊🤐-🤕🤤-🤯🥱-🥺🧐]", ch.FACE),
        (r"\p{Extended_Pictographic}", ch.PICTURE),
        (rf"(?=[\p{{L}}\p{{N}}])[{_UNSPACED}]", ch.UNSPACED),
        (r"[\p{L}\p{N}]", ch.LETTER),
        (r"\p{P}", ch.PUNCTUATION),
    ]
]

# Accents, Hebrew and Syriac points, Arabic vowel marks and tatweel. Indic and Thai vowel signs and kana voicing
# marks spell the word, so they are no diacritics.
_DIACRITIC = regex.compile(
    r"[\p{Mn}&&[\u0300-\u074f\u0898-\u08ff\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f]]|\u0640",
    regex.V1,
)


def _shape(code: int) -> int:
    if code >= PLACEHOLDER:
        return ch.SYMBOL
    if code == BREAK or SPACE < code < 0x7F:
        return ord(chr(code).lower())
    return next((shape for pattern, shape in _KINDS if pattern.match(chr(code))), ch.SYMBOL)


SHAPES = CodeTable(_shape)


def _fold(lowercase: bool, strip_diacritics: bool, strip_punctuation: bool, code: int) -> int:
    char, shape = chr(code), _shape(code)
    if shape == SPACE:
        return SPACE
    if strip_punctuation and (shape == ch.PUNCTUATION or chr(shape) in string.punctuation):
        return DROP if shape == ord("'") else SPACE
    if lowercase:
        char = char.casefold() if len(char.casefold()) == 1 else char.lower()[0]
    if strip_diacritics and shape in (ch.LETTER, ch.UNSPACED, ch.MARK):
        char = unicodedata.normalize("NFC", _DIACRITIC.sub("", unicodedata.normalize("NFD", char)))
    return ord(char[0]) if char else DROP


@cache
def folding(lowercase: bool, strip_diacritics: bool, strip_punctuation: bool) -> CodeTable:
    """Maps each character to its normal form, to SPACE or to DROP."""
    return CodeTable(partial(_fold, lowercase, strip_diacritics, strip_punctuation))

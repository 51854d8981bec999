"""Statistics of how an author writes, such as the share of their posts that have a link.

Every statistic is a mean or a share, and none names a word, so they say little about the topic.
A model file relies on their order and their definitions. Changing either needs a new kind of
member.
"""

import unicodedata
from enum import IntEnum, auto
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli import kernel
from microtc_cli.arrays import Floats, Indices
from microtc_cli.text.characters import SHAPES
from microtc_cli.text.normalise import Normalisation
from microtc_cli.text.tokens import Batch, Tokenizer

# Style lies in what the text options remove, so a config's options do not apply. Only links are
# grouped, since their letters are not the author's.
_AS_WRITTEN = Normalisation(lowercase=False)

_LONG_WORD = 7  # characters, as in the readability index LIX
_PADDING = 2  # a post's text starts so many codes after a break, and ends so many before the next


class Sign(IntEnum):
    """A kind of character."""

    OTHER = 0
    LETTER = auto()  # a small one, or one of a script without capitals
    CAPITAL = auto()
    DIGIT = auto()
    LINK = auto()
    AT = auto()
    HASH = auto()
    EMOJI = auto()
    FULL_STOP = auto()
    COMMA = auto()
    EXCLAMATION = auto()
    QUESTION = auto()
    APOSTROPHE = auto()
    QUOTE = auto()
    COLON = auto()
    DASH = auto()
    BRACKET = auto()
    SYMBOL = auto()


_CHARACTERS_BY_SIGN = {
    Sign.AT: "@＠",
    Sign.HASH: "#＃",
    Sign.FULL_STOP: ".…。।",
    Sign.COMMA: ",،，、",
    Sign.EXCLAMATION: "!¡！",
    Sign.QUESTION: "?¿؟？",
    Sign.APOSTROPHE: "'’‘",
    Sign.QUOTE: '"“”„«»「」',
    Sign.COLON: ":;؛：；",
    Sign.DASH: "-–—",
    Sign.BRACKET: "()[]（）",
}
_EMOJI_SHAPES = {kernel.HAPPY, kernel.SAD, kernel.LOVE, kernel.FACE, kernel.PICTURE, kernel.FLAG}

# What `explain` calls the signs that are counted.
_NAME_OF_SIGN = {
    Sign.CAPITAL: "a capital",
    Sign.DIGIT: "a digit",
    Sign.LINK: "a link",
    Sign.AT: "an @",
    Sign.HASH: "a #",
    Sign.EMOJI: "an emoji",
    Sign.FULL_STOP: "a full stop",
    Sign.COMMA: "a comma",
    Sign.EXCLAMATION: "an exclamation mark",
    Sign.QUESTION: "a question mark",
    Sign.APOSTROPHE: "an apostrophe",
    Sign.QUOTE: "a quotation mark",
    Sign.COLON: "a colon or semicolon",
    Sign.DASH: "a dash",
    Sign.BRACKET: "a bracket",
    Sign.SYMBOL: "another symbol",
}
_FIRST_SIGNS = (Sign.CAPITAL, Sign.AT, Sign.HASH)
_LAST_SIGNS = (Sign.FULL_STOP, Sign.EXCLAMATION, Sign.QUESTION, Sign.LINK, Sign.EMOJI)


@cache
def _sign_of(code: int) -> Sign:
    """Return the kind of one code of the normalised text."""
    if code >= kernel.PLACEHOLDER:
        return Sign.LINK
    character = chr(code)
    for sign, characters in _CHARACTERS_BY_SIGN.items():
        if character in characters:
            return sign
    if _EMOJI_SHAPES.intersection(kernel.shapes_of(character, SHAPES)):
        return Sign.EMOJI
    if character.isalpha():
        return Sign.CAPITAL if character.isupper() else Sign.LETTER
    if character.isdecimal():
        return Sign.DIGIT
    is_symbol = unicodedata.category(character)[0] in "PS"
    return Sign.SYMBOL if is_symbol else Sign.OTHER


def _signs_of(codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """Return the kind of each code. Each distinct code is looked at only once."""
    occurs = np.zeros(int(codes.max(initial=0)) + 1, bool)
    occurs[codes] = True
    distinct = np.flatnonzero(occurs)
    table = np.zeros(len(occurs), np.uint8)
    table[distinct] = [_sign_of(code) for code in distinct.tolist()]
    return table[codes]


class _Grouping(NamedTuple):
    """Which author each post or word belongs to.

    Attributes:
        author: The author of each item, in ascending order, shape (n_items,).
        n_authors: How many authors there are. Some may have no item.
    """

    author: Indices
    n_authors: int

    def means(self, values: NDArray[Any]) -> Floats:
        """Return each author's mean of one value for each item, or 0 if they have no item."""
        sums = np.bincount(self.author, values, self.n_authors)
        return sums / np.maximum(self.sizes(), 1)

    def sizes(self) -> Indices:
        """Return how many items each author has."""
        return np.diff(self.author.searchsorted(np.arange(self.n_authors + 1)))

    def repeated_share(self, hashes: NDArray[np.uint64]) -> Floats:
        """Return the share of each author's items whose hash an earlier one of theirs has."""
        # With the author in the high half, one sort brings each author's equal hashes together.
        keys = (self.author.astype(np.uint64) << 32) | (hashes >> 32)
        keys.sort()
        is_repeat = np.zeros(len(keys), bool)
        is_repeat[1:] = keys[1:] == keys[:-1]
        return self.means(is_repeat)


def style_statistics(batch: Batch) -> dict[str, Floats]:
    """Measure a batch of authors. Each statistic has a readable name, and shape (n_authors,).

    Blank posts are ignored, and an author without text has 0 for every statistic.
    """
    tokens = batch.traced_tokens(_AS_WRITTEN)
    codes = tokens.codes()
    breaks = np.flatnonzero(codes == kernel.BREAK)
    n_authors = len(batch.authors)
    n_posts = np.array([len(posts) for posts in batch.authors], np.intp)
    author_of_post = np.arange(n_authors).repeat(n_posts)
    return {
        **_post_statistics(codes, breaks, _Grouping(author_of_post, n_authors)),
        **_word_statistics(tokens, breaks, _Grouping(author_of_post, n_authors)),
    }


def _post_statistics(
    codes: NDArray[np.uint32], breaks: Indices, all_posts: _Grouping
) -> dict[str, Floats]:
    """Measure the posts' lengths, and the kinds of character in them and at their ends."""
    signs = _signs_of(codes)
    firsts = breaks[:-1] + _PADDING
    lasts = breaks[1:] - _PADDING
    has_text = firsts <= lasts
    posts = all_posts._replace(author=all_posts.author[has_text])
    lengths = (lasts - firsts + 1)[has_text]
    mean_length = posts.means(lengths)
    divisor = np.maximum(mean_length, 1)
    deviation = np.sqrt(posts.means((lengths - mean_length[posts.author]) ** 2))
    statistics = {
        "length of a post": mean_length,
        "variation in the length of posts": deviation / divisor,
    }

    counted = np.flatnonzero(signs > Sign.LETTER)
    cells = (breaks.searchsorted(counted) - 1) * len(Sign) + signs[counted]
    counts = np.bincount(cells, minlength=len(has_text) * len(Sign))
    counts = counts.reshape(-1, len(Sign))[has_text]
    for sign, name in _NAME_OF_SIGN.items():
        statistics[f"share of posts with {name}"] = posts.means(counts[:, sign] > 0)
        statistics[f"how often a character is {name}"] = posts.means(counts[:, sign]) / divisor

    first_signs = signs[firsts[has_text]]
    for sign in _FIRST_SIGNS:
        name = f"share of posts that start with {_NAME_OF_SIGN[sign]}"
        statistics[name] = posts.means(first_signs == sign)
    last_signs = signs[lasts[has_text]]
    for sign in _LAST_SIGNS:
        name = f"share of posts that end in {_NAME_OF_SIGN[sign]}"
        statistics[name] = posts.means(last_signs == sign)
    return statistics


def _word_statistics(
    tokens: kernel.Tokens, breaks: Indices, all_posts: _Grouping
) -> dict[str, Floats]:
    """Measure the words' lengths, and how much an author repeats."""
    word_starts, word_ends = tokens.word_spans()
    post_of_word = breaks.searchsorted(word_starts, side="right") - 1

    def grouping(indices: NDArray[Any]) -> _Grouping:
        """Group some words, which are given by their indices."""
        return all_posts._replace(author=all_posts.author[post_of_word[indices]])

    word_hashes, word_indices = tokens.windows(Tokenizer.parse("word1").window)
    triple_hashes, triple_indices = tokens.windows(Tokenizer.parse("word3").window)
    words = grouping(word_indices)
    lengths = (word_ends - word_starts)[word_indices]
    opens_post = np.diff(post_of_word[word_indices], prepend=-1) > 0
    openings = grouping(word_indices[opens_post])
    triples = grouping(triple_indices)
    return {
        "length of a word": words.means(lengths),
        "share of long words": words.means(lengths >= _LONG_WORD),
        "repetition of words": words.repeated_share(word_hashes),
        "repetition of phrases": triples.repeated_share(triple_hashes),
        "repetition of the first word of posts": openings.repeated_share(word_hashes[opens_post]),
    }


@cache
def statistic_names() -> tuple[str, ...]:
    """Return the names of the statistics, in their order."""
    return tuple(style_statistics(Batch([[""]])))

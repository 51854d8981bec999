"""The text options of the µTC paper: five ways to handle items, and four switches."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from microtc_cli import kernel
from microtc_cli.text.characters import IS_WORD_SHAPE, N_SHAPES, OUTLINES, SHAPES, folding_table
from microtc_cli.text.items import Item

_UNCHANGED = 0  # in the table of replacements: the character stays


class Handling(StrEnum):
    """What becomes of an item, such as a URL."""

    KEEP = "keep"  # it stays as it is written
    GROUP = "group"  # it becomes a placeholder, which is the same for all items of its kind
    REMOVE = "remove"  # it becomes a space


class Normalisation(NamedTuple):
    """The text options, which say how posts are normalised before they are cut into tokens.

    Attributes:
        hashtags: What becomes of `#word`.
        numbers: What becomes of digits, with the separators between them.
        urls: What becomes of links.
        users: What becomes of `@name`.
        emoticons: What becomes of ASCII faces and emoji. They are grouped into six classes.
        lowercase: Whether case is folded.
        strip_diacritics: Whether accents and optional vowel marks are dropped.
        squeeze_repeats: Whether a run of one character, or of one emoji, becomes one.
        strip_punctuation: Whether punctuation outside items becomes a space.
    """

    hashtags: Handling = Handling.KEEP
    numbers: Handling = Handling.KEEP
    urls: Handling = Handling.GROUP
    users: Handling = Handling.KEEP
    emoticons: Handling = Handling.KEEP
    lowercase: bool = True
    strip_diacritics: bool = False
    squeeze_repeats: bool = False
    strip_punctuation: bool = False

    @property
    def urls_only(self) -> bool:
        """Whether marking the URLs alone gives the same text as marking every item."""
        if self.strip_punctuation:
            return False  # a kept item keeps its punctuation, so every item must be known
        handlings = {self.hashtags, self.numbers, self.users, self.emoticons}
        return handlings == {Handling.KEEP}

    def handling_of(self, item: Item) -> Handling:
        """Return the option that applies to a kind of item."""
        handlings = {
            Item.URL: self.urls,
            Item.USER: self.users,
            Item.HASHTAG: self.hashtags,
            Item.NUMBER: self.numbers,
        }
        return handlings.get(item, self.emoticons)


@dataclass(frozen=True)
class Outline:
    """Stands in for the text options, and leaves only the outline of what was written.

    A run of small letters becomes `a`, of capitals `A` and of digits `0`. Links are grouped, and a
    run of any other sign becomes one. So "Hi Ann, it's 10!!" reads "Aa Aa, a'a 0!".
    """

    @property
    def urls_only(self) -> bool:
        """True, since no item but a link is treated as a whole."""
        return True


TextForm = Normalisation | Outline


def _replacements(options: Normalisation) -> list[int]:
    """List, for each mark, the code that replaces a character with that mark.

    An item's first character becomes its placeholder or a space, and the others are dropped.
    """
    replacements = [_UNCHANGED] * N_SHAPES
    for item in Item:
        handling = options.handling_of(item)
        if handling == Handling.KEEP:
            continue
        is_grouped = handling == Handling.GROUP
        replacements[item.first_mark] = item.placeholder if is_grouped else kernel.SPACE
        replacements[item.later_mark] = kernel.DROP
    return replacements


@cache
def normaliser(options: TextForm) -> kernel.Normaliser:
    """Turn the text options into the tables with which the kernel applies them."""
    if isinstance(options, Outline):
        grouped_urls = _replacements(Normalisation(urls=Handling.GROUP))
        squeeze_repeats = True
        return kernel.Normaliser(
            SHAPES, OUTLINES, OUTLINES, grouped_urls, IS_WORD_SHAPE, squeeze_repeats
        )

    fold_outside_items = folding_table(
        lowercase=options.lowercase,
        strip_diacritics=options.strip_diacritics,
        strip_punctuation=options.strip_punctuation,
    )
    fold_inside_items = folding_table(
        lowercase=options.lowercase,
        strip_diacritics=options.strip_diacritics,
        strip_punctuation=False,
    )
    return kernel.Normaliser(
        SHAPES,
        fold_outside_items,
        fold_inside_items,
        _replacements(options),
        IS_WORD_SHAPE,
        options.squeeze_repeats,
    )

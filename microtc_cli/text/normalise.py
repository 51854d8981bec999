"""The paper's five keep/group/remove options and four switches."""

from enum import StrEnum
from functools import cache
from typing import NamedTuple

from microtc_cli import kernel
from microtc_cli.text.characters import SHAPES, WORDY, folding
from microtc_cli.text.items import HEAD, TAIL, Item


class Handling(StrEnum):
    KEEP = "keep"
    GROUP = "group"
    REMOVE = "remove"


class Normalisation(NamedTuple):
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
        """Whether the result is the same with no other item marked."""
        others = {self.hashtags, self.numbers, self.users, self.emoticons}
        return others == {Handling.KEEP} and not self.strip_punctuation


def _replacements(options: Normalisation) -> list[int]:
    """For each mark, the code that takes the character's place, or 0 to keep it."""
    named = {
        Item.URL: options.urls,
        Item.USER: options.users,
        Item.HASHTAG: options.hashtags,
        Item.NUMBER: options.numbers,
    }
    table = [0] * 256
    for item in Item:
        handling = named.get(item, options.emoticons)
        if handling != Handling.KEEP:
            table[HEAD + item] = (
                kernel.PLACEHOLDER + item if handling == Handling.GROUP else kernel.SPACE
            )
            table[TAIL + item] = kernel.DROP
    return table


@cache
def normaliser(options: Normalisation) -> kernel.Normaliser:
    fold = folding(options.lowercase, options.strip_diacritics, options.strip_punctuation)
    in_item = folding(options.lowercase, options.strip_diacritics, False)
    return kernel.Normaliser(
        SHAPES, fold, in_item, _replacements(options), WORDY, options.squeeze_repeats
    )

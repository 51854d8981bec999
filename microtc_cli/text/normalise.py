"""The paper's five keep/group/remove options and four switches."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from microtc_cli.text import characters as ch
from microtc_cli.text.hashing import hash_spans
from microtc_cli.text.items import HEAD, TAIL, Item, Marked


class Handling(StrEnum):
    KEEP = "keep"
    GROUP = "group"
    REMOVE = "remove"


@dataclass(frozen=True)
class Normalisation:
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

    @cached_property
    def replacements(self) -> ch.Codes:
        """For each mark, the code that takes the character's place, or 0 to keep it."""
        named = {Item.URL: self.urls, Item.USER: self.users, Item.HASHTAG: self.hashtags, Item.NUMBER: self.numbers}
        table = np.zeros(256, np.int64)
        for item in Item:
            handling = named.get(item, self.emoticons)
            if handling != Handling.KEEP:
                table[HEAD + item] = ch.PLACEHOLDER + item if handling == Handling.GROUP else ch.SPACE
                table[TAIL + item] = ch.DROP
        return table


def normalise(text: Marked, options: Normalisation) -> ch.Codes:
    codes = ch.folding(options.lowercase, options.strip_diacritics, options.strip_punctuation)(text.codes)
    at = (text.marks >= HEAD).nonzero()[0]
    kept = ch.folding(options.lowercase, options.strip_diacritics, False)(text.codes[at])
    replaced = options.replacements.take(text.marks[at])
    codes[at] = np.where(replaced, replaced, kept)
    codes = _tidy_spaces(codes[codes != ch.DROP])
    return _squeeze(codes) if options.squeeze_repeats else codes


def _tidy_spaces(codes: ch.Codes) -> ch.Codes:
    """One space for each run of them, and none in a text that has nothing else."""
    space = codes == ch.SPACE
    space[1:] &= space[:-1].copy()
    codes = codes[~space]
    breaks = (codes == ch.BREAK).nonzero()[0]
    empty = breaks[1:][breaks[1:] - breaks[:-1] == 2] - 1
    return np.delete(codes, empty) if len(empty) else codes


def _squeeze(codes: ch.Codes) -> ch.Codes:
    """Drops each character that repeats the one before. A letter with its marks, or an emoji, is one character."""
    attached = ch.attached(ch.shapes_of(codes))
    first = np.ones(len(codes), bool)
    if not len(attached):
        first[1:] = codes[1:] != codes[:-1]
        return codes[first]
    first[attached] = False
    starts = first.nonzero()[0]
    hashes = hash_spans(codes, starts)
    return codes.compress(np.append(True, hashes[1:] != hashes[:-1]).repeat(np.diff(starts, append=len(codes))))

"""Word n-grams, character q-grams and skip-grams of one author, as counted hashes."""

import re
import string
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli.text import characters as ch
from microtc_cli.text.hashing import Hashes, hash_spans, hash_windows

_WORDY = np.zeros(256, bool)
_WORDY[[*(string.ascii_lowercase + string.digits + "_@#'").encode(), ch.LETTER, ch.MARK, ch.KEYCAP, ch.JOINER]] = True


@dataclass(frozen=True, order=True)
class Tokenizer:
    characters: bool  # else words
    gap: int
    size: int

    @classmethod
    def parse(cls, name: str) -> Self:
        if match := re.fullmatch(r"(word|char)([1-9][0-9]?)", name):
            return cls(match[1] == "char", 0, int(match[2]))
        if match := re.fullmatch(r"skip([2-9])-([1-9])", name):
            return cls(False, int(match[2]), int(match[1]))
        raise ValueError(name)

    def __str__(self) -> str:
        if self.gap:
            return f"skip{self.size}-{self.gap}"
        return f"{'char' if self.characters else 'word'}{self.size}"


class Bag(NamedTuple):
    terms: Hashes  # ascending and distinct
    counts: NDArray[np.float32]


class Tokens:
    """One author's normalised texts, ready for any tokenizer."""

    def __init__(self, codes: ch.Codes) -> None:
        self._codes = codes

    @cached_property
    def _characters(self) -> tuple[Hashes, ch.Codes]:
        return self._codes.view(np.uint64), (self._codes == ch.BREAK).nonzero()[0]

    @cached_property
    def _words(self) -> tuple[Hashes, ch.Codes]:
        shapes = ch.shapes_of(self._codes)
        wordy = _WORDY.take(shapes)
        attached = ch.attached(shapes)
        if len(attached):
            wordy[attached] = wordy[ch.run_starts(attached) - 1]
        first = np.ones(len(shapes), bool)
        first[1:] = ~(wordy[1:] & wordy[:-1])
        first[attached] = False
        starts = first.nonzero()[0]
        initials = shapes.take(starts)
        visible = (initials != ch.SPACE).nonzero()[0]
        return hash_spans(self._codes, starts).take(visible), (initials.take(visible) == ch.BREAK).nonzero()[0]

    def bag(self, tokenizer: Tokenizer) -> Bag:
        units, breaks = self._characters if tokenizer.characters else self._words
        step = tokenizer.gap + 1
        hashes = hash_windows(units, tokenizer.size, step)
        if len(hashes):
            # Windows that reach over a BREAK become 0. The first always does, so the sort leads with a run to skip.
            hashes.put(breaks[:, None] - np.arange((tokenizer.size - 1) * step + 1), 0, mode="clip")
        hashes.sort()
        last = np.ones(len(hashes), bool)
        np.not_equal(hashes[1:], hashes[:-1], out=last[:-1])
        ends = last.nonzero()[0]
        return Bag(hashes.take(ends[1:]), (ends[1:] - ends[:-1]).astype(np.float32))

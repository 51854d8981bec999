"""The tokenizers, and the one way from posts to tokens."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from microtc_cli.data import Posts
from microtc_cli.kernel import Tokens, Window
from microtc_cli.text.items import Marked, mark
from microtc_cli.text.normalise import Normalisation, normaliser

Authors = Iterable[Posts | Marked]  # a search marks them once, for all its trials

_BATCH_CHARACTERS = 2_000_000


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

    @property
    def window(self) -> Window:
        return Window(self.characters, self.size, self.gap)


def batches(
    authors: Authors, options: Collection[Normalisation], traced: bool = False
) -> Iterator[dict[Normalisation, list[Tokens]]]:
    """A few authors at a time, under each set of options. A step takes a whole batch while its tables are cached."""
    normalisers = {own: normaliser(own) for own in options}
    urls_only, size = all(own.urls_only for own in options), 0
    batch: dict[Normalisation, list[Tokens]] = {own: [] for own in options}
    for author in authors:
        marked = author if isinstance(author, Marked) else mark(author, urls_only)
        for own, tokens in batch.items():
            tokens.append(Tokens(*marked, normalisers[own], traced))
        size += 200 + len(marked.text)  # an author without text takes room too
        del author, marked
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = {own: [] for own in options}, 0
    if size:
        yield batch

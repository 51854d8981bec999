"""The tokenizers, and the one way from posts to tokens."""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from microtc_cli.data import Posts, in_parts
from microtc_cli.kernel import BREAK, PLACEHOLDER, Tokens, Window
from microtc_cli.text.items import Marked, mark
from microtc_cli.text.normalise import Normalisation, normaliser

BATCH_SIZE = 1_000_000  # characters
_SIGNS = "/@#0🙂🙁❤😐🖼🏳"  # by Item


_window = cache(Window)


class Tokenizer(NamedTuple):
    characters: bool  # else words
    gap: int
    size: int

    @classmethod
    def parse(cls, name: str) -> "Tokenizer":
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
        return _window(self.characters, self.size, self.gap)


class Batch:
    """A few authors as one text, so that a step takes all of them while its tables are cached."""

    def __init__(self, authors: Sequence[Posts], jobs: int = 1, traced: bool = False) -> None:
        self.authors, self.jobs, self._traced, self._lock = authors, jobs, traced, threading.Lock()
        self._marked: dict[bool, Marked] = {}
        self._tokens: dict[Normalisation, Tokens] = {}

    def marked(self, options: Normalisation) -> Marked:
        if not (found := self._marked.get(False) or self._marked.get(options.urls_only)):
            self._marked = {options.urls_only: (found := mark(self.authors, options.urls_only))}
        return found

    def tokens(self, options: Normalisation) -> Tokens:
        with self._lock:
            if (found := self._tokens.get(options)) is None:
                posts = list(map(len, self.authors))
                found = self._tokens[options] = Tokens(
                    *self.marked(options), posts, normaliser(options), self._traced
                )
            return found

    def forget(self) -> None:
        """The tokens, which are large. The marks stay, which are slow to find."""
        self._tokens.clear()


def batches(authors: Iterable[Posts], size: int = BATCH_SIZE, jobs: int = 1) -> Iterator[Batch]:
    return (Batch(part, jobs) for part in in_parts(authors, None, size) if part)


def normalised(posts: Sequence[str], options: Normalisation) -> list[str]:
    """As text again, with one sign for each kind of grouped item."""
    codes = Batch([[post] for post in posts]).tokens(options).codes().copy()
    codes[codes >= PLACEHOLDER] = [
        ord(_SIGNS[code - PLACEHOLDER]) for code in codes[codes >= PLACEHOLDER].tolist()
    ]
    return [
        post.strip()
        for post in codes.tobytes().decode("utf-32-le", "replace").split(chr(BREAK))[1:-1]
    ]

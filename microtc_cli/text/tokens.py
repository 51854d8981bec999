"""The tokenizers, and the one way from posts to tokens.

    for batch in batches(authors):
        tokens = batch.tokens(Normalisation())
        counter.add(tokens)

`Tokens` is the kernel's form of normalised text: its characters, called *codes*, and its words.
A tokenizer is a window that slides over either. The kernel hashes what the window covers, so a
token never exists as a string.
"""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from microtc_cli.data import Posts, in_batches
from microtc_cli.kernel import PLACEHOLDER, Tokens, Window
from microtc_cli.text.items import POST_BREAK, Item, Marked, join_posts, mark_items
from microtc_cli.text.normalise import TextForm, normaliser

# In characters: enough to make Python's work for each batch negligible, in little memory.
BATCH_SIZE = 1_000_000

_NGRAM_NAME = r"(?P<unit>word|char)(?P<size>[1-9][0-9]?)"
_SKIP_GRAM_NAME = r"skip(?P<size>[2-9])-(?P<gap>[1-9])"

# Real characters in place of the placeholders, for a reader such as a pretrained encoder.
_SIGN_OF_PLACEHOLDER = {
    Item.URL.placeholder: "/",
    Item.USER.placeholder: "@",
    Item.HASHTAG.placeholder: "#",
    Item.NUMBER.placeholder: "0",
    Item.HAPPY.placeholder: "🙂",
    Item.SAD.placeholder: "🙁",
    Item.LOVE.placeholder: "❤",
    Item.FACE.placeholder: "😐",
    Item.PICTURE.placeholder: "🖼",
    Item.FLAG.placeholder: "🏳",
}

_cached_window = cache(Window)


class Tokenizer(NamedTuple):
    """A way to cut text into tokens: word n-grams, character q-grams or skip-grams.

    From "to be or not", `word2` takes "to be", `char3` takes "to ", and `skip2-1` takes "to … or".

    Attributes:
        characters: Whether a token's units are characters. Otherwise they are words.
        gap: How many words are skipped between two units.
        size: How many units a token has.
    """

    characters: bool
    gap: int
    size: int

    @classmethod
    def parse(cls, name: str) -> "Tokenizer":
        """Read a name such as `word1`, `char4` or `skip2-1`, or raise ValueError."""
        if match := re.fullmatch(_NGRAM_NAME, name):
            return cls(characters=match["unit"] == "char", gap=0, size=int(match["size"]))
        if match := re.fullmatch(_SKIP_GRAM_NAME, name):
            return cls(characters=False, gap=int(match["gap"]), size=int(match["size"]))
        raise ValueError(name)

    def __str__(self) -> str:
        """Return the name that `parse` reads."""
        if self.gap:
            return f"skip{self.size}-{self.gap}"
        unit = "char" if self.characters else "word"
        return f"{unit}{self.size}"

    @property
    def window(self) -> Window:
        """The tokenizer in the form that the kernel takes."""
        return _cached_window(self.characters, self.size, self.gap)


class Batch:
    """Some authors who are marked and normalised together, as one text.

    A batch remembers its tokens, so that all tokenizers with the same text options share that
    work. Several threads may ask for them at once.

    Attributes:
        authors: Each author's posts.
        jobs: How many threads a featuriser may use on this batch.
    """

    def __init__(self, authors: Sequence[Posts], jobs: int = 1, *, traced: bool = False) -> None:
        """Hold the authors. With `traced`, tokens also record where in the text they lie."""
        self.authors = authors
        self.jobs = jobs
        self._traced = traced
        self._lock = threading.Lock()
        self._with_urls_marked: Marked | None = None
        self._with_all_marked: Marked | None = None
        self._tokens: dict[TextForm, Tokens] = {}

    def marked(self, options: TextForm) -> Marked:
        """Return the text with at least those items marked that these options need."""
        if self._with_all_marked is not None:
            return self._with_all_marked
        if options.urls_only:
            if self._with_urls_marked is None:
                self._with_urls_marked = mark_items(self.authors, urls_only=True)
            return self._with_urls_marked
        self._with_all_marked = mark_items(self.authors)
        self._with_urls_marked = None  # the full marks serve all options
        return self._with_all_marked

    def text(self) -> str:
        """Return all posts as `Marked.text` has them. That costs nothing once they are marked."""
        marked = self._with_all_marked or self._with_urls_marked
        return marked.text if marked else join_posts(self.authors)

    def tokens(self, options: TextForm) -> Tokens:
        """Return the authors' text, normalised with these options and cut into words."""
        with self._lock:
            tokens = self._tokens.get(options)
            if tokens is None:
                tokens = self._tokenize(options, traced=self._traced)
                self._tokens[options] = tokens
            return tokens

    def traced_tokens(self, options: TextForm) -> Tokens:
        """Return tokens that record where their words lie. The batch does not remember these."""
        with self._lock:
            return self._tokenize(options, traced=True)

    def forget(self) -> None:
        """Free the tokens, which are large. The marks stay, because they are slow to find."""
        self._tokens.clear()

    def _tokenize(self, options: TextForm, *, traced: bool) -> Tokens:
        """Have the kernel normalise the marked text."""
        marked = self.marked(options)
        posts_per_author = list(map(len, self.authors))
        return Tokens(marked.text, marked.marks, posts_per_author, normaliser(options), traced)


def batches(authors: Iterable[Posts], size: int = BATCH_SIZE, jobs: int = 1) -> Iterator[Batch]:
    """Cut a stream of authors into batches of about `size` characters. No author is split."""
    for part in in_batches(authors, size=size):
        if part:
            yield Batch(part, jobs)


def normalised(posts: Sequence[str], options: TextForm) -> list[str]:
    """Return each post as normalised text, with a sign such as `@` for each grouped item."""
    # An author's posts would be sorted. As authors of their own, they keep their order.
    batch = Batch([[post] for post in posts])
    codes = batch.tokens(options).codes().copy()

    is_placeholder = codes >= PLACEHOLDER
    placeholders = codes[is_placeholder].tolist()
    codes[is_placeholder] = [ord(_SIGN_OF_PLACEHOLDER[code]) for code in placeholders]

    text = codes.tobytes().decode("utf-32-le", "replace")
    between_breaks = text.split(POST_BREAK)[1:-1]  # the text also starts and ends with a break
    return [post.strip() for post in between_breaks]

"""Finding the items in posts: URLs, users, hashtags, emoticons and numbers.

Posts are turned into shapes (see `characters.py`), and each item's shapes are overwritten with
*marks*, which are bytes that no character has as its shape. The marks do not depend on the text
options, so a search finds them once for all of its trials.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import chain
from typing import NamedTuple

from microtc_cli import kernel
from microtc_cli.data import Posts
from microtc_cli.text import patterns
from microtc_cli.text.characters import N_SHAPES, SHAPES, all_composed

POST_BREAK = chr(kernel.BREAK)  # stands between posts, and no token spans it

_MAX_ITEM_KINDS = 32  # the kernel has room for this many placeholders


class Item(IntEnum):
    """A kind of item. Its number goes into the hashes of saved models, and must not change."""

    URL = 0
    USER = 1
    HASHTAG = 2
    NUMBER = 3
    # The six classes of emoticon
    HAPPY = 4
    SAD = 5
    LOVE = 6
    FACE = 7
    PICTURE = 8
    FLAG = 9

    @property
    def first_mark(self) -> int:
        """The mark of such an item's first character."""
        return kernel.IN_ITEM + self

    @property
    def later_mark(self) -> int:
        """The mark of each of its other characters."""
        return kernel.IN_ITEM + _MAX_ITEM_KINDS + self

    @property
    def placeholder(self) -> int:
        """The code that stands for such an item once it is grouped. It lies beyond Unicode."""
        return kernel.PLACEHOLDER + self


class Marked(NamedTuple):
    """Posts as one text, with their items marked.

    Attributes:
        text: The posts, each with a space and then a `POST_BREAK` on both sides.
        marks: One byte for each visible character: its mark inside an item, or else its shape.
    """

    text: str
    marks: bytes


class _Rule:
    """A pattern, and the marks that its matches get."""

    def __init__(
        self,
        pattern: str,
        item: Item,
        *,
        clue: str = "",
        item_by_first_shape: Mapping[int, Item] | None = None,
    ) -> None:
        """Compile a rule.

        Args:
            pattern: One of `patterns.py`. It must not match a space.
            item: The kind of item that a match is.
            clue: Shapes that every match contains. If they are rare, it is quicker to look for
                them, and to try the pattern only between the spaces around them.
            item_by_first_shape: Exceptions to `item`, by the shape that a match starts with.
        """
        exceptions = item_by_first_shape or {}
        items = [exceptions.get(shape, item) for shape in range(N_SHAPES)]
        self._first_marks = bytes(kind.first_mark for kind in items)
        self._later_marks = bytes(kind.later_mark for kind in items)
        self._pattern = re.compile(pattern.encode("latin-1"))
        self._clue = clue.encode("latin-1")

    def apply(self, shapes: bytes) -> bytes:
        """Overwrite each match with its marks, which hides it from later rules."""
        matches = self._matches_near_clues(shapes) if self._clue else self._pattern.finditer(shapes)
        return kernel.overwrite(shapes, matches, self._first_marks, self._later_marks)

    def _matches_near_clues(self, shapes: bytes) -> Iterator[re.Match[bytes]]:
        """Yield the matches between the spaces around each clue. Every post has one at each end."""
        clue_position = shapes.find(self._clue)
        while clue_position >= 0:
            space_before = shapes.rfind(kernel.SPACE, 0, clue_position)
            space_after = shapes.find(kernel.SPACE, clue_position)
            yield from self._pattern.finditer(shapes, space_before, space_after + 1)
            clue_position = shapes.find(self._clue, space_after)


_EMOJI_CLASSES = {
    kernel.HAPPY: Item.HAPPY,
    kernel.SAD: Item.SAD,
    kernel.LOVE: Item.LOVE,
    kernel.FACE: Item.FACE,
}

# The order matters, because what lies inside one item is no other item. The "@me" and the "12" of
# "http://a.example/@me/12" are only parts of a URL.
_URL_RULES = [
    _Rule(patterns.URL_WITH_SCHEME, Item.URL),
    _Rule(patterns.URL_WITH_WWW, Item.URL, clue="www."),
    _Rule(patterns.TWITTER_PICTURE_URL, Item.URL, clue="/"),
    _Rule(patterns.URL_WITH_PATH, Item.URL, clue="/"),
    _Rule(patterns.PAN_URL, Item.URL),
]
_ALL_RULES = [
    *_URL_RULES,
    _Rule(patterns.PAN_USER, Item.USER),
    _Rule(patterns.USER, Item.USER),
    _Rule(patterns.HASHTAG, Item.HASHTAG),
    _Rule(patterns.KEYCAP_EMOJI, Item.PICTURE, clue=patterns.KEYCAP),
    _Rule(patterns.FLAG_EMOJI, Item.FLAG, clue=patterns.HALF_A_FLAG),
    _Rule(patterns.EMOJI, Item.PICTURE, item_by_first_shape=_EMOJI_CLASSES),
    _Rule(patterns.SMILING_FACE, Item.HAPPY),
    _Rule(patterns.LAUGHING_FACE, Item.HAPPY),
    _Rule(patterns.SMILING_EYES, Item.HAPPY),
    _Rule(patterns.SAD_FACE, Item.SAD),
    _Rule(patterns.BROKEN_HEART, Item.SAD),
    _Rule(patterns.HEART_OR_KISS, Item.LOVE),
    _Rule(patterns.OTHER_FACE, Item.FACE),
    _Rule(patterns.NUMBER, Item.NUMBER),
]


def _posts_in_order(authors: Sequence[Posts]) -> list[str]:
    """List all posts in NFC, author by author.

    Each author's posts are sorted, so that the order in which they came cannot change a result,
    even by a rounding.
    """
    if max(map(len, authors), default=0) <= 1:  # as in a table of documents
        return all_composed(chain.from_iterable(authors))
    return list(chain.from_iterable(map(sorted, map(all_composed, authors))))


def _join(posts: Sequence[str]) -> str:
    """Join posts as in "| first | second |", where the bar is a `POST_BREAK`."""
    padded = f" {POST_BREAK} ".join(["", *posts, ""])
    return padded[1:-1]


def _without_breaks(posts: Posts) -> list[str]:
    """Put a space in place of each `POST_BREAK` that a post contains."""
    return [post.replace(POST_BREAK, " ") for post in posts]


def join_posts(authors: Sequence[Posts]) -> str:
    """Join the authors' posts into one text, with a `POST_BREAK` between posts and nowhere else."""
    posts = _posts_in_order(authors)
    text = _join(posts)
    # A post hardly ever contains the break itself. One count is quicker than a look at each post.
    if text.count(POST_BREAK) != len(posts) + 1:
        return join_posts([_without_breaks(author) for author in authors])
    return text


def mark_items(authors: Sequence[Posts], *, urls_only: bool = False) -> Marked:
    """Join the authors' posts into one text, and mark the items in it.

    Args:
        authors: Each author's posts.
        urls_only: Whether to save the time of looking for any other item.
    """
    text = join_posts(authors)
    marks = kernel.shapes_of(text, SHAPES)
    rules = _URL_RULES if urls_only else _ALL_RULES
    for rule in rules:
        marks = rule.apply(marks)
    return Marked(text, marks)

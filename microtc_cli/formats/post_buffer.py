"""Holding a table's posts by author, in memory or in temporary files."""

import heapq
import pickle
import tempfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

# Spilt posts are read back one block at a time, so a merge holds this small a part of each file.
_BLOCKS_PER_SPILL = 500

# An author's index, and some of their posts.
_HeldPosts = tuple[int, list[str]]


class PostBuffer:
    """Groups posts by author with an external merge sort, so that they need not fit in memory.

    Attributes:
        held: The posts that are in memory, by the index of their author.
    """

    def __init__(self) -> None:
        """Start without posts."""
        self.held: dict[int, list[str]] = {}
        self._spills: list[Iterator[_HeldPosts]] = []
        self._lone_posts: dict[int, list[str]] = {}  # blocks, by the index of their first author

    def add_lone_posts(self, first_author: int, posts: list[str]) -> None:
        """Hold the only post of each of some consecutive authors, without a list for each."""
        self._lone_posts[first_author] = posts

    def spill(self) -> None:
        """Move the held posts to a temporary file, sorted by author."""
        self._hold_lone_posts()
        authors = sorted(self.held.items())
        block_size = len(authors) // _BLOCKS_PER_SPILL + 1
        starts = range(0, len(authors), block_size)
        file = tempfile.TemporaryFile()  # noqa: SIM115 (it stays open until it has been read back)
        for start in starts:
            pickle.dump(authors[start : start + block_size], file)
        file.seek(0)
        self._spills.append(author for _ in starts for author in pickle.load(file))
        self.held.clear()

    def drain(self) -> Iterator[list[str]]:
        """Yield each author's posts in the order of the authors, and let go of them."""
        if not self._spills and not self.held:
            for first_author in list(self._lone_posts):
                yield from [[post] for post in self._lone_posts.pop(first_author)]
            return
        self._hold_lone_posts()
        authors = sorted(self.held)
        if not self._spills:
            yield from map(self.held.pop, authors)
            return
        in_memory = ((author, self.held.pop(author)) for author in authors)
        merged = heapq.merge(*self._spills, in_memory, key=itemgetter(0))
        for _, parts in groupby(merged, key=itemgetter(0)):
            yield [post for _, posts in parts for post in posts]

    def _hold_lone_posts(self) -> None:
        """Move the lone posts among the others."""
        while self._lone_posts:
            first_author, posts = self._lone_posts.popitem()
            self.held.update(as_held(first_author, posts))


def as_held(first_author: int, posts: Iterable[str]) -> Iterator[_HeldPosts]:
    """Give one post to each of some consecutive authors."""
    return enumerate([[post] for post in posts], start=first_author)

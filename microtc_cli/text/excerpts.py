"""An author's text in a form that does not depend on the order of their posts, and parts of it.

`excerpt(shuffled(posts), size)` is a random part of an author's posts that is the same every time.
A smaller excerpt starts with the same posts as a larger one.
"""

import zlib
from collections.abc import Iterator

from microtc_cli.data import Posts
from microtc_cli.text.characters import composed

# An excerpt's last post usually runs over, so it aims at a little less than its size.
_AIM = 0.9
_MARGIN = 0.1  # the rest of the size

# An excerpt is complete once it lacks no more than this share of a post. A further post, if it is
# as long as the last, would overshoot by more than that.
_NEGLIGIBLE_SHARE_OF_POST = 0.3


def _tidied(posts: Posts) -> Iterator[str]:
    """Yield each post in NFC, without the white space around it."""
    return map(composed, map(str.strip, posts))


def content(posts: Posts) -> tuple[str, ...]:
    """Return the posts that are not blank, tidied and sorted, so that authors can be compared."""
    not_blank = filter(None, _tidied(posts))
    return tuple(sorted(not_blank))


def length(posts: Posts) -> int:
    """Count the characters of an author's `content`."""
    return sum(map(len, _tidied(posts)))


def _checksum(post: str) -> int:
    """Hash a post. Unlike Python's `hash`, this is the same in every process."""
    return zlib.crc32(post.encode(errors="replace"))


def shuffled(posts: Posts) -> list[str]:
    """Return an author's `content` in an order that looks random, and depends on it alone."""
    return sorted(content(posts), key=_checksum)


def excerpt(posts: Posts, size: int) -> list[str]:
    """Take the first posts, up to about `size` characters.

    Posts stay whole, unless one would overshoot the aim by more than the whole size. That one is
    cut where the excerpt reaches its size. So an excerpt is always shorter than twice `size`.
    """
    chosen = []
    missing = _AIM * size
    for post in posts:
        if len(post) <= missing + size:
            taken = post
        else:
            room = round(missing + _MARGIN * size)
            taken = post[:room]
        chosen.append(taken)
        missing -= len(taken)
        if missing <= _NEGLIGIBLE_SHARE_OF_POST * min(len(post), size):
            break
    return chosen

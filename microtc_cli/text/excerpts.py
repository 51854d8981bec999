"""An author's text in a form that depends on no order, and parts of it."""

import zlib

from microtc_cli.data import Posts
from microtc_cli.text.items import composed


def content(posts: Posts) -> tuple[str, ...]:
    return tuple(sorted(filter(None, map(composed, map(str.strip, posts)))))


def length(posts: Posts) -> int:
    return sum(map(len, map(composed, map(str.strip, posts))))


def shuffled(posts: Posts) -> list[str]:
    return sorted(content(posts), key=lambda post: zlib.crc32(post.encode(errors="replace")))


def excerpt(posts: Posts, size: int) -> list[str]:
    """The first posts, to about so many characters. They stay whole, unless one is far too long."""
    chosen, missing = [], 0.9 * size
    for post in posts:
        chosen.append(post if len(post) <= missing + size else post[: round(missing + 0.1 * size)])
        if (missing := missing - len(chosen[-1])) <= 0.3 * min(len(post), size):
            break
    return chosen

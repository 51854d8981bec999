"""What is particular to each network's exports: a table of facts, apart from the readers.

Headings are written as the exports spell them, and match in any spelling.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from microtc_cli.formats.headings import heading_key

# What stands in place of a post that is gone. It counts only as the whole of a post.
REMOVED_POSTS = frozenset({"[removed]", "[deleted]", "[ Removed by Reddit ]"})

# The columns with the whole text of a tweet whose `text` is cut off. The first that is filled wins.
FULL_TEXT_HEADINGS = ("note_tweet.text", "extended_tweet.full_text")

# Telegram and Discord list a chat's messages under this key, beside the `name` of the chat.
CHAT_KEY = "messages"

# How a line of WhatsApp's log starts: `02/03/21, 10:00 - Ann: ` or `[02.03.21, 10:00:59] Ann: `.
CHAT_LOG_LINE = re.compile(
    r"\W*\d{1,4}[-/.]\d\d?[-/.]\d{2,4},? \d\d?[:.]\d\d[^-\]]{0,12}(?:- |\] )"
)


class Export(NamedTuple):
    """A kind of export that the usual headings do not suffice to read.

    Attributes:
        signature: The headings by which it is known. A table must have all of them.
        author: The heading of the authors, which might mean something else in another table.
        text: The headings of the parts of a post.
        has_one_author: Whether it holds one account's posts, and does not name that account.
        has_text_in_pieces: Whether a list is one post, cut wherever its formatting changes.
    """

    signature: tuple[str, ...]
    author: str | None = None
    text: tuple[str, ...] = ()
    has_one_author: bool = False
    has_text_in_pieces: bool = False


EXPORTS = {
    "Twitter archive": Export(("tweet.id_str", "tweet.full_text"), has_one_author=True),
    "Mastodon archive": Export(("actor", "object.content"), author="actor"),
    "Bluesky stream": Export(
        ("did", "commit.record.text"), author="did", text=("commit.record.text",)
    ),
    "Reddit submissions": Export(("selftext",), text=("title", "selftext")),
    "Telegram chat": Export(("type", "from", "from_id", "text"), has_text_in_pieces=True),
}
_NO_EXPORT = Export(signature=())


class Mark(NamedTuple):
    """A cell by which an export says that its row has no text by the row's author.

    Attributes:
        heading: The column of that cell.
        pattern: A regular expression for the start of the cell. By default any filled cell counts.
        beside: A heading that the table must have too, because `heading` alone is too common.
        is_repost: Whether the row passes on someone else's post. Otherwise it is no post at all.
        names_author: Whether the row names the account that acted, who stays among the authors.
    """

    heading: str
    pattern: str | None = None
    beside: str | None = None
    is_repost: bool = True
    names_author: bool = True


MARKS = (
    # Twitter. A column without a dotted path is one whose first rows are all null.
    Mark("retweeted_status"),
    Mark("retweeted_status.id"),
    Mark("retweeted_status.id_str"),
    Mark("referenced_tweets", r"\[.*'retweeted'|\[.*\"retweeted\""),
    Mark("referenced_tweets.retweeted.id"),
    Mark("is_retweet", r"(?i:true|1)$"),
    Mark("tweet.full_text", r"RT @\w+: ", beside="tweet.id_str"),  # an archive has no other mark
    # Mastodon
    Mark("reblog", r"\{"),
    Mark("reblog.id"),
    Mark("type", "Announce$", beside="actor"),
    # Bluesky. In a feed, a repost names the author of the original.
    Mark("reason.$type", r"app\.bsky\.feed\.defs#reasonRepost$", names_author=False),
    Mark("commit.record.$type", r"app\.bsky\.feed\.repost$"),
    Mark("commit.record.$type", r"(?!app\.bsky\.feed\.post$)", is_repost=False, names_author=False),
    # Telegram
    Mark("forwarded_from", beside="from_id"),
    Mark("type", "service$", beside="from_id", is_repost=False, names_author=False),
)


def recognise_export(headings: Iterable[str]) -> Export:
    """Return the kind of export that has these headings, or one without any facts."""
    keys = set(map(heading_key, headings))
    for export in EXPORTS.values():
        if keys.issuperset(map(heading_key, export.signature)):
            return export
    return _NO_EXPORT

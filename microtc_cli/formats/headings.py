"""The headings that tables usually have, and the forms in which names are compared."""

import re
import unicodedata

# As keys. A later group counts only if no column is in an earlier one: `id` often numbers the post.
_AUTHORS = (
    "author authorid authid authorname user userid username uid screenname handle account accountid twitteruserid "
    "speaker participant participantid"
)
_NESTED_AUTHORS = "authordid postauthordid userscreenname accountacct authorhandle attributedto"
IDS = [
    {*_AUTHORS.split()},
    {*_NESTED_AUTHORS.split()},
    {"filename", "file", "fileid"},
    {"id"},
    {"name"},
]
_POSTS = "text texts fulltext tweet tweets tweettext post posts content body message comment document documents"
_NESTED_POSTS = "tweetfulltext recordtext postrecordtext objectcontent"
TEXTS = [{*_POSTS.split(), "essay", "review"}, {*_NESTED_POSTS.split()}, {"status"}]
ANY_ID, ANY_TEXT = set[str]().union(*IDS), set[str]().union(*TEXTS)

MISSING = ("na", "n/a", "#n/a", "nan", "<na>", "null")  # labels that stand for none
BOOKKEEPING = re.compile(r"|unnamed\d+|index|[x1]|(?:post|tweet|status|message|comment|row)?id")


def clean_id(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def heading_key(heading: str) -> str:
    """Headings match whatever their case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def trait_name(heading: str) -> str:
    """`Age Group` is `age_group`: a name that does for a column, a TOML table and an XML attribute."""
    return re.sub(r"[\s!-,./:-@\[-^`{-~\x00-\x1f]+", "_", clean_id(heading).lower()).strip("_")

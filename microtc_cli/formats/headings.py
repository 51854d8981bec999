"""The headings that tables usually have, and the forms in which names are compared.

The headings here are keys, as `heading_key` makes them: `userscreenname` stands for
`user.screen_name`, `User Screen Name` and any other spelling.
"""

import re
import string
import unicodedata


def _keys(text: str) -> set[str]:
    """Make a set of the keys that a text lists."""
    return set(text.split())


AUTHOR_KEYS = _keys(
    "author authorid authid authorname user userid username uid screenname handle account "
    "accountid twitteruserid speaker participant participantid"
)
# Paths in the networks' exports, such as Bluesky's `post.author.did`.
NESTED_AUTHOR_KEYS = _keys(
    "authordid postauthordid userscreenname accountacct authorhandle attributedto "
    "userdid fromid tweetuserid"
)
_POST_KEYS = _keys(
    "text texts fulltext tweet tweets tweettext post posts content body message comment "
    "document documents essay review"
)
_NESTED_POST_KEYS = _keys("tweetfulltext recordtext postrecordtext objectcontent")

# The headings of the column of ids, and of the column of posts, from the surest group to the least
# sure. A group counts only if no column is in an earlier one: `id` often numbers the post.
IDS = [AUTHOR_KEYS, NESTED_AUTHOR_KEYS, {"filename", "file", "fileid"}, {"id"}, {"name"}]
TEXTS = [_POST_KEYS, _NESTED_POST_KEYS, {"status"}]

ANY_ID = {key for group in IDS for key in group}
ANY_TEXT = {key for group in TEXTS for key in group}

# Words in the heading of a column that may name people, and of one that does not. They are too
# vague to choose the ids by, and only decide whether the user is asked who the author is.
PERSON_WORDS = AUTHOR_KEYS | _keys(
    "writer poster sender creator owner person member blogger reviewer commenter contributor "
    "respondent student patient customer nick nickname login who by from autor auteur usuario"
)
# Words that may stand beside those in the heading of a column that names people, as in `sender_id`
# and `posted_by`. With any other, as in `user_location`, the column says something about them.
NAMING_WORDS = _keys(
    "id ids did str key hash number no name screen display full created posted written sent"
)
SUBJECT_WORDS = _keys(
    "topic subtopic theme category subcategory class subclass label genre source lang language "
    "date time timestamp day week month year"
)

# The heading of the column that `id_from_file` adds to a table, with the names of its files.
FILE_NAME = "filename"

# What R, pandas, Excel and databases write in place of a missing label, in lower case.
MISSING = ("na", "n/a", "#n/a", "nan", "<na>", "null")

# The keys of columns that only number the rows, and so are no traits. Use it with `fullmatch`.
BOOKKEEPING = re.compile(
    r"""
                        # no heading at all
    | unnamed \d+       # pandas' `Unnamed: 0`
    | index
    | [x1]              # R's `X` and `...1`
    | (?: post | tweet | status | message | comment | row )? id
    """,
    re.VERBOSE,
)

_NOT_LETTERS_OR_DIGITS = re.compile(r"[\W_]+")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # of `from_name`, `fromName` or `FROM NAME`

# What a trait's name cannot hold: white space, control characters, and ASCII punctuation other
# than `-` and `_`. `\W` would also take the combining marks that many scripts need.
_FORBIDDEN_PUNCTUATION = string.punctuation.replace("-", "").replace("_", "")
_NOT_IN_TRAIT_NAME = re.compile(rf"[\s\x00-\x1f{re.escape(_FORBIDDEN_PUNCTUATION)}]+")


def clean_id(text: str) -> str:
    """Strip an id and compose its accents, so that a file's name and a table's cell agree."""
    return unicodedata.normalize("NFC", text.strip())


def clean_ids(texts: list[str]) -> list[str]:
    """Apply `clean_id` to a whole column. ASCII has no accents, so it is only stripped."""
    clean = str.strip if "".join(texts).isascii() else clean_id
    return list(map(clean, texts))


def heading_key(heading: str) -> str:
    """Reduce a heading to the form in which headings match: `User ID` gives `userid`."""
    return _NOT_LETTERS_OR_DIGITS.sub("", heading.casefold())


def heading_words(heading: str) -> list[str]:
    """List the words of a heading in lower case: `fromName` gives `from` and `name`."""
    return [word.lower() for word in _WORD.findall(heading)]


def names_people(heading: str) -> bool:
    """Tell whether a heading says no more than who someone is, as `nick` and `sender_id` do."""
    if heading_key(heading) in PERSON_WORDS:
        return True
    words = set(heading_words(heading)) - NAMING_WORDS
    return bool(words) and words <= PERSON_WORDS


def trait_name(heading: str) -> str:
    """Turn a heading into a trait's name: `Age Group` gives `age_group`.

    Such a name does for a column, a TOML table and an XML attribute.
    """
    name = clean_id(heading).lower()
    return _NOT_IN_TRAIT_NAME.sub("_", name).strip("_")

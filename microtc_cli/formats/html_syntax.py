"""Telling HTML from text that only has angle brackets, such as `<3` or `if a<b or c>d`.

Posts are arbitrary text, so the patterns use possessive quantifiers (`*+` and `++`). These never
backtrack, which keeps a search linear in the length of the post.
"""

import re
from collections.abc import Iterable


def _names(text: str) -> frozenset[str]:
    """Make a set of the names that a text lists."""
    return frozenset(text.split())


def _any_of(names: Iterable[str]) -> str:
    """Make the pattern that matches any one of these names."""
    return "(?:" + "|".join(sorted(names)) + ")"


# Elements that a browser sets apart, so that they separate words.
BLOCK_TAGS = _names(
    "address article aside blockquote body br caption center dd div dl dt figcaption figure footer "
    "form h1 h2 h3 h4 h5 h6 header hr iframe li nav ol p pre section table td th title tr ul"
)
# Elements whose content a browser does not show.
HIDDEN_TAGS = _names("script style")
# Elements that may lie inside a word. Microsoft Word writes `o:p`.
_INLINE_TAGS = _names(
    "a abbr b big cite code del em font i ins mark q s small span strike strong sub sup u o:p"
)
_EMPTY_TAGS = _names("area col embed img input link meta param wbr")
# The known elements, other than the hidden ones.
TAGS = BLOCK_TAGS | _INLINE_TAGS | _EMPTY_TAGS | _names("head html tbody")

# After one of these, a parser sees no tag until the closing one. Unclosed, it swallows the rest.
_RAW_TEXT_TAGS = HIDDEN_TAGS | _names("title iframe textarea plaintext xmp noembed noframes")

_CLOSED_TAGS = BLOCK_TAGS | HIDDEN_TAGS | _INLINE_TAGS
_OFTEN_UNCLOSED_TAGS = _names("br hr p li")
_TAGS_WITH_ATTRIBUTES = _names("a br div embed font hr iframe img p span")
_ATTRIBUTES_WITHOUT_VALUE = _names(
    "allowfullscreen async checked controls defer disabled hidden itemscope noshade nowrap selected"
)

_FLAGS = re.IGNORECASE | re.VERBOSE

# What hardly ever occurs in plain text. A bare `<b>` is not enough.
_SIGN_OF_HTML = re.compile(
    rf"""
    < (?:
        / {_any_of(_CLOSED_TAGS)} \s*+ >                            # </b>
      | {_any_of(_OFTEN_UNCLOSED_TAGS)} \s*+ /? >                   # <br>
      | !-- [^<>]* -->                                              # <!-- a comment -->
      | {_any_of(_TAGS_WITH_ATTRIBUTES)} \s++ [\w-]++ = ["'\w]      # <a href="
    )
    """,
    _FLAGS,
)

# A whole document inside one element of any name, such as `<content>...</content>`.
_WRAPPED_DOCUMENT = re.compile(
    r"""
    \s*+ < (?P<name> [a-z] [\w:-]*+ ) [^<>]*+ >
    .*
    </ (?P=name) > \s*+
    """,
    _FLAGS | re.DOTALL,
)

_TAG_NAME = r"[a-z] [\w:.-]*+"

# All of an opening tag between its name and its `>`. Words without a value must be known
# attributes, so that `<b then c>` is no tag.
_REST_OF_TAG = rf"""
    (?: \s++ {_any_of(_ATTRIBUTES_WITHOUT_VALUE)} \b (?!=) )*+
    (?:
        \s++ [\w:-]++ \s*+ (?==)      # the name of an attribute that has a value
        (?:
            = \s*+ " [^"]*+ "         # a value in quotes may hold `<` and `>`
          | = \s*+ ' [^']*+ '
          | [^<>=]++                  # a bare value, or further names
          | =
        ){{1,200}}+                   # more than any real tag has; it bounds the work
    )?
    \s*+ /?
"""

# What follows a `<` that is surely markup.
_SURE_MARKUP = rf"""
    / {_TAG_NAME} \s*+ >                                    # any closing tag
  | {_any_of(TAGS - _RAW_TEXT_TAGS)} {_REST_OF_TAG} >       # a known opening tag
  | (?: !doctype | !\[ | \?xml ) [^<>]*+ >                  # a declaration
"""

# Any other `<`. Only the bracket is consumed, and the groups say what follows it.
_DOUBTFUL_BRACKET = re.compile(
    rf"""
    < (?! {_SURE_MARKUP} )
    (?=
        (?P<name> {_TAG_NAME} ) (?P<rest> {_REST_OF_TAG} ) >    # the shape of an opening tag
      | (?P<comment> !-- )                                      # the start of a comment
      |                                                         # or anything else
    )
    """,
    _FLAGS,
)

_CLOSING_TAG = re.compile(rf"</ ( {_TAG_NAME} )", _FLAGS)


def is_html(document: str) -> bool:
    """Tell whether a document is HTML, and not plain text."""
    if "<" not in document:
        return False
    return bool(_SIGN_OF_HTML.search(document) or _WRAPPED_DOCUMENT.fullmatch(document))


def escape_stray_brackets(document: str) -> str:
    """Escape each `<` in an HTML document that opens no tag and no comment.

    A parser would drop all from there to the next `>`, or to the end of the document.
    """
    if not _DOUBTFUL_BRACKET.search(document):
        return document
    closed_names = {name.lower() for name in _CLOSING_TAG.findall(document)}
    last_comment_end = document.rfind("-->")

    def opens_markup(bracket: re.Match[str]) -> bool:
        """Take a comment for one if it ends, and a tag if it is closed or has attributes."""
        if bracket["comment"]:
            return bracket.start() < last_comment_end
        if not bracket["name"]:
            return False
        name = bracket["name"].lower()
        if name in closed_names:
            return True
        has_attributes_or_slash = bool(bracket["rest"].strip())
        return has_attributes_or_slash and name not in _RAW_TEXT_TAGS

    def replacement(bracket: re.Match[str]) -> str:
        """Keep or escape one bracket."""
        return "<" if opens_markup(bracket) else "&lt;"

    return _DOUBTFUL_BRACKET.sub(replacement, document)

"""The regular expressions of URLs, users, hashtags, emoticons and numbers.

They read shapes (see `characters.py`), and not the text itself. So they are in lower case, `0-9`
is a digit of any script, and one byte stands for all other letters.

Two habits keep them fast:

- A pattern starts with a literal or a set, because `re` scans for those quickly. A condition on
  what comes before therefore follows that start: `@(?<![a-z]@)` is an `@` after no letter.
- `++` and `*+` are possessive: they never give back what they have matched.
"""

from microtc_cli import kernel

# Shapes, as the characters that stand for them in a pattern

_LETTER = chr(kernel.LETTER)  # not ASCII, of a script with spaces: é, ж, ب
_UNSPACED_LETTER = chr(kernel.UNSPACED)  # of a script such as Chinese or Thai
_COMBINING = chr(kernel.MARK)  # a combining mark, or a variation selector
_JOINER = chr(kernel.JOINER)
_SKIN_TONE = chr(kernel.TONE)
KEYCAP = chr(kernel.KEYCAP)
HALF_A_FLAG = chr(kernel.FLAG)

# The contents of sets, to be put between [ and ]

_SPACED_ALNUM = f"a-z0-9_{_LETTER}"
_ANY_ALNUM = f"{_SPACED_ALNUM}{_UNSPACED_LETTER}"
_URL_ASCII = "!#-;=?-{}~"  # printable ASCII but for " < > and |
_PICTOGRAPHS = f"{chr(kernel.HAPPY)}-{chr(kernel.PICTURE)}"  # the shapes of all five classes

_NO_ALNUM_FOLLOWS = f"(?![{_ANY_ALNUM}])"
_NO_DIGIT_FOLLOWS = "(?![0-9])"

# URLs

# All that follows a URL's start. It ends where a script without spaces begins, and it leaves out
# trailing punctuation, such as the bracket and the stop in "(www.example.org)."
_URL_CHARACTER = f"[{_URL_ASCII}{_LETTER}{_COMBINING}]"
_LAST_URL_CHARACTER = f"[{_SPACED_ALNUM}{_COMBINING}/=-]"
_REST_OF_URL = f"{_URL_CHARACTER}*{_LAST_URL_CHARACTER}"

# https://example.org/a?b=1
URL_WITH_SCHEME = f"https?://{_REST_OF_URL}"

# www.example.org, but neither "awww.that" nor "www..."
_WWW_AT_START_OF_WORD = rf"www\.(?<![{_SPACED_ALNUM}]www\.)"
URL_WITH_WWW = f"{_WWW_AT_START_OF_WORD}(?=[{_SPACED_ALNUM}]){_REST_OF_URL}"

# pic.twitter.com/Ab1, which Twitter joins to the word before it
TWITTER_PICTURE_URL = rf"pic\.twitter\.com/{_REST_OF_URL}"

# bit.ly/abc, but not "me@a.com/b". The endings are listed, because any two letters would also take
# "node.js/react".
_TOP_LEVEL_DOMAIN = (
    "(?:com|org|net|edu|gov|info|link|app|am|ar|at|au|be|br|ca|cc|ch|cl|cn|co|de|do|ee|es|eu|fi|fm|"
    "fr|gd|gg|gl|gy|ie|im|in|io|it|jp|kr|li|ly|me|mp|ms|mx|nl|nu|nz|pe|pr|pt|rs|ru|sa|se|st|tl|to|"
    "tt|tv|uk|us|ws)"
)
_NOT_INSIDE_A_WORD = f"(?<![{_SPACED_ALNUM}@/-])"
_NOT_INSIDE_A_HOST = rf"(?<![{_SPACED_ALNUM}-]\.)"
_HOST = rf"(?:[a-z0-9-]++\.)++{_TOP_LEVEL_DOMAIN}"
_START_OF_PATH = "/(?=[a-z0-9@_-])"
URL_WITH_PATH = f"{_NOT_INSIDE_A_WORD}{_NOT_INSIDE_A_HOST}{_HOST}{_START_OF_PATH}{_REST_OF_URL}"

# Users and hashtags

_NAME = f"[{_ANY_ALNUM}][{_ANY_ALNUM}{_COMBINING}{_JOINER}]*"
_SPACED_NAME = f"[{_SPACED_ALNUM}][{_SPACED_ALNUM}{_COMBINING}{_JOINER}]*"

# @ana_1 and @田中, but not "me@example.org". In "@ana今日は" the name is "ana".
_AT_SIGN_OUTSIDE_EMAIL = "@(?<![a-z0-9_]@)"
USER = f"{_AT_SIGN_OUTSIDE_EMAIL}(?:{_SPACED_NAME}|{_NAME})"

# The corpora of PAN 2020 to 2022 come with #URL#, #USER# and #HASHTAG# in place of the items.
PAN_URL = "#url#"
PAN_USER = "#user#"

# #año, #a今日, and PAN's #HASHTAG#
HASHTAG = f"#(?:hashtag#|{_NAME})"

# Emoji

# 1️⃣
KEYCAP_EMOJI = f"[0-9#*]{_COMBINING}?{KEYCAP}"

# 🇪🇸, or a lone half of a flag
FLAG_EMOJI = f"{HALF_A_FLAG}{HALF_A_FLAG}?{_COMBINING}*"

# 😀, 👍🏽 with its skin tone, or a joined sequence such as 👨‍👩‍👧
_EMOJI_MODIFIERS = f"[{_COMBINING}{KEYCAP}{_SKIN_TONE}]*+"
_SINGLE_EMOJI = f"[{_SKIN_TONE}{_PICTOGRAPHS}]{_EMOJI_MODIFIERS}"
EMOJI = f"{_SINGLE_EMOJI}(?:{_JOINER}(?:{_SINGLE_EMOJI})?)*+"

# ASCII faces

_EYES_TEAR_AND_NOSE = "[:;=]'?-?"  # only the eyes are needed

# :) ;-] =))) :D :-P, but not "re:draft"
_SMILE = r"[)\]]++"
_GRIN_OR_TONGUE = f"(?:d++|p++){_NO_ALNUM_FOLLOWS}"
SMILING_FACE = f"{_EYES_TEAR_AND_NOSE}(?:{_SMILE}|{_GRIN_OR_TONGUE})"

# xD and XDDD, as a word of their own
_X_AT_START_OF_WORD = f"x(?<![{_ANY_ALNUM}{_COMBINING}]x)"
LAUGHING_FACE = f"{_X_AT_START_OF_WORD}d++{_NO_ALNUM_FOLLOWS}"

# ^^ ^_^ ^.^
SMILING_EYES = r"\^[_.-]?\^"

# :( :'-[ :/ =\ but neither "note:(see)" nor "ftp://"
_FROWN = r"[(\[]++"
_SLANTED_MOUTH = r"[/\\]"
SAD_FACE = f"{_EYES_TEAR_AND_NOSE}(?:{_FROWN}|{_SLANTED_MOUTH}){_NO_ALNUM_FOLLOWS}(?!/)"

# </3
BROKEN_HEART = f"</3++{_NO_DIGIT_FOLLOWS}"

_HEART = f"<3++{_NO_DIGIT_FOLLOWS}"  # <3 <333, but not "<30"
_KISS = rf":-?\*++{_NO_ALNUM_FOLLOWS}"  # :* :-*
HEART_OR_KISS = f"{_HEART}|{_KISS}"

_PUZZLED_FACE = f":-?[o|s]{_NO_ALNUM_FOLLOWS}"  # :o :-| :S
_WEARY_FACE = "-[_.]-"  # -_- -.-
_WINCING_FACE = ">[_.]<"  # >_< >.<
OTHER_FACE = f"{_PUZZLED_FACE}|{_WEARY_FACE}|{_WINCING_FACE}"

# Numbers

# 7, 1,000.5 and ٢٠١٧. The first digit stands apart, so that the pattern starts with a plain set.
_DIGITS = "[0-9][0-9]*+"
_SEPARATOR_AND_DIGITS = "(?:[.,][0-9]++)"
NUMBER = f"{_DIGITS}{_SEPARATOR_AND_DIGITS}*+"

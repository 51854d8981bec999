"""Normalising and tokenizing, written the slow, obvious way, on strings.

The fast code is tested against this. It covers what can be built from `strategies.PIECES` and the
invented corpora, so it knows only a few faces and scripts.
"""

import string
import unicodedata
from collections import Counter
from itertools import groupby
from typing import NamedTuple

import regex

from microtc_cli import kernel

# The patterns use `regex.V1`, in which [a--b] is the set a without the set b.
ALNUM = r"[\p{L}\p{N}_]"
SPACED_ALNUM = r"[\p{L}\p{N}_--[\p{Han}\p{Hiragana}]]"
MARK = r"[\p{M}--\u20e3]"  # a combining mark, but not the keycap
MARK_OR_JOINER = r"[\p{M}\u200c\u200d--\u20e3]"
NAME = f"{ALNUM}(?:{ALNUM}|{MARK_OR_JOINER})*"
SPACED_NAME = f"{SPACED_ALNUM}(?:{SPACED_ALNUM}|{MARK_OR_JOINER})*"

URL_SIGN = "[!#-;=?-{}~’٫٬＃＠]"
URL_CHARACTER = f"(?:{URL_SIGN}|{SPACED_ALNUM}|{MARK})"
LAST_URL_CHARACTER = rf"(?:{SPACED_ALNUM}|[/=\-]|{MARK})"
REST_OF_URL = f"{URL_CHARACTER}*{LAST_URL_CHARACTER}"

SINGLE_EMOJI = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}][\p{M}\p{Emoji_Modifier}]*"
EMOJI = rf"{SINGLE_EMOJI}(?:\u200d(?:{SINGLE_EMOJI})?)*"
FLAG = r"\p{Regional_Indicator}{2}\p{M}*"

# What a reader sees as one character: a flag, an emoji, a character with its marks, or a space.
CLUSTER = regex.compile(rf"{FLAG}|{EMOJI}|\S[\p{{M}}\u200c\u200d]*| ", regex.V1)
WORD_CHARACTER = regex.compile(r"[\p{L}\p{N}\p{M}_@#'’\u200c\u200d]")

APOSTROPHE = regex.compile("['’]")
PUNCTUATION = regex.compile(rf"[\p{{P}}{regex.escape(string.punctuation)}]")
DIACRITIC = regex.compile(r"[\u0300-\u036f\u064b-\u065f\u0640]")
RIGHT_TO_LEFT_MARK = "\u200f"


class Rule(NamedTuple):
    option: str  # the text option that applies to a match
    kind: str | None  # its placeholder's name, or None if that depends on the emoji
    pattern: str


RULES = [
    Rule("urls", "url", f"(?i)https?://{REST_OF_URL}"),
    Rule("urls", "url", rf"(?i)(?<!{SPACED_ALNUM})www\.(?={SPACED_ALNUM}){REST_OF_URL}"),
    Rule("users", "user", rf"(?<![a-zA-Z\d_])@(?:{SPACED_NAME}|{NAME})"),
    Rule("hashtags", "hashtag", f"#{NAME}"),
    Rule("emoticons", "picture", r"[\d#*]\ufe0f?\u20e3"),
    Rule("emoticons", "flag", r"\p{Regional_Indicator}{1,2}\p{M}*"),
    Rule("emoticons", None, EMOJI),
    Rule("emoticons", "happy", r":-?\)+"),
    Rule("emoticons", "sad", rf":-?\(++(?!{ALNUM})"),
    Rule("numbers", "number", r"\d+(?:[.,٫٬]\d+)*"),
]
EMOJI_KINDS = {"😀": "happy", "👍": "happy", "😢": "sad", "❤": "love"}

# The kernel's placeholders lie beyond Unicode, so here private-use characters stand for them.
KINDS = ["url", "user", "hashtag", "number", "happy", "sad", "love", "face", "picture", "flag"]
PLACEHOLDERS = {kind: chr(0xE000 + number) for number, kind in enumerate(KINDS)}


class Segment(NamedTuple):
    """An item, or the ordinary text between two items, which has no option and no kind."""

    text: str
    option: str | None = None
    kind: str | None = None


def split_by_rule(text, rule):
    """Cut ordinary text into a rule's matches and what lies between them."""
    segments = []
    # With the pattern in a group, `split` gives text and matches in turn.
    for place, part in enumerate(regex.split(f"({rule.pattern})", text, flags=regex.V1)):
        is_match = place % 2 == 1
        if is_match:
            kind = rule.kind or EMOJI_KINDS.get(part[0], "picture")
            segments.append(Segment(part, rule.option, kind))
        else:
            segments.append(Segment(part))
    return segments


def find_items(post):
    """Cut a post into segments. What lies inside one item is no other item."""
    visible = unicodedata.normalize("NFC", post).replace(RIGHT_TO_LEFT_MARK, "")
    segments = [Segment(visible)]
    for rule in RULES:
        finer_segments = []
        for segment in segments:
            if segment.option:
                finer_segments.append(segment)
            else:
                finer_segments += split_by_rule(segment.text, rule)
        segments = finer_segments
    return segments


def normalise_segment(segment, options):
    """Apply every text option but `squeeze_repeats` to one segment."""
    text = segment.text
    if segment.option:
        handling = getattr(options, segment.option)
        if handling == "group":
            return PLACEHOLDERS[segment.kind]
        if handling == "remove":
            return " "
    elif options.strip_punctuation:
        text = APOSTROPHE.sub("", text)
        text = PUNCTUATION.sub(" ", text)

    if options.lowercase:
        text = text.lower().replace("ς", "σ")
    if options.strip_diacritics:
        decomposed = unicodedata.normalize("NFD", text)
        text = unicodedata.normalize("NFC", DIACRITIC.sub("", decomposed))
    return text


def normalise(post, options):
    """Return a post's normalised text, with a space at both ends unless it is empty."""
    text = "".join(normalise_segment(segment, options) for segment in find_items(post))
    text = " ".join(text.split())
    if options.squeeze_repeats:
        runs = groupby(CLUSTER.findall(text))
        text = "".join(cluster for cluster, _ in runs)
    return f" {text} " if text else ""


def split_words(text):
    """Cut normalised text into runs of word characters, and single other characters."""
    words = []
    in_word = False
    for cluster in CLUSTER.findall(text):
        is_word_character = WORD_CHARACTER.match(cluster) is not None
        if is_word_character and in_word:
            words[-1] += cluster
        elif cluster != " ":
            words.append(cluster)
        in_word = is_word_character
    return words


def count(posts, options, tokenizer):
    """Count one author's terms. A term is a tuple of characters or of words."""
    step = tokenizer.gap + 1
    span = (tokenizer.size - 1) * step + 1
    counts = Counter()
    for post in posts:
        text = normalise(post, options)
        units = list(text) if tokenizer.characters else split_words(text)
        for start in range(len(units) - span + 1):
            term = tuple(units[start : start + span : step])
            counts[term] += 1
    return counts


def as_string(codes):
    """Turn the kernel's codes into text, with the placeholders above and a bar between posts."""
    characters = []
    for code in codes:
        if code >= kernel.PLACEHOLDER:
            kind = KINDS[code - kernel.PLACEHOLDER]
            characters.append(PLACEHOLDERS[kind])
        elif code == kernel.BREAK:
            characters.append("|")
        else:
            characters.append(chr(code))
    return "".join(characters)

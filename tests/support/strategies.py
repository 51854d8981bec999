"""Inputs for the property tests of normalising and counting."""

from hypothesis import strategies as st

from microtc_cli.text.normalise import Handling, Normalisation

# The pinned digest in test_text.py is made from NAMES and PIECES, in this order.

# Tokenizers of each kind
NAMES = [
    "word1",
    "word2",
    "word3",
    "char1",
    "char3",
    "char4",
    "char9",
    "skip2-1",
    "skip2-2",
    "skip3-1",
]

# Pieces from which to build posts. Each meets some rule of normalising.
_SINGLE_CHARACTERS = "aabAé ñÑ  ß,.!'’_@#1٢¿؟،好が\n\t\u200f"
_MARKS_AND_CASE = ["e\u0301", "q\u0303", "ΟΣ ", "مَـ", "कि", "न्"]
_ITEMS_AND_REPEATS = ["www.", "http://t.co/", " :) ", " :-( ", "ooo", "3.14"]
_EMOJI = ["😀", "😢", "❤️", "👍🏽", "👨‍👩‍👧", "🇪🇸", "🇪🇪", "2️⃣", "🌵"]
PIECES = [*_SINGLE_CHARACTERS, *_MARKS_AND_CASE, *_ITEMS_AND_REPEATS, *_EMOJI]

HANDLINGS = st.sampled_from(Handling)

# Any combination of the text options
OPTIONS = st.builds(
    Normalisation,
    hashtags=HANDLINGS,
    numbers=HANDLINGS,
    urls=HANDLINGS,
    users=HANDLINGS,
    emoticons=HANDLINGS,
    lowercase=st.booleans(),
    strip_diacritics=st.booleans(),
    squeeze_repeats=st.booleans(),
    strip_punctuation=st.booleans(),
)

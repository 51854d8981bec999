"""Inputs for the property tests of normalising and counting."""

from hypothesis import strategies as st

from microtc_cli.text.normalise import Handling, Normalisation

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
PIECES = [
    *"aabAé ñÑ  ß,.!'’_@#1٢¿؟،好が\n\t\u200f",
    *[
        "e\u0301",
        "q\u0303",
        "ΟΣ ",
        "مَـ",
        "कि",
        "न्",
        "www.",
        "http://t.co/",
        " :) ",
        " :-( ",
        "ooo",
        "3.14",
    ],
    *["😀", "😢", "❤️", "👍🏽", "👨‍👩‍👧", "🇪🇸", "🇪🇪", "2️⃣", "🌵"],
]
OPTIONS = st.builds(Normalisation, *[st.sampled_from(Handling)] * 5, *[st.booleans()] * 4)

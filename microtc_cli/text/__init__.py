"""The way from posts to tokens.

    characters.py   what kind of character a code point is, and how the switches fold it
    patterns.py     the regular expressions of URLs, users, hashtags, emoticons and numbers
    items.py        marks those items in the posts
    normalise.py    the text options, which keep, group or remove the marked items
    tokens.py       the tokenizers, and `Batch`, which takes posts through the steps above

Beside that way, `spans.py` traces a token back to its text, `excerpts.py` takes a part of an
author's posts, and `copies.py` finds authors who are near copies of each other.
"""

# The version of reading, normalising and hashing, on which saved models depend. A new version may
# only mend text that was misread, because older models are applied with it too.
TEXT_VERSION = 3

"""The file names of PAN 2013 and 2014, such as `a1b2_en_20s_female.xml`.

They hold the author's language and labels. In test data, x's stand in place of the labels.
"""

import os
import re
from typing import NamedTuple

from microtc_cli.formats.headings import clean_id

_LABELLED_STEM = re.compile(
    r"""
    (?P<id> .+ )
    _ (?P<lang> [a-z]{2} )
    _ (?P<age>
        \d\d s                      # 20s
      | \d\d - (?: \d\d | xx )      # 25-34 or 65-xx
      | \d\d \+                     # 65+
      | x+ (?: -x+ )?               # withheld
    )
    _ (?P<gender> male | female | x+ )
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Name(NamedTuple):
    """What the name of an author's file says.

    Attributes:
        id: The author's id.
        lang: The language, if the name has one.
        labels: Gender and age, in the order of a truth file. Empty if the name has neither.
    """

    id: str
    lang: str | None = None
    labels: tuple[str, ...] = ()


def parse_name(path: str) -> Name:
    """Parse the name of a file that ends in `.xml`, in upper or lower case."""
    stem = os.path.basename(path)[: -len(".xml")]
    return parse_stem(clean_id(stem))


def parse_stem(stem: str) -> Name:
    """Parse a file's name without its suffix. A name of any other form is all id."""
    parts = _LABELLED_STEM.fullmatch(stem)
    if not parts:
        return Name(stem)
    gender = _blank_if_withheld(parts["gender"])
    age = _blank_if_withheld(parts["age"])
    labels = (gender, age) if gender or age else ()
    return Name(parts["id"], parts["lang"].lower(), labels)


def _blank_if_withheld(label: str) -> str:
    """Return the label, or an empty string for a placeholder such as `XX-XX`."""
    return label if label.strip("xX-") else ""

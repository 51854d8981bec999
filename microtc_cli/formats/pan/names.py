"""The file names of PAN 2013 and 2014, which hold the language and the labels."""

import os
import re
from typing import NamedTuple

from microtc_cli.formats.headings import clean_id

_NAME = re.compile(
    r"(.+)_([a-z]{2})_(\d\ds|\d\d-(?:\d\d|xx)|\d\d\+|x+(?:-x+)?)_(male|female|x+)", re.IGNORECASE
)


class Name(NamedTuple):
    id: str
    lang: str | None = None
    labels: tuple[str, ...] = ()  # gender and age, as in a truth file; none in test data


def parse_stem(stem: str) -> Name:
    if not (match := _NAME.fullmatch(stem)):
        return Name(stem)
    labels = tuple(label if label.strip("xX-") else "" for label in (match[4], match[3]))
    return Name(match[1], match[2].lower(), labels if any(labels) else ())


def parse_name(path: str) -> Name:
    return parse_stem(clean_id(os.path.basename(path)[: -len(".xml")]))

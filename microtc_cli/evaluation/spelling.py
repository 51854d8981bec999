"""Telling which values of a column name the same group, such as `Forum 1` and `forum  1`."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from microtc_cli.data import clean_label


def group_key(value: object) -> object:
    """Return one key for all the spellings of a group: in any case, spacing or Unicode form."""
    if not isinstance(value, str):
        return value
    return unicodedata.normalize("NFKC", clean_label(value)).casefold() or None


def in_commonest_spelling(values: Sequence[object]) -> list[object]:
    """Spell each group as most of its authors do. A blank value becomes None."""
    uses = Counter(values)
    rarest_first = sorted(uses, key=lambda value: (uses[value], str(value)))
    commonest = {group_key(value): value for value in rarest_first}
    commonest[None] = None
    spelling_of_value = {value: commonest[group_key(value)] for value in uses}
    return [spelling_of_value[value] for value in values]

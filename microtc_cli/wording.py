"""How text for people names a corpus's language, its edition and its rows.

A language is named only where the corpus has one, and an edition only for a PAN corpus. A table
without ids holds documents, and every other corpus holds authors.

Files, JSON and CSV are for programs. They always have a language code and the same keys.
"""

from microtc_cli.data import ALL_LANGUAGES, NO_LANGUAGE, Layout
from microtc_cli.editions import CUSTOM, Edition
from microtc_cli.tabular import Table

AUTHORS = "authors"
DOCUMENTS = "documents"

_PLACEHOLDERS = (NO_LANGUAGE, ALL_LANGUAGES)  # codes that name no language


def with_language(lang: str, noun: str) -> str:
    """Put the language before a trait or another noun: "en gender", or only "gender"."""
    return noun if lang in _PLACEHOLDERS else f"{lang} {noun}"


def language_prefix(lang: str) -> str:
    """Return the start of a line about one language: "en: ", or nothing."""
    return "" if lang in _PLACEHOLDERS else f"{lang}: "


def corpus_name(lang: str) -> str:
    """Name one language's part of a corpus: "the en corpus", or only "the corpus"."""
    return f"the {with_language(lang, 'corpus')}"


def edition_line(edition: Edition) -> str:
    """Name a PAN edition, as in "Edition: PAN 2017". Any other corpus gets an empty string."""
    return "" if edition.name == CUSTOM else f"Edition: {edition.title}"


def unit_of(layout: Layout) -> str:
    """Say what a corpus is counted in: "authors" or "documents"."""
    return DOCUMENTS if layout.numbers_rows else AUTHORS


def counted(count: int, unit: str) -> str:
    """Write a count of authors or documents, as in "3 document(s)"."""
    return f"{count} {unit.removesuffix('s')}(s)"


def for_reader(table: Table, unit: str = AUTHORS) -> Table:
    """Head a table's column of counts with `unit`, and drop a `lang` column that names none."""
    first_heading, *other_headings = table.header  # the first may be the name of a user's trait
    other_headings = [unit if heading == AUTHORS else heading for heading in other_headings]
    if first_heading == "lang" and all(row[0] in _PLACEHOLDERS for row in table.rows):
        return Table(other_headings, [row[1:] for row in table.rows])
    return Table([first_heading, *other_headings], table.rows)

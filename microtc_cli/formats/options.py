"""The read options: what the user chose about how a corpus or a truth is read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from microtc_cli.editions import EDITIONS, Edition
from microtc_cli.errors import Option, UsageError, abridged
from microtc_cli.formats.headings import ANY_TEXT, heading_key, trait_name
from microtc_cli.formats.languages import language_code


def as_names(given: str | Sequence[str] | None) -> list[str]:
    """Turn one name, several names or None into a list."""
    if given is None:
        return []
    if isinstance(given, str):
        return [given]
    return list(given)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options of the command line that say how to read, under their Python names.

    Wherever several names are allowed, a single string will do. Names are brought into their
    usual form, so `lang="English"` becomes `("en",)` and `trait="Age Group"` `("age_group",)`.

    Attributes:
        lang: The languages to read from a folder, or the language of a table.
        trait: The traits to read.
        numeric: The traits that are numbers.
        multi_label: The traits in which an author has any number of labels.
        categorical: The traits whose cells are classes, though they look like numbers or lists.
        truth: A file with the labels, if they are not with the authors.
        edition: The year of a PAN edition.
        columns: The headings of a table, or the traits of a truth file, that has no header.
        id: The heading of the authors' ids.
        no_id: Whether each row is an author.
        id_from_file: Whether each table holds one author's posts, and is named after them.
        text: The heading of the posts, or several whose cells make one post together.
        split: The text between the posts of one cell.
        keep_na: Whether `NA`, `null` and the like are classes, and not missing labels.
        folders: The trait whose classes each have a folder.
        encoding: The encoding of tables and text files. None is UTF-8.

    Raises:
        UsageError: If a value is unknown, or two options contradict each other.
    """

    lang: Sequence[str] = ()
    trait: Sequence[str] = ()
    numeric: Sequence[str] = ()
    multi_label: Sequence[str] = ()
    categorical: Sequence[str] = ()
    truth: Path | None = None
    edition: str | None = None
    columns: Sequence[str] | None = None
    id: str | None = None
    no_id: bool = False
    id_from_file: bool = False
    text: Sequence[str] = ()
    split: str | None = None
    keep_na: bool = False
    folders: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        """Bring the names into their usual form, and check the options."""
        usual_forms = {
            "lang": _language_codes(self.lang),
            "trait": _trait_names(self.trait),
            "numeric": _trait_names(self.numeric),
            "multi_label": _trait_names(self.multi_label),
            "categorical": _trait_names(self.categorical),
            "text": tuple(dict.fromkeys(filter(None, as_names(self.text)))),
            "columns": _column_names(self.columns),
            "folders": trait_name(self.folders) if self.folders else None,
        }
        for name, value in usual_forms.items():
            object.__setattr__(self, name, value)  # the only way to set a frozen field

        _check_edition(self.edition)
        _check_encoding(self.encoding)
        for other_kind in ("numeric", "categorical"):
            for name in sorted(set(self.multi_label) & set(getattr(self, other_kind))):
                raise _contradiction("multi_label", other_kind, f"say what kind of trait {name} is")
        if self.folders and self.truth:
            raise _contradiction("folders", "truth", "say where the labels are")
        if self.id and self.no_id:
            raise _contradiction("id", "no_id", "say who the authors are")
        if self.id_from_file and (self.id or self.no_id):
            other = "id" if self.id else "no_id"
            raise _contradiction("id_from_file", other, "say who the authors are")
        if self.edition and self.columns and not self.headings():
            raise _contradiction("edition", "columns", "name the truth's columns")

    @property
    def names_the_authors(self) -> bool:
        """Whether the user has said where the ids are, or that each row is an author."""
        return bool(self.id) or self.no_id or self.id_from_file

    @property
    def only_lang(self) -> str | None:
        """The language of posts that do not say theirs, if exactly one was chosen."""
        return self.lang[0] if len(self.lang) == 1 else None

    @property
    def named_traits(self) -> list[str]:
        """The traits that any option names, each once."""
        names = [*self.trait, *self.numeric, *self.multi_label, *self.categorical]
        return list(dict.fromkeys(names))

    def headings(self, remembered_text: str | None = None) -> Sequence[str]:
        """Return `columns` if they are the headings of a table, and nothing otherwise.

        They are headings if one of them is for posts. If none is, they are the traits of a truth.

        Args:
            remembered_text: The heading that the posts had in a model's training corpus.
        """
        columns = self.columns or ()
        text_keys = ANY_TEXT | heading_keys([*self.text, remembered_text])
        return columns if text_keys & heading_keys(columns) else ()

    @property
    def stated_edition(self) -> Edition | None:
        """The edition that `edition` names, or that `columns` makes up. None if neither does."""
        if self.columns is None or self.headings():
            return EDITIONS.get(self.edition or "")
        traits = [name.lower() for name in self.columns]
        for name in traits:
            if trait_name(name) != name:
                raise UsageError(
                    Option("columns"),
                    f" cannot have {name!r}. Name those after the id in letters, digits, _ and -.",
                )
        return Edition.custom(traits)


def heading_keys(names: Iterable[str | None]) -> set[str]:
    """Return the forms in which these headings are compared. None is passed over."""
    return {heading_key(name) for name in names if name}


def _language_codes(langs: Sequence[str]) -> tuple[str, ...]:
    """Turn names of languages into sorted, distinct codes."""
    codes = set()
    for lang in as_names(langs):
        code = language_code(lang)
        if not code:
            raise UsageError(
                f"{lang!r} is not a language code. Give ", Option("lang"), " one such as en or pt."
            )
        codes.add(code)
    return tuple(sorted(codes))


def _trait_names(names: Sequence[str]) -> tuple[str, ...]:
    """Spell names as traits are spelled."""
    return tuple(trait_name(name) for name in as_names(names))


def _column_names(columns: Sequence[str] | None) -> tuple[str, ...] | None:
    """Split a string such as `id,text,label` into its names."""
    if columns is None:
        return None
    if isinstance(columns, str):
        return tuple(name.strip() for name in columns.split(","))
    return tuple(columns)


def _check_edition(edition: str | None) -> None:
    """Refuse a year in which PAN had no such task."""
    if edition and edition not in EDITIONS:
        raise UsageError(
            f"There is no edition {edition}. Choose ",
            Option("edition"),
            f" from {abridged(sorted(EDITIONS))}.",
        )


def _check_encoding(encoding: str | None) -> None:
    """Refuse a name that Python does not know as an encoding of text."""
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise UsageError(
            f"{encoding!r} is unknown. For ", Option("encoding"), " try utf-8, cp1252 or utf-16."
        ) from None


def _contradiction(first: str, second: str, purpose: str) -> UsageError:
    """Make the error for two options that have the same purpose."""
    return UsageError(Option(first), " and ", Option(second), f" both {purpose}. Give one of them.")

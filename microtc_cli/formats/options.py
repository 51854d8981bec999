"""The options that say how a corpus or a truth is to be read, and which part of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from microtc_cli.data import Layout
from microtc_cli.editions import EDITIONS, Edition
from microtc_cli.errors import UsageError, abridged
from microtc_cli.formats.headings import ANY_TEXT, heading_key, trait_name
from microtc_cli.formats.languages import language_code


def as_names(given: str | Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(() if given is None else given)


@dataclass
class ReadOptions:
    """The first fields are the command line's options. One name does for a list of them."""

    lang: Sequence[str] = ()
    trait: Sequence[str] = ()
    numeric: Sequence[str] = ()
    categorical: Sequence[str] = ()
    truth: Path | None = None
    edition: str | None = None
    columns: Sequence[str] | None = None
    id: str | None = None
    no_id: bool = False
    text: str | None = None
    split: str | None = None
    keep_na: bool = False
    folders: str | None = None
    encoding: str | None = None

    kept: (
        Sequence[str] | None
    ) = ()  # other columns that are wanted. None takes all, and does without a truth
    remembered: Layout = field(default_factory=Layout)  # by a model, or by a run
    answered: Sequence[str] | None = (
        None  # the traits of runs. Then only the truth is read, and no posts
    )
    for_xml: bool = False  # whether those runs are PAN's XML

    def __post_init__(self) -> None:
        if wrong := [lang for lang in as_names(self.lang) if not language_code(lang)]:
            raise UsageError(
                f"{wrong[0]!r} is not a language code. Give --lang one such as en or pt."
            )
        self.lang = sorted({language_code(lang) or lang for lang in as_names(self.lang)})
        for name in ("trait", "numeric", "categorical"):
            setattr(self, name, list(map(trait_name, as_names(getattr(self, name)))))
        self.kept = self.kept and list(map(trait_name, self.kept))
        self.folders = self.folders and trait_name(self.folders)
        if isinstance(self.columns, str):
            self.columns = [name.strip() for name in self.columns.split(",")]
        if self.edition and self.edition not in EDITIONS:
            raise UsageError(
                f"There is no edition {self.edition}. Choose --edition from {abridged(sorted(EDITIONS))}."
            )
        of_truth = self.columns and not self.headings
        for clash, options in [
            (self.folders and self.truth, "--folders and --truth both say where the labels are"),
            (self.id and self.no_id, "--id and --no-id both say who the authors are"),
            (self.edition and of_truth, "--edition and --columns both name the truth's columns"),
        ]:
            if clash:
                raise UsageError(f"{options}. Give one of them.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise UsageError(
                f"{self.encoding!r} is unknown. For --encoding try utf-8, cp1252 or utf-16."
            ) from None

    def like(self, layout: Layout, edition: Edition) -> Self:
        """For authors without labels, in a table or folder that may be laid out as the training corpus was."""
        return replace(
            self, trait=(), remembered=replace(layout, not_ids=(*layout.not_ids, *edition.names))
        )

    @property
    def only_lang(self) -> str | None:
        """The language of posts that do not say theirs."""
        return self.lang[0] if len(self.lang) == 1 else None

    @property
    def named(self) -> list[str]:
        return list(dict.fromkeys([*self.trait, *self.numeric, *self.categorical]))

    @property
    def headings(self) -> Sequence[str]:
        """Columns with one for posts are those of a table without a header. Others are the traits of a truth file."""
        texts = {heading_key(name) for name in (self.text, self.remembered.text) if name} | ANY_TEXT
        return self.columns if self.columns and texts & set(map(heading_key, self.columns)) else ()

    @property
    def stated_edition(self) -> Edition | None:
        if self.columns is None or self.headings:
            return EDITIONS.get(self.edition or "")
        traits = [name.lower() for name in self.columns]
        if odd := [name for name in traits if trait_name(name) != name]:
            raise UsageError(
                f"--columns cannot have {odd[0]!r}. Name those after the id in letters, digits, _ and -."
            )
        return Edition.custom(traits)

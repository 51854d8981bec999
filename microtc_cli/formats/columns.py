"""Which column of a table is which."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from microtc_cli.data import Layout, clean_label
from microtc_cli.editions import TRAIT_NAMES, is_trait_name
from microtc_cli.errors import DataError, Option, abridged, warn
from microtc_cli.formats.headings import (
    ANY_ID,
    ANY_TEXT,
    BOOKKEEPING,
    IDS,
    MISSING,
    TEXTS,
    heading_key,
    trait_name,
)
from microtc_cli.formats.languages import language_code
from microtc_cli.formats.selection import Selection
from microtc_cli.formats.tables import open_table

_SAMPLED_ROWS, _SAMPLED_CHARACTERS = 20_000, 10_000_000
_MANY_VALUES, _MANY_REPEATS = 10, 20


class Columns:
    """A table, and the places of its ids and posts: named ones first, then remembered and usual ones.

    A truth or a run needs no `posts`, and may lack the columns that were named for the corpus.
    """

    def __init__(self, source: Path | Any, selection: Selection, posts: bool = True) -> None:
        self.table, self.selection, remembered = (
            open_table(source, selection),
            selection,
            selection.remembered,
        )
        self._keys = list(map(heading_key, self.table.headings))
        self._taken = {
            heading_key(name) for name in [*selection.named_traits, *(selection.answered or ())]
        }
        self.text = self._find(
            "--text", selection.text, remembered.text, TEXTS, {selection.id}, posts
        )
        not_ids = {
            *remembered.not_ids,
            None if self.text is None else self.table.headings[self.text],
        }
        self.id = (
            None
            if selection.no_id
            else self._find("--id", selection.id, remembered.id, IDS, not_ids, posts)
        )
        if posts and self.text is None:
            missing = f"{self.table.name} has no usual heading for posts. Name it with --text. {self._listed}"
            headless = " If it has no header, name its columns with --columns=id,text,label."
            raise DataError(
                missing if selection.headings(selection.remembered.text) else missing + headless
            )
        self.others: dict[
            str, int
        ] = {}  # the places of the remaining columns, under their names as traits
        for place, heading in enumerate(self.table.headings):
            if place not in (self.id, self.text) and (name := trait_name(heading)):
                self.others[name] = -1 if name in self.others else place

    @property
    def _listed(self) -> str:
        return f"Its columns are {abridged((repr(name[:40]) for name in self.table.headings if name), 60)}."

    def _find(
        self,
        option: str,
        named: str | None,
        known: str | None,
        usual: list[set[str]],
        others: set[Any],
        strict: bool,
    ) -> int | None:
        headings, taken = (
            self.table.headings,
            self._taken | {heading_key(name) for name in others if name},
        )
        groups = [group - taken for group in usual]
        if known and not any(
            heading_key(known) in group for group in usual
        ):  # a usual name waits for its turn
            groups.insert(0, {heading_key(known)})
        if named:
            groups = [{heading_key(named)}, *([] if strict else groups)]
        for group in groups:
            places = [place for place, key in enumerate(self._keys) if key in group]
            for name in (named, known, "user.id", "account.id", "author.id", "author.did"):
                places = [place for place in places if headings[place] == name] or places
            if len(places) > 1 and (strict or option == "--id"):
                rivals = abridged(headings[place] for place in places)
                raise DataError(
                    f"{self.table.name}: {rivals} could each be meant. Choose with {option}. {self._listed}"
                )
            if places:
                return places[0]
        if named and strict:
            raise DataError(
                f"{self.table.name} has no column {named!r}. Check {option}. {self._listed}"
            )
        return None

    @property
    def layout(self) -> Layout:
        names = [
            None if place is None else self.table.headings[place] for place in (self.id, self.text)
        ]
        passed_over = IDS[0] | IDS[1] if heading_key(names[0] or "id") in ANY_ID - IDS[0] else set()
        not_ids = tuple(name for name in self.others if heading_key(name) in passed_over)
        return Layout(
            names[0],
            names[1],
            None,
            self.selection.split or self.selection.remembered.split,
            not_ids,
        )

    def place(self, trait: str) -> int:
        if trait not in self.others:
            choice = abridged(self.others, 30) or "no column"
            raise DataError(
                f"{self.table.name} has no trait {trait}. Choose --trait from {choice}."
            )
        if self.others[trait] < 0:
            raise DataError(
                f"{self.table.name} has several columns called {trait}. Rename all but one."
            )
        return self.others[trait]

    def sample(self, names: Collection[str]) -> tuple[Sequence[Any], dict[str, list[str]]]:
        """The ids and these columns in the first rows."""
        rows, size = [], 0
        for _, (text, *cells) in self.table.rows(
            [self.text, self.id, *(max(self.others[name], 0) for name in names)]
        ):
            rows.append([str(cell)[:100].strip() for cell in cells])
            size += len(text) + 5 * len(cells)
            if len(rows) >= _SAMPLED_ROWS or size >= _SAMPLED_CHARACTERS:
                break
        if not rows:
            raise DataError(f"{self.table.name} has a header, but no rows.")
        ids, *columns = zip(*rows, strict=True)
        return range(len(rows)) if self.id is None else ids, dict(
            zip(names, map(list, columns), strict=True)
        )

    def check_languages(self) -> None:
        for name in self.others.keys() & {"lang", "language"} - {*self.selection.named_traits}:
            if (
                len(
                    langs := {language_code(cell) for cell in self.sample([name])[1][name]}
                    - {None, "und"}
                )
                > 1
            ):
                warn(
                    f"The column {name} of {self.table.name} has {abridged(sorted(map(str, langs)))}, but all rows are "
                    "taken as one language. To keep them apart, give each language a table and a model."
                )

    def _traits(self, names: list[str], pan: bool) -> list[str]:
        selection, all_pans = (
            self.selection,
            bool(names) and self.text is None and TRAIT_NAMES.issuperset(names),
        )
        if pan and all_pans:  # the edition is told from all of them
            return names
        if selection.trait:
            return selection.named_traits
        if selection.kept is None:
            return [
                name
                for name in dict.fromkeys([*names, *selection.named_traits])
                if is_trait_name(name)
            ]
        if chosen := [
            *(name for name in self.others if name in (selection.answered or ())),
            *selection.named_traits,
        ]:
            return list(dict.fromkeys(chosen))
        if (
            len(names := [name for name in names if name not in (*selection.kept, "lang")]) == 1
            or all_pans
        ):
            return names
        if not names:
            raise DataError(
                f"{self.table.name} has no column left for labels. Add one, or name a file with --truth."
            )
        raise DataError(
            f"{self.table.name}: choose the labels with --trait, from {abridged(names, 30)}."
        )

    def choose(self, labels: bool = True, pan: bool = False) -> tuple[list[str], list[str]]:
        """The columns of labels, and the others to keep. `pan`: the truth is that of XML authors or answers."""
        selection, (ids, sample) = self.selection, self.sample(self.others)
        names = [
            name
            for name in sample
            if any(sample[name]) and not BOOKKEEPING.fullmatch(heading_key(name))
        ]
        if selection.kept is None:
            names = [
                name for name in names if self.others[name] >= 0 and is_constant(ids, sample[name])
            ]
        traits = self._traits(names, pan) if labels else []
        kept = [
            name
            for name in (names if selection.kept is None else selection.kept)
            if name in self.others
        ]
        if (
            self.text is not None
            and selection.answered is None
            and not (selection.id or selection.no_id)
        ):
            suspects = {
                name: sample[name]
                for name in sample
                if name not in (*traits, *(selection.kept or ()))
            }
            self._check_authors(ids, suspects, [sample[name] for name in traits if name in sample])
        return traits, [name for name in kept if name not in traits]

    def _check_authors(
        self, ids: Sequence[Any], suspects: dict[str, list[str]], labels: list[list[str]]
    ) -> None:
        """Posts that pass for authors would test each other, and any estimate would be far too high."""
        if len(set(ids)) < 0.98 * len(ids) or not labels:
            return
        found = []
        for name, column in suspects.items():
            uses = Counter(
                value for value, *own in zip(column, *labels, strict=True) if value and any(own)
            )
            repeats, classes = uses.total() - len(uses), len(set(zip(*labels, strict=True)))
            many = len(uses) >= max(_MANY_VALUES, 2 * classes) and repeats >= max(
                _MANY_REPEATS, len(ids) / 20
            )
            if many and classes > 1 and heading_key(name) not in ANY_TEXT:
                found += [self.table.headings[self.others[name]]] * all(
                    is_constant(column, own) for own in labels
                )
        if found:
            own = f", or --id={self.layout.id} to keep those ids" if self.layout.id else ""
            raise DataError(
                f"{self.table.name}: each row would be an author, but {abridged(found)} repeats, and never with another "
                f"label. If that is the author, use --id={found[0]}. If each row is one, use --no-id{own}."
            )


def is_constant(authors: Iterable[Any], cells: Iterable[Any]) -> bool:
    """Whether each author has one value at most."""
    pairs = {
        (author, str(cell)) for author, cell in zip(authors, cells, strict=True) if author != ""
    }
    labels = {cell: clean_label(cell).casefold() for cell in {cell for _, cell in pairs}}
    pairs = {(author, labels[cell]) for author, cell in pairs if labels[cell] not in ("", *MISSING)}
    return len(pairs) == len(dict(pairs))


def only_trait(table_name: str, candidates: Iterable[str], other_columns: Collection[str]) -> str:
    """Return the only candidate that is not wanted for something else, or ask which is meant."""
    remaining = [name for name in candidates if name not in (*other_columns, "lang")]
    if not remaining:
        raise DataError(
            f"{table_name} has no column left for labels. Add one, or name a file with ",
            Option("truth"),
            ".",
        )
    if len(remaining) > 1:
        raise DataError(
            f"{table_name}: choose the labels with ",
            Option("trait"),
            f", from {abridged(remaining, 30)}.",
        )
    return remaining[0]

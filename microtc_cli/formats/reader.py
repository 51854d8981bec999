"""Any corpus as a Dataset: whole and with its truth, so that every fault shows at once, or as a stream without."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from microtc_cli.data import (
    FILE,
    GENRE,
    NO_LANGUAGE,
    PLACE,
    WRITTEN_ID,
    Dataset,
    Layout,
    duplicates,
    has_text,
    in_parts,
    no_text,
    rows_by,
)
from microtc_cli.editions import TRAIT_NAMES
from microtc_cli.errors import (
    DataError,
    Problem,
    UsageError,
    abridged,
    group_by_cause,
    itemise,
    warn,
)
from microtc_cli.formats.columns import Columns
from microtc_cli.formats.folders import (
    find_authors,
    folder_authors,
    input_files,
    lone_table,
    subfolders,
)
from microtc_cli.formats.labels import Labels, Sheet, parse_labels
from microtc_cli.formats.languages import folder_language, language_in_name
from microtc_cli.formats.pan.authors import Author
from microtc_cli.formats.pan.names import parse_stem
from microtc_cli.formats.rows import Authors
from microtc_cli.formats.selection import Selection
from microtc_cli.formats.tables import is_table
from microtc_cli.formats.truth import name_sheet, read_table, truth_beside, truth_sheet
from microtc_cli.progress import progress

Homes = Sequence[str | None]  # for each author, the source of their truth


def _by_author_id(names: Iterable[str], ids: Collection[str]) -> list[str]:
    """A truth may call an author by the name of their file."""

    def known(name: str) -> str:
        stem, extension = os.path.splitext(name)
        stem = stem if extension.lower() in (".xml", ".txt") else name
        return next((one for one in (stem, parse_stem(stem).id) if one in ids), name)

    return [name if name in ids else known(name) for name in names]


def _bare_truths(folder: Path) -> dict[Path, str | None]:
    """The truth files of a folder that need not hold the authors, each with its language."""
    if (lang := folder_language(folder)) and (path := truth_beside(folder, lang)):
        return {path: lang}
    found: dict[Path, str | None] = {
        path: path.stem for path in sorted(folder.glob("[a-z][a-z].txt"))
    }
    inner = {own: folder_language(own) for own in subfolders(folder)}
    below = {path: lang for own, lang in inner.items() if (path := truth_beside(own, lang))}
    if found := found | {path: lang for path, lang in below.items() if lang}:
        return found
    if path := truth_beside(folder, None):
        return {path: None}
    if len(below) > 1:
        raise DataError(
            f"Cannot tell the languages of {abridged(below)}. Name each folder after its language."
        )
    return below


class Corpus:
    """A table, a data frame, or a folder of author files. For the truth of a run, also any truth file."""

    def __init__(self, source: Path | Any, selection: Selection) -> None:
        self.source, self.selection, self.folders, self.columns, self.table = (
            source,
            selection,
            [],
            None,
            None,
        )
        self.name = str(source) if isinstance(source, Path) else "the frame"
        self._scoring = selection.answered is not None
        self.files = input_files(source) if isinstance(source, Path) else []
        if isinstance(source, Path) and not source.exists():
            raise DataError(f"{source} does not exist. Name a table, or a folder of author files.")
        if selection.truth and not selection.truth.is_file():
            raise DataError(f"There is no truth file {selection.truth}. Check --truth.")
        if isinstance(source, Path) and source.is_dir():
            if selection.remembered.folders and not selection.folders and subfolders(source):
                self.selection = selection = replace(
                    selection, folders=selection.remembered.folders
                )
            self.folders = find_authors(source, selection)
            if self.folders or selection.folders or not (table := lone_table(source)):
                if not self.folders and not self._scoring:
                    place = (
                        "in class folders"
                        if selection.folders
                        else "or lone table, in it or in language folders"
                    )
                    raise DataError(
                        f"{source} has no author files (*.xml or *.txt) {place} directly below."
                    )
                return
            self.selection = selection = replace(
                selection, truth=selection.truth or truth_beside(source, None)
            )
            self.files.append(source := table)
        if selection.folders or len(selection.lang) > 1:
            raise UsageError(
                f"{self.name} is a table, so it has one language and no folders. Check --lang and --folders."
            )
        if self._scoring:
            self.source = selection.truth or source
        else:
            self.columns, self.table = Columns(source, selection), source
            self.columns.check_languages()

    @property
    def is_xml(self) -> bool:
        return any(folder.is_xml for folder in self.folders)

    @property
    def layout(self) -> Layout:
        return self.columns.layout if self.columns else Layout(folders=self.selection.folders)

    def _dataset(
        self, ids: Sequence[str], langs: Sequence[str], texts: Sequence[Any], **more: Any
    ) -> Dataset:
        return Dataset(ids, langs, texts, layout=self.layout, name=self.name, **more)

    def _of_files(self, authors: Sequence[Author]) -> Dataset:
        """Those in the languages asked for."""
        wanted = [
            one
            for one in authors
            if not self.selection.lang or not one.lang or one.lang in self.selection.lang
        ]
        problems = [
            Problem(one.source, one.problem, one.id, one.lang) for one in wanted if one.problem
        ]
        usable = [one for one in wanted if not one.problem or self._scoring]
        columns = {FILE: [one.source for one in usable], GENRE: [one.genre for one in usable]}
        parts = (
            [one.id for one in usable],
            [one.lang or NO_LANGUAGE for one in usable],
            [one.posts for one in usable],
        )
        return self._dataset(*parts, columns=columns, problems=problems)

    def _files(self, label: str, lang: str | None) -> Iterable[Author]:
        authors = folder_authors(self.folders, self.selection, self.selection.only_lang or lang)
        return progress(authors, label, total=sum(len(folder.files) for folder in self.folders))

    def stream(self, fallback_lang: str | None = None) -> Iterator[Dataset]:
        """A few authors at a time, in the corpus's order and without labels."""
        if not self.columns:
            yield from map(
                self._of_files,
                in_parts(self._files("read", fallback_lang), lambda author: author.posts),
            )
            return
        authors, lang = (
            Authors(self.columns, stream=True),
            self.selection.only_lang or fallback_lang or NO_LANGUAGE,
        )
        ids, written = iter(authors.ids), iter(authors.written)
        for texts in in_parts(progress(authors.texts(), "read", total=len(authors.ids))):
            columns = {WRITTEN_ID: list(islice(written, len(texts)))}
            yield self._dataset(
                list(islice(ids, len(texts))), [lang] * len(texts), texts, columns=columns
            )

    def _truth_of_files(self, data: Dataset) -> tuple[list[Sheet], Homes]:
        selection, files = self.selection, data.columns[FILE]
        if selection.folders:
            classes = [Path(file).relative_to(self.source).parts[0] for file in files]
            sheet = Sheet(
                self.name, [selection.folders], data.ids, [classes], files, has_missing=False
            )
            return [sheet] * bool(files), [self.name] * len(data)
        sheets, homes = dict[str, Sheet](), list[str | None]([None] * len(data))
        for (folder, lang), rows in rows_by(
            zip(map(os.path.dirname, files), data.langs, strict=True)
        ).items():
            path = (
                selection.truth
                or truth_beside(Path(folder), lang)
                or truth_beside(self.source, None)
            )
            source = str(path or Path(folder, f"*_{lang}_*.xml"))
            if path and source not in sheets:
                sheets[source] = truth_sheet(path, selection, self.is_xml or selection.for_xml)
            elif not path and (
                named := name_sheet(source, ((files[row], data.ids[row]) for row in rows))
            ):
                sheets[source] = named
            elif not path and selection.kept is not None and not self._scoring:
                raise DataError(
                    f"There is no truth for {folder or '.'}. Put truth.txt or truth.csv beside the authors, "
                    "name the file with --truth, or use --folders if each class has a folder."
                )
            for row in rows:
                homes[row] = source if source in sheets else None
        return list(sheets.values()), homes

    def _read_files(self) -> tuple[Dataset, list[Sheet], Homes, set[str]]:
        """Also gives the ids in the languages that were not asked for."""
        everyone = list(self._files("read", None))
        if not everyone and not self._scoring:
            raise DataError(
                f"{self.name} has no author files: no XML file there has the root <author>."
            )
        present = sorted({author.lang for author in everyone if author.lang})
        if absent := sorted(set(self.selection.lang) - set(present)):
            raise DataError(
                f"{self.name} has no language {abridged(absent)}. Choose --lang from {abridged(present)}."
            )
        data = replace(self._of_files(everyone), other_langs=present)
        if not self._scoring:
            self._refuse(
                group_by_cause(
                    [*data.problems, *duplicates(data.ids, data.langs, data.columns[FILE]).values()]
                )
            )
        return data, *self._truth_of_files(data), {author.id for author in everyone} - set(data.ids)

    def _read_table(self, columns: Columns) -> tuple[Dataset, list[Sheet], Homes, set[str]]:
        truth, lang = self.selection.truth, self.selection.only_lang or NO_LANGUAGE
        authors, sheet = read_table(columns, labels=not truth, posts=True)
        own: dict[str, Any] = {WRITTEN_ID: authors.written, PLACE: range(len(authors.ids))}
        if truth:
            kept = parse_labels([sheet], Selection(), False).labels[sheet.source]
            own |= {name: list(map(column.get, authors.ids)) for name, column in kept.items()}
            sheet = truth_sheet(truth, self.selection, False)
        data = self._dataset(
            authors.ids, [lang] * len(authors.ids), list(authors.texts()), columns=own
        )
        return data, [sheet], [sheet.source] * len(data), set()

    def _refuse(self, problems: Sequence[str]) -> None:
        if problems:
            raise DataError(
                itemise(
                    f"{self.name} cannot be used. Mend or remove these files and rows:", problems
                )
            )

    def _labelled(self, data: Dataset, sheets: Sequence[Sheet], homes: Homes) -> Dataset:
        selection, own_form = self.selection, bool(self.columns or self.selection.folders)
        pan = not own_form and (
            self.is_xml or selection.for_xml or any(not sheet.names for sheet in sheets)
        )
        edition, by_source = parse_labels(sheets, selection, pan)
        found: dict[str, list[Any]] = {}
        for name in dict.fromkeys(
            [*edition.names, *(name for labels in by_source.values() for name in labels)]
        ):
            own: dict[str | None, Labels | Any] = {
                home: labels.get(name, {}) for home, labels in by_source.items()
            }
            column = [
                own[home].get(author) if home else None
                for author, home in zip(data.ids, homes, strict=True)
            ]
            if column.count(None) < len(column):
                found[name] = column
        wanted = [
            name
            for name in edition.names
            if name in found and (not selection.trait or name in selection.named_traits)
        ]
        labels = {name: found.pop(name) for name in wanted}
        official = not selection.folders and not any(is_table(Path(source)) for source in by_source)
        facts: dict[str, Any] = {
            "named": selection.named_traits,
            "categorical": selection.categorical,
            "official": official,
            "unchosen_traits": [
                name
                for sheet in sheets
                if selection.kept is None and not selection.trait and sheet.from_table
                if len(sheet.names) > 1
                if sheet.has_posts or not TRAIT_NAMES.issuperset(sheet.names)
                for name in sheet.names
                if name not in selection.named_traits
            ],
        }
        files = [*self.files, *by_source]
        return replace(
            data,
            labels=labels,
            columns={**data.columns, **found},
            edition=edition,
            files=files,
            **facts,
        )

    def read(self) -> Dataset:
        """By language and id. Where the rows are only numbered, they keep their order."""
        data, sheets, homes, elsewhere = (
            self._read_table(self.columns) if self.columns else self._read_files()
        )
        members, problems = rows_by(homes), []
        for sheet in sheets:
            sheet.ids = _by_author_id(
                sheet.ids, ids := {data.ids[row] for row in members[sheet.source]}
            )
            if absent := sorted(set(sheet.ids) - ids - elsewhere):
                kind = "author" if self.columns else "author file"
                problems.append(
                    f"{sheet.source} has {len(absent)} row(s) without an {kind}: {abridged(absent)}"
                )
        self._refuse(problems)
        data = self._labelled(data, sheets, homes)
        for lang, rows in rows_by(data.langs).items():
            if len(
                silent := [data.ids[row] for row in rows if not has_text(data.texts[row])]
            ) == len(rows):
                raise no_text(f"{self.name} ({lang})")
            if silent:
                warn(f"{len(silent)} {lang} author(s) have no text: {abridged(silent)}.")
        return data if self.columns and self.columns.id is None else data.in_order()

    def read_truth(self, answered: Collection[str]) -> Dataset:
        """An author for each row of the truth, in the language of their file if they have one. No posts are read."""
        data, sheets, homes, _ = self._read_files()
        langs: dict[Path, str | None] = {}
        if self.source.is_file():
            langs = {
                self.source: language_in_name(self.source.stem)
                or folder_language(self.source.parent)
            }
        elif not self.selection.folders:
            already_read = {*data.columns[FILE], *filter(None, homes)} if sheets else set()
            already_read = set(map(os.path.realpath, already_read))
            bare = _bare_truths(self.source)
            langs = {
                path: lang
                for path, lang in bare.items()
                if os.path.realpath(path) not in already_read
            }
        sheets += [truth_sheet(path, self.selection, self.selection.for_xml) for path in langs]
        if not sheets:
            raise DataError(
                f"There is no truth in {self.name}: no truth.txt, truth.csv or LANG.txt, there or a folder below. "
                "If each class has a folder, use --folders."
            )
        if unscored := {data.langs[row] for row, home in enumerate(homes) if not home} - {
            NO_LANGUAGE
        }:
            warn(
                f"{self.name} has no truth for its authors in {abridged(sorted(unscored))}, so they are not scored."
            )
        members, rows = rows_by(homes), list[tuple[str, str, str]]()
        for sheet in sheets:
            own = dict.fromkeys(
                (data.ids[row], data.langs[row]) for row in members.get(sheet.source, [])
            )
            ids, stated = {name for name, _ in own}, {lang for _, lang in own}
            lang = (
                stated.pop() if len(stated) == 1 else langs.get(Path(sheet.source)) or NO_LANGUAGE
            )
            sheet.ids = _by_author_id(sheet.ids, ids or answered)
            own |= {(name, lang): None for name in sheet.ids if name not in ids}
            rows += [(*author, sheet.source) for author in own]
        names, languages, sources = zip(*rows, strict=True)
        return self._labelled(self._dataset(names, languages, ()), sheets, sources).in_order()

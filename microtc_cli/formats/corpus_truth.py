"""Reading a source as a truth: the labels that runs are scored against, without any posts."""

from collections.abc import Collection, Sequence
from itertools import chain, filterfalse
from pathlib import Path
from typing import NamedTuple

from microtc_cli.data import (
    FILE,
    NO_LANGUAGE,
    Dataset,
)
from microtc_cli.errors import DataError, Option, abridged, warn
from microtc_cli.formats.column_choice import (
    LabelRequest,
)
from microtc_cli.formats.folder_datasets import (
    check_languages,
    dataset_of_files,
    in_chosen_languages,
)
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.labels import LabelTable
from microtc_cli.formats.places import find_truth_files, real_path, truth_file_language
from microtc_cli.formats.sources import FolderSource, Source, TableSource
from microtc_cli.formats.truth_sources import (
    TruthSource,
    add_labels,
    find_truth_sources,
    is_in_pan_form,
    read_label_table,
    with_author_ids,
)
from microtc_cli.run_table import RunTable


def read_truth(
    source: Source, runs: Collection[RunTable], *, other_columns: Sequence[str] = ()
) -> Dataset:
    """Read the labels that runs are scored against, and no posts.

    Args:
        source: From `open_source`: a labelled corpus, a truth file, or a folder of truth files.
        runs: The runs. Of a table's columns, those that they answer are the traits.
        other_columns: Columns to read that are no traits, such as one to break the scores down by.

    Returns:
        An author for each row of the truth, even one without a file, and for each file that the
        truth should label. They are sorted by language and id.
    """
    request = LabelRequest(
        other_columns=[trait_name(name) for name in other_columns],
        answered_traits=[trait for run in runs for trait in run.labels],
        has_xml_answers=any(run.exact for run in runs),
    )
    if isinstance(source, TableSource):
        parts = [_truth_of_table(source, request)]
        layout = parts[0].table.layout
    else:
        parts = _truth_of_folder(source, request)
        layout = source.layout

    ids: list[str] = []
    langs: list[str] = []
    truths = []
    for part in parts:
        ids_with_files = {author_id for author_id, _ in part.authors_with_files}
        if ids_with_files:
            table = with_author_ids(part.table, ids_with_files)
        else:
            table = _with_answered_ids(part.table, runs)
        distinct_ids = table.ids if table.has_distinct_ids else dict.fromkeys(table.ids)
        ids_without_files = list(filterfalse(ids_with_files.__contains__, distinct_ids))

        first_row = len(ids)
        for author_id, lang in part.authors_with_files:
            ids.append(author_id)
            langs.append(lang)
        ids += ids_without_files
        langs += [part.lang or NO_LANGUAGE] * len(ids_without_files)
        truths.append(TruthSource(table, range(first_row, len(ids))))

    data = Dataset(ids, langs, texts=(), layout=layout, name=source.name)
    is_for_pan = is_in_pan_form(source, truths, request)
    return add_labels(data, source, truths, is_for_pan=is_for_pan).in_order()


def _with_answered_ids(table: LabelTable, runs: Collection[RunTable]) -> LabelTable:
    """Call a truth's authors as the runs do. Often a run has the very same column of ids."""
    if not table.keys and any(list(run.ids) == table.ids for run in runs):
        return table
    return with_author_ids(table, set(chain.from_iterable(run.ids for run in runs)))


class _TruthPart(NamedTuple):
    """A label table of a truth, with what is known about its authors.

    Attributes:
        table: The ids and the cells.
        lang: The language of those of its authors who have no file.
        authors_with_files: The id and the language of each author who has one.
    """

    table: LabelTable
    lang: str | None
    authors_with_files: Sequence[tuple[str, str]] = ()


def _truth_of_table(source: TableSource, request: LabelRequest) -> _TruthPart:
    """Read a truth file, or the labels in a table of posts."""
    location = source.truth_file or source.table
    lang = source.options.only_lang
    if lang is None and isinstance(location, Path):
        lang = truth_file_language(location)
    table = read_label_table(source, location, request, is_for_pan=request.has_xml_answers)
    return _TruthPart(table, lang)


def _truth_of_folder(source: FolderSource, request: LabelRequest) -> list[_TruthPart]:
    """Read the truth of a folder's authors, and any truth file whose authors are absent."""
    everyone = list(source.read_authors(with_posts=False))
    check_languages(source, everyone)
    # An author whose file is faulty still has a label, and counts.
    data = dataset_of_files(source, in_chosen_languages(source, everyone))
    truths = find_truth_sources(source, data, request)

    parts = []
    for truth in truths:
        authors = dict.fromkeys((data.ids[row], data.langs[row]) for row in truth.rows)
        langs = {lang for _, lang in authors}
        common_lang = langs.pop() if len(langs) == 1 else None
        parts.append(_TruthPart(truth.table, common_lang, list(authors)))
    if not source.folder_trait:
        parts += _truth_without_authors(source, data, truths, request)
    if not parts:
        raise DataError(
            f"There is no truth in {source.name}: no truth.txt, truth.csv or LANG.txt, there or "
            "a folder below. If each class has a folder, use ",
            Option("folders"),
            ".",
        )
    _warn_of_languages_without_truth(data, truths)
    return parts


def _truth_without_authors(
    source: FolderSource, data: Dataset, truths: Sequence[TruthSource], request: LabelRequest
) -> list[_TruthPart]:
    """Read the truth files of a folder that its author files have not led to."""
    files_in_use = {real_path(truth.table.source) for truth in truths}
    if truths:
        # Once a truth is found, `jo.txt` is an author's file, and not the truth of a language `jo`.
        text_files = [file for file in data.columns[FILE] if file.endswith(".txt")]
        files_in_use.update(real_path(file) for file in text_files)

    chosen_langs = source.options.lang
    parts = []
    for path, lang in find_truth_files(source.location):
        is_chosen = not chosen_langs or not lang or lang in chosen_langs
        if is_chosen and real_path(path) not in files_in_use:
            table = read_label_table(source, path, request, is_for_pan=request.has_xml_answers)
            parts.append(_TruthPart(table, lang))
    return parts


def _warn_of_languages_without_truth(data: Dataset, truths: Sequence[TruthSource]) -> None:
    """Name the languages that have author files, and no truth for them."""
    labelled_rows = {row for truth in truths for row in truth.rows}
    langs = {lang for row, lang in enumerate(data.langs) if row not in labelled_rows}
    langs.discard(NO_LANGUAGE)
    if langs:
        warn(
            f"{data.name} has no truth for its authors in {abridged(sorted(langs))}, so they are "
            "not scored."
        )

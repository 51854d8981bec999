"""Reading a source as a labelled corpus: all of its authors, with their posts and labels."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from microtc_cli.data import (
    FILE,
    NO_LANGUAGE,
    PLACE,
    TABLE_ROWS,
    WRITTEN_ID,
    Dataset,
    duplicates,
    has_text,
    no_text,
    rows_by,
)
from microtc_cli.errors import DataError, abridged, group_by_cause, itemise, warn
from microtc_cli.formats.column_choice import (
    LabelRequest,
    choose_columns,
    choose_columns_without_labels,
)
from microtc_cli.formats.folder_datasets import check_languages, in_chosen_languages, usable_authors
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.hidden_authors import (
    check_rows_are_authors,
)
from microtc_cli.formats.labels import parse_other_columns
from microtc_cli.formats.sources import FolderSource, Source, TableSource
from microtc_cli.formats.truth import read_authors_and_labels
from microtc_cli.formats.truth_sources import (
    TruthSource,
    add_labels,
    find_truth_sources,
    is_in_pan_form,
    read_label_table,
    with_author_ids,
)
from microtc_cli.wording import counted, unit_of, with_language


def read_corpus(
    source: Source, *, other_columns: Sequence[str] = (), every_column: bool = False
) -> Dataset:
    """Read all authors with their posts and labels, and report all faulty files at once.

    Args:
        source: From `open_source`.
        other_columns: Columns to read that are no traits, such as one to group by.
        every_column: Read every column that has one value for each author, and accept a corpus
            without labels. Otherwise it must be plain which columns are the traits.

    Returns:
        The authors, sorted by language and id. Rows that have no ids keep their order.
    """
    source.check_has_posts()
    request = LabelRequest([trait_name(name) for name in other_columns], every_column)
    if isinstance(source, TableSource):
        data = _read_table_corpus(source, request)
        has_ids = source.columns.id_position is not None
    else:
        data = _read_folder_corpus(source, request)
        has_ids = True
    _check_for_text(data)
    return data.in_order() if has_ids else data


def _read_table_corpus(source: TableSource, request: LabelRequest) -> Dataset:
    """Read a table of posts, whose labels are in its own columns or in a truth file."""
    options = source.options
    if source.truth_file:
        choice = choose_columns_without_labels(source.columns, options, request)
    else:
        choice = choose_columns(source.columns, options, request, is_for_pan=False)
    authors, label_table = read_authors_and_labels(
        source.columns, choice, options, request, with_posts=True
    )

    all_rows = range(len(authors.ids))
    columns: dict[str, Sequence[Any]] = {WRITTEN_ID: authors.written_ids, PLACE: all_rows}
    columns[TABLE_ROWS] = [authors.n_rows] * len(authors.ids)
    truth = TruthSource(label_table, all_rows)
    if source.truth_file:
        for name, value_by_id in parse_other_columns(label_table).items():
            columns[name] = [value_by_id.get(author_id) for author_id in authors.ids]
        label_table = read_label_table(source, source.truth_file, request, is_for_pan=False)
        [truth] = _match_authors(source, authors.ids, [TruthSource(label_table, all_rows)])

    data = Dataset(
        ids=authors.ids,
        langs=[options.only_lang or NO_LANGUAGE] * len(authors.ids),
        texts=list(authors.texts),
        columns=columns,
        layout=source.layout,
        name=source.name,
    )
    data = add_labels(data, source, [truth], is_for_pan=False)
    check_rows_are_authors(data, authors.watcher, has_truth_file=bool(source.truth_file))
    return data


def _read_folder_corpus(source: FolderSource, request: LabelRequest) -> Dataset:
    """Read a folder of author files in the chosen languages, with its truth."""
    everyone = list(source.read_authors())
    if not everyone:
        raise DataError(
            f"{source.name} has no author files: no XML file there has the root <author>."
        )
    present_langs = check_languages(source, everyone)
    data = usable_authors(source, in_chosen_languages(source, everyone))
    data = replace(data, all_langs=present_langs)

    duplicate_ids = duplicates(data.ids, data.langs, data.columns[FILE])
    problems = [*data.problems, *duplicate_ids.values()]
    if problems:
        raise _unusable(source, group_by_cause(problems))

    truths = find_truth_sources(source, data, request)
    ids_in_other_langs = {author.id for author in everyone} - set(data.ids)
    truths = _match_authors(source, data.ids, truths, ids_in_other_langs)
    return add_labels(data, source, truths, is_for_pan=is_in_pan_form(source, truths, request))


def _match_authors(
    source: Source,
    ids: Sequence[str],
    truths: Sequence[TruthSource],
    ids_in_other_langs: Collection[str] = (),
) -> list[TruthSource]:
    """Make each truth of a corpus call its authors by their ids, and refuse a row without one.

    Args:
        source: The corpus.
        ids: The id in each row of the dataset.
        truths: Its truth sources.
        ids_in_other_langs: The authors who were not read. A truth may have rows for them.
    """
    noun = "author" if isinstance(source, TableSource) else "author file"
    matched = []
    faults = []
    for table, rows in truths:
        author_ids = {ids[row] for row in rows}
        renamed = with_author_ids(table, author_ids)
        absent = sorted(set(renamed.ids).difference(author_ids, ids_in_other_langs))
        if absent:
            faults.append(
                f"{table.source} has {len(absent)} row(s) without an {noun}: {abridged(absent)}"
            )
        matched.append(TruthSource(renamed, rows))
    if faults:
        raise _unusable(source, faults)
    return matched


def _check_for_text(data: Dataset) -> None:
    """Warn of authors without text, and refuse a language in which nobody has any."""
    for lang, rows in rows_by(data.langs).items():
        without_text = [data.ids[row] for row in rows if not has_text(data.texts[row])]
        if len(without_text) == len(rows):
            raise no_text(data.name if lang == NO_LANGUAGE else f"{data.name} ({lang})")
        if without_text:
            how_many = counted(len(without_text), with_language(lang, unit_of(data.layout)))
            warn(f"{how_many} have no text: {abridged(without_text)}.")


def _unusable(source: Source, faults: Sequence[str]) -> DataError:
    """Make the error that lists the faulty files and rows of a corpus."""
    heading = f"{source.name} cannot be used. Mend or remove these files and rows:"
    return DataError(itemise(heading, faults))

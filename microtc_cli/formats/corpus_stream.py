"""Reading a source as a stream of authors without labels, in bounded memory."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Any

from microtc_cli.data import (
    CORPUS,
    FILE,
    NO_LANGUAGE,
    TABLE_ROWS,
    WRITTEN_ID,
    Dataset,
    batch_slices,
    in_batches,
)
from microtc_cli.formats.carried import no_such_column
from microtc_cli.formats.column_choice import (
    LabelRequest,
)
from microtc_cli.formats.folder_datasets import (
    dataset_of_files,
    in_chosen_languages,
    usable_authors,
)
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.hidden_authors import (
    check_unlabelled_rows_are_authors,
)
from microtc_cli.formats.pooling import short_names
from microtc_cli.formats.rows import group_rows
from microtc_cli.formats.sources import FolderSource, Source, TableSource
from microtc_cli.formats.truth_sources import (
    TruthSource,
    add_labels,
    find_truth_sources,
    is_in_pan_form,
    read_label_table,
    with_author_ids,
)
from microtc_cli.progress import progress

# The columns that every corpus has, unless it has one of its own under that name.
_IMPLIED_COLUMNS = ("lang", CORPUS)


def stream_authors(
    source: Source,
    fallback_lang: str | None = None,
    *,
    columns: Sequence[str] = (),
    may_ask: bool = True,
) -> Iterator[Dataset]:
    """Read a few authors at a time, without labels and in bounded memory.

    Args:
        source: From `open_source`.
        fallback_lang: The language of authors whose language nothing else tells.
        columns: Columns of the table or of the truth to carry along, or `lang` or `corpus`. Each
            author gets an `AuthorCell` in `Dataset.columns`, under the column's `trait_name`.
        may_ask: Whether to ask who the author is, if a table's rows look like posts. It is false
            where the user has no option to answer with.

    Yields:
        Batches of authors, in the corpus's order. The last may be empty. A file that cannot be
        used is among the `problems` of its batch.

    Raises:
        UsageError: If the corpus lacks one of the columns.
    """
    source.check_has_posts()
    names = list(dict.fromkeys(map(trait_name, columns)))
    if isinstance(source, TableSource):
        if may_ask and not source.options.names_the_authors:
            claimed = [*names, *source.remembered_layout.not_ids, *source.options.named_traits]
            check_unlabelled_rows_are_authors(source.columns, claimed)
        batches = _stream_table(source, fallback_lang, names)
    else:
        batches = _stream_folder(source, fallback_lang, names)
    for batch in batches:
        yield _with_implied_columns(source, batch, names)


def _stream_table(
    source: TableSource, fallback_lang: str | None, names: Sequence[str]
) -> Iterator[Dataset]:
    """Yield a table's authors in batches. All rows are read first, as they may be in any order."""
    in_table = [name for name in names if name in source.columns.others]
    elsewhere = [name for name in names if name not in (*in_table, *_IMPLIED_COLUMNS)]
    truth = None
    if elsewhere and source.truth_file:
        request = LabelRequest(every_column=True)
        truth = read_label_table(source, source.truth_file, request, is_for_pan=False)
    else:
        _check_columns(source, elsewhere, source.columns.others)

    authors = group_rows(source.columns, carried=in_table, spill_to_disk=True)
    columns: dict[str, Sequence[Any]] = {WRITTEN_ID: authors.written_ids, **authors.carried}
    columns[TABLE_ROWS] = [authors.n_rows] * len(authors.ids)
    if truth:
        data = Dataset(authors.ids, langs=(), texts=())
        truths = [TruthSource(truth, range(len(data)))]
        columns |= _cells_in_truth(source, data, truths, elsewhere)

    lang = source.options.only_lang or fallback_lang or NO_LANGUAGE
    layout = source.layout
    remaining_texts = iter(progress(authors.texts, "read", total=len(authors.ids)))
    for rows in batch_slices(authors.sizes):
        texts = list(islice(remaining_texts, rows.stop - rows.start))
        yield Dataset(
            ids=authors.ids[rows],
            langs=[lang] * len(texts),
            texts=texts,
            columns={name: column[rows] for name, column in columns.items()},
            layout=layout,
            name=source.name,
        )


def _stream_folder(
    source: FolderSource, fallback_lang: str | None, names: Sequence[str]
) -> Iterator[Dataset]:
    """Yield a folder's authors in batches, with the named columns of its truth."""
    in_truth = [name for name in names if name not in _IMPLIED_COLUMNS]
    cell_by_file = {}
    if in_truth:
        everyone = list(source.read_authors(with_posts=False))
        data = dataset_of_files(source, in_chosen_languages(source, everyone))
        truths = find_truth_sources(source, data, LabelRequest(every_column=True))
        for name, cells in _cells_in_truth(source, data, truths, in_truth).items():
            cell_by_file[name] = dict(zip(data.columns[FILE], cells, strict=True))

    for authors in in_batches(source.read_authors(fallback_lang), attrgetter("posts")):
        batch = usable_authors(source, in_chosen_languages(source, authors))
        columns = dict(batch.columns)
        for name, cell_of_file in cell_by_file.items():
            columns[name] = [cell_of_file.get(file, "") for file in batch.columns[FILE]]
        yield replace(batch, columns=columns)


def _cells_in_truth(
    source: Source, data: Dataset, truths: Sequence[TruthSource], names: Sequence[str]
) -> dict[str, list[str]]:
    """Give each author their cell in the named columns of the truth, or "" if they have none."""
    ids = set(data.ids)
    truths = [TruthSource(with_author_ids(table, ids), rows) for table, rows in truths]
    is_for_pan = is_in_pan_form(source, truths, LabelRequest())
    labelled = add_labels(data, source, truths, is_for_pan=is_for_pan)
    known = {**labelled.columns, **labelled.labels}

    known_names = [name for name in known if name not in data.columns]
    if isinstance(source, TableSource):
        known_names += source.columns.others
    _check_columns(source, names, known_names)
    return {name: ["" if value is None else str(value) for value in known[name]] for name in names}


def _check_columns(source: Source, names: Sequence[str], known_names: Collection[str]) -> None:
    """Refuse a column that the corpus lacks."""
    for name in names:
        if name not in known_names:
            raise no_such_column(source.name, name, known_names)


def _with_implied_columns(source: Source, batch: Dataset, names: Sequence[str]) -> Dataset:
    """Add the columns `lang` and `corpus`, if they are wanted and are not the table's own."""
    implied: dict[str, Sequence[str]] = {}
    if "lang" in names:
        implied["lang"] = batch.langs
    if CORPUS in names:
        is_path = isinstance(source.location, Path)
        [name] = short_names([source.location if is_path else Path("frame-1")])
        implied[CORPUS] = [name] * len(batch)
    return replace(batch, columns={**implied, **batch.columns})

"""The three ways to read a source: as a labelled corpus, as a stream of authors, and as a truth."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, filterfalse, islice
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from microtc_cli.data import (
    CORPUS,
    FILE,
    GENRE,
    NO_LANGUAGE,
    PLACE,
    TABLE_ROWS,
    WRITTEN_ID,
    Dataset,
    batch_slices,
    duplicates,
    has_text,
    in_batches,
    no_text,
    rows_by,
)
from microtc_cli.errors import DataError, Option, Problem, abridged, group_by_cause, itemise, warn
from microtc_cli.formats.carried import no_such_column
from microtc_cli.formats.column_choice import (
    LabelRequest,
    choose_columns,
    choose_columns_without_labels,
)
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.hidden_authors import (
    check_rows_are_authors,
    check_unlabelled_rows_are_authors,
)
from microtc_cli.formats.labels import LabelTable, parse_other_columns
from microtc_cli.formats.pan.authors import Author
from microtc_cli.formats.places import find_truth_files, real_path, truth_file_language
from microtc_cli.formats.pooling import short_names
from microtc_cli.formats.rows import group_rows
from microtc_cli.formats.sources import FolderSource, Source, TableSource
from microtc_cli.formats.truth import read_authors_and_labels
from microtc_cli.formats.truth_sources import (
    TruthSource,
    add_labels,
    find_truth_sources,
    read_label_table,
    with_author_ids,
)
from microtc_cli.progress import progress
from microtc_cli.run_table import RunTable
from microtc_cli.wording import with_language

# The columns that every corpus has, unless it has one of its own under that name.
_IMPLIED_COLUMNS = ("lang", CORPUS)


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
    is_for_pan = _is_in_pan_form(source, truths, request)
    return add_labels(data, source, truths, is_for_pan=is_for_pan).in_order()


def _with_answered_ids(table: LabelTable, runs: Collection[RunTable]) -> LabelTable:
    """Call a truth's authors as the runs do. Often a run has the very same column of ids."""
    if not table.keys and any(list(run.ids) == table.ids for run in runs):
        return table
    return with_author_ids(table, set(chain.from_iterable(run.ids for run in runs)))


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
    present_langs = _check_languages(source, everyone)
    data = _usable_authors(source, _in_chosen_languages(source, everyone))
    data = replace(data, all_langs=present_langs)

    duplicate_ids = duplicates(data.ids, data.langs, data.columns[FILE])
    problems = [*data.problems, *duplicate_ids.values()]
    if problems:
        raise _unusable(source, group_by_cause(problems))

    truths = find_truth_sources(source, data, request)
    ids_in_other_langs = {author.id for author in everyone} - set(data.ids)
    truths = _match_authors(source, data.ids, truths, ids_in_other_langs)
    return add_labels(data, source, truths, is_for_pan=_is_in_pan_form(source, truths, request))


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
        data = _as_dataset(source, _in_chosen_languages(source, everyone))
        truths = find_truth_sources(source, data, LabelRequest(every_column=True))
        for name, cells in _cells_in_truth(source, data, truths, in_truth).items():
            cell_by_file[name] = dict(zip(data.columns[FILE], cells, strict=True))

    for authors in in_batches(source.read_authors(fallback_lang), attrgetter("posts")):
        batch = _usable_authors(source, _in_chosen_languages(source, authors))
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
    is_for_pan = _is_in_pan_form(source, truths, LabelRequest())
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
            raise no_such_column(source.name, name, [*known_names, "lang"])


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
    _check_languages(source, everyone)
    # An author whose file is faulty still has a label, and counts.
    data = _as_dataset(source, _in_chosen_languages(source, everyone))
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


def _check_languages(source: FolderSource, authors: Iterable[Author]) -> list[str]:
    """Return the languages of the authors, which must include all that the user chose."""
    present = sorted({author.lang for author in authors if author.lang})
    absent = [lang for lang in source.options.lang if lang not in present]
    if absent:
        raise DataError(
            f"{source.name} has no language {abridged(absent)}. Choose ",
            Option("lang"),
            f" from {abridged(present)}.",
        )
    return present


def _in_chosen_languages(source: FolderSource, authors: Sequence[Author]) -> Sequence[Author]:
    """Keep the authors in the chosen languages, and those whose language is unknown."""
    chosen_langs = source.options.lang
    if not chosen_langs:
        return authors
    return [author for author in authors if not author.lang or author.lang in chosen_langs]


def _usable_authors(source: FolderSource, authors: Sequence[Author]) -> Dataset:
    """Make a dataset of the authors who could be read, with the problems of the others."""
    usable = []
    problems = []
    for author in authors:
        if author.problem:
            problems.append(Problem(author.source, author.problem, author.id, author.lang))
        else:
            usable.append(author)
    return replace(_as_dataset(source, usable), problems=problems)


def _as_dataset(source: FolderSource, authors: Sequence[Author]) -> Dataset:
    """Make a dataset without labels from the authors of files."""
    return Dataset(
        ids=[author.id for author in authors],
        langs=[author.lang or NO_LANGUAGE for author in authors],
        texts=[author.posts for author in authors],
        columns={
            FILE: [author.source for author in authors],
            GENRE: [author.genre for author in authors],
        },
        layout=source.layout,
        name=source.name,
    )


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


def _is_in_pan_form(source: Source, truths: Sequence[TruthSource], request: LabelRequest) -> bool:
    """Tell whether the authors or the answers are PAN's XML, or a truth lacks a header."""
    if isinstance(source, FolderSource):
        if source.folder_trait:
            return False
        if source.is_xml:
            return True
    return request.has_xml_answers or any(not truth.table.trait_names for truth in truths)


def _check_for_text(data: Dataset) -> None:
    """Warn of authors without text, and refuse a language in which nobody has any."""
    for lang, rows in rows_by(data.langs).items():
        without_text = [data.ids[row] for row in rows if not has_text(data.texts[row])]
        if len(without_text) == len(rows):
            raise no_text(data.name if lang == NO_LANGUAGE else f"{data.name} ({lang})")
        if without_text:
            authors = with_language(lang, "author(s)")
            warn(f"{len(without_text)} {authors} have no text: {abridged(without_text)}.")


def _unusable(source: Source, faults: Sequence[str]) -> DataError:
    """Make the error that lists the faulty files and rows of a corpus."""
    heading = f"{source.name} cannot be used. Mend or remove these files and rows:"
    return DataError(itemise(heading, faults))

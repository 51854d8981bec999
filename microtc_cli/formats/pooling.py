"""Several corpora as one."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from microtc_cli.data import (
    CORPUS,
    NO_LANGUAGE,
    PLACE,
    POOLED_FROM,
    SAME_PERSON,
    TABLE_ROWS,
    WRITTEN_ID,
    Dataset,
    Label,
    LabelSet,
    concatenate,
    spellings,
)
from microtc_cli.editions import CUSTOM, NO_AGE, Edition, Trait, plain_label
from microtc_cli.errors import Option, UsageError

# PAN 2015 has one class of age where the editions before and after it have two.
_WIDE_AGE = "50-xx"
_NARROW_AGES = ("50-64", "65-xx")


def short_names(paths: Sequence[Path]) -> list[str]:
    """Name each path by the shortest end that tells it from the others.

    `a/run.csv` and `b/run.csv` become `a-run` and `b-run`. The names are safe as those of folders,
    even where case makes no difference.
    """
    absolute = [Path(os.path.abspath(path)) for path in paths]
    without_suffix = [path.with_suffix("") if path.is_file() else path for path in absolute]
    greatest_depth = max(len(path.parts) for path in absolute)
    for depth in range(1, greatest_depth):
        for spelled in (without_suffix, absolute):
            names = [_last_parts(path, depth) for path in spelled]
            if len({name.casefold() for name in names}) == len(names):
                return names
    return [f"{path.name}-{number}" for number, path in enumerate(without_suffix, start=1)]


def pool(corpora: Sequence[Dataset], names: Sequence[str]) -> Dataset:
    """Join corpora, and give each author their corpus's name in the column `corpus`.

    An id that several corpora have becomes `NAME/ID`. It may be one person's, so the column
    `SAME_PERSON` keeps the plain id. Classes get one spelling in all corpora.

    Args:
        corpora: One dataset or more.
        names: A name for each of them.
    """
    corpus_of_author: list[str] = []
    for name, corpus in zip(names, corpora, strict=True):
        corpus_of_author += [name] * len(corpus)
    if len(corpora) == 1:
        # A table's own column of that name takes precedence.
        return replace(corpora[0], columns={CORPUS: corpus_of_author, **corpora[0].columns})

    data = concatenate(corpora)
    edition = _common_edition(corpora)
    labels = {trait: _unify_classes(column) for trait, column in data.labels.items()}
    columns = dict(data.columns)
    for name in edition.names:
        if name in columns:  # a trait that was not asked for
            columns[name] = _unify_classes(columns[name])
    columns.pop(PLACE, None)  # the rows of several tables have no common order
    columns.pop(TABLE_ROWS, None)
    columns[CORPUS] = corpus_of_author
    columns[POOLED_FROM] = corpus_of_author
    columns[SAME_PERSON] = _plain_ids(corpora)
    ids = _distinct_ids(corpora, names)
    columns[WRITTEN_ID] = _written_ids(data, ids)
    langs = _fill_in_language(data.langs)
    if columns.get("lang") == data.langs:  # a column that only repeats the languages follows them
        columns["lang"] = langs
    return replace(
        data,
        ids=ids,
        langs=langs,
        labels=labels,
        columns=columns,
        edition=edition,
        name=", ".join(corpus.name for corpus in corpora),
        official=all(corpus.official for corpus in corpora),
    )


def _last_parts(path: Path, depth: int) -> str:
    """Join the last names of an absolute path with hyphens."""
    below_root = path.parts[1:]
    return "-".join(below_root[-depth:])


def _distinct_ids(corpora: Sequence[Dataset], names: Sequence[str]) -> list[str]:
    """List all ids, with the corpus's name before each that several corpora have."""
    n_corpora_with_id = Counter(author_id for corpus in corpora for author_id in set(corpus.ids))
    ids = []
    for name, corpus in zip(names, corpora, strict=True):
        for author_id in corpus.ids:
            is_shared = n_corpora_with_id[author_id] > 1
            ids.append(f"{name}/{author_id}" if is_shared else author_id)
    return ids


def _written_ids(data: Dataset, distinct_ids: Sequence[str]) -> list[str]:
    """Spell each id as its table did, unless it needs its corpus's name or came from no table."""
    written_ids = data.columns.get(WRITTEN_ID, data.ids)
    return [
        written_id if written_id and distinct_id == plain_id else distinct_id
        for plain_id, written_id, distinct_id in zip(
            data.ids, written_ids, distinct_ids, strict=True
        )
    ]


def _plain_ids(corpora: Sequence[Dataset]) -> list[str | None]:
    """List each author's id in their own corpus, or None where it is only a row's number."""
    ids: list[str | None] = []
    for corpus in corpora:
        ids += [None] * len(corpus) if corpus.layout.numbers_rows else corpus.ids
    return ids


def _fill_in_language(langs: Sequence[str]) -> Sequence[str]:
    """Give the authors without a language that of all the others, if those agree."""
    stated = set(langs) - {NO_LANGUAGE}
    if len(stated) == 1:
        return [stated.pop()] * len(langs)
    return langs


def _common_edition(corpora: Sequence[Dataset]) -> Edition:
    """Return the PAN edition of all corpora, or else one with all their traits and any labels."""
    editions = [corpus.edition for corpus in corpora]
    first = editions[0]
    if first.name != CUSTOM and all(edition.name == first.name for edition in editions):
        return first

    traits: dict[str, Trait] = {}
    for edition in editions:
        for trait in edition.traits:
            if trait.name in traits and traits[trait.name].numeric != trait.numeric:
                raise UsageError(
                    f"{trait.name} is a number in one corpus, and not in another. Use ",
                    Option("numeric", trait.name),
                    ".",
                )
            if trait.name in traits and traits[trait.name].multi_label != trait.multi_label:
                raise UsageError(
                    f"{trait.name} is multi-label in one corpus, and not in another. Use ",
                    Option("multi_label", trait.name),
                    ".",
                )
            traits[trait.name] = replace(trait, labels=(), nearest={})
    return Edition(CUSTOM, tuple(traits.values()))


def _unify_label_sets(column: Sequence[Label | None]) -> list[Label | None]:
    """Give the labels of a multi-label trait that differ only in case the commonest spelling."""
    label_sets = [label_set for label_set in column if isinstance(label_set, LabelSet)]
    spelling = spellings(Counter(label for label_set in label_sets for label in label_set.labels))
    replacements: dict[Label | None, Label | None] = {
        label_set: LabelSet.of(spelling[label] for label in label_set.labels)
        for label_set in set(label_sets)
    }
    return [replacements.get(label_set) for label_set in column]


def _unify_classes(column: Sequence[Label | None]) -> list[Label | None]:
    """Give each class its fullest spelling, so that `F` and `female` both become `female`.

    Ages that one corpus does not tell apart become one class, and the age `xx-xx` no label.
    """
    if any(isinstance(label, LabelSet) for label in column):
        return _unify_label_sets(column)
    uses = Counter(label for label in column if isinstance(label, str))

    def fullness(label: str) -> tuple[int, bool, int, str]:
        """Rank a spelling by its length, then by being in lower case, then by its frequency."""
        return len(label), label.islower(), uses[label], label

    spelling_of_class: dict[str, str | None] = {}
    for label in sorted(uses, key=fullness):
        spelling_of_class[plain_label(label)] = label  # the fullest comes last, and stays
    spelling_of_class[NO_AGE] = None
    if _WIDE_AGE in spelling_of_class:
        for age in _NARROW_AGES:
            spelling_of_class[age] = spelling_of_class[_WIDE_AGE]

    replacements: dict[Label | None, Label | None] = {
        label: spelling_of_class[plain_label(label)] for label in uses
    }
    return [replacements.get(label, label) for label in column]

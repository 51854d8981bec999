"""From the authors of a folder's files to a Dataset, in the languages that the user chose."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from microtc_cli.data import (
    FILE,
    GENRE,
    NO_LANGUAGE,
    Dataset,
)
from microtc_cli.errors import DataError, Option, Problem, abridged
from microtc_cli.formats.pan.authors import Author
from microtc_cli.formats.sources import FolderSource


def check_languages(source: FolderSource, authors: Iterable[Author]) -> list[str]:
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


def in_chosen_languages(source: FolderSource, authors: Sequence[Author]) -> Sequence[Author]:
    """Keep the authors in the chosen languages, and those whose language is unknown."""
    chosen_langs = source.options.lang
    if not chosen_langs:
        return authors
    return [author for author in authors if not author.lang or author.lang in chosen_langs]


def usable_authors(source: FolderSource, authors: Sequence[Author]) -> Dataset:
    """Make a dataset of the authors who could be read, with the problems of the others."""
    usable = []
    problems = []
    for author in authors:
        if author.problem:
            problems.append(Problem(author.source, author.problem, author.id, author.lang))
        else:
            usable.append(author)
    return replace(dataset_of_files(source, usable), problems=problems)


def dataset_of_files(source: FolderSource, authors: Sequence[Author]) -> Dataset:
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

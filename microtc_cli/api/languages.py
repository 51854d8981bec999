"""Which of a model's languages answers for which authors."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from microtc_cli.data import FILE, NO_LANGUAGE, Dataset, rows_by
from microtc_cli.errors import Option, Problem, UsageError, abridged


class ServedAuthors(NamedTuple):
    """Authors whom a model can answer for.

    Attributes:
        data: The authors. Those in a language that the model lacks have become problems.
        rows_by_language: Their rows, by the model's language that answers for them.
    """

    data: Dataset
    rows_by_language: dict[str, list[int]]


def only_language(model_languages: Collection[str]) -> str | None:
    """Return a model's language if it has just one. Posts that name none are taken to be in it."""
    return next(iter(model_languages)) if len(model_languages) == 1 else None


def serving_language(model_languages: Collection[str], lang: str) -> str | None:
    """Return the model's language that answers for `lang`, or None if there is none.

    A model with one language also answers where either side does not name its language.

    Raises:
        UsageError: If the posts name no language, and the model has several.
    """
    known = list(model_languages)
    if lang in known:
        return lang
    if len(known) == 1:
        return known[0] if NO_LANGUAGE in (lang, known[0]) else None
    if lang == NO_LANGUAGE:
        raise UsageError(
            "The model has several languages. Choose ", Option("lang"), f" from {abridged(known)}."
        )
    return None


def served_authors(data: Dataset, model_languages: Collection[str]) -> ServedAuthors:
    """Sort authors by the model's language that answers for them."""
    serving = {lang: serving_language(model_languages, lang) for lang in set(data.langs)}
    if not all(serving.values()):
        problems = list(data.problems)
        files = data.columns.get(FILE, data.ids)
        for file, name, lang in zip(files, data.ids, data.langs, strict=True):
            if not serving[lang]:
                cause = f"the model has no language {lang}, only {abridged(model_languages)}"
                problems.append(Problem(file, cause, name, lang))
        served_rows = [row for row, lang in enumerate(data.langs) if serving[lang]]
        data = replace(data.take(served_rows), problems=problems)

    if len(serving) == 1 and len(data):  # the usual case, which needs no look at each row
        rows_by_language = {str(serving[data.langs[0]]): list(range(len(data)))}
    else:
        rows_by_language = rows_by(map(serving.get, data.langs))
    if NO_LANGUAGE in serving:
        assumed = str(serving[NO_LANGUAGE])
        data = replace(
            data, langs=[assumed if lang == NO_LANGUAGE else lang for lang in data.langs]
        )
    return ServedAuthors(data, rows_by_language)

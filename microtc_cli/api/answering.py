"""A stream of authors through a model, into Predictions."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from microtc_cli.api.predictions import Predictions
from microtc_cli.arrays import Floats
from microtc_cli.data import (
    FILE,
    NO_LANGUAGE,
    Dataset,
    concatenate,
    count_posts,
    duplicates,
    no_text,
    rows_by,
)
from microtc_cli.editions import Edition
from microtc_cli.errors import (
    DataError,
    Problem,
    UsageError,
    abridged,
    group_by_cause,
    itemise,
    warn,
)
from microtc_cli.features.specs import FeatureSpec
from microtc_cli.model.classifier import Classifier, as_in_training, gather
from microtc_cli.model.head import Evidence
from microtc_cli.model.modelfile import Languages
from microtc_cli.model.profile import WORDS
from microtc_cli.model.run import ESTIMATE, SAMPLED_AUTHORS, Asked, Run
from microtc_cli.processes import in_threads
from microtc_cli.run_table import ClassifierScores, Share, choose_labels

Words = dict[FeatureSpec, Floats]  # the moments of a profile's
Part = tuple[
    Dataset, dict[str, list[int]], Languages
]  # a few authors, their rows by language, and those models


class _Scored(NamedTuple):
    """A part's authors in one language."""

    rows: list[int]
    classifiers: Mapping[str, Classifier]
    evidence: Mapping[str, Evidence]
    words: Words


def serving(languages: Iterable[str], lang: str) -> str | None:
    """Which of a model's languages answers for this one. Where either side has no language, a lone one does."""
    known = list(languages)
    if lang == NO_LANGUAGE and lang not in known and len(known) > 1:
        raise UsageError(f"The model has several languages. Choose --lang from {abridged(known)}.")
    return (
        lang
        if lang in known
        else known[0]
        if len(known) == 1 and NO_LANGUAGE in (lang, *known)
        else None
    )


def sole(languages: Languages) -> str | None:
    return next(iter(languages)) if len(languages) == 1 else None


def served(data: Dataset, languages: Languages) -> tuple[Dataset, dict[str, list[int]]]:
    """The authors whom the model can serve, and their rows by its languages. The others become problems."""
    served_by = {lang: serving(languages, lang) for lang in set(data.langs)}
    if not all(served_by.values()):
        cause, files = (
            "the model has no language {}, only " + abridged(languages),
            data.columns.get(FILE, data.ids),
        )
        left = (
            author
            for author in zip(files, data.ids, data.langs, strict=True)
            if not served_by[author[2]]
        )
        problems = [
            *data.problems,
            *(Problem(file, cause.format(lang), name, lang) for file, name, lang in left),
        ]
        data = replace(
            data.take([row for row, lang in enumerate(data.langs) if served_by[lang]]),
            problems=problems,
        )
    rows = rows_by(map(served_by.get, data.langs))
    return replace(
        data, langs=[lang if lang != NO_LANGUAGE else str(served_by[lang]) for lang in data.langs]
    ), rows


class _Language:
    """The runs of one language's traits. They share a sample of the authors, which their ids choose."""

    def __init__(self, lang: str, classifiers: Mapping[str, Classifier], adapt: bool) -> None:
        self.runs = {
            trait: Run(f"{lang} {trait}", one, adapt) for trait, one in classifiers.items()
        }
        self.rows, self.foreign, self._keys = list[int](), list[str](), np.empty(0, int)
        self._words: Words = {}

    def check(self, lang: str, prior: Asked, adapt: bool) -> bool:
        """Whether the run is unlike the training text. If one trait finds it alike, only that one's shares differ."""
        runs, authors = self.runs.values(), len(self.rows)
        found = [
            run.profile.is_shifted(self._words[run.words], authors) for run in runs if run.profile
        ]
        for run in runs:
            run.shifted = bool(found) and all(found)
        if self.foreign:
            warn(
                f"{lang}: {len(self.foreign)} author(s) seem to write in another language than the model's, so their "
                f"probabilities are near the training shares: {abridged(self.foreign)}."
            )
        if run.shifted and not adapt:
            unused = (
                " Their shares cannot be estimated, so the model's are assumed."
                if prior == ESTIMATE
                else ""
            )
            warn(
                f"{lang}: these posts differ clearly from those of the training, so the probabilities are lowered, and "
                f"answers may lean to one class.{unused} If you know the classes' shares roughly, use --adapt."
            )
        return run.shifted

    def add(self, data: Dataset, start: int, scored: _Scored) -> None:
        rows, classifiers, whole, words = scored
        keys = np.array([zlib.crc32(data.ids[row].encode(errors="replace")) for row in rows], int)
        drawn = (
            keys <= self._keys[-1] if len(self._keys) == SAMPLED_AUTHORS else keys >= 0
        ).nonzero()[0]
        kept = (keys := np.concatenate([self._keys, keys[drawn]])).argsort(kind="stable")[
            :SAMPLED_AUTHORS
        ]
        texts = [data.texts[rows[row]] for row in drawn.tolist()]
        foreign = [own.terms < 0 for own in whole.values()]
        sampled = as_in_training(
            texts, classifiers, {trait: own.of(drawn) for trait, own in whole.items()}
        )
        for trait, run in self.runs.items():
            run.add(whole[trait], sampled[trait], kept)
        self._keys = keys[kept]
        self._words = {source: self._words.get(source, 0) + own for source, own in words.items()}
        self.rows += [start + row for row in rows]
        self.foreign += [data.ids[rows[row]] for row in np.any(foreign, 0).nonzero()[0].tolist()]


def _score(part: Part) -> tuple[Dataset, dict[str, _Scored]]:
    """The long work on a few authors, which needs no others."""
    (data, by_language, languages), found = part, {}
    for lang, rows in by_language.items():
        words: Words = {
            one.config.words: np.zeros((3, WORDS + 1))
            for one in languages[lang].values()
            if one.profile
        }
        evidence = gather([data.texts[row] for row in rows], languages[lang], words)
        found[lang] = _Scored(rows, languages[lang], evidence, words)
    return data, found


def _check_text(data: Dataset) -> None:
    if not len(data):
        nobody = f"{data.name} has no authors to answer. Check the corpus, and --lang."
        raise DataError(
            itemise("These authors have no answer:", group_by_cause(data.problems))
            if data.problems
            else nobody
        )
    silent = [
        name for name, posts in zip(data.ids, data.columns["posts"], strict=True) if not posts
    ]
    if len(silent) == len(data) > 1 and not data.problems:
        raise no_text(data.name)
    if silent:
        warn(
            f"{len(silent)} author(s) have no text, so their answers are blind guesses: {abridged(silent)}."
        )


def _shares(
    found: Mapping[str, _Language], scores: Sequence[ClassifierScores], edition: Edition, size: int
) -> Iterator[Share]:
    labels = choose_labels(edition, scores, size)[0]
    for lang, own in found.items():
        for trait in (trait for trait in edition.traits if trait.name in own.runs):
            run, given = own.runs[trait.name], labels[trait.name][own.rows]
            for label, estimate in (
                zip(run.classes, run.shares(run.head), strict=True) if run.head else ()
            ):
                yield Share(
                    lang,
                    trait.name,
                    label,
                    float(np.mean(given == (trait.answer(label) or ""))),
                    *estimate,
                )


def answer(
    stream: Iterable[Dataset],
    languages: Languages,
    edition: Edition,
    prior: Asked,
    adapt: bool,
    shares: bool,
    jobs: int,
) -> Predictions:
    parts, found, total = [], dict[str, _Language](), 0
    usable = (served(one, languages) for one in stream)
    ready = ((part, rows, {lang: languages[lang] for lang in rows}) for part, rows in usable)
    for part, by_language in in_threads(_score, ready, jobs, ahead=2 * jobs):
        for lang, scored in by_language.items():
            own = found.get(lang) or found.setdefault(
                lang, _Language(lang, scored.classifiers, adapt)
            )
            own.add(part, total, scored)
        columns: dict[str, Any] = {
            name: own for name, own in part.columns.items() if name.startswith(".")
        }
        columns["posts"] = list(map(count_posts, part.texts))
        parts.append(replace(part, texts=(), labels={}, columns=columns))
        total += len(part)
    _check_text(data := concatenate(parts))
    shifted = [lang for lang, own in found.items() if own.check(lang, prior, adapt)]
    runs = (
        (trait, run, np.array(own.rows))
        for own in found.values()
        for trait, run in own.runs.items()
    )
    scores = [
        ClassifierScores.of(trait, run, rows, *run.decide(prior)) for trait, run, rows in runs
    ]
    estimates = list(_shares(found, scores, edition, total)) if shares else []
    if FILE in data.columns and (twice := duplicates(data.ids, data.langs, data.columns[FILE])):
        kept, places = [row for row in range(total) if row not in twice], np.full(total, -1)
        places[kept] = range(len(kept))
        data = replace(data.take(kept), problems=[*data.problems, *twice.values()])
        scores = [own.of_rows(places) for own in scores]
    labels, sure = choose_labels(edition, scores, len(data))
    run = Predictions(
        data.ids,
        data.langs,
        labels,
        sure,
        scores,
        {"posts": [], **data.columns},
        edition,
        data.layout,
    )
    foreign = [name for own in found.values() for name in own.foreign]
    return replace(run, problems=data.problems, shares=estimates, shifted=shifted, foreign=foreign)

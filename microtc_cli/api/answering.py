"""Sending a stream of authors through a model, and gathering the answers as Predictions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from microtc_cli.api.calibrating import calibration_samples
from microtc_cli.api.labelled_sample import Sheet
from microtc_cli.api.languages import served_authors
from microtc_cli.api.predictions import Predictions
from microtc_cli.api.unlabelled import TRAINED_ON, without_text
from microtc_cli.arrays import Indices
from microtc_cli.data import FILE, Dataset, concatenate, duplicates, no_text
from microtc_cli.editions import Edition
from microtc_cli.errors import DataError, Option, abridged, group_by_cause, itemise, warn
from microtc_cli.model.inference import ScoredAuthors, TraitModel, score_authors
from microtc_cli.model.modelfile import ModelsByLanguage
from microtc_cli.model.run import LanguageAnswers, LanguageRun, RunOptions
from microtc_cli.model.scores import ClassScores
from microtc_cli.processes import in_threads
from microtc_cli.run_table import ClassifierScores, Share, choose_labels
from microtc_cli.wording import counted, unit_of


class _Batch(NamedTuple):
    """A few authors, with the models that answer for them.

    Attributes:
        data: The authors.
        rows: Their rows, by the model's language.
        models: The models of those languages.
    """

    data: Dataset
    rows: dict[str, list[int]]
    models: ModelsByLanguage


class _ScoredRun(NamedTuple):
    """All authors of a run, after they have been scored.

    Attributes:
        data: The authors, with their number of posts in place of the text.
        rows: Their rows, by the model's language.
        runs: Their scores, by the model's language.
    """

    data: Dataset
    rows: dict[str, Indices]
    runs: dict[str, LanguageRun]


def answer(
    stream: Iterable[Dataset],
    languages: ModelsByLanguage,
    edition: Edition,
    options: RunOptions,
    jobs: int,
    sheet: Sheet | None = None,
) -> tuple[Dataset, Predictions]:
    """Answer for every author of a stream, holding only a few batches of text at a time.

    Args:
        stream: The authors.
        languages: The models.
        edition: The edition whose labels the answers have.
        options: What the user asked of the run.
        jobs: The number of threads.
        sheet: Labels to calibrate the run on.

    Returns:
        The authors who were answered, without their text, and their answers.
    """
    data, rows, runs = _score_stream(stream, languages, options, jobs)
    _check_has_text(data)
    samples = calibration_samples(sheet, data, rows, runs) if sheet else {}
    answers = {lang: run.finish(samples.get(lang, {})) for lang, run in runs.items()}

    scores = []
    for lang, of_language in answers.items():
        for trait, of_trait in of_language.by_trait.items():
            scores.append(classifier_scores(trait, of_trait.classes, rows[lang], of_trait.scores))
    shares = list(_shares(answers, rows, scores, edition, len(data))) if options.shares else []

    data, scores = _without_duplicates(data, scores)
    labels, probabilities = choose_labels(edition, scores, len(data))
    return data, Predictions(
        ids=data.ids,
        langs=data.langs,
        labels=labels,
        probabilities=probabilities,
        scores=scores,
        columns={"posts": [], **data.columns},
        edition=edition,
        layout=data.layout,
        problems=data.problems,
        shares=shares,
        shifted=[lang for lang in answers if answers[lang].is_shifted],
        foreign=[name for of_language in answers.values() for name in of_language.foreign_ids],
        trained_on=list(compress(data.ids, data.columns.get(TRAINED_ON, ()))),
    )


def classifier_scores(
    trait: str, classes: Sequence[str], rows: Indices, answers: ClassScores
) -> ClassifierScores:
    """Put a model's answers into the form of a run table, where a number has one blank class."""
    return ClassifierScores(trait, classes or [""], rows, answers.scores, answers.probabilities)


def _score_stream(
    stream: Iterable[Dataset], languages: ModelsByLanguage, options: RunOptions, jobs: int
) -> _ScoredRun:
    """Score the batches in threads, and gather their scores in order."""
    parts = []
    n_authors = 0
    rows_by_language: dict[str, list[Indices]] = defaultdict(list)
    runs: dict[str, LanguageRun] = {}
    score = partial(_score, count_words=options.counts_words)
    for batch, scored in in_threads(score, _batches(stream, languages), jobs, ahead=2 * jobs):
        for lang, rows in batch.rows.items():
            if lang not in runs:
                unit = unit_of(batch.data.layout)
                runs[lang] = LanguageRun(lang, batch.models[lang], options, unit)
            ids = [batch.data.ids[row] for row in rows]
            texts = [batch.data.texts[row] for row in rows]
            runs[lang].add(ids, texts, batch.models[lang], scored[lang])
            rows_by_language[lang].append(n_authors + np.array(rows))
        parts.append(without_text(batch.data))
        n_authors += len(batch.data)

    all_rows = {lang: np.concatenate(rows) for lang, rows in rows_by_language.items()}
    return _ScoredRun(concatenate(parts), all_rows, runs)


def _batches(stream: Iterable[Dataset], languages: ModelsByLanguage) -> Iterator[_Batch]:
    """Pair each part of the stream with its models, which are loaded here if need be."""
    for part in stream:
        data, rows = served_authors(part, languages)
        models: dict[str, Mapping[str, TraitModel]] = {lang: languages[lang] for lang in rows}
        yield _Batch(data, rows, models)


def _score(batch: _Batch, *, count_words: bool) -> tuple[_Batch, dict[str, ScoredAuthors]]:
    """Do the long work on one batch, which depends on no other."""
    scored = {}
    trained_on = np.zeros(len(batch.data), bool)
    for lang, rows in batch.rows.items():
        texts = [batch.data.texts[row] for row in rows]
        models = batch.models[lang]
        fingerprint = next(iter(models.values())).fingerprint  # all traits share it
        scored[lang] = score_authors(
            texts, models, count_words=count_words, fingerprint=fingerprint
        )
        if fingerprint:
            trained_on[rows] = scored[lang].trained_on
    columns = {**batch.data.columns, TRAINED_ON: trained_on.tolist()}
    return batch._replace(data=replace(batch.data, columns=columns)), scored


def _check_has_text(data: Dataset) -> None:
    """Refuse a run without authors or without any text, and warn of single authors without."""
    if not len(data) and data.problems:
        raise DataError(itemise("These authors have no answer:", group_by_cause(data.problems)))
    if not len(data):
        problem = f"{data.name} has no authors to answer. "
        raise DataError(problem, "Check the corpus, and ", Option("lang"), ".")

    post_counts = zip(data.ids, data.columns["posts"], strict=True)
    silent = [name for name, n_posts in post_counts if not n_posts]
    if len(silent) == len(data) > 1 and not data.problems:
        raise no_text(data.name)
    if silent:
        warn(
            f"{counted(len(silent), unit_of(data.layout))} have no text, so their answers are "
            f"blind guesses: {abridged(silent)}."
        )


def _shares(
    answers: Mapping[str, LanguageAnswers],
    rows: Mapping[str, Indices],
    scores: Sequence[ClassifierScores],
    edition: Edition,
    n_authors: int,
) -> Iterator[Share]:
    """Yield each class's share estimate, beside its share of the answers."""
    labels, _ = choose_labels(edition, scores, n_authors)
    for lang, of_language in answers.items():
        for trait in edition.traits:
            of_trait = of_language.by_trait.get(trait.name)
            if not of_trait or not of_trait.shares:
                continue
            given = labels[trait.name][rows[lang]]
            for name, (share, low, high) in zip(of_trait.classes, of_trait.shares, strict=True):
                answered = float(np.mean(given == (trait.answer(name) or "")))
                yield Share(lang, trait.name, name, answered, share, low, high)


def _without_duplicates(
    data: Dataset, scores: list[ClassifierScores]
) -> tuple[Dataset, list[ClassifierScores]]:
    """Turn author files that claim the same id into problems. Either one's answer may be wrong."""
    if FILE not in data.columns:
        return data, scores
    problem_by_row = duplicates(data.ids, data.langs, data.columns[FILE])
    if not problem_by_row:
        return data, scores
    kept = [row for row in range(len(data)) if row not in problem_by_row]
    new_rows = np.full(len(data), -1)
    new_rows[kept] = range(len(kept))
    data = replace(data.take(kept), problems=[*data.problems, *problem_by_row.values()])
    return data, [part.moved_to(new_rows) for part in scores]

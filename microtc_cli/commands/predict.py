"""`predict`: from a corpus and a model file to a run, a few authors at a time."""

import csv
import io
import logging
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from microtc_cli.errors import DataError, UsageError, some
from microtc_cli.files import check_output, replacing
from microtc_cli.formats.folders import corpus_files, find_authors
from microtc_cli.formats.modelfile import Model, open_model
from microtc_cli.formats.pan.answers import RunFolder, choose_labels
from microtc_cli.formats.pan.authors import Author, has_text, links_only, read_texts
from microtc_cli.formats.pan.editions import Edition
from microtc_cli.progress import progress

log = logging.getLogger(__name__)

Scores = Mapping[str, Mapping[str, float]]  # by trait, then class


@dataclass(frozen=True)
class Prediction:
    answered: Mapping[str | None, int]  # by language
    problems: list[str]


def _as_text(cell: str) -> str:
    """Keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


@contextmanager
def _score_writer(path: Path | None) -> Iterator[Callable[[Author, Scores], None]]:
    if path is None:
        yield lambda author, scores: None
        return
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8", newline="", write_through=True)
        table = csv.writer(text)
        table.writerow(["id", "lang", "trait", "class", "score"])
        yield lambda author, scores: table.writerows(
            [_as_text(author.id), author.lang, trait, _as_text(label), f"{score:.6f}"]
            for trait, by_class in scores.items()
            for label, score in by_class.items()
        )
        text.detach()


def _check_edition(model: Model, edition: Edition) -> None:
    for lang, classes in model.classes.items():
        usable = choose_labels(edition, {trait: dict.fromkeys(labels, 0) for trait, labels in classes.items()})
        if not usable:
            raise UsageError(f"{model.path} has no {lang} labels that {edition.title} uses. Check --edition.")
        if lacking := [trait.name for trait in edition.traits if trait.name not in usable]:
            log.warning(f"{edition.title} also asks for {some(lacking)}, which the {lang} model cannot give.")


def _profile(
    model: Model, lang: str, authors: list[Author], failed: dict[Author, str]
) -> Iterator[tuple[Author, Scores]]:
    """The scores of those who can be profiled. The others go into `failed`, with the cause."""
    if lang not in model.classes:
        lacking = f"the model has no language {lang}, only {some(model.classes)}"
        failed |= {author: author.problem or lacking for author in authors}
        return
    waiting: deque[Author] = deque()
    silent = []

    def read() -> Iterator[tuple[str, ...]]:
        for author in progress(authors, f"predict {lang}"):
            try:
                texts = read_texts(author)
            except DataError as error:
                failed[author] = str(error)
                continue
            if not has_text(texts):
                silent.append(author.id)
            waiting.append(author)
            yield texts

    classes = model.classes[lang]
    for values in model.load(lang).decide(read()):
        scores = {trait: dict(zip(classes[trait], values[trait].tolist(), strict=True)) for trait in classes}
        yield waiting.popleft(), scores
    if silent:
        log.warning(f"{len(silent)} {lang} author(s) have no text, so their answers are blind guesses: {some(silent)}.")


def _has_no_text(author: Author) -> bool:
    try:
        return not has_text(read_texts(author))
    except DataError:
        return False


def predict(
    corpus: Path, output: Path, model_path: Path, scores_path: Path | None = None, edition: Edition | None = None
) -> Prediction:
    with open_model(model_path) as model:
        if edition:
            _check_edition(model, edition)
        edition = edition or Edition.from_plain(model.edition)
        authors = find_authors(corpus, next(iter(model.classes)) if len(model.classes) == 1 else None)
        if len(authors) > 1 and all(map(_has_no_text, authors)):
            raise links_only(corpus)
        run = RunFolder(output, edition, corpus, authors)
        if scores_path:
            check_output(scores_path, [model_path, *corpus_files(corpus)])
            run.check_apart(scores_path)

        answered = []
        failed: dict[Author, str] = {}
        with _score_writer(scores_path) as write_scores:
            for lang, group in groupby(authors, key=lambda author: author.lang):
                for author, scores in _profile(model, lang or "", list(group), failed):
                    try:
                        run.write(author, choose_labels(edition, scores))
                    except DataError as error:
                        failed[author] = str(error)
                    else:
                        write_scores(author, scores)
                        answered.append(author)
        run.tidy(answered, failed)

    by_cause: dict[str, list[str]] = {}
    for author, cause in failed.items():
        by_cause.setdefault(cause, []).append(author.path)
    problems = [f"{some(paths, 100)}: {cause}" for cause, paths in by_cause.items()]
    return Prediction(Counter(author.lang for author in answered), problems)

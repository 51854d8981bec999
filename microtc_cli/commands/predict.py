"""`predict`: from a corpus and a model file to a run."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from microtc_cli.commands.profiling import Roll, by_language
from microtc_cli.data import Answer, Author
from microtc_cli.errors import DataError, UsageError, some
from microtc_cli.files import check_outputs
from microtc_cli.formats.corpus import Corpus, describe, duplicates, open_corpus
from microtc_cli.formats.folders import input_files
from microtc_cli.formats.modelfile import Model, open_model
from microtc_cli.formats.pan.answers import RunFolder, choose_labels
from microtc_cli.formats.pan.editions import Edition
from microtc_cli.formats.runs import Cell, check_table_name, write_run, write_table
from microtc_cli.formats.selection import Selection
from microtc_cli.formats.tables import is_table

log = logging.getLogger(__name__)

Scores = Mapping[str, Mapping[str, float]]  # by trait, then class


@dataclass(frozen=True)
class Prediction:
    columns: str | None
    answered: Mapping[str | None, int]  # by language
    problems: list[str]


def _check_edition(model: Model, edition: Edition) -> None:
    for lang, classes in model.classes.items():
        usable = choose_labels(edition, {trait: dict.fromkeys(labels, 0) for trait, labels in classes.items()})
        if not usable:
            raise UsageError(f"{model.path} has no {lang} labels that {edition.title} uses. Check --edition.")
        if lacking := [trait.name for trait in edition.traits if trait.name not in usable]:
            log.warning(f"{edition.title} also asks for {some(lacking)}, which the {lang} model cannot give.")


def _folder(
    output: Path, edition: Edition, corpus: Corpus, langs: Collection[str], others: list[Path | None]
) -> RunFolder:
    folder = RunFolder(output, edition, langs)
    folder.check([corpus.path, *(shelf.folder for shelf in corpus.shelves)], others)
    return folder


def _score_rows(authors: Sequence[Author], scores: Sequence[Scores]) -> Iterator[list[Cell]]:
    for author, own in zip(authors, scores, strict=True):
        for trait, by_class in own.items():
            yield from ([author.id, author.lang, trait, label, score] for label, score in by_class.items())


def predict(
    path: Path, output: Path, model_path: Path, selection: Selection, scores_path: Path | None = None
) -> Prediction:
    with open_model(model_path) as model:
        if selection.edition:
            _check_edition(model, selection.edition)
        edition, corpus = selection.edition or model.edition, open_corpus(path, selection, model.layout)
        check_table_name(output)
        check_outputs([output if is_table(output) else None, scores_path], [model_path, *input_files(path)])
        if not is_table(output):
            _folder(output, edition, corpus, {shelf.lang for shelf in corpus.shelves if shelf.lang}, [scores_path])
        roll, scores = Roll(), []
        for lang, authors in by_language(corpus, model, roll, "predict"):
            classes = model.classes[lang]
            for values in model.load(lang).decide(roll.call(authors)):
                scores.append({name: dict(zip(classes[name], values[name].tolist(), strict=True)) for name in classes})
    if not roll.authors and not roll.failed:
        raise DataError(f"{path} has no authors to answer. Check -i and --lang.")
    roll.check_text(corpus)
    faults = dict(duplicates(roll.authors))
    folder = None
    if not is_table(output):
        folder = _folder(output, edition, corpus, {author.lang or "" for author in roll.authors}, [scores_path])
        faults = dict(folder.unwritable(roll.authors)) | faults
    roll.failed += faults.items()
    rows = [row for row, author in enumerate(roll.authors) if author not in faults]
    authors_ = [roll.authors[row] for row in rows]
    answers = (
        Answer(roll.authors[row].id, roll.authors[row].lang, choose_labels(edition, scores[row]), {}, roll.posts[row])
        for row in rows
    )
    if folder:
        folder.write(authors_, answers)
        folder.tidy(authors_, [author for author, _ in roll.failed])
    else:
        learned = {trait for traits in model.classes.values() for trait in traits}
        write_run(output, answers, {trait.name: False for trait in edition.traits if trait.name in learned})
    if scores_path:
        write_table(
            scores_path, ["id", "lang", "trait", "class", "score"], _score_rows(authors_, [scores[row] for row in rows])
        )
    return Prediction(describe(corpus.layout), Counter(author.lang for author in authors_), roll.problems)

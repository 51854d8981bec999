"""`predict`: from a corpus and a model file to a run."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from microtc_cli.commands.profiles import SCORE_COLUMNS, SHARE_COLUMNS, Profiles, Share
from microtc_cli.editions import Edition
from microtc_cli.errors import UsageError, some
from microtc_cli.files import check_outputs
from microtc_cli.formats.corpus import Corpus, describe, duplicates, open_corpus
from microtc_cli.formats.folders import input_files
from microtc_cli.formats.modelfile import Model, open_model
from microtc_cli.formats.pan.answers import RunFolder, choose_labels
from microtc_cli.formats.runs import check_table_name, write_run, write_table
from microtc_cli.formats.selection import Selection
from microtc_cli.formats.tables import is_table
from microtc_cli.model.config import Prior

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prediction:
    columns: str | None
    answered: Mapping[str | None, int]  # by language
    shares: list[Share]
    problems: list[str]


def _check_probabilities(model: Model, option: str) -> None:
    if model.uncalibrated:
        raise UsageError(
            f"{option} needs probabilities, and {model.path} has none for {some(model.uncalibrated)}. "
            "Train it again, with calibrate = true."
        )


def _check_edition(model: Model, edition: Edition) -> None:
    for lang, classes in model.classes.items():
        usable = {*choose_labels(edition, {name: dict.fromkeys(own, 0) for name, own in classes.items()})}
        usable |= classes.keys() & edition.numeric
        if not usable:
            raise UsageError(f"{model.path} has no {lang} labels that {edition.title} uses. Check --edition.")
        if lacking := [trait.name for trait in edition.traits if trait.name not in usable]:
            log.warning(f"{edition.title} also asks for {some(lacking)}, which the {lang} model cannot give.")


def _run_folder(
    output: Path, edition: Edition, corpus: Corpus, langs: Collection[str], others: Sequence[Path | None]
) -> RunFolder | None:
    if is_table(output):
        return None
    folder = RunFolder(output, edition, langs)
    folder.check([corpus.path, *(shelf.folder for shelf in corpus.shelves)], others)
    return folder


def predict(
    path: Path,
    output: Path,
    model_path: Path,
    selection: Selection,
    scores: Path | None = None,
    prior: str | None = None,
    shares: Path | None = None,
) -> Prediction:
    """Nothing is written until every author is scored, and every check has passed."""
    profiles, others = Profiles(), [scores, shares]
    with open_model(model_path) as model:
        if shares or prior not in (None, Prior.TRAINING):
            _check_probabilities(model, "--shares" if shares else "--prior")
        if selection.edition:
            _check_edition(model, selection.edition)
        edition, corpus = selection.edition or model.edition, open_corpus(path, selection, model.layout)
        for name in filter(None, [output, *others]):
            check_table_name(name)
        check_outputs([output if is_table(output) else None, *others], [model.path, *input_files(path)])
        _run_folder(output, edition, corpus, {shelf.lang for shelf in corpus.shelves if shelf.lang}, others)
        profiles.add(corpus, model)
    roll = profiles.roll
    roll.check(corpus)
    profiles.decide(prior)

    folder = _run_folder(output, edition, corpus, roll.languages, others)
    faults = dict(folder.unwritable(roll.authors) if folder else []) | dict(duplicates(roll.authors))
    roll.failed += faults.items()
    places = [place for place, author in enumerate(roll.authors) if author not in faults]
    answered = [roll.authors[place] for place in places]
    if folder:
        folder.write(answered, profiles.answers(places, edition))
        folder.tidy(answered, [author for author, _ in roll.failed])
    elif answered:
        learned = {trait for _, trait in profiles.tasks}
        write_run(output, profiles.answers(places, edition), [one for one in edition.traits if one.name in learned])
    if scores and answered:
        write_table(scores, SCORE_COLUMNS, profiles.score_rows(places))
    found = list(profiles.shares(edition)) if shares else []
    if shares and found:
        write_table(shares, SHARE_COLUMNS, found)
    return Prediction(describe(corpus.layout), Counter(author.lang for author in answered), found, roll.problems)

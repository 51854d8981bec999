"""`cv`: configs on the same folds, with everything fitted inside each fold, and scored as runs."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from microtc_cli.commands.answering import Verdict, answer
from microtc_cli.commands.evaluate import Outputs, score
from microtc_cli.commands.train import plan_for
from microtc_cli.data import Answer, Dataset, Predictions, Task
from microtc_cli.errors import DataError
from microtc_cli.evaluation.results import Evaluation
from microtc_cli.features.weighting import Indices
from microtc_cli.formats.configfile import ConfigFile
from microtc_cli.formats.corpus import describe
from microtc_cli.formats.dataset import Labelled, load_labelled
from microtc_cli.formats.runs import name_runs, write_run
from microtc_cli.formats.selection import Selection
from microtc_cli.model.classifier import Decisions
from microtc_cli.model.config import Config
from microtc_cli.model.fit import canonical_order
from microtc_cli.model.folds import copy_notes, split, stratum
from microtc_cli.model.material import Material
from microtc_cli.model.target import Target
from microtc_cli.model.trainer import Trainer
from microtc_cli.model.variants import ablations
from microtc_cli.processes import in_threads
from microtc_cli.progress import progress
from microtc_cli.text.copies import find_copies, renumbered

log = logging.getLogger(__name__)

Runs = Mapping[str, Mapping[Task, Config]]  # by name


@dataclass(frozen=True)
class Settings:
    folds: int = 5
    repeats: int = 1
    ablate: bool = False
    jobs: int = 1
    seed: int = 0


@dataclass(frozen=True)
class _Fold:
    """One fold of one trait, for all the runs that can share its counts."""

    task: Task
    repeat: int
    material: Material
    training: Target
    unseen: Indices  # rows of the material
    authors: Sequence[int]  # the same, as rows of the dataset
    configs: Mapping[str, Config]
    seed: int


@dataclass(frozen=True)
class _Judged:
    task: Task
    repeat: int
    authors: Sequence[int]
    training: Target
    decisions: Mapping[str, Decisions]  # by run
    notes: Sequence[str]


def _judge(fold: _Fold) -> _Judged:
    trainer, decisions = Trainer(fold.material, fold.training, fold.seed), {}
    for name, config in fold.configs.items():
        try:
            decisions[name] = trainer.judge(config, fold.unseen)
        except DataError as error:
            raise DataError(f"{name}, {' '.join(fold.task)}: {error}") from None
    notes = [note for config in fold.configs.values() for note in trainer.notes(config)]
    return _Judged(fold.task, fold.repeat, fold.authors, fold.training, decisions, notes)


def _folds(dataset: Dataset, runs: Runs, settings: Settings) -> Iterator[_Fold]:
    """All traits have the same folds, so that an author's joint answer comes from one training set."""
    lang, order = dataset.lang, canonical_order(dataset.texts, dataset.labels)
    texts = [dataset.texts[row] for row in order]
    traits = [trait for own, trait in next(iter(runs.values())) if own == lang]
    targets = {trait: Target.of([dataset.labels[trait][row] for row in order]) for trait in traits}
    copies, generator = find_copies(texts), np.random.default_rng(settings.seed)
    for note in copy_notes(copies):
        log.warning(f"{lang}: {note}")
    by_size = sorted(targets.values(), key=lambda target: 0 if target.numeric else len(target.classes))
    strata = [renumbered(stratum(target, len(texts))) for target in by_size]
    dealt = [split(strata, copies, settings.folds, generator) for _ in range(settings.repeats)]
    for trait, target in targets.items():
        distinct = len(set(copies[target.rows].tolist()))
        if distinct < settings.folds or any(np.ptp(row[target.rows]) == 0 for row in dealt):
            raise DataError(f"{lang} {trait} has too few distinct authors for {settings.folds} folds. Lower --folds.")
    groups: dict[object, dict[str, dict[str, Config]]] = defaultdict(lambda: defaultdict(dict))
    for name, trait in ((name, trait) for name in runs for trait in traits):
        config = runs[name][lang, trait]
        groups[config.text, config.min_authors][trait][name] = config
    for group in groups.values():
        material = Material(texts, lang)  # it is counted when first needed, and freed with its last fold
        for trait, configs in group.items():
            target = targets[trait]
            for repeat, row in enumerate(dealt):
                for held in (row[target.rows] == fold for fold in np.unique(row[target.rows])):
                    unseen = target.rows[held]
                    authors = [order[author] for author in unseen]
                    yield _Fold((lang, trait), repeat, material, target[~held], unseen, authors, configs, settings.seed)


def _runs(corpus: Labelled, files: Mapping[str, ConfigFile], ablate: bool) -> Runs:
    runs, numeric = {}, corpus.edition.numeric
    for name, file in files.items():
        runs[name] = configs = plan_for(corpus, file).configs
        changed = {task: ablations(config, task[1] in numeric) for task, config in configs.items()} if ablate else {}
        for change in dict.fromkeys(change for own in changed.values() for change in own):
            runs[f"{name}, {change}"] = {task: changed[task].get(change, config) for task, config in configs.items()}
    return runs


def _answers(corpus: Labelled, judged: Sequence[_Judged], name: str, repeat: int) -> list[Answer]:
    verdicts: dict[str, dict[int, dict[str, Verdict]]] = defaultdict(lambda: defaultdict(dict))
    for one in (one for one in judged if one.repeat == repeat and name in one.decisions):
        lang, trait = one.task
        for row, author in enumerate(one.authors):
            verdicts[lang][author][trait] = Verdict.of(one.training, one.decisions[name], row)
    return [
        answer(own.ids[row], own.lang, sum(bool(post.strip()) for post in own.texts[row]), found, corpus.edition)
        for own in corpus.datasets
        for row, found in sorted(verdicts[own.lang].items())
    ]


def cv(
    path: Path, configs: Sequence[Path], selection: Selection, settings: Settings, folder: Path | None, outputs: Outputs
) -> Evaluation:
    """`folder` gets each run as a table."""
    files = {"default": ConfigFile()}
    if configs:
        files = dict(zip(name_runs(configs), map(ConfigFile.read, configs), strict=True))
    corpus = load_labelled(path, selection)
    runs, repeats = _runs(corpus, files, settings.ablate), range(settings.repeats)
    ends = [f"-{repeat + 1}" * (settings.repeats > 1) for repeat in repeats]
    tables = {(name, repeat): folder / f"{name}{ends[repeat]}.csv" for name in runs for repeat in repeats if folder}
    outputs.check([*configs, *corpus.files], tables.values())
    if columns := describe(corpus.layout):
        log.info(columns)

    folds = [fold for dataset in corpus.datasets for fold in _folds(dataset, runs, settings)]
    total, waiting = len(folds), (folds.pop(0) for _ in range(len(folds)))
    judged = list(progress(in_threads(_judge, waiting, settings.jobs), "cross-validate", "folds", total))
    for (lang, trait), note in dict.fromkeys((one.task, note) for one in judged for note in one.notes):
        log.warning(f"{lang} {trait}, in a fold: {note}")

    learned = [trait for trait in corpus.edition.traits if any(trait.name == one.task[1] for one in judged)]
    predictions: dict[str, list[Predictions]] = {name: [] for name in runs}
    for name, repeat in ((name, repeat) for name in runs for repeat in repeats):
        predictions[name].append(
            Predictions(str(tables.get((name, repeat), "")), _answers(corpus, judged, name, repeat))
        )
        if folder:
            write_run(tables[name, repeat], predictions[name][-1].answers, learned)
    truth = [
        Dataset(own.lang, own.ids, (), {trait: own.labels[trait] for trait in corpus.traits[own.lang]})
        for own in corpus.datasets
    ]
    return score(predictions, truth, corpus.edition, settings.seed, outputs)

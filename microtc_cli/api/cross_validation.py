"""Cross-validating configs, and scoring their out-of-fold answers as runs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from microtc_cli.api.answering import classifier_scores
from microtc_cli.api.evaluation import Evaluation
from microtc_cli.api.inputs import (
    AnyConfig,
    Names,
    as_config,
    as_dataset,
    check_whole,
    grouping_columns,
    with_chosen_traits,
)
from microtc_cli.api.predictions import Predictions
from microtc_cli.api.scoring import Scoring, by_name
from microtc_cli.api.tasks import (
    configs_for,
    groups_of,
    naming_language,
    of_language,
    training_authors,
    warn_of_notes,
)
from microtc_cli.arrays import Mask
from microtc_cli.data import CORPUS, Dataset, Task, count_posts
from microtc_cli.errors import DataError, Option, abridged, warn
from microtc_cli.model.ablations import ablations
from microtc_cli.model.config import KEYS, Config
from microtc_cli.model.configfile import ConfigFile
from microtc_cli.model.folds import classes_among
from microtc_cli.model.training import (
    NOTHING_TO_TEST,
    TrainingAuthors,
    answers_of,
    cross_validate_traits,
    shared_folds,
)
from microtc_cli.run_table import ClassifierScores, choose_labels
from microtc_cli.wording import language_prefix, with_language

_DEFAULT_FOLDS = 5

Configs = AnyConfig | Sequence[AnyConfig] | Mapping[str, AnyConfig]
RunConfigs = dict[Task, Config]  # one run's config for each language and trait
ScoresByFit = dict[tuple[Task, Config, int], ClassifierScores]  # by task, config and repeat


def cross_validate(
    data: Dataset,
    configs: Configs = None,
    *,
    folds: int | None = None,
    repeats: int = 1,
    group: str | None = None,
    ablate: bool = False,
    score: str | None = None,
    by: Names = (),
    seed: int = 0,
    jobs: int | None = None,
) -> Evaluation:
    """Cross-validate configs on the same folds, with everything fitted inside each fold.

    Args:
        data: Labelled authors, from `read`.
        configs: One config as `train` takes it, or several in a list, or in a dict by their names.
        folds: The number of folds. By default 5, or with `group="corpus"` one for each corpus.
        repeats: The number of different sets of folds.
        group: The name of a column. Authors with the same value in it stay in one fold.
        ablate: Also try each config with every setting or member changed in turn.
        score: What ranks and compares the configs: "accuracy", "macro-f1" or "macro-recall".
        by: Columns or traits. Each of their values is also scored on its own.
        seed: Seeds the folds, the solvers and the tests.
        jobs: The number of cores to use. By default all usable ones.

    Returns:
        An Evaluation with one run for each config. Its `answers` has the out-of-fold answers.

    Raises:
        ValueError: If a config is invalid, or the authors are too few for the folds.
    """
    data = with_chosen_traits(as_dataset(data), grouping_columns(group, by))
    scoring = Scoring.checked(data, score, by, seed)
    runs = plan_runs(data, configs, ablate=ablate)
    n_folds = _default_folds(data, group) if folds is None else folds
    check_whole("folds", n_folds, 2)
    check_whole("repeats", repeats, 1)

    scores: ScoresByFit = {}
    truth = data
    langs = np.array(data.langs)
    for lang, in_language in data.by_language().items():
        traits = of_language(next(iter(runs.values())), lang)
        if not traits:
            continue
        authors = training_authors(in_language, group, seed, jobs)
        data_rows = np.flatnonzero(langs == lang)[authors.order]
        with naming_language(lang):
            fold_sets = shared_folds(authors, traits, n_folds, repeats)
            testable = {trait: _testable(authors, lang, trait) for trait in traits}
            configs_by_trait = {
                trait: [run[lang, trait] for run in runs.values()]
                for trait in traits
                if testable[trait].any()
            }
            results = list(cross_validate_traits(authors, configs_by_trait, fold_sets))

        for note in authors.copy_notes(np.arange(len(authors.order))):
            warn(language_prefix(lang), note)
        for trait in traits:
            notes = [note for result in results if result.trait == trait for note in result.notes]
            warn_of_notes(with_language(lang, trait), [f"in a fold, {note}" for note in notes])
            untested_rows = data_rows[authors.target(trait).rows[~testable[trait]]]
            truth = _without_labels(truth, trait, untested_rows.tolist())
        for trait, config, repeat, target, answers, _ in results:
            rows = data_rows[target.rows[testable[trait]]]
            tested_answers = answers_of(answers, testable[trait])
            key = ((lang, trait), config, repeat)
            scores[key] = classifier_scores(trait, target.classes, rows, tested_answers)

    if not scores:
        raise DataError("No trait can be tested. Check ", Option("group"), ".")
    labelled, answers_by_run = _as_runs(truth, runs, scores, repeats)
    groups = groups_of(labelled, group)
    return scoring.evaluate(answers_by_run, labelled, groups)


def _testable(authors: TrainingAuthors, lang: str, trait: str) -> Mask:
    """Return which of a trait's authors can be tested on other groups, and warn of the rest."""
    target = authors.target(trait)
    is_testable = authors.testable(target)
    if not is_testable.any():
        warn(f"{with_language(lang, trait)}: ", NOTHING_TO_TEST)
    elif not is_testable.all():
        names = abridged([repr(name) for name in classes_among(target, ~is_testable)])
        warn(
            f"{with_language(lang, trait)}: a class with only one group cannot be tested. "
            f"The scores leave out the {(~is_testable).sum()} author(s) of {names}."
        )
    return is_testable


def _without_labels(data: Dataset, trait: str, rows: Sequence[int]) -> Dataset:
    """Return the dataset without one trait's labels in these rows."""
    if not rows:
        return data
    column = list(data.labels[trait])
    for row in rows:
        column[row] = None
    return replace(data, labels={**data.labels, trait: column})


def plan_runs(data: Dataset, configs: Configs, *, ablate: bool) -> dict[str, RunConfigs]:
    """Return the runs to compare, by their names."""
    if isinstance(configs, Mapping) and _is_dict_of_configs(configs):
        named_configs = dict(configs)
    elif configs:
        named_configs = by_name(configs, "config")
    else:
        named_configs = {"default": None}

    runs = {}
    for name, config in named_configs.items():
        runs[name] = configs_for(data, as_config(config))
        if ablate:
            for change, variant in _ablated_runs(runs[name], data).items():
                runs[f"{name}, {change}"] = variant
    return runs


def _is_dict_of_configs(mapping: Mapping[str, Any]) -> bool:
    """Tell a dict of named configs from one config, whose keys are settings or languages."""
    return bool(mapping) and all(_is_config(name, value) for name, value in mapping.items())


def _is_config(name: str, value: Any) -> bool:
    """Tell whether a dict's item is a whole config, and neither a setting nor a language.

    {"a": {"cost": 1}}                          `a` is a config
    {"a": {"en": {"gender": {"cost": 1}}}}      `a` is a config
    {"en": {"gender": {"cost": 1}}}             `en` is a language
    {"cost": 1}                                 `cost` is a setting
    """
    if value is None or isinstance(value, ConfigFile | os.PathLike):
        return True
    if not isinstance(value, Mapping):
        return isinstance(value, str) and name not in KEYS and value.endswith(".toml")
    has_settings = any(not isinstance(inner, Mapping) for inner in value.values())
    if has_settings or not value:
        return True
    third_level = [item for inner in value.values() for item in inner.values()]
    return bool(third_level) and all(isinstance(item, Mapping) for item in third_level)


def _ablated_runs(run: RunConfigs, data: Dataset) -> dict[str, RunConfigs]:
    """Return a run for each change that applies to any task. Other tasks keep their config."""
    variants_by_task = {
        (lang, trait): ablations(config, numeric=trait in data.edition.numeric)
        for (lang, trait), config in run.items()
    }
    changes = dict.fromkeys(change for variants in variants_by_task.values() for change in variants)
    return {
        change: {task: variants_by_task[task].get(change, config) for task, config in run.items()}
        for change in changes
    }


def _default_folds(data: Dataset, group: str | None) -> int:
    """Return the number of folds where the user gave none."""
    if group != CORPUS:
        return _DEFAULT_FOLDS
    corpora = set(groups_of(data, group) or ())
    return max(len(corpora), 2)


def _as_runs(
    data: Dataset, runs: Mapping[str, RunConfigs], scores: ScoresByFit, n_repeats: int
) -> tuple[Dataset, dict[str, list[Predictions]]]:
    """Return the authors who have any answer, and each run's answers for them in each repeat."""
    answered_rows = np.unique(np.concatenate([part.rows for part in scores.values()]))
    data = data.take(answered_rows.tolist())
    columns = {"posts": list(map(count_posts, data.texts))}

    def predictions(run: RunConfigs, repeat: int) -> Predictions:
        keys = [(task, config, repeat) for task, config in run.items()]
        parts = [scores[key] for key in keys if key in scores]  # a trait may be untestable
        parts = [part._replace(rows=answered_rows.searchsorted(part.rows)) for part in parts]
        labels, probabilities = choose_labels(data.edition, parts, len(data))
        return Predictions(
            ids=data.ids,
            langs=data.langs,
            labels=labels,
            probabilities=probabilities,
            scores=parts,
            columns=columns,
            edition=data.edition,
        )

    answers = {
        name: [predictions(run, repeat) for repeat in range(n_repeats)]
        for name, run in runs.items()
    }
    return data, answers

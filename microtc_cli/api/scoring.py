"""Scoring runs, and cross-validating configs into runs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from microtc_cli.api.evaluation import Evaluation
from microtc_cli.api.inputs import (
    AnyConfig,
    Names,
    PathLike,
    as_config,
    as_dataset,
    as_source,
    check_whole,
    grouping_columns,
    with_chosen_traits,
)
from microtc_cli.api.predictions import Predictions
from microtc_cli.api.training import configs_for, groups_of, of_language, training
from microtc_cli.data import CORPUS, Dataset, Task, count_posts
from microtc_cli.editions import CUSTOM
from microtc_cli.errors import UsageError, abridged
from microtc_cli.evaluation.metrics import TITLES
from microtc_cli.evaluation.scores import score_runs
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.options import ReadOptions, as_names
from microtc_cli.formats.pooling import short_names
from microtc_cli.formats.runs import read_run
from microtc_cli.model.config import Config
from microtc_cli.model.variants import ablations
from microtc_cli.run_table import ClassifierScores, RunTable, choose_labels

Run = RunTable | PathLike


def _by_name(given: Any, word: str) -> dict[str, Any]:
    items = list(given) if isinstance(given, list | tuple) else [given]
    numbered = (
        [word] if len(items) == 1 else [f"{word}-{number}" for number in range(1, len(items) + 1)]
    )
    paths = [
        Path(one if isinstance(one, str | os.PathLike) else tag)
        for one, tag in zip(items, numbered, strict=True)
    ]
    return dict(zip(short_names(paths), items, strict=True))


def _checked(
    data: Dataset, score: str | None, by: Names, seed: int
) -> tuple[str | None, list[str], int]:
    if score not in (None, *TITLES):
        raise UsageError(f"There is no score {score!r}. Choose --score from {abridged(TITLES)}.")
    check_whole("seed", seed, 0)
    for name in (names := list(map(trait_name, as_names(by)))):
        data.column(name, "--by")
    return score, names, seed


def evaluate(
    runs: Run | Sequence[Run] | Mapping[str, Run],
    truth: Dataset,
    *,
    score: str | None = None,
    by: Names = (),
    seed: int = 0,
) -> Evaluation:
    """Scores, ranks and compares runs. Of a table's columns, only those that were asked for or answered count."""
    named = runs if isinstance(runs, Mapping) else _by_name(runs, "run")
    read = {
        name: [run if isinstance(run, RunTable) else read_run(as_source(run), ReadOptions())]
        for name, run in named.items()
    }
    how = _checked(as_dataset(truth), score, by, seed)
    answered = {trait for [run] in read.values() for trait in run.labels}
    if truth.edition.name == CUSTOM and not truth.official and answered & truth.labels.keys():
        labels = {
            trait: own
            for trait, own in truth.labels.items()
            if trait in answered or trait in truth.named
        }
        truth = replace(truth, labels=labels, columns={**truth.labels, **truth.columns})
    return Evaluation.from_result(score_runs(read, truth, *how))


def plan_runs(data: Dataset, configs: Any, ablate: bool) -> dict[str, dict[Task, Config]]:
    """By name, each run's config for every language and trait."""
    is_named = (
        isinstance(configs, Mapping) and configs and all(map(_is_whole_config, configs.values()))
    )
    named, runs = (
        configs if is_named else _by_name(configs or None, "config" if configs else "default"),
        {},
    )
    for name, config in named.items():
        runs[name] = own = configs_for(data, as_config(config))
        changed = {
            task: ablations(one, task[1] in data.edition.numeric)
            for task, one in own.items()
            if ablate
        }
        for change in dict.fromkeys(change for found in changed.values() for change in found):
            runs[f"{name}, {change}"] = {
                task: changed[task].get(change, one) for task, one in own.items()
            }
    return runs


def _is_whole_config(value: Any) -> bool:
    """And not a key's value, or a language's tables."""
    if isinstance(value, Mapping):
        return not value or not all(isinstance(inner, Mapping) for inner in value.values())
    return value is None or str(value).endswith(".toml") or hasattr(value, "tables")


def cross_validate(
    data: Dataset,
    configs: AnyConfig | Sequence[AnyConfig] | Mapping[str, AnyConfig] = None,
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
    """Configs on the same folds, with everything fitted inside each fold, and scored as runs."""
    data = with_chosen_traits(as_dataset(data), grouping_columns(group, by))
    how, runs = _checked(data, score, by, seed), plan_runs(data, configs, ablate)
    folds = (
        (max(len(set(groups_of(data, group) or ())), 2) if group == CORPUS else 5)
        if folds is None
        else folds
    )
    check_whole("folds", folds, 2)
    check_whole("repeats", repeats, 1)
    tasks, langs, found = next(iter(runs.values())), np.array(data.langs), {}
    for lang, own in data.by_language().items():
        if wanted := {
            trait: [run[lang, trait] for run in runs.values()] for trait in of_language(tasks, lang)
        }:
            with training(lang, own, group, seed, jobs) as begun:
                rows = (langs == lang).nonzero()[0][begun.order]
                targets = {trait: begun.target(trait) for trait in wanted}
                for trait, config, repeat, decided in begun.cross_validate(
                    wanted, begun.folds(wanted, folds, repeats)
                ):
                    target = targets[trait]
                    found[lang, trait, config, repeat] = ClassifierScores.of(
                        trait, target, rows[target.rows], *decided
                    )
    kept = np.unique(np.concatenate([own.rows for own in found.values()]))
    data = data.take(kept.tolist())
    posts = {"posts": list(map(count_posts, data.texts))}

    def answers(run: Mapping[Task, Config], repeat: int) -> Predictions:
        parts = (found[*task, config, repeat] for task, config in run.items())
        scores = [part._replace(rows=kept.searchsorted(part.rows)) for part in parts]
        labels, sure = choose_labels(data.edition, scores, len(data))
        return Predictions(data.ids, data.langs, labels, sure, scores, posts, data.edition)

    answered = {
        name: [answers(run, repeat) for repeat in range(repeats)] for name, run in runs.items()
    }
    return Evaluation.from_result(score_runs(answered, data, *how))

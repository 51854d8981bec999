"""From a labelled Dataset to a Profiler."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from microtc_cli import __version__
from microtc_cli.api.answering import classifier_scores
from microtc_cli.api.inputs import (
    AnyConfig,
    PathLike,
    as_config,
    as_dataset,
    as_location,
    grouping_columns,
    open_unlabelled,
    with_chosen_traits,
)
from microtc_cli.api.languages import only_language, served_authors
from microtc_cli.api.profiler import Profiler
from microtc_cli.api.tasks import (
    configs_for,
    naming_language,
    of_language,
    training_authors,
    warn_of_notes,
)
from microtc_cli.arrays import Indices
from microtc_cli.data import Dataset, Posts, concatenate, has_text
from microtc_cli.editions import Edition, Trait
from microtc_cli.errors import DataError, Message, Option, UsageError, group_by_cause, itemise
from microtc_cli.evaluation.estimates import expected_accuracy, number_scores
from microtc_cli.evaluation.label_sets import label_set_scores
from microtc_cli.formats.corpus_stream import stream_authors
from microtc_cli.formats.options import ReadOptions
from microtc_cli.formats.sources import Source
from microtc_cli.model.inference import TraitModel
from microtc_cli.model.manifest import Entry, Manifest
from microtc_cli.model.priors import AskedPrior, parse_prior
from microtc_cli.model.targets import MultiLabelTarget, NumberTarget
from microtc_cli.model.training import Trained, train_traits
from microtc_cli.run_table import LabelArray, choose_labels
from microtc_cli.wording import with_language


def train(
    data: Dataset,
    config: AnyConfig = None,
    *,
    adapt: Dataset | PathLike | Any = None,
    prior: AskedPrior = None,
    group: str | None = None,
    estimate: bool = True,
    seed: int = 0,
    jobs: int | None = None,
) -> Profiler:
    """Train one model for each language and trait of a labelled dataset.

    Args:
        data: Labelled authors, from `read`. An author without a label is left out of that trait.
        config: A dict, the path of a TOML file, or the result of `search`. None gives the default.
        adapt: More authors to learn from, of the genre that the model will be used on: a Dataset,
            a path or a data frame. Their labels are never read.
        prior: The classes' shares among the authors of `adapt`: "training", "equal", or a dict
            such as `{"female": 0.3}`. By default those of the config's `prior`.
        group: The name of a column. Authors with the same value in it stay in one fold.
        estimate: Whether to find the expected accuracy by cross-validation, for the model's `info`.
        seed: The same data, config and seed give the same model.
        jobs: The number of cores to use. By default all usable ones.

    Returns:
        A Profiler, to `predict` with or to `save`.

    Raises:
        ValueError: If no trait has two classes, if it is not plain which column is the trait, or
            if the config is invalid.
    """
    data = with_chosen_traits(as_dataset(data), grouping_columns(group))
    configs = configs_for(data, as_config(config))
    prior = _checked_prior(prior, data, is_adapting=adapt is not None)
    unlabelled = {}
    if adapt is not None:
        languages = list(dict.fromkeys(lang for lang, _ in configs))
        unlabelled = _read_unlabelled(adapt, data, languages)

    entries: dict[str, dict[str, Entry]] = {}
    models: dict[str, dict[str, TraitModel]] = {}
    for lang, in_language in data.by_language().items():
        configs_by_trait = of_language(configs, lang)
        if not configs_by_trait:
            continue
        authors = training_authors(in_language, group, seed, jobs, unlabelled.get(lang, ()))
        with naming_language(lang):
            trained = train_traits(authors, configs_by_trait, validate=estimate, prior=prior)
        for trait, result in trained.items():
            warn_of_notes(with_language(lang, trait), result.notes)
        entries[lang] = _entries(trained, data.edition, len(authors.order))
        models[lang] = {trait: result.model for trait, result in trained.items()}

    manifest = Manifest(data.edition, entries, data.layout, seed=int(seed), version=__version__)
    return Profiler(manifest, models)


def _checked_prior(prior: AskedPrior, data: Dataset, *, is_adapting: bool) -> AskedPrior:
    """Check that a prior has a use, and names only classes of the data."""
    if prior is not None and not is_adapting:
        raise UsageError(
            Option("prior"),
            " gives the shares of the authors to adapt to. Add ",
            Option("adapt", True),
            ", or set prior in the config.",
        )
    if not prior:
        return None
    classes = {str(label) for column in data.labels.values() for label in set(column)}
    return parse_prior(prior, classes, adapt=True)


def _read_unlabelled(
    corpus: Dataset | Source | Any, labelled: Dataset, languages: Collection[str]
) -> dict[str, list[Posts]]:
    """Return the posts of the authors to adapt to, by the language that will learn from them."""
    if not isinstance(corpus, Dataset | Source):
        location = as_location(corpus)
        corpus = open_unlabelled(location, ReadOptions(), labelled.layout, labelled.edition)
    if isinstance(corpus, Source):
        corpus = concatenate(list(stream_authors(corpus, only_language(languages), may_ask=False)))

    data, rows_by_language = served_authors(corpus, languages)
    if data.problems or not any(map(has_text, data.texts)):
        causes = group_by_cause(data.problems) or [Message("it has no text")]
        raise DataError(itemise(f"Cannot adapt to {data.name}:", causes))
    return {lang: [data.texts[row] for row in rows] for lang, rows in rows_by_language.items()}


def _entries(trained: Mapping[str, Trained], edition: Edition, n_authors: int) -> dict[str, Entry]:
    """Describe one language's models for the manifest.

    Their held-out scores become answers by the edition's rules, as in `predict`. So the expected
    figures include that a bot's gender follows its type, and that a number stays within its range.
    """
    scores = [
        classifier_scores(trait, result.target.classes, result.tested.rows, result.held_out)
        for trait, result in trained.items()
        if result.held_out
    ]
    labels, _ = choose_labels(edition, scores, n_authors)

    entries = {}
    for trait in edition.traits:
        if trait.name not in trained:
            continue
        result = trained[trait.name]
        entries[trait.name] = _entry(result)
        if trait.name in labels:
            answers = labels[trait.name][result.tested.rows]
            _add_expected_scores(entries[trait.name], trait, result, answers)
    return {name: entries[name] for name in trained}


def _entry(trained: Trained) -> Entry:
    """Describe a trained model by its config and its classes."""
    target = trained.target
    config = trained.model.config.without_paths().table()
    if isinstance(target, NumberTarget):
        return Entry(config, classes=(), numeric=True)
    entry = Entry(config, target.classes, sizes=tuple(target.sizes.tolist()))
    entry.multi_label = isinstance(target, MultiLabelTarget)
    return entry


def _add_expected_scores(entry: Entry, trait: Trait, trained: Trained, answers: LabelArray) -> None:
    """Score the answers for the tested authors, and record the result in the entry."""
    classes = trained.target.classes
    truth = trained.tested.values
    if entry.numeric:
        entry.number_estimate = number_scores(truth, answers.astype(np.float64))
    elif entry.multi_label:
        assert trained.held_out, "only held-out scores give answers"
        has_label = trained.held_out.scores >= 0  # no edition has a rule for such a trait
        entry.label_estimate = label_set_scores(classes, truth, has_label)
    else:
        codes = _class_codes(trait, classes, answers, truth)
        entry.estimate = expected_accuracy(
            classes, truth, codes, trained.tested_groups, trained.untested
        )


def _class_codes(
    trait: Trait, classes: Sequence[str], answers: LabelArray, truth: Indices
) -> Indices:
    """Return each answer's index in `classes`. One that is not there stands as a wrong class."""
    code_of_answer = {trait.answer(name): code for code, name in enumerate(classes)}
    codes = np.array([code_of_answer.get(answer, -1) for answer in answers.tolist()])
    wrong_codes = (truth + 1) % len(classes)
    return np.where(codes >= 0, codes, wrong_codes)

"""Measuring a population: the classes' shares, from a labelled sample and a classifier."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from microtc_cli.api.classifiers import (
    Opinion,
    opinion_of_model,
    opinion_of_run,
    opinions_from_the_sample,
)
from microtc_cli.api.inputs import (
    AnyConfig,
    Names,
    PathLike,
    as_config,
    as_location,
    check_whole,
    open_unlabelled,
)
from microtc_cli.api.labelled_sample import (
    Sheet,
    TraitSample,
    answer_properties,
    class_codes,
    indicator_matrix,
    text_properties,
)
from microtc_cli.api.population_columns import group_rows, numbers_of, varies_within_authors
from microtc_cli.api.population_result import Shares
from microtc_cli.api.profiler import Profiler
from microtc_cli.api.unlabelled import TRAINED_ON, Authors, Unlabelled, users_column, without_text
from microtc_cli.arrays import Floats, Indices, Mask
from microtc_cli.data import Dataset, Layout, Task, concatenate, rows_by
from microtc_cli.editions import TRAIT_NAMES, Edition
from microtc_cli.errors import (
    DataError,
    Option,
    UsageError,
    abridged,
    group_by_cause,
    itemise,
    warn,
)
from microtc_cli.evaluation.ordering import sort_by_value
from microtc_cli.evaluation.population.inputs import Population
from microtc_cli.evaluation.population.label_sets import measure_label_sets
from microtc_cli.evaluation.population.measure import measure
from microtc_cli.formats.headings import trait_name
from microtc_cli.formats.label_lists import parse_label_sets
from microtc_cli.formats.options import ReadOptions, as_names
from microtc_cli.formats.run_reading import read_run
from microtc_cli.formats.sources import Source
from microtc_cli.model.configfile import ConfigFile
from microtc_cli.run_table import RunTable
from microtc_cli.wording import unit_of

_MAX_TRAINED_ON_IN_SAMPLE = 0.1  # as a share of the labelled authors


class _Request(NamedTuple):
    """What the user wants measured. See `estimate_shares`."""

    sheet: Sheet
    traits: Sequence[str]
    multi_label: Sequence[str]
    by: str | None
    mean: str | None

    @property
    def columns(self) -> list[str]:
        """The columns of the corpus that are needed."""
        return [name for name in (self.sheet.sampled_by, self.by, self.mean) if name]

    def match(self, authors: Dataset, known_traits: Collection[str]) -> dict[Task, TraitSample]:
        """Find the labelled authors among everyone."""
        if authors.problems:
            warn(itemise("These authors are left out:", group_by_cause(authors.problems)))
        return self.sheet.match(
            authors,
            traits=self.traits,
            known_traits=known_traits,
            multi_label=self.multi_label,
            by=self.by,
        )

    def with_label_sets_of(self, edition: Edition) -> "_Request":
        """Also take the traits for multi-label that a classifier answers in that way."""
        return self._replace(multi_label=[*self.multi_label, *edition.multi_label])


class _Evidence(NamedTuple):
    """All that is known of a population.

    Attributes:
        authors: Everyone, without their text.
        samples: The labelled authors.
        opinions: The classifier's probabilities, for the tasks that it has.
        classifier: What to call the classifier.
    """

    authors: Dataset
    samples: dict[Task, TraitSample]
    opinions: dict[Task, Opinion]
    classifier: str


def estimate_shares(
    data: Authors,
    labelled: PathLike | Any,
    *,
    model: Profiler | PathLike | None = None,
    run: RunTable | PathLike | None = None,
    config: AnyConfig = None,
    by: str | None = None,
    mean: str | None = None,
    trait: Names = (),
    multi_label: Names = (),
    seed: int = 0,
    jobs: int = 1,
    id: str | None = None,
    no_id: bool = False,
    id_from_file: bool = False,
    text: str | Sequence[str] | None = None,
    split: str | None = None,
    columns: Names | None = None,
    lang: Names | None = None,
    folders: str | None = None,
    encoding: str | None = None,
) -> Shares:
    """Estimate each class's share of a population, with an interval that holds.

    The labels of a random sample make the estimate unbiased, and a classifier's answers for
    everyone make it sharper. A bad classifier does no harm. With neither `model` nor `run`, one is
    trained on the sample. The keywords from `id` on say how to read a path or a frame.

    Args:
        data: Everyone: a path, a data frame or a Dataset. A list of paths or frames is pooled.
        labelled: The path or data frame of a random sample's ids and labels, such as the sheet
            that `sample` wrote, once it is filled in.
        model: A Profiler, or the path of a model file.
        run: Any classifier's answers for everyone, or the path of their table.
        config: The config of the model that is trained on the sample, as `train` takes it.
        by: A column of `data`. The shares are also given in each of its groups, with their
            differences. An author counts in every group that one of their posts is in.
        mean: A column of numbers in `data`, whose mean is given in each class.
        trait: The traits to measure. By default those of the sheet.
        multi_label: The traits in which an author has any number of labels. Each label gets a
            share of its own. A model knows which of its traits these are.
        seed: Seeds the training on the sample.
        jobs: The number of cores that `model` may use.
        id: The heading of the authors' ids.
        no_id: Take each row for an author.
        id_from_file: Take each table of a folder for one author, whose id is its name.
        text: The heading of the posts, or a list of headings whose cells make one post.
        split: The text between the posts of one cell.
        columns: The headings of a table that has no header.
        lang: The languages to read from a folder, or the language of a table.
        folders: The name of a trait, if the corpus has a folder for each of its classes.
        encoding: The encoding of tables and text files. By default UTF-8.

    Returns:
        The figures, which print as tables.

    Raises:
        ValueError: If the sample is clearly not random, or does not match the corpus.
    """
    if model is not None and run is not None:
        raise UsageError(
            Option("model"), " and ", Option("run"), " both name a classifier. Give one of them."
        )
    if config is not None and (model is not None or run is not None):
        raise UsageError(
            Option("config"),
            " is for the model that is trained on the sample. Leave it out, or leave out ",
            Option("model" if model is not None else "run"),
            ".",
        )
    check_whole("seed", seed, 0)
    check_whole("jobs", jobs, 1)
    reading = ReadOptions(
        id=id,
        no_id=no_id,
        id_from_file=id_from_file,
        text=as_names(text),
        split=split,
        columns=columns,
        lang=lang or (),
        folders=folders,
        encoding=encoding,
    )
    request = _Request(
        sheet=Sheet.open(labelled, reading),
        traits=ReadOptions(trait=trait, multi_label=multi_label).named_traits,
        multi_label=ReadOptions(multi_label=multi_label).multi_label,
        by=trait_name(by) if by else None,
        mean=trait_name(mean) if mean else None,
    )

    if model is not None:
        evidence = _ask_model(model, data, reading, request, jobs)
    elif run is not None:
        evidence = _ask_run(run, Unlabelled.open(data, reading, open_corpus), reading, request)
    else:
        corpus = Unlabelled.open(data, reading, open_corpus)
        evidence = _train_on_sample(corpus, request, as_config(config), seed)

    measurements = []
    for task, sample in evidence.samples.items():
        if not sample.is_multi_label:
            _warn_of_listed_labels(task[1], sample.classes)
        measure_trait = measure_label_sets if sample.is_multi_label else measure
        measurements.append(measure_trait(_population(task, evidence, request)))
    notes = _notes_on_columns(evidence, request)
    unit = unit_of(evidence.authors.layout)
    return Shares(measurements, evidence.classifier, request.by, request.mean, notes, unit)


def open_corpus(location: Path | Any, options: ReadOptions) -> Source:
    """Open a corpus without a model that remembers its layout."""
    return open_unlabelled(location, options, Layout(), Edition.custom([]))


def _ask_model(
    model: Profiler | PathLike, data: Authors, reading: ReadOptions, request: _Request, jobs: int
) -> _Evidence:
    """Answer for everyone with a model, and set aside its answers for its own training authors."""
    profiler = model if isinstance(model, Profiler) else Profiler.load(model)
    request = request.with_label_sets_of(profiler.manifest.edition)
    authors, run = profiler.score_population(data, reading, request.columns, jobs)
    samples = request.match(authors, {trait for _, trait in profiler.manifest.entries})

    was_trained_on = np.array(authors.columns[TRAINED_ON])
    rows_by_language = _rows_by_language(authors)
    opinions = {}
    for (lang, trait), sample in samples.items():
        rows = rows_by_language[lang]
        opinion = opinion_of_model(run, trait, rows)
        if opinion is None:
            warn(f"The model has no classes for {trait}, so its figures rest on the labels alone.")
            continue
        opinion = _without_training_authors(opinion, sample, was_trained_on[rows])
        if opinion:
            opinions[lang, trait] = opinion
    name = "the model" if isinstance(model, Profiler) else f"the model {model}"
    return _Evidence(authors, samples, opinions, name)


def _ask_run(
    run: RunTable | PathLike, corpus: Unlabelled, reading: ReadOptions, request: _Request
) -> _Evidence:
    """Take everyone's answers from a run."""
    reading = replace(reading, multi_label=request.multi_label)
    table = run if isinstance(run, RunTable) else read_run(as_location(run), reading)
    request = request.with_label_sets_of(table.edition)
    authors = _read_everyone(corpus, request)
    samples = request.match(authors, table.labels.keys())

    trained_on = set(table.trained_on)
    rows_by_language = _rows_by_language(authors)
    opinions = {}
    for (lang, trait), sample in samples.items():
        ids = [authors.ids[row] for row in rows_by_language[lang].tolist()]
        opinion = opinion_of_run(table, trait, ids, lang)
        if opinion is None:
            warn(f"The run has no column {trait}, so its figures rest on the labels alone.")
            continue
        was_trained_on = np.array([name in trained_on for name in ids])
        opinion = _without_training_authors(opinion, sample, was_trained_on)
        if opinion:
            opinions[lang, trait] = opinion
    name = "the run" if isinstance(run, RunTable) else f"the run {run}"
    return _Evidence(authors, samples, opinions, name)


def _without_training_authors(
    opinion: Opinion, sample: TraitSample, was_trained_on: Mask
) -> Opinion | None:
    """Set aside a model's answers for its own training authors, which are too good to be true.

    Returns None if they are much of the sample, since the rest could not show how good it is.
    """
    if not was_trained_on.any():
        return opinion
    in_sample = was_trained_on[sample.rows]
    problem = (
        f"The model seems to have been trained on {was_trained_on.sum()} of these authors, "
        f"{in_sample.sum()} of them in the sample. "
    )
    if in_sample.mean() <= _MAX_TRAINED_ON_IN_SAMPLE:
        warn(problem, "Its answers for them are not used.")
        return opinion.without(was_trained_on)
    warn(
        problem,
        "So it is not used, and the figures rest on the labels alone. To use a classifier, leave "
        "out ",
        Option("model"),
        ". Then one is trained on the sample in a sound way, with the settings of any ",
        Option("config"),
        ".",
    )
    return None


def _train_on_sample(
    corpus: Unlabelled, request: _Request, config_file: ConfigFile, seed: int
) -> _Evidence:
    """Answer for everyone with models of the sample's own folds."""
    authors = _read_everyone(corpus, request)
    samples = request.match(authors, known_traits=())
    config_file.check_tables(set(authors.langs), {trait for _, trait in samples}, TRAIT_NAMES)
    opinions = opinions_from_the_sample(corpus, authors, samples, config_file, seed)
    return _Evidence(authors, samples, opinions, "a model trained on the sample")


def _read_everyone(corpus: Unlabelled, request: _Request) -> Dataset:
    """Read the authors with the columns that are needed, and keep none of their text."""
    batches = corpus.batches(request.columns, with_lengths=True)
    authors = concatenate([without_text(batch) for batch in batches])
    if not len(authors):
        raise DataError(f"{authors.name} has no authors. Check the corpus.")
    return authors


def _warn_of_listed_labels(trait: str, classes: Sequence[str]) -> None:
    """Point to the option for several labels, if one class is a list of other classes."""
    label_set_of_class, _ = parse_label_sets(Counter(classes))
    for name, label_set in label_set_of_class.items():
        if len(label_set.labels) > 1 and set(label_set.labels) <= set(classes):
            warn(
                f"{name!r} is measured as one class of {trait}. If an author can have several "
                "labels, use ",
                Option("multi_label", trait),
                ".",
            )
            return


def _rows_by_language(authors: Dataset) -> dict[str, Indices]:
    """Return the rows of each language's authors."""
    return {lang: np.array(rows) for lang, rows in rows_by(authors.langs).items()}


def _population(task: Task, evidence: _Evidence, request: _Request) -> Population:
    """Gather what is known of one language and trait, and check that its sample is random."""
    lang, trait = task
    authors = evidence.authors
    sample = evidence.samples[task]
    rows = _rows_by_language(authors)[lang]
    classes, probabilities = _align_classes(trait, sample, evidence.opinions.get(task), len(rows))
    properties = text_properties(authors, rows) | answer_properties(classes, probabilities)

    groups = {}
    if request.by:
        cells = users_column(authors, request.by)
        groups = group_rows([cells[row] for row in rows.tolist()], request.by)
    numbers = None
    if request.mean:
        numbers = numbers_of(users_column(authors, request.mean), request.mean)[rows]
        if np.isnan(numbers).all():
            raise DataError(f"{request.mean} has no numbers. Check ", Option("mean"), ".")
        properties[request.mean] = np.nan_to_num(numbers, nan=np.nanmedian(numbers))

    request.sheet.check_random(sample, properties)
    encode = indicator_matrix if sample.is_multi_label else class_codes
    return Population(
        lang=lang,
        trait=trait,
        classes=classes,
        probabilities=probabilities,
        sample=sample.rows,
        labels=encode(sample.labels, classes),
        weights=sample.weights,
        groups=groups,
        numbers=numbers,
    )


def _align_classes(
    trait: str, sample: TraitSample, opinion: Opinion | None, n_authors: int
) -> tuple[tuple[str, ...], Floats]:
    """Return the classes of the classifier and the sheet together, with their probabilities."""
    labels = sample.classes
    if not labels and not (opinion and opinion.classes):
        raise DataError(f"No labelled author has any label of {trait}. Label more rows.")
    if opinion and labels and (class_codes(labels, opinion.classes) < 0).all():
        warn(
            f"The sheet has {abridged(map(repr, labels))} for {trait}, and the classifier has "
            f"{abridged(map(repr, opinion.classes))}. So the figures rest on the labels alone. "
            "Label with the classifier's names to use it."
        )
        opinion = None
    known = list(opinion.classes) if opinion else []
    names = list(known)
    for label in labels:
        if class_codes([label], names)[0] < 0:
            names.append(label)
    if opinion and len(names) > len(known):
        new = abridged(map(repr, names[len(known) :]))
        warn(
            f"The classifier has no class {new} for {trait}. Such a class is measured from the "
            "labels alone. If it is a slip in typing, mend the sheet."
        )

    classes = tuple(sort_by_value(sorted(names, key=str.casefold)))
    if opinion is None:
        return classes, np.full((n_authors, len(classes)), 1 / len(classes))
    probabilities = np.zeros((n_authors, len(classes)))
    probabilities[:, [classes.index(name) for name in known]] = opinion.probabilities
    return classes, probabilities


def _notes_on_columns(evidence: _Evidence, request: _Request) -> list[str]:
    """Say what was done with a column that varies within an author, and with unequal groups."""
    authors = evidence.authors
    notes = []
    is_weighed = any(np.ptp(sample.weights) for sample in evidence.samples.values())
    if is_weighed and not request.sheet.sampled_by:
        notes.append(
            f"The labelled authors are weighted so that each {request.by} has its true size."
        )
    if request.sheet.sampled_by:
        notes.append(
            f"The sample has equal parts for each {request.sheet.sampled_by}. Each labelled author "
            "is weighed by the size of their group."
        )
    if request.by and varies_within_authors(users_column(authors, request.by)):
        notes.append(
            f"{request.by} varies within authors. An author counts once in each group that one of "
            "their posts is in, and has one class, from all of their posts."
        )
    if request.mean and varies_within_authors(users_column(authors, request.mean)):
        notes.append(
            f"{request.mean} varies within authors. Each author counts once, with the mean over "
            "all of their posts."
        )
    return notes

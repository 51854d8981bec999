"""Training and cross-validating all the traits of one language, which share their features."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from microtc_cli.arrays import Indices, Mask
from microtc_cli.data import Label, Posts
from microtc_cli.errors import DataError, Option, inform
from microtc_cli.model.adapt import affordable_sample, self_train
from microtc_cli.model.config import Config
from microtc_cli.model.crossfit import MemberFitter, fit_ahead
from microtc_cli.model.fingerprint import Fingerprint
from microtc_cli.model.fit import fit_model, requests_for_model
from microtc_cli.model.folds import (
    assign_folds,
    classes_among,
    copy_notes,
    group_codes,
    person_codes,
    strata_of,
    testable_authors,
)
from microtc_cli.model.inference import TraitModel
from microtc_cli.model.plan import (
    TrainingPlan,
    before_self_training,
    plan_folds,
    plan_notes,
    plan_training,
)
from microtc_cli.model.priors import AskedPrior, asked_shares, describe_assumption
from microtc_cli.model.scores import ClassScores
from microtc_cli.model.store import FeatureStore
from microtc_cli.model.targets import ClassTarget, Target, make_target
from microtc_cli.model.validation import cross_validate, held_out_answers, requests_for_validation
from microtc_cli.processes import lazy
from microtc_cli.text.copies import first_occurrences
from microtc_cli.text.excerpts import content
from microtc_cli.wording import AUTHORS

LabelsByTrait = Mapping[str, Sequence[Label | None]]

NOTHING_TO_TEST = (
    "no group can be tested on the others. That needs two groups of different authors, and for "
    "classes, two that each occur in several groups."
)


class TrainingAuthors:
    """One language's authors, put in an order that depends only on their text and labels.

    So a model depends neither on the authors' ids nor on the order in which they were given.

    Attributes:
        order: For each labelled row of the store, its index among the authors that were given.
            An author with no label at all is left out.
        store: The features of the labelled authors, and after them of any unlabelled ones.
        unlabelled_rows: The rows of the authors to adapt to.
        seed: Seeds the folds and the solvers.
    """

    def __init__(
        self,
        texts: Sequence[Posts],
        labels: LabelsByTrait,
        *,
        seed: int = 0,
        jobs: int = 1,
        group_values: Sequence[object] | None = None,
        person_ids: Sequence[object] | None = None,
        unlabelled: Sequence[Posts] = (),
        unit: str = AUTHORS,
    ) -> None:
        """Order the authors.

        `group_values` is the column whose values must share a fold. Authors with the same value in
        `person_ids` are one person, and are treated as near copies. `unit` is what notes call them.
        """
        self.order = _canonical_order(texts, labels)
        labelled = [texts[index] for index in self.order]
        others = affordable_sample(unlabelled, labelled)
        self.unlabelled_rows = len(labelled) + np.arange(len(others))
        persons = person_codes(self._by_row(person_ids))
        self.store = FeatureStore([*labelled, *others], jobs, persons)
        self.seed = seed
        self._unit = unit
        self._labels = labels
        self._group_values = group_values

    def target(self, trait: str) -> Target:
        """Return the labelled authors of one trait."""
        labels = self._labels[trait]
        return make_target([labels[index] for index in self.order])

    @lazy
    def groups(self) -> Indices | None:
        """Each row's group, or None if the user named no column."""
        if not self._group_values:
            return None
        return group_codes(self.store.copies, self._by_row(self._group_values))

    @lazy
    def fingerprint(self) -> Fingerprint:
        """What recognises the labelled authors. All traits share it."""
        return Fingerprint.of(self.store.texts[: len(self.order)])

    def testable(self, target: Target) -> Mask:
        """Return which of a target's authors can be tested without their group."""
        if self.groups is None:
            return np.ones(len(target), bool)
        return testable_authors(target, self.groups[target.rows])

    def copy_notes(self, rows: Indices) -> list[str]:
        """Tell the user how many of these rows are one person, or near copies of another."""
        persons = None if self.store.persons is None else self.store.persons[rows]
        return copy_notes(self.store.copies[rows], persons, self._unit)

    def _by_row(self, column: Sequence[object] | None) -> list[object] | None:
        """Put a column of the given authors in the store's order. Unlabelled rows get None."""
        if column is None:
            return None
        return [column[index] for index in self.order] + [None] * len(self.unlabelled_rows)


def _canonical_order(texts: Sequence[Posts], labels: LabelsByTrait) -> list[int]:
    """Return the indices of the authors with any label, sorted by their text and labels."""
    columns = list(labels.values())
    labelled = [
        index
        for index, author_labels in enumerate(zip(*columns, strict=True))
        if author_labels.count(None) < len(columns)
    ]

    def sort_key(index: int) -> tuple[tuple[str, ...], list[str]]:
        return content(texts[index]), [str(column[index]) for column in columns]

    return sorted(labelled, key=sort_key)


@dataclass(frozen=True)
class Trained:
    """The result of training one trait.

    Attributes:
        model: The model.
        target: The authors that it learned from.
        tested: Those of them who were held out in turn.
        held_out: Their answers from models that had not seen them, if these were asked for.
        notes: What the user should know about the training.
        tested_groups: The group of each tested author, if the user named groups.
        untested: The classes that lie in one group, and so are not among the tested authors.
    """

    model: TraitModel
    target: Target
    tested: Target
    held_out: ClassScores | None
    notes: list[str]
    tested_groups: Indices | None = None
    untested: tuple[str, ...] = ()


def train_traits(
    authors: TrainingAuthors,
    configs: Mapping[str, Config],
    *,
    validate: bool = False,
    prior: AskedPrior = None,
) -> dict[str, Trained]:
    """Train a model for each trait.

    Args:
        authors: The authors of one language.
        configs: Each trait's config.
        validate: Whether to get held-out answers too, for the expected accuracy.
        prior: The classes' shares among the unlabelled authors.
    """
    trained: dict[str, Trained] = {}
    # Only traits with the same text options can share counts, so only theirs are held at once.
    for text_options in dict.fromkeys(config.text for config in configs.values()):
        alike = {trait: config for trait, config in configs.items() if config.text == text_options}
        trained |= _train_together(authors, alike, validate=validate, prior=prior)
        authors.store.clear()
    return {trait: trained[trait] for trait in configs}


def _train_together(
    authors: TrainingAuthors, configs: Mapping[str, Config], *, validate: bool, prior: AskedPrior
) -> dict[str, Trained]:
    """Plan every trait, fit all of their members in one pool of threads, and finish each."""
    store = authors.store
    # Extra members' features may take long, so they wait until every plan has been checked.
    first_config = next(iter(configs.values())).without_extra_members()
    drift_words = [first_config.words] if first_config.calibrate else []
    store.prefetch([*first_config.feature_specs, *drift_words])

    fitters = {}
    plans = {}
    work = []
    for trait, config in configs.items():
        target = authors.target(trait)
        folds = plan_folds(store, target, authors.seed, authors.groups)
        fitters[trait] = MemberFitter(store, target, folds)
        with _naming(trait):
            plans[trait] = plan_training(config, store, target, folds)
        fits = requests_for_model(_before_adapting(plans[trait], target, authors), folds)
        if validate and folds.can_validate:
            fits += requests_for_validation(_before_adapting(plans[trait], target, authors), folds)
        work += [(fitters[trait], fit) for fit in fits]
    fit_ahead(work, store)

    trained = {}
    for trait, plan in plans.items():
        with _naming(trait):
            trained[trait] = _finish(
                trait, plan, fitters[trait], authors, validate=validate, prior=prior
            )
    return trained


def _before_adapting(plan: TrainingPlan, target: Target, authors: TrainingAuthors) -> TrainingPlan:
    """Return the plan for the model of the labelled authors alone."""
    if len(authors.unlabelled_rows) and plan.config.calibrate and isinstance(target, ClassTarget):
        return before_self_training(plan)
    return plan


def _finish(
    trait: str,
    plan: TrainingPlan,
    fitter: MemberFitter,
    authors: TrainingAuthors,
    *,
    validate: bool,
    prior: AskedPrior,
) -> Trained:
    """Put one trait's model together, adapt it if there is anyone to adapt to, and validate it."""
    target = fitter.target
    folds = fitter.folds
    first_plan = _before_adapting(plan, target, authors)
    model = replace(fit_model(first_plan, fitter), fingerprint=authors.fingerprint)

    notes = [*authors.copy_notes(target.rows), *plan_notes(plan, target, folds)]
    main_svm = model.members[0]
    if not any(block.weights.any() for block in main_svm.blocks):
        notes.append("every term weighs 0, so all authors will get the same answer.")

    if len(authors.unlabelled_rows) and model.calibrator:
        shares = asked_shares(model, prior)
        inform(describe_assumption(trait, model.classes, shares))
        model = self_train(model, fitter, authors.unlabelled_rows, shares, plan.precision)
    elif len(authors.unlabelled_rows):
        notes.append(
            "only classes with probabilities can adapt, so this trait is trained as usual."
        )

    if validate and folds.ignores_groups:
        notes.append(f"{NOTHING_TO_TEST} So this trait has no expected accuracy.")
    if not validate or not folds.can_validate:
        return Trained(model, target, target.subset(folds.is_scored), None, notes)

    held_out = held_out_answers(first_plan, fitter)
    if not folds.is_grouped:
        return Trained(model, target, target.subset(folds.is_scored), held_out, notes)
    is_tested = authors.testable(target)
    return Trained(
        model=model,
        target=target,
        tested=target.subset(is_tested),
        held_out=answers_of(held_out, is_tested),
        notes=notes,
        tested_groups=folds.groups[is_tested],
        untested=classes_among(target, ~is_tested),
    )


def answers_of(answers: ClassScores, authors: Mask) -> ClassScores:
    """Return the answers for some of the authors."""
    probabilities = None if answers.probabilities is None else answers.probabilities[authors]
    return ClassScores(answers.scores[authors], probabilities)


class FoldAnswers(NamedTuple):
    """The cross-validated answers of one trait and config, on one set of folds.

    Attributes:
        trait: The trait.
        config: The config.
        repeat: The number of the set of folds.
        target: The authors who were answered.
        answers: Their answers.
        notes: What the user should know about the training in the folds.
    """

    trait: str
    config: Config
    repeat: int
    target: Target
    answers: ClassScores
    notes: list[str]


def shared_folds(
    authors: TrainingAuthors, traits: Iterable[str], n_folds: int, n_repeats: int
) -> list[Indices]:
    """Return each row's fold, for each repeat.

    All traits have the same folds, so that an author's joint answer comes from one training set.
    """
    targets = {trait: authors.target(trait) for trait in traits}
    groups = authors.store.copies if authors.groups is None else authors.groups
    # The trait with the most classes comes last, and is spread the most evenly.
    by_classes = sorted(targets.values(), key=lambda target: len(target.classes))
    strata = [first_occurrences(strata_of(target, len(groups))) for target in by_classes]
    generator = np.random.default_rng(authors.seed)
    repeats = [assign_folds(strata, groups, n_folds, generator) for _ in range(n_repeats)]

    for trait, target in targets.items():
        problem = f"{trait} has too few distinct authors for {n_folds} folds. "
        lies_in_one_fold = any(not np.ptp(fold[target.rows]) for fold in repeats)
        if authors.groups is not None:
            if lies_in_one_fold:
                raise DataError(problem, "Check ", Option("group"), ".")
        elif lies_in_one_fold or len(np.unique(groups[target.rows])) < n_folds:
            raise DataError(problem, "Lower ", Option("folds"), ".")
    return repeats


def cross_validate_traits(
    authors: TrainingAuthors,
    configs_by_trait: Mapping[str, Sequence[Config]],
    repeats: Sequence[Indices],
) -> Iterator[FoldAnswers]:
    """Cross-validate each trait's configs on each set of folds."""
    for alike in _sharing_counts(configs_by_trait):
        for trait, configs in alike.items():
            target = authors.target(trait)
            for repeat, fold in enumerate(repeats):
                with _naming(trait):
                    result = cross_validate(
                        configs,
                        authors.store,
                        target,
                        fold[target.rows],
                        authors.seed,
                        authors.groups,
                    )
                for config, answers in zip(configs, result.answers, strict=True):
                    yield FoldAnswers(trait, config, repeat, target, answers, result.notes)
        authors.store.clear()


def _sharing_counts(
    configs_by_trait: Mapping[str, Sequence[Config]],
) -> list[dict[str, list[Config]]]:
    """Sort the configs into sets that count the same terms, so that one set is held at a time."""
    sets: dict[object, dict[str, list[Config]]] = {}
    for trait, configs in configs_by_trait.items():
        for config in dict.fromkeys(configs):
            alike = sets.setdefault((config.text, config.min_authors), {})
            alike.setdefault(trait, []).append(config)
    return list(sets.values())


@contextmanager
def _naming(trait: str) -> Iterator[None]:
    """Put the trait's name before the message of any DataError."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{trait}: ", error.message) from None

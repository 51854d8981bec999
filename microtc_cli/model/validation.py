"""Answers for the training authors, each from a model that never saw that author's label."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from microtc_cli.arrays import Indices, Mask
from microtc_cli.errors import DataError, Option
from microtc_cli.model.combiners import decide
from microtc_cli.model.config import Config
from microtc_cli.model.crossfit import FitRequest, MemberFitter, fold_requests, out_of_fold
from microtc_cli.model.fit import fit_combiner, fit_model
from microtc_cli.model.folds import trainable
from microtc_cli.model.plan import (
    Folds,
    TrainingPlan,
    Validation,
    plan_folds,
    plan_notes,
    plan_training,
)
from microtc_cli.model.scores import ClassScores
from microtc_cli.model.store import FeatureStore
from microtc_cli.model.targets import Target
from microtc_cli.progress import progress

_PARTS_OF_A_FOLD = 4
_PARTS_OF_ALL_FOLDS = 6


class CalibrationSplit(NamedTuple):
    """Some authors to answer, and those whose labels fit the calibrator for them.

    Attributes:
        test: The authors to answer.
        calibration: The authors who fit the calibrator.
        outer_fold: A fold that the members behind the calibration scores must not have seen.
    """

    test: Mask
    calibration: Mask
    outer_fold: int | None = None


class CrossValidated(NamedTuple):
    """The result of `cross_validate`.

    Attributes:
        answers: For each config, the answers for all authors of the target.
        notes: What the user should know about the training in the folds.
    """

    answers: list[ClassScores]
    notes: list[str]


def held_out_answers(plan: TrainingPlan, fitter: MemberFitter) -> ClassScores:
    """Answer for every scored author, reusing the fits that the model's calibrator needs anyway.

    Raises:
        DataError: If the authors cannot be split.
    """
    folds = fitter.folds
    if not folds.can_validate:
        raise DataError("Too few distinct authors have a label to make folds.")

    parts = []
    tested = []
    for split in _SPLITTERS[plan.validation](folds):
        combiner = fit_combiner(plan, fitter, split.calibration, outer_fold=split.outer_fold)
        member_scores = out_of_fold(plan, fitter, split.test)
        parts.append(decide(member_scores, combiner, plan.config.prior))
        tested.append(np.flatnonzero(split.test))
    return ClassScores.gather(parts, tested)


def requests_for_validation(plan: TrainingPlan, folds: Folds) -> list[FitRequest]:
    """Return the requests that `held_out_answers` will ask this plan's fitter for."""
    requests = fold_requests(plan, folds)
    if plan.validation == Validation.NESTED and plan.fits_combiner:
        for fold in folds.scored_folds:
            requests += fold_requests(plan, folds, outer_fold=fold)
    return [request for request in requests if _leaves_authors(folds, request)]


def _leaves_authors(folds: Folds, request: FitRequest) -> bool:
    """Tell whether anyone is left to train on. Two folds out of two leave no one."""
    return bool(trainable(folds.copies, np.isin(folds.fold, request.held_out)).any())


def nested_splits(folds: Folds) -> Iterator[CalibrationSplit]:
    """Calibrate each fold on the others, with members that have seen nothing of it.

    This needs members without every pair of folds, so it suits small corpora.
    """
    for fold in folds.scored_folds:
        test = folds.fold == fold
        yield CalibrationSplit(test, ~test, outer_fold=fold)


def within_fold_splits(folds: Folds) -> Iterator[CalibrationSplit]:
    """Cut each fold into parts, and calibrate each part on the rest of its fold.

    This needs no further fits of the members, so it suits large corpora.
    """
    part_of_author = _deal(folds.groups, _PARTS_OF_A_FOLD)
    for fold in folds.scored_folds:
        in_fold = folds.fold == fold
        for part in np.unique(part_of_author[in_fold]):
            test = in_fold & (part_of_author == part)
            yield CalibrationSplit(test, in_fold & ~test)


def shared_splits(folds: Folds) -> Iterator[CalibrationSplit]:
    """Cut all authors into parts, and calibrate each part on the others.

    The others' scores come from members that were trained on the part. That may flatter a little,
    but it is steadier than `within_fold_splits`, and so suits a choice between configs.
    """
    part_of_author = _deal(folds.groups, _PARTS_OF_ALL_FOLDS)
    for part in np.unique(part_of_author):
        test = part_of_author == part
        yield CalibrationSplit(test, ~test)


def _deal(groups: Indices, n_parts: int) -> Indices:
    """Return each author's part, dealing the groups out in turn."""
    group_numbers = np.unique(groups, return_inverse=True)[1]
    return group_numbers % n_parts


_SPLITTERS = {
    Validation.NESTED: nested_splits,
    Validation.WITHIN_FOLD: within_fold_splits,
    Validation.SHARED: shared_splits,
}


def _nobody_to_train_on(store: FeatureStore) -> DataError:
    """Make the error for a fold whose authors have copies, or themselves, in all other folds."""
    problem = "A fold leaves no distinct authors to train on. "
    if store.persons is None:
        return DataError(problem, "Check ", Option("group"), ".")
    return DataError(
        problem,
        "Authors with the same id in two corpora are taken for one person. If they are different "
        "people, give them different ids. Otherwise leave out ",
        Option("group"),
        ".",
    )


def cross_validate(
    configs: Sequence[Config],
    store: FeatureStore,
    target: Target,
    fold_of_author: Indices,
    seed: int,
    groups_in_store: Indices | None,
) -> CrossValidated:
    """Train each config afresh without each fold, and answer for the authors of that fold.

    Args:
        configs: What to train. They share the fits of any members that they have in common.
        store: The authors' features.
        target: The labelled authors.
        fold_of_author: The fold of each author of the target.
        seed: Seeds the inner folds and the solvers.
        groups_in_store: The user's groups, which the inner folds respect too.
    """
    copies = store.copies[target.rows]
    parts_by_config: list[list[ClassScores]] = [[] for _ in configs]
    tested = []
    notes = []
    for fold in progress(np.unique(fold_of_author).tolist(), "cross-validate", "folds"):
        is_held_out = fold_of_author == fold
        tested.append(np.flatnonzero(is_held_out))
        training = target.subset(trainable(copies, is_held_out))
        if not len(training):
            raise _nobody_to_train_on(store)

        inner_folds = plan_folds(store, training, seed, groups_in_store)
        fitter = MemberFitter(store, training, inner_folds)
        for config, parts in zip(configs, parts_by_config, strict=True):
            plan = plan_training(config, store, training, inner_folds, draft=True)
            model = fit_model(plan, fitter)
            features = store.features(list(model.featurisers))
            parts.append(model.decide(model.score_members(features, target.rows[is_held_out])))
            notes += plan_notes(plan, training, inner_folds)

    answers = [ClassScores.gather(parts, tested) for parts in parts_by_config]
    return CrossValidated(answers, list(dict.fromkeys(notes)))

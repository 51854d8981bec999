"""Fitting one trait's model: its members, what combines them, and its drift detector."""

import numpy as np

from microtc_cli.arrays import Floats, Mask
from microtc_cli.model.calibrator import fit_calibrator, modest_weights, smoothed_shares
from microtc_cli.model.combiners import Calibrator, Combiner, WeightedMean
from microtc_cli.model.crossfit import (
    FitRequest,
    MemberFitter,
    fit_ahead,
    fold_requests,
    members_of,
    out_of_fold,
)
from microtc_cli.model.drift import fit_drift_detector
from microtc_cli.model.folds import learnable_without
from microtc_cli.model.inference import TraitModel
from microtc_cli.model.label_calibration import fit_label_calibrators
from microtc_cli.model.label_combiners import LabelCalibrators, LabelMargins
from microtc_cli.model.plan import Folds, TrainingPlan
from microtc_cli.model.store import WHOLE
from microtc_cli.model.targets import ClassTarget, MultiLabelTarget
from microtc_cli.processes import late_import


def fit_model(plan: TrainingPlan, fitter: MemberFitter) -> TraitModel:
    """Carry out a plan on the fitter's authors."""
    store = fitter.store
    target = fitter.target
    config = plan.config

    fit_ahead([(fitter, request) for request in requests_for_model(plan, fitter.folds)], store)
    members = members_of(fitter, _requests_to_save(plan, fitter.folds))
    everyone = np.ones(len(target), bool)
    combiner = fit_combiner(plan, fitter, everyone, plan.excerpt_sizes)

    feature_specs = config.feature_specs
    drift_detector = None
    if isinstance(combiner, Calibrator):
        feature_specs = [*feature_specs, config.words]
        drift_detector = fit_drift_detector(store, config.words, target)

    return TraitModel(
        config=config,
        classes=target.classes,
        featurisers=store.featurisers(feature_specs),
        members=members,
        combiner=combiner,
        drift_detector=drift_detector,
        median_length=int(np.quantile(store.lengths[target.rows], 0.5)),
    )


def requests_for_model(plan: TrainingPlan, folds: Folds) -> list[FitRequest]:
    """Return all the requests that `fit_model` needs, with the longest first."""
    requests = _requests_to_save(plan, folds)
    if plan.fits_combiner:
        requests += fold_requests(plan, folds)
    return requests


def _requests_to_save(plan: TrainingPlan, folds: Folds) -> list[FitRequest]:
    """Return the requests whose members become the model's."""
    if plan.saves_fold_members:
        return fold_requests(plan, folds)  # such a plan holds out one fold only
    return [FitRequest(spec, plan.precision) for spec in plan.members]


def fit_combiner(
    plan: TrainingPlan,
    fitter: MemberFitter,
    authors: Mask,
    excerpt_sizes: tuple[int, ...] = (),
    outer_fold: int | None = None,
) -> Combiner:
    """Learn how to combine the members, from some authors' labels and out-of-fold scores.

    Args:
        plan: Names the members.
        fitter: Holds the authors and their folds.
        authors: Those whose labels may be used.
        excerpt_sizes: The excerpts that a calibrator also learns from.
        outer_fold: A fold that the members behind the scores must not have seen.
    """
    target = fitter.target
    if isinstance(target, MultiLabelTarget):
        return _fit_label_combiner(plan, fitter, authors, excerpt_sizes, outer_fold)
    if not isinstance(target, ClassTarget) or not plan.config.calibrate:
        return _fit_weighted_mean(plan, fitter, authors, outer_fold)

    class_sizes = target.subset(authors).sizes
    shares = smoothed_shares(class_sizes)
    if plan.has_few_authors:
        return _fit_modest_calibrator(plan, fitter, authors, shares, outer_fold)
    if not plan.has_enough_authors:
        return Calibrator.with_fixed_weights(shares, plan.uncalibrated_weights)

    # A class's only author was scored by members that had never heard of the class.
    is_learnable = (class_sizes > 1) & (plan.distinct_sizes > 1)
    usable = authors & fitter.folds.is_scored & is_learnable[target.values]
    groups = None
    if fitter.folds.is_grouped:
        usable &= _known_to_their_members(fitter, outer_fold)
        if len(np.unique(target.values[usable])) < 2:
            return Calibrator.with_fixed_weights(shares, plan.uncalibrated_weights)
        groups = fitter.folds.groups[usable]

    scores_by_amount = (
        out_of_fold(plan, fitter, usable, size, outer_fold) for size in (WHOLE, *excerpt_sizes)
    )
    prior_weights = [spec.prior_weight for spec in plan.members]
    return fit_calibrator(scores_by_amount, target.values[usable], shares, prior_weights, groups)


def _fit_modest_calibrator(
    plan: TrainingPlan, fitter: MemberFitter, authors: Mask, shares: Floats, outer_fold: int | None
) -> Calibrator:
    """Keep the ratio of the fixed weights, and fit only their size, for very few authors."""
    usable = authors & _known_to_their_members(fitter, outer_fold)
    scores = out_of_fold(plan, fitter, usable, WHOLE, outer_fold).scores
    weights = modest_weights(scores, fitter.target.values[usable], plan.uncalibrated_weights)
    return Calibrator.with_fixed_weights(shares, weights)


def _known_to_their_members(fitter: MemberFitter, outer_fold: int | None) -> Mask:
    """Return the authors whose out-of-fold scores come from members that know their class."""
    folds = fitter.folds
    is_known = np.zeros(len(folds.fold), bool)
    for fold in folds.scored_folds:
        in_fold = folds.fold == fold
        held_out = in_fold | (folds.fold == outer_fold)
        is_known |= in_fold & learnable_without(fitter.target, folds.copies, held_out)
    return is_known


def _fit_label_combiner(
    plan: TrainingPlan,
    fitter: MemberFitter,
    authors: Mask,
    excerpt_sizes: tuple[int, ...],
    outer_fold: int | None,
) -> LabelCalibrators | LabelMargins:
    """Fit what answers yes or no for each label of a multi-label trait."""
    has_label = fitter.target.values
    if not plan.config.calibrate:
        return LabelMargins((1.0,), needs_a_label=bool(has_label[authors].any(axis=1).all()))
    usable = authors & _known_to_their_members(fitter, outer_fold)
    scores_by_amount = [
        out_of_fold(plan, fitter, usable, size, outer_fold) for size in (WHOLE, *excerpt_sizes)
    ]
    groups = fitter.folds.groups[usable] if fitter.folds.is_grouped else None
    return fit_label_calibrators(
        plan, scores_by_amount, has_label[usable], has_label[authors], groups
    )


def _fit_weighted_mean(
    plan: TrainingPlan, fitter: MemberFitter, authors: Mask, outer_fold: int | None
) -> WeightedMean:
    """Weigh the members of a model without probabilities.

    A lone member gets the weight 1. Only a number can have several, and they are weighed by
    non-negative least squares on their out-of-fold answers.
    """
    if not plan.fits_combiner:
        return WeightedMean.equal(len(plan.members))
    usable = authors & _known_to_their_members(fitter, outer_fold)
    if not usable.any():
        return WeightedMean.equal(len(plan.members))
    answers = out_of_fold(plan, fitter, usable, WHOLE, outer_fold).scores[:, 0]
    numbers = fitter.target.subset(usable).regression_targets()[:, 0]
    mean = numbers.mean()
    weights, _ = late_import("scipy.optimize").nnls(answers - mean, numbers - mean)
    weights += 1e-9  # if no member helps, they count alike
    return WeightedMean(tuple((weights / weights.sum()).tolist()))

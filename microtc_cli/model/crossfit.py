"""Fitting members without some folds, and scoring the authors who were left out.

`out_of_fold` is the one source of out-of-fold scores, for `train`, `cv` and `search`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from microtc_cli.arrays import Mask
from microtc_cli.features.specs import FeatureSpec
from microtc_cli.model.folds import trainable
from microtc_cli.model.members import Member, MemberOutput, MemberSpec
from microtc_cli.model.plan import (
    MIN_AUTHORS_FOR_ONE_SOLVER,
    Folds,
    Precision,
    TrainingPlan,
    fit_settings,
)
from microtc_cli.model.scores import MemberScores
from microtc_cli.model.store import WHOLE, FeatureStore
from microtc_cli.model.targets import Target
from microtc_cli.processes import checkpoint, in_threads
from microtc_cli.progress import progress


class FitRequest(NamedTuple):
    """A request to fit one member.

    Attributes:
        spec: The member.
        precision: How exactly to fit it.
        held_out: The folds to leave out and then score, in ascending order.
        excerpt_sizes: The excerpts of the held-out authors to score, beside their whole text.
    """

    spec: MemberSpec
    precision: Precision
    held_out: tuple[int, ...] = ()
    excerpt_sizes: tuple[int, ...] = ()


class FitResult(NamedTuple):
    """What is kept of a fit.

    Attributes:
        member: The member, or None for a fold's draft, which is dropped to save memory.
        outputs: The held-out authors' scores, by the size of the excerpt.
    """

    member: Member | None
    outputs: dict[int, MemberOutput]


class MemberFitter:
    """Fits members on one trait's authors, and remembers the results.

    So a fit is done once, however many configs or steps need it, and in whatever order they ask.
    """

    def __init__(self, store: FeatureStore, target: Target, folds: Folds) -> None:
        """Start with nothing fitted."""
        self.store = store
        self.target = target
        self.folds = folds
        self._results: dict[FitRequest, FitResult] = {}

    def has(self, request: FitRequest) -> bool:
        """Tell whether a fit has been done."""
        return request in self._results

    def result(self, request: FitRequest) -> FitResult:
        """Return the result of a fit, doing it first if need be."""
        if request not in self._results:
            self._results[request] = self._run(request)
        return self._results[request]

    def _run(self, request: FitRequest) -> FitResult:
        """Fit the member, and score the held-out authors."""
        checkpoint()
        is_held_out = np.isin(self.folds.fold, request.held_out)
        training = self.target.subset(trainable(self.folds.copies, is_held_out))
        settings = fit_settings(request.precision, len(training), self.folds.seed)
        member = request.spec.fit(
            self.store.features(request.spec.feature_specs), training, settings
        )
        if not request.held_out:
            return FitResult(member, {})

        outputs = {}
        for size in (WHOLE, *request.excerpt_sizes):
            features = self.store.features(request.spec.feature_specs, size)
            outputs[size] = member.score(features, self.target.rows[is_held_out])
        return FitResult(None if request.precision == Precision.DRAFT else member, outputs)


Fit = tuple[MemberFitter, FitRequest]


def fit_ahead(work: Iterable[Fit], store: FeatureStore) -> None:
    """Do many fits at once, on all of the store's threads, so that later steps find them done.

    This saves time, and changes no result. The fits may belong to several traits.
    """
    pending = [
        (fitter, request) for fitter, request in dict.fromkeys(work) if not fitter.has(request)
    ]

    specs_by_size: dict[int, list[FeatureSpec]] = defaultdict(list)
    for _, request in pending:
        for size in (WHOLE, *request.excerpt_sizes):
            specs_by_size[size].extend(request.spec.feature_specs)
    for size, specs in specs_by_size.items():
        store.features(specs, size)

    def run(queue: Sequence[Fit]) -> None:
        for fitter, request in queue:
            fitter.result(request)

    queues = _queues(pending, len(store.texts))
    for _ in progress(in_threads(run, queues, store.jobs), "fit", "members", len(queues)):
        checkpoint()


def _queues(fits: Sequence[Fit], n_authors: int) -> list[list[Fit]]:
    """Put the fits into queues, each of which one thread works through."""
    if n_authors < MIN_AUTHORS_FOR_ONE_SOLVER:
        return [[fit] for fit in fits]
    solvers = [(fitter, request) for fitter, request in fits if request.spec.copies_features]
    others = [[(fitter, request)] for fitter, request in fits if not request.spec.copies_features]
    return [solvers, *others]


def fold_request(
    plan: TrainingPlan, spec: MemberSpec, fold: int, outer_fold: int | None = None
) -> FitRequest:
    """Return the request that scores one fold. It may lack the fold `outer_fold` too."""
    if outer_fold is not None:
        return FitRequest(spec, Precision.DRAFT, tuple(sorted([fold, outer_fold])))
    precision = plan.precision if plan.saves_fold_members else Precision.DRAFT
    return FitRequest(spec, precision, (fold,), plan.excerpt_sizes)


def fold_requests(
    plan: TrainingPlan, folds: Folds, outer_fold: int | None = None
) -> list[FitRequest]:
    """Return all the requests that `out_of_fold` needs."""
    other_folds = [fold for fold in folds.scored_folds if fold != outer_fold]
    return [
        fold_request(plan, spec, fold, outer_fold) for spec in plan.members for fold in other_folds
    ]


def out_of_fold(
    plan: TrainingPlan,
    fitter: MemberFitter,
    authors: Mask,
    excerpt_size: int = WHOLE,
    outer_fold: int | None = None,
) -> MemberScores:
    """Score authors with members that were fitted without their fold.

    Args:
        plan: Names the members.
        fitter: Holds the authors and their folds.
        authors: Whom to score, among the authors of the fitter's target. They must lie in folds
            that are scored, and not in the fold `outer_fold`.
        excerpt_size: How many characters of each author to score: WHOLE, or one of the plan's.
        outer_fold: Another fold that the members must not have seen, for nested cross-validation.

    Returns:
        The scores of those authors, in their order.
    """
    fold_of_author = fitter.folds.fold
    n_classes = len(fitter.target.classes)
    specs = plan.members
    if not authors.any():
        return MemberScores.empty(n_classes, len(specs))

    parts = []
    for fold in np.unique(fold_of_author[authors]).tolist():
        requests = [fold_request(plan, spec, fold, outer_fold) for spec in specs]
        outputs = [fitter.result(request).outputs[excerpt_size] for request in requests]
        was_held_out = np.isin(fold_of_author, requests[0].held_out)
        is_wanted = authors & (fold_of_author == fold)
        parts.append(MemberScores.stack(outputs, n_classes).subset(is_wanted[was_held_out]))

    # The parts hold the authors by fold. The inverse of that permutation restores their order.
    by_fold = fold_of_author[authors].argsort(kind="stable")
    return MemberScores.concatenate(parts).subset(by_fold.argsort())


def members_of(fitter: MemberFitter, requests: Sequence[FitRequest]) -> list[Member]:
    """Return the members of fits that keep theirs."""
    members = []
    for request in requests:
        member = fitter.result(request).member
        assert member is not None, "a fold's draft is not kept"
        members.append(member)
    return members

"""The decisions about how to train, made before any member is fitted.

Training depends on the size of the data in several ways. All of those thresholds are here, each
with its reason.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from microtc_cli.arrays import Indices, Mask
from microtc_cli.errors import DataError, abridged
from microtc_cli.model.committee import MemberName
from microtc_cli.model.config import Config
from microtc_cli.model.folds import (
    assign_folds,
    balanced_folds,
    learnable_without,
    testable_authors,
)
from microtc_cli.model.members import FitSettings, MemberSpec
from microtc_cli.model.store import FeatureStore
from microtc_cli.model.targets import Target
from microtc_cli.text.copies import first_occurrences

NO_TERMS = (
    "No terms are left to learn from. In the config, lower min_authors, delete less of the text, "
    "or use shorter tokenizers, such as char3."
)

# With fewer distinct authors, or without two classes (or deciles) of three, out-of-fold scores are
# mostly noise. A calibrator that is fitted on them does more harm than fixed weights.
MIN_AUTHORS_TO_CALIBRATE = 30
MIN_CLASS_SIZE_TO_CALIBRATE = 3

# Up to this many authors, fits are cheap and every author counts. So there are five folds, and the
# expected accuracy comes from nested folds. Above it, three folds do as well in half the time.
SMALL_CORPUS = 1000
FOLDS_IN_SMALL_CORPUS = 5
FOLDS_IN_LARGE_CORPUS = 3

# From this many authors on, one fold is enough to calibrate, and the others are never held out.
MIN_AUTHORS_FOR_ONE_FOLD = 10_000

# A fold of this size is enough to calibrate on. A huge corpus gets as many folds as it can fill.
AMPLE_FOLD_SIZE = 20_000

# Members that lack no more than this share of the authors are as good as members of everyone. They
# are saved as they are, which halves the time for 420,000 authors or more.
MAX_SHARE_LEFT_OUT = 0.05

# From this many authors on, a search's finals share one set of out-of-fold scores between the
# calibrator and the test. Nested folds would take several times as long, for the same winner.
MIN_AUTHORS_FOR_SHARED_FINALS = 500

# Up to this many groups, every group counts as every author does in a small corpus. A third of
# them would be too much to hold out, and a fold has too few of them to calibrate within it.
FEW_GROUPS = 60
MIN_NESTED_FOLDS = 3  # to test on, to calibrate on and to train on

# The calibrator also learns from excerpts of so many characters, where nine authors in ten have
# twice as much. That keeps its probabilities right for new authors with little text.
EXCERPT_SIZES = (25600, 6400, 1600, 400, 100, 25)

# The committee's tables are limited to so many cells: a gigabyte of memory, and a quarter of that
# in a file. It takes very many classes to reach this.
MAX_COMMITTEE_CELLS = 2**28
_CELLS_FOR_A_SCORED_AUTHOR = 16  # out-of-fold scores, with their copies and excerpts

# More scores than this change nothing in a calibrator but the time to fit it.
MAX_CALIBRATION_CELLS = 200_000
MIN_CALIBRATION_AUTHORS_IN_CLASS = 20

# liblinear takes a pass for each class, and twice the memory of the kernel's solver. So from this
# many authors on, it does not fit a calibrated model's main SVM.
MAX_AUTHORS_FOR_LIBLINEAR = 20_000

# From this many authors on, a solver's copy of the counts takes hundreds of megabytes. So only one
# solver runs at a time, and further cores do not multiply that memory.
MIN_AUTHORS_FOR_ONE_SOLVER = 500_000

# Where the solvers stop under a calibrator. The main SVM's scores are then within about 3% of
# their spread, and another member's within 6%. Below so many authors the tolerances shrink, down
# to a tenth, since a small problem is cheap to solve well.
MAIN_TOLERANCE = 0.1
MEMBER_TOLERANCE = 0.2
CALIBRATED_LIBLINEAR_TOLERANCE = 1.2  # liblinear measures its tolerance on another scale
AUTHORS_FOR_FULL_TOLERANCE = 2000
LIBLINEAR_DEFAULT_TOLERANCE = 0.1

# An SVM's bias is one number, so about this many authors, or a quarter of all, can fit it.
AUTHORS_TO_FIT_A_BIAS = 600
MAX_BIAS_STRIDE = 4

# A smaller table takes no room, and has too few terms for their rounding errors to cancel.
MIN_CELLS_TO_ROUND = 20_000


class Precision(Enum):
    """How exactly a member is fitted, which depends on what will become of it."""

    DRAFT = auto()  # it is scored and thrown away
    CALIBRATED = auto()  # it is saved under a calibrator that was fitted on drafts' scores
    STANDALONE = auto()  # it is saved, and its own scores are the model's


class Validation(Enum):
    """How answers for the expected accuracy are kept from knowing the author's label.

    The members always come from other folds. These differ in where the calibrator comes from.
    """

    NESTED = auto()  # from members fitted without two folds
    WITHIN_FOLD = auto()  # from other authors of the same fold, which needs no further fits
    SHARED = auto()  # from authors of all folds. This may flatter, so it only compares configs


@dataclass(frozen=True, eq=False)
class Folds:
    """How one trait's authors are split. Every array has one entry for each author of the target.

    Attributes:
        seed: Seeds the split and the solvers.
        fold: Each author's fold.
        is_scored: Whether the author's fold is ever held out.
        copies: A code that near copies share.
        groups: A code for those who share a fold: the user's groups, or else `copies`.
        is_grouped: Whether `groups` are the user's.
        ignores_groups: Whether the user named groups that are too few to hold any out.
    """

    seed: int
    fold: Indices
    is_scored: Mask
    copies: Indices
    groups: Indices
    is_grouped: bool = False
    ignores_groups: bool = False

    @property
    def scored_folds(self) -> list[int]:
        """The folds that are held out in turn."""
        return list(np.unique(self.fold[self.is_scored]).tolist())

    @property
    def can_validate(self) -> bool:
        """Whether there is anyone to hold out, and anyone left to train on."""
        return bool(np.ptp(self.groups) and np.ptp(self.fold)) and not self.ignores_groups


def plan_folds(
    store: FeatureStore, target: Target, seed: int, groups_in_store: Indices | None = None
) -> Folds:
    """Split a trait's authors into the folds that its calibrator is fitted on."""
    copies = store.copies[target.rows]
    is_scored = np.ones(len(target), bool)
    if groups_in_store is not None:
        groups = groups_in_store[target.rows]
        split = _split_few_groups if _are_few(groups) else _split_authors
        fold = split(target, groups, seed)
        if _can_hold_out_groups(target, copies, groups, fold):
            return Folds(seed, fold, is_scored, copies, groups, is_grouped=True)

    fold = _split_authors(target, copies, seed)
    if len(target) >= MIN_AUTHORS_FOR_ONE_FOLD:
        is_scored = fold == 0
    return Folds(seed, fold, is_scored, copies, copies, ignores_groups=groups_in_store is not None)


def given_folds(
    store: FeatureStore,
    target: Target,
    seed: int,
    fold: Indices,
    groups_in_store: Indices | None = None,
) -> Folds:
    """Describe folds that the caller has chosen. All of them are held out in turn."""
    copies = store.copies[target.rows]
    is_scored = np.ones(len(target), bool)
    if groups_in_store is None:
        return Folds(seed, fold, is_scored, copies, groups=copies)
    return Folds(seed, fold, is_scored, copies, groups_in_store[target.rows], is_grouped=True)


def _are_few(groups: Indices) -> bool:
    """Tell whether the user's groups are so few that a corpus of any size counts as small."""
    return len(np.unique(groups)) <= FEW_GROUPS


def _split_authors(target: Target, groups: Indices, seed: int) -> Indices:
    """Return each author's fold, with as many folds as suit the size of the corpus."""
    n_folds = FOLDS_IN_SMALL_CORPUS
    if len(target) > SMALL_CORPUS:
        n_folds = max(FOLDS_IN_LARGE_CORPUS, len(target) // AMPLE_FOLD_SIZE)
    # Renumbering keeps the folds from depending on what the classes are called.
    strata = [first_occurrences(target.strata)]
    return assign_folds(strata, groups, n_folds, np.random.default_rng(seed))


def _split_few_groups(target: Target, groups: Indices, seed: int) -> Indices:
    """Return each author's fold, with no more folds than a typical class has groups to fill."""
    stratum_of_pair, _ = np.unique(np.stack([target.strata, groups]), axis=1)
    groups_by_stratum = np.unique(stratum_of_pair, return_counts=True)[1]
    n_folds = int(np.clip(np.median(groups_by_stratum), MIN_NESTED_FOLDS, FOLDS_IN_SMALL_CORPUS))
    return balanced_folds(target.strata, groups, n_folds, np.random.default_rng(seed))


def _can_hold_out_groups(target: Target, copies: Indices, groups: Indices, fold: Indices) -> bool:
    """Tell whether anyone can be tested on these folds, and each leaves someone to train on."""
    if not testable_authors(target, groups).any():
        return False
    return all(learnable_without(target, copies, fold == number).any() for number in set(fold))


@dataclass(frozen=True, eq=False)
class TrainingPlan:
    """What will be fitted for one config and trait.

    Attributes:
        config: The config, without any member that these authors cannot support.
        too_large: The members that were left out for their size.
        n_distinct: The number of authors, with near copies counted once.
        distinct_sizes: The target's `sizes`, counted in the same way.
        has_enough_authors: Whether the members' weights can be fitted, and need not be fixed.
        excerpt_sizes: The lengths of the excerpts that the calibrator also learns from.
        precision: How exactly the model's members are fitted.
        saves_fold_members: Whether the members of the one held-out fold become the model's.
        validation: How to get answers for the expected accuracy.
    """

    config: Config
    too_large: tuple[MemberName, ...]
    n_distinct: int
    distinct_sizes: Indices
    has_enough_authors: bool
    excerpt_sizes: tuple[int, ...]
    precision: Precision
    saves_fold_members: bool
    validation: Validation

    @property
    def members(self) -> list[MemberSpec]:
        """The specs of the members, with the main SVM first."""
        return self.config.members

    @property
    def has_few_authors(self) -> bool:
        """Whether the authors are too few to calibrate on, however their classes are sized."""
        return self.n_distinct < MIN_AUTHORS_TO_CALIBRATE

    @property
    def uncalibrated_weights(self) -> list[float]:
        """The members' weights where there is nothing to fit them on."""
        return [spec.uncalibrated_weight or 0 for spec in self.members]

    @property
    def fits_combiner(self) -> bool:
        """Whether out-of-fold scores are needed to weigh the members."""
        has_something_to_fit = self.config.calibrate or len(self.members) > 1
        return has_something_to_fit and self.has_enough_authors


def plan_training(
    config: Config, store: FeatureStore, target: Target, folds: Folds, *, draft: bool = False
) -> TrainingPlan:
    """Decide how to train a config on these authors.

    Args:
        config: What the user asked for.
        store: The authors' features. Terms are counted here if they have not been yet.
        target: The labelled authors.
        folds: Their split.
        draft: Whether the model is only to be scored, and never saved.

    Raises:
        DataError: If the config cannot be trained on these authors.
    """
    distinct_authors = np.unique(folds.copies, return_index=True)[1]
    distinct_sizes = target.subset(distinct_authors).sizes
    n_ample_classes = (distinct_sizes >= MIN_CLASS_SIZE_TO_CALIBRATE).sum()
    has_enough_authors = bool(
        len(distinct_authors) >= MIN_AUTHORS_TO_CALIBRATE
        and n_ample_classes >= min(2, len(distinct_sizes))  # a multi-label trait may have one label
    )
    if not has_enough_authors:
        config = _without_members_that_need_calibration(config)
    _check_trainable(config, store, target)
    too_large = _too_large_members(config, store, target, folds)
    committee = tuple(name for name in config.committee if name not in too_large)

    fits_calibrator = config.calibrate and has_enough_authors
    precision = Precision.CALIBRATED if fits_calibrator else Precision.STANDALONE
    holds_out_few = bool(folds.is_scored.mean() <= MAX_SHARE_LEFT_OUT)
    return TrainingPlan(
        config=replace(config, committee=committee),
        too_large=too_large,
        n_distinct=len(distinct_authors),
        distinct_sizes=distinct_sizes,
        has_enough_authors=has_enough_authors,
        excerpt_sizes=_excerpt_sizes(store, target) if fits_calibrator else (),
        precision=Precision.DRAFT if draft else precision,
        saves_fold_members=fits_calibrator and holds_out_few and not draft,
        validation=_choose_validation(folds),
    )


def for_whole_authors(plan: TrainingPlan) -> TrainingPlan:
    """Return the plan without excerpts, for a search, which never scores a short author."""
    return replace(plan, excerpt_sizes=())


def for_finals(plan: TrainingPlan, n_authors: int) -> TrainingPlan:
    """Return the plan for a search's finals, which only compare configs with one another."""
    if n_authors >= MIN_AUTHORS_FOR_SHARED_FINALS:
        return replace(plan, validation=Validation.SHARED)
    return plan


def before_self_training(plan: TrainingPlan) -> TrainingPlan:
    """Return the plan for a model whose members self-training will replace. Drafts do for it."""
    return replace(plan, precision=Precision.DRAFT, saves_fold_members=False)


def _without_members_that_need_calibration(config: Config) -> Config:
    """Keep only those members of the committee that have a weight without a fitted calibrator."""
    committee = tuple(
        name
        for name in config.committee
        if config.committee_member(name).uncalibrated_weight is not None
    )
    return replace(config, committee=committee)


def _check_trainable(config: Config, store: FeatureStore, target: Target) -> None:
    """Raise DataError if the members cannot be combined, or if no term is left to learn from."""
    if target.classes and not config.calibrate and len(config.members) > 1:
        title = config.members[1].title.capitalize()
        raise DataError(f"{title} needs calibrate = true. Change one of them.")
    counts = store.features(config.without_extra_members().feature_specs)
    if not config.main_svm.n_features(counts):
        raise DataError(NO_TERMS)


def _too_large_members(
    config: Config, store: FeatureStore, target: Target, folds: Folds
) -> tuple[MemberName, ...]:
    """Return the members that no longer fit, when the committee is filled in its order."""
    too_large = []
    room = MAX_COMMITTEE_CELLS // target.n_outputs
    for name in config.committee:
        spec = config.committee_member(name)
        size = spec.n_features(store.features(spec.feature_specs))
        size += _CELLS_FOR_A_SCORED_AUTHOR * int(folds.is_scored.sum())
        if size <= room:
            room -= size
        else:
            too_large.append(name)
    return tuple(too_large)


def _excerpt_sizes(store: FeatureStore, target: Target) -> tuple[int, ...]:
    """Return the sizes of excerpt that are clearly shorter than nearly every author."""
    short_author = np.quantile(store.lengths[target.rows], 0.1)
    return tuple(size for size in EXCERPT_SIZES if 2 * size <= short_author)


def _choose_validation(folds: Folds) -> Validation:
    """Choose the cheapest way to the expected accuracy that suits these folds."""
    has_few_groups = folds.is_grouped and _are_few(folds.groups)
    if len(folds.fold) <= SMALL_CORPUS or has_few_groups:
        return Validation.NESTED
    return Validation.WITHIN_FOLD


def fit_settings(precision: Precision, n_authors: int, seed: int) -> FitSettings:
    """Choose the solver, its tolerance and the rounding for a member of so many authors."""
    looseness = min(max(n_authors / AUTHORS_FOR_FULL_TOLERANCE, 0.1), 1)
    draft = FitSettings(
        seed=seed,
        liblinear_tolerance=None,
        main_tolerance=MAIN_TOLERANCE * looseness,
        member_tolerance=MEMBER_TOLERANCE * looseness,
        bias_stride=min(n_authors // AUTHORS_TO_FIT_A_BIAS + 1, MAX_BIAS_STRIDE),
        round_from=None,
    )
    if precision == Precision.DRAFT:
        return draft
    if precision == Precision.STANDALONE:
        return replace(draft, liblinear_tolerance=LIBLINEAR_DEFAULT_TOLERANCE, bias_stride=None)
    calibrated = replace(draft, round_from=MIN_CELLS_TO_ROUND)
    if n_authors >= MAX_AUTHORS_FOR_LIBLINEAR:
        return calibrated
    return replace(calibrated, liblinear_tolerance=CALIBRATED_LIBLINEAR_TOLERANCE * looseness)


def max_calibration_authors(n_classes: int) -> int:
    """Return how many authors a calibrator is fitted on at most."""
    return max(MAX_CALIBRATION_CELLS // n_classes, MIN_CALIBRATION_AUTHORS_IN_CLASS * n_classes)


def plan_notes(plan: TrainingPlan, target: Target, folds: Folds) -> list[str]:
    """Tell the user where the plan falls short of what the config asked for."""
    if not plan.config.calibrate:
        return []
    if not plan.has_enough_authors:
        others = " and ".join(spec.title for spec in plan.members[1:])
        company = f"beside {others}" if others else "alone"
        return [
            "there are too few authors to combine several classifiers. That needs "
            f"{MIN_AUTHORS_TO_CALIBRATE}, with {MIN_CLASS_SIZE_TO_CALIBRATE} in each of two "
            f"classes. The main SVM answers {company}, and the probabilities are rough."
        ]

    notes = []
    if folds.ignores_groups:
        notes.append(
            "there are too few groups to hold any out, so the probabilities are calibrated within "
            "the groups, and may be too high for new groups."
        )
    n_folds = min(len(np.unique(folds.fold)), FOLDS_IN_SMALL_CORPUS)
    sizes = zip(target.classes, plan.distinct_sizes, strict=True)
    rare_classes = [repr(name) for name, size in sizes if size < n_folds]
    if rare_classes:
        notes.append(
            f"these classes have fewer authors than the {n_folds} folds, so their probabilities "
            f"are rough: {abridged(rare_classes)}."
        )
    if plan.too_large:
        notes.append(
            f"with {len(target.classes)} classes, these members are too large to keep: "
            f"{abridged(plan.too_large)}."
        )
    return notes

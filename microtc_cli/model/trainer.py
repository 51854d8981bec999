"""One trait's training authors, and all that is fitted on them: members, their out-of-fold scores, and heads."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from operator import call

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Floats, Indices
from microtc_cli.errors import DataError, abridged
from microtc_cli.model.classifier import Classifier, Decisions, as_evidence, decide
from microtc_cli.model.config import Config
from microtc_cli.model.folds import split, unrelated
from microtc_cli.model.head import Evidence, Head, Mix, fit_head, joined
from microtc_cli.model.material import EXCERPT_SIZES, Material
from microtc_cli.model.members import Member, Purpose, Recipe, Scored
from microtc_cli.model.profile import Profile
from microtc_cli.model.svm import outputs
from microtc_cli.model.target import Target
from microtc_cli.outliers import winsorised
from microtc_cli.processes import checkpoint, in_threads, lazy
from microtc_cli.progress import progress
from microtc_cli.text.copies import renumbered

NO_TERMS = "No terms are left. Lower min_authors, remove less, or use shorter tokens."

_FEWEST_AUTHORS, _FEWEST_IN_CLASS = 30, 3  # for a head to be fitted
_FEWEST_GROUPS = 10  # for its folds to follow them
_MANY, _VERY_MANY, _MOST_TESTED = 1000, 10_000, 20_000
_COMMITTEE_CELLS = (
    2**28
)  # in the members' tables: a gigabyte of memory, and a quarter of that in a file

Withheld = tuple[int, ...]  # folds
Mask = NDArray[np.bool_]  # over the target's authors
Work = list[
    Callable[[], object]
]  # steps that can run side by side, and leave their results with the trainer


class Trainer:
    """It remembers each member's scores, so configs that share members share the work."""

    def __init__(
        self,
        material: Material,
        target: Target,
        seed: int,
        folds: Indices | None = None,
        groups: Indices | None = None,
    ) -> None:
        """`groups` are by author of the material, and `folds` by author of the target."""
        self.material, self.target, self._seed, self._groups = material, target, seed, groups
        self._copies = material.copies[target.rows]
        self._given = self._copies if groups is None else groups[target.rows]
        self._few_groups = groups is not None and len(np.unique(self._given)) < _FEWEST_GROUPS
        self._units = (
            self._copies if self._few_groups else self._given
        )  # who stays together in the head's folds
        self.folds: Indices = self._split(self._units) if folds is None else folds
        one_will_do = folds is None and groups is None and len(target) >= _VERY_MANY
        self.tested: Mask = (self.folds == 0) | (not one_will_do)  # who gets out-of-fold scores
        self._keeps_folds = False
        self._scored: dict[tuple[Recipe, Withheld, int], Scored] = {}
        self._saved: dict[Recipe, Member] = {}
        self.fold_notes: dict[str, None] = {}  # of `cross_validate`

    def _split(self, groups: Indices) -> Indices:
        folds = max(3, len(groups) // _MOST_TESTED) if len(groups) > _MANY else 5
        return split(
            [renumbered(self.target.strata)], groups, folds, np.random.default_rng(self._seed)
        )

    @property
    def can_estimate(self) -> bool:
        return bool(np.ptp(self._given) and np.ptp(self.folds))

    @lazy
    def _sizes(self) -> Indices:
        """Of the classes, counting identical authors once."""
        return self.target[np.unique(self._copies, return_index=True)[1]].sizes

    @property
    def _is_tiny(self) -> bool:
        return bool(
            self._sizes.sum() < _FEWEST_AUTHORS or (self._sizes >= _FEWEST_IN_CLASS).sum() < 2
        )

    def feasible(self, config: Config) -> Config:
        """The config without the members that these authors cannot support."""
        if self._is_tiny:
            config = replace(config, committee=())
        if config.encoder and not (config.calibrate or self.target.numeric):
            raise DataError("An encoder needs calibrate = true. Change one of them.")
        counts = self.material.features(config.all_sources)
        if not any(counts[source].width for source in config.lead.sources):
            raise DataError(NO_TERMS)
        seats, room = [], _COMMITTEE_CELLS // outputs(len(self.target.classes))
        for seat, recipe in zip(config.committee, config.recipes[1:], strict=False):
            size = (
                counts[recipe.sources[0]].width + 16 * self.tested.sum()
            )  # its table, and its out-of-fold scores
            if size <= room or len(self.target.classes) <= 32:
                seats.append(seat)
                room -= size
        return replace(config, committee=tuple(seats))

    def notes(self, config: Config) -> Iterable[str]:
        """What a user should know about this training."""
        if not config.calibrate:
            return
        folds = min(len(np.unique(self.folds)), 5)
        if self._is_tiny:
            how = "beside the encoder" if config.encoder else "alone"
            yield (
                f"too few authors: a committee needs {_FEWEST_AUTHORS}, and {_FEWEST_IN_CLASS} in each of two "
                f"classes. One SVM answers {how}, and the probabilities are not calibrated."
            )
        elif rare := [
            name
            for name, size in zip(self.target.classes, self._sizes, strict=True)
            if size < folds
        ]:
            yield f"fewer authors than the {folds} folds in {abridged(map(repr, rare))}, so those probabilities are rough."
        kept = self.feasible(config).committee
        if not self._is_tiny and (left := [seat for seat in config.committee if seat not in kept]):
            yield f"with {len(self.target.classes)} classes, these members are too large to keep: {abridged(left)}."

    def held_out(
        self, recipe: Recipe, withheld: Withheld, sizes: Sequence[int] = (0,)
    ) -> list[Scored]:
        """Fits a member without some folds, and scores excerpts of these sizes from the authors in them. 0 is whole."""
        if any((recipe, withheld, size) not in self._scored for size in sizes):
            checkpoint()
            held, counts = np.isin(self.folds, withheld), self.material.features(recipe.sources)
            purpose = Purpose.UNDER_HEAD if self._keeps_folds else Purpose.FOLD
            member = recipe.fit(
                counts, self.target[unrelated(self._copies, held)], self._seed, purpose
            )
            if self._keeps_folds:
                self._saved[recipe] = member
            for size in sizes:
                own = self.material.features(recipe.sources, size)
                self._scored[recipe, withheld, size] = member.score(own, self.target.rows[held])
        return [self._scored[recipe, withheld, size] for size in sizes]

    def _withheld(self, beside: int | None) -> dict[int, Withheld]:
        others = [fold for fold in np.unique(self.folds[self.tested]).tolist() if fold != beside]
        return {
            fold: (fold,) if beside is None else tuple(sorted((fold, beside))) for fold in others
        }

    def out_of_fold(
        self, recipes: Sequence[Recipe], authors: Mask, size: int = 0, beside: int | None = None
    ) -> Evidence:
        """These authors' scores, from members fitted without their fold, and without the fold `beside`."""
        parts = []
        for fold, withheld in self._withheld(beside).items():
            scored = [self.held_out(recipe, withheld, [size])[0] for recipe in recipes]
            wanted = (authors & (self.folds == fold))[np.isin(self.folds, withheld)]
            parts.append(as_evidence(scored, self.target.numeric).of(wanted))
        return joined(parts).of(self.folds[authors].argsort(kind="stable").argsort())

    def _head(
        self, config: Config, known: Mask, sizes: Sequence[int], beside: int | None = None
    ) -> Head | Mix | None:
        """Of a feasible config, from these authors' labels and out-of-fold scores."""
        authors, labels = known & self.tested, self.target.values
        if config.encoder and self.target.numeric and not self._is_tiny:
            return Mix.of(
                self.out_of_fold(config.recipes, authors, 0, beside), winsorised(labels[authors])
            )
        if not config.calibrate:
            return Mix((0.5, 0.5)) if config.encoder else None
        classes = self.target[known].sizes
        shares: Floats = (
            np.maximum(classes, 0.5) / np.maximum(classes, 0.5).sum()
        )  # a fold may lack a class
        if self._is_tiny:
            return Head.unfitted(shares, len(config.recipes))
        # A class's only author was scored by members that had never heard of the class.
        usable = authors & (classes[labels] > 1) & (self._sizes[labels] > 1)
        cases = (
            (self.out_of_fold(config.recipes, usable, size, beside), labels[usable])
            for size in sizes
        )
        return fit_head(cases, shares, config.trust)

    @lazy
    def _excerpt_sizes(self) -> list[int]:
        short = np.quantile(self.material.lengths[self.target.rows], 0.1)
        return [0, *(size for size in EXCERPT_SIZES if 2 * size <= short)]

    def head(self, config: Config) -> Head | Mix | None:
        run(self._fold_work(config, False), 1)  # so that each member is fitted once, for all sizes
        return self._head(config, np.ones(len(self.target), bool), self._excerpt_sizes)

    def estimate(self, config: Config, strict: bool = True) -> Decisions:
        """For each tested author, from members and a head that owe nothing to their label.

        With many authors the head is fitted on others of the same fold, and with few on members fitted without two
        folds. If not `strict`, it is fitted on members that saw the author. That may flatter, so it only chooses.
        """
        config, folds = self.feasible(config), self.folds
        if not self.can_estimate:
            raise DataError("Too few distinct authors have a label to make folds.")
        if self._few_groups:
            return self.cross_validate([config], self._split(self._given))[0]
        nested, dealt = (
            strict and len(folds) <= _MANY,
            np.unique(self._units, return_inverse=True)[1],
        )
        parts, decisions = folds if nested else 4 * folds + dealt % 4 if strict else dealt % 6, []
        for part in np.unique(parts[self.tested]).tolist():
            others = (parts != part) & (nested or not strict or folds == part // 4)
            head = self._head(config, others, [0], part if nested else None)
            decisions.append(
                decide(self.out_of_fold(config.recipes, parts == part), head, config.prior)
            )
        return join(decisions, parts[self.tested])

    def _fold_work(self, config: Config, estimate: bool) -> Work:
        has_head = bool(config.calibrate or config.encoder) and not self._is_tiny
        estimate = estimate and not self._few_groups
        if not has_head and not (estimate and self.can_estimate):
            return []
        sizes = self._excerpt_sizes if has_head and config.calibrate else [0]
        for size in sizes:
            self.material.features(config.sources, size)
        sets = dict.fromkeys(self._withheld(None).values(), sizes)
        if has_head and estimate and len(self.target) <= _MANY:
            sets |= {pair: [0] for (fold,) in sets for pair in self._withheld(fold).values()}
        return [
            partial(self.held_out, recipe, *own)
            for recipe in config.recipes
            for own in sets.items()
        ]

    def saving(self, config: Config, target: Target, last: bool) -> Work:
        """Fits the members that `members` then gives. If not the `last`, they are to be replaced."""
        under_head = config.calibrate and not self._is_tiny
        purpose = Purpose.FOLD if not last else Purpose.UNDER_HEAD if under_head else Purpose.ALONE

        def save(recipe: Recipe) -> None:
            self._saved[recipe] = recipe.fit(
                self.material.features(recipe.sources), target, self._seed, purpose
            )

        return [partial(save, recipe) for recipe in config.recipes]

    def members(self, config: Config) -> list[Member]:
        return [self._saved[recipe] for recipe in config.recipes]

    def work(self, config: Config, estimate: bool, last: bool = True) -> Work:
        """What `classifier` needs done first, and `estimate` too. Members that lack a twentieth at most are kept."""
        config = self.feasible(config)
        self._keeps_folds = bool(
            config.calibrate and not self._is_tiny and self.tested.mean() <= 0.05
        )
        saving = [] if self._keeps_folds else self.saving(config, self.target, last)
        return [*saving, *self._fold_work(config, estimate)]

    def classifier(self, config: Config) -> Classifier:
        config, target, words = self.feasible(config), self.target, config.words
        known = self.material.featurisers(config.all_sources)
        counts = self.material.features(known)
        profile = (
            Profile.of(words, known[words], counts[words], target) if config.calibrate else None
        )
        facts = (
            (),
            target.numeric,
            int(np.quantile(self.material.lengths[target.rows], 0.5)),
            profile,
        )
        return Classifier(
            config, target.classes, known, self.members(config), self.head(config), *facts
        )

    def judge(self, config: Config, rows: Indices) -> Decisions:
        """What the config's model would make of other authors of the material."""
        config = self.feasible(config)
        unfitted = zip(config.recipes, self.saving(config, self.target, last=False), strict=True)
        saving = [step for recipe, step in unfitted if recipe not in self._saved]
        run([*saving, *self._fold_work(config, False)], self.material.jobs)
        scored = [
            member.score(self.material.features(config.sources), rows)
            for member in self.members(config)
        ]
        return decide(as_evidence(scored, self.target.numeric), self.head(config), config.prior)

    def cross_validate(self, configs: Sequence[Config], folds: Indices) -> list[Decisions]:
        """For each config and author, from a whole training without the author's fold."""
        parts = []
        for held in progress(
            [folds == fold for fold in np.unique(folds)], "cross-validate", "folds"
        ):
            if not len(known := self.target[unrelated(self._copies, held)]):
                raise DataError("A fold leaves no distinct authors to train on. Check --group.")
            trainer = Trainer(self.material, known, self._seed, groups=self._groups)
            parts.append([trainer.judge(config, self.target.rows[held]) for config in configs])
            self.fold_notes |= dict.fromkeys(
                note for config in configs for note in trainer.notes(config)
            )
        return [join(own, folds) for own in zip(*parts, strict=True)]


def run(work: Work, jobs: int) -> None:
    for _ in progress(in_threads(call, work, jobs), "fit", "members", len(work)):
        checkpoint()


def join(parts: Sequence[Decisions], folds: Indices) -> Decisions:
    """From each fold's decisions, those of all authors in their own order."""
    back = folds.argsort(kind="stable").argsort()
    scores, sure = (
        None if own[0] is None else np.concatenate(own)[back] for own in zip(*parts, strict=True)
    )
    return Decisions(np.asarray(scores), sure)

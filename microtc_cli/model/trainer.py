"""One trait's training authors, and all that is fitted on them: members, their out-of-fold scores, and heads."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from operator import call

import numpy as np
from numpy.typing import NDArray

from microtc_cli.errors import DataError, some
from microtc_cli.features.weighting import Floats, Indices
from microtc_cli.model.classifier import Classifier, Decisions, as_evidence, decide
from microtc_cli.model.config import Config
from microtc_cli.model.folds import split, unrelated
from microtc_cli.model.head import Evidence, Head, Mix, fit_head
from microtc_cli.model.material import EXCERPT_SIZES, Material
from microtc_cli.model.members import Member, Purpose, Recipe, Scored
from microtc_cli.model.profile import Profile
from microtc_cli.model.shares import matched
from microtc_cli.model.svm import outputs
from microtc_cli.model.target import Target, tamed
from microtc_cli.processes import checkpoint, in_threads, lazy
from microtc_cli.progress import progress
from microtc_cli.text.copies import renumbered

NO_TERMS = "No terms are left. Lower min_authors, remove less, or use shorter tokens."

_FEWEST_AUTHORS, _FEWEST_IN_CLASS = 30, 3  # for a head to be fitted
_FEWEST_GROUPS = 10  # for its folds to follow them
_SUREST = 0.2, 0.4, 0.6, 0.8
_COMMITTEE_CELLS = 2**26  # in the members' tables: a quarter of a gigabyte

Withheld = tuple[int, ...]  # folds
Work = list[Callable[[], object]]  # steps that can run side by side, and leave their results with the trainer


class Trainer:
    """It remembers each member's scores, so configs that share members share the work."""

    def __init__(
        self, material: Material, target: Target, seed: int, folds: Indices | None = None, groups: Indices | None = None
    ) -> None:
        """`groups` are by author of the material, and `folds` by author of the target."""
        self.material, self.target, self._seed, self._groups = material, target, seed, groups
        self._copies = material.copies[target.rows]
        self._by_group = groups is not None and len(np.unique(groups[target.rows])) >= _FEWEST_GROUPS
        self.folds: Indices = self._split(groups if self._by_group else None) if folds is None else folds
        self._scored: dict[tuple[Recipe, Withheld, int], Scored] = {}
        self._saved: dict[Recipe, Member] = {}
        self.fold_notes: dict[str, None] = {}  # of `cross_validate`

    def _split(self, groups: Indices | None) -> Indices:
        folds, generator = 3 if len(self.target) > 1000 else 5, np.random.default_rng(self._seed)
        own = self._copies if groups is None else groups[self.target.rows]
        return split([renumbered(self.target.strata)], own, folds, generator)

    @lazy
    def _sizes(self) -> Indices:
        """Of the classes, counting identical authors once."""
        return self.target[np.unique(self._copies, return_index=True)[1]].sizes

    @property
    def _is_tiny(self) -> bool:
        return bool(self._sizes.sum() < _FEWEST_AUTHORS or (self._sizes >= _FEWEST_IN_CLASS).sum() < 2)

    def feasible(self, config: Config) -> Config:
        """The config without the members that these authors cannot support."""
        if self._is_tiny:
            config = replace(config, committee=())
        if config.encoder and not (config.calibrate or self.target.numeric):
            raise DataError("An encoder needs calibrate = true. Change one of them.")
        counts = self.material.features([*config.sources, *[config.words] * config.calibrate])
        if not any(counts[source].width for source in config.lead.sources):
            raise DataError(NO_TERMS)
        seats, room = [], _COMMITTEE_CELLS // outputs(len(self.target.classes))
        for seat, recipe in zip(config.committee, config.recipes[1:], strict=False):
            size = counts[recipe.sources[0]].width + 16 * len(self.target)  # its table, and its out-of-fold scores
            if size <= room or len(self.target.classes) <= 16:
                seats.append(seat)
                room -= size
        return replace(config, committee=tuple(seats))

    def notes(self, config: Config) -> Iterable[str]:
        """What a user should know about this training."""
        if not config.calibrate:
            return
        folds = len(set(self.folds.tolist()))
        if self._is_tiny:
            yield (
                f"too few authors: a committee needs {_FEWEST_AUTHORS}, and {_FEWEST_IN_CLASS} in each of two "
                "classes. One SVM answers alone, with any encoder, and the probabilities are not calibrated."
            )
        elif rare := [name for name, size in zip(self.target.classes, self._sizes, strict=True) if size < folds]:
            yield f"fewer authors than the {folds} folds in {some(map(repr, rare))}, so those probabilities are rough."
        if not self._is_tiny and (
            left := [one for one in config.committee if one not in self.feasible(config).committee]
        ):
            yield f"with {len(self.target.classes)} classes, these members are too large to keep: {some(left)}."

    def held_out(self, recipe: Recipe, withheld: Withheld, sizes: Sequence[int] = (0,)) -> list[Scored]:
        """Fits a member without some folds, and scores excerpts of these sizes from the authors in them. 0 is whole."""
        if any((recipe, withheld, size) not in self._scored for size in sizes):
            checkpoint()
            held, counts = np.isin(self.folds, withheld), self.material.features(recipe.sources)
            member = recipe.fit(counts, self.target[unrelated(self._copies, held)], self._seed, Purpose.FOLD)
            for size in sizes:
                own = self.material.features(recipe.sources, size)
                self._scored[recipe, withheld, size] = member.score(own, self.target.rows[held])
        return [self._scored[recipe, withheld, size] for size in sizes]

    def _withheld(self, beside: int | None) -> dict[int, Withheld]:
        others = sorted(set(self.folds.tolist()) - {beside})
        return {fold: (fold,) if beside is None else tuple(sorted((fold, beside))) for fold in others}

    def _fold_work(self, recipes: Sequence[Recipe], sizes: Sequence[int], nested: bool = False) -> Work:
        for size in filter(None, sizes):
            self.material.features({source for recipe in recipes for source in recipe.sources}, size)
        sets = dict.fromkeys(self._withheld(None).values(), sizes)
        sets |= {pair: [0] for (fold,) in sets if nested for pair in self._withheld(fold).values()}
        return [partial(self.held_out, recipe, *own) for recipe in recipes for own in sets.items()]

    def out_of_fold(
        self, recipes: Sequence[Recipe], sizes: Sequence[int] = (0,), beside: int | None = None
    ) -> list[Evidence]:
        """By size, each author's scores from members fitted without their fold, and without the fold `beside`."""
        folds, shape = self.folds, (len(self.folds), len(self.target.classes), len(recipes))
        found = [
            Evidence(
                np.zeros(shape, float if self.target.numeric or len(recipes) == 1 else np.float32), np.zeros(len(folds))
            )
            for _ in sizes
        ]
        for fold, withheld in self._withheld(beside).items():
            scored = zip(*(self.held_out(recipe, withheld, sizes) for recipe in recipes), strict=True)
            for (scores, terms), own in zip(
                found, (as_evidence(one, self.target.numeric) for one in scored), strict=True
            ):
                scores[folds == fold], terms[folds == fold] = own.of(folds[np.isin(folds, withheld)] == fold)
        return found

    def _head(
        self, config: Config, authors: NDArray[np.bool_], sizes: Sequence[int], beside: int | None
    ) -> Head | Mix | None:
        """Of a feasible config, from these authors' out-of-fold scores."""
        if config.encoder and self.target.numeric:
            if len(np.unique(self.folds[authors])) < 2:
                return Mix((0.5, 0.5))
            return Mix.of(
                self.out_of_fold(config.recipes, beside=beside)[0].of(authors), tamed(self.target.values[authors])
            )
        if not config.calibrate:
            return None
        labels, classes = self.target.values, self.target[authors].sizes
        shares: Floats = np.maximum(classes, 0.5) / np.maximum(classes, 0.5).sum()  # a fold may lack a class
        if self._is_tiny:
            return Head.unfitted(shares, config.trust)
        # A class's only author was scored by members that had never heard of the class.
        usable = authors & (classes[labels] > 1) & (self._sizes[labels] > 1)
        cases = ((own.of(usable), labels[usable]) for own in self.out_of_fold(config.recipes, sizes, beside))
        return fit_head(cases, shares, config.trust)

    @lazy
    def _excerpt_sizes(self) -> list[int]:
        short = np.quantile(self.material.lengths[self.target.rows], 0.1)
        return [0, *(size for size in EXCERPT_SIZES if 2 * size <= short)]

    def head(self, config: Config) -> Head | Mix | None:
        return self._head(config, np.ones(len(self.target), bool), self._excerpt_sizes, None)

    def estimate(self, config: Config, nested: bool = True) -> Decisions:
        """For each of the authors, from members and a head that were all fitted without their fold.

        If not `nested`, a head is fitted without the author, but on scores from members that saw them. That is quicker,
        and nearer to the saved model. But it may flatter, so it serves only to choose.
        """
        config = self.feasible(config)
        if not np.ptp(self.folds):
            raise DataError("Too few distinct authors have a label to make folds.")
        if self._groups is not None and not self._by_group:
            return self.cross_validate([config], self._split(self._groups))[0]
        [evidence] = self.out_of_fold(config.recipes)
        groups, parts = self.folds if nested else np.unique(self._copies, return_inverse=True)[1] % 6, []
        for group in np.unique(groups).tolist():
            head = self._head(config, groups != group, [0], group if nested else None)
            parts.append(decide(evidence.of((groups == group).nonzero()[0]), head, config.prior))
        return join(parts, groups)

    def _head_work(self, config: Config, estimate: bool) -> Work:
        has_head, own_folds = config.calibrate and not self._is_tiny, self._groups is None or self._by_group
        if has_head or (estimate and own_folds and self.folds.any()):
            return self._fold_work(
                config.recipes, self._excerpt_sizes if has_head else [0], has_head and estimate and own_folds
            )
        return []

    def _save(self, recipe: Recipe, target: Target, purpose: Purpose) -> None:
        self._saved[recipe] = recipe.fit(self.material.features(recipe.sources), target, self._seed, purpose)

    def _saving(self, config: Config, target: Target, last: bool) -> Work:
        purpose = Purpose.UNDER_HEAD if config.calibrate and not self._is_tiny else Purpose.ALONE
        return [partial(self._save, recipe, target, purpose if last else Purpose.FOLD) for recipe in config.recipes]

    def work(self, config: Config, estimate: bool, last: bool = True) -> Work:
        """What `classifier` needs done first, and `estimate` too. If not the `last`, members are to be replaced."""
        return [*self._saving(config := self.feasible(config), self.target, last), *self._head_work(config, estimate)]

    def classifier(self, config: Config) -> Classifier:
        config, target = self.feasible(config), self.target
        featurisers = self.material.featurisers([*config.sources, *[config.words] * config.calibrate])
        words = config.calibrate and (
            config.words,
            featurisers[config.words],
            self.material.features([config.words])[config.words],
        )
        usual, members = (
            int(np.quantile(self.material.lengths[target.rows], 0.5)),
            [self._saved[one] for one in config.recipes],
        )
        profile = Profile.of(*words, target) if words else None
        return Classifier(
            config, target.classes, featurisers, members, self.head(config), (), target.numeric, usual, profile
        )

    def self_trained(self, first: Classifier, others: Indices, shares: Floats) -> Classifier:
        """Again and again, each class's surest authors among the unlabelled `others` join the training authors.

        The head and the profile stay those of the labelled authors.
        """
        config, head, found, target = first.config, first.head, first, self.target
        for part in _SUREST:
            assert head
            evidence = as_evidence(
                [member.score(self.material.features(config.sources), others) for member in found.members]
            )
            logs = matched(head.log_probabilities(evidence), shares)
            sure, answers, chosen = logs.max(1), logs.argmax(1), np.zeros(len(others), bool)
            for own in (((answers == place) & (evidence.terms > 0)).nonzero()[0] for place in range(len(shares))):
                chosen[own[np.argsort(-sure[own], kind="stable")[: round(part * len(own))]]] = True
            both = replace(
                target, rows=np.r_[target.rows, others[chosen]], values=np.r_[target.values, answers[chosen]]
            )
            run(self._saving(config, both, part == _SUREST[-1]), self.material.jobs)
            found = replace(first, members=[self._saved[recipe] for recipe in config.recipes])
        return found

    def judge(self, configs: Sequence[Config], rows: Indices) -> list[Decisions]:
        """What each config's model would make of other authors of the material."""
        configs, scored = list(map(self.feasible, configs)), dict[Recipe, Scored]()

        def score(recipe: Recipe) -> None:
            counts = self.material.features(recipe.sources)
            scored[recipe] = recipe.fit(counts, self.target, self._seed, Purpose.FOLD).score(counts, rows)

        for config in configs:
            work: Work = [partial(score, recipe) for recipe in config.recipes if recipe not in scored]
            run([*work, *self._head_work(config, False)], self.material.jobs)
        return [
            decide(as_evidence([scored[one] for one in own.recipes], self.target.numeric), self.head(own), own.prior)
            for own in configs
        ]

    def cross_validate(self, configs: Sequence[Config], folds: Indices) -> list[Decisions]:
        """For each config and author, from a whole training without the author's fold."""
        parts = []
        for held in progress([folds == fold for fold in np.unique(folds)], "cross-validate", "folds"):
            if not len(known := self.target[unrelated(self._copies, held)]):
                raise DataError("A fold leaves no distinct authors to train on. Check --group.")
            trainer = Trainer(self.material, known, self._seed, groups=self._groups)
            parts.append(trainer.judge(configs, self.target.rows[held]))
            self.fold_notes |= dict.fromkeys(note for config in configs for note in trainer.notes(config))
        return [join(own, folds) for own in zip(*parts, strict=True)]


def run(work: Work, jobs: int) -> None:
    for _ in progress(in_threads(call, work, jobs), "fit", "members", len(work)):
        checkpoint()


def join(parts: Sequence[Decisions], folds: Indices) -> Decisions:
    """From each fold's decisions, those of all authors in their own order."""
    back = folds.argsort(kind="stable").argsort()
    scores, probabilities = zip(*parts, strict=True)
    return Decisions(
        np.concatenate(scores)[back], None if probabilities[0] is None else np.concatenate(probabilities)[back]
    )

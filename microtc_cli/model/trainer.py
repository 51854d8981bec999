"""One trait's training authors, and all that is fitted on them: members, their out-of-fold scores, and heads."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from microtc_cli.errors import DataError, some
from microtc_cli.features.weighting import Floats, Indices
from microtc_cli.model.classifier import Classifier, Decisions, as_evidence, decide
from microtc_cli.model.config import Config
from microtc_cli.model.folds import deal, renumbered
from microtc_cli.model.head import Evidence, Head, fit_head
from microtc_cli.model.material import Material
from microtc_cli.model.members import Member, Purpose, Recipe, Scored, fit_member
from microtc_cli.model.svm import outputs
from microtc_cli.model.target import Target
from microtc_cli.processes import checkpoint
from microtc_cli.progress import progress

NO_TERMS = "No terms are left. Lower min_authors, remove less, or use shorter tokens."

_FEWEST_AUTHORS, _FEWEST_IN_CLASS = 30, 3  # for a head to be fitted
_COMMITTEE_CELLS = 2**26  # in the members' tables: a quarter of a gigabyte

Withheld = tuple[int, ...]  # folds


def usual_folds(authors: int) -> int:
    return 3 if authors > 1000 else 5


class Trainer:
    """It remembers each member's scores, so configs that share members share the work.

    A *case* is one of the authors, or one of their excerpts.
    """

    def __init__(self, material: Material, target: Target, seed: int, folds: Indices | None = None) -> None:
        self.material, self.target, self._seed = material, target, seed
        self._twins = material.twins[target.rows]
        if folds is None:
            folds = deal(
                [renumbered(target.strata)], self._twins, usual_folds(len(target)), np.random.default_rng(seed)
            )
        self.folds: Indices = folds
        self._scored: dict[tuple[Recipe, Withheld, bool], Scored] = {}
        self._unseen: dict[tuple[Recipe, bytes], Scored] = {}

    @cached_property
    def _sizes(self) -> Indices:
        """Of the classes, counting identical authors once."""
        return self.target[np.unique(self._twins, return_index=True)[1]].sizes

    @property
    def _is_tiny(self) -> bool:
        return bool(self._sizes.sum() < _FEWEST_AUTHORS or (self._sizes >= _FEWEST_IN_CLASS).sum() < 2)

    @cached_property
    def _excerpts(self) -> tuple[Indices, Indices]:
        """Those of our authors: their rows, and their owners' places in the target."""
        place = np.full(len(self.material.texts), -1)
        place[self.target.rows] = np.arange(len(self.target))
        rows = (place[self.material.excerpts.owners] >= 0).nonzero()[0]
        return rows, place[self.material.excerpts.owners[rows]]

    def _owners(self, excerpts: bool) -> Indices:
        """Of the cases."""
        return np.concatenate([np.arange(len(self.target)), *([self._excerpts[1]] if excerpts else [])])

    def feasible(self, config: Config) -> Config:
        """The config without the members that these authors cannot support."""
        if self._is_tiny:
            config = replace(config, committee=())
        counts = self.material.counts(config.sources)
        if not any(counts[source].width for source in config.lead.sources):
            raise DataError(NO_TERMS)
        seats, room = [], _COMMITTEE_CELLS // outputs(len(self.target.classes))
        for seat, recipe in zip(config.committee, config.recipes[1:], strict=True):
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
                "classes. The lead SVM answers alone, and its probabilities are not calibrated."
            )
        elif rare := [name for name, size in zip(self.target.classes, self._sizes, strict=True) if size < folds]:
            yield f"fewer authors than the {folds} folds in {some(map(repr, rare))}, so those probabilities are rough."
        if not self._is_tiny and (
            left := [one for one in config.committee if one not in self.feasible(config).committee]
        ):
            yield f"with {len(self.target.classes)} classes, these members are too large to keep: {some(left)}."

    def held_out(self, recipe: Recipe, withheld: Withheld, excerpts: bool) -> Scored:
        """Fits a member without some folds, and scores the cases in them."""
        if (key := (recipe, withheld, excerpts)) not in self._scored:
            checkpoint()
            held, counts = np.isin(self.folds, withheld), self.material.counts(recipe.sources)
            member = fit_member(recipe, counts, self.target[~held], self._seed)
            found = [member.score(counts, self.target.rows[held])]
            if excerpts:
                rows, owners = self._excerpts
                found.append(member.score(self.material.excerpt_counts(recipe.sources), rows[held[owners]]))
            scores = np.concatenate([one.scores for one in found], dtype="float32")
            self._scored[key] = Scored(scores, np.empty(0), np.concatenate([one.terms for one in found]))
        return self._scored[key]

    def out_of_fold(self, recipes: Sequence[Recipe], excerpts: bool, beside: int | None = None) -> Evidence:
        """Each case's scores from members fitted without its fold; and without the fold `beside`, if that is given."""
        folds = self.folds[self._owners(excerpts)]
        scores, terms = np.zeros((len(folds), len(self.target.classes), len(recipes)), np.float32), np.zeros(len(folds))
        if excerpts:
            self.material.excerpt_counts({source for recipe in recipes for source in recipe.sources})
        for fold in progress(sorted(set(folds.tolist()) - {beside}), "cross-validate", "folds"):
            withheld = (fold,) if beside is None else tuple(sorted((fold, beside)))
            found = as_evidence([self.held_out(recipe, withheld, excerpts) for recipe in recipes])
            scores[folds == fold], terms[folds == fold] = found.of(folds[np.isin(folds, withheld)] == fold)
        return Evidence(scores, terms)

    def _head(self, config: Config, authors: NDArray[np.bool_], beside: int | None) -> Head | None:
        """Of a feasible config, from these authors' out-of-fold scores."""
        if not config.calibrate:
            return None
        sizes = self.target[authors].sizes
        shares: Floats = np.maximum(sizes, 0.5) / np.maximum(sizes, 0.5).sum()  # a fold may lack a class
        if self._is_tiny:
            return Head.unfitted(shares)
        owners, evidence = self._owners(True), self.out_of_fold(config.recipes, True, beside)
        labels, whole = self.target.values[owners], np.arange(len(owners)) < len(self.target)
        # A class's only author was scored by members that had never heard of the class.
        usable = authors[owners] & (sizes[labels] > 1) & (self._sizes[labels] > 1)
        return fit_head(evidence.of(usable), labels[usable], whole[usable], shares, config.svms)

    def head(self, config: Config) -> Head | None:
        return self._head(config, np.ones(len(self.target), bool), None)

    def estimate(self, config: Config, nested: bool = True) -> Decisions:
        """For each of the authors, from members and a head that were all fitted without their fold.

        If not `nested`, a head is fitted without the author, but on scores from members that saw them. That is quicker,
        and nearer to the saved model. But it may flatter, so it serves only to choose.
        """
        config = self.feasible(config)
        if not np.ptp(self.folds):
            raise DataError("Too few distinct authors have a label to make folds.")
        evidence = self.out_of_fold(config.recipes, config.calibrate and not self._is_tiny)
        groups, parts = self.folds if nested else np.unique(self._twins, return_inverse=True)[1] % 6, []
        for group in np.unique(groups).tolist():
            head = self._head(config, groups != group, group if nested else None)
            parts.append(decide(evidence.of((groups == group).nonzero()[0]), head, config.prior))
        return join(parts, groups)

    def judge(self, config: Config, rows: Indices) -> Decisions:
        """What the model would make of other authors of the material."""
        config = self.feasible(config)
        for recipe in config.recipes:
            if (key := (recipe, rows.tobytes())) not in self._unseen:
                counts = self.material.counts(recipe.sources)
                self._unseen[key] = fit_member(recipe, counts, self.target, self._seed).score(counts, rows)
        evidence = as_evidence([self._unseen[recipe, rows.tobytes()] for recipe in config.recipes])
        return decide(evidence, self.head(config), config.prior)

    def members(self, config: Config) -> list[Member]:
        """Fitted on all of the authors, to be saved."""
        config = self.feasible(config)
        counts = self.material.counts(config.sources)
        purpose = Purpose.UNDER_HEAD if config.calibrate and not self._is_tiny else Purpose.ALONE
        recipes = progress(config.recipes, "fit", "members")
        return [fit_member(recipe, counts, self.target, self._seed, purpose) for recipe in recipes]

    def classifier(self, config: Config, members: Sequence[Member]) -> Classifier:
        config = self.feasible(config)
        vocabularies, head = self.material.vocabularies(config.sources), self.head(config)
        return Classifier(config, self.target.classes, vocabularies, members, head, numeric=self.target.numeric)


def join(parts: Sequence[Decisions], folds: Indices) -> Decisions:
    """From each fold's decisions, those of all authors in their own order."""
    back = folds.argsort(kind="stable").argsort()
    scores, probabilities = zip(*parts, strict=True)
    return Decisions(
        np.concatenate(scores)[back], None if probabilities[0] is None else np.concatenate(probabilities)[back]
    )

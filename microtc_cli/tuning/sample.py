"""One language's authors, split for a search.

Some authors are searched on, in folds, and the rest are held out to validate the winner. All traits
share the split, so that their trials can share term counts.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from microtc_cli.arrays import Indices
from microtc_cli.data import SAME_PERSON, Dataset, Posts
from microtc_cli.errors import DataError, Option, warn
from microtc_cli.evaluation import metrics
from microtc_cli.model.folds import (
    assign_folds,
    copy_notes,
    group_codes,
    join_persons,
    person_codes,
    shuffle_within,
    strata_of,
)
from microtc_cli.model.targets import ClassTarget, MultiLabelTarget
from microtc_cli.text.copies import find_copies, first_occurrences
from microtc_cli.tuning.scoring import ClassScoring, LabelSetScoring, Scoring
from microtc_cli.wording import corpus_name, language_prefix, unit_of, with_language

SearchedTarget = ClassTarget | MultiLabelTarget

# The default share of the authors to search on.
_USUAL_FRACTION = 0.8
_FEWEST_TO_HOLD_OUT_FROM = 100  # below this, the held-out authors would be too few to tell anything

# With much text, a trial gets slower much faster than it gets surer. So by default the search
# takes at most this many authors or this many characters, whichever is more.
_MOST_AUTHORS = 2000
_MOST_CHARACTERS = 10_000_000
_CHARACTERS_PER_AUTHOR = 200  # what an author costs even without any text

# Groups are dealt into so many parts, and whole parts are held out: the fraction goes in 5% steps.
_GROUP_PARTS = 20
_FEWEST_GROUP_PARTS = 2  # to search on, as a fold needs another to train on

# Few authors give noisy scores, so the finals repeat their cross-validation with fresh folds, until
# about so many answers have been scored. Whole models are costly, so there is a limit.
_FINAL_ANSWERS = 2000
_MOST_FINAL_REPEATS = 4

# More sets of folds are dealt than the finals use. Journals record a digest of all of them, so a
# change to these numbers would keep every journal from resuming.
_DEALT_ANSWERS = 4000
_FEWEST_DEALT_REPEATS = 2
_MOST_DEALT_REPEATS = 10


@dataclass(frozen=True, eq=False)
class Sample:
    """All that a worker needs to score a job.

    Attributes:
        lang: The authors' language.
        texts: The posts of the authors who are searched on.
        targets: Each trait's labels, with rows that point into `texts`.
        held_out_texts: The posts of the authors who validate the winner.
        held_out_targets: Each trait's labels, with rows that point into `held_out_texts`.
        folds: Each searched author's fold, of shape (repeats, authors). The first row is for the
            trials and the committees, and the others are the fresh folds of the finals.
        metric: The name of the score of the traits with classes.
        seed: The search's seed.
        setup: All that such a score depends on beside its trait and config. See `setup_of`.
        groups: Each searched author's group, if the user named groups.
        held_out_groups: The same for the held-out authors.
        persons: For each searched author, the first who is the same person, if anyone occurs twice.
        vectors: Features that were computed beforehand, so that no worker computes them again.
    """

    lang: str
    texts: Sequence[Posts]
    targets: Mapping[str, SearchedTarget]
    held_out_texts: Sequence[Posts]
    held_out_targets: Mapping[str, SearchedTarget]
    folds: Indices
    metric: str
    seed: int
    setup: Mapping[str, object]
    groups: Indices | None = None
    held_out_groups: Indices | None = None
    persons: Indices | None = None
    vectors: dict[bytes, Any] = field(default_factory=dict)

    @classmethod
    def split(
        cls,
        dataset: Dataset,
        traits: Sequence[str],
        fraction: float | None,
        folds: int,
        metric: str,
        seed: int,
        *,
        fixed_holdout: bool = True,
        group: Sequence[object] | None = None,
    ) -> Self:
        """Choose the authors to search on, and deal them into folds.

        The split is stratified by every class trait of the dataset, and not only by `traits`. So
        searches for one trait at a time use the same split, and can share a journal.

        Args:
            dataset: The labelled authors of one language.
            traits: The traits to search for.
            fraction: The share of the authors to search on, or None for `default_fraction`.
            folds: The number of folds.
            metric: The name of the score.
            seed: The seed of the folds.
            fixed_holdout: Whether every seed holds out the same authors. One search's winner can
                then be validated by the next.
            group: Each author's group. A group shares a fold, or is held out whole.
        """
        labels = {
            trait: column
            for trait, column in dataset.truth.items()
            if trait not in dataset.edition.numeric
        }
        targets = {trait: _target_of(dataset, trait) for trait in labels}
        strata = [strata_of(_for_strata(target), len(dataset.texts)) for target in targets.values()]
        strata.sort(key=np.max)  # the trait with the most classes goes last, and is spread best

        persons = person_codes(dataset.columns.get(SAME_PERSON))
        copies = join_persons(find_copies(dataset.texts), persons)
        for note in copy_notes(copies, persons, unit_of(dataset.layout)):
            warn(language_prefix(dataset.lang), note)
        groups = group_codes(copies, group)
        _check_enough_groups(dataset.lang, groups, folds, has_group_column=bool(group))

        # Seed 0 chooses the authors and deals the folds with one generator. With a fixed holdout,
        # another seed chooses the authors as seed 0 does.
        generator = np.random.default_rng(seed)
        chooser = np.random.default_rng(0) if fixed_holdout and seed != 0 else generator
        fraction = fraction or default_fraction(dataset.texts)
        if group:
            searched = _choose_groups(strata, groups, fraction, chooser)
        else:
            size = max(round(len(dataset.texts) * fraction), folds)
            searched = _choose_authors(strata, copies, size, chooser)
        held_out = np.flatnonzero(~np.isin(copies, copies[searched]))
        for trait in traits:
            _warn_of_rare_classes(dataset.lang, trait, _among(targets[trait], searched), folds)

        searched_strata = [column[searched] for column in strata]
        dealt_folds = _deal_folds(searched_strata, groups[searched], folds, generator)
        data_digest = _digest([[_digest([posts]) for posts in dataset.texts], labels])
        return cls(
            lang=dataset.lang,
            texts=[dataset.texts[author] for author in searched.tolist()],
            targets={trait: _among(targets[trait], searched) for trait in traits},
            held_out_texts=[dataset.texts[author] for author in held_out.tolist()],
            held_out_targets={trait: _among(targets[trait], held_out) for trait in traits},
            folds=dealt_folds,
            metric=metric,
            seed=seed,
            setup={
                "data": data_digest,
                "folds": _digest([searched.tolist(), dealt_folds.tolist(), seed]),
                "metric": metric,
                "sample": _digest([data_digest, searched.tolist()]),
            },
            groups=groups[searched] if group else None,
            held_out_groups=groups[held_out] if group else None,
            persons=None if persons is None else first_occurrences(persons[searched]),
        )

    @property
    def fresh_repeats(self) -> range:
        """The rows of `folds` that the finals use."""
        wanted = max(_FINAL_ANSWERS // len(self.texts), 1)
        n_repeats = min(wanted, _MOST_FINAL_REPEATS, len(self.folds) - 1)
        return range(1, 1 + n_repeats)

    def is_multi_label(self, trait: str) -> bool:
        """Tell whether an author has any number of this trait's labels."""
        return isinstance(self.targets[trait], MultiLabelTarget)

    def favours_rare_classes(self, trait: str) -> bool:
        """Tell whether the score weighs all classes alike, so that another prior may raise it."""
        return self.metric != metrics.ACCURACY and not self.is_multi_label(trait)

    def scoring(self, trait: str) -> Scoring:
        """Return what scores a trait's answers. A multi-label trait always gets macro-F1."""
        return LabelSetScoring() if self.is_multi_label(trait) else ClassScoring(self.metric)

    def setup_of(self, trait: str) -> Mapping[str, object]:
        """Return all that a trait's score depends on beside its config, as the journal has it."""
        if not self.is_multi_label(trait):
            return self.setup
        # The same cells can be read as classes, whose scores must not be taken for these.
        data_digest = _digest([self.setup["data"], "multi-label"])
        return {**self.setup, "data": data_digest, "metric": self.scoring(trait).metric}


def _target_of(dataset: Dataset, trait: str) -> SearchedTarget:
    """Encode the labels of a trait that is no number."""
    if trait in dataset.edition.multi_label:
        return MultiLabelTarget.from_labels(dataset.truth[trait])
    return ClassTarget.from_labels(dataset.truth[trait])


def _for_strata(target: SearchedTarget) -> ClassTarget:
    """Give each author of a multi-label trait their rarest label as a class, or one for "none".

    Every stratum takes part in the search. With a stratum for each combination of labels, there
    might be nobody left to hold out.
    """
    if isinstance(target, ClassTarget):
        return target
    rarest_first = target.sizes.argsort(kind="stable")
    has_label = np.column_stack([target.values[:, rarest_first], np.ones(len(target), bool)])
    names = [target.classes[label] for label in rarest_first]
    return ClassTarget(target.rows, has_label.argmax(axis=1), (*names, ""))


def default_fraction(texts: Sequence[Posts]) -> float:
    """Return the share of these authors to search on, if the user names none."""
    if len(texts) < _FEWEST_TO_HOLD_OUT_FROM:
        return 1.0
    characters = _CHARACTERS_PER_AUTHOR * len(texts)
    for posts in texts:
        characters += sum(map(len, posts))
    affordable = max(_MOST_AUTHORS / len(texts), _MOST_CHARACTERS / characters)
    return min(_USUAL_FRACTION, affordable)


def _check_enough_groups(lang: str, groups: Indices, folds: int, *, has_group_column: bool) -> None:
    """Refuse a corpus that cannot fill its folds. The user's own groups may fill fewer."""
    n_groups = len(np.unique(groups))
    if has_group_column and n_groups < _FEWEST_GROUP_PARTS:
        raise DataError(
            f"A search needs two groups, but {corpus_name(lang)} has a single group. Check ",
            Option("group"),
            ".",
        )
    if not has_group_column and n_groups < folds:
        raise DataError(
            f"There are {n_groups} distinct authors in {corpus_name(lang)}, "
            f"too few for {folds} folds. Lower ",
            Option("folds"),
            ".",
        )


def _choose_authors(
    strata: Sequence[Indices], copies: Indices, size: int, generator: np.random.Generator
) -> Indices:
    """Return a stratified sample of about `size` authors, in ascending order.

    `copies` gives each author's first near copy. Near copies go where the first of them goes.
    """
    # Systematic sampling: line the authors up by stratum, and take them at even intervals.
    n_authors = len(copies)
    line = shuffle_within(strata, generator)
    taken_so_far = np.arange(n_authors + 1) * size // n_authors
    is_chosen = np.zeros(n_authors, bool)
    is_chosen[line] = np.diff(taken_so_far) > 0

    # A class that is too rare to have been drawn still takes part, with its first author.
    for column in strata:
        for missing in np.setdiff1d(column, column[is_chosen[copies]]):
            first_author = np.flatnonzero(column == missing)[0]
            is_chosen[copies[first_author]] = True
    return np.flatnonzero(is_chosen[copies])


def _choose_groups(
    strata: Sequence[Indices], groups: Indices, fraction: float, generator: np.random.Generator
) -> Indices:
    """Return the authors of whole groups that make up about this share, in ascending order."""
    n_groups = len(np.unique(groups))
    part_of_author = assign_folds(strata, groups, min(n_groups, _GROUP_PARTS), generator)
    n_parts = part_of_author.max() + 1
    n_chosen = max(round(fraction * n_parts), _FEWEST_GROUP_PARTS)
    return np.flatnonzero(part_of_author < n_chosen)


def _deal_folds(
    strata: Sequence[Indices], groups: Indices, n_folds: int, generator: np.random.Generator
) -> Indices:
    """Deal the trials' folds and then the fresh ones. The shape is (repeats, authors)."""
    wanted = max(_DEALT_ANSWERS // len(groups), _FEWEST_DEALT_REPEATS)
    n_repeats = 1 + min(wanted, _MOST_DEALT_REPEATS)
    return np.array([assign_folds(strata, groups, n_folds, generator) for _ in range(n_repeats)])


def _among(target: SearchedTarget, authors: Indices) -> SearchedTarget:
    """Return the target for a list of just these authors, who are given in ascending order."""
    subset = target.subset(np.isin(target.rows, authors))
    return replace(subset, rows=authors.searchsorted(subset.rows))


def _warn_of_rare_classes(lang: str, trait: str, searched: SearchedTarget, folds: int) -> None:
    """Warn of each class that has too few of the searched authors to be in every fold."""
    for label, size in sorted(zip(searched.classes, searched.sizes.tolist(), strict=True)):
        if size < folds:
            warn(
                f"{with_language(lang, trait)}: class {label!r} has {size} author(s) in the "
                f"search, fewer than the {folds} folds. Its scores will be noisy."
            )


def _digest(parts: Sequence[object]) -> str:
    """Return a short fingerprint of plain data."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]

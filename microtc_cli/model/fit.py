"""Training and cross-validating the classifiers of one language."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from microtc_cli.arrays import Floats, Indices
from microtc_cli.data import Label, Posts
from microtc_cli.errors import DataError, log
from microtc_cli.model.classifier import Classifier, Decisions, as_evidence
from microtc_cli.model.config import Config
from microtc_cli.model.folds import copy_notes, grouped, split, stratum
from microtc_cli.model.material import Material
from microtc_cli.model.profile import moments
from microtc_cli.model.run import Asked, asked_shares, assumption
from microtc_cli.model.shares import matched
from microtc_cli.model.target import Target
from microtc_cli.model.trainer import Trainer, run
from microtc_cli.processes import lazy
from microtc_cli.text.copies import renumbered
from microtc_cli.text.excerpts import content, length

Labels = Mapping[str, Sequence[Label | None]]  # by trait

_SUREST = 0.2, 0.4, 0.6, 0.8, 0.9
_MANY_OTHERS = 1000


@dataclass(frozen=True)
class Fitted:
    classifier: Classifier
    target: Target
    tested: Target
    estimate: Decisions | None  # for those authors, each from a model that had not seen them


def _affordable(unlabelled: Sequence[Posts], known: Sequence[Posts]) -> list[Posts]:
    """A random part, with at most thrice the labelled authors' text, or what is quick in any case."""
    ordered = sorted(
        map(content, unlabelled), key=lambda posts: (zlib.crc32(repr(posts).encode()), posts)
    )
    room = max(3 * sum(100 + length(posts) for posts in known), 3_000_000) if ordered else 0
    return list(
        ordered[: np.cumsum([100 + length(posts) for posts in ordered]).searchsorted(room) + 1]
    )


def _self_trained(
    trainer: Trainer, classifier: Classifier, others: Indices, shares: Floats
) -> Classifier:
    """Again and again, each class's surest authors among the unlabelled `others` join the training authors.

    The head and the profile stay those of the labelled authors. A few others, or ones like the training authors, would
    soon teach the members their own mistakes, and get one round.
    """
    config, head, known = classifier.config, classifier.head, trainer.target
    assert head and classifier.profile
    words = moments(trainer.material.features([config.words])[config.words], others)
    at_length = len(others) >= _MANY_OTHERS and classifier.profile.is_shifted(words, len(others))
    parts, features = (
        _SUREST if at_length else _SUREST[:1],
        trainer.material.features(config.sources),
    )
    for part in parts:
        evidence = as_evidence(
            [member.score(features, others) for member in trainer.members(config)]
        )
        logs = matched(head.log_probabilities(evidence), shares)
        sure, answers, chosen = logs.max(1), logs.argmax(1), np.zeros(len(others), bool)
        for place, share in enumerate(shares):
            own = ((answers == place) & (evidence.terms > 0)).nonzero()[0]
            surest = own[np.argsort(-sure[own], kind="stable")]
            chosen[surest[: round(part * min(len(own), share * len(others)))]] = True
        both = Target(
            known.classes, np.r_[known.rows, others[chosen]], np.r_[known.values, answers[chosen]]
        )
        run(trainer.saving(config, both, last=part == parts[-1]), trainer.material.jobs)
    return replace(classifier, members=trainer.members(config))


class Training:
    """The authors who have any label, in an order that depends on neither their ids nor the order given."""

    def __init__(
        self,
        texts: Sequence[Posts],
        labels: Labels,
        seed: int = 0,
        jobs: int = 1,
        groups: Sequence[object] | None = None,
        unlabelled: Sequence[Posts] = (),
    ) -> None:
        rows = [
            row
            for row, own in enumerate(zip(*labels.values(), strict=True))
            if own.count(None) < len(own)
        ]
        self.order = sorted(
            rows, key=lambda row: (content(texts[row]), [str(own[row]) for own in labels.values()])
        )
        known, self._labels, self._seed = [texts[row] for row in self.order], labels, seed
        others = _affordable(unlabelled, known)
        self.material, self._others = (
            Material([*known, *others], jobs),
            len(known) + np.arange(len(others)),
        )
        self._values = groups and [groups[row] for row in self.order] + [None] * len(others)
        self.notes: list[tuple[str, str]] = []  # for the user, each with its trait

    @lazy
    def _groups(self) -> Indices | None:
        return grouped(self.material.copies, self._values) if self._values else None

    def target(self, trait: str) -> Target:
        return Target.of([self._labels[trait][row] for row in self.order])

    def _trainer(self, trait: str) -> Trainer:
        return Trainer(self.material, self.target(trait), self._seed, groups=self._groups)

    def fit(
        self, configs: Mapping[str, Config], estimate: bool = False, prior: Asked = None
    ) -> dict[str, Fitted]:
        """Traits with the same text options share their counts. `prior` gives the unlabelled authors' shares."""
        fitted = {}
        for options in dict.fromkeys(config.text for config in configs.values()):
            traits = [trait for trait in configs if configs[trait].text == options]
            self.material.prepare(
                replace(configs[traits[0]], encoder="").all_sources
            )  # embedding waits for the checks
            trainers, work = {trait: self._trainer(trait) for trait in traits}, []
            for trait, trainer in trainers.items():
                with _naming(trait):
                    work += trainer.work(
                        configs[trait],
                        estimate,
                        not (len(self._others) and configs[trait].calibrate),
                    )
            run(work, self.material.jobs)
            for trait, trainer in trainers.items():
                with _naming(trait):
                    fitted[trait] = self._finish(trait, trainer, configs[trait], estimate, prior)
            self.material.forget()
        return {trait: fitted[trait] for trait in configs}

    def _finish(
        self, trait: str, trainer: Trainer, config: Config, estimate: bool, prior: Asked
    ) -> Fitted:
        classifier, rows = trainer.classifier(config), trainer.target.rows
        notes = [*copy_notes(self.material.copies[rows]), *trainer.notes(config)]
        if not any(block.weights.any() for block in classifier.members[0].blocks):
            notes.append("every term weighs 0, so all authors will get the same answer.")
        if len(self._others) and classifier.head:
            shares = asked_shares(classifier.head, classifier.classes, config.prior, prior)
            log.info(assumption(trait, classifier.classes, shares))
            classifier = _self_trained(trainer, classifier, self._others, shares)
        elif len(self._others):
            notes.append(
                "only a trait with probabilities can adapt, so this one is trained as usual."
            )
        self.notes += [(trait, note) for note in notes]
        found = trainer.estimate(config) if estimate and trainer.can_estimate else None
        return Fitted(classifier, trainer.target, trainer.target[trainer.tested], found)

    def folds(self, traits: Iterable[str], folds: int, repeats: int) -> list[Indices]:
        """All traits have the same folds, so that an author's joint answer comes from one training set."""
        targets, generator = (
            {trait: self.target(trait) for trait in traits},
            np.random.default_rng(self._seed),
        )
        groups = self.material.copies if self._groups is None else self._groups
        by_size = sorted(
            targets.values(), key=lambda target: 0 if target.numeric else len(target.classes)
        )
        strata = [renumbered(stratum(target, len(groups))) for target in by_size]
        dealt = [split(strata, groups, folds, generator) for _ in range(repeats)]
        for trait, target in targets.items():
            too_few = self._groups is None and len(np.unique(groups[target.rows])) < folds
            if too_few or not all(np.ptp(own[target.rows]) for own in dealt):
                remedy = "Lower --folds." if self._groups is None else "Check --group."
                raise DataError(f"{trait} has too few distinct authors for {folds} folds. {remedy}")
        self.notes += [("", note) for note in copy_notes(self.material.copies)]
        return dealt

    def cross_validate(
        self, configs: Mapping[str, Sequence[Config]], repeats: Sequence[Indices]
    ) -> Iterator[tuple[str, Config, int, Decisions]]:
        """Each trait's configs in each repeat. Those that can share counts go together."""
        pairs = [(trait, config) for trait, own in configs.items() for config in dict.fromkeys(own)]
        for shared in dict.fromkeys((config.text, config.min_authors) for _, config in pairs):
            for trait in configs:
                own = [
                    config
                    for name, config in pairs
                    if (name, config.text, config.min_authors) == (trait, *shared)
                ]
                trainer = self._trainer(trait)
                for repeat, folds in enumerate(repeats if own else []):
                    with _naming(trait):
                        found = trainer.cross_validate(own, folds[trainer.target.rows])
                    yield from (
                        (trait, config, repeat, one) for config, one in zip(own, found, strict=True)
                    )
                self.notes += [(trait, f"in a fold, {note}") for note in trainer.fold_notes]
            self.material.forget()


@contextmanager
def _naming(trait: str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(f"{trait}: ", error.message) from None

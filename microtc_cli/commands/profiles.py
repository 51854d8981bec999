"""A corpus that went through a model: its answers, scores and shares."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from microtc_cli.commands.answering import Verdict, answer
from microtc_cli.commands.roll import Roll, by_language
from microtc_cli.data import Answer, Task
from microtc_cli.editions import Edition
from microtc_cli.formats.corpus import Corpus
from microtc_cli.formats.modelfile import Model
from microtc_cli.formats.runs import Cell
from microtc_cli.model.classifier import Classifier, Decisions, as_in_training, assumed_shares, decide, gather
from microtc_cli.model.config import Prior
from microtc_cli.model.head import Evidence, Head
from microtc_cli.model.shares import differ_clearly, estimate_shares, fewest_authors, share_intervals

log = logging.getLogger(__name__)

ESTIMATE = "estimate"  # a prior that only `predict` can have


class Share(NamedTuple):
    lang: str
    trait: str
    label: str
    answered: float
    share: float  # the estimate of the true one
    low: float
    high: float


SHARE_COLUMNS = ["lang", "trait", "class", *Share._fields[3:]]
SCORE_COLUMNS = ["id", "lang", "trait", "class", "score", "probability"]


@dataclass(frozen=True)
class _Pending:
    """One language and trait, before a prior is applied. The members' tables are no longer needed."""

    classes: tuple[str, ...]
    head: Head | None
    prior: Prior
    numeric: bool
    evidence: list[Evidence]  # a part for each stretch of the language's authors
    for_shares: list[Evidence]

    @classmethod
    def of(cls, classifier: Classifier) -> "_Pending":
        return cls(classifier.classes, classifier.head, classifier.config.prior, classifier.numeric, [], [])

    @property
    def whole(self) -> Evidence:
        return Evidence(*map(np.concatenate, zip(*self.evidence, strict=True)))

    @property
    def cut(self) -> Evidence:
        return Evidence(*map(np.concatenate, zip(*self.for_shares, strict=True)))


class Profiles:
    """An author is known by their place on the roll."""

    def __init__(self) -> None:
        self.roll, self.tasks = Roll(), dict[Task, _Pending]()
        self._places: list[tuple[str, int]] = []  # the model's language, and the row there
        self._decided: dict[str, dict[str, Decisions]] = defaultdict(dict)

    def add(self, corpus: Corpus, model: Model) -> None:
        sizes: Counter[str] = Counter()
        for lang, authors in by_language(corpus, model, self.roll, "predict"):
            classifiers = model.load(lang)
            while texts := list(self.roll.call(islice(authors, 200))):
                whole = gather(texts, classifiers)
                for trait, cut in as_in_training(texts, classifiers, whole).items():
                    pending = self.tasks.setdefault((lang, trait), _Pending.of(classifiers[trait]))
                    pending.evidence.append(whole[trait])
                    pending.for_shares.append(cut)
                self._places += [(lang, sizes[lang] + row) for row in range(len(texts))]
                sizes[lang] += len(texts)
            del classifiers  # before the next language is loaded

    def decide(self, prior: str | None) -> None:
        for (lang, trait), pending in self.tasks.items():
            self._decided[lang][trait] = _decide(f"{lang} {trait}", pending, prior)

    def verdicts(self, place: int) -> dict[str, Verdict]:
        lang, row = self._places[place]
        return {trait: Verdict.of(self.tasks[lang, trait], own, row) for trait, own in self._decided[lang].items()}

    def answers(self, places: Sequence[int], edition: Edition) -> Iterator[Answer]:
        for place in places:
            author = self.roll.authors[place]
            yield answer(author.id, author.lang, self.roll.posts[place], self.verdicts(place), edition)

    def shares(self, edition: Edition) -> Iterator[Share]:
        answers = zip(self._places, self.answers(range(len(self._places)), edition), strict=True)
        given = Counter((lang, *pair) for (lang, _), own in answers for pair in own.labels.items())
        for (lang, name), pending in self.tasks.items():
            if pending.head and (trait := next((one for one in edition.traits if one.name == name), None)):
                _warn_if_few(f"{lang} {name}", pending)
                evidence = pending.cut
                shares = estimate_shares(pending.head, evidence)
                bounds = share_intervals(pending.head, evidence, shares).tolist()
                for label, share, (low, high) in zip(pending.classes, shares.tolist(), bounds, strict=True):
                    answered = given[lang, name, trait.answer(label) or ""] / len(evidence.terms)
                    yield Share(lang, name, label, answered, share, low, high)

    def score_rows(self, places: Sequence[int]) -> Iterator[list[Cell]]:
        for place in places:
            author = self.roll.authors[place]
            for trait, (classes, scores, probabilities) in self.verdicts(place).items():
                for column, label in enumerate(classes):
                    probability = probabilities[column] if probabilities else None
                    yield [author.id, author.lang, trait, label, scores[column], probability]


def _warn_if_few(title: str, pending: _Pending) -> None:
    if (authors := len(pending.whole.terms)) < (needed := fewest_authors(len(pending.classes))):
        log.warning(f"{title}: {authors} author(s) are too few for an estimate of the shares, which needs {needed}.")


def _decide(title: str, pending: _Pending, asked: str | None) -> Decisions:
    head, evidence = pending.head, pending.whole
    if head is None or asked not in (None, ESTIMATE):
        return decide(evidence, head, Prior(asked or pending.prior))
    shares, assumed = estimate_shares(head, pending.cut), assumed_shares(head, pending.prior)
    if asked:
        _warn_if_few(title, pending)
        return decide(evidence, head, shares)
    decisions = decide(evidence, head, assumed)
    if differ_clearly(head, pending.cut, assumed, shares):
        most = int((shares - assumed).argmax())
        log.warning(
            f"{title}: about {shares[most]:.0%} of these authors look {pending.classes[most]!r}, but answers "
            f"assume {assumed[most]:.0%}. Within one genre, --prior estimate allows for that."
        )
    return decisions

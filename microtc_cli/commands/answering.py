"""From decisions to answers: what `predict` and `cv` share."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from microtc_cli.data import Answer
from microtc_cli.formats.pan.answers import choose_labels
from microtc_cli.formats.pan.editions import Edition
from microtc_cli.model.classifier import Decisions


class Verdict(NamedTuple):
    """One author and trait."""

    classes: Sequence[str]
    scores: list[float]
    probabilities: list[float] | None

    @classmethod
    def of(cls, classes: Sequence[str], decisions: Decisions, row: int) -> "Verdict":
        scores, probabilities = decisions
        return cls(classes, scores[row].tolist(), None if probabilities is None else probabilities[row].tolist())


def answer(author: str, lang: str | None, posts: int, verdicts: Mapping[str, Verdict], edition: Edition) -> Answer:
    scores = {trait: dict(zip(own.classes, own.scores, strict=True)) for trait, own in verdicts.items()}
    labels, probabilities = choose_labels(edition, scores), {}
    for trait in edition.traits:
        if trait.name in labels and (own := verdicts[trait.name]).probabilities:
            pairs = zip(own.classes, own.probabilities, strict=True)  # another edition's label may cover several
            probabilities[trait.name] = min(sum(p for name, p in pairs if trait.answer(name) == labels[trait.name]), 1)
    return Answer(author, lang, labels, probabilities, posts)

"""From decisions to answers: what `predict` and `cv` share."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from microtc_cli.data import Answer, Label
from microtc_cli.editions import Edition
from microtc_cli.formats.pan.answers import choose_labels
from microtc_cli.model.classifier import Decisions


class Learned(Protocol):
    @property
    def classes(self) -> tuple[str, ...]: ...

    @property
    def numeric(self) -> bool: ...


class Verdict(NamedTuple):
    """One author and trait. A number is the score of one class without a name."""

    classes: Sequence[str]
    scores: list[float]
    probabilities: list[float] | None

    @classmethod
    def of(cls, learned: Learned, decisions: Decisions, row: int) -> "Verdict":
        scores, probabilities = decisions
        if learned.numeric:
            return cls([""], [float(scores[row, 0])], None)
        return cls(
            learned.classes, scores[row].tolist(), None if probabilities is None else probabilities[row].tolist()
        )


def answer(author: str, lang: str | None, posts: int, verdicts: Mapping[str, Verdict], edition: Edition) -> Answer:
    scores = {trait: dict(zip(own.classes, own.scores, strict=True)) for trait, own in verdicts.items()}
    labels, probabilities = dict[str, Label](choose_labels(edition, scores)), {}
    for trait in edition.traits:
        if trait.numeric and (value := scores.get(trait.name, {}).get("")) is not None:
            labels[trait.name] = min(max(value, -trait.limit), trait.limit) if trait.limit else value
        elif trait.name in labels and (own := verdicts[trait.name]).probabilities:
            pairs = zip(own.classes, own.probabilities, strict=True)  # another edition's label may cover several
            probabilities[trait.name] = min(sum(p for name, p in pairs if trait.answer(name) == labels[trait.name]), 1)
    return Answer(author, lang, labels, probabilities, posts)

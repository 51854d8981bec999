"""Training classifiers on texts and labels."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from microtc_cli.data import Label, Posts
from microtc_cli.errors import DataError
from microtc_cli.model.classifier import Classifier, Decisions
from microtc_cli.model.config import Config
from microtc_cli.model.folds import copy_notes
from microtc_cli.model.material import Material
from microtc_cli.model.members import Member
from microtc_cli.model.target import Target
from microtc_cli.model.trainer import Trainer
from microtc_cli.text.excerpts import content

Labels = Mapping[str, Sequence[Label | None]]  # by trait


@dataclass(frozen=True)
class Fitted:
    classifier: Classifier
    notes: list[str]  # for the user
    target: Target
    estimate: Decisions | None  # for the target's authors, each from a model that had not seen them


def canonical_order(texts: Sequence[Posts], labels: Labels) -> list[int]:
    """The authors who have any label, in an order that depends on neither their ids nor the order given."""
    rows = [row for row in range(len(texts)) if any(column[row] is not None for column in labels.values())]
    return sorted(rows, key=lambda row: (content(texts[row]), [str(own[row]) for own in labels.values()]))


@contextmanager
def _naming(lang: str, trait: str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        raise DataError(f"{lang} {trait}: {error}".lstrip(" :")) from None


def _finish(trainer: Trainer, members: Sequence[Member], config: Config, estimate: bool) -> Fitted:
    classifier = trainer.classifier(config, members)
    found = trainer.estimate(config) if estimate and trainer.folds.any() else None
    notes = [*copy_notes(trainer.material.copies[trainer.target.rows]), *trainer.notes(config)]
    if not any(block.weights.any() for block in classifier.members[0].blocks):
        notes.append("every term weighs 0, so all authors will get the same answer.")
    return Fitted(classifier, notes, trainer.target, found)


def fit(
    texts: Sequence[Posts],
    labels: Labels,
    configs: Mapping[str, Config],
    seed: int = 0,
    lang: str = "",
    estimate: bool = False,
) -> dict[str, Fitted]:
    """For each trait of `configs`. Traits with the same text options share their counts."""
    order, fitted = canonical_order(texts, labels), {}
    for options in dict.fromkeys(config.text for config in configs.values()):
        material, begun = Material([texts[row] for row in order], lang), {}
        # All members come first: liblinear needs the most memory, and no head's excerpts have taken any yet.
        for trait in (trait for trait in configs if configs[trait].text == options):
            with _naming(lang, trait):
                trainer = Trainer(material, Target.of([labels[trait][row] for row in order]), seed)
                begun[trait] = trainer, trainer.members(configs[trait])
        for trait in list(begun):
            with _naming(lang, trait):
                fitted[trait] = _finish(*begun.pop(trait), configs[trait], estimate)
    return {trait: fitted[trait] for trait in configs}

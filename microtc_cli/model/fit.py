"""Training classifiers on texts and labels."""

import logging
from collections.abc import Mapping, Sequence

from microtc_cli.data import Label, Posts
from microtc_cli.errors import DataError
from microtc_cli.features.counts import count
from microtc_cli.model.classifier import Classifier
from microtc_cli.model.config import Config
from microtc_cli.model.members import fit_member
from microtc_cli.model.target import Target
from microtc_cli.progress import progress

log = logging.getLogger(__name__)

Labels = Mapping[str, Sequence[Label | None]]  # by trait


def canonical_order(texts: Sequence[Posts], labels: Labels) -> list[int]:
    """The authors who have any label, in an order that depends on neither their ids nor the order given."""
    rows = [row for row in range(len(texts)) if any(column[row] is not None for column in labels.values())]
    return sorted(
        rows, key=lambda row: (sorted(filter(str.strip, texts[row])), [str(own[row]) for own in labels.values()])
    )


def fit(
    texts: Sequence[Posts], labels: Labels, configs: Mapping[str, Config], seed: int = 0, lang: str = ""
) -> dict[str, Classifier]:
    """One classifier for each trait of `configs`."""
    order, classifiers = canonical_order(texts, labels), {}
    for options in dict.fromkeys(config.text for config in configs.values()):
        group = {trait: config for trait, config in configs.items() if config.text == options}
        sources = {source for config in group.values() for source in config.lead.sources}
        counted = count(progress([texts[row] for row in order], f"count {lang}"), sources)
        for trait, config in group.items():
            target = Target.of([labels[trait][row] for row in order])
            try:
                lead = fit_member(
                    config.lead, {source: own.counts for source, own in counted.items()}, target, seed, True
                )
            except DataError as error:
                raise DataError(f"{lang} {trait}: {error}".lstrip(" :")) from None
            if not any(block.weights.any() for block in lead.blocks):
                log.warning(f"{lang} {trait}: every term weighs 0, so all authors will get the same answer.")
            vocabularies = {source: counted[source].vocabulary for source in config.lead.sources}
            classifiers[trait] = Classifier(config, target.classes, vocabularies, lead)
        del counted
    return {trait: classifiers[trait] for trait in configs}

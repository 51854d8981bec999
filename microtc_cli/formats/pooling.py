"""Several corpora as one."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from microtc_cli.data import CORPUS, NO_LANGUAGE, PLACE, Dataset, Label, concatenate
from microtc_cli.editions import CUSTOM, NO_AGE, Edition, plain_label
from microtc_cli.errors import UsageError


def short_names(paths: Sequence[Path]) -> list[str]:
    """Distinct names that are safe as folder names: the shortest ends of the paths that tell them apart."""
    whole = [Path(os.path.abspath(path)) for path in paths]
    bare = [path.with_suffix("") if path.is_file() else path for path in whole]
    for depth in range(1, max(len(path.parts) for path in whole)):
        for spelt in (bare, whole):
            names = ["-".join(path.parts[1:][-depth:]) for path in spelt]
            if len({name.casefold() for name in names}) == len(names):
                return names
    return [f"{path.name}-{number}" for number, path in enumerate(bare, 1)]


def _edition(parts: Sequence[Dataset]) -> Edition:
    if len({part.edition.name for part in parts}) == 1 and parts[0].edition.name != CUSTOM:
        return parts[0].edition
    traits = {
        trait.name: replace(trait, labels=()) for part in parts for trait in part.edition.traits
    }
    for trait in (trait for part in parts for trait in part.edition.traits):
        if trait.numeric != traits[trait.name].numeric:
            raise UsageError(
                f"{trait.name} is a number in one corpus, and not in another. Use --numeric={trait.name}."
            )
    return Edition(CUSTOM, tuple(replace(trait, nearest={}) for trait in traits.values()))


def _merged(column: Sequence[Label | None]) -> list[Label | None]:
    """Each class in its fullest spelling. Ages that one edition does not tell apart become one."""
    uses = Counter(label for label in column if isinstance(label, str))
    fullest = sorted(uses, key=lambda label: (len(label), label.islower(), uses[label], label))
    usual: dict[str, str | None] = {plain_label(label): label for label in fullest} | {NO_AGE: None}
    if "50-xx" in usual:
        usual |= dict.fromkeys(["50-64", "65-xx"], usual["50-xx"])
    spelt: dict[Label | None, Label | None] = {label: usual[plain_label(label)] for label in uses}
    return [spelt.get(label, label) for label in column]


def pool(parts: Sequence[Dataset], names: Sequence[str]) -> Dataset:
    """Each author gets the column `corpus`. An id that several corpora have gets that name before it."""
    corpora = [name for name, part in zip(names, parts, strict=True) for _ in range(len(part))]
    if len(parts) == 1:
        return replace(parts[0], columns={CORPUS: corpora, **parts[0].columns})
    data, uses = concatenate(parts), Counter(name for part in parts for name in set(part.ids))
    ids = [
        f"{corpus}/{name}" if uses[name] > 1 else name
        for corpus, name in zip(corpora, data.ids, strict=True)
    ]
    stated = set(data.langs) - {NO_LANGUAGE}
    langs, edition = [*stated] * len(data) if len(stated) == 1 else data.langs, _edition(parts)
    labels = {trait: _merged(column) for trait, column in data.labels.items()}
    columns = {
        name: _merged(own) if name in edition.names else own for name, own in data.columns.items()
    }
    columns.pop(PLACE, None)
    data = replace(
        data,
        name=", ".join(part.name for part in parts),
        official=all(part.official for part in parts),
    )
    return replace(
        data,
        ids=ids,
        langs=langs,
        labels=labels,
        columns=columns | {CORPUS: corpora},
        edition=edition,
    )

"""Explaining the members that do not sum over terms, by the parts that they name themselves."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from microtc_cli.arrays import Floats, Indices
from microtc_cli.data import Posts
from microtc_cli.features.specs import FeatureSpec, Featuriser, batches_for
from microtc_cli.model.explain.parts import weights_of_members
from microtc_cli.model.inference import TraitModel
from microtc_cli.model.members import NamedParts
from microtc_cli.model.term_members import TermMemberSpec
from microtc_cli.model.vector_member import VectorSpec


def has_transformer(model: TraitModel) -> bool:
    """Tell whether a model has a member whose scores belong to no term and no named part."""
    return any(type(member.spec) is VectorSpec for member in model.members)


def weighed_parts(
    model: TraitModel, posts: Posts, member_weights: Floats
) -> Iterator[tuple[str, NamedParts]]:
    """Yield each member's title with its parts of one author's outputs, times its weight."""
    for member, weight in zip(model.members, member_weights, strict=True):
        parts = member.spec.named_parts(member, model.featurisers, posts)
        if parts is not None:
            yield member.spec.title, NamedParts(parts.descriptions, weight * parts.outputs)


class PartTotals(NamedTuple):
    """One member's parts, summed over a corpus.

    Attributes:
        descriptions: What each part is.
        outputs: What each added to all authors' outputs, shape (n_parts, n_outputs).
        n_authors: How many authors have each, shape (n_parts,).
    """

    descriptions: list[str]
    outputs: Floats
    n_authors: Indices


class _RunningTotals:
    """Sums parts by their descriptions, in memory that grows only with the distinct ones."""

    def __init__(self, n_outputs: int) -> None:
        """Start with no parts."""
        self._row_by_description: dict[str, int] = {}
        self._outputs = np.zeros((0, n_outputs))
        self._n_authors = np.zeros(0, np.intp)

    def add(self, parts: NamedParts) -> None:
        """Add one author's parts."""
        known = self._row_by_description
        rows = [known.setdefault(description, len(known)) for description in parts.descriptions]
        if len(known) > len(self._outputs):
            self._outputs = np.pad(self._outputs, [(0, len(known)), (0, 0)])
            self._n_authors = np.pad(self._n_authors, (0, len(known)))
        self._outputs[rows] += parts.outputs
        self._n_authors[rows] += 1

    def totals(self) -> PartTotals:
        """Return the sums so far."""
        descriptions = list(self._row_by_description)
        n_parts = len(descriptions)
        return PartTotals(descriptions, self._outputs[:n_parts], self._n_authors[:n_parts])


def sum_parts_over_corpus(authors: Iterable[Posts], model: TraitModel) -> dict[str, PartTotals]:
    """Sum the named parts of all authors, by the title of their member."""
    if all(isinstance(member.spec, TermMemberSpec) for member in model.members):
        return {}
    running: dict[str, _RunningTotals] = {}
    for posts, member_weights in _with_member_weights(authors, model):
        for title, parts in weighed_parts(model, posts, member_weights):
            if title not in running:
                running[title] = _RunningTotals(parts.outputs.shape[1])
            running[title].add(parts)
    return {title: sums.totals() for title, sums in running.items()}


def _with_member_weights(
    authors: Iterable[Posts], model: TraitModel
) -> Iterator[tuple[Posts, Floats]]:
    """Yield each author with the members' weights, which depend on what the main SVM reads."""
    main_svm = model.members[0]
    specs = list(main_svm.spec.feature_specs)
    if model.drift_detector:
        specs.append(model.word_counts)
    featurisers: Mapping[FeatureSpec, Featuriser] = {
        spec: model.featurisers[spec] for spec in specs
    }
    for batch in batches_for(authors, featurisers):
        features = {spec: fitted.features(batch, spec) for spec, fitted in featurisers.items()}
        rows = np.arange(len(batch.authors))
        main_scores = model.stack_outputs([main_svm.score(features, rows)], features, rows)
        yield from zip(batch.authors, weights_of_members(model, main_scores), strict=True)

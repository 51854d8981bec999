"""The terms that speak most for each class, over a whole corpus."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Floats, Indices
from microtc_cli.data import Posts
from microtc_cli.features.specs import transform_in_batches
from microtc_cli.features.terms import TermSpec
from microtc_cli.features.weighting import presence
from microtc_cli.model.explain.named import sum_parts_over_corpus
from microtc_cli.model.explain.parts import (
    largest,
    listing_order,
    outputs_to_scores,
    strongest,
    vocabularies_of,
    weighed_blocks,
)
from microtc_cli.model.explain.spelling import find_texts, hash_of_column
from microtc_cli.model.inference import TraitModel
from microtc_cli.model.members import FeaturesBySpec

# A term's mean contribution includes so many imagined authors to whom it adds nothing. So the
# whims of two authors cannot lead a list.
_IMAGINED_AUTHORS = 10

Totals = dict[TermSpec, Floats]  # what each column added to all authors' scores, by output


@dataclass(frozen=True)
class Term:
    """A term that speaks for a class.

    Attributes:
        term: Its text. A run of characters stands in ‹ ›.
        weight: What it adds to the class's score, on average, for an author who uses it.
        authors: How many authors use it.
        member: If this is no term but a part that a member names, what that member is called.
    """

    term: str
    weight: float
    authors: int
    member: str | None = None


class _HashedTerm(NamedTuple):
    """A `Term` whose text is not known yet."""

    spec: TermSpec
    hash: int
    weight: float
    authors: int


def telling_terms(
    authors: Sequence[Posts], models: Mapping[str, TraitModel], top: int
) -> dict[str, dict[str, list[Term]]]:
    """List the `top` terms for each trait and class. A number has `higher` and `lower`.

    After the terms come the `top` parts of each member that names its parts.
    """
    vocabularies = vocabularies_of(models.values())
    totals, frequencies = _sum_over_corpus(authors, models, vocabularies)
    hashes = {spec: hash_of_column(vocabulary) for spec, vocabulary in vocabularies.items()}
    for spec, vocabulary in vocabularies.items():
        # Terms that only one training author used share a column, which so names no single term.
        is_shared = np.bincount(vocabulary.columns, minlength=vocabulary.width) > 1
        frequencies[spec][is_shared] = np.inf

    lists = {}
    for trait, model in models.items():
        for name, terms in _best_terms(model, totals[trait], frequencies, hashes, top):
            lists[trait, name] = terms

    wanted = {(term.spec, term.hash) for terms in lists.values() for term in terms}
    texts = find_texts(authors, wanted)
    result: dict[str, dict[str, list[Term]]] = {trait: {} for trait in models}
    for (trait, name), terms in lists.items():
        result[trait][name] = [
            Term(texts[term.spec, term.hash], term.weight, term.authors) for term in terms
        ]
    for trait, model in models.items():
        for name, parts in _best_parts(authors, model, top):
            result[trait][name] += parts
    return result


def _list_names(model: TraitModel) -> Sequence[str]:
    """Return the names of a model's lists."""
    return ("higher", "lower") if model.is_numeric else model.classes


def _sums_by_list(model: TraitModel, outputs: Floats) -> Floats:
    """Turn sums with shape (n, n_outputs) into sums with shape (n, n_lists)."""
    scores = outputs_to_scores(model, outputs)
    return np.hstack([scores, -scores]) if model.is_numeric else scores


def _best_parts(
    authors: Sequence[Posts], model: TraitModel, top: int
) -> Iterator[tuple[str, list[Term]]]:
    """Yield the name of each list with a member's best parts, which are ranked as terms are."""
    for title, totals in sum_parts_over_corpus(authors, model).items():
        sums = _sums_by_list(model, totals.outputs)
        for index, name in enumerate(_list_names(model)):
            means = sums[:, index] / (totals.n_authors + _IMAGINED_AUTHORS)
            parts = [
                Term(totals.descriptions[row], float(means[row]), int(totals.n_authors[row]), title)
                for row in largest(means, top)
            ]
            yield name, parts


def _sum_over_corpus(
    authors: Sequence[Posts], models: Mapping[str, TraitModel], vocabularies: Mapping[Any, Any]
) -> tuple[dict[str, Totals], dict[TermSpec, Floats]]:
    """Return each trait's totals, and each column's document frequency."""
    totals: dict[str, Totals] = {trait: {} for trait in models}
    frequencies = {spec: np.zeros(vocabulary.width) for spec, vocabulary in vocabularies.items()}
    for rows, counts in transform_in_batches(authors, vocabularies):
        for spec in frequencies:
            frequencies[spec] += presence(counts[spec], rows).column_sums(np.ones(len(rows)))
        for trait, model in models.items():
            _add_contributions(totals[trait], model, counts, rows)
    return totals, frequencies


def _add_contributions(
    totals: Totals, model: TraitModel, counts: FeaturesBySpec, rows: Indices
) -> None:
    """Add to the totals what each term contributed to these authors' scores."""
    for spec, weighting, block, factors in weighed_blocks(model, counts, rows):
        if spec not in totals:
            totals[spec] = np.zeros(block.coefficients.shape)
        values = weighting.view(counts[spec], rows)
        factors_by_output = np.ascontiguousarray(factors.T)
        summed_values = np.column_stack([values.column_sums(row) for row in factors_by_output])
        used = np.flatnonzero(summed_values.any(axis=1))
        coordinates = summed_values[used] * block.weights[used, None]
        totals[spec][used] += coordinates * block.coefficients[used]


def _best_terms(
    model: TraitModel,
    totals: Totals,
    frequencies: Mapping[TermSpec, Floats],
    hashes: Mapping[TermSpec, NDArray[np.uint64]],
    top: int,
) -> Iterator[tuple[str, list[_HashedTerm]]]:
    """Yield the name of each list, with the terms whose mean contribution to it is largest."""
    sums = {spec: _sums_by_list(model, total) for spec, total in totals.items()}
    tiers = listing_order(sums)
    for index, name in enumerate(_list_names(model)):
        means = {
            spec: total[:, index] / (frequencies[spec] + _IMAGINED_AUTHORS)
            for spec, total in sums.items()
        }
        terms = []
        for spec, column in strongest(means, tiers, top):
            weight = float(means[spec][column])
            n_authors = int(frequencies[spec][column])
            terms.append(_HashedTerm(spec, int(hashes[spec][column]), weight, n_authors))
        yield name, terms

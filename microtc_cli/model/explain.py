"""A classifier's scores, split into their terms' parts. A model holds only hashes, so the text comes from posts."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from microtc_cli.arrays import Floats, Indices
from microtc_cli.data import Posts
from microtc_cli.features.specs import transform_in_batches
from microtc_cli.features.terms import TermSpec, Vocabulary
from microtc_cli.features.weighting import presence
from microtc_cli.kernel import BREAK, SPACE
from microtc_cli.model.classifier import Classifier, decide
from microtc_cli.model.members import Block, TermRecipe, by_class
from microtc_cli.text.spans import Traced

_WORDS_SHARE = 0.1  # where words carry less of the scores, as in scripts without spaces, they get no precedence
_IMAGINED_USERS = 10
_POSTS = 5


@dataclass(frozen=True)
class Term:
    term: str
    weight: float
    authors: int  # who use it


@dataclass(frozen=True)
class Part:
    text: str
    weight: float


@dataclass(frozen=True)
class Post:
    text: str
    weight: float
    spans: Sequence[Part]  # all of the text, in order


@dataclass(frozen=True)
class Reasons:
    """For one author. `base`, `rest` and the weights of the terms add up to `score`."""

    answer: str
    probability: float | None
    score: float
    base: float  # from the biases
    terms_for: Sequence[Part]
    terms_against: Sequence[Part]
    rest: float  # from the terms not listed, and any encoder
    posts: Sequence[Post]  # the most telling
    encoder: float | None = None  # its part of `rest`


class _Piece(NamedTuple):
    """One block of a member that sums over terms, and what its sum was multiplied by for each author."""

    recipe: TermRecipe
    source: TermSpec
    block: Block
    factors: Floats


def _weights(classifier: Classifier, terms: Floats) -> Floats:
    """By member and author."""
    return classifier.combiner.at(terms)[0].T if classifier.combiner else np.ones((1, len(terms)))


def _vocabularies(classifiers: Iterable[Classifier]) -> dict[Any, Vocabulary]:
    known = (pair for one in classifiers for pair in one.featurisers.items())
    return {source: own for source, own in known if isinstance(own, Vocabulary)}


def _pieces(classifier: Classifier, counts: Mapping[Any, Any], rows: Indices) -> Iterator[_Piece]:
    for member, weight in zip(
        classifier.members, _weights(classifier, classifier.terms(counts, rows)), strict=True
    ):
        if isinstance(recipe := member.recipe, TermRecipe):
            by_block = member.score(counts, rows).factors
            for source, block, factors in zip(recipe.sources, member.blocks, by_block, strict=True):
                yield _Piece(recipe, source, block, factors * weight)


def _as_scores(classifier: Classifier, values: Floats) -> Floats:
    """By class. A head's scores are relative to their mean."""
    values = by_class(values)
    return values - values.mean(-1, keepdims=True) if classifier.head else values


def _words_first(sizes: Mapping[TermSpec, float]) -> list[list[TermSpec]]:
    """The sources in order of precedence, from how much of the scores each carries."""
    words = [source for source in sizes if not source.tokenizer.characters]
    if sum(sizes[source] for source in words) <= _WORDS_SHARE * sum(sizes.values()):
        return [list(sizes)]
    return [words, [source for source in sizes if source.tokenizer.characters]]


def _strongest(
    values: Mapping[TermSpec, Floats], tiers: Iterable[Sequence[TermSpec]], top: int
) -> list[tuple[TermSpec, int]]:
    """The sources and places of the largest values above 0."""
    chosen: list[tuple[TermSpec, int]] = []
    for tier in tiers:
        best = [
            (source, int(place))
            for source in tier
            for place in _largest(values[source], top - len(chosen))
        ]
        chosen += sorted(best, key=lambda one: -values[one[0]][one[1]])[: top - len(chosen)]
    return chosen


def _largest(values: Floats, most: int) -> Indices:
    if not most:
        return np.empty(0, np.intp)
    least = np.partition(values, -most)[-most] if most < len(values) else 0
    places = ((values >= least) & (values > 0)).nonzero()[0]
    return places[np.argsort(-values[places], kind="stable")[:most]]


def _spell(
    authors: Iterable[Posts], wanted: Collection[tuple[TermSpec, int]]
) -> dict[tuple[TermSpec, int], str]:
    """The text of these sources' hashes, from the first authors who use them."""
    missing, spelt = defaultdict(set), {}
    for source, term in wanted:
        missing[source].add(term)
    for posts in (own[start : start + 200] for own in authors for start in range(0, len(own), 200)):
        if not (sources := [source for source in missing if missing[source]]):
            break
        traced = {
            options: Traced(posts, options) for options in {source.text for source in sources}
        }
        for source in sources:
            hashes, firsts = traced[source.text].tokens.windows(source.tokenizer.window)
            for term in set(
                hashes[
                    np.isin(hashes, np.array([*missing[source]], np.uint64), kind="sort")
                ].tolist()
            ):
                spelt[source, term] = traced[source.text].term(
                    source.tokenizer, firsts[(hashes == term).argmax()]
                )
                missing[source].remove(term)
    return spelt


def _add_parts(
    totals: dict[TermSpec, Any], classifier: Classifier, counts: Mapping[Any, Any], rows: Indices
) -> None:
    """What each term added to these authors' scores, by source, column and output."""
    for recipe, source, (weights, coefficients), factors in _pieces(classifier, counts, rows):
        used = (uses := recipe.weighting.view(counts[source], rows).column_sums(factors)).nonzero()[
            0
        ]
        own = (
            totals[source]
            if source in totals
            else totals.setdefault(source, np.zeros(coefficients.shape))
        )
        own[used] += (uses[used] * weights[used])[:, None] * coefficients[used]


def telling_terms(
    authors: Sequence[Posts], classifiers: Mapping[str, Classifier], top: int
) -> dict[str, dict[str, list[Term]]]:
    """By trait and class. A term's weight is what it adds to the class's score, on average, for those who use it.

    The average has a few imagined users to whom it adds nothing, so that the whims of two authors do not lead a list.
    """
    vocabularies = _vocabularies(classifiers.values())
    totals: dict[str, dict[TermSpec, Any]] = {trait: {} for trait in classifiers}
    users = {source: np.zeros(own.width) for source, own in vocabularies.items()}
    for rows, counts in transform_in_batches(authors, vocabularies):
        for source in users:
            users[source] += presence(counts[source], rows).column_sums(np.ones(len(rows)))
        for trait, classifier in classifiers.items():
            _add_parts(totals[trait], classifier, counts, rows)
    terms = {}
    for source, vocabulary in vocabularies.items():
        terms[source] = np.zeros(vocabulary.width, np.uint64)
        terms[source][vocabulary.columns] = vocabulary.terms
        shared = (
            np.bincount(vocabulary.columns, minlength=vocabulary.width) > 1
        )  # by one training author's own terms
        users[source][shared] = np.inf
    found: dict[tuple[str, str], list[tuple[TermSpec, int, float, int]]] = {}
    for trait, classifier in classifiers.items():
        sums = {source: _as_scores(classifier, own) for source, own in totals[trait].items()}
        tiers = _words_first({source: float(abs(own).sum()) for source, own in sums.items()})
        for place, name in enumerate(classifier.classes):
            means = {
                source: own[:, place] / (users[source] + _IMAGINED_USERS)
                for source, own in sums.items()
            }
            found[trait, name] = [
                (
                    source,
                    int(terms[source][column]),
                    float(means[source][column]),
                    int(users[source][column]),
                )
                for source, column in _strongest(means, tiers, top)
            ]
    spelt = _spell(authors, {one[:2] for own in found.values() for one in own})
    return {
        trait: {
            name: [Term(spelt[one[:2]], *one[2:]) for one in found[trait, name]]
            for name in classifier.classes
        }
        for trait, classifier in classifiers.items()
    }


def _posts(traced: Traced, sums: Floats, others: Sequence[tuple[str, float]]) -> list[Post]:
    """The most telling, in spans: a word with the space after it, or one character of a script without spaces.

    `sums` has the parts of all characters before each. `others` are those of whole posts, which are spread evenly.
    """
    codes, origins = traced.codes, traced.tokens.origins()
    breaks = (codes == BREAK).nonzero()[0]
    texts = [traced.text[origins[a] + 1 : origins[b]].strip() for a, b in pairwise(breaks)]
    extras, starts = np.zeros(len(texts)), np.zeros(len(codes), bool)
    for start, part in others:
        same = [place for place, text in enumerate(texts) if text == start]
        own = same or [place for place, text in enumerate(texts) if text.startswith(start)]
        extras[own] += part / max(len(own), 1)
    starts[traced.words[0]] = starts[traced.unspaced] = True
    starts[codes == SPACE] = False
    weights, posts = np.diff(sums[breaks]) + extras, []
    for place in [place for place in np.argsort(-weights, kind="stable").tolist() if texts[place]][
        :_POSTS
    ]:
        opening, closing = breaks[place : place + 2].tolist()
        cuts = [
            opening + 1,
            *(opening + 1 + starts[opening + 1 : closing].nonzero()[0][1:]).tolist(),
            closing,
        ]
        even = extras[place] / (len(cuts) - 1)
        spans = [
            Part(traced.text[origins[a] : origins[b]], float(sums[b] - sums[a] + even))
            for a, b in pairwise(cuts)
        ]
        posts.append(Post(texts[place], float(weights[place]), spans))
    return posts


def _term_parts(
    traced: Traced,
    vocabulary: Vocabulary,
    pieces: Sequence[_Piece],
    to_score: Floats,
    by_code: Floats,
) -> tuple[Floats, Indices]:
    """Each known term's part of the score, and one of its tokens. Adds to `by_code` the parts of the characters."""
    tokenizer, size = pieces[0].source.tokenizer, len(vocabulary.terms)
    places, starts = vocabulary.lookup.find(traced.tokens, tokenizer.window)
    chunks = [slice(first, first + 2**15) for first in range(0, len(starts), 2**15)]
    uses, values, firsts = np.zeros(size, int), np.zeros(size), np.zeros(size, np.intp)
    for chunk in chunks:
        uses += np.bincount(places[chunk], minlength=size)
        firsts[places[chunk]] = starts[chunk]
    columns = vocabulary.columns[used := uses.nonzero()[0]]
    for recipe, _, (weights, coefficients), [factor] in pieces:
        coordinates = (
            factor * recipe.weighting.local(uses[used].astype(np.float32)) * weights[columns]
        )
        values[used] += coordinates * (coefficients[columns] @ to_score)
    for chunk in chunks:
        # A term's part is spread evenly over its uses and their characters: a step up at a start, and down at an end.
        begins, ends = traced.units(tokenizer, starts[chunk].astype(np.intp))
        steps = (values[places[chunk]] / uses[places[chunk]] / (ends - begins).sum(1)).repeat(
            tokenizer.size
        )
        np.add.at(by_code, begins.ravel(), steps), np.add.at(by_code, ends.ravel(), -steps)  # type: ignore[func-returns-value]
    return values[used], firsts[used]


def reasons(posts: Posts, classifier: Classifier, top: int, answer: str | None = None) -> Reasons:
    """Why the author got their score for the best class, or for `answer`."""
    [(row, counts)] = transform_in_batches([posts], classifier.featurisers)
    evidence = classifier.evidence(counts, row)
    [scores], probabilities = decide(evidence, classifier.combiner, classifier.config.prior)
    place = (
        classifier.classes.index(answer)
        if answer
        else 0
        if classifier.numeric
        else int(scores.argmax())
    )
    answer = f"{scores[0]:.6g}" if classifier.numeric else classifier.classes[place]
    biases = np.stack([by_class(member.bias) for member in classifier.members], axis=1)[None]
    base = decide(
        evidence._replace(scores=biases), classifier.combiner, classifier.config.prior
    ).scores[0, place]

    to_score = _as_scores(classifier, np.eye(len(classifier.members[0].bias)))[
        :, place
    ]  # from a member's outputs
    others = [
        (post, float(weight * part @ to_score))
        for member, [weight] in zip(
            classifier.members, _weights(classifier, evidence.terms), strict=True
        )
        for post, part in member.recipe.by_post(member, classifier.featurisers, posts)
    ]
    traced, pieces = Traced(posts, classifier.config.text), list(_pieces(classifier, counts, row))
    values, firsts, by_code = (
        dict[TermSpec, Floats](),
        dict[TermSpec, Indices](),
        np.zeros(len(traced.codes) + 2),
    )
    for source, vocabulary in _vocabularies([classifier]).items():
        if own := [piece for piece in pieces if piece.source == source]:
            values[source], firsts[source] = _term_parts(
                traced, vocabulary, own, to_score, by_code[1:]
            )
    tiers = _words_first({source: float(abs(own).sum()) for source, own in values.items()})

    def listed(sign: int) -> list[Part]:
        best = _strongest({source: sign * own for source, own in values.items()}, tiers, top)
        return [
            Part(traced.term(own.tokenizer, firsts[own][term]), float(values[own][term]))
            for own, term in best
        ]

    pro, contra, encoded = listed(1), listed(-1), sum(part for _, part in others)
    rest = (
        sum(float(own.sum()) for own in values.values())
        - sum(part.weight for part in pro + contra)
        + encoded
    )
    sure = None if probabilities is None else float(probabilities[0, place])
    telling = _posts(traced, by_code.cumsum(out=by_code).cumsum(out=by_code), others)
    return Reasons(
        answer, sure, float(scores[place]), float(base), pro, contra, rest, telling, encoded or None
    )

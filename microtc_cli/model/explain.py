"""A classifier's scores, split into their terms' parts. A model holds only hashes, so the text comes from posts."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from microtc_cli.data import Posts
from microtc_cli.features.vocabulary import Source, look_up
from microtc_cli.features.weighting import Floats, Indices, presence
from microtc_cli.kernel import BREAK, SPACE, Counts
from microtc_cli.model.classifier import Classifier, as_evidence, decide
from microtc_cli.model.members import Block, Member, by_class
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
    rest: float  # from the terms not listed
    posts: Sequence[Post]  # the most telling


class _Piece(NamedTuple):
    """One block of one member, and what its sum was multiplied by for each author."""

    member: Member
    source: Source
    block: Block
    factors: Floats


def _pieces(classifier: Classifier, counts: Mapping[Source, Counts], rows: Indices) -> Iterator[_Piece]:
    scored = [member.score(counts, rows) for member in classifier.members]
    weights = classifier.head.at(scored[0].terms)[0] if classifier.head else np.ones((len(rows), 1))
    for member, own, weight in zip(classifier.members, scored, weights.T, strict=True):
        for source, block, factors in zip(member.recipe.sources, member.blocks, own.factors, strict=True):
            yield _Piece(member, source, block, factors * weight)


def _as_scores(classifier: Classifier, values: Floats) -> Floats:
    """By class. A head's scores are relative to their mean."""
    values = by_class(values)
    return values - values.mean(-1, keepdims=True) if classifier.head else values


def _words_first(sizes: Mapping[Source, float]) -> list[list[Source]]:
    """The sources in order of precedence, from how much of the scores each carries."""
    words = [source for source in sizes if not source.tokenizer.characters]
    if sum(sizes[source] for source in words) <= _WORDS_SHARE * sum(sizes.values()):
        return [list(sizes)]
    return [words, [source for source in sizes if source.tokenizer.characters]]


def _strongest(
    values: Mapping[Source, Floats], tiers: Iterable[Sequence[Source]], top: int
) -> list[tuple[Source, int]]:
    """The sources and places of the largest values above 0."""
    chosen: list[tuple[Source, int]] = []
    for tier in tiers:
        best = [(source, int(place)) for source in tier for place in _largest(values[source], top - len(chosen))]
        chosen += sorted(best, key=lambda one: -values[one[0]][one[1]])[: top - len(chosen)]
    return chosen


def _largest(values: Floats, most: int) -> Indices:
    if not most:
        return np.empty(0, np.intp)
    least = np.partition(values, -most)[-most] if most < len(values) else 0
    places = ((values >= least) & (values > 0)).nonzero()[0]
    return places[np.argsort(-values[places], kind="stable")[:most]]


def _spell(authors: Iterable[Posts], wanted: Collection[tuple[Source, int]]) -> dict[tuple[Source, int], str]:
    """The text of these sources' hashes, from the first authors who use them."""
    missing, spelt = defaultdict(set), {}
    for source, term in wanted:
        missing[source].add(term)
    for posts in authors:
        if not (sources := [source for source in missing if missing[source]]):
            break
        traced = {options: Traced(posts, options) for options in {source.text for source in sources}}
        for source in sources:
            hashes, firsts = traced[source.text].tokens.windows(source.tokenizer.window)
            for term in missing[source].intersection(hashes.tolist()):
                spelt[source, term] = traced[source.text].term(source.tokenizer, firsts[(hashes == term).argmax()])
                missing[source].remove(term)
    return spelt


class _Totals:
    """What each term added to a classifier's scores, over many authors."""

    def __init__(self, classifier: Classifier) -> None:
        self.classifier = classifier
        self._uses: dict[tuple[Member, Source], Floats] = defaultdict(lambda: np.zeros(()))

    def add(self, counts: Mapping[Source, Counts], rows: Indices) -> None:
        for member, source, _, factors in _pieces(self.classifier, counts, rows):
            sums = member.recipe.weighting.view(counts[source], rows).column_sums(factors)
            self._uses[member, source] = self._uses[member, source] + sums

    def by_source(self) -> dict[Source, Floats]:
        """By column and class."""
        totals: dict[Source, Floats] = defaultdict(lambda: np.zeros(()))
        for (member, source), uses in self._uses.items():
            weights, coefficients = member.blocks[member.recipe.sources.index(source)]
            totals[source] = totals[source] + (uses * weights)[:, None] * coefficients
        return {source: _as_scores(self.classifier, own) for source, own in totals.items()}


def telling_terms(
    authors: Sequence[Posts], classifiers: Mapping[str, Classifier], top: int
) -> dict[str, dict[str, list[Term]]]:
    """By trait and class. A term's weight is what it adds to the class's score, on average, for those who use it.

    The average has a few imagined users to whom it adds nothing, so that the whims of two authors do not lead a list.
    """
    vocabularies = {source: own for one in classifiers.values() for source, own in one.vocabularies.items()}
    totals = {trait: _Totals(classifier) for trait, classifier in classifiers.items()}
    users = {source: np.zeros(own.width) for source, own in vocabularies.items()}
    for counts in look_up(authors, vocabularies):
        rows = np.arange(len(next(iter(counts.values()))))
        for source in users:
            users[source] += presence(counts[source], rows).column_sums(np.ones(len(rows)))
        for own in totals.values():
            own.add(counts, rows)
    terms = {}
    for source, vocabulary in vocabularies.items():
        terms[source] = np.zeros(vocabulary.width, np.uint64)
        terms[source][vocabulary.columns] = vocabulary.terms
        shared = np.bincount(vocabulary.columns, minlength=vocabulary.width) > 1  # by one training author's own terms
        users[source][shared] = np.inf
    found: dict[tuple[str, str], list[tuple[Source, int, float, int]]] = {}
    for trait, classifier in classifiers.items():
        sums = totals[trait].by_source()
        tiers = _words_first({source: float(abs(own).sum()) for source, own in sums.items()})
        for place, name in enumerate(classifier.classes):
            means = {source: own[:, place] / (users[source] + _IMAGINED_USERS) for source, own in sums.items()}
            found[trait, name] = [
                (source, int(terms[source][column]), float(means[source][column]), int(users[source][column]))
                for source, column in _strongest(means, tiers, top)
            ]
    spelt = _spell(authors, {one[:2] for own in found.values() for one in own})
    return {
        trait: {name: [Term(spelt[one[:2]], *one[2:]) for one in found[trait, name]] for name in classifier.classes}
        for trait, classifier in classifiers.items()
    }


def _posts(traced: Traced, by_code: Floats) -> list[Post]:
    """Each post in spans: a word with the space after it, or one character of a script without spaces."""
    codes, origins = traced.codes, traced.tokens.origins().tolist()
    starts = np.zeros(len(codes), bool)
    starts[traced.words[0]] = starts[traced.unspaced] = True
    starts[codes == SPACE] = False
    totals, posts = np.concatenate([[0], by_code.cumsum()]), []
    for opening, closing in pairwise((codes == BREAK).nonzero()[0].tolist()):
        cuts = [opening + 1, *(opening + 1 + starts[opening + 1 : closing].nonzero()[0][1:]).tolist(), closing]
        spans = [Part(traced.text[origins[a] : origins[b]], float(totals[b] - totals[a])) for a, b in pairwise(cuts)]
        if text := "".join(span.text for span in spans).strip():
            posts.append(Post(text, float(totals[closing] - totals[opening]), spans))
    return posts


def reasons(posts: Posts, classifier: Classifier, top: int, answer: str | None = None) -> Reasons:
    """Why the author got their score for the best class, or for `answer`."""
    [counts], row = look_up([posts], classifier.vocabularies), np.zeros(1, np.intp)
    evidence = as_evidence([member.score(counts, row) for member in classifier.members])
    [scores], probabilities = decide(evidence, classifier.head, classifier.config.prior)
    place = classifier.classes.index(answer) if answer else 0 if classifier.numeric else int(scores.argmax())
    answer = f"{scores[0]:.6g}" if classifier.numeric else classifier.classes[place]
    biases = np.stack([by_class(member.bias) for member in classifier.members], axis=1)[None]
    base = decide(evidence._replace(scores=biases), classifier.head, classifier.config.prior).scores[0, place]

    traced, pieces = Traced(posts, classifier.config.text), list(_pieces(classifier, counts, row))
    values, firsts, by_code = {}, {}, np.zeros(len(traced.codes) + 1)
    for source, vocabulary in classifier.vocabularies.items():
        hashes, starts = traced.tokens.windows(source.tokenizer.window)
        terms, first, which, uses = np.unique(hashes, return_index=True, return_inverse=True, return_counts=True)
        columns = vocabulary.lookup.find(terms)
        known, values[source], firsts[source] = columns >= 0, np.zeros(len(terms)), starts[first]
        for member, _, (weights, coefficients), [factor] in (piece for piece in pieces if piece.source == source):
            local = member.recipe.weighting.local(uses[known].astype(np.float32)) * weights[columns[known]]
            values[source][known] += (
                factor * local * _as_scores(classifier, coefficients[columns[known]].astype(float))[:, place]
            )
        # A term's part is spread evenly over its uses and their characters: a step up at a start, and down at an end.
        begins, ends = traced.units(source.tokenizer, starts)
        steps = ((values[source] / uses)[which] / (ends - begins).sum(1)).repeat(source.tokenizer.size)
        by_code += np.bincount(begins.ravel(), steps, len(by_code)) - np.bincount(ends.ravel(), steps, len(by_code))

    tiers = _words_first({source: float(abs(own).sum()) for source, own in values.items()})
    terms_for, terms_against = (
        [
            Part(traced.term(source.tokenizer, firsts[source][term]), float(values[source][term]))
            for source, term in _strongest({source: sign * own for source, own in values.items()}, tiers, top)
        ]
        for sign in (1, -1)
    )
    rest = sum(float(own.sum()) for own in values.values()) - sum(part.weight for part in terms_for + terms_against)
    telling = sorted(_posts(traced, by_code.cumsum()[:-1]), key=lambda post: -post.weight)[:_POSTS]
    probability = None if probabilities is None else float(probabilities[0, place])
    return Reasons(
        answer,
        probability,
        float(scores[place]),
        float(base),
        terms_for,
        terms_against,
        rest,
        telling,
    )

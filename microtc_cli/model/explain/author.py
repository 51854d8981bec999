"""The reasons for one author's answer: their terms, and their most telling posts.

A *code* is one character of the author's normalised text. See `text/spans.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from microtc_cli.arrays import Floats, Indices
from microtc_cli.data import Posts
from microtc_cli.features.specs import transform_in_batches
from microtc_cli.features.terms import TermSpec, Vocabulary
from microtc_cli.kernel import BREAK, SPACE
from microtc_cli.model.explain.named import weighed_parts
from microtc_cli.model.explain.parts import (
    WeighedBlock,
    largest,
    listing_order,
    outputs_to_scores,
    strongest,
    vocabularies_of,
    weighed_blocks,
    weights_of_members,
)
from microtc_cli.model.inference import TraitModel
from microtc_cli.model.members import FeaturesBySpec
from microtc_cli.model.scores import MemberScores, by_class
from microtc_cli.model.term_members import TermMemberSpec
from microtc_cli.text.spans import TracedAuthor

_N_POSTS = 5
_TOKENS_AT_ONCE = 2**15  # bounds the memory for an author with very much text


@dataclass(frozen=True)
class WeightedText:
    """A term, or a piece of a post, with what it adds to the score."""

    text: str
    weight: float


@dataclass(frozen=True)
class Post:
    """A post with what it adds to the score. Its `spans` hold all of its text, in order."""

    text: str
    weight: float
    spans: Sequence[WeightedText]


@dataclass(frozen=True)
class MemberReasons:
    """What a member that does not sum over terms adds to the score.

    Attributes:
        member: What the member is called, such as "the encoder".
        weight: All that it adds.
        parts_for: The parts that add most, such as words or statistics.
        parts_against: The parts that take most.
    """

    member: str
    weight: float
    parts_for: Sequence[WeightedText]
    parts_against: Sequence[WeightedText]


@dataclass(frozen=True)
class Reasons:
    """Why one author got their answer. `base`, `rest` and the listed terms add up to `score`.

    Attributes:
        answer: The class, or the number as text. For a label of a multi-label trait, "yes" or "no".
        probability: The probability of the class or label, if the model has probabilities.
        score: The answer's score.
        base: The part of the score that comes from the biases.
        terms_for: The terms that add most to it.
        terms_against: The terms that take most from it.
        rest: The part of all other terms, and of any member that reads no terms.
        posts: The posts that add most.
        encoder: The part of `rest` that comes from an encoder, if there is one.
        members: The parts of `rest` that members name themselves, if any member does.
        label: In a multi-label trait, the label that is explained.
    """

    answer: str
    probability: float | None
    score: float
    base: float
    terms_for: Sequence[WeightedText]
    terms_against: Sequence[WeightedText]
    rest: float
    posts: Sequence[Post]
    encoder: float | None = None
    members: Sequence[MemberReasons] | None = None
    label: str | None = None


class _UsedTerms(NamedTuple):
    """The known terms of one tokenizer that the author uses.

    Attributes:
        contributions: What each adds to the score.
        starts: Where one of its tokens starts, from which its text can be read.
        traced: The form of the text in which they lie.
    """

    contributions: Floats
    starts: Indices
    traced: TracedAuthor


def reasons(posts: Posts, model: TraitModel, top: int, answer: str | None = None) -> Reasons:
    """Explain the author's score for their best class, or for the class or label `answer`."""
    [(rows, features)] = transform_in_batches([posts], model.featurisers)
    member_scores = model.score_members(features, rows)
    [scores], probabilities = model.decide(member_scores)
    column = model.classes.index(answer) if answer else int(scores.argmax())

    # The score is linear in the members' outputs. This is what a unit of each output adds to it.
    n_outputs = len(model.members[0].bias)
    output_weights = outputs_to_scores(model, np.eye(n_outputs))[:, column]

    traced = TracedAuthor(posts, model.config.text)
    blocks = list(weighed_blocks(model, features, rows))
    used_terms, running_total = _trace_terms(posts, traced, model, blocks, output_weights)

    [member_weights] = weights_of_members(model, member_scores)
    whole_posts = _contributions_of_whole_posts(model, member_weights, posts, output_weights)
    from_whole_posts = sum(post.weight for post in whole_posts)
    from_other_members = float(
        _outputs_without_terms(model, features, rows, member_weights) @ output_weights
    )
    from_terms = sum(float(terms.contributions.sum()) for terms in used_terms.values())
    terms_for = _listed_terms(used_terms, top, sign=1)
    terms_against = _listed_terms(used_terms, top, sign=-1)
    from_listed_terms = sum(term.weight for term in terms_for + terms_against)
    if model.is_multi_label:
        # The base includes the threshold, and whatever lifts the only label of an answer to it.
        base = float(scores[column]) - from_terms - from_other_members
    else:
        base = float(_scores_from_biases(model, member_scores)[column])
    return Reasons(
        answer=_answer_as_text(model, column, float(scores[column])),
        probability=None if probabilities is None else float(probabilities[0, column]),
        score=float(scores[column]),
        base=base,
        terms_for=terms_for,
        terms_against=terms_against,
        rest=from_terms - from_listed_terms + from_other_members,
        posts=_telling_posts(traced, running_total, whole_posts),
        encoder=from_whole_posts or None,
        members=_member_reasons(model, member_weights, posts, output_weights, top) or None,
        label=model.classes[column] if model.is_multi_label else None,
    )


def reasons_by_label(posts: Posts, model: TraitModel, top: int) -> dict[str, Reasons]:
    """Explain each label that a multi-label model gives the author, or else the nearest miss."""
    [scores] = model.answer([posts]).scores
    columns = np.flatnonzero(scores >= 0).tolist() or [int(scores.argmax())]
    labels = [model.classes[column] for column in columns]
    return {label: reasons(posts, model, top, label) for label in labels}


def _answer_as_text(model: TraitModel, column: int, score: float) -> str:
    """Say what the score in this column stands for."""
    if model.is_numeric:
        return f"{score:.6g}"
    if model.is_multi_label:
        return "yes" if score >= 0 else "no"
    return model.classes[column]


def _outputs_without_terms(
    model: TraitModel, features: FeaturesBySpec, rows: Indices, member_weights: Floats
) -> Floats:
    """Sum the weighted outputs of the members that read no terms, without their biases."""
    total = np.zeros(len(model.members[0].bias))
    for member, weight in zip(model.members, member_weights, strict=True):
        if not isinstance(member.spec, TermMemberSpec):
            [outputs] = member.score(features, rows).scores
            total += weight * (outputs - member.bias)
    return total


def _member_reasons(
    model: TraitModel, member_weights: Floats, posts: Posts, output_weights: Floats, top: int
) -> list[MemberReasons]:
    """List the strongest parts of each member that names its parts."""
    listed = []
    for title, parts in weighed_parts(model, posts, member_weights):
        weights = parts.outputs @ output_weights
        texts = list(map(WeightedText, parts.descriptions, weights.tolist()))
        parts_for = [texts[index] for index in largest(weights, top)]
        parts_against = [texts[index] for index in largest(-weights, top)]
        listed.append(MemberReasons(title, float(weights.sum()), parts_for, parts_against))
    return listed


def _scores_from_biases(model: TraitModel, member_scores: MemberScores) -> Floats:
    """Return the scores that the author would get if each member gave only its bias."""
    biases = [by_class(member.bias, len(model.classes)) for member in model.members]
    only_biases = member_scores._replace(scores=np.stack(biases, axis=1)[None])
    scores: Floats = model.decide(only_biases).scores[0]
    return scores


def _contributions_of_whole_posts(
    model: TraitModel, member_weights: Floats, posts: Posts, output_weights: Floats
) -> list[WeightedText]:
    """Return what each post adds through the members that read no terms."""
    contributions = []
    for member, weight in zip(model.members, member_weights, strict=True):
        for post, outputs in member.spec.scores_by_post(member, model.featurisers, posts):
            contributions.append(WeightedText(post, float(weight * outputs @ output_weights)))
    return contributions


def _trace_terms(
    posts: Posts,
    traced: TracedAuthor,
    model: TraitModel,
    blocks: Sequence[WeighedBlock],
    output_weights: Floats,
) -> tuple[dict[TermSpec, _UsedTerms], Floats]:
    """Return the terms that the author uses, and for each code what all codes before it add.

    The codes are those of `traced`. A member may read another form of the text, such as its
    outline. The codes of two forms are matched by their places in what the author wrote.
    """
    used_terms = {}
    running_total = np.zeros(len(traced.codes))
    for form in dict.fromkeys(block.terms.text for block in blocks):
        traced_form = traced if form == model.config.text else TracedAuthor(posts, form)
        steps = np.zeros(len(traced_form.codes) + 2)
        for spec, vocabulary in vocabularies_of([model]).items():
            blocks_of_spec = [block for block in blocks if block.terms == spec]
            if blocks_of_spec and spec.text == form:
                used_terms[spec] = _used_terms(
                    traced_form, vocabulary, blocks_of_spec, output_weights, steps[1:]
                )
        # Summing the steps once gives each code's contribution, and twice their running total.
        total_of_form = steps.cumsum(out=steps).cumsum(out=steps)
        if traced_form is traced:
            running_total += total_of_form[: len(traced.codes)]
        else:
            running_total += total_of_form[traced_form.codes_matching(traced)]
    return used_terms, running_total


def _used_terms(
    traced: TracedAuthor,
    vocabulary: Vocabulary,
    blocks: Sequence[WeighedBlock],
    output_weights: Floats,
    steps: Floats,
) -> _UsedTerms:
    """Find what each of one tokenizer's terms adds to the score, and spread that over the text.

    A term's contribution is spread evenly over its uses and their codes. That is added to `steps`
    as a step up where a use starts, and a step down where it ends.
    """
    tokenizer = blocks[0].terms.tokenizer
    n_terms = len(vocabulary.terms)
    term_of_token, token_starts = vocabulary.lookup.find(traced.tokens, tokenizer.window)
    chunks = [
        slice(first, first + _TOKENS_AT_ONCE)
        for first in range(0, len(token_starts), _TOKENS_AT_ONCE)
    ]

    counts = np.zeros(n_terms, int)
    starts = np.zeros(n_terms, np.intp)
    for chunk in chunks:
        counts += np.bincount(term_of_token[chunk], minlength=n_terms)
        starts[term_of_token[chunk]] = token_starts[chunk]

    used = np.flatnonzero(counts)
    columns = vocabulary.columns[used]
    contributions = np.zeros(n_terms)
    for _, weighting, block, [factor] in blocks:
        local_values = weighting.local(counts[used].astype(np.float32))
        coordinates = local_values.astype(np.float64) * block.weights[columns]
        score_per_unit = block.coefficients[columns] @ (factor * output_weights)
        contributions[used] += coordinates * score_per_unit

    for chunk in chunks:
        terms = term_of_token[chunk]
        begins, ends = traced.units(tokenizer, token_starts[chunk].astype(np.intp))
        per_code = contributions[terms] / counts[terms] / (ends - begins).sum(axis=1)
        heights = per_code.repeat(tokenizer.size)
        np.add.at(steps, begins.ravel(), heights)
        np.add.at(steps, ends.ravel(), -heights)
    return _UsedTerms(contributions[used], starts[used], traced)


def _listed_terms(
    used_terms: dict[TermSpec, _UsedTerms], top: int, sign: int
) -> list[WeightedText]:
    """Return the terms that add most to the score, or with a sign of -1 those that take most."""
    signed = {spec: sign * terms.contributions for spec, terms in used_terms.items()}
    listed = []
    for spec, index in strongest(signed, listing_order(signed), top):
        terms = used_terms[spec]
        text = terms.traced.term(spec.tokenizer, terms.starts[index])
        listed.append(WeightedText(text, float(terms.contributions[index])))
    return listed


def _telling_posts(
    traced: TracedAuthor, running_total: Floats, whole_posts: Sequence[WeightedText]
) -> list[Post]:
    """Return the posts that add most to the score, each cut into spans.

    A span is a word with the space after it, or one character of a script without spaces.

    Args:
        traced: The author's text.
        running_total: For each code, the contributions of all codes before it.
        whole_posts: Contributions that belong to whole posts. They are spread evenly over spans.
    """
    origins = traced.tokens.origins()
    breaks = np.flatnonzero(traced.codes == BREAK)
    texts = [traced.text[origins[a] + 1 : origins[b]].strip() for a, b in pairwise(breaks)]
    extras = _by_post(texts, whole_posts)
    weights = np.diff(running_total[breaks]) + extras

    starts_span = np.zeros(len(traced.codes), bool)
    starts_span[traced.words[0]] = True
    starts_span[traced.unspaced] = True
    starts_span[traced.codes == SPACE] = False

    by_weight = np.argsort(-weights, kind="stable").tolist()
    posts = []
    for index in [index for index in by_weight if texts[index]][:_N_POSTS]:
        first = int(breaks[index]) + 1
        end = int(breaks[index + 1])
        later_starts = first + np.flatnonzero(starts_span[first:end])[1:]
        cuts = [first, *later_starts.tolist(), end]
        extra_per_span = extras[index] / (len(cuts) - 1)
        spans = []
        for start, stop in pairwise(cuts):
            weight = running_total[stop] - running_total[start] + extra_per_span
            spans.append(WeightedText(traced.text[origins[start] : origins[stop]], float(weight)))
        posts.append(Post(texts[index], float(weights[index]), spans))
    return posts


def _by_post(texts: Sequence[str], contributions: Sequence[WeightedText]) -> Floats:
    """Add up contributions by the post that they belong to, which they may quote only in part."""
    indices_by_text: dict[str, list[int]] = {}
    for index, text in enumerate(texts):
        indices_by_text.setdefault(text, []).append(index)

    totals = np.zeros(len(texts))
    for contribution in contributions:
        matches = indices_by_text.get(contribution.text, [])
        if not matches:
            quoted = contribution.text
            matches = [index for index, text in enumerate(texts) if text.startswith(quoted)]
        totals[matches] += contribution.weight / max(len(matches), 1)
    return totals

"""What the explanations of a class and of an author have in common."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from microtc_cli.arrays import Floats, Indices
from microtc_cli.features.terms import TermSpec, Vocabulary
from microtc_cli.features.weighting import Weighting
from microtc_cli.model.combiners import Calibrator, WeightedMean
from microtc_cli.model.inference import TraitModel
from microtc_cli.model.label_combiners import LabelCalibrators
from microtc_cli.model.members import Block, FeaturesBySpec
from microtc_cli.model.scores import MemberScores, by_class
from microtc_cli.model.term_members import TermMemberSpec

# Words are easier to read than runs of characters, so they are listed first. That ends where they
# carry less than this share of the scores, as in scripts without spaces.
_MIN_SHARE_OF_WORDS = 0.1


class WeighedBlock(NamedTuple):
    """One block of a member that sums over terms, as it enters the model's score.

    Attributes:
        terms: The features that the block reads.
        weighting: How a count becomes a local value.
        block: The terms' weights and coefficients.
        factors: For each author, what the block's sum is multiplied by on its way to the score.
            The last axis is that of `weights_of_members`.
    """

    terms: TermSpec
    weighting: Weighting
    block: Block
    factors: Floats


def vocabularies_of(models: Iterable[TraitModel]) -> dict[TermSpec, Vocabulary]:
    """Return the featurisers of these models that count terms."""
    vocabularies = {}
    for model in models:
        for spec, featuriser in model.featurisers.items():
            if isinstance(spec, TermSpec) and isinstance(featuriser, Vocabulary):
                vocabularies[spec] = featuriser
    return vocabularies


def weights_of_members(model: TraitModel, member_scores: MemberScores) -> Floats:
    """Return what each member's outputs are multiplied by, shape (n_authors, n_members, n).

    The last axis broadcasts over the outputs. In a multi-label trait it has a weight for each
    label, and otherwise one weight for all outputs.
    """
    if isinstance(model.combiner, LabelCalibrators):
        return model.combiner.member_weights_by_label(member_scores).swapaxes(1, 2)
    assert isinstance(model.combiner, Calibrator | WeightedMean), "there is no other combiner"
    return model.combiner.member_weights(member_scores)[:, :, None]


def weighed_blocks(
    model: TraitModel, features: FeaturesBySpec, rows: Indices
) -> Iterator[WeighedBlock]:
    """Yield every block of terms, with its factors for these authors."""
    main_output = model.members[0].score(features, rows)
    member_weights = weights_of_members(model, model.stack_outputs([main_output], features, rows))
    for member, weight in zip(model.members, member_weights.swapaxes(0, 1), strict=True):
        spec = member.spec
        if not isinstance(spec, TermMemberSpec):
            continue
        factors = member.score(features, rows).factors
        for index, block in enumerate(member.blocks):
            terms = spec.feature_specs[index]
            yield WeighedBlock(terms, spec.weighting, block, factors[index][:, None] * weight)


def outputs_to_scores(model: TraitModel, outputs: Floats) -> Floats:
    """Turn a last axis of members' outputs into one of the model's scores.

    A calibrated model's scores are relative to their mean over the classes.
    """
    if model.is_multi_label:
        return outputs
    scores = by_class(outputs, len(model.classes))
    if model.calibrator:
        return np.asarray(scores - scores.mean(axis=-1, keepdims=True))
    return scores


def listing_order(contributions: Mapping[TermSpec, Floats]) -> list[list[TermSpec]]:
    """Sort tokenizers into tiers. A list of terms is filled from the first tier first."""
    sizes = {spec: float(abs(values).sum()) for spec, values in contributions.items()}
    words = [spec for spec in sizes if not spec.tokenizer.characters]
    characters = [spec for spec in sizes if spec.tokenizer.characters]
    if sum(sizes[spec] for spec in words) <= _MIN_SHARE_OF_WORDS * sum(sizes.values()):
        return [list(sizes)]
    return [words, characters]


def strongest(
    values: Mapping[TermSpec, Floats], tiers: Iterable[Sequence[TermSpec]], top: int
) -> list[tuple[TermSpec, int]]:
    """Return the tokenizer and index of up to `top` positive values, the largest first by tier."""
    chosen: list[tuple[TermSpec, int]] = []
    for tier in tiers:
        room = top - len(chosen)
        candidates = [(spec, index) for spec in tier for index in largest(values[spec], room)]
        candidates.sort(key=lambda candidate: -values[candidate[0]][candidate[1]])
        chosen += candidates[:room]
    return chosen


def largest(values: Floats, count: int) -> list[int]:
    """Return the indices of up to `count` positive values, the largest first."""
    if not count:
        return []
    threshold = np.partition(values, -count)[-count] if count < len(values) else 0
    indices = np.flatnonzero((values >= threshold) & (values > 0))
    by_size = np.argsort(-values[indices], kind="stable")
    return list(indices[by_size[:count]].tolist())

"""A trained classifier: members, and a head that weighs them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from microtc_cli.arrays import Floats, Indices
from microtc_cli.data import Posts
from microtc_cli.features.specs import Features, FeatureSpec, Featuriser, transform_in_batches
from microtc_cli.model.config import Config, Prior
from microtc_cli.model.head import Evidence, Head, Mix, joined, log_softmax
from microtc_cli.model.members import Member, Scored, by_class
from microtc_cli.model.profile import Profile, moments
from microtc_cli.processes import lazy
from microtc_cli.text.excerpts import excerpt, length, shuffled


class Decisions(NamedTuple):
    """By author and class."""

    scores: Floats  # the highest is the answer
    probabilities: Floats | None


def as_evidence(scored: Sequence[Scored], numeric: bool = False) -> Evidence:
    """From each member's scores, the lead's first."""
    precision = (
        np.float64 if numeric or len(scored) == 1 else np.float32
    )  # a number needs its digits
    return Evidence(
        by_class(np.array([one.scores for one in scored], precision)).transpose(1, 2, 0),
        scored[0].terms,
    )


def assumed_shares(head: Head, prior: Prior) -> Floats:
    return (
        head.shares if prior == Prior.TRAINING else np.full_like(head.shares, 1 / len(head.shares))
    )


def with_shares(logs: Floats, head: Head, shares: Prior | Floats) -> Decisions:
    """From a head's log-probabilities. A score is the log-probability less its mean over the classes."""
    shares = assumed_shares(head, shares) if isinstance(shares, Prior) else shares
    logs = log_softmax(logs + np.log(shares / head.shares))
    return Decisions(logs - logs.mean(1, keepdims=True), np.exp(logs))


def decide(evidence: Evidence, head: Head | Mix | None, shares: Prior | Floats) -> Decisions:
    """With nothing to combine the members, a score is the lead's own."""
    if not isinstance(head, Head):
        return Decisions(evidence.scores @ np.array(head.weights if head else [1.0]), None)
    return with_shares(head.log_probabilities(evidence), head, shares)


@dataclass(frozen=True, eq=False)
class Classifier:
    config: Config  # as it was trained: without any member that had to be left out
    classes: tuple[str, ...]
    featurisers: Mapping[FeatureSpec, Featuriser]
    members: Sequence[Member]  # the lead first
    combiner: Head | Mix | None
    integers: tuple[int, ...] = ()  # the classes again, if the API was given them as integers
    numeric: bool = False  # then the first score is the number
    length: int = 0  # in characters: that of the usual training author, if it is known
    profile: Profile | None = None

    @property
    def head(self) -> Head | None:
        return self.combiner if isinstance(self.combiner, Head) else None

    @lazy
    def _words(self) -> FeatureSpec:
        return self.config.words

    def terms(
        self, features: Mapping[FeatureSpec, Features], rows: Indices, lead: Scored | None = None
    ) -> Floats:
        """Of all rows of the features. They are negative for an author in another language."""
        terms = (lead or self.members[0].score(features, rows)).terms
        if self.profile:
            terms[self.profile.foreign(features[self._words], rows)] *= -1
        return terms

    def evidence(self, features: Mapping[FeatureSpec, Features], rows: Indices) -> Evidence:
        scored = [member.score(features, rows) for member in self.members]
        return Evidence(
            as_evidence(scored, self.numeric).scores, self.terms(features, rows, scored[0])
        )

    def decide(self, authors: Iterable[Posts]) -> Decisions:
        return decide(gather(authors, {"": self})[""], self.combiner, self.config.prior)


def gather(
    authors: Iterable[Posts],
    classifiers: Mapping[str, Classifier],
    words: dict[FeatureSpec, Floats] | None = None,
) -> dict[str, Evidence]:
    """For the classifiers of one language, with one look-up for all that can share it. It adds to `words`' moments."""
    featurisers = {
        source: own for one in classifiers.values() for source, own in one.featurisers.items()
    }
    found: dict[str, list[Evidence]] = {trait: [] for trait in classifiers}
    for rows, counts in transform_in_batches(authors, featurisers):
        for trait, one in classifiers.items():
            found[trait].append(one.evidence(counts, rows))
        for source, sums in (words or {}).items():
            sums += moments(counts[source], rows)
    return {
        trait: joined(
            found[trait]
            or [Evidence(np.empty((0, len(one.classes), len(one.members))), np.empty(0))]
        )
        for trait, one in classifiers.items()
    }


def as_in_training(
    authors: Sequence[Posts], classifiers: Mapping[str, Classifier], whole: Mapping[str, Evidence]
) -> dict[str, Evidence]:
    """The evidence for shares, in which authors with far more text than in training are cut down to that much.

    The head is too unsure of more text than it has seen, and an estimate of shares would magnify that.
    """
    found, lengths = dict(whole), [sum(map(len, posts)) for posts in authors]
    for size in {one.length for one in classifiers.values() if one.head and one.length}:
        if long := [
            row for row, most in enumerate(lengths) if most > 1.5 * size < length(authors[row])
        ]:
            own = {trait: one for trait, one in classifiers.items() if one.length == size}
            for trait, cut in gather(
                (excerpt(shuffled(authors[row]), size) for row in long), own
            ).items():
                found[trait] = Evidence(whole[trait].scores.copy(), whole[trait].terms.copy())
                found[trait].scores[long], found[trait].terms[long] = cut
    return found

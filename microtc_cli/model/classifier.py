"""A trained classifier: members, and a head that weighs them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from microtc_cli.data import Posts
from microtc_cli.features.vocabulary import Source, Vocabulary, look_up
from microtc_cli.features.weighting import Floats
from microtc_cli.model.config import Config, Prior
from microtc_cli.model.head import Evidence, Head, joined, log_softmax
from microtc_cli.model.members import Member, Scored, by_class
from microtc_cli.text.excerpts import excerpt, length, shuffled
from microtc_cli.text.tokens import Authors


class Decisions(NamedTuple):
    """By author and class."""

    scores: Floats  # the highest is the answer
    probabilities: Floats | None


def as_evidence(scored: Sequence[Scored]) -> Evidence:
    """From each member's scores, the lead's first."""
    precision = np.float64 if len(scored) == 1 else np.float32  # a number has one member, and needs its digits
    return Evidence(np.stack([by_class(one.scores) for one in scored], axis=2, dtype=precision), scored[0].terms)


def assumed_shares(head: Head, prior: Prior) -> Floats:
    return head.shares if prior == Prior.TRAINING else np.full_like(head.shares, 1 / len(head.shares))


def with_shares(logs: Floats, head: Head, shares: Prior | Floats) -> Decisions:
    """From a head's log-probabilities. A score is the log-probability less its mean over the classes."""
    shares = assumed_shares(head, shares) if isinstance(shares, Prior) else shares
    logs = log_softmax(logs + np.log(shares / head.shares))
    return Decisions(logs - logs.mean(1, keepdims=True), np.exp(logs))


def decide(evidence: Evidence, head: Head | None, shares: Prior | Floats) -> Decisions:
    """Without a head, a score is the lead's own."""
    if head is None:
        return Decisions(evidence.scores[..., 0].astype(np.float64), None)
    return with_shares(head.log_probabilities(evidence), head, shares)


@dataclass(frozen=True, eq=False)
class Classifier:
    config: Config  # as it was trained: without any member that had to be left out
    classes: tuple[str, ...]
    vocabularies: Mapping[Source, Vocabulary]
    members: Sequence[Member]  # the lead first
    head: Head | None
    integers: tuple[int, ...] = ()  # the classes again, if the API was given them as integers
    numeric: bool = False  # then the first score is the number
    length: int = 0  # in characters: that of the usual training author, if it is known

    def decide(self, authors: Authors) -> Decisions:
        return decide(gather(authors, {"": self})[""], self.head, self.config.prior)


def gather(authors: Authors, classifiers: Mapping[str, Classifier]) -> dict[str, Evidence]:
    """For the classifiers of one language. It normalises and looks up once for all that can share it."""
    vocabularies = {source: own for one in classifiers.values() for source, own in one.vocabularies.items()}
    found = {
        trait: [Evidence(np.empty((0, len(one.classes), len(one.members)), np.float32), np.empty(0))]
        for trait, one in classifiers.items()
    }
    for counts in look_up(authors, vocabularies):
        rows = np.arange(len(next(iter(counts.values()))))
        for trait, one in classifiers.items():
            found[trait].append(as_evidence([member.score(counts, rows) for member in one.members]))
    return {trait: joined(parts[1:] or parts) for trait, parts in found.items()}


def as_in_training(
    authors: Sequence[Posts], classifiers: Mapping[str, Classifier], whole: Mapping[str, Evidence]
) -> dict[str, Evidence]:
    """The evidence for shares, in which authors with far more text than in training are cut down to that much.

    The head is too unsure of more text than it has seen, and an estimate of shares would magnify that.
    """
    found, lengths = dict(whole), np.array(list(map(length, authors)), int)
    for size in {one.length for one in classifiers.values() if one.head and one.length}:
        if len(long := (lengths > 1.5 * size).nonzero()[0]):
            own = {trait: one for trait, one in classifiers.items() if one.length == size}
            for trait, cut in gather((excerpt(shuffled(authors[row]), size) for row in long.tolist()), own).items():
                found[trait] = Evidence(whole[trait].scores.copy(), whole[trait].terms.copy())
                found[trait].scores[long], found[trait].terms[long] = cut
    return found

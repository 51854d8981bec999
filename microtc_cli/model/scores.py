"""The two tables of scores: what the members say of some authors, and what the model concludes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Floats, Indices, Mask
from microtc_cli.model.members import MemberOutput


class MemberScores(NamedTuple):
    """Every member's scores for some authors.

    Attributes:
        scores: Shape (n_authors, n_classes, n_members). A number has one column in place of
            the classes.
        known_terms: How many of each author's terms the main SVM knows. This measures how much
            text the scores rest on.
        foreign: Which authors use hardly any of the words that are common in the training text.
    """

    scores: NDArray[np.floating]
    known_terms: Floats
    foreign: Mask

    @classmethod
    def empty(cls, n_classes: int, n_members: int) -> "MemberScores":
        """Return the scores of no authors."""
        scores = np.empty((0, max(n_classes, 1), n_members), np.float32)
        return cls(scores, np.empty(0), np.empty(0, bool))

    @classmethod
    def stack(cls, outputs: Sequence[MemberOutput], n_classes: int) -> "MemberScores":
        """Put the members' outputs side by side. The first must be the main SVM's."""
        # A committee's scores are many, and only feed the calibrator. Other scores are the answer.
        feeds_calibrator = n_classes > 0 and len(outputs) > 1
        precision = np.float32 if feeds_calibrator else np.float64
        by_member: NDArray[np.floating] = np.array([output.scores for output in outputs], precision)
        scores = by_class(by_member, n_classes).transpose(1, 2, 0)
        return cls(scores, outputs[0].known_terms, np.zeros(len(scores), bool))

    @classmethod
    def concatenate(cls, parts: Sequence["MemberScores"]) -> "MemberScores":
        """Join the scores of several sets of authors."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.known_terms for part in parts]),
            np.concatenate([part.foreign for part in parts]),
        )

    @property
    def n_authors(self) -> int:
        """How many authors were scored."""
        return len(self.known_terms)

    def subset(self, chosen: Mask | Indices) -> "MemberScores":
        """Return a copy with some of the authors."""
        return MemberScores(self.scores[chosen], self.known_terms[chosen], self.foreign[chosen])


class ClassScores(NamedTuple):
    """A model's conclusion about some authors.

    Attributes:
        scores: Shape (n_authors, n_classes), where the highest is the answer. For a number, the
            one column is the answer. With a calibrator, a score is a log-probability less its
            mean over the classes. For a multi-label trait, the answer is every label whose score
            is at least 0.
        probabilities: The same shape, or None without a calibrator.
    """

    scores: Floats
    probabilities: Floats | None

    @property
    def mean_confidence(self) -> float:
        """The mean probability of the answers. The model must have probabilities."""
        return float(np.asarray(self.probabilities).max(axis=1).mean())

    @classmethod
    def gather(cls, parts: Sequence["ClassScores"], authors: Sequence[Indices]) -> "ClassScores":
        """Join the scores of disjoint sets of authors, in ascending order of their indices."""
        order = np.concatenate(authors).argsort()
        scores = np.concatenate([part.scores for part in parts])[order]
        probabilities = [part.probabilities for part in parts if part.probabilities is not None]
        return cls(scores, np.concatenate(probabilities)[order] if probabilities else None)


def by_class(outputs: NDArray[np.floating], n_classes: int) -> Floats:
    """Turn a last axis of outputs into one of classes.

    They differ only where two classes share one output. The second's score is then its negative.
    """
    if n_classes == 2 and outputs.shape[-1] == 1:
        return np.concatenate([outputs, -outputs], axis=-1)
    return np.asarray(outputs)


def from_logits(logits: Floats) -> ClassScores:
    """Return the scores and probabilities that logits of shape (n_authors, n_classes) give."""
    log_probabilities = log_softmax(logits)
    scores = log_probabilities - log_probabilities.mean(axis=1, keepdims=True)
    return ClassScores(scores, np.exp(log_probabilities))


def log_softmax(logits: Floats) -> Floats:
    """Turn logits into log-probabilities along the last axis.

    scipy has this function too, but importing it would slow every `predict`.
    """
    shifted = logits - logits.max(axis=-1, keepdims=True)
    log_total: Floats = np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return np.asarray(shifted - log_total)

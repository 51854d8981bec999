"""What one classifier makes of a whole run: its answers under a prior, and its classes' shares."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Floats
from microtc_cli.errors import UsageError, abridged, log, warn
from microtc_cli.model.classifier import Classifier, Decisions, assumed_shares, decide, with_shares
from microtc_cli.model.config import Prior
from microtc_cli.model.head import Evidence, Head, joined, log_softmax
from microtc_cli.model.shares import (
    differ_clearly,
    estimate_shares,
    fewest_authors,
    matched,
    share_intervals,
)

ESTIMATE = "estimate"  # a prior that only a run can have
SAMPLED_AUTHORS = 20_000
_SHIFTED_TRUST = 0.5  # what is left of the scores in another genre

Asked = str | Mapping[str, float] | None  # a prior: by name, or as classes with their shares


def asked_shares(head: Head, classes: Sequence[str], own: Prior, asked: Asked) -> Floats:
    """Classes without a stated share have the rest, in the proportions of the model's `own` prior."""
    if isinstance(asked, str):
        return assumed_shares(head, Prior(asked))
    usual = assumed_shares(head, own)
    shares = np.array([(asked or {}).get(name.casefold(), np.nan) for name in classes])
    if (unnamed := np.isnan(shares)).any() and (named := np.nansum(shares)) >= 1:
        raise UsageError(
            f"The shares of --prior add up to {named:g}, and leave none for {classes[unnamed.argmax()]!r}."
        )
    shares[unnamed] = usual[unnamed] * (1 - np.nansum(shares)) / (usual[unnamed].sum() or 1)
    return np.asarray(shares / shares.sum()).clip(1e-9)


def assumption(title: str, classes: Sequence[str], shares: Floats) -> str:
    stated = abridged(
        (f"{name} {share:.0%}" for name, share in zip(classes, shares, strict=True)), 20
    )
    return f"{title}: adapting assumes that the new authors are {stated}. If they are not, state that with --prior."


def _evened(scores: Floats, evidence: Evidence) -> Floats:
    """Halfway to equal weights for the members, since the head learned whom to trust in another genre."""
    members = evidence.scores - evidence.scores.mean(1, keepdims=True)
    members = (members - members.mean(0)) * (evidence.terms >= 1)[:, None, None]
    even = (members / np.maximum(members.std((0, 1)), 1e-9)).sum(2)
    return np.asarray((scores + even * (scores - scores.mean(0)).std() / (even.std() or 1)) / 2)


class Run:
    """It keeps no tables of terms, and unless it is to adapt, the members' scores only for a sample of the authors."""

    def __init__(self, title: str, classifier: Classifier, adapt: bool) -> None:
        self._title, self._adapt, self.shifted = title, adapt, False
        self.classes, self.numeric, self.head = (
            classifier.classes,
            classifier.numeric,
            classifier.head,
        )
        self.profile, self.words = classifier.profile, classifier.config.words
        self._combiner, self._prior = classifier.combiner, classifier.config.prior
        self._whole, self._scores = list[Evidence](), list[Floats]()
        self._sample = Evidence(
            np.empty((0, len(self.classes), len(classifier.members)), np.float32), np.empty(0)
        )

    def add(self, whole: Evidence, sampled: Evidence, kept: NDArray[np.intp]) -> None:
        """`kept` are the places, in the sample so far and then in `sampled`, of those who stay in it."""
        logs = (
            self.head.log_probabilities(whole)
            if self.head
            else decide(whole, self._combiner, self._prior).scores
        )
        self._scores.append(logs)
        self._whole += [whole] * self._adapt
        self._sample = joined([self._sample, sampled]).of(kept)

    def _estimate(self, head: Head) -> Floats:
        if (authors := len(self._sample.terms)) < (needed := fewest_authors(len(self.classes))):
            warn(
                f"{self._title}: {authors} author(s) are too few for an estimate of the shares, which needs {needed}."
            )
        return estimate_shares(head, self._sample)

    def shares(self, head: Head) -> list[tuple[float, float | None, float | None]]:
        """Each class's, with its interval. In another genre no interval would hold."""
        shares = self._estimate(head)
        ends = (
            [[None] * len(shares)] * 2
            if self.shifted
            else share_intervals(head, self._sample, shares).T.tolist()
        )
        return list(zip(shares.tolist(), *ends, strict=True))

    def _assumed(self, head: Head, asked: Asked) -> Floats:
        if asked == ESTIMATE and not self.shifted:
            return self._estimate(head)
        assumed = asked_shares(
            head, self.classes, self._prior, None if asked == ESTIMATE else asked
        )
        if asked is not None or self._adapt or self.shifted:
            return assumed
        if differ_clearly(
            head, self._sample, assumed, shares := estimate_shares(head, self._sample)
        ):
            most = int((shares - assumed).argmax())
            warn(
                f"{self._title}: about {shares[most]:.0%} of these authors look {self.classes[most]!r}, but answers "
                f"assume {assumed[most]:.0%}. Within one genre, --prior=estimate allows for that."
            )
        return assumed

    def decide(self, asked: Asked) -> Decisions:
        logs, self._scores = np.concatenate(self._scores), []
        if not (head := self.head):
            return Decisions(logs, None)
        shares = self._assumed(head, asked)
        logs = (_SHIFTED_TRUST if self.shifted else 1) * with_shares(logs, head, shares).scores
        if self._adapt and len(logs) < (needed := max(20, 3 * len(shares))):
            warn(
                f"{self._title}: {len(logs)} author(s) are too few to adapt to, which needs {needed}."
            )
        elif self._adapt:
            log.info(assumption(self._title, self.classes, shares))
            gaps = (np.exp(log_softmax(logs)).mean(0) - shares) / np.sqrt(
                shares * (1 - shares) / len(logs) + 1e-12
            )
            if self.shifted or abs(gaps).max() > 2:  # else it fits as well as a random sample would
                logs = matched(
                    log_softmax(_evened(logs, joined(self._whole)) if self.shifted else logs),
                    shares,
                )
        return with_shares(logs, head, head.shares)

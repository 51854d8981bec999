"""What one classifier makes of a whole run: its answers under a prior, and its classes' shares."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from microtc_cli.errors import UsageError, warn
from microtc_cli.features.weighting import Floats
from microtc_cli.model.classifier import Classifier, Decisions, assumed_shares, decide, with_shares
from microtc_cli.model.config import Prior
from microtc_cli.model.head import Evidence, Head, joined
from microtc_cli.model.shares import differ_clearly, estimate_shares, fewest_authors, share_intervals

ESTIMATE = "estimate"  # a prior that only a run can have
SAMPLED_AUTHORS = 20_000

Asked = str | Mapping[str, float] | None  # a prior: by name, or as classes with their shares


def stated_shares(stated: Mapping[str, float], classes: tuple[str, ...], others: Floats) -> Floats | None:
    """Classes that are not named share the rest as they do in `others`. None if no class is named."""
    shares = np.array([stated.get(name.casefold(), np.nan) for name in classes])
    if (unnamed := np.isnan(shares)).all():
        return None
    if unnamed.any() and (named := np.nansum(shares)) >= 1:
        raise UsageError(
            f"The shares of --prior add up to {named:g}, and leave none for {classes[unnamed.argmax()]!r}."
        )
    shares[unnamed] = others[unnamed] * (1 - np.nansum(shares)) / (others[unnamed].sum() or 1)
    return np.asarray(shares / shares.sum()).clip(1e-9)


class Run:
    """It keeps no tables of terms, and the members' scores only for a sample of the authors."""

    def __init__(self, title: str, classifier: Classifier) -> None:
        self._title, self.classes, self.head, self._prior = (
            title,
            classifier.classes,
            classifier.head,
            classifier.config.prior,
        )
        self.numeric, self._scores = classifier.numeric, list[Floats]()
        self._sample = Evidence(np.empty((0, len(self.classes), len(classifier.members)), np.float32), np.empty(0))

    def add(self, whole: Evidence, sampled: Evidence, kept: NDArray[np.intp]) -> None:
        """`kept` are the places, in the sample so far and then in `sampled`, of those who stay in it."""
        self._scores.append(
            self.head.log_probabilities(whole) if self.head else decide(whole, None, self._prior).scores
        )
        self._sample = joined([self._sample, sampled]).of(kept)

    def _estimate(self, head: Head) -> Floats:
        if (authors := len(self._sample.terms)) < (needed := fewest_authors(len(self.classes))):
            warn(f"{self._title}: {authors} author(s) are too few for an estimate of the shares, which needs {needed}.")
        return estimate_shares(head, self._sample)

    def shares(self, head: Head) -> list[tuple[float, float | None, float | None]]:
        """Each class's, with its interval."""
        shares = self._estimate(head)
        return list(zip(shares.tolist(), *share_intervals(head, self._sample, shares).T.tolist(), strict=True))

    def _assumed(self, head: Head, asked: Asked) -> Floats:
        if isinstance(asked, str):
            return self._estimate(head) if asked == ESTIMATE else assumed_shares(head, Prior(asked))
        assumed = assumed_shares(head, self._prior)
        if (stated := stated_shares(asked or {}, self.classes, assumed)) is not None:
            return stated
        if differ_clearly(head, self._sample, assumed, shares := estimate_shares(head, self._sample)):
            most = int((shares - assumed).argmax())
            warn(
                f"{self._title}: about {shares[most]:.0%} of these authors look {self.classes[most]!r}, but answers "
                f"assume {assumed[most]:.0%}. Within one genre, --prior=estimate allows for that."
            )
        return assumed

    def decide(self, asked: Asked) -> Decisions:
        scores, self._scores = np.concatenate(self._scores), []
        return with_shares(scores, self.head, self._assumed(self.head, asked)) if self.head else Decisions(scores, None)

"""The classes' shares among many authors, from calibrated probabilities."""

import numpy as np

from microtc_cli.features.weighting import Floats
from microtc_cli.model.head import Evidence, Head

_CLEAR_DIFFERENCE = 0.1
_DRAWS = 300


def fewest_authors(classes: int) -> int:
    """For an estimate that is worth having."""
    return max(50, 10 * classes)


def _maximise(likelihoods: Floats, weights: Floats, imagined: Floats, shares: Floats, tolerance: float) -> Floats:
    for _ in range(2000):
        previous = shares
        shares = (shares * ((weights / (likelihoods @ shares)) @ likelihoods) + imagined) / (
            weights.sum() + imagined.sum()
        )
        if abs(shares - previous).max() < tolerance:
            break
    return shares


def estimate_shares(head: Head, evidence: Evidence) -> Floats:
    """By expectation-maximisation (Saerens, Latinne and Decaestecker, 2002).

    One imagined author, spread as in training, keeps every share above 0.
    """
    likelihoods = np.exp(head.log_probabilities(evidence)) / head.shares
    return _maximise(likelihoods, np.ones(len(likelihoods)), head.shares, head.shares, 1e-6)


def share_intervals(head: Head, evidence: Evidence, shares: Floats) -> Floats:
    """Each class's low and high end, at 95%. Every draw weighs the authors anew, and has another head."""
    generator, draws = np.random.default_rng(0), []
    evidence = evidence.of(np.lexsort([*evidence.scores[:, 0].T, evidence.terms]))  # whatever the authors' order
    for _ in range(_DRAWS):
        likelihoods = np.exp(head.redrawn(generator).log_probabilities(evidence)) / head.shares
        weights, imagined = generator.exponential(size=len(likelihoods)), generator.gamma(head.shares) + 1e-9
        draws.append(_maximise(likelihoods, weights, imagined, shares, 2e-5))
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    return np.stack([np.minimum(low, shares), np.maximum(high, shares)], axis=1)


def differ_clearly(probabilities: Floats, assumed: Floats, shares: Floats) -> bool:
    """By ten points in some class, and by more than chance would give one time in a thousand or so."""
    freedom, gain = len(assumed) - 1, 2 * np.log(probabilities @ (shares / assumed)).sum()
    return bool(abs(shares - assumed).max() >= _CLEAR_DIFFERENCE and gain > freedom + 6 + 4 * np.sqrt(2 * freedom))

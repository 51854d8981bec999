"""The classes' shares among many authors, from calibrated probabilities."""

import numpy as np

from microtc_cli.arrays import Floats
from microtc_cli.model.head import Evidence, Head, log_softmax

_CLEAR_DIFFERENCE = 0.1
_DRAWS, _MOST_AUTHORS = 300, 4000


def fewest_authors(classes: int) -> int:
    """For an estimate that is worth having."""
    return max(50, 10 * classes)


def _likelihoods(head: Head, evidence: Evidence) -> Floats:
    return np.exp(head.log_probabilities(evidence)) / head.shares


def best_mixture(
    likelihoods: Floats, weights: Floats, imagined: Floats, shares: Floats, tolerance: float
) -> Floats:
    for _ in range(2000):
        previous, expected = shares, shares * ((weights / (likelihoods @ shares)) @ likelihoods)
        shares = (expected + imagined) / (weights.sum() + imagined.sum())
        if abs(shares - previous).max() < tolerance:
            break
    return shares


def estimate_shares(head: Head, evidence: Evidence) -> Floats:
    """By expectation-maximisation (Saerens, Latinne and Decaestecker, 2002).

    One imagined author, spread as in training, keeps every share above 0.
    """
    likelihoods = _likelihoods(head, evidence)
    return best_mixture(likelihoods, np.ones(len(likelihoods)), head.shares, head.shares, 1e-6)


def share_intervals(head: Head, evidence: Evidence, shares: Floats, level: float = 0.95) -> Floats:
    """Each class's low and high end. Every draw weighs the authors anew, and has another head.

    Of very many authors a part stands for all, with weights that vary as little as those of the authors behind each.
    """
    generator, draws, total = np.random.default_rng(0), [], len(evidence.terms)
    order = np.lexsort([*evidence.scores[:, 0].T, evidence.terms])  # whatever the authors' order
    evidence = evidence.of(order[generator.permutation(total)[:_MOST_AUTHORS]])
    for _ in range(_DRAWS):
        likelihoods = _likelihoods(head.redrawn(generator), evidence)
        weights = generator.gamma(total / len(likelihoods), size=len(likelihoods))
        draws.append(
            best_mixture(likelihoods, weights, generator.gamma(head.shares) + 1e-9, shares, 2e-5)
        )
    offset = shares - estimate_shares(head, evidence)
    low, high = np.quantile(draws + offset, [(1 - level) / 2, (1 + level) / 2], axis=0).clip(0, 1)
    return np.stack([np.minimum(low, shares), np.maximum(high, shares)], axis=1)


def differ_clearly(head: Head, evidence: Evidence, assumed: Floats, shares: Floats) -> bool:
    """By ten points in some class, and by more than the luck of these authors and of the head's would give."""
    likelihoods = _likelihoods(head, evidence)
    far = abs(shares - assumed) >= _CLEAR_DIFFERENCE
    freedom, gain = (
        len(assumed) - 1,
        2 * np.log(likelihoods @ shares / (likelihoods @ assumed)).sum(),
    )
    if not far.any() or gain <= freedom + 6 + 4 * np.sqrt(2 * freedom):  # which is quick to tell
        return False
    low, high = share_intervals(head, evidence, shares, 0.995).T
    return bool((far & ((assumed < low) | (assumed > high))).any())


def matched(logs: Floats, shares: Floats) -> Floats:
    """Log-probabilities with each class's bias moved until the authors' mean probabilities are these shares."""
    odds, factors = np.exp(np.maximum(logs, -60)), np.ones_like(shares)
    for _ in range(1000):
        means = factors * ((1 / (odds @ factors)) @ odds) / len(odds)
        if abs(means - shares).max() < 1e-5:
            break
        factors *= shares / means
    return log_softmax(logs + np.log(factors))

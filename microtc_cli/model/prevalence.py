"""Estimating the classes' shares among unlabelled authors, from calibrated probabilities."""

import numpy as np

from microtc_cli.arrays import Floats
from microtc_cli.model.combiners import Calibrator
from microtc_cli.model.scores import MemberScores, log_softmax

_MAX_EM_STEPS = 2000
_MAX_MATCHING_STEPS = 1000
_BOOTSTRAP_DRAWS = 300
_MAX_BOOTSTRAP_AUTHORS = 4000


def min_authors_for_shares(n_classes: int) -> int:
    """Return how many authors a share estimate needs, to be worth having."""
    return max(50, 10 * n_classes)


def _likelihoods(calibrator: Calibrator, members: MemberScores) -> Floats:
    """Return each author's likelihood under each class, up to a factor for the author."""
    return np.exp(calibrator.combine(members)) / calibrator.shares


def fit_mixture(
    likelihoods: Floats, weights: Floats, pseudo_counts: Floats, start: Floats, tolerance: float
) -> Floats:
    """Find the shares of a mixture's components by expectation-maximisation.

    Args:
        likelihoods: Of each observation under each component, shape (n, n_components).
        weights: How much each observation counts.
        pseudo_counts: Imagined observations of each component, which keep its share above 0.
        start: The shares to start from.
        tolerance: The steps end when no share moves this far.
    """
    shares = start
    total = weights.sum() + pseudo_counts.sum()
    for _ in range(_MAX_EM_STEPS):
        previous = shares
        expected_counts = shares * ((weights / (likelihoods @ shares)) @ likelihoods)
        shares = (expected_counts + pseudo_counts) / total
        if abs(shares - previous).max() < tolerance:
            break
    return shares


def estimate_prevalence(calibrator: Calibrator, members: MemberScores) -> Floats:
    """Estimate each class's share, by the method of Saerens, Latinne and Decaestecker (2002)."""
    likelihoods = _likelihoods(calibrator, members)
    weights = np.ones(len(likelihoods))
    one_imagined_author = calibrator.shares
    return fit_mixture(likelihoods, weights, one_imagined_author, calibrator.shares, 1e-6)


def prevalence_intervals(calibrator: Calibrator, members: MemberScores, shares: Floats) -> Floats:
    """Return each class's 95% interval, shape (n_classes, 2), by the Bayesian bootstrap.

    Every draw weighs the authors anew, and also draws another calibrator. Of very many authors, a
    sample stands for all. Each of its weights then varies as little as the sum of those that it
    stands for.
    """
    generator = np.random.default_rng(0)
    # Sorting keeps the interval from depending on the order of the authors.
    order = np.lexsort([*members.scores[:, 0].T, members.known_terms])
    chosen = generator.permutation(members.n_authors)[:_MAX_BOOTSTRAP_AUTHORS]
    sample = members.subset(order[chosen])

    draws = []
    for _ in range(_BOOTSTRAP_DRAWS):
        likelihoods = _likelihoods(calibrator.redrawn(generator), sample)
        weights = generator.gamma(members.n_authors / sample.n_authors, size=sample.n_authors)
        pseudo_counts = generator.gamma(calibrator.shares) + 1e-9
        draws.append(fit_mixture(likelihoods, weights, pseudo_counts, shares, 2e-5))

    sample_offset = shares - estimate_prevalence(calibrator, sample)
    low, high = np.quantile(draws + sample_offset, [0.025, 0.975], axis=0).clip(0, 1)
    return np.stack([np.minimum(low, shares), np.maximum(high, shares)], axis=1)


def match_marginals(log_probabilities: Floats, shares: Floats) -> Floats:
    """Move each class's bias until the authors' mean probabilities equal these shares.

    This is iterative proportional fitting. It takes and returns log-probabilities.
    """
    odds = np.exp(np.maximum(log_probabilities, -60))
    factors = np.ones_like(shares)
    for _ in range(_MAX_MATCHING_STEPS):
        mean_probabilities = factors * ((1 / (odds @ factors)) @ odds) / len(odds)
        if abs(mean_probabilities - shares).max() < 1e-5:
            break
        factors *= shares / mean_probabilities
    return log_softmax(log_probabilities + np.log(factors))

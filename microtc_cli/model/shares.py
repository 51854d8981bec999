"""The classes' shares among many authors, from calibrated probabilities."""

import numpy as np

from microtc_cli.features.weighting import Floats

_CLEAR_DIFFERENCE = 0.1


def estimate_shares(probabilities: Floats, assumed: Floats) -> Floats:
    """By expectation-maximisation (Saerens, Latinne and Decaestecker, 2002), from probabilities under `assumed`.

    One imagined author, spread as assumed, keeps every share above 0.
    """
    likelihoods, shares = probabilities / assumed, assumed
    for _ in range(2000):
        previous = shares
        shares = (shares * ((1 / (likelihoods @ shares)) @ likelihoods) + assumed) / (len(likelihoods) + 1)
        if abs(shares - previous).max() < 1e-6:
            break
    return shares


def differ_clearly(probabilities: Floats, assumed: Floats, shares: Floats) -> bool:
    """By ten points in some class, and by more than chance would give one time in a thousand or so."""
    freedom, gain = len(assumed) - 1, 2 * np.log(probabilities @ (shares / assumed)).sum()
    return bool(abs(shares - assumed).max() >= _CLEAR_DIFFERENCE and gain > freedom + 6 + 4 * np.sqrt(2 * freedom))

"""The head: a softmax over the members' scores, fitted on out-of-fold scores, that knows how much text an author has.

It has one weight for each member and one bias for each class at each of a few amounts of text, and interpolates
between them. With no text the weights are 0, and the biases give the training shares.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli.features.weighting import Floats, Indices, Values

_KNOT_STEP = math.log(4)
_SVM_PULL, _OTHER_PULL = 1.5, 10.0  # for every nine members: of SVMs' weights to their mean, and of others' to 0
_WEIGHT_RIDGE, _BIAS_RIDGE = 0.01, 1.0
_UNFITTED_WEIGHT = 2.0


class Evidence(NamedTuple):
    scores: Values  # by author, class and member
    terms: Floats  # by author: how many of their terms the lead knows

    def of(self, chosen: NDArray[np.bool_] | Indices) -> "Evidence":
        return Evidence(self.scores[chosen], self.terms[chosen])


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(-1, keepdims=True)))


def _nearness(knots: Floats, terms: Floats) -> Floats:
    """By author and knot: its part in the author's weights."""
    return np.stack([np.interp(np.log1p(terms), knots, own) for own in np.eye(len(knots))], axis=1)


@dataclass(frozen=True, eq=False)
class Head:
    shares: Floats  # of the classes in training
    knots: Floats  # ln(1 + terms), ascending from 0
    parameters: Floats  # by knot: each member's weight, then each class's bias
    spreads: Floats  # by knot: a root of the parameters' covariance

    @classmethod
    def unfitted(cls, shares: Floats) -> Self:
        """For a lead alone: it keeps the lead's answers, and its probabilities are a guess."""
        at_zero, otherwise = [0, *np.log(shares)], [_UNFITTED_WEIGHT, *np.zeros(len(shares))]
        return cls(
            shares, np.array([0, math.log(2)]), np.array([at_zero, otherwise]), np.zeros((2, *[len(at_zero)] * 2))
        )

    def at(self, terms: Floats) -> tuple[Floats, Floats]:
        """Each author's weights and biases."""
        own = np.einsum("nk,kp->np", _nearness(self.knots, terms), self.parameters)
        return own[:, : -len(self.shares)], own[:, -len(self.shares) :]

    def redrawn(self, generator: np.random.Generator) -> Self:
        """A head that other training authors might as well have given."""
        return replace(
            self, parameters=self.parameters + self.spreads @ generator.standard_normal(self.spreads.shape[2])
        )

    def log_probabilities(self, evidence: Evidence) -> Floats:
        weights, biases = self.at(evidence.terms)
        return log_softmax(np.einsum("ncm,nm->nc", evidence.scores, weights) + biases)


def penalty(svms: Sequence[bool], classes: int) -> Floats:
    """Its quadratic form, over the weights and the biases. `svms` tells which members are SVMs."""
    is_svm, strength = np.array([*svms, *[False] * classes]), max(len(svms) / 9, 1)
    pulls = [_WEIGHT_RIDGE + strength * (_SVM_PULL if own else _OTHER_PULL) for own in svms]
    form: Floats = np.diag(pulls + [_BIAS_RIDGE] * classes)
    form -= strength * _SVM_PULL * np.outer(is_svm, is_svm) / sum(svms)
    return form


def _minimise(z: Floats, labels: Indices, mass: Floats, offsets: Floats, form: Floats) -> tuple[Floats, Floats]:
    """The penalised log-loss, by Newton's method. Gives the parameters, and the curvature there."""
    authors, classes, members = z.shape
    rows, flat = np.arange(authors), z.reshape(-1, members)

    def evaluate(theta: Floats) -> tuple[float, Floats]:
        logs = log_softmax((flat @ theta[:members]).reshape(authors, classes) + theta[members:] + offsets)
        return float(theta @ form @ theta - mass @ logs[rows, labels]), np.exp(logs)

    theta = np.zeros(members + classes)
    loss, p = evaluate(theta)
    for _ in range(50):
        weighted, expected = p * mass[:, None], np.einsum("nc,ncm->nm", p, z)
        gradient = np.concatenate(
            [mass @ (expected - z[rows, labels]), weighted.sum(0) - np.bincount(labels, mass, classes)]
        )
        by_members = (flat * weighted.reshape(-1, 1)).T @ flat - (expected * mass[:, None]).T @ expected
        mixed = np.einsum("nc,ncm->mc", weighted, z) - expected.T @ weighted
        curvature = 2 * form + np.block([[by_members, mixed], [mixed.T, np.diag(weighted.sum(0)) - p.T @ weighted]])
        step = np.linalg.solve(curvature, gradient + 2 * form @ theta)
        if step @ curvature @ step < 1e-10:
            break
        while (tried := evaluate(theta - step))[0] > loss + 1e-9 * abs(loss):
            step /= 2
        theta, (loss, p) = theta - step, tried
    return theta, curvature


def fit_knot(
    scores: Values, labels: Indices, mass: Floats, shares: Floats, svms: Sequence[bool]
) -> tuple[Floats, Floats]:
    """The parameters, and a root of their covariance by Laplace's approximation.

    While fitting, members count in units of their standard deviation, so that one penalty suits them all.
    """
    z = scores - scores.mean(1, keepdims=True, dtype=np.float64)
    means = np.einsum("n,ncm->cm", mass / mass.sum(), z)
    z -= means
    deviations = np.sqrt(np.einsum("n,ncm,ncm->m", mass / mass.sum(), z, z) / len(shares))
    units = np.where(deviations > 1e-7, 1 / np.maximum(deviations, 1e-7), 0)
    z *= units
    theta, curvature = _minimise(z, labels, mass, np.log(shares), penalty(svms, len(shares)))
    to_raw = np.block([[np.diag(units), np.zeros(means.T.shape)], [-means * units, np.eye(len(shares))]])
    spread = to_raw @ np.linalg.inv(np.linalg.cholesky(curvature)).T
    return to_raw @ theta + np.concatenate([np.zeros_like(units), np.log(shares)]), spread


def _place_knots(terms: Floats, whole: NDArray[np.bool_]) -> Floats:
    """One at the usual author's amount, and others at even steps from it, wherever enough cases lie."""
    amounts = np.log1p(terms[terms > 0])
    usual = np.median(np.log1p(terms[whole & (terms > 0)]))
    steps, sizes = np.unique(np.rint((amounts - usual) / _KNOT_STEP), return_counts=True)
    knots = usual + _KNOT_STEP * steps[(sizes >= min(0.3 * whole.sum(), 150)) | (steps == 0)]
    return np.unique([0, usual, *knots[knots > 0.5]])


def _masses(knots: Floats, terms: Floats, whole: NDArray[np.bool_]) -> Floats:
    """By knot: how much each case counts for it.

    Excerpts steady the knots from the usual amount upwards, but make them too unsure. So the more authors there are,
    the nearer to such a knot an excerpt has to be.
    """
    amounts, masses = np.log1p(terms), _nearness(knots, terms).T
    reach = _KNOT_STEP * np.clip(math.sqrt(500 / whole.sum()), 0.6, 2)
    upper = knots >= np.median(amounts[whole & (terms > 0)])
    masses[upper] = np.maximum(masses[upper] * whole, 1 - abs(amounts - knots[upper, None]) / reach)
    return np.asarray(masses * (terms > 0))


def fit_head(
    evidence: Evidence, labels: Indices, whole: NDArray[np.bool_], shares: Floats, svms: Sequence[bool]
) -> Head:
    """From out-of-fold scores, of `whole` authors and of excerpts."""
    without_text = np.concatenate([np.zeros(evidence.scores.shape[2]), np.log(shares)])
    knots, fitted = np.zeros(1), [(without_text, np.zeros((len(without_text),) * 2))]
    if evidence.terms[whole].any():
        knots = _place_knots(evidence.terms, whole)
        for mass in _masses(knots[1:], evidence.terms, whole):
            fitted.append(fit_knot(evidence.scores[mass > 0], labels[mass > 0], mass[mass > 0], shares, svms))
    return Head(shares, knots, *map(np.array, zip(*fitted, strict=True)))

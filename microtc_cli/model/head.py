"""The head: a softmax over the members' scores, fitted on out-of-fold scores, that knows how much text an author has.

It has one weight for each member and one bias for each class at each of a few amounts of text, the knots, and
interpolates between them. With no text the weights are 0, and the biases give the training shares.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Floats, Indices
from microtc_cli.processes import late_import

_LEAST_LENGTH = 0.15
_LENGTH_PENALTY, _TURN_PENALTY, _BIAS_PENALTY = 0.5, 60.0, 1.0
_MOST_CELLS = 200_000  # authors times classes: more would change nothing but the time
_SHORT_AUTHORS = 0.05  # the share of whole authors who lie below their own knot
_FOREIGN_DOUBT = 0.99  # how far an author in another language is moved towards the training shares
_UNFITTED_WEIGHTS = 2.0, 10.0  # of the lead, and of an encoder


class Evidence(NamedTuple):
    scores: NDArray[np.floating]  # by author, class and member
    terms: Floats  # by author: how many of their terms the lead knows. Negative in another language

    def of(self, chosen: NDArray[np.bool_] | Indices) -> "Evidence":
        return Evidence(self.scores[chosen], self.terms[chosen])


def joined(parts: Sequence[Evidence]) -> Evidence:
    return parts[0] if len(parts) == 1 else Evidence(*map(np.concatenate, zip(*parts, strict=True)))


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(-1, keepdims=True)))


class Mix(NamedTuple):
    """What a number has in place of a head: a weighted mean of its members' answers."""

    weights: tuple[float, ...]

    @classmethod
    def of(cls, evidence: Evidence, numbers: Floats) -> "Mix":
        """By least squares on out-of-fold answers. It has no weight below 0."""
        nnls, centre = late_import("scipy.optimize").nnls, numbers.mean()
        weights = nnls(evidence.scores[:, 0] - centre, numbers - centre)[0] + 1e-9
        return cls(tuple((weights / weights.sum()).tolist()))

    def at(self, terms: Floats) -> tuple[Floats, float]:
        return np.tile(self.weights, (len(terms), 1)), 0


@dataclass(frozen=True, eq=False)
class Head:
    shares: Floats  # of the classes in training
    knots: Floats  # ln(1 + terms), ascending from 0
    parameters: Floats  # by knot: each member's weight, then each class's bias
    spreads: Floats  # by knot: a root of the parameters' covariance

    @classmethod
    def unfitted(cls, shares: Floats, members: int) -> Self:
        """For too few authors: a lead alone keeps its answers, and the probabilities are a guess."""
        weights, size = np.array(_UNFITTED_WEIGHTS[:members]), members + len(shares)
        parameters = np.array([[*0 * weights, *np.log(shares)], [*weights, *0 * shares]])
        return cls(shares, np.array([0, math.log(2)]), parameters, np.zeros((2, size, size)))

    def at(self, terms: Floats) -> tuple[Floats, Floats]:
        """Each author's weights and biases."""
        places = np.interp(np.log1p(abs(terms)), self.knots, np.arange(len(self.knots)))
        own = self.parameters[below := places.astype(int)]
        own += (places - below)[:, None] * (self.parameters.take(below + 1, 0, mode="clip") - own)
        own[terms < 0] += _FOREIGN_DOUBT * (self.parameters[0] - own[terms < 0])
        return own[:, : -len(self.shares)], own[:, -len(self.shares) :]

    def redrawn(self, generator: np.random.Generator) -> Self:
        """A head that other training authors might as well have given."""
        errors = self.spreads @ generator.standard_normal(self.spreads.shape[2])
        return replace(self, parameters=self.parameters + errors)

    def log_probabilities(self, evidence: Evidence) -> Floats:
        weights, biases = self.at(evidence.terms)
        return log_softmax(np.einsum("ncm,nm->nc", evidence.scores, weights) + biases)


def _minimise(
    z: Floats, labels: Indices, offsets: Floats, direction: Floats, penalties: Floats
) -> Floats:
    """The penalised log-loss, over a length, a turn of `direction`, and the biases."""
    minimize = late_import("scipy.optimize").minimize
    members, truth = len(direction), np.eye(len(offsets))[labels]
    flat, start = z.reshape(-1, members), np.eye(1, len(penalties))[0]

    def loss(theta: Floats) -> tuple[float, Floats]:
        length, turned, biases = theta[0], direction + theta[1 : 1 + members], theta[1 + members :]
        logs = log_softmax((flat @ (length * turned)).reshape(truth.shape) + biases + offsets)
        errors = np.exp(logs) - truth
        slopes = errors.ravel() @ flat
        gradient = np.concatenate([[slopes @ turned], length * slopes, errors.sum(0)])
        return penalties @ (theta - start) ** 2 - np.vdot(logs, truth), gradient + 2 * penalties * (
            theta - start
        )

    bounds = [(_LEAST_LENGTH, None), *[(None, None)] * (len(start) - 1)]
    return np.asarray(
        minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-12, "maxcor": 30}).x
    )


def _curvature(z: Floats, p: Floats) -> Floats:
    """Of the log-loss, over the weights and the biases, where the probabilities are `p`."""
    flat, expected = z.reshape(-1, z.shape[2]), np.einsum("nc,ncm->nm", p, z)
    by_members = (flat * p.reshape(-1, 1)).T @ flat - expected.T @ expected
    mixed = np.einsum("nc,ncm->mc", p, z) - expected.T @ p
    return np.block([[by_members, mixed], [mixed.T, np.diag(p.sum(0)) - p.T @ p]])


def fit_knot(
    scores: NDArray[np.floating], labels: Indices, shares: Floats, trust: Sequence[float]
) -> tuple[Floats, Floats]:
    """The parameters, and a root of their covariance by Laplace's approximation.

    The weights are a length times a direction that stays near `trust`, with members in units of their standard
    deviation. A weak signal makes them short, and cannot turn them round.
    """
    (authors, classes, members), offsets = scores.shape, np.log(shares)
    chosen = (
        np.linspace(0, authors - 1, min(authors, max(_MOST_CELLS // classes, 20 * classes)))
        .round()
        .astype(int)
    )
    z = scores[chosen] - scores[chosen].mean(1, keepdims=True, dtype=np.float64)
    means = z.mean(0)
    deviations = (z - means).std((0, 1))
    # SVMs share a scale, so one that varies far less than the lead has little to say, and is not magnified.
    deviations = np.maximum(deviations, 0.5 * deviations[0] * np.sign(trust))
    units = np.where(deviations > 1e-7, 1 / np.maximum(deviations, 1e-7), 0)
    z = (z - means) * units
    direction = np.array(trust) / ((z @ trust).std() or 1)
    penalties = np.repeat([_LENGTH_PENALTY, _TURN_PENALTY, _BIAS_PENALTY], [1, members, classes])
    [length], turn, biases = np.split(
        _minimise(z, labels[chosen], offsets, direction, penalties), [1, 1 + members]
    )
    weights = length * (direction + turn)

    slopes = np.c_[
        np.r_[direction + turn, np.zeros(classes)],
        np.diag(np.repeat([length, 1], [members, classes])),
    ]
    curvature = (
        slopes.T @ _curvature(z, np.exp(log_softmax(z @ weights + biases + offsets))) @ slopes
    )
    to_raw = np.block(
        [[np.diag(units), np.zeros(means.T.shape)], [-means * units, np.eye(classes)]]
    )
    spread = np.linalg.solve(
        np.linalg.cholesky(curvature + 2 * np.diag(penalties)), (to_raw @ slopes).T
    )
    return to_raw @ np.r_[weights, biases + offsets], np.asarray(np.linalg.qr(spread, "r")).T


def fit_head(
    cases: Iterable[tuple[Evidence, Indices]], shares: Floats, trust: Sequence[float]
) -> Head:
    """From out-of-fold scores with their labels: of whole authors, and then of ever shorter excerpts.

    Each set has a knot of its own, and all but the shortest whole authors lie above theirs. So excerpts cost whole
    authors nothing.
    """
    without_text = np.concatenate([np.zeros(len(trust)), np.log(shares)])
    knots: dict[float, tuple[Floats, Floats]] = {}
    for evidence, labels in cases:
        if (known := evidence.terms > 0).any():
            amount = float(
                np.quantile(np.log1p(evidence.terms[known]), 0.5 if knots else _SHORT_AUTHORS)
            )
            if amount < min(knots, default=math.inf) - 0.5:
                knots[amount] = fit_knot(evidence.scores[known], labels[known], shares, trust)
    knots[0] = without_text, np.zeros((len(without_text),) * 2)
    parameters, spreads = zip(*reversed(knots.values()), strict=True)
    return Head(shares, np.array(sorted(knots), float), np.array(parameters), np.array(spreads))

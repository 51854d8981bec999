"""The ways to combine the members' scores into a model's answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from microtc_cli.arrays import Floats, Mask
from microtc_cli.model.config import Prior
from microtc_cli.model.scores import ClassScores, MemberScores, from_logits, log_softmax

# What the scores of an author with hardly any familiar words are divided by.
_FOREIGN_TEMPERATURE = 10.0


@dataclass(frozen=True)
class WeightedMean:
    """Combines the members of a model without probabilities: a number, or a plain SVM.

    Attributes:
        weights: One for each member. They add up to 1.
    """

    weights: tuple[float, ...]

    @classmethod
    def equal(cls, n_members: int) -> Self:
        """Return the plain mean."""
        return cls((1 / n_members,) * n_members)

    def member_weights(self, members: MemberScores) -> Floats:
        """Return each member's weight for each author, shape (n_authors, n_members)."""
        return np.tile(self.weights, (members.n_authors, 1))

    def combine(self, members: MemberScores) -> Floats:
        """Return the mean of the members' scores, shape (n_authors, n_classes)."""
        return np.asarray(members.scores @ np.array(self.weights))

    def conclude(self, combined: Floats, prior: Prior | Floats) -> ClassScores:
        """Return the combined scores as they are. Without probabilities, a prior has no effect."""
        return ClassScores(combined, None)


@dataclass(frozen=True, eq=False)
class Calibrator:
    """A softmax over the members' weighted scores, which knows how much text an author has.

    Scores from little text deserve other weights than scores from much. So the calibrator has its
    own parameters at a few amounts of text, the *knots*, and interpolates between them. At the
    first knot there is no text: the weights are 0, and the biases give the training shares.

    Attributes:
        shares: Each class's share of the training authors, shape (n_classes,).
        knots: Amounts of text as ln(1 + known terms), ascending from 0, shape (n_knots,).
        parameters: At each knot, the members' weights and then the classes' biases, shape
            (n_knots, n_members + n_classes).
        spreads: At each knot, a matrix L for which L Lᵀ is the covariance of the parameters.
    """

    shares: Floats
    knots: Floats
    parameters: Floats
    spreads: Floats

    @classmethod
    def with_fixed_weights(cls, shares: Floats, weights: Sequence[float]) -> Self:
        """Return a calibrator that no data was fitted to. One known term gives the full weights."""
        without_text = np.concatenate([np.zeros(len(weights)), np.log(shares)])
        with_text = np.concatenate([weights, np.zeros(len(shares))])
        knots = np.array([0, math.log1p(1)])
        no_spread = np.zeros((len(knots), len(with_text), len(with_text)))
        return cls(shares, knots, np.array([without_text, with_text]), no_spread)

    def _parameters_for(self, members: MemberScores) -> Floats:
        """Interpolate each author's parameters between the two nearest knots."""
        amounts = np.log1p(members.known_terms)
        positions = np.interp(amounts, self.knots, np.arange(len(self.knots)))
        lower_knots = positions.astype(int)
        parameters: Floats = self.parameters[lower_knots]
        upper_parameters = self.parameters.take(lower_knots + 1, axis=0, mode="clip")
        parameters += (positions - lower_knots)[:, None] * (upper_parameters - parameters)
        return parameters

    def member_weights(self, members: MemberScores) -> Floats:
        """Return each member's weight for each author, shape (n_authors, n_members)."""
        weights = self._parameters_for(members)[:, : -len(self.shares)]
        return weights / temperatures_for(members.foreign)

    def combine(self, members: MemberScores) -> Floats:
        """Return log-probabilities under the training shares, shape (n_authors, n_classes)."""
        parameters = self._parameters_for(members)
        weights = parameters[:, : -len(self.shares)]
        biases = parameters[:, -len(self.shares) :]
        return log_softmax(np.einsum("ncm,nm->nc", members.scores, weights) + biases)

    def assumed_shares(self, prior: Prior) -> Floats:
        """Return the class shares that a named prior stands for."""
        if prior == Prior.TRAINING:
            return self.shares
        return np.full_like(self.shares, 1 / len(self.shares))

    def conclude(self, combined: Floats, prior: Prior | Floats) -> ClassScores:
        """Move log-probabilities from the training shares to a prior's, by Bayes's rule."""
        shares = self.assumed_shares(prior) if isinstance(prior, Prior) else prior
        return from_logits(combined + np.log(shares / self.shares))

    def softened(self, temperature: float) -> Self:
        """Return a calibrator whose logits are these divided by a temperature."""
        parameters = self.parameters / temperature
        parameters[0] = self.parameters[0]  # without text, the training shares still hold
        return replace(self, parameters=parameters, spreads=self.spreads / temperature)

    def redrawn(self, generator: np.random.Generator) -> Self:
        """Draw a calibrator that other training authors might as well have given."""
        errors = self.spreads @ generator.standard_normal(self.spreads.shape[2])
        return replace(self, parameters=self.parameters + errors)


class Combiner(Protocol):
    """What turns the members' scores into a model's answers."""

    def combine(self, members: MemberScores) -> Floats:
        """Return one score for each author and class."""

    def conclude(self, combined: Floats, prior: Prior | Floats) -> ClassScores:
        """Turn those scores into answers, under a prior."""


def decide(members: MemberScores, combiner: Combiner, prior: Prior | Floats) -> ClassScores:
    """Turn the members' scores into a model's answers, for each author alone."""
    answers = combiner.conclude(combiner.combine(members), prior)
    return doubt_foreign(answers, members.foreign)


def temperatures_for(foreign: Mask) -> Floats:
    """Return what each author's scores are divided by, shape (n_authors, 1)."""
    return np.where(foreign, _FOREIGN_TEMPERATURE, 1.0)[:, None]


def doubt_foreign(answers: ClassScores, foreign: Mask) -> ClassScores:
    """Flatten the probabilities of foreign authors. The order of their classes stays the same."""
    if not foreign.any():
        return answers
    return from_logits(answers.scores / temperatures_for(foreign))

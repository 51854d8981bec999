"""Correcting a run's answers with the labels of a random sample of its authors.

The new logits are a weighted sum of a few *signals*, plus a bias for each class. The signals are
the model's own logits and its members' scores, each centred over the run. A hundred labels cannot
fit those weights freely, so a normal prior holds them. There are several priors, from "nothing has
changed" to "a distant genre", and their fits are averaged by how well each explains the labels.
docs/method.md has the formulas.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from microtc_cli.arrays import Floats, Indices
from microtc_cli.model.combiners import temperatures_for
from microtc_cli.model.drift import Drift
from microtc_cli.model.scores import ClassScores, MemberScores, from_logits, log_softmax

_SCORES_AT_ONCE = 500_000  # so that no copy of a large run's member scores is made
_MIN_DEVIATION = 1e-5  # a signal that varies less holds only rounding errors

# The positions of the signals. The single members come last.
_MODEL = 0
_LEAN = 1
_VOTE = 2
_FIRST_MEMBER = 3

_MAX_NEWTON_STEPS = 50
_MAX_HALVINGS = 30
_LOSS_TOLERANCE = 1e-9

# For an author without text, the model's answer counts as this many labels.
_LABELS_WORTH_OF_NO_TEXT = 10.0


class _Normal(NamedTuple):
    """A normal prior of one parameter."""

    mean: float
    deviation: float


class _Hypothesis(NamedTuple):
    """What may have changed since the training, as a prior of each parameter.

    Attributes:
        scale: The weight of the model's centred logits.
        lean: The weight of their mean over the run.
        vote: The weight of an equal vote of the members.
        turn_deviation: How far the weights of the single members may move from 0, all together.
        bias_deviation: How far a class's bias may move from 0.
        chances: The hypothesis's probability before any label, at each of `_DRIFT_DISTANCES`.
    """

    scale: _Normal
    lean: _Normal
    vote: _Normal
    turn_deviation: float
    bias_deviation: float
    chances: tuple[float, float, float]


# These constants were chosen on the runs of benchmarks/drift_runs.py.
_DRIFT_DISTANCES = (0.0, 0.05, 0.15)  # the training genre, a near one and a distant one
_NO_CHANGE = _Hypothesis(
    scale=_Normal(1.0, 0.1),
    lean=_Normal(1.0, 0.03),
    vote=_Normal(0.0, 0.03),
    turn_deviation=0.03,
    bias_deviation=0.05,
    chances=(0.65, 0.1, 0.02),
)
_OTHER_SHARES = _Hypothesis(
    scale=_Normal(1.0, 0.15),
    lean=_Normal(1.0, 0.2),
    vote=_Normal(0.0, 0.05),
    turn_deviation=0.05,
    bias_deviation=0.7,
    chances=(0.25, 0.1, 0.02),
)
_OTHER_GENRE = _Hypothesis(
    scale=_Normal(0.4, 0.3),
    lean=_Normal(0.3, 0.4),
    vote=_Normal(0.4, 0.3),
    turn_deviation=0.6,
    bias_deviation=0.5,
    chances=(0.08, 0.7, 0.2),
)
_DISTANT_GENRE = _Hypothesis(
    scale=_Normal(0.2, 0.15),
    lean=_Normal(0.2, 0.3),
    vote=_Normal(0.2, 0.15),
    turn_deviation=0.2,
    bias_deviation=0.5,
    chances=(0.02, 0.1, 0.76),
)
_HYPOTHESES = (_NO_CHANGE, _OTHER_SHARES, _OTHER_GENRE, _DISTANT_GENRE)


def recalibrate(
    answers: ClassScores,
    members: MemberScores,
    sample: Indices,
    labels: Indices,
    weights: Floats,
    drift: Drift,
) -> ClassScores:
    """Move a model's answers for a run towards the labels of some of its authors.

    The result takes the place of the drift correction and of `doubt_foreign`. The labelled authors
    are answered like everyone else, not with their labels.

    Args:
        answers: The model's answers for every author, before either of those corrections.
        members: The members' scores for the same authors.
        sample: The rows of the labelled authors.
        labels: Their classes.
        weights: Their design weights, with a mean of 1.
        drift: How the run's words differ from those of the training.
    """
    if not len(sample):
        return answers
    has_text = members.known_terms > 0
    logits = np.empty(answers.scores.shape)

    if has_text.any():
        signals = _Signals.of(answers.scores, members)
        is_usable = has_text[sample]
        labelled = _Labelled(signals.at(sample[is_usable]), labels[is_usable], weights[is_usable])
        parameters = _fit_under_all_hypotheses(labelled, drift)
        for rows in _batches_with_text(members):
            logits[rows] = _logits(signals.at(rows), parameters)

    logits[~has_text] = _logits_without_text(answers.scores[~has_text], labels, weights)
    return from_logits(logits)


def _logits_without_text(model_logits: Floats, labels: Indices, weights: Floats) -> Floats:
    """Answer with the classes' shares in the sample, smoothed by the model's own probabilities."""
    counts = np.bincount(labels, weights, minlength=model_logits.shape[1])
    smoothed = counts + _LABELS_WORTH_OF_NO_TEXT * np.exp(log_softmax(model_logits))
    return np.asarray(np.log(np.maximum(smoothed, np.finfo(float).tiny)))


def _batches_with_text(members: MemberScores) -> Iterator[Indices]:
    """Yield the rows of the authors who have a known term, a few at a time."""
    rows = np.flatnonzero(members.known_terms > 0)
    batch_size = max(_SCORES_AT_ONCE // members.scores[0].size, 1)
    for start in range(0, len(rows), batch_size):
        yield rows[start : start + batch_size]


def _relative_scores(model_logits: Floats, members: MemberScores, rows: Indices) -> Floats:
    """Return the model's and the members' scores, less their means over the classes.

    The shape is (n_rows, n_classes, 1 + n_members).
    """
    scores = np.concatenate([model_logits[rows, :, None], members.scores[rows]], axis=2)
    relative: Floats = scores - scores.mean(axis=1, keepdims=True)
    return relative


class _Signals(NamedTuple):
    """Gives the signals of any authors of a run.

    They are the model's centred logits, the mean of those logits over the run, the members' equal
    vote, and each member alone. The vote and the members have a standard deviation of 1.

    Attributes:
        model_logits: The model's own logits, shape (n_authors, n_classes).
        members: The members' scores.
        means: The run's mean of `_relative_scores`, shape (n_classes, 1 + n_members).
        mixing: Turns centred scores into signals, shape (1 + n_members, 3 + n_members).
    """

    model_logits: Floats
    members: MemberScores
    means: Floats
    mixing: Floats

    @classmethod
    def of(cls, model_logits: Floats, members: MemberScores) -> Self:
        """Measure the scores' means and covariances over the authors who have text."""
        _, n_classes, n_members = members.scores.shape
        sums = np.zeros((n_classes, 1 + n_members))
        products = np.zeros((1 + n_members, 1 + n_members))
        for rows in _batches_with_text(members):
            scores = _relative_scores(model_logits, members, rows)
            sums += scores.sum(axis=0)
            flat_scores = scores.reshape(-1, 1 + n_members)
            products += flat_scores.T @ flat_scores
        n_authors = np.count_nonzero(members.known_terms > 0)
        means = sums / n_authors
        covariances = (products / n_authors - means.T @ means) / n_classes

        of_members = covariances[1:, 1:]
        scales = _inverse_deviations(of_members.diagonal())
        mixing = np.zeros((1 + n_members, _FIRST_MEMBER + n_members))
        mixing[0, _MODEL] = 1
        mixing[1:, _VOTE] = scales * _inverse_deviations(scales @ of_members @ scales)
        mixing[1:, _FIRST_MEMBER:] = np.diag(scales)
        return cls(model_logits, members, means, mixing)

    def at(self, rows: Indices) -> Floats:
        """Return the signals of these authors, shape (n_rows, n_classes, 3 + n_members)."""
        centred = _relative_scores(self.model_logits, self.members, rows) - self.means
        centred /= temperatures_for(self.members.foreign[rows])[:, :, None]
        signals: Floats = np.tensordot(centred, self.mixing, axes=1)
        signals[:, :, _LEAN] = self.means[:, 0]
        return signals


def _inverse_deviations(variances: Floats) -> Floats:
    """Return the factors that standardise signals, with 0 for one that does not vary."""
    deviations = np.sqrt(np.maximum(variances, _MIN_DEVIATION**2))
    return np.where(variances > _MIN_DEVIATION**2, 1 / deviations, 0)


def _logits(signals: Floats, parameters: Floats) -> Floats:
    """Apply parameters, which are the signals' weights and then the classes' biases."""
    n_signals = signals.shape[2]
    return np.tensordot(signals, parameters[:n_signals], axes=1) + parameters[n_signals:]


class _Labelled(NamedTuple):
    """The labelled authors' signals, classes and design weights."""

    signals: Floats
    labels: Indices
    weights: Floats

    def log_loss(self, parameters: Floats) -> float:
        """Return the weighted sum of the labels' log-losses."""
        log_probabilities = log_softmax(_logits(self.signals, parameters))
        return float(-self.weights @ log_probabilities[np.arange(len(self.labels)), self.labels])

    def derivatives(self, parameters: Floats) -> tuple[Floats, Floats]:
        """Return the gradient and the Hessian of the log-loss."""
        probabilities = np.exp(log_softmax(_logits(self.signals, parameters)))
        weighted = probabilities * self.weights[:, None]
        errors = weighted.copy()
        errors[np.arange(len(self.labels)), self.labels] -= self.weights
        gradient = np.concatenate([np.tensordot(errors, self.signals), errors.sum(axis=0)])

        expected = np.einsum("nc,ncs->ns", probabilities, self.signals)
        deviations = self.signals - expected[:, None, :]
        weighted_deviations = deviations * weighted[:, :, None]
        by_weights = np.tensordot(weighted_deviations, deviations, axes=([0, 1], [0, 1]))
        mixed = weighted_deviations.sum(axis=0)
        by_biases = np.diag(weighted.sum(axis=0)) - weighted.T @ probabilities
        return gradient, np.block([[by_weights, mixed.T], [mixed, by_biases]])


class _Fit(NamedTuple):
    """The likeliest parameters under one hypothesis, and how well that explains the labels."""

    parameters: Floats
    log_evidence: float


def _fit_under_all_hypotheses(labelled: _Labelled, drift: Drift) -> Floats:
    """Average the hypotheses' parameters, by their probabilities given the drift and the labels."""
    chances = [
        np.interp(drift.distance, _DRIFT_DISTANCES, hypothesis.chances)
        for hypothesis in _HYPOTHESES
    ]
    fits = [_fit(labelled, hypothesis) for hypothesis in _HYPOTHESES]
    log_evidences = np.array([fit.log_evidence for fit in fits])
    posterior = np.exp(log_softmax(np.log(chances) + log_evidences))
    return np.asarray(posterior @ np.array([fit.parameters for fit in fits]))


def _prior(hypothesis: _Hypothesis, n_classes: int, n_members: int) -> tuple[Floats, Floats]:
    """Return the prior mean and the prior precision of each parameter."""
    turn = _Normal(0.0, hypothesis.turn_deviation / np.sqrt(n_members))
    bias = _Normal(0.0, hypothesis.bias_deviation)
    normals = [hypothesis.scale, hypothesis.lean, hypothesis.vote, turn, bias]
    means, deviations = np.repeat(normals, [1, 1, 1, n_members, n_classes], axis=0).T
    return means, deviations**-2


def _fit(labelled: _Labelled, hypothesis: _Hypothesis) -> _Fit:
    """Fit a penalised softmax by Newton's method. The evidence is Laplace's approximation."""
    _, n_classes, n_signals = labelled.signals.shape
    means, precisions = _prior(hypothesis, n_classes, n_members=n_signals - _FIRST_MEMBER)

    def penalised_loss(parameters: Floats) -> float:
        return labelled.log_loss(parameters) + float(precisions @ (parameters - means) ** 2) / 2

    parameters = means
    loss = penalised_loss(parameters)
    for _ in range(_MAX_NEWTON_STEPS):
        gradient, hessian = labelled.derivatives(parameters)
        gradient += precisions * (parameters - means)
        hessian += np.diag(precisions)
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < _LOSS_TOLERANCE:
            break
        for _ in range(_MAX_HALVINGS):
            new_loss = penalised_loss(parameters - step)
            if new_loss <= loss:
                break
            step /= 2
        parameters = parameters - step
        loss = new_loss

    log_narrowing = (np.linalg.slogdet(hessian).logabsdet - np.log(precisions).sum()) / 2
    return _Fit(parameters, float(-loss - log_narrowing))

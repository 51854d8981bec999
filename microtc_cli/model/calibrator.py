"""Fitting a calibrator on the members' out-of-fold scores. docs/method.md has the formulas.

The members' weights are written as `length * (direction + turn)`. The direction comes from the
members' prior weights. The length is almost free, but the turn is penalised heavily. So a weak
signal makes the weights short, and cannot turn them round.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from microtc_cli.arrays import Floats, Indices
from microtc_cli.blas import one_blas_thread
from microtc_cli.model.combiners import Calibrator
from microtc_cli.model.plan import max_calibration_authors
from microtc_cli.model.scores import MemberScores, log_softmax
from microtc_cli.processes import late_import

_MIN_LENGTH = 0.15
_LENGTH_PENALTY = 0.5  # on the squared distance of the length from 1
_TURN_PENALTY = 60.0
_BIAS_PENALTY = 1.0

# The knot of whole authors lies at this quantile of their amounts of text. Nearly all of them lie
# above it, so the knots of excerpts cost them nothing.
_WHOLE_AUTHORS_QUANTILE = 0.05
_MIN_KNOT_GAP = 0.5  # in ln(1 + known terms)

# With very few authors, only the sum of the members' weights is fitted. Its logarithm has a normal
# prior around 0 with this deviation, which gave the lowest log-loss on real corpora.
_LOG_SUM_DEVIATION = 0.9
_SUMS_TO_TRY = np.exp2(np.linspace(-4, 4, 65))


class Knot(NamedTuple):
    """A calibrator's parameters for one amount of text.

    Attributes:
        parameters: The members' weights, and then the classes' biases.
        spread: A matrix L for which L Lᵀ is the covariance of the parameters.
    """

    parameters: Floats
    spread: Floats


class _Solution(NamedTuple):
    """The parameters as the optimiser sees them, for standardised scores."""

    length: float
    turn: Floats
    biases: Floats

    @classmethod
    def unpack(cls, vector: Floats, n_members: int) -> "_Solution":
        """Name the parts of the optimiser's flat vector."""
        return cls(vector[0], vector[1 : 1 + n_members], vector[1 + n_members :])


def fit_calibrator(
    scores_by_amount: Iterable[MemberScores],
    labels: Indices,
    shares: Floats,
    prior_weights: Sequence[float],
    groups: Indices | None = None,
) -> Calibrator:
    """Fit one knot for each amount of text.

    Args:
        scores_by_amount: Out-of-fold scores of the same authors: first for all of their text,
            and then for ever shorter excerpts.
        labels: Each author's class.
        shares: Each class's share of the training authors.
        prior_weights: One for each member.
        groups: Each author's group, if the user named groups.
    """
    knots: dict[float, Knot] = {}
    for members in scores_by_amount:
        has_terms = members.known_terms > 0
        if not has_terms.any():
            continue
        are_whole_authors = not knots  # they come first
        quantile = _WHOLE_AUTHORS_QUANTILE if are_whole_authors else 0.5
        amount = float(np.quantile(np.log1p(members.known_terms[has_terms]), quantile))
        if amount < min(knots, default=math.inf) - _MIN_KNOT_GAP:
            scores = members.scores[has_terms]
            if groups is None:
                knot = fit_knot(scores, labels[has_terms], shares, prior_weights)
            else:
                knot = _fit_grouped_knot(
                    scores, labels[has_terms], groups[has_terms], shares, prior_weights
                )
            knots[amount] = knot

    without_text = np.concatenate([np.zeros(len(prior_weights)), np.log(shares)])
    knots[0] = Knot(without_text, np.zeros((len(without_text), len(without_text))))

    amounts = sorted(knots)
    parameters = np.array([knots[amount].parameters for amount in amounts])
    spreads = np.array([knots[amount].spread for amount in amounts])
    return Calibrator(shares, np.array(amounts, float), parameters, spreads)


def smoothed_shares(class_sizes: Indices) -> Floats:
    """Return each class's share. A class that a fold lacks counts as half an author."""
    sizes = np.maximum(class_sizes, 0.5)
    shares: Floats = sizes / sizes.sum()
    return shares


def modest_weights(
    scores: NDArray[np.floating], labels: Indices, fixed_weights: Sequence[float]
) -> list[float]:
    """Scale fixed weights down, as far as very few authors' out-of-fold scores call for.

    The weights keep their ratio, so the best class stays the best. They never grow.

    Args:
        scores: Shape (n_authors, n_classes, n_members). There may be no authors at all.
        labels: Each author's class.
        fixed_weights: One for each member.
    """
    ratio = np.array(fixed_weights) / sum(fixed_weights)
    sums = _SUMS_TO_TRY[sum(fixed_weights) >= _SUMS_TO_TRY]
    log_probabilities = log_softmax(sums[:, None, None] * (scores @ ratio))
    log_likelihoods = log_probabilities[:, np.arange(len(labels)), labels].sum(axis=1)
    log_priors = -0.5 * (np.log(sums) / _LOG_SUM_DEVIATION) ** 2
    best_sum = sums[np.argmax(log_likelihoods + log_priors)]
    return list((best_sum * ratio).tolist())


def _fit_grouped_knot(
    scores: NDArray[np.floating],
    labels: Indices,
    groups: Indices,
    shares: Floats,
    prior_weights: Sequence[float],
) -> Knot:
    """Fit a knot on authors who come in groups, and who may lack some of the classes.

    A class that could not be tested may be large, and a softmax that never saw it would learn
    never to answer it. So it is left out, and then given its share and the others' mean bias.
    """
    n_members = len(prior_weights)
    tested, labels = np.unique(labels, return_inverse=True)
    scores = scores[:, tested]
    design_effect = _design_effect(scores @ np.array(prior_weights), labels, groups)
    knot = fit_knot(scores, labels, shares[tested], prior_weights, design_effect)

    # This linear map copies the weights and the tested classes' biases, and averages the latter.
    to_all = np.zeros((n_members + len(shares), n_members + len(tested)))
    to_all[:n_members, :n_members] = np.eye(n_members)
    to_all[n_members:, n_members:] = 1 / len(tested)
    to_all[n_members + tested, n_members:] = np.eye(len(tested))
    base = np.concatenate([np.zeros(n_members), np.log(shares)])
    tested_base = np.concatenate([np.zeros(n_members), np.log(shares[tested])])
    parameters = base + to_all @ (knot.parameters - tested_base)
    spread = np.pad(to_all @ knot.spread, [(0, 0), (0, len(shares) - len(tested))])
    return Knot(parameters, spread)


def _design_effect(scores: Floats, labels: Indices, groups: Indices) -> float:
    """Return how many of these authors tell as much as one author of a group of their own.

    This is Kish's design effect for the mean score of the true class: its variance between groups,
    over its variance between authors. `scores` has the shape (n_authors, n_classes).
    """
    margins = scores[np.arange(len(labels)), labels] - scores.mean(axis=1)
    deviations = margins - margins.mean()
    group_sums = np.bincount(np.unique(groups, return_inverse=True)[1], deviations)
    by_author = float(deviations @ deviations)
    if not by_author:
        return 1.0
    return max(float(group_sums @ group_sums) / by_author, 1.0)


@one_blas_thread()
def fit_knot(
    scores: NDArray[np.floating],
    labels: Indices,
    shares: Floats,
    prior_weights: Sequence[float],
    design_effect: float = 1.0,
) -> Knot:
    """Fit a penalised softmax on scores of shape (n_authors, n_classes, n_members).

    The penalties on the turn and the biases grow with the design effect. Otherwise those would
    learn the quirks of a few groups, each of which many authors repeat.
    """
    n_authors, n_classes, n_members = scores.shape
    n_used = min(n_authors, max_calibration_authors(n_classes))
    used = np.linspace(0, n_authors - 1, n_used).round().astype(int)

    standardised, means, scales = _standardise(scores[used], prior_weights)
    direction = np.array(prior_weights) / ((standardised @ prior_weights).std() or 1)
    redundancy = max(design_effect * n_used / n_authors, 1)  # a sample repeats each group less
    penalties = np.repeat(
        [_LENGTH_PENALTY, redundancy * _TURN_PENALTY, redundancy * _BIAS_PENALTY],
        [1, n_members, n_classes],
    )
    log_shares = np.log(shares)
    solution = _minimise_loss(standardised, labels[used], log_shares, direction, penalties)
    weights = solution.length * (direction + solution.turn)
    biases = solution.biases + log_shares

    # This linear map turns parameters for standardised scores into parameters for raw ones.
    to_raw = np.block(
        [
            [np.diag(scales), np.zeros((n_members, n_classes))],
            [-means * scales, np.eye(n_classes)],
        ]
    )

    # Laplace's approximation: the covariance is the inverse of the penalised loss's Hessian.
    probabilities = np.exp(log_softmax(standardised @ weights + biases))
    jacobian = _jacobian(solution, direction)
    hessian = jacobian.T @ _log_loss_hessian(standardised, probabilities) @ jacobian
    cholesky = np.linalg.cholesky((hessian + 2 * np.diag(penalties)) / redundancy)
    wide_root = np.linalg.solve(cholesky, (to_raw @ jacobian).T)
    square_root = np.asarray(np.linalg.qr(wide_root, "r")).T
    return Knot(to_raw @ np.concatenate([weights, biases]), square_root)


def _standardise(
    scores: NDArray[np.floating], prior_weights: Sequence[float]
) -> tuple[Floats, Floats, Floats]:
    """Centre the scores, and give each member a standard deviation of 1.

    Returns:
        The standardised scores; the means that were subtracted, shape (n_classes, n_members); and
        what each member was then multiplied by.
    """
    relative = scores - scores.mean(axis=1, keepdims=True, dtype=np.float64)
    means = relative.mean(axis=0)
    centred = relative - means
    deviations = centred.std(axis=(0, 1))
    # The members with a prior weight share the main SVM's scale. One that varies far less than
    # the main SVM has little to say, and must not be magnified.
    floors = 0.5 * deviations[0] * np.sign(prior_weights)
    deviations = np.maximum(deviations, floors)
    scales = np.where(deviations > 1e-7, 1 / np.maximum(deviations, 1e-7), 0)
    return centred * scales, means, scales


def _minimise_loss(
    scores: Floats, labels: Indices, log_shares: Floats, direction: Floats, penalties: Floats
) -> _Solution:
    """Minimise the summed log-loss plus the penalties, with L-BFGS."""
    n_members = len(direction)
    one_hot = np.eye(len(log_shares))[labels]
    flat_scores = scores.reshape(-1, n_members)
    start = np.zeros(len(penalties))
    start[0] = 1  # the length

    def loss_and_gradient(vector: Floats) -> tuple[float, Floats]:
        length, turn, biases = _Solution.unpack(vector, n_members)
        turned = direction + turn
        logits = (flat_scores @ (length * turned)).reshape(one_hot.shape) + biases + log_shares
        log_probabilities = log_softmax(logits)
        errors = np.exp(log_probabilities) - one_hot
        by_weight = errors.ravel() @ flat_scores
        gradient = np.concatenate([[by_weight @ turned], length * by_weight, errors.sum(axis=0)])
        moved = vector - start
        loss = penalties @ moved**2 - np.vdot(log_probabilities, one_hot)
        return float(loss), gradient + 2 * penalties * moved

    bounds = [(_MIN_LENGTH, None)] + [(None, None)] * (len(start) - 1)
    result = late_import("scipy.optimize").minimize(
        loss_and_gradient, start, jac=True, bounds=bounds, options={"ftol": 1e-12, "maxcor": 30}
    )
    return _Solution.unpack(result.x, n_members)


def _jacobian(solution: _Solution, direction: Floats) -> Floats:
    """Return the derivatives of the weights and biases by the length, the turn and the biases."""
    n_classes = len(solution.biases)
    by_length = np.concatenate([direction + solution.turn, np.zeros(n_classes)])
    by_the_rest = np.diag(np.repeat([solution.length, 1], [len(direction), n_classes]))
    return np.column_stack([by_length, by_the_rest])


def _log_loss_hessian(scores: Floats, probabilities: Floats) -> Floats:
    """Return the second derivatives of the summed log-loss by the weights and the biases."""
    flat_scores = scores.reshape(-1, scores.shape[2])
    expected_scores = np.einsum("nc,ncm->nm", probabilities, scores)
    weighted_scores = flat_scores * probabilities.reshape(-1, 1)
    by_weights = weighted_scores.T @ flat_scores - expected_scores.T @ expected_scores
    mixed = np.einsum("nc,ncm->mc", probabilities, scores) - expected_scores.T @ probabilities
    by_biases = np.diag(probabilities.sum(axis=0)) - probabilities.T @ probabilities
    return np.block([[by_weights, mixed], [mixed.T, by_biases]])

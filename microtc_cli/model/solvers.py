"""Solvers for linear models on sparse vectors of terms.

The SVM has the squared hinge loss, and sets one class against the rest. Both liblinear and the
kernel solve it by dual coordinate descent. Every solver here returns an array of shape
(n_features + 1, n_outputs), whose last row is the bias.
"""

import ctypes
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from microtc_cli import kernel, system
from microtc_cli.arrays import Floats, Values
from microtc_cli.model.targets import SignTarget
from microtc_cli.processes import FORK_LOCK, checkpoint, in_background, late_import

# The constant feature behind the bias, like scikit-learn's `intercept_scaling`. At 1 it would be
# as long as a whole unit vector, and the solver would need half as many passes again.
_INTERCEPT_SCALING = 0.5
_MAX_PASSES = 300
_RIDGE_TOLERANCE = 0.003  # as a share of the numbers' standard deviation
_NEWTON_STEPS = 5


class Vectors(NamedTuple):
    """One tokenizer's part of the training matrix, which is never multiplied out.

    Attributes:
        counts: The local values of the training authors' counts.
        weights: What each column is multiplied by, shape (n_features,).
        scales: What each row is multiplied by, shape (n_authors,).
    """

    counts: kernel.View
    weights: Values
    scales: Values


def fit_kernel_svm(
    vectors: Sequence[Vectors], target: SignTarget, cost: float, seed: int, tolerance: float
) -> Values:
    """Fit an SVM with the kernel's solver, which handles many classes in one pass."""
    problem = kernel.Problem(vectors, _INTERCEPT_SCALING)

    def solve(outputs: range) -> Values:
        is_regression = False
        descent = kernel.Descent(problem, target.signs(outputs), cost, is_regression, seed)
        return _descend(descent, tolerance)

    all_outputs = range(target.n_outputs)
    if target.n_outputs <= kernel.MOST_OUTPUTS:
        return solve(all_outputs)

    n_features = sum(len(part.weights) for part in vectors)
    solution = np.empty((n_features + 1, target.n_outputs), np.float32)
    for first in range(0, target.n_outputs, kernel.MOST_OUTPUTS):
        group = slice(first, first + kernel.MOST_OUTPUTS)
        solution[:, group] = solve(all_outputs[group])
    return solution


def fit_ridge(vectors: Sequence[Vectors], numbers: Floats, cost: float, seed: int) -> Values:
    """Minimise |w|² / 2 + cost · Σ error², for numbers whose mean is 0."""
    scale = numbers.std() or 1
    targets = (numbers / scale).astype(np.float32)[:, None]
    problem = kernel.Problem(vectors, _INTERCEPT_SCALING)
    is_regression = True
    descent = kernel.Descent(problem, targets, cost, is_regression, seed)
    return _descend(descent, _RIDGE_TOLERANCE) * np.float32(scale)


def _descend(descent: kernel.Descent, tolerance: float) -> Values:
    """Pass over the authors until the solver has converged, and return its solution."""
    for _ in range(_MAX_PASSES):
        checkpoint()
        needs_another_pass = descent.sweep(tolerance)
        if not needs_another_pass:
            break
    solution = descent.solution()
    solution[-1] *= _INTERCEPT_SCALING
    return solution


def best_bias_shift(scores: Floats, bias: Floats, target: SignTarget, cost: float) -> Floats:
    """Return what to add to an SVM's biases, to make them optimal for its other coefficients.

    All vectors of terms point in a similar direction, so each step of a solver shifts every score.
    That shift is the last error to die away. Removing it here, by Newton's method, lets the solver
    stop after a quarter of the passes.
    """
    signs = target.signs(range(len(bias)))
    shift = np.zeros_like(bias)
    for _ in range(_NEWTON_STEPS):
        violations = np.maximum(1 - signs * (scores + shift), 0)
        n_violations = np.maximum((violations > 0).sum(axis=0), 1)
        penalty_slope = (bias + shift) / _INTERCEPT_SCALING**2
        slope = penalty_slope - 2 * cost * (signs * violations).sum(axis=0)
        curvature = 1 / _INTERCEPT_SCALING**2 + 2 * cost * n_violations
        shift -= slope / curvature
    return shift


def fit_liblinear_svm(
    vectors: Sequence[Vectors], target: SignTarget, cost: float, seed: int, tolerance: float
) -> Values:
    """Fit an SVM with liblinear, one class at a time."""
    bindings = late_import("liblinear.liblinear")
    nodes = kernel.LiblinearProblem(vectors, _INTERCEPT_SCALING)
    labels = np.empty(len(target))
    problem = _liblinear_problem(bindings, nodes, labels)
    parameter = bindings.parameter(f"-s 1 -B {_INTERCEPT_SCALING} -c {cost!r} -e {tolerance!r} -q")

    def train() -> Any:
        # liblinear shuffles with libc's rand(), which all threads share. So one fit runs at a time.
        with FORK_LOCK:
            bindings.liblinear.set_print_string_function(parameter.print_func)
            system.seed_c_random(seed + 1)  # glibc treats the seeds 0 and 1 alike
            return bindings.toPyModel(bindings.liblinear.train(problem, parameter))

    solution = np.empty((nodes.width, target.n_outputs), np.float32)
    for output in range(target.n_outputs):
        # liblinear's path depends on which side is positive. Making that the first author's side
        # keeps the result from depending on what the classes are called.
        signs = target.signs([output])[:, 0]
        labels[:] = signs * signs[0]
        _check_free_memory(nodes.width, len(labels))
        model = system.result_of(in_background(train))  # so that Ctrl-C is answered meanwhile
        coefficients = np.ctypeslib.as_array(model.w, (nodes.width,))
        solution[:, output] = coefficients * (model.get_labels()[0] * signs[0])
    solution[-1] *= _INTERCEPT_SCALING
    return solution


def _liblinear_problem(bindings: Any, nodes: kernel.LiblinearProblem, labels: Floats) -> Any:
    """Point liblinear at rows that the kernel wrote in its layout. Its constructor would copy."""
    row_addresses = nodes.addresses()
    row_type = ctypes.POINTER(bindings.feature_node)
    problem = bindings.problem.__new__(bindings.problem)
    problem.l = len(labels)
    problem.n = nodes.width
    problem.bias = _INTERCEPT_SCALING
    problem.y = labels.ctypes.data_as(ctypes.POINTER(ctypes.c_double))
    problem.x = row_addresses.ctypes.data_as(ctypes.POINTER(row_type))
    problem.keep_alive = (nodes, row_addresses, labels)
    return problem


def _check_free_memory(n_features: int, n_authors: int) -> None:
    """Raise MemoryError where liblinear, which never checks its allocations, would crash."""
    np.empty(n_features * 2 + n_authors * 16)

"""The L2-loss linear SVM, one class against the rest, with a bias: by liblinear or the kernel. And ridge regression."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np

from microtc_cli import kernel
from microtc_cli.arrays import Floats, Indices, Values
from microtc_cli.processes import UNFORKED, checkpoint, in_background, late_import

Parts = Sequence[
    tuple[kernel.View, Values, Values]
]  # for each tokenizer: counts, term weights, authors' scales

_LIBC = ctypes.CDLL(None)

# The constant feature behind the bias. At 1 it is as long as a whole unit vector, and the solver needs half as many
# passes again to reach all but the same decision values.
_CONSTANT = 0.5
_MOST_PASSES = 300

_RIDGE_TOLERANCE = 0.003  # of the numbers' standard deviation
LIBLINEAR_TOLERANCE = 0.1  # its default


def _signs(labels: Indices, outputs: Sequence[int]) -> Values:
    return np.where(labels[:, None] == outputs, np.float32(1), np.float32(-1))


def outputs(classes: int) -> int:
    """Two classes need only the first one's."""
    return classes if classes > 2 else 1


def _descend(
    problem: kernel.Problem,
    targets: Values,
    cost: float,
    regression: bool,
    seed: int,
    tolerance: float,
) -> Values:
    descent = kernel.Descent(problem, targets, cost, regression, seed)
    for _ in range(_MOST_PASSES):
        checkpoint()
        if not descent.sweep(tolerance):
            break
    solution = descent.solution()
    solution[-1] *= _CONSTANT
    return solution


def descend(
    parts: Parts, labels: Indices, classes: int, cost: float, seed: int, tolerance: float
) -> Values:
    """Weights by column and output, the bias last."""
    problem, wanted = kernel.Problem(parts, _CONSTANT), range(outputs(classes))
    if len(wanted) <= kernel.MOST_OUTPUTS:
        return _descend(problem, _signs(labels, wanted), cost, False, seed, tolerance)
    solution = np.empty((sum(len(weights) for _, weights, _ in parts) + 1, classes), np.float32)
    for first in wanted[:: kernel.MOST_OUTPUTS]:
        group = slice(first, first + kernel.MOST_OUTPUTS)
        solution[:, group] = _descend(
            problem, _signs(labels, wanted[group]), cost, False, seed, tolerance
        )
    return solution


def ridge(parts: Parts, numbers: Floats, cost: float, seed: int) -> Values:
    """The same for a number: it minimises |w|² / 2 + cost times the squared errors, for numbers around 0."""
    scale = numbers.std() or 1
    targets = (numbers / scale).astype(np.float32)[:, None]
    solution = _descend(
        kernel.Problem(parts, _CONSTANT), targets, cost, True, seed, _RIDGE_TOLERANCE
    )
    return solution * np.float32(scale)


def best_shift(scores: Floats, bias: Floats, labels: Indices, cost: float) -> Floats:
    """What to add to the biases, so that they are optimal for the other weights as they are.

    All vectors share a direction, so each step of a solver shifts every score, and that shift is the last error to
    die away. Taking it out lets the solver stop after a quarter of the passes.
    """
    signs, shift = _signs(labels, range(len(bias))), np.zeros_like(bias)
    for _ in range(5):  # Newton's method
        misses = np.maximum(1 - signs * (scores + shift), 0)
        slope = (bias + shift) / _CONSTANT**2 - 2 * cost * (signs * misses).sum(0)
        shift -= slope / (1 / _CONSTANT**2 + 2 * cost * np.maximum((misses > 0).sum(0), 1))
    return shift


def liblinear(
    parts: Parts, labels: Indices, classes: int, cost: float, seed: int, tolerance: float
) -> Values:
    """The same. The kernel writes the rows straight into liblinear's layout: its constructor would copy a matrix."""
    bindings = late_import("liblinear.liblinear")
    nodes, targets = kernel.LiblinearProblem(parts, _CONSTANT), np.empty(len(labels))
    addresses, problem = nodes.addresses(), bindings.problem.__new__(bindings.problem)
    problem.l, problem.n, problem.bias = len(targets), nodes.width, _CONSTANT
    problem.y = targets.ctypes.data_as(ctypes.POINTER(ctypes.c_double))
    problem.x = addresses.ctypes.data_as(ctypes.POINTER(ctypes.POINTER(bindings.feature_node)))
    problem.keep_alive = nodes, addresses, targets
    parameter = bindings.parameter(f"-s 1 -B {_CONSTANT} -c {cost!r} -e {tolerance!r} -q")

    def train() -> Any:
        with UNFORKED:  # it shuffles with libc's rand(), which the whole process shares: one seeded fit at a time
            bindings.liblinear.set_print_string_function(parameter.print_func)
            _LIBC.srand(ctypes.c_uint(seed + 1))  # glibc takes 0 for 1
            return bindings.toPyModel(bindings.liblinear.train(problem, parameter))

    solution = np.empty((nodes.width, outputs(classes)), np.float32)
    for output in range(outputs(classes)):
        # liblinear's path depends on which side is positive, so that is the first author's, whatever it is called.
        signs = _signs(labels, [output])[:, 0]
        targets[:] = signs * signs[0]
        np.empty(
            nodes.width * 2 + len(targets) * 16
        )  # liblinear never checks its allocations, so this fails first
        model = in_background(train).result()
        solution[:, output] = np.ctypeslib.as_array(model.w, (nodes.width,)) * (
            model.get_labels()[0] * signs[0]
        )
    solution[-1] *= _CONSTANT
    return solution

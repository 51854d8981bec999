"""liblinear's L2-loss linear SVM, one class against the rest, with a bias."""

import ctypes
import threading
from collections.abc import Iterable
from typing import Any

import numpy as np
from liblinear import liblinear as bindings
from numpy.typing import NDArray

from microtc_cli.features.vocabulary import Indices
from microtc_cli.features.weighting import Floats

Row = Iterable[tuple[NDArray[np.integer], NDArray[np.floating]]]  # columns and values, in pieces

# The solver shuffles with libc's rand(), which the whole process shares: one seeded fit at a time.
_RAND = threading.Lock()
_LIBC = ctypes.CDLL(None)

# The constant feature behind the bias. At 1 it is as long as a whole unit vector, and the solver needs half as many
# passes again to reach all but the same decision values.
_CONSTANT = 0.5


def _problem(rows: Iterable[Row], entries: int, width: int, targets: Floats) -> Any:
    """Writes the rows straight into liblinear's layout. Its constructor would need a whole matrix to copy."""
    nodes = np.empty(entries + 2 * len(targets), bindings.feature_node)
    index, value = nodes["index"], nodes["value"]
    starts, at = [], 0
    for row in rows:
        starts.append(at)
        for columns, values in row:
            end = at + len(columns)
            index[at:end], value[at:end] = columns + 1, values
            at = end
        index[at], value[at], index[at + 1] = width + 1, _CONSTANT, -1
        at += 2
    pointers = nodes.ctypes.data + nodes.itemsize * np.array(starts, np.uintp)
    problem = bindings.problem.__new__(bindings.problem)
    problem.l, problem.n, problem.bias = len(targets), width + 1, _CONSTANT
    problem.y = targets.ctypes.data_as(ctypes.POINTER(ctypes.c_double))
    problem.x = pointers.ctypes.data_as(ctypes.POINTER(ctypes.POINTER(bindings.feature_node)))
    problem.keep_alive = nodes, pointers, targets
    return problem


def solve(rows: Iterable[Row], entries: int, width: int, labels: Indices, cost: float, seed: int) -> Floats:
    """Weights by column, the bias last, for classes 0, 1, ... which all occur. Two classes get class 0's alone."""
    targets = np.empty(len(labels))
    problem = _problem(rows, entries, width, targets)
    parameter = bindings.parameter(f"-s 1 -B {_CONSTANT} -c {cost!r} -q")
    bindings.liblinear.set_print_string_function(parameter.print_func)
    classes = int(labels.max()) + 1
    weights = np.empty((width + 1, classes if classes > 2 else 1))
    for label in range(weights.shape[1]):
        targets[:] = np.where(labels == label, 1, -1)
        with _RAND:
            _LIBC.srand(ctypes.c_uint(seed + 1))  # glibc takes 0 for 1
            model = bindings.toPyModel(bindings.liblinear.train(problem, parameter))
        weights[:, label] = np.ctypeslib.as_array(model.w, (width + 1,)) * model.get_labels()[0]
    weights[-1] *= _CONSTANT
    return weights

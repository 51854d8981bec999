"""Rounding a member's tables, so that a model file needs one byte for each number.

A number keeps its sign, three bits of its mantissa, and one of 15 exponents. That leaves fewer
than 256 different values in a table. The error is about as large as the solver's own.
"""

import numpy as np

from microtc_cli.arrays import Values
from microtc_cli.model.members import Block

_KEPT_BITS = np.uint32(0xFFF00000)  # of a float32: the sign, the exponent and three more bits
_HALF_OF_THE_LAST_KEPT_BIT = 1 << 19
_SMALLEST_KEPT = 2**-14  # as a share of the table's largest number


def rounded(block: Block) -> Block:
    """Round a block of terms. The coefficients make up for the rounding of the weights."""
    weights = _round_in_place(block.weights.copy())
    corrections = np.divide(block.weights, weights, out=np.zeros_like(weights), where=weights > 0)
    coefficients = _round_in_place(block.coefficients * corrections[:, None])
    return Block(weights, coefficients)


def _round_in_place(values: Values) -> Values:
    """Round each number to four significant bits, and set the tiny ones to 0."""
    sizes = abs(values)
    is_kept = sizes > sizes.max(initial=0) * _SMALLEST_KEPT
    bits = values.view(np.uint32)
    bits += _HALF_OF_THE_LAST_KEPT_BIT
    bits &= np.where(is_kept, _KEPT_BITS, np.uint32(0))
    return values

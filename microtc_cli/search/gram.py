"""The SVM on inner products.

With few authors and millions of terms, any vectors with the same inner products pose the same problem, and the
Cholesky factor of the Gram matrix gives short ones. Gram matrices add up across tokenizers, and hold for any cost.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import blas, lapack, solve_triangular

from microtc_cli.features.counts import Counts
from microtc_cli.features.vocabulary import Indices
from microtc_cli.features.weighting import Floats, Values, Weighting
from microtc_cli.model import svm

_DENSE_SHARE = 1 / 32  # of the authors; for a term that more of them use, dense arithmetic is faster
_CHUNK_TERMS, _CHUNK_ENTRIES = 384, 32768  # to stay in the processor's cache


class Products:
    """One tokenizer's counts, laid out for inner products: frequent terms dense, the others by number of users."""

    def __init__(self, counts: Counts) -> None:
        self.counts = counts
        by_term = counts.matrix.T.tocsr()
        self._authors, self._largest = by_term.shape[1], int(by_term.data.max(initial=1))
        small = np.min_scalar_type(self._largest)
        most = min(int(_DENSE_SHARE * self._authors), 254)
        users = np.minimum(np.diff(by_term.indptr), most + 1).astype(np.uint8)
        ends = np.bincount(users, minlength=most + 1).cumsum()[: most + 1]
        _, *rare, self._frequent = np.split(users.argsort(kind="stable"), ends)
        frequent = by_term[self._frequent]
        frequent.data = frequent.data.astype(small)
        self._dense = frequent.toarray()
        self._groups = []
        for size, terms in enumerate(rare, 1):
            for start in range(0, len(terms), _CHUNK_ENTRIES // size):
                chunk = terms[start : start + _CHUNK_ENTRIES // size]
                entries = by_term.indptr.take(chunk) + np.arange(size)[:, None]
                authors, values = by_term.indices.take(entries), by_term.data.take(entries)
                self._groups.append((chunk, authors.astype(np.uint16), values.astype(small)))
        grouped = sum(array.nbytes for group in self._groups for array in group)
        self.nbytes = counts.nbytes + self._dense.nbytes + grouped

    def gram(self, weights: Values, weighting: Weighting) -> Values:
        """The lower triangle of all authors' inner products, before the block is scaled."""
        weights = weights * np.sqrt(self.counts.sizes)
        local = np.append(np.float32(0), weighting.local(np.arange(1, self._largest + 1, dtype=np.float32)))
        cells = np.zeros(self._authors**2, np.float32)
        for terms, users, counts in self._groups:
            weight = weights.take(terms)
            kept = weight.nonzero()[0]
            columns = users.take(kept, axis=1).astype(np.intp)
            rows, values = columns * self._authors, local.take(counts.take(kept, axis=1)) * weight.take(kept)
            for lag in range(len(users)):  # each user with the one so many places before
                end = len(users) - lag
                np.add.at(cells, (rows[lag:] + columns[:end]).ravel(), (values[lag:] * values[:end]).ravel())

        upper = cells.reshape(self._authors, self._authors).T
        for start in range(0, len(self._frequent), _CHUNK_TERMS):
            chunk = local.take(self._dense[start : start + _CHUNK_TERMS])
            chunk *= weights[self._frequent[start : start + _CHUNK_TERMS], None]
            upper = blas.ssyrk(1.0, chunk.T, 1.0, upper, overwrite_c=True)
        return upper.T


def decide(grams: Sequence[Values], weighting: Weighting, labels: Indices, cost: float, seed: int) -> Floats:
    """Trains on the authors whose label is not negative, and gives the others' decision values."""
    scales = weighting.scales(np.array([gram.diagonal() for gram in grams], np.float64)).astype(np.float32)
    lower = np.zeros_like(grams[0])
    for gram, scale in zip(grams, scales, strict=True):
        lower += gram * scale * scale[:, None]
    kernel = lower + lower.T
    np.fill_diagonal(kernel, lower.diagonal())
    train, test = (labels >= 0).nonzero()[0], (labels < 0).nonzero()[0]

    square = kernel[train][:, train].astype(np.float64)
    noise = 1e-6 * square.diagonal().max()  # of single precision
    factor, pivots, rank, _ = lapack.dpstrf(square.T, noise, overwrite_a=True)
    factor, columns = factor.T, np.arange(rank)
    # Rounding decides the pivots, and the solver's path follows the order of the rows: so keep the authors' order.
    rows = ([(columns[: row + 1], factor[row, : min(row + 1, rank)])] for row in pivots.argsort().tolist())
    solution = svm.solve(rows, len(train) * rank, rank, labels[train], cost, seed)
    duals = solve_triangular(factor[:rank, :rank], solution[:-1], trans="T", lower=True, check_finite=False)
    return np.asarray(kernel[test][:, train[pivots[:rank] - 1]] @ duals + solution[-1])

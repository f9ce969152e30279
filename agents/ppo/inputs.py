"""A batch of observations in standard units, as a first layer multiplies them."""

import numpy as np

from ...common.jit import Array, kernel, subroutine
from ...common.simd import WIDTH, load, multiply_add, store
from .moments import Moments

_SPARSE_BELOW = 0.25  # the share of inputs that are not 0


class Dense:
    """Rows of shape (rows, inputs)."""

    def __init__(self, rows: Array) -> None:
        self._rows = rows

    def take(self, chosen: Array) -> Dense:
        """Some of the rows."""
        return Dense(self._rows.take(chosen, axis=0))

    def times(self, weights: Array) -> Array:
        """`rows @ weights`."""
        return np.asarray(np.dot(self._rows, weights))

    def pass_back(self, slopes: Array, out: Array) -> None:
        """Write `rows.T @ slopes`, and under it the sum of `slopes`: a layer's gradient."""
        np.dot(self._rows.T, slopes, out=out[:-1])
        np.dot(np.ones(len(slopes), np.float32), slopes, out=out[-1])


class Sparse:
    """The same for grids and one-hot codes. Centring would fill in their zeros, so it is apart."""

    def __init__(self, spans: Array, columns: Array, values: Array, centres: Array) -> None:
        self._entries = spans, columns, values  # a row owns the entries in its (start, stop)
        self._centres = centres

    def take(self, chosen: Array) -> Sparse:
        return Sparse(self._entries[0].take(chosen, axis=0), *self._entries[1:], self._centres)

    def times(self, weights: Array) -> Array:
        sums = np.empty((len(self._entries[0]), weights.shape[1]), np.float32)
        sums[:] = -self._centres @ weights
        _accumulate(*self._entries, weights, sums, False)
        return sums

    def pass_back(self, slopes: Array, out: Array) -> None:
        np.dot(np.ones(len(slopes), np.float32), slopes, out=out[-1])
        np.dot(-self._centres[:, None], out[-1:], out=out[:-1])
        _accumulate(*self._entries, slopes, out, True)


def standardised(observations: Array, moments: Moments) -> Dense | Sparse:
    """In whichever form multiplies faster."""
    centres, scales = moments.table[0], 1 / moments.deviations
    sample = observations[:: -(-len(observations) // 256)]
    if np.count_nonzero(sample) > _SPARSE_BELOW * sample.size:
        return Dense((observations - centres.astype(np.float32)) * scales.astype(np.float32))
    spans = np.empty((len(observations), 2), np.int64)
    room = np.count_nonzero(observations != 0) + 1
    columns, values = np.empty(room, np.uint32), np.empty(room, np.float32)
    _compress(observations, scales.astype(np.float32), spans, columns, values)
    return Sparse(spans, columns, values, (centres * scales).astype(np.float32))


@kernel
def _compress(rows: Array, scales: Array, spans: Array, columns: Array, values: Array) -> None:
    end = np.uint64(0)
    for row in range(len(rows)):
        spans[row, 0] = end
        for column in range(np.uint64(len(scales))):
            columns[end], values[end] = column, rows[row, column] * scales[column]
            end += np.uint64(rows[row, column] != 0)
        spans[row, 1] = end


@subroutine
def _add(source: Array, start: int, factor: float, target: Array, at: int, count: int) -> None:
    total = multiply_add(load(source, start, count), factor, load(target, at, count))
    store(target, at, count, total)


@kernel
def _accumulate(
    spans: Array, columns: Array, values: Array, source: Array, target: Array, transposed: bool
) -> None:
    """Add the sparse matrix, or its transpose, times `source` to `target`."""
    width = source.shape[1]
    whole = width - width % WIDTH
    for row in range(len(spans)):
        for entry in range(np.uint64(spans[row, 0]), np.uint64(spans[row, 1])):
            ours, theirs, factor = row * width, np.int64(columns[entry]) * width, values[entry]
            start, at = (ours, theirs) if transposed else (theirs, ours)
            for k in range(0, whole, WIDTH):
                _add(source, start + k, factor, target, at + k, WIDTH)
            if whole < width:
                _add(source, start + whole, factor, target, at + whole, width - whole)

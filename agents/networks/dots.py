"""What a neuron gets from the inputs of 16 rows, in two ways that round alike to the last bit.

Each adds up every 16th product in turn, and then those 16 sums in pairs, pairs of pairs and so on.
`dense` has shape (neurons, width): a neuron's input weights, padded to whole packs.
"""

from typing import Any

import numpy as np

from ...common.jit import Array, subroutine
from ...common.simd import (
    WIDTH,
    Pack,
    add_neighbouring_fours,
    add_neighbours,
    full,
    load,
    multiply_add,
)


@subroutine
def row_dots(rows: Array, first: int, wanted: Any, dense: Array, neuron: Any) -> Pack:
    """For the rows from `first` on that have a bit set in `wanted`. It suits long rows."""
    a = _four_rows(rows, first, wanted, dense, neuron)
    b = _four_rows(rows, first + 4, wanted >> 4, dense, neuron)
    c = _four_rows(rows, first + 8, wanted >> 8, dense, neuron)
    d = _four_rows(rows, first + 12, wanted >> 12, dense, neuron)
    return add_neighbouring_fours(add_neighbouring_fours(a, b), add_neighbouring_fours(c, d))


@subroutine
def _four_rows(rows: Array, first: int, wanted: int, dense: Array, neuron: Any) -> Pack:
    a, b, c, d = full(0), full(0), full(0), full(0)
    if not wanted & 15:
        return a
    length, last = rows.shape[1], len(rows) - 1
    at_a, at_b = first * length, min(first + 1, last) * length
    at_c, at_d = min(first + 2, last) * length, min(first + 3, last) * length
    start, whole = np.int64(neuron) * dense.shape[1], length & -WIDTH
    for k in range(0, whole, WIDTH):
        weights = load(dense, start + k, WIDTH)
        a = multiply_add(load(rows, at_a + k, WIDTH), weights, a)
        b = multiply_add(load(rows, at_b + k, WIDTH), weights, b)
        c = multiply_add(load(rows, at_c + k, WIDTH), weights, c)
        d = multiply_add(load(rows, at_d + k, WIDTH), weights, d)
    rest = length - whole
    if rest:
        weights = load(dense, start + whole, WIDTH)
        a = multiply_add(load(rows, at_a + whole, rest), weights, a)
        b = multiply_add(load(rows, at_b + whole, rest), weights, b)
        c = multiply_add(load(rows, at_c + whole, rest), weights, c)
        d = multiply_add(load(rows, at_d + whole, rest), weights, d)
    return add_neighbours(add_neighbours(a, b), add_neighbours(c, d))


def room_for_columns(inputs: int) -> int:
    """The floats that `column_dots` reads. Those after the last input's pack must be 0."""
    return (inputs + 3) * WIDTH


@subroutine
def column_dots(columns: Array, at: int, inputs: int, dense: Array, neuron: Any) -> Pack:
    """For rows that lie in `columns` from `at` on, a pack for each input. It suits short rows."""
    total = _four_columns(columns, at, 0, inputs, dense, neuron)
    total = total + _four_columns(columns, at, 4, inputs, dense, neuron)
    if inputs <= 8:
        return total
    more = _four_columns(columns, at, 8, inputs, dense, neuron)
    return total + (more + _four_columns(columns, at, 12, inputs, dense, neuron))


@subroutine
def _four_columns(
    columns: Array, at: int, first: int, inputs: int, dense: Array, neuron: Any
) -> Pack:
    a, b, c, d = full(0), full(0), full(0), full(0)
    row, k = np.uint64(neuron), first
    while k < inputs:
        a = multiply_add(load(columns, at + k * WIDTH, WIDTH), dense[row, np.uint64(k)], a)
        b = multiply_add(
            load(columns, at + (k + 1) * WIDTH, WIDTH), dense[row, np.uint64(k + 1)], b
        )
        c = multiply_add(
            load(columns, at + (k + 2) * WIDTH, WIDTH), dense[row, np.uint64(k + 2)], c
        )
        d = multiply_add(
            load(columns, at + (k + 3) * WIDTH, WIDTH), dense[row, np.uint64(k + 3)], d
        )
        k += WIDTH
    return (a + b) + (c + d)

"""From packs of outputs to actions."""

import numpy as np

from ...common.jit import Array, subroutine
from ...common.simd import WIDTH, Pack, full, if_greater, load, multiply_add, store
from .activations import SIGMOID
from .interface import Decoding

_LARGEST, _POSITIVE, _SCALED, _ROUNDED, _LINEAR = map(int, Decoding)


@subroutine
def _decide(
    decoding: int, activation: int, values: Array, sums_at: int, output: int, choices: int
) -> Pack:
    """One component of 16 actions: an index, a sum, or a share of the way from low to high."""
    best = load(values, sums_at + output * WIDTH, WIDTH)
    if decoding == _LINEAR:
        return best
    if decoding == _POSITIVE:
        return if_greater(best, 0, 1, 0)
    if decoding == _LARGEST:
        # Sums rank as activations do, and do not tie when those saturate.
        index = full(0)
        for choice in range(1, choices):
            other = load(values, sums_at + (output + choice) * WIDTH, WIDTH)
            index, best = (
                if_greater(other, best, choice, index),
                if_greater(other, best, other, best),
            )
        return index
    value = load(values, output * WIDTH, WIDTH)
    return value if activation == SIGMOID else multiply_add(value, 0.5, 0.5)


@subroutine
def write_actions(
    decoding: int,
    activation: int,
    components: Array,
    values: Array,
    sums_at: int,
    decision_at: int,
    actions: Array,
    row: int,
    count: int,
) -> None:
    """Of `count` rows from `row` on. `values` holds the outputs' packs, and later their sums'."""
    output, at, first = 0, np.uint64(decision_at), np.uint64(row)  # unsigned, so loops vectorise
    for k in range(len(components)):
        choices, low, high = int(components[k, 0]), components[k, 1], components[k, 2]
        store(values, at, WIDTH, _decide(decoding, activation, values, sums_at, output, choices))
        output += choices
        if decoding <= _POSITIVE:
            for r in range(np.uint64(count)):
                actions[first + r, k] = int(low) + np.int32(values[at + r])
        else:
            zero, scale = (0.0, 1.0) if decoding == _LINEAR else (low, high - low)
            for r in range(np.uint64(count)):
                action = min(max(zero + values[at + r] * scale, low), high)
                actions[first + r, k] = np.rint(action) if decoding == _ROUNDED else action

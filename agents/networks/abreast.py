"""Advances networks that play only a few rows each: a pack holds 16 rows of several networks.

Every sum is added up in the order of `player.py`, so a network acts alike in both, bit for bit.
"""

import numpy as np

from ...common.jit import Array, kernel, subroutine
from ...common.simd import (
    WIDTH,
    Pack,
    aligned_zeros,
    full,
    if_greater,
    load,
    multiply_add,
    nonzero_bits,
    store,
)
from .actions import write_actions
from .activations import RELU, TANH, activate
from .dots import row_dots


def workspace(firsts: Array, rows: int) -> tuple[Array, ...]:
    """The last arguments of `advance_abreast`, for networks with so many rows each."""
    spans = np.array([firsts[:-1], firsts[1:]], np.uint32).repeat(rows, axis=1)
    ones = np.ones((1, WIDTH), np.float32)
    return *spans, aligned_zeros(WIDTH, WIDTH), ones, *np.zeros((3, WIDTH), np.uint32)


@subroutine
def _products(observations: Array, row: int, dense: Array, neuron: int) -> Pack:
    """A pack that adds up to what a neuron gets from the inputs."""
    total, inputs = full(0), observations.shape[1]
    start, at, whole = neuron * dense.shape[1], row * inputs, inputs & -WIDTH
    for k in range(0, whole, WIDTH):
        total = multiply_add(
            load(observations, at + k, WIDTH), load(dense, start + k, WIDTH), total
        )
    if whole < inputs:
        rest = load(observations, at + whole, inputs - whole)
        total = multiply_add(rest, load(dense, start + whole, WIDTH), total)
    return total


@kernel
def advance_abreast(
    observations: Array,
    awake: Array,
    table: Array,
    dense: Array,
    slots: Array,
    weights: Array,
    rules: Array,
    components: Array,
    memory: Array,
    values: Array,
    actions: Array,
    starts: Array,
    stops: Array,
    products: Array,
    ones: Array,
    awake_columns: Array,
    columns: Array,
    neurons: Array,
) -> bool:
    """As `player._advance`. A row's neurons are `starts[row] : stops[row]`.

    The last three have room for a block: its columns that are awake; then, for one slot at a time,
    those of them that have a neuron there, and those neurons. `products` has a row for each.
    """
    activation, decoding, outputs = rules[1], rules[2], rules[3]
    past_at = memory.shape[1] * WIDTH
    sums_at, scratch_at = 2 * past_at, 2 * past_at + outputs * WIDTH
    broken = 0
    for block in range(len(memory)):
        row = block * WIDTH
        count = min(WIDTH, len(awake) - row)
        wakes, most, woken = load(awake, row, count), 0, np.uint64(0)
        for column in range(np.uint64(count)):
            index = np.uint64(row) + column
            most = max(most, int(np.int64(stops[index]) - np.int64(starts[index])))
            awake_columns[woken] = column
            woken += np.uint64(awake[index] > 0)
        for slot in range(most):
            past = if_greater(wakes, 0, load(memory, block * past_at + slot * WIDTH, WIDTH), 0)
            store(values, past_at + slot * WIDTH, WIDTH, past)
            store(memory, block * past_at + slot * WIDTH, WIDTH, past)
        if not woken:
            continue

        for turn in range(outputs, outputs + most):
            slot = turn if turn < most else turn - most  # hidden nodes, then outputs
            fired = np.uint64(0)
            for k in range(woken):
                owner = np.uint32(row + awake_columns[k])
                neuron = starts[owner] + slot
                columns[fired], neurons[fired] = awake_columns[k], neuron
                fired += np.uint64(neuron < stops[owner])
            for k in range(fired):
                part = _products(observations, row + columns[k], dense, neurons[k])
                store(products, k * WIDTH, WIDTH, part)
            dots = row_dots(products, 0, (1 << np.int64(fired)) - 1, ones, 0)
            broken |= nonzero_bits(dots * 0) & ((1 << np.int64(fired)) - 1)
            store(values, scratch_at, WIDTH, dots)

            at = sums_at + slot * WIDTH if slot < outputs else slot * WIDTH
            for k in range(fired):
                column, neuron = columns[k], neurons[k]
                total = dense[neuron, np.uint32(observations.shape[1])]
                total += values[np.uint32(scratch_at + k)]
                for link in range(table[neuron].start, table[neuron].stop):
                    total += values[np.uint32(slots[link] + column)] * weights[link]
                values[np.uint32(at + column)] = total
            kind = TANH if activation == RELU and slot < outputs else activation
            value = if_greater(wakes, 0, activate(kind, load(values, at, WIDTH)), 0)
            store(values, slot * WIDTH, WIDTH, value)
            store(memory, block * past_at + slot * WIDTH, WIDTH, value)
        write_actions(
            decoding, activation, components, values, sums_at, scratch_at, actions, row, count
        )
    return not broken

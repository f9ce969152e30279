"""Advances networks that play one row each, 16 of them side by side in a pack.

That is a generation on an env without luck. Every sum is added up in the order of `player.py`,
so a network acts the same to the last bit in both.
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
    row_dots,
    store,
)
from .actions import write_actions
from .activations import RELU, TANH, activate


def workspace() -> tuple[Array, ...]:
    """The last three arguments of `advance_abreast`."""
    ones = np.ones((1, WIDTH), np.float32)
    return aligned_zeros(WIDTH, WIDTH), ones, np.zeros((2, WIDTH), np.uint32)


@subroutine
def _products(observations: Array, row: int, dense: Array, neuron: int) -> Pack:
    """A pack that adds up to what a neuron gets from the inputs."""
    total, inputs = full(0), observations.shape[1]
    for at in range(0, inputs, WIDTH):
        weights = load(dense, neuron * dense.shape[1] + at, WIDTH)
        total = multiply_add(load(observations, row * inputs + at, inputs - at), weights, total)
    return total


@kernel
def advance_abreast(
    observations: Array,
    awake: Array,
    firsts: Array,
    table: Array,
    dense: Array,
    slots: Array,
    weights: Array,
    rules: Array,
    components: Array,
    memory: Array,
    values: Array,
    actions: Array,
    products: Array,
    ones: Array,
    firing: Array,
) -> bool:
    """As `player._advance`, but a block's rows are 16 networks.

    For one slot at a time, `firing` lists the columns whose network is awake and has a neuron
    there, and those neurons. `products` has a row for each.
    """
    activation, decoding, outputs = rules[1], rules[2], rules[3]
    past_at = memory.shape[1] * WIDTH
    sums_at, scratch_at = 2 * past_at, 2 * past_at + outputs * WIDTH
    broken = 0
    for block in range(len(memory)):
        row = block * WIDTH
        count = min(WIDTH, len(awake) - row)
        wakes, most = load(awake, row, count), 0
        for index in range(row, row + count):
            most = max(most, firsts[np.uint32(index + 1)] - firsts[np.uint32(index)])
        for slot in range(most):
            past = if_greater(wakes, 0, load(memory, block * past_at + slot * WIDTH, WIDTH), 0)
            store(values, past_at + slot * WIDTH, WIDTH, past)
            store(memory, block * past_at + slot * WIDTH, WIDTH, past)
        if not nonzero_bits(wakes):
            continue

        for turn in range(outputs, outputs + most):
            slot = turn if turn < most else turn - most  # hidden nodes, then outputs
            fired = np.uint64(0)
            for column in range(np.uint64(count)):
                network = np.uint32(row + column)
                neuron = firsts[network] + slot
                firing[0, fired], firing[1, fired] = column, neuron
                fired += np.uint64((neuron < firsts[np.uint32(network + 1)]) & (awake[network] > 0))
            for k in range(fired):
                part = _products(observations, row + firing[0, k], dense, firing[1, k])
                store(products, k * WIDTH, WIDTH, part)
            dots = row_dots(products, 0, 0xFFFF, ones, 0)
            broken |= nonzero_bits(dots * 0) & ((1 << np.int64(fired)) - 1)
            store(values, scratch_at, WIDTH, dots)

            at = sums_at + slot * WIDTH if slot < outputs else slot * WIDTH
            for k in range(fired):
                column, neuron = firing[0, k], firing[1, k]
                total = dense[neuron, np.uint32(observations.shape[1])]
                total += values[np.uint32(scratch_at + k)]
                for link in range(table[neuron, 0], table[neuron, 1]):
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

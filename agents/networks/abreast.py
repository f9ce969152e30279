"""Advances networks that play only a few rows each: a pack holds 16 awake rows of any networks.

Every sum is added up in the order of `player.py`, so a network acts alike in both, bit for bit.
"""

from typing import Any

import numpy as np

from ...common.jit import Array, kernel, subroutine
from ...common.simd import (
    WIDTH,
    Pack,
    aligned_zeros,
    full,
    load,
    multiply_add,
    nonzero_bits,
    store,
)
from .actions import write_actions
from .activations import RELU, TANH, activate
from .dots import row_dots

_ROW = np.dtype(
    [
        ("first", np.uint32),  # its network's first neuron
        ("neurons", np.uint32),
        ("was_awake", np.bool_),
    ],
    align=True,
)


def workspace(firsts: Array, rows: int, most_neurons: int, actions: Array) -> tuple[Array, ...]:
    """The last arguments of `advance_abreast`, for networks with so many rows each."""
    records = np.zeros((len(firsts) - 1) * rows, _ROW)
    records["first"], records["neurons"] = firsts[:-1].repeat(rows), np.diff(firsts).repeat(rows)
    return (
        records,
        np.zeros(len(records) + 1, np.uint32),
        aligned_zeros(most_neurons * WIDTH, WIDTH),
        np.ones((1, WIDTH), np.float32),
        aligned_zeros(most_neurons * WIDTH),
        np.zeros((WIDTH, actions.shape[1]), actions.dtype),
    )


@subroutine
def _products(observations: Array, row: int, dense: Array, neuron: Any) -> Pack:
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
    records: Array,
    woken: Array,
    products: Array,
    ones: Array,
    dots: Array,
    decided: Array,
) -> bool:
    """As `player._advance`, but `memory` is (rows, slots): this step's neurons, then the last's.

    `woken` lists the rows that are awake. The rest is scratch for 16 of them: `products` has a pack
    and `dots` a number for each of their neurons, and `decided` has their actions.
    """
    activation, decoding, outputs = rules[0].activation, rules[0].decoding, rules[0].outputs
    most = np.uint64(memory.shape[1] // 2)
    sums_at, scratch_at = outputs * WIDTH, 2 * outputs * WIDTH
    num_woken, broken = np.uint64(0), 0
    for row in range(np.uint64(len(records))):
        woken[num_woken] = row
        num_woken += np.uint64(awake[row] > 0)
        records[row].was_awake &= awake[row] > 0

    for start in range(0, np.int64(num_woken), WIDTH):
        rows = woken[start : min(start + WIDTH, np.int64(num_woken))]
        listed, deepest = 0, 0
        for row in rows:
            record = records[row]
            for k in range(np.uint64(record.neurons)):
                memory[row, most + k] = memory[row, k] if record.was_awake else 0
                part = _products(observations, row, dense, np.int64(record.first + k))
                store(products, listed * WIDTH, WIDTH, part)
                listed += 1
            record.was_awake, deepest = True, max(deepest, int(np.int64(record.neurons)))
        for at in range(0, listed, WIDTH):
            wanted = (1 << min(listed - at, WIDTH)) - 1
            sums = row_dots(products, at, wanted, ones, 0)
            broken |= nonzero_bits(sums * 0) & wanted
            store(dots, at, WIDTH, sums)

        for turn in range(outputs, outputs + deepest):
            slot = np.uint64(turn if turn < deepest else turn - deepest)  # hidden nodes come first
            is_output, is_heard, dot = turn >= deepest, False, slot
            at = sums_at + np.int64(slot) * WIDTH if is_output else scratch_at
            for column, row in enumerate(rows):
                record = records[row]
                if slot < record.neurons:
                    neuron = record.first + slot
                    total = dense[neuron, np.uint64(observations.shape[1])] + dots[dot]
                    for link in range(table[neuron].start, table[neuron].stop):
                        total += memory[row, np.uint32(slots[link] // WIDTH)] * weights[link]
                    values[np.uint64(at + column)] = total
                    is_heard |= table[neuron].is_heard
                dot += record.neurons
            if is_heard:
                kind = TANH if activation == RELU and is_output else activation
                value = activate(kind, load(values, at, WIDTH))
                at = at - sums_at if is_output else at
                store(values, at, WIDTH, value)
                for column, row in enumerate(rows):
                    memory[row, slot] = values[np.uint64(at + column)]

        count = len(rows)
        write_actions(
            decoding, activation, components, values, sums_at, scratch_at, decided, 0, count
        )
        for column, row in enumerate(rows):
            for component in range(np.uint64(actions.shape[1])):
                actions[row, component] = decided[np.uint64(column), component]
    return not broken

"""A batch of networks as plain functions, cheap enough to make for a handful of calls."""

import struct
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces

from ...common.jit import Array, bound, kernel
from ...common.simd import WIDTH, aligned_zeros, full, load, multiply_add, nonzero_bits, store
from .activations import RELU, TANH, activate, number_of
from .batch import Networks
from .dots import column_dots, room_for_columns, row_dots
from .interface import Interface
from .player import NOT_FINITE
from .wiring import lay_out


def function_interface(inputs: int, outputs: int) -> Interface:
    """Of networks from any numbers to any numbers."""
    return Interface(
        spaces.Box(-np.inf, np.inf, (inputs,)), spaces.Box(-np.inf, np.inf, (outputs,), np.float64)
    )


def as_rows(inputs: Any, width: int) -> Array:
    """One row of numbers, or a table of them, as a contiguous float64 array."""
    try:
        array = np.asarray(inputs, np.float64, "C")
    except TypeError, ValueError:
        array = None
    if array is None or array.ndim not in (1, 2) or array.shape[-1] != width:
        got = f"shape {array.shape}" if array is not None and array.ndim else f"{inputs!r:.60}"
        raise ValueError(
            f"the network has inputs={width}, so it takes a row of {width} numbers or a table "
            f"with {width} columns, but got {' '.join(got.split())}"
        )
    return array


class Bench:
    """The one layout and the buffers on which a batch's networks take turns."""

    def __init__(self, networks: Networks) -> None:
        interface = networks.interface
        self.networks, self.width = networks, interface.num_inputs
        most_neurons = interface.num_outputs + int(networks.hidden.max())
        self.remembers = bool(networks.links.delayed.any())
        self.memory = aligned_zeros(len(networks) if self.remembers else 0, most_neurons, WIDTH)
        scratch = aligned_zeros(2 * most_neurons * WIDTH + room_for_columns(self.width))
        self.row, self.outputs = np.zeros((1, self.width)), np.zeros((1, interface.num_outputs))
        activation = number_of(networks.activation)
        shared = (*lay_out(networks, most_neurons), activation, self.memory, scratch)
        single = np.zeros((1, self.width), np.float32)
        self.answer = bound(_answer, *shared, single, self.row, self.outputs, 0, leaving=3)
        """Takes a table, an array for the outputs, and a network's index."""
        self.answer_row = partial(self.answer, self.row, self.outputs)
        self.write_row = partial(struct.Struct(f"{self.width}d").pack_into, self.row.data, 0)
        self.read_outputs = self.outputs[0].data.tolist


class Net:
    """One network, as a fitness function gets it. It starts with an empty memory."""

    __slots__ = ("_answer", "_bench", "_read", "_write", "calls", "index")

    def __init__(self, bench: Bench, index: int) -> None:
        self.index = index
        """Its place in its batch."""
        self.calls = 0
        """How many rows it has answered."""
        self._bench, self._answer = bench, bench.answer_row
        self._write, self._read = bench.write_row, bench.read_outputs
        if bench.remembers:
            self.reset()

    def __call__(self, inputs: Any) -> Any:
        """The outputs: a list for a list or a tuple, an array for an array or a table."""
        if type(inputs) is tuple or type(inputs) is list:
            try:
                self._write(*inputs)
            except OverflowError, TypeError, struct.error:
                pass  # a table, or a mistake
            else:
                if not self._answer(self.index):
                    raise ValueError(NOT_FINITE)
                self.calls += 1
                return self._read()
        bench = self._bench
        rows = as_rows(inputs, bench.width)
        table = rows if (is_table := rows.ndim == 2) else rows[None]
        outputs = np.empty((len(table), bench.outputs.size))
        if not bench.answer(table, outputs, self.index):
            raise ValueError(NOT_FINITE)
        self.calls += len(table)
        return outputs if is_table else outputs[0]

    def activate(self, inputs: Any) -> list[float]:
        """The outputs as a list, as in neat-python."""
        outputs = self(inputs)
        return outputs if type(outputs) is list else list(outputs.tolist())

    def reset(self) -> None:
        """Forget all earlier rows. Only a recurrent network remembers any."""
        self._bench.memory[self.index : self.index + 1] = 0

    def __repr__(self) -> str:
        return f"<network {self.index} of {len(self._bench.networks)}>"


@kernel
def _answer(
    firsts: Array,
    table: Array,
    dense: Array,
    slots: Array,
    weights: Array,
    activation: int,
    memory: Array,
    scratch: Array,
    single: Array,
    rows: Array,
    answers: Array,
    network: int,
) -> bool:
    """One network's outputs for each row, rounded as in `_advance`. Return whether all are finite.

    `scratch` is in packs: this step's neurons, the last step's, and the inputs.
    """
    past_at, inputs, outputs = memory.shape[1] * WIDTH, rows.shape[1], answers.shape[1]
    first, neurons = firsts[network], firsts[network + 1] - firsts[network]
    inputs_at, outer = 2 * past_at, TANH if activation == RELU else activation
    stride = 1 if len(memory) or len(rows) == 1 else WIDTH  # with a memory, rows come in turn
    for start in range(0, len(rows), stride):
        count, row = np.uint64(min(stride, len(rows) - start)), np.uint64(start)
        for k in range(inputs):
            single[0, np.uint64(k)] = rows[row, np.uint64(k)]
            for r in range(count if stride > 1 else np.uint64(0)):
                scratch[np.uint64(inputs_at + k * WIDTH) + r] = rows[row + r, np.uint64(k)]
        for slot in range(neurons if len(memory) else 0):
            past = load(memory, network * past_at + slot * WIDTH, WIDTH)
            store(scratch, past_at + slot * WIDTH, WIDTH, past)

        for turn in range(outputs, outputs + neurons):
            slot = turn if turn < neurons else turn - neurons  # hidden nodes, then outputs
            neuron = np.uint32(first + slot)
            total = full(dense[neuron, np.uint32(inputs)])
            if table[neuron].listens and stride == 1:
                total = total + row_dots(single, 0, 1, dense, neuron)
            elif table[neuron].listens:
                total = total + column_dots(scratch, inputs_at, inputs, dense, neuron)
            if nonzero_bits(total * 0) & ((1 << np.int64(count)) - 1):
                return False
            for link in range(table[neuron].start, table[neuron].stop):
                total = multiply_add(load(scratch, slots[link], WIDTH), weights[link], total)
            if slot < outputs:
                store(scratch, slot * WIDTH, WIDTH, total)
                for r in range(count):
                    answers[row + r, np.uint64(slot)] = scratch[np.uint64(slot * WIDTH) + r]
            if table[neuron].is_heard:
                value = activate(outer if slot < outputs else activation, total)
                store(scratch, slot * WIDTH, WIDTH, value)
                if len(memory):
                    store(memory, network * past_at + slot * WIDTH, WIDTH, value)
    return True

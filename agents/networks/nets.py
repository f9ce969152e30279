"""A batch of networks as plain functions, cheap enough to make for a handful of calls."""

import struct
from functools import cached_property, partial
from typing import Any

import numpy as np
from gymnasium import spaces

from ...common.jit import Array
from ...common.simd import WIDTH, aligned_zeros
from .batch import Networks
from .interface import Interface
from .player import NOT_FINITE, Player


def function_interface(inputs: int, outputs: int) -> Interface:
    """Of networks from any numbers to any numbers."""
    return Interface(
        spaces.Box(-np.inf, np.inf, (inputs,)), spaces.Box(-np.inf, np.inf, (outputs,), np.float64)
    )


def as_rows(inputs: Any, width: int) -> Array:
    """One row of numbers, or a table of them, as an array."""
    try:
        array = inputs if type(inputs) is np.ndarray else np.asarray(inputs, float)
    except (TypeError, ValueError):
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
        self.networks, self.width = networks, networks.interface.num_inputs
        self.remembers = bool(networks.links.delayed.any())
        self.row = np.zeros(self.width, np.float32)
        player = Player(networks, in_turn=True)
        self.firsts, self.memory = player.firsts, player.memory
        self.advance, outputs = player.turns(self.row[None])
        self.outputs: Array = outputs[0]
        self.write_row = partial(struct.Struct(f"{self.width}f").pack_into, self.row.data, 0)
        self.read_outputs = self.outputs.data.tolist
        self._table = np.zeros((0, self.width), np.float32)

    @cached_property
    def memories(self) -> Array:
        """One for each network."""
        return aligned_zeros(len(self.networks), *self.memory.shape)

    def play_table(self, firsts: Array, table: Array) -> Array:
        """The outputs of one network that has no memory."""
        if (rows := len(table)) > len(self._table):
            room = max(rows, 2 * len(self._table), WIDTH)
            self._player = Player(self.networks, room, in_turn=True)
            self._table = np.zeros((room, self.width), np.float32)
            self._advance_table, self._answers = self._player.turns(self._table)
        if not rows:
            return np.zeros((0, len(self.outputs)))
        self._table[:rows], self._player.rules[0] = table, rows
        if not self._advance_table(firsts, self._player.memory):
            raise ValueError(NOT_FINITE)
        return self._answers[:rows].copy()


class Net:
    """One network, as a fitness function gets it. It starts with an empty memory."""

    __slots__ = ("_advance", "_bench", "_firsts", "_memory", "_read", "_write", "calls", "index")

    def __init__(self, bench: Bench, index: int) -> None:
        self.index = index
        """Its place in its batch."""
        self.calls = 0
        """How many rows it has answered."""
        self._bench, self._write, self._read = bench, bench.write_row, bench.read_outputs
        self._firsts, self._memory = bench.firsts[index : index + 2], bench.memory
        if bench.remembers:
            self._memory = bench.memories[index]
            self.reset()
        self._advance = bench.advance

    def __call__(self, inputs: Any) -> Any:
        """The outputs: a list for a list or a tuple, an array for an array or a table."""
        if type(inputs) is tuple or type(inputs) is list:
            try:
                self._write(*inputs)
            except (OverflowError, TypeError, struct.error):
                return self._of_array(inputs)
            if not self._advance(self._firsts, self._memory):
                raise ValueError(NOT_FINITE)
            self.calls += 1
            return self._read()
        return self._of_array(inputs)

    def activate(self, inputs: Any) -> list[float]:
        """The outputs as a list, as in neat-python."""
        outputs = self(inputs)
        return outputs if type(outputs) is list else list(outputs.tolist())

    def reset(self) -> None:
        """Forget all earlier rows. Only a recurrent network remembers any."""
        self._memory.fill(0)

    def _of_array(self, inputs: Any) -> Array:
        bench = self._bench
        array = as_rows(inputs, bench.width)
        if array.ndim == 1:
            bench.row[:] = array
            if not self._advance(self._firsts, self._memory):
                raise ValueError(NOT_FINITE)
            self.calls += 1
            return bench.outputs.copy()
        if bench.remembers:
            return np.reshape([*map(self._of_array, array)], (len(array), len(bench.outputs)))
        self.calls += len(array)
        return bench.play_table(self._firsts, array)

    def __repr__(self) -> str:
        return f"<network {self.index} of {len(self._bench.networks)}>"

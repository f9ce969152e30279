"""Advances a whole batch of networks by one step, in one kernel call.

A network plays its rows 16 at a time, one row in each position of a pack. Links from inputs are
a dense dot product, since evolved networks keep most of them; links between neurons are a list.
Networks with one row each would leave their packs all but empty, and go to `abreast.py`.
A row's result does not depend on the other rows, so neither does it on how work is divided.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...common.jit import Array, bound, kernel, subroutine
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
from .abreast import advance_abreast, workspace
from .actions import write_actions
from .activations import RELU, TANH, activate, number_of
from .batch import Networks, check_weights
from .interface import Decoding
from .layers import Layers, are_layered, fire_layers

_ABREAST_FROM = 4  # networks
NOT_FINITE = "an observation holds NaN or infinity, or overflows the network"


class Player:
    """Networks in play: each runs `episodes` episodes side by side, each with its own memory.

    `spare_lanes` pads the actions, for a vector env with more lanes than are played.
    """

    def __init__(
        self, networks: Networks, episodes: int = 1, spare_lanes: int = 0, *, nudged: bool = False
    ) -> None:
        interface = self.interface = networks.interface
        self.num_lanes = len(networks) * episodes
        rows = episodes * interface.num_agents
        most_neurons = interface.num_outputs + int(networks.hidden.max())
        layered = are_layered(networks)
        is_abreast = rows == 1 and len(networks) >= _ABREAST_FROM and not (nudged or layered.any())
        blocks = -(-len(networks) // WIDTH) if is_abreast else len(networks) * -(-rows // WIDTH)
        self.memory = aligned_zeros(blocks, most_neurons, WIDTH)
        """The last value of each output, then each hidden node, for each block of 16 rows."""
        self.nudges = aligned_zeros(blocks * nudged, interface.num_outputs, WIDTH)
        """If `nudged`: added to the outputs' sums for one action, then replaced by the sums."""
        self._layers: tuple[Any, ...] = ()
        carried = aligned_zeros(blocks * bool(layered.any()), interface.num_outputs, WIDTH)
        if layered.any():
            layers = Layers(networks, layered)
            networks, self._layers = layers.rest, layers.arguments(carried, self.memory)

        space = interface.action_space
        self._actions = np.zeros((self.num_lanes + spare_lanes, *(space.shape or ())), space.dtype)
        self._shape = (len(networks) * rows, interface.num_inputs)
        self._everyone = np.ones(self.num_lanes, np.float32)
        rules = [rows, number_of(networks.activation), interface.decoding]
        self._advance: Callable[..., bool] = advance_abreast if is_abreast else _advance
        own = workspace() if is_abreast else (carried, self.nudges, np.zeros(blocks, bool))
        self._arguments = (
            *lay_out(networks, most_neurons),
            np.array([*rules, interface.num_outputs, interface.num_agents]),
            interface.components,
            self.memory,
            aligned_zeros((2 * most_neurons + interface.num_outputs + 1) * WIDTH),
            self._actions.reshape(-1, len(interface.components)),
            *own,
        )

    def act(self, observations: Array, awake: Array | None = None) -> Array:
        """The action in each lane, network by network. The next call overwrites the result.

        `observations` holds a flat observation a lane. `awake` is float32, one entry a lane:
        where it is 0, the lane forgets its past and its action means nothing.
        """
        rows = np.asarray(observations, np.float32, "C").reshape(self._shape)
        awake = self._everyone if awake is None else awake.reshape(len(self._everyone))
        is_finite = not self._layers or fire_layers(rows, awake, *self._layers)
        if not (is_finite and self._advance(rows, awake, *self._arguments)):
            raise ValueError(NOT_FINITE)
        return self._actions

    def bound_to(self, observations: Array) -> Callable[[], Array]:
        """`act` on whatever one float32 buffer holds at each call, at half the overhead."""
        rows = observations.reshape(self._shape)
        advance = bound(self._advance, rows, self._everyone, *self._arguments)
        fire = self._layers and bound(fire_layers, rows, self._everyone, *self._layers)

        def act() -> Array:
            if (fire and not fire()) or not advance():
                raise ValueError(NOT_FINITE)
            return self._actions

        return act


def lay_out(networks: Networks, most_neurons: int) -> tuple[Array, ...]:
    """Arrange links by the neuron that they feed, as the kernels read them."""
    interface, (sources, targets, weights, delayed) = networks.interface, networks.links
    firsts = np.concatenate([[0], np.cumsum(networks.hidden + interface.num_outputs)])
    neurons = np.repeat(firsts[:-1] - interface.first_output, np.diff(networks.offsets)) + targets
    count = int(firsts[-1])

    # A row of input weights is padded to whole packs, and ends in the bias.
    width = -(-(interface.num_inputs + 1) // WIDTH) * WIDTH
    check_weights(count * width)
    dense = aligned_zeros(count, width)
    outer = sources < interface.first_output
    np.add.at(dense.reshape(-1), (neurons * width + sources)[outer], weights[outer])

    inner = np.flatnonzero(~outer)
    inner = inner[np.argsort(neurons[inner], kind="stable")]
    starts = np.searchsorted(neurons[inner], np.arange(count + 1))
    slots = (sources[inner] - interface.first_output + most_neurons * delayed[inner]) * WIDTH
    listens = dense[:, : interface.num_inputs].any(axis=1)
    # An activation that nothing reads is skipped, but a lone network may be watched.
    heard = np.full(
        count, interface.decoding in (Decoding.SCALED, Decoding.ROUNDED) or len(networks) == 1
    )
    heard[(neurons + sources - targets)[inner]] = True
    table = np.column_stack([starts[:-1], starts[1:], listens, heard]).astype(np.uint32)
    return firsts, table, dense, slots.astype(np.uint32), weights[inner]


@subroutine
def _wakes(awake: Array, row: int, count: int, agents: int, scratch: Array, at: int) -> Pack:
    """For each of a block's rows, its lane's entry in `awake`."""
    if agents == 1:
        return load(awake, row, count)
    lane, agent = divmod(np.uint32(row), np.uint32(agents))
    if not nonzero_bits(load(awake, lane, min(count, len(awake) - lane))):
        return full(0)
    for r in range(count):
        scratch[np.uint64(at + r)] = awake[np.uint64(lane)]
        lane, agent = (
            (np.uint32(lane + 1), np.uint32(0))
            if agent + 1 == agents
            else (lane, np.uint32(agent + 1))
        )
    return load(scratch, at, count)


@kernel
def _advance(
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
    carried: Array,
    nudges: Array,
    remembers: Array,
) -> bool:
    """Return whether all sums were finite.

    `table` has a row a neuron: the span of its links from neurons, whether it has any from
    inputs, and whether anything reads its value. `values` is scratch, in packs: this step's
    neurons, the last step's, the outputs' sums, and one decision. `carried` is what `Layers` add
    to those sums, or empty.
    """
    rows, activation, decoding, outputs, agents = rules[0], rules[1], rules[2], rules[3], rules[4]
    past_at = memory.shape[1] * WIDTH
    sums_at, decision_at = 2 * past_at, 2 * past_at + outputs * WIDTH
    # Outputs take a range that is centred on 0, which relu's is not.
    outer = TANH if activation == RELU else activation
    block, broken = -1, 0
    for network in range(len(firsts) - 1):
        first, neurons = firsts[network], firsts[network + 1] - firsts[network]
        stop = (network + 1) * rows
        for row in range(network * rows, stop, WIDTH):
            block += 1
            count = min(WIDTH, stop - row)
            wakes = _wakes(awake, row, count, agents, values, decision_at)
            live = nonzero_bits(wakes)
            if not live:
                if remembers[block]:
                    for slot in range(neurons):
                        store(memory, block * past_at + slot * WIDTH, WIDTH, full(0))
                    remembers[block] = False
                continue
            remembers[block] = True
            # One sweep over a full block beats picking rows, unless few are awake.
            wanted = live if count < WIDTH or not live & (live >> 1) & (live >> 2) else 0xFFFF
            for slot in range(neurons):
                past = load(memory, block * past_at + slot * WIDTH, WIDTH)
                store(values, past_at + slot * WIDTH, WIDTH, past)

            for turn in range(outputs, outputs + neurons):
                slot = turn if turn < neurons else turn - neurons  # hidden nodes, then outputs
                neuron = np.uint32(first + slot)
                total = full(dense[neuron, np.uint32(observations.shape[1])])
                if table[neuron, 2]:
                    total = total + row_dots(observations, row, wanted, dense, neuron)
                    broken |= nonzero_bits(total * 0) & live
                for link in range(table[neuron, 0], table[neuron, 1]):
                    total = multiply_add(load(values, slots[link], WIDTH), weights[link], total)
                if slot < outputs:
                    if len(carried):
                        total = total + load(carried, (block * outputs + slot) * WIDTH, WIDTH)
                    store(values, sums_at + slot * WIDTH, WIDTH, total)
                if not table[neuron, 3]:
                    continue
                value = activate(outer if slot < outputs else activation, total)
                value = if_greater(wakes, 0, value, 0)
                store(values, slot * WIDTH, WIDTH, value)
                store(memory, block * past_at + slot * WIDTH, WIDTH, value)

            for slot in range(outputs if len(nudges) else 0):  # the memory stays free of noise
                at = (block * outputs + slot) * WIDTH
                total = load(values, sums_at + slot * WIDTH, WIDTH)
                noisy = total + load(nudges, at, WIDTH)
                store(nudges, at, WIDTH, total)
                store(values, sums_at + slot * WIDTH, WIDTH, noisy)
                store(values, slot * WIDTH, WIDTH, activate(outer, noisy))
            write_actions(
                decoding, activation, components, values, sums_at, decision_at, actions, row, count
            )
    return not broken

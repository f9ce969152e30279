"""Advances a whole batch of networks by one step, in one kernel call.

A network plays its rows 16 at a time, one row in each position of a pack. Links from inputs are
a dense dot product, since evolved networks keep most of them; links between neurons are a list.
Networks with few rows each would leave their packs all but empty, and go to `abreast.py`.
A row's result does not depend on the other rows, so neither does it on how work is divided.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...common.jit import Array, Primed, bound, kernel, subroutine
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
from .abreast import advance_abreast, workspace
from .actions import write_actions
from .activations import RELU, TANH, activate, number_of
from .batch import Networks
from .dots import column_dots, room_for_columns, row_dots
from .layers import Layers, are_layered, fire_layers
from .wiring import lay_out

_ABREAST_FROM, _ABREAST_ROWS = 4, 3  # the fewest networks, and the most rows of each
_SHORT_ROW = 12  # inputs
_RULES = np.dtype([(name, int) for name in ("rows", "agents", "outputs", "decoding", "activation")])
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
        is_abreast = (
            rows <= _ABREAST_ROWS
            and interface.num_agents == 1
            and len(networks) >= _ABREAST_FROM
            and not (nudged or layered.any())
        )
        blocks = len(networks) * -(-rows // WIDTH)
        shape = (self.num_lanes, 2 * most_neurons) if is_abreast else (blocks, most_neurons, WIDTH)
        self.memory = aligned_zeros(*shape)
        """The last value of each output, then each hidden node. A block is 16 rows."""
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
        self._buffer: Array | None = None
        self._awake: Array | None = None
        actions = self._actions.reshape(-1, len(interface.components))
        rules = rows, interface.num_agents, interface.num_outputs, interface.decoding
        self._advance: Callable[..., bool] = advance_abreast if is_abreast else _advance
        firsts, *tables = lay_out(networks, most_neurons)
        own = (
            workspace(firsts, rows, most_neurons, actions)
            if is_abreast
            else (firsts, carried, self.nudges, np.zeros(blocks, bool))
        )
        self._arguments = (
            *tables,
            np.array([(*rules, number_of(networks.activation))], _RULES),
            interface.components,
            self.memory,
            aligned_zeros(
                (2 * most_neurons + interface.num_outputs + 1) * WIDTH
                + room_for_columns(_SHORT_ROW)
            ),
            actions,
            *own,
        )
        self._fire = self._layers and Primed(fire_layers, *self._layers)
        self._step = Primed(self._advance, *self._arguments)

    def act(self, observations: Array, awake: Array | None = None) -> Array:
        """The action in each lane, network by network. The next call overwrites the result.

        `observations` holds a flat observation a lane. `awake` is float32, one entry a lane:
        where it is 0, the lane forgets its past and its action means nothing.
        """
        rows, awake = self._rows_of(observations), self._checked(awake)
        if (self._fire and not self._fire(rows, awake)) or not self._step(rows, awake):
            raise ValueError(NOT_FINITE)
        return self._actions

    def _rows_of(self, observations: Array) -> Array:
        """A view lasts while an env reuses its buffer."""
        if observations is not self._buffer:
            array = np.asarray(observations, np.float32, "C")
            self._buffer = observations if array is observations else None
            self._rows = array.reshape(self._shape)
        return self._rows

    def _checked(self, awake: Array | None) -> Array:
        if awake is None or awake is self._awake:
            return self._everyone if awake is None else awake
        array = np.asarray(awake, np.float32, "C")
        self._awake = awake if array is awake and awake.shape == self._everyone.shape else None
        return array.reshape(self._everyone.shape)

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


@subroutine
def _is_stirring(
    awake: Array, lane: int, lanes: int, remembers: Array, block: int, blocks: int
) -> bool:
    """Whether a network has a lane that is awake, or one to forget. Late in a batch, few have."""
    found = 0
    for done in range(0, lanes, WIDTH):
        found |= nonzero_bits(load(awake, lane + done, lanes - done))
    for k in range(np.uint64(0 if found else blocks)):
        if remembers[np.uint64(block) + k]:
            return True
    return found != 0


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
    table: Array,
    dense: Array,
    slots: Array,
    weights: Array,
    rules: Array,
    components: Array,
    memory: Array,
    values: Array,
    actions: Array,
    firsts: Array,
    carried: Array,
    nudges: Array,
    remembers: Array,
) -> bool:
    """Return whether all sums were finite.

    `values` is scratch, in packs: this step's neurons, the last step's, the outputs' sums, one
    decision, and short rows' inputs. `carried` is what `Layers` add to those sums, or empty.
    """
    rows, agents, outputs = rules[0].rows, rules[0].agents, rules[0].outputs
    activation, decoding = rules[0].activation, rules[0].decoding
    past_at = memory.shape[1] * WIDTH
    sums_at, decision_at = 2 * past_at, 2 * past_at + outputs * WIDTH
    inputs, columns_at = observations.shape[1], decision_at + WIDTH
    # Outputs take a range that is centred on 0, which relu's is not.
    outer = TANH if activation == RELU else activation
    lanes, blocks, broken = rows // agents, -(-rows // WIDTH), 0
    for network in range(len(firsts) - 1):
        first, neurons = firsts[network], firsts[network + 1] - firsts[network]
        stop, block = (network + 1) * rows, network * blocks - 1
        if not _is_stirring(awake, network * lanes, lanes, remembers, block + 1, blocks):
            continue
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
            by_column = inputs <= _SHORT_ROW and count > 1
            for r in range(np.uint64(count if by_column else 0)):
                if live >> np.int64(r) & 1:
                    for k in range(np.uint64(inputs)):
                        place = np.uint64(columns_at) + k * np.uint64(WIDTH) + r
                        values[place] = observations[np.uint64(row) + r, k]
            for slot in range(neurons):
                past = load(memory, block * past_at + slot * WIDTH, WIDTH)
                store(values, past_at + slot * WIDTH, WIDTH, past)

            for turn in range(outputs, outputs + neurons):
                slot = turn if turn < neurons else turn - neurons  # hidden nodes, then outputs
                neuron = np.uint32(first + slot)
                total = full(dense[neuron, np.uint32(inputs)])
                if table[neuron].listens:
                    if by_column:
                        total = total + column_dots(values, columns_at, inputs, dense, neuron)
                    else:
                        total = total + row_dots(observations, row, live, dense, neuron)
                    broken |= nonzero_bits(total * 0) & live
                for link in range(table[neuron].start, table[neuron].stop):
                    total = multiply_add(load(values, slots[link], WIDTH), weights[link], total)
                if slot < outputs:
                    if len(carried):
                        total = total + load(carried, (block * outputs + slot) * WIDTH, WIDTH)
                    store(values, sums_at + slot * WIDTH, WIDTH, total)
                if not table[neuron].is_heard:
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

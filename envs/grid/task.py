"""The gridworld's rules."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from ...common.jit import Array, Primed, kernel, subroutine
from ...common.random import below, noise_pack, random_bits
from ...common.simd import WIDTH, aligned_zeros, load, multiply_add, store
from ..core import Task
from .pixels import paint_map, paint_walks
from .world import EAST, NORTH, GridArguments, make_world

if TYPE_CHECKING:
    import pygame


class Grid(Task):
    """A state is `x + size * y`, with y growing northward."""

    frames_per_second = 4
    arguments: GridArguments

    def __init__(self, num_lanes: int, **arguments: Any) -> None:
        self.arguments = given = GridArguments(**arguments)
        self.world = make_world(given)
        noise = np.float32(given.observation_noise)
        observation_space = spaces.Box(-noise, 1 + noise, (len(self.world.centres),), np.float32)
        super().__init__(num_lanes, observation_space, spaces.Discrete(2))
        self.hints = {
            "return_range": self.world.return_range,
            "num_states": given.size**2,
            "input_names": [f"features[{given.size - 2 - y},{x}]" for x, y in self.world.centres],
            "output_names": ["north", "east"],
            "keyboard": {"help": "up: north, right: east", "action": _move_for_keys},
        }
        self._backdrop = paint_map(self.world.rewards)
        states = self.infos["state"] = np.zeros(num_lanes, np.int64)
        self._moves = np.zeros(num_lanes, np.uint64)  # a leading 1, then a bit for each move
        y, x = np.divmod(np.arange(given.size**2), given.size)
        cells = np.column_stack([self.world.rewards.ravel(), np.maximum(x, y) == given.size - 1])
        lane_state = (self.streams, states, self._moves, self.observations)
        features = aligned_zeros(*self.world.features.shape)
        features[:] = self.world.features
        world = (*lane_state, features, float(noise), given.size)
        self._reset = Primed(_reset, *world)
        self._step = Primed(
            _step, *world, given.action_noise, cells, self.actions, self.rewards, self.outcomes
        )

    def reset(self, lanes: Array, options: dict[str, Any] | None) -> None:
        self._reset(lanes)

    def step(self, lanes: Array) -> None:
        self._step(lanes)

    def paint(self, lanes: Array, frames: Array) -> None:
        paint_walks(lanes, self.infos["state"], self.arguments.size, self._backdrop, frames)

    def draw(self, lane: int) -> pygame.Surface:
        from .picture import draw_grid

        y, x = divmod(int(self.infos["state"][lane]), self.arguments.size)
        path = [(x, y)]
        for move in map(int, reversed(f"{self._moves[lane]:b}"[1:])):
            x, y = (x - 1, y) if move == EAST else (x, y - 1)
            path.append((x, y))
        return draw_grid(
            self.world, path[::-1], self.observations[lane], self.arguments.show_policy
        )


def _move_for_keys(keys: set[str], observation: Array) -> int | None:
    return NORTH if "up" in keys else EAST if "right" in keys else None


@subroutine
def _observe(
    observations: Array, lane: int, features: Array, state: Any, noise: float, key: np.uint64
) -> None:
    count, scale = features.shape[1], noise * 2.0**-31
    source, target, done = state * count, lane * count, 0
    while count - done > WIDTH:
        clean = load(features, source + done, WIDTH)
        store(observations, target + done, WIDTH, multiply_add(noise_pack(key, done), scale, clean))
        done += WIDTH
    rest = count - done
    clean = load(features, source + done, rest)
    store(observations, target + done, rest, multiply_add(noise_pack(key, done), scale, clean))


@kernel
def _reset(
    lanes: Array,
    streams: Array,
    states: Array,
    moves: Array,
    observations: Array,
    features: Array,
    noise: float,
    size: int,
) -> None:
    for lane in lanes:
        state = below(streams, lane, size - 1) + size * below(streams, lane, size - 1)
        states[lane], moves[lane] = state, 1
        _observe(observations, lane, features, state, noise, random_bits(streams, lane))


@kernel
def _step(
    lanes: Array,
    streams: Array,
    states: Array,
    moves: Array,
    observations: Array,
    features: Array,
    noise: float,
    size: int,
    slip: float,
    cells: Array,
    actions: Array,
    rewards: Array,
    outcomes: Array,
) -> None:
    slip_below = int(slip * 2**32)
    for lane in lanes:
        # One draw serves both: half of it decides the slip, and the noise hashes all of it.
        bits = random_bits(streams, lane)
        east = (actions[lane, 0] == EAST) != (np.uint32(bits) < slip_below)
        state = np.uint32(states[lane] + (1 if east else size))
        states[lane], moves[lane] = state, moves[lane] << np.uint64(1) | np.uint64(east)
        rewards[lane], outcomes[lane] = cells[state, 0], cells[state, 1]
        _observe(observations, lane, features, state, noise, bits)

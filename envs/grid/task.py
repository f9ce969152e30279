"""The gridworld's rules."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from ..._jit import Array, kernel, subroutine
from ..core import Task
from ..core.random import below, random_bits, signed_noise, uniform
from .world import EAST, NORTH, GridArguments, make_world

if TYPE_CHECKING:
    import pygame

_X, _Y, _STEPS, _MOVES = range(4)  # a row of `walks`; the moves made so far fill the rest


class Grid(Task):
    """A state is `x + size * y`, with y growing northward."""

    frames_per_second = 4

    def __init__(self, num_lanes: int, **arguments: Any) -> None:
        self.arguments = given = GridArguments(**arguments)
        self.world = make_world(given)
        noise = np.float32(given.observation_noise)
        observation_space = spaces.Box(-noise, 1 + noise, (len(self.world.centres),), np.float32)
        super().__init__(num_lanes, observation_space, spaces.Discrete(2))
        self.hints = {
            "return_range": self.world.return_range,
            "num_states": given.size**2,
            "keyboard": {"help": "up: north, right: east", "action": _move_for_keys},
        }
        states = self.infos["state"] = np.zeros(num_lanes, np.int64)
        self._walks = np.zeros((num_lanes, _MOVES + 2 * given.size), np.uint8)
        sight = (self.observations, self.world.features, given.observation_noise)
        self._reset_arguments = (self.streams, self._walks, states, *sight, given.size)
        self._step_arguments = (
            *(self.streams, self._walks, states, *sight),
            *(self.actions, given.action_noise, self.world.rewards, self.rewards, self.outcomes),
        )

    def reset(self, lanes: Array, options: dict[str, Any] | None) -> None:
        _reset(lanes, *self._reset_arguments)

    def step(self, lanes: Array) -> None:
        _step(lanes, *self._step_arguments)

    def draw(self, lane: int) -> "pygame.Surface":
        from .picture import draw_grid

        x, y, steps, *moves = self._walks[lane].tolist()
        path = [(x, y)]
        for move in reversed(moves[:steps]):
            x, y = (x - 1, y) if move == EAST else (x, y - 1)
            path.append((x, y))
        return draw_grid(
            self.world, path[::-1], self.observations[lane], self.arguments.show_policy
        )


def _move_for_keys(keys: set[str], observation: Array) -> int | None:
    return NORTH if "up" in keys else EAST if "right" in keys else None


@subroutine
def _observe(
    lanes: Array, streams: Array, states: Array, observations: Array, features: Array, noise: float
) -> None:
    scale = np.float32(noise)
    for lane in lanes:
        key, state = random_bits(streams, lane), np.uint64(states[lane])
        for k in range(features.shape[1]):
            observations[lane, k] = features[state, k] + scale * signed_noise(key, k)


@kernel
def _reset(
    lanes: Array,
    streams: Array,
    walks: Array,
    states: Array,
    observations: Array,
    features: Array,
    noise: float,
    size: int,
) -> None:
    for lane in lanes:
        x, y = below(streams, lane, size - 1), below(streams, lane, size - 1)
        walks[lane, _X], walks[lane, _Y], walks[lane, _STEPS] = x, y, 0
        states[lane] = x + size * y
    _observe(lanes, streams, states, observations, features, noise)


@kernel
def _step(
    lanes: Array,
    streams: Array,
    walks: Array,
    states: Array,
    observations: Array,
    features: Array,
    noise: float,
    actions: Array,
    slip: float,
    cell_rewards: Array,
    rewards: Array,
    outcomes: Array,
) -> None:
    size = len(cell_rewards)
    for lane in lanes:
        east = (actions[lane, 0] == EAST) != (uniform(streams, lane) < slip)
        x, y = np.uint8(walks[lane, _X] + east), np.uint8(walks[lane, _Y] + (not east))
        steps = walks[lane, _STEPS]
        walks[lane, _X], walks[lane, _Y], walks[lane, _STEPS] = x, y, steps + 1
        walks[lane, _MOVES + steps] = east
        states[lane] = x + size * y
        rewards[lane] = cell_rewards[y, x]
        outcomes[lane] = max(x, y) == size - 1
    _observe(lanes, streams, states, observations, features, noise)

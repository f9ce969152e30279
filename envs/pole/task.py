"""The double pole's spaces and buffers."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from ...common.jit import Array, Primed
from ..core import Task, TaskArguments
from .physics import SCALES, START, advance
from .pixels import paint_carts

if TYPE_CHECKING:
    import pygame

_INPUTS = ("cart", "long angle", "short angle", "cart velocity", "long spin", "short spin")


class DoublePoleArguments(TaskArguments):
    """The arguments of `DoublePole-v0`."""

    velocities: bool = True
    """Observe the three velocities too. Without them a controller needs memory."""


class DoublePole(Task):
    """Every episode starts from the same state, and nothing is random."""

    frames_per_second = 50
    arguments: DoublePoleArguments

    def __init__(self, num_lanes: int, **arguments: Any) -> None:
        self.arguments = DoublePoleArguments(**arguments)
        width = 6 if self.arguments.velocities else 3
        # The cart gains under 12.5 m/s a second, so within the limits and one step past them
        # nothing can reach twice its scale.
        observation_space = spaces.Box(-2, 2, (width,), np.float32)
        super().__init__(num_lanes, observation_space, spaces.Box(-1, 1, (1,), np.float32))
        self.hints = {
            "deterministic": True,
            "same_threshold": ("velocities", "pixels"),
            "input_names": list(_INPUTS[:width]),
            "output_names": ["push"],
            "keyboard": {"help": "left and right: push the cart", "action": _push_for_keys},
        }
        self.states = np.zeros((num_lanes, len(START) + 1))
        self._first_observation = np.divide(START, SCALES)[:width]
        self._advance = Primed(
            advance, self.states, self.actions, self.observations, self.rewards, self.outcomes
        )

    def reset(self, lanes: Array, options: dict[str, Any] | None) -> None:
        self.states[lanes] = (*START, 0)
        self.observations[lanes] = self._first_observation

    def step(self, lanes: Array) -> None:
        self._advance(lanes)

    def paint(self, lanes: Array, frames: Array) -> None:
        paint_carts(lanes, self.states, frames)

    def draw(self, lane: int) -> pygame.Surface:
        from .picture import draw_cart

        x, long_angle, short_angle, *_, steps = self.states[lane].tolist()
        push = float(self.actions[lane, 0]) if steps else 0.0
        return draw_cart(x, long_angle, short_angle, push, int(steps))


def _push_for_keys(keys: set[str], observation: Array) -> Array:
    return np.array([0.3 * (("right" in keys) - ("left" in keys))], np.float32)

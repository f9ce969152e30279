"""The pursuit's spaces and buffers."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from ...common.jit import Array, Primed
from ..core import Task
from . import rules
from .arguments import PursuitArguments
from .chasers import chase, steer
from .pixels import body_colours, paint_hunts

if TYPE_CHECKING:
    import pygame


def hunter_spaces(
    hunters: int, arguments: PursuitArguments
) -> tuple[spaces.Box, spaces.Box | spaces.MultiDiscrete]:
    """The observation space and the action space of this many of the hunters, side by side."""
    sight = spaces.Box(-1, 1, (hunters * 2 * arguments.num_hunters,), np.float32)
    if arguments.actions == "real":
        return sight, spaces.Box(-1, 1, (2 * hunters,), np.float32)
    return sight, spaces.MultiDiscrete([2, 3] * hunters)


class Pursuit(Task):
    """An observation and an action are one equal slice for each hunter."""

    frames_per_second = 20
    arguments: PursuitArguments

    def __init__(self, num_lanes: int, **arguments: Any) -> None:
        self.arguments = given = PursuitArguments(**arguments)
        super().__init__(num_lanes, *hunter_spaces(given.num_hunters, given))
        real = given.actions == "real"
        others = ["prey", *(f"hunter +{slot}" for slot in range(1, given.num_hunters))]
        choices = ["stay", "move", "turn right", "straight", "turn left"]
        self.hints = {
            "num_agents": given.num_hunters,
            "baseline": partial(chase, real=real),
            "input_names": [f"{body} {way}" for body in others for way in ("ahead", "left")],
            "output_names": ["move", "turn left"] if real else choices,
            "keyboard": {
                "help": "up: move, left and right: turn (you are the white hunter)",
                "action": partial(steer, real=real),
            },
        }
        successes = self.infos["is_success"] = np.zeros(num_lanes, bool)
        self.hunts = rules.make_hunts(num_lanes, given.num_hunters)
        self._colours = body_colours(given.num_hunters)
        constants = rules.make_constants(given)
        self._trails = np.zeros((num_lanes, rules.TRAIL_LENGTH, given.num_hunters + 1, 2), np.int16)
        world = (self.hunts, constants, self.streams, self.observations, self._trails)
        self._scatter = Primed(rules.scatter, *world)
        self._advance = Primed(
            rules.advance, *world, self.actions, self.rewards, self.outcomes, successes
        )

    def reset(self, lanes: Array, options: dict[str, Any] | None) -> None:
        self._scatter(lanes)
        self.infos["is_success"][lanes] = False

    def step(self, lanes: Array) -> None:
        self._advance(lanes)

    def paint(self, lanes: Array, frames: Array) -> None:
        paint_hunts(lanes, self.hunts, self._colours, frames)

    def draw(self, lane: int) -> pygame.Surface:
        from .picture import draw_hunt

        hunt = self.hunts[lane]
        steps = int(hunt["steps"])
        marks = np.arange(steps // rules.TRAIL_STRIDE + 1)[-rules.TRAIL_LENGTH :]
        past = self._trails[lane, marks % rules.TRAIL_LENGTH] / 2**16
        present = np.column_stack([hunt["x"], hunt["y"]]) / rules.TICKS
        paths = np.concatenate([past, present[None]]).swapaxes(0, 1)
        return draw_hunt(self.arguments, paths, np.column_stack([hunt["cos"], hunt["sin"]]), steps)

"""The maze's spaces and buffers."""

from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from gymnasium import spaces

from ...common.jit import Array, Primed
from ...common.simd import WIDTH, aligned_zeros
from ..core import Task, TaskArguments
from . import rules
from .layouts import LAYOUTS
from .pixels import Scenery

if TYPE_CHECKING:
    import pygame

_INPUTS = (
    *(f"wall {way}" for way in ("left", "half left", "ahead", "half right", "right", "behind")),
    *(f"goal {way}" for way in ("ahead", "right", "behind", "left")),
)


class MazeArguments(TaskArguments):
    """The arguments of `Maze-v0`."""

    layout: Literal["hard", "medium"] = "hard"
    """The hard maze's way first leads away from the goal. The medium one has only dead ends."""


class Maze(Task):
    """Every episode starts from the same state, and nothing is random."""

    frames_per_second = 20
    arguments: MazeArguments

    def __init__(self, num_lanes: int, **arguments: Any) -> None:
        self.arguments = MazeArguments(**arguments)
        observation_space = spaces.Box(0, 1, (len(_INPUTS),), np.float32)
        super().__init__(num_lanes, observation_space, spaces.Box(-1, 1, (2,), np.float32))
        self.layout = layout = LAYOUTS[self.arguments.layout]
        self._first_robot = rules.robot_at_start(layout)
        self.robots = self._first_robot.repeat(num_lanes)
        self.hints = {
            "deterministic": True,
            "same_threshold": ("layout", "pixels"),
            "input_names": list(_INPUTS),
            "output_names": ["turn right", "speed up"],
            "behavior_map": {
                "lines": layout.walls,
                "marks": {"start": layout.start, "goal": layout.goal},
            },
            "keyboard": {
                "help": "up and down: drive, left and right: turn",
                "action": partial(_steer, self.robots),
            },
        }
        successes = self.infos["is_success"] = np.zeros(num_lanes, bool)
        places = self.infos["behavior"] = np.zeros((num_lanes, 2))
        self._trails = np.zeros((num_lanes, rules.TRAIL_LENGTH, 2), np.float32)
        self._scenery = Scenery(layout) if self.arguments.pixels else None
        self._advance = Primed(
            rules.advance,
            *(self.robots, *rules.geometry(layout), aligned_zeros(rules.BENCH_ROWS, WIDTH)),
            *(self._trails, self.actions, self.observations, self.rewards, self.outcomes),
            *(successes, places),
        )
        self.step(np.zeros(1, np.uint32))  # a robot at rest stays at the start, and looks around
        self._first_observation = self.observations[0].copy()

    def reset(self, lanes: Array, options: dict[str, Any] | None) -> None:
        self.robots[lanes] = self._first_robot
        self.observations[lanes] = self._first_observation
        self.infos["is_success"][lanes] = False
        self.infos["behavior"][lanes] = self._trails[lanes, 0] = self.layout.start

    def step(self, lanes: Array) -> None:
        self._advance(lanes)

    def paint(self, lanes: Array, frames: Array) -> None:
        assert self._scenery is not None
        self._scenery.paint(lanes, self.robots, frames)

    def draw(self, lane: int) -> pygame.Surface:
        from .picture import draw_maze

        robot = self.robots[lane]
        marks = np.arange(robot["steps"] // rules.TRAIL_STRIDE + 1)[-rules.TRAIL_LENGTH :]
        trail = self._trails[lane, marks % rules.TRAIL_LENGTH]
        return draw_maze(self.layout, robot, trail, self.observations[lane])


def _steer(robots: Array, keys: set[str], observation: Array) -> Array:
    """Keys ask for rates, not for their changes, so that the robot stops when they are let go."""
    wanted = np.array([("right" in keys) - ("left" in keys), ("up" in keys) - ("down" in keys)])
    changes = wanted * rules.MAX_RATE - (robots["spin"][0], robots["speed"][0])
    return np.asarray(np.clip(changes / rules.GAIN, -1, 1), np.float32)

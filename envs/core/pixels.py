"""Any task, observed through a small picture of it."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from ...common.jit import Array
from .raster import SIDE
from .task import Task

if TYPE_CHECKING:
    import pygame

_STILL_TRUE = (
    "return_range",
    "num_states",
    "deterministic",
    "same_threshold",
    "output_names",
    "behavior_map",
)
"""The other hints speak of the task's own observation."""


class Pixels(Task):
    """The same episodes as the task's, with what it paints in place of what it observes."""

    def __init__(self, task: Task) -> None:
        frames = spaces.Box(0, 255, (SIDE, SIDE, 3), np.uint8)
        super().__init__(len(task.rewards), frames, task.action_space)
        self.inner, self.arguments = task, task.arguments
        self.frames_per_second = task.frames_per_second
        self.streams, self.actions, self.infos = task.streams, task.actions, task.infos
        self.rewards, self.outcomes = task.rewards, task.outcomes
        self.hints = {key: task.hints[key] for key in _STILL_TRUE if key in task.hints}

    def reset(self, lanes: Array, options: dict[str, Any] | None) -> None:
        self.inner.reset(lanes, options)
        self.paint(lanes, self.observations)

    def step(self, lanes: Array) -> None:
        self.inner.step(lanes)
        self.paint(lanes, self.observations)

    def paint(self, lanes: Array, frames: Array) -> None:
        self.inner.paint(lanes, frames)

    def draw(self, lane: int) -> pygame.Surface:
        return self.inner.draw(lane)

    def close(self) -> None:
        self.inner.close()


def as_observed(task: Task) -> Task:
    """The task in the form that its `pixels` argument asks for."""
    return Pixels(task) if task.arguments.pixels else task

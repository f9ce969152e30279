"""The maze's pixel observation: the walls, the goal, and the robot with its heading."""

import numpy as np

from ...common.jit import Array, kernel
from ..core.raster import GREEN, RED, SIDE, WHITE, YELLOW, stroke
from .layouts import Layout
from .rules import GOAL_RADIUS, RADIUS

_NOSE = 1.8  # radii


class Scenery:
    """Paints once what never moves."""

    def __init__(self, layout: Layout) -> None:
        self._zoom = SIDE / max(layout.size)
        self._frame = np.zeros((SIDE, SIDE, 3), np.uint8)
        _paint_maze(self._frame, np.array(layout.walls), np.array(layout.goal), self._zoom)

    def paint(self, lanes: Array, robots: Array, frames: Array) -> None:
        """Write each lane's frame."""
        frames[lanes] = self._frame
        _paint_robots(lanes, robots, self._zoom, frames)


@kernel
def _paint_maze(frame: Array, walls: Array, goal: Array, zoom: float) -> None:
    for wall in walls:
        x, y = wall[0] * zoom, wall[1] * zoom
        stroke(frame, x, y, wall[2] * zoom - x, wall[3] * zoom - y, 0.5, WHITE)
    stroke(frame, goal[0] * zoom, goal[1] * zoom, 0.0, 0.0, GOAL_RADIUS * zoom, GREEN)


@kernel
def _paint_robots(lanes: Array, robots: Array, zoom: float, frames: Array) -> None:
    for lane in lanes:
        frame, robot, radius = frames[lane], robots[lane], RADIUS * zoom
        x, y, nose = robot.x * zoom, robot.y * zoom, _NOSE * radius
        stroke(frame, x, y, nose * robot.cos, nose * robot.sin, 0.5, YELLOW)
        stroke(frame, x, y, 0.0, 0.0, radius, RED)

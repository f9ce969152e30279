"""The maze's rules, as kernels.

Robots are taken 16 at a time. Each copies its pose to a column of `bench`, whose rows are then the
packs that meet the walls. Since y runs down, a positive angle turns right.
"""

from math import hypot, pi, sqrt
from typing import Any

import numpy as np
from numpy import float32

from ...common.jit import Array, kernel, subroutine
from ...common.simd import WIDTH, Pack, if_greater, load, store
from .layouts import Layout
from .walls import ranges, squared_clearance

RADIUS, GOAL_RADIUS = 8.0, 5.0
MAX_RATE = 3.0
"""Of the speed in units a step, and of the spin in degrees a step."""
GAIN = 0.5
"""What a full action adds to a rate."""
RAY_ANGLES = (-90, -45, 0, 45, 90, 180)
TRAIL_LENGTH, TRAIL_STRIDE = 101, 4

ROBOT = np.dtype(
    [(name, float32) for name in ("x", "y", "heading", "cos", "sin", "speed", "spin", "progress")]
    + [("steps", np.int64)]
)
"""`progress` is the return so far. Being float32, its changes add up without rounding."""

# The rows of `bench`. The first six are the observation's.
_LEFT, _HALF_LEFT, _AHEAD, _HALF_RIGHT, _RIGHT, _BEHIND, _X, _Y, _TO_X, _TO_Y, _COS, _SIN = range(
    12
)
BENCH_ROWS = _SIN + 1
_RAYS = len(RAY_ANGLES)
_GOAL_X, _GOAL_Y, _STRAIGHT_WAY = range(3)  # the entries of `goal`


def geometry(layout: Layout) -> tuple[Array, Array]:
    """`walls` and `goal`, in the form that the kernels read."""
    walls = np.array(layout.walls, float32)
    walls[:, 2:] -= walls[:, :2]
    way = hypot(*np.subtract(layout.goal, layout.start))
    return walls, np.array([*layout.goal, way], float32)


def robot_at_start(layout: Layout) -> Array:
    """One record, shape (1,)."""
    robot = np.zeros(1, ROBOT)
    robot["x"], robot["y"], robot["cos"] = *layout.start, 1
    return robot


@subroutine
def _get(bench: Array, row: int) -> Pack:
    return load(bench, row * WIDTH, WIDTH)


@subroutine
def _put(bench: Array, row: int, pack: Pack) -> None:
    store(bench, row * WIDTH, WIDTH, pack)


@subroutine
def _changed(rate: float32, action: float32) -> float32:
    return min(max(rate + float32(GAIN) * action, float32(-MAX_RATE)), float32(MAX_RATE))


@subroutine
def _drive(robot: Any, turn: float32, push: float32, bench: Array, column: int) -> None:
    """Aim for a place along the old heading, then turn."""
    robot.spin, robot.speed = _changed(robot.spin, turn), _changed(robot.speed, push)
    bench[_X, column], bench[_TO_X, column] = robot.x, robot.x + robot.speed * robot.cos
    bench[_Y, column], bench[_TO_Y, column] = robot.y, robot.y + robot.speed * robot.sin
    heading = robot.heading + robot.spin * float32(pi / 180)
    robot.heading = heading - float32(2 * pi) * np.rint(heading * float32(0.5 / pi))
    bench[_COS, column] = robot.cos = np.cos(robot.heading)
    bench[_SIN, column] = robot.sin = np.sin(robot.heading)


@subroutine
def _move_and_look(walls: Array, bench: Array) -> None:
    """A robot that would touch a wall stays where it is."""
    x, y = _get(bench, _TO_X), _get(bench, _TO_Y)
    clearance = squared_clearance(walls, x, y)
    x = if_greater(RADIUS**2, clearance, _get(bench, _X), x)
    y = if_greater(RADIUS**2, clearance, _get(bench, _Y), y)
    _put(bench, _X, x)
    _put(bench, _Y, y)

    cos, sin = _get(bench, _COS), _get(bench, _SIN)
    ahead, behind = ranges(walls, x, y, cos, sin)
    left, right = ranges(walls, x, y, sin, cos * -1)
    half_cos, half_sin = (cos + sin) * sqrt(0.5), (sin + cos * -1) * sqrt(0.5)
    _put(bench, _LEFT, left)
    _put(bench, _HALF_LEFT, ranges(walls, x, y, half_cos, half_sin)[0])
    _put(bench, _AHEAD, ahead)
    _put(bench, _HALF_RIGHT, ranges(walls, x, y, half_sin * -1, half_cos)[0])
    _put(bench, _RIGHT, right)
    _put(bench, _BEHIND, behind)


@subroutine
def _face_goal(robot: Any, goal: Array, observations: Array, lane: int) -> float32:
    """Mark the quarter that holds the goal, and return how far away that is."""
    x, y = goal[_GOAL_X] - robot.x, goal[_GOAL_Y] - robot.y
    ahead, right = x * robot.cos + y * robot.sin, y * robot.cos - x * robot.sin
    # Each diagonal halves the plane.
    ahead_or_left, ahead_or_right = ahead > right, ahead >= -right
    observations[lane, _RAYS] = ahead_or_left & ahead_or_right
    observations[lane, _RAYS + 1] = (not ahead_or_left) & ahead_or_right
    observations[lane, _RAYS + 2] = (not ahead_or_left) & (not ahead_or_right)
    observations[lane, _RAYS + 3] = ahead_or_left & (not ahead_or_right)
    return float32(np.sqrt(x * x + y * y))


@kernel
def advance(
    lanes: Array,
    robots: Array,
    walls: Array,
    goal: Array,
    bench: Array,
    trails: Array,
    actions: Array,
    observations: Array,
    rewards: Array,
    outcomes: Array,
    successes: Array,
    places: Array,
) -> None:
    """One step of each lane's robot."""
    for first in range(0, len(lanes), WIDTH):
        block = lanes[first : first + WIDTH]
        for column, lane in enumerate(block):
            _drive(robots[lane], actions[lane, 0], actions[lane, 1], bench, column)
        _move_and_look(walls, bench)
        for column, lane in enumerate(block):
            robot = robots[lane]
            places[lane, 0] = robot.x = bench[_X, column]
            places[lane, 1] = robot.y = bench[_Y, column]
            for ray in range(_RAYS):
                observations[lane, ray] = bench[ray, column]
            distance = _face_goal(robot, goal, observations, lane)
            outcomes[lane] = successes[lane] = arrived = distance < GOAL_RADIUS
            progress = float32(1) - (float32(0) if arrived else distance / goal[_STRAIGHT_WAY])
            rewards[lane], robot.progress = np.float64(progress) - robot.progress, progress
            robot.steps += 1
            if robot.steps % TRAIL_STRIDE == 0:
                mark = robot.steps // TRAIL_STRIDE % TRAIL_LENGTH
                trails[lane, mark, 0], trails[lane, mark, 1] = robot.x, robot.y

"""The pursuit's rules, as kernels.

A coordinate is an int32 whose range spans the map, so overflow does the torus's wrapping.
A heading is a unit vector, so a step needs no trigonometry. Body 0 is the prey.
"""

from typing import Any

import numpy as np
from numpy import float32

from ...common.jit import Array, kernel, subroutine
from ...common.random import random_bits, uniform
from .arguments import PursuitArguments

PREY = 0
TICKS = 2.0**32
"""The side of the map, in the units of a coordinate."""
MAX_TURN = np.pi / 4
TRAIL_LENGTH, TRAIL_STRIDE = 16, 4

# The entries of `constants`. Lengths are in ticks, and ranges are squared.
_MOVE_SCALE, _MOVE_SHIFT, _STRAIGHT, _PREY_SPEED, _ALARM, _CAPTURE, _VIEW, _ZOOM = range(8)


def make_constants(arguments: PursuitArguments) -> Array:
    """The arguments in the form that the kernels read."""
    unit = TICKS / arguments.map_size
    view = arguments.view_radius * unit
    decoding = (unit / 2, unit / 2, 0) if arguments.actions == "real" else (unit, 0, 1)
    alarm = view**2 if arguments.prey_policy == "flee" else 0
    capture = (arguments.capture_radius * unit) ** 2
    zoom = (1 - 1e-6) / view  # so that rounding never carries an observation past 1
    return np.array(
        [*decoding, arguments.prey_speed * unit, alarm, capture, view**2, zoom], float32
    )


def make_hunts(num_lanes: int, num_hunters: int) -> Array:
    """One record a lane. The count of bodies is part of its type, so loops over them unroll."""
    bodies = (num_hunters + 1,)
    fields = [
        *((name, np.int32, bodies) for name in ("x", "y")),
        *((name, float32, bodies) for name in ("cos", "sin")),
        ("steps", np.int64),
    ]
    return np.zeros(num_lanes, np.dtype(fields, align=True))


@subroutine
def _offset(hunt: Any, origin: int, body: int) -> tuple[float32, float32]:
    """The shortest way from one body to another."""
    x, y = hunt.x, hunt.y
    return float32(np.int32(x[body] - x[origin])), float32(np.int32(y[body] - y[origin]))


@subroutine
def _turn(hunt: Any, body: int, share: float32) -> None:
    """Turn left by a share of `MAX_TURN`, in which range these series are as good as float32."""
    angle = share * float32(MAX_TURN)
    square = angle * angle
    sin, cos = float32(1 / 362880), float32(1 / 40320)
    for sin_term, cos_term in ((-1 / 5040, -1 / 720), (1 / 120, 1 / 24), (-1 / 6, -1 / 2)):
        sin, cos = sin * square + float32(sin_term), cos * square + float32(cos_term)
    sin, cos = angle + angle * square * sin, float32(1) + square * cos
    x, y = hunt.cos[body], hunt.sin[body]
    mend = float32(1.5) - float32(0.5) * (x * x + y * y)  # a Newton step keeps the length at 1
    hunt.cos[body], hunt.sin[body] = (x * cos - y * sin) * mend, (x * sin + y * cos) * mend


@subroutine
def _move(hunt: Any, body: int, distance: float32) -> None:
    hunt.x[body] = np.int32(hunt.x[body] + np.int32(distance * hunt.cos[body]))
    hunt.y[body] = np.int32(hunt.y[body] + np.int32(distance * hunt.sin[body]))


@subroutine
def _flee(hunt: Any, alarm: float32) -> bool:
    """Face the prey away from the nearest hunter, if one is in range. Return whether one is."""
    nearest, away_x, away_y = alarm, float32(0), float32(0)
    for hunter in range(1, len(hunt.x)):
        x, y = _offset(hunt, hunter, PREY)
        square = x * x + y * y
        closer = square < nearest
        away_x, away_y = x if closer else away_x, y if closer else away_y
        nearest = square if closer else nearest
    if not 0 < nearest < alarm:
        return False
    distance = np.sqrt(nearest)
    hunt.cos[PREY], hunt.sin[PREY] = away_x / distance, away_y / distance
    return True


@subroutine
def _observe(hunt: Any, constants: Array, observations: Array, lane: int) -> bool:
    """Write how far ahead and to the left each hunter sees the prey and the next hunters.

    Return whether the prey is captured.
    """
    view, zoom, capture = constants[_VIEW], constants[_ZOOM], constants[_CAPTURE]
    hunters, captured = len(hunt.x) - 1, True
    for hunter in range(hunters):
        cos, sin = hunt.cos[hunter + 1] * zoom, hunt.sin[hunter + 1] * zoom
        for slot in range(hunters):
            x, y = _offset(hunt, hunter + 1, (hunter + slot) % hunters + 1 if slot else PREY)
            square, column = x * x + y * y, 2 * (hunter * hunters + slot)
            seen = float32(square <= view)
            captured &= (slot > 0) | (square <= capture)
            # Adding 0 turns -0 into 0.
            observations[lane, column] = (x * cos + y * sin) * seen + float32(0)
            observations[lane, column + 1] = (y * cos - x * sin) * seen + float32(0)
    return captured


@subroutine
def _mark_trail(hunt: Any, trails: Array, lane: int) -> None:
    mark = hunt.steps // TRAIL_STRIDE % TRAIL_LENGTH
    for body in range(len(hunt.x)):
        trails[lane, mark, body, 0] = hunt.x[body] >> 16
        trails[lane, mark, body, 1] = hunt.y[body] >> 16


@kernel
def scatter(
    lanes: Array, hunts: Array, constants: Array, streams: Array, observations: Array, trails: Array
) -> None:
    """Give every body a uniform place and heading."""
    for lane in lanes:
        hunt = hunts[lane]
        hunt.steps = 0
        for body in range(len(hunt.x)):
            bits, angle = random_bits(streams, lane), 2 * np.pi * uniform(streams, lane)
            hunt.x[body], hunt.y[body] = np.int32(bits), np.int32(bits >> np.uint64(32))
            hunt.cos[body], hunt.sin[body] = np.cos(angle), np.sin(angle)
        _observe(hunt, constants, observations, lane)
        _mark_trail(hunt, trails, lane)


@kernel
def advance(
    lanes: Array,
    hunts: Array,
    constants: Array,
    streams: Array,
    observations: Array,
    trails: Array,
    actions: Array,
    rewards: Array,
    outcomes: Array,
    successes: Array,
) -> None:
    """The hunters turn and move; then the prey does; then capture is judged.

    Each phase has a loop of its own, short enough for the processor to overlap several lanes.
    """
    scale, shift, straight = constants[_MOVE_SCALE], constants[_MOVE_SHIFT], constants[_STRAIGHT]
    for lane in lanes:
        hunt = hunts[lane]
        for hunter in range(1, len(hunt.x)):
            _turn(hunt, hunter, actions[lane, 2 * hunter - 1] - straight)
            _move(hunt, hunter, actions[lane, 2 * hunter - 2] * scale + shift)
    for lane in lanes:
        hunt = hunts[lane]
        if not _flee(hunt, constants[_ALARM]):
            _turn(hunt, PREY, float32(2 * uniform(streams, lane) - 1))
        _move(hunt, PREY, constants[_PREY_SPEED])
    for lane in lanes:
        hunt = hunts[lane]
        captured = _observe(hunt, constants, observations, lane)
        rewards[lane], outcomes[lane], successes[lane] = -1, captured, captured
        hunt.steps += 1
        if hunt.steps % TRAIL_STRIDE == 0:
            _mark_trail(hunt, trails, lane)

"""The state that both games keep, and from which they are observed and drawn.

Lengths are in pixels and y grows downward. A body's (x, y) is the middle of its feet.
"""

from typing import Any, NamedTuple

import numpy as np

from ...common.jit import Array, subroutine

CELL, ROWS = 16, 15
SCREEN = 320
"""The camera's width. Creatures live only on the screen or near it."""
START = 32
TICKS_PER_TIME_UNIT = 15
MAX_COLUMNS, MAX_CREATURES = 4096, 64

LEFT, RIGHT, DOWN, JUMP, DASH = 1, 2, 4, 8, 16
PLAYING, WON, LOST, TIMED_OUT = range(4)

# Tiles. The agent sees those from BURIED up; those from GROUND up block from every side.
EMPTY, COIN, GOAL, BURIED, LEDGE, GROUND, TUBE, CANNON = range(8)
SPENT, BRICK, COIN_BLOCK, RICH_BLOCK, POWER_BLOCK = range(8, 13)

# Creatures, under the benchmark's numbers. Those from SHELL up are enemies.
GEM, SHELL, WALKER, SHELLBACK, WARY_SHELLBACK, BITER = 2, 13, 80, 81, 82, 91
BULLET, SPIKY, WINGED_SPIKY = 84, 93, 99  # only in the benchmark, from difficulty 3
WINGS = 15
"""Added to the kind of a walker or a shellback that starts with wings."""

type Record = Any


def _record(**names_by_type: str) -> np.dtype[np.void]:
    fields = [(name, code) for code, names in names_by_type.items() for name in names.split()]
    return np.dtype(fields, align=True)


PLAYER = _record(
    float32="x y vx vy",
    int32="ticks columns exit_column exit_row creatures first_awake last_awake",
    int8="status keys facing jump kick",
    bool="on_ground was_on_ground may_jump can_fire sliding safe large ducking",
)
CREATURE = _record(
    float32="x y vy clear_way",
    int16="home_column home_row",
    int8="kind facing rest",
    bool="winged on_ground carried newborn dead",
)


class Scene(NamedTuple):
    """One row a lane."""

    players: Array
    creatures: Array
    """Of a lane's slots, the first `player.creatures` are in use."""
    tiles: Array
    """Indexed [lane, column, row]. Of a lane's columns, the first `player.columns` are in use."""
    spawns: Array
    """The kind of creature that starts in each cell, or 0."""


def empty_scene(num_lanes: int, columns: int) -> Scene:
    """A scene with room for levels of that many columns."""
    return Scene(
        np.zeros(num_lanes, PLAYER),
        np.zeros((num_lanes, MAX_CREATURES), CREATURE),
        np.zeros((num_lanes, columns, ROWS), np.uint8),
        np.zeros((num_lanes, columns, ROWS), np.int8),
    )


@subroutine
def cell(pixels: Any) -> int:
    """The column or row of a coordinate. It rounds toward zero, as the benchmark does."""
    return int(pixels * np.float32(1 / CELL))


@subroutine
def bites(creature: Record) -> bool:
    """Whether it hurts even from above."""
    return bool(
        (creature.kind == BITER) | (creature.kind == SPIKY) | (creature.kind == WINGED_SPIKY)
    )

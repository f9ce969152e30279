"""Random levels: a row of sections, each on a floor of its own height.

The odds and sizes are fitted to the benchmark's levels; docs/mario.md compares the two.
Ranges are named pairs rather than two numbers, for each of which numba would compile a copy.
"""

import numpy as np

from ...common.jit import Array, kernel, subroutine
from ...common.random import below
from .scene import (
    BITER,
    BRICK,
    COIN,
    COIN_BLOCK,
    EMPTY,
    GOAL,
    GROUND,
    LEDGE,
    POWER_BLOCK,
    RICH_BLOCK,
    ROWS,
    TUBE,
    WALKER,
    WINGS,
)

# Ranges, in cells, with both ends included.
_RUN_UP, _FLOOR_ROW = (10, 14), (ROWS - 4, ROWS - 1)
_STRAIGHT, _BLOCK_MARGIN, _BLOCK_RISE = (2, 9), (0, 3), (3, 8)
_HILLS, _LEDGE, _LEDGE_RISE = (10, 19), (1, 7), (2, 3)
_TUBES, _FIRST_TUBE, _TUBE_SPACING = (5, 14), (1, 4), (3, 6)
_BANK = (2, 6)
_GAP, _RUN_OUT, _NO_FLOOR = 3, 10, ROWS

# Lots: each entry is as likely as any other.
_BLOCKS = np.repeat([EMPTY, BRICK, COIN_BLOCK, POWER_BLOCK, RICH_BLOCK], [21, 31, 25, 14, 9])
_TUBE_HEIGHTS = np.array([1, 2, 2, 3, 3])
_KINDS = WALKER + np.array([0, 1, 2, WINGS, WINGS + 1, WINGS + 2])
_ENEMY_SHIFTS = np.repeat([-2, -1, 0, 1, 2], [1, 13, 72, 13, 1])
_FIRST_ENEMY_SHIFTS = np.repeat([-1, 0, 1, 2], [5, 58, 27, 10])
_LOW_HEIGHTS = np.repeat([1, 2], [9, 1])
_HEIGHTS = np.repeat(np.arange(1, 9), [23, 24, 20, 14, 9, 5, 3, 2])
_THIRD, _QUARTER, _ELEVEN = (0, 2), (0, 3), (0, 10)


@kernel
def generate(
    lanes: Array,
    level_seeds: Array,
    streams: Array,
    players: Array,
    tiles: Array,
    spawns: Array,
    difficulty: int,
) -> None:
    """Build each lane's level from its level seed alone."""
    for lane in lanes:
        dice, player, columns = streams[lane:], players[lane], tiles.shape[1]
        dice[0] = level_seeds[lane]
        for column in range(columns):
            for row in range(ROWS):
                spawns[lane, column, row] = 0
        floor = _build(tiles[lane], spawns[lane], dice, difficulty)
        tiles[lane, columns - 1, floor - 1] = GOAL
        player.columns, player.exit_column, player.exit_row = columns, columns - 1, floor - 1


@subroutine
def _roll(dice: Array, limits: tuple[int, int]) -> int:
    return limits[0] + below(dice, 0, limits[1] - limits[0] + 1)


@subroutine
def _pick(dice: Array, lots: Array) -> int:
    return int(lots[np.uint64(below(dice, 0, len(lots)))])


@subroutine
def _ground(tiles: Array, left: int, right: int, floor: int) -> None:
    for column in range(left, right):
        for row in range(ROWS):
            tiles[np.uint64(column), row] = GROUND if np.int8(row) >= np.int8(floor) else EMPTY


@subroutine
def _build(tiles: Array, spawns: Array, dice: Array, difficulty: int) -> int:
    """Return the floor at the exit."""
    left, last, first = _roll(dice, _RUN_UP), len(tiles) - 1, True
    _ground(tiles, 0, left, _roll(dice, _FLOOR_ROW))
    while left < len(tiles) - _RUN_OUT:
        floor, right = _roll(dice, _FLOOR_ROW), left
        # Odds: straight 20, hills 1, tubes 2 + d, gap 3 d, and 2 + 2 d for enemies alone.
        lot = below(dice, 0, 25 + 6 * difficulty)
        if lot < 23 + difficulty:
            width = _roll(dice, _STRAIGHT if lot < 20 else _HILLS if lot < 21 else _TUBES)
            right = min(left + width, last)
            _ground(tiles, left, right, floor)
            if lot < 20:
                _add_blocks(tiles[left:right], dice, floor)
            elif lot < 21:
                _add_ledges(tiles[left:right], spawns[left:], dice, floor, difficulty)
            else:
                _add_tubes(tiles[left:right], spawns[left:], dice, floor, difficulty)
        elif lot < 23 + 4 * difficulty:
            right += _dig_gap(tiles[left:last], dice, floor)
        for _ in range(difficulty + 1 if difficulty or right > left else 0):
            column = left + _pick(dice, _FIRST_ENEMY_SHIFTS if first else _ENEMY_SHIFTS)
            row = floor - _pick(dice, _HEIGHTS if difficulty else _LOW_HEIGHTS)
            row -= spawns[column, row] > 0
            spawns[column, row], first = _enemy(dice, difficulty), False
        left = right
    floor = _roll(dice, _FLOOR_ROW)
    _ground(tiles, left, len(tiles), floor)
    return floor


@subroutine
def _enemy(dice: Array, difficulty: int) -> int:
    return _pick(dice, _KINDS) if difficulty else WALKER


@subroutine
def _add_blocks(section: Array, dice: Array, floor: int) -> None:
    """Rows of blocks with coins above them, from the floor up to the sky."""
    row = floor - 1
    while row > 1 and len(section) > 5:
        left, right = _roll(dice, _BLOCK_MARGIN), len(section) - _roll(dice, _BLOCK_MARGIN)
        for column in range(left, right if right - left > 2 else left):
            section[column, row] = _pick(dice, _BLOCKS)
            section[column, row - 2] = COIN
        row -= _roll(dice, _BLOCK_RISE)


@subroutine
def _add_ledges(section: Array, spawns: Array, dice: Array, floor: int, difficulty: int) -> None:
    row = floor - _roll(dice, _LEDGE_RISE)
    while row > 0:
        width = _roll(dice, _LEDGE)
        left = 1 + below(dice, 0, len(section) - width - 1)
        for column in range(left, left + width):
            section[column, row] = LEDGE
        spawns[left, row - 1] = _enemy(dice, difficulty)
        row = row - _roll(dice, _LEDGE_RISE) if _roll(dice, _QUARTER) else 0


@subroutine
def _add_tubes(section: Array, spawns: Array, dice: Array, floor: int, difficulty: int) -> None:
    column = _roll(dice, _FIRST_TUBE)
    while column < len(section) - 2:
        top = floor - _pick(dice, _TUBE_HEIGHTS)
        for row in range(top, floor):
            section[column, row] = section[column + 1, row] = TUBE
        if _roll(dice, _ELEVEN) <= difficulty:
            spawns[column, top] = BITER
        column += _roll(dice, _TUBE_SPACING)


@subroutine
def _dig_gap(room: Array, dice: Array, floor: int) -> int:
    """A gap between two banks, a third of which are stairs. Return the columns used."""
    bank = min(_roll(dice, _BANK), (len(room) - _GAP) // 2)
    width, has_stairs = 2 * bank + _GAP, _roll(dice, _THIRD) == 0
    _ground(room, bank, bank + _GAP, _NO_FLOOR)
    for step in range(bank):
        top = floor - max(step - 1, 0) * has_stairs
        _ground(room, step, step + 1, top)
        _ground(room, width - step - 1, width - step, top)
    return width

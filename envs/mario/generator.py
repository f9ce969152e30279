"""Random levels: a row of sections, each on a floor of its own height.

The odds and sizes are fitted to statistics of the benchmark's levels; see docs/mario.md.
"""

from typing import NamedTuple

from ..._jit import Array, subroutine
from ..core.random import below
from .scene import (
    BITER,
    BRICK,
    BURIED,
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
    scene_kernel,
)

_BLOCKS = (*[BRICK] * 4, *[COIN_BLOCK] * 3, RICH_BLOCK, POWER_BLOCK, POWER_BLOCK, EMPTY)


class _Site(NamedTuple):
    """A level under construction."""

    tiles: Array
    spawns: Array
    streams: Array
    lane: int
    difficulty: int


@scene_kernel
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
        streams[lane] = level_seeds[lane]
        site = _Site(tiles[lane], spawns[lane], streams, int(lane), difficulty)
        player, columns = players[lane], tiles.shape[1]
        player.columns, player.exit_column, player.exit_row = columns, columns - 1, _build(site)


def _part(function):  # type: ignore
    return subroutine(function, forceinline=False)


@_part
def _between(site: _Site, low: int, high: int) -> int:
    return low + below(site.streams, site.lane, high - low + 1)


@_part
def _fill(site: _Site, left: int, right: int, top: int, bottom: int, tile: int) -> None:
    for column in range(max(left, 0), min(right, len(site.tiles))):
        for row in range(max(top, 0), min(bottom, ROWS)):
            site.tiles[column, row] = tile


@_part
def _build(site: _Site) -> int:
    """Return the row of the exit."""
    tiles, difficulty, columns = site.tiles, site.difficulty, len(site.tiles)
    tiles[:] = 0
    site.spawns[:] = 0
    left, floor = _between(site, 10, 14), ROWS - _between(site, 1, 4)
    _fill(site, 0, left, floor, ROWS, GROUND)
    while left < columns - 10:
        floor = ROWS - _between(site, 1, 4)
        draw = _between(site, 0, 24 + 6 * difficulty)
        if draw < 20:
            right = _straight(site, left, floor)
        elif draw < 21:
            right = _hills(site, left, floor)
        elif draw < 23 + difficulty:
            right = _tubes(site, left, floor)
        elif draw < 23 + 4 * difficulty:
            right = _gap(site, left, floor)
        else:
            right = left
        for _ in range(difficulty + 1):
            _enemy(
                site,
                left + (_between(site, 0, 4) == 0),
                floor - _between(site, 1, 1 + 3 * difficulty),
            )
        left = right
    _fill(site, min(left, columns - 1), columns, 0, floor, EMPTY)
    _fill(site, min(left, columns - 1), columns, floor, ROWS, GROUND)
    tiles[columns - 1, floor - 1] = GOAL
    return floor - 1


@_part
def _enemy(site: _Site, column: int, row: int) -> None:
    kind = WALKER
    if site.difficulty:
        kind += _between(site, 0, 2) + WINGS * _between(site, 0, 1)
    if 0 <= column < len(site.spawns) and 0 <= row < ROWS:
        site.spawns[column, row] = kind


@_part
def _straight(site: _Site, left: int, floor: int) -> int:
    right = left + _between(site, 2, 9)
    _fill(site, left, right, floor, ROWS, GROUND)
    if right - left > 4:
        if _between(site, 0, 2):
            _blocks(site, left, right, floor - 1)
        _fill(
            site,
            left + _between(site, 1, 3),
            right - _between(site, 0, 2),
            floor - 3,
            floor - 1,
            COIN,
        )
        _blocks(site, left, right, floor - _between(site, 4, 12))
    return right


@_part
def _blocks(site: _Site, left: int, right: int, row: int) -> None:
    for column in range(left + _between(site, 0, 3), right - _between(site, 0, 3)):
        _fill(site, column, column + 1, row, row + 1, _BLOCKS[_between(site, 0, len(_BLOCKS) - 1)])


@_part
def _hills(site: _Site, left: int, floor: int) -> int:
    right = left + _between(site, 10, 19)
    _fill(site, left, right, floor, ROWS, GROUND)
    row = floor - _between(site, 2, 4)
    while row > 0:
        width = _between(site, 1, 8)
        start = _between(site, left + 1, right - width - 1)
        _fill(site, start, start + width, row, row + 1, LEDGE)
        _enemy(site, start, row - 1)
        row -= _between(site, 2, 4)
    return right


@_part
def _tubes(site: _Site, left: int, floor: int) -> int:
    right = left + _between(site, 5, 14)
    _fill(site, left, right, floor, ROWS, GROUND)
    column = left + _between(site, 1, 4)
    while column < min(right, len(site.tiles)) - 2:
        top = floor - _between(site, 1, 3)
        _fill(site, column, column + 2, top, floor, TUBE)
        if _between(site, 0, 10) <= site.difficulty:
            site.spawns[column, top] = BITER
        column += _between(site, 3, 6)
    return right


@_part
def _gap(site: _Site, left: int, floor: int) -> int:
    bank = _between(site, 2, 6)
    near, far = left + bank, left + bank + 3
    _fill(site, left, near, floor, ROWS, GROUND)
    _fill(site, far, far + bank, floor, ROWS, GROUND)
    if _between(site, 0, 3) == 0:
        for step in range(1, bank):
            width = bank - step
            _fill(site, near - width, near, floor - step, floor, GROUND)
            _fill(site, far, far + width, floor - step, floor, GROUND)
    return far + bank

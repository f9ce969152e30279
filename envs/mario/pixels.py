"""Either game's pixel observation: 16 cells around the player, as flat boxes of 4 pixels a cell."""

import numpy as np

from ...common.jit import Array, kernel, subroutine
from ..core.raster import BLUE, GREEN, GREY, RED, SIDE, WHITE, YELLOW, Colour, box, clear
from .creatures import has_shell, height_of
from .player import stature
from .scene import BRICK, BURIED, CELL, LEDGE, POWER_BLOCK, ROWS, SHELL, Record, bites

_TILE = 4
_ZOOM, _SKY = _TILE / CELL, SIDE - ROWS * _TILE
_PLAYER_AT = 24  # pixels from the left: he sees further ahead than behind
_BROWN, _VIOLET, _CYAN = (160, 104, 56), (208, 80, 255), (64, 240, 240)


@kernel
def paint_games(
    lanes: Array, players: Array, creatures: Array, tiles: Array, frames: Array
) -> None:
    """The view moves with the player by whole pixels, which keeps the tiles sharp."""
    for lane in lanes:
        frame, player = frames[lane], players[lane]
        camera = int(player.x * _ZOOM) - _PLAYER_AT
        clear(frame)
        for index in range(player.creatures):  # first, so that a tube hides its biter
            creature = creatures[lane, index]
            _paint_body(frame, creature, height_of(creature), camera, _colour_of(creature))
            if creature.winged:
                _paint_body(frame, creature, np.float32(CELL // 4), camera, WHITE)
        last = min((camera + SIDE) // _TILE + 1, player.columns)
        for column in range(max(camera // _TILE, 0), last):
            for row in range(ROWS):
                _paint_tile(frame, tiles[lane, column, row], column * _TILE - camera, row)
        _paint_body(frame, player, stature(player), camera, YELLOW)


@subroutine
def _paint_tile(frame: Array, tile: int, left: int, row: int) -> None:
    if tile >= BURIED:
        colour = BLUE if tile == POWER_BLOCK else _BROWN if tile >= BRICK else GREY
        top = _SKY + row * _TILE
        for y in range(top, top + (1 if tile == LEDGE else _TILE)):
            for x in range(max(left, 0), min(left + _TILE, SIDE)):
                frame[y, x, 0], frame[y, x, 1], frame[y, x, 2] = colour


@subroutine
def _paint_body(
    frame: Array, body: Record, height: np.float32, camera: int, colour: Colour
) -> None:
    left, top = body.x * _ZOOM - camera - 1.5, _SKY + (body.y + 1 - height) * _ZOOM
    box(frame, left, top, 3.0, float(height) * _ZOOM, colour)


@subroutine
def _colour_of(creature: Record) -> Colour:
    if creature.kind < SHELL:
        return _CYAN
    if bites(creature):
        return _VIOLET
    return GREEN if creature.kind == SHELL or has_shell(creature) else RED

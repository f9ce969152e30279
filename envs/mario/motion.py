"""How a body moves through tiles. All sums are in float32, as the benchmark's are."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...common.jit import Array, subroutine
from .scene import CELL, EMPTY, GROUND, LEDGE, ROWS, cell

Real = np.float32
HALF_WIDTH = Real(4)
SHORT, TALL = Real(12), Real(24)
"""Heights of bodies."""
_PIECE, _CRAWL = Real(8), Real(1e-20)


def exact[Function: Callable[..., Any]](function: Function) -> Function:
    """A subroutine without fused multiply-add, whose rounding would drift from the benchmark's."""
    return subroutine(function, fastmath=False)


@exact
def damp(vy: Real) -> Real:
    """Landing does not stop a fall's speed, which decays. Keep it off the slow subnormal floats."""
    return vy if abs(vy) < _CRAWL else vy * Real(0.85)


@exact
def tile_at(tiles: Array, column: int, row: int) -> int:
    """The sky is empty; the other three edges of a level repeat for ever."""
    if row < 0:
        return EMPTY
    column, row = min(max(column, 0), len(tiles) - 1), min(row, ROWS - 1)
    return int(tiles[np.uint64(column), np.uint64(row)])


@exact
def _probe(tiles: Array, x: Real, y: Real, probe_x: Real, probe_y: Real) -> int:
    """The tile at a point, for a body at (x, y): the cell of its own feet never blocks it."""
    column, row = cell(probe_x), cell(probe_y)
    return EMPTY if (column == cell(x)) & (row == cell(y)) else tile_at(tiles, column, row)


@exact
def _next_piece(distance: Real) -> Real:
    return min(max(distance, -_PIECE), _PIECE)


@exact
def move_across(
    tiles: Array, x: Real, y: Real, height: Real, distance: Real, wary: bool
) -> tuple[Real, int]:
    """Move sideways; a `wary` body also stops at a drop.

    Return the new x, and a mask of the probes that stopped it: 1 head, 2 waist, 4 feet, 8 drop.
    """
    while distance != 0:
        piece = _next_piece(distance)
        side = HALF_WIDTH if piece > 0 else -HALF_WIDTH
        edge = x + piece + side
        hits = (
            (_probe(tiles, x, y, edge, y - height) >= GROUND)
            | (_probe(tiles, x, y, edge, y - height * Real(0.5)) >= GROUND) << 1
            | (_probe(tiles, x, y, edge, y) >= GROUND) << 2
        )
        if wary and tile_at(tiles, cell(edge), cell(y) + 1) < LEDGE:
            hits |= 8
        if hits:
            return Real(cell(x + side) * CELL + (CELL - 1) * (piece > 0)) - side, hits
        x += piece
        distance -= piece
    return x, 0


@exact
def fall(tiles: Array, x: Real, y: Real, distance: Real) -> tuple[Real, bool]:
    """Move down. Return the new y, and whether the body landed."""
    left, right = x - HALF_WIDTH, x + HALF_WIDTH
    while distance > 0:
        piece = _next_piece(distance)
        feet = y + piece
        soles = feet + Real(1)
        if (
            (_probe(tiles, x, y, left, feet) >= GROUND)
            | (_probe(tiles, x, y, right, feet) >= GROUND)
            | (_probe(tiles, x, y, left, soles) >= LEDGE)
            | (_probe(tiles, x, y, right, soles) >= LEDGE)
        ):
            return Real(int((y - Real(1)) / Real(CELL) + Real(1)) * CELL - 1), True
        y = feet
        distance -= piece
    return y, False


@exact
def rise(tiles: Array, x: Real, y: Real, height: Real, distance: Real) -> tuple[Real, bool, int]:
    """Move up. Return the new y, whether the head hit something, and if so in which column."""
    while distance < 0:
        piece = _next_piece(distance)
        for probe_x in (x, x - HALF_WIDTH, x + HALF_WIDTH):
            if _probe(tiles, x, y, probe_x, y + piece - height) >= GROUND:
                return Real(cell(y - height) * CELL) + height, True, cell(probe_x)
        y += piece
        distance -= piece
    return y, False, 0

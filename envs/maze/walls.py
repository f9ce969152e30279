"""How far walls are from 16 robots at once, one robot in each position of a pack.

`walls` has shape (walls, 4): the x and y of one end, and the way from there to the other.
"""

from ...common.jit import Array, subroutine
from ...common.simd import Pack, full, if_greater

SIGHT = 100.0
"""The range of a rangefinder."""


@subroutine
def squared_clearance(walls: Array, x: Pack, y: Pack) -> Pack:
    """The square of the distance to the nearest wall."""
    least = full(SIGHT**2)
    for wall in range(len(walls)):
        from_x, from_y = x + -walls[wall, 0], y + -walls[wall, 1]
        run, rise = walls[wall, 2], walls[wall, 3]
        along = (from_x * run + from_y * rise) / (run * run + rise * rise)
        along = if_greater(along, 1, 1, if_greater(along, 0, along, 0))
        gap_x, gap_y = from_x + along * -run, from_y + along * -rise
        square = gap_x * gap_x + gap_y * gap_y
        least = if_greater(least, square, square, least)
    return least


@subroutine
def ranges(walls: Array, x: Pack, y: Pack, cos: Pack, sin: Pack) -> tuple[Pack, Pack]:
    """The distance to a wall in a direction and in its opposite, as shares of `SIGHT` up to 1.

    It compares reciprocals. Their sign tells the two directions apart, and a wall that the line
    misses counts as 0.
    """
    ahead, behind = full(1), full(-1)
    for wall in range(len(walls)):
        from_x, from_y = x + -walls[wall, 0], y + -walls[wall, 1]
        run, rise = walls[wall, 2], walls[wall, 3]
        slant = sin * run + cos * -rise
        first_side = from_y * cos + from_x * sin * -1
        nearness = slant * SIGHT / (from_x * rise + from_y * -run)
        # The line meets a wall unless both its ends lie on one side.
        nearness = if_greater(first_side * (first_side + slant), 0, 0, nearness)
        ahead = if_greater(nearness, ahead, nearness, ahead)
        behind = if_greater(behind, nearness, nearness, behind)
    return full(1) / ahead, full(-1) / behind

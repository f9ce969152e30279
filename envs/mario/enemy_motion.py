"""The inputs of `enemy_motion=True`: where enemies are going, which the enemy grid cannot tell."""

import numpy as np

from ...common.jit import Array, kernel, subroutine
from .scene import BITER, CELL, LOST, SHELL, Record, bites

GRIDS = ("enemy heading", "enemy fall", "biters")
HEIGHT, WIDTH = 5, 6
SPACING = 2 * CELL
PLAYER_ROW, PLAYER_COLUMN = 2, 1
"""The point of the grids that is at the player's feet. Most of them lie ahead of him."""
AREA = HEIGHT * WIDTH
LOWEST = [-1] * 2 * AREA + [0] * AREA + [-1, 0]
"""Of each value: the three grids, the jump's time left, and the player's size."""
_SIZE, _IN_GRIDS = len(LOWEST), len(GRIDS) * AREA
_HOP_SPEED, _LONGEST_JUMP = 10, 8
_QUANTUM = 2.0**-12


@kernel
def observe_enemy_motion(
    lanes: Array, players: Array, creatures: Array, observations: Array
) -> None:
    """Write the last values of each lane's observation."""
    for lane in lanes:
        player, out = players[lane], observations[lane, -_SIZE:]
        for index in range(_IN_GRIDS):
            out[index] = 0
        for index in range(player.creatures):
            if creatures[lane, index].kind >= SHELL:
                _spread(player, creatures[lane, index], out)
        for index in range(_IN_GRIDS):
            out[index] = min(max(out[index], np.float32(-1)), np.float32(1))
        out[_IN_GRIDS] = player.jump / _LONGEST_JUMP
        out[_IN_GRIDS + 1] = player.large and player.status != LOST  # a hit shrinks the real Mario


@subroutine
def _spread(player: Record, enemy: Record, out: Array) -> None:
    """Share an enemy among the four nearest points of each grid, by bilinear weights."""
    x = (enemy.x - player.x) / SPACING + PLAYER_COLUMN
    y = (enemy.y - player.y) / SPACING + PLAYER_ROW
    if not (-1 < x < WIDTH and -1 < y < HEIGHT):
        return
    pace = 0.0 if enemy.kind == BITER else 1.0 if enemy.kind == SHELL else 0.5
    fall = min(max(enemy.vy / _HOP_SPEED, -1), 1)
    for down in range(int(y), min(int(y + 1) + 1, HEIGHT)):
        for across in range(int(x), min(int(x + 1) + 1, WIDTH)):
            at, share = down * WIDTH + across, (1 - abs(x - across)) * (1 - abs(y - down))
            out[at] += _rounded(share * pace * enemy.facing)
            out[AREA + at] += _rounded(share * fall)
            out[2 * AREA + at] += _rounded(share * bites(enemy))


@subroutine
def _rounded(value: float) -> float:
    """The games list their creatures in different orders, and only exact sums ignore the order."""
    return int(value / _QUANTUM) * _QUANTUM

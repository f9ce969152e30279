"""What the agent sees and earns, in either game."""

from typing import NamedTuple

import numpy as np
from gymnasium import spaces

from ...common.jit import Array, kernel, subroutine
from ..core import RUNNING, TERMINATED, TRUNCATED
from .enemy_motion import GRIDS, HEIGHT, LOWEST, WIDTH
from .scene import BURIED, CELL, PLAYING, ROWS, SHELL, TIMED_OUT, WON, Record, cell

MAY_JUMP, CAN_FIRE, ON_GROUND, GAPS, MOTION = 0, 1, 2, 3, 8
"""Places in the part of an observation that follows the two grids."""
_IS_SEEN = np.array(np.arange(256) >= BURIED, np.float32)
_TOP_SPEEDS = (10.0, 20.0)  # the limits that friction sets on vx and vy


class Sight(NamedTuple):
    """The parts of observations; the leading axes are the batch's."""

    enemies: Array
    terrain: Array
    rest: Array


def observation_space(view: int, motion: bool, enemy_motion: bool) -> spaces.Box:
    """Two grids of `view` cells a side, three flags and five gap flags; then the options' reals."""
    lowest = [0] * (2 * view**2 + MOTION) + [-1] * 4 * motion + LOWEST * enemy_motion
    low = np.array(lowest, np.float32)
    return spaces.Box(low, np.ones_like(low), dtype=np.float32)


def input_names(view: int, motion: bool, enemy_motion: bool) -> list[str]:
    """A name for each value of that space."""

    def grids(names: tuple[str, ...], *shape: int) -> list[str]:
        return [f"{name}[{row},{column}]" for name in names for row, column in np.ndindex(shape)]

    names = [*grids(("enemies", "terrain"), view, view), "may jump", "can fire", "on ground"]
    names += grids(("gaps ahead",), 1, MOTION - GAPS)
    names += ["vx", "vy", "x in cell", "y in cell"] * motion
    return names + [*grids(GRIDS, HEIGHT, WIDTH), "jump left", "large"] * enemy_motion


def split(observations: Array, view: int) -> Sight:
    """Name the parts of one observation or of a batch."""
    enemies, terrain, rest = np.split(observations, [view**2, 2 * view**2], axis=-1)
    grid = (*observations.shape[:-1], view, view)
    return Sight(enemies.reshape(grid), terrain.reshape(grid), rest)


@kernel
def report(
    lanes: Array,
    players: Array,
    creatures: Array,
    tiles: Array,
    offsets: tuple[int, ...],
    motion: bool,
    smooth: bool,
    observations: Array,
    rewards: Array,
    outcomes: Array,
    xs: Array,
    ys: Array,
    distances: Array,
    successes: Array,
) -> None:
    """Turn the scene into observations, rewards, outcomes and infos.

    `offsets` lead from the player's cell to those in view. A tuple's length is known when the
    kernel is compiled, so the short loops over it are unrolled.
    """
    for lane in lanes:
        player, out = players[lane], observations[lane]
        _observe_world(player, tiles[lane], offsets, motion, out)
        for index in range(player.creatures):
            creature = creatures[lane, index]
            if creature.kind >= SHELL:
                if smooth:
                    _spread(player, creature, len(offsets), out)
                else:
                    _mark(player, creature, len(offsets), out)
        ending = TRUNCATED if player.status == TIMED_OUT else TERMINATED
        outcomes[lane] = RUNNING if player.status == PLAYING else ending
        rewards[lane] = player.x - xs[lane]
        xs[lane], ys[lane], distances[lane] = player.x, player.y, int(player.x)
        successes[lane] = player.status == WON


@subroutine
def _mark(player: Record, enemy: Record, view: int, grid: Array) -> None:
    across = cell(enemy.x) - cell(player.x) + view // 2
    down = cell(enemy.y) - cell(player.y) + view // 2
    if 0 <= across < view and 0 <= down < view:
        grid[down * view + across] = 1


@subroutine
def _spread(player: Record, enemy: Record, view: int, grid: Array) -> None:
    """Add bilinear weights, on a grid that is centred on the player's feet and not on his cell."""
    x, y = (enemy.x - player.x) / CELL + view // 2, (enemy.y - player.y) / CELL + view // 2
    if -1 < x < view and -1 < y < view:
        for down in range(int(y), min(int(y + 1) + 1, view)):
            for across in range(int(x), min(int(x + 1) + 1, view)):
                at = down * view + across
                grid[at] = min(grid[at] + (1 - abs(x - across)) * (1 - abs(y - down)), 1)


@subroutine
def _observe_world(
    player: Record, tiles: Array, offsets: tuple[int, ...], motion: bool, out: Array
) -> None:
    """Write all but the enemies, whose grid is left empty."""
    view = len(offsets)
    column, row, columns = cell(player.x), cell(player.y), player.columns
    left, top, area = column - view // 2, row - view // 2, view * view
    for index in range(2 * area + MOTION):
        out[index] = 0
    # Unsigned indices spare the hot loop numba's handling of negative ones.
    for down in range(max(-top, 0), min(ROWS - top, view)):
        line, y = out[area + down * view :], np.uint64(top + down)
        for across in range(view):
            x = np.uint64(left + across)
            if x < np.uint64(columns):
                line[across] = _IS_SEEN[tiles[x, y]]

    rest = out[2 * area :]
    rest[MAY_JUMP], rest[CAN_FIRE] = player.may_jump, player.can_fire
    rest[ON_GROUND] = player.on_ground
    for ahead in range(MOTION - GAPS):
        if column + ahead < columns:
            rest[GAPS + ahead] = tiles[np.uint64(column + ahead), ROWS - 1] < BURIED
    if motion:
        rest[MOTION] = min(max(player.vx / _TOP_SPEEDS[0], -1), 1)
        vy = player.vy if abs(player.vy) > 1e-6 else 0.0  # on the ground it decays for ever
        rest[MOTION + 1] = min(max(vy / _TOP_SPEEDS[1], -1), 1)
        rest[MOTION + 2] = 2 * max(player.x / CELL - column, 0) - 1
        rest[MOTION + 3] = 2 * max(player.y / CELL - row, 0) - 1

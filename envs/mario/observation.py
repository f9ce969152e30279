"""What the agent sees and earns, in either game."""

from typing import NamedTuple

import numpy as np
from gymnasium import spaces

from ..._jit import Array, kernel, subroutine
from ..core import RUNNING, TERMINATED, TRUNCATED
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


def observation_space(view: int, motion: bool) -> spaces.Box:
    """Two grids of `view` cells a side, three flags, five gap flags and perhaps four reals."""
    low = np.array([0] * (2 * view**2 + MOTION) + [-1] * 4 * motion, np.float32)
    return spaces.Box(low, np.ones_like(low), dtype=np.float32)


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
        player = players[lane]
        _observe(player, creatures[lane], tiles[lane], offsets, observations[lane])
        ending = TRUNCATED if player.status == TIMED_OUT else TERMINATED
        outcomes[lane] = RUNNING if player.status == PLAYING else ending
        rewards[lane] = player.x - xs[lane]
        xs[lane], ys[lane], distances[lane] = player.x, player.y, int(player.x)
        successes[lane] = player.status == WON


@subroutine
def _observe(
    player: Record, creatures: Array, tiles: Array, offsets: tuple[int, ...], out: Array
) -> None:
    view = len(offsets)
    column, row, columns = cell(player.x), cell(player.y), player.columns
    left, top, area = column - view // 2, row - view // 2, view * view
    for index in range(2 * area + MOTION):
        out[index] = 0
    for index in range(player.creatures):
        creature = creatures[index]
        across, down = cell(creature.x) - left, cell(creature.y) - top
        if 0 <= across < view and 0 <= down < view and creature.kind >= SHELL:
            out[down * view + across] = 1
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
    if len(rest) > MOTION:
        rest[MOTION] = min(max(player.vx / _TOP_SPEEDS[0], -1), 1)
        vy = player.vy if abs(player.vy) > 1e-6 else 0.0  # on the ground it decays for ever
        rest[MOTION + 1] = min(max(vy / _TOP_SPEEDS[1], -1), 1)
        rest[MOTION + 2] = 2 * max(player.x / CELL - column, 0) - 1
        rest[MOTION + 3] = 2 * max(player.y / CELL - row, 0) - 1

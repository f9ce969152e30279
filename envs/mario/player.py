"""How the player answers the keys."""

from ...common.jit import Array
from .creatures import bump
from .motion import SHORT, TALL, Real, damp, exact, fall, move_across, rise, tile_at
from .scene import (
    CELL,
    COIN,
    DASH,
    DOWN,
    EMPTY,
    JUMP,
    LEFT,
    LOST,
    RIGHT,
    ROWS,
    WON,
    Record,
    cell,
)

JUMP_SPEED = Real(-1.9)
"""The vertical speed for each tick of a jump that is left."""
_WHOLE_SIDE = 7


@exact
def stature(player: Record) -> Real:
    """From feet to head."""
    return TALL if player.large and not player.ducking else SHORT


@exact
def move_player(player: Record, creatures: Array, tiles: Array) -> None:
    """Play one tick of the player's own motion."""
    at_exit = cell(player.x) >= player.exit_column and cell(player.y) <= player.exit_row
    player.was_on_ground, player.safe = player.on_ground, False
    if player.on_ground:
        player.ducking = player.large and player.keys & DOWN != 0
    if abs(player.vx) > 2:
        player.facing = 1 if player.vx > 0 else -1
    _jump(player)
    _steer(player)
    player.can_fire = not player.keys & DASH
    player.may_jump = (player.on_ground or player.sliding) and not player.keys & JUMP
    if abs(player.vx) < 0.5:
        player.vx = 0
    if player.sliding:
        player.vy *= Real(0.5)
    _travel(player, creatures, tiles)

    end = player.columns * CELL
    if player.y > (ROWS + 1) * CELL:
        player.status = LOST
    if at_exit:
        player.x, player.status = end, WON
    if not 0 <= player.x <= end:
        player.x, player.vx = min(max(player.x, 0), end), 0
    player.vx *= Real(0.89)
    player.vy = damp(player.vy)
    if not player.on_ground:
        player.vy += Real(3)


@exact
def _jump(player: Record) -> None:
    """`jump` counts the ticks left: down from 7 in a jump, up from -6 in a kick off a wall."""
    kicking = player.jump < 0
    if not (player.keys & JUMP or (kicking and not player.on_ground and not player.sliding)):
        player.jump = 0
    elif kicking:
        player.vx, player.vy = player.kick, 2 * player.jump
        player.jump += 1
    elif player.on_ground and player.may_jump:
        player.jump, player.vy = 7, Real(7) * JUMP_SPEED
        player.on_ground = player.sliding = False
    elif player.sliding and player.may_jump:
        player.facing = -player.facing
        player.kick = 6 * player.facing
        player.jump, player.vx, player.vy = -6, player.kick, -12
        player.on_ground = player.sliding = False
    elif player.jump > 0:
        player.vy = Real(player.jump) * JUMP_SPEED
        player.jump -= 1


@exact
def _steer(player: Record) -> None:
    push = Real(1.2) if player.keys & DASH else Real(0.6)
    for key, way in ((LEFT, -1), (RIGHT, 1)):
        if player.keys & key and not player.ducking:
            player.sliding &= player.facing == way
            player.vx += Real(way) * push
            if player.jump >= 0:
                player.facing = way
    if not player.keys & (LEFT | RIGHT) or player.ducking or player.vy < 0 or player.on_ground:
        player.sliding = False


@exact
def _travel(player: Record, creatures: Array, tiles: Array) -> None:
    height = stature(player)
    if player.vx != 0:
        player.x, hits = move_across(tiles, player.x, player.y, height, player.vx, False)
        player.sliding = hits == _WHOLE_SIDE
        if hits:
            player.vx = 0
    player.y, player.on_ground = fall(tiles, player.x, player.y, player.vy)
    player.y, hit, column = rise(tiles, player.x, player.y, height, player.vy)
    if hit:
        player.vy = player.jump = 0
        bump(player, creatures, tiles, column, cell(player.y - height) - 1, player.large)
    column = cell(player.x)
    for row in (cell(player.y), cell(player.y - height)):
        if column < len(tiles) and row < ROWS and tile_at(tiles, column, row) == COIN:
            tiles[column, row] = EMPTY

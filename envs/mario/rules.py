"""The order of events in `Platformer-v0`."""

from ...common.jit import Array, kernel
from .contacts import bowl, carry, meet_player
from .creatures import follow_camera, move_creature, sweep
from .motion import Real, exact
from .player import move_player
from .scene import PLAYING, SHELL, TIMED_OUT, Record


@kernel
def place_players(lanes: Array, players: Array, x: int, y: int) -> None:
    """Drop each player into the level, at rest. No creature is awake before the first tick."""
    for lane in lanes:
        player = players[lane]
        player.x, player.y = x, y
        player.vx = player.vy = player.ticks = player.creatures = player.keys = player.jump = 0
        player.first_awake = player.last_awake = -1
        player.status, player.facing = PLAYING, 1
        player.on_ground = player.may_jump = player.can_fire = player.sliding = False
        player.large = player.ducking = False


@kernel
def tick(
    lanes: Array, players: Array, creatures: Array, tiles: Array, spawns: Array, last_tick: int
) -> None:
    """Play one tick in each lane."""
    for lane in lanes:
        player = players[lane]
        columns = player.columns
        follow_camera(player, creatures[lane], spawns[lane, :columns])
        _play(player, creatures[lane], tiles[lane, :columns], last_tick)


@exact
def _play(player: Record, creatures: Array, tiles: Array, last_tick: int) -> None:
    for index in range(player.creatures):
        move_creature(player, creatures, tiles, creatures[index])
    player.ticks += 1
    if player.ticks >= last_tick:
        player.status = TIMED_OUT
        player.vy += Real(2)  # the benchmark's first frame of dying passes through walls
        player.x, player.y = player.x + player.vx, player.y + player.vy
    else:
        move_player(player, creatures, tiles)
        _meet(player, creatures, tiles)
    sweep(player, creatures)


@exact
def _meet(player: Record, creatures: Array, tiles: Array) -> None:
    for index in range(player.creatures - 1, -1, -1):  # the youngest comes first
        creature = creatures[index]
        rolling = creature.kind == SHELL and creature.facing != 0
        if creature.carried:
            carry(player, creature)
        if not (creature.carried or creature.newborn or creature.dead):
            meet_player(player, tiles, creature)
        if rolling:
            bowl(player, creatures, index)
        creature.newborn = False

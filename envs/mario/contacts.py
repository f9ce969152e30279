"""What happens when bodies meet."""

from ...common.jit import Array
from .creatures import drop, has_shell, height_of
from .motion import SHORT, Real, exact, fall, rise
from .player import JUMP_SPEED, stature
from .scene import BITER, DASH, GEM, LOST, PLAYING, SHELL, Record


@exact
def carry(player: Record, shell: Record) -> None:
    """Hold a shell in front of the player, and throw it when the dash key is let go."""
    reach = Real(8 * player.facing)
    shell.x, shell.y = player.x + reach, player.y - Real(2)
    if not player.keys & DASH:
        shell.carried, shell.facing = False, player.facing
        shell.x += reach


@exact
def meet_player(player: Record, tiles: Array, creature: Record) -> None:
    """Grow, stomp, kick or get hurt, if the two touch."""
    is_shell, height = creature.kind == SHELL, height_of(creature)
    reach = 16 if creature.kind <= SHELL else 8 if creature.kind == BITER else 12
    lower = player.y - creature.y
    if not (abs(player.x - creature.x) < reach and -height < lower < stature(player)):
        return
    if creature.kind == GEM:
        player.large = creature.dead = True
        return
    airborne = not (player.on_ground and player.was_on_ground)
    stomps = player.vy > 0 and lower <= 0 and airborne and creature.kind != BITER
    if is_shell and creature.facing == 0:
        creature.facing = player.facing
        if player.keys & DASH:
            creature.carried = True
            return
        player.safe = True
    elif not stomps:
        if not player.safe and player.status == PLAYING:
            player.status = LOST
    elif is_shell:
        creature.facing = 0
    if stomps:
        if player.status == PLAYING:
            _bounce(player, tiles, creature.y - height * Real(0.5))
        if not is_shell:
            _squash(creature, tiles)


@exact
def _bounce(player: Record, tiles: Array, from_y: Real) -> None:
    distance = from_y - player.y
    player.y, _ = fall(tiles, player.x, player.y, distance)
    player.y, _, _ = rise(tiles, player.x, player.y, stature(player), distance)
    player.jump, player.vy = 8, Real(8) * JUMP_SPEED
    player.on_ground = player.sliding = False
    player.safe = True


@exact
def _squash(enemy: Record, tiles: Array) -> None:
    if enemy.winged:
        enemy.winged, enemy.vy = False, 0
    elif has_shell(enemy):
        enemy.kind, enemy.facing, enemy.vy, enemy.clear_way = SHELL, 0, -5, 0
        drop(enemy, tiles)
    else:
        enemy.dead = True


@exact
def bowl(player: Record, creatures: Array, shell_index: int) -> None:
    """A moving shell kills what it touches. A carried one dies too, as do two that meet."""
    shell = creatures[shell_index]
    for index in range(player.creatures - 1, -1, -1):
        other = creatures[index]
        if index == shell_index or other.dead or other.newborn or shell.dead or other.kind == GEM:
            continue
        if abs(shell.x - other.x) < 16 and -height_of(other) < shell.y - other.y < SHORT:
            other.dead = True
            shell.dead = shell.carried or other.kind == SHELL

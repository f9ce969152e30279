"""How enemies, shells and gems appear, move and vanish."""

from ...common.jit import Array
from .motion import HALF_WIDTH, SHORT, TALL, Real, damp, exact, fall, move_across, rise, tile_at
from .scene import (
    BITER,
    BRICK,
    CELL,
    EMPTY,
    GEM,
    GROUND,
    LEDGE,
    MAX_CREATURES,
    POWER_BLOCK,
    RICH_BLOCK,
    ROWS,
    SCREEN,
    SHELL,
    SHELLBACK,
    SPENT,
    WALKER,
    WARY_SHELLBACK,
    WINGS,
    Record,
    cell,
)

_WALK, _ROLL = Real(1.75), Real(11)
_CAUTION = HALF_WIDTH + _WALK
_MARGIN = 64  # how far off the screen a creature lives on
_GEM_RISE = 8  # ticks, and pixels
_BITER_DEPTH = 24  # from the top of its tube to its feet, at rest


@exact
def has_shell(creature: Record) -> bool:
    """Whether it is a shellback of either sort, with wings or without."""
    kind = creature.kind - WINGS * (creature.kind >= WALKER + WINGS)
    return bool((kind == SHELLBACK) | (kind == WARY_SHELLBACK))


@exact
def height_of(creature: Record) -> Real:
    """From feet to head."""
    return TALL if has_shell(creature) else SHORT


@exact
def follow_camera(player: Record, creatures: Array, spawns: Array) -> None:
    """Drop the creatures that left the screen, and wake those in the columns that entered it.

    A creature's entry in `spawns` is negated while it is about, and for good once it is killed.
    """
    camera = min(max(player.x - Real(SCREEN / 2), Real(0)), Real(len(spawns) * CELL - SCREEN))
    for index in range(player.creatures):
        creature = creatures[index]
        across = -_MARGIN <= creature.x - camera <= SCREEN + _MARGIN
        if not (across and -_MARGIN <= creature.y <= ROWS * CELL + _MARGIN):
            creature.dead = True
            if creature.kind > SHELL:
                spawns[creature.home_column, creature.home_row] = creature.kind

    first, last = max(cell(camera) - 1, 0), min(cell(camera + Real(SCREEN)) + 1, len(spawns) - 1)
    if first == player.first_awake and last == player.last_awake:
        return
    for column in range(last, first - 1, -1):
        if not player.first_awake <= column <= player.last_awake:
            for row in range(ROWS - 1, -1, -1):
                if spawns[column, row] > 0 and player.creatures < MAX_CREATURES:
                    _wake(player, creatures[player.creatures], spawns[column, row], column, row)
                    spawns[column, row] *= -1
                    player.creatures += 1
    player.first_awake, player.last_awake = first, last


@exact
def sweep(player: Record, creatures: Array) -> None:
    """Free the slots of the dead, keeping the others in order of age."""
    kept = 0
    for index in range(player.creatures):
        if not creatures[index].dead:
            if kept < index:
                creatures[kept] = creatures[index]
            kept += 1
    player.creatures = kept


@exact
def _wake(player: Record, creature: Record, kind: int, column: int, row: int) -> None:
    creature.kind, creature.home_column, creature.home_row = kind, column, row
    creature.x, creature.y = column * CELL + CELL // 2, row * CELL + CELL - 1
    creature.facing = -1 if creature.x > player.x + CELL else 1
    creature.vy = creature.rest = creature.clear_way = 0
    creature.winged, creature.newborn = kind >= WALKER + WINGS, True
    creature.on_ground = creature.carried = creature.dead = False
    if kind == BITER:  # it appears between the tube's two columns, four ticks into a leap
        creature.x = column * CELL + CELL - 1
        creature.y, creature.vy = row * CELL + _BITER_DEPTH - 1, -8
        for _ in range(4):
            _leap(player, creature)


@exact
def move_creature(player: Record, creatures: Array, tiles: Array, creature: Record) -> None:
    """Play one tick of a creature's own motion."""
    if creature.clear_way > 0:  # most of the time, and far cheaper than probing
        creature.clear_way -= _WALK
        creature.x += Real(creature.facing) * _WALK
        creature.vy = damp(creature.vy)
    elif creature.kind == BITER:
        _leap(player, creature)
    elif creature.rest > 0:  # a gem rises out of its block
        creature.y -= Real(1)
        creature.rest -= 1
    elif not (creature.carried or creature.dead):
        _walk(player, creatures, tiles, creature)
        drop(creature, tiles)
        if creature.on_ground and not creature.winged and creature.kind != SHELL:
            creature.clear_way = _survey(creature, tiles)


@exact
def _walk(player: Record, creatures: Array, tiles: Array, creature: Record) -> None:
    height, is_shell = height_of(creature), creature.kind == SHELL
    speed = Real(creature.facing) * (_ROLL if is_shell else _WALK)
    wary = (creature.kind == WARY_SHELLBACK) & creature.on_ground
    creature.x, hits = move_across(tiles, creature.x, creature.y, height, speed, wary)
    if hits:
        if is_shell:
            wall = cell(creature.x) + creature.facing
            for row in range(cell(creature.y - height), cell(creature.y) + 1):
                bump(player, creatures, tiles, wall, row, True)
        creature.facing = -creature.facing


@exact
def drop(creature: Record, tiles: Array) -> None:
    """Play one tick of a creature's rise or fall."""
    creature.y, creature.on_ground = fall(tiles, creature.x, creature.y, creature.vy)
    creature.y, hit, _ = rise(tiles, creature.x, creature.y, height_of(creature), creature.vy)
    if hit:
        creature.vy = 0
    creature.vy = creature.vy * Real(0.95) if creature.winged else damp(creature.vy)
    if not creature.on_ground:
        creature.vy += Real(0.6) if creature.winged else Real(2)
    elif creature.winged:
        creature.vy = -10


@exact
def _survey(creature: Record, tiles: Array) -> Real:
    """How far a creature that stands on the ground can walk before it must look again."""
    column, feet, head = cell(creature.x), cell(creature.y), cell(creature.y - height_of(creature))
    while (
        0 <= column < len(tiles)
        and tile_at(tiles, column, feet + 1) >= LEDGE
        and max(tile_at(tiles, column, feet), tile_at(tiles, column, head)) < GROUND
    ):
        column += creature.facing
    return Real((CELL * (column + 0.5) - creature.x) * creature.facing - CELL / 2 - _CAUTION)


@exact
def _leap(player: Record, biter: Record) -> None:
    """A biter rests in its tube for 40 ticks, and then until the player steps away."""
    bed = Real(biter.home_row * CELL + _BITER_DEPTH)
    if biter.y >= bed:
        biter.y, biter.rest = bed, min(biter.rest + 1, 41)
        biter.vy = -8 if biter.rest > 40 and int(abs(player.x - biter.x)) > 24 else 0
    else:
        biter.rest = 0
    biter.y += biter.vy
    biter.vy = biter.vy * Real(0.9) + Real(0.1)


@exact
def bump(
    player: Record, creatures: Array, tiles: Array, column: int, row: int, breaks: bool
) -> None:
    """Knock a block, which kills the enemies that stand on it. A power block frees a gem.

    A shell or a large player `breaks` bricks.
    """
    tile = tile_at(tiles, column, row)
    if tile < BRICK or not (0 <= column < len(tiles) and row < ROWS):
        return
    if tile == BRICK and breaks:
        tiles[column, row] = EMPTY
    elif tile != BRICK and tile != RICH_BLOCK:
        tiles[column, row] = SPENT
    for index in range(player.creatures):
        creature = creatures[index]
        creature.clear_way = 0  # its floor may be gone
        above = abs(creature.x - (column + 0.5) * CELL) < CELL / 2 + HALF_WIDTH
        if above and cell(creature.y - Real(1)) == row - 1:
            if creature.kind <= SHELL:
                creature.facing, creature.vy = -player.facing, -10
            else:
                creature.dead = True
    if tile == POWER_BLOCK and not player.large and player.creatures < MAX_CREATURES:
        gem = creatures[player.creatures]
        _wake(player, gem, GEM, column, row)
        gem.y, gem.facing, gem.rest = row * CELL + CELL // 2 - 1, 1, _GEM_RISE
        player.creatures += 1

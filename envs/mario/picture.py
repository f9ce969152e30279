"""Draws either game: a dusk landscape that scrolls with the player."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pygame

from ...common import art
from ...common.jit import Array
from . import enemy_motion, sprites
from .observation import GAPS, MOTION, split
from .scene import (
    BITER,
    BURIED,
    CELL,
    EMPTY,
    GROUND,
    LOST,
    ROWS,
    SCREEN,
    TICKS_PER_TIME_UNIT,
    Record,
    Scene,
)
from .sprites import ZOOM

if TYPE_CHECKING:
    from .arguments import GameArguments

_WIDTH, _HEIGHT, _TILE = SCREEN * ZOOM, ROWS * CELL * ZOOM, CELL * ZOOM
_ZENITH, _HORIZON = (34, 44, 92), (244, 166, 132)
_RIDGES = ((0.1, 270, (150, 112, 140)), (0.25, 330, (108, 90, 132)), (0.45, 385, (80, 76, 118)))
"""From far to near: the share of the camera's speed, the mean height on the screen, the colour."""
_ENDINGS = ("", "reached the goal", "lost", "out of time")


def draw_game(
    scene: Scene, lane: int, observation: Array, arguments: GameArguments
) -> pygame.Surface:
    """Picture one lane."""
    player = scene.players[lane]
    tiles = scene.tiles[lane, : player["columns"]]
    creatures = scene.creatures[lane, : player["creatures"]]
    x, y, ticks = float(player["x"]), float(player["y"]), int(player["ticks"])
    camera = round(ZOOM * min(max(x - SCREEN / 2, 0), len(tiles) * CELL - SCREEN))
    world = _sky().copy()
    _draw_ridges(world, camera)
    in_tubes = creatures["kind"] == BITER
    _draw_creatures(world, creatures[in_tubes], ticks, camera)
    _draw_tiles(world, tiles, camera)
    if arguments.show_view:
        _draw_view(world, observation, arguments.view, int(x / CELL), int(y / CELL), camera)
        if arguments.enemy_motion:
            _draw_enemy_motion(world, observation, ZOOM * x - camera, ZOOM * y)
    _draw_creatures(world, creatures[~in_tubes], ticks, camera)
    stride = int(x / 6) % 3 if player["on_ground"] else 2
    hurt = bool(player["status"] == LOST)
    tall = bool(player["large"] and not player["ducking"])
    figure = sprites.player(int(player["facing"]), stride, tall, hurt)
    _stand(world, figure, player, camera)

    surface = pygame.Surface((_WIDTH, art.STATUS_HEIGHT + _HEIGHT))
    surface.blit(world, (0, art.STATUS_HEIGHT))
    progress = f"distance {int(x)} of {len(tiles) * CELL}    {_ENDINGS[player['status']]}"
    art.status_bar(surface, progress, f"time {arguments.time_limit - ticks // TICKS_PER_TIME_UNIT}")
    surface.fill(art.AMBER, (0, art.STATUS_HEIGHT - 2, _WIDTH * x / (len(tiles) * CELL), 2))
    return surface


@cache
def _sky() -> pygame.Surface:
    sky = pygame.Surface((_WIDTH, _HEIGHT))
    for y in range(_HEIGHT):
        sky.fill(art.blend(_ZENITH, _HORIZON, min(y / 320, 1) ** 1.7), (0, y, _WIDTH, 1))
    for x, y in np.random.default_rng(0).integers(0, (_WIDTH, 150), (50, 2)).tolist():
        pygame.draw.aacircle(sky, art.blend(_ZENITH, art.PAPER, 0.8 - y / 300), (x, y), 1)
    pygame.draw.aacircle(sky, art.blend(_HORIZON, art.PAPER, 0.55), (0.72 * _WIDTH, 235), 46)
    return sky


def _draw_ridges(world: pygame.Surface, camera: int) -> None:
    xs = np.arange(0, _WIDTH + 1, 4)
    for speed, level, colour in _RIDGES:
        along = xs + camera * speed + 7 * level
        ys = level + 26 * np.sin(along / 97) + 13 * np.sin(along / 41) + 4 * np.sin(along / 17)
        crest = np.column_stack([xs, ys]).tolist()
        pygame.draw.polygon(world, colour, [*crest, (_WIDTH, _HEIGHT), (0, _HEIGHT)])
        pygame.draw.aalines(world, colour, False, crest)


def _draw_tiles(world: pygame.Surface, tiles: Array, camera: int) -> None:
    first = camera // _TILE
    # Padded by a cell all round, so that each tile has neighbours to compare with.
    columns = np.arange(first - 1, first + _WIDTH // _TILE + 2).clip(0, len(tiles) - 1)
    near = np.pad(tiles[columns], ((0, 0), (1, 1)))
    near[near == BURIED] = GROUND
    for column, row in (np.argwhere(near[1:-1] != EMPTY) + np.array([1, 0])).tolist():
        kind = int(near[column, row])
        beside = (near[column, row - 1], near[column - 1, row], near[column + 1, row])
        image = sprites.tile(kind, *(bool(other != kind) for other in beside))
        world.blit(image, ((first + column - 1) * _TILE - camera, (row - 1) * _TILE))


def _draw_creatures(world: pygame.Surface, creatures: Array, ticks: int, camera: int) -> None:
    for body in creatures:
        looks = int(body["kind"]), int(body["facing"]), bool(body["winged"]), ticks // 4 % 2
        _stand(world, sprites.creature(*looks), body, camera)


def _stand(world: pygame.Surface, figure: pygame.Surface, body: Record, camera: int) -> None:
    feet = round(ZOOM * float(body["x"])) - camera, round(ZOOM * (float(body["y"]) + 1))
    world.blit(figure, figure.get_rect(midbottom=feet))


def _draw_view(
    world: pygame.Surface, observation: Array, view: int, column: int, row: int, camera: int
) -> None:
    """Mark the observed cells: terrain in blue, enemies in red, and gap flags at the bottom."""
    enemies, terrain, rest = split(observation, view)
    glass = pygame.Surface(world.get_size(), pygame.SRCALPHA)
    for (down, across), share in np.ndenumerate(enemies):
        left, top = column + across - view // 2, row + down - view // 2
        pane = pygame.Rect(left * _TILE - camera, top * _TILE, _TILE, _TILE).inflate(-2, -2)
        tint = art.CORAL if share >= 0.25 else art.SKY if terrain[down, across] else art.PAPER
        pygame.draw.rect(glass, (*tint, 28 if tint == art.PAPER else 130), pane, border_radius=4)
        pygame.draw.rect(glass, (*tint, 150), pane, width=1, border_radius=4)
    for ahead, is_gap in enumerate(rest[GAPS:MOTION]):
        lamp = pygame.Rect((column + ahead) * _TILE - camera + 4, _HEIGHT - 9, _TILE - 8, 6)
        pygame.draw.rect(glass, art.AMBER if is_gap else (*art.PAPER, 90), lamp, border_radius=3)
    world.blit(glass, (0, 0))


def _draw_enemy_motion(world: pygame.Surface, observation: Array, x: float, y: float) -> None:
    """At each point of the grids, a line for the observed motion and a ring for a biter."""
    values = observation[-len(enemy_motion.LOWEST) : -2]
    grids = values.reshape(-1, enemy_motion.HEIGHT, enemy_motion.WIDTH)
    for row, column in np.ndindex(grids.shape[1:]):
        heading, fall, biter = grids[:, row, column].tolist()
        offset = pygame.Vector2(column - enemy_motion.PLAYER_COLUMN, row - enemy_motion.PLAYER_ROW)
        point = ZOOM * enemy_motion.SPACING * offset + (x, y)
        pygame.draw.aacircle(world, art.AMBER, point, 2)
        pygame.draw.line(world, art.AMBER, point, point + 48 * pygame.Vector2(heading, fall), 2)
        pygame.draw.aacircle(world, art.AMBER, point, 14 * biter, 2)

"""Draws a hunt: views, trails, the capture ring, and each body with its heading."""

from itertools import cycle, pairwise, product

import numpy as np
import pygame

from ...common import art
from ...common.jit import Array
from .arguments import PursuitArguments
from .rules import PREY

_BOARD, _MARGIN, _LEGEND = 504, 12, 24
_GROUND = art.blend(art.NIGHT, art.SLATE, 0.45)
_ARROW = [(10, 0), (-7, 6), (-3, 0), (-7, -6)]


def draw_hunt(
    arguments: PursuitArguments, paths: Array, headings: Array, steps: int
) -> pygame.Surface:
    """`paths` is (bodies, marks, 2), oldest first, on a map that spans [-1/2, 1/2), y upward."""
    zoom = _BOARD / arguments.map_size
    places = paths[:, -1]
    team = cycle([art.SKY, art.MINT, art.AMBER])
    colours = [art.CORAL, art.PAPER, *(next(team) for _ in range(len(paths) - 2))]
    board = pygame.Surface((_BOARD, _BOARD))
    board.fill(_GROUND)

    view = arguments.view_radius * zoom
    for place, colour in zip(places[1:], colours[1:], strict=True):
        glow = pygame.Surface(board.get_size(), pygame.SRCALPHA)
        for centre in _images(place, view):
            pygame.draw.circle(glow, (*colour, 56 // len(paths)), centre, view)
            pygame.draw.circle(glow, (*colour, 70), centre, view, 1)
        board.blit(glow, (0, 0))
    for path, colour in zip(paths, colours, strict=True):
        for age, (start, end) in enumerate(pairwise(path), 1):
            shade = art.blend(art.SLATE, colour, 0.15 + 0.7 * age / len(path))
            stride = pygame.Vector2(*_shortest(end - start) * (_BOARD, -_BOARD))
            for point in _images(start, stride.length()):
                pygame.draw.line(board, shade, point, point + stride, 2)
    ring = min(arguments.capture_radius * zoom, _BOARD)
    for centre in _images(places[PREY], ring):
        pygame.draw.aacircle(board, art.CORAL, centre, ring, 1)
    for place, (cos, sin), colour in zip(places, headings.tolist(), colours, strict=True):
        ahead, side = pygame.Vector2(cos, -sin), pygame.Vector2(sin, cos)
        for centre in _images(place, 10):
            corners = [centre + ahead * along + side * across for along, across in _ARROW]
            pygame.draw.polygon(board, colour, corners)
            pygame.draw.aalines(board, colour, True, corners)

    width, top = _BOARD + 2 * _MARGIN, art.STATUS_HEIGHT
    surface = pygame.Surface((width, top + _BOARD + _LEGEND))
    surface.fill(art.NIGHT)
    surface.blit(board, (_MARGIN, top))
    gaps = np.hypot(*_shortest(places[1:] - places[PREY]).T) * arguments.map_size
    near = np.count_nonzero(gaps <= arguments.capture_radius)
    art.status_bar(surface, f"{near} of {len(gaps)} hunters in the ring", f"step {steps}")
    legend = "red: the prey      discs: what the hunters see      the edges wrap"
    art.write(surface, legend, 18, art.MIST, center=(width / 2, top + _BOARD + _LEGEND / 2))
    return surface


def _shortest(offsets: Array) -> Array:
    return np.asarray(offsets - offsets.round())


def _images(place: Array, reach: float) -> list[pygame.Vector2]:
    """A place in pixels, and its copies across the edges, where within `reach` of the board."""
    x, y = (0.5 + place[0]) * _BOARD, (0.5 - place[1]) * _BOARD
    return [
        pygame.Vector2(x + right, y + down)
        for right, down in product((-_BOARD, 0, _BOARD), repeat=2)
        if -reach <= min(x + right, y + down) and max(x + right, y + down) <= _BOARD + reach
    ]

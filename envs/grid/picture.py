"""Draws the gridworld: rewards, feature centres, the agent's path and the optimal policy."""

import numpy as np
import pygame

from ...common import art
from ...common.jit import Array
from .world import EAST, World

_BOARD, _MARGIN, _LEGEND = 504, 12, 24


def draw_grid(
    world: World, path: list[tuple[int, int]], observation: Array, show_policy: bool
) -> pygame.Surface:
    """Picture a walk whose cells, oldest first, are `path`."""
    size = len(world.rewards)
    cell = _BOARD / size
    width, top = _BOARD + 2 * _MARGIN, art.STATUS_HEIGHT
    surface = pygame.Surface((width, top + _BOARD + _LEGEND))
    surface.fill(art.NIGHT)

    def middle(x: float, y: float) -> pygame.Vector2:
        return pygame.Vector2(_MARGIN + (x + 0.5) * cell, top + _BOARD - (y + 0.5) * cell)

    for (y, x), reward in np.ndenumerate(world.rewards):
        tile = pygame.FRect(0, 0, cell * 0.94, cell * 0.94).move_to(center=middle(x, y))
        tint = art.SKY if max(x, y) == size - 1 else art.MINT
        colour = art.blend(art.SLATE, tint, 0.8 * reward)
        pygame.draw.rect(surface, colour, tile, border_radius=int(cell / 9))
        if cell >= 36:
            ink = art.NIGHT if reward > 0.6 else art.PAPER
            art.write(surface, f"{reward:.2f}", 17, ink, topleft=(tile.left + 4, tile.top + 3))
    for (x, y), value in zip(world.centres, observation.clip(0, 1).tolist(), strict=True):
        dot = middle(x + 0.29, y - 0.29)
        pygame.draw.aacircle(surface, art.NIGHT, dot, cell * 0.13)
        pygame.draw.aacircle(surface, art.AMBER, dot, cell * (0.03 + 0.09 * value))
    if show_policy:
        for (y, x), move in np.ndenumerate(world.optimal_moves):
            ahead = pygame.Vector2((1, 0) if move == EAST else (0, -1)) * cell * 0.13
            corners = [middle(x, y) + ahead.rotate(angle) for angle in (0, 135, -135)]
            pygame.draw.polygon(surface, art.PAPER, corners)

    points = [middle(x, y) for x, y in path]
    if len(points) > 1:
        pygame.draw.lines(surface, art.CORAL, False, points, max(2, int(cell / 11)))
    pygame.draw.aacircle(surface, art.CORAL, points[0], cell * 0.11)
    pygame.draw.aacircle(surface, art.PAPER, points[-1], cell * 0.23)
    pygame.draw.aacircle(surface, art.CORAL, points[-1], cell * 0.18)

    earned = sum(world.rewards[y, x] for x, y in path[1:])
    art.status_bar(surface, f"return {earned:.2f}", f"step {len(path) - 1}")
    legend = "brighter: more reward      blue: the end      dots: features, as seen"
    art.write(surface, legend, 18, art.MIST, center=(width / 2, top + _BOARD + _LEGEND / 2))
    return surface

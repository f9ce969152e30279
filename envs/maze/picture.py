"""Draws a maze, and the robot with its trail and what it senses."""

from math import degrees
from typing import Any

import pygame
from pygame import Vector2

from ...common import art
from ...common.jit import Array
from .layouts import BORDER, Layout
from .rules import GOAL_RADIUS, RADIUS, RAY_ANGLES
from .walls import SIGHT

_AREA, _LEGEND = 512 * 512, 24  # pixels
_FLOOR = art.blend(art.NIGHT, art.SLATE, 0.6)
_RAY = art.blend(_FLOOR, art.AMBER, 0.45)
_TRAIL = art.blend(_FLOOR, art.SKY, 0.7)


def draw_maze(layout: Layout, robot: Any, trail: Array, observation: Array) -> pygame.Surface:
    """`trail` is (marks, 2), oldest first."""
    zoom = (_AREA / (layout.size[0] * layout.size[1])) ** 0.5
    width, height = (2 * round(side * zoom / 2) for side in layout.size)  # even, for video
    surface = pygame.Surface((width, art.STATUS_HEIGHT + height + _LEGEND))
    surface.fill(art.NIGHT)

    def at(x: float, y: float) -> Vector2:
        return Vector2(x * zoom, y * zoom + art.STATUS_HEIGHT)

    surface.fill(
        _FLOOR, (at(BORDER, BORDER), (Vector2(layout.size).elementwise() - 2 * BORDER) * zoom)
    )
    pygame.draw.aacircle(surface, art.MIST, at(*layout.start), 5, 1)
    pygame.draw.aacircle(surface, art.MINT, at(*layout.goal), GOAL_RADIUS * zoom)
    place, heading = at(float(robot["x"]), float(robot["y"])), degrees(robot["heading"])
    pygame.draw.lines(surface, _TRAIL, False, [*(at(*mark) for mark in trail.tolist()), place], 2)

    def towards(angle: float, length: float) -> Vector2:
        return place + Vector2(length * zoom, 0).rotate(heading + angle)

    rays, quarters = observation[: len(RAY_ANGLES)], observation[len(RAY_ANGLES) :]
    for angle, share in zip(RAY_ANGLES, rays.tolist(), strict=True):
        pygame.draw.aaline(surface, _RAY, place, end := towards(angle, share * SIGHT))
        if share < 1:
            pygame.draw.aacircle(surface, art.AMBER, end, 4)
    for x0, y0, x1, y1 in layout.walls:
        _draw_wall(surface, at(x0, y0), at(x1, y1))

    pygame.draw.aacircle(surface, art.SKY, place, RADIUS * zoom)
    middle = 90 * int(quarters.argmax())
    arc = [towards(middle + angle, RADIUS - 0.5) for angle in range(-45, 46, 15)]
    pygame.draw.polygon(surface, art.MINT, [place, *arc])
    arrow = [towards(0, 0.8 * RADIUS), towards(135, RADIUS / 2), place, towards(-135, RADIUS / 2)]
    pygame.draw.polygon(surface, art.NIGHT, arrow)
    pygame.draw.aalines(surface, art.NIGHT, True, arrow)

    left = f"{(place - at(*layout.goal)).length() / zoom:.0f} from the goal"
    art.status_bar(
        surface, "at the goal" if robot["progress"] == 1 else left, f"step {robot['steps']}"
    )
    legend = "green: the goal, and the robot's quarter that faces it      amber: rangefinders"
    art.write(surface, legend, 18, art.MIST, center=(width / 2, surface.get_height() - 14))
    return surface


def _draw_wall(surface: pygame.Surface, start: Vector2, end: Vector2) -> None:
    side = (end - start).normalize().rotate(90) * 1.5
    corners = [start + side, end + side, end - side, start - side]
    pygame.draw.polygon(surface, art.PAPER, corners)
    pygame.draw.aalines(surface, art.PAPER, True, corners)
    for corner in (start, end):
        pygame.draw.aacircle(surface, art.PAPER, corner, 2)

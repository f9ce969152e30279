"""The pictures of tiles and creatures, each painted once from plain shapes."""

from functools import cache

import pygame

from ...common import art
from ...common.art import Colour
from . import scene

ZOOM = 2
"""Screen pixels to one of the game's."""
_FINE = 8  # the same while painting; scaling down then smooths the edges
_FIGURE = 32  # a figure's canvas, with its feet in the middle of the bottom edge
_EARTH, _STONE, _WOOD, _VIOLET = (42, 44, 70), (112, 126, 160), (176, 122, 92), (150, 104, 226)
_CRATES = {
    scene.BRICK: _WOOD,
    scene.SPENT: art.blend(_WOOD, art.SLATE, 0.6),
    scene.COIN_BLOCK: art.AMBER,
    scene.RICH_BLOCK: art.AMBER,
    scene.POWER_BLOCK: art.SKY,
}


class _Canvas:
    """Paints in the game's pixels, measured from an origin."""

    def __init__(self, side: int, origin: tuple[float, float] = (0, 0)) -> None:
        self._surface = pygame.Surface((side * _FINE, side * _FINE), pygame.SRCALPHA)
        self._origin = pygame.Vector2(origin)

    def box(
        self, colour: Colour, x: float, y: float, w: float, h: float, radius: float = 0
    ) -> None:
        rect = pygame.Rect((self._origin + pygame.Vector2(x, y)) * _FINE, (w * _FINE, h * _FINE))
        pygame.draw.rect(self._surface, colour, rect, border_radius=int(radius * _FINE))

    def disc(self, colour: Colour, x: float, y: float, radius: float) -> None:
        self.box(colour, x - radius, y - radius, 2 * radius, 2 * radius, radius)

    def shape(self, colour: Colour, *corners: tuple[float, float]) -> None:
        points = [(self._origin + corner) * _FINE for corner in corners]
        pygame.draw.polygon(self._surface, colour, points)

    def gem(self, colour: Colour, x: float, y: float, size: float) -> None:
        top, bottom = (x, y - size), (x, y + size)
        self.shape(colour, top, (x + 0.7 * size, y), bottom)
        self.shape(_lit(colour, 0.5), top, (x - 0.7 * size, y), bottom)

    def eye(self, x: float, y: float, radius: float) -> None:
        self.disc(art.PAPER, x, y, radius)
        self.disc(art.NIGHT, x + 0.35 * radius, y, 0.5 * radius)

    def finish(self, mirrored: bool = False) -> pygame.Surface:
        small = pygame.transform.smoothscale_by(self._surface, ZOOM / _FINE)
        return pygame.transform.flip(small, mirrored, False)


def _lit(colour: Colour, share: float) -> Colour:
    """Lighter, or darker for a negative share."""
    return art.blend(colour, art.PAPER if share > 0 else art.NIGHT, abs(share))


@cache
def tile(kind: int, is_top: bool, is_left: bool, is_right: bool) -> pygame.Surface:
    """A tile. The flags say on which sides it has no neighbour of its kind."""
    canvas = _Canvas(scene.CELL)
    left, width = float(is_left), 16.0 - is_left - is_right
    match kind:
        case scene.GROUND:
            canvas.box(_EARTH, 0, 0, 16, 16)
            canvas.box(_lit(_EARTH, 0.07), 2, 7, 5, 2, 1)
            canvas.box(_lit(_EARTH, -0.25), 10, 12, 4, 2, 1)
            if is_top:
                canvas.box(_lit(art.MINT, -0.4), 0, 0, 16, 4)
                for x in (2, 6, 10, 14):
                    canvas.disc(_lit(art.MINT, -0.4), x, 4, 2)
                canvas.box(art.MINT, 0, 0, 16, 2.5)
        case scene.LEDGE:
            canvas.shape(_lit(_WOOD, -0.4), (4, 3), (12, 3), (8, 8))
            canvas.box(_WOOD, 0, 0, 16, 4)
            canvas.box(art.MINT, 0, 0, 16, 1.5)
        case scene.TUBE | scene.CANNON:
            stone = _STONE if kind == scene.TUBE else art.SLATE
            canvas.box(_lit(stone, -0.3), left, 0, width, 16)
            for x, y, length in ((0, 0.5, 10), (11, 0.5, 5), (0, 8.5, 4), (5, 8.5, 11)):
                start, stop = max(x, left), min(x + length, left + width)
                canvas.box(stone, start, y, stop - start, 7, 1)
            if is_top:
                canvas.box(_lit(stone, 0.4), 0, 0, 16, 3.5)
        case scene.COIN:
            canvas.gem(art.AMBER, 8, 8, 4)
        case scene.GOAL:
            canvas.box(art.PAPER, 2, 0, 1.2, 16)
            canvas.shape(art.CORAL, (3.2, 0), (15, 4), (3.2, 8))
        case _:
            colour = _CRATES[kind]
            canvas.box(_lit(colour, -0.35), 0.25, 0.25, 15.5, 15.5, 2.5)
            canvas.box(colour, 1.5, 1.5, 13, 13, 1.5)
            if kind in (scene.BRICK, scene.SPENT):
                canvas.shape(_lit(colour, -0.25), (1.5, 12), (12, 1.5), (14.5, 4), (4, 14.5))
            else:
                canvas.gem(_lit(colour, -0.4), 8, 8, 4.5)
    return canvas.finish()


@cache
def player(facing: int, stride: int, large: bool, hurt: bool) -> pygame.Surface:
    """A small robot. `stride` spreads its feet."""
    canvas, top = _Canvas(_FIGURE, (_FIGURE / 2, _FIGURE)), -24 if large else -14
    body = art.MIST if hurt else art.CORAL
    canvas.box(art.PAPER, -2.4, top - 3, 0.8, 4)
    canvas.disc(art.AMBER, -2, top - 3.5, 1.4)
    for x in (-3.5 - stride, 0.5 + stride):
        canvas.box(art.PAPER, x, -3.5, 3.2, 3.5, 1.2)
    canvas.box(art.NIGHT, -6.6, top - 0.6, 13.2, -top - 1.3, 4.6)
    canvas.box(body, -6, top, 12, -top - 2.5, 4)
    canvas.box(art.NIGHT, -2.5, top + 2.5, 7.8, 5, 2.2)
    for x in (-0.5, 2.4):
        canvas.box(art.CORAL if hurt else art.MINT, x, top + 3.7, 1.5, 2.6, 0.7)
    return canvas.finish(facing < 0)


@cache
def creature(kind: int, facing: int, winged: bool, beat: int) -> pygame.Surface:
    """Walkers are blobs, shellbacks are snails and biters are flames. `beat` is 0 or 1."""
    canvas = _Canvas(_FIGURE, (_FIGURE / 2, _FIGURE))
    if winged:
        canvas.shape(art.PAPER, (-2, -9), (-6, -21 + 4 * beat), (-14, -19 + 7 * beat), (-9, -10))
    match kind - scene.WINGS if 0 <= kind - scene.WINGS - scene.WALKER <= 2 else kind:
        case scene.SHELL:
            _shell(canvas, art.SKY, 0, -6.5)
        case scene.SHELLBACK | scene.WARY_SHELLBACK as sort:
            skin = _lit(art.AMBER, 0.5)
            canvas.box(skin, -8 - beat, -4, 15 + beat, 4, 2)
            canvas.box(skin, 2, -19, 5, 18, 2.5)
            canvas.eye(3, -21, 2)
            canvas.eye(6.5, -21, 2)
            _shell(canvas, art.SKY if sort == scene.SHELLBACK else (232, 96, 168), -2, -9)
        case scene.BITER:
            for colour, size in ((art.CORAL, 6), (art.AMBER, 4)):
                canvas.disc(colour, 0, -6, size)
                canvas.shape(colour, (-size, -7), (3 * beat - 1.5, -6 - 2.2 * size), (size, -7))
            canvas.disc(art.NIGHT, -1.6, -6, 0.9)
            canvas.disc(art.NIGHT, 1.6, -6, 0.9)
        case scene.BULLET:
            canvas.shape(art.NIGHT, (-8, -12), (9, -6), (-8, 0), (-4, -6))
        case other if other < scene.SHELL:  # a power-up
            canvas.gem(art.SKY, 0, -6, 6)
        case _:
            if kind in (scene.SPIKY, scene.WINGED_SPIKY):
                for x in (-4, 0, 4):
                    canvas.shape(art.PAPER, (x - 2, -9), (1.5 * x, -17), (x + 2, -9))
            canvas.box(
                _lit(_VIOLET, -0.5), -7.1 - beat / 2, -12.6 + beat, 14.2 + beat, 12.6 - beat, 6
            )
            canvas.box(_VIOLET, -6.5 - beat / 2, -12 + beat, 13 + beat, 11.4 - beat, 5.5)
            canvas.eye(2, -7 + beat, 3)
    return canvas.finish(facing < 0)


def _shell(canvas: _Canvas, colour: Colour, x: float, y: float) -> None:
    for turn, radius in enumerate((6.5, 5.6, 4, 3.1, 1.6)):
        canvas.disc(colour if turn % 2 else _lit(colour, -0.5), x + turn // 2 * 0.6, y, radius)

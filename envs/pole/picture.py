"""Draws the cart, its poles with the angles that they must stay within, and the push."""

from math import copysign

import numpy as np
import pygame

from ...common import art
from .physics import ANGLE_LIMIT, LONG_HALF, MAX_FORCE, SHORT_HALF, SUBSTEP, SUBSTEPS, TRACK_LIMIT

_WIDTH, _HEIGHT, _TRACK = 720, 272, 216
_METRE = 124
_CART = (76, 26)
_SHORT_ZOOM = 4  # to scale, the short pole would be a dozen pixels
_SHARPNESS = 2  # the scene is drawn this much larger, then shrunk, to smooth its edges


def draw_cart(
    x: float, long_angle: float, short_angle: float, push: float, steps: int
) -> pygame.Surface:
    """Picture one state. `push` is the last action, in [-1, 1]."""
    scene = pygame.Surface((_WIDTH * _SHARPNESS, _HEIGHT * _SHARPNESS))
    scene.fill(art.NIGHT)

    def box(colour: art.Colour, size: tuple[float, float], **anchor: tuple[float, float]) -> None:
        rect = pygame.FRect((0, 0), size).move_to(**anchor)
        pygame.draw.rect(scene, colour, [side * _SHARPNESS for side in rect], 0, 4 * _SHARPNESS)

    def shape(colour: art.Colour, corners: list[pygame.Vector2]) -> None:
        pygame.draw.polygon(scene, colour, [corner * _SHARPNESS for corner in corners])

    reach = TRACK_LIMIT * _METRE + _CART[0] / 2
    box(art.SLATE, (2 * reach, 6), midtop=(_WIDTH / 2, _TRACK))
    for metre in range(-2, 3):
        box(art.SLATE, (2, 14), midtop=(_WIDTH / 2 + metre * _METRE, _TRACK))
    for side in (-1, 1):
        box(art.CORAL, (6, 36), midbottom=(_WIDTH / 2 + side * (reach + 3), _TRACK + 6))

    centre = pygame.Vector2(_WIDTH / 2 + x * _METRE, _TRACK - 8 - _CART[1] / 2)
    poles = [
        (centre + pygame.Vector2(-18, -_CART[1] / 2), LONG_HALF, long_angle, art.AMBER),
        (
            centre + pygame.Vector2(18, -_CART[1] / 2),
            SHORT_HALF * _SHORT_ZOOM,
            short_angle,
            art.MINT,
        ),
    ]
    for hinge, half, _, colour in poles:
        upright = pygame.Vector2(0, -2 * half * _METRE)
        arc = [hinge + upright.rotate_rad(a) for a in np.linspace(-ANGLE_LIMIT, ANGLE_LIMIT, 17)]
        shape(art.blend(art.NIGHT, colour, 0.13), [hinge, *arc])
    for hinge, half, angle, colour in poles:
        length = 2 * half * _METRE
        outline = [(-3, 0), (3, 0), (3, -length), (-3, -length)]
        corners = [hinge + pygame.Vector2(corner).rotate_rad(angle) for corner in outline]
        shape(art.CORAL if abs(angle) > ANGLE_LIMIT else colour, corners)
    box(art.CORAL if abs(x) > TRACK_LIMIT else art.SKY, _CART, center=(centre.x, centre.y))
    for hinge, *_ in poles:
        box(art.PAPER, (8, 8), center=(hinge.x, hinge.y))
    for side in (-1, 1):
        wheel = pygame.Vector2(centre.x + side * 24, _TRACK - 7)
        pygame.draw.circle(scene, art.MIST, wheel * _SHARPNESS, 7 * _SHARPNESS)
    if push:
        neck, tip = 50 * push, 50 * push + copysign(9, push)
        arrow = [(0.0, -2), (neck, -2), (neck, -6), (tip, 0), (neck, 6), (neck, 2), (0, 2)]
        shape(art.PAPER, [pygame.Vector2(centre.x, _TRACK + 22) + point for point in arrow])

    surface = pygame.transform.smoothscale(scene, (_WIDTH, _HEIGHT))
    art.status_bar(
        surface,
        f"push {push * MAX_FORCE:+.1f} N",
        f"{steps * SUBSTEP * SUBSTEPS:.1f} s   step {steps}",
    )
    legend = (
        f"wedges: the allowed angles      the short pole is drawn {_SHORT_ZOOM} times its length"
    )
    art.write(surface, legend, 18, art.MIST, center=(_WIDTH / 2, _HEIGHT - 12))
    return surface

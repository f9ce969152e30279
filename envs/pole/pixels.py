"""The double pole's pixel observation. The poles are far longer than to scale, to show angles."""

from math import cos, sin

from ...common.jit import Array, kernel
from ..core.raster import BLUE, GREEN, GREY, SIDE, YELLOW, box, clear, stroke
from .physics import TRACK_LIMIT

_TRACK, _HALF_CART = 56.0, 6.0
_METRE = (SIDE / 2 - _HALF_CART) / TRACK_LIMIT
_POLES = ((-3.0, 44.0, YELLOW), (3.0, 22.0, GREEN))
"""The place of each on the cart, its length and its colour."""


@kernel
def paint_carts(lanes: Array, states: Array, frames: Array) -> None:
    """The whole track, with the cart and its poles."""
    for lane in lanes:
        frame, x = frames[lane], SIDE / 2 + states[lane, 0] * _METRE
        clear(frame)
        box(frame, 0.0, _TRACK, float(SIDE), 1.0, GREY)
        for pole, (place, length, colour) in enumerate(_POLES):
            angle = states[lane, 1 + pole]
            dx, dy = length * sin(angle), -length * cos(angle)
            stroke(frame, x + place, _TRACK - 4, dx, dy, 1.0, colour)
        box(frame, x - _HALF_CART, _TRACK - 4, 2 * _HALF_CART, 4.0, BLUE)

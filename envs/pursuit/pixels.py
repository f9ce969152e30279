"""The pursuit's pixel observation: the whole map, with each body and its heading."""

from colorsys import hsv_to_rgb

import numpy as np

from ...common.jit import Array, kernel
from ..core.raster import RED, SIDE, clear, stroke
from .rules import TICKS

_BODY, _NOSE = 1.6, 4.5


def body_colours(hunters: int) -> Array:
    """The prey is red. Each hunter has a hue of its own, from yellow to violet."""
    hues = np.linspace(1 / 6, 3 / 4, hunters)
    return np.array([RED, *(np.multiply(hsv_to_rgb(hue, 0.8, 1), 255) for hue in hues)], np.int64)


@kernel
def paint_hunts(lanes: Array, hunts: Array, colours: Array, frames: Array) -> None:
    """A body is a dot with a line ahead of it. One that crosses an edge shows on both sides."""
    for lane in lanes:
        frame, hunt = frames[lane], hunts[lane]
        clear(frame)
        for body in range(len(hunt.x) - 1, -1, -1):  # the prey last, so that nobody hides it
            colour = colours[body, 0], colours[body, 1], colours[body, 2]
            x, y = (0.5 + hunt.x[body] / TICKS) * SIDE, (0.5 - hunt.y[body] / TICKS) * SIDE
            dx, dy = _NOSE * hunt.cos[body], -_NOSE * hunt.sin[body]
            for left in (x, x + SIDE if x < SIDE / 2 else x - SIDE):
                for top in (y, y + SIDE if y < SIDE / 2 else y - SIDE):
                    stroke(frame, left, top, dx, dy, 0.5, colour)
                    stroke(frame, left, top, 0.0, 0.0, _BODY, colour)

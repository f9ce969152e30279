"""Painting small frames inside kernels. Edges are blended, so a pixel tells parts of a pixel.

The colours are part of the tasks' observations, and so do not follow the look of the pictures.
"""

from math import sqrt

from ...common.jit import Array, subroutine

SIDE = 64
type Colour = tuple[int, int, int]
WHITE, RED, GREEN = (255, 255, 255), (255, 64, 64), (64, 224, 96)
BLUE, YELLOW, GREY = (64, 144, 255), (255, 208, 48), (112, 112, 112)


@subroutine
def clear(frame: Array) -> None:
    """Make it black."""
    values = frame.reshape(-1)
    for index in range(len(values)):
        values[index] = 0


@subroutine
def box(frame: Array, left: float, top: float, width: float, height: float, colour: Colour) -> None:
    """A rectangle. Pixel (x, y) covers [x, x + 1) by [y, y + 1)."""
    right, bottom = left + width, top + height
    for y in range(max(int(top), 0), min(int(bottom + 1), SIDE)):
        down = min(bottom, y + 1) - max(top, y)
        for x in range(max(int(left), 0), min(int(right + 1), SIDE)):
            _blend(frame, x, y, colour, down * (min(right, x + 1) - max(left, x)))


@subroutine
def stroke(
    frame: Array, x0: float, y0: float, dx: float, dy: float, radius: float, colour: Colour
) -> None:
    """A line with round ends from (x0, y0), by (dx, dy). With no length it is a disc."""
    left, top = x0 + min(dx, 0) - radius, y0 + min(dy, 0) - radius
    right, bottom = x0 + max(dx, 0) + radius, y0 + max(dy, 0) + radius
    for y in range(max(int(top), 0), min(int(bottom + 1), SIDE)):
        for x in range(max(int(left), 0), min(int(right + 1), SIDE)):
            across, down = x + 0.5 - x0, y + 0.5 - y0
            along = min(max((across * dx + down * dy) / (dx * dx + dy * dy + 1e-9), 0), 1)
            distance = sqrt((across - along * dx) ** 2 + (down - along * dy) ** 2)
            _blend(frame, x, y, colour, min(radius + 0.5 - distance, 1))


@subroutine
def _blend(frame: Array, x: int, y: int, colour: Colour, share: float) -> None:
    if share > 0:
        for channel in range(3):
            frame[y, x, channel] = (
                frame[y, x, channel] * (1 - share) + colour[channel] * share + 0.5
            )

"""The two mazes of Lehman and Stanley (2011), in their coordinates: x runs right, and y down."""

from itertools import pairwise
from typing import NamedTuple

type Point = tuple[int, int]
type Wall = tuple[int, int, int, int]
"""The x and y of one end, then of the other."""
BORDER = 5
"""The outer walls stand this far inside the maze's `size`."""


class Layout(NamedTuple):
    """A box with walls in it. The robot starts facing right."""

    size: Point
    start: Point
    goal: Point
    inner_walls: tuple[Wall, ...]

    @property
    def walls(self) -> list[Wall]:
        """The box's four, then the others."""
        right, bottom = (side - BORDER for side in self.size)
        corners = [(BORDER, BORDER), (right, BORDER), (right, bottom), (BORDER, bottom)]
        return [*(a + b for a, b in pairwise(corners + corners[:1])), *self.inner_walls]


LAYOUTS = {
    "hard": Layout(
        size=(205, 205),
        start=(36, 184),
        goal=(31, 20),
        inner_walls=(
            (5, 49, 57, 53),
            (56, 54, 56, 157),
            (57, 106, 158, 162),
            (77, 200, 108, 164),
            (5, 80, 33, 121),
            (200, 146, 87, 91),
            (56, 55, 133, 30),
        ),
    ),
    "medium": Layout(
        size=(300, 140),
        start=(30, 22),
        goal=(270, 100),
        inner_walls=(
            (241, 135, 58, 65),
            (114, 5, 73, 42),
            (130, 91, 107, 46),
            (196, 5, 139, 51),
            (219, 125, 182, 63),
            (267, 5, 214, 63),
            (271, 135, 237, 88),
        ),
    ),
}

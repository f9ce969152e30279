"""What a user can choose about a hunt."""

from math import pi, sqrt
from typing import Annotated, Literal

from pydantic import Field

from ..core import TaskArguments


class PursuitArguments(TaskArguments):
    """The arguments of `ContinuousPursuit-v0`. The unit of length is a hunter's longest move."""

    actions: Literal["discrete", "real"] = "discrete"
    """Whether a hunter picks its move and turn from lists, or from intervals."""
    num_hunters: Annotated[int, Field(ge=1, le=16)] = 4
    """Each has an equal slice of the observation and of the action."""
    map_size: Annotated[float, Field(ge=10, le=10_000)] = 200.0
    """Side of the torus."""
    view_fraction: Annotated[float, Field(ge=1e-4, le=0.785)] = 0.4
    """Share of the map in anyone's disc of view. Past pi / 4 the disc would overlap itself."""
    prey_speed: Annotated[float, Field(ge=0, le=4)] = 0.5
    """The distance that the prey moves in a step."""
    prey_policy: Literal["flee", "wander"] = "flee"
    """Whether the prey runs from the nearest hunter that it sees, or ignores the hunters."""
    capture_radius: Annotated[float, Field(gt=0, le=10_000)] = 10.0
    """The hunt ends when every hunter is this close to the prey."""

    @property
    def view_radius(self) -> float:
        return self.map_size * sqrt(self.view_fraction / pi)

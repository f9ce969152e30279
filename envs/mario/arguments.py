"""The arguments that the two games share."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from ..core import TaskArguments
from .scene import MAX_COLUMNS


class GameArguments(TaskArguments):
    """The arguments of both games."""

    difficulty: Annotated[int, Field(ge=0, le=2)] = 0
    """0 has walkers; 1 adds gaps, shellbacks and wings; 2 has more of them."""
    view: Annotated[int, Field(ge=1, le=19)] = 5
    """Cells a side of the two grids around the player. Odd."""
    motion: bool = False
    """Also observe the player's velocity and place within the cell."""
    enemy_motion: bool = False
    """Also observe where enemies are going, which of them bite, and the player's jump and size."""
    smooth: bool = False
    """Observe exactly where enemies are, by sharing each among the four nearest cells."""
    actions: Literal["keys", "discrete"] = "keys"
    """Five keys, or nine combinations of them."""
    time_limit: Annotated[int, Field(ge=1, le=100_000)] = 200
    """In units of 15 steps."""
    length: Annotated[int, Field(ge=50, le=MAX_COLUMNS)] = 256
    """Of a level, in cells."""
    enemies: bool = True
    """False gives the same terrain with nobody on it."""
    show_view: bool = False
    """Draw what the agent sees over the scene."""

    @field_validator("view")
    @classmethod
    def _has_a_middle(cls, view: int) -> int:
        if view % 2 == 0:
            raise ValueError(f"must be odd, so that the player is in the middle, got {view}")
        return view

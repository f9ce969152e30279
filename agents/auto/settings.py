"""The settings of `auto`."""

from typing import Annotated, Literal

from pydantic import Field

from ..cmaes.search import SearchSettings
from ..ppo import PpoSettings


class AutoSettings(SearchSettings):
    """`auto` needs none of these. All but the first three are its evolution's."""

    learners: Literal["both", "evolution"] = "both"
    """"evolution" leaves the gradient out. The gradient alone is the agent `ppo`."""
    hands_over: bool = True
    """A learner that will not catch up goes on from the other's network."""
    gradient: PpoSettings = PpoSettings()
    """A table of `ppo`'s settings."""
    sigma_floor: Annotated[float, Field(ge=0, le=1)] = 0.5
    """Without noise, the step size stays above this share of `sigma`."""
    weight_decay: Annotated[float, Field(ge=0, le=0.25)] = 0.03
    """Under noise, the share by which the mean shrinks in an early generation that is all luck."""
    max_population: Annotated[int, Field(ge=4, le=100_000)] = 256
    """`population` is only the first generation's."""
    max_hidden: Annotated[int, Field(ge=0, le=1000)] = 32
    """Without noise, the most hidden nodes to grow."""
    patience: Annotated[int, Field(ge=1)] = 10
    """A stall is judged over at least this many generations, plus twice the dimension's root."""

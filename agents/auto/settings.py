"""The switches of `auto`."""

from typing import Annotated

from pydantic import Field

from ..cmaes.search import SearchSettings


class AutoSettings(SearchSettings):
    """`auto` needs none of these. They exist to measure what each of its parts is worth.

    `covariance` applies only without noise.
    """

    sigma_floor: Annotated[float, Field(ge=0, le=1)] = 0.5
    """Without noise, the step size stays above this share of `sigma`."""
    mirrored: bool = True
    """Sample in opposite pairs."""
    scale_inputs: bool = True
    weight_decay: Annotated[float, Field(ge=0, le=0.25)] = 0.014
    """The share by which the mean shrinks in a generation whose fitness is nearly all luck.
    With few episodes it shrinks by 2.5 times that."""
    averages: bool = True
    """Under noise, offer the average of recent means, not the last."""
    detectors: Annotated[int, Field(ge=0, le=1000)] = 32
    """Under noise, the most hidden nodes to imprint."""
    max_population: Annotated[int, Field(ge=4, le=100_000)] = 256
    """`population` is only the first generation's."""
    max_hidden: Annotated[int, Field(ge=0, le=1000)] = 32
    """Without noise, the most hidden nodes to grow."""
    patience: Annotated[int, Field(ge=1)] = 10
    """A stall is judged over at least this many generations, plus twice the dimension's root."""

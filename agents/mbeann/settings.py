"""MBEANN's settings."""

from typing import Annotated, Literal

from pydantic import Field

from ...common.settings import Probability, Settings
from ..networks import Activation

_Scale = Annotated[float, Field(ge=0, le=1000)]


class MbeannSettings(Settings):
    """The settings of `mbeann`."""

    population: Annotated[int, Field(ge=2, le=100_000)] = 200
    """Networks in each generation."""
    tournament: Annotated[int, Field(ge=1)] = 20
    """A parent is the best of this many networks, or of all if there are fewer."""
    activation: Activation = "sigmoid"
    """Of every node. A run that starts from a policy keeps that policy's."""
    recurrent: bool = True
    """Hidden nodes update together, and links may form loops. Otherwise no link is delayed."""
    max_hidden: Annotated[int, Field(ge=0, le=1000)] = 64
    """A network with this many hidden nodes gains no more. Nothing else ends its growth."""

    add_node_rate: Probability = 0.03
    """Chance that one of a module's links is split by a new node."""
    add_link_rate: Probability = 0.3
    """Chance that a module gains a link, of weight 0."""
    rates_per: Literal["module", "network"] = "module"
    """With "network", those are the chances that any module does, as in Hiraga et al. (2024)."""

    initial_weight: _Scale = 0.5
    """The standard deviation of the first weights."""
    initial_bias: _Scale = 0.5
    """That of the first biases."""
    weight_step: _Scale = 0.05
    """The standard deviation of the noise that each of a child's weights gets."""
    bias_step: _Scale = 0.05
    """That of the noise on its biases."""
    step_range: Annotated[float, Field(ge=1, le=1e6)] = 1.0
    """Each network's own steps evolve, to at most this many times larger or smaller. 1 is off."""
    weight_limit: Annotated[float, Field(gt=0, le=1e6)] = 5.0
    """Mutation keeps each weight and bias within plus or minus this."""

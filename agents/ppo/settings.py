"""The settings of `ppo`."""

from typing import Annotated

from pydantic import Field

from ...common.settings import Probability, Settings
from ..networks import Activation

_Count = Annotated[int, Field(ge=1, le=2**24)]
Layers = Annotated[list[Annotated[int, Field(ge=1, le=1024)]], Field(min_length=1, max_length=8)]


class PpoSettings(Settings):
    """The settings of `ppo`. Where steps are cheap, batches are large and used once."""

    hidden: Layers = [64, 64]  # noqa: RUF012
    """The widths of the hidden layers, of the policy and of the value network."""
    activation: Activation = "tanh"
    """Of the hidden nodes."""
    steps: _Count | None = None
    """About this many in each generation's episodes. None is 2,048, or 65,536 on a native env."""
    minibatch: _Count | None = None
    """Steps for each step of Adam. None is 256, or 1,024 on a native env."""
    epochs: Annotated[int, Field(ge=1, le=1000)] | None = None
    """Passes over a generation's steps. None is 8, or 1 on a native env."""
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 0.002
    """Adam's, at the start."""
    log_barrier: Annotated[float, Field(ge=0, le=100)] = 0.08
    """The first weight of the bonus that keeps every choice alive, in place of entropy's."""
    cooling: Annotated[float, Field(gt=0)] = 50.0
    """With t = 1 + generation / cooling, the rate falls as 1 / sqrt(t) and the bonus as 1 / t²."""
    discount: Probability = 0.99
    """Of rewards, for each step. After some million steps it moves toward 1."""
    trace_decay: Probability = 0.9
    """The lambda of generalised advantage estimation."""
    clip: Annotated[float, Field(gt=0, le=10)] = 0.2
    """An action whose chance has moved by this share is pushed no further."""
    spread: Annotated[float, Field(gt=0, le=100)] = 0.7
    """For real actions, the first standard deviation of the noise on the outputs' sums."""

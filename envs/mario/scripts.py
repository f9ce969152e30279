"""Three fixed policies, as yardsticks. Each maps one observation or a batch to actions.

Pass the env's `view`, and `discrete=True` if it has `actions="discrete"`.
"""

import numpy as np

from ...common.jit import Array
from .controls import actions_for
from .observation import MAY_JUMP, ON_GROUND, split
from .scene import DASH, JUMP, RIGHT


def walk(observations: Array, *, view: int = 5, discrete: bool = False) -> Array:
    """Go right."""
    return actions_for(np.full(observations.shape[:-1], RIGHT), discrete)


def hop(observations: Array, *, view: int = 5, discrete: bool = False) -> Array:
    """Go right and keep hopping."""
    return actions_for(RIGHT | _jump_key(observations, view), discrete)


def sprint(observations: Array, *, view: int = 5, discrete: bool = False) -> Array:
    """Dash right and keep hopping."""
    return actions_for(RIGHT | DASH | _jump_key(observations, view), discrete)


def _jump_key(observations: Array, view: int) -> Array:
    """Hold the key through a jump, and let go on landing: the next jump needs a fresh press."""
    flags = split(observations, view).rest
    return np.where((flags[..., MAY_JUMP] > 0) | (flags[..., ON_GROUND] == 0), JUMP, 0)

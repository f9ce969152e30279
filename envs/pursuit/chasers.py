"""Scripted hunters: the baseline, and the keyboard player's team."""

from math import isqrt

import numpy as np

from ...common.jit import Array
from .rules import MAX_TURN


def chase(observations: Array, *, real: bool) -> Array:
    """Head straight for the prey at full speed, or straight on while it is unseen.

    Maps observations of shape (n, d) to actions of shape (n, 2 * hunters).
    """
    count, width = observations.shape
    views = observations.reshape(count, isqrt(width // 2), -1)
    turns = (np.arctan2(views[..., 1], views[..., 0]) / MAX_TURN).clip(-1, 1)
    turns = turns if real else turns.round() + 1
    actions = np.stack([np.ones_like(turns), turns], axis=-1).reshape(count, -1)
    return actions.astype(np.float32 if real else np.int64)


def steer(keys: set[str], observation: Array, *, real: bool) -> Array:
    """The player steers the first hunter, and the others chase."""
    action: Array = chase(observation[None], real=real)[0]
    move, turn = "up" in keys, ("left" in keys) - ("right" in keys)
    action[:2] = (2 * move - 1, turn / 5) if real else (move, turn + 1)
    return action

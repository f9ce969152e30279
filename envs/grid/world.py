"""A gridworld's map, and what dynamic programming knows about it. Arrays are indexed [y, x]."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from ...common.jit import Array
from ...common.settings import Probability
from ..core import TaskArguments

NORTH, EAST = 0, 1


class GridArguments(TaskArguments):
    """The arguments of `KalyanGrid-v0`. The paper calls the first four s, p, chi and d."""

    size: Annotated[int, Field(ge=2, le=32)] = 9
    """Cells a side. The north row and the east column end the episode."""
    action_noise: Probability = 0.1
    """Chance of making the other move."""
    feature_fraction: Annotated[float, Field(gt=0, le=1)] = 1.0
    """Share of the ordinary cells that are the centre of a feature."""
    observation_noise: Annotated[float, Field(ge=0, le=1000)] = 0.1
    """Each feature gets noise from U[-d, d]."""
    rbf_width: Annotated[float, Field(ge=1e-3, le=1000)] = 1.0
    """Standard deviation of a feature's bell, in cells."""
    map_seed: Annotated[int, Field(ge=0)] = 0
    """Fixes the rewards and the centres."""
    show_policy: bool = False
    """Draw the optimal move in each cell."""


@dataclass(frozen=True)
class World:
    """One map."""

    rewards: Array
    """Paid on entering a cell, shape (size, size)."""
    centres: Array
    """Each feature's (x, y)."""
    features: Array
    """The noiseless observation in each state, shape (size * size, features)."""
    optimal_moves: Array
    """The best action in each ordinary cell, shape (size - 1, size - 1)."""
    return_range: tuple[float, float]
    """The expected returns of the worst and the best policy, averaged over starts."""


def make_world(arguments: GridArguments) -> World:
    """Draw a map. Its rewards depend on `size` and `map_seed` alone."""
    size, side = arguments.size, arguments.size - 1
    rng = np.random.default_rng([arguments.map_seed, size])
    rewards = rng.random((size, size))
    count = max(1, int(round(arguments.feature_fraction * side**2, 9) + 0.5))
    centre_y, centre_x = np.divmod(np.sort(rng.permutation(side**2)[:count]), side)

    def bell(centres: Array) -> Array:
        distances = np.arange(size)[:, None] - centres
        return np.asarray(np.exp(-(distances**2) / (2 * arguments.rbf_width**2)))

    features = (bell(centre_y)[:, None] * bell(centre_x)).reshape(size**2, count)
    features[features < 1e-20] = 0  # products of such values are subnormal, which is slow
    worst, _ = _plan(rewards, arguments.action_noise, min)
    best, moves = _plan(rewards, arguments.action_noise, max)
    centres = np.column_stack([centre_x, centre_y])
    return World(rewards, centres, features.astype(np.float32), moves, (worst, best))


def _plan(
    rewards: Array, slip: float, prefer: Callable[[list[float]], float]
) -> tuple[float, Array]:
    """The mean value and the moves of the policy that takes the preferred value everywhere."""
    side = len(rewards) - 1
    values, moves = np.zeros_like(rewards), np.zeros((side, side), np.int64)
    for y in reversed(range(side)):
        for x in reversed(range(side)):
            north = rewards[y + 1, x] + values[y + 1, x]
            east = rewards[y, x + 1] + values[y, x + 1]
            options = [(1 - slip) * north + slip * east, (1 - slip) * east + slip * north]
            values[y, x] = prefer(options)
            moves[y, x] = options.index(values[y, x])
    return float(values[:side, :side].mean()), moves

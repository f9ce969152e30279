"""The contract between a task's rules and the Gymnasium classes that serve them."""

from abc import ABC, abstractmethod
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from ...common.jit import Array, Primed, kernel, subroutine
from ...common.random import open_streams
from ...common.settings import Settings
from ...common.simd import aligned_zeros

if TYPE_CHECKING:
    import pygame

RUNNING, TERMINATED, TRUNCATED = 0, 1, 2
MAX_OBSERVED_VALUES = 2**28
"""Lanes times observation size: 1 GiB of observations a step."""

ActionSpace = spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary | spaces.Box


class TaskArguments(Settings):
    """The arguments that every task takes."""

    pixels: bool = False
    """Observe a picture of the scene, 64 x 64 x 3 bytes, in place of the usual values."""


class Task(ABC):
    """The rules of a task over a batch of lanes, each lane an episode of its own.

    A subclass is built as `Subclass(num_lanes, **arguments)`. Its methods get `lanes`, an
    ascending uint32 array, and touch only those rows of the buffers below.
    """

    frames_per_second: int
    arguments: TaskArguments

    def __init__(
        self, num_lanes: int, observation_space: spaces.Box, action_space: ActionSpace
    ) -> None:
        width = prod(observation_space.shape)
        if num_lanes * width > MAX_OBSERVED_VALUES:
            limit = MAX_OBSERVED_VALUES // width
            raise ValueError(f"num_envs must be at most {limit:,} here, got {num_lanes:,}")
        self.observation_space = observation_space
        self.action_space = action_space
        bounds = _bounds(action_space)
        self._action_bounds = np.tile(bounds, num_lanes)
        self._whole_actions = not isinstance(action_space, spaces.Box)
        self._stores: dict[Any, Primed] = {}  # by the actions' dtype and number of axes
        self._seeds = np.zeros(num_lanes, np.uint64)

        self.hints: dict[str, Any] = {}
        """Becomes part of the env's `metadata`."""
        self.streams = np.zeros(num_lanes, np.uint64)
        """The episode's only source of randomness; see `common/random.py`."""
        self.actions = np.zeros((num_lanes, bounds.shape[1]), np.float32)
        """Checked before `step` reads them."""
        self.observations = (
            aligned_zeros(num_lanes, width)
            if observation_space.dtype == np.float32
            else np.zeros((num_lanes, *observation_space.shape), observation_space.dtype)
        )
        self.rewards = np.zeros(num_lanes)
        self.outcomes = np.zeros(num_lanes, np.int8)
        """RUNNING or TERMINATED; TRUNCATED only by a clock that is part of the task's rules."""
        self.infos: dict[str, Array] = {}
        """Under each key, one int64, float64 or bool a lane, or one row of them."""

    @abstractmethod
    def reset(self, lanes: Array, options: dict[str, Any] | None) -> None:
        """Start episodes: write `observations` and `infos`. Autoresets pass no options."""

    @abstractmethod
    def step(self, lanes: Array) -> None:
        """Play `actions`: write `observations`, `rewards`, `outcomes` and `infos`."""

    @abstractmethod
    def draw(self, lane: int) -> pygame.Surface:
        """Picture one lane. Import pygame here, and keep no surface: tasks must pickle."""

    def paint(self, lanes: Array, frames: Array) -> None:
        """Write each lane's observation for `pixels=True`, with the kernels of `raster.py`."""
        raise ValueError(f"{type(self).__name__} has no pixel observation")

    def close(self) -> None:  # noqa: B027
        """Release whatever lives outside this process. May be called twice."""

    def seed(self, lanes: Array, seeds: Array) -> None:
        """Fix the sequence of episodes that these lanes will play."""
        self._seeds[lanes] = seeds

    def start(self, lanes: Array, options: dict[str, Any] | None = None) -> None:
        """Start each lane's next episode."""
        open_streams(lanes, self._seeds, self.streams)
        self.reset(lanes, options)

    def take(self, lanes: Array, actions: Any, shape: tuple[int, ...]) -> None:
        """Check actions of the given shape and store them. Real ones are clipped to the bounds."""
        given = np.asarray(actions, order="C")
        store = self._stores.get(kind := (given.dtype, given.ndim))
        if given.shape != shape or not (store or given.dtype.kind in "biuf"):
            raise ValueError(
                f"an action must be in {self.action_space}, and the shape of what is passed "
                f"must be {shape}; got {actions!r:.80}"
            )
        if store is None:
            rules = self._action_bounds, self._whole_actions, self.actions
            store = self._stores[kind] = Primed(_store, *rules)
        if (lane := store(lanes, given)) >= 0:
            bad = given.reshape(self.actions.shape)[lane].squeeze()
            raise ValueError(f"an action must be in {self.action_space}, got {bad}")


def _bounds(space: ActionSpace) -> Array:
    """The lowest and the highest value of each component of an action, shape (2, components)."""
    match space:
        case spaces.Box():
            return np.array([space.low, space.high], np.float32)
        case spaces.Discrete():
            counts = np.array([space.n])
        case spaces.MultiDiscrete():
            counts = space.nvec
        case spaces.MultiBinary():
            counts = np.full(space.shape, 2)
    return np.array([0 * counts, counts - 1], np.float32)


@subroutine
def _is_whole(value: np.float32) -> bool:
    """Right up to 2**22. Without SSE4, `floor` would be a call."""
    shift = np.float32(1.5 * 2**23)
    return bool(value + shift - shift == value)


@kernel
def _store(lanes: Array, given: Array, bounds: Array, whole: bool, actions: Array) -> int:
    """Copy actions within bounds; return the first lane with a bad one, or -1.

    `bounds` has shape (2, actions.size).
    """
    given_values, values, lows, highs = given.reshape(-1), actions.reshape(-1), bounds[0], bounds[1]
    if 4 * len(lanes) > len(actions):
        # A sweep over all rows vectorises. Only if it meets a bad one do the lanes matter.
        exact = True
        for at in range(len(values)):
            values[at] = value = np.float32(given_values[at])
            exact &= (lows[at] <= value) & (value <= highs[at]) & (_is_whole(value) | (not whole))
        if exact:
            return -1
    width = np.uint64(actions.shape[1])
    for lane in lanes:
        bad = False
        for at in range(lane * width, lane * width + width):
            value = np.float32(given_values[at])
            values[at] = clipped = min(max(value, lows[at]), highs[at])
            bad |= np.isnan(value) | (whole & (clipped != value or not _is_whole(value)))
        if bad:
            return int(np.int64(lane))
    return -1

"""Chooses the episodes, and spreads them over workers without changing the result."""

from contextlib import closing
from enum import IntEnum
from typing import Self

import numpy as np
from gymnasium import spaces

from ...agents.networks import Exploration, Networks
from ...common.jit import Array
from ..workers import check_jobs
from .allowance import Allowance
from .crew import Crew
from .helpers import Helpers
from .lanes import MaskedLanes
from .problem import Problem, Stage
from .recipe import Recipe
from .results import Plan, Results
from .waves import play_wave

MAX_EPISODES = 10**7
_MAX_VISIT_COUNTS = 2**24
_MIN_LANES = 16  # a network plays this many for the price of one
_MASKED_FROM, _MASKED_LANES = 10, 128  # fewer episodes are faster one by one


class Purpose(IntEnum):
    """Why episodes are played. It is a seed's lowest bits, so purposes never share a seed."""

    TRAINING = 0
    VALIDATION = 1
    TEST = 2
    EVALUATION = 3


class Rollouts:
    """Plays batches of networks in an env, every network on the same episodes."""

    def __init__(self, recipe: Problem, jobs: int | None = 1, scheduler: str | None = None) -> None:
        """`jobs=None` uses idle cores, if the problem is not the user's own code."""
        check_jobs(1 if jobs is None else jobs)
        self.recipe = recipe
        self._stage: Stage
        if (scheduler or (jobs or 1) > 1) and not recipe.is_relative:
            self._stage = Crew(recipe, jobs or 1, scheduler)
        else:
            self._stage = Helpers(recipe) if jobs is None and recipe.is_stock else recipe.open()

    def play(
        self,
        networks: Networks,
        episodes: int,
        purpose: Purpose,
        key: tuple[int, ...],
        allowance: Allowance | None = None,
        *,
        visits: bool = False,
        observations: bool = False,
        exploration: Exploration | None = None,
    ) -> Results:
        """Play `episodes` whole episodes with each network. `key` picks which ones."""
        recipe, allowance = self.recipe, allowance or Allowance()
        # An evaluation's episodes must be those that any other policy would get.
        is_lone = len(networks) == 1 and exploration is None and purpose != Purpose.EVALUATION
        may_mask = is_lone and episodes >= _MASKED_FROM
        masked = (
            recipe if may_mask and isinstance(recipe, Recipe) and recipe.suits_masking else None
        )
        lanes = min(episodes, _MASKED_LANES) if masked else self.lanes_each(len(networks), episodes)
        states = self._countable_states(networks) if visits else 0
        chosen = choose_episodes(episodes, lanes, purpose, key)
        plan = Plan(*chosen, states, observations and not states, exploration)
        if masked:
            with closing(MaskedLanes(masked.make_vector(lanes))) as envs:
                return play_wave(envs, networks, plan, allowance)
        return self._stage.play(networks, plan, allowance)

    def close(self) -> None:
        """Close the env and end the workers."""
        self._stage.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def lanes_each(self, networks: int, episodes: int) -> int:
        """Several episodes to a lane even out its length, so that fewer lanes stand idle."""
        lanes = min(self.recipe.max_lanes // networks, max(episodes // 6, 128))
        return min(episodes, max(lanes // _MIN_LANES, 1) * _MIN_LANES)

    def _countable_states(self, networks: Networks) -> int:
        states, space = (
            int(self.recipe.metadata.get("num_states", 0)),
            networks.interface.action_space,
        )
        is_table = isinstance(space, spaces.Discrete) and space.start == 0
        size = len(networks) * states * networks.interface.num_outputs
        return states if is_table and size <= _MAX_VISIT_COUNTS else 0


def choose_episodes(
    episodes: int, lanes: int, purpose: Purpose, key: tuple[int, ...]
) -> tuple[Array, Array]:
    """Each lane's seed and number of episodes. The seeds fit 31 bits, as some envs need."""
    if not 1 <= episodes <= MAX_EPISODES:
        raise ValueError(f"episodes must be from 1 to {MAX_EPISODES:,}, got {episodes}")
    first = int(np.random.SeedSequence([purpose, *key]).generate_state(1)[0])
    seeds = (first + np.arange(lanes)) % 2**29 * len(Purpose) + purpose
    return np.asarray(seeds, np.uint64), episodes // lanes + (np.arange(lanes) < episodes % lanes)

"""Chooses the episodes, and spreads them over workers without changing the result."""

import atexit
from concurrent.futures import as_completed
from contextlib import closing
from dataclasses import replace
from enum import IntEnum
from functools import partial
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from ...agents.networks import Exploration, Networks
from ...common.jit import Array
from ..workers import Pool, check_jobs
from .allowance import Allowance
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

    def __init__(self, recipe: Problem, jobs: int = 1) -> None:
        check_jobs(jobs)
        self.recipe, self._jobs = recipe, 1 if recipe.is_relative else jobs
        self._stage = recipe.open()
        self._pool: Any = None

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
        return (self._stage.play if self._jobs == 1 else self._spread)(networks, plan, allowance)

    def close(self) -> None:
        """Close the env and end the workers."""
        self._stage.close()
        if self._pool:
            self._pool.close()
        self._pool = None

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

    def _spread(self, networks: Networks, plan: Plan, allowance: Allowance) -> Results:
        if self._pool is None:
            self._pool = Pool(self._jobs, partial(_prepare_worker, self.recipe))
        # Separate envs balance better in small pieces; a native one pays for each piece's tail.
        pieces = self._jobs * (1 if self.recipe.is_native else 8)
        by_lanes = len(networks) < min(pieces, len(plan.seeds))
        size = len(plan.seeds) if by_lanes else len(networks)
        edges = np.unique(np.linspace(0, size, pieces + 1).astype(int))
        spans = list(map(slice, edges[:-1], edges[1:]))
        work = [
            (networks, plan.part(span)) if by_lanes else (networks[span], plan) for span in spans
        ]
        theirs = replace(allowance, on_progress=None)
        futures = [self._pool.submit(_play_in_worker, *piece, theirs) for piece in work]
        for future in as_completed(futures):
            allowance.spend(int((part := future.result()).steps.sum()))
            allowance.ended += len(part.steps) * int(part.episodes.sum())
            allowance.report()
        return Results.join([future.result() for future in futures], axis=int(by_lanes))


def choose_episodes(
    episodes: int, lanes: int, purpose: Purpose, key: tuple[int, ...]
) -> tuple[Array, Array]:
    """Each lane's seed and number of episodes. The seeds fit 31 bits, as some envs need."""
    if not 1 <= episodes <= MAX_EPISODES:
        raise ValueError(f"episodes must be from 1 to {MAX_EPISODES:,}, got {episodes}")
    first = int(np.random.SeedSequence([purpose, *key]).generate_state(1)[0])
    seeds = (first + np.arange(lanes)) % 2**29 * len(Purpose) + purpose
    return np.asarray(seeds, np.uint64), episodes // lanes + (np.arange(lanes) < episodes % lanes)


_worker_stages: list[Stage] = []


def _prepare_worker(recipe: Problem) -> None:
    _worker_stages.append(stage := recipe.open())
    atexit.register(stage.close)


def _play_in_worker(networks: Networks, plan: Plan, allowance: Allowance) -> Results:
    return _worker_stages[0].play(networks, plan, allowance)

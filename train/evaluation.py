"""A finished policy on fresh episodes."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from ..agents import Policy
from .rollouts import Allowance, EnvLike, Foreign, LimitReached, Purpose, Recipe, Rollouts, Wrappers
from .rollouts.results import Plan
from .rollouts.rollouts import choose_episodes
from .sources import open_policy

_EPISODES, _NATIVE_STEPS, _UNLIMITED_STEPS = 100, 300_000, 1_000_000


@dataclass(frozen=True)
class Evaluation:
    """Means over the episodes."""

    episodes: int
    mean_return: float
    standard_error: float | None
    mean_length: float
    score: float | None
    """0 for the worst policy and 1 for the best, where the env knows those."""
    success_rate: float | None

    def __str__(self) -> str:
        text = f"return {self.mean_return:.6g}"
        if self.standard_error is not None:
            text += f" ± {self.standard_error:.2g}"
        if self.score is not None:
            text += f", score {self.score:.3f}"
        if self.success_rate is not None:
            text += f", success {self.success_rate:.1%}"
        return (
            f"{text}, {self.mean_length:.1f} steps on average over {self.episodes:,} fresh episodes"
        )


def evaluate(
    source: Any,
    env: EnvLike | None = None,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    wrappers: Wrappers | None = None,
    episodes: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    max_seconds: float | None = None,
) -> Evaluation:
    """Play a policy on episodes that no run trains, chooses or tests on.

    `source` is a run, a run folder or the id of an env with a shipped policy, which know their
    env; `env`, `env_kwargs` and `wrappers` change it. Or it is a policy, a policy file, a function
    of an observation, a model with `predict`, or "baseline", which need `env`. All get the same
    episodes.

    By default it plays 100 episodes, or on a native vector env as many as fill about 300,000
    steps. With `max_seconds` it plays fewer where they would take longer, and raises
    `TimeoutError` if not one ends in that time.
    """
    policy, recipe = open_policy(source, env, env_kwargs, wrappers)
    with Rollouts(recipe, jobs, scheduler) as rollouts:
        return measure(policy, rollouts, episodes, seed, max_seconds)


def measure(
    policy: Policy | Foreign,
    rollouts: Rollouts,
    episodes: int | None,
    seed: int,
    max_seconds: float | None = None,
) -> Evaluation:
    """`evaluate`, in rollouts that are already open."""
    recipe, result = rollouts.recipe, None
    allowance = Allowance(deadline=time.time() + (max_seconds or inf), excuses_compiling=True)
    size = wanted = _EPISODES if episodes is None else episodes
    if max_seconds or (episodes is None and recipe.may_never_end):
        size = 1  # then ever more, so that there is a result whenever time runs out
    with suppress(LimitReached):
        while True:
            result = _play(policy, rollouts, size, seed, allowance)
            if episodes is None and recipe.is_native and size == _EPISODES:
                wanted = round(_NATIVE_STEPS / result.mean_length / _EPISODES) * _EPISODES
            if episodes is None and recipe.may_never_end:
                wanted = min(_EPISODES, int(_UNLIMITED_STEPS / result.mean_length))
            if size >= wanted:
                break
            size = min(10 * size, wanted) if size < _EPISODES or max_seconds else wanted
    if result is None:
        raise TimeoutError(f"no episode ended within {max_seconds:.3g} s")
    return result


def _play(
    policy: Policy | Foreign, rollouts: Rollouts, episodes: int, seed: int, allowance: Allowance
) -> Evaluation:
    if seed < 0:
        raise ValueError(f"seed must be a whole number from 0 up, got {seed}")
    if isinstance(policy, Policy):
        results = rollouts.play(policy.network, episodes, Purpose.EVALUATION, (seed,), allowance)
    else:
        assert isinstance(rollouts.recipe, Recipe)
        lanes = rollouts.lanes_each(1, episodes)
        plan = Plan(*choose_episodes(episodes, lanes, Purpose.EVALUATION, (seed,)))
        results = policy.play(rollouts.recipe, plan, allowance)
    mean = float(results.returns[0])
    return Evaluation(
        episodes=episodes,
        mean_return=mean,
        standard_error=results.standard_error,
        mean_length=float(results.steps.sum() / episodes),
        score=rollouts.recipe.score(mean),
        success_rate=None
        if np.isnan(results.successes).all()
        else float(np.nansum(results.successes) / episodes),
    )

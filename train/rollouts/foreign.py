"""Policies that are not our networks, on the same episodes as those."""

from collections.abc import Callable
from contextlib import closing
from inspect import signature
from itertools import count
from math import inf, isfinite, prod
from typing import Any

import gymnasium as gym
import numpy as np

from .allowance import Allowance
from .calls import reset, step
from .lanes import MAX_UNLIMITED_STEPS, NEVER_ENDS
from .recipe import Recipe
from .results import Plan, Results


class Foreign:
    """A function of an observation, or a model with `predict`, called as a `Policy` is."""

    def __init__(self, policy: Any, action_space: gym.Space[Any]) -> None:
        self._policy, self._space = policy, action_space
        self._act: Callable[[Any], Any] = policy
        if hasattr(policy, "predict"):
            self._takes, self._act = signature(policy.predict).parameters, self._predict
        self._state: Any = None

    def __call__(self, observation: Any) -> Any:
        action, space = self._act(observation), self._space
        array, shape = np.asarray(action), space.shape or ()
        if array.dtype.kind in "biuf" and array.size == prod(shape):
            cast = (array := array.reshape(shape)).astype(space.dtype)
            if isinstance(space, gym.spaces.Box):  # envs differ in what they do beyond the bounds
                return cast
            if (cast == array).all() and cast in space:
                return cast.item() if isinstance(space, gym.spaces.Discrete) else cast
        raise ValueError(f"the policy must return an action in {space}, got {action!r:.60}")

    def reset(self) -> None:
        """Begin an episode. The policy's own `reset` is called, if it has one."""
        self._state = None
        if hasattr(self._policy, "reset"):
            self._policy.reset()

    def _predict(self, observation: Any) -> Any:
        """As Stable-Baselines3 calls it, as far as the method takes those arguments."""
        starts = np.array([self._state is None])
        offered = {"state": self._state, "episode_start": starts, "deterministic": True}
        result = self._policy.predict(
            observation, **{name: value for name, value in offered.items() if name in self._takes}
        )
        if isinstance(result, tuple) and len(result) == 2 and not np.isscalar(result[1]):
            result, self._state = result
        return result

    def play(self, recipe: Recipe, plan: Plan, allowance: Allowance) -> Results:
        """Lane after lane in one env, as the policy may have a memory of its own."""
        totals, steps, successes = np.zeros((3, 1, len(plan.seeds)))
        longest, tells_success = MAX_UNLIMITED_STEPS if recipe.may_never_end else inf, False
        with closing(recipe.make()) as env:
            for lane, seed in enumerate(plan.seeds.tolist()):
                for episode in range(plan.episodes[lane]):
                    observation, total = reset(env, None if episode else seed)[0], 0.0
                    self.reset()
                    for length in count(1):
                        allowance.spend(1)
                        observation, reward, *ends, info = step(env, self(observation))
                        total += float(reward)
                        if any(ends) or length >= longest:
                            break
                    if not any(ends) and reward < 0:
                        raise ValueError(NEVER_ENDS)
                    if not isfinite(total):
                        raise ValueError(f"the env gave a reward of {total}")
                    totals[0, lane] += total
                    steps[0, lane] += length
                    successes[0, lane] += info.get("is_success", False)
                    tells_success |= "is_success" in info
        successes *= 1 if tells_success else np.nan
        return Results(plan.episodes, totals, steps, successes, None, None, None)

"""How to make an env, and what the trainer needs to know about it."""

from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cached_property
from typing import Any, TypeAlias

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, VectorEnv

from .allowance import Allowance
from .inspection import MAX_COPIES, inspect
from .lanes import EnvLanes, check_episodes_end

EnvLike: TypeAlias = str | EnvSpec | Callable[..., gym.Env[Any, Any]]
_NATIVE_LANES = 3200  # more would spill the caches, fewer would leave Python's share large


class Recipe:
    """An env id or a function that makes an env, with its arguments."""

    def __init__(self, env: EnvLike, kwargs: Mapping[str, Any] | None = None) -> None:
        if not (isinstance(env, (str, EnvSpec)) or callable(env)):
            raise ValueError(f"env must be an id or a function that makes an env, got {env!r:.80}")
        self.name = (
            env if isinstance(env, str) else getattr(env, "id", getattr(env, "__name__", "an env"))
        )
        self.source = env
        self._kwargs = dict(kwargs or {})
        if not callable(env) and self._kwargs.get("max_episode_steps", 0) is None:
            del self._kwargs["max_episode_steps"]  # as in `gym.make`, the registered limit holds
        self._has_vector_form = self.is_native = False
        """Whether the env's own vector form plays everything. It must give each lane a seed."""
        found = inspect(self.make, trusted=self._recognise)
        self.metadata, self.interface = found.metadata, found.interface
        self.reward_threshold = found.reward_threshold
        self.may_never_end = not (found.has_time_limit or self.is_native)
        self.capacity = _NATIVE_LANES if self.is_native else found.copies
        """The most lanes to play at once. No result depends on it."""
        self.max_lanes = _NATIVE_LANES if self.is_native else MAX_COPIES
        """The most lanes to spread a batch's episodes over."""

    def _recognise(self, probe: gym.Env[Any, Any]) -> bool:
        """Note what the env's registration offers. Return whether it is native."""
        if probe.spec and isinstance(self.source, str):
            self.source = gym.spec(probe.spec.id)  # works in a worker that never registered the id
        self._has_vector_form = bool(
            isinstance(self.source, EnvSpec)
            and self.source.vector_entry_point
            and not self.source.additional_wrappers
        )
        self.is_native = self._has_vector_form and bool(probe.metadata.get("parks_lanes"))
        return self.is_native

    def make(self, **extra: Any) -> gym.Env[Any, Any]:
        """One env."""
        kwargs = self._kwargs | extra
        try:
            if not callable(self.source):
                return gym.make(self.source, **{"disable_env_checker": True} | kwargs)
            env = self.source(**kwargs)
        except (gym.error.Error, ModuleNotFoundError, TypeError) as error:
            cause = str(error).split(" was raised from the environment creator")[0]
            raise ValueError(f"cannot make the env {self.name}: {cause}") from error
        if not isinstance(env, gym.Env):
            raise ValueError(f"the env function must return a gymnasium.Env, got {env!r:.80}")
        return env

    def make_drawn(self) -> gym.Env[Any, Any]:
        """One env whose `render` gives arrays. A function is asked for that only if it must be."""
        if callable(self.source):
            if (env := self.make()).render_mode == "rgb_array":
                return env
            env.close()
        return self.make(render_mode="rgb_array")

    def make_vector(self, count: int, **extra: Any) -> VectorEnv[Any, Any, Any]:
        """The env's own vector form."""
        assert isinstance(self.source, EnvSpec)
        return gym.make_vec(self.source, count, "vector_entry_point", **self._kwargs | extra)

    @cached_property
    def suits_masking(self) -> bool:
        """Whether it has a vector form that is not native, and yet plays the same task."""
        if self.is_native or self.may_never_end or not self._has_vector_form:
            return False
        try:
            envs = self.make_vector(1)
        except TypeError:  # it lacks an argument of the single env
            return False
        with closing(envs):
            return (
                envs.metadata.get("autoreset_mode") is AutoresetMode.NEXT_STEP
                and isinstance(envs.single_observation_space, gym.spaces.Box)
                and envs.single_observation_space == self.interface.observation_space
                and envs.single_action_space == self.interface.action_space
            )

    def make_lanes(
        self, count: int, allowance: Allowance | None = None
    ) -> VectorEnv[Any, Any, Any]:
        """A vector env of at least `count` lanes with flat observations, which park when done."""
        if self.is_native:
            return self.make_vector(count, copy=False)
        if self.may_never_end:
            with self.make() as probe:
                check_episodes_end(probe, allowance or Allowance())
        return EnvLanes(self.make, self.capacity, self.interface, guarded=self.may_never_end)

    def score(self, mean_return: float) -> float | None:
        """A return on the scale where the worst policy has 0 and the best 1, if the env has one."""
        worst, best = self.metadata.get("return_range", (0, 0))
        return float((mean_return - worst) / (best - worst)) if best > worst else None

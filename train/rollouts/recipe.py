"""How to make an env, and what the trainer needs to know about it."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cached_property
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, VectorEnv

from ...common import neat_python
from ...common.imports import load, short_name
from ..provenance import named_files
from ..team import Team
from .allowance import Allowance
from .inspection import MAX_COPIES, inspect
from .lanes import EnvLanes, check_episodes_end
from .problem import Problem
from .waves import Waves

type EnvLike = str | EnvSpec | Callable[..., Any]
type Wrappers = Sequence[str | Callable[..., gym.Env[Any, Any]]]
"""Each takes an env and returns it wrapped, and may be named as "module:Class"."""
_NATIVE_LANES = 3200  # more would spill the caches, fewer would leave Python's share large


class Recipe(Problem):
    """An env id or a function that makes an env, with its arguments and wrappers."""

    has_rewards = True

    def __init__(
        self,
        env: EnvLike,
        kwargs: Mapping[str, Any] | None = None,
        wrappers: Wrappers = (),
        *,
        plays: bool = True,
    ) -> None:
        """Without `plays` the env is made but not stepped, so it cannot crash this process."""
        if not (isinstance(env, (str, EnvSpec)) or callable(env)):
            raise ValueError(f"env must be an id or a function that makes an env, got {env!r:.80}")
        self.name = env if isinstance(env, str) else getattr(env, "id", None) or short_name(env)
        self.source = _function_named(env) or env
        self.wrappers = [load(each) if isinstance(each, str) else each for each in wrappers]
        self._kwargs = dict(kwargs or {})
        if not callable(self.source) and self._kwargs.get("max_episode_steps", 0) is None:
            del self._kwargs["max_episode_steps"]  # as in `gym.make`, the registered limit holds
        self._has_vector_form = False
        found = inspect(self.make, trusted=lambda env: self._recognise(env) or not plays)
        self.metadata, self.interface = found.metadata, found.interface
        self.reward_threshold, self._identity = found.reward_threshold, found.identity
        self.may_never_end = not (found.has_time_limit or self.is_native)
        self.is_stock = not self.wrappers and _is_stock(self.source, self._kwargs)
        code = str(getattr(self.source, "entry_point", ""))
        is_ours = code.startswith("tweann.envs.") and "MarioAI" not in code
        self.is_forkable = is_ours and self.is_native
        self.capacity = _NATIVE_LANES if self.is_native else found.copies
        """The most lanes to play at once. No result depends on it."""
        self.max_lanes = _NATIVE_LANES if self.is_native else MAX_COPIES

    def open(self) -> Waves:
        return Waves(self.make_lanes, self.capacity)

    def identity(self) -> dict[str, Any]:
        return self._identity

    def files(self) -> dict[str, str]:
        return named_files(self._kwargs)

    def _recognise(self, probe: gym.Env[Any, Any]) -> bool:
        """Note what the env's registration offers. Return whether it is native."""
        if probe.spec and isinstance(self.source, str):
            self.source = gym.spec(probe.spec.id)  # works in a worker that never registered the id
        self._has_vector_form = bool(
            isinstance(self.source, EnvSpec)
            and self.source.vector_entry_point
            and not (self.source.additional_wrappers or self.wrappers)
        )
        self.is_native = self._has_vector_form and bool(probe.metadata.get("parks_lanes"))
        return self.is_native

    def make(self, **extra: Any) -> gym.Env[Any, Any]:
        """One env."""
        env = self._make_bare(self._kwargs | extra)
        for wrapper in self.wrappers:
            try:
                if not isinstance(wrapped := wrapper(env), gym.Env):
                    raise TypeError(f"it returned {wrapped!r:.60}")
            except TypeError as error:
                env.close()
                raise ValueError(
                    f"the wrapper {short_name(wrapper)} must take an env alone and return one, "
                    f"but {error}: name a function of your own that passes its other arguments"
                ) from error
            env = wrapped
        return env

    def _make_bare(self, kwargs: dict[str, Any]) -> gym.Env[Any, Any]:
        try:
            if not callable(self.source):
                return gym.make(self.source, **{"disable_env_checker": True} | kwargs)
            env = self.source(**kwargs)
        except (gym.error.Error, ModuleNotFoundError, TypeError) as error:
            neat_python.refuse_file(self.source)
            cause = " ".join(str(error).split(" was raised from the environment")[0].split())
            is_unknown = isinstance(error, gym.error.NameNotFound | gym.error.NamespaceNotFound)
            if is_unknown and ":" not in self.name:
                cause += f" If a package registers it, give MODULE:ID, as in its_name:{self.name}"
            raise ValueError(f"cannot make the env {self.name}: {cause}") from error
        if not isinstance(env, gym.Env) and hasattr(env, "possible_agents"):
            return Team(env)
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


def _is_stock(source: Any, kwargs: dict[str, Any]) -> bool:
    """A class in the user's script, or an object as an argument, may change as a run goes."""
    if not isinstance(source, EnvSpec) or str(source.entry_point).startswith("__main__:"):
        return False
    try:
        json.dumps([source.entry_point, source.kwargs | kwargs])
    except TypeError, ValueError:
        return False
    return True


def _function_named(env: EnvLike) -> Any:
    """`module:name` is an id that the module registers, or else a function or class in it."""
    if isinstance(env, str) and ":" in env:
        with suppress(ValueError):
            found = load(env)
            is_id = env.partition(":")[2] in {spec.name for spec in gym.registry.values()}
            return found if callable(found) and not is_id else None
    return None

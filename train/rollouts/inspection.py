"""A short look at an env before it is played, for the faults that would spoil a run silently."""

import time
import warnings
from collections.abc import Callable
from contextlib import closing, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium import wrappers

from ...agents.networks import Interface
from ...common.jit import Array
from .calls import Env, check_same_spaces, interface_of, layers, reset, step

MAX_COPIES = 64
_STEPS, _SECONDS = 40, 0.1  # of one trace, at most
_ANSWERS = 100  # steps
_MAKING_SECONDS = 0.5  # for all copies: an env that is slow to make is also large
_SLOW_STEP = 0.002  # seconds; beside this, stepping copies together gains nothing
_HARMLESS = (wrappers.OrderEnforcing, wrappers.PassiveEnvChecker, wrappers.TimeLimit)
_LEARNING = (wrappers.NormalizeObservation, wrappers.NormalizeReward)
_NO_RULES = {"render_mode", "disable_env_checker"}


class _Trace(NamedTuple):
    """What an env did with fixed actions. Traces are equal where their bytes are."""

    observations: bytes
    rewards: bytes
    sorted_observations: bytes


@dataclass
class Inspection:
    """What an env is, as far as the trainer may rely on it."""

    metadata: dict[str, Any]
    interface: Interface
    reward_threshold: float | None
    has_time_limit: bool
    copies: int = MAX_COPIES
    """How many to hold at once."""
    identity: dict[str, Any] = field(default_factory=dict)
    """How Gymnasium made it, if it did, and how it answers fixed actions, if that repeats."""


def inspect(make: Callable[[], Env], trusted: Callable[[Env], bool]) -> Inspection:
    """Look at one env, and unless it is `trusted`, play a few steps in it and in a second."""
    began = time.perf_counter()
    with closing(make()) as env:
        seconds = time.perf_counter() - began
        metadata = dict(env.metadata)
        limited = any(isinstance(layer, wrappers.TimeLimit) for layer in layers(env))
        interface = interface_of(env, metadata.get("num_agents", 1))
        found = Inspection(metadata, interface, _registered_threshold(env), limited)
        if spec := env.spec:
            rules = {name: value for name, value in spec.kwargs.items() if name not in _NO_RULES}
            plain = {k: v for k, v in sorted(rules.items()) if isinstance(v, int | float)}
            found.identity["made"] = [spec.id, spec.max_episode_steps, plain]
        if not trusted(env):
            _play_in(env, make, found, seconds)
            found.interface = interface_of(env, metadata.get("num_agents", 1))
        return found


def _registered_threshold(env: Env) -> float | None:
    """A threshold belongs to the arguments that it was registered with."""
    if (spec := env.spec) is None:
        return None
    registered, free = (
        gym.registry.get(spec.id, spec),
        _NO_RULES | set(env.metadata.get("same_threshold", ())),
    )
    same = spec.max_episode_steps == registered.max_episode_steps and all(
        key in free or (key in registered.kwargs and np.array_equal(value, registered.kwargs[key]))
        for key, value in spec.kwargs.items()
    )
    return spec.reward_threshold if same else None


def _play_in(env: Env, make: Callable[[], Env], found: Inspection, making: float) -> None:
    for layer in layers(env):
        if isinstance(layer, _LEARNING) and layer.update_running_mean:
            raise ValueError(
                f"{type(layer).__name__} keeps statistics that no policy file holds: "
                "leave it out, as the agents scale what they need to"
            )
    player = _Tracer(env, found.interface)
    first = player.trace(env)
    repeats = player.trace(env) == first
    if not repeats:
        warnings.warn(
            "the env gave two different episodes for one seed, so the run's seed fixes nothing and "
            "networks are not compared on the same episodes: call super().reset(seed=seed), "
            "draw only from self.np_random, and keep nothing from one episode to the next",
            stacklevel=2,
        )
    if found.metadata.get("deterministic") and player.trace(env, seed=1) != first:
        del found.metadata["deterministic"]
    _drop_false_hints(env, player, first, found, repeats)
    if repeats:
        found.identity["answers"] = player.answers(env)

    began = time.perf_counter()
    try:
        second = make()
    except Exception:  # as from an emulator, a window or a port that is in use
        found.copies = 1
        return
    making = min(making, time.perf_counter() - began)  # the first may have imported modules
    if layers(second)[-1] is layers(env)[-1]:
        raise ValueError(
            "the env function returned the same env twice, so all episodes would share it: "
            "make a new one in each call, as in lambda: gym.make(...)"
        )
    with closing(second):
        shares_state = repeats and player.trace(env, beside=second) != first
    if shares_state or player.step_seconds > _SLOW_STEP:
        found.copies = 1
    else:
        found.copies = int(np.clip(_MAKING_SECONDS / max(making, 1e-9), 1, MAX_COPIES))


def _drop_false_hints(
    env: Env, player: _Tracer, outer: _Trace, found: Inspection, repeats: bool
) -> None:
    """Wrappers pass on what the env beneath says of itself. Keep only what they left true."""
    stack = layers(env)
    if all(type(layer) in _HARMLESS for layer in stack[:-1]):
        return
    bare = stack[-1]
    inner = _Trace(b"", b"", b"")
    if repeats and bare.action_space == env.action_space:
        with suppress(ValueError):  # its observations may be of a kind that no network takes
            inner = player.trace(bare, observed=bare.observation_space == env.observation_space)
    # Wrappers of observations or actions cannot touch rewards, whatever a replay shows.
    kinds = (*_HARMLESS, gym.ObservationWrapper, gym.ActionWrapper)
    false = set()
    differ = inner.rewards != outer.rewards and not all(isinstance(w, kinds) for w in stack[:-1])
    if differ or any(isinstance(w, gym.RewardWrapper) for w in stack):  # rewards may be rare
        false |= {"return_range"}
        found.reward_threshold = None
    if inner.observations != outer.observations:
        false |= {"baseline"}
        reordered = inner.sorted_observations == outer.sorted_observations
        if reordered or bare.observation_space.shape != env.observation_space.shape:
            false |= {"num_agents", "input_names"}
    if bare.action_space != env.action_space:
        false |= {"keyboard", "output_names"}
    for hint in false & found.metadata.keys():
        if found.metadata[hint] is bare.metadata.get(hint):
            del found.metadata[hint]


class _Tracer:
    """Plays the same random actions each time. A slow env gets fewer."""

    def __init__(self, env: Env, interface: Interface) -> None:
        self._interface, space = interface, deepcopy(env.action_space)
        space.seed(0)
        self._actions = [space.sample() for _ in range(_STEPS)]
        if isinstance(space, gym.spaces.Discrete):
            self._actions = list(map(int, self._actions))
        self.step_seconds = 0.0
        reset(env, 0)
        check_same_spaces(env, interface)
        step(env, self._actions[0])  # a first step may compile, and is not to be timed

    def trace(
        self, env: Env, seed: int = 0, beside: Env | None = None, observed: bool = True
    ) -> _Trace:
        """Through as many episodes as the actions last. `beside` is stepped too, on others."""
        seen, rewards = [], []

        def look(observation: Any) -> None:
            if observed:
                seen.append(self._interface.flatten(observation).flatten())

        look(reset(env, seed)[0])
        began, other_ended = time.perf_counter(), True
        for count, action in enumerate(self._actions, 1):
            if beside:
                if other_ended:
                    reset(beside, seed + count)
                other_ended = any(step(beside, self._actions[-count])[2:4])
            observation, reward, terminated, truncated, _ = step(env, action)
            rewards.append(reward)
            look(reset(env, seed + 2 * count)[0] if terminated or truncated else observation)
            if not self.step_seconds and time.perf_counter() - began > _SECONDS:
                break
        if not self.step_seconds:
            self.step_seconds = max(time.perf_counter() - began, 1e-9) / count
            self._actions = self._actions[:count]
        return _Trace(*(np.array(part).tobytes() for part in (seen, rewards, np.sort(seen))))

    def answers(self, env: Env) -> Array:
        """For each of some steps through several episodes: what was seen, earned, and if it ended.

        They are numbers and no hash, so that another processor's rounding can be excused.
        """
        space, began = deepcopy(env.action_space), time.perf_counter()
        space.seed(1)
        rows: list[tuple[float, float, bool]] = []
        while len(rows) < _ANSWERS and not (rows and time.perf_counter() - began > _SECONDS):
            if not rows or rows[-1][2]:
                observation = reset(env, len(rows))[0]
            seen, action = self._interface.flatten(observation).ravel(), space.sample()
            checksum = seen @ (2 + np.sin(np.arange(len(seen))))
            is_choice = isinstance(space, gym.spaces.Discrete)
            observation, reward, *ends, _ = step(env, int(action) if is_choice else action)
            rows.append((checksum, reward, any(ends)))
        return np.array(rows, float)

"""Other people's envs, as vector envs whose lanes stop after a number of episodes."""

from collections.abc import Callable
from contextlib import ExitStack
from copy import deepcopy
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper

from ...agents.networks import Interface
from ...common.jit import Array
from .allowance import Allowance
from .calls import check_same_spaces, reset, step

MAX_UNLIMITED_STEPS = 200_000
"""An episode of an env with no time limit is truncated here."""
NEVER_ENDS = (
    f"the env has no time limit, and an episode was still running after {MAX_UNLIMITED_STEPS:,} "
    "steps: give it max_episode_steps, or wrap it in gymnasium.wrappers.TimeLimit"
)


def check_episodes_end(env: gym.Env[Any, Any], allowance: Allowance) -> None:
    """Find an env that even random play never ends, in one lane's time, not in all lanes'."""
    reset(env, 0)
    space = deepcopy(env.action_space)
    space.seed(0)
    actions = [space.sample() for _ in range(251)]
    for count in range(MAX_UNLIMITED_STEPS):
        allowance.spend(0)
        if any(step(env, actions[count % len(actions)])[2:4]):
            return
    raise ValueError(NEVER_ENDS)


class MaskedLanes(VectorWrapper):
    """A vector env that cannot park: a finished lane plays on, and is not counted.

    It takes one seed for all lanes, so networks could not be given the same episodes in it.
    """

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Array, dict[str, Any]]:
        return self.env.reset(seed=int(seed[0]))


class EnvLanes(VectorEnv[Array, Array, Array]):
    """Separate envs that follow the parking protocol of our native vector envs.

    `SyncVectorEnv` would keep stepping every lane until the longest episode ends. Here a lane
    stops after `options["episodes"]` episodes, and gets its env only when first used.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self, make: Callable[[], gym.Env[Any, Any]], count: int, interface: Interface, guarded: bool
    ) -> None:
        self.num_envs = count
        self._make, self._interface = make, interface
        self._max_steps = MAX_UNLIMITED_STEPS if guarded else np.inf
        self._envs: list[gym.Env[Any, Any]] = []
        self._action_spaces: dict[int, gym.Space[Any]] = {}  # as last checked, by lane
        self._observations = np.zeros((count, interface.num_agents * interface.num_inputs), "f")
        self._flat_shape = (
            isinstance(interface.observation_space, gym.spaces.Box)
            and (self._observations.shape[1:])
        )
        self._is_choice = isinstance(interface.action_space, gym.spaces.Discrete)
        self._states = np.full(count, -1)
        self._behaviors = np.full(count, None, object)
        self._has_states = False
        self._episodes_left: list[int] = []
        self._playing: list[int] = []
        self._restarting: list[int] = []
        self._clock, self._began = 0, [0] * count

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Array, dict[str, Any]]:
        self._episodes_left = options["episodes"].tolist()
        self._playing, self._restarting = np.flatnonzero(self._episodes_left).tolist(), []
        while len(self._envs) <= self._playing[-1]:
            self._envs.append(self._make())
        self._has_states = "num_states" in self._envs[0].metadata
        for lane in self._playing:
            self._start(lane, int(seed[lane]))
        return self._observations, {"state": self._states}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        rewards, flags = np.zeros(self.num_envs), np.zeros((4, self.num_envs), bool)
        infos = {"state": self._states}
        given: Any = actions.tolist() if self._is_choice else actions.copy()
        self._clock += 1
        playing, restarting = [], []
        for lane in self._playing:
            observation, reward, terminated, truncated, info = step(self._envs[lane], given[lane])
            rewards[lane] = reward
            if self._clock - self._began[lane] >= self._max_steps and not terminated:
                if reward < 0:  # it is stuck, and not surviving
                    raise ValueError(NEVER_ENDS)
                truncated = True
            if not terminated:
                self._observe(lane, observation, info)
            if terminated or truncated:
                flags[:3, lane] = terminated, truncated, info.get("is_success", False)
                if "is_success" in info:
                    infos["is_success"] = flags[2]
                if "behavior" in info:
                    self._behaviors[lane], flags[3, lane] = info["behavior"], True
                    infos |= {"behavior": self._behaviors, "_behavior": flags[3]}
                self._episodes_left[lane] -= 1
                if self._episodes_left[lane]:
                    restarting.append(lane)
            else:
                playing.append(lane)
        for lane in self._restarting:
            self._start(lane)
        self._playing, self._restarting = playing + self._restarting, restarting
        return self._observations, rewards, flags[0], flags[1], infos

    def close_extras(self, **kwargs: Any) -> None:
        with ExitStack() as stack:  # all are closed, even if one raises
            while self._envs:
                stack.callback(self._envs.pop().close)

    def _start(self, lane: int, seed: int | None = None) -> None:
        self._began[lane] = self._clock
        observation, info = reset(env := self._envs[lane], seed)
        if self._action_spaces.get(lane) is not (space := env.action_space):
            check_same_spaces(env, self._interface)
            self._action_spaces[lane] = space
        self._observe(lane, observation, info)

    def _observe(self, lane: int, observation: Any, info: dict[str, Any]) -> None:
        if getattr(observation, "shape", None) != self._flat_shape:
            observation = self._interface.flatten(observation).ravel()
        self._observations[lane] = observation
        if self._has_states:
            self._states[lane] = info.get("state", -1)

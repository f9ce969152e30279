"""The pursuit as a PettingZoo `ParallelEnv`. Needs the `pettingzoo` extra."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from ...common.jit import Array
from ..core.display import RENDER_MODES
from .arguments import PursuitArguments
from .task import Pursuit, hunter_spaces

try:
    from pettingzoo import ParallelEnv
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("this module needs tweann's [pettingzoo] extra") from error

_ByHunter = dict[str, Any]


class PursuitParallelEnv(ParallelEnv):  # type: ignore[misc]
    """`ContinuousPursuit-v0`, with the same arguments, cut into one agent for each hunter."""

    metadata = {  # noqa: RUF012
        "name": "continuous_pursuit_v0",
        "render_modes": RENDER_MODES,
        "render_fps": Pursuit.frames_per_second,
    }

    def __init__(
        self,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **arguments: Any,
    ) -> None:
        given = PursuitArguments(**arguments)
        if given.pixels:
            raise ValueError("pixels show the whole map, not a hunter's view: use gymnasium.make")
        self._team = gymnasium.make(
            "ContinuousPursuit-v0", max_episode_steps, render_mode=render_mode, **arguments
        )
        self.render_mode = render_mode
        self.possible_agents = [f"hunter_{index}" for index in range(given.num_hunters)]
        self.agents: list[str] = []
        self._spaces = {agent: hunter_spaces(1, given) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self._spaces[agent][0]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self._spaces[agent][1]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_ByHunter, _ByHunter]:
        observation, info = self._team.reset(seed=seed, options=options)
        self.agents = list(self.possible_agents)
        return self._deal(observation, info)

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[_ByHunter, _ByHunter, _ByHunter, _ByHunter, _ByHunter]:
        if not self.agents:
            raise ResetNeeded("no episode is running: call reset() before step()")
        if set(actions) != set(self.agents) or any(np.shape(a) != (2,) for a in actions.values()):
            raise ValueError(
                f"actions must map each of {self.agents} to a move and a turn, got {actions!r:.80}"
            )
        joint = np.concatenate([actions[agent] for agent in self.agents])
        observation, reward, terminated, truncated, info = self._team.step(joint)
        observations, infos = self._deal(observation, info)
        rewards, terminations, truncations = (
            dict.fromkeys(self.agents, shared) for shared in (reward, terminated, truncated)
        )
        if terminated or truncated:
            self.agents = []
        return observations, rewards, terminations, truncations, infos

    def render(self) -> Any:
        return self._team.render()

    def close(self) -> None:
        self._team.close()

    def _deal(self, observation: Array, info: dict[str, Any]) -> tuple[_ByHunter, _ByHunter]:
        views = dict(zip(self.agents, np.split(observation, len(self.agents)), strict=True))
        return views, {agent: dict(info) for agent in self.agents}

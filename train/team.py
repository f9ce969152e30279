"""A PettingZoo `ParallelEnv` with like agents, as one Gymnasium env that one network plays."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from ..common.jit import Array


class Team(gym.Env[Array, Array]):
    """The agents' flat observations and actions, side by side in the order of `possible_agents`.

    The reward is the mean over all agents. One that is not in play observes zeros and earns 0.
    """

    def __init__(self, parallel_env: Any) -> None:
        if hasattr(parallel_env, "agent_iter"):
            raise ValueError("agents that take turns cannot be trained: use the env's parallel_env")
        self.parallel_env = env = parallel_env
        self._agents = list(env.possible_agents)
        kinds = [(env.observation_space(name), env.action_space(name)) for name in self._agents]
        for agent, kind in zip(self._agents, kinds, strict=True):
            if kind != kinds[0]:
                raise ValueError(
                    f"all agents share one network, so they need the same spaces, "
                    f"but those of {self._agents[0]} and {agent} differ"
                )
        self._seen, self._done = kinds[0]
        count = len(self._agents)
        self.observation_space = spaces.Box(-np.inf, np.inf, (count * spaces.flatdim(self._seen),))
        self.action_space = _side_by_side(self._done, count)
        shown = {k: v for k, v in getattr(env, "metadata", {}).items() if k.startswith("render_")}
        self.metadata = {"render_modes": []} | shown | {"num_agents": count}
        self.render_mode = getattr(env, "render_mode", None)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        return self._joined(self.parallel_env.reset(seed=seed, options=options)[0]), {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        env = self.parallel_env
        parts = np.reshape(action, (len(self._agents), *self._done.shape))
        actions = dict(zip(self._agents, parts, strict=True))
        observations, rewards, _, truncations, infos = env.step({a: actions[a] for a in env.agents})
        has_ended = not env.agents
        truncated = has_ended and any(truncations.values())
        successes = [info["is_success"] for info in infos.values() if "is_success" in info]
        return (
            self._joined(observations),
            float(sum(rewards.values())) / len(self._agents),
            has_ended and not truncated,
            truncated,
            {"is_success": all(successes)} if successes else {},
        )

    def render(self) -> Any:
        return self.parallel_env.render()

    def close(self) -> None:
        self.parallel_env.close()

    def _joined(self, observations: dict[Any, Any]) -> Array:
        rows = np.zeros((len(self._agents), spaces.flatdim(self._seen)), np.float32)
        for row, agent in zip(rows, self._agents, strict=True):
            if agent in observations:
                row[:] = np.asarray(spaces.flatten(self._seen, observations[agent]))
        return rows.ravel()


def _side_by_side(space: spaces.Space[Any], count: int) -> spaces.Space[Any]:
    def tiled(values: Any) -> Array:
        return np.tile(np.ravel(values), count)

    dtype: Any = space.dtype
    match space:
        case spaces.Discrete():
            return spaces.MultiDiscrete(tiled(space.n), dtype, start=tiled(space.start))
        case spaces.MultiDiscrete():
            return spaces.MultiDiscrete(tiled(space.nvec), dtype, start=tiled(space.start))
        case spaces.MultiBinary():
            return spaces.MultiBinary(count * spaces.flatdim(space))
        case spaces.Box():
            return spaces.Box(tiled(space.low), tiled(space.high), dtype=dtype)
    return space  # which `Interface` refuses by name
